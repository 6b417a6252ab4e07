//! glTF and GLB: the meshes of the default scene, placed by their nodes. Textures are never opened.

mod primitive;

use std::path::Path;
use std::rc::Rc;

use self::primitive::{MeshPose, PosedPrimitive};
use super::extras::Extras;
use super::model::{self, Model, Name, Object, Piece, TooManyTriangles};
use super::warning::LevelWarning;
use crate::geometry::Placement;
use crate::gltf_file::schema::{GltfMesh, GltfNode, GltfRoot, GltfScene, InstanceAttributes, placement_of_parts};
use crate::gltf_file::{GltfData, GltfError, GltfFile, MAX_NODES, item};
use crate::table::excerpt;

/// A step is a primitive placed, or a shape key applied to a triangle. A small file can ask for billions.
const MAX_STEPS: usize = 20_000_000;

/// How the names begin of extensions that are read, or that leave the geometry at rest alone.
const HARMLESS_EXTENSIONS: [&str; 9] = [
    "EXT_mesh_gpu_instancing",
    "KHR_mesh_quantization",
    "KHR_animation_pointer",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_xmp",
];

pub fn read(bytes: &[u8], path: &Path) -> Result<Model, GltfError> {
    let file = GltfFile::open(bytes)?;
    let root = &file.root;
    let mut model = Model::default();
    model.warnings = unknown_extensions(root);
    model.has_buffer_files = file.has_buffer_files();
    let data = file.data(path)?;

    let scene = root.main_scene()?;
    model.extras = Extras::read(&scene.extras, "the scene", &mut model.warnings);
    let visits = walk(root, scene)?;
    let mut reader = NodeReader::new(data, &visits, model);
    for visit in &visits {
        reader.add_node(visit).map_err(|cause| GltfError::InNode {
            index: visit.node,
            name: excerpt(root.nodes[visit.node].name.as_deref().unwrap_or_default()),
            cause: Box::new(cause),
        })?;
    }
    Ok(reader.model)
}

fn unknown_extensions(root: &GltfRoot) -> Vec<LevelWarning> {
    let unknown =
        root.extensions_required.iter().filter(|it| !HARMLESS_EXTENSIONS.iter().any(|start| it.starts_with(start)));
    unknown.map(|extension| LevelWarning::UnknownExtension(model::name(extension).to_string())).collect()
}

/// A node in its place in the scene.
struct NodeVisit {
    node: usize,
    /// An earlier visit.
    parent: Option<usize>,
    placement: Placement,
}

fn walk(root: &GltfRoot, scene: &GltfScene) -> Result<Vec<NodeVisit>, GltfError> {
    let mut visits = Vec::<NodeVisit>::new();
    let mut open: Vec<(usize, Option<usize>)> = scene.nodes.iter().rev().map(|&node| (node, None)).collect();
    while let Some((index, parent)) = open.pop() {
        let node = item(&root.nodes, "node", index)?;
        let around = parent.map_or(Placement::IDENTITY, |parent| visits[parent].placement);
        open.extend(node.children.iter().flatten().map(|&child| (child, Some(visits.len()))));
        visits.push(NodeVisit { node: index, parent, placement: around.of_child(&node.local_placement()) });
        if visits.len() + open.len() > MAX_NODES {
            return Err(GltfError::TooManyNodes);
        }
    }
    Ok(visits)
}

/// A name and its `extras`, read once however often they are used.
struct Label {
    name: Name,
    extras: Rc<Extras>,
}

impl Label {
    fn read(name: Option<&str>, extras: &serde_json::Value, model: &mut Model) -> Self {
        let name = model::name(name.unwrap_or_default());
        let extras = Rc::new(Extras::read(extras, &name, &mut model.warnings));
        Self { name, extras }
    }
}

/// Turns nodes into the model's objects.
struct NodeReader<'a> {
    data: GltfData<'a>,
    node_labels: Vec<Label>,
    material_labels: Vec<Label>,
    mesh_names: Vec<Name>,
    node_placements: Vec<Placement>,
    /// The object that each visit so far became.
    objects_of_visits: Vec<usize>,
    steps: usize,
    model: Model,
}

impl<'a> NodeReader<'a> {
    fn new(data: GltfData<'a>, visits: &[NodeVisit], mut model: Model) -> Self {
        let root = data.root;
        let mut node_placements: Vec<_> = root.nodes.iter().map(GltfNode::local_placement).collect();
        for visit in visits {
            node_placements[visit.node] = visit.placement;
        }
        Self {
            data,
            node_labels: root.nodes.iter().map(|it| Label::read(it.name.as_deref(), &it.extras, &mut model)).collect(),
            material_labels: (root.materials.iter())
                .map(|it| Label::read(it.name.as_deref(), &it.extras, &mut model))
                .collect(),
            mesh_names: root.meshes.iter().map(|it| model::name(it.name.as_deref().unwrap_or_default())).collect(),
            node_placements,
            objects_of_visits: Vec::new(),
            steps: 0,
            model,
        }
    }

    fn add_node(&mut self, visit: &NodeVisit) -> Result<(), GltfError> {
        let root = self.data.root;
        let node = &root.nodes[visit.node];
        let label = &self.node_labels[visit.node];
        let object = self.model.add(Object {
            name: label.name.clone(),
            parent: visit.parent.map(|parent| self.objects_of_visits[parent]),
            placement: Some(visit.placement),
            extras: label.extras.clone(),
            ..Object::default()
        });
        self.objects_of_visits.push(object);
        let Some(mesh_index) = node.mesh else { return Ok(()) };
        let mesh = item(&root.meshes, "mesh", mesh_index)?;
        self.model.objects[object].mesh_name = self.mesh_names[mesh_index].clone();
        let Some(instancing) = node.extensions.as_ref().and_then(|extensions| extensions.instancing.as_ref()) else {
            self.model.objects[object].pieces = self.pieces(node, mesh, visit.placement)?;
            return Ok(());
        };
        for local in self.instances(&instancing.attributes)? {
            let placement = visit.placement.of_child(&local);
            let pieces = self.pieces(node, mesh, placement)?;
            self.model.add(Object { parent: Some(object), placement: Some(placement), pieces, ..Object::default() });
        }
        Ok(())
    }

    /// The placement of each instance within its node.
    fn instances(&self, attributes: &InstanceAttributes) -> Result<Vec<Placement>, GltfError> {
        let translations = self.data.optional_accessor(attributes.translation)?;
        let rotations = self.data.optional_accessor(attributes.rotation)?;
        let scales = self.data.optional_accessor(attributes.scale)?;
        let counts = translations.iter().chain(&scales).map(|accessor| accessor.count);
        let count = counts.chain(rotations.as_ref().map(|accessor| accessor.count)).max().unwrap_or(1);
        if self.model.objects.len() + count > MAX_NODES {
            return Err(GltfError::TooManyNodes);
        }
        let instance = |index| {
            Ok(placement_of_parts(
                translations.as_ref().map(|accessor| accessor.get(index)).transpose()?,
                rotations.as_ref().map(|accessor| accessor.get(index)).transpose()?,
                scales.as_ref().map(|accessor| accessor.get(index)).transpose()?,
            ))
        };
        (0..count).map(instance).collect()
    }

    fn pieces(&mut self, node: &GltfNode, mesh: &GltfMesh, placement: Placement) -> Result<Vec<Piece>, GltfError> {
        let pose = MeshPose {
            placement,
            shape_weights: node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default(),
            skin: node.skin.map(|skin| item(&self.data.root.skins, "skin", skin)).transpose()?,
            node_placements: &self.node_placements,
        };
        let mut pieces = Vec::new();
        for primitive in &mesh.primitives {
            let posed = PosedPrimitive::new(&self.data, primitive, &pose)?;
            self.steps += 1 + primitive.targets.as_ref().map_or(0, Vec::len);
            self.steps += posed.as_ref().map_or(0, |posed| posed.count_triangles() * posed.count_shapes());
            if self.steps > MAX_STEPS {
                return Err(GltfError::TooMuchWork);
            }
            let Some(posed) = posed.filter(|posed| posed.count_triangles() > 0) else { continue };
            self.model
                .count_triangles(posed.count_triangles())
                .map_err(|TooManyTriangles| GltfError::TooManyTriangles)?;
            let mut piece = Piece { triangles: posed.triangles()?, ..Piece::default() };
            if let Some(material) = primitive.material {
                let label = item(&self.material_labels, "material", material)?;
                piece.material = label.name.clone();
                piece.is_ignored = label.extras.ignore;
            }
            pieces.push(piece);
        }
        Ok(pieces)
    }
}
