//! The blood that has landed. Each cell of each solid runs the fold over its own pools.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::fold::Placement;
use super::mark::Mark;
use super::plot::{CELL, CLEARANCE, END, Plot};
use super::{BloodSettings, Pool, Stain};
use crate::base::clone_in_place;
use crate::base::{MAX_SAVED_DISTANCE, Result, check_count, check_range, check_vector, require};
use crate::geometry::{Bounds, Solids};
use crate::math::{Checksum, Hashable, Pose};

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
        // The order of the spreading marks is part of the digest, so the saved list is set aside while the marks are
        // relinked.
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

impl Hashable for Marks {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(([self.capacity, self.list.len()], self.digest));
    }
}
