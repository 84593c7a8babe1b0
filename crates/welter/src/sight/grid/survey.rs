//! Finds the floors of one tile that any of many viewers sees.
//!
//! Each floor is tried against the nearest viewer, which settles most. For the rest a walk over the columns rules viewers in or out.
//! Where that leaves doubt or there is smoke, the nearest viewer from each of eight directions is tried as for a real target.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::GridSettings;
use super::cells::Cells;
use super::column::UPPER_FLOORS;
use super::heightfield::{Heightfield, cells_in};
use super::scene::GridScene;
use super::sweep::{HEAD, padded_top};
use crate::base::{Id, clear_and_reserve};
use crate::geometry::Passes;
use crate::sight::eye::Eye;
use crate::sight::silhouette::{Figure, Obstacles};
use crate::sight::{LEAST_TRANSMITTANCE, Medium, Sight};

/// A tile has this many cells along each side, and a block this many.
pub(super) const TILE: i32 = 16;
const BLOCK: i32 = 4;

/// For each floor, a bit for each cell of a tile, row by row.
pub(super) type TileBits = [[u64; 4]; 1 + UPPER_FLOORS];

#[derive(Clone, Copy, Debug)]
pub(super) struct Lookout {
    pub eye: Eye,
    pub range: f32,
    pub id: Id,
}

/// What the columns say of a line.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    /// The point this many metres over the floor is in the clear.
    Clear(f32),
    Doubtful,
    Blocked,
}

pub(super) struct Survey<'a, M> {
    pub settings: &'a GridSettings,
    pub heightfield: &'a Heightfield,
    pub scene: &'a GridScene<'a, M>,
}

impl<M: Medium> Survey<'_, M> {
    /// `lookouts` are in id order, and `near` is working memory. It also tells `cells` the heights of the floors.
    pub fn run(
        &self,
        [low, high]: [IVec2; 2],
        (lookouts, near): (&[Lookout], &mut Vec<Lookout>),
        is_scanned: impl Fn(Vec3) -> bool,
        cells: &mut Cells,
    ) -> TileBits {
        let mut bits = TileBits::default();
        let mut set = |cell: IVec2, floor: usize| {
            let bit = (cell - low).dot(IVec2::new(1, TILE)) as usize;
            bits[floor][bit / 64] |= 1 << (bit % 64);
        };
        for block in cells_in([IVec2::ZERO, (high - low) / BLOCK]) {
            let corners = [low + block * BLOCK, (low + block * BLOCK + BLOCK - 1).min(high)];
            let middle = self.settings.center_of(corners[0]).midpoint(self.settings.center_of(corners[1]));
            let nearest =
                lookouts.iter().min_by_key(|it| it.eye.position.xz().distance_squared(middle).to_bits());
            let (mut first, mut is_gathered) = (nearest.copied(), false);
            let mut is_seen = |cell: IVec2, feet: Vec3| {
                let Some(first) = &mut first else { return false };
                let is_faced = first.eye.covers(feet + Vec3::Y * Sight::EYE_HEIGHT, first.range);
                if is_faced && self.confirm(first, feet, self.walk(first, cell, feet)) {
                    return true;
                } else if !std::mem::replace(&mut is_gathered, true) {
                    self.gather(corners, lookouts, near);
                }
                self.find_witness((cell, feet), near, first.id).map(|witness| *first = *witness).is_some()
            };
            for cell in cells_in(corners) {
                let Some(index) = self.settings.index_of(cell) else { continue };
                let (column, place) = (&self.heightfield.columns[index], self.settings.center_of(cell));
                cells.set_floors(index, column.upper);
                for (floor, height) in column.heights().enumerate() {
                    let feet = Vec3::new(place.x, height, place.y);
                    if is_scanned(feet) || is_seen(cell, feet) {
                        set(cell, floor);
                    }
                }
            }
        }
        // A viewer knows the floor that it stands on, wherever the middle of the cell is.
        for Lookout { eye, range, .. } in lookouts {
            let cell = self.settings.cell_at(eye.position);
            if let Some(index) = self.settings.index_of(cell).filter(|_| cell.clamp(low, high) == cell) {
                let column = &self.heightfield.columns[index];
                let floor = column.floor_under(eye.position.y);
                if column.heights().nth(floor).is_some_and(|feet| (eye.position.y - feet).abs() <= *range) {
                    set(cell, floor);
                }
            }
        }
        bits
    }

    /// Fills `near` with the lookouts that have some of a block in range.
    fn gather(&self, corners: [IVec2; 2], lookouts: &[Lookout], near: &mut Vec<Lookout>) {
        let [low, high] = corners.map(|cell| self.settings.center_of(cell));
        let (middle, radius) = (low.midpoint(high), 0.5 * low.distance(high) + 0.01);
        let is_near = |it: &&Lookout| {
            it.eye.position.xz().distance_squared(middle) <= (it.range + radius) * (it.range + radius)
        };
        clear_and_reserve(near, lookouts.len());
        near.extend(lookouts.iter().filter(is_near));
    }

    /// Finds a lookout that sees someone who stands at `feet`, other than the one that has been `tried`.
    fn find_witness<'a>(
        &self,
        (cell, feet): (IVec2, Vec3),
        near: &'a [Lookout],
        tried: Id,
    ) -> Option<&'a Lookout> {
        let focus = feet + Vec3::Y * Sight::EYE_HEIGHT;
        let mut sectors = [(f32::MAX, 0, Verdict::Blocked); 8];
        for (place, lookout) in near.iter().enumerate() {
            let way = lookout.eye.position - focus;
            let square = way.length_squared();
            if square > lookout.range * lookout.range || lookout.id == tried {
                continue;
            }
            let sector = usize::from(way.x > 0.0)
                | usize::from(way.z > 0.0) << 1
                | usize::from(way.x.abs() > way.z.abs()) << 2;
            if square < sectors[sector].0 && lookout.eye.covers(focus, lookout.range) {
                let verdict = self.walk(lookout, cell, feet);
                if verdict != Verdict::Blocked {
                    sectors[sector] = (square, place, verdict);
                }
            }
        }
        sectors.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let mut found = sectors
            .iter()
            .filter(|it| it.2 != Verdict::Blocked)
            .map(|&(_, place, verdict)| (&near[place], verdict));
        found.find(|&(lookout, verdict)| self.confirm(lookout, feet, verdict)).map(|(lookout, _)| lookout)
    }

    /// Tests the air along a line that is clear, and the solids too along one that is in doubt.
    #[inline]
    fn confirm(&self, lookout: &Lookout, feet: Vec3, verdict: Verdict) -> bool {
        let (GridScene { solids, filter, medium, .. }, eye) = (self.scene, lookout.eye.position);
        let shown = match verdict {
            Verdict::Blocked => None,
            Verdict::Clear(up) => Some((feet + Vec3::Y * up, 1.0)),
            Verdict::Doubtful => {
                let obstacles = Obstacles::new(
                    solids,
                    filter.with_ignore([Some(lookout.id), None]).passing(Passes::CarriersAndActors),
                );
                let point = Figure::standing(feet).first_shown(eye, &obstacles);
                point.map(|point| (point, solids.dimming(eye, point, &obstacles.filter)))
            }
        };
        shown.is_some_and(|(point, dimming)| {
            dimming * medium.sight_of_ground(eye, point) >= LEAST_TRANSMITTANCE
        })
    }

    /// Follows the lines from the chest and the head of someone in a cell to an eye, a row or a column of cells at a time.
    #[inline]
    fn walk(&self, lookout: &Lookout, cell: IVec2, feet: Vec3) -> Verdict {
        let (eye, padding) = (lookout.eye.position, self.scene.filter.padding);
        let way = (eye - feet).xz() / self.settings.cell_size;
        let length = way.abs().max_element().max(0.5);
        let mut heights = feet.y + Vec2::new(Sight::EYE_HEIGHT, HEAD);
        // The margin keeps the place positive, so that a cast rounds it down.
        const MARGIN: i32 = 1024;
        let (mut place, step, rise) =
            ((cell + MARGIN).as_vec2() + 0.5, way / length, (eye.y - heights) / length);
        let (mut is_clear, last) = (glam::BVec2::TRUE, (length + 0.5) as i32);
        for n in 0..=last {
            let here = place.as_ivec2() - MARGIN;
            let Some(index) = self.settings.index_of(here) else { return Verdict::Doubtful };
            let column = &self.heightfield.columns[index];
            // The ground that the viewer stands on does not hide anything.
            if n < last || !column.is_plain {
                is_clear &= heights.cmpge(Vec2::splat(column.top + padding));
            }
            is_clear &= heights.cmple(Vec2::splat(column.ceiling - padding));
            let is_low = n > 0 && n < last && heights.y < column.filled + padding;
            if is_low
                && heights.y
                    < padded_top(
                        self.heightfield.blocking_height(self.settings, here, column),
                        padding,
                        eye.y,
                    )
            {
                return Verdict::Blocked;
            }
            (place, heights) = (place + step, heights + rise);
        }
        match (is_clear.x, is_clear.y) {
            (true, _) => Verdict::Clear(Sight::EYE_HEIGHT),
            (_, true) => Verdict::Clear(HEAD),
            _ => Verdict::Doubtful,
        }
    }
}
