//! Writing the differences between nodes' roles and what their JSON says.

use inbetween_core::{Actor, Role};
use serde_json::{Map, Value};

use super::{Draft, reach, references::List, remove, remove_extension};
use crate::gltf::{
    actors,
    notices::Notices,
    project::{NAME, is_newer},
};

/// Makes a node whose JSON says `said` say `actor`, with clips as indices of animations.
pub(in crate::gltf) fn patch_actor(node: &mut Value, said: Option<&Actor>, actor: Option<&Actor>) {
    if said == actor {
        return;
    }
    let own = reach(node, ["extensions", NAME]);
    let said = said.filter(|said| actor.is_some_and(|actor| actor.role() == said.role()));
    for role in Role::ALL.into_iter().filter(|_| said.is_none()) {
        remove(own, role.name());
    }
    let Some(actor) = actor else {
        if own.as_object().is_some_and(Map::is_empty) {
            remove_extension(node, NAME);
        }
        return;
    };
    let json = reach(own, [actor.role().name()]);
    let mut members = json.as_object().cloned().unwrap_or_default();
    actors::patch(&mut members, said.unwrap_or(&Actor::new(actor.role())), actor);
    *json = members.into();
}

impl Draft<'_> {
    /// `animations` has the index that each clip was written at.
    pub(super) fn patch_actors(&mut self, animations: &[usize]) {
        let nodes = &self.document.nodes;
        if is_newer(&self.source.json) {
            if nodes.iter().any(|node| node.actor.is_some()) {
                self.note("the file is from a later release, so your own emitters, forces and other simulations are not saved".into());
            }
            return;
        }
        let said = actors::read(&self.json, &mut Notices::default());
        let mut mended = said.clone();
        let clip_of = |index| animations.iter().position(|&it| it == index);
        actors::mend(&self.json, &mut mended, clip_of, &mut Notices::default());
        if mended.iter().eq(nodes.iter().map(|node| &node.actor)) {
            return;
        }
        for ((json, said), node) in self.items_mut(List::Nodes).iter_mut().zip(said).zip(nodes) {
            let mut actor = node.actor.clone();
            actor.iter_mut().for_each(|it| it.clip = it.clip.map(|clip| animations[clip]));
            patch_actor(json, said.as_deref(), actor.as_deref());
        }
    }
}
