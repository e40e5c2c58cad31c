//! Dropping what edits have left unused. What was unused before them is not ours to drop.

use serde_json::{Value, json};

use super::{
    Draft, reach,
    references::{self, Each, List},
    remove_extension, set_list,
};
use crate::gltf::json::Json;

/// What stands in an accessor's or a view's place until a later save has a use for it.
fn vacancy(list: List) -> Option<Value> {
    match list {
        List::Accessors => {
            Some(json!({"name": "unused", "componentType": 5126, "count": 1, "type": "SCALAR"}))
        }
        List::Views => Some(json!({"name": "unused", "buffer": 0, "byteLength": 1})),
        _ => None,
    }
}

impl Draft<'_> {
    /// `before` counts the references that there were to each object before it was patched.
    pub(super) fn sweep(&mut self, before: &Each<Vec<usize>>) {
        if self.json == self.source.json {
            return;
        }
        let dead = self.find_dead(before);
        self.cut_out(&dead[List::Views as usize]);
        let places = List::ALL.map(|list| self.close_up(list, &dead[list as usize]));
        references::each(&mut self.json, &mut |list, index| {
            places[list as usize].get(index).copied().unwrap_or(index)
        });
    }

    fn own_count(&self, list: List) -> usize {
        list.in_file(&self.source.json).len()
    }

    fn find_dead(&mut self, before: &Each<Vec<usize>>) -> Each<Vec<bool>> {
        let document = self.document;
        let mut counts = references::census(&mut self.json);
        let mut dead = List::ALL.map(|list| vec![false; self.items(list).len()]);
        // Each list refers only into later ones, but for skins and nodes, whose fate is known.
        for list in List::ALL {
            let own = self.own_count(list);
            for (index, dead) in dead[list as usize].iter_mut().enumerate() {
                let unused = counts[list as usize][index] == 0;
                let abandoned = unused && (index >= own || before[list as usize][index] > 0);
                let may_be_known = self.keeps_indices && index < own;
                *dead = match list {
                    List::Nodes => document.nodes[index].deleted,
                    List::Skins
                        if document.skins[index]
                            .joints
                            .iter()
                            .any(|&joint| document.nodes[joint].deleted) =>
                    {
                        true
                    }
                    // A skeleton with no mesh is a skin that nothing refers to.
                    List::Skins
                        if before[list as usize].get(index).is_none_or(|&uses| uses == 0) =>
                    {
                        false
                    }
                    List::Accessors | List::Views => {
                        abandoned
                            || (unused && Some(&self.items(list)[index]) == vacancy(list).as_ref())
                    }
                    _ => abandoned && !may_be_known,
                };
                if *dead {
                    references::each_in(
                        list.path(),
                        &mut self.items(list)[index].clone(),
                        &mut |list, index| {
                            counts[list as usize]
                                .get_mut(index)
                                .into_iter()
                                .for_each(|count| *count -= 1);
                            index
                        },
                    );
                }
            }
        }
        dead
    }

    /// Takes the dead out of a list, and returns where each of its objects went.
    fn close_up(&mut self, list: List, dead: &[bool]) -> Vec<usize> {
        let mut places: Vec<usize> = (0..dead.len()).collect();
        if !dead.contains(&true) {
            return places;
        }
        let (own, mut items) = (self.own_count(list), std::mem::take(self.items_mut(list)));
        // New arrays take the places of those that they replace, so that no other's index changes.
        let mut newcomers = (own..dead.len()).filter(|&index| !dead[index]);
        let mut order = Vec::new();
        for index in 0..own {
            let heir = if dead[index] {
                vacancy(list).and_then(|_| newcomers.next())
            } else {
                Some(index)
            };
            if heir.is_none() && self.keeps_indices {
                items[index] = match list {
                    List::Skins => json!({"joints": [items[index]["joints"][0]]}),
                    _ => vacancy(list).unwrap_or(json!({})),
                };
            }
            order.extend(heir.or(self.keeps_indices.then_some(index)));
        }
        order.extend(newcomers);
        while vacancy(list).is_some() && order.last().is_some_and(|&last| dead[last]) {
            order.pop();
        }
        order.iter().enumerate().for_each(|(place, &index)| places[index] = place);
        if list == List::Buffers {
            self.buffers = order.iter().map(|&index| self.buffers[index].take()).collect();
            self.own_buffers = order.iter().filter(|&&index| index < own).count();
        }
        let items = order.into_iter().map(|index| items[index].take()).collect();
        if list != List::Lights {
            set_list(&mut self.json, list.path(), items);
        } else if items.is_empty() {
            remove_extension(&mut self.json, "KHR_lights_punctual");
            for key in ["extensionsUsed", "extensionsRequired"] {
                let mut names = self.json.list(key).unwrap_or_default().to_vec();
                names.retain(|name| name != "KHR_lights_punctual");
                set_list(&mut self.json, key, names);
            }
        } else {
            *reach(&mut self.json, list.path().split('/')) = items.into();
        }
        places
    }
}
