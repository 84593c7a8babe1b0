//! The one instanced draw of all stains, pools and streaks. Each is a screen-space decal, laid on whatever the depth
//! buffer shows at its own plane, so none hangs over a ledge or z-fights with its surface.

use bevy::asset::load_embedded_asset;
use bevy::prelude::*;
use bevy::render::{Extract, GpuResourceAppExt, RenderApp};
use bevy::shader::load_shader_library;
use welter::{Checksum, Mark, Plot};

use super::layout::{GpuMark, GpuPlot, LookUniform};
use super::look::BloodLook;
use super::visibility::{BloodInUse, sees_marks};
use super::walls;
use crate::game::SolidEntities;
use crate::render::gpu::{BindingKind, ExtractEffects, Gpu, GpuArray, GpuUniform, shader_constants};
use crate::render::kernel::{
    AddEffect, CameraViews, DrawOrder, EffectPass, Frame, Inputs, PipelineDesc, Poses, Target, add_draw,
};

const MARKS: PipelineDesc = PipelineDesc {
    label: "welter_blood_marks",
    effect: "marks of blood",
    shader: |assets| load_embedded_asset!(assets, "marks.wgsl"),
    bindings: &[BindingKind::Uniform, BindingKind::Storage, BindingKind::Storage],
    inputs: Inputs::LitSurface,
    target: Target::MainPass,
    ..PipelineDesc::DEFAULT
};
/// A mark's lobes reach this many times its half size.
const LOBE_REACH: f32 = 1.2;
/// A mark's spines and satellites reach this many times its first stain's length past its lobes.
const FRINGE: f32 = 1.1;
/// Walls are looked for this many times as far as a mark reaches, so that it can grow for a while with no new search.
const SEARCH_MARGIN: f32 = 1.25;

/// What is remembered of a mark between frames.
#[derive(Clone, Copy)]
struct CachedMark {
    number: u64,
    /// How far around the mark walls have been looked for.
    searched: f32,
    gpu: GpuMark,
}

struct Buffers {
    look: GpuUniform<LookUniform>,
    marks: GpuArray<GpuMark>,
    plots: GpuArray<GpuPlot>,
    cached: Vec<CachedMark>,
    /// The checksum of the marks that were last uploaded.
    uploaded: Option<Checksum>,
    /// The game time from which the marks' times count, which keeps them precise as `f32`.
    epoch: f64,
    /// The main-world cameras that see some mark in this frame.
    cameras: Vec<Entity>,
}

#[derive(Resource, Default)]
struct Marks(Option<Buffers>);

pub fn plugin(app: &mut App) {
    shader_constants!(app, "welter::blood_constants", { FRINGE, LOBE_REACH });
    load_shader_library!(app, "outline.wgsl");
    load_shader_library!(app, "marks.wgsl");
    add_draw(app, DrawOrder::Surface(200), &[&MARKS], draw_marks);
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<Marks>()
        .add_effect(ExtractSchedule, extract_marks.in_set(ExtractEffects));
}

impl Buffers {
    fn new(gpu: &Gpu, capacity: usize, epoch: f64) -> Self {
        Self {
            look: GpuUniform::new(gpu, MARKS.label),
            marks: GpuArray::new(gpu, MARKS.label, capacity),
            plots: GpuArray::new(gpu, MARKS.label, capacity),
            cached: Vec::with_capacity(capacity),
            uploaded: None,
            epoch,
            cameras: Vec::new(),
        }
    }

    /// Brings the cache up to date in place, and gives the index of the first entry that changed. Both lists are in
    /// the order of the marks' numbers, so one pass pairs them and drops the marks that have gone.
    fn update_cache(&mut self, marks: &[Mark], find_walls: impl Fn(&Mark, f32) -> [Vec2; 2]) -> usize {
        let cached = &mut self.cached;
        // The old entries that may still match a mark are those in `next..end`.
        let (mut next, mut end, mut first_changed) = (0, cached.len(), marks.len());
        for (index, mark) in marks.iter().enumerate() {
            next += cached[next..end].iter().take_while(|old| old.number < mark.number).count();
            // After a rewind a number may belong to another mark, so the centre is compared too.
            let is_same = |old: &CachedMark| old.number == mark.number && old.gpu.center == mark.pool.center;
            let old = cached[next..end].first().copied().filter(is_same);
            (next, end) = if old.is_some() { (next + 1, end) } else { (next, next) };

            let (walls, searched) = match (old, reach(mark)) {
                (Some(old), reach) if old.searched >= reach => (old.gpu.walls, old.searched),
                (_, reach) => (find_walls(mark, SEARCH_MARGIN * reach), SEARCH_MARGIN * reach),
            };
            let new =
                CachedMark { number: mark.number, searched, gpu: GpuMark::new(mark, walls, self.epoch) };
            if cached.get(index).is_none_or(|old| old.gpu != new.gpu) {
                first_changed = first_changed.min(index);
            }
            match cached.get_mut(index) {
                Some(slot) => *slot = new,
                None => cached.push(new),
            }
        }
        cached.truncate(marks.len());
        first_changed
    }

    /// Uploads the marks from the first one that has changed.
    fn upload_marks(&mut self, gpu: &Gpu, state: &welter::Environment) {
        let blood = state.blood();
        if self.uploaded.replace(blood.marks_checksum()) != self.uploaded {
            let find_walls = |mark: &Mark, reach| {
                walls::find(mark, blood.plots()[mark.plot as usize].pose, reach, state.solids())
            };
            let first = self.update_cache(blood.marks(), find_walls);
            self.marks.write_from(gpu, first, self.cached[first..].iter().map(|mark| mark.gpu));
        }
    }
}

/// How far from its centre a mark could reach under a wall. A streak runs down its wall and meets no other.
fn reach(mark: &Mark) -> f32 {
    if mark.streak.is_some() { 0.0 } else { LOBE_REACH * mark.half_size()[0] + FRINGE * mark.first_length() }
}

fn extract_marks(
    (frame, look, in_use): (Extract<Frame>, Extract<Res<BloodLook>>, Extract<Res<BloodInUse>>),
    (solids, poses, cameras): (Extract<Res<SolidEntities>>, Extract<Poses>, Extract<CameraViews>),
    mut marks: ResMut<Marks>,
    gpu: Gpu,
) {
    let (blood, capacity) = (frame.state.blood(), frame.state.blood().capacities()[1]);
    marks.0.take_if(|old| !in_use.0 || old.marks.capacity() != capacity);
    if !in_use.0 {
        return;
    }
    let buffers = marks.0.get_or_insert_with(|| Buffers::new(&gpu, capacity, frame.seconds()));
    buffers.cameras.clear();
    buffers
        .cameras
        .extend(cameras.active().filter(|view| sees_marks(view, blood, &look)).map(|view| view.entity));
    if buffers.cameras.is_empty() {
        return;
    }
    buffers.upload_marks(&gpu, &frame.state);
    let solid_pose = |plot: &Plot| poses.of(solids.entity(plot.solid.filter(|_| !plot.is_empty())?)?);
    buffers.plots.write(&gpu, blood.plots().iter().map(|plot| GpuPlot::new(plot, solid_pose(plot))));
    buffers.look.write(&gpu, &LookUniform::new(&look, blood, (frame.seconds() - buffers.epoch) as f32));
}

fn draw_marks(marks: Res<Marks>, mut pass: EffectPass) {
    if let Some(Buffers { look, marks, plots, cameras, .. }) = &marks.0
        && pass.is_ready(&MARKS)
        && cameras.contains(&pass.camera())
    {
        // Each mark has one instance for its rim and one for its middle.
        pass.draw(&MARKS, &[look.binding(), marks.binding(), plots.binding()], 0..2 * marks.count());
    }
}
