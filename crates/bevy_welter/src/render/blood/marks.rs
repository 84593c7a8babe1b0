//! The one instanced draw of all stains, pools and streaks. Each is a screen-space decal, laid on whatever the depth
//! buffer shows at its own plane, so none hangs over a ledge or z-fights with its surface.

use bevy::asset::load_embedded_asset;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::{Extract, GpuResourceAppExt, RenderApp};
use bevy::shader::load_shader_library;
use welter::{Checksum, Mark, Plot};

use super::layout::{GpuMark, GpuPlot, LookUniform};
use super::look::BloodLook;
use super::memory::MarkMemory;
use super::visibility::{BloodInUse, sees_any, sees_marks};
use super::walls;
use crate::game::SolidEntities;
use crate::render::gpu::{BindingKind, ExtractEffects, Gpu, GpuArray, GpuUniform, shader_constants};
use crate::render::kernel::{
    AddEffect, CameraViews, DrawOrder, EffectPass, Fogs, Frame, Inputs, PipelineDesc, Poses, Target, add_draw,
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

/// What one draw reads.
struct DrawBuffers {
    look: GpuUniform<LookUniform>,
    marks: GpuArray<GpuMark>,
    plots: GpuArray<GpuPlot>,
}

impl DrawBuffers {
    fn new(gpu: &Gpu, capacity: usize) -> Self {
        let (marks, plots) =
            (GpuArray::new(gpu, MARKS.label, capacity), GpuArray::new(gpu, MARKS.label, capacity));
        Self { look: GpuUniform::new(gpu, MARKS.label), marks, plots }
    }
}

struct Buffers {
    /// The marks as they are, while no camera has a fog of war.
    live: Option<DrawBuffers>,
    /// The marks as each fogged camera's team last saw them.
    remembered: EntityHashMap<(MarkMemory, DrawBuffers)>,
    capacity: usize,
    cached: Vec<CachedMark>,
    /// The checksum of the marks that are cached, and the index of the first that has yet to be uploaded.
    checksum: Option<Checksum>,
    first_changed: usize,
    /// The game time from which the marks' times count, which keeps them precise as `f32`.
    epoch: f64,
    /// The main-world cameras that see some mark in this frame, each with the camera whose memory it draws.
    cameras: Vec<(Entity, Option<Entity>)>,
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
    fn new(capacity: usize, epoch: f64) -> Self {
        let (cached, (live, remembered, cameras)) = (Vec::with_capacity(capacity), default());
        Self { live, remembered, capacity, cached, checksum: None, first_changed: 0, epoch, cameras }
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

    fn follow_marks(&mut self, state: &welter::Environment) {
        let blood = state.blood();
        if self.checksum.replace(blood.marks_checksum()) != self.checksum {
            let find_walls = |mark: &Mark, reach| {
                walls::find(mark, blood.plots()[mark.plot as usize].pose, reach, state.solids())
            };
            self.first_changed = self.first_changed.min(self.update_cache(blood.marks(), find_walls));
        }
    }

    /// Uploads the marks from the first one that has changed.
    fn upload_live(&mut self, gpu: &Gpu, plots: impl Iterator<Item = GpuPlot>) {
        let first = std::mem::replace(&mut self.first_changed, usize::MAX);
        let first = self.live.as_ref().map_or(0, |_| first);
        let live = self.live.get_or_insert_with(|| DrawBuffers::new(gpu, self.capacity));
        if let Some(changed) = self.cached.get(first..) {
            live.marks.write_from(gpu, first, changed.iter().map(|mark| mark.gpu));
        }
        live.plots.write(gpu, plots);
    }
}

/// How far from its centre a mark could reach under a wall. A streak runs down its wall and meets no other.
fn reach(mark: &Mark) -> f32 {
    if mark.streak.is_some() { 0.0 } else { LOBE_REACH * mark.half_size()[0] + FRINGE * mark.first_length() }
}

fn extract_marks(
    (frame, look, in_use): (Extract<Frame>, Extract<Res<BloodLook>>, Extract<Res<BloodInUse>>),
    (solids, poses): (Extract<Res<SolidEntities>>, Extract<Poses>),
    (cameras, fogs): (Extract<CameraViews>, Extract<Fogs>),
    (mut marks, gpu): (ResMut<Marks>, Gpu),
) {
    let (blood, capacity, seconds) =
        (frame.state.blood(), frame.state.blood().capacities()[1], frame.seconds());
    marks.0.take_if(|old| !in_use.0 || old.capacity != capacity);
    if !in_use.0 {
        return;
    }
    let buffers = marks.0.get_or_insert_with(|| Buffers::new(capacity, seconds));
    let entity_of = |plot: &Plot| solids.entity(plot.solid.filter(|_| !plot.is_empty())?);
    let solid_pose = |plot: &Plot| poses.of(entity_of(plot)?);
    buffers.cameras.clear();
    buffers.remembered.retain(|&camera, _| fogs.get(camera).is_some());
    buffers.live.take_if(|_| !fogs.is_empty());
    for (camera, fog) in fogs.iter() {
        buffers.follow_marks(&frame.state);
        let (memory, drawn) =
            buffers.remembered.entry(camera).or_insert_with(|| (default(), DrawBuffers::new(&gpu, capacity)));
        let is_on_unseen =
            |plot: &Plot| entity_of(plot).is_some_and(|entity| fog.unseen.contains_key(&entity));
        memory.update((&frame.state, seconds), fog, buffers.cached.iter().map(|mark| mark.gpu), is_on_unseen);
        let sharing = cameras.active().filter(|view| fogs.memory_of(view.entity) == Some(camera));
        let seeing = sharing.filter(|view| sees_any(view, memory.balls(), &look));
        buffers.cameras.extend(seeing.map(|view| (view.entity, Some(camera))));
        if buffers.cameras.last().is_some_and(|last| last.1 == Some(camera)) {
            drawn.marks.write(&gpu, memory.marks(seconds));
            // A mark on a hidden actor stays where it last was, so that it does not trace the actor on the floor.
            drawn.plots.write(&gpu, memory.plots(|plot| solid_pose(plot).filter(|_| !is_on_unseen(plot))));
        }
    }
    if fogs.is_empty() {
        buffers.cameras.extend(
            cameras.active().filter(|view| sees_marks(view, blood, &look)).map(|view| (view.entity, None)),
        );
        if !buffers.cameras.is_empty() {
            buffers.follow_marks(&frame.state);
            buffers.upload_live(&gpu, blood.plots().iter().map(|plot| GpuPlot::new(plot, solid_pose(plot))));
        }
    }
    let now = (seconds - buffers.epoch) as f32;
    for drawn in buffers
        .remembered
        .values_mut()
        .map(|(_, drawn)| drawn)
        .chain(&mut buffers.live)
        .filter(|_| !buffers.cameras.is_empty())
    {
        drawn.look.write(&gpu, &LookUniform::new(&look, blood.settings(), drawn.marks.count(), now));
    }
}

fn draw_marks(marks: Res<Marks>, mut pass: EffectPass) {
    if let Some(Buffers { live, remembered, cameras, .. }) = &marks.0
        && pass.is_ready(&MARKS)
        && let Some(&(_, memory)) = cameras.iter().find(|&&(camera, _)| camera == pass.camera())
        && let Some(DrawBuffers { look, marks, plots }) =
            memory.map_or(live.as_ref(), |camera| Some(&remembered.get(&camera)?.1))
    {
        // Each mark has one instance for its rim and one for its middle.
        pass.draw(&MARKS, &[look.binding(), marks.binding(), plots.binding()], 0..2 * marks.count());
    }
}
