//! The one instanced draw of the particles.
//!
//! It comes after TAA and before bloom. No particle ever enters TAA's history, so none can leave a trail, and
//! that takes no mask and no second copy of the frame. It tests and fades against depth in the shader.

use bevy::asset::load_embedded_asset;
use bevy::core_pipeline::Core3d;
use bevy::prelude::*;
use bevy::render::RenderApp;

use super::pool::Pool;
use crate::render::gpu::{Bound, Overdraw, Painter, Recipe, Slot, Target, add_recipes};
use crate::render::idle::AddEffect;

const PARTICLES: Recipe = Recipe {
    label: "welter_particles",
    shader: |assets| load_embedded_asset!(assets, "draw.wgsl"),
    slots: &[Slot::Uniform, Slot::Storage, Slot::Layers],
    target: Target::Finished,
};

/// While every particle is a glowing dot, as sparks and embers are, the shader needs no light and no texture.
const SPARKS: Recipe = Recipe { label: "welter_sparks", ..PARTICLES };

pub(super) fn plugin(app: &mut App) {
    add_recipes(app, &[&PARTICLES, &SPARKS]);
    app.sub_app_mut(RenderApp).add_effect(Core3d, draw_particles.in_set(Overdraw::Particles));
}

fn draw_particles(pool: Res<Pool>, mut painter: Painter) {
    if let (1.., Some(buffers), true) =
        (pool.live, &pool.buffers, pool.is_in_view && painter.sees(&pool.layers))
    {
        let bound = [
            Bound::Buffer(&buffers.job),
            Bound::Buffer(&buffers.particles),
            Bound::Image(&buffers.flipbooks.view),
        ];
        let recipe = if pool.is_mixed || !painter.is_ready(&SPARKS) { &PARTICLES } else { &SPARKS };
        painter.draw(recipe, &bound, None, 4, 0..pool.live);
    }
}
