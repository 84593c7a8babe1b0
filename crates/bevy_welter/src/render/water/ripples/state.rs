//! The CPU's side of the ripples: their clock, their windows, and the splats that wait for the next step.

use bevy::math::{DVec2, DVec3};
use bevy::prelude::*;

use super::layout::{GpuWindow, Job, MAX_SPLATS, MAX_WINDOWS};
use super::splat::Splat;
use super::window::{Lattice, STEP, Window};

/// A frame takes at most this many steps. After a longer one the ripples lose the rest.
const MAX_STEPS: u32 = 3;
/// No window is placed farther out than this, in metres, where the numbers of its cells could overflow.
const MAX_DISTANCE: f64 = 1.0e15;

/// Takes the game's own splats. Bodies and sensors in water make theirs by themselves.
#[derive(Resource)]
#[doc(alias("wake", "heightfield", "interactive water"))]
pub struct Ripples {
    pending: Vec<Splat>,
    windows: [Window; MAX_WINDOWS],
    /// This is `None` while no water is drawn.
    pub(super) lattice: Option<Lattice>,
    /// Seconds since the last step.
    waited: f32,
    /// How many steps this frame takes.
    pub(super) due: u32,
    pub(super) job: Job,
    steps: u64,
    refused: u64,
}

impl std::fmt::Debug for Ripples {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Ripples").field("running", &self.running()).finish_non_exhaustive()
    }
}

impl Ripples {
    /// The most splats in a frame, and in one step of a window. Later ones are refused and counted.
    pub const MAX_SPLATS: usize = MAX_SPLATS;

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
    pub(in crate::render::water) fn seconds_due_at(&self, point: Vec3, origin: DVec3) -> Option<f32> {
        let holds = |window: &Window| window.holds(point.xz().as_dvec2() + origin.xz(), 0.5);
        (self.due > 0 && self.windows.iter().any(holds)).then_some(self.due as f32 * STEP)
    }

    pub(in crate::render::water) fn gpu_windows(&self, origin: DVec3) -> [GpuWindow; MAX_WINDOWS] {
        self.windows.each_ref().map(|window| window.to_gpu(origin.xz(), self.waited / STEP))
    }

    pub(super) fn has_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Moves the windows to another lattice, as when the tier changes, and has the GPU resample them.
    pub(super) fn set_lattice(&mut self, lattice: Option<Lattice>) {
        if std::mem::replace(&mut self.lattice, lattice) != lattice {
            let lattice = lattice.unwrap_or_default();
            self.windows[lattice.windows as usize..].fill_with(default);
            self.job.header.resamplings = self.windows.each_mut().map(|window| window.set_lattice(lattice));
        }
    }

    /// Takes no step in this frame, and drops its splats. The windows keep what they hold.
    pub(super) fn pause(&mut self) {
        self.due = 0;
        self.pending.clear();
    }

    pub(super) fn advance_clock(&mut self, seconds: f32) {
        self.waited += seconds;
        self.due = ((self.waited / STEP + 1.0e-3) as u32).min(MAX_STEPS);
        self.waited = (self.waited - self.due as f32 * STEP).max(0.0) % STEP;
    }

    /// Gives the nearest free window to each centre in turn, unless the centre is well inside one that is taken. Each
    /// centre comes with whether it is far from its camera.
    pub(super) fn assign_windows(&mut self, lattice: Lattice, centers: impl Iterator<Item = (DVec2, bool)>) {
        let windows = &mut self.windows[..lattice.windows as usize];
        windows.iter_mut().for_each(Window::release);
        for (center, is_far) in centers {
            if center.length() < MAX_DISTANCE && !windows.iter().any(|window| window.holds(center, 0.25)) {
                let free = windows.iter_mut().filter(|window| !window.is_taken());
                if let Some(nearest) = free.min_by(|a, b| a.distance(center).total_cmp(&b.distance(center))) {
                    nearest.take(center, is_far);
                }
            }
        }
    }

    /// Hands the frame's splats to their windows, and lists the windows that step.
    pub(super) fn pack_job(&mut self, origin: DVec2) {
        let Self { pending, windows, due, job, steps, refused, .. } = self;
        for splat in pending.drain(..) {
            *refused += windows.iter_mut().map(|window| u64::from(!window.add(splat, origin))).sum::<u64>();
        }
        job.clear();
        if *due > 0 {
            windows.iter_mut().zip(0..).for_each(|(window, layer)| window.step(layer, *due, job));
            *steps += if job.windows == 0 { 0 } else { u64::from(*due) };
        }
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
            job: default(),
            steps: 0,
            refused: 0,
        }
    }
}
