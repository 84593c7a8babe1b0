//! Counts each buffer and texture of Welter's from its creation until it is dropped.

use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderDevice;
use welter::GpuMemory;

/// The bytes under each label. The main world and the render world share it.
#[derive(Resource, Clone, Default)]
pub struct Ledger(Arc<Mutex<Vec<(&'static str, u64)>>>);

impl Ledger {
    fn lines(&self) -> MutexGuard<'_, Vec<(&'static str, u64)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn enter<T>(&self, label: &'static str, bytes: u64, thing: T) -> Counted<T> {
        let mut lines = self.lines();
        let line = lines.iter().position(|line| line.0 == label).unwrap_or_else(|| {
            lines.push((label, 0));
            lines.len() - 1
        });
        lines[line].1 += bytes;
        Counted { thing, ledger: self.clone(), line, bytes }
    }

    pub fn copy_to(&self, memory: &mut GpuMemory) {
        self.lines()
            .iter()
            .for_each(|&(label, bytes)| memory.set(label.trim_start_matches("welter_"), bytes));
    }
}

pub struct Counted<T> {
    thing: T,
    ledger: Ledger,
    line: usize,
    bytes: u64,
}

impl<T> Deref for Counted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.thing
    }
}

impl<T> Drop for Counted<T> {
    fn drop(&mut self) {
        self.ledger.lines()[self.line].1 -= self.bytes;
    }
}

/// The device. Every buffer and texture is made through this.
#[derive(SystemParam, Deref)]
pub struct Gpu<'w> {
    #[deref]
    device: Res<'w, RenderDevice>,
    ledger: Res<'w, Ledger>,
}

impl Gpu<'_> {
    pub fn buffer(&self, label: &'static str, size: u64, usage: BufferUsages) -> Counted<Buffer> {
        debug_assert!(
            !usage.contains(BufferUsages::MAP_READ),
            "{label} could be mapped for reading inside a frame"
        );
        let descriptor = BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        self.ledger.enter(label, size, self.device.create_buffer(&descriptor))
    }

    /// A buffer for one `T`, to be written in place.
    pub fn uniform_buffer<T>(&self, label: &'static str) -> Counted<Buffer> {
        self.buffer(label, size_of::<T>() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST)
    }

    pub fn texture(&self, label: &'static str, descriptor: &TextureDescriptor) -> Counted<Texture> {
        let mips = (0..descriptor.mip_level_count).filter_map(|mip| descriptor.mip_level_size(mip));
        let bytes = mips.map(|size| descriptor.format.theoretical_memory_footprint(size)).sum();
        self.ledger.enter(
            label,
            bytes,
            self.device.create_texture(&TextureDescriptor { label: Some(label), ..*descriptor }),
        )
    }
}
