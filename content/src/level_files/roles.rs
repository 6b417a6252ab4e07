//! Sorts a model's triangles into surfaces, spawn points and what is ignored, by their names and the level file.

use boresight_shared::level::{LevelBuilder, Surface};
use boresight_shared::math::Vec3;
use toml::Spanned;

use super::error::{Declaration, LevelError};
use super::model::{Model, Name, Object, Piece};
use super::names::{Role, Suspicion, role_of, suspicion_of};
use super::places::{Claim, DeclaredSpawn, is_in_reach, is_point_shape};
use super::settings::{LevelSettings, NamePattern};
use super::warning::{LevelWarning, NameList};

/// What an object is, and hands down to its children.
#[derive(Clone, Copy, Default)]
struct Heritage {
    role: Option<Role>,
    /// The level file or `extras` gave the role, so no name can change it.
    is_fixed: bool,
    /// The mover that it is part of.
    mover: Option<usize>,
}

impl Heritage {
    fn fixed(role: Role) -> Self {
        Self { role: Some(role), is_fixed: true, mover: None }
    }
}

pub struct SortedModel {
    pub builder: LevelBuilder,
    /// The triangles of each mover.
    pub movers: Vec<Vec<([Vec3; 3], Surface)>>,
    /// Those that names mark.
    pub spawns: Vec<DeclaredSpawn>,
    pub warnings: Vec<LevelWarning>,
}

pub fn sort(
    model: &Model,
    settings: &LevelSettings,
    claims: &[Claim],
    name: &str,
    mover_count: usize,
) -> Result<SortedModel, LevelError> {
    let mut sorter = Sorter {
        settings,
        builder: LevelBuilder::new(name),
        movers: vec![Vec::new(); mover_count],
        spawns: Vec::new(),
        doubts: Doubts::default(),
    };
    let mut heritages = Vec::with_capacity(model.objects.len());
    for (object, &claim) in model.objects.iter().zip(claims) {
        let inherited = object.parent.map_or(Heritage::default(), |parent| heritages[parent]);
        let mover = if let Claim::Mover(mover) = claim { Some(mover) } else { inherited.mover };
        let heritage = Heritage { mover, ..sorter.classify(object, claim, inherited) };
        sorter.add_object(object, heritage)?;
        heritages.push(heritage);
    }
    let mut warnings = idle_patterns(model, settings);
    warnings.extend(sorter.doubts.into_warnings());
    Ok(SortedModel { builder: sorter.builder, movers: sorter.movers, spawns: sorter.spawns, warnings })
}

fn idle_patterns(model: &Model, settings: &LevelSettings) -> Vec<LevelWarning> {
    let names = || model.objects.iter().flat_map(Object::names);
    (settings.ignore.iter().chain(&settings.solid))
        .filter(|pattern| !names().any(|name| pattern.get_ref().matches(name)))
        .map(|it| LevelWarning::IdlePattern { line: settings.line_of(it), pattern: it.get_ref().text.clone() })
        .collect()
}

/// The names behind each kind of warning, so that a thousand triggers make one line.
#[derive(Default)]
struct Doubts {
    helpers: NameList,
    ladders: NameList,
    unused_spawns: NameList,
    large_spawns: NameList,
    lingering_materials: NameList,
}

impl Doubts {
    fn into_warnings(self) -> impl Iterator<Item = LevelWarning> {
        let warning = |names: NameList, kind: fn(NameList) -> LevelWarning| (!names.is_empty()).then(|| kind(names));
        let warnings = [
            warning(self.helpers, LevelWarning::SolidHelper),
            warning(self.ladders, LevelWarning::SolidLadder),
            warning(self.unused_spawns, LevelWarning::UnusedSpawnName),
            warning(self.large_spawns, LevelWarning::LargeSpawnShape),
            warning(self.lingering_materials, LevelWarning::LingeringMaterial),
        ];
        warnings.into_iter().flatten()
    }

    /// Notes a name that gave no role, if it sounds as if it should have.
    fn examine(&mut self, name: &str, is_solid: bool, could_mark_point: bool) {
        match suspicion_of(name) {
            Some(Suspicion::Helper) if is_solid => self.helpers.add(name),
            Some(Suspicion::Ladder) if is_solid => self.ladders.add(name),
            Some(Suspicion::Spawn) if could_mark_point => self.unused_spawns.add(name),
            _ => {}
        }
    }
}

struct Sorter<'a> {
    settings: &'a LevelSettings,
    builder: LevelBuilder,
    movers: Vec<Vec<([Vec3; 3], Surface)>>,
    spawns: Vec<DeclaredSpawn>,
    doubts: Doubts,
}

impl Sorter<'_> {
    /// The role that the level file gives to any of these names.
    fn listed_role(&self, names: &[&Name]) -> Option<Role> {
        let lists = |patterns: &[Spanned<NamePattern>]| {
            patterns.iter().any(|pattern| names.iter().any(|name| pattern.get_ref().matches(name)))
        };
        if lists(&self.settings.ignore) {
            return Some(Role::Ignored);
        }
        lists(&self.settings.solid).then_some(Role::SOLID)
    }

    fn classify(&mut self, object: &Object, claim: Claim, inherited: Heritage) -> Heritage {
        let names = [&object.name, &object.mesh_name];
        if let Some(role) = self.listed_role(&names) {
            return Heritage::fixed(role);
        }
        if claim == Claim::Placeholder || object.extras.ignore {
            return Heritage::fixed(Role::Ignored);
        }
        if inherited.is_fixed {
            return inherited;
        }
        // A spawn point or an ignored object is one whatever else it is called.
        let own = names.iter().filter_map(|name| role_of(name)).min_by_key(|role| matches!(role, Role::Surface(_)));
        let role = match (own, inherited.role) {
            (Some(Role::Spawn(_)), _) if !is_folder(object) => own,
            (_, Some(Role::Ignored)) => inherited.role,
            _ => own.or(inherited.role),
        };
        let is_small = object.bounds().is_none_or(is_point_shape);
        let role = match role {
            Some(Role::Spawn(_)) if claim == Claim::Landmark => None,
            Some(Role::Spawn(_)) if !is_small => {
                self.doubts.large_spawns.add(&object.name);
                None
            }
            _ => role,
        };
        if role.is_none() && claim == Claim::None {
            // Blender names a mesh `Cube` or after its object, so the object's name is the one to report.
            let name = if suspicion_of(&object.name).is_some() { &object.name } else { &object.mesh_name };
            let is_solid = object.has_children || object.pieces.iter().any(|piece| self.is_plain(piece));
            self.doubts.examine(name, is_solid, is_small && !is_folder(object));
        }
        Heritage { role, is_fixed: false, mover: None }
    }

    /// Whether nothing gives a piece's material a role.
    fn is_plain(&self, piece: &Piece) -> bool {
        !piece.is_ignored && self.listed_role(&[&piece.material]).or(role_of(&piece.material)).is_none()
    }

    fn add_object(&mut self, object: &Object, heritage: Heritage) -> Result<(), LevelError> {
        if let Some(Role::Spawn(team)) = heritage.role {
            let origin = object.origin().filter(|_| !object.has_children);
            if let Some(at) = object.bounds().map(|bounds| bounds.foot()).or(origin) {
                let team = object.extras.team.or(team);
                let declaration = Declaration::Mesh(object.name.clone());
                self.spawns.push(DeclaredSpawn { at, team, yaw_deg: object.extras.yaw_deg, declaration });
            }
            return Ok(());
        }
        for piece in &object.pieces {
            let Some(surface) = self.surface_of(piece, object, heritage) else { continue };
            if let Some(&point) = piece.triangles.as_flattened().iter().find(|&&point| !is_in_reach(point)) {
                return Err(LevelError::OutOfReach(point));
            }
            for &triangle in &piece.triangles {
                match heritage.mover {
                    Some(mover) => self.movers[mover].push((triangle, surface)),
                    None => _ = self.builder.triangle(triangle, surface),
                }
            }
        }
        Ok(())
    }

    /// `None` if the piece is no part of the level's geometry.
    fn surface_of(&mut self, piece: &Piece, object: &Object, heritage: Heritage) -> Option<Surface> {
        let role = match self.listed_role(&[&piece.material]) {
            _ if heritage.role == Some(Role::Ignored) => Role::Ignored,
            Some(listed) => listed,
            None if piece.is_ignored => Role::Ignored,
            None if heritage.is_fixed => Role::SOLID,
            None => self.role_by_material(piece, object, heritage.role),
        };
        match role {
            Role::Surface(surface) => Some(surface),
            Role::Ignored => None,
            Role::Spawn(team) => {
                let bounds = piece.bounds()?;
                if !is_point_shape(bounds) {
                    self.doubts.large_spawns.add(&piece.material);
                    return Some(Surface::Solid);
                }
                let declaration = Declaration::Mesh(piece.material.clone());
                self.spawns.push(DeclaredSpawn { at: bounds.foot(), team, yaw_deg: None, declaration });
                None
            }
        }
    }

    fn role_by_material(&mut self, piece: &Piece, object: &Object, of_object: Option<Role>) -> Role {
        let of_material = role_of(&piece.material);
        if piece.material_lingers && of_material.is_some() && of_material != of_object {
            self.doubts.lingering_materials.add(&object.name);
        }
        of_material.or(of_object).unwrap_or_else(|| {
            self.doubts.examine(&piece.material, true, piece.bounds().is_some_and(is_point_shape));
            Role::SOLID
        })
    }
}

/// A folder of spawn points is none itself.
fn is_folder(object: &Object) -> bool {
    object.pieces.is_empty() && object.has_children
}
