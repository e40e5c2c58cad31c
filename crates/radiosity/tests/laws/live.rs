use inbetween_core::{Influences, Skin};
use inbetween_radiosity::{Live, Request};

use super::*;

const BLOCK: usize = 1;
const PANEL: usize = 2;
const BULB: usize = 3;
const JOINT: usize = 4;
const FAR_ROOM: usize = 6;

/// A room with a block, a panel, a bulb and a skinned pillar, and another room far off.
fn furnished() -> Set {
    let mut set = Set::new(0.25);
    set.add(room(Vec3::new(-1.5, 0.0, -1.5), Vec3::splat(1.5)), matt([0.7; 3]));
    set.add(block(Vec3::new(-0.9, 0.0, -0.8), Vec3::new(-0.3, 0.7, -0.2)), matt([0.8, 0.2, 0.1]));
    set.add([turned(level(Vec3::Y * 1.45, 0.6))], glowing([10.0; 3]));
    set.light(LightKind::Point, 0.3, Vec3::new(0.6, 0.9, -0.6), Vec3::Y);
    set.node(Node::default());
    let pillar =
        set.add(block(Vec3::new(0.4, 0.0, 0.4), Vec3::new(0.8, 0.9, 0.8)), matt([0.1, 0.7, 0.2]));
    set.0.nodes[pillar].skin = Some(0);
    set.0.skins.push(Skin {
        name: String::new(),
        joints: vec![JOINT],
        inverse_binds: vec![Default::default()],
    });
    set.0.meshes[3].primitives[0].influences = vec![Influences {
        joints: vec![[0; 4]; 24].into(),
        weights: vec![[1.0, 0.0, 0.0, 0.0]; 24].into(),
    }];
    set.add(
        room(Vec3::splat(10.0), Vec3::splat(11.0)),
        Material { emissive: Vec3::ONE, ..matt([0.5; 3]) },
    );
    set
}

fn light(solution: &Solution) -> Vec<Vec3> {
    let mut rng = fastrand::Rng::with_seed(4);
    shown(solution, (0..2000).map(|_| [Vec3::new(0.0, 1.1, 0.0), any_direction(&mut rng)]))
}

fn error(found: &[Vec3], expected: &[Vec3]) -> f32 {
    let missed: f32 = found.iter().zip(expected).map(|(a, b)| a.distance_squared(*b)).sum();
    (missed / expected.iter().map(|it| it.length_squared()).sum::<f32>()).sqrt()
}

/// Those of one node's patches, each by the centres of its two ends.
fn links(solution: &Solution, node: usize) -> Vec<[Vec3; 2]> {
    let mut found = Vec::new();
    let each = |row: usize, column: usize, _| {
        found.extend(
            (solution.patch(row).part.node == node)
                .then(|| [row, column].map(|it| solution.patch(it).centre)),
        )
    };
    solution.form_factors(each).unwrap();
    found
}

#[test]
fn a_scene_that_is_edited_live_comes_to_the_light_of_a_fresh_solve() {
    let (mut set, mut rng) = (furnished(), fastrand::Rng::with_seed(5));
    let mut solver = set.solver();
    for _ in 0..4 {
        let before = light(&solver.settle().unwrap());
        // Each edit interrupts the work on the one before.
        for edit in 0..8 {
            let (shift, color) = (
                any_direction(&mut rng).with_y(0.0) * 0.4,
                Vec3::new(rng.f32(), rng.f32(), rng.f32()),
            );
            match edit {
                0..3 => set.0.nodes[[BLOCK, PANEL, JOINT][edit]].rest.translation = shift,
                3 => set.0.nodes[BULB].rest.translation = Vec3::new(0.6, 0.9, -0.6) + shift,
                4 => set.0.materials[0].base_color = (0.85 * color).extend(1.0),
                5 => set.0.materials[1].emissive = color * f32::from(rng.bool()),
                6 => set.0.lights[0].intensity = color.x,
                _ if set.0.scenes[0].roots.contains(&BLOCK) => {
                    set.0.scenes[0].roots.retain(|&root| root != BLOCK)
                }
                _ => set.0.scenes[0].roots.push(BLOCK),
            }
            solver.follow(set.snapshot());
            (0..rng.usize(1..3)).for_each(|_| drop(solver.step().unwrap()));
        }
        let (live, fresh) = (light(&solver.settle().unwrap()), light(&set.solve()));
        assert!(
            error(&live, &fresh) < 0.02 && error(&before, &fresh) > 0.1,
            "{}",
            error(&live, &fresh)
        );
    }
}

#[test]
fn a_change_keeps_every_link_that_it_does_not_affect() {
    let mut set = furnished();
    let mut solver = set.solver();
    let settled = solver.settle().unwrap();
    solver.follow(set.snapshot());
    assert_eq!(solver.steps_left(), 0);

    set.0.materials[0].base_color.x = 0.2;
    set.0.materials[2].emissive *= 3.0;
    set.0.nodes[BULB].rest.translation.x = 0.2;
    solver.follow(set.snapshot());
    let relit = solver.step().unwrap();
    assert!(
        links(&relit, 0) == links(&settled, 0)
            && error(&light(&relit), &light(&set.solve())) < 0.025
    );

    set.0.nodes[BLOCK].rest.translation.x += 0.3;
    solver.follow(set.snapshot());
    let moved = solver.step().unwrap();
    assert!(
        links(&moved, FAR_ROOM) == links(&settled, FAR_ROOM)
            && links(&moved, 0) != links(&settled, 0)
    );
}

#[test]
fn a_nudge_does_not_make_the_light_flicker() {
    let mut set = furnished();
    let mut solver = set.solver();
    let mut last = light(&solver.settle().unwrap());
    for _ in 0..4 {
        set.0.nodes[JOINT].rest.translation.z += 0.002;
        solver.follow(set.snapshot());
        let next = light(&solver.step().unwrap());
        // The few points that the pillar or its shadow passes over do change.
        let changed =
            next.iter().zip(&last).filter(|(a, b)| a.distance(**b) > 0.02 * b.length()).count();
        assert!(changed < next.len() / 50, "{changed}");
        last = next;
    }
}

#[test]
fn a_door_that_shuts_puts_out_the_light_behind_it() {
    let mut set = Set::new(0.3);
    set.add(room(Vec3::splat(-1.0), Vec3::ONE), matt([0.8; 3]));
    set.add([level(Vec3::new(-0.6, -0.9, 0.0), 0.3)], glowing([50.0; 3]));
    let door =
        set.add(block(Vec3::new(0.1, -1.1, -1.1), Vec3::new(0.11, 1.1, 1.1)), matt([0.8; 3]));
    set.0.nodes[door].rest.translation.z = 1.0;
    let mut solver = set.solver();
    let behind = |solution: &Solution| gathered(solution, Vec3::X * 0.6, Vec3::NEG_X).x;
    let open = behind(&solver.settle().unwrap());
    for gap in [0.6, 0.3, 0.0] {
        set.0.nodes[door].rest.translation.z = gap;
        solver.follow(set.snapshot());
        solver.step().unwrap();
    }
    let shut = behind(&solver.settle().unwrap());
    assert!(open > 0.3 && shut < 1e-3 * open, "{open} {shut}");
}

#[test]
fn a_solve_is_the_same_bit_for_bit_however_it_is_run() {
    let set = furnished();
    let (sender, woken) = std::sync::mpsc::channel();
    let mut live = Live::new(&KERNELS, move || sender.send(()).unwrap_or_default());
    live.follow(set.snapshot());
    live.ask(Request { compare: true, meters: vec![[Vec3::Y, Vec3::Y]], sweeps: None });
    while live.is_busy(&live.progress()) {
        woken.recv().unwrap();
    }
    let (progress, direct) = (live.progress(), set.solve());
    assert!(progress.solution.unwrap().irradiances().unwrap() == direct.irradiances().unwrap());
    assert_eq!(progress.meters, [gathered(&direct, Vec3::Y, Vec3::Y)]);
    assert!(progress.residuals.iter().all(|curve| curve.len() > 10 && curve[10] < 0.05));
}
