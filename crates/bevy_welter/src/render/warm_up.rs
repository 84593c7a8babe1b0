//! Compiles the effects' pipelines and generates their textures before they are needed.

use bevy::pbr::{MeshPipelineKey, ViewKeyCache};
use bevy::prelude::*;
use bevy::render::render_resource::{PipelineCache, PipelineDescriptor};
use bevy::render::view::ExtractedView;
use bevy::render::{GpuResourceAppExt, MainWorld, Render, RenderApp, RenderSystems};
use bevy::tasks::{AsyncComputeTaskPool, Task};

use crate::metering::AddMetered;
use crate::render::gpu::{ExtractEffects, GpuPlugin};
use crate::render::setup::{add_once, has_renderer};

/// A camera's pipelines are compiled once it has kept its set-up for this many frames: it gains its prepass and its
/// environment map in its first few.
const STEADY_FRAMES: u32 = 2;
/// The warm-up ends after this many frames with nothing left to do. A new material needs two to ask for its pipeline.
const QUIET_FRAMES: u32 = 3;

/// Whether every effect can be drawn without compiling anything. Show a loading screen until then.
///
/// Pipelines are made for a camera and for a kind of water, so spawn those first, with the camera active, and let a tick
/// run. A new kind of camera, a new water or a new device starts the work again.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[doc(alias("loading screen", "shader compilation"))]
pub struct Readiness {
    /// Whether there is a warm-up. Without [`WarmUpPlugin`] there is none, and each pipeline is compiled at its first use.
    is_warming: bool,
    quiet_frames: u32,
    /// How many pipelines and textures are done, and how many there are.
    jobs: [usize; 2],
}

impl Readiness {
    /// Whether the warm-up is over. It always is in an app that has none, or no renderer.
    pub fn is_ready(&self) -> bool {
        !self.is_warming || self.quiet_frames >= QUIET_FRAMES
    }

    /// Gives the warm-up's progress from 0 to 1, for a progress bar. It may fall as more work is found.
    pub fn progress(&self) -> f32 {
        if self.is_ready() { 1.0 } else { self.jobs[0] as f32 / (self.jobs[1] + 1) as f32 }
    }

    /// Starts the warm-up again, for an effect that has found new pipelines to compile.
    pub(super) fn restart(&mut self) {
        self.quiet_frames = 0;
    }
}

/// A run condition: see [`Readiness`].
pub fn effects_are_ready(readiness: Option<Res<Readiness>>) -> bool {
    readiness.is_none_or(|readiness| readiness.is_ready())
}

#[derive(Resource, Default)]
struct Tasks {
    all: Vec<fn()>,
    running: Vec<Task<()>>,
}

/// Runs a task in the background during the warm-up. An effect that needs the result sooner must compute it itself, as
/// a `LazyLock` does.
pub(super) fn add_warm_up_task(app: &mut App, task: fn()) {
    app.world_mut().get_resource_or_init::<Tasks>().all.push(task);
}

/// This render-world resource lists the kinds of view that have been seen on this device, if there is a warm-up.
#[derive(Resource, Default)]
pub(super) struct WarmViews {
    /// Each kind of view, and the frames that it has been seen in, up to one more than `STEADY_FRAMES`.
    keys: Vec<(MeshPipelineKey, u32)>,
    /// Whether every kind of view has had its pipelines queued.
    is_settled: bool,
    has_camera: bool,
}

impl WarmViews {
    /// The kinds of view whose pipelines are to be queued in this frame.
    pub fn due(&self) -> impl Iterator<Item = &MeshPipelineKey> {
        self.keys.iter().filter(|(_, frames)| *frames == STEADY_FRAMES).map(|(key, _)| key)
    }
}

/// Compiles every pipeline that the other plugins can need, in the background where the platform can. See [`Readiness`].
#[derive(Clone, Copy, Debug, Default)]
#[doc(alias("precompile", "prewarm", "shader stutter"))]
pub struct WarmUpPlugin;

impl Plugin for WarmUpPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Readiness>();
        if !has_renderer(app) {
            return;
        }
        add_once(app, GpuPlugin);
        let start = |mut tasks: ResMut<Tasks>| {
            let spawn = |&task: &fn()| AsyncComputeTaskPool::get().spawn(async move { task() });
            tasks.running = tasks.all.iter().map(spawn).collect();
        };
        app.insert_resource(Readiness { is_warming: true, ..default() })
            .init_resource::<Tasks>()
            .add_systems(Startup, start)
            .sub_app_mut(RenderApp)
            .init_gpu_resource::<WarmViews>()
            .add_metered(Render, find_views.after(RenderSystems::PrepareViews).before(RenderSystems::Queue))
            .add_metered(ExtractSchedule, report.in_set(ExtractEffects));
    }
}

fn find_views(
    mut warm: ResMut<WarmViews>,
    keys: Res<ViewKeyCache>,
    views: Query<&ExtractedView, With<Camera3d>>,
) {
    let now = || views.iter().filter_map(|view| keys.get(&view.retained_view_entity).copied());
    warm.keys.retain(|&(key, frames)| frames >= STEADY_FRAMES || now().any(|other| other == key));
    warm.keys.iter_mut().for_each(|(_, frames)| *frames = (*frames + 1).min(STEADY_FRAMES + 1));
    for key in now() {
        if warm.keys.iter().all(|&(other, _)| other != key) {
            warm.keys.push((key, 0));
        }
    }
    warm.has_camera = now().next().is_some();
    warm.is_settled = !warm.keys.is_empty() && warm.keys.iter().all(|&(_, frames)| frames > STEADY_FRAMES);
}

/// Counts Welter's pipelines and tasks that are done, and tells the main world.
fn report(mut main: ResMut<MainWorld>, warm: Res<WarmViews>, cache: Res<PipelineCache>) {
    if warm.is_settled && main.resource::<Readiness>().is_ready() {
        return;
    }
    let ours = cache.pipelines().enumerate().filter(|(_, pipeline)| {
        let label = match &pipeline.descriptor {
            PipelineDescriptor::RenderPipelineDescriptor(it) => &it.label,
            PipelineDescriptor::ComputePipelineDescriptor(it) => &it.label,
        };
        label.as_ref().is_some_and(|label| label.starts_with("welter"))
    });
    let compiled = ours.map(|(id, _)| cache.waiting_pipelines().all(|waiting| waiting != id));
    let jobs = compiled.chain(main.resource::<Tasks>().running.iter().map(Task::is_finished));
    let [done, all] = jobs.fold([0; 2], |[done, all], is_done| [done + usize::from(is_done), all + 1]);
    let mut readiness = main.resource_mut::<Readiness>();
    let is_quiet = warm.is_settled && done == all;
    (readiness.jobs, readiness.quiet_frames) =
        ([done, all], if is_quiet { readiness.quiet_frames + u32::from(warm.has_camera) } else { 0 });
    if readiness.is_ready() {
        // The script that runs the windowed examples waits for this line.
        debug!("The effects are ready");
    }
}
