//! The one pool of GPU particles that every effect emits into.
//!
//! The pool is a ring buffer. The CPU hands out slots in order and knows when each frame's particles are all dead,
//! so only the live stretch is updated and drawn, and nothing is read back.

mod burst;
mod depth_collision;
mod draw;
mod emit;
mod enclosures;
mod flipbooks;
mod layout;
mod pool;
mod update;

use bevy::prelude::*;
use bevy::shader::load_shader_library;

pub(crate) use self::burst::GRAVITY;
pub use self::burst::{Burst, Flipbook};
pub use self::emit::{EmitParticles, add_focus};
pub use self::pool::Particles;
use crate::render::gpu::shader_constants;
use crate::render::kernel::{KernelPlugin, WindBufferPlugin};
use crate::render::setup::{add_once, has_renderer};
use crate::render::warm_up::add_warm_up_task;

/// Updates and draws [`Particles`]. Without it water makes no splashes. It holds nothing on the GPU until the
/// first burst, and draws nothing in an app without Bevy's 3D renderer.
#[derive(Clone, Copy, Debug, Default)]
pub struct ParticlePlugin;

impl Plugin for ParticlePlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Particles>();
        if !has_renderer(app) {
            return;
        }
        add_once(app, KernelPlugin);
        add_once(app, WindBufferPlugin);
        shader_constants!(app, "welter::particle_constants", {
            MAX_BURSTS = Particles::MAX_BURSTS,
            MAX_ENCLOSURES = enclosures::MAX_ENCLOSURES,
            WORKGROUP_SIZE = update::WORKGROUP_SIZE,
            IN_THE_OPEN = layout::IN_THE_OPEN,
            HIDDEN_SHIFT = layout::HIDDEN_SHIFT,
            CLOUD = Flipbook::Puff as u32,
            GRAVITY = burst::GRAVITY,
            LEAST_OUTWARD = burst::LEAST_OUTWARD,
            OUTWARD_RANGE = burst::OUTWARD_RANGE,
            LEAST_SIZE = burst::LEAST_SIZE,
            FRAMES = flipbooks::FRAMES,
            DOT_OPACITY = flipbooks::DOT_OPACITY,
            DOT_FADE = flipbooks::DOT_FADE,
        });
        load_shader_library!(app, "particle.wgsl");
        add_warm_up_task(app, || _ = &*flipbooks::TEXTURE);
        app.add_plugins((emit::plugin, update::plugin, depth_collision::plugin, draw::plugin));
    }
}
