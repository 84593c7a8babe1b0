//! The blood that has landed. Each cell of each solid runs the fold over its own pools.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::fold::Placement;
use super::{BloodSettings, Pool, Stain};
use crate::base::clone_in_place;
use crate::base::{Id, MAX_SAVED_DISTANCE, Result, check_count, check_range, check_vector, require};
use crate::geometry::{Bounds, SolidFilter, Solids, Stops};
use crate::math::{Checksum, Hashable, Pose};

/// The side of a cell, in metres. A full list of pools covers one, so even then hardly a stain is out of reach.
const CELL: f32 = 2.0;
/// A line along a surface is tried this far off it, in metres.
pub(super) const CLEARANCE: f32 = 0.015;
/// Two surfaces are one if the cosine between them is over this.
pub(super) const SAME_FACING: f32 = 0.9;
/// However it struck, a mark is at least this wide for its length.
const LEAST_ASPECT: f32 = 0.12;
const END: u32 = u32::MAX;

/// A pool with the shape of its first stain, or a streak. Its points and directions are in its [`Plot`]'s frame.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mark {
    /// Its state in the fold. It leaves the spread steps once they no longer change its radius, and its age stops there.
    pub pool: Pool,
    /// The normal of the surface that it lies on.
    pub normal: Vec3,
    /// The way that its first stain was going, or that it runs.
    pub along: Vec3,
    /// The greatest radius that it has had, in metres.
    pub extent: f32,
    /// Its first stain's radius, in metres, and its aspect.
    pub first: [f32; 2],
    /// A streak has run this many metres from its centre.
    pub streak: Option<f32>,
    /// The game time from which it dries. A stain that joins it moves this by its share of the pool.
    pub wet_since: f64,
    /// The game time at which its freshest blood was shed, in seconds.
    pub shed: f64,
    /// Marks are numbered as they are made.
    pub number: u64,
    /// Its place among the [`plots`](super::Blood::plots).
    pub plot: u32,
    #[serde(skip)]
    next: u32,
    is_spreading: bool,
}

impl Mark {
    /// Half its length and half its width, in metres, apart from any streak. It grows rounder as it fills.
    pub fn half_size(&self) -> [f32; 2] {
        let ([first, _], length) = (self.first, self.first_length());
        let gained = (self.extent * self.extent - first * first).max(0.0);
        [length, first * first / length].map(|half| (half * half + gained).sqrt())
    }

    /// Half the length of its first stain, in metres.
    #[doc(hidden)]
    pub fn first_length(&self) -> f32 {
        self.first[0] / self.first[1].max(LEAST_ASPECT).sqrt()
    }

    /// At a game time: how wet it is, and how much of it has not faded. Each goes from 1 to 0.
    pub fn state(&self, seconds: f64, settings: &BloodSettings) -> [f32; 2] {
        let (age, drying) = ((seconds - self.wet_since) as f32, settings.drying_time(self.extent));
        [age / drying, (age - drying - settings.lasting_seconds) / settings.fading_seconds]
            .map(|gone| (1.0 - gone).clamp(0.0, 1.0))
    }

    /// The point of its streak, or else its centre, that is nearest to a point.
    pub(super) fn closest_point(&self, point: Vec3) -> Vec3 {
        let along = (point - self.pool.center).dot(self.along);
        self.pool.center + self.along * along.clamp(0.0, self.streak.unwrap_or(0.0))
    }

    /// Whether a point of a surface with this normal lies on the same face as the mark.
    fn is_coplanar(&self, point: Vec3, normal: Vec3) -> bool {
        let offset = point - self.pool.center;
        self.normal.dot(normal) > SAME_FACING && offset.dot(self.normal).abs() < 0.005 + 0.1 * offset.length()
    }

    fn bounds(&self) -> Bounds {
        let end = self.pool.center + self.along * self.streak.unwrap_or(0.0);
        Bounds::of(&[self.pool.center, end]).grown(self.half_size()[0])
    }
}

/// One cell of a solid or of the ground plane, with the marks in it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plot {
    /// `None` is the ground plane.
    pub solid: Option<Id>,
    /// Where its frame was at the last step.
    pub pose: Pose,
    /// Whether its solid is a part of an actor.
    pub(super) is_worn: bool,
    cell: [i64; 3],
    /// The box around its marks, in its frame.
    bounds: Bounds,
    /// The first and last of its marks, which form a linked list.
    #[serde(skip)]
    ends: [u32; 2],
}

impl Plot {
    /// Where its frame lies in its solid's, which is turned the same way.
    pub fn corner(&self) -> Vec3 {
        Vec3::from(self.cell.map(|cell| cell as f32 * CELL))
    }

    /// How far its marks reach from its frame's origin, in metres.
    pub fn reach(&self) -> f32 {
        self.bounds.low.abs().max(self.bounds.high.abs()).length()
    }

    /// Whether it holds no marks, and waits to be used again.
    pub fn is_empty(&self) -> bool {
        self.ends[0] == END
    }

    /// Moves the plot's pose to where its solid is, and says whether that solid still exists.
    fn follow(&mut self, solids: &Solids, origin: DVec3) -> bool {
        self.pose = match self.solid.map(|id| solids.get(id)) {
            None => Pose::at(
                (DVec3::from(self.cell.map(|cell| cell as f64)) * f64::from(CELL) - origin).as_vec3(),
            ),
            Some(Ok(solid)) => {
                self.is_worn = solid.owner.is_some();
                Pose::new(solid.pose.transform_point(self.corner()), solid.pose.rotation)
            }
            Some(Err(_)) => return false,
        };
        true
    }

    pub(super) fn inside(&self, point: Vec3) -> Vec3 {
        self.pose.basis().mul_transpose_vec3(point - self.pose.position)
    }

    /// Whether a solid that is no actor stands between a point of a mark and a point of the world.
    pub(super) fn is_occluded(&self, mark: &Mark, spot: Vec3, point: Vec3, solids: &Solids) -> bool {
        let from = self.pose.transform_point(spot + mark.normal * CLEARANCE);
        solids.unowned_separates(from, point, &SolidFilter::new(Stops::BLOOD))
    }
}

/// Blood on its way to becoming a mark.
#[derive(Clone, Copy, Debug)]
pub(super) struct Landing {
    pub stain: Stain,
    /// When it landed, and when it was shed.
    pub times: [f64; 2],
    /// Whether it was thrown, and did not drip.
    pub is_spray: bool,
    /// Whether it can start a streak. Blood that has run and come to rest cannot.
    pub may_run: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Marks {
    /// The marks, the oldest first.
    pub list: Vec<Mark>,
    pub plots: Vec<Plot>,
    /// The plots in use, in the order of their solids and cells, and those that are not.
    #[serde(skip)]
    order: Vec<u32>,
    #[serde(skip)]
    free: Vec<u32>,
    /// The marks whose radii still change.
    spreading: Vec<u32>,
    pub capacity: usize,
    made: u64,
    pub dropped: u64,
    #[serde(skip)]
    pub origin: DVec3,
    /// The checksum of the solids when the plots' poses were last taken from them.
    followed: Checksum,
    /// A hash of every change so far, so that a checksum need not visit the marks.
    pub digest: Checksum,
}

clone_in_place!(Marks {
    list,
    plots,
    order,
    free,
    spreading,
    capacity,
    made,
    dropped,
    origin,
    followed,
    digest
});

impl Marks {
    pub fn new(capacity: usize) -> Self {
        let (list, plots, order, free, spreading) = Default::default();
        let (made, dropped, origin, followed, digest) = Default::default();
        Self { list, plots, order, free, spreading, capacity, made, dropped, origin, followed, digest }
    }

    /// Checks marks from a save, and links them again.
    pub fn into_live(mut self, origin: DVec3) -> Result<Self> {
        check_count("max_marks", self.capacity, self.list.len().max(self.plots.len())..=1 << 20)?;
        require(
            "marks",
            self.list.is_sorted_by(|a, b| a.number < b.number) && self.made.max(self.dropped) < 1 << 62,
        )?;
        for mark in &self.list {
            require("marks", (mark.plot as usize) < self.plots.len() && mark.number <= self.made)?;
            let sizes = [
                mark.pool.wetted,
                mark.pool.radius,
                mark.extent,
                mark.first[0],
                mark.first[1],
                mark.streak.unwrap_or(0.0),
            ];
            sizes.into_iter().try_for_each(|size| check_range("mark", size, 0.0..=1.0e15))?;
            [mark.pool.center, mark.normal, mark.along]
                .into_iter()
                .try_for_each(|it| check_vector("mark", it, MAX_SAVED_DISTANCE))?;
        }
        self.plots.iter_mut().for_each(|plot| plot.ends = [END; 2]);
        // Their order is in the digest.
        let spreading = std::mem::take(&mut self.spreading);
        (0..self.list.len()).for_each(|index| self.link(index));
        let mut sorted = spreading.clone();
        sorted.sort_unstable();
        require("marks", sorted == self.spreading)?;
        (self.free, self.order) =
            (0..self.plots.len() as u32).partition(|&slot| self.plots[slot as usize].is_empty());
        self.order
            .sort_unstable_by_key(|&slot| (self.plots[slot as usize].solid, self.plots[slot as usize].cell));
        // The ground plane's plots keep their places in the world, wherever the origin goes.
        for Pose { position, rotation } in self.order.iter().map(|&slot| self.plots[slot as usize].pose) {
            check_vector("plot", position, 4.0e15).and(Pose::new(Vec3::ZERO, rotation).check())?;
        }
        Ok(Self { spreading, origin, ..self })
    }

    pub fn preallocate(&mut self) {
        let most = self.capacity.min(1 << 14);
        self.list.reserve_exact(most.saturating_sub(self.list.len()));
        self.plots.reserve_exact(most.saturating_sub(self.plots.len()));
        for list in [&mut self.order, &mut self.free, &mut self.spreading] {
            list.reserve_exact(most.saturating_sub(list.len()));
        }
    }

    fn of(&self, plot: &Plot) -> impl Iterator<Item = (usize, &Mark)> {
        let mark = |index: u32| Some((index as usize, self.list.get(index as usize)?));
        std::iter::successors(mark(plot.ends[0]), move |(_, last)| mark(last.next))
    }

    /// Gives each mark that may come within `reach` of a point, with its plot and that point in the plot's frame.
    pub fn near(&self, point: Vec3, reach: f32) -> impl Iterator<Item = (&Plot, Vec3, &Mark)> {
        let plots = self.order.iter().map(|&slot| &self.plots[slot as usize]).filter_map(move |plot| {
            let widest = plot.bounds.low.abs().max(plot.bounds.high.abs()).element_sum() + reach;
            let inside =
                (plot.pose.position.distance_squared(point) < widest * widest).then(|| plot.inside(point))?;
            (inside.clamp(plot.bounds.low, plot.bounds.high).distance(inside) <= reach)
                .then_some((plot, inside))
        });
        plots.flat_map(|(plot, inside)| self.of(plot).map(move |(_, mark)| (plot, inside, mark)))
    }

    /// Gives a stain's plot, and its place in `order`. A plot that is new comes with the place that it would take.
    fn plot_of(&self, stain: &Stain, solids: &Solids) -> (Plot, Result<usize, usize>) {
        let place = match stain.solid.and_then(|id| solids.get(id).ok()) {
            Some(solid) => solid.pose.inverse().transform_point(stain.position).as_dvec3(),
            None => stain.position.as_dvec3() + self.origin,
        };
        // Surfaces tend to lie at round numbers, so the cells are offset to keep their sides off those.
        let cell = place.to_array().map(|place| libm::floor(place / f64::from(CELL) + 0.37) as i64);
        let key = |&slot: &u32| (self.plots[slot as usize].solid, self.plots[slot as usize].cell);
        let found = self.order.binary_search_by_key(&(stain.solid, cell), key);
        let plot = found.map(|place| self.plots[self.order[place] as usize]).unwrap_or_else(|_| {
            let mut plot = Plot {
                solid: stain.solid,
                pose: Pose::IDENTITY,
                is_worn: false,
                cell,
                bounds: Bounds::EMPTY,
                ends: [END; 2],
            };
            plot.follow(solids, self.origin);
            plot
        });
        (plot, found)
    }

    /// Folds a stain into the pools of its plot. It can join one that is still wet, lies on the same face, and has no
    /// wall between it and the stain.
    pub fn absorb(&mut self, landing: Landing, solids: &Solids, settings: &BloodSettings) {
        let Landing { stain, times: [now, _], is_spray, .. } = landing;
        let (plot, _) = self.plot_of(&stain, solids);
        let (point, normal) =
            (plot.inside(stain.position), plot.pose.basis().mul_transpose_vec3(stain.normal));
        let is_wet = |mark: &Mark| mark.streak.is_none() && mark.state(now, settings)[0] > 0.0;
        let is_full = !self.has_room(is_spray)
            || self.of(&plot).filter(|(_, mark)| is_wet(mark)).count() >= settings.pools.max_pools;
        let can_join = |mark: &Mark| {
            let above_stain = stain.position + stain.normal * CLEARANCE;
            is_wet(mark)
                && mark.is_coplanar(point, normal)
                && !plot.is_occluded(mark, mark.pool.center, above_stain, solids)
        };
        let first_within = |reach| {
            let found = self.of(&plot).find(|(_, mark)| mark.pool.reaches(point, reach) && can_join(mark));
            found.map(|(index, _)| index)
        };
        match settings.pools.place(is_full, first_within) {
            Placement::Join(index) => self.join(index, landing),
            Placement::Start => _ = self.add(landing, None, solids),
            Placement::Drop => self.dropped += 1,
        }
    }

    /// Adds a stain to a mark, which dries later by the stain's share of it and spreads again.
    fn join(&mut self, index: usize, Landing { stain, times: [now, shed], .. }: Landing) {
        let mark = &mut self.list[index];
        mark.pool.take(&stain);
        let share = (3.0 * stain.radius * stain.radius / mark.pool.wetted).min(1.0);
        mark.wet_since += (now - mark.wet_since).max(0.0) * f64::from(share);
        mark.shed = mark.shed.max(shed);
        if !std::mem::replace(&mut mark.is_spreading, true) {
            self.spreading.push(index as u32);
        }
        self.note(index);
    }

    fn has_room(&self, is_spray: bool) -> bool {
        self.list.len() < super::room_for(self.capacity, is_spray)
    }

    /// Makes a mark if there is room, and gives its number.
    pub fn add(&mut self, landing: Landing, streak: Option<f32>, solids: &Solids) -> Option<u64> {
        let Landing { stain, times: [wet_since, shed], is_spray, .. } = landing;
        if !self.has_room(is_spray) {
            self.dropped += 1;
            return None;
        }
        let (plot, found) = self.plot_of(&stain, solids);
        let slot = found.map(|place| self.order[place]).unwrap_or_else(|place| {
            let slot = self.free.pop().unwrap_or_else(|| {
                self.plots.push(plot);
                self.plots.len() as u32 - 1
            });
            self.plots[slot as usize] = plot;
            self.order.insert(place, slot);
            slot
        });
        self.made += 1;
        let [normal, along] =
            [stain.normal, stain.along].map(|way| plot.pose.basis().mul_transpose_vec3(way));
        self.list.push(Mark {
            pool: Pool::new(plot.inside(stain.position), &stain),
            normal,
            along,
            extent: stain.radius,
            first: [stain.radius, stain.aspect],
            streak,
            wet_since,
            shed,
            number: self.made,
            plot: slot,
            next: END,
            is_spreading: streak.is_none(),
        });
        self.digest.add((stain.solid, plot.cell.map(|cell| cell as u64)));
        self.link(self.list.len() - 1);
        self.note(self.list.len() - 1);
        Some(self.made)
    }

    fn link(&mut self, index: usize) {
        let (mark, new) = (&mut self.list[index], index as u32);
        let (plot, is_spreading) = (&mut self.plots[mark.plot as usize], mark.is_spreading);
        mark.next = END;
        match self.list.get_mut(std::mem::replace(&mut plot.ends[1], new) as usize) {
            Some(last) => last.next = new,
            None => plot.ends[0] = new,
        }
        if is_spreading {
            self.spreading.push(new);
        }
    }

    /// Enters a change to a mark in its plot's bounds and in the digest.
    fn note(&mut self, index: usize) {
        let mark = &self.list[index];
        let plot = &mut self.plots[mark.plot as usize];
        plot.bounds = plot.bounds.union(mark.bounds());
        self.digest.add(mark);
    }

    /// Lengthens a streak to a point, and says whether it could: it must still exist, and lead there.
    pub fn extend_streak(&mut self, number: u64, to: Vec3) -> bool {
        let Ok(index) = self.list.binary_search_by_key(&number, |mark| mark.number) else { return false };
        let mark = &mut self.list[index];
        let offset = self.plots[mark.plot as usize].inside(to) - mark.pool.center;
        let length = offset.dot(mark.along);
        let leads_there =
            Some(length) > mark.streak && offset.distance(mark.along * length) < 0.5 * CLEARANCE;
        if leads_there {
            mark.streak = Some(length);
            self.note(index);
        }
        leads_there
    }

    pub fn spread(&mut self, steps: u64, settings: &BloodSettings) {
        let Self { list, plots, spreading, digest, .. } = self;
        spreading.retain(|&index| {
            let mark = &mut list[index as usize];
            let extent = mark.extent;
            for _ in 0..steps {
                if mark.is_spreading {
                    let before = mark.pool.radius;
                    settings.pools.spread_one(&mut mark.pool);
                    (mark.extent, mark.is_spreading) =
                        (mark.extent.max(mark.pool.radius), mark.pool.radius != before);
                }
            }
            if mark.extent > extent {
                plots[mark.plot as usize].bounds = plots[mark.plot as usize].bounds.union(mark.bounds());
            }
            digest.add(mark.pool.radius);
            mark.is_spreading
        });
    }

    /// Moves the plots with their solids, and drops the marks of those that have gone.
    pub fn follow(&mut self, solids: &Solids) {
        if std::mem::replace(&mut self.followed, solids.checksum()) != self.followed {
            let mut all_there = true;
            for &slot in &self.order {
                all_there &= self.plots[slot as usize].follow(solids, self.origin);
            }
            if !all_there {
                self.retain(|plot, _| plot.solid.is_none_or(|id| solids.get(id).is_ok()));
            }
        }
    }

    /// Removes the marks that `keep` turns down, and gives how many those were.
    pub fn retain(&mut self, keep: impl Fn(&Plot, &Mark) -> bool) -> usize {
        let before = self.list.len();
        let Self { list, plots, digest, .. } = self;
        list.retain(|mark| {
            keep(&plots[mark.plot as usize], mark) || {
                digest.add(mark.number);
                false
            }
        });
        if self.list.len() < before {
            self.spreading.clear();
            self.plots.iter_mut().for_each(|plot| plot.ends = [END; 2]);
            (0..self.list.len()).for_each(|index| self.link(index));
            self.free.extend(self.order.extract_if(.., |slot| self.plots[*slot as usize].is_empty()));
        }
        before - self.list.len()
    }

    pub fn shift_origin(&mut self, origin: DVec3, solids: &Solids) {
        self.origin = origin;
        self.plots.iter_mut().for_each(|plot| _ = plot.follow(solids, origin));
    }
}

impl Hashable for Mark {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((self.pool, [self.normal, self.along]), (self.first, self.streak)));
        sum.add(([self.wet_since, self.shed], self.number));
    }
}

impl Hashable for Marks {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(([self.capacity, self.list.len()], self.digest));
    }
}
