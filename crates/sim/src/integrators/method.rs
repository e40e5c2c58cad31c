//! The five methods, and the steps at which each is stable.

use glam::{DVec2, Vec3};

/// In the order of `shaders/sim/integrators.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    ExplicitEuler,
    SymplecticEuler,
    Verlet,
    Rk4,
    ImplicitEuler,
}

impl Method {
    pub const ALL: [Self; 5] =
        [Self::ExplicitEuler, Self::SymplecticEuler, Self::Verlet, Self::Rk4, Self::ImplicitEuler];

    /// In output.
    pub fn name(self) -> &'static str {
        ["explicit-euler", "symplectic-euler", "verlet", "rk4", "implicit-euler"][self as usize]
    }

    pub fn label(self) -> &'static str {
        ["Explicit Euler", "Symplectic Euler", "Verlet", "RK4", "Implicit Euler"][self as usize]
    }

    /// Linear RGB.
    pub fn color(self) -> Vec3 {
        const COLORS: [[f32; 3]; 5] = [
            [0.90, 0.10, 0.07],
            [0.95, 0.55, 0.03],
            [0.08, 0.62, 0.20],
            [0.07, 0.36, 0.95],
            [0.62, 0.22, 0.85],
        ];
        COLORS[self as usize].into()
    }

    /// The step h from which the method makes x'' = -k x - c x' grow, and the bound that says so.
    /// Hairer and Wanner, "Solving Ordinary Differential Equations II", 1996, section IV.2.
    pub(super) fn bound(self, k: f64, c: f64) -> Option<(f64, &'static str)> {
        // The eigenvalue that is the greater in size.
        let excess = c * c / 4.0 - k;
        let rate = DVec2::new(-c / 2.0 - excess.max(0.0).sqrt(), (-excess).max(0.0).sqrt());
        Some(match self {
            Self::ExplicitEuler => (-2.0 * rate.x / rate.length_squared(), "|1 + hλ| ≤ 1"),
            Self::SymplecticEuler if c > 0.0 => {
                (4.0 / (c + (c * c + 4.0 * k).sqrt()), "h²k + 2hc < 4")
            }
            Self::SymplecticEuler | Self::Verlet => (2.0 / k.sqrt(), "hω < 2"),
            Self::Rk4 => {
                let reach = runge_kutta_reach(rate.normalize());
                (reach / rate.length(), if c > 0.0 { "|R(hλ)| ≤ 1" } else { "hω < 2.83" })
            }
            Self::ImplicitEuler => return None,
        })
    }
}

/// How far RK4's stability region reaches in a direction of the left half-plane.
fn runge_kutta_reach(direction: DVec2) -> f64 {
    let grows = |z: DVec2| {
        let horner = |sum: DVec2, order: f64| DVec2::X + (z / order).rotate(sum);
        [4.0, 3.0, 2.0, 1.0].into_iter().fold(DVec2::X, horner).length() > 1.0
    };
    let (mut inside, mut outside) = (2.0, 3.0);
    for _ in 0..40 {
        let middle = f64::midpoint(inside, outside);
        *if grows(direction * middle) { &mut outside } else { &mut inside } = middle;
    }
    inside
}
