//! Swarms that are placed by hand, so that no solver has a part in what is checked.

use std::f32::consts::PI;

use bytemuck::Zeroable;
use glam::Quat;
use inbetween_core::{Aabb, Behaviour, Drawing, Role, Setting};
use inbetween_gpu::Table;
use inbetween_scene::Swarm;
use inbetween_sim::Simulated;

use super::*;

const PIXEL: f32 = 4.0 / SIDE as f32;

fn drawn_as(drawing: Drawing) -> Actor {
    Actor::new(Role::Emitter).with(Setting::Drawing, &drawing.value())
}

fn particle(position: [f32; 3], size: f32, color: Vec4) -> Particle {
    let mut particle = Particle::zeroed().with_color(color);
    (particle.position, particle.size) = (position.into(), size);
    (particle.rotation, particle.age) = (Quat::IDENTITY, 10.0);
    particle
}

fn swarm(gpu: &Gpu, node: NodeId, particles: &[Particle]) -> Swarm {
    let table = Table::of(gpu, "particles", bytemuck::pod_collect_to_vec(particles)).unwrap();
    let bounds = Aabb::around(particles.iter().map(|particle| particle.position));
    Swarm { node, count: particles.len() as u32, first: 0, table: Arc::new(table), bounds }
}

impl Set {
    fn emit(&mut self, emitter: Actor, particles: &[Particle]) -> NodeId {
        let node = self.gltf.add("nodes", json!({}));
        self.swarms.push((node, emitter, particles.into()));
        node
    }

    /// With a black wall far behind, so that a picture shows only the light that is added.
    fn black() -> Self {
        let mut set = Self::new();
        set.square(unlit(Vec4::W), json!({"translation": [0, 0, -8], "scale": [20, 20, 1]}));
        set
    }

    fn with_perspective(mut self) -> Self {
        self.view.eye.lens = Lens::Perspective { vertical_fov: 2.0 * 0.2f32.atan(), aspect: None };
        self
    }

    pub(super) fn show_swarms(&self, gpu: &Gpu, stage: &mut Stage) {
        let swarms = self.swarms.iter().map(|(node, _, particles)| swarm(gpu, *node, particles));
        let simulated = Simulated { swarms: swarms.collect(), ..Simulated::default() };
        stage.show_simulated(Some(Arc::new(simulated)));
    }
}

impl Photo {
    /// The red that it shows, times area.
    fn light(&self) -> f32 {
        let along = |pixel: u32| (pixel as f32 + 0.5) * PIXEL - 2.0;
        let reds =
            (0..SIDE * SIDE).map(|pixel| self.at(along(pixel % SIDE), along(pixel / SIDE)).x);
        reds.sum::<f32>() * PIXEL * PIXEL
    }
}

#[test]
fn faint_glow_adds_up_and_the_dead_add_nothing() {
    let mut set = Set::black();
    let [red, blue] = [RED, BLUE].map(|color| particle([0.0; 3], 2.0, color.with_w(0.1)));
    let dead = particle([0.0; 3], 0.0, Vec4::ONE);
    set.emit(drawn_as(Drawing::Glow), &[red, dead, red, red]);
    set.emit(drawn_as(Drawing::Glow).with(Setting::Brightness, &[2.0]), &[blue]);
    let photo = set.shoot();
    photo.assert(0.0, 0.0, Vec3::new(0.3, 0.0, 0.2));
    photo.assert(1.05, 0.0, Vec3::ZERO);
}

#[test]
fn orange_glow_climbs_through_yellow_to_white() {
    let [few, more, many] = [1, 20, 240].map(|count| {
        let mut set = Set::black();
        let flame = particle([0.0; 3], 2.0, Vec4::new(1.0, 0.25, 0.0, 0.5));
        set.emit(drawn_as(Drawing::Glow), &vec![flame; count]);
        set.shoot().at(0.0, 0.0)
    });
    assert!(few.abs_diff_eq(Vec3::new(0.5, 0.125, 0.0), 0.01), "{few}");
    assert!(more.y > 0.85 && more.z < 0.2, "{more}");
    assert!(many.min_element() > 0.9, "{many}");
}

/// The profile (1 - r²)² holds a third of its disc, and 16/15 of a radius across a streak. The
/// tolerance is for sampling it only three times across.
#[test]
fn sprites_and_streaks_thinner_than_a_pixel_keep_their_light() {
    for (width, shift) in [(0.2, 0.0), (0.2, 0.5), (0.7, 0.3), (8.0, 0.0)] {
        let radius = width * PIXEL / 2.0;
        let mut speck = particle([shift * PIXEL, shift * PIXEL, 0.0], 2.0 * radius, RED);
        speck.velocity = Vec3::new(3.0, 1.0, 0.0);
        let (disc, length) = (PI / 3.0 * radius * radius, 0.5 * speck.velocity.length());
        for (drawing, area, brightness) in [
            (Drawing::Glow, disc, 0.5 * (3.0 / width).max(1.0).powi(2)),
            (Drawing::Streaks, disc + 16.0 / 15.0 * radius * length, 0.3 * (3.0 / width).max(1.0)),
        ] {
            for mut set in [Set::black(), Set::black().with_perspective()] {
                let look = drawn_as(drawing).with(Setting::Trail, &[0.5]);
                set.emit(look.with(Setting::Brightness, &[brightness]), &[speck]);
                let share = set.shoot().light() / (brightness * area);
                assert!((share - 1.0).abs() < 0.06, "{drawing:?} {width} wide keeps {share}");
            }
        }
    }
}

#[test]
fn a_streak_trails_its_particle_but_not_past_its_birth() {
    let mut set = Set::black();
    let [mut old, mut young] = [1.0, -1.0].map(|y| particle([1.0, y, 0.0], 0.4, RED));
    (old.velocity, young.velocity, young.age) = (Vec3::X * 4.0, Vec3::X * 4.0, 0.1);
    set.emit(drawn_as(Drawing::Streaks).with(Setting::Trail, &[0.5]), &[old, young]);
    let photo = set.shoot();
    let lit = |y| [-1.4, -0.8, 0.8, 1.4].map(|x| photo.at(x, y).x > 0.1);
    assert_eq!([lit(1.0), lit(-1.0)], [[false, true, true, false], [false, false, true, false]]);
}

#[test]
fn smoke_and_glow_are_laid_far_to_near_across_emitters_from_either_side() {
    let mut set = Set::new();
    set.square(unlit(Vec4::W), json!({"translation": [0, 0, -8]}));
    set.square(unlit(Vec4::W), json!({"translation": [0, 0, 8], "rotation": [0, 1, 0, 0]}));
    let puff = |z: f32, color: Vec4| particle([0.0, 0.0, z], 2.0, color.with_w(0.5));
    set.emit(drawn_as(Drawing::Smoke), &[puff(2.0, RED), puff(-1.0, RED)]);
    set.emit(drawn_as(Drawing::Smoke), &[puff(1.0, BLUE)]);
    set.emit(drawn_as(Drawing::Glow), &[puff(0.0, Vec4::Y)]);
    set.shoot().assert(0.0, 0.0, Vec3::new(0.5 + 0.125, 0.125, 0.25));
    (set.view.eye.position, set.view.eye.rotation) = (Vec3::Z * -10.0, Quat::from_rotation_y(PI));
    set.shoot().assert(0.0, 0.0, Vec3::new(0.5 + 0.125, 0.25, 0.25));
}

#[test]
fn a_sprite_fades_as_it_sinks_into_a_wall() {
    for quality in [Quality::Draft, Quality::Full] {
        for perspective in [false, true] {
            let shown = [1.0, 0.3, -0.3].map(|z| {
                let mut set = if perspective { Set::new().with_perspective() } else { Set::new() };
                set.quality = quality;
                set.square(unlit(Vec4::W), json!({}));
                set.emit(drawn_as(Drawing::Glow), &[particle([0.0, 0.0, z], 2.0, RED.with_w(0.6))]);
                set.shoot().at(0.0, 0.0).x
            });
            assert!(Vec3::from(shown).abs_diff_eq(Vec3::new(0.6, 0.3, 0.0), 0.012), "{shown:?}");
        }
    }
}

#[test]
fn the_ground_fades_what_lies_on_it_and_shows_what_has_fallen_through() {
    let mut set = Set::new();
    set.square(unlit(Vec4::W), json!({"translation": [0, 2, -8], "scale": [2, 2, 1]}));
    set.view.display.look.grid = true;
    let puffs = [[-1.0, 0.0, 0.0], [1.0, -1.2, 0.0]].map(|at| particle(at, 1.0, RED.with_w(0.6)));
    set.emit(drawn_as(Drawing::Glow), &puffs);
    let photo = set.shoot();
    let redness = |x, y| photo.at(x, y).x - photo.at(x, y).y;
    assert!(redness(-1.0, 0.25) > 0.25 && redness(-1.0, -0.25) < 0.02 && redness(1.0, -1.2) > 0.5);
}

#[test]
fn wisps_differ_by_chance_and_age_and_turn_with_their_spin() {
    let shoot = |chance: f32, age: f32, spin: f32| {
        let (mut set, mut puff) = (Set::black(), particle([0.0; 3], 3.0, RED.with_w(0.6)));
        (puff.chance, puff.age) = (chance, age);
        set.emit(
            drawn_as(Drawing::Glow).with(Setting::Wisps, &[1.0]).with(Setting::Spin, &[spin]),
            &[puff],
        );
        set.shoot()
    };
    let (first, turned) = (shoot(0.75, 1.0, 0.0), shoot(0.75, 1.0, PI / 2.0));
    assert!(first != shoot(0.4, 1.0, 0.0) && first != shoot(0.75, 2.0, 0.0) && first != turned);
    for (x, y) in [(0.5, 0.0), (-0.3, 0.7), (0.8, -0.55)] {
        turned.assert(-y, x, first.at(x, y));
    }
}

/// Before a white wall at z = -2, under a sun of π/2 lux from the front and the right.
fn sunlit(emitter: Actor, particles: &[Particle], build: impl FnOnce(&mut Set)) -> Set {
    let mut set = Set::new();
    build(&mut set);
    set.square(lambertian(), json!({"translation": [0, 0, -2], "scale": [2, 2, 1]}));
    let turn = Quat::from_rotation_y(0.75f32.atan()).to_array();
    set.light(json!({"type": "directional", "intensity": PI / 2.0}), json!({"rotation": turn}));
    set.emit(emitter, particles);
    set
}

#[test]
fn spheres_are_shaded_by_their_normals_and_cast_and_receive_shadows() {
    let balls = [[0.5, 1.0, 0.0], [0.0, -1.0, 0.0], [1.2, -1.0, 1.6]]
        .map(|at| particle(at, 1.0, Vec4::ONE));
    for quality in [Quality::Draft, Quality::Full] {
        let photo = Set { quality, ..sunlit(drawn_as(Drawing::Spheres), &balls, |_| ()) }.shoot();
        // Where the normal is the way to the sun, which is 0.3 off the middle.
        assert!((photo.at(0.8, 1.0).x - toned(0.5).x).abs() < 0.03, "{}", photo.at(0.8, 1.0));
        assert!(photo.at(0.2, 1.0).x < 0.15);
        photo.assert(-1.0, 1.0, Vec3::ZERO);
        photo.assert(-1.0, 1.7, toned(0.4));
        photo.assert(0.3, -1.0, Vec3::ZERO);
    }
}

#[test]
fn a_lamp_s_shadow_of_a_sphere_is_the_cone_that_grazes_it() {
    let mut set = Set::new();
    set.square(lambertian(), json!({"scale": [2, 2, 1]}));
    set.light(json!({"type": "point", "intensity": 10}), json!({"translation": [0, 0, 2]}));
    set.emit(drawn_as(Drawing::Spheres), &[particle([0.0, 0.0, 1.0], 1.2, Vec4::ONE)]);
    let photo = set.shoot();
    // The sine of the cone's angle is 0.6, so its edge is at 1.5.
    assert!(photo.at(1.4, 0.0).x < 0.003 && photo.at(1.6, 0.0).x > 0.2);
}

#[test]
fn a_sphere_pokes_through_a_wall_as_far_as_it_should() {
    for mut set in [Set::new(), Set::new().with_perspective()] {
        set.square(unlit(BLUE), json!({"scale": [2, 2, 1]}));
        set.light(json!({"type": "directional", "intensity": 2}), json!({}));
        set.emit(drawn_as(Drawing::Spheres), &[particle([0.0, 0.0, -1.2], 3.0, RED)]);
        let photo = set.shoot();
        assert!(photo.at(0.82, 0.0).x > 0.1);
        photo.assert(0.98, 0.0, Vec3::Z);
    }
}

/// A hidden white plank, far off, turned and stretched, and twice as wide as high in its own axes.
fn plank(set: &mut Set) -> Actor {
    set.square(unlit(Vec4::ONE), json!({"translation": [5, 1, 0], "scale": [6, 3, 1]}));
    let child = set.gltf.json["nodes"].as_array().unwrap().len() - 1;
    let root = json!({"children": [child], "translation": [40, 0, 0], "rotation": [0.6, 0, 0, 0.8], "scale": [1, 5, 2]});
    let mut emitter = drawn_as(Drawing::Model);
    emitter.model = Some(set.gltf.add("nodes", root));
    set.view.focus.hidden.extend(emitter.model);
    emitter
}

#[test]
fn a_copy_is_centred_sized_turned_and_tinted_and_a_herd_stands() {
    let mut set = Set::black();
    let emitter = plank(&mut set);
    let mut upright = particle([1.0, 1.0, 0.0], 1.0, BLUE);
    upright.rotation = Quat::from_rotation_z(PI / 2.0);
    set.emit(emitter.clone(), &[particle([-1.0, 1.0, 0.0], 1.6, RED), upright]);
    let herd = emitter.with(Setting::Behaviour, &Behaviour::Herd.value());
    set.emit(herd, &[particle([0.0, -1.5, 0.0], 2.0, RED)]);
    let photo = set.shoot();
    for (x, y, half, color) in
        [(-1.0, 1.0, [0.8, 0.4], RED), (1.0, 1.0, [0.25, 0.5], BLUE), (0.0, -1.0, [1.0, 0.5], RED)]
    {
        for side in [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y] {
            for (beyond, expected) in [(-PIXEL, color.truncate()), (PIXEL, Vec3::ZERO)] {
                let at = Vec2::new(x, y) + side * (Vec2::from(half) + beyond);
                photo.assert(at.x, at.y, expected);
            }
        }
    }
}

#[test]
fn each_copy_plays_the_clip_at_its_own_phase_and_loops() {
    let mut set = Set::black();
    let mut emitter = plank(&mut set);
    let keys = json!({
        "input": set.gltf.accessor(&[0f32, 2.0]),
        "output": set.gltf.accessor(&[Vec3::new(5.0, 1.0, 0.0), Vec3::new(53.0, 1.0, 0.0)]),
    });
    let channel = json!({"sampler": 0, "target": {"node": 1, "path": "translation"}});
    emitter.clip =
        Some(set.gltf.add("animations", json!({"samplers": [keys], "channels": [channel]})));
    let rows = [(1.0, 0.0, -1.5), (0.0, 1.0, -0.1), (-1.0, 5.5, 0.6)];
    let copies = rows.map(|(y, phase, _)| {
        let mut copy = particle([-1.5, y, 0.0], 0.7, RED);
        copy.phase = phase;
        copy
    });
    set.emit(emitter, &copies);
    let photo = set.shoot();
    for (y, _, x) in rows {
        let lit = [-0.42, -0.28, 0.28, 0.42].map(|off| photo.at(x + off, y).x > 0.5);
        assert_eq!(lit, [false, true, true, false], "at height {y}");
    }
}

#[test]
fn copies_and_leaves_cast_shadows_and_no_model_means_spheres() {
    let flat = particle([0.5, 0.0, 0.0], 1.0, RED);
    let mut facing = flat;
    facing.rotation = Quat::from_rotation_x(-PI / 2.0);
    let leaves = drawn_as(Drawing::Model).with(Setting::Behaviour, &Behaviour::Leaves.value());
    let leaf = sunlit(leaves, &[facing], |_| ()).shoot();
    assert!(leaf.at(0.5, 0.0).x > 0.2 && leaf.at(0.5, 0.0).z < 0.05, "its back is lit");
    leaf.assert(0.9, 0.0, toned(0.4));
    leaf.assert(-1.0, 0.0, Vec3::ZERO);

    let copy = sunlit(drawn_as(Drawing::Glow), &[], |set| {
        let emitter = plank(set);
        set.emit(emitter, &[flat]);
    });
    copy.shoot().assert(-1.0, 0.0, Vec3::ZERO);
    let [spheres, unset] =
        [Drawing::Spheres, Drawing::Model].map(|it| sunlit(drawn_as(it), &[flat], |_| ()).shoot());
    assert!(spheres == unset);
}

#[test]
fn swarms_hide_with_their_nodes_and_those_of_other_nodes_are_skipped() {
    let mut set = Set::black();
    let [left, _] = [-1.0, 1.0]
        .map(|x| set.emit(drawn_as(Drawing::Glow), &[particle([x, 0.0, 0.0], 1.0, RED)]));
    let stray = [particle([0.0; 3], 1.0, RED)];
    set.emit(Actor::new(Role::Force), &stray);
    set.swarms.push((99, drawn_as(Drawing::Glow), stray.into()));
    let lit = |set: &Set| {
        let photo = set.shoot();
        [-1.0, 0.0, 1.0].map(|x| photo.at(x, 0.0).x > 0.5)
    };
    assert_eq!(lit(&set), [true, false, true]);
    set.view.focus.isolated = Some(left);
    assert_eq!(lit(&set), [true, false, false]);
    (set.view.focus.isolated, set.view.focus.hidden) = (None, [left].into());
    assert_eq!(lit(&set), [false, false, true]);
}

#[test]
fn framing_takes_in_the_particles() {
    let mut set = Set::new();
    let far = [[30.0, 5.0, 0.0], [40.0, 9.0, -3.0]];
    let node = set.emit(drawn_as(Drawing::Glow), &far.map(|at| particle(at, 0.1, RED)));
    let stage = set.stage(&STUDIO.lock().unwrap_or_else(PoisonError::into_inner).0);
    for hull in [stage.hull(&Focus::default()), stage.hull_of(node)] {
        let mut orbit = inbetween_stage::Orbit::facing(stage.document(), &hull);
        orbit.frame(&hull, 1.0);
        let shown = far.map(|at| orbit.eye().projector(Vec2::ONE)(at.into()).unwrap());
        assert!(shown.iter().all(|at| at.abs_diff_eq(Vec2::splat(0.5), 0.5)), "{shown:?}");
    }
}

#[test]
fn a_flame_is_drawn_out_along_its_velocity_and_keeps_its_light() {
    let [still, rising] = [0.0, 7.5].map(|speed| {
        let (mut set, mut flame) = (Set::black(), particle([0.0; 3], 1.5, RED.with_w(0.4)));
        flame.velocity = Vec3::Y * speed;
        set.emit(drawn_as(Drawing::Glow).with(Setting::Wisps, &[1.0]), &[flame]);
        set.shoot()
    });
    assert!(still.at(0.0, 0.85).x == 0.0 && rising.at(0.0, 0.85).x > 0.0);
    assert!(still.at(0.6, 0.0).x > 0.0 && rising.at(0.6, 0.0).x == 0.0);
    assert!((rising.light() / still.light() - 1.0).abs() < 0.03);
}

#[test]
fn a_canvas_that_is_kept_follows_the_eye_the_particles_and_edits_to_a_model() {
    let mut set = Set::black();
    let emitter = plank(&mut set);
    set.emit(emitter, &[particle([0.0, 1.0, 0.0], 2.0, RED)]);
    let puffs = [(1.0, RED), (-1.0, BLUE)].map(|(z, color)| particle([0.0, -1.0, z], 1.0, color));
    set.emit(drawn_as(Drawing::Smoke), &puffs);
    let (gpu, renderer) = &mut *STUDIO.lock().unwrap_or_else(PoisonError::into_inner);
    let (mut stage, mut canvas) = (set.stage(gpu), Canvas::default());
    let output = Output { size: [SIDE; 2], pixels_per_point: 1.0, quality: Quality::Draft };
    let mut shoot = |stage: &mut Stage, view: &View| {
        Photo(stage.photograph(renderer, &mut canvas, view, output).unwrap())
    };
    let first = shoot(&mut stage, &set.view);
    first.assert(0.0, 1.8, Vec3::ZERO);
    assert!(first.at(0.0, -1.0).x > 0.8);

    let mut behind = set.view.clone();
    (behind.eye.position, behind.eye.rotation) = (Vec3::Z * -5.0, Quat::from_rotation_y(PI));
    assert!(shoot(&mut stage, &behind).at(0.0, -1.0).z > 0.8);

    let square = json!({"op": "set-value", "node": 1, "property": "scale", "value": [6, 6, 1]});
    let square = serde_json::from_value(square).unwrap();
    stage.edit(|document, stale| document.apply(&[square], stale)).0.unwrap();
    shoot(&mut stage, &set.view).assert(0.0, 1.8, Vec3::X);

    set.swarms[1].2.remove(0);
    set.show_swarms(gpu, &mut stage);
    assert!(shoot(&mut stage, &set.view).at(0.0, -1.0).z > 0.8);
}

#[test]
fn thinning_keeps_each_particle_whose_number_is_a_multiple() {
    let gpu = Gpu::headless().unwrap();
    let particles =
        Vec::from_iter((0..5000).map(|index| particle([index as f32, 0.0, 0.0], 1.0, RED)));
    let whole = Swarm { first: 13, ..swarm(&gpu, 0, &particles) };
    let kept = whole.thinned(&gpu, 8).unwrap().read(&gpu).unwrap();
    assert!(kept.iter().map(|(_, particle)| particle).eq(particles[3..].iter().step_by(8)));
}
