//! One ripple window: where it is, and what its next step is to do.

use bevy::math::{DVec2, I64Vec2};
use bevy::prelude::*;

use super::layout::{GpuSplat, GpuStep, GpuWindow, Job, MAX_SPLATS, Resampling};
use super::splat::Splat;
use crate::render::budget::Quality;

/// One step is this many seconds.
pub const STEP: f32 = 1.0 / 30.0;
/// How fast ripples spread, in m/s. Behind a boat at 5 m/s that makes about the angle of a Kelvin wake.
const SPEED: f32 = 1.6;
/// A far window steps once in this many steps. Its Courant number must stay under the stencil's 0.86.
const FAR_STRIDE: u32 = 3;
/// This long after its last splat a window holds nothing that shows, in seconds.
const CALM_SECONDS: f32 = 14.0;

/// The size of the windows' grids.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Lattice {
    /// The side of a cell, in metres.
    cell: f32,
    /// The cells along a side.
    pub cells: u32,
    pub windows: u32,
}

impl Lattice {
    pub fn of(quality: &Quality) -> Self {
        let cell = [0.1875, 0.156_25, 0.125][quality.tier as usize];
        Self { cell, cells: quality.ripple_grid, windows: quality.simulations }
    }

    /// The side of a window, in metres.
    pub fn side(self) -> f32 {
        self.cell * self.cells as f32
    }

    /// The cell that a grid around this place starts at.
    fn corner(self, center: DVec2) -> I64Vec2 {
        (center / f64::from(self.cell)).round().as_i64vec2() - i64::from(self.cells) / 2
    }
}

/// One ripple window. Its positions include the game's origin, so a shift of the origin does not change them.
pub struct Window {
    lattice: Lattice,
    /// Whether a camera or a focus has it in this frame, where that wants its middle, and whether it is far.
    taken: bool,
    center: DVec2,
    is_far: bool,
    /// The cell that the grid starts at, or `None` while it is calm.
    corner: Option<I64Vec2>,
    splats: Vec<([DVec2; 2], Splat)>,
    /// Steps that have passed since it last took one, and seconds since it last had a splat.
    skipped: u32,
    quiet: f32,
}

impl Default for Window {
    fn default() -> Self {
        let splats = Vec::with_capacity(MAX_SPLATS);
        Self {
            lattice: default(),
            taken: false,
            center: DVec2::ZERO,
            is_far: false,
            corner: None,
            splats,
            skipped: 0,
            quiet: 0.0,
        }
    }
}

impl Window {
    pub fn release(&mut self) {
        self.taken = false;
    }

    pub fn take(&mut self, center: DVec2, is_far: bool) {
        (self.taken, self.center, self.is_far) = (true, center, is_far);
    }

    /// Moves the window to another lattice, and gives how the GPU is to resample it.
    pub fn set_lattice(&mut self, new: Lattice) -> Resampling {
        let old = std::mem::replace(&mut self.lattice, new);
        let Some(corner) = &mut self.corner else { return default() };
        let (from, scale) =
            (std::mem::replace(corner, new.corner(self.center)), f64::from(new.cell) / f64::from(old.cell));
        let offset = (corner.as_dvec2() * scale - from.as_dvec2()).as_vec2();
        Resampling { offset, scale: scale as f32 }
    }

    pub fn is_taken(&self) -> bool {
        self.taken
    }

    pub fn is_running(&self) -> bool {
        self.corner.is_some()
    }

    pub fn distance(&self, point: DVec2) -> f64 {
        (point - self.center).abs().max_element()
    }

    /// Whether it is taken, and a point is within this share of its side from its middle.
    pub fn holds(&self, point: DVec2, share: f32) -> bool {
        self.taken && self.distance(point) < f64::from(share * self.lattice.side())
    }

    /// Keeps a splat that touches this window. It gives false if the splat is for this window and there is no room.
    pub fn add(&mut self, splat: Splat, origin: DVec2) -> bool {
        let ends = splat.ends.map(|end| end.xz().as_dvec2() + origin);
        if !ends.iter().any(|&end| self.holds(end, 0.5)) {
            return true;
        }
        let has_room = self.splats.len() < MAX_SPLATS;
        self.splats.extend(has_room.then_some((ends, splat)));
        has_room
    }

    fn stride(&self) -> u32 {
        if self.is_far { FAR_STRIDE } else { 1 }
    }

    /// Lets `due` steps pass, and adds to the job what that takes.
    pub fn step(&mut self, layer: u32, due: u32, job: &mut Job) {
        self.quiet = if self.splats.is_empty() { self.quiet + due as f32 * STEP } else { 0.0 };
        if !self.taken || self.quiet > CALM_SECONDS || (self.corner.is_none() && self.splats.is_empty()) {
            self.corner = None;
            return self.splats.clear();
        }
        self.skipped += due;
        if self.skipped < self.stride() {
            return;
        }

        let (cell, cells) = (self.lattice.cell, i64::from(self.lattice.cells));
        let corner = self.lattice.corner(self.center);
        // A scroll by the whole side leaves nothing of what was there.
        let whole = I64Vec2::splat(cells);
        let scroll = self.corner.replace(corner).map_or(whole, |old| (corner - old).clamp(-whole, whole));
        let splats = self.splats.iter().map(|(ends, splat)| {
            let [start, end] = ends.map(|end| (end / f64::from(cell) - corner.as_dvec2()).as_vec2());
            GpuSplat {
                start,
                end,
                radius: (splat.radius / cell).max(2.0),
                speed: splat.speed,
                foam: splat.foam,
            }
        });
        let step = GpuStep {
            scroll: scroll.as_ivec2(),
            layer,
            seconds: 0.5 * STEP * self.stride() as f32,
            stiffness: (SPEED / cell).powi(2),
            repeats: u32::from(!self.is_far),
            ..default()
        };
        job.push(step, splats);
        self.skipped = 0;
        self.splats.clear();
    }

    /// `share` is how much of a step has passed since the last.
    pub fn to_gpu(&self, origin: DVec2, share: f32) -> GpuWindow {
        let Some(corner) = self.corner else { return default() };
        GpuWindow {
            corner: (corner.as_dvec2() * f64::from(self.lattice.cell) - origin).as_vec2(),
            side: self.lattice.side(),
            blend: ((self.skipped as f32 + share) / self.stride() as f32).min(1.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_far_window_s_list_does_not_grow_between_its_steps() {
        let (mut window, mut job) = (Window::default(), Job::default());
        let room = window.splats.capacity();
        window.set_lattice(Lattice { cell: 0.125, cells: 512, windows: 1 });
        window.take(DVec2::ZERO, true);
        let mut taken = 0;
        for _ in 0..3 * FAR_STRIDE {
            taken +=
                (0..MAX_SPLATS).filter(|_| window.add(Splat::new(Vec3::ZERO, 1.0, 1.0), DVec2::ZERO)).count();
            job.clear();
            window.step(0, 1, &mut job);
        }
        assert_eq!((taken, window.splats.capacity()), (3 * MAX_SPLATS, room));
    }
}
