//! The one instanced draw of all stains, pools and streaks. Each is laid on whatever the depth buffer shows at its
//! own plane, so none hangs over a ledge or fights with its surface.

use bevy::asset::load_embedded_asset;
use bevy::core_pipeline::Core3d;
use bevy::prelude::*;
use bevy::render::render_resource::Buffer;
use bevy::render::renderer::RenderQueue;
use bevy::render::{Extract, GpuResourceAppExt, RenderApp};
use bevy::shader::load_shader_library;
use welter::{BloodSettings, Checksum, Mark, Plot};

use super::{BloodLook, InUse, Mirror, walls};
use crate::game::SolidEntities;
use crate::render::frame::Frame;
use crate::render::gpu::{
    Bound, Counted, Decals, ExtractEffects, Gpu, Painter, Recipe, Slot, Target, add_recipes,
    add_shader_library, constants, four,
};
use crate::render::idle::AddEffect;
use crate::render::poses::Poses;

const MARKS: Recipe = Recipe {
    label: "welter_blood_marks",
    shader: |assets| load_embedded_asset!(assets, "marks.wgsl"),
    slots: &[Slot::Uniform, Slot::Storage, Slot::Storage],
    target: Target::Scene,
};
/// A mark's spines and satellites reach this many times its first stain's length past its edge.
const FRINGE: f32 = 1.1;

/// The WGSL struct `Mark`. It is in its plot's frame.
#[derive(Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Drawn {
    center: Vec3,
    plot: u32,
    /// Its normal, then the way that it points, as shares of the greatest `i16`.
    axes: [i16; 6],
    seed: u32,
    half: [f32; 2],
    /// Its first stain's length, or minus the length of its streak.
    style: f32,
    wet_since: f32,
    walls: [Vec2; 2],
}

/// The WGSL struct `Plot`.
type Placed = [[f32; 4]; 2];
/// The WGSL struct `Look`.
type Look = [[f32; 4]; 3];

struct Buffers {
    look: Counted<Buffer>,
    marks: Mirror<Drawn>,
    plots: Mirror<Placed>,
    /// Beside each mark: its number, and how far around it walls have been looked for.
    known: Vec<(u64, f32)>,
    drawn: Option<Checksum>,
    /// The game time from which the marks' times count.
    epoch: f64,
    /// The main-world cameras that see some in this frame.
    cameras: Vec<Entity>,
}

#[derive(Resource, Default)]
struct Marks(Option<Buffers>);

pub(super) fn plugin(app: &mut App) {
    add_recipes(app, &[&MARKS]);
    add_shader_library(app, "welter::blood_constants", &constants(&[], &[("FRINGE", FRINGE)]));
    load_shader_library!(app, "outline.wgsl");
    load_shader_library!(app, "marks.wgsl");
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<Marks>()
        .add_effect(ExtractSchedule, extract_marks.in_set(ExtractEffects))
        .add_effect(Core3d, draw_marks.in_set(Decals::Blood));
}

impl Buffers {
    /// Both lists are in the order of the marks' numbers, so one pass drops those that have gone. It gives the first
    /// that has changed.
    fn follow(&mut self, marks: &[Mark], find_walls: impl Fn(&Mark, f32) -> [Vec2; 2]) -> usize {
        let (Self { marks: Mirror { items, .. }, known, epoch, .. }, mut old) = (self, 0);
        let (mut first, mut had) = (usize::MAX, known.len());
        for (index, mark) in marks.iter().enumerate() {
            old += known[old..had].iter().take_while(|&&(number, _)| number < mark.number).count();
            // After a rewind a number may be another mark's.
            let is_same = old < had && known[old].0 == mark.number && items[old].center == mark.pool.center;
            had = if is_same { had } else { old.min(had) };
            let ([length, width], first_length) = (mark.half_size(), mark.first_length());
            let reach = if mark.streak.is_some() { 0.0 } else { 1.2 * length + FRINGE * first_length };
            let (walls, searched) = match is_same.then(|| (items[old].walls, known[old].1)) {
                Some(kept) if kept.1 >= reach => kept,
                _ => (find_walls(mark, 1.25 * reach), 1.25 * reach),
            };
            let [normal, along] =
                [mark.normal, mark.along].map(|axis| (axis * f32::from(i16::MAX)).as_i16vec3());
            let drawn = Drawn {
                center: mark.pool.center,
                plot: mark.plot,
                axes: [normal.x, normal.y, normal.z, along.x, along.y, along.z],
                seed: mark.pool.seed,
                half: [length, width],
                style: mark.streak.map_or(first_length, |length| -length),
                wet_since: (mark.wet_since - *epoch) as f32,
                walls,
            };
            if index == items.len() {
                items.push(bytemuck::Zeroable::zeroed());
                known.push(default());
            }
            if std::mem::replace(&mut items[index], drawn) != drawn {
                first = first.min(index);
            }
            known[index] = (mark.number, searched);
            old += usize::from(is_same);
        }
        items.truncate(marks.len());
        known.truncate(marks.len());
        first
    }
}

fn extract_marks(
    (frame, look, in_use): (Extract<Frame>, Extract<Res<BloodLook>>, Extract<Res<InUse>>),
    (roster, poses): (Extract<Res<SolidEntities>>, Extract<Poses>),
    watchers: Extract<crate::render::watcher::Watchers>,
    mut marks: ResMut<Marks>,
    (device, queue): (Gpu, Res<RenderQueue>),
) {
    let (blood, capacity) = (frame.state.blood(), frame.state.blood().capacities()[1]);
    marks.0.take_if(|old| !in_use.0 || old.marks.capacity != capacity);
    if !in_use.0 {
        return;
    }
    let buffers = marks.0.get_or_insert_with(|| Buffers {
        look: device.uniform_buffer::<Look>(MARKS.label),
        marks: Mirror::new(&device, MARKS.label, capacity),
        plots: Mirror::new(&device, MARKS.label, capacity),
        known: Vec::with_capacity(capacity),
        drawn: None,
        epoch: frame.seconds(),
        cameras: Vec::new(),
    });
    buffers.cameras.clear();
    buffers
        .cameras
        .extend(watchers.active().filter(|it| super::sees_marks(it, blood, &look)).map(|it| it.entity));
    if buffers.cameras.is_empty() {
        return;
    }
    if buffers.drawn.replace(blood.marks_checksum()) != buffers.drawn {
        let find_walls = |mark: &Mark, reach| {
            walls::find(mark, blood.plots()[mark.plot as usize].pose, reach, frame.state.solids())
        };
        let first = buffers.follow(blood.marks(), find_walls);
        buffers.marks.send(&queue, first);
    }

    // A solid is drawn between ticks, and its marks must be too.
    let place = |plot: &Plot| {
        let solid = plot.solid.filter(|_| !plot.is_empty()).and_then(|id| poses.of(roster.entity(id)?));
        let (position, rotation) = solid.map_or((plot.pose.position, plot.pose.rotation), |solid| {
            (solid.transform_point(plot.corner()), solid.rotation)
        });
        let corner =
            plot.corner().map(|metres| metres.rem_euclid(256.0)).dot(Vec3::new(1.0, 256.0, 65_536.0));
        [four(position, corner), rotation.normalize().to_array()]
    };
    buffers.plots.items.clear();
    buffers.plots.items.extend(blood.plots().iter().map(place));
    buffers.plots.send(&queue, 0);

    let ((wet, dry, depth), settings) = (look.numbers(), blood.settings());
    let BloodSettings { lasting_seconds, fading_seconds, .. } = *settings;
    let times = [
        (frame.seconds() - buffers.epoch) as f32,
        settings.drying_time(1.0),
        lasting_seconds.min(1.0e30),
        fading_seconds,
    ];
    let look: Look = [four(wet, depth), four(dry, blood.marks().len() as f32), times];
    queue.write_buffer(&buffers.look, 0, bytemuck::bytes_of(&look));
}

fn draw_marks(marks: Res<Marks>, mut painter: Painter) {
    if let Some(Buffers { look, marks, plots, cameras, .. }) = &marks.0
        && painter.is_ready(&MARKS)
        && cameras.contains(&painter.camera())
    {
        let bound = [look, &marks.buffer, &plots.buffer].map(|buffer| Bound::Buffer(buffer));
        painter.draw(&MARKS, &bound, None, 4, 0..2 * marks.items.len() as u32);
    }
}
