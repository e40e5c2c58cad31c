//! What the viewport looks through.

use glam::{Vec2, Vec3};
use inbetween_core::{Document, Lens, NodeId, Playing};
use inbetween_render::Eye;
use inbetween_stage::{Focus, Hull, Orbit, Side, Stage};

pub(crate) struct Camera {
    orbit: Orbit,
    /// A node whose camera is used instead of the free one.
    pub(crate) through: Option<NodeId>,
    /// For such a camera that has no shape of its own: a narrower viewport shows more above and
    /// below, rather than less at the sides.
    pub(crate) least_aspect: Option<f32>,
    /// A node that the free camera moves with, and where it last was.
    followed: Option<(NodeId, Option<Vec3>)>,
    /// What is kept framed, whatever the viewport's shape, until the camera is moved.
    framed: Option<Hull>,
    /// The clips whose whole motion that is. It grows to take in any others that are played.
    framed_clips: Option<Playing>,
    /// An axis view dropped the perspective, so orbiting away brings it back.
    on_axis: bool,
}

impl Camera {
    pub(crate) fn new(document: &Document, hull: Hull) -> Self {
        let mut orbit = Orbit::facing(document, &hull);
        if document.nodes.is_empty() {
            (orbit.target, orbit.distance) = (Vec3::Y * 1.3, 9.0);
        }
        Self {
            orbit,
            through: None,
            least_aspect: None,
            followed: None,
            framed: Some(hull).filter(|_| !document.nodes.is_empty()),
            framed_clips: Some(Playing::Clip(0)),
            on_axis: false,
        }
    }

    pub(super) fn renumber(&mut self, node: impl Fn(NodeId) -> Option<NodeId>) {
        self.followed = self.followed.and_then(|(id, last)| Some((node(id)?, last)));
        self.through = self.through.and_then(node);
    }

    /// Stops keeping anything framed, so that the view does not shift under a drag.
    pub(crate) fn stand_still(&mut self) {
        self.framed = None;
    }

    pub(crate) fn eye(&self, stage: &Stage) -> Eye {
        let Some(mut eye) = self.through.and_then(|node| stage.camera_eye(node)) else {
            return self.orbit.eye();
        };
        if let Lens::Perspective { aspect, .. } = &mut eye.lens {
            *aspect = aspect.or(self.least_aspect);
        }
        eye
    }

    /// Tells the camera the viewport's shape.
    pub(crate) fn fit(&mut self, aspect: f32) {
        if let Some(hull) = &self.framed {
            self.orbit.frame(hull, aspect);
        }
    }

    pub(crate) fn frame(&mut self, hull: Hull, clips: Option<Playing>) {
        (self.through, self.framed, self.framed_clips) = (None, Some(hull), clips);
    }

    pub(super) fn make_room(&mut self, stage: &Stage, playing: Playing, focus: &Focus) {
        if let (Some(hull), Some(clips)) = (&mut self.framed, &mut self.framed_clips)
            && std::mem::replace(clips, playing) != playing
        {
            hull.merge(&stage.hull_over(playing, focus));
        }
    }

    /// Adds to what is kept framed, if that is the whole scene.
    pub(super) fn take_in(&mut self, more: &Hull) {
        self.framed
            .iter_mut()
            .filter(|_| self.framed_clips.is_some())
            .for_each(|hull| hull.merge(more));
    }

    /// Backs the free camera away to take in a point as well, unless it shows already.
    pub(super) fn bring_into_view(&mut self, point: Vec3) {
        let seen = self.orbit.eye().projector(Vec2::ONE)(point);
        if self.through.is_none() && seen.is_none_or(|at| (at - 0.5).abs().max_element() > 0.45) {
            self.orbit.distance = self.orbit.distance.max(5.0 * self.orbit.target.distance(point));
            (self.orbit.target, self.framed) = (self.orbit.target.midpoint(point), None);
        }
    }

    /// The free camera, to move. A scene's camera hands over to it from where it stands.
    pub(crate) fn steer(&mut self, stage: &Stage) -> &mut Orbit {
        if let Some(eye) = self.through.take().and_then(|node| stage.camera_eye(node)) {
            self.orbit = Orbit::matching(&eye);
        }
        self.framed = None;
        &mut self.orbit
    }

    /// Like [`steer`](Self::steer), for a move that leaves an axis view.
    pub(crate) fn turn(&mut self, stage: &Stage) -> &mut Orbit {
        if std::mem::take(&mut self.on_axis) {
            self.orbit.orthographic = false;
        }
        self.steer(stage)
    }

    /// Looks down on the floor, from far enough to see `reach` metres of it each way.
    pub(crate) fn survey(&mut self, stage: &Stage, reach: f32) {
        let orbit = self.steer(stage);
        (orbit.pitch, orbit.distance) = (orbit.pitch.max(0.8), orbit.distance.max(3.0 * reach));
    }

    pub(crate) fn look_from(&mut self, side: Side) {
        self.on_axis |= !self.orbit.orthographic;
        self.through = None;
        self.orbit.look_from(side);
    }

    pub(crate) fn is_orthographic(&self) -> bool {
        self.orbit.orthographic
    }

    pub(crate) fn toggle_orthographic(&mut self) {
        (self.through, self.on_axis) = (None, false);
        self.orbit.orthographic ^= true;
    }

    pub(crate) fn followed(&self) -> Option<NodeId> {
        self.followed.map(|(node, _)| node)
    }

    pub(crate) fn set_followed(&mut self, node: Option<NodeId>) {
        self.followed = node.map(|node| (node, None));
        self.through = self.through.filter(|_| node.is_none());
    }

    pub(super) fn follow(&mut self, stage: &Stage) {
        let Some((node, last)) = &mut self.followed else { return };
        let now = stage.anchor(*node);
        if now.is_finite() {
            self.orbit.target =
                last.replace(now).map_or(now, |last| self.orbit.target + now - last);
            self.framed = None;
        }
    }
}
