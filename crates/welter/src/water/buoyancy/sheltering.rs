//! What bodies and compartments do to each other. A body carries its own compartments, shelters in those of others, and raises their water.

use glam::Vec3;

use super::Buoyancy;
use super::floater::Floater;
use crate::base::{ActiveTable, Clock, Id};
use crate::geometry::BodyMotion;
use crate::water::Waters;
use crate::water::compartments::{Carriers, Space};

/// A body shelters in another's compartment only if that can hold this share of it, so that a ship never does in a boat on its deck.
const LEAST_ROOM: f32 = 0.25;
/// A dry space that is on no body must be this many times as large. A smaller one is the body's own inside, which the game moves with it.
const LEAST_DRY_ROOM: f32 = 1.2;
/// A body whose centre is over a compartment is in it if its point this share of the way up from its bottom is, as for a man in a boat.
const FOOT_SHARE: f32 = 0.1;
/// A sensor of up to this many m³ is a character, who raises the water. A larger one is a trigger.
const LARGEST_BATHER: f32 = 1.0;

impl Floater {
    /// The row of the compartment that the body is in, among the compartments.
    #[inline(always)]
    pub fn shelter(&self, id: Id, waters: &Waters) -> Option<usize> {
        let all = waters.compartments.as_ref()?;
        let (pose, volume) = (self.motion.as_ref()?.pose, self.displacement.volume());
        let counts = |row: usize, space: &Space| {
            let least = match space.settings.body {
                Some(_) => LEAST_ROOM,
                None => LEAST_DRY_ROOM * f32::from(!space.can_flood()),
            };
            space.settings.body != Some(id) && all.row(row).0 != id && space.capacity() > least * volume
        };
        let center = pose.transform_point(self.displacement.center());
        let foot = || self.displacement.bottom(pose, self.displacement.center()).lerp(center, FOOT_SHARE);
        all.any(self.reach()?, counts)
            .then(|| all.holder_of(center, counts).or_else(|| all.row_at(foot(), counts)))?
    }
}

struct Bodies<'a> {
    floaters: &'a ActiveTable<Floater>,
    /// Each compartment with a body that is in its water, in order.
    displaced: &'a [[Id; 2]],
}

impl Carriers for Bodies<'_> {
    fn motion(&self, body: Id) -> Option<&BodyMotion> {
        self.floaters.row(self.floaters.active_row_of(body)?).motion.as_ref()
    }

    fn upwelling(&self, body: Id) -> f32 {
        self.floaters.get(body).and_then(|it| it.contact.in_water()).map_or(0.0, |state| state.flow.y)
    }

    fn displaced(&self, compartment: Id, level: f32) -> Vec3 {
        let own = &self.displaced[self.displaced.partition_point(|it| it[0] < compartment)..];
        let bathers =
            own.iter().take_while(|it| it[0] == compartment).filter_map(|it| self.floaters.get(it[1]));
        let mut sum = Vec3::ZERO;
        for (displacement, pose) in bathers.filter_map(|it| Some((&it.displacement, it.motion?.pose))) {
            for piece in displacement.pieces() {
                let wet = piece.immerse(&pose.basis(), Vec3::ZERO, Vec3::Y, level - pose.position.y);
                sum += Vec3::new(wet.volume, wet.waterplane.z_axis.z, piece.moments.volume);
            }
        }
        sum
    }
}

impl Buoyancy {
    /// Lets the water run in the compartments, and has the step visit each body whose water has changed.
    pub(super) fn step_compartments(&mut self, waters: &mut Waters, clock: &Clock) {
        let (floaters, displaced) = (&self.floaters, &mut self.scratch.displaced);
        self.tubs.retain(|&id| floaters.get(id).is_some_and(|floater| floater.cavity.is_some()));
        waters.imply_compartments(&self.tubs, |id| floaters.get(id)?.cavity.as_deref());

        self.bathers.sort_unstable();
        self.bathers.dedup();
        self.bathers.retain(|&id| {
            let bathing = floaters.get(id).and_then(|floater| {
                let (state, volume) = (floater.contact.in_water()?, floater.displacement.volume());
                let is_trigger =
                    volume > LARGEST_BATHER && floater.motion.is_some_and(|it| it.mass.is_none());
                (!is_trigger).then_some([state.water, id])
            });
            let bathing = bathing.filter(|it| waters.inner_water(it[0]).is_some());
            displaced.extend(bathing);
            bathing.is_some()
        });
        displaced.sort_unstable();
        waters.step_compartments(&Bodies { floaters, displaced }, clock.step_seconds());
        self.due
            .extend(waters.flood_loads().iter().filter(|(_, load)| load.has_changed).map(|&(body, _)| body));
    }

    /// Whether a body is a boat or a hull, or is in the water.
    pub(crate) fn is_vessel_or_wet(&self, id: Id) -> bool {
        self.floaters.get(id).is_some_and(|it| {
            it.boat.is_some() || it.drag.has_hull_forces() || it.contact.in_water().is_some()
        })
    }

    /// How a point of a floating body moves through the coming step, in m/s. It is zero for a body that sleeps or is not known.
    pub(crate) fn velocity_at(&self, id: Id, point: Vec3) -> Vec3 {
        let Some(floater) = self.floaters.get(id) else { return Vec3::ZERO };
        let push =
            self.pushes.binary_search_by_key(&id, |push| push.body).ok().map(|index| &self.pushes[index]);
        let pushed = push.zip(floater.motion).and_then(|(push, motion)| {
            let arm = point - motion.pose.transform_point(motion.mass?.center);
            Some(push.linear_velocity + push.angular_velocity.cross(arm))
        });
        let tracked = || {
            let motion = floater.motion.filter(|motion| motion.mass.is_none())?;
            floater.contact.tracked_velocity(point - motion.pose.position)
        };
        pushed.or_else(tracked).unwrap_or_else(|| floater.contact.flying_velocity())
    }
}
