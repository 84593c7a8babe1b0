//! Gives simulated grids to the nearest sources of smoke, and hands puffs over to them.

mod gpu;
mod obstacles;

use bevy::math::DVec3;
use bevy::prelude::*;
use welter::Limits;

pub use self::gpu::SmokeGridTextures;
pub(super) use self::gpu::plugin;
use self::obstacles::Obstacles;
use super::puffs::Puffs;
use crate::game::WelterState;
use crate::render::budget::{BudgetUse, Quality};
use crate::render::cover::DrawnPuff;
use crate::render::particles::Particles;
use crate::render::watcher::Watchers;
use crate::render::water::Ripples;

/// Smoke has at most half of a tier's simulations.
pub(super) const MAX_GRIDS: usize = Limits::MAX_SIMULATIONS / 2;
/// The most puffs in one grid. Later ones stay particles.
const MAX_PUFFS: usize = 128;
/// The side of a grid's box, and the farthest from a camera that a source gets one, in metres.
const SIZE: f32 = 11.0;
const RANGE: f32 = 45.0;
/// A grid takes over from the particles, or hands back, in this many seconds.
const FADE: f32 = 1.0;
/// It steps at most once in a frame and once in this many seconds, and by at most the second number.
const STEPS: [f32; 2] = [1.0 / 31.0, 0.1];
/// A source must be this much nearer than a grid's own to take it away.
const TENURE: f32 = 0.7;
/// Puffs under this age, in seconds, show where the sources are.
const YOUNG: f32 = 1.0;

/// Smoke grids go to the sources nearest to this entity, such as the player, and not to the camera. They keep
/// running while no camera is active.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
#[require(Transform)]
pub struct SmokeFocus;

/// The WGSL struct `Grid`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Job {
    corner: Vec3,
    cell: f32,
    drift: Vec3,
    side: f32,
    color: Vec3,
    seconds: f32,
    fade: f32,
    age: f32,
    padding: [f32; 2],
}

#[derive(Default)]
struct Grid {
    /// Where its source is, while it has one.
    source: Option<Vec3>,
    job: Job,
    obstacles: Obstacles,
    puffs: Vec<DrawnPuff>,
    /// The seconds since its last step, once it has had one.
    waited: Option<f32>,
    is_due: bool,
}

/// The smoke grids that are running.
#[derive(Resource, Default)]
pub struct SmokeGrids {
    grids: [Grid; MAX_GRIDS],
    /// Cells along a side, and how many grids have ever been needed at that size.
    side: u32,
    made: usize,
    origin: DVec3,
    steps: u64,
    /// Whether the GPU can step a grid yet. Until then the particles keep their puffs.
    is_ready: bool,
}

impl std::fmt::Debug for SmokeGrids {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("SmokeGrids").field("running", &self.running()).finish_non_exhaustive()
    }
}

impl SmokeGrids {
    /// How many are running.
    pub fn running(&self) -> usize {
        self.grids.iter().filter(|grid| grid.source.is_some() && grid.waited.is_some()).count()
    }

    /// How many steps they have taken in all.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// For each, the mean of something over the smoke in it.
    pub(super) fn means(&self, of: impl Fn(&DrawnPuff) -> f32) -> [f32; MAX_GRIDS] {
        self.grids.each_ref().map(|grid| grid.mean(|puff| Vec3::splat(of(puff))).map_or(1.0, |mean| mean.x))
    }

    /// The middle and the half side of each one that shows.
    #[doc(hidden)]
    pub fn boxes(&self) -> [Option<(Vec3, f32)>; MAX_GRIDS] {
        self.grids
            .each_ref()
            .map(|grid| (grid.source.is_some() && grid.job.fade > 0.0).then(|| (grid.center(), 0.5 * SIZE)))
    }
}

impl Grid {
    fn center(&self) -> Vec3 {
        self.job.corner + 0.5 * SIZE
    }

    /// How far inside the box a point is, in metres.
    fn room(&self, point: Vec3) -> f32 {
        0.5 * SIZE - (point - self.center()).abs().max_element()
    }

    /// The box lies downwind of its source, and mostly over it.
    fn start(&mut self, puff: &DrawnPuff, wind: Vec3, side: u32) {
        let ahead = (0.7 * wind * puff.lift.clamp(0.15, 1.0)).with_y(0.0).clamp_length_max(0.25 * SIZE);
        let corner = puff.position + ahead - Vec3::new(0.5, 0.2, 0.5) * SIZE;
        self.job =
            Job { corner, cell: SIZE / side as f32, side: side as f32, color: puff.color, ..default() };
        (self.source, self.waited) = (Some(puff.position), None);
        self.obstacles.reset(side);
        self.puffs.clear();
        self.puffs.reserve(MAX_PUFFS);
    }

    /// Takes its share of each puff: all of those that lie well inside, and none of those that touch a side.
    fn take_over(&mut self, puffs: &mut [DrawnPuff]) {
        self.puffs.clear();
        for puff in puffs {
            // What is under the floor of the box is mostly under the ground too.
            let raised = puff
                .position
                .with_y(puff.position.y.max(self.center().y.min(puff.position.y + 0.5 * puff.radius)));
            let inside =
                SmoothStepCurve.sample_clamped((self.room(raised) - 0.8 * puff.radius) / (0.1 * SIZE));
            if inside * puff.share > 0.0 && self.puffs.len() < MAX_PUFFS {
                self.puffs.push(DrawnPuff { share: inside * puff.share, ..*puff });
                puff.share *= 1.0 - inside * self.job.fade;
            }
        }
    }

    fn mean(&self, of: impl Fn(&DrawnPuff) -> Vec3) -> Option<Vec3> {
        let weight = |puff: &DrawnPuff| puff.share * puff.density * puff.radius * puff.radius;
        let whole = self.puffs.iter().map(weight).sum::<f32>();
        (whole > 0.0).then(|| self.puffs.iter().map(|puff| of(puff) * weight(puff)).sum::<Vec3>() / whole)
    }

    fn advance(&mut self, seconds: f32) {
        let waited = self.waited.map(|waited| waited + seconds);
        self.is_due = waited.is_none_or(|waited| waited >= STEPS[0]);
        (self.waited, self.job.seconds) =
            (if self.is_due { Some(0.0) } else { waited }, waited.unwrap_or(0.0).min(STEPS[1]));
        let velocity = self.mean(|puff| puff.velocity + Vec3::Y * 0.15);
        self.job.drift += velocity.unwrap_or_default() * seconds;
        self.job.color = self.mean(|puff| puff.color).unwrap_or(self.job.color);
        // The detail's textures repeat, and a jump of them once in an hour is better than coarse numbers.
        self.job.age += seconds;
        if self.job.age > 3600.0 {
            (self.job.age, self.job.drift) = (0.0, Vec3::ZERO);
        }
    }
}

pub(super) fn drop_grids(mut grids: ResMut<SmokeGrids>) {
    (grids.grids, grids.made) = default();
}

pub(super) fn place_grids(
    (mut grids, mut puffs, mut used): (ResMut<SmokeGrids>, ResMut<Puffs>, ResMut<BudgetUse>),
    (state, time, quality): (Res<WelterState>, Res<Time>, Res<Quality>),
    (ripples, particles): (Option<Res<Ripples>>, Option<Res<Particles>>),
    (watchers, foci): (Watchers, Query<&GlobalTransform, With<SmokeFocus>>),
) {
    let SmokeGrids { grids, side, made, origin, steps, is_ready } = &mut *grids;
    let shift = (state.origin() - std::mem::replace(origin, state.origin())).as_vec3();
    // The grids of another tier hand back to the particles first.
    let wanted = quality.smoke_grid.unwrap_or(0);
    if *side != wanted && grids.iter().all(|grid| grid.job.fade == 0.0 || grid.source.is_none()) {
        (*side, *made) = (wanted, 0);
    }
    let left = (quality.simulations as usize).saturating_sub(ripples.map_or(0, |ripples| ripples.running()));
    let allowed = if *side > 0 && *side == wanted { left.min(quality.simulations as usize / 2) } else { 0 };
    let layers = particles.as_ref().map(|particles| &particles.layers).unwrap_or_default();
    let seeing = |point: Vec3, radius: f32| {
        watchers.active().filter(move |it| it.layers().intersects(layers) && it.sees(point, radius))
    };
    used.shows_effects |= puffs.list.iter().any(|puff| seeing(puff.position, puff.radius).next().is_some());
    let distance = |point: Vec3, radius: f32| {
        let seen = seeing(point, radius).map(|it| it.remoteness(point)).reduce(f32::min);
        let focused = foci.iter().map(|focus| focus.translation().distance(point)).reduce(f32::min);
        focused.filter(|_| seen.is_some() || watchers.are_off()).or(seen).unwrap_or(f32::INFINITY)
    };
    for (slot, grid) in grids.iter_mut().enumerate() {
        grid.job.corner -= shift;
        let is_kept = (slot < allowed || grid.job.fade > 0.0)
            && !puffs.list.is_empty()
            && grid.job.side == *side as f32
            && distance(grid.center(), 0.87 * SIZE).is_finite();
        (grid.source, grid.is_due) = (grid.source.filter(|_| is_kept).map(|source| source - shift), false);
        used.counts.is_winding_down |= grid.source.is_some() && slot >= allowed;
    }

    // Thick smoke counts as nearer, so that a torch does not take the grid from a grenade.
    let need = |puff: &DrawnPuff| {
        (distance(puff.position, 0.5 * SIZE) + 2.0) / (puff.density * puff.radius.powi(3)).min(4.0).sqrt()
    };
    let is_source = |puff: &&DrawnPuff| {
        puff.age < YOUNG && puff.radius > 0.25 && distance(puff.position, 0.5 * SIZE) < RANGE
    };
    for slot in 0..MAX_GRIDS {
        let is_free = |puff: &&DrawnPuff| {
            grids.iter().all(|grid| grid.source.is_none() || grid.room(puff.position) < 0.0)
        };
        let sources = puffs.list.iter().filter(|_| slot < allowed).filter(is_source).filter(is_free);
        let best = sources.map(|puff| (need(puff), *puff)).min_by(|a, b| a.0.total_cmp(&b.0));
        let own = |grid: &Grid| grid.puffs.iter().map(need).fold(f32::INFINITY, f32::min);
        let is_weakest =
            grids[..allowed].iter().all(|other| other.source.is_some() && own(other) <= own(&grids[slot]));
        let grid = &mut grids[slot];
        match (grid.source, best) {
            (None, Some((_, puff))) => {
                grid.start(&puff, state.winds().at(puff.position).unwrap_or_default(), *side)
            }
            (None, None) => continue,
            _ => {}
        }
        grid.obstacles.follow(state.solids(), grid.job.corner, grid.job.cell, *side);
        *made = (*made).max(slot + 1);
        if grid.obstacles.rounds == 0 || !*is_ready {
            // On a new device it starts afresh.
            (grid.job.fade, grid.waited) = (0.0, None);
            continue;
        }
        let is_displaced = is_weakest && best.is_some_and(|(need, _)| need < TENURE * own(grid));
        let is_leaving = grid.waited.is_some()
            && (slot >= allowed
                || is_displaced
                || grid.puffs.is_empty()
                || distance(grid.center(), SIZE) > RANGE + SIZE);
        let step = time.delta_secs() / FADE;
        grid.job.fade = (grid.job.fade + if is_leaving { -step } else { step }).clamp(0.0, 1.0);
        if is_leaving && grid.job.fade == 0.0 {
            grid.source = None;
            continue;
        }
        grid.take_over(&mut puffs.list);
        grid.advance(time.delta_secs());
        *steps += u64::from(grid.is_due);
    }
    used.counts.simulations +=
        grids[..allowed].iter().filter(|it| it.source.is_some() && it.waited.is_some()).count();
}
