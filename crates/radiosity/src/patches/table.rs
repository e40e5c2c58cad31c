//! The patches on the GPU. Shader side: `patches.wgsl`.

use inbetween_gpu::{Gpu, GpuError, Table};
use inbetween_scene::pack_direction;
use rayon::prelude::*;

use super::{Descent, Origin, Patches, SMOOTHING_LEVELS, neighbours, piece::Fork};
use crate::{words, world::World};

/// Links are traced this many at a time, spread over the hemisphere.
pub(crate) const LINKS_PER_BUNDLE: usize = 32;

const NOTHING: u32 = 0x7fff_ffff;
/// On a link or an origin: what it says was true before something moved.
const STALE: u32 = 1 << 31;

#[derive(Clone, Debug)]
pub(crate) struct PatchTable {
    pub(crate) table: Table,
    /// Where its sections start: places, details, spots, neighbours, taps, bundles, heirs and origins.
    pub(crate) sections: [u32; 8],
    /// Each patch's first bundle, and then the number of them all.
    pub(crate) first_bundles: Vec<u32>,
}

impl Patches {
    /// `bundles` says how many each patch gets, and `last` is the table of the patches before.
    pub(crate) fn upload(
        &self,
        gpu: &Gpu,
        world: &World,
        descent: &Descent,
        bundles: &[u32],
        last: Option<&PatchTable>,
    ) -> Result<PatchTable, GpuError> {
        let mut entries = self.trees(world);
        let mut first_bundles = vec![0];
        bundles
            .iter()
            .for_each(|count| first_bundles.push(first_bundles[first_bundles.len() - 1] + count));
        let mut sections = [0; 8];

        sections[0] = entries.len() as u32;
        // The top half of a float is enough for a radius, and a byte each for a normal's two numbers.
        entries.extend(self.iter().map(|(_, patch)| {
            let [_, x, _, y] = pack_direction(patch.normal).to_le_bytes();
            words(
                patch.centre,
                (patch.radius.to_bits() + 0x8000) & 0xffff_0000 | u32::from(x) | u32::from(y) << 8,
            )
        }));

        sections[1] = entries.len() as u32;
        let mut lists: Vec<u32> = Vec::new();
        for (index, ((object, patch), neighbours)) in self.iter().zip(&self.neighbours).enumerate()
        {
            let start = lists.len() / 4;
            // What shows of a buried patch takes its neighbours' light.
            let own = (!patch.buried || neighbours.is_empty()).then_some(index as u32);
            lists.extend(own.iter().chain(neighbours));
            lists.resize(lists.len().next_multiple_of(4), NOTHING);
            entries.extend([
                [start as u32, (lists.len() / 4) as u32, first_bundles[index], bundles[index]],
                words(patch.tint, world.objects[object].item.material as u32),
                [patch.area.to_bits(), patch.serial, 0, 0],
            ]);
        }

        sections[2] = entries.len() as u32;
        for (object, patch) in self.iter() {
            entries.extend(patch.spots.map(|spot| {
                let (point, normal) = world.objects[object].lifted(spot);
                words(point, pack_direction(normal))
            }));
        }

        sections[3] = entries.len() as u32;
        entries.extend_from_slice(lists.as_chunks().0);

        sections[4] = entries.len() as u32;
        let all = || (0..self.len() as u32).into_par_iter().with_min_len(1024);
        let mut steps: Vec<[u32; 8]> =
            all().map(|own| neighbours::steps(self, own, &self.neighbours[own as usize])).collect();
        for _ in 0..SMOOTHING_LEVELS {
            let taps: Vec<[u32; 8]> = all()
                .map(|own| neighbours::taps(self, own, steps[own as usize], self.scheme.size))
                .collect();
            entries.extend_from_slice(taps.as_flattened().as_chunks().0);
            steps = steps
                .iter()
                .map(|near| std::array::from_fn(|way| steps[near[way] as usize][way]))
                .collect();
        }

        sections[5] = entries.len() as u32;
        for (index, ((_, patch), origin)) in (0..).zip(self.iter().zip(&descent.origins)) {
            let earlier = |old: u32, bundle: u32| {
                let firsts = &last?.first_bundles[old as usize..];
                Some(firsts[0] + bundle).filter(|&bundle| bundle < firsts[1])
            };
            entries.extend((0..bundles[index as usize]).map(|bundle| {
                let before = match *origin {
                    Origin::Same(old) => earlier(old, bundle),
                    Origin::Moved(old) => earlier(old, bundle).map(|it| it | STALE),
                    _ => None,
                };
                [index, bundle, before.unwrap_or(NOTHING), patch.serial]
            }));
        }

        sections[6] = entries.len() as u32;
        for (heirs, untouched) in descent.heirs.iter().zip(&descent.untouched) {
            let stale = if *untouched || descent.disturbed.is_empty() { 0 } else { STALE };
            entries.extend_from_slice(
                heirs.map(|heir| heir.map_or(NOTHING | STALE, |heir| heir | stale)).as_chunks().0,
            );
        }

        sections[7] = entries.len() as u32;
        entries.extend(descent.origins.iter().map(|origin| match *origin {
            Origin::Same(old) => [old, 0, 0, 0],
            Origin::Moved(old) => [old | STALE, 0, 0, 0],
            _ => [NOTHING, 0, 0, 0],
        }));
        Ok(PatchTable { table: Table::of(gpu, "the patches", entries)?, sections, first_bundles })
    }

    /// The root of every face's tree, by face, and then the other forks.
    fn trees(&self, world: &World) -> Vec<[u32; 4]> {
        let forks: usize = self.divisions.iter().map(|division| division.forks.len()).sum();
        let mut entries = Vec::with_capacity(forks + 40 * self.len() + Table::MOST_PADDING);
        entries.resize(2 * world.firsts[self.divisions.len()] as usize, [0; 4]);
        for (index, division) in self.divisions.iter().enumerate() {
            let (roots, others) =
                division.forks.split_at(2 * world.objects[index].triangle_count() as usize);
            let shift = (entries.len() - roots.len()) as u32;
            let entry = |fork: &Fork| match *fork {
                Fork::Nothing => [NOTHING, 0, 0, 0],
                Fork::Patch(patch) => [self.firsts[index] + patch, 0, 0, 0],
                Fork::Split { line, first } => words(line, first + shift),
            };
            entries[2 * world.firsts[index] as usize..]
                .iter_mut()
                .zip(roots)
                .for_each(|(slot, fork)| *slot = entry(fork));
            entries.extend(others.iter().map(entry));
        }
        entries
    }
}
