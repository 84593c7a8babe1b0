//! One tick of the compartments: they follow their bodies, water runs, and its weight is summed for each body.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::fitting::Device;
use super::network::{Gap, Side};
use super::settings::{CompartmentKind, Opening, OpeningKind, Pump};
use super::space::Space;
use super::table::{Compartments, FloodLoad, StepBuffers};
use crate::base::{Id, clear_and_reserve};
use crate::geometry::{BodyMotion, Bounds};
use crate::water::Water;

/// A compartment that seems to move faster than this, in m/s, has been put somewhere else.
const FASTEST: f32 = 100.0;
/// The outer water is looked for at an opening, and then this many metres outside it, since walls have a thickness.
const WALLS: [f32; 3] = [0.0, 0.5, 1.5];
/// What is beyond a rim is looked for this many metres outside it and under it.
const RIM_GAP: f32 = 0.06;
/// Bodies take up at most this share of a compartment.
const MOST_DISPLACED: f32 = 0.9;
/// They take up at most this many times what its water does, so a body that sticks out of a basin cannot raise a film without end.
const MOST_RAISED: f32 = 19.0;
/// They count as covering at most this share of the surface.
const MOST_COVERED: f32 = 0.95;

/// The floating bodies, as the compartments meet them.
pub(in crate::water) trait Carriers {
    /// A body's motion, unless that is not known or the body is parked.
    fn motion(&self, body: Id) -> Option<&BodyMotion>;

    /// How fast the water round a body rises, in m/s.
    fn upwelling(&self, body: Id) -> f32;

    /// What bodies take up in a compartment's water, as they lie now, if that stands at the world Y `level`. It gives their wet
    /// volume, their area at the surface, and their whole volume.
    fn displaced(&self, compartment: Id, level: f32) -> Vec3;
}

/// One of the waters around the compartments.
pub(in crate::water) struct OuterWater<'a> {
    pub id: Id,
    pub row: usize,
    pub settings: &'a Water,
    /// The world Y of its level, and one that its waves do not pass there.
    pub level: f32,
    pub crest: f32,
}

/// The waters around the compartments.
pub(in crate::water) trait Outside {
    /// The water that a point is in or over.
    fn at(&self, point: Vec3) -> Option<OuterWater<'_>>;

    /// Gives the heights of the water in a row, without the wake that `body` is making.
    fn heights(&self, row: usize, body: Option<Id>, points: &[Vec2], heights: &mut [f32]);
}

impl Compartments {
    /// `changed` is given the box of each compartment that has come into the world, or has been put somewhere else.
    pub fn step(
        &mut self,
        carriers: &impl Carriers,
        outside: &impl Outside,
        step: f32,
        changed: impl FnMut(Bounds),
    ) {
        let mut buffers = std::mem::take(&mut *self.scratch);
        let gaps =
            self.fittings.len() + self.spaces.iter().map(|(_, space)| space.rim().len()).sum::<usize>();
        clear_and_reserve(&mut buffers.network.gaps, gaps);
        clear_and_reserve(&mut buffers.soundings, gaps);
        clear_and_reserve(&mut buffers.points, gaps);
        clear_and_reserve(&mut buffers.heights, gaps);
        clear_and_reserve(&mut buffers.stirred, self.spaces.len());
        clear_and_reserve(&mut buffers.loads, self.carried.len());
        clear_and_reserve(&mut buffers.is_running, self.spaces.len());

        self.follow_bodies(carriers, step, &mut buffers.is_running, changed);
        self.work_fittings((carriers, outside), step, &mut buffers);
        self.list_rims(outside, &mut buffers);
        self.sound(outside, &mut buffers);
        buffers.network.flow(self.spaces.rows_mut(), step);
        self.tally(&buffers.network.gaps, step);
        self.settle(&mut buffers);
        *self.scratch = buffers;
    }

    fn follow_bodies(
        &mut self,
        carriers: &impl Carriers,
        step: f32,
        is_running: &mut Vec<bool>,
        mut changed: impl FnMut(Bounds),
    ) {
        for row in 0..self.spaces.len() {
            let (id, space) = self.spaces.at_mut(row);
            let motion = space.settings.body.map(|body| carriers.motion(body));
            is_running.push(motion.is_none_or(|motion| motion.is_some()));
            space.flood.inflow = 0.0;
            if !is_running[row] {
                continue;
            }
            let (motion, last) = (motion.flatten(), space.pose.map(|_| (space.center, space.bounds())));
            let pose = motion.map_or(space.settings.pose, |it| it.pose.transform_pose(space.settings.pose));
            let has_moved = space.pose != Some(pose);
            if has_moved {
                space.place(pose);
                match self.places.slot_of(id) {
                    Some(slot) => _ = self.places.update(slot, |()| space.bounds()),
                    None => _ = self.places.set(id, (), space.bounds()),
                }
            }
            let travelled =
                last.map(|(center, _)| (space.center - center) / step).filter(|it| it.length() <= FASTEST);
            if travelled.is_none() {
                last.into_iter().map(|it| it.1).chain([space.bounds()]).for_each(&mut changed);
            }
            let carried = motion.and_then(|it| {
                let arm = space.center - it.pose.transform_point(it.mass?.center);
                Some(it.linear_velocity + it.angular_velocity.cross(arm))
            });
            space.flood.velocity = carried.or(travelled).unwrap_or_default();
            // A body that goes down raises the level, and so displaces more still. That is solved for, or a snug one would swing.
            let Vec3 { x: wet, y: section, z: whole } = carriers.displaced(id, space.head());
            let covered = (section / space.flood.area.max(1.0e-9)).clamp(0.0, MOST_COVERED)
                * f32::from(space.flood.area > 0.0);
            let displaced = (wet + (wet - space.flood.displaced) * covered / (1.0 - covered))
                .clamp(0.0, whole)
                .min(MOST_DISPLACED * space.capacity())
                .min(MOST_RAISED * space.flood.volume as f32);
            space.flood.has_changed |= (displaced - space.flood.displaced).abs() > 1.0e-3 * displaced;
            space.flood.displaced = displaced;
            space.flood.is_pressed |= space.room() < 0.0;
            if last.is_none() {
                space.settle();
            }
        }
        self.places.end_tick();
    }

    /// Runs the pumps, and lists the openings' gaps.
    fn work_fittings(
        &mut self,
        (carriers, outside): (&impl Carriers, &impl Outside),
        step: f32,
        buffers: &mut StepBuffers,
    ) {
        for index in 0..self.fittings.len() {
            let mut fitting = *self.fittings.row(index);
            let (device, (_, body)) = (fitting.device, fitting.device.place());
            let is_stale = self.edits.iter().any(|&(other, area)| {
                other == body && (body.is_some() || area.grown(1.0).overlaps(device.reach()))
            });
            let sides = fitting.sides.filter(|_| !is_stale).unwrap_or_else(|| self.find_sides(&device));
            (fitting.sides, fitting.flow) = (Some(sides), 0.0);
            let rows = sides.map(|side| self.spaces.index_of(side?).filter(|&row| buffers.is_running[row]));
            let motion = body.and_then(|body| carriers.motion(body));
            match (device, rows[0]) {
                (Device::Opening(opening), Some(row))
                    if opening.open * opening.size.element_product() > 0.0 =>
                {
                    let pose = motion.map_or(opening.pose, |it| it.pose.transform_pose(opening.pose));
                    self.list_opening((index, Opening { pose, ..opening }), (row, rows[1]), outside, buffers);
                }
                (Device::Pump(pump), Some(row)) => {
                    let effort = pump.depth.map_or(1.0, |depth| {
                        let water = motion.and_then(|it| Some((it, it.mass?, outside.at(it.pose.position)?)));
                        let Some((motion, mass, water)) = water else { return 0.0 };
                        // The water that a submarine carries, and that which it drags along, about double its mass.
                        let jerk = water.settings.density * mass.gravity.length() * pump.rate.abs()
                            / (2.0 * mass.mass);
                        let rise = water.level - depth - motion.pose.position.y;
                        // The waves carry it up and down, and it does not fight that.
                        let climb = motion.linear_velocity.y - body.map_or(0.0, |it| carriers.upwelling(it));
                        pump.rate.signum() * fitting.ballast_effort(rise, climb, jerk, step)
                    });
                    // In a lock, what a boat pumps overboard goes to the lock.
                    let (own, is_overboard) =
                        (self.spaces.row(row), body.is_some() && (pump.rate > 0.0 || pump.depth.is_some()));
                    let is_around = |other: usize, space: &Space| {
                        space.can_flood()
                            && buffers.is_running[other]
                            && space.settings.body != body
                            && space.capacity() > own.capacity()
                    };
                    let outlet =
                        rows[1].or_else(|| is_overboard.then(|| self.row_at(own.center, is_around))?);
                    fitting.flow =
                        self.run_pump(&Pump { rate: effort * pump.rate, ..pump }, (row, outlet), step);
                }
                _ => {}
            }
            fitting.climb =
                fitting.climb.filter(|_| matches!(device, Device::Pump(Pump { depth: Some(_), .. })));
            *self.fittings.at_mut(index).1 = fitting;
        }
        self.edits.clear();
    }

    /// Gives what a pump has let into its own compartment, in m³/s.
    fn run_pump(&mut self, pump: &Pump, (row, outlet): (usize, Option<usize>), step: f32) -> f32 {
        let spaces = self.spaces.rows_mut();
        let [from, to] = if pump.rate > 0.0 { [Some(row), outlet] } else { [outlet, Some(row)] };
        let wanted = f64::from(pump.rate.abs()) * f64::from(step);
        let drawn = from.map_or(wanted, |from| wanted.min(spaces[from].flood.volume));
        let moved = to.map_or(drawn, |to| spaces[to].pour(drawn));
        from.into_iter().for_each(|from| _ = spaces[from].pour(-moved));
        let rate = moved as f32 / step;
        from.into_iter().for_each(|from| spaces[from].flood.inflow -= rate);
        to.into_iter().for_each(|to| spaces[to].flood.inflow += rate);
        -rate * pump.rate.signum()
    }

    /// `opening` has its pose in the world.
    fn list_opening(
        &self,
        (index, opening): (usize, Opening),
        (row, other): (usize, Option<usize>),
        outside: &impl Outside,
        buffers: &mut StepBuffers,
    ) {
        let (Opening { size, pose, .. }, basis) = (opening, opening.pose.basis());
        let height = match opening.kind {
            OpeningKind::Hole => size.y,
            OpeningKind::Door => size.x * basis.x_axis.y.abs() + size.y * basis.y_axis.y.abs(),
            OpeningKind::Hatch => size.x * basis.x_axis.y.abs() + size.y * basis.z_axis.y.abs(),
        };
        // Shallow water pours into a level hatch over its four sides, as it would through a slit that is as long as those.
        let (area, sill) = (size.element_product(), pose.position.y - 0.5 * height);
        let height = height.max(area / (2.0 * size.element_sum()));
        let gap = Gap {
            row,
            beyond: other.map_or(Side::Outside(f32::MIN), Side::Inside),
            width: opening.open * area / height,
            edges: [sill, sill + height],
            fitting: Some(index),
            passed: 0.0,
        };
        if other.is_some() {
            return buffers.network.gaps.push(gap);
        }
        let (space, body) = (self.spaces.row(row), opening.body);
        let outward = || space.basis * space.interior.distance(space.local(pose.position)).1;
        let points = WALLS
            .into_iter()
            .map(|wall| pose.position + if wall > 0.0 { outward() * wall } else { Vec3::ZERO });
        self.list_gap(gap, points, |other| body.is_none() || other.settings.body != body, outside, buffers);
    }

    fn list_rims(&self, outside: &impl Outside, buffers: &mut StepBuffers) {
        for (row, (_, space)) in self.spaces.iter().enumerate() {
            for stretch in space.rim().iter().filter(|_| space.pose.is_some()) {
                if buffers.is_running[row] {
                    let edges = [space.world(stretch.middle).y, f32::MAX];
                    let gap = Gap {
                        row,
                        beyond: Side::Outside(f32::MIN),
                        width: stretch.length,
                        edges,
                        fitting: None,
                        passed: 0.0,
                    };
                    let point = space.world(stretch.middle + (stretch.outward - Vec3::Y) * RIM_GAP);
                    let counts =
                        |other: &Space| other.can_flood() || other.settings.body != space.settings.body;
                    self.list_gap(gap, [point].into_iter(), counts, outside, buffers);
                }
            }
        }
    }

    /// Lists a gap that leads to whatever is at the first of some points that has anything: a compartment that `counts`, or a water.
    fn list_gap(
        &self,
        mut gap: Gap,
        points: impl Iterator<Item = Vec3>,
        counts: impl Fn(&Space) -> bool,
        outside: &impl Outside,
        buffers: &mut StepBuffers,
    ) {
        for point in points {
            if let Some(row) = self.row_at(point, |row, space| row != gap.row && counts(space)) {
                if self.spaces.row(row).can_flood() && buffers.is_running[row] {
                    gap.beyond = Side::Inside(row);
                }
                break;
            }
            if let Some(water) = outside.at(point) {
                if water.crest > gap.edges[0] {
                    let body = self.spaces.row(gap.row).settings.body;
                    buffers.soundings.push((buffers.network.gaps.len(), water.row, body));
                    buffers.points.push(point.xz());
                }
                break;
            }
        }
        buffers.network.gaps.push(gap);
    }

    /// Reads the waves at the gaps that they may reach, in batches.
    fn sound(&mut self, outside: &impl Outside, buffers: &mut StepBuffers) {
        let StepBuffers { network, soundings, points, heights, is_running, .. } = buffers;
        heights.resize(points.len(), 0.0);
        let mut first = 0;
        for batch in soundings.chunk_by(|a, b| (a.1, a.2) == (b.1, b.2)) {
            let span = first..first + batch.len();
            outside.heights(batch[0].1, batch[0].2, &points[span.clone()], &mut heights[span]);
            first += batch.len();
        }
        self.spaces
            .rows_mut()
            .iter_mut()
            .zip(&*is_running)
            .for_each(|(space, is_running)| space.flood.is_drowned &= !is_running);
        for ((&(index, ..), point), &height) in soundings.iter().zip(&*points).zip(&*heights) {
            let gap = &mut network.gaps[index];
            gap.beyond = Side::Outside(height);
            let space = self.spaces.at_mut(gap.row).1;
            // The first water that comes in says what the water inside is like.
            if space.water().is_none()
                && let Some(water) = outside.at(Vec3::new(point.x, height, point.y))
            {
                let flood = &mut space.flood;
                (flood.source, flood.density, flood.visibility) =
                    (Some(water.id), water.settings.density, water.settings.visibility);
            }
        }
    }

    /// Notes what has passed each gap.
    fn tally(&mut self, gaps: &[Gap], step: f32) {
        let spaces = self.spaces.rows_mut();
        for gap in gaps {
            let flow = gap.passed / step;
            gap.fitting.into_iter().for_each(|index| self.fittings.at_mut(index).1.flow = flow);
            spaces[gap.row].flood.inflow += flow;
            let level = match gap.beyond {
                Side::Outside(level) => level,
                Side::Inside(other) => {
                    spaces[other].flood.inflow -= flow;
                    let [from, to] = if flow > 0.0 { [other, gap.row] } else { [gap.row, other] };
                    if flow != 0.0 && spaces[to].flood.source.is_none() {
                        let (given, flood) = (spaces[from].flood, &mut spaces[to].flood);
                        (flood.source, flood.density, flood.visibility) =
                            (given.source, given.density, given.visibility);
                    }
                    spaces[other].level().unwrap_or(f32::MIN)
                }
            };
            let space = &mut spaces[gap.row];
            space.flood.is_drowned |= level > space.center.y + space.span[1];
        }
    }

    /// Levels each compartment's water, and sums the weights on each body.
    fn settle(&mut self, buffers: &mut StepBuffers) {
        for row in (0..self.spaces.len()).filter(|&row| buffers.is_running[row]) {
            let (id, space) = self.spaces.at_mut(row);
            if space.can_flood() {
                space.settle();
                buffers.stirred.extend(space.take_stir().then_some(id));
            }
        }
        for carried in self.carried.chunk_by(|a, b| a.0 == b.0) {
            let (mut load, mut origin) =
                (FloodLoad { mass: 0.0, center: Vec3::ZERO, spread: 0.0, has_changed: false }, None);
            for row in carried
                .iter()
                .filter_map(|it| self.spaces.index_of(it.1))
                .filter(|&row| buffers.is_running[row])
            {
                let space = self.spaces.row(row);
                load.has_changed |= space.flood.has_changed;
                if let Some(pose) = space.pose.filter(|_| space.flood.volume > 0.0) {
                    // What floats in the water weighs on the compartment as the water that it displaces would.
                    let mass = space.flood.density
                        * (space.flood.volume as f32 + space.flood.displaced).min(space.capacity());
                    let origin = *origin
                        .get_or_insert_with(|| pose.transform_point(space.settings.pose.inverse().position));
                    let arm = space.center - origin + space.flood.center;
                    load.mass += mass;
                    load.center += arm * mass;
                    load.spread += arm.length_squared() * mass;
                }
            }
            if load.mass > 0.0 {
                load.center /= load.mass;
                load.spread = (load.spread / load.mass - load.center.length_squared()).max(0.0);
            }
            buffers.loads.extend((load.mass > 0.0 || load.has_changed).then_some((carried[0].0, load)));
        }
        let running = self.spaces.rows_mut().iter_mut().zip(&buffers.is_running).filter(|it| *it.1);
        running.for_each(|(space, _)| space.flood.has_changed = false);
    }
}

impl Space {
    fn rim(&self) -> &[super::interior::RimStretch] {
        if self.settings.kind == CompartmentKind::Open { &self.interior.rim } else { &[] }
    }
}
