//! What the 3D cameras can see, for culling, sorting and choosing what to spend the budget on.

use std::f32::consts::FRAC_PI_8;

use bevy::camera::primitives::{Aabb, Frustum, Sphere};
use bevy::camera::visibility::RenderLayers;
use bevy::camera::{Exposure, RenderTarget};
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::prelude::*;

use super::fog_fans::{FogFans, HiddenFrom};

/// A camera with under this share of the largest one's pixels is an inset, such as a rear view.
const INSET_SHARE: f32 = 0.4;

/// The first 64 render layers as a mask.
pub fn layer_bits(layers: &RenderLayers) -> u64 {
    layers.bits().first().copied().unwrap_or_default()
}

/// One camera in the main world.
#[derive(QueryData)]
pub struct CameraView {
    pub entity: Entity,
    pub camera: &'static Camera,
    pub exposure: Option<&'static Exposure>,
    target: &'static RenderTarget,
    transform: &'static GlobalTransform,
    frustum: &'static Frustum,
    layers: Option<&'static RenderLayers>,
    fog: Option<&'static FogFans>,
}

impl CameraViewItem<'_, '_> {
    /// A camera whose transform is not finite, or has no size, would put NaN into data that all cameras share.
    fn has_valid_transform(&self) -> bool {
        self.transform.affine().is_finite() && self.transform.affine().matrix3.determinant().is_normal()
    }

    /// Whether the camera draws in this frame. One in a minimised window does not.
    pub fn is_drawing(&self) -> bool {
        self.camera.is_active
            && self.has_valid_transform()
            && self.camera.physical_viewport_size().is_none_or(|size| size.min_element() > 0)
    }

    fn pixels(&self) -> u64 {
        self.camera.physical_viewport_size().unwrap_or_default().as_u64vec2().element_product()
    }

    fn is_on_window(&self) -> bool {
        matches!(self.target, RenderTarget::Window(_))
    }

    fn shares_target(&self, other: &Self) -> bool {
        let place = |view: &Self| view.target.normalize(Some(Entity::PLACEHOLDER));
        (self.is_on_window() && other.is_on_window()) || place(self) == place(other)
    }

    /// The matrices that take the world to the camera's frame, and that to clip space.
    pub fn matrices(&self) -> (Affine3A, Mat4) {
        (self.transform.affine().inverse(), self.camera.clip_from_view())
    }

    pub fn has_fog(&self) -> bool {
        self.fog.is_some_and(|fans| fans.style.is_some())
    }

    pub fn eye(&self) -> Vec3 {
        self.transform.translation()
    }

    pub fn forward(&self) -> Dir3 {
        self.transform.forward()
    }

    pub fn ndc_to_world(&self, ndc: Vec3) -> Option<Vec3> {
        self.camera.ndc_to_world(self.transform, ndc)
    }

    pub fn layers(&self) -> &RenderLayers {
        self.layers.unwrap_or_default()
    }

    /// Whether the camera has one of the layers in a mask from [`layer_bits`].
    pub fn has_any_layer(&self, mask: u64) -> bool {
        layer_bits(self.layers()) & mask != 0
    }

    /// Whether a sphere touches the frustum.
    pub fn sees(&self, center: Vec3, radius: f32) -> bool {
        self.frustum.intersects_sphere(&Sphere { center: center.into(), radius }, false)
    }

    pub fn sees_box(&self, [low, high]: [Vec3; 2]) -> bool {
        self.frustum.intersects_obb(&Aabb::from_min_max(low, high), &default(), true, false)
    }

    /// An ocean has no bounds, and is out of view only when all four corner rays start over its waves and rise.
    pub fn sees_water(&self, surface: &welter::Surface) -> bool {
        let misses_the_waves = |corner: Vec2| {
            let [near, far] = [1.0, 0.5].map(|depth| self.ndc_to_world(corner.extend(depth)));
            near.zip(far)
                .is_some_and(|(near, far)| near.y > surface.level() + 1.1 * surface.reach() && far.y > near.y)
        };
        match surface.bounds() {
            Some([low, high]) => self.sees_box([low - 0.1, high + 0.1]),
            None => ![Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)]
                .into_iter()
                .all(misses_the_waves),
        }
    }

    /// The share of light from a point that the camera's fog of war lets through. An effect that is drawn over that
    /// fog multiplies itself by this.
    pub fn fog_visibility(&self, point: Vec3) -> f32 {
        self.fog.map_or(1.0, |fans| 1.0 - fans.opacity(point))
    }

    /// As [`fog_visibility`](Self::fog_visibility), for smoke. A point in the air is clear over clear ground.
    pub fn air_visibility(&self, point: Vec3) -> f32 {
        self.fog.map_or(1.0, |fans| 1.0 - fans.air_opacity(point))
    }

    /// The camera's bit in a [`HiddenFrom`].
    pub fn slot(&self) -> usize {
        self.fog.and_then(|fans| fans.slot).unwrap_or(HiddenFrom::UNFOGGED)
    }

    pub fn shows(&self, hidden: HiddenFrom) -> bool {
        !hidden.has(self.slot())
    }

    /// A key that sorts points from far to near.
    pub fn sort_key(&self, point: Vec3) -> f32 {
        let offset = point - self.eye();
        -if self.is_orthographic() { offset.dot(*self.forward()) } else { offset.length() }
    }

    /// The distance from which a camera with Bevy's default lens would show things as large as this one shows them at
    /// `point`. It makes distance limits hold under zoom and orthographic projection.
    pub fn apparent_distance(&self, point: Vec3) -> f32 {
        let (offset, zoom) =
            (point - self.eye(), self.camera.clip_from_view().y_axis.y.abs() * FRAC_PI_8.tan());
        if self.is_orthographic() {
            offset.reject_from_normalized(*self.forward()).length().hypot(1.0 / zoom)
        } else {
            offset.length() / zoom.max(1.0)
        }
    }

    pub fn is_orthographic(&self) -> bool {
        self.camera.clip_from_view().w_axis.w == 1.0
    }
}

/// All the 3D cameras.
#[derive(SystemParam)]
pub struct CameraViews<'w, 's> {
    all: Query<'w, 's, CameraView, With<Camera3d>>,
}

impl<'s> CameraViews<'_, 's> {
    /// The cameras that draw in this frame.
    pub fn active(&self) -> impl Iterator<Item = CameraViewItem<'_, 's>> {
        self.all.iter().filter(|view| view.is_drawing())
    }

    /// Whether every camera is switched off. A focus then keeps the simulations around it running.
    pub fn are_all_off(&self) -> bool {
        self.all.iter().all(|view| !view.camera.is_active)
    }

    /// The active cameras, or all of them while none is active, so that effects are ready when one comes on.
    pub fn active_or_all(&self) -> impl Iterator<Item = CameraViewItem<'_, 's>> {
        let any = self.active().next().is_some();
        self.all.iter().filter(move |view| if any { view.is_drawing() } else { view.has_valid_transform() })
    }

    /// The largest of [`active_or_all`](Self::active_or_all) on a window. With no window, it is the largest that does not draw
    /// ahead of the rest, as one that draws to a texture for them does.
    pub fn primary(&self) -> Option<CameraViewItem<'_, 's>> {
        let rank = |view: &CameraViewItem| {
            (view.is_on_window(), view.camera.order >= 0, view.pixels(), -view.camera.order)
        };
        self.active_or_all().max_by_key(rank)
    }

    /// Those of [`active_or_all`](Self::active_or_all) that lights and simulations are given out for: the
    /// [`primary`](Self::primary) one and its peers in a split screen. A minimap, a mirror or an inset takes none from them.
    pub fn main(&self) -> impl Iterator<Item = CameraViewItem<'_, 's>> {
        let primary = self.primary();
        self.active_or_all().filter(move |view| {
            primary.as_ref().is_some_and(|primary| {
                view.shares_target(primary) && view.pixels() as f32 >= INSET_SHARE * primary.pixels() as f32
            })
        })
    }

    /// Those of [`main`](Self::main) that draw in this frame.
    pub fn main_active(&self) -> impl Iterator<Item = CameraViewItem<'_, 's>> {
        self.main().filter(|view| view.is_drawing())
    }

    pub fn contains(&self, camera: Entity) -> bool {
        self.all.contains(camera)
    }
}
