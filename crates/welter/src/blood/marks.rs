//! The blood that has landed. Each cell of each solid runs the fold over its own pools.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::fold::Placement;
use super::mark::Mark;
use super::plot::{CLEARANCE, END, Plot};
use super::plots::Plots;
use super::{BloodSettings, Pool, Stain};
use crate::base::clone_in_place;
use crate::base::{
    Id, MAX_SAVED_DISTANCE, Result, Scratch, TrackedVec, check_count, check_range, check_vector, require,
};
use crate::geometry::{Bounds, Crowds, Solids, count_test, kept_of, sort_sparing};
use crate::math::{Checksum, Hashable};

/// A mark is the last to fade early until this many seconds after it landed.
const FRESH_SECONDS: f64 = 10.0;

/// Makes a test for `retain`, which says of each item of a list in turn whether it stays. `gone` has the others' indices, in order.
pub(super) fn all_but(gone: &[u32]) -> impl FnMut() -> bool {
    let (mut index, mut gone) = (0.., gone.iter().copied().peekable());
    move || index.next().is_some_and(|index| gone.next_if_eq(&index).is_none())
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

#[derive(Debug, Default)]
pub(super) struct Marks {
    /// The marks, the oldest first.
    pub list: TrackedVec<Mark>,
    pub plots: Plots,
    /// The marks whose radii still change.
    spreading: Vec<u32>,
    pub capacity: usize,
    made: u64,
    pub dropped: u64,
    /// How many marks have faded early to make room.
    pub evicted: u64,
    /// A hash of every change so far, so that a checksum need not visit the marks.
    pub digest: Checksum,
    /// The game time at the end of the step under way.
    pub now: f64,
    crowds: Scratch<Crowds>,
    lost_solids: Scratch<Vec<Id>>,
}

clone_in_place!(Marks {
    list,
    plots,
    spreading,
    capacity,
    made,
    dropped,
    evicted,
    digest,
    now,
    crowds,
    lost_solids
});

#[derive(Serialize, Deserialize)]
pub(super) struct SavedMarks {
    list: Vec<Mark>,
    plots: Vec<Plot>,
    spreading: Vec<u32>,
    capacity: usize,
    made: u64,
    dropped: u64,
    #[serde(default)]
    evicted: u64,
    followed: Checksum,
    digest: Checksum,
}

impl Marks {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, ..Self::default() }
    }

    pub fn saved(&self) -> SavedMarks {
        let Self { capacity, made, dropped, evicted, digest, .. } = *self;
        let (list, spreading) = (self.list.to_vec(), self.spreading.clone());
        let (plots, followed) = (self.plots.list.to_vec(), self.plots.followed);
        SavedMarks { list, plots, spreading, capacity, made, dropped, evicted, followed, digest }
    }

    pub fn from_saved(saved: SavedMarks, origin: DVec3) -> Result<Self> {
        let SavedMarks { list, plots, spreading, capacity, made, dropped, evicted, followed, digest } = saved;
        let mut marks = Self {
            list: list.into(),
            spreading,
            capacity,
            made,
            dropped,
            evicted,
            digest,
            ..Self::default()
        };
        (marks.plots.list, marks.plots.followed, marks.plots.origin) = (plots.into(), followed, origin);
        marks.check_and_link().map(|()| marks)
    }

    fn check_and_link(&mut self) -> Result<()> {
        check_count("max_marks", self.capacity, self.list.len().max(self.plots.list.len())..=1 << 20)?;
        let counts = self.made.max(self.dropped).max(self.evicted);
        require("marks", self.list.is_sorted_by(|a, b| a.number < b.number) && counts < 1 << 62)?;
        for mark in &*self.list {
            require("marks", (mark.plot as usize) < self.plots.list.len() && mark.number <= self.made)?;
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
        self.plots.list.edit_all().iter_mut().for_each(|plot| plot.ends = [END; 2]);
        // The order of the spreading marks is part of the digest, so the saved list is set aside while the marks are
        // relinked.
        let spreading = std::mem::take(&mut self.spreading);
        (0..self.list.len()).for_each(|index| self.link(index));
        let mut sorted = spreading.clone();
        sorted.sort_unstable();
        require("marks", sorted == self.spreading)?;
        self.spreading = spreading;
        self.plots.index_saved()
    }

    pub fn preallocate(&mut self) {
        let most = self.capacity.min(1 << 14);
        self.list.reserve_total(most);
        self.spreading.reserve_exact(most.saturating_sub(self.spreading.len()));
        self.lost_solids.reserve(64);
        self.plots.preallocate(most);
    }

    fn of(&self, plot: &Plot) -> impl Iterator<Item = (usize, &Mark)> {
        let mark = |index: u32| Some((index as usize, self.list.get(index as usize)?));
        std::iter::successors(mark(plot.ends[0]), move |(_, last)| mark(last.next))
    }

    /// Visits each mark that may come within `reach` of a point, with its plot and that point in the plot's frame.
    pub fn visit_near(&self, point: Vec3, reach: f32, mut visit: impl FnMut(&Plot, Vec3, &Mark)) {
        self.plots.visit_first_marks(Bounds::around(point, Vec3::splat(reach)), |first| {
            let plot = &self.plots.list[self.list[first as usize].plot as usize];
            count_test(point);
            let inside = plot.inside(point);
            if inside.max(plot.bounds.low).min(plot.bounds.high).distance(inside) <= reach {
                self.of(plot).for_each(|(_, mark)| visit(plot, inside, mark));
            }
        });
    }

    /// Removes the marks in a box that `picks` gives true for, and gives how many. It asks about the oldest first, and about
    /// some that are outside the box. `found` is working memory.
    pub fn remove_within(
        &mut self,
        area: Bounds,
        found: &mut Vec<u32>,
        mut picks: impl FnMut(&Plot, &Mark) -> bool,
    ) -> usize {
        found.clear();
        self.plots.visit_near(area, |plot| {
            let is_near = |(_, mark): &(usize, &Mark)| {
                mark.bounds().mapped(&plot.pose.basis(), plot.pose.position).overlaps(area)
            };
            found.extend(self.of(plot).filter(is_near).map(|(index, _)| index as u32));
        });
        found.sort_unstable();
        found.retain(|&index| {
            let mark = &self.list[index as usize];
            picks(&self.plots.list[mark.plot as usize], mark)
        });
        if !found.is_empty() {
            let mut stays = all_but(found);
            self.retain(|_, _| stays());
        }
        found.len()
    }

    /// Folds a stain into the pools of its plot. It can join one that is still wet, lies on the same face, and has no
    /// wall between it and the stain.
    pub fn absorb(&mut self, landing: Landing, solids: &Solids, settings: &BloodSettings) {
        let Landing { stain, times: [now, _], .. } = landing;
        let (plot, _) = self.plots.of(&stain, solids);
        let (point, normal) =
            (plot.inside(stain.position), plot.pose.basis().mul_transpose_vec3(stain.normal));
        let is_wet = |mark: &Mark| mark.streak.is_none() && mark.state(now, settings)[0] > 0.0;
        let is_full = self.of(&plot).filter(|(_, mark)| is_wet(mark)).count() >= settings.pools.max_pools;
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
            Placement::Start => _ = self.add(landing, None, solids, settings),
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

    /// Has marks fade early in the regions that have most. Old and small ones go first, and then the newest of each plot, so
    /// that a trail gets sparser and does not break. Fresh ones go last, but never take a region's whole share.
    fn make_room(&mut self, settings: &BloodSettings) {
        let (plots, now, mut crowds) = (&self.plots.list, self.now, std::mem::take(&mut *self.crowds));
        let place = |mark: &Mark| plots[mark.plot as usize].pose.position;
        let worth = |index: usize, mark: &Mark| {
            let ([wet, left], is_newest) =
                (mark.state(now, settings), plots[mark.plot as usize].ends[1] == index as u32);
            let size = mark.extent * (1.0 + wet) * left;
            2.0 * f32::from(now - mark.wet_since < FRESH_SECONDS)
                + f32::from(is_newest && left > 0.0)
                + size / (1.0 + size)
        };
        crowds.visit(self.list.iter().map(place), kept_of(self.capacity), |crowd, surplus, is_removed| {
            crowd.iter_mut().for_each(|member| member.rank = worth(member.index, &self.list[member.index]));
            sort_sparing(crowd, crowd.len() - surplus, 1.0..2.0);
            crowd[..surplus].iter().for_each(|member| is_removed[member.index] = true);
        });
        let mut index = 0..;
        self.evicted +=
            self.retain(|_, _| index.next().is_some_and(|index| !crowds.is_removed(index))) as u64;
        *self.crowds = crowds;
    }

    /// Makes a mark, and gives its number. Only a pool with no capacity at all gives none.
    pub fn add(
        &mut self,
        landing: Landing,
        streak: Option<f32>,
        solids: &Solids,
        settings: &BloodSettings,
    ) -> Option<u64> {
        let Landing { stain, times: [wet_since, shed], .. } = landing;
        if self.capacity == 0 {
            self.dropped += 1;
            return None;
        }
        if self.list.len() == self.capacity {
            self.make_room(settings);
        }
        let slot = self.plots.slot_for(&stain, solids);
        let plot = self.plots.list[slot as usize];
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

    /// Has `describe` rewrite the mark with a number, if that was made of this stain, and else a new one in its stead. It gives the
    /// mark's number.
    pub fn put(
        &mut self,
        (number, stain): (u64, Stain),
        solids: &Solids,
        settings: &BloodSettings,
        describe: impl FnOnce(&mut Mark),
    ) -> u64 {
        let index =
            self.index_of(number).filter(|&index| self.list[index].pool.seed == stain.seed).or_else(|| {
                self.wipe(number);
                let landing = Landing { stain, times: [self.now; 2], is_spray: false, may_run: false };
                self.add(landing, Some(0.0), solids, settings).map(|_| self.list.len() - 1)
            });
        let Some(index) = index else { return 0 };
        let mark = &mut self.list[index];
        describe(mark);
        if mark.streak.is_none() && !std::mem::replace(&mut mark.is_spreading, true) {
            self.spreading.push(index as u32);
        }
        self.note(index);
        self.list[index].number
    }

    /// Makes the mark with a number vanish. It is removed with those that have faded.
    pub fn wipe(&mut self, number: u64) {
        if let Some(index) = self.index_of(number) {
            self.list[index].shrink(f32::MAX);
            self.digest.add(self.list[index]);
        }
    }

    fn index_of(&self, number: u64) -> Option<usize> {
        self.list.binary_search_by_key(&number, |mark| mark.number).ok()
    }

    fn link(&mut self, index: usize) {
        let (mark, new) = (&mut self.list[index], index as u32);
        let (plot, is_spreading) = (&mut self.plots.list[mark.plot as usize], mark.is_spreading);
        mark.next = END;
        match std::mem::replace(&mut plot.ends[1], new) {
            END => plot.ends[0] = new,
            last => self.list[last as usize].next = new,
        }
        if is_spreading {
            self.spreading.push(new);
        }
    }

    /// Enters a change to a mark in its plot's bounds and in the digest.
    fn note(&mut self, index: usize) {
        let mark = &self.list[index];
        self.plots.widen(mark.plot, mark.bounds());
        self.digest.add(mark);
    }

    /// Lengthens a streak to a point, and says whether it could: it must still exist, and lead there.
    pub fn extend_streak(&mut self, number: u64, to: Vec3) -> bool {
        let Some(index) = self.index_of(number) else { return false };
        let mark = &mut self.list[index];
        let offset = self.plots.list[mark.plot as usize].inside(to) - mark.pool.center;
        let length = offset.dot(mark.along);
        let leads_there =
            Some(length) > mark.streak && offset.distance(mark.along * length) < 0.5 * CLEARANCE;
        if leads_there {
            mark.streak = Some(length);
            self.note(index);
        }
        leads_there
    }

    /// Takes some metres off the radius of each of a plot's marks that `picks` gives true for.
    pub fn shrink(&mut self, slot: usize, metres: f32, picks: impl Fn(&Mark) -> bool) {
        let mut next = self.plots.list[slot].ends[0] as usize;
        while let Some(mark) = self.list.get(next) {
            let (index, is_picked) =
                (std::mem::replace(&mut next, mark.next as usize), !mark.is_washed_away() && picks(mark));
            if is_picked {
                self.list[index].shrink(metres);
                self.digest.add(self.list[index]);
            }
        }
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
                plots.widen(mark.plot, mark.bounds());
            }
            digest.add(mark.pool.radius);
            mark.is_spreading
        });
    }

    /// Moves the plots with their solids, and drops the marks of those that have gone.
    pub fn follow(&mut self, solids: &Solids) {
        let mut lost = std::mem::take(&mut *self.lost_solids);
        self.plots.follow(solids, &mut lost);
        if !lost.is_empty() {
            self.retain(|plot, _| plot.solid.is_none_or(|id| lost.binary_search(&id).is_err()));
        }
        *self.lost_solids = lost;
    }

    /// Removes the marks that `keep` turns down, and gives how many those were.
    pub fn retain(&mut self, mut keep: impl FnMut(&Plot, &Mark) -> bool) -> usize {
        let before = self.list.len();
        let Self { list, plots, digest, .. } = self;
        list.retain(|mark| {
            keep(&plots.list[mark.plot as usize], mark) || {
                digest.add(mark.number);
                false
            }
        });
        if self.list.len() < before {
            self.spreading.clear();
            self.plots.list.edit_all().iter_mut().for_each(|plot| plot.ends = [END; 2]);
            (0..self.list.len()).for_each(|index| self.link(index));
            self.plots.free_empty();
        }
        before - self.list.len()
    }

    pub fn shift_origin(&mut self, origin: DVec3, solids: &Solids) {
        self.plots.origin = origin;
        self.plots.follow_all(solids);
    }
}

impl Hashable for Marks {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(([self.capacity, self.list.len()], self.digest));
    }
}
