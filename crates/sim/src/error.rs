//! Why a simulation stopped.

use inbetween_gpu::GpuError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum SimError {
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error("\"{node}\" cannot be simulated at {time:.2} s: {cause}")]
    Refused { node: String, time: f64, cause: String },
}
