//! A cube map on the CPU, with its faces in WebGPU's order and orientation.

use glam::{Vec2, Vec3};

#[derive(Clone)]
pub(super) struct Cube {
    pub(super) side: usize,
    pub(super) texels: Vec<Vec3>,
}

impl Cube {
    pub(super) fn from_fn(side: usize, radiance: impl Fn(Vec3) -> Vec3) -> Self {
        let mut cube = Self { side, texels: Vec::new() };
        cube.texels = (0..6 * side * side).map(|index| radiance(cube.direction(index))).collect();
        cube
    }

    /// A texel's centre, on the cube from -1 to 1.
    fn point(&self, index: usize) -> Vec3 {
        let across = |step: usize| (2 * (step % self.side) + 1) as f32 / self.side as f32 - 1.0;
        let (u, v) = (across(index), across(index / self.side));
        match index / (self.side * self.side) {
            0 => Vec3::new(1.0, -v, -u),
            1 => Vec3::new(-1.0, -v, u),
            2 => Vec3::new(u, 1.0, v),
            3 => Vec3::new(u, -1.0, -v),
            4 => Vec3::new(u, -v, 1.0),
            _ => Vec3::new(-u, -v, -1.0),
        }
    }

    pub(super) fn direction(&self, index: usize) -> Vec3 {
        self.point(index).normalize()
    }

    pub(super) fn solid_angle(&self, index: usize) -> f32 {
        4.0 / (self.side * self.side) as f32 / self.point(index).length().powi(3)
    }

    pub(super) fn sample(&self, direction: Vec3) -> Vec3 {
        let (Vec3 { x, y, z }, size) = (direction, direction.abs());
        let (face, at) = match size.max_position() {
            0 => (usize::from(x < 0.0), Vec2::new(-z * x.signum(), -y)),
            1 => (2 + usize::from(y < 0.0), Vec2::new(x, z * y.signum())),
            _ => (4 + usize::from(z < 0.0), Vec2::new(x * z.signum(), -y)),
        };
        let within = |step: isize| step.clamp(0, self.side as isize - 1) as usize;
        let at = (at / size.max_element() + 1.0) * (self.side as f32 / 2.0);
        bilinear(at, |x, y| self.texels[(face * self.side + within(y)) * self.side + within(x)])
    }

    pub(super) fn halved(&self) -> Self {
        let rows = self.texels.chunks(2 * self.side).map(|pair| pair.split_at(self.side));
        let squares = rows.flat_map(|(upper, lower)| upper.chunks(2).zip(lower.chunks(2)));
        Self {
            side: self.side / 2,
            texels: squares.map(|(a, b)| (a[0] + a[1] + b[0] + b[1]) / 4.0).collect(),
        }
    }
}

/// `at` is in texels from the picture's corner, and not negative.
pub(super) fn bilinear(at: Vec2, texel: impl Fn(isize, isize) -> Vec3) -> Vec3 {
    let (x, y) = ((at.x + 0.5) as isize, (at.y + 0.5) as isize);
    let share = at + 0.5 - Vec2::new(x as f32, y as f32);
    texel(x - 1, y - 1)
        .lerp(texel(x, y - 1), share.x)
        .lerp(texel(x - 1, y).lerp(texel(x, y), share.x), share.y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sampling_a_texel_s_direction_gives_that_texel() {
        let cube = Cube::from_fn(8, |direction| direction);
        assert!(
            cube.texels
                .iter()
                .all(|&direction| cube.sample(direction).abs_diff_eq(direction, 1e-5))
        );
    }
}
