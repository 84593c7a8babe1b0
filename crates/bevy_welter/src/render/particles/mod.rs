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
use super::budget::{Budget, BudgetUse, CountUse};
use super::gpu::{PainterPlugin, add_shader_library, constants, let_depth_be_read};
use crate::game::WelterState;

/// A longer frame counts as this many seconds.
const MAX_STEP: f32 = 1.0 / 15.0;
/// The most frames whose particles' deaths are known apart. Later ones are lumped together.
const MAX_BATCHES: usize = 1024;

/// The WGSL struct `Job`: what one frame does to the pool.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Job {
    shift: [f32; 3],
    seconds: f32,
    first: u32,
    live: u32,
    born: u32,
    burst_count: u32,
    seed: u32,
    last_step: f32,
    padding: [u32; 2],
    bursts: [[[f32; 4]; 7]; Particles::MAX_BURSTS],
}

/// Takes bursts of particles. The tier sets how many can live at once; when the pool is full, new particles
/// replace the oldest.
#[derive(Resource)]
pub struct Particles {
    /// Cameras that share one of these layers draw the particles.
    pub layers: RenderLayers,
    /// How many flames and droplets are drawn in this frame. They keep to game state and have no slots, but count all the same.
    pub(super) unpooled: u32,
    pending: Vec<Burst>,
    /// Each earlier frame's count of particles, and when the last of them dies. The oldest is first.
    batches: VecDeque<(u32, f64)>,
    /// 0 until the first burst.
    capacity: u32,
    job: Box<Job>,
    seconds: f64,
    origin: DVec3,
    replaced: u64,
    refused: u64,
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

    fn free_oldest(&mut self, count: u32) {
        self.batches[0].0 -= count;
        self.batches.pop_front_if(|batch| batch.0 == 0);
        (self.job.first, self.job.live) = ((self.job.first + count) % self.capacity, self.job.live - count);
    }

    /// `others` is how much of the capacity flames, smoke and blood take in this frame.
    fn advance(&mut self, seconds: f32, [capacity, others]: [u32; 2], origin: DVec3) {
        if capacity != self.capacity && (self.capacity > 0 || !self.pending.is_empty()) {
            (self.capacity, self.job.first, self.job.live) = (capacity, 0, 0);
            self.batches.clear();
        }
        self.job.shift = (origin - std::mem::replace(&mut self.origin, origin)).as_vec3().to_array();
        self.job.seconds = seconds.min(MAX_STEP);
        self.job.last_step = if seconds > 0.0 { self.job.seconds } else { self.job.last_step };
        self.seconds += f64::from(self.job.seconds);
        while let Some(&(count, _)) = self.batches.front().filter(|&&(_, death)| death < self.seconds) {
            self.free_oldest(count);
        }

        let (mut born, mut longest, room) = (0, 0.0_f32, capacity.saturating_sub(others));
        self.job.burst_count = self.pending.len() as u32;
        for (slot, burst) in self.job.bursts.iter_mut().zip(self.pending.drain(..)) {
            let count = burst.count.min(room - born);
            self.replaced += u64::from(burst.count - count);
            (born, longest) = (born + count, longest.max(burst.seconds));
            *slot = burst.packed(born);
        }
        while self.job.live + born > room {
            let count = self.batches[0].0.min(self.job.live + born - room);
            self.replaced += u64::from(count);
            self.free_oldest(count);
        }
        let (death, is_full) = (self.seconds + f64::from(longest), self.batches.len() == MAX_BATCHES);
        match self.batches.back_mut() {
            _ if born == 0 => {}
            Some(last) if is_full => *last = (last.0 + born, last.1.max(death)),
            _ => self.batches.push_back((born, death)),
        }
        (self.job.born, self.job.live, self.job.seed) =
            (born, self.job.live + born, self.job.seed.wrapping_add(born));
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
            job: Box::new(bytemuck::Zeroable::zeroed()),
            seconds: 0.0,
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
        app.init_resource::<Budget>()
            .init_resource::<BudgetUse>()
            .add_plugins((pool::plugin, draw::plugin))
            .add_systems(PostUpdate, take_bursts.in_set(EmitParticles).in_set(CountUse));
    }
}

fn take_bursts(
    (mut particles, mut used): (ResMut<Particles>, ResMut<BudgetUse>),
    (time, budget, state): (Res<Time>, Res<Budget>, Res<WelterState>),
    cameras: Query<(&mut Camera3d, Option<&RenderLayers>)>,
) {
    let others = std::mem::take(&mut particles.unpooled) + state.smokes().puffs().len() as u32;
    particles.advance(time.delta_secs(), [budget.tier.limits().particles, others], state.origin());
    if particles.capacity > 0 {
        used.gpu_memory.set("particles", pool::bytes(particles.capacity));
        for (mut camera, layers) in cameras {
            if particles.layers.intersects(layers.unwrap_or_default()) {
                let_depth_be_read(&mut camera);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_list_grows_however_many_frames_and_particles_come() {
        let mut particles = Particles::default();
        let room = |particles: &Particles| (particles.pending.capacity(), particles.batches.capacity());
        let before = room(&particles);
        for frame in 0..3 * MAX_BATCHES {
            let (bursts, count) =
                if frame < 2 * MAX_BATCHES { (1, 1) } else { (2 * Particles::MAX_BURSTS, 100) };
            (0..bursts)
                .for_each(|_| particles.emit(Burst { seconds: 1000.0, ..Burst::new(Vec3::ZERO, count) }));
            particles.advance(0.01, [16_384, 0], DVec3::ZERO);
            assert_eq!(particles.batches.iter().map(|batch| batch.0).sum::<u32>(), particles.in_use());
        }
        assert_eq!((room(&particles), particles.in_use()), (before, 16_384));
    }
}
