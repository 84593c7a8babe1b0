//! One floating body's state, and its part in a step.

use std::sync::Arc;

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};

use super::body::REST_SPEED;
use super::contact::{Contact, ContactSample};
use super::crossing::BodyStep;
use super::external_load::ExternalLoad;
use super::hull_forces::{AddedMass, HullFrame};
use super::loads::{Body, Loads, PlacedPiece};
use super::parked_pose::ParkedPose;
use super::path::CLEARANCE;
use super::{Boat, InWater, Push, WaterDrag, WaterEvent};
use crate::base::{Clock, Id};
use crate::geometry::{BodyMotion, Bounds};
use crate::math::{Checksum, Hashable, rotation_matrix};
use crate::water::displacement::Piece;
use crate::water::enclosure::Cavity;
use crate::water::waves::{Probe, Reading};
use crate::water::{Displacement, Surface, Waters};

/// Whether the water moves around something that lies wholly below the world Y `top`.
#[inline(always)]
fn is_water_moving(surface: &Surface, top: f32) -> bool {
    let depth = surface.level() - surface.reach() - top;
    surface.moves() && (surface.flows() || depth <= 0.0 || surface.max_flow_speed_at(depth) >= REST_SPEED)
}

/// The row and the surface of the outer water at a point of a body, and that point, unless its waves stay under the world Y `lowest`.
#[inline(always)]
fn water_at(waters: &Waters, point: Vec3, lowest: f32) -> Option<(usize, &Surface, Vec3)> {
    let row = waters.outer_row_at(point)?;
    let entry = waters.entries.row(row);
    (lowest <= entry.crest_near(Bounds::around(point, Vec3::ZERO))).then_some((row, &entry.surface, point))
}

/// A body's frame in this step. Sums are taken about the pivot, to stay precise far from the origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct BodyFrame {
    /// The row of the water that lifts the body.
    pub water: usize,
    /// The water that events and queries say the body is in.
    named: Id,
    pub probes: usize,
    rotation: Mat3,
    /// The centre of mass, or a sensor's centre, in the world.
    pivot: Vec3,
    /// The vector from the pivot to the body's origin.
    origin: Vec3,
}

impl BodyFrame {
    /// Cuts each of a body's pieces with the water's surface, adds up their `loads`, and gives how the body
    /// lies.
    #[inline(always)]
    fn immerse<'a>(
        &self,
        body: &Body,
        displacement: &Displacement,
        samples: &mut impl Iterator<Item = (&'a PlacedPiece, &'a Reading)>,
        loads: &mut Loads,
    ) -> ContactSample {
        // Height and flow are means, weighted by each piece's whole volume and by its wet volume.
        let (mut depth, mut height, mut flow) = (f32::MIN, 0.0, Vec3::ZERO);
        for (piece, (placed, reading)) in displacement.pieces().iter().zip(samples) {
            height += reading.height * piece.moments.volume;
            if !placed.inside {
                continue;
            }
            // The piece is cut by the plane that touches the surface over its centre. The secant of that
            // plane's tilt turns a depth along its normal into a vertical one.
            let upward = Vec3::new(-reading.slope.x, 1.0, -reading.slope.y);
            let secant = upward.length();
            let normal = upward * (1.0 / secant);
            let offset = normal.dot(placed.center.with_y(reading.height - self.pivot.y));
            let wet = piece.immerse(&self.rotation, self.origin, normal, offset);
            depth = depth.max(wet.depth * secant);
            if wet.volume > 0.0 {
                flow += (reading.velocity + reading.current) * wet.volume;
                loads.add(body, piece, placed, &wet, reading);
            }
        }
        let submerged = (loads.volume / body.volume).min(1.0);
        if submerged > 0.0 {
            flow *= 1.0 / loads.volume;
        }
        let state = InWater {
            water: self.named,
            submerged,
            depth: depth.max(0.0),
            flow,
            velocity: Vec3::ZERO,
            surface: self.pivot.with_y(height / body.volume),
        };
        ContactSample { state, gap: -depth }
    }
}

/// One floating body or sensor.
#[derive(Clone, Debug)]
pub(super) struct Floater {
    /// What it displaces. For a tub that includes the hollow.
    pub displacement: Displacement,
    pub cavity: Option<Arc<Cavity>>,
    pub drag: WaterDrag,
    pub boat: Option<Boat>,
    /// Where its anchor lies, as world X and Z.
    pub anchorage: Option<Vec2>,
    /// The body's motion as last reported. A step zeroes the velocities, which is right for a body that then
    /// falls asleep.
    pub motion: Option<BodyMotion>,
    pub reported: bool,
    pub contact: Contact,
    /// How the body lay on the waves. It is kept from when the body is parked afloat until its next step.
    pub parked_pose: Option<ParkedPose>,
    pub external_load: ExternalLoad,
}

impl Floater {
    pub fn new(displacement: Displacement, cavity: Option<Arc<Cavity>>, drag: WaterDrag) -> Self {
        Self {
            displacement,
            cavity,
            anchorage: None,
            drag,
            boat: None,
            motion: None,
            reported: false,
            contact: Contact::default(),
            parked_pose: None,
            external_load: ExternalLoad::default(),
        }
    }

    /// Forgets a sleeping body's motion after a change that upsets its balance, so that it must be reported
    /// again.
    pub fn require_report(&mut self) {
        self.motion = self.motion.filter(|_| self.reported);
    }

    /// The box in which water counts as near the body.
    #[inline(always)]
    pub fn reach(&self) -> Option<Bounds> {
        Some(Bounds::around(
            self.motion.as_ref()?.pose.position,
            Vec3::splat(self.displacement.radius() + CLEARANCE),
        ))
    }

    /// Whether the body sleeps where no water has changed in this tick, and none that moves can reach it.
    #[inline(always)]
    pub fn rests(&self, waters: &Waters) -> bool {
        let is_disturbed = |reach: Bounds| {
            waters.has_changed_near(reach)
                || waters.any_near(reach, |_, water| water.surface.moves() && reach.low.y <= water.crest())
        };
        !self.reported && !self.contact.is_leaving() && !self.reach().is_some_and(is_disturbed)
    }

    /// Finds the body's water, and lists a probe for each of its pieces and then for its propeller. The water
    /// is the one at its centre, or else at the first of its pieces that has one. A body that has the `shelter`
    /// of a compartment meets only the water in that. It gives `None` if no water can reach the body.
    #[inline(always)]
    pub fn place(
        &self,
        (waters, shelter): (&Waters, Option<usize>),
        pieces: &mut Vec<PlacedPiece>,
        probes: &mut Vec<Probe>,
    ) -> Option<BodyFrame> {
        let motion = self.motion.as_ref()?;
        let (rotation, position) = (rotation_matrix(motion.pose.rotation), motion.pose.position);
        let lowest = position.y - self.displacement.radius() - CLEARANCE;
        let by_piece = || {
            let mut centers = self.displacement.pieces().iter().map(|piece| piece.moments.center);
            centers.find_map(|center| water_at(waters, position + rotation * center, lowest))
        };
        let middle = position + rotation * self.displacement.center();
        let (water, surface, anchor) = match shelter {
            Some(space) => waters.row_of_space(space).map(|row| (row, waters.surface_in(row), middle))?,
            None => water_at(waters, middle, lowest).or_else(by_piece)?,
        };

        // A piece outside the water's edge is read at the point where the water was found, so that its
        // reading is still of this water.
        let origin = -(rotation * motion.mass.map_or(self.displacement.center(), |mass| mass.center));
        let (pivot, first) = (position - origin, probes.len());
        let count = self.displacement.pieces().len() + usize::from(self.boat.is_some());
        for index in 0..count {
            let (center, covariance) = match self.displacement.pieces().get(index) {
                Some(Piece { moments, .. }) => {
                    (moments.center, rotation * moments.covariance * rotation.transpose())
                }
                None => (self.boat.as_ref()?.propeller, Mat3::ZERO),
            };
            let center = rotation * center + origin;
            let inside = surface.instance.is_endless()
                || shelter.is_some()
                || surface.instance.floor((pivot + center).xz()).is_some();
            let footprint = [covariance.x_axis.x, covariance.x_axis.z, covariance.z_axis.z];
            pieces.push(PlacedPiece { center, covariance, inside });
            probes.push(Probe { point: if inside { pivot + center } else { anchor }, footprint });
        }

        let id = waters.id_in(water);
        let named = if waters.is_inner(water) { id } else { self.named_water(id, surface, anchor, waters) };
        Some(BodyFrame { water, named, probes: probes.len() - first, rotation, pivot, origin })
    }

    /// Gives the water that the body is said to be in, when the water `id` lifts it at `point`. The body
    /// stays in its last water while that one's waves can still wash over the point, so that two waters that
    /// meet make no flicker of events.
    #[inline(always)]
    fn named_water(&self, id: Id, surface: &Surface, point: Vec3, waters: &Waters) -> Id {
        let washes_over = |&old: &Id| {
            waters.entries.get(old).map(|entry| &entry.surface).is_some_and(|old| {
                old.instance.contains(point)
                    && old.height_range(point.xz())[1] >= surface.height_range(point.xz())[0]
            })
        };
        let old = self.contact.in_water().map(|state| state.water).filter(|&old| old != id);
        old.filter(washes_over).unwrap_or(id)
    }

    /// Runs one tick for the body, and gives its push. A body that is `near` a water takes one of `samples`
    /// for each of its probes.
    #[inline(always)]
    pub fn step<'a>(
        &mut self,
        id: Id,
        (near, is_sheltered): (Option<&BodyFrame>, bool),
        waters: &Waters,
        samples: &mut impl Iterator<Item = (&'a PlacedPiece, &'a Reading)>,
        clock: &Clock,
        events: &mut Vec<WaterEvent>,
    ) -> Option<Push> {
        // A sleeper that was wet is woken, unless `float` finds that it still is.
        let has_mass = self.motion.as_ref()?.mass.is_some();
        let mut push = (self.contact.is_wet() && !self.reported && has_mass).then_some(Push::wake(id));
        let sample = match near {
            Some(frame) => self.float(id, frame, waters, samples, clock, &mut push),
            None => None,
        };

        let motion = self.motion.as_mut()?;
        if push.is_none() {
            push = self.external_load.catch(id, motion, clock);
        }
        let step = BodyStep {
            id,
            motion,
            push: push.as_ref(),
            displacement: &self.displacement,
            waters,
            clock,
            is_sheltered,
        };
        self.contact.update(sample.as_ref(), &step, events);
        if !has_mass && self.drag.streamlining > 0.0 {
            self.contact.track_spin(motion.pose.rotation, clock.rate());
        }
        (motion.linear_velocity, motion.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
        (self.reported, self.parked_pose) = (false, None);
        if !self.contact.is_wet() {
            self.external_load = ExternalLoad::default();
        }
        push
    }

    /// Gives how the body lies in the water that it is near. If any of it is wet, `push` becomes what that
    /// water does to it.
    #[inline(always)]
    fn float<'a>(
        &mut self,
        id: Id,
        frame: &BodyFrame,
        waters: &Waters,
        samples: &mut impl Iterator<Item = (&'a PlacedPiece, &'a Reading)>,
        clock: &Clock,
        push: &mut Option<Push>,
    ) -> Option<ContactSample> {
        let (motion, water) = (self.motion.as_ref()?, waters.settings_in(frame.water));
        let (volume, step) = (self.displacement.volume(), clock.step_seconds() * motion.time_scale);
        let hull =
            (self.boat.is_some() || self.drag.has_hull_forces()).then(|| self.hull_frame(&frame.rotation));
        let ahead = hull.as_ref().map(|hull| hull.ahead);
        let body = Body { motion, rotation: frame.rotation, volume, drag: self.drag, water, ahead, step };
        let mut loads = Loads::NONE;
        let sample = frame.immerse(&body, &self.displacement, samples, &mut loads);

        let propeller = self.boat.as_ref().and_then(|_| samples.next());
        let Some(mass) = motion.mass.as_ref().filter(|_| sample.state.submerged > 0.0) else {
            return Some(sample);
        };
        let (mut added, mut wakes) = (None::<AddedMass>, false);
        if let Some(hull) = &hull {
            let effect = hull.apply(&body, mass, sample.state.flow, &mut loads);
            if let Some((boat, (propeller, reading))) = self.boat.as_ref().zip(propeller) {
                let depth =
                    if propeller.inside { reading.height - frame.pivot.y - propeller.center.y } else { 0.0 };
                wakes = boat.drive((&body, mass), (hull, &effect), depth, sample.state.flow, &mut loads);
                self.anchorage =
                    boat.ride_at_anchor((&body, mass), (hull, frame.pivot), self.anchorage, &mut loads);
            }
            added = (self.drag.added_mass > 0.0).then_some(effect.added);
        }
        if let Ok(index) = waters.flood_loads().binary_search_by_key(&id, |load| load.0)
            && !self.boat.is_some_and(|boat| boat.is_unsinkable)
        {
            let flood = &waters.flood_loads()[index].1;
            loads.add_flood(flood, flood.center + frame.origin, mass.gravity, step);
            wakes |= flood.has_changed;
        }
        wakes |= is_water_moving(
            waters.surface_in(frame.water),
            motion.pose.position.y + self.displacement.radius(),
        ) || (!self.reported && self.reach().is_some_and(|it| waters.has_changed_near(it)));
        *push = if self.reported || wakes {
            self.external_load.solve(id, &body, (&loads, added.as_ref()), clock.tick())
        } else {
            None
        };
        push.iter_mut().for_each(|push| push.keep_awake |= wakes);
        Some(sample)
    }

    pub fn hull_frame(&self, rotation: &Mat3) -> HullFrame {
        HullFrame::new(self.boat.map(|boat| boat.bow), self.displacement.half_size(), rotation)
    }
}

impl Hashable for Floater {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((&self.displacement, self.drag), (self.motion, self.reported)));
        sum.add((self.boat, (&self.contact, &self.external_load)));
        self.parked_pose.iter().for_each(|parked_pose| sum.add(parked_pose));
        self.anchorage.iter().for_each(|anchorage| sum.add(anchorage));
    }
}
