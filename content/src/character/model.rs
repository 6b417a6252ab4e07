//! A rigged model, whatever it came from: joints, animations and a skinned mesh.

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};

/// Where each joint is, in the order of the model's joints.
pub type JointPoses = Vec<Affine3A>;

#[derive(Debug, Default)]
pub struct Model {
    /// Each comes after its parent.
    pub joints: Vec<Joint>,
    pub animations: Vec<Animation>,
    pub mesh: SkinnedMesh,
}

/// A node of the model. Not each one moves the mesh.
#[derive(Debug)]
pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    pub rest: LocalPose,
}

/// A joint's place within its parent.
#[derive(Clone, Copy, Debug)]
pub struct LocalPose {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

#[derive(Debug)]
pub struct Animation {
    pub name: String,
    pub channels: Vec<Channel>,
}

/// The keys of one property of one joint.
#[derive(Debug)]
pub struct Channel {
    pub joint: usize,
    pub property: Property,
    /// Whether each key holds until the next.
    pub is_stepped: bool,
    /// Times and values, earliest first. There is at least one.
    pub keys: Vec<(f32, Vec4)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
}

#[derive(Debug, Default)]
pub struct SkinnedMesh {
    /// What pulls on each vertex. The weights of one add up to 1.
    pub vertices: Vec<Vec<Influence>>,
    pub triangles: Vec<[usize; 3]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Influence {
    pub joint: usize,
    pub weight: f32,
    /// The vertex, in the joint's space.
    pub point: Vec3,
}

impl Model {
    /// The joints within `root`, at one time of an animation or else at rest.
    pub fn pose(&self, root: Affine3A, played: Option<(&Animation, f32)>) -> JointPoses {
        let mut locals: Vec<_> = self.joints.iter().map(|joint| joint.rest).collect();
        if let Some((animation, time_s)) = played {
            for channel in &animation.channels {
                channel.apply(&mut locals[channel.joint], time_s);
            }
        }
        let mut poses = JointPoses::new();
        for (joint, LocalPose { translation, rotation, scale }) in self.joints.iter().zip(locals) {
            let parent = joint.parent.map_or(root, |parent| poses[parent]);
            poses.push(parent * Affine3A::from_scale_rotation_translation(scale, rotation, translation));
        }
        poses
    }

    /// A joint, its parent, and so on up.
    pub fn lineage(&self, joint: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(joint), |&joint| self.joints[joint].parent)
    }

    /// Whether `joint` is `root`, or hangs from it.
    pub fn is_within(&self, joint: usize, root: usize) -> bool {
        self.lineage(joint).any(|above| above == root)
    }

    /// Moves a joint and all that hangs from it.
    pub fn move_limb(&self, poses: &mut JointPoses, root: usize, change: Affine3A) {
        for joint in (root..self.joints.len()).filter(|&joint| self.is_within(joint, root)) {
            poses[joint] = change * poses[joint];
        }
    }
}

impl Animation {
    /// The times of its first and its last key.
    pub fn span_s(&self) -> [f32; 2] {
        let times = || self.channels.iter().flat_map(|channel| &channel.keys).map(|&(time_s, _)| time_s);
        [times().min_by(f32::total_cmp).unwrap_or(0.0), times().max_by(f32::total_cmp).unwrap_or(0.0)]
    }
}

impl Channel {
    fn apply(&self, local: &mut LocalPose, time_s: f32) {
        let next = self.keys.partition_point(|&(key_s, _)| key_s <= time_s);
        let (from_s, from) = self.keys[next.saturating_sub(1)];
        let (to_s, to) = self.keys[next.min(self.keys.len() - 1)];
        let share = if self.is_stepped || to_s <= from_s { 0.0 } else { (time_s - from_s) / (to_s - from_s) };
        match self.property {
            Property::Translation => local.translation = from.lerp(to, share).truncate(),
            Property::Scale => local.scale = from.lerp(to, share).truncate(),
            Property::Rotation => local.rotation = unit_quat(from).slerp(unit_quat(to), share),
        }
    }
}

/// The rotation that a file means by four numbers, which need not be of unit length.
pub fn unit_quat(parts: Vec4) -> Quat {
    Quat::from_vec4(parts.normalize_or(Vec4::W))
}

impl SkinnedMesh {
    /// Where each vertex is.
    pub fn skin(&self, poses: &[Affine3A]) -> Vec<Vec3> {
        let pull = |it: &Influence| poses[it.joint].transform_point3(it.point) * it.weight;
        self.vertices.iter().map(|influences| influences.iter().map(pull).sum()).collect()
    }

    /// The joint that pulls most on a triangle.
    pub fn main_joint(&self, triangle: [usize; 3]) -> Option<usize> {
        let influences = || triangle.into_iter().flat_map(|vertex| &self.vertices[vertex]);
        let weight_of = |joint: usize| influences().filter(|it| it.joint == joint).map(|it| it.weight).sum::<f32>();
        influences().map(|it| it.joint).max_by(|&one, &other| weight_of(one).total_cmp(&weight_of(other)))
    }
}

/// Where a joint is.
pub fn origin(poses: &[Affine3A], joint: usize) -> Vec3 {
    poses[joint].translation.into()
}

/// A turn about a point.
pub fn turn_about(pivot: Vec3, rotation: Quat) -> Affine3A {
    Affine3A::from_rotation_translation(rotation, pivot - rotation * pivot)
}

/// The mean of poses whose weights add up to 1. Each point of a joint moves on a straight line, as hitboxes do.
pub fn blend(weighted: &[(JointPoses, f32)]) -> JointPoses {
    let count = weighted.first().map_or(0, |(poses, _)| poses.len());
    let mean = |joint: usize| weighted.iter().map(|(poses, weight)| Mat4::from(poses[joint]) * *weight).sum();
    (0..count).map(|joint| Affine3A::from_mat4(mean(joint))).collect()
}
