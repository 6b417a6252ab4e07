//! A glTF or GLB file as levels and characters both read it: its JSON, its buffers and the numbers in them.

mod accessor;
mod buffers;
mod error;
pub mod schema;

use std::path::Path;

use serde::de::DeserializeOwned;

pub use self::accessor::{Accessor, GltfData};
pub use self::error::{GltfError, MAX_NODES, item};
use self::schema::{GltfPrimitive, GltfRoot};

pub const GLB_MAGIC: &[u8] = b"glTF";

const COMPRESSIONS: [(&str, &str); 3] = [
    ("KHR_draco_mesh_compression", "Draco"),
    ("EXT_meshopt_compression", "meshopt"),
    ("KHR_meshopt_compression", "meshopt"),
];
const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

pub struct GltfFile<'a> {
    pub root: GltfRoot,
    bytes: &'a [u8],
    glb: Option<gltf::Glb<'a>>,
}

impl<'a> GltfFile<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, GltfError> {
        let glb = bytes.starts_with(GLB_MAGIC).then(|| open_glb(bytes)).transpose()?;
        let mut file = Self { root: GltfRoot::default(), bytes, glb };
        file.root = file.parse()?;
        match COMPRESSIONS
            .into_iter()
            .find(|(extension, _)| file.root.extensions_required.iter().any(|it| it == extension))
        {
            Some((extension, method)) => Err(GltfError::Compressed { method, extension }),
            None => Ok(file),
        }
    }

    /// Its JSON as a `T`.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, GltfError> {
        let json = self.glb.as_ref().map_or(self.bytes, |glb| &glb.json);
        Ok(serde_json::from_str(crate::text::decode(json).trim_end_matches('\0'))?)
    }

    /// Whether some of its data is in other files.
    pub fn has_buffer_files(&self) -> bool {
        self.root.buffers.iter().filter_map(|buffer| buffer.uri.as_deref()).any(|uri| !buffers::is_embedded(uri))
    }

    /// Fetches its buffers. `path` is the file's own.
    pub fn data(&self, path: &Path) -> Result<GltfData<'_>, GltfError> {
        let uris = self.root.buffers.iter().map(|buffer| buffer.uri.as_deref());
        let buffers = buffers::load(uris, self.glb.as_ref().and_then(|glb| glb.bin.as_deref()), path)?;
        Ok(GltfData { root: &self.root, buffers })
    }
}

fn open_glb(bytes: &[u8]) -> Result<gltf::Glb<'_>, GltfError> {
    // The library trusts the length in the header.
    let stated = bytes.get(8..).and_then(<[u8]>::first_chunk).map_or(0, |length| u32::from_le_bytes(*length));
    if stated < 20 || stated as usize > bytes.len() {
        return Err(GltfError::CutShort);
    }
    Ok(gltf::Glb::from_slice(bytes)?)
}

/// How many triangles a primitive makes of this many corners.
pub fn triangle_count(primitive: &GltfPrimitive, corners: usize) -> usize {
    match primitive.mode.unwrap_or(TRIANGLES) {
        TRIANGLES => corners / 3,
        TRIANGLE_STRIP | TRIANGLE_FAN => corners.saturating_sub(2),
        _ => 0,
    }
}

/// The corners of one of a primitive's triangles.
pub fn triangle_corners(primitive: &GltfPrimitive, index: usize) -> [usize; 3] {
    match primitive.mode {
        Some(TRIANGLE_STRIP) => [index, index + 1 + index % 2, index + 2 - index % 2],
        Some(TRIANGLE_FAN) => [0, index + 1, index + 2],
        _ => [3 * index, 3 * index + 1, 3 * index + 2],
    }
}
