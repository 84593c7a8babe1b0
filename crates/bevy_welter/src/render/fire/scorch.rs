//! Blackens burnt ground with a screen-space decal, so that it works on whatever the ground is made of.

use bevy::asset::load_embedded_asset;
use bevy::ecs::entity::EntityHashMap;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{ShaderType, TextureFormat, TextureViewDimension};
use bevy::render::{Extract, GpuResourceAppExt, RenderApp};
use bevy::shader::load_shader_library;
use welter::{Checksum, Id, Patch};

use super::burning::BurningEntities;
use crate::render::gpu::{BindingKind, ExtractEffects, Gpu, GpuTexture, GpuUniform};
use crate::render::kernel::{
    AddEffect, CameraViews, DrawOrder, EffectPass, Frame, Inputs, PipelineDesc, Target, add_draw,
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
/// A texel holds the ground's height and the time at which it was lit. This one has never been lit.
const UNBURNT: [f32; 2] = [0.0, 1.0e30];
/// The time of a cell that was found burnt out, as after a load.
const LONG_AGO: f32 = -1.0e6;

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
    texture: GpuTexture,
    texels: Vec<[f32; 2]>,
    /// The game time from which the texels' times count, which keeps them precise as `f32`.
    epoch: f64,
    /// The checksum and the count of the scorched cells that the texels show.
    checksum: Checksum,
    count: usize,
    /// The least and the greatest column, height and row that are scorched.
    span: [Vec3; 2],
}

#[derive(Resource, Default)]
struct ScorchDecals {
    patches: HashMap<Id, ScorchDecal>,
    /// The patches that each main-world camera sees in this frame.
    views: EntityHashMap<Vec<Id>>,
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
        let texture = GpuTexture::new(gpu, SCORCH.label, patch.cells(), TextureFormat::Rg32Float);
        let texels = vec![UNBURNT; patch.scorched().len()];
        texture.write(gpu, bytemuck::cast_slice(&texels));
        let uniform = GpuUniform::new(gpu, SCORCH.label);
        Self { uniform, texture, texels, epoch, checksum: default(), count: 0, span: [Vec3::MAX, Vec3::MIN] }
    }

    /// Brings the texture up to date. The cells that are in flames usually account for the whole change, and then no
    /// others are looked at.
    fn update_texture(&mut self, gpu: &Gpu, patch: &Patch, now: f32) {
        let (columns, mut rows) = (patch.cells().x as usize, (usize::MAX, 0));
        let Self { texels, span, count, .. } = self;
        let mut update_cell = |cell: usize, lit: f32| {
            let (old, new) = (texels[cell], patch.scorched()[cell].map_or(UNBURNT, |height| [height, lit]));
            if (old == UNBURNT) != (new == UNBURNT) {
                texels[cell] = new;
                *count = if new == UNBURNT { *count - 1 } else { *count + 1 };
                let place = Vec3::new((cell % columns) as f32, new[0], (cell / columns) as f32);
                *span = [span[0].min(place), span[1].max(place)];
                rows = (rows.0.min(cell / columns), rows.1.max(cell / columns + 1));
            }
            *count
        };
        let counts =
            patch.plumes().filter_map(|it| Some(update_cell(it.cell? as usize, now - it.seconds as f32)));
        if counts.last() != Some(patch.scorched_cells()) {
            (0..patch.scorched().len()).for_each(|cell| _ = update_cell(cell, LONG_AGO));
        }
        self.checksum = patch.scorched_checksum();
        if rows.0 < rows.1 {
            let bytes = bytemuck::cast_slice(&self.texels[rows.0 * columns..rows.1 * columns]);
            self.texture.write_rows(gpu, rows.0 as u32..rows.1 as u32, bytes);
        }
    }

    /// Places the decal in the world at a game time. Its box is padded for the ragged edge that the shader draws.
    fn placement(&self, patch: &Patch, seconds: f64) -> DecalUniform {
        let [corner, x, z] = [Vec2::ZERO, Vec2::X, Vec2::Y].map(|place| patch.world_place(place));
        let ((x, z), [low, high]) = ((x - corner, z - corner), self.span);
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
    patches.retain(|&id, decal| {
        fires.patch(id).is_ok_and(|it| it.cells() == decal.texture.size() && it.scorched_cells() > 0)
    });
    views.retain(|&camera, seen| {
        seen.clear();
        cameras.contains(camera)
    });
    for (id, patch) in fires.patches().filter(|(_, patch)| patch.scorched_cells() > 0) {
        let decal = patches.entry(id).or_insert_with(|| ScorchDecal::new(&gpu, patch, frame.seconds()));
        if decal.checksum != patch.scorched_checksum() {
            decal.update_texture(&gpu, patch, (frame.state.clock().seconds() - decal.epoch) as f32);
        }
        let placement = decal.placement(patch, frame.seconds());
        decal.uniform.write(&gpu, &placement);

        let (layers, radius) =
            (burning.visible(id).map_or(0, |fire| fire.layers), placement.half_size.length());
        for view in
            cameras.active().filter(|view| view.has_any_layer(layers) && view.sees(placement.center, radius))
        {
            views.entry(view.entity).or_default().push(id);
        }
    }
}

fn draw_scorch(decals: Res<ScorchDecals>, mut pass: EffectPass) {
    for decal in decals.views.get(&pass.camera()).into_iter().flatten().map(|id| &decals.patches[id]) {
        pass.draw(&SCORCH, &[decal.uniform.binding(), decal.texture.binding()], 0..1);
    }
}
