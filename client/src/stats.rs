//! How a client is faring.

use std::time::Duration;

/// Totals since a client was made, over all of its matches.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Ticks for which the server needed a command, as far as it has reported.
    pub commands_sent: u64,
    /// Those for which one came in time. Both counts are the server's own.
    pub commands_on_time: u64,
    /// Ticks for which the client made no command, because it had stalled or its clock jumped.
    pub ticks_skipped: u64,
    /// Snapshots that were read.
    pub snapshots: u64,
    /// Ticks from the first snapshot to the newest. Those without a snapshot were lost or not sent.
    pub snapshot_ticks: u64,
    /// The other players in the snapshots, added up.
    #[doc(hidden)]
    pub snapshot_players: u64,
    /// Datagrams that could not be read.
    pub malformed: u64,
    /// How often the server's state differed from the predicted one.
    pub corrections: u64,
    /// Shots that the server fired.
    pub shots_fired: u64,
    /// Those that hurt somebody else.
    pub shots_hit: u64,
    /// Those whose view the server moved.
    pub shots_clamped: u64,
    /// How far the server rewound for them, added up.
    pub rewound: Duration,
    /// Predicted hitscan shots whose verdicts were compared with the client's own rays.
    pub shots_compared: u64,
    /// Those on which both ends agreed.
    pub shots_agreed: u64,
    /// Shots that were not compared, since the shooter or a target died or respawned in between.
    pub left_out_died: u64,
    /// Shots that were not compared, since they hit a withheld player through cover.
    pub left_out_withheld: u64,
    /// Shots that have no verdict yet, or never got one before their match ended.
    pub left_out_unanswered: u64,
    /// Enemies killed.
    pub kills: u64,
    /// Deaths.
    pub deaths: u64,
}

/// A client's delays at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Delays {
    /// From the view to the shot: how far the server has to rewind. It holds the round trip and both buffers.
    pub rewind: Duration,
    /// How long a prompt command waits at the server.
    pub command_buffer: Duration,
    /// How long a prompt snapshot waits before it is shown in full.
    pub interpolation: Duration,
    /// The time since the newest snapshot came.
    pub since_snapshot: Duration,
}

impl Delays {
    /// The round trip of prompt packets: what is left of the rewind without the buffers.
    pub fn round_trip(&self) -> Duration {
        self.rewind.saturating_sub(self.command_buffer + self.interpolation)
    }
}
