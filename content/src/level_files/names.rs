//! What the name of a node, an object or a material says about it.

use boresight_shared::ids::Team;
use boresight_shared::level::Surface;

/// What some triangles are for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Surface(Surface),
    Spawn(Option<Team>),
    Ignored,
}

impl Role {
    pub const SOLID: Self = Self::Surface(Surface::Solid);
}

/// What a name that gives no role sounds like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Suspicion {
    /// Something that editors and engines keep for themselves, or draw without collision.
    Helper,
    Ladder,
    Spawn,
}

const HELPER_WORDS: [&str; 16] = [
    "trigger",
    "triggers",
    "noimp",
    "sky",
    "skybox",
    "skydome",
    "water",
    "decal",
    "volume",
    "hint",
    "areaportal",
    "navmesh",
    "occluder",
    "nonsolid",
    "nocollision",
    "killzone",
];

/// What a name suggests, in the habits of other engines.
pub fn suspicion_of(name: &str) -> Option<Suspicion> {
    let words = words(name);
    let has = |any: &[&str]| words.iter().any(|word| any.contains(&word.as_str()));
    let is_player_start = has(&["player"]) && has(&["start", "info"]);
    if has(&HELPER_WORDS) {
        Some(Suspicion::Helper)
    } else if has(&["ladder", "ladders"]) {
        Some(Suspicion::Ladder)
    } else {
        (is_player_start || has(&["spawn", "spawnpoint", "respawn", "playerstart"])).then_some(Suspicion::Spawn)
    }
}

/// The role that a name gives, if any. Whole words count, in any letter case.
pub fn role_of(name: &str) -> Option<Role> {
    let words = words(name);
    let has = |any: &[&str]| any.iter().any(|wanted| words.iter().any(|word| word == wanted));
    let has_pair = |first: &str, second: &str| words.windows(2).any(|pair| pair[0] == first && pair[1] == second);
    // A floor named `spawn_room` is a floor.
    let marker_words = ["spawn", "spawnpoint", "point", "player", "team", "red", "blue"];
    if has(&["spawn", "spawnpoint"]) && words.iter().all(|word| marker_words.contains(&word.as_str())) {
        return Some(Role::Spawn(if has(&["red"]) { Some(Team::Red) } else { has(&["blue"]).then_some(Team::Blue) }));
    }
    if has(&["ignore", "nocollide"]) || has_pair("no", "collide") {
        return Some(Role::Ignored);
    }
    let is_glass = has(&["glass", "seethrough"]) || has_pair("see", "through");
    let is_thin = has(&["thin", "shootthrough"]) || has_pair("shoot", "through");
    let surface = match (is_glass, is_thin) {
        _ if has(&["clip", "playerclip"]) => Surface::Clip,
        (true, true) => Surface::ThinGlass,
        (true, false) => Surface::Glass,
        (false, true) => Surface::Thin,
        (false, false) => return None,
    };
    Some(Role::Surface(surface))
}

/// `SpawnRed.001` and `spawn_red_2` both give `spawn` and `red`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for letter in name.chars() {
        if !letter.is_alphabetic() || (after_lower && letter.is_uppercase()) {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase().filter(|letter| letter.is_alphabetic()));
        after_lower = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
