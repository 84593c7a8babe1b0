//! Detectors, radars and scans, which find actors whatever is in the way.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::actor_state::ActorState;
use super::{Alliances, Sight, Team, Teams};
use crate::base::{ActiveTable, Result, check_point, check_range};
use crate::geometry::ReachIndex;
use crate::math::{Checksum, Hashable};

/// An area that is shown to a team and its allies for a while, at every height.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scan {
    /// The team that made the scan.
    pub team: Team,
    /// The middle of the area, in metres.
    pub center: Vec3,
    /// The area's radius, in metres.
    pub radius: f32,
    /// The game time at which the scan ends.
    pub until: f64,
    /// Whether no step has shown it yet.
    pub(super) is_new: bool,
}

impl Scan {
    pub(super) const MAX_OF_A_TEAM: usize = 64;

    /// Whether a point is over or under the area.
    pub fn covers(&self, point: Vec3) -> bool {
        (point - self.center).xz().length_squared() <= self.radius * self.radius
    }

    pub(super) fn rectangle(&self) -> [Vec2; 2] {
        [self.center.xz() - self.radius, self.center.xz() + self.radius]
    }

    pub(super) fn check(&self) -> Result<()> {
        self.team.check().and(check_point("center", self.center))?;
        check_range("radius", self.radius, 0.0..=Sight::MAX_RANGE)
    }
}

impl Hashable for Scan {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((self.team, self.center), (self.radius, (self.until, self.is_new))));
    }
}

#[derive(Clone, Copy, Debug)]
struct Sensor {
    position: Vec3,
    detector_range: f32,
    radar_range: f32,
    allies: Teams,
}

#[derive(Debug, Default)]
pub(super) struct Sensors(ReachIndex<Sensor>);

impl Sensors {
    /// Works out which teams detect each cloaked actor, and which have each on radar.
    pub fn sweep(&mut self, actors: &mut ActiveTable<ActorState>, alliances: &Alliances) {
        let sensors = actors.active().filter_map(|(_, ActorState { actor, is_parked, .. })| {
            let (detector_range, radar_range) = (actor.detector_range, actor.radar_range);
            (!is_parked && detector_range + radar_range > 0.0).then(|| {
                let (position, allies) = (actor.head(), alliances.of(actor.team));
                (
                    position,
                    detector_range.max(radar_range),
                    Sensor { position, detector_range, radar_range, allies },
                )
            })
        });
        self.0.refill(0, sensors);
        for index in 0..actors.active_count() {
            let (_, state) = actors.active_mut(index);
            let (mut detected_by, mut on_radar, focus) = (Teams::NONE, Teams::NONE, state.actor.focus());
            self.0.reaching(focus, [1.0, 0.0], |sensor| {
                let distance = if state.is_target() { sensor.position.distance(focus) } else { return };
                let within = |range: f32| if distance < range { sensor.allies } else { Teams::NONE };
                detected_by |= within(sensor.detector_range);
                on_radar |= within(sensor.radar_range);
            });
            (state.detected_by, state.on_radar) = if state.actor.is_cloaked {
                (detected_by, on_radar.without(on_radar.without(detected_by)))
            } else {
                (Teams::NONE, on_radar)
            };
        }
    }
}
