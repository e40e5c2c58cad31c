//! Making, filling and reading buffers.

use bytemuck::Pod;
use wgpu::BufferUsages;

use crate::{Gpu, GpuError};

impl Gpu {
    /// `label` names the buffer in the error.
    pub fn check_buffer_size(&self, label: &'static str, size: u64) -> Result<(), GpuError> {
        let limit = self.device.limits().max_buffer_size;
        if size > limit { Err(GpuError::too_large(label, size, limit)) } else { Ok(()) }
    }

    /// A buffer of zeros that can be written to.
    pub fn buffer(
        &self,
        label: &'static str,
        size: u64,
        usage: BufferUsages,
    ) -> Result<wgpu::Buffer, GpuError> {
        self.check_buffer_size(label, size)?;
        Ok(self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            // An empty buffer cannot be bound.
            size: size.max(16),
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        }))
    }

    /// The size of `T` is a multiple of four.
    pub fn buffer_of<T: Pod>(
        &self,
        label: &'static str,
        contents: &[T],
        usage: BufferUsages,
    ) -> Result<wgpu::Buffer, GpuError> {
        let buffer = self.buffer(label, size_of_val(contents) as u64, usage)?;
        self.write(&buffer, contents);
        Ok(buffer)
    }

    /// Overwrites the start of a buffer before the next submission runs.
    pub fn write<T: Pod>(&self, buffer: &wgpu::Buffer, contents: &[T]) {
        self.queue.write_buffer(buffer, 0, bytemuck::cast_slice(contents));
    }

    /// The same, from the element at `first` on.
    pub fn write_at<T: Pod>(&self, buffer: &wgpu::Buffer, first: usize, contents: &[T]) {
        let offset = (first * size_of::<T>()) as u64;
        self.queue.write_buffer(buffer, offset, bytemuck::cast_slice(contents));
    }

    /// Waits for the device and copies a buffer out.
    pub fn read<T: Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>, GpuError> {
        self.read_back(buffer.size(), |encoder, copy| {
            encoder.copy_buffer_to_buffer(buffer, 0, copy, 0, None)
        })
    }

    /// The same for only its first elements.
    pub fn read_start<T: Pod>(
        &self,
        buffer: &wgpu::Buffer,
        count: usize,
    ) -> Result<Vec<T>, GpuError> {
        let size = (count * size_of::<T>()) as u64;
        let mut start = self.read_back(size, |encoder, copy| {
            encoder.copy_buffer_to_buffer(buffer, 0, copy, 0, size)
        })?;
        start.truncate(count);
        Ok(start)
    }

    pub(crate) fn read_back<T: Pod>(
        &self,
        size: u64,
        fill: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<T>, GpuError> {
        let copy = self.buffer("reading back", size, BufferUsages::MAP_READ)?;
        self.submit(|encoder| fill(encoder, &copy));
        // A failure to map shows when the range is asked for.
        copy.map_async(wgpu::MapMode::Read, .., |_| ());
        self.wait()?;
        let bytes = copy.get_mapped_range(..).map_err(GpuError::failed)?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}

/// A buffer of vertices or indices that is refilled often, and grows to fit.
#[derive(Debug, Default)]
pub struct GrowingBuffer(Option<wgpu::Buffer>);

impl GrowingBuffer {
    pub fn fill<T: Pod>(
        &mut self,
        gpu: &Gpu,
        label: &'static str,
        contents: &[T],
    ) -> Result<wgpu::Buffer, GpuError> {
        let size = size_of_val(contents) as u64;
        let buffer = match self.0.take().filter(|buffer| buffer.size() >= size) {
            Some(buffer) => buffer,
            None => {
                let usage = BufferUsages::VERTEX | BufferUsages::INDEX;
                gpu.buffer(label, (size + size / 4).next_multiple_of(16), usage)?
            }
        };
        gpu.write(&buffer, contents);
        Ok(self.0.insert(buffer).clone())
    }
}
