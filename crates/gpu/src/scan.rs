//! Prefix sums. Shader side: `shaders/gpu/scan.wgsl`.

use inbetween_shaders::SCAN;

use crate::{Bound, Gpu, GpuError, Kernel};

/// The shader's `RUN`.
const RUN: usize = 32;

/// A buffer of numbers, and what it takes to replace each by the sum of those before it.
#[derive(Debug)]
pub struct Scan {
    /// The numbers, then the sums of their runs, and so on up to one run.
    levels: Vec<wgpu::Buffer>,
}

impl Scan {
    /// It has room for `count` numbers, and one more that ends up as their total.
    pub fn new(gpu: &Gpu, label: &'static str, count: usize) -> Result<Self, GpuError> {
        let runs = std::iter::successors(Some((count + 1).div_ceil(RUN)), |&runs| {
            (runs > 1).then(|| runs.div_ceil(RUN))
        });
        Ok(Self {
            levels: runs.map(|runs| gpu.words(label, runs * RUN)).collect::<Result<_, _>>()?,
        })
    }

    /// `u32` values.
    pub fn numbers(&self) -> &wgpu::Buffer {
        &self.levels[0]
    }

    /// The most numbers that it has room for.
    pub fn capacity(&self) -> usize {
        self.numbers().size() as usize / 4 - 1
    }

    /// Waits for the device and copies out a few of the numbers.
    pub fn sums_before<const N: usize>(
        &self,
        gpu: &Gpu,
        places: [u32; N],
    ) -> Result<[u32; N], GpuError> {
        let sums: Vec<u32> = gpu.read_back(4 * N as u64, |encoder, copy| {
            for (index, place) in (0..).zip(places) {
                encoder.copy_buffer_to_buffer(
                    self.numbers(),
                    4 * u64::from(place),
                    copy,
                    4 * index,
                    4,
                );
            }
        })?;
        Ok(std::array::from_fn(|index| sums[index]))
    }

    pub fn run(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        let mut launch = |entry, levels: &[wgpu::Buffer]| {
            let bound = Vec::from_iter(levels.iter().map(Bound::Storage));
            gpu.dispatch(
                encoder,
                Kernel::new(SCAN, entry),
                &bound,
                (levels[0].size() as usize / 4 / RUN) as u32,
            );
        };
        self.levels.windows(2).for_each(|pair| launch("sum_runs", pair));
        launch("scan_top", &self.levels[self.levels.len() - 1..]);
        self.levels.windows(2).rev().for_each(|pair| launch("scan_runs", pair));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_number_becomes_the_sum_of_those_before_it() {
        let gpu = Gpu::headless().unwrap();
        for count in [0, 1, 31, 32, 1023, 1024, 1_100_000] {
            let numbers = Vec::from_iter(
                (0..count as u32).map(|index| index.wrapping_mul(2_654_435_761) >> 28),
            );
            let scan = Scan::new(&gpu, "numbers", count).unwrap();
            gpu.write(scan.numbers(), &numbers);
            gpu.submit(|encoder| scan.run(&gpu, encoder));
            let sums: Vec<u32> = gpu.read_start(scan.numbers(), count + 1).unwrap();
            assert_eq!(sums[0], 0);
            assert!(sums.windows(2).map(|pair| pair[1] - pair[0]).eq(numbers), "{count} numbers");
        }
    }
}
