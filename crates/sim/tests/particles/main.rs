//! The particle kernels against closed forms, and the checkpoints against fresh runs.

mod collisions;
mod crowds;
mod emission;
mod flight;
mod scrubbing;

use std::sync::{Arc, LazyLock};

use glam::{Quat, Vec3};
use inbetween_core::{
    Actor, Document, Mesh, Moment, Node, NodeId, Playing, Primitive, Property, Role, Scene,
    Setting, Tangent,
    edit::{Edit, Scope, Stale, Value},
};
use inbetween_gpu::Gpu;
use inbetween_scene::Particle;
use inbetween_sim::{DEFAULT_BUDGET, Simulator};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

const G: f32 = 9.81;

fn actor(role: Role, settings: &[(Setting, &[f32])]) -> Actor {
    settings.iter().fold(Actor::new(role), |actor, (setting, value)| actor.with(*setting, value))
}

/// Points that are born at rest at time 0, and live for ever unless `settings` say otherwise.
fn burst(count: u32, settings: &[(Setting, &[f32])]) -> Actor {
    use Setting::*;
    let usual: [(Setting, &[f32]); 7] = [
        (Rate, &[0.0]),
        (Burst, &[count as f32]),
        (Lifetime, &[0.0]),
        (Speed, &[0.0]),
        (Spread, &[0.0]),
        (Contact, &[0.0]),
        (Friction, &[0.0]),
    ];
    actor(Role::Emitter, &[&usual, settings].concat())
}

/// A scene with one clip.
#[derive(Clone)]
struct Set(Arc<Document>);

impl Set {
    fn new() -> Self {
        let mut set =
            Self(Arc::new(Document { scenes: vec![Scene::default()], ..Document::default() }));
        set.edit(Edit::NewClip { name: None, rate: None });
        set
    }

    fn document(&mut self) -> &mut Document {
        Arc::make_mut(&mut self.0)
    }

    fn edit(&mut self, edit: Edit) {
        self.document().apply(&[edit], &mut Stale::default()).unwrap();
    }

    fn add(&mut self, actor: Actor, at: impl Into<Vec3>) -> NodeId {
        let (document, mut node) =
            (self.document(), Node { actor: Some(Box::new(actor)), ..Node::default() });
        node.rest.translation = at.into();
        document.scenes[0].roots.push(document.nodes.len());
        document.nodes.push(node);
        document.nodes.len() - 1
    }

    fn turn(&mut self, node: NodeId, rotation: Quat) {
        self.document().nodes[node].rest.rotation = rotation;
    }

    fn give_mesh(&mut self, node: NodeId, positions: Vec<[f32; 3]>, indices: Vec<u32>) {
        let (document, primitive) = (
            self.document(),
            Primitive {
                positions: positions.into(),
                indices: indices.into(),
                ..Primitive::default()
            },
        );
        document.nodes[node].mesh = Some(document.meshes.len());
        document.meshes.push(Mesh { primitives: vec![primitive], ..Mesh::default() });
    }

    /// A square in the XZ plane, cut into cells, at the heights that `height` gives.
    fn give_sheet(
        &mut self,
        node: NodeId,
        side: f32,
        cells: u32,
        height: impl Fn(f32, f32) -> f32,
    ) {
        let (across, at) = (cells + 1, |step: u32| side * (step as f32 / cells as f32 - 0.5));
        let point = |index: u32| {
            [at(index % across), height(at(index % across), at(index / across)), at(index / across)]
        };
        let cell = |cell: u32| {
            [0, across, 1, 1, across, across + 1]
                .map(|corner| corner + cell / cells * across + cell % cells)
        };
        self.give_mesh(
            node,
            (0..across * across).map(point).collect(),
            (0..cells * cells).flat_map(cell).collect(),
        );
    }

    /// With straight lines between the keys.
    fn key(&mut self, property: Property, keys: &[(f32, &[f32])]) {
        for &(time, value) in keys {
            self.edit(Edit::SetKey {
                clip: 0.into(),
                address: property.into(),
                time,
                value: Value::Numbers(value.into()),
            });
        }
        self.edit(Edit::SetTangents {
            scope: Scope::new(0, [property]),
            tangent: Some(Tangent::Linear),
            side: None,
            weighted: None,
        });
    }

    /// Each emitter's living particles, with their numbers.
    fn all(&self, simulator: &mut Simulator, time: f64) -> Vec<Vec<(u64, Particle)>> {
        let simulated =
            simulator.simulate(&self.0, 0, &Moment::new(Playing::Clip(0), time)).unwrap();
        simulated.swarms.iter().map(|swarm| swarm.read(&GPU).unwrap()).collect()
    }

    /// The first emitter's particles at any time.
    fn run(&self) -> impl FnMut(f64) -> Vec<Particle> + use<> {
        let (set, mut simulator) = (self.clone(), simulator());
        move |time| {
            set.all(&mut simulator, time)
                .remove(0)
                .into_iter()
                .map(|(_, particle)| particle)
                .collect()
        }
    }
}

fn simulator() -> Simulator {
    Simulator::new(&GPU, DEFAULT_BUDGET)
}

fn mean(particles: &[Particle], of: impl Fn(&Particle) -> f32) -> f32 {
    (particles.iter().map(|particle| f64::from(of(particle))).sum::<f64>() / particles.len() as f64)
        as f32
}

fn least(particles: &[Particle], of: impl Fn(&Particle) -> f32) -> f32 {
    particles.iter().map(of).reduce(f32::min).unwrap()
}

fn most(particles: &[Particle], of: impl Fn(&Particle) -> f32) -> f32 {
    -least(particles, |particle| -of(particle))
}

#[track_caller]
fn assert_near(found: f32, expected: f32, within: f32) {
    assert!((found - expected).abs() <= within, "{found} is not within {within} of {expected}");
}
