//! Makes room among the burning cells and the doused places, in the regions that have most.
//!
//! Behind a front, squares of four cells that have passed their fire on become one flame of their size. If that is not enough,
//! a flame stands for any such square that has burnt all over, and then the smallest go out early. The front itself is touched last, so the fire still gets everywhere.

use std::cell::Cell;

use glam::Vec3;

use super::Patch;
use super::burning_cell::BurningCell;
use super::ground::{CellPressure, Ground, MAX_SOAKED};
use super::orders::MAX_BALL_RADIUS;
use crate::geometry::{Member, kept_of, sort_sparing};
use crate::math::random;

/// A doused place is first tried with this many that follow it in its region.
const SOAKED_NEIGHBOURS: usize = 4;
/// Two doused places are merged only if their centres are at most this many times the sum of their radii apart.
const MAX_SOAKED_GAP: f32 = 1.25;

/// A cell that has yet to pass its fire on ranks at least this high, which no merged one reaches.
const FRONT_RANK: f32 = BurningCell::MAX_LEVEL as f32 + 1.0;

/// A centre and a radius.
type Ball = (Vec3, f32);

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

    /// Has a flame of `level` take in the others of the next larger square and stand for all of it, if the fire has passed all over
    /// that. It marks those that go, and gives how many they are. The flame's cell is left for [`align`](Self::align).
    fn fill_square(
        &mut self,
        index: usize,
        level: u8,
        is_removed: &mut [bool],
        soaked: &[(Ball, f64)],
    ) -> usize {
        let (own, side, size) = (self.front[index], 2_u32 << level, self.cells());
        let (x, z) = (own.cell % size.x / side * side, own.cell / size.x / side * side);
        if own.level != level || is_removed[index] || x + side > size.x || z + side > size.y {
            return 0;
        }
        let rows = (z..z + side).map(|row| row * size.x + x..row * size.x + x + side);
        if !own.has_passed_on() || rows.clone().flatten().any(|cell| self.height_of(cell).is_none()) {
            return 0;
        }
        let place = |cell: u32| self.front.partition_point(|it| it.cell < cell);
        let inside = rows.flat_map(|row| place(row.start)..place(row.end));
        let flames = inside.clone().filter(|&it| !is_removed[it]).map(|it| &self.front[it]);
        let center = self.center_of(&BurningCell { cell: z * size.x + x, level: level + 1, ..own });
        let reach = 0.71 * side as f32 * self.fuel.cell_size;
        if flames.clone().any(|it| !it.has_passed_on() || it.level > level)
            || soaked.iter().any(|&((place, radius), _)| place.distance(center) < radius + reach)
        {
            return 0;
        }
        let area = |it: &BurningCell| f64::from(1 << (2 * it.level));
        let seconds = flames.clone().map(|it| area(it) * it.seconds).sum::<f64>()
            / flames.clone().map(area).sum::<f64>();
        let gone = flames.count() - 1;
        inside.for_each(|it| is_removed[it] = it != index);
        self.front[index] = BurningCell { seconds, level: level + 1, ..own };
        self.coarsest = self.coarsest.max(level + 1);
        gone
    }

    /// Moves each flame to the first cell of its square.
    fn align(&mut self) {
        let columns = self.cells().x;
        for BurningCell { cell, level, .. } in &mut self.front {
            let [x, z] = [*cell % columns, *cell / columns].map(|it| it >> *level << *level);
            *cell = z * columns + x;
        }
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
        let Self { patches, arrivals, pressure, refused, soaked, .. } = self;
        let CellPressure { crowds, cells } = &mut **pressure;
        cells.clear();
        for place in 0..patches.active_count() {
            let (row, (_, patch)) = (patches.active_row(place), patches.active_mut(place));
            patch.front.sort_unstable_by_key(|burning| burning.cell);
            cells.extend(patch.front.iter().zip(0..).map(|(it, index)| (patch.center_of(it), row, index)));
        }
        let places = cells.iter().map(|cell| cell.0).chain(arrivals.iter().map(|(_, it)| it.ground_point));
        crowds.visit(places, keep, |crowd, mut surplus, is_removed| {
            let share = crowd.len() - surplus;
            for (is_exact, level) in [true, false]
                .into_iter()
                .flat_map(|it| (0..BurningCell::MAX_LEVEL).map(move |level| (it, level)))
            {
                for (member, &(_, row, index)) in
                    crowd.iter().filter_map(|it| Some((it.index, cells.get(it.index)?)))
                {
                    if surplus == 0 {
                        return;
                    }
                    let (patch, is_removed) = (patches.at_mut(row).1, &mut is_removed[member - index..]);
                    surplus = surplus.saturating_sub(if is_exact {
                        3 * usize::from(patch.merge_square(index, level, is_removed))
                    } else {
                        patch.fill_square(index, level, is_removed, soaked)
                    });
                }
            }
            // Flames that have passed their fire on go first, and of those the smallest and oldest, but the largest
            // are spared. Arrivals go last, and evenly, so that the fire fills the gaps between those that are lit.
            for member in crowd.iter_mut() {
                member.rank = match cells
                    .get(member.index)
                    .map(|&(_, row, index)| &patches.row(row).front[index])
                {
                    _ if is_removed[member.index] => 0.0,
                    Some(it) if it.has_passed_on() => f32::from(it.level) + 1.0 / (2.0 + it.seconds as f32),
                    Some(it) => FRONT_RANK + 1.0 / (2.0 + it.seconds as f32),
                    None => FRONT_RANK + 1.0 + random(arrivals[member.index - cells.len()].1.cell),
                };
            }
            sort_sparing(crowd, share, 1.0..FRONT_RANK);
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
        for place in 0..patches.active_count() {
            let (_, patch) = patches.active_mut(place);
            patch.front.retain(|_| stays());
            patch.align();
        }
        arrivals.retain(|_| stays());
    }

    /// Keeps the doused places within their limit. Two that touch become one, as along a hose's path. With no such two, the
    /// oldest dries.
    pub(super) fn thin_soaked(&mut self) {
        if self.soaked.len() <= MAX_SOAKED {
            return;
        }
        let (crowds, soaked) =
            (&mut self.pressure.crowds, Cell::from_mut(&mut self.soaked[..]).as_slice_of_cells());
        crowds.visit(soaked.iter().map(|it| it.get().0.0), MAX_SOAKED, |crowd, _, is_removed| {
            let ball = |member: &Member| soaked[member.index].get().0;
            let best_within = |steps: usize| {
                let pairs = (1..=steps).flat_map(|step| crowd.iter().zip(crowd.iter().skip(step)));
                let touching = pairs.filter(|&(older, newer)| {
                    let (a, b) = (ball(older), ball(newer));
                    a.0.distance(b.0) <= MAX_SOAKED_GAP * (a.1 + b.1)
                });
                let merges = touching
                    .map(|(older, newer)| (older.index, newer.index, ball_around(ball(older), ball(newer))));
                merges.filter(|merge| merge.2.1 <= MAX_BALL_RADIUS).min_by(|a, b| a.2.1.total_cmp(&b.2.1))
            };
            let best = best_within(SOAKED_NEIGHBOURS).or_else(|| best_within(crowd.len()));
            best.iter().for_each(|&(_, newer, both)| soaked[newer].set((both, soaked[newer].get().1)));
            is_removed[best.map_or(crowd[0].index, |(older, ..)| older)] = true;
        });
        crowds.remove_marked(&mut self.soaked);
    }
}

/// The least ball that holds two others.
fn ball_around(a: Ball, b: Ball) -> Ball {
    let (way, distance) = (b.0 - a.0).normalize_and_length();
    let [start, end] = [(-a.1).min(distance - b.1), a.1.max(distance + b.1)];
    (a.0 + way * start.midpoint(end), 0.5 * (end - start))
}
