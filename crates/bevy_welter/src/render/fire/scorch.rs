//! Blackens burnt ground. It is drawn from the depth buffer over whatever the ground is made of.

use bevy::asset::load_embedded_asset;
use bevy::core_pipeline::Core3d;
use bevy::ecs::entity::EntityHashMap;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{Buffer, TextureFormat};
use bevy::render::renderer::RenderQueue;
use bevy::render::{Extract, GpuResourceAppExt, RenderApp};
use bevy::shader::load_shader_library;
use welter::{Checksum, Id, Patch};

use super::hearths::{Burners, layer_bits};
use crate::render::frame::Frame;
use crate::render::gpu::{
    Bound, Counted, DataTexture, Decals, ExtractEffects, Gpu, Painter, Recipe, Slot, Target, add_recipes,
    four,
};
use crate::render::idle::AddEffect;
use crate::render::watcher::Watchers;

const SCORCH: Recipe = Recipe {
    label: "welter_scorch",
    shader: |assets| load_embedded_asset!(assets, "scorch.wgsl"),
    slots: &[Slot::Uniform, Slot::Data],
    target: Target::Scene,
};
/// A texel holds the ground's height and the time at which it was lit. These are the times of never and of long ago.
const FRESH: [f32; 2] = [0.0, 1.0e30];
const LONG_AGO: f32 = -1.0e6;

/// The WGSL struct `Patch`.
type Uniform = [[f32; 4]; 4];

struct Marks {
    uniform: Counted<Buffer>,
    texture: DataTexture,
    texels: Vec<[f32; 2]>,
    /// The game time from which the texels count.
    epoch: f64,
    drawn: (Checksum, usize),
    /// The least and the greatest column, height and row that are scorched.
    span: [Vec3; 2],
}

#[derive(Resource, Default)]
struct Scorches {
    patches: HashMap<Id, Marks>,
    /// What each main-world camera sees in this frame.
    views: EntityHashMap<Vec<Id>>,
}

pub(super) fn plugin(app: &mut App) {
    add_recipes(app, &[&SCORCH]);
    load_shader_library!(app, "scorch.wgsl");
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<Scorches>()
        .add_effect(ExtractSchedule, extract_scorch.in_set(ExtractEffects))
        .add_effect(Core3d, draw_scorch.in_set(Decals::Scorch));
}

impl Marks {
    /// Brings the texture up to date. Cells that are in flames mostly account for the change, and then no
    /// others are looked at.
    fn follow(&mut self, patch: &Patch, now: f32, queue: &RenderQueue) {
        let (columns, mut rows) = (patch.cells().x as usize, (usize::MAX, 0));
        let Self { texels, span, drawn: (checksum, count), .. } = self;
        let mut mark = |cell: usize, lit: f32| {
            let (old, new) = (texels[cell], patch.scorched()[cell].map_or(FRESH, |height| [height, lit]));
            if (old == FRESH) != (new == FRESH) {
                texels[cell] = new;
                *count = if new == FRESH { *count - 1 } else { *count + 1 };
                let place = Vec3::new((cell % columns) as f32, new[0], (cell / columns) as f32);
                *span = [span[0].min(place), span[1].max(place)];
                rows = (rows.0.min(cell / columns), rows.1.max(cell / columns + 1));
            }
            *count
        };
        let lit =
            patch.plumes().filter_map(|plume| Some(mark(plume.cell? as usize, now - plume.seconds as f32)));
        if lit.last() != Some(patch.scorched_cells()) {
            (0..patch.scorched().len()).for_each(|cell| _ = mark(cell, LONG_AGO));
        }
        *checksum = patch.scorched_checksum();
        if rows.0 < rows.1 {
            let bytes = bytemuck::cast_slice(&self.texels[rows.0 * columns..rows.1 * columns]);
            self.texture.write_rows(queue, rows.0 as u32..rows.1 as u32, bytes);
        }
    }
}

fn extract_scorch(
    (frame, burners, watchers): (Extract<Frame>, Extract<Burners>, Extract<Watchers>),
    mut scorches: ResMut<Scorches>,
    (device, queue): (Gpu, Res<RenderQueue>),
) {
    let (Scorches { patches, views }, fires) = (&mut *scorches, frame.state.fires());
    patches.retain(|&id, marks| {
        fires.patch(id).is_ok_and(|it| it.cells() == marks.texture.size() && it.scorched_cells() > 0)
    });
    views.retain(|&camera, seen| {
        seen.clear();
        watchers.contains(camera)
    });
    for (id, patch) in fires.patches().filter(|(_, patch)| patch.scorched_cells() > 0) {
        let marks = patches.entry(id).or_insert_with(|| {
            let texture = DataTexture::new(&device, SCORCH.label, patch.cells(), TextureFormat::Rg32Float);
            let texels = vec![FRESH; patch.scorched().len()];
            texture.write(&queue, bytemuck::cast_slice(&texels));
            let uniform = device.uniform_buffer::<Uniform>(SCORCH.label);
            Marks {
                uniform,
                texture,
                texels,
                epoch: frame.seconds(),
                drawn: default(),
                span: [Vec3::MAX, Vec3::MIN],
            }
        });
        if marks.drawn.0 != patch.scorched_checksum() {
            marks.follow(patch, (frame.state.clock().seconds() - marks.epoch) as f32, &queue);
        }

        let [corner, x, z] = [Vec2::ZERO, Vec2::X, Vec2::Y].map(|place| patch.world_place(place));
        let ((x, z), [low, high]) = ((x - corner, z - corner), marks.span);
        let (middle, half) = (low.midpoint(high), 0.5 * (high - low) + Vec3::new(2.0, 1.0, 2.0));
        let center = patch.world_place(middle.xz() + 0.5) + Vec3::Y * middle.y;
        let half = x.abs() * half.x + z.abs() * half.z + Vec3::Y * half.y;
        let uniform: Uniform = [
            four(corner, (frame.seconds() - marks.epoch) as f32),
            [x.x, x.z, z.x, z.z].map(|part| part / x.length_squared()),
            four(center, patch.fuel().burn_seconds),
            four(half, patch.fuel().cell_size),
        ];
        queue.write_buffer(&marks.uniform, 0, bytemuck::bytes_of(&uniform));
        let layers = burners.shown(id).map_or(0, |shown| shown.layers);
        for watcher in watchers
            .active()
            .filter(|it| layers & layer_bits(it.layers()) != 0 && it.sees(center, half.length()))
        {
            views.entry(watcher.entity).or_default().push(id);
        }
    }
}

fn draw_scorch(scorches: Res<Scorches>, mut painter: Painter) {
    for marks in scorches.views.get(&painter.camera()).into_iter().flatten().map(|id| &scorches.patches[id]) {
        painter.draw(
            &SCORCH,
            &[Bound::Buffer(&marks.uniform), Bound::Image(&marks.texture.view)],
            None,
            4,
            0..1,
        );
    }
}
