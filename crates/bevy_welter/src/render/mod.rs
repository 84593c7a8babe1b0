//! What is only seen. It reads game state once a frame, and never writes to it.

#![expect(clippy::disallowed_methods, reason = "nothing here is game state")]

mod budget;
mod fog;
mod frame;
mod water;

pub use budget::{Budget, BudgetPlugin, BudgetUse};
pub use fog::{FogEnabled, FogFans, FogInState, FogOfWar, FogOfWarPlugin, FogSystems};
#[cfg(feature = "gizmos")]
pub use fog::{SightGizmoPlugin, SightGizmos};
pub use water::{WaterLook, WaterRenderPlugin};

use bevy::prelude::*;
use bevy::render::render_resource::{Buffer, BufferDescriptor, BufferUsages};
use bevy::render::{RenderApp, renderer::RenderDevice};

fn has_renderer(app: &App) -> bool {
    app.get_sub_app(RenderApp).is_some() && app.is_plugin_added::<bevy::pbr::PbrPlugin>()
}

/// A buffer for one `T`, to be written in place.
fn uniform_buffer<T>(device: &RenderDevice, label: &'static str) -> Buffer {
    let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
    device.create_buffer(&BufferDescriptor {
        label: Some(label),
        size: size_of::<T>() as u64,
        usage,
        mapped_at_creation: false,
    })
}
