//! Wavefront OBJ: vertices, faces and names.
//!
//! It is read here because the OBJ libraries name no line in an error, fan concave faces out over their own edges,
//! and drop material names when the material file is missing.

use boresight_shared::math::{Limit, Vec3};

use super::model::{self, Model, Name, Object, Piece, TooManyTriangles};
use crate::table::excerpt;

const MAX_CORNERS: usize = 4096;

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {fault}")]
pub struct ObjError {
    line: usize,
    fault: ObjFault,
}

#[derive(Debug, thiserror::Error)]
enum ObjFault {
    #[error("a vertex needs three numbers")]
    ShortVertex,
    #[error("{0:?} is not a number")]
    NoNumber(String),
    #[error("{0:?} is not the number of a vertex")]
    NoVertexNumber(String),
    #[error("the face names vertex {number}, and {count} come before it")]
    MissingVertex { number: i64, count: usize },
    #[error("a face has 3 to {MAX_CORNERS} corners")]
    CornerCount,
    #[error("the face cannot be cut into triangles")]
    Tangled,
    #[error(transparent)]
    TooManyTriangles(#[from] TooManyTriangles),
}

/// An `o` or a `g` that is in force. It joins the model with its first face.
#[derive(Default)]
struct Scope {
    name: Name,
    object: Option<usize>,
}

impl Scope {
    /// Its index in the model.
    fn enter(&mut self, parent: Option<usize>, model: &mut Model) -> usize {
        *self.object.get_or_insert_with(|| model.add(Object { name: self.name.clone(), parent, ..Object::default() }))
    }
}

#[derive(Default)]
struct ObjParser {
    model: Model,
    vertices: Vec<Vec3>,
    object: Scope,
    group: Option<Scope>,
    material: Name,
    /// Whether the material was last named for faces of an earlier object.
    material_lingers: bool,
    material_has_faces: bool,
    /// Blender names the material of each object that has one, so an object that names none has none.
    is_from_blender: bool,
}

pub fn read(text: &str) -> Result<Model, ObjError> {
    let mut parser = ObjParser { is_from_blender: text.starts_with("# Blender"), ..ObjParser::default() };
    let mut continued = Vec::new();
    for (index, line) in text.lines().enumerate() {
        let line = line.split('#').next().unwrap_or_default().trim();
        continued.push(line.trim_end_matches('\\'));
        if !line.ends_with('\\') {
            parser.statement(&continued).map_err(|fault| ObjError { line: index + 1, fault })?;
            continued.clear();
        }
    }
    Ok(parser.model)
}

impl ObjParser {
    fn statement(&mut self, lines: &[&str]) -> Result<(), ObjFault> {
        let mut words = lines.iter().flat_map(|line| line.split_whitespace());
        let keyword = words.next().unwrap_or_default().to_ascii_lowercase();
        let name = || model::name(lines[0].split_once(char::is_whitespace).map_or("", |(_, name)| name.trim()));
        match keyword.as_str() {
            "v" => {
                let [x, y, z] = [(); 3].map(|()| coordinate(words.next()));
                self.vertices.push(Vec3::new(x?, y?, z?));
            }
            "f" => {
                let corners: Result<Vec<_>, _> = words.take(MAX_CORNERS + 1).map(|word| self.vertex(word)).collect();
                self.add_triangles(triangulate(&corners?)?)?;
            }
            "usemtl" => self.use_material(name()),
            "g" => self.begin_group(name()),
            "o" => self.begin_object(name()),
            _ => {}
        }
        Ok(())
    }

    fn use_material(&mut self, name: Name) {
        self.material = name;
        self.material_lingers = false;
        self.material_has_faces = false;
    }

    fn begin_group(&mut self, name: Name) {
        if self.group.as_ref().is_none_or(|group| group.name != name) {
            self.group = Some(Scope { name, object: None });
            self.material_lingers |= self.material_has_faces;
        }
    }

    fn begin_object(&mut self, name: Name) {
        if self.object.name != name || self.group.is_some() {
            self.object = Scope { name, object: None };
            self.group = None;
            self.material_lingers |= self.material_has_faces;
        }
        if self.is_from_blender && self.material_lingers {
            self.use_material(Name::default());
        }
    }

    fn add_triangles(&mut self, triangles: Vec<[Vec3; 3]>) -> Result<(), ObjFault> {
        self.model.count_triangles(triangles.len())?;
        self.material_has_faces = true;
        let mut owner = self.object.enter(None, &mut self.model);
        if let Some(group) = &mut self.group {
            owner = group.enter(Some(owner), &mut self.model);
        }
        let pieces = &mut self.model.objects[owner].pieces;
        match pieces.last_mut().filter(|piece| piece.material == self.material) {
            Some(piece) => piece.triangles.extend(triangles),
            None => pieces.push(Piece {
                material: self.material.clone(),
                is_ignored: false,
                material_lingers: self.material_lingers,
                triangles,
            }),
        }
        Ok(())
    }

    fn vertex(&self, corner: &str) -> Result<Vec3, ObjFault> {
        let number = corner.split('/').next().unwrap_or_default();
        let number: i64 = number.parse().map_err(|_| ObjFault::NoVertexNumber(excerpt(number)))?;
        let count = self.vertices.len();
        let index = if number < 0 { count as i64 + number } else { number - 1 };
        let found = usize::try_from(index).ok().and_then(|index| self.vertices.get(index));
        found.copied().ok_or(ObjFault::MissingVertex { number, count })
    }
}

/// Some exporters write the decimal comma of their locale.
fn coordinate(word: Option<&str>) -> Result<f32, ObjFault> {
    let word = word.ok_or(ObjFault::ShortVertex)?;
    let value = word.parse().or_else(|_| word.replace(',', ".").parse::<f32>());
    value.ok().filter(|value| value.is_finite()).ok_or_else(|| ObjFault::NoNumber(excerpt(word)))
}

/// Triangles that cover a face, concave or not, and are wound as it is.
fn triangulate(corners: &[Vec3]) -> Result<Vec<[Vec3; 3]>, ObjFault> {
    if !(3..=MAX_CORNERS).contains(&corners.len()) {
        return Err(ObjFault::CornerCount);
    }
    let normal_of = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a);
    let mut triangles: Vec<_> = corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]).collect();
    let normal = triangles.iter().fold(Vec3::ZERO, |sum, &triangle| sum + normal_of(triangle));
    if triangles.iter().all(|&triangle| normal_of(triangle).dot(normal) >= 0.0) {
        return Ok(triangles);
    }
    let [x, y, z] = normal.to_array().map(f32::abs);
    let kept = if x > y.at_least(z) {
        [1, 2]
    } else if y > z {
        [0, 2]
    } else {
        [0, 1]
    };
    let flat: Vec<_> = corners.iter().flat_map(|corner| kept.map(|axis| f64::from(corner.to_array()[axis]))).collect();
    let ears = earcutr::earcut(&flat, &[], 2).map_err(|_| ObjFault::Tangled)?;
    // Corners in a straight line give fewer ears. The rest are kept without area, so the count is the file's.
    triangles.fill([corners[0]; 3]);
    for (triangle, ear) in triangles.iter_mut().zip(ears.chunks_exact(3)) {
        let [a, b, c] = [0, 1, 2].map(|corner| corners[ear[corner]]);
        *triangle = if normal_of([a, b, c]).dot(normal) >= 0.0 { [a, b, c] } else { [a, c, b] };
    }
    Ok(triangles)
}
