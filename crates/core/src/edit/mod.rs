//! Every change to a document is an [`Edit`]: a value that can be written down, checked, applied
//! and taken back.
//!
//! An edit is carried out as a list of exchanges, each of which swaps a part of the document with a
//! part that it holds. Swapping again undoes it exactly, and costs only what was changed.

mod actors;
mod address;
mod capture;
mod change;
mod clips;
mod constraints;
mod convert;
mod correctives;
mod cycles;
mod deformers;
mod hair;
mod import;
mod joints;
mod keying;
mod nodes;
mod op;
mod operands;
mod presets;
mod ragdoll;
mod retime;
mod selection;
mod shapes;
mod shatter;
mod simplify;
mod skins;
mod strips;
mod tangents;
mod targets;
mod tools;
mod triangles;
mod trim;
mod values;
mod vertices;

use self::change::{Change, Draft};
pub use self::{
    address::{Address, Pick, Ref, Scope},
    capture::{Joint, Sampled},
    change::Stale,
    constraints::{ConstraintSettings, Reaching},
    deformers::DeformerSettings,
    hair::Growth,
    op::Edit,
    operands::{Form, Side, Snippet, Value},
    presets::{Preset, Substance},
    selection::{Channel, Runs, Selection},
    shapes::Addition,
    shatter::shards,
    strips::StripSettings,
    vertices::Touched,
};
use crate::{Document, NodeId};

/// Why an edit was refused. The document is as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Refusal {
    /// Which of the edits it was.
    pub edit: usize,
    pub cause: String,
}

type Outcome<T = ()> = Result<T, String>;

/// No key may be later than this many seconds, where a float can no longer tell frames apart.
pub(crate) const LATEST: f32 = 100_000.0;

/// Edits that have been carried out, as one step that can be undone and redone.
#[derive(Debug, Default)]
pub struct Applied {
    changes: Vec<Change>,
    /// Where the keys now are that were moved or made by the last edit to do either.
    pub selection: Option<Selection>,
    /// The topmost of the nodes that were made.
    pub created: Vec<NodeId>,
}

impl Document {
    /// Applies all of the edits or none, and adds what they changed to `stale`.
    pub fn apply(&mut self, edits: &[Edit], stale: &mut Stale) -> Result<Applied, Refusal> {
        let mut applied = Applied::default();
        applied.amend(self, edits, stale).map(|()| applied)
    }
}

impl Applied {
    /// Whether the document is as it was before.
    pub fn is_empty(&self) -> bool {
        self.changes.iter().all(Change::only_unpacks)
    }

    /// Undoes the step, or if it has been undone, redoes it.
    pub fn toggle(&mut self, document: &mut Document, stale: &mut Stale) {
        self.changes.reverse();
        self.changes.iter_mut().for_each(|change| change.swap(document, stale));
    }

    /// Applies other edits in place of these, as each frame of a drag does. Tracks that were turned
    /// into curves stay so, which is why a drag costs no more in a long clip than in a short one.
    /// Poses that are sampled from them may differ in the last digit. If the edits are refused, the
    /// step is left empty.
    pub fn amend(
        &mut self,
        document: &mut Document,
        edits: &[Edit],
        stale: &mut Stale,
    ) -> Result<(), Refusal> {
        let sound =
            self.changes.iter().position(Change::moves_tracks).unwrap_or(self.changes.len());
        let mut changes = Vec::new();
        for (place, mut change) in self.changes.drain(..).enumerate().rev() {
            if place < sound && change.only_unpacks() {
                changes.push(change);
            } else {
                change.swap(document, stale);
            }
        }
        *self = Self::default();
        let mut draft = Draft { document, stale, step: Self { changes, ..Self::default() } };
        for (index, edit) in edits.iter().enumerate() {
            let earlier = draft.step.selection.take();
            let outcome = draft.run(edit);
            draft.step.selection = draft.step.selection.take().or(earlier);
            if let Err(cause) = outcome {
                draft.step.toggle(draft.document, draft.stale);
                return Err(Refusal { edit: index, cause });
            }
        }
        *self = draft.step;
        Ok(())
    }
}

impl Draft<'_> {
    fn run(&mut self, edit: &Edit) -> Outcome {
        use Edit::*;
        match edit {
            SetKey { clip, address, time, value } => self.set_key(clip, address, *time, value),
            InsertKey { scope, time } => self.insert_key(scope, *time),
            PasteKeys { clip, time, tracks } => self.paste_keys(clip, *time, tracks),
            MoveKeys { scope, time, value, copy } => self.move_keys(scope, *time, *value, *copy),
            ScaleKeys { scope, about, factor, snap } => {
                self.scale_keys(scope, *about, *factor, *snap)
            }
            DeleteKeys { scope } => self.delete_keys(scope),
            SetTangents { scope, tangent, side, weighted } => {
                self.set_tangents(scope, *tangent, *side, *weighted)
            }
            SetHandle { scope, side, slope, weight } => {
                self.set_handle(scope, *side, *slope, *weight)
            }
            Ease { scope, easing } => self.ease(scope, *easing),
            SetExtrapolation { scope, before, after } => {
                self.set_extrapolation(scope, [*before, *after])
            }
            SetTrack { scope, muted, locked } => self.set_track(scope, *muted, *locked),
            ConvertRotation { scope, to } => self.convert_rotation(scope, *to),
            EulerFilter { scope } => self.euler_filter(scope),
            Breakdown { scope, time, share } => self.breakdown(scope, *time, *share),
            Exaggerate { scope, factor } => self.exaggerate(scope, *factor),
            Smooth { scope, passes } => self.smooth(scope, *passes),
            Overlap { clip, node, delay } => self.overlap(clip, node, *delay),
            Bake { scope, rate } => self.bake(scope, *rate),
            Simplify { scope, error } => self.simplify(scope, *error),
            SetPath { clip, node, path, during, eased } => {
                self.set_path(clip, node, path, *during, *eased)
            }
            PastePose { clip, time, nodes, from_clip, from_time, mirror } => self.paste_pose(
                clip,
                *time,
                nodes.as_deref(),
                (from_clip.as_ref(), *from_time),
                *mirror,
            ),
            SetValue { address, value } => self.set_value(address, value),
            SetRole { node, role } => self.set_role(node, *role),
            SetLinks { node, source, model, clip, anchor } => {
                self.set_links(node, [source, model, clip, anchor])
            }
            SetSubstance { node, substance } => self.set_substance(node, *substance),
            MakeRagdoll { node, start } => self.make_ragdoll(node, start.unwrap_or(0.0)),
            Shatter { node, pieces, seed } => {
                self.shatter(node, pieces.unwrap_or(24), seed.unwrap_or(0))
            }
            SetPins { node, primitive, vertices, pins } => {
                self.set_pins((node, *primitive, vertices.as_deref()), pins)
            }
            GrowHair { node, growth } => self.grow_hair(node, growth),
            SetLighting { patch_size, adaptive } => self.set_lighting(*patch_size, *adaptive),
            Add { kind, name, parent, position, scene } => {
                self.add(*kind, name.as_deref(), parent.as_ref(), *position, scene.as_ref())
            }
            AddMesh { name, positions, triangles, scene } => {
                self.add_mesh(name, (positions, triangles), scene.as_ref())
            }
            AddPreset { preset, name, parent, position, scene } => self.add_preset(
                *preset,
                name.as_deref(),
                parent.as_ref(),
                *position,
                scene.as_ref(),
            ),
            Import { content, scene, .. } => self.import(content.as_deref(), scene.as_ref()),
            Rename { node, name } => self.rename(node, name),
            Duplicate { nodes } => self.duplicate(nodes),
            Delete { nodes } => self.delete(nodes),
            Reparent { node, parent } => self.reparent(node, parent.as_ref()),
            NewClip { name, rate } => self.new_clip(name.as_deref(), *rate),
            RenameClip { clip, name } => self.rename_clip(clip, name),
            DuplicateClip { clip, name } => self.duplicate_clip(clip, name.as_deref()),
            TrimClip { clip, from, to } => self.trim_clip(clip, [*from, *to]),
            ReverseClip { clip } => self.reverse_clip(clip),
            DeleteClip { clip } => self.delete_clip(clip),
            SetClip { clip, length, rate } => self.set_clip(clip, *length, *rate),
            SetMarker { clip, time, name } => self.set_marker(clip, *time, Some(name)),
            DeleteMarker { clip, time } => self.set_marker(clip, *time, None),
            SetAudio { clip, file, start, content } => {
                self.set_audio(clip, file.as_deref(), content.as_ref(), *start)
            }
            DeleteAudio { clip } => self.delete_audio(clip),
            SetSamples { clip, times, tracks } => self.set_samples(clip, times, tracks),
            AddSkeleton { name, joints, scene } => self.add_skeleton(name, joints, scene.as_ref()),
            AddJoint { parent, name, position } => {
                self.add_joint(parent.as_ref(), name.as_deref(), *position)
            }
            MoveJoint { node, position, children } => self.move_joint(node, *position, *children),
            MirrorJoints { nodes, below } => self.mirror_joints(nodes, *below),
            DeleteJoint { node } => self.delete_joint(node),
            Bind { nodes, joints } => self.bind(nodes, joints),
            SetWeights { node, primitive, vertices, joints, weights } => {
                self.set_weights((node, *primitive, vertices.as_deref()), joints, weights)
            }
            SetBlend { node, primitive, vertices, shares } => {
                self.set_blend((node, *primitive, vertices.as_deref()), shares)
            }
            AddShape { node, name } => self.add_shape(node, name.as_deref()),
            RenameShape { node, shape, name } => self.rename_shape(node, shape, name),
            DeleteShape { node, shape } => self.delete_shape(node, shape),
            SetShape { node, shape, primitive, vertices, offsets, normals } => self.set_shape(
                (node, *primitive, vertices.as_deref()),
                shape,
                offsets,
                normals.as_deref(),
            ),
            SetCorrective { node, shape, joints, rotations } => {
                self.set_corrective((node, shape), joints, rotations)
            }
            DeleteCorrective { node, shape } => self.delete_corrective(node, shape),
            AddStrip { clip, source, settings } => self.add_strip(clip, source, settings),
            SetStrip { clip, id, settings } => self.set_strip(clip, *id, settings),
            DeleteStrip { clip, id } => self.delete_layer(clip, "strip", *id),
            AddConstraint { clip, rule, node, settings } => {
                self.add_constraint(clip, *rule, node, settings)
            }
            SetConstraint { clip, id, settings } => self.set_constraint(clip, *id, settings),
            DeleteConstraint { clip, id } => self.delete_layer(clip, "constraint", *id),
            BakeLayers { clip } => {
                let is_warped = self.document.clips[clip.clip(self.document)?].warp().is_some();
                self.bake_layers(clip, is_warped)
            }
            Reach { clip, time, goal } => self.reach(clip, *time, goal),
            AddDeformer { node, settings } => self.add_deformer(node, settings),
            SetDeformer { node, id, settings } => self.set_deformer(node, *id, settings),
            DeleteDeformer { node, id } => self.delete_deformer(node, *id),
            SetSkinning { node, method } => self.set_skinning(node, *method),
            ClearStack { node } => self.clear_stack(node),
            SetLimits { node, limits } => self.set_limits(node, *limits),
            MakeLoop { clip, search, blend } => self.make_loop(clip, *search, *blend),
            RemoveRootMotion { clip } => self.take_root_motion(clip, None),
            ExtractRootMotion { clip, node } => self.take_root_motion(clip, Some(node.as_ref())),
            SetContacts { clip, contacts } => self.set_contacts(clip, contacts),
        }
    }
}

/// Checks an argument.
pub(crate) fn within<T: PartialOrd + std::fmt::Display>(
    name: &str,
    value: T,
    [least, most]: [T; 2],
) -> Outcome<T> {
    if least <= value && value <= most {
        return Ok(value);
    }
    Err(format!("\"{name}\" is {value}, but must be from {least} to {most}"))
}

fn key_time(time: f32) -> Outcome<f32> {
    within("time", time, [0.0, LATEST])
}

/// A name that no other has: the same, or with the lowest number after it that will do.
fn unique_name<'a>(wanted: &str, others: impl Iterator<Item = &'a str>) -> String {
    let taken: std::collections::HashSet<&str> = others.collect();
    let numbered = wanted.rsplit_once(' ').filter(|(_, number)| number.parse::<u32>().is_ok());
    let stem = numbered.map_or(wanted, |(stem, _)| stem);
    let mut names =
        std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{stem} {number}")));
    names.find(|name| name.is_empty() || !taken.contains(name.as_str())).unwrap_or_default()
}
