//! Telling which joints of an arm or a leg are which.

use inbetween_core::NodeId;

use super::{JointMap, Paired, Role, best, bones::Bones};

/// Two chains that mirror each other, from the children of one node down.
#[derive(Clone)]
pub(super) struct Pair {
    pub(super) fork: NodeId,
    pub(super) chains: [Vec<NodeId>; 2],
}

impl Bones<'_> {
    fn length(&self, chain: &[NodeId]) -> f32 {
        chain.windows(2).map(|bone| self.distance(bone[0], bone[1])).sum()
    }

    /// Chains are matched by the lengths of their bones, which no pose changes.
    pub(super) fn pairs(&self) -> Vec<Pair> {
        let mut pairs = Vec::new();
        for &fork in self.all.iter().filter(|&&node| self.below[node].len() > 1) {
            let mut firsts = self.below[fork].clone();
            firsts.sort_by(|&a, &b| self.reach[b].total_cmp(&self.reach[a]));
            let chains: Vec<_> = firsts.into_iter().take(24).map(|it| self.chain(it)).collect();
            let bone = |chain: &[NodeId], place: usize| {
                let above = place.checked_sub(1).map_or(Some(&fork), |it| chain.get(it));
                above.zip(chain.get(place)).map_or(0.0, |(&a, &b)| self.distance(a, b))
            };
            let mut candidates = Vec::new();
            for (first, a) in chains.iter().enumerate() {
                for (second, b) in chains.iter().enumerate().skip(first + 1) {
                    let misses = (0..a.len().max(b.len())).map(|it| bone(a, it) - bone(b, it));
                    let miss = misses.map(f32::abs).sum::<f32>() / self.reach[a[0]];
                    let names = [self.name(a[0]), self.name(b[0])];
                    let named = names[0].is_left_of(&names[1]) || names[1].is_left_of(&names[0]);
                    candidates.push((miss - if named { 0.3 } else { 0.0 }, first, second));
                }
            }
            candidates.retain(|candidate| candidate.0 < 0.25);
            candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut is_taken = vec![false; chains.len()];
            for (_, first, second) in candidates {
                if !is_taken[first] && !is_taken[second] {
                    (is_taken[first], is_taken[second]) = (true, true);
                    pairs.push(Pair { fork, chains: [first, second].map(|it| chains[it].clone()) });
                }
            }
        }
        pairs
    }

    /// The places in a chain of a limb's root, middle and end: those that span the most of it in two
    /// bones of like length. What they pass over must be straight, as twist bones are.
    pub(super) fn main_joints(
        &self,
        [chain, other]: [&[NodeId]; 2],
        roles: [Paired; 3],
    ) -> Vec<usize> {
        let (count, total) = (chain.len(), self.length(chain));
        let hints: Vec<_> = chain.iter().map(|&node| self.name(node).joint()).collect();
        let named = roles.map(|role| hints.iter().position(|&hint| hint == Some(role)));
        let is_fork = |place: usize| self.below[chain[place]].len() > 1;
        let passing_over = |place: usize| {
            let (a, b) = (chain[place - 1], chain[place]);
            let repeats = hints[place].is_some() && hints[place] == hints[place - 1];
            let is_apart = |node: &NodeId| self.distance(*node, b) > 1e-3 * total;
            let Some(c) = chain[place..].iter().copied().find(is_apart).filter(|_| is_apart(&a))
            else {
                return if is_fork(place) { 0.2 } else { 0.001 };
            };
            let bend = self.usually(|at| (at(b) - at(a)).angle_between(at(c) - at(b)));
            let plain = if is_fork(place) { 0.3 } else { 0.12 };
            if repeats || self.name(b).is_twist() { 0.0 } else { plain + bend }
        };
        let tolls: Vec<f32> = (0..count)
            .map(|it| if it == 0 || it + 1 == count { 0.0 } else { passing_over(it) })
            .collect();
        // Clavicles and the bones of a pelvis start near the middle of the body.
        let narrowest = if roles == Paired::ARM { 0.25 } else { 0.06 };
        let score = |places: &[usize; 3]| {
            let [root, middle, end] = places.map(|it| chain[it]);
            let (upper, lower) = (self.distance(root, middle), self.distance(middle, end));
            let toll = tolls[places[0] + 1..places[2]].iter().sum::<f32>() - tolls[places[1]];
            let width = other.get(places[0]).map_or(total, |&twin| self.distance(root, twin));
            let agreed = (0..3).filter(|&it| named[it] == Some(places[it])).count();
            let is_central = width < narrowest * (upper + lower);
            2.0 * (upper * lower).sqrt() / total - toll + 0.3 * agreed as f32
                - if is_central { 0.3 } else { 0.0 }
        };
        let triples = (0..count)
            .flat_map(|a| (a + 1..count).flat_map(move |b| (b + 1..count).map(move |c| [a, b, c])));
        let has_bones = |places: &[usize; 3]| {
            places.windows(2).all(|it| self.distance(chain[it[0]], chain[it[1]]) > 0.02 * total)
        };
        match best(triples.filter(has_bones), score) {
            Some(places) => places.into(),
            // The second of two is a knee only if it moves something.
            None if count == 2 && self.deforms[chain[1]] && total > 0.0 => vec![0, 1],
            None => vec![0],
        }
    }

    /// Adds a leg's foot and toe, once its ankle is known.
    pub(super) fn map_foot(&self, side: usize, map: &mut JointMap) {
        let role = |joint| Role::on(side, joint);
        let [Some(hip), Some(ankle)] =
            [Paired::Hip, Paired::Ankle].map(|it| map.get(&role(it)).copied())
        else {
            return;
        };
        let (length, mut foot) = (self.distance(hip, ankle), ankle);
        if self.below[ankle].is_empty() && !self.deforms[ankle] {
            let is_loose = |&node: &NodeId| {
                self.distance(node, ankle) < 0.05 * length
                    && !self.is_within(node, hip)
                    && !self.is_within(hip, node)
                    && (self.deforms[node] || self.name(node).joint() == Some(Paired::Ankle))
            };
            foot = self.all.iter().copied().find(is_loose).unwrap_or(ankle);
            map.extend((foot != ankle).then_some((role(Paired::Foot), foot)));
        }
        let chain = self.chain(foot);
        let ahead = || chain.iter().copied().filter(|&it| self.distance(it, foot) > 0.04 * length);
        let toe = ahead().find(|&it| self.name(it).joint() == Some(Paired::Toe)).or(ahead().next());
        map.extend(toe.map(|toe| (role(Paired::Toe), toe)));
    }

    /// Adds the first joint of each finger.
    pub(super) fn map_fingers(&self, side: usize, map: &mut JointMap) {
        let Some(&wrist) = map.get(&Role::on(side, Paired::Wrist)) else { return };
        let hand: Vec<NodeId> = self.document.descend(&[wrist]).skip(1).collect();
        let mut found = Paired::FINGERS.map(|finger| {
            hand.iter().copied().find(|&node| {
                let name = self.name(node);
                let in_palm = finger != Paired::Thumb && name.has(&["inhand", "carpal", "palm"]);
                name.joint() == Some(finger) && !in_palm && !self.document.nodes[node].marker
            })
        });
        let palm = self.chain(wrist).into_iter().find(|&node| self.below[node].len() == 5);
        if let Some(palm) = palm.filter(|_| found[1].is_none()) {
            let mut chains: Vec<_> = self.below[palm].iter().map(|&it| self.chain(it)).collect();
            // A bone in the palm is longer than the way to it.
            let knuckle = |chain: &Vec<NodeId>| match chain[..] {
                [a, b, _, _, ..] if self.distance(a, b) > 1.3 * self.distance(palm, a) => b,
                _ => chain[0],
            };
            let spread = |chain: &Vec<NodeId>| self.distance(palm, knuckle(chain));
            chains.sort_by(|a, b| spread(a).total_cmp(&spread(b)));
            let thumb = chains[0][chains[0].len().min(2) - 1];
            let across = |chain: &Vec<NodeId>| self.distance(thumb, knuckle(chain));
            chains[1..].sort_by(|a, b| across(a).total_cmp(&across(b)));
            found = std::array::from_fn(|it| {
                Some(if it == 0 { chains[0][0] } else { knuckle(&chains[it]) })
            });
        }
        let fingers = Paired::FINGERS.into_iter().zip(found);
        map.extend(fingers.filter_map(|(finger, node)| Some((Role::on(side, finger), node?))));
    }
}
