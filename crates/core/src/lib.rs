//! The document, and everything that follows from a document and a time without a GPU.
//!
//! Units are metres, seconds and radians, with Y up and right-handed axes, as in glTF.

mod actor;
mod body;
mod bounds;
pub mod bvh;
pub mod cholesky;
mod clip;
mod constraint;
mod corrective;
mod curve;
mod deform;
mod document;
pub mod edit;
mod footage;
mod frame_rate;
mod hinge;
pub mod ik;
mod interpolate;
mod layered;
mod material;
mod mesh;
mod mirror;
mod mix;
mod motion;
mod naming;
mod offsets;
mod part;
mod player;
mod pose;
mod progress;
mod property;
mod ray;
pub mod rigid;
mod rotation;
mod shared;
mod slerp;
mod spline;
mod stack;
mod standard;
mod track;
mod transform;

pub use actor::*;
pub use body::{Body, Model};
pub use bounds::{Aabb, Reach};
pub use clip::{Audio, Clip, Contact, Marker};
pub use constraint::{Constraint, Rule};
pub use corrective::Corrective;
pub use curve::{
    Curve, Easing, Extrapolation, IN, Key, Lane, OUT, StoredCurve, Tangent, same_time,
};
pub use deform::{Deformer, Skinning, closed_volume, enclosed_volume, split_rotation};
pub use document::{
    Birth, Camera, Counts, Document, Kind, Lens, Light, LightKind, Lighting, Node, Scene, Skin,
    Source,
};
pub use footage::{CalibratedCamera, Footage, Sighting};
pub use frame_rate::FrameRate;
pub use hinge::Hinge;
pub use material::{AlphaMode, Image, Material, Sampler, Shading, Slot, Texture, TextureUse, Wrap};
pub use mesh::{Influences, Mesh, MorphTarget, Primitive, Topology};
pub use mirror::Mirror;
pub use mix::{Blend, RootMotion, Strip};
pub use motion::{Motion, TrackIndex};
pub use naming::Owner;
pub use offsets::Offsets;
pub use part::Part;
pub use pose::{Moment, Playing, Pose, Poser, USUAL_LENGTH};
pub use progress::Progress;
pub use property::{CameraField, LightField, MaterialField, Property};
pub use ray::{foot_on_triangle, meet_triangle};
pub use rotation::RotationOrder;
pub use shared::Shared;
pub use spline::{Route, Spline};
pub use stack::{Basis, DriverAxis, Ffd, Knob, Lattice, Stack};
pub use standard::{Standard, driven_by, standard_channels};
pub use track::{Curves, Interpolation, Keys, Samples, Track};
pub use transform::Transform;

/// A node's place in [`Document::nodes`], which is its index in the file.
pub type NodeId = usize;

/// For leaving a field out of JSON.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
