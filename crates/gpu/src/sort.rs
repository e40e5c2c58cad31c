//! A stable radix sort. Shader side: `shaders/gpu/sort.wgsl`.

use inbetween_shaders::SORT;

use crate::{Bound, Gpu, GpuError, Kernel, Scan};

/// The shader's `RUN`.
const RUN: usize = 64;
const DIGIT_BITS: u32 = 4;

/// A buffer of keys with their values, and what it takes to put them in order.
#[derive(Debug)]
pub struct Sort {
    pairs: [wgpu::Buffer; 2],
    counts: Scan,
}

impl Sort {
    pub fn new(gpu: &Gpu, label: &'static str, capacity: usize) -> Result<Self, GpuError> {
        Ok(Self {
            pairs: [gpu.words(label, 2 * capacity)?, gpu.words(label, 2 * capacity)?],
            counts: Scan::new(gpu, label, capacity.div_ceil(RUN) << DIGIT_BITS)?,
        })
    }

    /// A `u32` key and then a `u32` value, for each.
    pub fn pairs(&self) -> &wgpu::Buffer {
        &self.pairs[0]
    }

    /// Puts the first `count` pairs in rising order of the lowest `key_bytes` bytes of their keys.
    /// Those that tie stay in the order that they had.
    pub fn run(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        count: u32,
        key_bytes: u32,
    ) -> Result<(), GpuError> {
        let runs = count.div_ceil(RUN as u32);
        for digit in 0..8 * key_bytes / DIGIT_BITS {
            let job = [count, runs, digit * DIGIT_BITS];
            let job = gpu.buffer_of("a sort's job", &job, wgpu::BufferUsages::STORAGE)?;
            let from = digit as usize % 2;
            let bound = [
                Bound::ReadOnly(&job),
                Bound::ReadOnly(&self.pairs[from]),
                Bound::Storage(self.counts.numbers()),
                Bound::Storage(&self.pairs[1 - from]),
            ];
            gpu.dispatch(encoder, Kernel::new(SORT, "count_digits"), &bound[..3], runs);
            self.counts.run(gpu, encoder);
            gpu.dispatch(encoder, Kernel::new(SORT, "move_pairs"), &bound, runs);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One sort serves for every count, so each also starts on what the last one left.
    #[test]
    fn pairs_end_in_the_order_of_a_stable_sort() {
        let gpu = Gpu::headless().unwrap();
        let sort = Sort::new(&gpu, "pairs", 1_100_000).unwrap();
        for (count, key_bytes) in
            [(1_100_000, 2), (0, 1), (1, 1), (63, 4), (64, 1), (65, 3), (70_001, 4)]
        {
            // A long stretch of equal keys fills one counter of each of its runs.
            let key = |index: u32| {
                if index / 300 == 1 { 0 } else { index.wrapping_mul(2_654_435_761).rotate_left(13) }
            };
            let mut pairs = Vec::from_iter((0..count).map(|index| [key(index), index]));
            gpu.write(sort.pairs(), &pairs);
            gpu.submit(|encoder| sort.run(&gpu, encoder, count, key_bytes)).unwrap();
            pairs.sort_by_key(|[key, _]| key << (32 - 8 * key_bytes));
            let sorted: Vec<[u32; 2]> = gpu.read_start(sort.pairs(), count as usize).unwrap();
            assert!(sorted == pairs, "{count} pairs");
        }
    }
}
