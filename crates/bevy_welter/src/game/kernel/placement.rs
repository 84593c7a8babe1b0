//! Where an entity is in this tick. `GlobalTransform` is a frame old, may be interpolated, and
//! rounds differently on each CPU, so `Transform`s are composed here.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::Pose;

use super::colliders::DynamicBodyShape;

/// An entity's pose and scale in the world. Only the scale's X can be negative, as when Bevy takes a `GlobalTransform`
/// apart, so the pose's Y and Z point where those of the drawn entity do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    pub pose: Pose,
    pub scale: Vec3,
}

impl Placement {
    pub const IDENTITY: Self = Self { pose: Pose::IDENTITY, scale: Vec3::ONE };

    /// The placement of an entity that has no parent.
    pub fn of_root(transform: &Transform) -> Self {
        let (rotation, scale) = half_turned(transform.rotation, transform.scale);
        Self { pose: Pose::new(transform.translation, rotation), scale }
    }

    /// The placement of a child with this transform. Shear is lost: each of the child's axes is stretched as the
    /// nearest of its parent's is. A dynamic body is stretched as if it were not turned, so that it keeps its shape as it tumbles.
    pub fn child(&self, transform: &Transform, is_dynamic: bool) -> Self {
        let (rotation, own) = half_turned(transform.rotation, transform.scale);
        let inner = Pose::new(transform.translation * self.scale, self.mirror_rotation(rotation));
        let pose = if self.pose == Pose::IDENTITY { inner } else { self.pose.transform_pose(inner) };
        let mut stretch = self.scale.abs();
        if !is_dynamic && stretch != Vec3::splat(stretch.x) {
            let basis = inner.basis();
            stretch = [0, 1, 2].map(|axis| stretch[basis.col(axis).abs().max_position()]).into();
        }
        Self { pose, scale: self.mirror(stretch * own) }
    }

    /// The translation and rotation that put a child of this scale at a pose in the world. `None` if no numbers can,
    /// as under a scale of zero.
    #[cfg(feature = "jolt")]
    pub fn inside(&self, pose: Pose, scale: Vec3) -> Option<Pose> {
        let relative = if *self == Self::IDENTITY { pose } else { self.pose.inverse().transform_pose(pose) };
        let (rotation, _) = half_turned(self.mirror_rotation(relative.rotation), scale);
        let position = relative.position / self.scale;
        (position.is_finite() && rotation.is_finite()).then_some(Pose::new(position, rotation))
    }

    /// Mirrors a vector of this frame if the frame is mirrored, and does not stretch it.
    pub fn mirror(&self, vector: Vec3) -> Vec3 {
        if self.scale.x < 0.0 { vector.with_x(-vector.x) } else { vector }
    }

    fn mirror_rotation(&self, rotation: Quat) -> Quat {
        let [x, y, z, w] = rotation.to_array();
        if self.scale.x < 0.0 { Quat::from_xyzw(x, -y, -z, w) } else { rotation }
    }
}

/// Rewrites a rotation and a scale so that only the scale's X can be negative. Mirroring two axes is the same as half a
/// turn about the third.
fn half_turned(rotation: Quat, scale: Vec3) -> (Quat, Vec3) {
    let axis = match (scale.y < 0.0, scale.z < 0.0) {
        (false, false) => return (rotation, scale),
        (true, true) => Vec3::X,
        (false, true) => Vec3::Y,
        (true, false) => Vec3::Z,
    };
    let turn = Pose::new(Vec3::ZERO, Quat::from_xyzw(axis.x, axis.y, axis.z, 0.0));
    (Pose::new(Vec3::ZERO, rotation).transform_pose(turn).rotation, scale * (2.0 * axis - 1.0))
}

/// A child's placement changes when it becomes a dynamic body or stops being one, so its `Transform` is flagged as changed.
pub(super) fn mark_child_moved<E: EntityEvent>(
    changed: On<E, DynamicBodyShape>,
    mut children: Query<&mut Transform, (With<ChildOf>, Allow<Disabled>)>,
) {
    children.get_mut(changed.event_target()).iter_mut().for_each(DetectChangesMut::set_changed);
}

/// Composes an entity's [`Placement`] from its own `Transform` and its ancestors'.
#[derive(SystemParam)]
pub(crate) struct Placements<'w, 's> {
    /// A disabled entity still carries its children.
    transforms: Query<
        'w,
        's,
        (Ref<'static, Transform>, Option<Ref<'static, ChildOf>>, Has<DynamicBodyShape>),
        Allow<Disabled>,
    >,
}

impl Placements<'_, '_> {
    pub fn of(&self, entity: Entity) -> Placement {
        self.transforms.get(entity).map_or(Placement::IDENTITY, |(transform, parent, is_dynamic)| {
            self.under(parent.as_deref()).child(&transform, is_dynamic)
        })
    }

    /// An entity's placement in the frame of one of its ancestors, whose scale is applied.
    pub fn within(&self, entity: Entity, ancestor: Entity) -> Placement {
        match self.transforms.get(entity) {
            Ok((transform, Some(parent), is_dynamic)) if entity != ancestor => {
                self.within(parent.parent(), ancestor).child(&transform, is_dynamic)
            }
            _ => Placement { pose: Pose::IDENTITY, scale: self.of(ancestor).scale },
        }
    }

    /// An entity's parent, and a function that gives the entity's placement from that parent's.
    pub fn mount(&self, entity: Entity) -> Option<(Entity, impl Fn(Placement) -> Placement)> {
        let (transform, parent, is_dynamic) = self.transforms.get(entity).ok()?;
        Some((parent?.parent(), move |frame: Placement| frame.child(&transform, is_dynamic)))
    }

    /// How many ancestors an entity has, and whether it or one of them has moved since this system last ran.
    pub fn ancestry(&self, entity: Entity) -> (usize, bool) {
        let Ok((transform, parent, _)) = self.transforms.get(entity) else { return (0, false) };
        let (depth, moved) = parent.map_or((0, false), |parent| {
            let (depth, moved) = self.ancestry(parent.parent());
            (depth + 1, moved || parent.is_changed())
        });
        (depth, moved || transform.is_changed())
    }

    /// The placement of the frame that a child of `parent` lives in.
    pub fn under(&self, parent: Option<&ChildOf>) -> Placement {
        parent.map_or(Placement::IDENTITY, |parent| self.of(parent.parent()))
    }
}
