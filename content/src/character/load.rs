//! Reads a rigged model from glTF or GLB.

use std::path::Path;

use boresight_shared::text::printable;
use glam::{Affine3A, Mat4, Vec3, Vec4};
use serde::Deserialize;

use super::model::{Animation, Channel, Influence, Joint, LocalPose, Model, Property, SkinnedMesh, unit_quat};
use crate::gltf_file::schema::{GltfNode, GltfPrimitive, GltfRoot, GltfSkin};
use crate::gltf_file::{GltfData, GltfError, GltfFile, item, triangle_corners, triangle_count};

pub const MAX_JOINTS: usize = 1024;
const MAX_VERTICES: usize = 500_000;
/// Of all animations together.
const MAX_KEYS: usize = 5_000_000;
const MAX_NAME_CHARS: usize = 128;

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error(transparent)]
    Gltf(#[from] GltfError),
    #[error("has no skinned mesh: export it with its armature and its vertex weights")]
    NoSkin,
    #[error("has more than the limit of {MAX_JOINTS} nodes, or a node that contains itself")]
    TooManyJoints,
    #[error("has more than the limit of {MAX_VERTICES} vertices or triangles")]
    TooManyVertices,
    #[error("has more than the limit of {MAX_KEYS} animation keys")]
    TooManyKeys,
    #[error("has a joint, a vertex or a key that is not a finite number")]
    NotFinite,
}

/// The part of glTF's JSON that levels never need.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Animated {
    animations: Vec<GltfAnimation>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GltfAnimation {
    name: Option<String>,
    channels: Vec<GltfChannel>,
    samplers: Vec<GltfSampler>,
}

#[derive(Deserialize)]
struct GltfChannel {
    sampler: usize,
    target: GltfTarget,
}

#[derive(Deserialize)]
struct GltfTarget {
    node: Option<usize>,
    path: String,
}

#[derive(Deserialize)]
struct GltfSampler {
    input: usize,
    output: usize,
    interpolation: Option<String>,
}

pub fn read(bytes: &[u8], path: &Path) -> Result<Model, ModelError> {
    let file = GltfFile::open(bytes)?;
    let (joints, joint_of_node) = read_joints(&file.root)?;
    let mut reader = ModelReader { data: file.data(path)?, joint_of_node, mesh: SkinnedMesh::default(), keys: 0 };
    for (index, node) in file.root.nodes.iter().enumerate() {
        let Some((mesh, skin)) = node.mesh.zip(node.skin).filter(|_| reader.joint_of_node[index].is_some()) else {
            continue;
        };
        for primitive in &item(&file.root.meshes, "mesh", mesh)?.primitives {
            reader.add_primitive(primitive, item(&file.root.skins, "skin", skin)?)?;
        }
    }
    if reader.mesh.triangles.is_empty() {
        return Err(ModelError::NoSkin);
    }
    let animations = file.parse::<Animated>()?.animations;
    let animations = animations.iter().enumerate().map(|(index, animation)| reader.animation(index, animation));
    let model = Model { joints, animations: animations.collect::<Result<_, _>>()?, mesh: reader.mesh };
    let is_finite = model.mesh.skin(&model.pose(Affine3A::IDENTITY, None)).iter().all(|vertex| vertex.is_finite());
    if is_finite { Ok(model) } else { Err(ModelError::NotFinite) }
}

/// The scene's nodes, parents first, and the place of each node of the file among them.
fn read_joints(root: &GltfRoot) -> Result<(Vec<Joint>, Vec<Option<usize>>), ModelError> {
    let mut joints = Vec::new();
    let mut joint_of_node = vec![None; root.nodes.len()];
    let mut open: Vec<_> = root.main_scene()?.nodes.iter().rev().map(|&node| (node, None)).collect();
    while let Some((index, parent)) = open.pop() {
        let node = item(&root.nodes, "node", index)?;
        joint_of_node[index] = Some(joints.len());
        open.extend(node.children.iter().flatten().rev().map(|&child| (child, Some(joints.len()))));
        joints.push(Joint { name: name_or(node.name.as_deref(), "node", index), parent, rest: rest_of(node) });
        if joints.len() + open.len() > MAX_JOINTS {
            return Err(ModelError::TooManyJoints);
        }
    }
    Ok((joints, joint_of_node))
}

fn name_or(name: Option<&str>, kind: &str, index: usize) -> String {
    let name: String = printable(name.unwrap_or_default()).chars().take(MAX_NAME_CHARS).collect();
    if name.is_empty() { format!("{kind}_{index}") } else { name }
}

fn rest_of(node: &GltfNode) -> LocalPose {
    if let Some(matrix) = node.matrix {
        let (scale, rotation, translation) = Mat4::from_cols_array(&matrix).to_scale_rotation_translation();
        return LocalPose { translation, rotation, scale };
    }
    LocalPose {
        translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
        rotation: unit_quat(node.rotation.map_or(Vec4::W, Vec4::from)),
        scale: node.scale.map_or(Vec3::ONE, Vec3::from),
    }
}

struct ModelReader<'a> {
    data: GltfData<'a>,
    joint_of_node: Vec<Option<usize>>,
    mesh: SkinnedMesh,
    keys: usize,
}

impl ModelReader<'_> {
    fn add_primitive(&mut self, primitive: &GltfPrimitive, skin: &GltfSkin) -> Result<(), ModelError> {
        let attributes = &primitive.attributes;
        let mut sets = Vec::new();
        for (joints, weights) in attributes.influence_sets() {
            sets.push((self.data.accessor::<4>(joints)?, self.data.accessor::<4>(weights)?));
        }
        let positions = self.data.optional_accessor::<3>(attributes.position)?;
        let Some(positions) = positions.filter(|_| !sets.is_empty()) else { return Ok(()) };
        let indices = self.data.optional_accessor::<1>(primitive.indices)?;
        let inverse_binds = self.data.optional_accessor::<16>(skin.inverse_bind_matrices)?;
        let triangles = triangle_count(primitive, indices.as_ref().map_or(positions.count, |indices| indices.count));
        let first = self.mesh.vertices.len();
        if (first + positions.count).max(self.mesh.triangles.len() + triangles) > MAX_VERTICES {
            return Err(ModelError::TooManyVertices);
        }

        for vertex in 0..positions.count {
            let mut influences = Vec::new();
            for (joints, weights) in &sets {
                for (place, weight) in joints.get(vertex)?.into_iter().zip(weights.get(vertex)?).filter(|it| it.1 > 0.0)
                {
                    let node = *item(&skin.joints, "joint", place as usize)?;
                    let joint = item(&self.joint_of_node, "node", node)?
                        .ok_or(GltfError::Missing { kind: "joint", index: node })?;
                    let bind = inverse_binds.as_ref().map(|matrices| matrices.get(place as usize)).transpose()?;
                    let bind = bind.map_or(Mat4::IDENTITY, |matrix| Mat4::from_cols_array(&matrix));
                    influences.push(Influence {
                        joint,
                        weight,
                        point: bind.transform_point3(positions.get(vertex)?.into()),
                    });
                }
            }
            let total: f32 = influences.iter().map(|influence| influence.weight).sum();
            self.mesh
                .vertices
                .push(influences.into_iter().map(|it| Influence { weight: it.weight / total, ..it }).collect());
        }
        for triangle in 0..triangles {
            let mut vertices = [0; 3];
            for (vertex, corner) in vertices.iter_mut().zip(triangle_corners(primitive, triangle)) {
                let own =
                    indices.as_ref().map_or(Ok(corner), |indices| indices.get(corner).map(|[own]| own as usize))?;
                positions.get(own)?;
                *vertex = first + own;
            }
            // A vertex that no joint holds would be drawn at the origin.
            if vertices.iter().all(|&vertex| !self.mesh.vertices[vertex].is_empty()) {
                self.mesh.triangles.push(vertices);
            }
        }
        Ok(())
    }

    fn animation(&mut self, index: usize, animation: &GltfAnimation) -> Result<Animation, ModelError> {
        let mut channels = Vec::new();
        for GltfChannel { sampler, target } in &animation.channels {
            let property = match target.path.as_str() {
                "translation" => Property::Translation,
                "rotation" => Property::Rotation,
                "scale" => Property::Scale,
                _ => continue,
            };
            let Some(joint) = target.node.and_then(|node| *self.joint_of_node.get(node)?) else { continue };
            let sampler = item(&animation.samplers, "sampler", *sampler)?;
            let keys = self.keys_of(sampler, property)?;
            let is_stepped = sampler.interpolation.as_deref() == Some("STEP");
            channels.extend((!keys.is_empty()).then_some(Channel { joint, property, is_stepped, keys }));
        }
        Ok(Animation { name: name_or(animation.name.as_deref(), "animation", index), channels })
    }

    fn keys_of(&mut self, sampler: &GltfSampler, property: Property) -> Result<Vec<(f32, Vec4)>, ModelError> {
        let times = self.data.accessor::<1>(sampler.input)?;
        self.keys += times.count;
        if self.keys > MAX_KEYS {
            return Err(ModelError::TooManyKeys);
        }
        // A spline's value lies between its two tangents. Those are left out, since exporters set keys densely.
        let is_spline = sampler.interpolation.as_deref() == Some("CUBICSPLINE");
        let key = |index: usize| {
            let element = if is_spline { 3 * index + 1 } else { index };
            let value = match property {
                Property::Rotation => Vec4::from(self.data.accessor::<4>(sampler.output)?.get(element)?),
                _ => Vec3::from(self.data.accessor::<3>(sampler.output)?.get(element)?).extend(0.0),
            };
            let [time_s] = times.get(index)?;
            if time_s.is_finite() && value.is_finite() { Ok((time_s, value)) } else { Err(ModelError::NotFinite) }
        };
        (0..times.count).map(key).collect()
    }
}
