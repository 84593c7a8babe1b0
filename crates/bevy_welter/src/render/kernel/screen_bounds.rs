//! Where on a camera's screen, and how deep, boxes and effects lie.

use bevy::math::{Affine3A, Vec3A};
use bevy::prelude::*;

/// The columns and rows of the grid in which the effects' depths are kept.
const TILES: UVec2 = UVec2::new(16, 9);
/// The whole screen, in normalised device coordinates.
const SCREEN: Rect = Rect { min: Vec2::NEG_ONE, max: Vec2::ONE };

/// The part of the screen that a box covers, and the distances in front of the camera between which it lies.
#[derive(Clone, Copy, Debug)]
pub struct ScreenBounds {
    pub rect: Rect,
    pub near: f32,
    pub far: f32,
}

impl ScreenBounds {
    /// Stands for something of no known place, which may cover any pixel and has nothing behind it.
    pub const UNKNOWN: Self = Self { rect: SCREEN, near: f32::INFINITY, far: f32::INFINITY };

    /// Bounds a box, which is given as the map from the cube -1..1 to the world. The matrices are the camera's.
    pub fn of(world_from_box: &Affine3A, (view_from_world, clip_from_view): &(Affine3A, Mat4)) -> Self {
        let view_from_box = *view_from_world * *world_from_box;
        let (center, half) = (-view_from_box.translation.z, view_from_box.matrix3.row(2).abs().element_sum());
        let mut rect = Rect::EMPTY;
        for corner in 0..8 {
            let signs = Vec3A::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
            let clip = *clip_from_view * view_from_box.transform_point3a(signs).extend(1.0);
            // A corner behind the camera has no place on the screen.
            rect = if clip.w > 1.0e-4 { rect.union_point(clip.xy() / clip.w) } else { SCREEN };
        }
        Self { rect, near: center - half, far: center + half }
    }
}

pub fn overlap(a: Rect, b: Rect) -> bool {
    a.min.cmple(b.max).all() && b.min.cmple(a.max).all()
}

/// How far the farthest effect reaches in each tile of a screen.
#[derive(Clone, Debug)]
pub struct EffectDepths([f32; (TILES.x * TILES.y) as usize]);

impl Default for EffectDepths {
    fn default() -> Self {
        Self([f32::NEG_INFINITY; _])
    }
}

impl EffectDepths {
    fn tiles(rect: Rect) -> impl Iterator<Item = usize> {
        let [low, high] = [rect.min, rect.max].map(|ndc| (0.5 * ndc + 0.5) * TILES.as_vec2());
        let (low, high) = (low.floor().as_uvec2(), high.ceil().as_uvec2().min(TILES));
        (low.y..high.y)
            .flat_map(move |row| (low.x..high.x).map(move |column| (row * TILES.x + column) as usize))
    }

    pub fn add(&mut self, effect: &ScreenBounds) {
        Self::tiles(effect.rect).for_each(|tile| self.0[tile] = self.0[tile].max(effect.far));
    }

    /// Whether some effect may lie behind a part of a thing.
    pub fn reach_behind(&self, thing: &ScreenBounds) -> bool {
        Self::tiles(thing.rect).any(|tile| self.0[tile] > thing.near)
    }
}
