//! The triangles of one glTF primitive, as a viewer shows them at rest: with shape keys and skin applied.

use boresight_shared::math::Vec3;

use crate::geometry::Placement;
use crate::gltf_file::schema::{GltfPrimitive, GltfSkin, placement_of_matrix};
use crate::gltf_file::{Accessor, GltfData, GltfError, item, triangle_corners, triangle_count};

/// How a node shows its mesh.
pub struct MeshPose<'a> {
    pub placement: Placement,
    pub shape_weights: &'a [f32],
    pub skin: Option<&'a GltfSkin>,
    /// Where each node of the file is, for the skin's joints.
    pub node_placements: &'a [Placement],
}

pub struct PosedPrimitive<'a> {
    pose: &'a MeshPose<'a>,
    primitive: &'a GltfPrimitive,
    positions: Accessor<'a, 3>,
    indices: Option<Accessor<'a, 1>>,
    /// The offsets of each shape key that is in force, and its weight.
    shapes: Vec<(Accessor<'a, 3>, f32)>,
    /// Joints and their weights, four to a vertex in each set. Empty if there is no skin.
    influences: Vec<(Accessor<'a, 4>, Accessor<'a, 4>)>,
    inverse_binds: Option<Accessor<'a, 16>>,
}

impl<'a> PosedPrimitive<'a> {
    /// `None` if it has no positions.
    pub fn new(
        data: &'a GltfData,
        primitive: &'a GltfPrimitive,
        pose: &'a MeshPose,
    ) -> Result<Option<Self>, GltfError> {
        let attributes = &primitive.attributes;
        let Some(positions) = data.optional_accessor(attributes.position)? else { return Ok(None) };
        let mut shapes = Vec::new();
        for (target, &weight) in primitive.targets.iter().flatten().zip(pose.shape_weights) {
            if let Some(offsets) = target.position.filter(|_| weight != 0.0) {
                shapes.push((data.accessor(offsets)?, weight));
            }
        }
        let mut influences = Vec::new();
        for (joints, weights) in attributes.influence_sets().filter(|_| pose.skin.is_some()) {
            influences.push((data.accessor(joints)?, data.accessor(weights)?));
        }
        Ok(Some(Self {
            pose,
            primitive,
            positions,
            indices: data.optional_accessor(primitive.indices)?,
            shapes,
            influences,
            inverse_binds: data.optional_accessor(pose.skin.and_then(|skin| skin.inverse_bind_matrices))?,
        }))
    }

    pub fn count_triangles(&self) -> usize {
        let corners = self.indices.as_ref().map_or(self.positions.count, |indices| indices.count);
        triangle_count(self.primitive, corners)
    }

    pub fn count_shapes(&self) -> usize {
        self.shapes.len()
    }

    pub fn triangles(&self) -> Result<Vec<[Vec3; 3]>, GltfError> {
        let mirrors = self.influences.is_empty() && self.pose.placement.mirrors();
        let triangle = |index: usize| {
            let [a, b, c] = triangle_corners(self.primitive, index);
            let [a, b, c] = [self.corner(a)?, self.corner(b)?, self.corner(c)?];
            Ok(if mirrors { [a, c, b] } else { [a, b, c] })
        };
        (0..self.count_triangles()).map(triangle).collect()
    }

    fn corner(&self, corner: usize) -> Result<Vec3, GltfError> {
        let vertex = match &self.indices {
            Some(indices) => indices.get(corner)?[0] as usize,
            None => corner,
        };
        let mut point = Vec3::from(self.positions.get(vertex)?);
        for (offsets, weight) in &self.shapes {
            point += Vec3::from(offsets.get(vertex)?) * *weight;
        }
        let skinned = match self.pose.skin {
            Some(skin) => self.skinned(skin, vertex, point)?,
            None => None,
        };
        Ok(skinned.unwrap_or_else(|| self.pose.placement.apply(point)))
    }

    /// Joints alone place a skinned vertex: its node does not. `None` if no joint holds it.
    fn skinned(&self, skin: &GltfSkin, vertex: usize, point: Vec3) -> Result<Option<Vec3>, GltfError> {
        let mut sum = Vec3::ZERO;
        let mut total_weight = 0.0;
        for (joints, weights) in &self.influences {
            for (joint, weight) in joints.get(vertex)?.into_iter().zip(weights.get(vertex)?) {
                if weight == 0.0 {
                    continue;
                }
                let bound = match &self.inverse_binds {
                    Some(matrices) => placement_of_matrix(matrices.get(joint as usize)?).apply(point),
                    None => point,
                };
                let node = *item(&skin.joints, "joint", joint as usize)?;
                sum += item(self.pose.node_placements, "node", node)?.apply(bound) * weight;
                total_weight += weight;
            }
        }
        Ok((total_weight > 0.0).then(|| sum * (1.0 / total_weight)))
    }
}
