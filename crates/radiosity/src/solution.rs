//! A lit scene. It never changes, so it can be drawn while the next is being found.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use inbetween_core::{Aabb, AlphaMode, Material, Part, Shading, Slot};
use inbetween_gpu::{Gpu, GpuError, Table};

use crate::{
    Kernels, Snapshot, Spot,
    kernels::{Common, Sections},
    lights::Channel,
    links::{self, ENTRIES_PER_BUNDLE},
    maps::Maps,
    object::Object,
    patches::{LINKS_PER_BUNDLE, PatchTable, Patches, pieces_of},
    words,
    world::{World, WorldTable},
};

/// All of a solution but its light.
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) maps: Arc<Maps>,
    pub(crate) world: Arc<World>,
    pub(crate) world_table: WorldTable,
    pub(crate) patches: Arc<Patches>,
    pub(crate) patch_table: Arc<PatchTable>,
    pub(crate) channels: Vec<Channel>,
    pub(crate) common: Common,
}

#[derive(Clone)]
pub struct Solution {
    pub(crate) kernels: Kernels,
    pub(crate) setting: Setting,
    pub(crate) links: Table,
    /// The lists of `present` in `smooth.wgsl`.
    pub(crate) shown: Table,
    /// Each patch's reflected radiosity.
    pub(crate) sent: Table,
    /// Zero once it is settled.
    pub steps_left: usize,
}

/// A place on one of a solution's [`surfaces`](Solution::surfaces).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Located {
    pub surface: usize,
    pub spot: Spot,
}

#[derive(Clone, Copy, Debug)]
pub struct PatchInfo {
    pub part: Part,
    /// Near its middle.
    pub place: Located,
    pub centre: Vec3,
    pub normal: Vec3,
    pub area: f32,
    pub links: usize,
}

/// One copy of one part, as it was lit.
#[derive(Clone, Copy)]
pub struct Surface<'a> {
    object: &'a Object,
    index: usize,
    setting: &'a Setting,
}

impl Setting {
    pub(crate) fn new(
        gpu: &Gpu,
        snapshot: Arc<Snapshot>,
        maps: Arc<Maps>,
        (world, world_table): (Arc<World>, WorldTable),
        (patches, patch_table): (Arc<Patches>, Arc<PatchTable>),
        channels: Vec<Channel>,
    ) -> Result<Self, GpuError> {
        let mut looks = Vec::from_iter(
            snapshot.materials.iter().flat_map(|material| maps.record(&snapshot, material)),
        );
        let channels_at = looks.len() as u32;
        let mut glows_at = channels_at + 2 * channels.len() as u32;
        for channel in &channels {
            looks.extend([
                words(channel.color, channel.sharp.into()),
                [glows_at, channel.glow_count, 0, 0],
            ]);
            glows_at += channel.entries.len() as u32;
        }
        looks.extend(channels.iter().flat_map(|channel| &channel.entries).chain(&[[0; 4]; 2]));
        let materials =
            || world.objects.iter().map(|object| &snapshot.materials[object.item.material]);
        let textured = materials().any(|material| material.textures.iter().any(Option::is_some));
        let common = Common {
            sections: Sections {
                grid_origin: world_table.grid_origin,
                corners_at: world_table.corners_at,
                grid_step: world_table.grid_step,
                attributes_at: world_table.attributes_at,
                patches: patch_table.sections,
                sky: snapshot.sky,
                patch_count: patches.len() as u32,
                channels_at,
                channel_count: channels.len() as u32,
                items: [0; 2],
            },
            tables: [
                world_table.table.clone(),
                patch_table.table.clone(),
                Table::of(gpu, "the lights", looks)?,
            ],
            maps: maps.view.clone(),
            features: [textured, world_table.has_cutouts, materials().any(is_shiny)],
        };
        Ok(Self { snapshot, maps, world, world_table, patches, patch_table, channels, common })
    }

    /// How many each patch has.
    pub(crate) fn bundles(&self) -> Vec<u32> {
        self.patch_table.first_bundles.windows(2).map(|pair| pair[1] - pair[0]).collect()
    }
}

/// Whether a ray from the eye may go on from it. The roughness is the end of the shader's `GLOSS_FADE`.
fn is_shiny(material: &Material) -> bool {
    let roughness = if material.shading == Shading::SpecularGlossiness {
        1.0 - material.glossiness
    } else {
        material.roughness
    };
    let reflects = material.shading != Shading::Unlit
        && material.metallic.max(material.specular_strength) > 0.0;
    (reflects && (roughness < 0.75 || material.textures[Slot::Finish as usize].is_some()))
        || material.transmission > 0.0
        || material.alpha_mode != AlphaMode::Opaque
}

impl Solution {
    pub fn patch_count(&self) -> usize {
        self.setting.patches.len()
    }

    pub fn link_count(&self) -> usize {
        LINKS_PER_BUNDLE * self.setting.patch_table.first_bundles[self.patch_count()] as usize
    }

    /// The longest side of a patch that has not been refined, in metres.
    pub fn patch_size(&self) -> f32 {
        self.setting.patches.scheme.size
    }

    pub fn bounds(&self) -> Aabb {
        self.setting.world.bounds
    }

    /// The same without what is flat and lies at the bottom, such as a wide ground.
    pub fn bounds_of_rooms(&self) -> Aabb {
        self.setting.world.rooms
    }

    /// Whether another is of the very same snapshot, and only more or less refined.
    pub fn is_of_the_same_scene(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.setting.snapshot, &other.setting.snapshot)
    }

    pub fn has_stand_in_sky(&self) -> bool {
        self.setting.snapshot.stand_in_sky
    }

    pub fn surfaces(&self) -> impl ExactSizeIterator<Item = Surface<'_>> {
        (0..self.setting.world.objects.len()).map(|index| self.surface(index))
    }

    pub fn surface(&self, index: usize) -> Surface<'_> {
        Surface { object: &self.setting.world.objects[index], index, setting: &self.setting }
    }

    /// The first lit side that a ray meets within `reach` times its direction, and how far along.
    pub fn locate(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<(Located, f32)> {
        let world = &self.setting.world;
        let hits = world
            .hits(origin, direction, reach)
            .filter(|hit| hit.spot.face % 2 < world.objects[hit.object].sides());
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
            .map(|hit| (Located { surface: hit.object, spot: hit.spot }, hit.distance))
    }

    /// `None` also for a place of another solution that this one lacks.
    pub fn patch_at(&self, place: Located) -> Option<usize> {
        let object = self.setting.world.objects.get(place.surface)?;
        (place.spot.face / 2 < object.triangle_count())
            .then(|| self.setting.patches.at(place.surface, place.spot))?
            .map(|patch| patch as usize)
    }

    pub fn patch(&self, index: usize) -> PatchInfo {
        let (surface, patch) = self.setting.patches.get(index as u32);
        let firsts = &self.setting.patch_table.first_bundles[index..];
        PatchInfo {
            part: self.surface(surface).part(),
            place: Located { surface, spot: patch.spots[0] },
            centre: patch.centre,
            normal: patch.normal,
            area: patch.area,
            links: LINKS_PER_BUNDLE * (firsts[1] - firsts[0]) as usize,
        }
    }

    /// Calls `each` with a row, a column and a part of the form factor there. A row is the patch that
    /// gathers, and what it does not sum to one by is the sky, or nothing.
    pub fn form_factors(&self, mut each: impl FnMut(usize, usize, f32)) -> Result<(), GpuError> {
        let entries = self.links.read(&self.kernels.gpu)?;
        for (row, bundles) in self.setting.patch_table.first_bundles.windows(2).enumerate() {
            let [start, end] = [0, 1].map(|side| bundles[side] as usize * ENTRIES_PER_BUNDLE);
            let own = entries[start..end].as_flattened();
            own.iter()
                .filter_map(|&link| links::source(link, self.patch_count()))
                .for_each(|column| each(row, column, 1.0 / own.len() as f32));
        }
        Ok(())
    }

    /// The lux on each patch, as shown flat: direct, and bounced.
    pub fn irradiances(&self) -> Result<Vec<[Vec3; 2]>, GpuError> {
        let (shown, count) = (self.shown.read(&self.kernels.gpu)?, self.patch_count());
        let list = |list: usize, patch: usize| crate::vector(shown[list * count + patch]);
        Ok((0..count).map(|patch| [list(1, patch) + list(3, patch), list(2, patch)]).collect())
    }
}

impl Surface<'_> {
    pub fn part(&self) -> Part {
        self.object.item.part
    }

    pub fn material(&self) -> &Material {
        &self.setting.snapshot.materials[self.object.item.material]
    }

    /// The sides of its triangles that are lit, as a [`Spot`] counts them.
    pub fn faces(&self) -> impl Iterator<Item = u32> + use<'_> {
        self.object.faces()
    }

    /// The convex pieces that patches cut a face into. Their corners go round as the triangle's do.
    pub fn pieces(&self, face: u32) -> impl Iterator<Item = Vec<Vec2>> + use<'_> {
        pieces_of(&self.setting.patches.divisions[self.index].forks, face)
            .map(|piece| piece.corners().to_vec())
    }

    /// In the world.
    pub fn point(&self, spot: Spot) -> Vec3 {
        self.object.point(spot)
    }

    /// Out of a face, and as long as its area.
    pub fn facing(&self, face: u32) -> Vec3 {
        self.object.facing(face)
    }

    /// In one of the mesh's sets of texture coordinates.
    pub fn uv(&self, spot: Spot, set: usize) -> Vec2 {
        spot.mix(self.object.uvs(spot.face / 2, set))
    }

    /// White if the mesh has no vertex colours.
    pub fn vertex_color(&self, spot: Spot) -> Vec4 {
        spot.mix(self.object.colors(spot.face / 2))
    }
}
