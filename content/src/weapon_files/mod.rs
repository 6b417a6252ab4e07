//! Weapons from files: our own TOML, Call of Duty's weapon files, and spray tables.
//!
//! Only this file touches the disk. The parsers beside it take what it has read.

mod angle_table;
mod cod;
mod cod_dialects;
mod cod_fields;
mod curve_table;
pub mod spray;

use std::io::Read;
use std::path::{Path, PathBuf};

use boresight_shared::spread::Cone;
use boresight_shared::text::TextError;
use boresight_shared::toml_file;
use boresight_shared::weapon::{Fault, MAX_NAME_CHARS, Spec, Weapon};

use self::cod_dialects::Dialect;
use crate::file::{ContentError, ReferenceError, has_extension, read_limited, resolve_reference};
use crate::text;

/// Real files have up to about 15 KB.
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_FOLDER_ENTRIES: usize = 20_000;
/// This also ends a loop of links.
const MAX_FOLDER_DEPTH: usize = 8;

/// A weapon, and what its author should know about how it was read.
#[derive(Clone, Debug)]
pub struct LoadedWeapon {
    /// The weapon.
    pub weapon: Weapon,
    /// What was ignored or guessed, a sentence each.
    pub notes: Vec<String>,
}

/// The kinds of file that hold a weapon, or part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// Our own TOML.
    Native,
    /// A Call of Duty weapon file: raw, in a GDT, or dumped as JSON.
    CallOfDuty,
    /// A table of numbers.
    SprayTable,
}

/// A file's text, ready to be parsed.
#[derive(Debug)]
pub struct WeaponFile {
    path: PathBuf,
    bytes: Vec<u8>,
    text: String,
}

impl WeaponFile {
    /// Reads a file in any usual encoding.
    ///
    /// # Errors
    /// If it cannot be read, is too large, or is not text.
    pub fn read(path: &Path) -> Result<Self, ContentError> {
        let bytes = read_limited(path, MAX_FILE_BYTES)?;
        let text = text::decode(&bytes);
        if text.trim().is_empty() {
            return Err(ContentError::new(path, "is empty"));
        }
        if text.trim_end_matches('\0').contains('\0') && Dialect::of(&text) != Some(Dialect::Raw) {
            return Err(ContentError::new(path, "is not text: save a spreadsheet as CSV, and a weapon as TOML"));
        }
        Ok(Self { path: path.to_owned(), bytes, text })
    }

    /// What it holds, judged by its content and then by its name.
    pub fn kind(&self) -> FileKind {
        let sets_a_key = |line: &str| line.contains('=') && !line.to_lowercase().contains("sep=");
        if Dialect::of(&self.text).is_some() {
            FileKind::CallOfDuty
        } else if has_extension(&self.path, "csv") || has_extension(&self.path, "tsv") {
            FileKind::SprayTable
        } else if has_extension(&self.path, "toml") || self.text.lines().any(sets_a_key) {
            FileKind::Native
        } else {
            FileKind::SprayTable
        }
    }

    /// The weapon in a native or a Call of Duty file.
    ///
    /// # Errors
    /// Names the file, the line and the cause.
    pub fn weapon(&self) -> Result<LoadedWeapon, ContentError> {
        match (Dialect::of(&self.text), self.kind()) {
            (Some(dialect), _) => cod::import(&self.text, dialect, self.name()),
            (None, FileKind::Native) => self.native(),
            (None, _) => Err(TextError::whole(
                "is neither a TOML weapon nor a Call of Duty weapon file; \
                 `boresight weapon import` makes a weapon of a spray table",
            )),
        }
        .map_err(|error| ContentError::new(&self.path, error))
    }

    /// A weapon that fires the spray in a table.
    ///
    /// # Errors
    /// Names the line of a bad row, or what `options` has to say before the table can be understood.
    pub fn spray(&self, options: &spray::SprayOptions) -> Result<LoadedWeapon, ContentError> {
        spray::import(&self.bytes, self.name(), options).map_err(|error| ContentError::new(&self.path, error))
    }

    /// A weapon's name for a file that holds none.
    fn name(&self) -> String {
        weapon_name(&self.path.file_stem().unwrap_or("weapon".as_ref()).to_string_lossy())
    }

    fn native(&self) -> Result<LoadedWeapon, TextError> {
        let mut notes = Vec::new();
        let weapon = Weapon::from_toml_with(&self.text, |spec| {
            let unusable = |error| Fault { path: vec!["curves", "csv"], cause: format!("cannot be used: {error}") };
            self.inline_curves(spec, &mut notes).map_err(unusable)
        })?;
        let spec = weapon.spec();
        if spec.handling.ads
            && spec.spread.hip != Cone::default()
            && spec.spread.ads == Cone::default()
            && !self.has_ads_cone()
        {
            notes.push(
                "has `spread.hip` alone, so aiming takes all spread away: add `spread.ads`, or set `handling.ads = false`".to_owned(),
            );
        }
        Ok(LoadedWeapon { weapon, notes })
    }

    /// Whether the file has a `spread.ads`, be it of no width.
    fn has_ads_cone(&self) -> bool {
        toml_file::parse::<toml::Table>(&self.text)
            .is_ok_and(|file| file.get("spread").is_some_and(|it| it.get("ads").is_some()))
    }

    fn inline_curves(&self, spec: &mut Spec, notes: &mut Vec<String>) -> Result<(), CurveFileError> {
        let Some(curves) = &mut spec.curves else { return Ok(()) };
        let Some(name) = curves.csv.take() else { return Ok(()) };
        let path = resolve_reference(&self.path, &name)?.path;
        let table = Self::read(&path)?;
        Ok(curve_table::fill(curves, &table.bytes, notes).map_err(|error| ContentError::new(&path, error))?)
    }
}

/// The nearest that a weapon's name can come to a text.
fn weapon_name(text: &str) -> String {
    text.chars().map(|letter| if letter.is_control() { '_' } else { letter }).take(MAX_NAME_CHARS).collect()
}

/// Why the table that a weapon's `[curves]` names cannot be used.
#[derive(Debug, thiserror::Error)]
enum CurveFileError {
    #[error(transparent)]
    Reference(#[from] ReferenceError),
    #[error(transparent)]
    Content(#[from] ContentError),
}

/// Reads a native or a Call of Duty weapon file.
///
/// # Errors
/// Names the file, the line and the cause.
pub fn load_weapon(path: &Path) -> Result<LoadedWeapon, ContentError> {
    WeaponFile::read(path)?.weapon()
}

/// Reads every `.toml` file and every raw Call of Duty weapon file in a folder and its subfolders, in the order of
/// their paths. Hidden files and files of other kinds are passed over, and so, with a warning, are turrets and the like.
///
/// # Errors
/// If a weapon is broken, two have one name, or there is none.
pub fn load_folder(dir: &Path) -> Result<Vec<LoadedWeapon>, ContentError> {
    let mut paths = Vec::new();
    list_files(dir, 0, &mut paths, &mut 0)?;
    paths.sort();
    let mut loaded = Vec::new();
    let mut sources = std::collections::BTreeMap::new();
    for path in paths {
        if !has_extension(&path, "toml") && !begins_like_cod(&path)? {
            continue;
        }
        let file = WeaponFile::read(&path)?;
        if let Some(reason) = cod::why_no_hand_weapon(&file.text) {
            tracing::warn!("skipping {}: {reason}", path.display());
            continue;
        }
        let next = file.weapon()?;
        if let Some(first) = sources.insert(next.weapon.name().to_lowercase(), path.clone()) {
            let cause = format!("the name {:?} is already taken by {}", next.weapon.name(), first.display());
            return Err(ContentError::new(&path, cause));
        }
        loaded.push(next);
    }
    if loaded.is_empty() {
        return Err(ContentError::new(dir, "holds no weapon: no `.toml` file, and no Call of Duty hand weapon"));
    }
    Ok(loaded)
}

fn unreadable(path: &Path, error: std::io::Error) -> ContentError {
    ContentError::new(path, format_args!("cannot be read: {error}"))
}

fn list_files(dir: &Path, depth: usize, files: &mut Vec<PathBuf>, seen: &mut usize) -> Result<(), ContentError> {
    if depth > MAX_FOLDER_DEPTH {
        return Err(ContentError::new(dir, format_args!("lies more than {MAX_FOLDER_DEPTH} folders deep")));
    }
    for entry in std::fs::read_dir(dir).map_err(|error| unreadable(dir, error))? {
        let path = entry.map_err(|error| unreadable(dir, error))?.path();
        *seen += 1;
        if *seen > MAX_FOLDER_ENTRIES {
            return Err(ContentError::new(dir, format_args!("takes the count of files past {MAX_FOLDER_ENTRIES}")));
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') || name.ends_with('~') || has_extension(&path, "bak") {
            continue;
        }
        if path.is_dir() {
            list_files(&path, depth + 1, files, seen)?;
        } else if path.is_file() || (has_extension(&path, "toml") && !path.exists()) {
            // A broken link is kept, to be named in an error. A pipe is not, since opening it would wait for good.
            files.push(path);
        }
    }
    Ok(())
}

/// Call of Duty's files have no extension, and may lie among large files of other kinds.
fn begins_like_cod(path: &Path) -> Result<bool, ContentError> {
    let mut start = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(64).read_to_end(&mut start));
    read.map_err(|error| unreadable(path, error))?;
    Ok(Dialect::of(&text::decode(&start)) == Some(Dialect::Raw))
}
