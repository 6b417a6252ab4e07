//! The joints of a character's model, posed as its hitboxes are.

use std::collections::BTreeMap;
use std::path::Path;

use boresight_client::{Clip, Content};
use boresight_content::{Character, read_character};
use boresight_shared::math::Limit;
use godot::prelude::*;

use crate::pose::BoresightPose;

/// Poses a model's joints by the code that bakes its hitboxes. `BoresightCharacter` uses it, and a game need not.
#[derive(GodotClass)]
#[class(init)]
pub struct BoresightRig {
    character: Option<Character>,
    joints_by_bone_name: BTreeMap<String, usize>,
}

/// Whether the match plays this character. The bakes themselves may differ by a millimetre between platforms.
fn is_played_in(character: &Character, content: &Content) -> bool {
    let own = character.rig();
    content.skeleton().rig().is_some_and(|played| {
        let is_same_clip = |&clip: &Clip| own.track(clip, false).source == played.track(clip, false).source;
        own.capsules == played.capsules && Clip::ALL.iter().all(is_same_clip)
    })
}

#[godot_api]
impl BoresightRig {
    /// Reads a character file for the match that `pose` is from. Returns what is wrong, or nothing.
    #[func]
    fn open(&mut self, path: GString, pose: Gd<BoresightPose>) -> GString {
        let content = &pose.bind().content;
        self.character = None;
        match read_character(Path::new(&path.to_string()), content.rules().movement.stature()) {
            Ok(character) if is_played_in(&character, content) => self.character = Some(character),
            Ok(_) => return GString::from(&format!("{path}: the server plays another character, or none")),
            Err(error) => return GString::from(&error.to_string()),
        }
        // Godot's importer replaces these two characters in a bone's name.
        let names = self.character.iter().flat_map(Character::joint_names).map(|name| name.replace([':', '/'], "_"));
        self.joints_by_bone_name = names.zip(0..).collect();
        GString::new()
    }

    /// Whether the model has a joint for the bone of this name.
    #[func]
    fn has_bone(&self, name: String) -> bool {
        self.joints_by_bone_name.contains_key(&name)
    }

    /// Whether a character file has been read.
    #[func]
    fn is_open(&self) -> bool {
        self.character.is_some()
    }

    /// Poses the bones of a `Skeleton3D`, whose model stands at `model_transform`. A bone is found by its name.
    #[func]
    fn pose_skeleton(&self, mut skeleton: Gd<Node3D>, model_transform: Transform3D, pose: Gd<BoresightPose>) {
        let Some(character) = self.character.as_ref().filter(|_| skeleton.is_class("Skeleton3D")) else { return };
        let joints = character.joints(&pose.bind().shown);
        let long_axis = long_axis_of(&mut skeleton);
        let to_skeleton = skeleton.get_global_transform().affine_inverse() * model_transform;
        // Each bone that is yet to be posed, with the way from the model's space into its parent's.
        let roots: PackedInt32Array = call(&mut skeleton, "get_parentless_bones", &[]);
        let mut open: Vec<_> = roots.as_slice().iter().map(|&bone| (bone.to_variant(), to_skeleton)).collect();
        while let Some((bone, to_parent)) = open.pop() {
            let name: String = call(&mut skeleton, "get_bone_name", std::slice::from_ref(&bone));
            if let Some(&joint) = self.joints_by_bone_name.get(&name) {
                let [x, y, z, origin] = joints[joint].to_cols_array_2d().map(Vector3::from_array);
                if let Some(local) = without_shear(to_parent * Transform3D::from_cols(x, y, z, origin), long_axis) {
                    skeleton.call("set_bone_pose", &[bone.clone(), local.to_variant()]);
                }
            }
            let local: Transform3D = call(&mut skeleton, "get_bone_pose", std::slice::from_ref(&bone));
            let children: PackedInt32Array = call(&mut skeleton, "get_bone_children", &[bone]);
            let to_bone = local.affine_inverse() * to_parent;
            open.extend(children.as_slice().iter().map(|child| (child.to_variant(), to_bone)));
        }
    }
}

/// `Skeleton3D` is not among the classes that are built in here, so it is called by name.
fn call<T: FromGodot + Default>(skeleton: &mut Gd<Node3D>, method: &str, arguments: &[Variant]) -> T {
    skeleton.call(method, arguments).try_to().unwrap_or_default()
}

/// The axis along which a skeleton's bones run. It depends on the tool that made the model.
fn long_axis_of(skeleton: &mut Gd<Node3D>) -> usize {
    let mut lengths = Vector3::ZERO;
    for bone in 0..call::<i32>(skeleton, "get_bone_count", &[]) {
        lengths += call::<Transform3D>(skeleton, "get_bone_rest", &[bone.to_variant()]).origin.abs();
    }
    lengths.max_axis().map_or(1, |axis| axis as usize)
}

/// The nearest transform that a bone can take. It is exact along the bone, where the hitbox lies.
fn without_shear(transform: Transform3D, long_axis: usize) -> Option<Transform3D> {
    let mut columns = transform.basis.to_cols();
    columns.rotate_left(long_axis);
    let along = columns[0].try_normalized()?;
    let third = along.cross(columns[1]).try_normalized()?;
    let second = third.cross(along);
    let mut square = [columns[0], second * second.dot(columns[1]), third * third.dot(columns[2])];
    square.rotate_right(long_axis);
    let basis = Basis::from_cols(square[0], square[1], square[2]);
    // A limb that has all but vanished keeps its last pose, since its children need its inverse.
    let longest = square.map(Vector3::length).into_iter().reduce(Limit::at_least)?;
    (basis.determinant() > 1e-3 * longest * longest * longest).then_some(Transform3D::new(basis, transform.origin))
}
