use glam::{DMat3, DQuat, DVec2, DVec3, Vec2};
use inbetween_core::{CalibratedCamera, Footage, Sighting};
use inbetween_motion::{Markers, Performance, Progress, triangulate};

use crate::{distances, greatest, rms};

/// Cameras in a ring, with lenses that move the edge of the picture by tens of pixels.
fn film(markers: &Markers, count: usize) -> Footage {
    let camera = |index: usize| {
        let angle = 0.3 + 5.5 * index as f64 / count as f64;
        let place = DVec3::new(5.0 * angle.cos(), 2.5, 5.0 * angle.sin());
        let ahead = (DVec3::Y - place).normalize();
        let right = ahead.cross(DVec3::Y).normalize();
        let rotation = DMat3::from_cols(right, ahead.cross(right), ahead).transpose();
        CalibratedCamera {
            name: index.to_string(),
            matrix: DMat3::from_cols_array(&[
                1200.0, 0.0, 0.0, 0.0, 1190.0, 0.0, 950.0, 545.0, 1.0,
            ]),
            distortion: [-0.25, 0.08, 0.002, -0.001, -0.01, 0.02, 0.0, 0.0, 0.001, 0.0, 0.0, 0.0],
            rotation,
            translation: -(rotation * place),
        }
    };
    let mut footage =
        Footage { rate: markers.rate, labels: markers.labels.clone(), ..Footage::default() };
    footage.cameras.extend((0..count).map(camera));
    for (label, track) in markers.tracks.iter().enumerate() {
        for (frame, point) in (100..).zip(track) {
            for (camera, own) in footage.cameras.iter().enumerate() {
                let pixel = own.project(point.unwrap().into()).unwrap().as_vec2();
                footage.sightings.push(Sighting { frame, camera, label, pixel });
            }
        }
    }
    footage
}

/// The pixel is from `cv2.projectPoints`.
#[test]
fn a_camera_projects_as_opencv_does() {
    let camera = CalibratedCamera {
        name: String::new(),
        matrix: DMat3::from_cols_array(&[1200.0, 0.0, 0.0, 0.0, 1190.0, 0.0, 950.0, 545.0, 1.0]),
        distortion: [
            -0.25, 0.08, 0.002, -0.001, -0.01, 0.02, 0.03, -0.04, 0.001, 0.002, -0.003, 0.004,
        ],
        rotation: DMat3::from_quat(DQuat::from_scaled_axis(DVec3::new(0.3, -0.5, 0.2))),
        translation: DVec3::new(0.4, 0.9, 2.0),
    };
    let (point, pixel) = (DVec3::new(1.5, -0.2, 0.3), DVec2::new(1545.6409677, 833.5390314));
    assert!(camera.project(point).unwrap().distance(pixel) < 1e-5);
    let local = camera.rotation * point + camera.translation;
    assert!(camera.undistort(pixel).unwrap().distance(local.truncate() / local.z) < 1e-7);
}

#[test]
fn exact_views_give_the_points_back() {
    let truth = Performance::new(0.5, 30.0).markers;
    for cameras in [2, 3, 8] {
        let found = triangulate(&film(&truth, cameras), 3.0, &Progress::default()).unwrap();
        let errors = distances(&found.markers, &truth);
        assert!(errors.len() == 41 * 16 && greatest(&errors) < 1e-5);
    }
}

#[test]
fn wrong_views_are_rejected_and_counted() {
    let (truth, mut rng) = (Performance::new(2.0, 30.0).markers, fastrand::Rng::with_seed(0));
    let (mut footage, mut wrong) = (film(&truth, 6), 0);
    for views in footage.sightings.chunks_mut(6) {
        let (first, count) = (rng.usize(..6), rng.usize(..3));
        for (index, view) in views.iter_mut().enumerate() {
            let is_wrong = (index + first) % 6 < count;
            let distance = if is_wrong { 20.0 + 300.0 * rng.f32() } else { rng.f32() };
            view.pixel += distance * Vec2::from_angle(7.0 * rng.f32());
        }
        wrong += count;
    }
    let found = triangulate(&footage, 3.0, &Progress::default()).unwrap();
    let errors = distances(&found.markers, &truth);
    // A pixel is 4 mm at this distance.
    assert!(errors.len() == 41 * 61 && rms(&errors) < 0.003 && greatest(&errors) < 0.01);
    assert_eq!(found.cameras.iter().map(|it| it.rejected).sum::<usize>(), wrong);
}

#[test]
fn a_point_that_no_two_cameras_agree_on_is_a_gap() {
    let mut footage = film(&Performance::new(0.1, 30.0).markers, 2);
    footage.sightings[2].pixel.y += 80.0;
    footage.sightings.remove(4);
    let found = triangulate(&footage, 3.0, &Progress::default()).unwrap();
    let seen = Vec::from_iter(found.markers.tracks[0].iter().map(Option::is_some));
    assert_eq!(seen, [true, false, false, true]);
    footage.cameras[0].translation.y += 1.0;
    assert!(triangulate(&footage, 3.0, &Progress::default()).is_err());
}
