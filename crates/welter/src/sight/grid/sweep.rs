//! Finds the floors that one viewer sees: those on which it would see someone stand.
//!
//! Each quarter of the view is swept outward, a row of cells at a time. Each of a fan of rays keeps the slopes of what it has
//! passed, which settle most cells. Where they leave doubt, as at the edge of a wall's shadow, behind a window or on an upper
//! floor, the solids are asked as they are for a real target.

use glam::{IVec2, Vec2, Vec3};

use super::GridSettings;
use super::cells::Cells;
use super::column::{CELL_RADIUS, Column, NO_HEIGHT};
use super::heightfield::Heightfield;
use super::smoke::{Candidate, look_through};
use super::viewpoint::Viewpoint;
use crate::base::clear_and_reserve;
use crate::sight::eye::Eye;
use crate::sight::silhouette::{Figure, Obstacles};
use crate::sight::{Actor, LEAST_TRANSMITTANCE, Medium, Sight};

/// The height of the head of someone who stands, and of the lowest point of theirs that counts, in metres.
pub(super) const HEAD: f32 = Actor::HEAD_SHARE * Actor::SIZE.y;
const SHIN: f32 = 0.3;

/// The height up to which something with this top surely blocks the lines from an eye. Its padding does not rise over the eye.
#[inline]
pub(super) fn padded_top(top: f32, padding: f32, eye: f32) -> f32 {
    if top < eye && eye < top + padding { eye } else { top + padding }
}

/// Slopes from the eye, in metres for each cell.
#[derive(Clone, Copy, Debug)]
struct Horizon {
    /// A line between these two is clear.
    top: f32,
    ceiling: f32,
    /// A line under this is blocked.
    filled: f32,
}

impl Horizon {
    const OPEN: Self = Self { top: f32::MIN, ceiling: f32::MAX, filled: f32::MIN };
    const UNKNOWN: Self = Self { top: f32::MAX, ceiling: f32::MIN, filled: f32::MIN };

    #[inline]
    fn then(self, next: Self) -> Self {
        // `f32::max` would spend time on NaN, which cannot occur here.
        let greater = |a: f32, b: f32| if a > b { a } else { b };
        Self {
            top: greater(self.top, next.top),
            ceiling: -greater(-self.ceiling, -next.ceiling),
            filled: greater(self.filled, next.filled),
        }
    }

    #[inline]
    fn clears(self, slope: f32) -> bool {
        (slope >= self.top) & (slope <= self.ceiling)
    }
}

/// The working memory of sweeps.
#[derive(Debug, Default)]
pub(super) struct SweepMemory {
    /// For each ray, what it has passed, and the slopes between which one part is known to block all its width.
    rays: Vec<Horizon>,
    shades: Vec<[f32; 2]>,
    /// What each cell of the present row adds.
    row: Vec<Horizon>,
    candidates: Vec<Candidate>,
}

/// A viewshed's bits: for each floor a square of cells around the viewpoint, in rows of whole words.
pub(super) struct Squares<'a> {
    pub words: &'a mut Vec<u64>,
    /// The words in a row, and in a square.
    pub size: [usize; 2],
}

impl Squares<'_> {
    #[inline]
    fn set(&mut self, floor: usize, bit: u32, is_seen: bool) {
        if self.words.len() <= floor * self.size[1] {
            self.words.resize((floor + 1) * self.size[1], 0);
        }
        self.words[floor * self.size[1] + bit as usize / 64] |= u64::from(is_seen) << (bit % 64);
    }
}

pub(super) struct Sweep<'a, M> {
    pub settings: &'a GridSettings,
    pub heightfield: &'a Heightfield,
    pub obstacles: Obstacles<'a>,
    pub medium: &'a M,
    pub memory: &'a mut SweepMemory,
}

/// One viewer's sweep, as far as it has come.
struct Progress<'a> {
    from: &'a Viewpoint,
    eye: Eye,
    range: f32,
    seen: Squares<'a>,
    has_asked: bool,
}

impl Progress<'_> {
    #[inline]
    fn bit_of(&self, cell: IVec2, reach: i32) -> u32 {
        let inside = (cell - self.from.cell + reach).as_uvec2();
        inside.y * 64 * self.seen.size[0] as u32 + inside.x
    }
}

/// A cell, as a sweep comes to it.
#[derive(Clone, Copy)]
struct Stop {
    cell: IVec2,
    bit: u32,
    /// The ray that passes nearest to its centre, and its row.
    ray: usize,
    step: i32,
    /// One over its distance ahead, in cells.
    nearness: f32,
    horizon: Horizon,
}

impl<M: Medium> Sweep<'_, M> {
    /// Sets the bits of the floors that are seen, and tells `cells` the heights of those in range. It gives whether the solids had
    /// to be asked.
    pub fn run(&mut self, from: &Viewpoint, seen: Squares, cells: &mut Cells) -> bool {
        let (eye, range) = (from.to_eye(self.settings), from.radius * self.settings.cell_size);
        let mut progress = Progress { from, eye, range, seen, has_asked: false };
        let mut start = Horizon::UNKNOWN;
        if let Some(index) = self.settings.index_of(from.cell) {
            let (own, padding) = (&self.heightfield.columns[index], self.obstacles.filter.padding);
            cells.set_floors(index, own.upper);
            // A viewer knows the floor that it stands on, wherever the middle of the cell is.
            let floor = own.floor_under(from.eye);
            let feet = floor.checked_sub(1).map_or(own.ground, |upper| own.upper[upper]);
            let bit = progress.bit_of(from.cell, from.reach());
            progress.seen.set(floor, bit, (from.eye - feet).abs() <= range);
            // Nothing is known of what is off the grid, or over a ceiling.
            if own.top < from.eye && from.eye < own.ceiling {
                let top = if own.is_plain { f32::MIN } else { (own.top + padding - from.eye) / CELL_RADIUS };
                start = Horizon {
                    top,
                    ceiling: (own.ceiling - padding - from.eye) / CELL_RADIUS,
                    ..Horizon::OPEN
                };
            }
        }
        for ahead in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
            self.sweep_quarter(&mut progress, (ahead, start), cells);
            let see = |it: &Candidate| progress.seen.set(it.place[0].into(), it.bit, true);
            look_through(self.medium, eye.position, &mut self.memory.candidates, see);
        }
        progress.has_asked
    }

    fn sweep_quarter(
        &mut self,
        progress: &mut Progress,
        (ahead, start): (IVec2, Horizon),
        cells: &mut Cells,
    ) {
        let (from, padding) = (*progress.from, self.obstacles.filter.padding);
        let offset = Vec2::new(from.offset.dot(ahead.as_vec2()), from.offset.dot(ahead.perp().as_vec2()));
        // The rays and a row's cells are both counted from this many before the middle one.
        let (reach, half) = (from.reach(), from.reach() + 2);
        self.memory.reset(2 * half as usize + 1, start, &from);
        for step in 1..=reach {
            let along = step as f32 - offset.x;
            let (nearness, width) =
                (1.0 / along, (from.radius * from.radius - along * along).max(0.0).sqrt().min(along));
            // A cast rounds toward zero, so each is made on a positive number. The margin covers the rounding of the rays.
            let [first, last] =
                [-width - 0.01, width + 0.01].map(|aside| (offset.y + aside + half as f32 + 0.5) as i32);
            let (mut cell, side) =
                (from.cell + ahead * step + ahead.perp() * (first - half - 1), ahead.perp());
            for place in first as usize..last as usize + 1 {
                let (across, slope) = (place as i32 - half, |height: f32| (height - from.eye) * nearness);
                cell += side;
                let Some(index) = self.settings.index_of(cell) else {
                    self.memory.row[place] = Horizon::OPEN;
                    continue;
                };
                let column = &self.heightfield.columns[index];
                let filled = self.heightfield.blocking_height(self.settings, cell, column);
                let own = Horizon {
                    top: slope(column.top + padding),
                    ceiling: slope(column.ceiling - padding),
                    filled: slope(padded_top(filled, padding, from.eye)),
                };
                self.memory.row[place] = own;
                let aside = across as f32 - offset.y;
                if aside.abs() <= width + 1.0e-4 && across.abs() <= reach {
                    cells.set_floors(index, column.upper);
                    let ray = ((aside * nearness + 1.0) * half as f32 + 0.5) as i32 as usize;
                    let horizon = self.memory.rays[ray].then(Horizon { filled: f32::MIN, ..own });
                    let stop = Stop { cell, bit: progress.bit_of(cell, reach), ray, step, nearness, horizon };
                    self.judge(progress, &stop, column);
                }
            }
            // The rays outside this width have left the range, and judge nothing more.
            let rays = (width * nearness * half as f32) as i32;
            // Where each crosses the row is in 16.16 fixed point.
            let [middle, spacing] =
                [offset.y + half as f32 + 0.5, along / half as f32].map(|it| (it * 65_536.0) as i32);
            let SweepMemory { rays: horizons, row, .. } = &mut *self.memory;
            let mut crossing = middle - rays * spacing;
            for horizon in &mut horizons[(half - rays) as usize..=(half + rays) as usize] {
                *horizon = horizon.then(row[(crossing >> 16) as usize]);
                crossing += spacing;
            }
        }
    }

    #[inline(always)]
    fn judge(&mut self, progress: &mut Progress, stop: &Stop, column: &Column) {
        let slope = |height: f32| (column.ground + height - progress.from.eye) * stop.nearness;
        let is_clear = stop.horizon.clears(slope(Sight::EYE_HEIGHT)) | stop.horizon.clears(slope(HEAD));
        // Most cells have one floor, no smoke, and no doubt.
        if (is_clear | (slope(HEAD) < stop.horizon.filled))
            & (column.upper[0] == NO_HEIGHT)
            & progress.from.smoke_epoch.is_none()
        {
            let place = self.settings.center_of(stop.cell);
            let is_covered = progress
                .eye
                .covers(Vec3::new(place.x, column.ground + Sight::EYE_HEIGHT, place.y), progress.range);
            progress.seen.set(0, stop.bit, is_clear & is_covered);
        } else {
            self.judge_floors(progress, stop, column);
        }
    }

    #[cold]
    fn judge_floors(&mut self, progress: &mut Progress, stop: &Stop, column: &Column) {
        column.heights().enumerate().for_each(|floor| self.judge_floor(progress, stop, floor));
    }

    fn judge_floor(&mut self, progress: &mut Progress, stop: &Stop, (floor, height): (usize, f32)) {
        let (place, eye) = (self.settings.center_of(stop.cell), progress.eye.position);
        let (feet, slope) =
            (Vec3::new(place.x, height, place.y), |up: f32| (height + up - eye.y) * stop.nearness);
        let ([low, high], figure) = (self.memory.shades[stop.ray], Figure::standing(feet));
        let is_shaded = slope(HEAD) < stop.horizon.filled || (slope(SHIN) >= low && slope(HEAD) <= high);
        if is_shaded || !progress.eye.covers(figure.focus, progress.range) {
            return;
        }
        let sure = [Sight::EYE_HEIGHT, HEAD].into_iter().find(|&up| stop.horizon.clears(slope(up)));
        progress.has_asked |= sure.is_none();
        let Obstacles { solids, filter, last } = &self.obstacles;
        let asked =
            || figure.first_shown(eye, &self.obstacles).map(|it| (it, solids.dimming(eye, it, filter)));
        match sure.map(|up| (feet + Vec3::Y * up, 1.0)).or_else(asked) {
            Some((point, dimming)) if progress.from.smoke_epoch.is_some() => {
                let place = [floor as u16, stop.ray as u16, stop.step as u16];
                self.memory.candidates.push(Candidate { place, bit: stop.bit, point, dimming });
            }
            Some((_, dimming)) if dimming >= LEAST_TRANSMITTANCE => progress.seen.set(floor, stop.bit, true),
            Some(_) => {}
            None => {
                // If one part hides all of the ray's width here, the cells behind need not be asked about.
                let level = (feet - eye).with_y(0.0);
                let side = level.cross(Vec3::Y)
                    * (1.0 / self.memory.rays.len() as f32 * 2.0 + 0.5 * Actor::SIZE.x / level.length());
                let corners = [(-1.0, SHIN), (1.0, SHIN), (-1.0, HEAD), (1.0, HEAD)];
                if last.hides(eye, corners.map(|(way, up)| feet + side * way + Vec3::Y * up)) {
                    self.memory.shades[stop.ray] = [slope(SHIN), slope(HEAD)];
                }
            }
        }
    }
}

impl SweepMemory {
    fn reset(&mut self, count: usize, start: Horizon, from: &Viewpoint) {
        // The count is two more when the eye is far from its cell's centre, and there is room for that from the start.
        for list in [&mut self.rays, &mut self.row] {
            clear_and_reserve(list, count + 2);
            list.resize(count, start);
        }
        clear_and_reserve(&mut self.shades, count + 2);
        self.shades.resize(count, [f32::MAX, f32::MIN]);
        self.candidates.clear();
        if from.smoke_epoch.is_some() {
            self.candidates.reserve(count * count / 4);
        }
    }
}
