//! Finds the places where there are too many pairs of actors to try them all in every tick.
//!
//! Actors are counted in square bins. A bin's place is the bins that are near it and joined to it by occupied ones, so a crowd
//! changes nothing across a stretch of empty ground.

use std::f32::consts::PI;

use glam::{IVec2, Vec2, Vec3Swizzles};

use super::Teams;
use super::actor_state::ActorState;
use crate::base::{ActiveTable, Clock, clear_and_reserve};
use crate::math::{Checksum, Hashable};

/// The side of a bin, in metres.
const BIN: f32 = 32.0;
/// A place reaches this many bins to each side.
const PLACE_REACH: i32 = 6;
/// A place is busy if about this many pairs are in range of each other. That takes at least the second number of actors.
const BUSY_PAIRS: f32 = 10_000.0;
const BUSY_ACTORS: usize = 100;
/// A busy place is crowded if it has more actors than this.
const CROWD: u32 = 512;
/// No answer in a crowd is older than this many seconds.
const MAX_AGE: f32 = 0.25;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Crowding {
    /// Every pair is tried in every tick.
    #[default]
    Quiet,
    /// Each target is looked for until a viewer of each team has found it.
    Busy,
    /// The same, and the targets and the grids take turns.
    Crowded,
}

/// Says which of the things that take turns have theirs in a tick.
#[derive(Clone, Copy)]
pub(crate) struct Turns {
    /// Each has a turn once in this many ticks.
    pub period: u64,
    phase: u64,
}

impl Turns {
    pub fn new(clock: &Clock) -> Self {
        let period = (MAX_AGE * clock.rate()) as u64;
        Self { period, phase: clock.tick() % period }
    }

    #[inline]
    pub fn is_due(self, key: impl Hashable) -> bool {
        self.is_due_in_order(Checksum::of(key).to_bits() >> 32)
    }

    /// Things with consecutive numbers have their turns in consecutive ticks.
    #[inline]
    pub fn is_due_in_order(self, number: u64) -> bool {
        number % self.period == self.phase
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Bin {
    /// Its row along Z, and its column along X.
    place: (i32, i32),
    /// Where its actors end in the list of keys.
    end: usize,
    actors: u32,
    /// The actors in it and in the eight bins around it.
    neighbours: u32,
    /// The ground that its viewers' ranges cover, in all, as a share of that of nine bins.
    coverage: f32,
    pairs: f32,
    /// Whether a viewer has two ranges, and so needs to know whom it saw.
    has_memory: bool,
    teams: Teams,
    range: f32,
    /// A bin that it is joined to. Following these leads all the bins of a group to the same one, which holds their sums.
    link: usize,
    group_pairs: f32,
    crowding: Crowding,
}

#[derive(Debug, Default)]
pub(super) struct Crowds {
    /// Each active actor's bin and its index, sorted.
    keys: Vec<((i32, i32), u32)>,
    bins: Vec<Bin>,
    /// Each active actor's crowding. The list is empty if all are quiet.
    levels: Vec<Crowding>,
}

impl Crowds {
    #[inline]
    pub fn of(&self, active_index: usize) -> Crowding {
        self.levels.get(active_index).copied().unwrap_or_default()
    }

    pub fn has_busy(&self) -> bool {
        !self.levels.is_empty()
    }

    /// Rectangles that hold all that the viewers of some teams in crowded places can see.
    pub fn crowded_views(&self, teams: Teams) -> impl Iterator<Item = [Vec2; 2]> {
        let bins = self
            .bins
            .iter()
            .filter(move |bin| bin.crowding == Crowding::Crowded && bin.teams.intersects(teams));
        bins.map(|bin| {
            let corner = BIN * IVec2::new(bin.place.1, bin.place.0).as_vec2();
            [corner - bin.range, corner + BIN + bin.range]
        })
    }

    pub fn measure(&mut self, actors: &ActiveTable<ActorState>) {
        let room = Some(actors.active_count()).filter(|&count| count >= BUSY_ACTORS).unwrap_or(0);
        clear_and_reserve(&mut self.keys, room);
        clear_and_reserve(&mut self.bins, room);
        clear_and_reserve(&mut self.levels, room);
        if room == 0 {
            return;
        }
        self.count(actors);
        self.join();
        for index in 0..self.bins.len() {
            self.bins[index].crowding = self.judge(index);
        }
        if self.bins.iter().any(|bin| bin.crowding != Crowding::Quiet) {
            self.levels.resize(actors.active_count(), Crowding::Quiet);
            for bin in &self.bins {
                let members = &self.keys[bin.end - bin.actors as usize..bin.end];
                members.iter().for_each(|&(_, index)| self.levels[index as usize] = bin.crowding);
            }
        }
    }

    fn count(&mut self, actors: &ActiveTable<ActorState>) {
        self.keys.extend(actors.active().zip(0..).filter(|((_, state), _)| !state.is_parked).map(
            |((_, state), index)| {
                let place = (state.actor.viewpoint().position.xz() / BIN).map(libm::floorf).as_ivec2();
                ((place.y, place.x), index)
            },
        ));
        self.keys.sort_unstable_by_key(|&((row, column), _)| (i64::from(row) << 32) + i64::from(column));
        let mut end = 0;
        for members in self.keys.chunk_by(|a, b| a.0 == b.0) {
            end += members.len();
            let (place, link) = (members[0].0, self.bins.len());
            let mut bin = Bin { place, end, link, actors: members.len() as u32, ..Bin::default() };
            // The sum is in whole numbers, so that the order of the members does not matter.
            let mut area = 0_u64;
            for &(_, index) in members {
                let actor = &actors.row(actors.active_row(index as usize)).actor;
                let Some(sight) = actor.sight else { continue };
                let range = sight.reach(false);
                area += (PI * range * range).min(9.0 * BIN * BIN) as u64;
                (bin.range, bin.has_memory) =
                    (bin.range.max(range), bin.has_memory | (sight.reach(true) > range));
                bin.teams |= actor.team.map_or(Teams::NONE, Teams::from);
            }
            self.bins.push(Bin { coverage: area as f32 / (9.0 * BIN * BIN), ..bin });
        }
    }

    /// The indices of the bins within `reach` of one, itself included.
    fn near(bins: &[Bin], index: usize, reach: i32) -> impl Iterator<Item = usize> {
        let (row, column) = bins[index].place;
        (row - reach..=row + reach).flat_map(move |row| {
            let first = bins.partition_point(|bin| bin.place < (row, column - reach));
            (first..bins.len()).take_while(move |&other| bins[other].place <= (row, column + reach))
        })
    }

    fn root(&mut self, mut index: usize) -> usize {
        while self.bins[index].link != index {
            self.bins[index].link = self.bins[self.bins[index].link].link;
            index = self.bins[index].link;
        }
        index
    }

    /// Estimates each bin's pairs, and joins those that touch into groups.
    fn join(&mut self) {
        // The bins are sorted, so those of the row before each are found by a second index that follows.
        let mut behind = 0;
        for index in 0..self.bins.len() {
            let Bin { place: (row, column), actors, .. } = self.bins[index];
            while self.bins[behind].place < (row - 1, column - 1) {
                behind += 1;
            }
            self.bins[index].neighbours += actors;
            for other in (behind..index.min(behind + 3)).chain((behind + 3..index).next_back()) {
                let (other_row, other_column) = self.bins[other].place;
                if row - other_row <= 1 && column.abs_diff(other_column) <= 1 {
                    self.bins[index].neighbours += self.bins[other].actors;
                    self.bins[other].neighbours += actors;
                    let [a, b] = [index, other].map(|it| self.root(it));
                    self.bins[a.max(b)].link = a.min(b);
                }
            }
        }
        for index in 0..self.bins.len() {
            let root = self.root(index);
            self.bins[index].link = root;
            self.bins[index].pairs = self.bins[index].coverage * self.bins[index].neighbours as f32;
            self.bins[root].group_pairs += self.bins[index].pairs;
        }
    }

    fn judge(&self, index: usize) -> Crowding {
        let root = self.bins[index].link;
        if self.bins[root].group_pairs < BUSY_PAIRS {
            return Crowding::Quiet;
        }
        let (mut pairs, mut actors, mut has_memory) = (0.0, 0, false);
        for bin in
            Self::near(&self.bins, index, PLACE_REACH).map(|it| &self.bins[it]).filter(|bin| bin.link == root)
        {
            (pairs, actors, has_memory) =
                (pairs + bin.pairs, actors + bin.actors, has_memory | bin.has_memory);
            if pairs >= BUSY_PAIRS && actors > CROWD {
                return Crowding::Crowded;
            }
        }
        if pairs >= BUSY_PAIRS && !has_memory { Crowding::Busy } else { Crowding::Quiet }
    }
}
