//! Parks floating bodies outside the active zone, together with the cargo that stands on them.

use glam::{Vec3, Vec3Swizzles};

use super::Buoyancy;
use super::floater::Floater;
use super::parked_pose::ParkedPose;
use crate::base::Id;
use crate::geometry::{BodyMotion, BoundingSphere, Parkable, Zone};
use crate::water::Waters;

/// A body's bounding sphere is this many metres larger than the body, to hold its cargo.
const CARGO_ROOM: f32 = 1.5;
/// A body counts as afloat, and not aground, if the water carries more than this share of its weight.
const MIN_AFLOAT_SHARE: f32 = 0.3;

impl Floater {
    fn sphere(&self, id: Id) -> Option<BoundingSphere> {
        Some(BoundingSphere {
            id,
            center: self.motion?.pose.position,
            radius: self.displacement.radius() + CARGO_ROOM,
        })
    }

    fn current_pose(&self, waters: &Waters) -> Option<ParkedPose> {
        ParkedPose::new(self.motion?.pose, &self.displacement, self.contact.in_water()?.water, waters)
    }

    fn is_afloat(&self, waters: &Waters) -> bool {
        let lifted = self.contact.in_water().filter(|state| state.submerged < 1.0).and_then(|state| {
            Some(state.submerged * self.displacement.volume() * waters.get(state.water).ok()?.density)
        });
        lifted
            .zip(self.motion.and_then(|motion| motion.mass))
            .is_some_and(|(lifted, own)| lifted > MIN_AFLOAT_SHARE * own.mass)
    }

    /// Whether `cargo` is awake and stands on this body.
    fn carries(&self, cargo: &Self) -> bool {
        let (Some(own), Some(other)) = (self.motion, cargo.motion.filter(|_| cargo.reported)) else {
            return false;
        };
        let (point, half) = (other.pose.position, self.displacement.half_size());
        // The cargo must be over the carrier's box, within a cone that widens with its height above the box.
        let inside = own.pose.inverse().transform_point(point) - self.displacement.center();
        let gap = point - own.pose.transform_point(self.displacement.center() + inside.clamp(-half, half));
        point.distance(own.pose.position) <= self.displacement.radius() + CARGO_ROOM
            && gap.y >= 0.0
            && gap.xz().length() <= 0.2 + 0.5 * gap.y
    }
}

impl Buoyancy {
    pub(crate) fn is_active(&self, id: Id) -> bool {
        self.floaters.active_index_of(id).is_some_and(|_| !self.needs_report(id))
    }

    /// Finds the wet body that a dry one stands on.
    fn carrier_of(&self, cargo: &Floater) -> Option<(Id, &Floater)> {
        let is_dry = cargo.contact.in_water().is_none() && cargo.motion?.mass.is_some();
        let mut wet = self.scratch.wet.iter().map(|&row| (self.floaters.id_at(row), self.floaters.row(row)));
        is_dry.then(|| wet.find(|(_, carrier)| carrier.carries(cargo)))?
    }

    /// Takes out of `outside`, which is in id order, the cargo whose carrier is not in it.
    pub(crate) fn keep_cargo(&self, outside: &mut Vec<BoundingSphere>) {
        for index in (0..outside.len()).rev() {
            let carrier = self.floaters.get(outside[index].id).and_then(|own| self.carrier_of(own));
            if carrier.is_some_and(|(id, _)| outside.binary_search_by_key(&id, |it| it.id).is_err()) {
                outside.remove(index);
            }
        }
    }

    /// Records how each body that is about to be parked lies on the waves.
    pub(crate) fn record_parked_poses(&mut self, is_parked: impl Fn(Id) -> bool, waters: &Waters) {
        for place in 0..self.floaters.active_count() {
            let row = self.floaters.active_row(place);
            if is_parked(self.floaters.id_at(row)) {
                let own = self.floaters.row(row);
                let floater = self.carrier_of(own).map_or(own, |(_, carrier)| carrier);
                let parked_pose = floater.is_afloat(waters).then(|| floater.current_pose(waters)).flatten();
                self.floaters.at_mut(row).1.parked_pose = parked_pose;
            }
        }
    }

    /// Puts a resumed body back on the waves. A body that the game has moved while it was parked is left as
    /// it is.
    pub(crate) fn refloated(&self, id: Id, motion: &BodyMotion, waters: &Waters) -> BodyMotion {
        let is_unmoved = |floater: &&Floater| {
            floater.motion.is_some_and(|then| then.pose.position.distance(motion.pose.position) < 0.05)
        };
        let parked_pose = self.floaters.get(id).filter(is_unmoved).and_then(|floater| floater.parked_pose);
        parked_pose.and_then(|parked_pose| parked_pose.refloat(motion, waters)).unwrap_or(*motion)
    }
}

impl Parkable for Buoyancy {
    /// Cargo is parked with its carrier, in the same sphere, so that the two are resumed together.
    fn find_outside(&mut self, zone: &Zone, outside: &mut Vec<BoundingSphere>) {
        let is_outside = |sphere: &BoundingSphere| !zone.keeps(sphere);
        self.scratch.wet.clear();
        if !self
            .floaters
            .active()
            .filter_map(|(id, floater)| floater.sphere(id))
            .any(|sphere| is_outside(&sphere))
        {
            return;
        }
        let rows = (0..self.floaters.active_count()).map(|place| self.floaters.active_row(place));
        self.scratch.wet.extend(rows.filter(|&row| self.floaters.row(row).contact.in_water().is_some()));
        let spheres = self
            .floaters
            .active()
            .filter_map(|(id, own)| self.carrier_of(own).map_or(own, |it| it.1).sphere(id));
        outside.extend(spheres.filter(is_outside));
    }

    fn park(&mut self, is_parked: &dyn Fn(Id) -> bool, _: &Zone) {
        for place in 0..self.floaters.active_count() {
            if is_parked(self.floaters.id_at(self.floaters.active_row(place)))
                && let (_, floater) = self.floaters.active_mut(place)
                && let Some(motion) = &mut floater.motion
            {
                (motion.linear_velocity, motion.angular_velocity, floater.reported) =
                    (Vec3::ZERO, Vec3::ZERO, false);
            }
        }
        self.floaters.park(|id, _| is_parked(id));
    }

    fn resume(&mut self, ids: &[Id]) {
        for &id in ids {
            if let Some(floater) = self.floaters.resume(id) {
                self.unreported.extend(floater.motion.is_none().then_some(id));
                self.due.push(id);
            }
        }
    }

    fn parked_moves(&mut self) -> &mut Vec<(Id, Option<Vec3>)> {
        &mut self.floaters.parked_moves
    }
}
