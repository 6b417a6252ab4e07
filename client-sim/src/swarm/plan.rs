//! What a swarm does: who plays, where, over what link, and when.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use boresight_client::{Conditions, Credential, Trust};
use boresight_shared::rng::Seed;

use super::Load;
use crate::bot::Spec;

/// The most bots at one time.
pub const MAX_BOTS: usize = 20_000;

/// What a swarm does.
#[derive(Clone)]
pub struct Plan {
    /// The servers; at least one.
    pub servers: Vec<Server>,
    /// The kinds of player that are reported apart.
    pub groups: Vec<Group>,
    /// Who sits in each seat of the load. A bot that replaces another is a new person in the same role.
    pub bots: Vec<Role>,
    /// When seats are taken and left.
    pub load: Load,
    /// How bots are admitted.
    pub join: JoinOptions,
    /// A server that says nothing for this long is lost.
    pub timeout: Duration,
    /// What the bots' identities and the order of leaving follow from.
    pub seed: Seed,
}

/// One server.
#[derive(Clone, Debug)]
pub struct Server {
    /// Its address.
    pub address: SocketAddr,
    /// The other addresses that its name has.
    pub fallbacks: Vec<SocketAddr>,
    /// How it is known.
    pub trust: Trust,
}

/// The credential of a bot, from its seat and its name.
pub type Credentials = Arc<dyn Fn(usize, &str) -> Credential + Send + Sync>;

/// What bots say to be admitted.
#[derive(Clone)]
pub struct JoinOptions {
    /// What each shows.
    pub credential: Credentials,
    /// The match that they ask for.
    pub room: Option<String>,
}

impl Default for JoinOptions {
    fn default() -> Self {
        Self { credential: Arc::new(|_, _| Credential::None), room: None }
    }
}

/// One kind of player.
#[derive(Clone, Debug)]
pub struct Group {
    /// Its name in the report.
    pub name: String,
    /// The network between each of its bots and the server.
    pub link: Conditions,
}

/// One seat's player.
#[derive(Clone, Debug)]
pub struct Role {
    /// The bot.
    pub spec: Spec,
    /// Its place in [`Plan::groups`].
    pub group: usize,
    /// Its place in [`Plan::servers`].
    pub server: usize,
    /// Whether it only watches.
    pub is_spectator: bool,
}

impl Role {
    /// Seats bots, each with its group, so that every server has as many as the others, and much the same mix.
    pub fn spread(bots: impl IntoIterator<Item = (Spec, usize)>, groups: usize, servers: usize) -> Vec<Self> {
        let mut totals = vec![0; servers];
        let mut by_group = vec![vec![0; servers]; groups];
        let seat = |(spec, group): (Spec, usize)| {
            let server = (0..servers).min_by_key(|&server| (totals[server], by_group[group][server])).unwrap_or(0);
            totals[server] += 1;
            by_group[group][server] += 1;
            Self { spec, group, server, is_spectator: false }
        };
        bots.into_iter().map(seat).collect()
    }
}

impl Plan {
    /// Tells its run from others.
    pub fn id(&self) -> String {
        format!("{:08x}", self.seed.derive(0).stream().bits())
    }

    /// How long the run lasts, from when the levels have been fetched.
    pub fn duration(&self) -> Duration {
        self.load.duration()
    }
}

/// Places in `weights`, without end, such that every stretch from the start has each in about its proportion.
pub fn mix(weights: &[f64]) -> impl Iterator<Item = usize> + '_ {
    let total: f64 = weights.iter().sum();
    let mut owed = vec![0.0; weights.len()];
    std::iter::from_fn(move || {
        for (owed, weight) in owed.iter_mut().zip(weights) {
            *owed += weight;
        }
        let next = (0..owed.len()).rev().max_by(|&one, &other| f64::total_cmp(&owed[one], &owed[other]))?;
        owed[next] -= total;
        Some(next)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn any_number_of_bots_has_the_mix(weights in prop::collection::vec(0.01f64..1.0, 1..5), count in 0usize..500) {
            let total: f64 = weights.iter().sum();
            for (group, weight) in weights.iter().enumerate() {
                let found = mix(&weights).take(count).filter(|&next| next == group).count();
                prop_assert!((found as f64 - count as f64 * weight / total).abs() < 1.5);
            }
        }
    }

    #[test]
    fn no_server_gets_a_group_to_itself() {
        let spec = Spec::numbered(1, &Seed::from_number(1));
        let roles = Role::spread(mix(&[1.0, 1.0]).take(40).map(|group| (spec.clone(), group)), 2, 2);
        for (group, server) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            assert_eq!(roles.iter().filter(|role| (role.group, role.server) == (group, server)).count(), 10);
        }
    }
}
