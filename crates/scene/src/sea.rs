//! An ocean as it is shown. Shader side: `shaders/common/sea.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3, Vec4};
use inbetween_core::NodeId;
use inbetween_gpu::{Bound, Gpu, GpuError, Kernel, Table};

/// One ocean's surface at one time, in its node's own axes. It is the sum of three cascades, each a
/// repeating tile with its own band of wavelengths, the longest first.
#[derive(Clone, Debug)]
pub struct Sea {
    pub node: NodeId,
    /// Six layers with mip levels. First, for each cascade, how far the water has moved from its
    /// rest, and then foam, or for the last the pattern of bubbles. Then for each its slopes along X
    /// and Z, and their mean square.
    pub maps: wgpu::TextureView,
    /// For each cascade, the complex factor from X and Z to its maps, half a texel, and the texels
    /// in a metre.
    pub lattices: [Vec4; 3],
    /// About the mean height of the highest third of the waves, in metres.
    pub wave_height: f32,
    /// The side of its grid, in metres.
    pub extent: f32,
    /// Along each side of its grid.
    pub cells: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SeaPoint {
    pub position: Vec3,
    /// The share of the water that is white.
    pub foam: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Grid {
    lattices: [Vec4; 3],
    extent: f32,
    cells: u32,
    padding: [u32; 2],
}

impl Sea {
    /// Waits for the device and copies out its grid, in rows along X from the least Z.
    pub fn read(&self, gpu: &Gpu, placement: Affine3A) -> Result<Vec<SeaPoint>, GpuError> {
        let Self { lattices, extent, cells, .. } = *self;
        let count = (cells + 1).pow(2);
        let grid = gpu.uniform(&Grid { lattices, extent, cells, padding: [0; 2] })?;
        let (points, sampler) =
            (Table::new(gpu, "an ocean's grid", count as usize)?, gpu.tiling_sampler());
        let bound = [
            Bound::Uniform(&grid),
            Bound::Layers(&self.maps),
            Bound::Sampler(&sampler),
            Bound::Output(&points),
        ];
        let kernel = Kernel::new(inbetween_shaders::SEA_GRID, "survey");
        gpu.submit(|encoder| gpu.dispatch(encoder, kernel, &bound, count));
        let point = |entry: [u32; 4]| {
            let [x, y, z, foam] = entry.map(f32::from_bits);
            SeaPoint { position: placement.transform_point3(Vec3::new(x, y, z)), foam }
        };
        Ok(points.read(gpu)?.into_iter().take(count as usize).map(point).collect())
    }

    /// The cells of its grid, anticlockwise from above.
    pub fn quads(&self) -> impl Iterator<Item = [u32; 4]> + use<> {
        let (cells, side) = (self.cells, self.cells + 1);
        let corners = (0..cells * cells).map(move |cell| cell / cells * side + cell % cells);
        corners.map(move |first| [first, first + side, first + side + 1, first + 1])
    }
}
