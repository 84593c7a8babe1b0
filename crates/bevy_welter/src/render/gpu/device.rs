//! Sets up the render world, and keeps effects from touching a device that has been lost.

use bevy::ecs::change_detection::Tick;
use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;
use bevy::render::{RenderApp, RenderStartup};

use super::guard;
use super::memory::MemoryTracker;
use super::support::DeviceSupport;
use crate::metering::Stopwatch;

/// The set in `ExtractSchedule` for systems that use the device. Bevy runs that schedule even between the loss of a
/// device and the start of the next one, and this set is skipped then.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExtractEffects;

/// This render-world resource holds the change tick of the device that `RenderStartup` last ran for, or `None` once that
/// device is lost.
#[derive(Resource, Default)]
pub struct StartedDevice(pub Option<Tick>);

/// Every plugin that uses the GPU adds this one.
pub struct GpuPlugin;

impl Plugin for GpuPlugin {
    fn build(&self, app: &mut App) {
        let memory = app.world_mut().get_resource_or_init::<MemoryTracker>().clone();
        let stopwatch = app.world_mut().get_resource_or_init::<Stopwatch>().clone();
        let render = app.sub_app_mut(RenderApp);
        render
            .insert_resource(memory)
            .insert_resource(stopwatch)
            .init_resource::<StartedDevice>()
            .init_resource::<DeviceSupport>()
            .add_systems(RenderStartup, note_device)
            .configure_sets(ExtractSchedule, ExtractEffects.run_if(is_started));
        if cfg!(debug_assertions) {
            render.add_systems(ExtractSchedule, guard::detect_waits.before(ExtractEffects));
        }
    }
}

fn note_device(mut started: ResMut<StartedDevice>, device: Res<RenderDevice>) {
    started.0 = Some(device.last_changed());
}

/// Bevy advances very old change ticks without counting that as a change, so the ticks are compared only after one.
fn is_started(mut answer: Local<bool>, device: Res<RenderDevice>, started: Res<StartedDevice>) -> bool {
    if device.is_changed() || started.is_changed() {
        *answer = started.0 == Some(device.last_changed());
    }
    *answer
}
