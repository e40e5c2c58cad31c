//! Where bytes lie in buffers.
//!
//! A buffer in a file of its own is never rewritten: two files cannot be replaced at one stroke, and
//! another model may share it. New data always goes inside the file that is being saved.

use std::ops::Range;

use base64::Engine;
use bytes::Bytes;
use serde_json::{Value, json};

use super::{
    Draft,
    references::{self, List},
    remove, set_list,
};
use crate::gltf::{json::Json, meshopt, uri};

/// A view's own span of a buffer, and that of its compressed data.
fn spans(view: &mut Value, visit: &mut dyn FnMut(&mut Value, usize, Range<usize>)) {
    let mut one = |span: &mut Value| {
        if let (Ok(buffer), Ok(start), Ok(length)) =
            (span["buffer"].whole(), span.whole_or("byteOffset", 0), span["byteLength"].whole())
        {
            visit(span, buffer, start..start + length);
        }
    };
    let extensions =
        view.get_mut("extensions").and_then(Value::as_object_mut).into_iter().flatten();
    extensions
        .filter(|(name, _)| name.ends_with("_meshopt_compression"))
        .for_each(|(_, span)| one(span));
    one(view);
}

impl Draft<'_> {
    fn is_external(&self, buffer: usize) -> bool {
        self.items(List::Buffers)[buffer]["uri"].as_str().is_some_and(|uri| !uri::is_embedded(uri))
    }

    /// Takes the bytes of dead views out of the buffers that we hold.
    pub(super) fn cut_out(&mut self, dead: &[bool]) {
        // An unknown extension of a view may have a span of its own that we cannot move.
        let is_opaque = |view: &Value| {
            view["extensions"]
                .as_object()
                .is_some_and(|all| !all.keys().all(|name| references::are_known(name)))
        };
        if !dead.contains(&true) || self.items(List::Views).iter().any(is_opaque) {
            return;
        }
        let mut edges = vec![Vec::new(); self.buffers.len()];
        for (view, &dead) in self.items_mut(List::Views).iter_mut().zip(dead) {
            // A vacancy points at any byte at all.
            if view["name"] != "unused" || view["byteLength"] != 1 {
                spans(view, &mut |_, buffer, span| {
                    let end = if dead { span.end.next_multiple_of(4) } else { span.end };
                    edges
                        .get_mut(buffer)
                        .into_iter()
                        .for_each(|edges| edges.extend([(span.start, dead, 1), (end, dead, -1)]));
                });
            }
        }
        let mut cuts: Vec<Vec<Range<usize>>> = vec![Vec::new(); edges.len()];
        for (buffer, mut edges) in edges.into_iter().enumerate() {
            let Some(bytes) = self.buffers[buffer].clone().filter(|_| !self.is_external(buffer))
            else {
                continue;
            };
            edges.sort_unstable();
            let (mut depths, mut from, mut kept, mut next) = ([0, 0], 0, Vec::new(), 0);
            for (at, dead, step) in edges {
                // Whole words only, so that what follows stays aligned.
                let free = from..from + (at.min(bytes.len()).saturating_sub(from)) / 4 * 4;
                if depths[0] == 0 && depths[1] > 0 && !free.is_empty() {
                    kept.push(&bytes[std::mem::replace(&mut next, free.end)..free.start]);
                    cuts[buffer].push(free);
                }
                (depths[usize::from(dead)], from) = (depths[usize::from(dead)] + step, at);
            }
            if !kept.is_empty() {
                kept.push(&bytes[next..]);
                let left = if kept.iter().all(|part| part.is_empty()) {
                    vec![0; 4]
                } else {
                    kept.concat()
                };
                self.replace_bytes(buffer, left.into());
            }
        }
        // Where each cut ends, and how much has gone by then.
        let totals = |cuts: Vec<Range<usize>>| {
            Vec::from_iter(cuts.into_iter().scan(0, |total, cut| {
                *total += cut.len();
                Some((cut.end, *total))
            }))
        };
        let cuts: Vec<_> = cuts.into_iter().map(totals).collect();
        for view in self.items_mut(List::Views) {
            spans(view, &mut |json, buffer, span| {
                let cuts = cuts.get(buffer).map_or(&[][..], Vec::as_slice);
                if let Some((_, total)) =
                    cuts[..cuts.partition_point(|&(end, _)| end <= span.start)].last()
                {
                    json["byteOffset"] = (span.start - total).into();
                }
            });
        }
    }

    /// It drops the buffer's URI, which [`lay_out`](Self::lay_out) makes anew if it needs one.
    fn replace_bytes(&mut self, buffer: usize, bytes: Bytes) {
        let json = &mut self.items_mut(List::Buffers)[buffer];
        json["byteLength"] = bytes.len().into();
        remove(json, "uri");
        self.buffers[buffer] = Some(bytes);
    }

    /// Gathers new data into one buffer, and gives each buffer the home that its container has for it.
    /// `embeds` brings external buffers inside too.
    pub(super) fn lay_out(&mut self, binary: bool, embeds: bool) {
        let all = 0..self.buffers.len();
        let is_plain = |buffer: usize| {
            self.buffers[buffer].is_some()
                && meshopt::extension(&self.items(List::Buffers)[buffer]).is_none()
        };
        let has_uri = |buffer: usize| self.items(List::Buffers)[buffer].member("uri").is_some();
        let may_be_home = |&buffer: &usize| {
            is_plain(buffer)
                && (embeds || if binary { !has_uri(buffer) } else { !self.is_external(buffer) })
        };
        let Some(home) = all.clone().find(may_be_home) else { return };
        let says_more = |buffer: usize| {
            ["extras", "extensions"]
                .iter()
                .any(|key| self.items(List::Buffers)[buffer].member(key).is_some())
        };
        let joins = |&buffer: &usize| {
            buffer > home
                && is_plain(buffer)
                && (buffer >= self.own_buffers || (embeds && !says_more(buffer)))
        };
        let guests: Vec<usize> = all.clone().filter(joins).collect();

        let (mut starts, mut bytes) =
            (vec![0; all.len()], self.buffers[home].clone().unwrap_or_default());
        if !guests.is_empty() {
            let mut joined = Vec::from(&bytes[..]);
            for &guest in &guests {
                starts[guest] = joined.len().next_multiple_of(4);
                joined.resize(starts[guest], 0);
                joined.extend_from_slice(self.buffers[guest].as_deref().unwrap_or_default());
            }
            bytes = joined.into();
        }
        if !guests.is_empty() || embeds {
            self.replace_bytes(home, bytes);
        }
        // The binary chunk must be the first buffer.
        let mut order: Vec<usize> =
            all.clone().filter(|buffer| guests.binary_search(buffer).is_err()).collect();
        order.sort_by_key(|&buffer| binary && buffer != home);
        if order.iter().copied().ne(all) {
            let place = |buffer: usize| order.iter().position(|&other| other == buffer);
            for view in self.items_mut(List::Views) {
                spans(view, &mut |json, buffer, span| {
                    json["buffer"] = place(buffer).or(place(home)).into();
                    starts
                        .get(buffer)
                        .filter(|&&start| start > 0)
                        .inspect(|&start| json["byteOffset"] = (start + span.start).into());
                });
            }
            let items =
                order.iter().map(|&buffer| self.items(List::Buffers)[buffer].clone()).collect();
            set_list(&mut self.json, "buffers", items);
            self.buffers = order.iter().map(|&buffer| self.buffers[buffer].take()).collect();
        }
        for buffer in usize::from(binary)..self.buffers.len() {
            let lacks_home = self.items(List::Buffers)[buffer].member("uri").is_none()
                || (embeds && self.is_external(buffer));
            if let Some(bytes) = self.buffers[buffer].as_ref().filter(|_| lacks_home) {
                let data = base64::engine::general_purpose::STANDARD.encode(bytes);
                self.items_mut(List::Buffers)[buffer]["uri"] =
                    json!(format!("data:application/octet-stream;base64,{data}"));
            }
        }
    }
}
