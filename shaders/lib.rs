//! All of inbetween's WGSL. A module is its own file after the shared files that it imports.

/// The source of one shader module.
#[derive(Clone, Copy, Debug)]
pub struct Shader {
    pub name: &'static str,
    pub source: &'static str,
}

macro_rules! shaders {
    ($($constant:ident: $file:literal imports [$($import:literal),*];)*) => {
        $(pub const $constant: Shader = Shader {
            name: $file,
            source: concat!($(include_str!($import),)* include_str!($file)),
        };)*
    };
}

shaders! {
    DEFORM: "scene/deform.wgsl" imports [
        "common/direction.wgsl", "common/table.wgsl", "common/affine.wgsl"
    ];
    MESH: "render/mesh.wgsl" imports [
        "common/direction.wgsl", "common/affine.wgsl", "render/view.wgsl", "render/tone.wgsl",
        "render/lighting.wgsl", "render/brdf.wgsl", "render/material.wgsl", "render/placed.wgsl"
    ];
    BACKDROP: "render/backdrop.wgsl" imports [
        "render/screen.wgsl", "render/view.wgsl", "render/tone.wgsl", "render/lighting.wgsl"
    ];
    OVERLAY: "render/overlay.wgsl" imports [
        "common/direction.wgsl", "common/affine.wgsl", "render/view.wgsl", "render/placed.wgsl"
    ];
    FILTER: "render/filter.wgsl" imports ["render/screen.wgsl", "render/view.wgsl"];
}
