//! The form factors. Shader side: `link.wgsl`.

use bytemuck::{Pod, Zeroable};
use inbetween_core::Aabb;
use inbetween_gpu::{GpuError, Table};

use crate::{
    kernels::{Common, LINK, Runner},
    patches::{LINKS_PER_BUNDLE, PatchTable},
    zones::Zones,
};

/// Four links to an entry.
pub(crate) const ENTRIES_PER_BUNDLE: usize = LINKS_PER_BUNDLE / 4;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Job {
    zones: Zones,
    turn: Turn,
}

/// Stale links are traced again in one bundle of every `stride`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Turn {
    pub(crate) stride: u32,
    pub(crate) phase: u32,
}

impl Turn {
    pub(crate) const ALL: Self = Self { stride: 1, phase: 0 };
}

/// The links of `patches`, from those of the patches before.
pub(crate) fn trace(
    runner: &mut Runner,
    common: &Common,
    patches: &PatchTable,
    last: Option<&Table>,
    disturbed: &[Aabb],
    turn: Turn,
) -> Result<Table, GpuError> {
    let bundles = patches.first_bundles.last().copied().unwrap_or(0);
    let links =
        Table::new(runner.gpu(), "the form factors", bundles as usize * ENTRIES_PER_BUNDLE)?;
    let resources = [last.unwrap_or(&patches.table).binding(), links.binding()];
    runner.run(
        LINK,
        common,
        &Job { zones: Zones::new(disturbed), turn },
        &resources,
        0..bundles.next_multiple_of(32) * ENTRIES_PER_BUNDLE as u32,
    )?;
    Ok(links)
}

/// The patch that a link holds, unless it holds the sky or nothing.
pub(crate) fn source(link: u32, patches: usize) -> Option<usize> {
    Some((link & !(1 << 31)) as usize).filter(|&source| source < patches)
}
