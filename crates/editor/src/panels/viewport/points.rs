//! Dragging the keys of a trail, and the points of a path or a constraint.

use egui::Pos2;
use glam::{Affine3A, Quat, Vec3};
use inbetween_core::{
    Motion, NodeId, Property, Route, Transform,
    edit::{ConstraintSettings, Edit, Value},
};

use super::gizmo::{GRIP, Lens};
use crate::{
    modal::Modal,
    session::{Action, Session},
};

enum Target {
    /// The node's own position, and the matrix from the world to its parent.
    Position(NodeId, Affine3A),
    /// The rotation of the node's parent, which swings to point at the pointer, and the matrix
    /// from the world to where that is relative to.
    Swing(NodeId, Transform, Affine3A),
    Path(NodeId, Route, usize, Affine3A),
    /// Its id, and the matrix from the world to its target.
    Constraint(u32, Affine3A),
}

pub(super) struct Point {
    clip: usize,
    time: f32,
    /// In the world.
    place: Vec3,
    target: Target,
}

impl Point {
    /// The nearest that can be dragged, if any is near.
    pub(super) fn at(
        session: &Session,
        lens: &Lens,
        pointer: Pos2,
        is_posing: bool,
    ) -> Option<Self> {
        let ((index, clip), document, aids) =
            (session.clip()?, session.stage.document(), &session.focus.aids);
        let distance = |place: Vec3| {
            lens.project(place).map(|at| at.distance(pointer)).filter(|&distance| distance < GRIP)
        };
        let nearest = |places: &mut dyn Iterator<Item = Vec3>| {
            let near = places
                .enumerate()
                .filter_map(|(index, place)| Some((distance(place)?, index, place)));
            near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index, place)| (index, place))
        };
        // A point that lies on its target is moved by moving that.
        let (worlds, constraints) =
            (&session.stage.pose().worlds, super::grips::constraints(session, is_posing));
        let constraints =
            Vec::from_iter(constraints.filter(|it| it.target.is_none() || it.position != [0.0; 3]));
        if let Some((found, place)) = nearest(&mut constraints.iter().map(|it| it.point(worlds))) {
            let target = Target::Constraint(
                constraints[found].id,
                constraints[found].frame(worlds).inverse(),
            );
            return Some(Self { clip: index, time: 0.0, place, target });
        }
        if let Some((node, (spline, placement))) =
            session.focus.selected.and_then(|node| Some((node, session.stage.path(node)?)))
            && let Some((point, place)) = nearest(
                &mut spline
                    .route()
                    .points
                    .iter()
                    .map(|&point| placement.transform_point3(point.into())),
            )
        {
            return Some(Self {
                clip: index,
                time: 0.0,
                place,
                target: Target::Path(node, spline.route().clone(), point, placement.inverse()),
            });
        }
        aids.trails.iter().find_map(|&node| {
            let trail = session.stage.trail(node, aids.rate);
            let (key, place) = nearest(&mut trail.keys.iter().map(|&(_, place)| place))?;
            let (time, chain) = (trail.keys[key].0, Motion::chain(document, clip, node));
            let above = |levels: usize| Motion::world(&chain[levels..], time.into()).inverse();
            let target = match trail.mover? {
                Property::Rotation(parent) => {
                    Target::Swing(parent, chain[1].at(time.into()), above(2))
                }
                _ => Target::Position(node, above(1)),
            };
            Some(Self { clip: index, time, place, target })
        })
    }

    /// It moves in the plane of the screen, or along the axis whose key has been pressed.
    pub(super) fn dragged(&self, lens: &Lens, modal: &Modal) -> Action {
        let [from, to] = modal.travel().map(|pointer| {
            lens.on_plane(pointer, self.place, lens.eye.forward()).unwrap_or(self.place)
        });
        let place =
            self.place + (to - from) * modal.axis.map_or(Vec3::ONE, |axis| Vec3::AXES[axis]);
        let key = |property: Property, value: Vec<f32>| {
            Action::new(
                "Move Trail Key",
                [Edit::SetKey {
                    clip: self.clip.into(),
                    address: property.into(),
                    time: self.time,
                    value: Value::Numbers(value),
                }],
            )
        };
        match &self.target {
            Target::Position(node, inward) => {
                key(Property::Translation(*node), inward.transform_point3(place).to_array().into())
            }
            Target::Swing(node, local, inward) => {
                let [old, new] = [self.place, place].map(|point| {
                    (inward.transform_point3(point) - local.translation).normalize_or(Vec3::Y)
                });
                key(
                    Property::Rotation(*node),
                    (Quat::from_rotation_arc(old, new) * local.rotation)
                        .normalize()
                        .to_array()
                        .into(),
                )
            }
            Target::Constraint(id, inward) => {
                let position = Some(inward.transform_point3(place).into());
                let settings = ConstraintSettings { position, ..ConstraintSettings::default() };
                Action::new(
                    "Move Constraint Point",
                    [Edit::SetConstraint { clip: self.clip.into(), id: *id, settings }],
                )
            }
            Target::Path(node, route, point, inward) => {
                let mut path = route.clone();
                path.points[*point] = inward.transform_point3(place).into();
                Action::new(
                    "Move Path Point",
                    [Edit::SetPath {
                        clip: self.clip.into(),
                        node: (*node).into(),
                        path,
                        during: None,
                        eased: false,
                    }],
                )
            }
        }
    }
}
