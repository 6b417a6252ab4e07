//! The weapons that are built in, embedded from the crate's `weapons` folder.

use super::Weapon;

macro_rules! embed {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../weapons/", $name, ".toml")))),+] };
}

const FILES: [(&str, &str); 14] = embed!(
    "rifle",
    "marksman",
    "carbine",
    "burst-rifle",
    "pistol",
    "smg",
    "machine-gun",
    "shotgun",
    "spiral",
    "launcher",
    "grenade",
    "knife",
    "smoke",
    "flash"
);

/// The built-in weapons, beginning with `rifle` and `marksman`.
pub fn builtin() -> Vec<Weapon> {
    let parse = |(name, text)| Weapon::from_toml(text).unwrap_or_else(|error| panic!("built-in {name}: {error}"));
    FILES.into_iter().map(parse).collect()
}

/// The file of a built-in weapon, comments and all.
pub fn builtin_text(name: &str) -> Option<&'static str> {
    FILES.into_iter().find_map(|(known, text)| known.eq_ignore_ascii_case(name).then_some(text))
}
