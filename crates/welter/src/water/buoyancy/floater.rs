//! One body's state, and its part in a step.

use glam::{Mat3, Vec3, Vec3Swizzles};

use super::contact::{CLEARANCE, Contact, ContactSample};
use super::loads::{Body, Loads};
use super::parking::ParkedPose;
use super::solver::ExternalLoad;
use super::{Boat, InWater, Push, REST_SPEED, WaterDrag, WaterEvent};
use crate::base::{Clock, Id};
use crate::geometry::BodyMotion;
use crate::math::{Checksum, Hashable, rotation_matrix};
use crate::water::waves::{Probe, Reading};
use crate::water::{Displacement, Surface, Waters};

/// Whether the water moves around something that lies wholly below the world Y `top`.
#[inline]
fn is_water_moving(surface: &Surface, top: f32) -> bool {
    let depth = surface.level() - surface.reach() - top;
    surface.moves() && (surface.flows() || depth <= 0.0 || surface.max_flow_speed_at(depth) >= REST_SPEED)
}

/// A body's frame in this step. Sums are taken about the pivot, to stay precise far from the origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct BodyFrame {
    /// The row of the water that lifts it.
    pub water: usize,
    /// The water that it is said to be in.
    named: Id,
    pub probes: usize,
    rotation: Mat3,
    /// The centre of mass, or a sensor's centre, in the world.
    pivot: Vec3,
    /// From the pivot to the body's origin.
    origin: Vec3,
}

/// A piece's bulk along world axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct PlacedPiece {
    /// From the pivot.
    pub center: Vec3,
    pub covariance: Mat3,
    /// Whether its centre is inside the water's edge.
    inside: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Floater {
    pub displacement: Displacement,
    pub drag: WaterDrag,
    pub boat: Option<Boat>,
    /// As last reported. A step zeroes the velocities, which leaves the state of a sleeper.
    pub motion: Option<BodyMotion>,
    pub reported: bool,
    pub contact: Contact,
    /// From when it is parked afloat until its next step.
    pub parked_pose: Option<ParkedPose>,
    pub external_load: ExternalLoad,
}

impl Floater {
    pub fn new(displacement: Displacement, drag: WaterDrag) -> Self {
        Self {
            displacement,
            drag,
            boat: None,
            motion: None,
            reported: false,
            contact: Contact::default(),
            parked_pose: None,
            external_load: ExternalLoad::default(),
        }
    }

    /// Its balance has changed, so a sleeper must be reported again.
    pub fn disturb(&mut self) {
        self.motion = self.motion.filter(|_| self.reported);
    }

    /// Whether it sleeps in water that does not move.
    #[inline]
    pub fn rests(&self, waters: &Waters) -> bool {
        let is_still = |state: InWater| waters.surface(state.water).is_ok_and(|surface| !surface.moves());
        !self.reported && !self.contact.is_leaving() && self.contact.in_water().is_some_and(is_still)
    }

    /// Lists the body's pieces and where to read the water for each, and then its propeller, unless it is
    /// out of reach. Its water is the one at its centre, or else at the first of its pieces that has one.
    #[inline]
    pub fn place(
        &self,
        waters: &Waters,
        pieces: &mut Vec<PlacedPiece>,
        probes: &mut Vec<Probe>,
    ) -> Option<BodyFrame> {
        let motion = self.motion.as_ref()?;
        let (rotation, position) = (rotation_matrix(motion.pose.rotation), motion.pose.position);
        let lowest = position.y - self.displacement.radius() - CLEARANCE;
        let near = |center: Vec3| {
            let point = position + rotation * center;
            let row = waters.row_at(point)?;
            let surface = &waters.entries.row(row).surface;
            (lowest <= surface.instance.levels()[1] + surface.reach()).then_some((row, surface, point))
        };
        let by_piece = || self.displacement.pieces().iter().find_map(|piece| near(piece.moments.center));
        let (water, surface, anchor) = near(self.displacement.center()).or_else(by_piece)?;

        let origin = -(rotation * motion.mass.map_or(self.displacement.center(), |mass| mass.center));
        let (pivot, first) = (position - origin, probes.len());
        let mut add = |center: Vec3, covariance: Mat3| {
            let center = rotation * center + origin;
            let inside =
                surface.instance.is_endless() || surface.instance.floor((pivot + center).xz()).is_some();
            let footprint = [covariance.x_axis.x, covariance.x_axis.z, covariance.z_axis.z];
            pieces.push(PlacedPiece { center, covariance, inside });
            probes.push(Probe { point: if inside { pivot + center } else { anchor }, footprint });
        };
        for piece in self.displacement.pieces() {
            add(piece.moments.center, rotation * piece.moments.covariance * rotation.transpose());
        }
        if let Some(boat) = &self.boat {
            add(boat.propeller, Mat3::ZERO);
        }

        let id = waters.entries.id_at(water);
        let washes_over = |&old: &Id| {
            waters.surface(old).is_ok_and(|old| {
                old.instance.contains(anchor)
                    && old.height_range(anchor.xz())[1] >= surface.height_range(anchor.xz())[0]
            })
        };
        let old = self.contact.in_water().map(|state| state.water).filter(|&old| old != id);
        let named = old.filter(washes_over).unwrap_or(id);
        Some(BodyFrame { water, named, probes: probes.len() - first, rotation, pivot, origin })
    }

    /// If the body is `near` a water, this takes one of `samples` for each of its probes.
    #[inline]
    pub fn step<'a>(
        &mut self,
        id: Id,
        near: Option<&BodyFrame>,
        waters: &Waters,
        samples: &mut impl Iterator<Item = (&'a PlacedPiece, &'a Reading)>,
        clock: &Clock,
        events: &mut Vec<WaterEvent>,
    ) -> Option<Push> {
        let motion = self.motion.as_mut()?;
        let reported = std::mem::take(&mut self.reported);
        self.parked_pose = None;
        let was_wet = self.contact.in_water().is_some_and(|state| state.submerged > 0.0);
        let mut push = (was_wet && !reported && motion.mass.is_some()).then_some(Push::wake(id));

        let sample = near.map(|placed| {
            let entry = waters.entries.row(placed.water);
            let (volume, step) = (self.displacement.volume(), clock.step_seconds());
            let body = Body {
                motion,
                rotation: placed.rotation,
                volume,
                drag: self.drag,
                water: &entry.settings,
                step,
            };
            let (mut loads, mut depth, mut height, mut flow) = (Loads::NONE, f32::MIN, 0.0, Vec3::ZERO);
            for (piece, (placed_piece, reading)) in self.displacement.pieces().iter().zip(samples.by_ref()) {
                height += reading.height * piece.moments.volume;
                if !placed_piece.inside {
                    continue;
                }
                let upward = Vec3::new(-reading.slope.x, 1.0, -reading.slope.y);
                let secant = upward.length();
                let normal = upward * (1.0 / secant);
                let offset = normal.dot(placed_piece.center.with_y(reading.height - placed.pivot.y));
                let wet = piece.immerse(&placed.rotation, placed.origin, normal, offset);
                depth = depth.max(wet.depth * secant);
                if wet.volume > 0.0 {
                    flow += (reading.velocity + reading.current) * wet.volume;
                    loads.add(&body, piece, placed_piece, &wet, reading);
                }
            }

            let screw = self.boat.as_ref().and_then(|boat| Some((boat, samples.next()?)));
            let submerged = (loads.volume / volume).min(1.0);
            if submerged > 0.0 {
                flow *= 1.0 / loads.volume;
                let driven = screw.is_some_and(|(boat, (screw, reading))| {
                    let under = reading.height - placed.pivot.y - screw.center.y;
                    boat.drive(&body, if screw.inside { under } else { 0.0 }, flow, &mut loads)
                });
                let is_flowing =
                    is_water_moving(&entry.surface, motion.pose.position.y + self.displacement.radius());
                let wakes = is_flowing || driven || (waters.changed() && !reported);
                push = (reported || wakes)
                    .then(|| self.external_load.solve(id, &body, &loads, clock.tick()))
                    .flatten();
                push.iter_mut().for_each(|push| push.keep_awake |= wakes);
            }
            let state = InWater {
                water: placed.named,
                submerged,
                depth: depth.max(0.0),
                flow,
                velocity: Vec3::ZERO,
                surface: placed.pivot.with_y(height / volume),
            };
            ContactSample { state, gap: -depth }
        });
        self.contact.update(id, sample, motion, clock, events);
        (motion.linear_velocity, motion.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
        if !self.contact.in_water().is_some_and(|state| state.submerged > 0.0) {
            self.external_load = ExternalLoad::default();
        }
        push
    }
}

impl Hashable for Floater {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((&self.displacement, self.drag), (self.motion, self.reported)));
        sum.add((self.boat, (&self.contact, &self.external_load)));
        self.parked_pose.iter().for_each(|parked_pose| sum.add(parked_pose));
    }
}
