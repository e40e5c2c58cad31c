//! Buffers, and the views that cut them up.

use bytes::Bytes;
use serde_json::Value;

use super::{
    json::{Json, Outcome},
    meshopt,
    uri::Resolver,
};

/// Decoded data may take this many bytes, plus [`EXPANSION`] times what the file stores.
const ALLOWANCE: usize = 2 << 30;
const EXPANSION: usize = 16;

pub(super) fn read(
    root: &Value,
    mut binary: Option<Bytes>,
    resolver: &mut Resolver,
) -> Outcome<Vec<Option<Bytes>>> {
    root.each("buffers", |buffer| {
        let stands_in = meshopt::extension(buffer)
            .map_or(Ok(false), |found| found.flag_or("fallback", false))?;
        match buffer.member("uri") {
            Some(uri) if stands_in => Ok(resolver.fetch(uri.text()?).ok()),
            Some(uri) => resolver.fetch(uri.text()?).map(Some).map_err(|cause| uri.fault(cause)),
            None if stands_in => Ok(None),
            None => Ok(binary.take()),
        }
    })
}

/// The file's buffer views, decompressed on first use.
pub(super) struct Views<'a> {
    list: &'a [Value],
    buffers: &'a [Option<Bytes>],
    decompressed: Vec<Option<Bytes>>,
    allowance: usize,
}

impl<'a> Views<'a> {
    pub(super) fn new(root: &'a Value, buffers: &'a [Option<Bytes>]) -> Outcome<Self> {
        let list = root.list("bufferViews")?;
        let stored: usize = buffers.iter().flatten().map(Bytes::len).sum();
        let allowance = ALLOWANCE.saturating_add(stored.saturating_mul(EXPANSION));
        Ok(Self { list, buffers, decompressed: vec![None; list.len()], allowance })
    }

    /// Accounts for memory before it is taken, so that a few bytes of JSON cannot exhaust it.
    pub(super) fn reserve(&mut self, at: &Value, count: usize, size: usize) -> Outcome<usize> {
        let bytes = count.saturating_mul(size);
        self.allowance = self.allowance.checked_sub(bytes).ok_or_else(|| {
            at.fault(format!("{count} elements are too many: decoded data may take 2 GiB, plus {EXPANSION} times the size of the file's buffers"))
        })?;
        Ok(bytes)
    }

    /// The bytes and the stride (0 if there is none) of the view that `owner` names.
    pub(super) fn of(&mut self, owner: &Value) -> Outcome<(Bytes, usize)> {
        let index = owner.required("bufferView")?.id("buffer view", self.list.len())?;
        let view = &self.list[index];
        let bytes = match (meshopt::extension(view), self.decompressed[index].clone()) {
            (None, _) => self.span(view)?,
            (Some(_), Some(bytes)) => bytes,
            (Some(compressed), None) => {
                let (count, stride) =
                    (compressed.required("count")?, compressed.required("byteStride")?);
                self.reserve(count, count.whole()?, stride.whole()?)?;
                let bytes = meshopt::decode(compressed, &self.span(compressed)?)?;
                self.decompressed[index].insert(bytes).clone()
            }
        };
        Ok((bytes, view.whole_or("byteStride", 0)?))
    }

    fn span(&self, view: &Value) -> Outcome<Bytes> {
        let buffer = view.required("buffer")?;
        let index = buffer.id("buffer", self.buffers.len())?;
        let bytes = self.buffers[index].as_ref();
        let bytes = bytes.ok_or_else(|| {
            buffer
                .fault(format!("buffer {index} has no data: neither a \"uri\" nor a binary chunk"))
        })?;
        let start = view.whole_or("byteOffset", 0)?;
        let end = start + view.required("byteLength")?.whole()?;
        if end > bytes.len() {
            return Err(view.fault(format!(
                "it ends at byte {end}, but buffer {index} has only {} bytes",
                bytes.len()
            )));
        }
        Ok(bytes.slice(start..end))
    }
}
