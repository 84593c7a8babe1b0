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
use super::scorch_pages::{Page, Paging};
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
    first: Vec2,
    border: f32,
    slack: f32,
    regrow_seconds: f32,
}

/// The scorch of one page of a patch.
struct ScorchDecal {
    uniform: GpuUniform<DecalUniform>,
    cells: ScorchCells,
}

/// The scorch of one patch.
struct ScorchedPatch {
    size: UVec2,
    paging: Paging,
    decals: HashMap<Page, ScorchDecal>,
    /// The game time from which the cells' times count, which keeps them precise as `f32`.
    epoch: f64,
}

#[derive(Resource, Default)]
struct ScorchDecals {
    patches: HashMap<Id, ScorchedPatch>,
    /// The pages that each main-world camera sees in this frame, each with the camera whose memory of it is drawn.
    views: EntityHashMap<Vec<(Id, Page, Option<Entity>)>>,
    /// Where the cameras are.
    eyes: Vec<Vec3>,
}

pub fn plugin(app: &mut App) {
    load_shader_library!(app, "scorch.wgsl");
    add_draw(app, DrawOrder::Surface(100), &[&SCORCH], draw_scorch);
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<ScorchDecals>()
        .add_effect(ExtractSchedule, extract_scorch.in_set(ExtractEffects));
}

impl ScorchedPatch {
    /// Follows the patch as it is at a game time.
    fn update(&mut self, gpu: &Gpu, patch: &Patch, eyes: &[Vec3], seconds: f64) {
        let (now, Self { paging, decals, .. }) = ((seconds, (seconds - self.epoch) as f32), self);
        paging.update(patch, eyes.iter().copied());
        decals.retain(|page, _| paging.pages.contains(page));
        for &first in &paging.changed {
            let tile = patch.scorch_tiles().find(|tile| tile.first() == first);
            decals.values_mut().for_each(|decal| decal.cells.copy_tile(first, tile, now));
        }
        for &page in &paging.pages {
            decals.entry(page).or_insert_with(|| {
                let mut cells = ScorchCells::new(page);
                patch.scorch_tiles().for_each(|tile| cells.copy_tile(tile.first(), Some(tile), now));
                ScorchDecal { uniform: GpuUniform::new(gpu, SCORCH.label), cells }
            });
        }
    }
}

/// The point in the world at a place in a page's texels, at the patch's own height.
fn world_place(patch: &Patch, page: &Page, place: Vec2) -> Vec3 {
    patch.world_place(page.first.as_vec2() + place * page.step as f32)
}

impl ScorchDecal {
    /// Shows each fogged camera the cells that its team perceives. With no fog, all are shown.
    fn show(&mut self, gpu: &Gpu, patch: &Patch, fogs: Option<&Fogs>) {
        self.cells.seen.retain(|(camera, _)| {
            camera.zip(fogs).map_or(camera.is_none() && fogs.is_none(), |(it, fogs)| fogs.get(it).is_some())
        });
        let Some(fogs) = fogs else { return self.cells.show(gpu, None, |_| true) };
        let page = self.cells.page;
        for (camera, fog) in fogs.iter() {
            self.cells.show(gpu, Some(camera), |cell| {
                let ground = world_place(patch, &page, cell.xz() + 0.5) + Vec3::Y * cell.y;
                [FogStyle::LEAST_HEIGHT, FogStyle::HEIGHTS[1]]
                    .iter()
                    .any(|&up| fog.perceives_ball(ground + Vec3::Y * up, 0.0))
            });
        }
    }

    /// Places the decal in the world, at a time that counts as its texels' do. Its box is padded for the ragged edge that the shader draws.
    fn placement(&self, patch: &Patch, seconds: f32) -> DecalUniform {
        let (page, fuel, [low, high]) = (&self.cells.page, patch.fuel(), self.cells.span);
        let corner = world_place(patch, page, Vec2::ZERO);
        // The axes are measured over the whole page, since one cell is too short to be precise far from the origin.
        let [x, z] = Vec2::AXES.map(|axis| (world_place(patch, page, axis * 128.0) - corner) / 128.0);
        let slack = 0.4 * (page.step - 1) as f32 * fuel.cell_size;
        let (middle, half) = (low.midpoint(high), 0.5 * (high - low) + Vec3::new(2.0, 1.0 + slack, 2.0));
        DecalUniform {
            corner,
            seconds,
            column_axis: x.xz() / x.length_squared(),
            row_axis: z.xz() / x.length_squared(),
            center: world_place(patch, page, middle.xz() + 0.5) + Vec3::Y * middle.y,
            burn_seconds: fuel.burn_seconds,
            half_size: x.abs() * half.x + z.abs() * half.z + Vec3::Y * half.y,
            cell_size: fuel.cell_size * page.step as f32,
            first: page.first.as_vec2() / page.step as f32,
            border: page.border as f32,
            slack,
            regrow_seconds: fuel.regrow_seconds.clamp(fuel.burn_seconds, 1.0e20),
        }
    }
}

fn extract_scorch(
    (frame, burning, cameras): (Extract<Frame>, Extract<BurningEntities>, Extract<CameraViews>),
    mut decals: ResMut<ScorchDecals>,
    gpu: Gpu,
) {
    let (ScorchDecals { patches, views, eyes }, fires) = (&mut *decals, frame.state.fires());
    patches.retain(|&id, scorched| fires.patch(id).is_ok_and(|it| it.cells() == scorched.size));
    views.retain(|&camera, seen| {
        seen.clear();
        cameras.contains(camera)
    });
    for (id, patch) in fires.patches() {
        if patch.scorched_cells() == 0 && !patches.contains_key(&id) {
            continue;
        }
        eyes.clear();
        eyes.extend(cameras.main().map(|view| view.eye()));
        let new = || ScorchedPatch {
            size: patch.cells(),
            paging: default(),
            decals: default(),
            epoch: frame.seconds(),
        };
        let scorched = patches.entry(id).or_insert_with(new);
        scorched.update(&gpu, patch, eyes, frame.state.clock().seconds());
        let fogs = Some(&burning.fogs).filter(|fogs| !fogs.is_empty() && !burning.is_scenery(id));
        let (layers, seconds) =
            (burning.visible(id).map_or(0, |fire| fire.layers), (frame.seconds() - scorched.epoch) as f32);
        let mut is_blank = patch.scorched_cells() == 0;
        for (&page, decal) in scorched.decals.iter_mut().filter(|(_, decal)| !decal.cells.is_blank()) {
            is_blank = false;
            decal.show(&gpu, patch, fogs);
            let placement = decal.placement(patch, seconds);
            decal.uniform.write(&gpu, &placement);
            let (center, radius) = (placement.center, placement.half_size.length());
            for view in
                cameras.active().filter(|view| view.has_any_layer(layers) && view.sees(center, radius))
            {
                let memory = fogs.and_then(|fogs| fogs.memory_of(view.entity));
                views.entry(view.entity).or_default().push((id, page, memory));
            }
        }
        if is_blank {
            patches.remove(&id);
        }
    }
}

fn draw_scorch(decals: Res<ScorchDecals>, mut pass: EffectPass) {
    for (id, page, camera) in decals.views.get(&pass.camera()).into_iter().flatten() {
        let decal = &decals.patches[id].decals[page];
        for (_, seen) in decal.cells.seen.iter().filter(|entry| entry.0 == *camera) {
            pass.draw(&SCORCH, &[decal.uniform.binding(), seen.texture.binding()], 0..1);
        }
    }
}
