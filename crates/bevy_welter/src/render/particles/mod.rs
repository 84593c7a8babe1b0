//! The one pool of particles that every effect draws from.
//!
//! The pool is a ring. The CPU hands out slots in order and knows when each frame's particles are all dead,
//! so only the live stretch is updated and drawn, and nothing is read back.

mod burst;
mod draw;
mod flipbooks;
mod pool;

use std::collections::VecDeque;

use bevy::asset::embedded_asset;
use bevy::camera::visibility::RenderLayers;
use bevy::math::DVec3;
use bevy::prelude::*;
use bevy::shader::load_shader_library;

pub use self::burst::{Burst, Flipbook};
use super::budget::{BudgetUse, CountUse, Quality};
use super::gpu::{PainterPlugin, add_shader_library, constants, let_depth_be_read};
use super::watcher::Watchers;
use super::{RippleFocus, SmokeFocus};
use crate::game::WelterState;
use crate::render::idle::{AddEffect, LetGo};

/// A longer frame counts as this many seconds.
const MAX_STEP: f32 = 1.0 / 15.0;
/// The most frames whose particles' deaths are known apart. Later ones are lumped together.
const MAX_BATCHES: usize = 1024;

/// The WGSL struct `Job`: what one frame does to the pool.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Job {
    shift: Vec3,
    seconds: f32,
    first: u32,
    live: u32,
    born: u32,
    burst_count: u32,
    seed: u32,
    last_step: f32,
    skipped: f32,
    padding: u32,
    bursts: [[[f32; 4]; 7]; Particles::MAX_BURSTS],
}

/// The particles of one frame.
#[derive(Clone, Copy)]
struct Batch {
    count: u32,
    /// When the last of them dies.
    death: f64,
    /// The corners of a box that they stay in, in the world at large.
    bounds: [DVec3; 2],
}

impl Batch {
    const EMPTY: Self = Self { count: 0, death: 0.0, bounds: [DVec3::MAX, DVec3::MIN] };

    fn and(self, other: Self) -> Self {
        let bounds = [self.bounds[0].min(other.bounds[0]), self.bounds[1].max(other.bounds[1])];
        Self { count: self.count + other.count, death: self.death.max(other.death), bounds }
    }
}

/// Takes bursts of particles. The tier sets how many can live at once; when the pool is full, new particles
/// replace the oldest. While none can be in view they cost no GPU time, and new bursts are let go.
#[derive(Resource)]
pub struct Particles {
    /// Cameras that share one of these layers draw the particles.
    pub layers: RenderLayers,
    /// How many flames and droplets are drawn in this frame. They keep to game state and have no slots, but count all the same.
    pub(super) unpooled: u32,
    pending: Vec<Burst>,
    /// The oldest is first.
    batches: VecDeque<Batch>,
    /// How many slots there are, which is 0 until the first burst, and how many the tier allows.
    capacity: u32,
    allowed: u32,
    /// How many of the oldest particles are from before a drop of tier. Nothing replaces them.
    finishing: u32,
    /// The slot that became the first when the capacity last changed.
    moved_from: u32,
    /// Whether they are updated in this frame, and whether they are drawn.
    is_running: bool,
    is_in_view: bool,
    job: Box<Job>,
    seconds: f64,
    /// When the last particle that is not a glowing dot dies.
    mixed_until: f64,
    origin: DVec3,
    replaced: u64,
    refused: u64,
}

impl std::fmt::Debug for Particles {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Particles")
            .field("layers", &self.layers)
            .field("in_use", &self.in_use())
            .finish_non_exhaustive()
    }
}

impl Particles {
    /// The most bursts in a frame. Later ones are refused and counted.
    pub const MAX_BURSTS: usize = 256;

    /// Starts some particles in this frame.
    pub fn emit(&mut self, burst: Burst) {
        if !burst.is_sound() {
            warn_once!("Welter skips a burst of particles whose numbers make no sense: {burst:?}");
            self.refused += 1;
        } else if self.pending.len() == Self::MAX_BURSTS {
            self.refused += 1;
        } else if burst.count > 0 {
            self.pending.push(burst);
        }
    }

    /// How many slots are updated and drawn. At 0 the pool costs no GPU time.
    pub fn in_use(&self) -> u32 {
        self.job.live
    }

    /// How many particles have lost their slots because the pool was full.
    pub fn replaced(&self) -> u64 {
        self.replaced
    }

    /// How many bursts have been turned away.
    pub fn refused(&self) -> u64 {
        self.refused
    }

    pub(super) fn has_orders(&self) -> bool {
        !self.pending.is_empty()
    }

    fn free_oldest(&mut self, count: u32) {
        self.batches[0].count -= count;
        self.batches.pop_front_if(|batch| batch.count == 0);
        (self.job.first, self.job.live) = ((self.job.first + count) % self.capacity, self.job.live - count);
        self.finishing = self.finishing.saturating_sub(count);
    }

    /// The pool grows at once, and shrinks when what lives fits.
    fn allow(&mut self, allowed: u32) {
        if std::mem::replace(&mut self.allowed, allowed) > allowed {
            self.finishing = self.job.live;
        }
        if allowed != self.capacity
            && self.job.live <= allowed
            && (self.capacity > 0 || !self.pending.is_empty())
        {
            (self.capacity, self.moved_from) = (allowed, std::mem::take(&mut self.job.first));
        }
    }

    /// `others` is how much of the allowance flames, smoke and blood take in this frame. `ran` is whether the last
    /// frame's job did, without which its time and shift are still owed.
    fn advance(&mut self, seconds: f32, others: u32, state: &welter::Environment, ran: bool) {
        let shift = (state.origin() - std::mem::replace(&mut self.origin, state.origin())).as_vec3();
        let job = &mut *self.job;
        (job.shift, job.skipped) =
            if ran || job.live == 0 { (shift, 0.0) } else { (job.shift + shift, job.skipped + job.seconds) };
        job.seconds = seconds.min(MAX_STEP);
        job.last_step = if seconds > 0.0 { job.seconds } else { job.last_step };
        self.seconds += f64::from(job.seconds);
        while let Some(&Batch { count, .. }) = self.batches.front().filter(|batch| batch.death < self.seconds)
        {
            self.free_oldest(count);
        }

        let (mut born, mut room) = (Batch::EMPTY, self.allowed.saturating_sub(others));
        if self.finishing > 0 {
            room = room.saturating_sub(self.job.live - self.finishing).min(self.capacity - self.job.live);
        }
        self.job.burst_count = self.pending.len() as u32;
        for (slot, burst) in self.job.bursts.iter_mut().zip(self.pending.drain(..)) {
            let (count, (center, radius)) = (burst.count.min(room - born.count), burst.range(state.winds()));
            self.replaced += u64::from(burst.count - count);
            let bounds = [-radius, radius].map(|side| self.origin + (center + side).as_dvec3());
            born = born.and(Batch { count, death: self.seconds + f64::from(burst.seconds), bounds });
            if burst.glow < 1.0 || burst.flipbook != Flipbook::Drop {
                self.mixed_until = self.mixed_until.max(self.seconds + f64::from(burst.seconds));
            }
            *slot = burst.packed(born.count);
        }
        while self.finishing == 0 && self.job.live + born.count > room {
            let count = self.batches[0].count.min(self.job.live + born.count - room);
            self.replaced += u64::from(count);
            self.free_oldest(count);
        }
        let is_full = self.batches.len() == MAX_BATCHES;
        match self.batches.back_mut() {
            _ if born.count == 0 => {}
            Some(last) if is_full => *last = last.and(born),
            _ => self.batches.push_back(born),
        }
        (self.job.born, self.job.live, self.job.seed) =
            (born.count, self.job.live + born.count, self.job.seed.wrapping_add(born.count));
    }

    /// Boxes around all that lives or is about to.
    fn ranges(&self, state: &welter::Environment) -> impl Iterator<Item = [Vec3; 2]> {
        let living =
            self.batches.iter().map(|batch| batch.bounds.map(|corner| (corner - state.origin()).as_vec3()));
        let balls = self.pending.iter().map(|burst| burst.range(state.winds()));
        balls.map(|(center, radius)| [center - radius, center + radius]).chain(living)
    }
}

impl Default for Particles {
    fn default() -> Self {
        Self {
            layers: default(),
            unpooled: 0,
            pending: Vec::with_capacity(Self::MAX_BURSTS),
            batches: VecDeque::with_capacity(MAX_BATCHES),
            capacity: 0,
            allowed: 0,
            finishing: 0,
            moved_from: 0,
            is_running: false,
            is_in_view: false,
            job: Box::new(bytemuck::Zeroable::zeroed()),
            seconds: 0.0,
            mixed_until: -1.0,
            origin: DVec3::ZERO,
            replaced: 0,
            refused: 0,
        }
    }
}

/// In `PostUpdate`: takes the frame's bursts into the pool.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct EmitParticles;

/// Updates and draws [`Particles`]. Without it water makes no splashes. It holds nothing on the GPU until the
/// first burst, and draws nothing in an app without Bevy's 3D renderer.
#[derive(Clone, Copy, Debug, Default)]
pub struct ParticlePlugin;

impl Plugin for ParticlePlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Particles>();
        if !super::has_renderer(app) {
            return;
        }
        super::add_once(app, PainterPlugin);
        super::add_once(app, super::wind::WindBufferPlugin);
        let counts = [
            ("MAX_BURSTS", Particles::MAX_BURSTS),
            ("FRAMES", flipbooks::FRAMES as usize),
            ("THREADS", pool::THREADS as usize),
        ];
        add_shader_library(app, "welter::particle_constants", &constants(&counts, &[]));
        load_shader_library!(app, "particle.wgsl");
        embedded_asset!(app, "update.wgsl");
        load_shader_library!(app, "draw.wgsl");
        super::warm_up::add_chore(app, || _ = &*flipbooks::PAINTING);
        let drop_pool = |mut particles: ResMut<Particles>| particles.capacity = 0;
        app.add_plugins((pool::plugin, draw::plugin)).add_effect(Last, drop_pool.in_set(LetGo)).add_effect(
            PostUpdate,
            take_bursts
                .in_set(EmitParticles)
                .in_set(CountUse)
                .after(bevy::camera::visibility::VisibilitySystems::UpdateFrusta),
        );
    }
}

fn take_bursts(
    (mut particles, mut used): (ResMut<Particles>, ResMut<BudgetUse>),
    (time, quality, state): (Res<Time>, Res<Quality>, Res<WelterState>),
    mut cameras: ParamSet<(Watchers, Query<(&mut Camera3d, Option<&RenderLayers>)>)>,
    foci: Query<(), Or<(With<RippleFocus>, With<SmokeFocus>)>>,
) {
    let (watchers, ran) = (cameras.p0(), particles.is_running);
    particles.is_in_view = watchers.active().any(|watcher| {
        watcher.layers().intersects(&particles.layers)
            && particles.ranges(&state).any(|corners| watcher.sees_box(corners))
    });
    particles.is_running = particles.is_in_view || (watchers.are_off() && !foci.is_empty());
    if !particles.is_running {
        particles.pending.clear();
    }
    let others = std::mem::take(&mut particles.unpooled) + state.smokes().puffs().len() as u32;
    particles.allow(quality.particles);
    particles.advance(time.delta_secs(), others, &state, ran);
    (used.counts.particles, used.counts.particles_lost) =
        (particles.in_use() + others, particles.replaced + particles.refused);
    used.counts.is_winding_down |= particles.finishing > 0;
    used.shows_effects |= particles.is_in_view;
    if particles.capacity > 0 {
        let drawing =
            cameras.p1().into_iter().filter(|(_, own)| particles.layers.intersects(own.unwrap_or_default()));
        let_depth_be_read(drawing.map(|(camera, _)| camera));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_list_grows_however_many_frames_and_particles_come() {
        let (mut particles, state) = (Particles::default(), welter::Environment::default());
        let room = |particles: &Particles| (particles.pending.capacity(), particles.batches.capacity());
        let before = room(&particles);
        for frame in 0..3 * MAX_BATCHES {
            let (bursts, count) =
                if frame < 2 * MAX_BATCHES { (1, 1) } else { (2 * Particles::MAX_BURSTS, 100) };
            (0..bursts)
                .for_each(|_| particles.emit(Burst { seconds: 1000.0, ..Burst::new(Vec3::ZERO, count) }));
            particles.allow(16_384);
            particles.advance(0.01, 0, &state, true);
            assert_eq!(particles.batches.iter().map(|batch| batch.count).sum::<u32>(), particles.in_use());
        }
        assert_eq!((room(&particles), particles.in_use()), (before, 16_384));
    }
}
