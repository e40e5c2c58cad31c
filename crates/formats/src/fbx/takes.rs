//! Takes, as clips that start at time zero. ufbx bakes layers, pivots and cubic curves to linear keys.

use std::collections::HashMap;

use glam::{Quat, Vec3};
use ufbx::{AnimStack, BakedAnim, BakedVec3};

use super::{
    Conversion, explain, index_of, mesh, number,
    optics::{LIGHTS, field_of_view},
    rotation, vector, within,
};
use crate::{Element, GltfBuilder, RATES, gltf::Channels};

/// Linear keys, on the file's timeline.
struct Keys<T> {
    keys: Vec<(f64, T)>,
    blend: fn(T, T, f32) -> T,
}

impl Keys<Vec3> {
    fn of(keys: &[BakedVec3]) -> Self {
        Self {
            keys: keys.iter().map(|key| (key.time, vector(key.value))).collect(),
            blend: Vec3::lerp,
        }
    }
}

impl<T: Copy> Keys<T> {
    fn at(&self, time: f64) -> Option<T> {
        let next = self.keys.partition_point(|key| key.0 <= time);
        let (from, before) = *self.keys.get(next.saturating_sub(1))?;
        Some(match self.keys.get(next).filter(|_| next > 0) {
            Some(&(to, after)) => (self.blend)(before, after, number((time - from) / (to - from))),
            None => before,
        })
    }

    fn times(&self) -> impl Iterator<Item = f64> {
        self.keys.iter().map(|key| key.0)
    }

    fn sampled(&self, times: &[f64]) -> Vec<T> {
        times.iter().filter_map(|&time| self.at(time)).collect()
    }
}

struct Take<'a> {
    baked: &'a BakedAnim,
    span: [f64; 2],
    rate: f64,
    channels: Channels,
    /// The accessor of each list of times.
    inputs: HashMap<Vec<u32>, usize>,
}

impl Take<'_> {
    fn key_time(&self, time: f64) -> f32 {
        number(time - self.span[0])
    }

    /// The take's ends, and those of some times that are between them, in order.
    fn cut(&self, times: impl Iterator<Item = f64>) -> Vec<f64> {
        let [start, end] = self.span;
        let mut times =
            Vec::from_iter(times.filter(|time| (start..end).contains(time)).chain(self.span));
        times.sort_by(f64::total_cmp);
        times.dedup_by_key(|time| self.key_time(*time));
        times
    }

    fn input(&mut self, gltf: &mut GltfBuilder, times: &[f64]) -> usize {
        let times = Vec::from_iter(times.iter().map(|&time| self.key_time(time)));
        *self
            .inputs
            .entry(bytemuck::pod_collect_to_vec(&times))
            .or_insert_with(|| gltf.accessor(&times))
    }

    fn property(&self, element: &ufbx::Element, name: &str) -> Option<Keys<Vec3>> {
        let elements = &self.baked.elements;
        let place = elements.binary_search_by_key(&element.element_id, |it| it.element_id).ok()?;
        let found = elements[place].props.iter().find(|it| it.name == name && !it.keys.is_empty());
        found.map(|it| Keys::of(&it.keys))
    }

    /// A track that only repeats the rest pose is left out, unless the clip would be empty.
    fn add<T: Element + PartialEq>(
        &mut self,
        gltf: &mut GltfBuilder,
        node: usize,
        path: &str,
        keys: Keys<T>,
        rest: T,
    ) {
        let is_still = keys.keys.windows(2).all(|pair| pair[0].1 == pair[1].1);
        let Some(&(_, first)) = keys.keys.first() else { return };
        if !(is_still && first == rest) || self.channels.is_empty() {
            let times = self.cut(keys.times().filter(|_| !is_still));
            let (input, output) = (self.input(gltf, &times), gltf.accessor(&keys.sampled(&times)));
            self.channels.add(node, path, input, output);
        }
    }

    fn add_pointed<T: Element>(
        &mut self,
        gltf: &mut GltfBuilder,
        pointer: String,
        keys: Option<Keys<Vec3>>,
        value: impl Fn(Vec3) -> T,
    ) {
        let Some(keys) = keys else { return };
        let times = self.cut(keys.times());
        let values = Vec::from_iter(keys.sampled(&times).into_iter().map(value));
        let (input, output) = (self.input(gltf, &times), gltf.accessor(&values));
        self.channels.point(gltf, &pointer, input, output);
    }
}

impl Conversion<'_, '_> {
    pub(super) fn add_take(&mut self, stack: &AnimStack) -> Result<(), String> {
        let (scene, name) = (self.scene, &*stack.element.name);
        let rate =
            Some(scene.settings.frames_per_second).filter(|it| (RATES[0]..=RATES[1]).contains(it));
        let options = ufbx::BakeOpts {
            temp_allocator: within(self.room.max(1)),
            result_allocator: within(self.room.max(1)),
            resample_rate: rate.unwrap_or(30.0),
            max_keyframe_segments: 1024,
            ..Default::default()
        };
        let baked = ufbx::bake_anim(scene, &stack.anim, options)
            .map_err(|cause| format!("in the take {name:?}: {}", explain(cause)))?;
        self.reserve(baked.metadata.result_memory_used, 1)?;
        let spans = [[stack.time_begin, stack.time_end], [baked.key_time_min, baked.key_time_max]];
        let mut take = Take {
            baked: &baked,
            span: spans
                .into_iter()
                .find(|[start, end]| (1e-9..1e6).contains(&(end - start)))
                .unwrap_or_default(),
            rate: rate.unwrap_or(30.0),
            channels: Channels::default(),
            inputs: HashMap::new(),
        };
        for own in &baked.nodes {
            let node = &scene.nodes[own.typed_id as usize];
            let Some(index) = index_of(node) else { continue };
            let (gltf, rest) = (&mut self.gltf, node.local_transform);
            let turns = own.rotation_keys.iter().map(|key| (key.time, rotation(key.value)));
            let turns = Keys {
                keys: turns.collect(),
                blend: |a, b, share| Quat::slerp(a, b, share).normalize(),
            };
            take.add(gltf, index, "rotation", turns, rotation(rest.rotation));
            take.add(
                gltf,
                index,
                "translation",
                Keys::of(&own.translation_keys),
                vector(rest.translation),
            );
            take.add(gltf, index, "scale", Keys::of(&own.scale_keys), vector(rest.scale));
        }
        for node in &scene.nodes {
            let Some(index) = index_of(node) else { continue };
            self.add_shapes(&mut take, index, node)?;
            self.add_settings(&mut take, index, node);
        }
        take.channels.finish(&mut self.gltf, name, take.rate);
        Ok(())
    }

    fn add_shapes(
        &mut self,
        take: &mut Take,
        index: usize,
        node: &ufbx::Node,
    ) -> Result<(), String> {
        let mesh =
            node.mesh.as_deref().filter(|_| !self.gltf.json["nodes"][index]["mesh"].is_null());
        let channels =
            mesh.into_iter().flat_map(mesh::channels).filter(|it| !it.keyframes.is_empty());
        let channels =
            Vec::from_iter(channels.map(|it| (it, take.property(&it.element, "DeformPercent"))));
        let keyed =
            || channels.iter().filter_map(|(channel, keys)| Some((channel, keys.as_ref()?)));
        if keyed().next().is_none() {
            return Ok(());
        }
        // In-between shapes are not linear in the weight, so they get a key on every frame.
        let has_stops = keyed().any(|(channel, _)| channel.keyframes.len() > 1);
        let frames =
            if has_stops { ((take.span[1] - take.span[0]) * take.rate) as usize } else { 0 };
        self.reserve(frames, 8)?;
        let frames = (0..frames).map(|frame| take.span[0] + frame as f64 / take.rate);
        let times = take.cut(keyed().flat_map(|(_, keys)| keys.times()).chain(frames));
        self.reserve(
            times.len(),
            4 * channels.iter().map(|it| it.0.keyframes.len()).sum::<usize>(),
        )?;
        let weights = times.iter().flat_map(|&time| {
            channels.iter().flat_map(move |(channel, keys)| {
                let percent = keys.as_ref().and_then(|keys| keys.at(time));
                mesh::shape_weights(
                    channel,
                    percent.map_or(number(channel.weight), |it| it.x / 100.0),
                )
            })
        });
        let output = self.gltf.accessor(&Vec::from_iter(weights));
        let input = take.input(&mut self.gltf, &times);
        take.channels.add(index, "weights", input, output);
        Ok(())
    }

    /// Visibility, a camera's zoom, and a light's colour and strength.
    fn add_settings(&mut self, take: &mut Take, index: usize, node: &ufbx::Node) {
        let gltf = &mut self.gltf;
        if let Some(keys) =
            take.property(&node.element, "Visibility").filter(|_| node.bone.is_none())
        {
            let shown =
                |&time: &f64| (take.key_time(time), keys.at(time).is_none_or(|it| it.x > 0.5));
            let mut shown = Vec::from_iter(take.cut(keys.times()).iter().map(shown));
            shown.dedup_by_key(|key| key.1);
            if shown != [(0.0, node.visible)] {
                take.channels.show(gltf, index, &shown, node.visible);
            }
        }
        let json = &gltf.json["nodes"][index];
        let (camera, light) =
            (json["camera"].as_u64(), json["extensions"][LIGHTS]["light"].as_u64());
        let has_lens = |it: &&ufbx::Camera| it.projection_mode == ufbx::ProjectionMode::Perspective;
        if let Some((own, camera)) = node.camera.as_deref().filter(has_lens).zip(camera) {
            let (pointer, tangent) =
                (format!("/cameras/{camera}/perspective/yfov"), own.field_of_view_tan.y);
            let angle =
                |length: Vec3| field_of_view(tangent * own.focal_length_mm / f64::from(length.x));
            take.add_pointed(gltf, pointer, take.property(&own.element, "FocalLength"), angle);
        }
        if let Some((own, light)) = node.light.as_deref().zip(light) {
            let pointer = |name: &str| format!("/extensions/{LIGHTS}/lights/{light}/{name}");
            let [color, percent] = ["Color", "Intensity"].map(|it| take.property(&own.element, it));
            take.add_pointed(gltf, pointer("color"), color, |it| it.clamp(Vec3::ZERO, Vec3::ONE));
            take.add_pointed(gltf, pointer("intensity"), percent, |it| it.x.max(0.0) / 100.0);
        }
    }
}
