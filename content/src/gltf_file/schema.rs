//! The part of glTF's JSON that meshes need. The rest is never parsed, so no fault in it can refuse a level.

use serde::Deserialize;
use serde_json::Value;

use super::error::{GltfError, item};
use crate::geometry::Placement;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GltfRoot {
    pub extensions_required: Vec<String>,
    pub scene: Option<usize>,
    pub scenes: Vec<GltfScene>,
    pub nodes: Vec<GltfNode>,
    pub meshes: Vec<GltfMesh>,
    pub materials: Vec<GltfMaterial>,
    pub skins: Vec<GltfSkin>,
    pub accessors: Vec<GltfAccessor>,
    pub buffer_views: Vec<GltfBufferView>,
    pub buffers: Vec<GltfBuffer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct GltfScene {
    pub nodes: Vec<usize>,
    pub extras: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct GltfNode {
    pub name: Option<String>,
    pub children: Option<Vec<usize>>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub weights: Option<Vec<f32>>,
    pub matrix: Option<[f32; 16]>,
    pub translation: Option<[f32; 3]>,
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
    pub extensions: Option<NodeExtensions>,
    pub extras: Value,
}

#[derive(Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
}

#[derive(Deserialize)]
pub struct Instancing {
    pub attributes: InstanceAttributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub struct InstanceAttributes {
    pub translation: Option<usize>,
    pub rotation: Option<usize>,
    pub scale: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct GltfMesh {
    pub name: Option<String>,
    pub primitives: Vec<GltfPrimitive>,
    pub weights: Option<Vec<f32>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct GltfPrimitive {
    pub attributes: VertexAttributes,
    pub indices: Option<usize>,
    pub material: Option<usize>,
    pub mode: Option<u32>,
    pub targets: Option<Vec<VertexAttributes>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub struct VertexAttributes {
    pub position: Option<usize>,
    pub joints_0: Option<usize>,
    pub weights_0: Option<usize>,
    pub joints_1: Option<usize>,
    pub weights_1: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct GltfMaterial {
    pub name: Option<String>,
    pub extras: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GltfSkin {
    pub joints: Vec<usize>,
    pub inverse_bind_matrices: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GltfAccessor {
    pub buffer_view: Option<usize>,
    pub byte_offset: Option<usize>,
    pub component_type: u32,
    pub normalized: bool,
    pub count: usize,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: usize,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SparsePart {
    pub buffer_view: usize,
    pub byte_offset: usize,
    pub component_type: u32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GltfBufferView {
    pub buffer: usize,
    pub byte_offset: Option<usize>,
    pub byte_length: usize,
    pub byte_stride: Option<usize>,
}

#[derive(Deserialize)]
pub struct GltfBuffer {
    pub uri: Option<String>,
}

impl GltfRoot {
    /// The scene that a viewer shows.
    pub fn main_scene(&self) -> Result<&GltfScene, GltfError> {
        match self.scene {
            Some(index) => item(&self.scenes, "scene", index),
            None => self.scenes.iter().find(|scene| !scene.nodes.is_empty()).ok_or(GltfError::NoScene),
        }
    }
}

impl VertexAttributes {
    /// The accessors of each set of four joints and their weights.
    pub fn influence_sets(&self) -> impl Iterator<Item = (usize, usize)> {
        [self.joints_0.zip(self.weights_0), self.joints_1.zip(self.weights_1)].into_iter().flatten()
    }
}

impl GltfNode {
    /// Its placement within its parent.
    pub fn local_placement(&self) -> Placement {
        match self.matrix {
            Some(matrix) => placement_of_matrix(matrix),
            None => placement_of_parts(self.translation, self.rotation, self.scale),
        }
    }
}

pub fn placement_of_matrix(matrix: [f32; 16]) -> Placement {
    Placement::from_columns(std::array::from_fn(|column| std::array::from_fn(|row| matrix[4 * column + row])))
}

pub fn placement_of_parts(
    translation: Option<[f32; 3]>,
    rotation: Option<[f32; 4]>,
    scale: Option<[f32; 3]>,
) -> Placement {
    let transform = gltf::scene::Transform::Decomposed {
        translation: translation.unwrap_or([0.0; 3]),
        rotation: rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]),
        scale: scale.unwrap_or([1.0; 3]),
    };
    Placement::from_columns(transform.matrix())
}
