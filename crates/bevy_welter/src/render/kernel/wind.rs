//! The wind on the GPU. A simulation binds it at binding 0 of group 0, and imports `welter::wind`.

use bevy::prelude::*;
use bevy::render::{Extract, Render, RenderApp, RenderSystems};
use welter::WindUniform;

use super::activity::AddEffect;
use super::cameras::CameraViews;
use crate::game::WelterState;
use crate::render::gpu::{Binding, ExtractEffects, Gpu, GpuUniform, add_shader_library};

/// The bytes of a [`WindUniform`], which the core lays out and declares in WGSL itself.
type WindWords = [UVec4; size_of::<WindUniform>() / size_of::<UVec4>()];

#[derive(Resource, Default)]
pub struct WindBuffer {
    /// A simulation sets this in each frame that it runs, and the wind is uploaded only then.
    pub is_read: bool,
    buffer: Option<GpuUniform<WindWords>>,
    now: Option<WindUniform>,
}

impl WindBuffer {
    /// Creates the buffer at its first use.
    pub fn binding(&mut self, gpu: &Gpu) -> Binding<'_> {
        self.buffer.get_or_insert_with(|| GpuUniform::new(gpu, "welter_wind")).binding()
    }
}

/// Every effect that reads the wind on the GPU adds this plugin.
pub struct WindBufferPlugin;

impl Plugin for WindBufferPlugin {
    fn build(&self, app: &mut App) {
        add_shader_library(app, "welter::wind", &WindUniform::wgsl(0, 0));
        app.sub_app_mut(RenderApp)
            .init_pooled_resource::<WindBuffer>()
            .add_effect(ExtractSchedule, extract_wind.in_set(ExtractEffects))
            .add_effect(Render, write_wind.in_set(RenderSystems::PrepareResources));
    }
}

fn extract_wind(
    state: Extract<Res<WelterState>>,
    cameras: Extract<CameraViews>,
    mut wind: ResMut<WindBuffer>,
) {
    let near = cameras.primary().map_or(Vec3::ZERO, |view| view.eye());
    wind.now = Some(WindUniform::new(state.winds(), near));
}

fn write_wind(mut wind: ResMut<WindBuffer>, gpu: Gpu) {
    let WindBuffer { is_read, buffer, now } = &mut *wind;
    if let (true, Some(buffer), Some(now)) = (std::mem::take(is_read), buffer, now) {
        buffer.write(&gpu, bytemuck::cast_ref(now));
    }
}

/// The share of the wind in the open, which is all that shaders know, that the solids let reach a point.
pub fn wind_share(winds: &welter::Winds, point: Vec3) -> f32 {
    let open = winds.in_the_open(point).ok().filter(|open| open.length() > 0.01);
    open.map_or(1.0, |open| {
        (winds.at(point).unwrap_or(open).dot(open) / open.length_squared()).clamp(-1.0, 1.0)
    })
}
