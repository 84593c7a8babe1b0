//! Where an entity is in this tick. `GlobalTransform` is a frame old, may be interpolated, and
//! rounds differently on each CPU, so `Transform`s are composed here.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::Pose;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    pub pose: Pose,
    pub scale: Vec3,
}

impl Placement {
    pub const IDENTITY: Self = Self { pose: Pose::IDENTITY, scale: Vec3::ONE };

    /// The placement of a child with this transform. As in `Transform::mul_transform`, shear is lost.
    pub fn child(&self, transform: &Transform) -> Self {
        let inner = Pose::new(transform.translation * self.scale, transform.rotation);
        let pose = if self.pose == Pose::IDENTITY { inner } else { self.pose.transform_pose(inner) };
        Self { pose, scale: self.scale * transform.scale }
    }
}

#[derive(SystemParam)]
pub(crate) struct Placements<'w, 's> {
    transforms: Query<'w, 's, (Ref<'static, Transform>, Option<Ref<'static, ChildOf>>)>,
}

impl Placements<'_, '_> {
    pub fn of(&self, entity: Entity) -> Placement {
        self.transforms.get(entity).map_or(Placement::IDENTITY, |(transform, parent)| {
            self.under(parent.as_deref()).child(&transform)
        })
    }

    /// How many ancestors an entity has, and whether it or one of them has moved since this system last ran.
    pub fn lineage(&self, entity: Entity) -> (usize, bool) {
        let Ok((transform, parent)) = self.transforms.get(entity) else { return (0, false) };
        let (depth, moved) = parent.map_or((0, false), |parent| {
            let (depth, moved) = self.lineage(parent.parent());
            (depth + 1, moved || parent.is_changed())
        });
        (depth, moved || transform.is_changed())
    }

    /// The placement of the frame that a child of `parent` lives in.
    pub fn under(&self, parent: Option<&ChildOf>) -> Placement {
        parent.map_or(Placement::IDENTITY, |parent| self.of(parent.parent()))
    }
}
