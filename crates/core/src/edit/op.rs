//! The edits, as they are written. Their comments are the text of the JSON schema.

use std::{path::PathBuf, sync::Arc};

use bytes::Bytes;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Addition, Address, ConstraintSettings, DeformerSettings, Form, Joint, Preset, Reaching, Ref,
    Sampled, Scope, Side, Snippet, StripSettings, Value,
};
use crate::{
    Contact, Document, Easing, Extrapolation, Role, Route, Rule, Skinning, Tangent, ik::Limits,
};

/// One change to a glTF scene. Units are metres, seconds and radians.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "kebab-case", rename_all_fields = "kebab-case")]
pub enum Edit {
    /// Keys a property, or one component of it. It does not snap, and keeps the track's
    /// interpolation. A rotation is a quaternion [x, y, z, w], or three angles.
    SetKey {
        clip: Ref,
        #[serde(flatten)]
        address: Address,
        time: f32,
        value: Value,
    },
    /// Adds a key to each curve without changing its shape.
    InsertKey {
        #[serde(flatten)]
        scope: Scope,
        time: f32,
    },
    /// Adds whole keys, with their tangents.
    PasteKeys {
        clip: Ref,
        /// Where the earliest of them goes. Without it, they keep their own times.
        time: Option<f32>,
        tracks: Vec<Snippet>,
    },
    /// Moves keys. Any that they land on are replaced.
    MoveKeys {
        #[serde(flatten)]
        scope: Scope,
        /// Added to their times.
        #[serde(default)]
        time: f32,
        /// Added to their values.
        #[serde(default)]
        value: f32,
        /// Leaves the keys where they are, and moves copies.
        #[serde(default)]
        copy: bool,
    },
    /// Spreads keys out in time, or draws them together.
    ScaleKeys {
        #[serde(flatten)]
        scope: Scope,
        /// The time that stays where it is.
        #[serde(default)]
        about: f32,
        factor: f32,
        /// Puts them on the frames of this rate.
        snap: Option<f64>,
    },
    /// Deletes keys. A track that is left with none goes too.
    DeleteKeys {
        #[serde(flatten)]
        scope: Scope,
    },
    /// Chooses how keys' slopes are found, and whether their handles have lengths of their own.
    SetTangents {
        #[serde(flatten)]
        scope: Scope,
        tangent: Option<Tangent>,
        /// Without it, both.
        side: Option<Side>,
        weighted: Option<bool>,
    },
    /// Sets a handle by hand. Unless the key is broken, its other handle stays in line.
    SetHandle {
        #[serde(flatten)]
        scope: Scope,
        side: Side,
        /// Per second.
        slope: f32,
        /// How far it reaches toward the neighbouring key, from 0 to 1.
        weight: Option<f32>,
    },
    /// Shapes the move between each two picked neighbours, or from a lone key to the next.
    Ease {
        #[serde(flatten)]
        scope: Scope,
        easing: Easing,
    },
    /// Chooses what curves do outside their keys.
    SetExtrapolation {
        #[serde(flatten)]
        scope: Scope,
        before: Option<Extrapolation>,
        after: Option<Extrapolation>,
    },
    /// Mutes or locks tracks.
    SetTrack {
        #[serde(flatten)]
        scope: Scope,
        muted: Option<bool>,
        locked: Option<bool>,
    },
    /// Stores rotations another way, adding keys where the motion would otherwise change.
    ConvertRotation {
        #[serde(flatten)]
        scope: Scope,
        to: Form,
    },
    /// Takes needless turns and flips out of Euler curves. The keys' poses stay the same.
    EulerFilter {
        #[serde(flatten)]
        scope: Scope,
    },
    /// Keys each curve a share of the way from its previous key's value to its next one's.
    Breakdown {
        #[serde(flatten)]
        scope: Scope,
        time: f32,
        share: f32,
    },
    /// Multiplies how far keys are from their mean.
    Exaggerate {
        #[serde(flatten)]
        scope: Scope,
        factor: f32,
    },
    /// Moves each key halfway to the line between its neighbours, some times over.
    Smooth {
        #[serde(flatten)]
        scope: Scope,
        passes: u32,
    },
    /// Delays each level of nodes below one by so much more than the level above. A curve that
    /// loops over the whole clip still does.
    Overlap {
        clip: Ref,
        node: Ref,
        delay: f32,
    },
    /// Puts a linear key on every frame. For a whole clip, that takes in its warp, paths, stretch,
    /// strips and constraints.
    Bake {
        #[serde(flatten)]
        scope: Scope,
        /// Frames per second. Without it, the clip's own.
        rate: Option<f64>,
    },
    /// Replaces dense keys with few Bézier keys.
    Simplify {
        #[serde(flatten)]
        scope: Scope,
        /// No vertex may end up further than this from where it was, in metres.
        error: f32,
    },
    /// Gives a node a path to follow, or changes the one that it has.
    SetPath {
        clip: Ref,
        node: Ref,
        path: Route,
        /// When it sets out and when it arrives. A new path takes the whole clip without it.
        during: Option<[f32; 2]>,
        /// Whether it starts and stops gently, rather than keeping one speed.
        #[serde(default)]
        eased: bool,
    },
    /// Keys a pose, wherever it differs from what the clip shows at that time.
    PastePose {
        clip: Ref,
        time: f32,
        /// The nodes to copy. Without it, all.
        nodes: Option<Vec<Ref>>,
        /// The clip to take the pose from. Without it, the rest pose.
        from_clip: Option<Ref>,
        #[serde(default)]
        from_time: f32,
        /// Puts each node's pose, reflected, on its counterpart on the other side.
        #[serde(default)]
        mirror: bool,
    },
    /// Sets a property's rest value, which shows wherever no clip keys it.
    SetValue {
        #[serde(flatten)]
        address: Address,
        value: Value,
    },
    /// Gives a node a role in the simulations, with every setting at its default. The settings of
    /// any other role that it had go, with their keys.
    SetRole {
        node: Ref,
        /// Without it, none.
        role: Option<Role>,
    },
    /// Chooses what a node with a role refers to. What it leaves out stays, and null clears.
    SetLinks {
        node: Ref,
        /// The emitter whose deaths or impacts it follows, or the node whose meshes emit or collide.
        #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
        source: Option<Option<Ref>>,
        /// The node whose meshes each particle is a copy of.
        #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
        model: Option<Option<Ref>>,
        /// The clip that those copies play.
        #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
        clip: Option<Option<Ref>>,
        /// The node that a deformable's pins follow, or the body at a joint's other end.
        #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
        anchor: Option<Option<Ref>>,
    },
    /// Gives a node the role and the settings of a material. What falls brings a plane called
    /// "Ground", unless the scene has a collider.
    SetSubstance {
        node: Ref,
        substance: super::Substance,
    },
    /// Makes rigid bodies of a skeleton's bones, with capsules fitted to its skin and limited joints.
    /// It brings a plane called "Ground", unless the scene has a collider.
    MakeRagdoll {
        /// One of its joints, a mesh that is skinned to it, or a node above it.
        node: Ref,
        /// The time at which it takes over from the clip. Without it, 0.
        start: Option<f32>,
    },
    /// Cuts a node's mesh into shards below it, and makes it a rigid body that a blow breaks.
    Shatter {
        node: Ref,
        /// From 2 to 1,000. Without it, 24.
        pieces: Option<u32>,
        /// Another seed gives other cuts.
        seed: Option<u32>,
    },
    /// Says how firmly vertices of a deformable are held to where they would be with no simulation.
    SetPins {
        node: Ref,
        #[serde(default)]
        primitive: usize,
        /// Without them, all of the primitive's.
        vertices: Option<Vec<u32>>,
        /// For each vertex, from 0 for free to 1.
        pins: Vec<f32>,
    },
    /// Adds guide strands that are rooted on a mesh, follow it, and are simulated and drawn as hair.
    GrowHair {
        /// A mesh, or a joint of a skin.
        node: Ref,
        #[serde(flatten)]
        growth: super::Growth,
    },
    /// Chooses how surfaces are divided to solve for bounced light. What it leaves out stays.
    SetLighting {
        /// In metres. Zero leaves it to the scene.
        patch_size: Option<f32>,
        /// Whether patches are divided further where their neighbours disagree.
        adaptive: Option<bool>,
    },
    /// Adds a node.
    Add {
        kind: Addition,
        name: Option<String>,
        parent: Option<Ref>,
        position: Option<[f32; 3]>,
        /// Without it, the default scene.
        scene: Option<Ref>,
    },
    /// Adds a node with a new mesh, which is shaded flat.
    AddMesh {
        name: String,
        positions: Vec<[f32; 3]>,
        /// Places in "positions", anticlockwise from outside.
        triangles: Vec<[u32; 3]>,
        /// Without it, the default scene.
        scene: Option<Ref>,
    },
    /// Adds a ready-made simulation, force or collider. One that needs ground to land on brings a
    /// plane called "Ground", unless the scene has a collider that is not below an emitter.
    AddPreset {
        preset: Preset,
        name: Option<String>,
        parent: Option<Ref>,
        position: Option<[f32; 3]>,
        /// Without it, the default scene.
        scene: Option<Ref>,
    },
    /// Adds another file's scene, with its skins, materials and clips.
    Import {
        /// Relative to the script.
        file: PathBuf,
        scene: Option<Ref>,
        /// The file, which whoever applies the edit has read.
        #[serde(skip)]
        content: Option<Arc<Document>>,
    },
    /// Renames a node.
    Rename {
        node: Ref,
        name: String,
    },
    /// Copies nodes with what is below them, and their keys. The copies share meshes and materials.
    Duplicate {
        nodes: Vec<Ref>,
    },
    /// Deletes nodes with what is below them, and their keys.
    Delete {
        nodes: Vec<Ref>,
    },
    /// Gives a node another parent, or none, leaving it where it is in the rest pose.
    Reparent {
        node: Ref,
        parent: Option<Ref>,
    },
    /// Adds an empty clip, after the others.
    NewClip {
        name: Option<String>,
        rate: Option<f64>,
    },
    /// Renames a clip.
    RenameClip {
        clip: Ref,
        name: String,
    },
    /// Adds a copy of a clip, after the others.
    DuplicateClip {
        clip: Ref,
        name: Option<String>,
    },
    /// Keeps only a part of a clip, which then starts at zero.
    TrimClip {
        clip: Ref,
        from: f32,
        to: f32,
    },
    /// Makes a clip play backwards.
    ReverseClip {
        clip: Ref,
    },
    /// Deletes a clip.
    DeleteClip {
        clip: Ref,
    },
    /// Sets a clip's least length and its frames per second. Zero leaves either to the keys.
    SetClip {
        clip: Ref,
        length: Option<f32>,
        rate: Option<f64>,
    },
    /// Adds a marker, or renames the one at that time.
    SetMarker {
        clip: Ref,
        time: f32,
        name: String,
    },
    /// Deletes a marker.
    DeleteMarker {
        clip: Ref,
        time: f32,
    },
    /// Gives a clip a sound, or moves the one that it has.
    SetAudio {
        clip: Ref,
        /// WAV, FLAC, Ogg Vorbis or MP3, relative to the script. It is embedded.
        file: Option<PathBuf>,
        /// The clip's time when the sound starts.
        #[serde(default)]
        start: f32,
        /// The file, which whoever applies the edit has read.
        #[serde(skip)]
        content: Option<Bytes>,
    },
    /// Takes a clip's sound away.
    DeleteAudio {
        clip: Ref,
    },
    /// Replaces whole tracks with keys at shared times, joined by straight lines. Flags and choices
    /// jump from key to key.
    SetSamples {
        clip: Ref,
        times: Vec<f32>,
        tracks: Vec<Sampled>,
    },
    /// Adds a tree of nodes, in the order given. Those that are not markers become the joints of a skin.
    AddSkeleton {
        name: String,
        joints: Vec<Joint>,
        /// Without it, the default scene.
        scene: Option<Ref>,
    },
    /// Plays another clip as a part of this one. It gets the id after the clip's highest, from 1.
    AddStrip {
        clip: Ref,
        source: Ref,
        #[serde(flatten)]
        settings: StripSettings,
    },
    /// Changes a strip.
    SetStrip {
        clip: Ref,
        id: u32,
        #[serde(flatten)]
        settings: StripSettings,
    },
    /// Deletes a strip, with the keys of its influence.
    DeleteStrip {
        clip: Ref,
        id: u32,
    },
    /// Makes a node keep to a rule. It gets the id after the clip's highest, from 1.
    AddConstraint {
        clip: Ref,
        rule: Rule,
        node: Ref,
        #[serde(flatten)]
        settings: ConstraintSettings,
    },
    /// Changes a constraint.
    SetConstraint {
        clip: Ref,
        id: u32,
        #[serde(flatten)]
        settings: ConstraintSettings,
    },
    /// Deletes a constraint, with the keys of its influence.
    DeleteConstraint {
        clip: Ref,
        id: u32,
    },
    /// Replaces a clip's strips, constraints and warp with keys that give the same motion. If it has
    /// any of those, its paths and stretches go too.
    BakeLayers {
        clip: Ref,
    },
    /// Keys the joints that bring a node to a point, by inverse kinematics.
    Reach {
        clip: Ref,
        time: f32,
        #[serde(flatten)]
        goal: Reaching,
    },
    /// Adds a joint with no weights to every skin that has its parent.
    AddJoint {
        /// Without it, the joint starts a skeleton.
        parent: Option<Ref>,
        name: Option<String>,
        /// In the world, at rest.
        position: [f32; 3],
    },
    /// Moves a joint in the rest pose and in every clip, and leaves the meshes where they are.
    MoveJoint {
        node: Ref,
        /// In the world, at rest.
        position: [f32; 3],
        /// Whether the joints below it come along.
        #[serde(default)]
        children: bool,
    },
    /// Moves each joint's counterpart to its mirror image, or adds one there.
    MirrorJoints {
        nodes: Vec<Ref>,
        /// Whether those below them are mirrored too.
        #[serde(default)]
        below: bool,
    },
    /// The joint above it takes its weights and its children.
    DeleteJoint {
        node: Ref,
    },
    /// Skins meshes to joints as they all stand at rest. Every vertex starts on the first joint.
    Bind {
        nodes: Vec<Ref>,
        joints: Vec<Ref>,
    },
    /// Replaces the skin weights of vertices. A joint that the skin lacks is added to it.
    SetWeights {
        node: Ref,
        #[serde(default)]
        primitive: usize,
        /// Without them, all of the primitive's.
        vertices: Option<Vec<u32>>,
        joints: Vec<Ref>,
        /// For each vertex, pairs of a place in "joints" and a weight. They are scaled to sum to one.
        weights: Vec<Vec<(u16, f32)>>,
    },
    /// Says how far vertices go from linear skinning to dual quaternions.
    SetBlend {
        node: Ref,
        #[serde(default)]
        primitive: usize,
        /// Without them, all of the primitive's.
        vertices: Option<Vec<u32>>,
        /// For each vertex, from 0 for linear to 1.
        shares: Vec<f32>,
    },
    /// Gives a mesh one more blend shape, which moves nothing yet.
    AddShape {
        node: Ref,
        name: Option<String>,
    },
    /// Replaces what a blend shape adds to vertices, in the mesh's own space.
    SetShape {
        node: Ref,
        shape: Ref,
        #[serde(default)]
        primitive: usize,
        /// Without them, all of the primitive's.
        vertices: Option<Vec<u32>>,
        offsets: Vec<[f32; 3]>,
        /// What it adds to their normals. Without them, that stays as it is.
        normals: Option<Vec<[f32; 3]>>,
    },
    RenameShape {
        node: Ref,
        shape: Ref,
        name: String,
    },
    /// Its keys go with it.
    DeleteShape {
        node: Ref,
        shape: Ref,
    },
    /// Puts a lattice or a cage round a node's mesh, last on its side of the skinning. It gets the id
    /// after the node's highest, from 1.
    AddDeformer {
        node: Ref,
        #[serde(flatten)]
        settings: DeformerSettings,
    },
    /// Changes a deformer, or moves it in its stack.
    SetDeformer {
        node: Ref,
        id: u32,
        #[serde(flatten)]
        settings: DeformerSettings,
    },
    /// Deletes a deformer, with its keys.
    DeleteDeformer {
        node: Ref,
        id: u32,
    },
    /// Chooses how a node's mesh is skinned.
    SetSkinning {
        node: Ref,
        /// Without it, the painted blend where there is one, and else linear.
        method: Option<Skinning>,
    },
    /// Takes away all that deforms a node's mesh in a way that plain glTF cannot play: its deformers
    /// with their keys, its skinning method and its painted blend.
    ClearStack {
        node: Ref,
    },
    /// Says how far inverse kinematics may turn a joint.
    SetLimits {
        node: Ref,
        /// Without them, a knee or an elbow is a hinge, and other joints are free.
        limits: Option<Limits>,
    },
    /// Makes a morph target a corrective, whose weight is one in a pose of some joints, and zero at
    /// rest and in the poses of the node's other correctives with those joints.
    SetCorrective {
        node: Ref,
        shape: Ref,
        joints: Vec<Ref>,
        /// For each joint, its own rotation in that pose, as a quaternion [x, y, z, w].
        rotations: Vec<[f32; 4]>,
    },
    /// Makes a corrective a plain morph target again. The keys of its strength go.
    DeleteCorrective {
        node: Ref,
        shape: Ref,
    },
    /// Makes a clip end as it starts, moving the same way. A character goes on travelling.
    MakeLoop {
        clip: Ref,
        /// First trims it to the cycle whose ends are most alike.
        #[serde(default)]
        search: bool,
        /// The seconds on each side of the seam in which speeds are made to meet. Without it, 0.25.
        blend: Option<f32>,
    },
    /// Keeps a character on the spot where it starts, still swaying.
    RemoveRootMotion {
        clip: Ref,
    },
    /// Moves a character's travel over the ground to a node above it. The motion stays the same.
    ExtractRootMotion {
        clip: Ref,
        /// Without it, one called "Root Motion" is made.
        node: Option<Ref>,
    },
    /// Replaces the stretches of time for which a clip's feet or hands count as on the ground.
    SetContacts {
        clip: Ref,
        contacts: Vec<Contact<Ref>>,
    },
}

/// Tells a field that is null from one that is left out.
pub(super) fn given<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(
    field: D,
) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(field).map(Some)
}

impl Edit {
    /// The edit that gives a clip these contacts.
    pub fn set_contacts(clip: usize, contacts: &[Contact]) -> Self {
        let named = |&Contact { node, from, to }: &Contact| Contact { node: node.into(), from, to };
        Self::SetContacts { clip: clip.into(), contacts: contacts.iter().map(named).collect() }
    }

    /// Whether it may take long enough that a window should not wait for it.
    pub fn is_slow(&self) -> bool {
        matches!(
            self,
            Self::Simplify { .. }
                | Self::Bake { .. }
                | Self::BakeLayers { .. }
                | Self::ConvertRotation { .. }
        )
    }
}
