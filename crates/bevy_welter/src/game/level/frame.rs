//! Places a mesh's vertices in the world, and in the level frame that its water or fuel lies in.

use std::f32::consts::FRAC_1_SQRT_2;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::Pose;

use crate::game::kernel::Placements;

/// The map `p ↦ basis p + origin`. Unlike Bevy's own, it rounds alike on every CPU, and unlike a placement it keeps shear.
#[derive(Clone, Copy)]
pub(super) struct Map {
    pub basis: Mat3,
    origin: Vec3,
}

impl Map {
    pub fn place(&self, point: Vec3) -> Vec3 {
        self.basis * point + self.origin
    }

    /// The map that does `inner` first, and then this one.
    pub fn after(&self, inner: &Self) -> Self {
        Self { basis: self.basis * inner.basis, origin: self.place(inner.origin) }
    }

    /// Seen from above, the box around a box that this has placed.
    pub fn footprint(&self, [low, high]: [Vec3; 2]) -> Rect {
        let half = self.basis.abs() * (0.5 * (high - low));
        Rect::from_center_half_size(self.place(low.midpoint(high)).xz(), half.xz())
    }
}

/// Where a child of a mesh goes, which carries its water or fuel.
pub(super) struct PartFrame {
    pub transform: Transform,
    /// The map from the world to the frame that the child's position and heading make.
    pub from_world: Map,
}

#[derive(SystemParam)]
pub(super) struct Frames<'w, 's> {
    placements: Placements<'w, 's>,
    transforms: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>), Allow<Disabled>>,
}

impl Frames<'_, '_> {
    /// Whether an entity or one of its ancestors has moved since this system last ran.
    pub fn has_moved(&self, entity: Entity) -> bool {
        self.placements.ancestry(entity).1
    }

    /// The map from an entity's frame to the world.
    pub fn world_map(&self, entity: Entity) -> Map {
        let Ok((transform, parent)) = self.transforms.get(entity) else {
            return Map { basis: Mat3::IDENTITY, origin: Vec3::ZERO };
        };
        let basis = Pose::new(Vec3::ZERO, transform.rotation).basis() * Mat3::from_diagonal(transform.scale);
        let own = Map { basis, origin: transform.translation };
        parent.map_or(own, |parent| self.world_map(parent.parent()).after(&own))
    }

    /// The frame of a child at a point of its mesh.
    pub fn part_frame(&self, mesh: Entity, point: Vec3) -> PartFrame {
        // The heading is that of the X axis. Where the mesh's is too steep to have one, the child takes its Z axis.
        let placement = self.placements.of(mesh);
        let is_steep = placement.pose.basis().x_axis.y.abs() > 0.9;
        let quarter_turn = Quat::from_xyzw(0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2);
        let transform = Transform::from_translation(point).with_rotation(if is_steep {
            quarter_turn
        } else {
            Quat::IDENTITY
        });

        let pose = placement.child(&transform, false).pose;
        let ahead = pose.basis().x_axis.with_y(0.0).normalize_or(Vec3::X);
        let basis = Mat3::from_cols(ahead, Vec3::Y, ahead.cross(Vec3::Y)).transpose();
        PartFrame { transform, from_world: Map { basis, origin: -(basis * pose.position) } }
    }
}
