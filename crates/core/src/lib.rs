//! The document, and everything that follows from a document and a time without a GPU.
//!
//! Units are metres, seconds and radians, with Y up and right-handed axes, as in glTF.

mod bounds;
mod clip;
mod deform;
mod document;
mod frame_rate;
mod interpolate;
mod material;
mod mesh;
mod part;
mod player;
mod pose;
mod property;
mod shared;
mod slerp;
mod transform;

pub use bounds::{Aabb, Reach};
pub use clip::{Clip, Interpolation, Track};
pub use deform::{Deformer, Skinning, enclosed_volume, split_rotation};
pub use document::{Camera, Document, Lens, Light, LightKind, Node, Scene, Skin};
pub use frame_rate::FrameRate;
pub use material::{AlphaMode, Image, Material, Sampler, Shading, Slot, Texture, TextureUse, Wrap};
pub use mesh::{Influences, Mesh, MorphTarget, Primitive, Topology};
pub use part::Part;
pub use pose::{Moment, Playing, Pose, Poser};
pub use property::{CameraField, LightField, MaterialField, Property};
pub use shared::Shared;
pub use transform::Transform;

/// A node's place in [`Document::nodes`], which is its index in the file.
pub type NodeId = usize;
