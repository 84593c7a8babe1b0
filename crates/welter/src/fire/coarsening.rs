//! Makes room among the burning cells and the doused places, in the regions that have most.
//!
//! Behind a front, squares of four cells that have passed their fire on become one flame of their size. If that is not enough,
//! the oldest flames go out early. The front itself is touched last, so the fire still gets everywhere.

use std::cell::Cell;

use glam::Vec3;

use super::Patch;
use super::burning_cell::BurningCell;
use super::ground::{CellPressure, Ground, MAX_SOAKED};
use super::orders::MAX_BALL_RADIUS;
use crate::geometry::{Member, kept_of};
use crate::math::random;

/// A doused place may be merged with one of this many that follow it in its region.
const SOAKED_NEIGHBOURS: usize = 4;
/// Two doused places are merged only if that leaves a ball at most this many times as wide as the larger was.
const MAX_SOAKED_GROWTH: f32 = 1.5;

/// A cell that has yet to pass its fire on ranks at least this high, which no merged one reaches.
const FRONT_RANK: f32 = BurningCell::MAX_LEVEL as f32 + 1.0;

impl Patch {
    /// Merges the square that starts at this index of the front, if all four of its quarters burn at `level` and have passed
    /// their fire on. It marks the three that go, and says whether it did.
    fn merge_square(&mut self, index: usize, level: u8, is_removed: &mut [bool]) -> bool {
        let (first, side, columns) = (self.front[index], 1_u32 << level, self.cells().x);
        let (x, z) = (first.cell % columns, first.cell / columns);
        if (x | z) % (2 * side) != 0 || x + side >= columns {
            return false;
        }
        let quarter = |step: u32| {
            let found = self.front.binary_search_by_key(&(first.cell + side * step), |it| it.cell).ok();
            found.filter(|&it| {
                self.front[it].level == level && self.front[it].has_passed_on() && !is_removed[it]
            })
        };
        let [Some(a), Some(b), Some(c), Some(d)] = [0, 1, columns, columns + 1].map(quarter) else {
            return false;
        };
        let seconds = 0.25 * [a, b, c, d].map(|it| self.front[it].seconds).iter().sum::<f64>();
        self.front[a] = BurningCell { seconds, level: level + 1, ..first };
        self.coarsest = self.coarsest.max(level + 1);
        [b, c, d].into_iter().for_each(|it| is_removed[it] = true);
        true
    }
}

impl Ground {
    /// Makes room for the listed arrivals. It drops some of those only if a region has more than its whole share.
    pub(super) fn make_room(&mut self) {
        for (keep, is_last_resort) in [(kept_of(self.capacity), false), (self.capacity, true)] {
            if self.burning_cells() + self.arrivals.len() > self.capacity {
                self.thin_cells(keep, is_last_resort);
            }
        }
    }

    fn thin_cells(&mut self, keep: usize, is_last_resort: bool) {
        let Self { patches, arrivals, pressure, refused, .. } = self;
        let CellPressure { crowds, cells } = &mut **pressure;
        cells.clear();
        for place in 0..patches.active_rows().len() {
            let (row, (_, patch)) = (patches.active_rows()[place], patches.active_mut(place));
            patch.front.sort_unstable_by_key(|burning| burning.cell);
            cells.extend(patch.front.iter().zip(0..).map(|(it, index)| (patch.center_of(it), row, index)));
        }
        let places = cells.iter().map(|cell| cell.0).chain(arrivals.iter().map(|(_, it)| it.ground_point));
        crowds.visit(places, keep, |crowd, mut surplus, is_removed| {
            for level in 0..BurningCell::MAX_LEVEL {
                for (member, &(_, row, index)) in
                    crowd.iter().filter_map(|it| Some((it.index, cells.get(it.index)?)))
                {
                    if surplus > 0
                        && patches.at_mut(row).1.merge_square(index, level, &mut is_removed[member - index..])
                    {
                        surplus = surplus.saturating_sub(3);
                    }
                }
            }
            // Flames that have passed their fire on go first, and of those the smallest and oldest. Arrivals go last, and
            // evenly, so that the fire fills the gaps between those that are lit.
            for member in crowd.iter_mut().filter(|_| surplus > 0) {
                member.rank = match cells
                    .get(member.index)
                    .map(|&(_, row, index)| &patches.row(row).front[index])
                {
                    Some(it) if it.has_passed_on() => f32::from(it.level) + 1.0 / (2.0 + it.seconds as f32),
                    Some(it) => FRONT_RANK + 1.0 / (2.0 + it.seconds as f32),
                    None => FRONT_RANK + 1.0 + random(arrivals[member.index - cells.len()].1.cell),
                };
            }
            if surplus > 0 {
                crowd.sort_unstable_by(|a, b| a.rank.total_cmp(&b.rank).then(a.index.cmp(&b.index)));
            }
            for &Member { index, rank, .. } in &*crowd {
                if surplus > 0 && (is_last_resort || rank < FRONT_RANK) && !is_removed[index] {
                    (is_removed[index], surplus) = (true, surplus - 1);
                }
            }
        });
        let mut member = 0..;
        let mut stays = || {
            member.next().is_some_and(|index| {
                !crowds.is_removed(index) || {
                    *refused += 1;
                    false
                }
            })
        };
        (0..patches.active_rows().len())
            .for_each(|place| patches.active_mut(place).1.front.retain(|_| stays()));
        arrivals.retain(|_| stays());
    }

    /// Keeps the doused places within their limit. Two that lie close become one, as along a hose's path. With no such two, the
    /// oldest dries.
    pub(super) fn thin_soaked(&mut self) {
        if self.soaked.len() <= MAX_SOAKED {
            return;
        }
        let (crowds, soaked) =
            (&mut self.pressure.crowds, Cell::from_mut(&mut self.soaked[..]).as_slice_of_cells());
        crowds.visit(soaked.iter().map(|it| it.get().0.0), MAX_SOAKED, |crowd, _, is_removed| {
            let pairs = (1..=SOAKED_NEIGHBOURS).flat_map(|step| crowd.iter().zip(crowd.iter().skip(step)));
            let merges = pairs.map(|(older, newer)| {
                let [a, b] = [older, newer].map(|it| soaked[it.index].get().0);
                let both = ball_around(a, b);
                (both.1 / (a.1.max(b.1) + 1.0e-3), older.index, newer.index, both)
            });
            let best = merges
                .filter(|merge| merge.0 <= MAX_SOAKED_GROWTH && merge.3.1 <= MAX_BALL_RADIUS)
                .min_by(|a, b| a.3.1.total_cmp(&b.3.1));
            best.iter().for_each(|&(_, _, newer, both)| soaked[newer].set((both, soaked[newer].get().1)));
            is_removed[best.map_or(crowd[0].index, |(_, older, ..)| older)] = true;
        });
        crowds.remove_marked(&mut self.soaked);
    }
}

/// The least ball that holds two others. Each is a centre and a radius.
fn ball_around(a: (Vec3, f32), b: (Vec3, f32)) -> (Vec3, f32) {
    let (way, distance) = (b.0 - a.0).normalize_and_length();
    let [start, end] = [(-a.1).min(distance - b.1), a.1.max(distance + b.1)];
    (a.0 + way * start.midpoint(end), 0.5 * (end - start))
}
