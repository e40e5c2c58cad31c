//! A cape that is cut to fit a character.

use std::{collections::BTreeSet, f32::consts::TAU, sync::Arc};

use glam::{Affine3A, Mat3, Vec2, Vec3};
use inbetween_core::{
    Deformer, Document, Moment, Part, Poser, Skinning,
    edit::{Edit, Substance},
};
use inbetween_motion::Humanoid;

use crate::{editing::applied, effects::cloth::velvet, set::Set, surface::Surface};

const CELLS: [u32; 2] = [24, 30];
/// Half its width at the collar and at the hem, as shares of half the width of the shoulders.
const WIDTHS: [f32; 2] = [0.8, 1.7];
const PLEATS: f32 = 4.0;

/// The edits that hang a cotton cape from the chest of the character in the default scene.
pub fn cape_for(document: &Document) -> Result<Vec<Edit>, String> {
    let body = Humanoid::find(document)?;
    let mut poser = Poser::new(document);
    let pose = poser.seek(document, &Moment::default());
    let place = |node: usize| Vec3::from(pose.worlds[node].translation);
    let [Some(left), Some(right)] = body.arms.each_ref().map(|it| it.as_ref()) else {
        return Err("the character has no shoulders to hang a cape from".into());
    };
    let [left, right] = [left, right].map(|arm| place(arm.shoulder));
    let (half, middle) = (0.5 * left.distance(right), left.midpoint(right));
    let length = 0.78 * (middle.y - place(body.legs[0].foot).y);
    if !(half > 0.0 && length > half && length.is_finite()) {
        return Err("the character must stand upright in its rest pose".into());
    }
    // From the collar: across, up and behind.
    let axes = Mat3::from_cols(body.forward.cross(Vec3::Y), Vec3::Y, -body.forward);
    let frame = Affine3A::from_mat3_translation(axes, middle + Vec3::Y * 0.25 * half);
    let is_joint = document.joint_mask();
    let root = document.ancestry(body.hips).filter(|&it| is_joint[it]).last().unwrap_or(body.hips);
    let (below, inward) = (BTreeSet::from_iter(document.descend(&[root])), frame.inverse());
    let is_own = |part: &Part| match part.skin {
        Some(skin) => document.skins[skin].joints.iter().any(|it| below.contains(it)),
        None => below.contains(&part.node),
    };
    let skin = Part::of_scene(document, document.default_scene).into_iter().filter(is_own);
    let skin = skin.flat_map(|part| {
        let at = Deformer::new(document, pose, &part, Skinning::Own).positions();
        let into = part.placements(document, pose).next().map_or(inward, |it| inward * it);
        let placed = |corners: &[u32; 3]| corners.map(|it| into.transform_point3(at[it as usize]));
        Vec::from_iter(part.geometry(document).triangles().iter().map(placed))
    });
    let step = 0.5 * length / CELLS[1] as f32;
    let cut = Cut::round(skin.flat_map(|it| dotted(it, step)), half, length);

    let mut set = Set::new();
    let red = velvet(&mut set.gltf);
    let red = set.gltf.add_material(red);
    let cloth = Surface::patch(CELLS, |at| axes * cut.point(at));
    set.object("Cape", frame.translation.into(), 0.0, [(cloth, red)]);
    let content = Some(Arc::new(applied(&set.finish("Cape"), Vec::new())));
    let (cape, chest) = (document.nodes.len(), *body.spine.last().unwrap_or(&body.hips));
    Ok(vec![
        Edit::Import { file: "cape.glb".into(), scene: None, content },
        Edit::Reparent { node: cape.into(), parent: Some(chest.into()) },
        Edit::SetSubstance { node: cape.into(), substance: Substance::Cotton },
    ])
}

/// Points all over a triangle, about `step` apart.
fn dotted([a, b, c]: [Vec3; 3], step: f32) -> impl Iterator<Item = Vec3> {
    let count = ((a.distance(b).max(a.distance(c)) / step) as u8).clamp(1, 64);
    let [u, v] = [b, c].map(|it| (it - a) / f32::from(count));
    (0..=count)
        .flat_map(move |i| (0..=count - i).map(move |j| a + u * f32::from(i) + v * f32::from(j)))
}

/// Each row is a parabola round the back, behind all of the body that is beside it or above it.
struct Cut {
    half: f32,
    length: f32,
    /// How far behind the shoulders the middle of each row is, from the collar down.
    depths: Vec<f32>,
}

impl Cut {
    fn round(skin: impl Iterator<Item = Vec3>, half: f32, length: f32) -> Self {
        let rows = CELLS[1] as usize;
        let mut cut = Self { half, length, depths: vec![0.0; rows + 1] };
        for point in skin.filter(|it| (-length..0.05 * length).contains(&it.y)) {
            let down = (-point.y / length).max(0.0);
            if point.x.abs() < 1.1 * cut.width(down) {
                let row = (down * rows as f32) as usize;
                cut.depths[row] = cut.depths[row].max(point.z + cut.wrap(point.x));
            }
        }
        for row in 1..=rows {
            cut.depths[row] = cut.depths[row].max(cut.depths[row - 1]);
        }
        cut
    }

    fn width(&self, down: f32) -> f32 {
        self.half * (WIDTHS[0] + (WIDTHS[1] - WIDTHS[0]) * down.sqrt())
    }

    /// How far forward of its middle a row is, some way across.
    fn wrap(&self, across: f32) -> f32 {
        0.25 * across * across / self.half
    }

    /// For a place in the unit square, whose top is the collar.
    fn point(&self, at: Vec2) -> Vec3 {
        let (down, rows) = (1.0 - at.y, self.depths.len() - 1);
        let (row, across) = (down * rows as f32, (2.0 * at.x - 1.0) * self.width(down));
        let [above, below] = [0, 1].map(|it| self.depths[(row as usize + it).min(rows)]);
        let clear = above + (below - above) * row.fract() - self.wrap(across);
        let slack = 0.15 + down * (0.35 + 0.2 * (PLEATS * TAU * at.x).cos());
        Vec3::new(across, -down * self.length, clear + self.half * slack)
    }
}

#[test]
fn a_cape_clears_a_rigid_pack_of_few_triangles() {
    use inbetween_core::Aabb;
    use serde_json::json;

    let mut document = applied(&crate::Figure::ADULT.build(), Vec::new());
    let body = Humanoid::find(&document).unwrap();
    let (pack, chest) = (document.nodes.len(), body.spine[body.spine.len() - 1]);
    let at = Vec3::from(document.rest_world(chest).translation) - 0.4 * body.forward;
    let wear = vec![
        json!({"op": "add", "kind": "cube", "position": at.to_array()}),
        json!({"op": "reparent", "node": pack, "parent": chest}),
    ];
    crate::editing::apply(&mut document, wear);
    document.apply(&cape_for(&document).unwrap(), &mut Default::default()).unwrap();
    let points = |node| {
        let part = Part::of_node(&document, node).next().unwrap();
        let (by, all) = (part.bound_place(&document), part.geometry(&document).positions.iter());
        all.map(move |&it| by.transform_point3(it.into()))
    };
    let behind = |it: Vec3| -it.dot(body.forward);
    let (back, bounds) = (points(pack).map(behind).fold(0.0, f32::max), Aabb::around(points(pack)));
    assert!(points(pack + 1).any(|it| it.y > bounds.min.y && it.y < bounds.max.y));
    assert!(points(pack + 1).all(|it| behind(it) > back));
}
