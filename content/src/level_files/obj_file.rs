//! Wavefront OBJ: vertices, faces and names.
//!
//! It is read here because the OBJ libraries name no line in an error, fan concave faces out over their own edges,
//! and drop material names when the material file is missing.

use boresight_shared::level::Surface;
use boresight_shared::math::{Limit, Vec3};

use super::LevelDraft;
use super::names::{Role, role_of};

const MAX_CORNERS: usize = 4096;

#[derive(Default)]
struct Parser<'a> {
    vertices: Vec<Vec3>,
    /// The present material, group and object, in the order in which their names count.
    names: [&'a str; 3],
    role: Option<Role>,
}

pub(super) fn read(text: &str, draft: &mut LevelDraft) -> Result<(), String> {
    let mut parser = Parser::default();
    let mut continued = Vec::new();
    for (index, line) in text.lines().enumerate() {
        let line = line.split('#').next().unwrap_or_default().trim();
        continued.push(line.trim_end_matches('\\'));
        if !line.ends_with('\\') {
            parser.statement(&continued, draft).map_err(|cause| format!("line {}: {cause}", index + 1))?;
            continued.clear();
        }
    }
    Ok(())
}

impl<'a> Parser<'a> {
    fn statement(&mut self, lines: &[&'a str], draft: &mut LevelDraft) -> Result<(), String> {
        let mut words = lines.iter().flat_map(|line| line.split_whitespace());
        let keyword = words.next().unwrap_or_default().to_ascii_lowercase();
        let name = lines[0].split_once(char::is_whitespace).map_or("", |(_, name)| name.trim());
        match keyword.as_str() {
            "v" => {
                let [x, y, z] = [(); 3].map(|()| coordinate(words.next()));
                self.vertices.push(Vec3::new(x?, y?, z?));
            }
            "f" => {
                let corners =
                    words.take(MAX_CORNERS + 1).map(|word| self.vertex(word)).collect::<Result<Vec<_>, _>>()?;
                let role = self.role.unwrap_or(Role::Surface(Surface::Solid));
                triangulate(&corners)?.into_iter().try_for_each(|triangle| draft.triangle(triangle, role))?;
            }
            "usemtl" => self.rename([name, self.names[1], self.names[2]], draft),
            "g" => self.rename([self.names[0], name, self.names[2]], draft),
            "o" => self.rename([self.names[0], "", name], draft),
            _ => {}
        }
        Ok(())
    }

    fn rename(&mut self, names: [&'a str; 3], draft: &mut LevelDraft) {
        let named = names.into_iter().filter_map(|name| Some((name, role_of(name)?)));
        // A marker or an ignored object is one whatever its material.
        let named = named.min_by_key(|(_, role)| matches!(role, Role::Surface(_)));
        let is_same_marker = self.names[1..] == names[1..] && self.role == named.map(|(_, role)| role);
        self.names = names;
        self.role = named.map(|(_, role)| role);
        if let (Some((name, Role::Spawn(team))), false) = (named, is_same_marker) {
            draft.begin_marker(name, team);
        }
    }

    fn vertex(&self, corner: &str) -> Result<Vec3, String> {
        let number = corner.split('/').next().unwrap_or_default();
        let number: i64 = number.parse().map_err(|_| format!("{number:?} is not the number of a vertex"))?;
        let index = if number < 0 { self.vertices.len() as i64 + number } else { number - 1 };
        let found = usize::try_from(index).ok().and_then(|index| self.vertices.get(index));
        found
            .copied()
            .ok_or_else(|| format!("the face names vertex {number}, and {} come before it", self.vertices.len()))
    }
}

/// Some exporters write the decimal comma of their locale.
fn coordinate(word: Option<&str>) -> Result<f32, String> {
    let word = word.ok_or("a vertex needs three numbers")?;
    let value = word.parse().or_else(|_| word.replace(',', ".").parse::<f32>());
    value.ok().filter(|value| value.is_finite()).ok_or_else(|| format!("{word:?} is not a number"))
}

/// Triangles that cover a face, concave or not, and are wound as it is.
fn triangulate(corners: &[Vec3]) -> Result<Vec<[Vec3; 3]>, String> {
    if !(3..=MAX_CORNERS).contains(&corners.len()) {
        return Err(format!("a face has 3 to {MAX_CORNERS} corners"));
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
    let ears = earcutr::earcut(&flat, &[], 2).map_err(|_| "the face cannot be cut into triangles")?;
    // Corners in a straight line give fewer ears. The rest are kept without area, so the count is the file's.
    triangles.fill([corners[0]; 3]);
    for (triangle, ear) in triangles.iter_mut().zip(ears.chunks_exact(3)) {
        let [a, b, c] = [0, 1, 2].map(|corner| corners[ear[corner]]);
        *triangle = if normal_of([a, b, c]).dot(normal) >= 0.0 { [a, b, c] } else { [a, c, b] };
    }
    Ok(triangles)
}
