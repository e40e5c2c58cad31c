//! Primitives compressed with `KHR_draco_mesh_compression`.

use draco_core::{DataType, DecoderBuffer, MeshDecoder, PointIndex};
use inbetween_core::Shared;
use serde_json::Value;

use super::{
    accessor::{Component, Packed},
    buffers::Views,
    json::{Json, Outcome},
};

pub(super) struct Draco<'a> {
    mesh: draco_core::Mesh,
    attributes: &'a Value,
}

impl<'a> Draco<'a> {
    /// `None` if the primitive is not compressed.
    pub(super) fn decode(primitive: &'a Value, views: &mut Views) -> Outcome<Option<Self>> {
        let Some(settings) = primitive.extension("KHR_draco_mesh_compression") else {
            return Ok(None);
        };
        let (bytes, _) = views.of(settings)?;
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(&bytes), &mut mesh)
            .map_err(|cause| settings.fault(format!("the Draco data is damaged: {cause}")))?;
        views.reserve(settings, mesh.num_faces(), size_of::<[u32; 3]>())?;
        Ok(Some(Self { mesh, attributes: settings.required("attributes")? }))
    }

    pub(super) fn indices(&self) -> Shared<u32> {
        self.mesh.faces().iter().flatten().map(|corner| corner.0).collect()
    }

    /// One element for each vertex, or `None` if the attribute is stored uncompressed.
    pub(super) fn attribute(
        &self,
        name: &str,
        normalized: bool,
        views: &mut Views,
    ) -> Outcome<Option<Packed>> {
        let Some(id) = self.attributes.member(name) else { return Ok(None) };
        let attribute =
            u32::try_from(id.whole()?).ok().and_then(|id| self.mesh.attribute_by_unique_id(id));
        let attribute =
            attribute.ok_or_else(|| id.fault(format!("the Draco data has no attribute {id}")))?;
        let component = match attribute.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            other => {
                return Err(
                    id.fault(format!("the Draco data holds {other:?}, which glTF does not allow"))
                );
            }
        };
        let width = usize::from(attribute.num_components());
        let (size, stride) = (width * component.size(), attribute.byte_stride() as usize);
        let mut bytes = Vec::with_capacity(views.reserve(id, self.mesh.num_points(), size)?);
        for point in 0..self.mesh.num_points() {
            let start = (attribute.mapped_index(PointIndex(point as u32)).0 as usize)
                .saturating_mul(stride);
            let element = attribute.buffer().data().get(start..).and_then(|rest| rest.get(..size));
            bytes.extend(
                element
                    .ok_or_else(|| id.fault("the Draco data is damaged: a vertex has no value"))?,
            );
        }
        Ok(Some(Packed { bytes: bytes.into(), component, normalized, width }))
    }
}
