//! Finding a body in a tree of nodes: the legs are the lowest pair of chains that mirror each other,
//! the arms are the first long pair above them, and the head tops what is left.

use glam::Vec3;
use inbetween_core::NodeId;

use super::{JointMap, Paired, Role, best, bones::Bones, limbs::Pair, names::Name};

impl Bones<'_> {
    fn is_named(&self, pair: &Pair, fits: fn(&Name) -> bool) -> bool {
        pair.chains.iter().all(|chain| chain.iter().take(4).any(|&node| fits(&self.name(node))))
    }

    /// How far a limb reaches from its own first joint.
    fn span(&self, pair: &Pair) -> f32 {
        let first = pair.chains[0][0];
        let own = self.reach[first] - self.distance(pair.fork, first);
        if self.flesh[first].is_empty() { own } else { own.max(self.flesh[first].radius()) }
    }

    fn legs<'p>(&self, pairs: &'p [Pair]) -> Option<&'p Pair> {
        let lowest = |chain: &Vec<NodeId>| {
            chain.iter().map(|&node| self.height(node)).fold(f32::INFINITY, f32::min)
        };
        let any_named = pairs.iter().any(|pair| self.is_named(pair, Name::is_of_leg));
        let fit = pairs.iter().filter(|pair| !any_named || self.is_named(pair, Name::is_of_leg));
        // Toes and loose feet are as low as legs, but shorter.
        best(fit, |pair| {
            0.2 * self.span(pair) - lowest(&pair.chains[0]).max(lowest(&pair.chains[1]))
        })
    }

    fn arms<'p>(&self, pairs: &'p [Pair], legs: &Pair) -> Option<&'p Pair> {
        let waist = self.height(legs.chains[0][0]) + 0.1 * self.span(legs);
        // The nearest that will do, since there may be other bodies in the scene.
        self.document.ancestry(legs.fork).take(6).find_map(|top| {
            let mut fit: Vec<&Pair> = Vec::from_iter(pairs.iter().filter(|pair| {
                let in_legs = legs.chains.iter().any(|it| self.is_within(pair.chains[0][0], it[0]));
                let is_high = self.height(pair.chains[0][0]) > waist;
                let is_arm = is_high || self.is_named(pair, Name::is_of_arm);
                !in_legs && is_arm && self.is_within(pair.fork, top)
            }));
            if fit.iter().any(|pair| self.is_named(pair, Name::is_of_arm)) {
                fit.retain(|pair| self.is_named(pair, Name::is_of_arm));
            }
            let longest = fit.iter().map(|pair| self.span(pair)).fold(0.0, f32::max);
            fit.retain(|pair| self.span(pair) >= (0.6 * longest).max(0.25 * self.span(legs)));
            let depth = |pair: &Pair| self.document.ancestry(pair.fork).count() as f32;
            best(fit, |pair| self.span(pair) / longest - depth(pair))
        })
    }

    /// Whether the first chain is the left leg. Toes and knees point forward, and outvote names.
    fn is_left_first(&self, legs: &Pair, joints: &[Vec<NodeId>; 2]) -> bool {
        let hips = [joints[0][0], joints[1][0]];
        let facing = |at: &dyn Fn(NodeId) -> Vec3| {
            (at(hips[0]) - at(hips[1])).cross(Vec3::Y).normalize_or_zero()
        };
        let ahead = |side: usize| match joints[side][..] {
            [hip, knee, ankle] => self.usually(|at| {
                let toe = at(legs.chains[side][legs.chains[side].len() - 1]) - at(ankle);
                let bulge = at(knee) - at(hip).midpoint(at(ankle));
                (toe + 0.5 * bulge).dot(facing(at)) / self.span(legs)
            }),
            _ => 0.0,
        };
        let [a, b] = hips.map(|hip| self.name(hip));
        let named = f32::from(a.is_left_of(&b)) - f32::from(b.is_left_of(&a));
        let usual = facing(&|node| self.at_rest(node)).z
            * if self.document.faces_away { -1.0 } else { 1.0 };
        ahead(0) + ahead(1) + 0.15 * named + 0.02 * usual >= 0.0
    }

    fn joints(&self, pair: &Pair, roles: [Paired; 3]) -> [Vec<NodeId>; 2] {
        let [a, b] = &pair.chains;
        [[a, b], [b, a]].map(|[own, other]| {
            self.main_joints([own, other], roles).into_iter().map(|place| own[place]).collect()
        })
    }

    fn common_ancestor(&self, a: NodeId, b: NodeId) -> Option<NodeId> {
        self.document.ancestry(a).find(|&above| self.is_within(b, above))
    }

    /// The top of the middle of the body, of the bones below `top`.
    fn crown(&self, top: NodeId, pairs: &[Pair]) -> Option<NodeId> {
        let mut is_middle = vec![true; self.below.len()];
        pairs.iter().flat_map(|pair| &pair.chains).for_each(|chain| is_middle[chain[0]] = false);
        let (mut middle, mut pending, mut depths) =
            (Vec::new(), vec![top], vec![0.0; is_middle.len()]);
        while let Some(node) = pending.pop() {
            middle.push(node);
            self.below[node].iter().for_each(|&child| depths[child] = depths[node] + 1.0);
            pending.extend(self.below[node].iter().rev().filter(|&&child| is_middle[child]));
        }
        // Rigs with controls have several heads, of which one is skinned.
        if middle.iter().any(|&node| self.deforms[node]) {
            middle.retain(|&node| self.deforms[node]);
        }
        let named = middle.iter().copied().find(|&node| self.name(node).has(&["head", "skull"]));
        named.or_else(|| {
            best(middle, |&node| self.height(node) + 1e-3 * self.reach[top] * depths[node])
        })
    }

    fn map_trunk(&self, pairs: &[Pair], legs: &Pair, arms: Option<&Pair>, map: &mut JointMap) {
        let top = arms.and_then(|arms| self.common_ancestor(legs.fork, arms.fork));
        let (mut hips, leg) = (top.unwrap_or(legs.fork), self.span(legs));
        let mut crown = self.crown(hips, pairs).unwrap_or(hips);
        // Some rigs hang the legs from the spine, or the spine beside the pelvis.
        while let Some(parent) = self.document.nodes[hips].parent {
            let name = self.name(parent);
            let is_pelvis = self.deforms[parent] || name.has(&["pelvis", "hip"]);
            let higher = self.crown(parent, pairs).filter(|&it| {
                arms.is_some()
                    && self.height(crown) < self.height(legs.chains[0][0]) + 0.1 * leg
                    && self.height(it) > self.height(crown) + 0.2 * leg
            });
            if higher.is_none() && !(is_pelvis && self.distance(parent, hips) < 0.3 * leg) {
                break;
            }
            (hips, crown) = (parent, higher.unwrap_or(crown));
        }
        map.insert(Role::Hips, hips);
        let trunk = super::path(self.document, hips, crown).unwrap_or_default();
        let is_neck = |node: NodeId| self.name(node).has(&["neck", "head"]);
        let chest = match arms {
            Some(arms) => trunk.iter().position(|&node| node == arms.fork).or_else(|| {
                let shoulders = self.height(arms.chains[0][0]);
                trunk.iter().rposition(|&node| self.height(node) < shoulders - 0.05 * leg)
            }),
            None => trunk.len().checked_sub(1),
        };
        let chest = chest.and_then(|chest| trunk[..=chest].iter().rposition(|&it| !is_neck(it)));
        map.extend(chest.map(|chest| (Role::Chest, trunk[chest])));
        let neck = &trunk[chest.map_or(0, |chest| chest + 1)..];
        // The head is where eyes, ears and hair branch off, and is not the tip of a bare chain.
        let is_fork =
            |&&node: &&NodeId| self.below[node].len() > 1 && arms.is_none_or(|it| it.fork != node);
        let head = match neck {
            [.., last] if self.name(*last).has(&["head", "skull"]) => Some(last),
            _ if neck.iter().any(|&node| !self.flesh[node].is_empty()) => {
                let fleshy = neck.iter().filter(|&&node| !self.flesh[node].is_empty());
                neck.iter().find(is_fork).or(best(fleshy, |&&node| self.flesh[node].radius()))
            }
            [.., head, tip] if !self.deforms[*tip] && self.below[*tip].is_empty() => {
                neck.iter().find(is_fork).or(Some(head))
            }
            _ => neck.iter().find(is_fork).or(neck.last()),
        };
        map.extend(head.map(|&head| (Role::Head, head)));
    }

    pub(super) fn guess(&self) -> JointMap {
        let (pairs, mut map) = (self.pairs(), JointMap::new());
        let Some(legs) = self.legs(&pairs) else { return map };
        let mut joints = self.joints(legs, Paired::LEG);
        if !self.is_left_first(legs, &joints) {
            joints.swap(0, 1);
        }
        let hips = [joints[0][0], joints[1][0]];
        for (side, joints) in joints.into_iter().enumerate() {
            map.extend(Paired::LEG.map(|joint| Role::on(side, joint)).into_iter().zip(joints));
            self.map_foot(side, &mut map);
        }
        let arms = self.arms(&pairs, legs);
        if let Some(arms) = arms {
            let joints = self.joints(arms, Paired::ARM);
            let [a, b] = [joints[0][0], joints[1][0]];
            let leftward =
                |at: &dyn Fn(NodeId) -> Vec3| (at(a) - at(b)).dot(at(hips[0]) - at(hips[1]));
            let first_side = usize::from(self.usually(leftward) < 0.0);
            for (place, joints) in joints.into_iter().enumerate() {
                let side = place ^ first_side;
                let mut before = arms.chains[place].iter().take_while(|&&node| node != joints[0]);
                let clavicle = before.clone().find(|&&it| self.deforms[it]).or(before.next());
                map.extend(clavicle.map(|&node| (Role::on(side, Paired::Clavicle), node)));
                map.extend(Paired::ARM.map(|joint| Role::on(side, joint)).into_iter().zip(joints));
                self.map_fingers(side, &mut map);
            }
        }
        self.map_trunk(&pairs, legs, arms, &mut map);
        map
    }
}
