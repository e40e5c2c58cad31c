//! What each teaching example shows.

use crate::Example;

#[derive(Clone, Copy, Debug)]
pub struct Lesson {
    example: &'static str,
    pub title: &'static str,
    pub idea: &'static str,
    /// `_{…}` is a subscript, and `^{…}` a superscript.
    pub equation: &'static str,
    pub symbols: &'static str,
    pub to_try: &'static str,
    /// The one that there is something to try on, and the inspector's heading for that.
    pub node: Option<(&'static str, &'static str)>,
}

impl Example {
    pub fn lesson(&self) -> Option<&'static Lesson> {
        LESSONS.iter().find(|lesson| lesson.example == self.name)
    }
}

const LESSONS: &[Lesson] = &[
    Lesson {
        example: "twist",
        title: "The candy wrapper",
        idea: "Linear blending averages the places where each joint would put a vertex. Under a twist those are on opposite sides, so their mean falls to the axis. Dual quaternions average the rotations instead.",
        equation: "p′ = Σ w_{i} M_{i} p",
        symbols: "w is the weight of each joint, and M its matrix.",
        to_try: "Pause, go to frame 60, press V, and click the waist on the left. The dots are where each bone alone would put that vertex.",
        node: None,
    },
    Lesson {
        example: "lattice",
        title: "Free-form deformation",
        idea: "A vertex keeps its coordinates within a grid of points, and is a weighted sum of them. The weights decide how smooth the result is, and whether it passes through the points.",
        equation: "p′ = Σ B_{i}(u) B_{j}(v) B_{k}(w) P_{ijk}",
        symbols: "u, v and w are its place in the grid, B the basis, and P the points.",
        to_try: "Pause while the vases are bent, select Trilinear and press F. It creases at each cell. B-spline is smooth, but bends least.",
        node: None,
    },
    Lesson {
        example: "muscle",
        title: "A driven lattice",
        idea: "Skinning alone cannot make a muscle swell. Here a lattice rides on the upper arm, and the elbow's angle fades its bulge in before the skin is bent.",
        equation: "P = P_{rest} + s(θ) ΔP",
        symbols: "θ is the joint's angle, s goes from 0 to 1 over its range, and ΔP is the bulge.",
        to_try: "Select the forearm, press R and turn it. The biceps follows with no key of its own.",
        node: Some(("Forearm", "Transform")),
    },
    Lesson {
        example: "bouncing-ball",
        title: "Timing and spacing",
        idea: "A falling ball follows a parabola, so its frames bunch at the top and spread at the floor. It stretches while it is fast and squashes as it lands, and keeps its volume through both.",
        equation: "y = y_{0} − g t^{2} / 2\ns_{x} = s_{z} = s_{y}^{−1/2}",
        symbols: "g is gravity, and s the scale along each axis.",
        to_try: "In Curves, drag the top of a hop downward, and then sideways so that it rises faster than it falls. The trail and the onion skins follow.",
        node: Some(("Ball", "Transform")),
    },
    Lesson {
        example: "gimbal",
        title: "Gimbal lock",
        idea: "Euler angles turn about three axes in order. When the middle one reaches 90°, the other two line up, and a small change of pose can need a large change of angles. A quaternion takes the shortest arc.",
        equation: "R = R_{z} R_{y} R_{x}\nq(t) = q_{0} (q_{0}^{−1} q_{1})^{t}",
        symbols: "R is a rotation as a matrix, and q as a quaternion.",
        to_try: "Pause at frame 48, where two rings line up. Then scrub back to 0: the Euler aeroplane swings wide, and the other turns directly.",
        node: Some(("Euler", "Transform")),
    },
    Lesson {
        example: "curvature",
        title: "Mean curvature",
        idea: "Mean curvature says how fast a surface would gain area if it were blown outward. It is 1/r on a sphere, half that on a cylinder, and zero on a soap film, whose two curvatures cancel.",
        equation: "H = (κ_{1} + κ_{2}) / 2",
        symbols: "The two κ are the greatest and the least curvatures at a point, in 1/m.",
        to_try: "Select a sphere, press S, type 2 and press Enter. Twice the radius has half the curvature.",
        node: None,
    },
    Lesson {
        example: "face",
        title: "Blend shapes",
        idea: "Each shape is a set of offsets from the neutral face, and they add. A corrective is a shape whose weight comes from a joint, and mends what the skin does in that pose.",
        equation: "p′ = p + Σ w_{k} Δp_{k}",
        symbols: "w is each shape's weight, and Δp its offset.",
        to_try: "Pause, and drag two of the sliders under Morph targets in the inspector. Their effects add, even where they overlap.",
        node: Some(("Face", "Morph targets")),
    },
    Lesson {
        example: "cornell",
        title: "Radiosity",
        idea: "Each patch sends out the light that it emits, and a share of what it gathers from every patch in its sight. Solving for all of them at once gives soft shadows, and colour that bleeds from the walls.",
        equation: "B_{i} = E_{i} + ρ_{i} Σ F_{ij} B_{j}",
        symbols: "B leaves a patch, E is emitted, ρ is its colour, and F the share of its view that another fills.",
        to_try: "Tick Step by Step in the Light panel, and click + beside Bounces. The ceiling is black until the first.",
        node: None,
    },
    Lesson {
        example: "doorway",
        title: "Form factors",
        idea: "The near room has no lamp. It is lit by what its patches can see through the door, and that is weighed by distance and by how squarely the two face each other.",
        equation: "F_{ij} ≈ V cos θ_{i} cos θ_{j} A_{j} / (π r^{2})",
        symbols: "V is 1 if nothing is between them, A is area, and r distance.",
        to_try: "Scroll down the Light panel, tick Show a Patch's Form Factors, and click the floor.",
        node: None,
    },
    Lesson {
        example: "time-of-day",
        title: "The cosine law",
        idea: "Sunlight is spread over more floor as the sun sinks. Most of a room never sees the sun, and is lit by the sky and by the bright patch on the floor.",
        equation: "E = E_{sun} cos θ",
        symbols: "E is illuminance in lux, and θ the angle from the normal.",
        to_try: "Choose Indirect in the Light panel and scrub through the day. That is all the light that has bounced.",
        node: None,
    },
    Lesson {
        example: "mirror",
        title: "Two passes",
        idea: "Radiosity holds only light that leaves a surface alike in all directions. Mirrors and glass come in a second pass, which follows rays from the eye until they meet that light.",
        equation: "r = d − 2 (d · n) n\nn_{1} sin θ_{1} = n_{2} sin θ_{2}",
        symbols: "d is the ray, n the normal, and r the reflection. The second line is refraction.",
        to_try: "Under Material in the inspector, raise the gold ball's Roughness.",
        node: Some(("Gold ball", "Material")),
    },
    Lesson {
        example: "fountain",
        title: "A particle system",
        idea: "Drops are born at a rate, with random speeds in a cone, and fall under gravity and drag. Where one lands, a second emitter makes a splash.",
        equation: "dv/dt = g − k v",
        symbols: "v is velocity, g gravity, and k the drag in 1/s.",
        to_try: "Under Launch in the inspector, halve the Speed. Without drag, the jet would be a quarter as high.",
        node: Some(("Fountain", "Launch")),
    },
    Lesson {
        example: "flock",
        title: "Boids",
        idea: "No bird leads. Each steers away from those that are too near, flies the way that its neighbours fly, and makes for their middle.",
        equation: "a = w_{s} S + w_{a} A + w_{c} C",
        symbols: "S, A and C are separation, alignment and cohesion, each with its weight.",
        to_try: "Under Flock, set Alignment to 0. The flock loosens.",
        node: Some(("Flock", "Flock")),
    },
    Lesson {
        example: "molecules",
        title: "Solid, liquid and gas",
        idea: "Molecules repel when they touch and attract a little further out. That one force gives a crystal, a drop or a gas, according to the heat.",
        equation: "U = ε [(σ/r)^{12} − 2 (σ/r)^{6}]",
        symbols: "ε is the Bond, σ the Size, and r the distance between two.",
        to_try: "Under Motion, double the Bond, and play. The crystal holds out to a greater heat.",
        node: Some(("Molecules", "Motion")),
    },
    Lesson {
        example: "ocean",
        title: "A sum of waves",
        idea: "The sea is thousands of sine waves, whose heights follow a measured spectrum. Each travels at the speed that its length gives it, so any frame can be worked out directly.",
        equation: "ω^{2} = g k tanh(k d)",
        symbols: "ω is the frequency, k is 2π over the wavelength, and d the depth.",
        to_try: "Lower the ocean's Depth to 2 m. The long waves slow down.",
        node: Some(("Ocean", "Simulation")),
    },
    Lesson {
        example: "integrators",
        title: "Stepping through time",
        idea: "A simulation replaces a curve by short steps. Explicit Euler gains energy at each one, and implicit Euler loses it. Using the new velocity for the position keeps it, for no more work.",
        equation: "v′ = v + h a(x)\nx′ = x + h v′",
        symbols: "This is symplectic Euler, with a step of h.",
        to_try: "In the Energy panel, take the spring's Step past 0.45 s, and then past 0.64 s. The methods blow up in turn.",
        node: None,
    },
    Lesson {
        example: "drape",
        title: "Cloth as constraints",
        idea: "Rather than push points with stiff springs, each small step moves them to satisfy a constraint. Its compliance says how far it may yield, so no stiffness can blow it up.",
        equation: "λ = −C / (Σ w |grad C|^{2} + α/h^{2})\nΔx = λ w grad C",
        symbols: "C is the constraint, w inverse mass, α compliance, and h the substep.",
        to_try: "Under Solver, set Method to Explicit and Substeps to 1, and play. It blows up, and a notice says how many it needs.",
        node: Some(("Cloth", "Solver")),
    },
    Lesson {
        example: "tear",
        title: "Strain and tearing",
        idea: "Strain is how much longer the cloth is than at rest. Where it passes a limit, a vertex splits in two, and its load goes to its neighbours, so the tear runs.",
        equation: "ε = L / L_{0} − 1",
        symbols: "L is the length of a thread, now and at rest.",
        to_try: "Under Look, tick Strain as colour, and step through the frames before the ball breaks through.",
        node: Some(("Banner", "Look")),
    },
    Lesson {
        example: "jelly",
        title: "Elastic solids",
        idea: "Each cell of a lattice resists two things: a change of its shape, once its rotation is taken out, and a change of its volume.",
        equation: "Ψ = μ |F − R|^{2} + λ (J − 1)^{2} / 2",
        symbols: "F is the deformation, R its rotation, and J the volume over that at rest. μ and λ resist shear and squeezing.",
        to_try: "Under Material, multiply the pudding's Modulus by four. It wobbles about twice as fast.",
        node: Some(("Pudding", "Material")),
    },
    Lesson {
        example: "clay",
        title: "Plasticity",
        idea: "A small strain springs back. Past the yield, the rest shape itself flows toward the strained one, and the dent stays.",
        equation: "dε_{p}/dt = k (ε − ε_{yield})",
        symbols: "ε is the elastic strain, and k the Plasticity in 1/s.",
        to_try: "Under Giving way, set the slab's Plasticity to 0, and it recovers like rubber.",
        node: Some(("Slab", "Giving way")),
    },
    Lesson {
        example: "dam-break",
        title: "A liquid of particles",
        idea: "Each particle finds its density from its neighbours. Where that is too high, pressure pushes them apart, which keeps the volume and floats what is lighter.",
        equation: "ρ_{i} = Σ m W(r_{ij})",
        symbols: "m is the mass of a particle, and W a weight that fades with distance.",
        to_try: "Under Look, set the water's Drawn as to Particles, and play it again.",
        node: Some(("Water", "Look")),
    },
    Lesson {
        example: "slime",
        title: "Viscous and elastic",
        idea: "Honey only resists flowing. Slime also has springs between its particles, whose rest lengths give way slowly, so it bounces when struck and pours when left.",
        equation: "f = k (r − L)\ndL/dt = α (r − L − γ L)",
        symbols: "L is the rest length, which grows while it is stretched past the Yield γ. α is the Plasticity.",
        to_try: "Under Springs, set the slime's Plasticity to 0. It becomes a jelly.",
        node: Some(("Slime", "Springs")),
    },
    Lesson {
        example: "smoke",
        title: "Gas on a grid",
        idea: "Each step carries the velocity along itself and adds buoyancy. Then it finds the pressure that stops gas from piling up or thinning out anywhere.",
        equation: "du/dt = −grad p + f\ndiv u = 0",
        symbols: "u is the velocity of a parcel of gas, p pressure over density, and f the forces.",
        to_try: "Under Gas, set the smoke's Vorticity to 0. The small curls go, since a grid smooths them away.",
        node: Some(("Smoke", "Gas")),
    },
    Lesson {
        example: "dominoes",
        title: "Rigid bodies",
        idea: "A contact changes two velocities at once, by an impulse. Friction can hold only a share of it, and past that share the bodies slide.",
        equation: "v′ = −e v\n|j_{t}| ≤ μ j_{n}",
        symbols: "v is the closing speed, e the Bounce, μ the Friction, and j the impulse.",
        to_try: "Choose Simulate > Plot the Energy. Each fall turns potential energy into motion, and contacts take it away.",
        node: None,
    },
    Lesson {
        example: "collisions",
        title: "Finding collisions",
        idea: "Testing every pair soon costs more than all the rest. A broad phase rules most of them out by their boxes, with a grid, a tree, or a queue of the soonest that each pair could meet.",
        equation: "pairs = n (n − 1) / 2",
        symbols: "n is the number of bodies.",
        to_try: "Raise Grid cell to 5 m, and then lower it to 0.02 m. Both are far worse than a cell the size of a body.",
        node: Some(("Lesson", "Simulation")),
    },
];

#[test]
fn every_lesson_has_its_example_and_its_node() {
    for lesson in LESSONS {
        let example = Example::named(lesson.example).expect(lesson.example);
        if let Some((name, heading)) = lesson.node {
            let nodes = example.open().unwrap().document.nodes;
            let node = nodes.iter().find(|node| node.name == name).expect(name);
            let settings = node.actor.iter().flat_map(|actor| actor.role().settings());
            let mut headings = settings.map(|it| it.entry().group);
            let sections = ["Transform", "Simulation", "Material", "Morph targets"];
            assert!(sections.contains(&heading) || headings.any(|it| it == heading), "{name}");
        }
    }
}
