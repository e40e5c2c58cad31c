//! Posing with no skeleton: some points of a mesh are handles, and the rest follows them, as rigidly
//! as it can or as example shapes suggest.

mod arap;
mod examples;
mod links;
mod net;
mod poisson;
mod poses;
mod puppet;

use glam::{DMat3, DVec3, Vec3};
use inbetween_core::Progress;

use self::{arap::Arap, examples::Examples, net::Net, poisson::Poisson};
pub use self::{poses::Poses, puppet::Puppet};
use crate::Surface;

/// A solve has settled when a step moves no knot by this share of the mesh's size.
const STILL: f64 = 2e-5;

/// How a mesh is made ready for posing.
#[derive(Clone, Debug)]
pub struct Pliancy {
    /// A mesh with more points is reduced to about so many.
    pub knots: usize,
    /// Points that must be knots, so that they can be handles.
    pub handles: Vec<u32>,
    /// Other places for all of the points. With none, the mesh stays as rigid as it can.
    pub examples: Vec<Vec<Vec3>>,
}

impl Default for Pliancy {
    fn default() -> Self {
        Self { knots: 2000, handles: Vec::new(), examples: Vec::new() }
    }
}

/// The knots in one pose.
#[derive(Clone)]
struct State {
    places: Vec<DVec3>,
    turns: Vec<DMat3>,
    /// How much there is of each example.
    mix: Vec<f64>,
}

impl State {
    fn is_within(&self, other: &Self, reach: f64) -> bool {
        self.places.iter().zip(&other.places).all(|(a, b)| a.distance_squared(*b) < reach * reach)
    }
}

/// A mesh in a pose, which each solve starts from.
pub struct Pliable {
    rest: Vec<Vec3>,
    size: f64,
    net: Net,
    poisson: Poisson,
    arap: Arap,
    examples: Examples,
    state: State,
    /// Whether the mix of examples is yet to be found for the places.
    is_lost: bool,
}

impl Pliable {
    pub(crate) const MOST_EXAMPLES: usize = 100;
    pub const MOST_HANDLES: usize = 500;

    pub fn new(surface: &Surface, how: &Pliancy, progress: &Progress) -> Result<Self, String> {
        let (rest, size) = (surface.points.clone(), surface.size());
        let mut all = how.examples.iter().flatten().chain(&surface.points);
        if rest.len() < 2 {
            return Err("the mesh has no extent".into());
        } else if !(size.is_normal() && all.all(|point| point.is_finite())) {
            return Err("some of its vertices are infinitely far away".into());
        } else if how.examples.len() > Self::MOST_EXAMPLES {
            let (count, most) = (how.examples.len(), Self::MOST_EXAMPLES);
            return Err(format!("{count} examples are too many. Choose at most {most}"));
        }
        let net = Net::new(surface, how.knots.max(4), &how.handles, progress)?;
        let poisson = Poisson::new(&net).ok_or("its edges give no solvable system")?;
        progress.reach(0.7)?;
        let arap = Arap::new(&net);
        let examples = Examples::new(&net, &arap, &rest, &how.examples);
        let state = State {
            places: net.rest.clone(),
            turns: vec![DMat3::IDENTITY; net.knots.len()],
            mix: vec![0.0; examples.len()],
        };
        Ok(Self { rest, size: size.into(), net, poisson, arap, examples, state, is_lost: true })
    }

    /// How many points are solved for.
    pub fn knots(&self) -> usize {
        self.net.knots.len()
    }

    /// The nearest point that can be a handle. In a mesh that is not reduced, any can.
    pub fn grip(&self, point: u32) -> u32 {
        self.net.knots[self.net.owners[point as usize] as usize]
    }

    /// Goes on from a shape that came from elsewhere, such as an undo.
    pub fn resume(&mut self, shape: &[Vec3]) {
        let known = State { places: self.net.places_in(shape), turns: Vec::new(), mix: Vec::new() };
        if !known.is_within(&self.state, STILL * self.size) {
            let mix = std::mem::take(&mut self.state.mix);
            self.state = State { mix, ..self.arap.fit(&self.net, known.places) };
            self.is_lost = true;
        }
    }

    /// Takes handles to their goals. Each is a [grip](Self::grip), and the last goal of one counts.
    /// `goes_on` is given the energy before each step, and may end the solve early; the handles are
    /// met all the same. With no handles, the mesh goes back to rest.
    pub fn solve(&mut self, handles: &[(u32, Vec3)], mut goes_on: impl FnMut(f64) -> bool) {
        let (mut knots, mut goals) = (Vec::new(), Vec::new());
        for &(point, goal) in handles {
            let knot = self.net.owners[point as usize] as usize;
            match knots.iter().position(|&it| it == knot) {
                Some(place) => goals[place] = goal.as_dvec3(),
                None => (knots.push(knot), goals.push(goal.as_dvec3())).0,
            }
        }
        if knots.is_empty() {
            self.state.places.clone_from(&self.net.rest);
            self.state.turns.fill(DMat3::IDENTITY);
            return self.state.mix.fill(0.0);
        }
        let now = Vec::from_iter(knots.iter().map(|&knot| self.state.places[knot]));
        self.poisson.hold(&self.net, knots);
        let (system, state, still) =
            ((&self.net, &self.poisson), &mut self.state, STILL * self.size);
        if self.examples.len() == 0 {
            self.arap.relax(system, [&now, &goals], state, still, &mut goes_on);
        } else {
            let is_lost = std::mem::take(&mut self.is_lost);
            self.examples.relax(system, (&goals, is_lost), state, still, &mut goes_on);
        }
    }

    /// How much there is of each example.
    pub fn mix(&self) -> &[f64] {
        &self.state.mix
    }

    /// How far each point of the surface is from rest.
    pub fn offsets(&self) -> Vec<Vec3> {
        let State { places, turns, mix } = &self.state;
        if !self.net.is_reduced() {
            return places.iter().zip(&self.net.rest).map(|(a, b)| (a - b).as_vec3()).collect();
        }
        self.net.carry(&self.rest, (places, turns), |point, carried, linear| {
            Vec3::from(carried + linear * self.examples.detail(mix, point)) - self.rest[point]
        })
    }
}
