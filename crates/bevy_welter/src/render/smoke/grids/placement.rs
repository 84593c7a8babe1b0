//! Gives the tier's smoke grids to the sources that matter most, and takes them back.

use bevy::ecs::system::SystemParam;
use bevy::math::DVec3;
use bevy::prelude::*;
use welter::Limits;

use super::super::puffs::Puffs;
use super::grid::{Grid, SIZE};
use crate::game::WelterState;
use crate::render::budget::{BudgetUse, Quality};
use crate::render::kernel::{CameraViewItem, CameraViews, GpuPuff, wind_share};
use crate::render::particles::Particles;

/// Smoke has at most half of a tier's simulations.
pub const MAX_GRIDS: usize = Limits::MAX_SIMULATIONS / 2;
/// The farthest from a camera that a source gets a grid, in metres.
const RANGE: f32 = 45.0;
/// A source's cost must be under this share of a grid's own to take the grid away.
const HYSTERESIS: f32 = 0.7;
/// Puffs under this age, in seconds, show where the sources are.
const SOURCE_AGE: f32 = 1.0;

/// Smoke grids go to the sources nearest to this entity, such as the player, and not to the camera. They keep
/// running while no camera is active.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
#[type_path = "bevy_welter::render::smoke::grids"]
#[require(Transform)]
pub struct SmokeFocus;

/// The smoke grids that are running.
#[derive(Resource, Default)]
#[doc(alias("volumetric", "fluid simulation", "voxel"))]
pub struct SmokeGrids {
    pub(super) grids: [Grid; MAX_GRIDS],
    /// The cells along a grid's side, or 0 on a tier with no grids.
    pub(super) side: u32,
    /// How many grids have been needed at that size. The GPU keeps textures for this many.
    pub(super) allocated: usize,
    origin: DVec3,
    steps: u64,
    /// Whether the GPU can step a grid yet. Until then the billboards keep their puffs.
    pub(super) is_ready: bool,
}

impl std::fmt::Debug for SmokeGrids {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("SmokeGrids").field("running", &self.running()).finish_non_exhaustive()
    }
}

impl SmokeGrids {
    /// How many are running.
    pub fn running(&self) -> usize {
        self.grids.iter().filter(|grid| grid.is_running()).count()
    }

    /// How many steps they have taken in all.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The centre and the half side of each grid that shows.
    #[cfg(feature = "test-support")]
    pub fn boxes(&self) -> [Option<(Vec3, f32)>; MAX_GRIDS] {
        self.visible_boxes()
    }

    pub(in crate::render::smoke) fn visible_boxes(&self) -> [Option<(Vec3, f32)>; MAX_GRIDS] {
        self.grids.each_ref().map(|grid| grid.is_visible().then(|| (grid.center(), 0.5 * SIZE)))
    }

    /// Gives, for each grid, the mean of `of` over the puffs in it, or 1 if the grid has no smoke.
    pub(in crate::render::smoke) fn means(&self, of: impl Fn(&GpuPuff) -> f32) -> [f32; MAX_GRIDS] {
        self.grids.each_ref().map(|grid| grid.mean(|puff| Vec3::splat(of(puff))).map_or(1.0, |mean| mean.x))
    }

    /// Adopts the tier's size once the grids of another size have faded out, and gives how many grids may run.
    /// `claimed` is how many of the tier's simulations other effects have taken.
    fn apply_limits(&mut self, limits: &Limits, claimed: usize) -> usize {
        let (wanted, simulations) = (limits.smoke_grid.unwrap_or(0), limits.simulations as usize);
        if self.side != wanted && !self.grids.iter().any(Grid::is_visible) {
            (self.side, self.allocated) = (wanted, 0);
        }
        if self.side > 0 && self.side == wanted {
            simulations.saturating_sub(claimed).min(simulations / 2)
        } else {
            0
        }
    }

    fn follow_origin(&mut self, origin: DVec3) {
        let shift = (origin - std::mem::replace(&mut self.origin, origin)).as_vec3();
        self.grids.iter_mut().for_each(|grid| grid.uniform.corner -= shift);
    }

    /// Frees at once the grids whose going cannot be seen: those that are out of view, have no smoke, or have faded.
    fn free_unseen(&mut self, allowed: usize, has_smoke: bool, viewers: &Viewers) {
        for (slot, grid) in self.grids.iter_mut().enumerate() {
            // The box's corners are just under 0.87 sides from its centre.
            let is_in_view = viewers.distance(grid.center(), 0.87 * SIZE).is_finite();
            let is_wanted =
                (slot < allowed || grid.uniform.fade > 0.0) && grid.uniform.side == self.side as f32;
            grid.is_placed &= has_smoke && is_wanted && is_in_view;
            grid.is_due = false;
        }
    }

    /// The young puff outside every grid that deserves one most, and its cost.
    fn best_source(&self, puffs: &[GpuPuff], viewers: &Viewers) -> Option<(f32, GpuPuff)> {
        let is_free =
            |puff: &GpuPuff| self.grids.iter().all(|it| !it.is_placed || it.depth_of(puff.position) < 0.0);
        let sources = puffs.iter().filter(|puff| viewers.is_source(puff) && is_free(puff));
        sources.map(|puff| (viewers.cost(puff), *puff)).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Whether a source of this `cost` should have a grid's place: every allowed grid is taken, this one is the least
    /// deserving, and the source is clearly more so.
    fn is_displaced(&self, slot: usize, allowed: usize, cost: f32, viewers: &Viewers) -> bool {
        let cost_of =
            |grid: &Grid| grid.puffs.iter().map(|puff| viewers.cost(puff)).fold(f32::INFINITY, f32::min);
        let own = cost_of(&self.grids[slot]);
        cost < HYSTERESIS * own
            && self.grids[..allowed].iter().all(|other| other.is_placed && cost_of(other) <= own)
    }

    /// Gives a free grid to the best source. It gives whether a grid that is running should now fade out.
    fn assign(
        &mut self,
        slot: usize,
        allowed: usize,
        (puffs, winds): (&[GpuPuff], &welter::Winds),
        viewers: &Viewers,
    ) -> bool {
        let best = (slot < allowed).then(|| self.best_source(puffs, viewers)).flatten();
        if let (false, Some((_, puff))) = (self.grids[slot].is_placed, best) {
            self.grids[slot].place(&puff, winds.at(puff.position).unwrap_or_default(), self.side);
        }
        let grid = &self.grids[slot];
        grid.is_running()
            && (slot >= allowed
                || grid.puffs.is_empty()
                || viewers.distance(grid.center(), SIZE) > RANGE + SIZE
                || best.is_some_and(|(cost, _)| self.is_displaced(slot, allowed, cost, viewers)))
    }

    /// Moves a placed grid on by a frame.
    fn run(
        &mut self,
        slot: usize,
        is_leaving: bool,
        seconds: f32,
        (puffs, state): (&mut [GpuPuff], &welter::Environment),
    ) {
        let grid = &mut self.grids[slot];
        self.allocated = self.allocated.max(slot + 1);
        grid.obstacles.update(state.solids(), grid.uniform.corner, grid.uniform.cell, self.side);
        if grid.obstacles.rounds == 0 || !self.is_ready {
            return grid.restart();
        }
        grid.fade(seconds, is_leaving);
        if grid.is_placed {
            grid.take_over(puffs);
            grid.advance(seconds);
            grid.uniform.wind_share =
                grid.mean(|puff| puff.position).map_or(1.0, |place| wind_share(state.winds(), place));
            self.steps += u64::from(grid.is_due);
        }
    }
}

/// The cameras that draw smoke, and the entities with a [`SmokeFocus`].
#[derive(SystemParam)]
pub struct Viewers<'w, 's> {
    cameras: CameraViews<'w, 's>,
    particles: Option<Res<'w, Particles>>,
    foci: Query<'w, 's, &'static GlobalTransform, With<SmokeFocus>>,
}

impl<'s> Viewers<'_, 's> {
    /// The main cameras that would draw smoke in this sphere.
    fn seeing(&self, center: Vec3, radius: f32) -> impl Iterator<Item = CameraViewItem<'_, 's>> {
        let layers = self.particles.as_ref().map(|particles| &particles.layers).unwrap_or_default();
        self.cameras
            .main_active()
            .filter(move |view| view.layers().intersects(layers) && view.sees(center, radius))
    }

    /// The distance to a sphere from the nearest focus, or else from the nearest camera that sees it. It is infinite
    /// if no camera sees the sphere, unless there is a focus and every camera is off.
    fn distance(&self, center: Vec3, radius: f32) -> f32 {
        let seen = self.seeing(center, radius).map(|view| view.apparent_distance(center)).reduce(f32::min);
        let focused = self.foci.iter().map(|focus| focus.translation().distance(center)).reduce(f32::min);
        focused.filter(|_| seen.is_some() || self.cameras.are_all_off()).or(seen).unwrap_or(f32::INFINITY)
    }

    fn is_source(&self, puff: &GpuPuff) -> bool {
        puff.age < SOURCE_AGE
            && puff.radius > 0.25
            && puff.share > 0.0
            && self.distance(puff.position, 0.5 * SIZE) < RANGE
    }

    /// The lower a puff's cost, the more it deserves a grid. Thick smoke counts as nearer, so that a torch does not
    /// take the grid from a grenade.
    fn cost(&self, puff: &GpuPuff) -> f32 {
        (self.distance(puff.position, 0.5 * SIZE) + 2.0)
            / (puff.density * puff.radius.powi(3)).min(4.0).sqrt()
    }
}

pub fn drop_grids(mut grids: ResMut<SmokeGrids>) {
    (grids.grids, grids.allocated) = default();
}

pub fn place_grids(
    (mut grids, mut puffs, mut used): (ResMut<SmokeGrids>, ResMut<Puffs>, ResMut<BudgetUse>),
    (state, time, quality): (Res<WelterState>, Res<Time>, Res<Quality>),
    viewers: Viewers,
) {
    used.shows_effects |=
        puffs.spheres().any(|(center, radius)| viewers.seeing(center, radius).next().is_some());
    let allowed = grids.apply_limits(&quality, used.counts.simulations);
    grids.follow_origin(state.origin());
    grids.free_unseen(allowed, !puffs.list.is_empty(), &viewers);
    used.counts.is_winding_down |= grids.grids[allowed..].iter().any(|grid| grid.is_placed);
    for slot in 0..MAX_GRIDS {
        let is_leaving = grids.assign(slot, allowed, (&puffs.list, state.winds()), &viewers);
        if grids.grids[slot].is_placed {
            grids.run(slot, is_leaving, time.delta_secs(), (&mut puffs.list, &state));
        }
    }
    used.counts.simulations += grids.grids[..allowed].iter().filter(|grid| grid.is_running()).count();
}
