//! Buffer views compressed with `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use bytes::Bytes;
use meshopt::ffi;
use serde_json::Value;

use super::json::{Json, Outcome};

pub(super) fn extension(owner: &Value) -> Option<&Value> {
    owner
        .extension("EXT_meshopt_compression")
        .or_else(|| owner.extension("KHR_meshopt_compression"))
}

/// The caller has checked that `count` elements of `byteStride` bytes fit in memory.
#[expect(unsafe_code, reason = "the safe decoders need the stride at compile time")]
pub(super) fn decode(settings: &Value, data: &[u8]) -> Outcome<Bytes> {
    let (count, stride) =
        (settings.required("count")?.whole()?, settings.required("byteStride")?.whole()?);
    let mode = settings.required("mode")?.text()?;
    let decoder = match (mode, stride) {
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => ffi::meshopt_decodeVertexBuffer,
        ("TRIANGLES", 2 | 4) if count % 3 == 0 => ffi::meshopt_decodeIndexBuffer,
        ("INDICES", 2 | 4) => ffi::meshopt_decodeIndexSequence,
        _ => {
            return Err(settings
                .fault(format!("mode \"{mode}\" cannot hold {count} elements of {stride} bytes")));
        }
    };
    let filter: Option<unsafe extern "C" fn(_, _, _)> =
        match (settings.optional("filter", Json::text)?.unwrap_or("NONE"), stride) {
            ("NONE", _) => None,
            ("OCTAHEDRAL", 4 | 8) => Some(ffi::meshopt_decodeFilterOct),
            ("QUATERNION", 8) => Some(ffi::meshopt_decodeFilterQuat),
            ("EXPONENTIAL", _) if stride % 4 == 0 => Some(ffi::meshopt_decodeFilterExp),
            ("COLOR", 4 | 8) => Some(ffi::meshopt_decodeFilterColor),
            (filter, _) => {
                return Err(settings.fault(format!(
                    "filter \"{filter}\" cannot work on elements of {stride} bytes"
                )));
            }
        };
    let mut words = vec![0u32; (count * stride).div_ceil(4)];
    // SAFETY: `words` is aligned and holds `count * stride` bytes, the strides above are those that
    // the decoders accept, and they read no further than `data.len()` whatever the data says.
    let status =
        unsafe { decoder(words.as_mut_ptr().cast(), count, stride, data.as_ptr(), data.len()) };
    if status != 0 {
        return Err(settings.fault("the meshopt data is damaged"));
    }
    if let Some(filter) = filter {
        // SAFETY: as above; a filter works in place on the same bytes.
        unsafe { filter(words.as_mut_ptr().cast(), count, stride) };
    }
    Ok(Bytes::copy_from_slice(&bytemuck::cast_slice(&words)[..count * stride]))
}
