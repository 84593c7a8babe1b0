//! An opening or a pump, with the compartments that it serves.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::settings::{CompartmentKind, Opening, OpeningKind, Pump};
use super::space::Space;
use crate::base::{Id, Result, check_range};
use crate::geometry::Bounds;
use crate::math::{Checksum, Hashable, Pose};

/// An opening serves a compartment that is up to this many metres away, and a pump one within the second number.
const OPENING_REACH: f32 = 1.0;
const PUMP_REACH: f32 = 5.0;
/// A ballast pump steers for its depth with this time constant, in seconds, where its rate allows that.
const DIVE_SECONDS: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Device {
    Opening(Opening),
    Pump(Pump),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Fitting {
    pub device: Device,
    /// What it let into its first compartment in the last step, in m³/s.
    pub flow: f32,
    /// How fast a ballast pump's body rose in the last step, in m/s.
    pub climb: Option<f32>,
    /// The compartments that it serves, once they have been looked for. They follow from the rest.
    #[serde(skip)]
    pub sides: Option<[Option<Id>; 2]>,
}

impl Device {
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Opening(opening) => opening.check(),
            Self::Pump(pump) => pump.check(),
        }
    }

    pub fn place(&self) -> (Pose, Option<Id>) {
        match *self {
            Self::Opening(Opening { pose, body, .. }) | Self::Pump(Pump { pose, body, .. }) => (pose, body),
        }
    }

    pub fn pose_mut(&mut self) -> &mut Pose {
        match self {
            Self::Opening(Opening { pose, .. }) | Self::Pump(Pump { pose, .. }) => pose,
        }
    }

    fn outlet(&self) -> Option<Vec3> {
        if let Self::Pump(pump) = self { pump.outlet.map(|it| pump.pose.transform_point(it)) } else { None }
    }

    /// A box, in its body's frame, that any compartment which it serves touches.
    pub fn reach(&self) -> Bounds {
        let point = self.place().0.position;
        Bounds::of(&[point, self.outlet().unwrap_or(point)]).grown(2.0 * PUMP_REACH)
    }

    /// Picks the compartments that it serves from those on its body, which come in id order.
    pub fn find_sides<'a>(&self, spaces: impl Iterator<Item = (Id, &'a Space)> + Clone) -> [Option<Id>; 2] {
        let (point, is_pump) = (self.place().0.position, matches!(self, Self::Pump(_)));
        // An opening belongs to the nearest wall. A pump belongs to the smallest space that it is in, or that is open under it.
        let nearest = |point: Vec3, reach: f32, counts: &dyn Fn(Id, Vec3) -> bool| {
            let measured = spaces.clone().filter_map(|(id, space)| {
                let (pose, local) =
                    (space.settings.pose, space.settings.pose.inverse().transform_point(point));
                let (distance, normal) = space.interior.distance(local);
                let is_over = space.settings.kind == CompartmentKind::Open
                    && normal.y > 0.7
                    && space.interior.holds(local - normal * distance);
                let rank = if is_pump { distance.max(0.0) * f32::from(!is_over) } else { distance.abs() };
                (distance <= reach).then(|| ([rank, space.capacity()], id, pose.basis() * normal))
            });
            let by_rank = |a: &[f32; 2], b: &[f32; 2]| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1]));
            measured.filter(|it| counts(it.1, it.2)).min_by(|a, b| by_rank(&a.0, &b.0))
        };
        let Some((_, first, facing)) =
            nearest(point, if is_pump { PUMP_REACH } else { OPENING_REACH }, &|_, _| true)
        else {
            return [None; 2];
        };
        let second = match self {
            Self::Pump(_) => self.outlet().and_then(|outlet| nearest(outlet, PUMP_REACH, &|_, _| true)),
            Self::Opening(Opening { kind: OpeningKind::Hole, .. }) => None,
            // The other side is a compartment whose wall faces the first's, and not one that only lies beside it.
            Self::Opening(_) => {
                nearest(point, OPENING_REACH, &|id, normal| id != first && normal.dot(facing) < -0.5)
            }
        };
        [Some(first), second.map(|it| it.1)]
    }
}

impl Fitting {
    pub fn check(&self) -> Result<()> {
        self.device.check().and(check_range("flow", self.flow, -1.0e20..=1.0e20))?;
        check_range("climb", self.climb.unwrap_or_default(), -1.0e6..=1.0e6)
    }

    /// Gives the share of its rate, from -1 to 1, at which a ballast pump must blow its tank to rise by `rise` metres and stay there.
    /// `jerk` is how fast the full rate changes its body's acceleration, in m/s³.
    ///
    /// The distance sets a speed, that an acceleration, and that the rate. Each is limited to what the pump can undo in time. The
    /// acceleration is measured, so cargo and leaks are made up for.
    pub fn ballast_effort(&mut self, rise: f32, climb: f32, jerk: f32, step: f32) -> f32 {
        let acceleration = (climb - self.climb.replace(climb).unwrap_or(climb)) / step;
        let limited = |error: f32, seconds: f32, most: f32| (error / seconds).clamp(-most, most);
        let speed = limited(rise, 3.0 * DIVE_SECONDS, 0.3 * libm::cbrtf(jerk * rise * rise));
        let wanted = limited(speed - climb, DIVE_SECONDS, 0.7 * (jerk * (speed - climb).abs()).sqrt());
        limited((wanted - acceleration) / jerk.max(1.0e-9), DIVE_SECONDS / 3.0, 1.0)
    }
}

impl Hashable for Fitting {
    fn add_to(&self, sum: &mut Checksum) {
        match &self.device {
            Device::Opening(opening) => sum.add((0_u32, opening)),
            Device::Pump(pump) => sum.add((1_u32, (pump, self.climb))),
        }
    }
}
