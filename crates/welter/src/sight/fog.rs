//! How thick the fog of war is at a point. The shader that draws the fog computes the same formula.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{Actor, Fan, Sight};
use crate::base::{Result, check_range};
use crate::geometry::DepthFan;

/// How the fog of war looks. On level ground, at distance `d` from a viewer:
///
/// ```text
/// radial  = smoothstep(clear_share · range, range, d)
/// seen    = Σ wᵢ · (1 − smoothstep(hitᵢ − wall_softness, hitᵢ + wall_softness, d))
/// opacity = opacity · max(radial, wall_strength · (1 − seen))
/// ```
///
/// Elsewhere the distance and the hits are those of the lines to someone who stands on the point.
#[doc(alias = "fog of war")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(default, deny_unknown_fields)]
pub struct FogStyle {
    /// The fog's colour, in sRGB.
    pub color: [u8; 3],
    /// The fog's opacity out of everyone's range, from 0 to 1.
    pub opacity: f32,
    /// The share of a viewer's range that is wholly clear, from 0 to 0.999.
    pub clear_share: f32,
    /// The share of `opacity` that a wall's shadow has, from 0 to 1.
    pub wall_strength: f32,
    /// How far before and after a wall its shadow fades in, in metres.
    pub wall_softness: f32,
    /// How widely the side of a shadow is blurred: the angle between its five samples, in turns, at 1 m from
    /// the viewer. The angle falls with distance, but is never less than that between two rays. In a strong
    /// shadow the samples show as steps.
    pub spread: f32,
    /// The fog's opacity where a team's grid is unexplored, from 0 to 1.
    pub unexplored_opacity: f32,
}

impl FogStyle {
    /// A hint of what is out of sight, for action games.
    pub const RESTRAINED: Self = Self {
        color: [0x07, 0x10, 0x1a],
        opacity: 0.38,
        clear_share: 11.25 / 14.0,
        wall_strength: 0.32,
        wall_softness: 1.35,
        spread: 1.8 / (4.0 * PI),
        unexplored_opacity: 0.6,
    };
    /// Full darkness out of sight, for strategy games.
    pub const DARKNESS: Self = Self {
        color: [0; 3],
        opacity: 1.0,
        wall_strength: 1.0,
        wall_softness: 0.8,
        spread: 0.0,
        unexplored_opacity: 1.0,
        ..Self::RESTRAINED
    };
    /// A style for strategy games with a team grid: black where unexplored, and dim where explored.
    pub const MEMORY: Self = Self { opacity: 0.8, ..Self::DARKNESS };

    /// The weights of the five neighbouring angles that a wall's edge is blurred over.
    pub const WEIGHTS: [f32; 5] = [0.08, 0.24, 0.36, 0.24, 0.08];
    /// The [`spread`](Self::spread) starts to fall at this many metres.
    pub const SPREAD_FROM: f32 = 2.0;

    /// A point is as clear as the better of the lines to these two heights over it, in metres: a chest and a head.
    pub const HEIGHTS: [f32; 2] = [Sight::EYE_HEIGHT, Actor::HEAD_SHARE * Actor::SIZE.y];
    /// A point that is raised, as a table under a low ceiling is, also has a line at the eye's height, or at this one over it.
    /// That line's shadow fades in over no more than this, or it would show through a thin floor.
    pub const LEAST_HEIGHT: f32 = 0.1;

    /// Refuses a style whose numbers are out of range.
    pub fn check(&self) -> Result<()> {
        check_range("opacity", self.opacity, 0.0..=1.0)?;
        check_range("clear_share", self.clear_share, 0.0..=0.999)?;
        check_range("wall_strength", self.wall_strength, 0.0..=1.0)?;
        check_range("wall_softness", self.wall_softness, 1.0e-3..=1.0e3)?;
        check_range("spread", self.spread, 0.0..=0.5)?;
        check_range("unexplored_opacity", self.unexplored_opacity, 0.0..=1.0)
    }

    /// One minus the formula's `radial`. It is 1 inside the clear radius, and 0 from the range on.
    pub fn radial_visibility(&self, distance: f32, range: f32) -> f32 {
        1.0 - smoothstep(self.clear_share * range, range, distance)
    }

    /// Gives how visible a point is past the walls, which is `seen` in the fog's formula. It is 1 in the open, and 0 well
    /// behind a wall. Between two rays their results are blended.
    pub fn wall_visibility(&self, fan: &Fan, point: Vec3) -> f32 {
        let ((out, turns), rays) = (fan.polar(point), fan.rays() as f32);
        let facing = Vec2::new(out, rise(fan, point)).normalize_or(Vec2::X);
        let is_faced = |ray: usize| {
            let way = fan.direction(ray) * facing.x;
            fan.cone().is_none_or(|(forward, cosine)| forward.xz().dot(way) + forward.y * facing.y >= cosine)
        };
        // Five samples are taken at angles around the point, and each blends the rays and the rows on either side of it.
        let spacing = (self.spread / out.max(Self::SPREAD_FROM)).max(1.0 / rays);
        let hidden = |height: f32| {
            let up = point.y + height - fan.eye().y;
            let softness =
                self.wall_softness.min(if height < Self::HEIGHTS[0] { Self::LEAST_HEIGHT } else { f32::MAX });
            let shadow = |ray: usize, row: usize| match if is_faced(ray) { fan.depth(ray, row) } else { 0.0 }
            {
                hit if hit >= fan.range() => 0.0,
                hit => smoothstep(hit - softness, hit + softness, out.max(up.abs())),
            };
            let along = |ray: usize| blend(DepthFan::row_of(out, up), |row| shadow(ray, row));
            // A whole turn is added to keep the angle positive.
            let taps = Self::WEIGHTS.iter().zip(-2..);
            taps.map(|(weight, tap)| weight * blend((turns + tap as f32 * spacing + 1.0) * rays, along))
                .sum::<f32>()
        };
        // The head comes first, since it settles most points.
        let low = Some((fan.eye().y - point.y).max(Self::LEAST_HEIGHT))
            .filter(|&low| low < Self::HEIGHTS[0] - Self::LEAST_HEIGHT);
        let heights = Self::HEIGHTS.into_iter().rev().chain(low);
        1.0 - heights
            .fold(1.0, |least: f32, height| if least > 0.0 { least.min(hidden(height)) } else { least })
    }

    /// The fog's opacity at a point of the ground for one viewer.
    pub fn opacity(&self, fan: &Fan, point: Vec3) -> f32 {
        let distance = (point - fan.eye()).with_y(rise(fan, point)).length();
        let radial = 1.0 - self.radial_visibility(distance, fan.range());
        let shadow = if radial < 1.0 { 1.0 - self.wall_visibility(fan, point) } else { 0.0 };
        self.opacity * radial.max(self.wall_strength * shadow)
    }

    /// The least [`opacity`](Self::opacity()) of a team's viewers.
    pub fn team_opacity<'a>(&self, fans: impl IntoIterator<Item = &'a Fan>, point: Vec3) -> f32 {
        fans.into_iter().fold(self.opacity, |least, fan| {
            if least > 0.0 { least.min(self.opacity(fan, point)) } else { least }
        })
    }
}

impl Default for FogStyle {
    fn default() -> Self {
        Self::RESTRAINED
    }
}

/// How far over the eye the nearest of someone who stands on a point is, from their chest to their head.
fn rise(fan: &Fan, point: Vec3) -> f32 {
    let [low, high] = FogStyle::HEIGHTS.map(|height| point.y + height - fan.eye().y);
    low.max(high.min(0.0))
}

/// Interpolates between the values at the two whole numbers around a place.
fn blend(place: f32, value: impl Fn(usize) -> f32) -> f32 {
    let (first, share) = (place as usize, place - (place as usize) as f32);
    let [a, b] = [first, first.saturating_add(1)].map(value);
    a + (b - a) * share
}

fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    if value >= to {
        return 1.0;
    }
    let share = ((value - from) / (to - from)).max(0.0);
    share * share * (3.0 - 2.0 * share)
}
