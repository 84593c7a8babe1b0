//! A viewer as a team's grid knows it, and when its view must be worked out again.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::GridSettings;
use crate::base::{Clock, Id};
use crate::math::{Pose, random};
use crate::sight::eye::Eye;
use crate::sight::{Medium, Sight};

/// A viewer sees at most this many cells far.
pub(super) const MAX_RADIUS: i32 = 255;
/// An eye that rises or sinks by this many metres, or whose facing moves this far, is swept at once.
const LEAP: f32 = 1.0;
const TURN: f32 = 1.0 / 16.0;
/// A move of less than this many metres, or a turn of a tenth as much, causes no sweep. Nor then does a shift of the origin.
const STILL: f32 = 0.02;
/// When there is smoke, a viewer's sight is swept this many times a second.
const SMOKE_SWEEP_RATE: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "SavedViewpoint")]
pub(super) struct Viewpoint {
    pub cell: IVec2,
    /// The eye's offset from that cell's centre, in cells.
    pub offset: Vec2,
    /// The eye's world Y.
    pub eye: f32,
    /// The viewer's range, in cells.
    pub radius: f32,
    /// The direction that the eye faces, and the cosine of the cone's half angle.
    pub facing: Option<(Vec3, f32)>,
    /// While smoke is near, this is a number that changes each time the smoke is to be read again.
    pub smoke_epoch: Option<u64>,
}

#[derive(Deserialize)]
struct SavedViewpoint {
    cell: IVec2,
    #[serde(default)]
    offset: Vec2,
    eye: f32,
    radius: f32,
    #[serde(default)]
    facing: Option<(Vec3, f32)>,
    smoke_epoch: Option<u64>,
    /// Older files have a level cone in place of `facing`, and say whether the eye is in a wall, which a sweep finds out.
    #[serde(default)]
    cone: Option<(Vec2, f32)>,
    #[serde(default, rename = "walled_in")]
    _walled_in: bool,
}

impl From<SavedViewpoint> for Viewpoint {
    fn from(
        SavedViewpoint { cell, offset, eye, radius, facing, smoke_epoch, cone, .. }: SavedViewpoint,
    ) -> Self {
        let level = cone.map(|(forward, cosine)| (Vec3::new(forward.x, 0.0, forward.y), cosine));
        Self { cell, offset, eye, radius, facing: facing.or(level), smoke_epoch }
    }
}

/// How far a viewpoint has moved.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Move {
    Still,
    /// It has moved inside its cell, or turned a little.
    Slight,
    Far,
}

impl Viewpoint {
    /// Gives `None` for a viewer that is too far off the grid to see any of it.
    pub fn new(
        settings: &GridSettings,
        (id, sight, pose): (Id, &Sight, Pose),
        medium: &impl Medium,
        clock: &Clock,
    ) -> Option<Self> {
        let Eye { position, cone: facing } = Eye::new(sight, pose);
        let (cell, radius) =
            (settings.cell_at(position), (sight.reach(false) / settings.cell_size).min(MAX_RADIUS as f32));
        let reach = IVec2::splat(radius as i32 + 1);
        if cell.cmplt(-reach).any() || cell.cmpgt(settings.cells.as_ivec2() + reach).any() {
            return None;
        }
        let offset = ((position.xz() - settings.center_of(cell)) / settings.cell_size)
            .clamp(Vec2::splat(-0.5), Vec2::splat(0.5));
        // Each viewer has a random phase, so that their sweeps fall in different ticks.
        let turn = || (clock.seconds() * SMOKE_SWEEP_RATE + f64::from(random(id))) as u64;
        let smoke_epoch = medium.may_obscure(position, radius * settings.cell_size).then(turn);
        Some(Self { cell, offset, eye: position.y, radius, facing, smoke_epoch })
    }

    pub fn to_eye(self, settings: &GridSettings) -> Eye {
        let place = settings.center_of(self.cell) + self.offset * settings.cell_size;
        Eye { position: Vec3::new(place.x, self.eye, place.y), cone: self.facing }
    }

    /// How many cells the square that holds all that is in range reaches from [`cell`](Self::cell).
    pub fn reach(&self) -> i32 {
        (self.radius + self.offset.abs().max_element()) as i32
    }

    pub fn move_to(&self, other: &Self, settings: &GridSettings) -> Move {
        let kind = |it: &Self| (it.cell, it.radius, it.facing.map(|(_, cosine)| cosine), it.smoke_epoch);
        let turn = self.facing.zip(other.facing).map_or(0.0, |(a, b)| a.0.distance(b.0));
        let (rise, step) =
            ((self.eye - other.eye).abs(), self.offset.distance(other.offset) * settings.cell_size);
        if kind(self) != kind(other) || rise > LEAP || turn > TURN {
            Move::Far
        } else if rise.max(step).max(10.0 * turn) > STILL {
            Move::Slight
        } else {
            Move::Still
        }
    }
}
