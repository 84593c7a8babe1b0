//! Asks Bevy for a new device when the old one is lost.

use bevy::pbr::{PreprocessBindGroups, ViewTransmissionTexture};
use bevy::platform::time::Instant;
use bevy::prelude::*;
use bevy::render::error_handler::{ErrorType, RenderError, RenderErrorHandler, RenderErrorPolicy};
use bevy::render::settings::{RenderCreation, WgpuSettings};
use bevy::render::{RenderApp, RenderPlugin, RenderStartup};

use crate::render::gpu::{GpuPlugin, StartedDevice};
use crate::render::setup::{add_once, has_renderer};
use crate::render::warm_up::Readiness;

/// After this many tries within a minute the device is given up for good.
const MOST_TRIES: usize = 5;

#[derive(Resource)]
struct Recovery {
    settings: WgpuSettings,
    /// The handler that was installed before, which gets every other error.
    earlier: RenderErrorHandler,
    tries: Vec<Instant>,
}

/// When the GPU device is lost, has Bevy make another with the same settings. Other errors go to the
/// `RenderErrorHandler` that was there before, and one that you insert later takes this one's place.
///
/// Welter draws everything again by itself. Bevy can do so only with meshes and images that the main world keeps:
/// not those whose usage is `RenderAssetUsages::RENDER_WORLD` alone.
#[derive(Clone, Copy, Debug, Default)]
#[doc(alias("device lost", "GPU reset", "TDR"))]
pub struct DeviceRecoveryPlugin;

impl Plugin for DeviceRecoveryPlugin {
    fn build(&self, app: &mut App) {
        let settings =
            app.get_added_plugins::<RenderPlugin>().first().and_then(|it| match &it.render_creation {
                RenderCreation::Automatic(settings) => Some((**settings).clone()),
                RenderCreation::Manual(_) => None,
            });
        if let Some(settings) = settings.filter(|_| has_renderer(app)) {
            add_once(app, GpuPlugin);
            app.init_resource::<Readiness>();
            let earlier = app.world_mut().remove_resource().unwrap_or_default();
            app.insert_resource(Recovery { settings, earlier, tries: Vec::new() })
                .insert_resource(RenderErrorHandler(recover));
            app.sub_app_mut(RenderApp).add_systems(RenderStartup, clear_views);
        }
    }
}

/// Removes the views' components that hold resources of the old device. Bevy replaces them only in a frame that has
/// something to draw with them, and would bind the old ones until then.
fn clear_views(
    mut commands: Commands,
    views: Query<Entity, Or<(With<ViewTransmissionTexture>, With<PreprocessBindGroups>)>>,
) {
    views.iter().for_each(|view| {
        _ = commands.entity(view).remove::<(ViewTransmissionTexture, PreprocessBindGroups)>()
    });
}

fn recover(error: &RenderError, main: &mut World, render: &mut World) -> RenderErrorPolicy {
    let (mut recovery, mut started) =
        (main.resource_mut::<Recovery>(), render.resource_mut::<StartedDevice>());
    // Work that still reaches a lost device raises errors of other kinds, which count as the same loss.
    if error.ty == ErrorType::DeviceLost || started.0.is_none() {
        started.0 = None;
        recovery.tries.retain(|when| when.elapsed().as_secs() < 60);
        if recovery.tries.len() < MOST_TRIES {
            recovery.tries.push(Instant::now());
            return RenderErrorPolicy::Recover(recovery.settings.clone().into());
        }
    }
    (recovery.earlier.0)(error, main, render)
}
