//! One ripple window: where it is, and what its next step is to do.

use bevy::math::{DVec2, I64Vec2};
use bevy::prelude::*;

use super::{MAX_WINDOWS, Ripples, STEP, Splat};
use crate::render::budget::Quality;

/// How fast ripples spread, in m/s. Behind a boat at 5 m/s that makes about the angle of a Kelvin wake.
const SPEED: f32 = 1.6;
/// A far window steps once in this many steps. Its Courant number must stay under the stencil's 0.86.
const FAR_STRIDE: u32 = 3;
/// This long after its last splat a window holds nothing that shows, in seconds.
const CALM_SECONDS: f32 = 14.0;

/// The size of the windows' grids.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::render::water) struct Lattice {
    /// In metres.
    cell: f32,
    /// Along a side.
    pub cells: u32,
    pub windows: u32,
}

impl Lattice {
    pub fn of(quality: &Quality) -> Self {
        let cell = [0.1875, 0.156_25, 0.125][quality.tier as usize];
        Self { cell, cells: quality.ripple_grid, windows: quality.simulations }
    }

    /// In metres.
    pub fn side(self) -> f32 {
        self.cell * self.cells as f32
    }

    /// The cell that a grid around this place starts at.
    fn corner(self, center: DVec2) -> I64Vec2 {
        (center / f64::from(self.cell)).round().as_i64vec2() - i64::from(self.cells) / 2
    }
}

/// The WGSL struct `Step`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Step {
    scroll: [i32; 2],
    layer: u32,
    splats: u32,
    seconds: f32,
    stiffness: f32,
    repeats: u32,
    padding: u32,
}

/// The WGSL struct `Job`: the windows that step in this frame, and their splats.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Job {
    count: [u32; 4],
    pub relays: [[f32; 4]; MAX_WINDOWS],
    steps: [Step; MAX_WINDOWS],
    splats: [[[f32; 8]; Ripples::MAX_SPLATS]; MAX_WINDOWS],
}

impl Job {
    pub fn clear(&mut self) {
        self.count[0] = 0;
    }

    pub fn windows(&self) -> u32 {
        self.count[0]
    }

    pub fn is_empty(&self) -> bool {
        self.windows() == 0
    }

    /// As far as they are in use.
    pub fn bytes(&self) -> &[u8] {
        let unused = (MAX_WINDOWS - self.windows() as usize) * size_of_val(&self.splats[0]);
        &bytemuck::bytes_of(self)[..size_of::<Self>() - unused]
    }
}

/// Places are in the world at large, so a shift of the origin does not touch them.
pub(super) struct Window {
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
        let splats = Vec::with_capacity(Ripples::MAX_SPLATS);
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

    /// Moves it to another lattice. It gives the new corner and the size of a new cell, in old cells, or zeros if it is calm.
    pub fn relay(&mut self, new: Lattice) -> [f32; 4] {
        let old = std::mem::replace(&mut self.lattice, new);
        let Some(corner) = &mut self.corner else { return [0.0; 4] };
        let (from, scale) =
            (std::mem::replace(corner, new.corner(self.center)), f64::from(new.cell) / f64::from(old.cell));
        let offset = (corner.as_dvec2() * scale - from.as_dvec2()).as_vec2();
        [offset.x, offset.y, scale as f32, 0.0]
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

    /// It gives false if the splat is for this window and there is no room.
    pub fn add(&mut self, splat: Splat, origin: DVec2) -> bool {
        let ends = splat.ends.map(|end| end.xz().as_dvec2() + origin);
        if !ends.iter().any(|&end| self.holds(end, 0.5)) {
            return true;
        }
        let has_room = self.splats.len() < Ripples::MAX_SPLATS;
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
        let index = job.windows() as usize;
        for (slot, (ends, splat)) in job.splats[index].iter_mut().zip(&self.splats) {
            let [a, b] = ends.map(|end| (end / f64::from(cell) - corner.as_dvec2()).as_vec2());
            *slot = [a.x, a.y, b.x, b.y, (splat.radius / cell).max(2.0), splat.speed, splat.foam, 0.0];
        }
        job.steps[index] = Step {
            scroll: scroll.as_ivec2().to_array(),
            layer,
            splats: self.splats.len() as u32,
            seconds: 0.5 * STEP * self.stride() as f32,
            stiffness: (SPEED / cell).powi(2),
            repeats: u32::from(!self.is_far),
            padding: 0,
        };
        job.count[0] += 1;
        self.skipped = 0;
        self.splats.clear();
    }

    /// As in the WGSL struct `Around`. `share` is how much of a step has passed since the last.
    pub fn shown(&self, origin: DVec2, share: f32) -> [f32; 4] {
        let Some(corner) = self.corner else { return [0.0; 4] };
        let corner = (corner.as_dvec2() * f64::from(self.lattice.cell) - origin).as_vec2();
        [
            corner.x,
            corner.y,
            self.lattice.side(),
            ((self.skipped as f32 + share) / self.stride() as f32).min(1.0),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_far_window_s_list_does_not_grow_between_its_steps() {
        let (mut window, mut job) = (Window::default(), Box::<Job>::new(bytemuck::Zeroable::zeroed()));
        let room = window.splats.capacity();
        window.relay(Lattice { cell: 0.125, cells: 512, windows: 1 });
        window.take(DVec2::ZERO, true);
        let mut taken = 0;
        for _ in 0..3 * FAR_STRIDE {
            taken += (0..Ripples::MAX_SPLATS)
                .filter(|_| window.add(Splat::new(Vec3::ZERO, 1.0, 1.0), DVec2::ZERO))
                .count();
            job.clear();
            window.step(0, 1, &mut job);
        }
        assert_eq!((taken, window.splats.capacity()), (3 * Ripples::MAX_SPLATS, room));
    }
}
