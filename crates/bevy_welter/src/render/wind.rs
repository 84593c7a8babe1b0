//! The wind on the GPU, for the simulations. Each binds it first, and imports `welter::wind`.

use bevy::prelude::*;
use bevy::render::render_resource::Buffer;
use bevy::render::renderer::RenderQueue;
use bevy::render::{Extract, GpuResourceAppExt, Render, RenderApp, RenderSystems};
use welter::WindUniform;

use super::gpu::{Counted, Gpu, add_shader_library};
use super::watcher::Watchers;
use crate::game::WelterState;
use crate::render::gpu::ExtractEffects;
use crate::render::idle::{AddEffect, LetGo, reset};

#[derive(Resource, Default)]
pub(super) struct WindBuffer {
    /// A simulation sets this in each frame that it runs.
    pub is_read: bool,
    buffer: Option<Counted<Buffer>>,
    now: Option<WindUniform>,
}

impl WindBuffer {
    pub fn get(&mut self, device: &Gpu) -> &Buffer {
        self.buffer.get_or_insert_with(|| device.uniform_buffer::<WindUniform>("welter_wind"))
    }
}

pub(super) struct WindBufferPlugin;

impl Plugin for WindBufferPlugin {
    fn build(&self, app: &mut App) {
        add_shader_library(app, "welter::wind", &WindUniform::wgsl(0, 0));
        app.sub_app_mut(RenderApp)
            .init_gpu_resource::<WindBuffer>()
            .add_effect(ExtractSchedule, extract_wind.in_set(ExtractEffects))
            .add_effect(ExtractSchedule, reset::<WindBuffer>.in_set(LetGo))
            .add_effect(Render, write_wind.in_set(RenderSystems::PrepareResources));
    }
}

fn extract_wind(state: Extract<Res<WelterState>>, watchers: Extract<Watchers>, mut wind: ResMut<WindBuffer>) {
    let near = watchers.first().map_or(Vec3::ZERO, |watcher| watcher.eye());
    wind.now = Some(WindUniform::new(state.winds(), near));
}

fn write_wind(mut wind: ResMut<WindBuffer>, queue: Res<RenderQueue>) {
    if let (true, Some(buffer), Some(now)) = (std::mem::take(&mut wind.is_read), &wind.buffer, &wind.now) {
        queue.write_buffer(buffer, 0, bytemuck::bytes_of(now));
    }
}
