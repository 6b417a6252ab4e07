//! Why a glTF file cannot be read.

use boresight_shared::level::MAX_TRIANGLES;

use super::buffers::BufferError;

/// Instances count too. This also ends the walk through nodes that are their own ancestors.
pub const MAX_NODES: usize = 1_000_000;

#[derive(Debug, thiserror::Error)]
pub enum GltfError {
    #[error("is cut short: its header states another length")]
    CutShort,
    #[error("is not valid glTF: {0}")]
    Container(#[from] gltf::Error),
    #[error("is not valid glTF: {0}")]
    Json(#[from] serde_json::Error),
    #[error("is not valid glTF: it names {kind} {index}, which is not there")]
    Missing { kind: &'static str, index: usize },
    #[error("its meshes are compressed with {method} ({extension}): export it without compression")]
    Compressed { method: &'static str, extension: &'static str },
    #[error(transparent)]
    Buffer(#[from] BufferError),
    #[error("holds no scene")]
    NoScene,
    #[error("has more than {MAX_NODES} nodes, or a node that contains itself")]
    TooManyNodes,
    #[error("has more than the limit of {MAX_TRIANGLES} triangles")]
    TooManyTriangles,
    #[error("places too many meshes and shape keys: join the meshes, and apply the shape keys")]
    TooMuchWork,
    #[error("accessor {0} reaches past its buffer, or past {MAX_TRIANGLES} triangles")]
    PastBuffer(usize),
    #[error("accessor {0} does not hold the kind of numbers that it is used for")]
    WrongType(usize),
    #[error("accessor {accessor} has no element {element}: a triangle names a vertex that is not there")]
    MissingElement { accessor: usize, element: usize },
    #[error("node {index} {name:?}: {cause}")]
    InNode { index: usize, name: String, cause: Box<GltfError> },
}

/// The item that a file names by its index.
pub fn item<'a, T>(items: &'a [T], kind: &'static str, index: usize) -> Result<&'a T, GltfError> {
    items.get(index).ok_or(GltfError::Missing { kind, index })
}
