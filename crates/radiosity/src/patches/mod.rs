//! The patches of a whole world, and how they follow from those before.

mod contact;
mod division;
mod neighbours;
mod piece;
mod scheme;
mod shape;
mod spots;
mod table;

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use glam::Vec3A;
use inbetween_core::Aabb;
use inbetween_gpu::GpuError;
use rayon::prelude::*;

pub(crate) use self::{
    division::{Cell, Division, Patch},
    neighbours::SMOOTHING_LEVELS,
    piece::pieces_of,
    scheme::Scheme,
    spots::SPOTS,
    table::{LINKS_PER_BUNDLE, PatchTable},
};
use crate::{Snapshot, maps::Maps, object::Spot, world::World};

/// What a storage buffer can hold the state of.
pub(crate) const MOST_PATCHES: usize = 1_600_000;

#[derive(Debug)]
pub(crate) struct Patches {
    pub(crate) scheme: Scheme,
    /// One for each object.
    pub(crate) divisions: Vec<Arc<Division>>,
    firsts: Vec<u32>,
    owners: Vec<u32>,
    pub(crate) neighbours: Vec<Vec<u32>>,
}

/// How new patches stand to earlier ones.
#[derive(Debug, Default)]
pub(crate) struct Descent {
    /// For each new patch.
    pub(crate) origins: Vec<Origin>,
    /// For each earlier patch, what each of its spots is now on.
    pub(crate) heirs: Vec<[Option<u32>; SPOTS]>,
    /// For each earlier patch, whether it is still there, in the same place.
    pub(crate) untouched: Vec<bool>,
    /// Where geometry has changed.
    pub(crate) disturbed: Vec<Aabb>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    New,
    /// Its middle was on this patch.
    Within(u32),
    Moved(u32),
    Same(u32),
}

impl Origin {
    pub(crate) fn patch(self) -> Option<usize> {
        match self {
            Self::New => None,
            Self::Within(patch) | Self::Moved(patch) | Self::Same(patch) => Some(patch as usize),
        }
    }
}

impl Patches {
    /// `refined` gives the cells to halve in each object. Without it, they stay as they were.
    pub(crate) fn new(
        snapshot: &Snapshot,
        maps: &Maps,
        world: &World,
        scheme: Scheme,
        last: Option<(&World, &Self)>,
        refined: Option<&[BTreeSet<Cell>]>,
    ) -> Result<(Self, Descent), GpuError> {
        let too_many = |count: f32| GpuError::TooLarge {
            what: "the light of so many patches",
            needed: (count * 80.0) as u64 >> 20,
            allowed: (MOST_PATCHES as u64 * 80) >> 20,
        };
        let least = scheme.area / (scheme.size * scheme.size);
        if least > MOST_PATCHES as f32 {
            return Err(too_many(least));
        }
        let moved = last.is_some_and(|(old, _)| !std::ptr::eq(old, world));
        let disturbed = if moved { world.disturbed.clone() } else { Vec::new() };
        let earlier = |index: usize| if moved { world.earlier[index] } else { last.map(|_| index) };
        let unmoved = |index: usize| {
            last.zip(earlier(index)).is_some_and(|((old, _), place)| {
                Arc::ptr_eq(&old.objects[place], &world.objects[index])
            })
        };
        let zones = crate::zones::merged(&disturbed, 16);
        let divide = |(index, object): (usize, &Arc<crate::object::Object>)| {
            let own = scheme.of(object);
            let old = last
                .zip(earlier(index))
                .map(|((_, old), place)| &old.divisions[place])
                .filter(|old| old.scheme == own);
            let cells = refined.map(|all| &all[index]).or(old.map(|old| &old.refined));
            let zone = object.bounds.grown(Vec3A::splat(0.2 * own.size));
            let kept = old.filter(|old| {
                unmoved(index)
                    && cells == Some(&old.refined)
                    && !zones.iter().any(|it| it.overlaps(&zone))
            });
            kept.cloned().unwrap_or_else(|| {
                Arc::new(Division::new(
                    snapshot,
                    maps,
                    world,
                    index,
                    own,
                    cells.cloned().unwrap_or_default(),
                ))
            })
        };
        let divisions: Vec<_> = world.objects.par_iter().enumerate().map(divide).collect();
        let (mut firsts, mut owners) = (Vec::new(), Vec::new());
        for (index, division) in (0..).zip(&divisions) {
            firsts.push(owners.len() as u32);
            owners.resize(owners.len() + division.patches.len(), index);
        }
        if owners.len() > MOST_PATCHES {
            return Err(too_many(owners.len() as f32));
        }
        let mut patches = Self { scheme, divisions, firsts, owners, neighbours: Vec::new() };
        let count = last.map_or(0, |(_, old)| old.len());
        let mut descent = Descent {
            origins: vec![Origin::New; patches.len()],
            heirs: vec![[None; SPOTS]; count],
            untouched: vec![false; count],
            disturbed,
        };
        for index in 0..world.objects.len() {
            if let Some(((_, old), place)) = last.zip(earlier(index)) {
                patches.trace_descent(index, old, place, unmoved(index), &mut descent);
            }
        }
        patches.neighbours =
            patches.find_neighbours(world, last.map(|(_, old)| old), &descent, &zones);
        Ok((patches, descent))
    }

    fn trace_descent(
        &self,
        object: usize,
        old: &Self,
        old_object: usize,
        unmoved: bool,
        descent: &mut Descent,
    ) {
        let (now, before) = (&self.divisions[object], &old.divisions[old_object]);
        let (first, old_first) = (self.firsts[object], old.firsts[old_object]);
        let kept = Arc::ptr_eq(now, before);
        let places: HashMap<u64, u32> =
            before.patches.iter().filter(|_| !kept).map(|patch| patch.id).zip(0..).collect();
        for (place, patch) in (0..).zip(&now.patches) {
            let same = if kept { Some(place) } else { places.get(&patch.id).copied() }
                .map(|place| old_first + place);
            if let Some(same) = same {
                (descent.heirs[same as usize], descent.untouched[same as usize]) =
                    ([Some(first + place); SPOTS], unmoved);
            }
            descent.origins[(first + place) as usize] = match same {
                Some(same) if unmoved => Origin::Same(same),
                Some(same) => Origin::Moved(same),
                None => old.at(old_object, patch.spots[0]).map_or(Origin::New, Origin::Within),
            };
        }
        for (heirs, patch) in descent.heirs[old_first as usize..]
            .iter_mut()
            .zip(&before.patches)
            .filter(|(heirs, _)| heirs[0].is_none())
        {
            *heirs = patch.spots.map(|spot| self.at(object, spot));
        }
    }

    /// Only those near a change are looked for again.
    fn find_neighbours(
        &self,
        world: &World,
        old: Option<&Self>,
        descent: &Descent,
        zones: &[Aabb],
    ) -> Vec<Vec<u32>> {
        let index = neighbours::index(self);
        let find = |own: u32| {
            let (_, patch) = self.get(own);
            let reach = neighbours::ball(
                patch.centre,
                patch.radius + 2.0 * self.scheme.size.max(patch.radius),
            );
            let before = match (old, descent.origins[own as usize]) {
                (Some(old), Origin::Same(same))
                    if !zones.iter().any(|zone| zone.overlaps(&reach)) =>
                {
                    Some(&old.neighbours[same as usize])
                }
                _ => None,
            };
            let heir = |&it: &u32| {
                descent.heirs[it as usize][0].filter(|_| descent.untouched[it as usize])
            };
            let known = Vec::from_iter(before.into_iter().flatten().filter_map(heir));
            if before.is_some_and(|it| it.len() == known.len()) {
                return known;
            }
            // Those of a buried patch were not found by a way to them.
            neighbours::find(self, world, &index, own, if patch.buried { &[] } else { &known })
        };
        (0..self.len() as u32).into_par_iter().with_min_len(256).map(find).collect()
    }

    pub(crate) fn len(&self) -> usize {
        self.owners.len()
    }

    /// A patch, after its object.
    pub(crate) fn get(&self, patch: u32) -> (usize, &Patch) {
        let object = self.owners[patch as usize] as usize;
        (object, &self.divisions[object].patches[(patch - self.firsts[object]) as usize])
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, &Patch)> {
        self.divisions
            .iter()
            .enumerate()
            .flat_map(|(object, it)| it.patches.iter().map(move |patch| (object, patch)))
    }

    pub(crate) fn at(&self, object: usize, spot: Spot) -> Option<u32> {
        Some(self.firsts[object] + piece::patch_at(&self.divisions[object].forks, spot)?)
    }
}

impl Descent {
    /// For patches that have not changed.
    pub(crate) fn unchanged(count: usize) -> Self {
        Self {
            origins: (0..count as u32).map(Origin::Same).collect(),
            heirs: (0..count as u32).map(|patch| [Some(patch); SPOTS]).collect(),
            untouched: vec![true; count],
            disturbed: Vec::new(),
        }
    }
}
