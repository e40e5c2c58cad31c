//! One scene of a document on the GPU, recomputing only what is stale.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicU64, Ordering},
};

use glam::Vec3;
use inbetween_core::{
    Aabb, Document, Moment, NodeId, Part, Pose, Poser, Reach, Skinning,
    edit::{Stale, Touched},
};
use inbetween_formats::{Notice, Picture};
use inbetween_gpu::{Gpu, GpuError};
use inbetween_render::{Canvas, Onion, Quality, Renderer, Shot, Subject};
use inbetween_scene::{Geometry, Materials};
use inbetween_sim::{Simulated, Simulator};

use crate::{
    Coloring, Focus, View, framing::Footing, maps::Maps, paint::Painter, skeleton::Skeleton,
    swarms::Models, thinning::Thinning, view::Visibility,
};

/// The picture to make.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Output {
    pub size: [u32; 2],
    /// Scales lines and dots.
    pub pixels_per_point: f32,
    pub quality: Quality,
}

impl Output {
    /// At full quality, with lines and labels that grow with a large picture.
    pub fn for_file(size: [u32; 2]) -> Self {
        Self { size, pixels_per_point: (size[1] as f32 / 900.0).max(1.0), quality: Quality::Full }
    }
}

/// What one shot has besides the scene.
struct Layers<'a> {
    onion: Onion<'a>,
    /// The nodes to outline in place of the selection, in a shot that needs no overlays.
    outlined: Option<&'a [bool]>,
    lit: Option<&'a wgpu::Texture>,
}

pub struct Stage {
    pub(crate) gpu: Gpu,
    pub(crate) document: Arc<Document>,
    pub(crate) scene: usize,
    /// The scene's nodes, parents first.
    pub(crate) order: Vec<NodeId>,
    pub(crate) poser: Poser,
    pub(crate) geometry: Geometry,
    /// For each method, whether the GPU holds its result for this pose.
    deformed: [bool; Skinning::COUNT],
    /// Only drawing needs these, so they are made when first asked for.
    materials: Option<Materials>,
    pub(crate) reaches: OnceLock<Vec<Arc<Reach>>>,
    pub(crate) footing: OnceLock<Footing>,
    pub(crate) dimming: OnceLock<f32>,
    pub(crate) bounds: OnceLock<Vec<Aabb>>,
    pub(crate) skeleton: Skeleton,
    pub(crate) simulator: Option<Simulator>,
    pub(crate) simulated: Option<Arc<Simulated>>,
    /// Whether the geometry wears the simulated forms, unless it may wear old ones.
    pub(crate) wears_forms: Option<bool>,
    pub(crate) models: Models,
    pub(crate) thinning: Thinning,
    pub(crate) lettering: OnceLock<wgpu::TextureView>,
    painter: Painter,
    pub(crate) maps: Option<Maps>,
    pub(crate) visibility: Visibility,
    /// Unique among all stages, so that a canvas can move between them.
    pub(crate) revision: u64,
}

fn next_revision() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(Skinning::COUNT as u64, Ordering::Relaxed)
}

impl Stage {
    /// Uploads a scene's geometry, and starts in the rest pose.
    pub fn new(gpu: &Gpu, document: Arc<Document>, scene: usize) -> Result<Self, GpuError> {
        let order: Vec<_> = document.scene_nodes(scene).collect();
        Ok(Self {
            gpu: gpu.clone(),
            poser: Poser::new(&document),
            geometry: Geometry::new(gpu, &document, scene)?,
            deformed: Default::default(),
            materials: None,
            reaches: OnceLock::new(),
            footing: OnceLock::new(),
            dimming: OnceLock::new(),
            bounds: OnceLock::new(),
            skeleton: Skeleton::new(&document, &order),
            simulator: None,
            simulated: None,
            wears_forms: None,
            models: Models::default(),
            thinning: Thinning::default(),
            lettering: OnceLock::new(),
            painter: Painter::default(),
            maps: None,
            visibility: Visibility::default(),
            revision: next_revision(),
            document,
            scene,
            order,
        })
    }

    pub fn document(&self) -> &Arc<Document> {
        &self.document
    }

    /// Lets `change` edit the document, and redoes what that made stale. If it made anything stale,
    /// the stage is left in the rest pose. The document is copied only if another has a share in it.
    pub fn edit<T>(
        &mut self,
        change: impl FnOnce(&mut Document, &mut Stale) -> T,
    ) -> (T, Stale, Result<(), GpuError>) {
        let (_span, mut stale) = (self.gpu.span("Editing"), Stale::default());
        let outcome = change(Arc::make_mut(&mut self.document), &mut stale);
        if stale.poses {
            self.models.doubt();
            self.geometry.doubt_skeletons();
            self.poser = Poser::new(&self.document);
            self.simulated.iter().for_each(|it| self.poser.impose(&self.document, &it.places));
            (self.deformed, self.bounds, self.revision) =
                (Default::default(), OnceLock::new(), next_revision());
        }
        let is_remade = stale.stacks || stale.skins || !stale.meshes.is_empty();
        let refreshed = if stale.objects {
            self.refresh_objects(is_remade || !stale.vertices.is_empty())
        } else {
            Touched::merged(&stale.vertices).iter().try_for_each(|touched| self.touch(touched))
        };
        (outcome, stale, refreshed)
    }

    fn touch(&mut self, touched: &Touched) -> Result<(), GpuError> {
        let parts = self.geometry.parts().iter();
        for (part, reach) in parts.zip(self.reaches.get_mut().into_iter().flatten()) {
            if (part.mesh, part.primitive) == (touched.mesh, touched.primitive) {
                let geometry = part.geometry(&self.document);
                Arc::make_mut(reach).include(geometry, &touched.vertices, touched.target);
            }
        }
        self.painter.touch(&self.gpu, &self.document, self.geometry.parts(), touched);
        self.geometry.touch(&self.gpu, &self.document, touched)
    }

    fn refresh_objects(&mut self, is_remade: bool) -> Result<(), GpuError> {
        (self.maps, self.wears_forms) = (None, None);
        self.order = self.document.scene_nodes(self.scene).collect();
        (self.skeleton, self.painter) =
            (Skeleton::new(&self.document, &self.order), Painter::default());
        let materials =
            self.materials.take().map(|materials| materials.refreshed(&self.gpu, &self.document));
        if is_remade || Part::of_scene(&self.document, self.scene) != self.parts() {
            // The old parts must go even if the new ones do not fit, since their nodes may be gone.
            (self.geometry, self.reaches) =
                (Geometry::new(&self.gpu, &Document::default(), 0)?, OnceLock::new());
            self.geometry = Geometry::new(&self.gpu, &self.document, self.scene)?;
        }
        // The ground stays where it is while things are put on it.
        let ground = self.footing.take().map(|footing| footing.ground);
        let footing = self.footing();
        (self.footing, self.dimming) = (
            Footing { ground: ground.unwrap_or(footing.ground), ..footing }.into(),
            OnceLock::new(),
        );
        self.materials = materials.transpose()?;
        Ok(())
    }

    /// Says that pictures of it are out of date.
    pub(crate) fn revise(&mut self) {
        self.revision = next_revision();
    }

    pub fn parts(&self) -> &[Part] {
        self.geometry.parts()
    }

    pub fn pose(&self) -> &Pose {
        self.poser.pose()
    }

    pub fn moment(&self) -> &Moment {
        self.poser.moment()
    }

    /// Decodes and uploads the textures now rather than at the first draw. Returns what cannot be
    /// shown as the file has it, leaving out what has been `told` already.
    pub fn prepare_drawing(&mut self, told: &[Notice]) -> Result<Vec<Notice>, GpuError> {
        let materials = self.take_materials()?;
        let untold = materials.notices.iter().filter(|notice| !notice.is_among(told)).cloned();
        let notices =
            untold.chain(self.dimming_notice().filter(|notice| !notice.is_among(told))).collect();
        self.materials = Some(materials);
        Ok(notices)
    }

    fn take_materials(&mut self) -> Result<Materials, GpuError> {
        self.materials.take().map_or_else(|| Materials::new(&self.gpu, &self.document), Ok)
    }

    /// Poses the scene on the CPU.
    pub fn seek(&mut self, moment: &Moment) {
        if moment != self.poser.moment() {
            self.pose_at(moment);
        }
    }

    pub(crate) fn pose_at(&mut self, moment: &Moment) {
        let _span = self.gpu.span("Posing");
        self.poser.seek(&self.document, moment);
        self.simulated.iter().for_each(|it| self.poser.impose(&self.document, &it.places));
        (self.deformed, self.bounds, self.revision) =
            (Default::default(), OnceLock::new(), next_revision());
    }

    /// Submits the morphing and skinning of this pose, unless that has been done.
    pub fn deform(&mut self, skinning: Skinning) -> Result<(), GpuError> {
        if !self.deformed[skinning as usize] {
            let _span = self.gpu.span("Skinning");
            self.geometry.deform(&self.gpu, &self.document, self.poser.pose(), skinning)?;
            self.deformed[skinning as usize] = true;
        }
        Ok(())
    }

    /// Each part's deformed positions, before its placements, from the buffers that are drawn.
    pub fn read_positions(&mut self, skinning: Skinning) -> Result<Vec<Vec<Vec3>>, GpuError> {
        self.deform(skinning)?;
        self.geometry.read_positions(&self.gpu, &self.document, skinning)
    }

    pub(crate) fn visibility(&self, focus: &Focus) -> Visibility {
        Visibility::new(&self.document, self.pose(), &self.order, focus)
    }

    /// Submits a picture and returns its sRGB texture, without waiting.
    pub fn draw(
        &mut self,
        renderer: &mut Renderer,
        canvas: &mut Canvas,
        view: &View,
        output: Output,
    ) -> Result<wgpu::Texture, GpuError> {
        self.draw_over(renderer, canvas, view, output, None)
    }

    /// The same, with the picture of a radiosity solution, if there is one, in place of the meshes.
    pub fn draw_over(
        &mut self,
        renderer: &mut Renderer,
        canvas: &mut Canvas,
        view: &View,
        output: Output,
        lit: Option<&wgpu::Texture>,
    ) -> Result<wgpu::Texture, GpuError> {
        let skins = self.onion_skins(&view.focus.aids);
        if skins.is_empty() {
            return self.shoot(
                renderer,
                canvas,
                view,
                output,
                Layers { onion: Onion::None, outlined: None, lit },
            );
        }
        let (subjects, now) = (self.onion_subjects(&view.focus), self.moment().clone());
        let gathered = skins.iter().enumerate().try_for_each(|(index, &(time, color))| {
            self.seek(&Moment::new(now.playing, time));
            self.shoot(
                renderer,
                canvas,
                view,
                output,
                Layers {
                    onion: Onion::Gather { color, first: index == 0 },
                    outlined: Some(&subjects),
                    lit: None,
                },
            )
            .map(drop)
        });
        self.seek(&now);
        gathered?;
        self.shoot(
            renderer,
            canvas,
            view,
            output,
            Layers { onion: Onion::Show(&subjects), outlined: None, lit },
        )
    }

    fn shoot(
        &mut self,
        renderer: &mut Renderer,
        canvas: &mut Canvas,
        view: &View,
        output: Output,
        layers: Layers,
    ) -> Result<wgpu::Texture, GpuError> {
        let _span = self.gpu.span("Drawing");
        self.deform(view.skinning)?;
        self.wear_forms(view.display.coloring == Coloring::Materials && view.map().is_none())?;
        let visibility = self.visibility(&view.focus);
        if visibility != self.visibility {
            (self.visibility, self.revision) = (visibility, next_revision());
        }
        self.painter.refresh(&self.gpu, &self.document, self.geometry.parts(), view)?;
        view.map().map(|map| self.paint_map(map, view.skinning)).transpose()?;
        self.pose_models(view.skinning)?;
        self.thin_swarms(view, output)?;
        let mut materials = self.take_materials()?;
        materials.update(&self.gpu, self.pose());

        let (bones, mut strokes) = self.draw_skeleton(view, &self.visibility);
        strokes.extend(self.draw_markers(view, &self.visibility));
        strokes.extend(self.draw_meetings());
        strokes.extend(self.draw_glyphs(view, &self.visibility));
        strokes.extend(
            view.focus
                .vertex
                .iter()
                .flat_map(|&vertex| self.probe(vertex, view.skinning).strokes()),
        );
        if layers.outlined.is_none() {
            strokes.extend(self.draw_motion(&view.focus));
        }
        let mut outlined = vec![false; self.document.nodes.len()];
        self.document
            .descend(&Vec::from_iter(view.focus.selection()))
            .for_each(|node| outlined[node] = true);
        let shot = Shot {
            subject: Subject {
                document: &self.document,
                pose: self.pose(),
                geometry: &self.geometry,
                materials: &materials,
                skinning: view.skinning,
                shown: &self.visibility.shown,
                lamps: &self.visibility.lamps,
                bounds: self.part_bounds(),
                swarms: &self.emitted(view.skinning),
                revision: self.revision + view.skinning as u64,
            },
            eye: view.eye,
            look: view.display.look,
            quality: output.quality,
            size: output.size,
            pixels_per_point: output.pixels_per_point,
            ground: self.footing().ground,
            dimming: if view.display.look.dim_blinding_lights { self.dimming() } else { 1.0 },
            normal_length: 0.007 * view.eye.focus.min(4.0 * self.footing().radius),
            outlined: layers.outlined.unwrap_or(&outlined),
            onion: layers.onion,
            traced: layers.lit,
            paint: view
                .map()
                .and(self.maps.as_ref())
                .map(|maps| &maps.paint)
                .or(self.painter.paint()),
            waters: &self.waters(&self.visibility.shown),
            gases: &self.gases(&self.visibility.shown),
            props: &self.draw_lessons(&view.eye, &self.visibility.shown),
            bones: &bones,
            strokes: &strokes,
        };
        let picture = renderer.draw(canvas, &shot);
        self.materials = Some(materials);
        picture
    }

    /// Draws a picture and waits for its pixels.
    pub fn photograph(
        &mut self,
        renderer: &mut Renderer,
        canvas: &mut Canvas,
        view: &View,
        output: Output,
    ) -> Result<Picture, GpuError> {
        let texture = self.draw(renderer, canvas, view, output)?;
        self.develop(&texture)
    }

    /// Waits for the pixels of a picture that has been drawn.
    pub fn develop(&self, texture: &wgpu::Texture) -> Result<Picture, GpuError> {
        Ok(Picture {
            width: texture.width(),
            height: texture.height(),
            pixels: self.gpu.read_pixels(texture)?,
        })
    }

    /// [Draws](Self::draw_over) a picture for a file, with its labels.
    pub fn photograph_over(
        &mut self,
        renderer: &mut Renderer,
        canvas: &mut Canvas,
        view: &View,
        output: Output,
        lit: Option<&wgpu::Texture>,
    ) -> Result<Picture, GpuError> {
        let drawn = self.draw_over(renderer, canvas, view, output, lit)?;
        let mut picture = self.develop(&drawn)?;
        self.letter(&mut picture, view, output.pixels_per_point);
        Ok(picture)
    }
}
