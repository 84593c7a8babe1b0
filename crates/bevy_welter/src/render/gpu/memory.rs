//! Counts the memory of each of Welter's buffers and textures, from its creation until it is dropped.

use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use welter::GpuMemory;

/// The bytes that are held under each label. The main world and the render world share one.
#[derive(Resource, Clone, Default)]
pub struct MemoryTracker(Arc<Mutex<Vec<(&'static str, u64)>>>);

impl MemoryTracker {
    fn lines(&self) -> MutexGuard<'_, Vec<(&'static str, u64)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn track<T>(&self, label: &'static str, bytes: u64, resource: T) -> Tracked<T> {
        let mut lines = self.lines();
        let line = lines.iter().position(|line| line.0 == label).unwrap_or_else(|| {
            lines.push((label, 0));
            lines.len() - 1
        });
        lines[line].1 += bytes;
        Tracked { resource, tracker: self.clone(), line, bytes }
    }

    pub fn copy_to(&self, memory: &mut GpuMemory) {
        self.lines()
            .iter()
            .for_each(|&(label, bytes)| memory.set(label.trim_start_matches("welter_"), bytes));
    }
}

/// A buffer or a texture whose bytes count until it is dropped.
pub struct Tracked<T> {
    resource: T,
    tracker: MemoryTracker,
    line: usize,
    bytes: u64,
}

impl<T> Deref for Tracked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.resource
    }
}

impl<T> Drop for Tracked<T> {
    fn drop(&mut self) {
        self.tracker.lines()[self.line].1 -= self.bytes;
    }
}

/// The device and its queue. Every buffer and texture is created through this, so that the budget counts it.
#[derive(SystemParam, Deref)]
pub struct Gpu<'w> {
    #[deref]
    device: Res<'w, RenderDevice>,
    pub queue: Res<'w, RenderQueue>,
    tracker: Res<'w, MemoryTracker>,
}

impl Gpu<'_> {
    pub fn buffer(&self, label: &'static str, size: u64, usage: BufferUsages) -> Tracked<Buffer> {
        debug_assert!(
            !usage.contains(BufferUsages::MAP_READ),
            "{label} could be mapped for reading inside a frame"
        );
        let descriptor = BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        self.tracker.track(label, size, self.device.create_buffer(&descriptor))
    }

    pub fn texture(&self, label: &'static str, descriptor: &TextureDescriptor) -> Tracked<Texture> {
        let mips = (0..descriptor.mip_level_count).filter_map(|mip| descriptor.mip_level_size(mip));
        let bytes = mips.map(|size| descriptor.format.theoretical_memory_footprint(size)).sum();
        let texture = self.device.create_texture(&TextureDescriptor { label: Some(label), ..*descriptor });
        self.tracker.track(label, bytes, texture)
    }
}
