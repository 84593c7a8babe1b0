//! In a debug build, fails a system of Welter's that waits for the GPU.
//!
//! wgpu runs the callbacks of finished work on the thread that polls the device or submits to it, and Welter does
//! neither. So one such callback is kept waiting, and marks the thread that it runs on.

use bevy::prelude::*;
use bevy::render::renderer::RenderQueue;

use crate::metering::HAS_WAITED;

/// Queues the callback before each frame's extraction. Bevy's own submission runs it, outside any system of Welter's.
pub(super) fn detect_waits(queue: Res<RenderQueue>) {
    queue.on_submitted_work_done(|| HAS_WAITED.set(true));
}

#[cfg(test)]
mod tests {
    use bevy::ecs::schedule::SingleThreadedExecutor;
    use bevy::render::render_resource::{BufferUsages, PollType};
    use bevy::render::renderer::initialize_renderer;
    use bevy::render::settings::{Backends, RenderResources};

    use super::super::memory::{Gpu, MemoryTracker};
    use super::*;
    use crate::metering::AddMetered;

    #[test]
    fn a_system_that_waits_or_makes_a_buffer_to_read_fails_and_no_other_does() {
        let RenderResources(device, queue, ..) =
            bevy::tasks::block_on(initialize_renderer(Backends::all(), None, &default()));
        let failure = |system: fn(Gpu)| {
            let mut app = App::new();
            app.insert_resource(device.clone())
                .insert_resource(queue.clone())
                .init_resource::<MemoryTracker>();
            app.add_systems(First, detect_waits).add_metered(Update, system);
            app.edit_schedule(Update, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| app.update()));
            // The game may wait as it likes.
            device.poll(PollType::wait_indefinitely()).unwrap();
            outcome.err().map(|cause| *cause.downcast::<String>().unwrap())
        };
        assert_eq!(failure(|gpu| _ = gpu.buffer("harmless", 16, BufferUsages::UNIFORM)), None);
        let waited = failure(|gpu| _ = gpu.poll(PollType::wait_indefinitely()));
        assert!(waited.is_some_and(|cause| cause.contains("waited for the GPU")));
        let mapped =
            failure(|gpu| _ = gpu.buffer("a reader", 16, BufferUsages::MAP_READ | BufferUsages::COPY_DST));
        assert!(mapped.is_some_and(|cause| cause.contains("a reader could be mapped for reading")));
    }
}
