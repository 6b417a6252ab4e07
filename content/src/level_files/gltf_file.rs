//! glTF and GLB: the meshes of the default scene, placed by their nodes. Textures are never opened.

use std::borrow::Cow;
use std::path::Path;

use boresight_shared::level::{MAX_TRIANGLES, Surface};
use boresight_shared::math::Vec3;
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Accessor, Document, Gltf, Node, Primitive, Semantic};

use super::names::{Role, role_of};
use super::{LevelDraft, gltf_buffers};

/// Also ends the walk through nodes that are their own ancestors.
const MAX_NODES: usize = 1_000_000;

/// The images of the three axes, and the origin.
#[derive(Clone, Copy)]
struct Placement([Vec3; 4]);

impl Placement {
    fn turn(&self, point: Vec3) -> Vec3 {
        self.0[0] * point.x + self.0[1] * point.y + self.0[2] * point.z
    }

    fn apply(&self, point: Vec3) -> Vec3 {
        self.turn(point) + self.0[3]
    }

    fn of_child(&self, node: &Node) -> Self {
        let [x, y, z, origin] = node.transform().matrix().map(|[x, y, z, _]| Vec3::new(x, y, z));
        Self([self.turn(x), self.turn(y), self.turn(z), self.apply(origin)])
    }

    fn mirrors(&self) -> bool {
        self.0[0].cross(self.0[1]).dot(self.0[2]) < 0.0
    }
}

pub(super) fn read(bytes: &[u8], path: &Path, draft: &mut LevelDraft) -> Result<(), String> {
    let (document, blob) = parse(bytes)?;
    let uris = document.buffers().map(|buffer| match buffer.source() {
        gltf::buffer::Source::Bin => None,
        gltf::buffer::Source::Uri(uri) => Some(uri),
    });
    let buffers = gltf_buffers::load(uris, blob.as_deref(), path).map_err(|error| error.to_string())?;
    let roots = document.default_scene().or_else(|| document.scenes().next()).ok_or("holds no scene")?;
    let identity = Placement([Vec3::new(1.0, 0.0, 0.0), Vec3::UP, Vec3::new(0.0, 0.0, 1.0), Vec3::ZERO]);
    let mut open: Vec<_> = roots.nodes().map(|node| (node, identity, None)).collect();
    open.reverse();
    let mut found = open.len();
    while let Some((node, parent, inherited)) = open.pop() {
        let placement = parent.of_child(&node);
        let name = node.name().unwrap_or_default();
        let role = match (role_of(name), inherited) {
            // A folder of markers is none itself.
            (Some(Role::Spawn(team)), _) if node.mesh().is_some() || node.children().len() == 0 => {
                Some(Role::Spawn(team))
            }
            (_, Some(Role::Ignored)) => inherited,
            (own, _) => own.or(inherited),
        };
        if let (Some(Role::Spawn(team)), true) = (role, node.mesh().is_some() || node.children().len() == 0) {
            draft.begin_marker(name, team);
            if node.mesh().is_none() {
                draft.mark(placement.apply(Vec3::ZERO));
            }
        }
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            add(&primitive, &buffers, &placement, role, draft)
                .map_err(|cause| format!("node {} {name:?}: {cause}", node.index()))?;
        }
        found += node.children().len();
        if found > MAX_NODES {
            return Err(format!("has more than {MAX_NODES} nodes, or a node that contains itself"));
        }
        open.extend(node.children().map(|child| (child, placement, role)));
    }
    Ok(())
}

fn parse(bytes: &[u8]) -> Result<(Document, Option<Vec<u8>>), String> {
    let broken = |error: gltf::Error| format!("is not valid glTF: {error}");
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    // The library trusts the length in a GLB's header, and the accessors that meshes name.
    let stated =
        bytes.strip_prefix(b"glTF").and_then(|rest| rest.get(4..)?.first_chunk().copied()).map(u32::from_le_bytes);
    if stated.is_some_and(|stated| stated < 20 || stated as usize > bytes.len()) {
        return Err("is cut short: its header states another length".into());
    }
    let Gltf { document, blob } = Gltf::from_slice_without_validation(bytes).map_err(broken)?;
    let mut root = document.into_json();
    for (extension, name) in [
        ("KHR_draco_mesh_compression", "Draco"),
        ("EXT_meshopt_compression", "meshopt"),
        ("KHR_mesh_quantization", "quantisation"),
    ] {
        if root.extensions_required.iter().any(|required| required == extension) {
            return Err(format!("its meshes are compressed with {name} ({extension}): export it without compression"));
        }
    }
    // What else a file can require concerns only its looks.
    root.extensions_required.clear();
    (root.textures, root.images, root.animations, root.skins) = Default::default();
    for node in &mut root.nodes {
        node.skin = None;
    }
    for material in &mut root.materials {
        *material = gltf::json::Material { name: material.name.take(), ..Default::default() };
    }
    let mut attributes =
        root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    if attributes.any(|accessor| accessor.value() >= root.accessors.len()) {
        return Err("is not valid glTF: a mesh names an accessor that is not there".into());
    }
    Ok((Document::from_json(root).map_err(broken)?, blob))
}

fn add(
    primitive: &Primitive,
    buffers: &[Cow<[u8]>],
    placement: &Placement,
    of_node: Option<Role>,
    draft: &mut LevelDraft,
) -> Result<(), String> {
    let Some(positions) = primitive.get(&Semantic::Positions) else { return Ok(()) };
    let material = primitive.material().name().unwrap_or_default();
    let role = match (of_node, role_of(material)) {
        (Some(role @ (Role::Spawn(_) | Role::Ignored)), _) => role,
        (_, Some(Role::Spawn(team))) => {
            draft.begin_marker(material, team);
            Role::Spawn(team)
        }
        (_, of_material) => of_material.or(of_node).unwrap_or(Role::Surface(Surface::Solid)),
    };
    if (positions.data_type(), positions.dimensions()) != (DataType::F32, Dimensions::Vec3) {
        return Err("its positions are not three floats each".into());
    }
    let float = |bytes: &[u8], at: usize| f32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]);
    let points: Vec<_> = elements(&positions, buffers)?
        .map(|bytes| placement.apply([0, 4, 8].map(|at| float(bytes, at)).into()))
        .collect();
    let indices: Vec<usize> = match primitive.indices() {
        Some(indices) => elements(&indices, buffers)?
            .map(|bytes| bytes.iter().rfold(0, |index, &byte| index << 8 | usize::from(byte)))
            .collect(),
        None => (0..points.len()).collect(),
    };
    let corners_of = |first: usize| match primitive.mode() {
        Mode::Triangles => first.is_multiple_of(3).then_some([first, first + 1, first + 2]),
        Mode::TriangleStrip => Some([first, first + 1 + first % 2, first + 2 - first % 2]),
        Mode::TriangleFan => Some([0, first + 1, first + 2]),
        _ => None,
    };
    for corners in (0..indices.len().saturating_sub(2)).filter_map(corners_of) {
        let [Some(&a), Some(&b), Some(&c)] = corners.map(|corner| points.get(indices[corner])) else {
            return Err("a triangle names a vertex that is not there".into());
        };
        draft.triangle(if placement.mirrors() { [a, c, b] } else { [a, b, c] }, role)?;
    }
    Ok(())
}

/// The bytes of each element of an accessor. The library's own readers panic on sizes that do not fit.
fn elements<'a>(
    accessor: &Accessor,
    buffers: &'a [Cow<[u8]>],
) -> Result<impl Iterator<Item = &'a [u8]> + use<'a>, String> {
    let index = accessor.index();
    let size = accessor.size();
    let count = accessor.count();
    let view = accessor.view().filter(|_| accessor.sparse().is_none());
    let view = view.ok_or_else(|| format!("accessor {index} is sparse or has no data: export it plainly"))?;
    let stride = view.stride().unwrap_or(size).max(size);
    let bytes = buffers[view.buffer().index()]
        .get(view.offset()..)
        .and_then(|rest| rest.get(..view.length())?.get(accessor.offset()..));
    let bytes = bytes.filter(|bytes| count <= 3 * MAX_TRIANGLES && count * stride <= bytes.len() + stride - size);
    let bytes =
        bytes.ok_or_else(|| format!("accessor {index} reaches past its buffer, or past {MAX_TRIANGLES} triangles"))?;
    Ok(bytes.chunks(stride).take(count).map(move |element| &element[..size]))
}
