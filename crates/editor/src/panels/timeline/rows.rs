//! The key times of the playing clips, gathered by what they animate.

use std::collections::{BTreeMap, HashSet};

use inbetween_core::{Document, NodeId, Playing, Property, Shared, Track};

#[derive(Default)]
pub(super) struct Rows {
    pub(super) all: Shared<f32>,
    pub(super) each: Vec<Row>,
}

pub(super) struct Row {
    pub(super) label: String,
    pub(super) node: Option<NodeId>,
    pub(super) times: Shared<f32>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    /// Its place in the outliner, and the node.
    Node(usize, NodeId),
    Material(usize),
    Light(usize),
    Camera(usize),
}

impl Rows {
    pub(super) fn new(document: &Document, playing: Playing) -> Self {
        let mut place = vec![usize::MAX; document.nodes.len()];
        document
            .scene_nodes(document.default_scene)
            .enumerate()
            .for_each(|(index, node)| place[node] = index);
        let tracks = || playing.clips(document).iter().flat_map(|clip| &clip.tracks);
        let mut owned: BTreeMap<Owner, Vec<&Track>> = BTreeMap::new();
        for track in tracks() {
            let owner = match track.property {
                Property::Material(material, _) => Some(Owner::Material(material)),
                Property::Light(light, _) => Some(Owner::Light(light)),
                Property::Camera(camera, _) => Some(Owner::Camera(camera)),
                other => other.node().map(|node| Owner::Node(place[node], node)),
            };
            owner.into_iter().for_each(|owner| owned.entry(owner).or_default().push(track));
        }
        let row = |(owner, tracks): (Owner, Vec<&Track>)| {
            let (label, node) = match owner {
                Owner::Node(_, node) => (document.node_label(node), Some(node)),
                Owner::Material(material) => {
                    (format!("{} (material)", document.material_label(material)), None)
                }
                Owner::Light(light) => (format!("Light {light}"), None),
                Owner::Camera(camera) => (format!("Camera {camera}"), None),
            };
            Row { label, node, times: merged(tracks.into_iter()) }
        };
        Self { all: merged(tracks()), each: owned.into_iter().map(row).collect() }
    }
}

/// Tracks mostly share one list of times, which then needs no copy.
fn merged<'a>(tracks: impl Iterator<Item = &'a Track>) -> Shared<f32> {
    let mut seen = HashSet::new();
    let lists: Vec<_> = tracks
        .map(|track| &track.times)
        .filter(|times| seen.insert((times.as_ptr(), times.len())))
        .collect();
    if let [only] = lists[..] {
        return only.clone();
    }
    let mut times: Vec<f32> = lists.into_iter().flat_map(|times| times.iter().copied()).collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    times.into()
}
