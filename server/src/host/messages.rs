//! Messages to the game mode, chat, and reports of players. All are input, which the replay records.

use boresight_shared::frame::{Chat, Event, Report};
use boresight_shared::game::tidy_text;
use boresight_shared::ids::PlayerId;
use boresight_shared::protocol::messages::ClientMessage;
use boresight_shared::time::{Tick, TickRate};

use super::Host;

const MESSAGES_PER_S: u64 = 4;
const MESSAGE_BURST: u64 = 16;
/// The mode is told of this many in a tick, so that no crowd of clients can use up a script's budget.
const MESSAGES_PER_TICK: usize = 8;
const MAX_WAITING_MESSAGES: usize = 1024;
/// The reports that are taken from one client in a match.
const MAX_REPORTS: u8 = 8;

/// A client's message or line of chat that waits for its tick.
#[derive(Debug)]
pub struct WaitingMessage {
    sender: PlayerId,
    /// Tells the sender from a later holder of its slot.
    serial: u32,
    event: Event,
}

/// Limits how often one client is heard.
#[derive(Debug, Default)]
pub struct MessageLimit {
    /// When it will have its whole burst again.
    rested_at: Tick,
    reports: u8,
}

impl MessageLimit {
    fn allows(&mut self, now: Tick, rate: TickRate) -> bool {
        let gap = u64::from(rate.hz()).div_ceil(MESSAGES_PER_S);
        let rested_at = self.rested_at.max(now) + gap;
        let is_allowed = rested_at <= now + MESSAGE_BURST * gap;
        if is_allowed {
            self.rested_at = rested_at;
        }
        is_allowed
    }
}

impl Host {
    /// Sends the game mode a message from the operator, of up to 200 characters. The next frame records it.
    pub fn send_admin_message(&mut self, text: &str) {
        self.game.hear(Event::AdminMessage(tidy_text(text)));
    }

    /// Has the next frame record a report from the operator, if that player is in the match.
    #[cfg(feature = "net")]
    pub(crate) fn record_report(&mut self, accused: &str, reason: &str) {
        if self.game.world().players().any(|player| player.entrant.identity == accused) {
            self.game.hear(Event::Reported(Report::new(None, accused.to_owned(), tidy_text(reason))));
        }
    }

    /// Takes in a client's message or line of chat, unless the client has sent too many.
    pub(super) fn hear_message(&mut self, from: PlayerId, message: ClientMessage) {
        let event = match message {
            ClientMessage::ToMode(id, text) if id == self.header.match_id => Event::Message(from, tidy_text(&text)),
            ClientMessage::Chat { is_for_team, text } if !tidy_text(&text).is_empty() => {
                Event::Chat(Chat::new(from, is_for_team, tidy_text(&text)))
            }
            ClientMessage::Report(id, accused, reason) if id == self.header.match_id && accused != from => {
                let present = self.game.world().players().map(|player| &player.entrant).find(|it| it.player == accused);
                let Some(accused) = present.or_else(|| self.game.last_to_leave(accused)) else { return };
                Event::Reported(Report::new(Some(from), accused.identity.clone(), tidy_text(&reason)))
            }
            _ => return,
        };
        let now = self.tick();
        let has_room = self.waiting_messages.len() < MAX_WAITING_MESSAGES;
        let Some(peer) = self.roster.peer_mut(from) else { return };
        if matches!(event, Event::Reported(_)) {
            if peer.message_limit.reports == MAX_REPORTS {
                return;
            }
            peer.message_limit.reports += 1;
        }
        if has_room && peer.message_limit.allows(now, self.header.tick_rate) {
            self.waiting_messages.push_back(WaitingMessage { sender: from, serial: peer.entrant.serial, event });
        }
    }

    /// Passes the oldest messages on. Those of spectators, and of players who have left since, are dropped.
    pub(super) fn pass_on_messages(&mut self) {
        let count = self.waiting_messages.len().min(MESSAGES_PER_TICK);
        for WaitingMessage { sender, serial, event } in self.waiting_messages.drain(..count) {
            if self.game.world().player(sender).is_some_and(|player| player.entrant.serial == serial) {
                self.game.hear(event);
            }
        }
    }
}
