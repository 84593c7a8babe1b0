//! The floors of the cells that one viewer sees.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::GridSettings;
use super::cells::Cells;
use super::column::UPPER_FLOORS;
use super::sweep::{Squares, Sweep};
use super::viewpoint::{MAX_RADIUS, Move, Viewpoint};
use crate::base::{OriginShift, Result, check_range, clone_in_place, require};
use crate::math::{Checksum, Hashable};
use crate::sight::Medium;

/// A slight move of the viewer, or one of a body near it, causes a sweep at most once in this many seconds.
const SETTLING_SECONDS: f64 = 0.2;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Viewshed {
    from: Option<Viewpoint>,
    /// Whether the scenery near the viewshed has changed since it was swept, and whether a body there has moved.
    is_stale: bool,
    #[serde(default, alias = "is_shifted")]
    is_disturbed: bool,
    /// Whether the view has edges of solids in it, which a slight move shifts by more than a cell.
    #[serde(default)]
    is_intricate: bool,
    /// The game time before which neither that nor a slight move causes a sweep.
    #[serde(default)]
    settled_at: f64,
    /// One bit for each cell of the square around the viewpoint, in rows of whole words. There is a square for the lowest floor,
    /// and then one for each floor up to the highest that is seen.
    seen: Vec<u64>,
}

clone_in_place!(Viewshed { from, is_stale, is_disturbed, is_intricate, settled_at, seen });

/// The words in a row of a square with this reach, and in the whole square.
fn words_of(reach: i32) -> [usize; 2] {
    let side = 2 * reach as usize + 1;
    [side.div_ceil(64), side.div_ceil(64) * side]
}

impl Viewshed {
    pub fn shift_origin(&mut self, shift: OriginShift) {
        self.from.iter_mut().for_each(|from| from.eye -= shift.0.y);
    }

    /// Whether a viewer that is now at `to` is to be swept at this game time.
    pub fn is_due(&self, to: &Viewpoint, settings: &GridSettings, seconds: f64) -> bool {
        match self.from.map_or(Move::Far, |from| from.move_to(to, settings)) {
            Move::Far => true,
            moved => {
                self.is_stale
                    || ((self.is_disturbed || (moved == Move::Slight && self.is_intricate))
                        && seconds >= self.settled_at)
            }
        }
    }

    /// Checks a viewshed from a save, and adds it to the counts of the cells that it sees.
    pub fn add_saved_to(&self, settings: &GridSettings, cells: &mut Cells) -> Result<()> {
        let Some(from) = self.from else { return require("viewer", self.seen.is_empty()) };
        check_range("radius", from.radius, 0.0..=MAX_RADIUS as f32)?;
        check_range(
            "cell",
            from.cell.as_vec2().abs().max_element(),
            0.0..=2.0 * GridSettings::MAX_CELLS as f32,
        )?;
        from.offset
            .to_array()
            .into_iter()
            .try_for_each(|offset| check_range("offset", offset, -0.5..=0.5))?;
        let [_, square] = words_of(from.reach());
        require("viewer", (1..=1 + UPPER_FLOORS).any(|floors| self.seen.len() == floors * square))?;
        let mut is_inside = true;
        self.for_each_not_in(&Self::default(), settings, |index, floor| {
            is_inside &= index < cells.len();
            if is_inside {
                cells.add_viewer(index, floor);
            }
        });
        require("viewer", is_inside)
    }

    /// Notes that solids have changed in some cells.
    pub fn disturb(&mut self, [low, high]: [IVec2; 2], is_by_body: bool) {
        let is_near = |from: Viewpoint| {
            (from.cell + from.reach()).cmpge(low).all() && (from.cell - from.reach()).cmple(high).all()
        };
        *if is_by_body { &mut self.is_disturbed } else { &mut self.is_stale } |=
            self.from.is_some_and(is_near);
    }

    /// Sweeps from a new viewpoint at this game time. `old` is working memory.
    pub fn sweep(
        &mut self,
        (from, seconds): (Viewpoint, f64),
        sweep: &mut Sweep<impl Medium>,
        cells: &mut Cells,
        old: &mut Self,
    ) {
        old.from = self.from.replace(from);
        old.seen.clone_from(&self.seen);
        (self.is_stale, self.is_disturbed, self.settled_at) = (false, false, seconds + SETTLING_SECONDS);
        let (settings, size) = (sweep.settings, words_of(from.reach()));
        self.seen.clear();
        // The square is a cell wider on each side when the eye is far from its cell's centre.
        self.seen.reserve(words_of(from.radius as i32 + 1)[1]);
        self.seen.resize(size[1], 0);
        self.is_intricate = sweep.run(&from, Squares { words: &mut self.seen, size }, cells);
        // Most cells are seen from both places, so only the others are counted again.
        old.for_each_not_in(self, settings, |index, floor| cells.remove_viewer(index, floor));
        self.for_each_not_in(old, settings, |index, floor| cells.add_viewer(index, floor));
    }

    pub fn remove_from(&mut self, settings: &GridSettings, cells: &mut Cells) {
        self.for_each_not_in(&Self::default(), settings, |index, floor| cells.remove_viewer(index, floor));
        (self.from, self.is_stale, self.is_disturbed) = (None, false, false);
        self.seen.clear();
    }

    /// Gives one bit for each of the 64 cells along X from `cell`, which is set if the viewshed holds this floor of that cell.
    #[inline]
    fn bits_from(&self, cell: IVec2, floor: usize) -> u64 {
        let Some(from) = self.from else { return 0 };
        let (inside, [row, square]) = (cell - from.cell + from.reach(), words_of(from.reach()));
        let word = |column: i32| {
            let is_inside = (0..row as i32).contains(&column) && (0..=2 * from.reach()).contains(&inside.y);
            let word =
                is_inside.then(|| self.seen.get(floor * square + inside.y as usize * row + column as usize));
            word.flatten().map_or(0, |&word| u128::from(word))
        };
        ((word(inside.x >> 6) | word((inside.x >> 6) + 1) << 64) >> (inside.x & 63)) as u64
    }

    /// Gives `visit` the cell's index and the floor of all that this holds and `other` does not.
    #[inline]
    fn for_each_not_in(&self, other: &Self, settings: &GridSettings, mut visit: impl FnMut(usize, usize)) {
        let Some(from) = self.from else { return };
        let (corner, width, [row, square]) =
            (from.cell - from.reach(), settings.cells.x as i32, words_of(from.reach()));
        for (floor, square) in self.seen.chunks(square).enumerate() {
            for (row, z) in square.chunks(row).zip(corner.y..) {
                for (&word, x) in row.iter().zip((corner.x..).step_by(64)) {
                    let mut rest = word & !other.bits_from(IVec2::new(x, z), floor);
                    while rest != 0 {
                        visit((z * width + x + rest.trailing_zeros() as i32) as usize, floor);
                        rest &= rest - 1;
                    }
                }
            }
        }
    }
}

impl Hashable for Viewshed {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.from.map(|from| from.cell.as_vec2()), self.seen.as_slice()));
    }
}
