//! The cells that one viewer sees, found by sweeping rays outward over the heightfield.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::GridSettings;
use super::cells::Cells;
use super::heightfield::Heightfield;
use crate::base::clone_in_place;
use crate::base::{Clock, Id, OriginShift, Result, check_range, require};
use crate::geometry::{Passes, SolidFilter, Solids, Stops};
use crate::math::{Checksum, Hashable, Pose, random};
use crate::sight::{Medium, Sight, look::Eye};

/// A viewer sees at most this many cells far.
pub(super) const MAX_RADIUS: i32 = 255;
/// A viewer within this many metres of its cell's ground counts as standing on it, so that walking on a slope
/// causes no extra sweeps.
const STANDING_TOLERANCE: f32 = 0.5;
/// Any other height over the ground is rounded down to a multiple of this.
const HEIGHT_STEP: f32 = 0.25;
/// A shift of the origin may move an eye by this many metres and cause no sweep.
const SHIFT_TOLERANCE: f32 = 0.01;
/// The direction that a viewer faces is rounded to this on each axis.
const FACING_STEP: f32 = 1.0 / 16.0;
/// When there is smoke, a viewer's sight is swept this many times a second.
const SMOKE_SWEEP_RATE: f64 = 4.0;
/// A sweep reads the smoke along this many rays.
const SMOKE_RAYS: usize = 128;

/// A viewer as the grid samples it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Viewpoint {
    cell: IVec2,
    /// The eye's world Y.
    eye: f32,
    /// The viewer's range, in cells.
    radius: f32,
    /// Whether the viewer is inside a solid, and so sees only its own cell.
    walled_in: bool,
    cone: Option<(Vec2, f32)>,
    /// While smoke is near, this is a number that changes each time the smoke is to be read again.
    smoke_epoch: Option<u64>,
}

impl Viewpoint {
    /// A viewer in a wall's cell looks from an open one at most this many cells away.
    pub const SIDESTEP: i32 = 2;

    /// Rounds a viewer to the grid. It gives `None` for a viewer that is too far off the grid to see any of
    /// it.
    pub fn new(
        settings: &GridSettings,
        heightfield: &Heightfield,
        solids: &Solids,
        (id, sight, pose): (Id, &Sight, Pose),
    ) -> Option<Self> {
        let eye = Eye::new(sight, pose);
        let radius = (sight.reach(false) / settings.cell_size).min(MAX_RADIUS as f32);
        let own = settings.cell_at(eye.position);
        let reach = IVec2::splat(radius as i32 + 1);
        if own.cmplt(-reach).any() || own.cmpgt(settings.cells.as_ivec2() + reach).any() {
            return None;
        }
        let column = |cell: IVec2| settings.index_of(cell).map(|index| heightfield.columns[index]);
        let is_open = |cell: &IVec2| column(*cell).is_none_or(|column| column.top < eye.position.y);

        // The grid has no insides, so a viewer aboard a moving body looks from its roof.
        let carriers = SolidFilter::new(Stops::SIGHT).with_ignore([Some(id), None]).passing(Passes::Scenery);
        let roof =
            column(own).filter(|_| !is_open(&own) && solids.blocks(eye.position, eye.position, &carriers));

        // A viewer that stands in a wall's cell looks from the nearest open cell on its own side of the wall.
        let open = Some(own).filter(|own| roof.is_some() || is_open(own)).or_else(|| {
            let place = |cell: IVec2| {
                Vec3::new(settings.center_of(cell).x, eye.position.y, settings.center_of(cell).y)
            };
            let filter =
                SolidFilter::new(Stops::SIGHT).with_ignore([Some(id), None]).passing(Passes::Carriers);
            let side = 2 * Self::SIDESTEP + 1;
            let around = (0..side * side)
                .map(|n| own + IVec2::new(n % side, n / side) - Self::SIDESTEP)
                .filter(is_open);
            let reachable = around.filter(|&cell| !solids.blocks(eye.position, place(cell), &filter));
            reachable.min_by(|&a, &b| {
                place(a).distance_squared(eye.position).total_cmp(&place(b).distance_squared(eye.position))
            })
        });
        let cell = open.unwrap_or(own);
        let ground = column(cell).map_or(settings.corner.y, |column| column.ground);
        let lift = pose.position.y - ground;
        let feet = ground
            + if lift.abs() < STANDING_TOLERANCE {
                0.0
            } else {
                libm::floorf(lift / HEIGHT_STEP) * HEIGHT_STEP
            };
        let cone = eye
            .cone
            .map(|(forward, cosine)| ((forward.xz() / FACING_STEP).map(libm::rintf) * FACING_STEP, cosine));
        Some(Self {
            cell,
            eye: roof.map_or(feet, |roof| roof.top) + sight.eye_height,
            radius,
            walled_in: open.is_none(),
            cone,
            smoke_epoch: None,
        })
    }

    pub fn in_medium(self, settings: &GridSettings, medium: &impl Medium, id: Id, clock: &Clock) -> Self {
        // Each viewer has a random phase, so that their sweeps fall in different ticks.
        let turn = || (clock.seconds() * SMOKE_SWEEP_RATE + f64::from(random(id))) as u64;
        Self {
            smoke_epoch: medium
                .may_obscure(self.position(settings), self.radius * settings.cell_size)
                .then(turn),
            ..self
        }
    }

    fn position(&self, settings: &GridSettings) -> Vec3 {
        let center = settings.center_of(self.cell);
        Vec3::new(center.x, self.eye, center.y)
    }

    fn reach(&self) -> i32 {
        self.radius as i32
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Viewshed {
    from: Option<Viewpoint>,
    /// Whether the heights under the viewshed have changed since it was swept.
    is_stale: bool,
    /// Whether the origin has been shifted since it was swept.
    #[serde(default)]
    is_shifted: bool,
    /// One bit for each cell of the square around the viewpoint, in rows of whole words.
    seen: Vec<u64>,
}

clone_in_place!(Viewshed { from, is_stale, is_shifted, seen });

fn words_per_row(reach: i32) -> usize {
    (2 * reach as usize + 1).div_ceil(64)
}

impl Viewshed {
    /// Whether a sweep from the same place, over the same solids, could give other cells.
    pub fn may_be_outdated(&self) -> bool {
        self.is_shifted || self.from.is_some_and(|from| from.smoke_epoch.is_some())
    }

    pub fn shift_origin(&mut self, shift: OriginShift) {
        self.is_shifted = true;
        self.from.iter_mut().for_each(|from| from.eye -= shift.0.y);
    }

    /// Whether the viewshed is what a sweep from here would give, but for the rounding in a shift of the origin.
    fn serves(&self, to: Option<Viewpoint>) -> bool {
        let is_rounded = |(from, to): (Viewpoint, Viewpoint)| {
            (from.eye - to.eye).abs() < SHIFT_TOLERANCE && to == Viewpoint { eye: to.eye, ..from }
        };
        !self.is_stale && (self.from == to || (self.is_shifted && self.from.zip(to).is_some_and(is_rounded)))
    }

    /// The middle and the reach of the square whose heights [`move_to`](Self::move_to) will read.
    pub fn square_to_sweep(&self, to: Option<Viewpoint>) -> Option<(IVec2, i32)> {
        to.filter(|_| !self.serves(to)).map(|to| (to.cell, to.reach()))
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
        require("viewer", self.seen.len() == words_per_row(from.reach()) * (2 * from.reach() as usize + 1))?;
        let mut is_inside = true;
        self.for_each_not_in(&Self::default(), settings, |index| {
            is_inside &= index < cells.viewer_counts.len();
            if is_inside {
                cells.viewer_counts[index] += 1;
            }
        });
        require("viewer", is_inside)
    }

    pub fn invalidate_if_near(&mut self, [low, high]: [IVec2; 2]) {
        let near = |from: Viewpoint| {
            (from.cell + from.reach()).cmpge(low).all() && (from.cell - from.reach()).cmple(high).all()
        };
        self.is_stale |= self.from.is_some_and(near);
    }

    /// Moves the viewshed to a new viewpoint, and says whether that took a sweep. `old` is working memory.
    pub fn move_to(
        &mut self,
        to: Option<Viewpoint>,
        settings: &GridSettings,
        (heightfield, medium): (&Heightfield, &impl Medium),
        cells: &mut Cells,
        old: &mut Self,
    ) -> bool {
        if self.serves(to) {
            return false;
        }
        let Some(from) = to else {
            self.remove_from(settings, cells);
            return false;
        };
        // Most cells are seen from both places, so only the others are counted again.
        old.from = self.from.replace(from);
        old.seen.clone_from(&self.seen);
        (self.is_stale, self.is_shifted) = (false, false);
        self.seen.clear();
        self.sweep(from, settings, heightfield, medium);
        old.for_each_not_in(self, settings, |index| cells.viewer_counts[index] -= 1);
        self.for_each_not_in(old, settings, |index| {
            cells.viewer_counts[index] += 1;
            cells.explored[index / 64] |= 1 << (index % 64);
        });
        true
    }

    pub fn remove_from(&mut self, settings: &GridSettings, cells: &mut Cells) {
        self.for_each_not_in(&Self::default(), settings, |index| cells.viewer_counts[index] -= 1);
        (self.from, self.is_stale) = (None, false);
        self.seen.clear();
    }

    /// Gives one bit for each of the 64 cells along X from `cell`, which is set if the viewshed holds that
    /// cell.
    #[inline]
    fn bits_from(&self, cell: IVec2) -> u64 {
        let Some(from) = self.from else { return 0 };
        let (inside, words) = (cell - from.cell + from.reach(), words_per_row(from.reach()) as i32);
        let word = |column: i32| {
            let index =
                usize::try_from(inside.y * words + column).ok().filter(|_| (0..words).contains(&column));
            index.and_then(|index| self.seen.get(index)).map_or(0, |&word| u128::from(word))
        };
        ((word(inside.x >> 6) | word((inside.x >> 6) + 1) << 64) >> (inside.x & 63)) as u64
    }

    #[inline]
    fn for_each_not_in(&self, other: &Self, settings: &GridSettings, mut visit: impl FnMut(usize)) {
        let Some(from) = self.from else { return };
        let (corner, width) = (from.cell - from.reach(), settings.cells.x as i32);
        for (row, z) in self.seen.chunks(words_per_row(from.reach())).zip(corner.y..) {
            for (&word, x) in row.iter().zip((corner.x..).step_by(64)) {
                let mut rest = word & !other.bits_from(IVec2::new(x, z));
                while rest != 0 {
                    visit((z * width + x + rest.trailing_zeros() as i32) as usize);
                    rest &= rest - 1;
                }
            }
        }
    }

    /// Walks a ray to each cell on the rim of the square, and marks the cells that rise above the steepest
    /// slope passed so far. Along one ray distance is proportional to the step's number, so that number
    /// stands in for it.
    fn sweep(
        &mut self,
        from: Viewpoint,
        settings: &GridSettings,
        heightfield: &Heightfield,
        medium: &impl Medium,
    ) {
        let (reach, words) = (from.reach(), words_per_row(from.reach()));
        self.seen.resize(words * (2 * reach as usize + 1), 0);
        let (width, bits_per_row) = (settings.cells.x as i32, 64 * words as i32);
        let (own_cell, own_bit) = (from.cell.y * width + from.cell.x, reach * bits_per_row + reach);
        let mut mark =
            |bit: i32, seen: bool| self.seen[bit as usize / 64] |= u64::from(seen) << (bit as usize % 64);
        mark(own_bit, settings.index_of(from.cell).is_some());
        let is_clear_of_edges =
            [-reach, reach].iter().all(|&corner| settings.index_of(from.cell + corner).is_some());

        let reach_squared = if from.walled_in { 0 } else { (from.radius * from.radius) as i32 };
        let clear = from.smoke_epoch.map(|_| {
            let mut hits = [from.radius * settings.cell_size; SMOKE_RAYS];
            medium.clip_rays(from.position(settings), &mut hits);
            hits.map(|hit| {
                if hit < from.radius * settings.cell_size { hit / settings.cell_size } else { from.radius }
            })
        });
        let sides = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
        for (ahead, aside) in
            sides.into_iter().flat_map(|ahead| (-reach..reach).map(move |aside| (ahead, aside)))
        {
            let faces = |(forward, cosine): (Vec2, f32)| {
                forward.dot((ahead * reach + ahead.perp() * aside).as_vec2().normalize()) >= cosine
            };
            if !from.cone.is_none_or(faces) {
                continue;
            }
            let reach_squared = clear.as_ref().map_or(reach_squared, |clear| {
                let way = (ahead * reach + ahead.perp() * aside).as_vec2();
                let turns = libm::atan2f(way.y, way.x) / std::f32::consts::TAU + 1.0;
                let cells = clear[(turns * SMOKE_RAYS as f32 + 0.5) as usize % SMOKE_RAYS];
                reach_squared.min((cells * cells) as i32)
            });
            // The ray's sideways drift for each step is in 16.16 fixed point.
            let drift = (aside << 16) / reach;
            let strides = |row: i32| [ahead, ahead.perp()].map(|way| way.y * row + way.x);
            let (cell_strides, bit_strides, mut horizon) = (strides(width), strides(bits_per_row), f32::MIN);
            for step in 1..reach + 1 {
                let across = (drift * step + (1 << 15)) >> 16;
                if step * step + across * across > reach_squared {
                    break;
                }
                if !is_clear_of_edges
                    && settings.index_of(from.cell + ahead * step + ahead.perp() * across).is_none()
                {
                    continue;
                }
                let moved = |[along, aside]: [i32; 2]| step * along + across * aside;
                let (column, nearness) =
                    (heightfield.columns[(own_cell + moved(cell_strides)) as usize], 1.0 / step as f32);
                mark(
                    own_bit + moved(bit_strides),
                    (column.ground + Sight::EYE_HEIGHT - from.eye) * nearness >= horizon,
                );
                let rise = (column.top - from.eye) * nearness;
                horizon = if rise > horizon { rise } else { horizon };
            }
        }
    }
}

impl Hashable for Viewshed {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.from.map(|from| from.cell.as_vec2()), self.seen.as_slice()));
    }
}
