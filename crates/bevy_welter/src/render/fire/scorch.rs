//! Blackens burnt ground with a screen-space decal, so that it works on whatever the ground is made of.

use bevy::asset::load_embedded_asset;
use bevy::ecs::entity::EntityHashMap;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{ShaderType, TextureViewDimension};
use bevy::render::{Extract, GpuResourceAppExt, RenderApp};
use bevy::shader::load_shader_library;
use welter::{FogStyle, Id, Patch};

use super::burning::BurningEntities;
use super::scorch_cells::ScorchCells;
use crate::render::gpu::{BindingKind, ExtractEffects, Gpu, GpuUniform};
use crate::render::kernel::{
    AddEffect, CameraViews, DrawOrder, EffectPass, Fogs, Frame, Inputs, PipelineDesc, Target, add_draw,
};

const SCORCH: PipelineDesc = PipelineDesc {
    label: "welter_scorch",
    effect: "scorch",
    shader: |assets| load_embedded_asset!(assets, "scorch.wgsl"),
    bindings: &[BindingKind::Uniform, BindingKind::UnfilterableTexture(TextureViewDimension::D2)],
    inputs: Inputs::LitSurface,
    target: Target::MainPass,
    ..PipelineDesc::DEFAULT
};

/// The WGSL struct `Decal`, which describes the fields.
#[derive(ShaderType)]
struct DecalUniform {
    corner: Vec3,
    seconds: f32,
    column_axis: Vec2,
    row_axis: Vec2,
    center: Vec3,
    burn_seconds: f32,
    half_size: Vec3,
    cell_size: f32,
}

/// The scorch of one patch.
struct ScorchDecal {
    uniform: GpuUniform<DecalUniform>,
    cells: ScorchCells,
    /// The game time from which the cells' times count, which keeps them precise as `f32`.
    epoch: f64,
}

#[derive(Resource, Default)]
struct ScorchDecals {
    patches: HashMap<Id, ScorchDecal>,
    /// The patches that each main-world camera sees in this frame, each with the camera whose memory of it is drawn.
    views: EntityHashMap<Vec<(Id, Option<Entity>)>>,
}

pub fn plugin(app: &mut App) {
    load_shader_library!(app, "scorch.wgsl");
    add_draw(app, DrawOrder::Surface(100), &[&SCORCH], draw_scorch);
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<ScorchDecals>()
        .add_effect(ExtractSchedule, extract_scorch.in_set(ExtractEffects));
}

impl ScorchDecal {
    fn new(gpu: &Gpu, patch: &Patch, epoch: f64) -> Self {
        Self { uniform: GpuUniform::new(gpu, SCORCH.label), cells: ScorchCells::new(patch), epoch }
    }

    /// Shows each fogged camera the cells that its team perceives. With no fog, all are shown.
    fn show(&mut self, gpu: &Gpu, patch: &Patch, fogs: Option<&Fogs>) {
        self.cells.seen.retain(|(camera, _)| {
            camera.zip(fogs).map_or(camera.is_none() && fogs.is_none(), |(it, fogs)| fogs.get(it).is_some())
        });
        let Some(fogs) = fogs else { return self.cells.show(gpu, None, |_| true) };
        for (camera, fog) in fogs.iter() {
            self.cells.show(gpu, Some(camera), |cell| {
                let ground = patch.world_place(cell.xz() + 0.5) + Vec3::Y * cell.y;
                [FogStyle::LEAST_HEIGHT, FogStyle::HEIGHTS[1]]
                    .iter()
                    .any(|&up| fog.perceives_ball(ground + Vec3::Y * up, 0.0))
            });
        }
    }

    /// Places the decal in the world at a game time. Its box is padded for the ragged edge that the shader draws.
    fn placement(&self, patch: &Patch, seconds: f64) -> DecalUniform {
        let [corner, x, z] = [Vec2::ZERO, Vec2::X, Vec2::Y].map(|place| patch.world_place(place));
        let ((x, z), [low, high]) = ((x - corner, z - corner), self.cells.span);
        let (middle, half) = (low.midpoint(high), 0.5 * (high - low) + Vec3::new(2.0, 1.0, 2.0));
        DecalUniform {
            corner,
            seconds: (seconds - self.epoch) as f32,
            column_axis: x.xz() / x.length_squared(),
            row_axis: z.xz() / x.length_squared(),
            center: patch.world_place(middle.xz() + 0.5) + Vec3::Y * middle.y,
            burn_seconds: patch.fuel().burn_seconds,
            half_size: x.abs() * half.x + z.abs() * half.z + Vec3::Y * half.y,
            cell_size: patch.fuel().cell_size,
        }
    }
}

fn extract_scorch(
    (frame, burning, cameras): (Extract<Frame>, Extract<BurningEntities>, Extract<CameraViews>),
    mut decals: ResMut<ScorchDecals>,
    gpu: Gpu,
) {
    let (ScorchDecals { patches, views }, fires) = (&mut *decals, frame.state.fires());
    patches.retain(|&id, decal| fires.patch(id).is_ok_and(|it| it.cells() == decal.cells.size));
    views.retain(|&camera, seen| {
        seen.clear();
        cameras.contains(camera)
    });
    for (id, patch) in fires.patches() {
        if patch.scorched_cells() == 0 && !patches.contains_key(&id) {
            continue;
        }
        let decal = patches.entry(id).or_insert_with(|| ScorchDecal::new(&gpu, patch, frame.seconds()));
        let fogs = Some(&burning.fogs).filter(|fogs| !fogs.is_empty() && !burning.is_scenery(id));
        decal.cells.update(patch, (frame.state.clock().seconds() - decal.epoch) as f32);
        decal.show(&gpu, patch, fogs);
        if decal.cells.is_blank() {
            patches.remove(&id);
            continue;
        }
        let placement = decal.placement(patch, frame.seconds());
        decal.uniform.write(&gpu, &placement);

        let (layers, radius) =
            (burning.visible(id).map_or(0, |fire| fire.layers), placement.half_size.length());
        for view in
            cameras.active().filter(|view| view.has_any_layer(layers) && view.sees(placement.center, radius))
        {
            views
                .entry(view.entity)
                .or_default()
                .push((id, fogs.and_then(|fogs| fogs.memory_of(view.entity))));
        }
    }
}

fn draw_scorch(decals: Res<ScorchDecals>, mut pass: EffectPass) {
    for (id, camera) in decals.views.get(&pass.camera()).into_iter().flatten() {
        let decal = &decals.patches[id];
        for (_, seen) in decal.cells.seen.iter().filter(|entry| entry.0 == *camera) {
            pass.draw(&SCORCH, &[decal.uniform.binding(), seen.texture.binding()], 0..1);
        }
    }
}
