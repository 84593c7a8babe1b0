//! GPU plumbing: buffers, textures, bindings and passes. Nothing here knows of any effect.

mod bindings;
mod buffer;
mod compute;
mod device;
mod guard;
mod memory;
mod render_pass;
pub mod shaders;
mod support;
mod texture;

pub use self::bindings::{Binding, BindingKind, bind_group, layout_entries};
pub use self::buffer::{GpuArray, GpuUniform};
pub use self::compute::{ComputeDesc, ComputePipelines};
pub use self::device::{ExtractEffects, GpuPlugin, StartedDevice};
pub use self::memory::{Gpu, MemoryTracker, Tracked};
pub use self::render_pass::{add_depth_usage, make_depth_readable, render_pass};
pub use self::shaders::add_shader_library;
pub(super) use self::shaders::shader_constants;
pub use self::support::DeviceSupport;
pub use self::texture::{GpuTexture, OFFSCREEN_FORMAT, TextureData, tiling_sampler};
