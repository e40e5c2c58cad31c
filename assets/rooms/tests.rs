use glam::Vec3;
use inbetween_core::{Deformer, Document, LightKind, Moment, Part, Playing, Pose, Poser, Skinning};

use crate::{EXAMPLES, Example};

fn open(name: &str) -> Document {
    Example::named(name).unwrap().open().unwrap().document
}

fn pose_at(document: &Document, time: f64) -> Pose {
    Poser::new(document).seek(document, &Moment::new(Playing::Clip(0), time)).clone()
}

fn node(document: &Document, name: &str) -> usize {
    document.nodes.iter().position(|node| node.name == name).expect(name)
}

/// In the world, each with whether it glows.
fn triangles(document: &Document, time: f64) -> Vec<([Vec3; 3], bool)> {
    let (pose, mut all) = (pose_at(document, time), Vec::new());
    for part in Part::of_scene(document, 0).iter().filter(|part| part.skin.is_none()) {
        let local = Deformer::new(document, &pose, part, Skinning::Linear).positions();
        let (geometry, world) = (part.geometry(document), pose.worlds[part.node]);
        let glows = document.materials[geometry.material.unwrap()].emissive != Vec3::ZERO;
        let place = |corner: u32| world.transform_point3(local[corner as usize]);
        all.extend(geometry.triangles().iter().map(|corners| (corners.map(place), glows)));
    }
    all
}

/// Where rays from a point first land, evenly all round, and whether that is on a front.
fn seen_from(eye: Vec3, triangles: &[([Vec3; 3], bool)]) -> Vec<Option<(Vec3, bool)>> {
    const RAYS: u16 = 2000;
    let cast = |ray: u16| {
        let (y, around) =
            (2.0 * (f32::from(ray) + 0.5) / f32::from(RAYS) - 1.0, 2.399_963 * f32::from(ray));
        let direction =
            (Vec3::new(around.cos(), 0.0, around.sin()) * (1.0 - y * y).sqrt()).with_y(y);
        let hits = triangles.iter().filter_map(|(corners, _)| {
            let [a, b, c] = corners.map(|corner| corner - eye);
            let sides = [a.cross(b), b.cross(c), c.cross(a)].map(|side| side.dot(direction));
            let (least, most) = (Vec3::from(sides).min_element(), Vec3::from(sides).max_element());
            let normal = (b - a).cross(c - a);
            let depth = a.dot(normal) / direction.dot(normal);
            (depth > 0.0 && (least >= 0.0 || most <= 0.0)).then_some((depth, most <= 0.0))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(depth, front)| (eye + direction * depth, front))
    };
    (0..RAYS).map(cast).collect()
}

#[test]
fn every_room_has_a_light_and_a_meter_and_shows_its_camera_only_fronts() {
    for example in EXAMPLES.into_iter().filter(|example| example.radiosity) {
        let (name, document) = (example.name, open(example.name));
        let triangles = triangles(&document, 0.0);
        let has_sky = document.lights.iter().any(|light| light.kind == LightKind::Sky);
        assert!(has_sky || triangles.iter().any(|(_, glows)| *glows), "{name}");
        assert!(document.nodes.iter().any(|node| node.meter), "{name}");
        let eye = document.nodes[node(&document, "Camera")].rest.translation;
        let seen = seen_from(eye, &triangles);
        assert!(seen.iter().flatten().all(|(_, front)| *front), "{name}");
        assert_eq!(seen.contains(&None), ["cornell", "time-of-day"].contains(&name), "{name}");
    }
}

#[test]
fn the_door_seals_the_dark_room_when_it_is_shut() {
    let document = open("doorway");
    let sees_out = |time: f64, eye: Vec3| {
        let seen = seen_from(eye, &triangles(&document, time));
        seen.iter().any(|hit| hit.is_none_or(|(at, _)| at.z < 0.04))
    };
    // Close to each edge of the door.
    for [x, y] in [[-0.44, 1.0], [0.44, 1.5], [0.0, 0.01], [0.0, 2.04]] {
        let eye = Vec3::new(x, y, super::doorway::DARK.0.z + 0.01);
        assert!(!sees_out(3.0, eye), "{eye}");
    }
    assert!(sees_out(0.0, Vec3::new(0.2, 1.0, 0.5)));
}

#[test]
fn the_sun_rises_in_the_east_and_gives_no_light_from_below() {
    let document = open("time-of-day");
    let (sun, clip) = (node(&document, "Sun"), &document.clips[0]);
    let toward = |time: f64| Vec3::from(pose_at(&document, time).worlds[sun].z_axis);
    let [noon, sunset, sunrise] = [0, 1, 2].map(|marker| toward(clip.markers[marker].time.into()));
    assert!(noon.x < -0.7 && noon.y > 0.6 && sunset.z < -0.999 && sunrise.z > 0.999);
    for time in (0..100).map(|step| f64::from(step) / 100.0 * clip.duration()) {
        let light = &pose_at(&document, time).lights[document.nodes[sun].light.unwrap()];
        assert_eq!(light.intensity > 0.0, toward(time).y > 0.0, "{time}");
    }
}

#[test]
fn a_foot_that_is_down_stays_where_it_is() {
    let document = open("walk");
    let (mut poser, mut planted) = (Poser::new(&document), 0);
    let (foot, frames) = (node(&document, "Foot.L"), (document.clips[0].duration() * 30.0) as u16);
    let mut toe = |frame: u16| {
        let pose = poser.seek(&document, &Moment::new(Playing::Clip(0), f64::from(frame) / 30.0));
        pose.worlds[foot].transform_point3(Vec3::new(0.0, 0.0, 0.08))
    };
    for frame in 0..frames {
        let [now, next] = [frame, frame + 1].map(&mut toe);
        if [now, next].iter().all(|at| (at.y - 0.05).abs() < 5e-4) {
            assert!(now.distance(next) < 5e-4, "frame {frame}: {now} to {next}");
            planted += 1;
        }
    }
    assert!(planted >= frames / 2, "{planted} of {frames}");
}
