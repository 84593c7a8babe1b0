//! Buffers of structs that [`ShaderType`] lays out.
//!
//! Bevy's own `UniformBuffer` and `BufferVec` create and grow their buffers themselves, out of the budget's sight.
//! These have a fixed size, so a bind group stays valid, and each keeps the bytes that it encodes into, so that a
//! write allocates nothing.

use std::marker::PhantomData;

use bevy::render::render_resource::encase::StorageBuffer;
use bevy::render::render_resource::encase::internal::WriteInto;
use bevy::render::render_resource::{Buffer, BufferUsages, ShaderSize, ShaderType};

use super::bindings::Binding;
use super::memory::{Gpu, Tracked};

/// A [`ShaderType`] of a fixed size.
pub trait GpuData: ShaderSize + WriteInto + Sized {
    const BYTES: usize = Self::SHADER_SIZE.get() as usize;

    fn encode(&self, bytes: &mut [u8]) {
        StorageBuffer::new(bytes).write(self).expect("the bytes were sized for this type");
    }
}

impl<T: ShaderSize + WriteInto> GpuData for T {}

/// A uniform buffer that holds one `T`.
pub struct GpuUniform<T> {
    buffer: Tracked<Buffer>,
    bytes: Vec<u8>,
    holds: PhantomData<fn(T)>,
}

impl<T: GpuData> GpuUniform<T> {
    pub fn new(gpu: &Gpu, label: &'static str) -> Self {
        T::assert_uniform_compat();
        let buffer = gpu.buffer(
            label,
            T::BYTES as u64,
            BufferUsages::UNIFORM | BufferUsages::COPY_DST | BufferUsages::COPY_SRC,
        );
        Self { buffer, bytes: vec![0; T::BYTES], holds: PhantomData }
    }

    pub fn write(&mut self, gpu: &Gpu, value: &T) {
        value.encode(&mut self.bytes);
        gpu.queue.write_buffer(&self.buffer, 0, &self.bytes);
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    pub fn binding(&self) -> Binding<'_> {
        Binding::Buffer(&self.buffer)
    }
}

/// A buffer with room for a fixed number of `T`, of which only those in use are uploaded.
///
/// With a header it is the WGSL struct that has the fields of `H`, and then an array of `T`.
pub struct GpuArray<T, H = ()> {
    buffer: Tracked<Buffer>,
    /// The encoded header, and then the encoded items.
    bytes: Vec<u8>,
    header_bytes: usize,
    capacity: usize,
    holds: PhantomData<fn(T, H)>,
}

impl<T: GpuData, H> GpuArray<T, H> {
    fn create(
        gpu: &Gpu,
        label: &'static str,
        usage: BufferUsages,
        header_bytes: usize,
        capacity: usize,
    ) -> Self {
        // A binding must hold at least one item.
        let size = header_bytes + capacity.max(1) * T::BYTES;
        let buffer = gpu.buffer(label, size as u64, usage | BufferUsages::COPY_DST);
        let mut bytes = Vec::with_capacity(size);
        bytes.resize(header_bytes, 0);
        Self { buffer, bytes, header_bytes, capacity, holds: PhantomData }
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// How many items are in use.
    pub fn count(&self) -> u32 {
        ((self.bytes.len() - self.header_bytes) / T::BYTES) as u32
    }

    pub fn clear(&mut self) {
        self.bytes.truncate(self.header_bytes);
    }

    /// Replaces the items from index `first` on, and uploads the new ones.
    pub fn write_from(&mut self, gpu: &Gpu, first: usize, items: impl IntoIterator<Item = T>) {
        let start = self.header_bytes + first * T::BYTES;
        self.encode_from(start, items);
        if start < self.bytes.len() {
            gpu.queue.write_buffer(&self.buffer, start as u64, &self.bytes[start..]);
        }
    }

    fn encode_from(&mut self, start: usize, items: impl IntoIterator<Item = T>) {
        self.bytes.truncate(start);
        for item in items {
            let end = self.bytes.len();
            self.bytes.resize(end + T::BYTES, 0);
            item.encode(&mut self.bytes[end..]);
        }
    }

    pub fn binding(&self) -> Binding<'_> {
        Binding::Buffer(&self.buffer)
    }
}

impl<T: GpuData> GpuArray<T> {
    /// Creates a storage buffer.
    pub fn new(gpu: &Gpu, label: &'static str, capacity: usize) -> Self {
        Self::create(gpu, label, BufferUsages::STORAGE, 0, capacity)
    }

    /// Replaces all the items, and uploads them.
    pub fn write(&mut self, gpu: &Gpu, items: impl IntoIterator<Item = T>) {
        self.write_from(gpu, 0, items);
    }
}

impl<T: GpuData, H: GpuData> GpuArray<T, H> {
    /// Creates a buffer whose `usage` is `UNIFORM` or `STORAGE`.
    pub fn with_header(gpu: &Gpu, label: &'static str, usage: BufferUsages, capacity: usize) -> Self {
        const { assert!(H::BYTES.is_multiple_of(16), "the array would not start right after the header") };
        if usage.contains(BufferUsages::UNIFORM) {
            H::assert_uniform_compat();
            <[T; 1]>::assert_uniform_compat();
        }
        Self::create(gpu, label, usage, H::BYTES, capacity)
    }

    /// Replaces the header and all the items, and uploads them.
    pub fn write_with_header(&mut self, gpu: &Gpu, header: &H, items: impl IntoIterator<Item = T>) {
        header.encode(&mut self.bytes[..H::BYTES]);
        self.encode_from(H::BYTES, items);
        gpu.queue.write_buffer(&self.buffer, 0, &self.bytes);
    }
}
