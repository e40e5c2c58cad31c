//! IK, constraints and the mixer, held against geometry and the laws that they promise.

mod constraints;
mod cycles;
mod figure;
mod ik;
mod mixing;
