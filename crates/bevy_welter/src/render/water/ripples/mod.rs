//! Ripples: a height field that obeys the wave equation, in a few square windows near the cameras.
//!
//! It tilts the normals and holds the foam of wakes, and never moves the surface. A window keeps to whole
//! cells of a lattice that is fixed in the world, so it scrolls by copying and nothing smears.

mod grids;
mod window;

use bevy::math::DVec3;
use bevy::prelude::*;
use welter::Limits;

pub use self::grids::RippleGrids;
pub(super) use self::window::Lattice;
use self::window::{Job, Window};
use super::surfaces::DrawnWater;
use crate::game::{Welter, WelterState};
use crate::render::budget::{BudgetUse, CountUse, Quality, ReadsScene};
use crate::render::idle::AddEffect;
use crate::render::watcher::{WatcherItem, Watchers};

/// The most windows on any tier.
pub(super) const MAX_WINDOWS: usize = Limits::MAX_SIMULATIONS;
/// The side of a workgroup. It has a thread for each splat.
pub(super) const TILE: u32 = Ripples::MAX_SPLATS.isqrt() as u32;
/// One step is this many seconds.
const STEP: f32 = 1.0 / 30.0;
/// A frame takes at most this many steps. After a longer one the ripples lose the rest.
const MAX_STEPS: u32 = 3;
/// Farther than this from its camera, in metres, a window takes a longer step less often.
const FAR: f32 = 70.0;
/// Farther out than this, in metres, the numbers of its cells could overflow.
const WORLD: f64 = 1.0e15;

/// A push on the water. It disturbs whichever water is over or under it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Splat {
    /// The ends of the line that it lies along, in metres. For a round splat they are the same.
    pub ends: [Vec3; 2],
    /// In metres.
    pub radius: f32,
    /// The downward speed that it gives the water at its middle, in m/s. A pebble is about 1.
    pub speed: f32,
    /// The foam that it adds, where 1 is thick.
    pub foam: f32,
}

impl Splat {
    /// A round splat with no foam.
    pub const fn new(position: Vec3, radius: f32, speed: f32) -> Self {
        Self { ends: [position; 2], radius, speed, foam: 0.0 }
    }

    /// Sets [`foam`](Self::foam).
    #[must_use]
    pub const fn with_foam(self, foam: f32) -> Self {
        Self { foam, ..self }
    }

    /// Stretches it to a second point.
    #[must_use]
    pub const fn with_end(self, end: Vec3) -> Self {
        Self { ends: [self.ends[0], end], ..self }
    }
}

/// Centres a ripple window on this entity, such as the player. These get windows before the cameras do,
/// and keep them while no camera is active.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
#[require(Transform)]
pub struct RippleFocus;

/// Takes the game's own splats. Bodies and sensors in water make theirs by themselves.
#[derive(Resource)]
pub struct Ripples {
    pending: Vec<Splat>,
    windows: [Window; MAX_WINDOWS],
    /// `None` while no water is drawn.
    lattice: Option<Lattice>,
    /// Seconds since the last step.
    waited: f32,
    /// How many steps this frame takes, and with what.
    due: u32,
    job: Box<Job>,
    steps: u64,
    refused: u64,
}

impl std::fmt::Debug for Ripples {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Ripples").field("running", &self.running()).finish_non_exhaustive()
    }
}

impl Ripples {
    pub(in crate::render) fn has_orders(&self) -> bool {
        !self.pending.is_empty()
    }

    /// The most splats in a frame, and in one step of a window. Later ones are refused and counted.
    pub const MAX_SPLATS: usize = 256;

    /// Disturbs the water at the next step. A splat outside every window does nothing.
    pub fn splat(&mut self, splat: Splat) {
        let numbers = Vec3::new(splat.radius, splat.speed, splat.foam);
        if !(splat.ends[0] + splat.ends[1] + numbers).is_finite() || splat.radius <= 0.0 {
            warn_once!(
                "Welter skips a splat whose numbers are not finite or whose radius is not positive: {splat:?}"
            );
            self.refused += 1;
        } else if self.pending.len() == Self::MAX_SPLATS {
            self.refused += 1;
        } else {
            self.pending.push(splat);
        }
    }

    /// How many splats have been turned away.
    pub fn refused(&self) -> u64 {
        self.refused
    }

    /// How many steps have been run. One step serves every window.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// How many windows have ripples in them. The others cost nothing.
    pub fn running(&self) -> usize {
        self.windows.iter().filter(|window| window.is_running()).count()
    }

    /// The seconds that this frame's steps stand for, if a window holds this point.
    pub(super) fn seconds_due_at(&self, point: Vec3, origin: DVec3) -> Option<f32> {
        let holds = |window: &Window| window.holds(point.xz().as_dvec2() + origin.xz(), 0.5);
        (self.due > 0 && self.windows.iter().any(holds)).then_some(self.due as f32 * STEP)
    }

    pub(super) fn shown(&self, origin: DVec3) -> [[f32; 4]; MAX_WINDOWS] {
        self.windows.each_ref().map(|window| window.shown(origin.xz(), self.waited / STEP))
    }
}

impl Default for Ripples {
    fn default() -> Self {
        Self {
            pending: Vec::with_capacity(Self::MAX_SPLATS),
            windows: default(),
            lattice: None,
            waited: 0.0,
            due: 0,
            job: Box::new(bytemuck::Zeroable::zeroed()),
            steps: 0,
            refused: 0,
        }
    }
}

/// In `PostUpdate`, between the placing of the windows and the packing of their splats.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::render) struct MakeSplats;

pub(super) fn plugin(app: &mut App) {
    let place = place_windows.after(TransformSystems::Propagate).after(super::cameras::equip);
    app.add_plugins(grids::plugin)
        .configure_sets(PostUpdate, MakeSplats.in_set(CountUse))
        .add_effect(PostUpdate, (place.before(MakeSplats), pack_steps.after(MakeSplats)).in_set(CountUse));
}

fn place_windows(
    mut ripples: ResMut<Ripples>,
    (welter, quality, time): (Welter, Res<Quality>, Res<Time>),
    waters: Query<(), With<DrawnWater>>,
    foci: Query<&GlobalTransform, With<RippleFocus>>,
    (watchers, reads): (Watchers, Query<&ReadsScene>),
) {
    let lattice = (!waters.is_empty()).then(|| Lattice::of(&quality));
    if std::mem::replace(&mut ripples.lattice, lattice) != lattice {
        let (Ripples { windows, job, .. }, lattice) = (&mut *ripples, lattice.unwrap_or_default());
        windows[lattice.windows as usize..].fill_with(default);
        job.relays = windows.each_mut().map(|window| window.relay(lattice));
    }
    ripples.due = 0;
    let is_kept_running = !foci.is_empty() && watchers.are_off();
    let reading = || watchers.active().filter_map(|watcher| Some((reads.get(watcher.entity).ok()?, watcher)));
    // Out of view they keep what they hold, and take no step.
    let Some(lattice) = lattice.filter(|_| is_kept_running || reading().any(|(reads, _)| reads.now)) else {
        return ripples.pending.clear();
    };
    ripples.waited += time.delta_secs();
    ripples.due = ((ripples.waited / STEP + 1.0e-3) as u32).min(MAX_STEPS);
    ripples.waited = (ripples.waited - ripples.due as f32 * STEP).max(0.0) % STEP;

    let looked_at = |watcher: WatcherItem| {
        let (place, ahead) = (watcher.eye(), watcher.forward());
        let height = (place.y
            - welter
                .water_surface(place)
                .and_then(|surface| surface.height(place.xz()).ok())
                .unwrap_or_default())
        .abs();
        let travel = (height / (-ahead.y).max(0.05)).min(0.35 * lattice.side() + 2.0 * height);
        (place.xz() + ahead.xz() * travel, travel > FAR)
    };
    let from_cameras = reading().filter(|(reads, _)| reads.may).map(|(_, watcher)| looked_at(watcher));
    let windows = &mut ripples.windows[..lattice.windows as usize];
    windows.iter_mut().for_each(Window::release);
    for (center, is_far) in foci.iter().map(|focus| (focus.translation().xz(), false)).chain(from_cameras) {
        let center = center.as_dvec2() + welter.environment().origin().xz();
        if center.length() < WORLD && !windows.iter().any(|window| window.holds(center, 0.25)) {
            let free = windows.iter_mut().filter(|window| !window.is_taken());
            if let Some(nearest) = free.min_by(|a, b| a.distance(center).total_cmp(&b.distance(center))) {
                nearest.take(center, is_far);
            }
        }
    }
}

fn pack_steps(mut ripples: ResMut<Ripples>, state: Res<WelterState>, mut used: ResMut<BudgetUse>) {
    let Ripples { pending, windows, due, job, steps, refused, .. } = &mut *ripples;
    for splat in pending.drain(..) {
        *refused +=
            windows.iter_mut().map(|window| u64::from(!window.add(splat, state.origin().xz()))).sum::<u64>();
    }
    job.clear();
    if *due > 0 {
        windows.iter_mut().zip(0..).for_each(|(window, layer)| window.step(layer, *due, job));
        *steps += if job.is_empty() { 0 } else { u64::from(*due) };
    }
    used.counts.simulations += ripples.running();
}
