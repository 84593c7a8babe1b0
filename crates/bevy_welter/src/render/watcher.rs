//! What the 3D cameras can see.

use std::f32::consts::FRAC_PI_8;

use bevy::camera::Exposure;
use bevy::camera::primitives::{Aabb, Frustum, Sphere};
use bevy::camera::visibility::RenderLayers;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::{FogFans, FogOfWar};

#[derive(QueryData)]
pub(super) struct Watcher {
    pub entity: Entity,
    pub camera: &'static Camera,
    pub exposure: Option<&'static Exposure>,
    placed: &'static GlobalTransform,
    frustum: &'static Frustum,
    layers: Option<&'static RenderLayers>,
    fog: Option<(&'static FogOfWar, &'static FogFans)>,
}

impl WatcherItem<'_, '_> {
    /// One that is nowhere, or has no size, would put NaN into what all cameras share.
    fn is_placed(&self) -> bool {
        self.placed.affine().is_finite() && self.placed.affine().matrix3.determinant().is_normal()
    }

    /// One in a minimised window does not.
    pub fn draws(&self) -> bool {
        self.camera.is_active
            && self.is_placed()
            && self.camera.physical_viewport_size().is_none_or(|size| size.min_element() > 0)
    }

    pub fn eye(&self) -> Vec3 {
        self.placed.translation()
    }

    pub fn forward(&self) -> Dir3 {
        self.placed.forward()
    }

    /// From normalised device coordinates to the world.
    pub fn point_at(&self, device: Vec3) -> Option<Vec3> {
        self.camera.ndc_to_world(self.placed, device)
    }

    pub fn layers(&self) -> &RenderLayers {
        self.layers.unwrap_or_default()
    }

    pub fn sees(&self, center: Vec3, radius: f32) -> bool {
        self.frustum.intersects_sphere(&Sphere { center: center.into(), radius }, false)
    }

    pub fn sees_box(&self, [low, high]: [Vec3; 2]) -> bool {
        self.frustum.intersects_obb(&Aabb::from_min_max(low, high), &default(), true, false)
    }

    pub fn sees_water(&self, surface: &welter::Surface) -> bool {
        let is_over_the_waves = |corner: Vec2| {
            let [near, far] = [1.0, 0.5].map(|depth| self.point_at(corner.extend(depth)));
            near.zip(far)
                .is_some_and(|(near, far)| near.y > surface.level() + 1.1 * surface.reach() && far.y > near.y)
        };
        match surface.bounds() {
            Some([low, high]) => self.sees_box([low - 0.1, high + 0.1]),
            None => ![Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)]
                .into_iter()
                .all(is_over_the_waves),
        }
    }

    /// What its fog of war leaves of something bright that is drawn over that fog.
    pub fn clearness(&self, point: Vec3) -> f32 {
        self.fog.map_or(1.0, |(fog, fans)| 1.0 - fans.opacity(fog, point))
    }

    /// It sorts from far to near.
    pub fn order(&self, point: Vec3) -> f32 {
        let offset = point - self.eye();
        -if self.is_flat() { offset.dot(*self.forward()) } else { offset.length() }
    }

    /// How far a point seems: its distance from a camera with Bevy's default lens that would show it as large.
    pub fn remoteness(&self, point: Vec3) -> f32 {
        let (offset, zoom) =
            (point - self.eye(), self.camera.clip_from_view().y_axis.y.abs() * FRAC_PI_8.tan());
        if self.is_flat() {
            offset.reject_from_normalized(*self.forward()).length().hypot(1.0 / zoom)
        } else {
            offset.length() / zoom.max(1.0)
        }
    }

    fn is_flat(&self) -> bool {
        self.camera.clip_from_view().w_axis.w == 1.0
    }
}

#[derive(SystemParam)]
pub(super) struct Watchers<'w, 's> {
    all: Query<'w, 's, Watcher, With<Camera3d>>,
}

impl<'s> Watchers<'_, 's> {
    pub fn active(&self) -> impl Iterator<Item = WatcherItem<'_, 's>> {
        self.all.iter().filter(|watcher| watcher.draws())
    }

    /// Whether all are switched off. A focus then keeps the simulations around it running.
    pub fn are_off(&self) -> bool {
        self.all.iter().all(|watcher| !watcher.camera.is_active)
    }

    /// The active ones, or all while none is, so that things are ready when one comes on.
    pub fn likely(&self) -> impl Iterator<Item = WatcherItem<'_, 's>> {
        let any = self.active().next().is_some();
        self.all.iter().filter(move |watcher| if any { watcher.draws() } else { watcher.is_placed() })
    }

    /// Of the likely ones, the one that draws first.
    pub fn first(&self) -> Option<WatcherItem<'_, 's>> {
        self.likely().min_by_key(|watcher| watcher.camera.order)
    }

    pub fn contains(&self, camera: Entity) -> bool {
        self.all.contains(camera)
    }
}
