//! One body's state, and its part in a step.

use glam::{Mat3, Vec3};

use super::contact::{CLEARANCE, Contact, Soak};
use super::loads::{Body, Loads};
use super::solver::Memory;
use super::{BodyMotion, Drag, InWater, Push, REST_SPEED, WaterEvent};
use crate::base::{Clock, Id};
use crate::math::{Checksum, Hashable, rotation_matrix};
use crate::water::waves::{Probe, Reading};
use crate::water::{Displacement, Surface, Water};

/// The water that a step floats bodies on.
pub(super) struct Ocean<'a> {
    id: Id,
    water: &'a Water,
    pub surface: &'a Surface,
    reach: f32,
    changed: bool,
}

impl<'a> Ocean<'a> {
    pub fn new(id: Id, water: &'a Water, surface: &'a Surface, changed: bool) -> Self {
        Self { id, water, surface, reach: surface.reach(), changed }
    }

    pub fn moves(&self) -> bool {
        self.reach > 0.0 || self.water.current != Vec3::ZERO
    }

    /// Whether the water moves around something that lies wholly below the world Y `top`.
    fn stirs(&self, top: f32) -> bool {
        let depth = self.water.level - self.reach - top;
        let sheltered =
            self.water.current == Vec3::ZERO && depth > 0.0 && self.surface.stir_at(depth) < REST_SPEED;
        self.moves() && !sheltered
    }
}

/// A body's frame in this step. Sums are taken about the pivot, to stay precise far from the origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placed {
    pub rotation: Mat3,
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
}

#[derive(Clone, Debug)]
pub(super) struct Floater {
    pub displacement: Displacement,
    pub drag: Drag,
    /// As last reported. A step zeroes the velocities, which leaves the state of a sleeper.
    pub motion: Option<BodyMotion>,
    pub reported: bool,
    pub contact: Contact,
    memory: Memory,
}

impl Floater {
    pub fn new(displacement: Displacement, drag: Drag) -> Self {
        Self {
            displacement,
            drag,
            motion: None,
            reported: false,
            contact: Contact::default(),
            memory: Memory::default(),
        }
    }

    pub fn reshape(&mut self, displacement: Displacement, drag: Drag) {
        (self.displacement, self.drag) = (displacement, drag);
        // Its balance has changed, so a sleeper must be reported again.
        self.motion = self.motion.filter(|_| self.reported);
    }

    /// Lists the body's pieces and where to read the water for each, unless it is out of reach.
    #[inline]
    pub fn place(
        &self,
        ocean: &Ocean,
        pieces: &mut Vec<PlacedPiece>,
        probes: &mut Vec<Probe>,
    ) -> Option<Placed> {
        let motion = self.motion.as_ref()?;
        if motion.pose.position.y - self.displacement.radius() > ocean.water.level + ocean.reach + CLEARANCE {
            return None;
        }
        let rotation = rotation_matrix(motion.pose.rotation);
        let origin = -(rotation * motion.mass.map_or(self.displacement.center(), |mass| mass.center));
        let pivot = motion.pose.position - origin;
        for piece in self.displacement.pieces() {
            let center = rotation * piece.bulk.center + origin;
            let covariance = rotation * piece.bulk.covariance * rotation.transpose();
            let footprint = [covariance.x_axis.x, covariance.x_axis.z, covariance.z_axis.z];
            pieces.push(PlacedPiece { center, covariance });
            probes.push(Probe { point: pivot + center, footprint });
        }
        Some(Placed { rotation, pivot, origin })
    }

    /// If the body is `near` the water, this takes one of `samples` for each of its pieces.
    #[inline]
    pub fn step<'a>(
        &mut self,
        id: Id,
        near: Option<(&Placed, &Ocean)>,
        samples: &mut impl Iterator<Item = (&'a PlacedPiece, &'a Reading)>,
        clock: &Clock,
        events: &mut Vec<WaterEvent>,
    ) -> Option<Push> {
        let motion = self.motion.as_mut()?;
        let reported = std::mem::take(&mut self.reported);
        let was_wet = self.contact.in_water().is_some_and(|state| state.submerged > 0.0);
        let mut push = (was_wet && !reported && motion.mass.is_some()).then_some(Push::wake(id));

        let soak = near.map(|(placed, ocean)| {
            let (volume, step) = (self.displacement.volume(), clock.step_seconds());
            let body =
                Body { motion, rotation: placed.rotation, volume, drag: self.drag, water: ocean.water, step };
            let (mut loads, mut depth, mut height, mut flow) = (Loads::NONE, f32::MIN, 0.0, Vec3::ZERO);
            for (piece, (placed_piece, reading)) in self.displacement.pieces().iter().zip(samples) {
                let upward = Vec3::new(-reading.slope.x, 1.0, -reading.slope.y);
                let secant = upward.length();
                let normal = upward * (1.0 / secant);
                let offset = normal.dot(placed_piece.center.with_y(reading.height - placed.pivot.y));
                let wet = piece.immerse(&placed.rotation, placed.origin, normal, offset);
                depth = depth.max(wet.depth * secant);
                height += reading.height * piece.bulk.volume;
                if wet.volume > 0.0 {
                    flow += reading.velocity * wet.volume;
                    loads.add(&body, piece, placed_piece, &wet, reading);
                }
            }

            let submerged = (loads.volume / volume).min(1.0);
            if submerged > 0.0 {
                flow *= 1.0 / loads.volume;
                let stirred = ocean.stirs(motion.pose.position.y + self.displacement.radius());
                let wakes = stirred || (ocean.changed && !reported);
                push =
                    (reported || wakes).then(|| self.memory.solve(id, &body, &loads, clock.tick())).flatten();
                push.iter_mut().for_each(|push| push.keep_awake |= wakes);
            }
            let state = InWater {
                water: ocean.id,
                submerged,
                depth: depth.max(0.0),
                flow: flow + ocean.water.current,
            };
            Soak { state, gap: -depth, on_surface: placed.pivot.with_y(height / volume) }
        });
        self.contact.update(id, soak, motion, clock, events);
        (motion.linear_velocity, motion.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
        if !self.contact.in_water().is_some_and(|state| state.submerged > 0.0) {
            self.memory = Memory::default();
        }
        push
    }
}

impl Hashable for Floater {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((&self.displacement, self.drag), (self.motion, self.reported)));
        sum.add((&self.contact, &self.memory));
    }
}
