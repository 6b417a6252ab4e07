//! The pictures of one file: those of the listed players, and honest play to set beside them.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::picture::Pictures;
use crate::{Examined, Report, Verdict};

#[derive(Default, Serialize)]
pub(super) struct Gallery {
    /// By identity.
    pictures: BTreeMap<String, Pictures>,
    /// Some players who are `clear` in this file, by name. They are neither the best nor the worst of them.
    honest: Vec<(String, Pictures)>,
}

/// Each check takes the first of them that it has measured.
const MOST_HONEST: usize = 3;

impl Gallery {
    /// The most suspect players come first, for as long as they fit into `bytes`.
    pub fn of(source: &str, examined: &Examined, report: &Report, mut bytes: usize) -> Self {
        let mut gallery = Self::default();
        for player in &report.players {
            let identity = (player.id != source).then(|| player.id.clone());
            let Some((_, evidence)) = examined.players.get(&identity) else { continue };
            let Some(left) = bytes.checked_sub(evidence.pictures.bytes()) else { break };
            bytes = left;
            gallery.pictures.insert(player.id.clone(), evidence.pictures.clone());
        }

        let is_suspect = |id: &str| report.players.iter().any(|it| it.id == id && it.verdict != Verdict::Clear);
        let named = examined.players.iter().filter(|(id, _)| id.as_deref().is_some_and(|id| !is_suspect(id)));
        let mut clear: Vec<_> = named.map(|(_, player)| player).filter(|it| it.1.verdict() == Verdict::Clear).collect();
        clear.sort_by(|one, other| one.1.suspicion().total_cmp(&other.1.suspicion()));
        let middle = clear.iter().skip(clear.len().saturating_sub(MOST_HONEST) / 2).take(MOST_HONEST);
        gallery.honest = middle.map(|(record, evidence)| (record.name.clone(), evidence.pictures.clone())).collect();
        gallery
    }
}
