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
    transforms: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>)>,
}

impl Placements<'_, '_> {
    pub fn of(&self, entity: Entity) -> Placement {
        self.transforms
            .get(entity)
            .map_or(Placement::IDENTITY, |(transform, parent)| self.under(parent).child(transform))
    }

    /// How many ancestors an entity has.
    #[cfg(feature = "jolt")]
    pub fn depth(&self, entity: Entity) -> usize {
        let parent = self.transforms.get(entity).ok().and_then(|(_, parent)| parent);
        parent.map_or(0, |parent| 1 + self.depth(parent.parent()))
    }

    /// The placement of the frame that a child of `parent` lives in.
    pub fn under(&self, parent: Option<&ChildOf>) -> Placement {
        parent.map_or(Placement::IDENTITY, |parent| self.of(parent.parent()))
    }
}
