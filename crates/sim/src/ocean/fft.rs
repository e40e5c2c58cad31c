//! Inverse Fourier transforms of square planes. Shader side: `shaders/sim/ocean_fft.wgsl`.

use inbetween_gpu::{Bound, Gpu, GpuError, Kernel, Table};
use inbetween_shaders::OCEAN_FFT;

/// Transforms the first table in place, by way of the second. Its planes have sides of 64 or more.
pub(super) fn transform(
    gpu: &Gpu,
    encoder: &mut wgpu::CommandEncoder,
    mut tables: [&Table; 2],
    side_bits: u32,
    planes: u32,
) -> Result<(), GpuError> {
    // The two axes take as many passes each, so the last pass writes the first table.
    for stride in [0, side_bits] {
        for span in (0..side_bits).step_by(2) {
            let radix_bits = (side_bits - span).min(2);
            let sweep = gpu.uniform(&[side_bits, stride, span])?;
            gpu.dispatch(
                encoder,
                Kernel {
                    constants: &[("RADIX_BITS", radix_bits)],
                    ..Kernel::new(OCEAN_FFT, "butterflies")
                },
                &[Bound::Uniform(&sweep), Bound::Table(tables[0]), Bound::Output(tables[1])],
                planes << (2 * side_bits - radix_bits),
            );
            tables.reverse();
        }
    }
    Ok(())
}
