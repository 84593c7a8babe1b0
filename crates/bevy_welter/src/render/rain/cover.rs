//! Says how far down the rain gets around one camera.
//!
//! It is a shadow map for the rain, cast on the CPU against the solids that stop the rules' rain. Its columns slant as the drops do. There
//! are three cascades, each of which wraps round, so a camera that moves costs only the cells that come into it.

use bevy::math::DVec3;
use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use welter::{Checksum, Environment, Weather};

use crate::render::kernel::CameraViewItem;

pub const SIDE: usize = 64;
pub const CASCADES: usize = 3;
/// A cell of the finest cascade is this many metres wide for a camera on foot. Each further one has cells this many times as wide.
const CELL: f32 = 0.3;
pub const GROWTH: f32 = 4.0;
/// A column is followed from this many metres over the focus to as far under it, for each unit of scale.
const REACH: f32 = 250.0;
/// The height of a column that meets nothing.
const BOTTOMLESS: f32 = -1.0e6;
/// After a change, each cascade looks again at this many cells in a frame. A turn of the wind or a zoom gets the second number.
const CELLS_PER_FRAME: [usize; CASCADES] = [160, 48, 16];
const HURRIED_CELLS: usize = 700;
/// The columns are slanted anew once the rain's slope differs from theirs by this much.
const SLOPE_TOLERANCE: f32 = 0.04;
/// A camera that shows its focus as from this many metres has a scale of 1.
const USUAL_DISTANCE: f32 = 24.0;

/// The WGSL struct `Cover`, which describes the fields.
#[derive(ShaderType, Clone, Copy, Default)]
pub struct CoverUniform {
    pivot: Vec3,
    cell: f32,
    base: Vec2,
    slope: Vec2,
    middle: Vec2,
    pub beyond: f32,
}

#[derive(Clone, Copy, Default)]
struct Cascade {
    /// Its least cell, which is `None` until it has been filled.
    first: Option<IVec2>,
    /// How many of its cells are yet to be looked at again, and the one whose turn is next.
    stale: usize,
    next: usize,
}

pub struct RainCover {
    /// For each cascade's cells, the world Y at which the rain ends, and 1 if that is on a solid.
    pub texels: Vec<[f32; 2]>,
    /// Whether the texels have changed in this frame.
    pub is_changed: bool,
    /// The point that the finest cascade is around, and how many times as large as usual all of them are.
    pub focus: Vec3,
    pub scale: f32,
    pub frame: CoverUniform,
    cascades: [Cascade; CASCADES],
    is_hurried: bool,
    solids: Checksum,
    origin: DVec3,
}

impl Default for RainCover {
    fn default() -> Self {
        Self {
            texels: vec![[BOTTOMLESS, 0.0]; CASCADES * SIDE * SIDE],
            is_changed: false,
            focus: Vec3::ZERO,
            scale: 0.0,
            frame: default(),
            cascades: default(),
            is_hurried: false,
            solids: default(),
            origin: DVec3::ZERO,
        }
    }
}

/// Gives the point whose surroundings a camera shows best: just ahead of one on foot, and on the ground for one that is high up.
fn focus_of(view: &CameraViewItem, state: &Environment) -> Vec3 {
    let (eye, forward) = (view.eye(), *view.forward());
    let distance = |way: Vec3| {
        let far = eye + way * 5000.0;
        let solid = state.solids().first_entry(eye, far, &Weather::FILTER).ok().flatten().map(|it| it.point);
        let water = state.waters().first_hit(eye, solid.unwrap_or(far)).ok().flatten().map(|it| it.point);
        water.or(solid).map(|point| point.distance(eye))
    };
    let ahead = distance(forward);
    let farthest = if view.is_orthographic() {
        ahead.unwrap_or((eye.y / -forward.y.min(-0.05)).max(0.0))
    } else {
        distance(Vec3::NEG_Y).map_or(0.0, |height| 2.0 * height).max(6.0)
    };
    eye + forward * ahead.unwrap_or(farthest).min(farthest)
}

impl CoverUniform {
    /// The place on the map of the column that a point is in.
    fn place_of(&self, point: Vec3) -> Vec2 {
        let offset = point - self.pivot;
        self.base + offset.xz() - self.slope * offset.y
    }

    /// The point of a column that is at a world Y.
    fn point_of(&self, place: Vec2, y: f32) -> Vec3 {
        let plan = place - self.base + self.pivot.xz() + self.slope * (y - self.pivot.y);
        Vec3::new(plan.x, y, plan.y)
    }

    fn cell_size(&self, cascade: usize) -> f32 {
        self.cell * GROWTH.powi(cascade as i32)
    }
}

impl RainCover {
    pub fn update(&mut self, view: &CameraViewItem, state: &Environment) {
        self.is_changed = false;
        self.focus = focus_of(view, state);
        self.follow_scale(view.apparent_distance(self.focus) / USUAL_DISTANCE);
        let slope = state.weather().velocity().xz() / state.weather().velocity().y;
        if std::mem::replace(&mut self.origin, state.origin()) != state.origin() {
            self.cascades = default();
        }
        if self.cascades[0].first.is_none() || slope.distance(self.frame.slope) > SLOPE_TOLERANCE {
            // The columns turn about the focus, where the old cells are still nearly right.
            (self.frame.base, self.frame.pivot) = (self.frame.place_of(self.focus), self.focus);
            self.frame.slope = slope;
            self.look_again(true);
        }
        if std::mem::replace(&mut self.solids, state.solids().checksum()) != self.solids {
            self.look_again(false);
        }
        self.frame.middle = self.frame.place_of(self.focus);
        (0..CASCADES).for_each(|cascade| self.update_cascade(cascade, state));
        self.is_hurried &= self.cascades.iter().any(|it| it.stale > 0);
        self.frame.beyond = if self.is_open() { 1.0 } else { (4.0 * self.open_share_of_rim()).min(1.0) };
    }

    /// The scale is a power of two, and is kept over a range of four, so that it seldom changes.
    fn follow_scale(&mut self, wanted: f32) {
        let wanted = wanted.clamp(0.5, 32.0);
        if !(0.35 * self.scale..=1.4 * self.scale).contains(&wanted) {
            self.scale = wanted.log2().ceil().exp2().max(1.0);
            (self.frame.cell, self.cascades) = (CELL * self.scale, default());
        }
    }

    fn look_again(&mut self, is_hurried: bool) {
        self.is_hurried |= is_hurried;
        self.cascades.iter_mut().for_each(|cascade| cascade.stale = SIDE * SIDE);
    }

    fn update_cascade(&mut self, cascade: usize, state: &Environment) {
        let (side, size) = (SIDE as i32, self.frame.cell_size(cascade));
        let first = (self.frame.middle / size).floor().as_ivec2() - side / 2;
        let cell_at = |index: usize| first + IVec2::new((index % SIDE) as i32, (index / SIDE) as i32);
        let Cascade { first: old, stale, next } = self.cascades[cascade];
        if old != Some(first) {
            let is_known = |cell: IVec2| old.is_some_and(|old| cell.clamp(old, old + side - 1) == cell);
            (0..SIDE * SIDE)
                .map(cell_at)
                .filter(|&cell| !is_known(cell))
                .for_each(|it| self.cast(cascade, it, state));
        }
        let most = if self.is_hurried { HURRIED_CELLS } else { CELLS_PER_FRAME[cascade] };
        let (stale, count) = if old.is_some() { (stale, stale.min(most)) } else { (0, 0) };
        (next..next + count).for_each(|index| self.cast(cascade, cell_at(index % (SIDE * SIDE)), state));
        self.cascades[cascade] =
            Cascade { first: Some(first), stale: stale - count, next: (next + count) % (SIDE * SIDE) };
    }

    fn index_of(cascade: usize, cell: IVec2) -> usize {
        let [x, y] = cell.rem_euclid(IVec2::splat(SIDE as i32)).to_array().map(|it| it as usize);
        (cascade * SIDE + y) * SIDE + x
    }

    fn cast(&mut self, cascade: usize, cell: IVec2, state: &Environment) {
        let place = (cell.as_vec2() + 0.5) * self.frame.cell_size(cascade);
        let [top, bottom] =
            [REACH, -REACH].map(|rise| self.frame.point_of(place, self.focus.y + rise * self.scale.sqrt()));
        let ground =
            state.solids().first_entry(top, bottom, &Weather::FILTER).ok().flatten().map(|it| it.point);
        let water = ground.and_then(|point| state.waters().sample(point).ok()?).filter(|it| it.depth > 0.0);
        let texel = match (water, ground) {
            (Some(water), _) => [water.height, 0.0],
            (_, Some(point)) => [point.y, 1.0],
            _ => [BOTTOMLESS, 0.0],
        };
        self.is_changed |= std::mem::replace(&mut self.texels[Self::index_of(cascade, cell)], texel) != texel;
    }

    /// Whether the rain reaches the focus.
    pub fn is_open(&self) -> bool {
        let cell = (self.frame.middle / self.frame.cell).floor().as_ivec2();
        self.texels[Self::index_of(0, cell)][0] < self.focus.y + 2.0 * self.frame.cell
    }

    /// The share of the widest cascade's edge in which the rain gets down to about the focus. It is 0 deep in a cave.
    fn open_share_of_rim(&self) -> f32 {
        let (first, last) = (self.cascades[CASCADES - 1].first.unwrap_or_default(), SIDE as i32 - 1);
        let rim = (0..last).flat_map(|n| [[n, 0], [last, n], [n + 1, last], [0, n + 1]]);
        let heights = rim.map(|cell| self.texels[Self::index_of(CASCADES - 1, first + IVec2::from(cell))][0]);
        heights.filter(|&height| height < self.focus.y + 2.0).count() as f32 / (4 * last) as f32
    }
}
