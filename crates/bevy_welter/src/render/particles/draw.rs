//! The one instanced draw of the particles.
//!
//! It comes after TAA and before bloom. No particle ever enters TAA's history, so none can leave a trail, and
//! that takes no mask and no second copy of the frame. It tests and fades against depth in the shader.

use bevy::asset::load_embedded_asset;
use bevy::prelude::*;
use bevy::render::render_resource::TextureViewDimension::D2Array;
use bevy::shader::load_shader_library;

use super::update::GpuPool;
use crate::render::gpu::{Binding, BindingKind};
use crate::render::kernel::{DrawOrder, EffectPass, PipelineDesc, add_draw};

const PARTICLES: PipelineDesc = PipelineDesc {
    label: "welter_particles",
    effect: "particles",
    shader: |assets| load_embedded_asset!(assets, "draw.wgsl"),
    bindings: &[
        BindingKind::VertexUniform,
        BindingKind::VertexStorage,
        BindingKind::Texture(D2Array),
        BindingKind::Uniform,
    ],
    ..PipelineDesc::DEFAULT
};

/// While every particle is a glowing dot, as sparks and embers are, the shader needs no light and no texture.
const SPARKS: PipelineDesc = PipelineDesc { label: "welter_sparks", shader_defs: &["SPARKS"], ..PARTICLES };

pub fn plugin(app: &mut App) {
    load_shader_library!(app, "draw.wgsl");
    add_draw(app, DrawOrder::Blended(500), &[&PARTICLES, &SPARKS], draw_particles);
}

fn draw_particles(pool: Res<GpuPool>, mut pass: EffectPass) {
    if let Some(buffers) = &pool.buffers
        && pool.live > 0
        && pool.is_in_view
        && pass.sees(&pool.layers)
    {
        let bindings = [
            buffers.job.binding(),
            Binding::Buffer(&buffers.particles),
            buffers.flipbooks.binding(),
            buffers.enclosures.binding(),
        ];
        let desc = if pool.has_only_sparks && pass.is_ready(&SPARKS) { &SPARKS } else { &PARTICLES };
        pass.draw(desc, &bindings, 0..pool.live);
    }
}
