//! What a mesh file holds, whatever its format: a tree of named objects with triangles.

use std::rc::Rc;

use boresight_shared::level::MAX_TRIANGLES;
use boresight_shared::math::Vec3;

use super::extras::Extras;
use super::warning::LevelWarning;
use crate::geometry::{Bounds, Placement};

/// Names are matched again and again, so a longer one is cut.
const MAX_NAME_CHARS: usize = 256;

/// A name from a mesh file. It is empty if the file gives none.
pub type Name = Rc<str>;

pub fn name(text: &str) -> Name {
    text.chars().take(MAX_NAME_CHARS).collect::<String>().into()
}

#[derive(Default)]
pub struct Model {
    /// Each comes after its parent.
    pub objects: Vec<Object>,
    /// Those of the whole scene.
    pub extras: Extras,
    pub warnings: Vec<LevelWarning>,
    /// Whether some of its data came from other files.
    pub has_buffer_files: bool,
    triangles: usize,
}

/// A glTF node, or an OBJ object or group.
#[derive(Default)]
pub struct Object {
    pub name: Name,
    pub mesh_name: Name,
    pub parent: Option<usize>,
    pub has_children: bool,
    /// Only glTF has one.
    pub placement: Option<Placement>,
    pub extras: Rc<Extras>,
    pub pieces: Vec<Piece>,
}

/// An object's triangles of one material, in the space of the whole model.
#[derive(Default)]
pub struct Piece {
    pub material: Name,
    /// Whether the material's `extras` ask for it to be ignored.
    pub is_ignored: bool,
    /// Whether the material was named for an earlier object, and only stayed in force.
    pub material_lingers: bool,
    pub triangles: Vec<[Vec3; 3]>,
}

#[derive(Debug, thiserror::Error)]
#[error("has more than the limit of {MAX_TRIANGLES} triangles")]
pub struct TooManyTriangles;

impl Model {
    /// Adds an object, and gives its index.
    pub fn add(&mut self, object: Object) -> usize {
        if let Some(parent) = object.parent {
            self.objects[parent].has_children = true;
        }
        self.objects.push(object);
        self.objects.len() - 1
    }

    /// Counts triangles against the limit, before room is made for them.
    pub fn count_triangles(&mut self, count: usize) -> Result<(), TooManyTriangles> {
        self.triangles += count;
        if self.triangles <= MAX_TRIANGLES { Ok(()) } else { Err(TooManyTriangles) }
    }

    pub fn triangles(&self) -> usize {
        self.triangles
    }

    /// Applies a linear map to everything.
    pub fn map(&mut self, linear: impl Fn(Vec3) -> Vec3) {
        for object in &mut self.objects {
            if let Some(placement) = &mut object.placement {
                placement.map(&linear);
            }
            for triangle in object.pieces.iter_mut().flat_map(|piece| &mut piece.triangles) {
                *triangle = triangle.map(&linear);
            }
        }
    }

    pub fn bounds(&self) -> Option<Bounds> {
        self.objects.iter().filter_map(Object::bounds).reduce(Bounds::union)
    }

    /// For each object, the box around its triangles and those of its descendants.
    pub fn subtree_bounds(&self) -> Vec<Option<Bounds>> {
        let mut bounds: Vec<_> = self.objects.iter().map(Object::bounds).collect();
        for (index, object) in self.objects.iter().enumerate().rev() {
            if let Some(parent) = object.parent {
                bounds[parent] = bounds[parent].into_iter().chain(bounds[index]).reduce(Bounds::union);
            }
        }
        bounds
    }
}

impl Object {
    pub fn bounds(&self) -> Option<Bounds> {
        self.pieces.iter().filter_map(Piece::bounds).reduce(Bounds::union)
    }

    pub fn origin(&self) -> Option<Vec3> {
        self.placement.map(|placement| placement.origin)
    }

    /// Its own name, its mesh's, and its materials'.
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        [&self.name, &self.mesh_name].into_iter().chain(self.pieces.iter().map(|piece| &piece.material))
    }
}

impl Piece {
    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::around(self.triangles.as_flattened().iter().copied())
    }
}
