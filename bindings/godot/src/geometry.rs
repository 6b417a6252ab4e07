//! What the export of a level needs beyond Godot's own classes.

use boresight_content::Sources;
use godot::prelude::*;
use parry3d::math::Vector;

/// Helps `BoresightLevel` to export. A game need not use it.
#[derive(GodotClass)]
#[class(no_init)]
pub struct BoresightGeometry {}

#[godot_api]
impl BoresightGeometry {
    /// The triangles of the convex hull of `points`, anticlockwise from outside. There are none if it has no volume.
    #[func]
    fn convex_hull(points: PackedVector3Array) -> PackedVector3Array {
        let points: Vec<_> = points.as_slice().iter().map(|point| Vector::new(point.x, point.y, point.z)).collect();
        if !points.iter().all(|point| point.is_finite()) {
            return PackedVector3Array::new();
        }
        let (corners, faces) = parry3d::transformation::try_convex_hull(&points).unwrap_or_default();
        faces.into_iter().flatten().map(|index| Vector3::from_array(corners[index as usize].to_array())).collect()
    }

    /// Reads a level file as a server would. Returns what is wrong, or nothing.
    #[func]
    fn check_level(path: GString) -> GString {
        let mut sources = Sources::default();
        sources.map = Some(path.to_string().into());
        sources.load(|_| ()).err().map(|error| GString::from(&error.to_string())).unwrap_or_default()
    }
}
