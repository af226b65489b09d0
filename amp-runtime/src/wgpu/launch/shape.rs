//! Chooses how a launch's threads are laid over a device's invocations.

use amp_compiler::{Coarsening, Variant};

use crate::launch::Launch;
use crate::launch::captures::Captured;
use crate::wgpu::Context;

/// A workgroup's invocations, on every adapter that meets wgpu's default limits.
const WORKGROUP_THREADS: u32 = 256;

/// Fewer invocations than this go in small workgroups, since each workgroup runs on only one of a device's cores.
const FEW_INVOCATIONS: usize = 1 << 15;

/// A smaller domain needs an invocation for each thread to keep a large GPU busy, and gains little by more variants.
const LARGE: usize = 1 << 18;

/// The part of a shader's variant that depends on the domain and the adapter.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shape {
    pub workgroup: [u32; 3],
    /// Whether the workgroups cover the domain exactly. It is worth another pipeline only for a large one.
    pub whole: bool,
    /// Which threads each invocation runs, if more than one.
    pub coarsening: Option<Coarsening>,
    /// See [`Variant::aligned`].
    pub aligned: u64,
    /// Whether one buffer is bound twice and written.
    pub shared: bool,
    /// Whether the device writes the domain's size into the launch data, which then can't be immediates.
    pub counted: bool,
}

impl Shape {
    /// The shape on a usual GPU.
    pub fn usual(launch: &Launch, checks: &[bool]) -> Self {
        Self::new(launch, checks, WORKGROUP_THREADS)
    }

    pub(crate) fn on(context: &Context, launch: &Launch, checks: &[bool]) -> Self {
        let roomy = context.info.max_tile_threads >= WORKGROUP_THREADS as usize;
        let threads = if roomy { WORKGROUP_THREADS } else { WORKGROUP_THREADS / 4 };
        Self::new(launch, checks, threads)
    }

    fn new(launch: &Launch, checks: &[bool], threads: u32) -> Self {
        let counted = launch.count().is_some();
        let coarsening = if checks.contains(&true) || counted { None } else { coarsening(launch) };
        let (_, invocations) = grid(coarsening, launch.domain);
        let workgroup = match launch.kernel.program.tile {
            Some(tile) => tile.map(|side| side as u32),
            None if invocations.iter().product::<usize>() < FEW_INVOCATIONS => workgroup(invocations, 64),
            None => workgroup(invocations, threads),
        };
        let is_flat = coarsening.is_some_and(|coarsening| coarsening.axis.is_none());
        let bit = |(place, each)| u64::from(!is_flat && suits_vectors(each)) << place;
        let aligned = (0..u64::BITS).zip(launch.captured()).map(bit).sum();
        let divides = |axis: usize| invocations[axis].is_multiple_of(workgroup[axis] as usize);
        let whole = launch.threads >= LARGE && !counted && (0..3).all(divides);
        Self { workgroup, whole, coarsening, aligned, shared: launch.shares_storage(), counted }
    }

    /// The variant of this shape for a device with no optional features.
    pub fn variant(self, checks: &[bool]) -> Variant<'_> {
        let Self { workgroup, whole, coarsening, aligned, shared, counted: _ } = self;
        Variant { checks, workgroup, whole, coarsening, aligned, shared, ..Variant::default() }
    }
}

/// The domain as the shader is told it, and the number of invocations on each axis.
pub(super) fn grid(coarsening: Option<Coarsening>, domain: [usize; 3]) -> ([usize; 3], [usize; 3]) {
    let Some(Coarsening { axis, factor }) = coarsening else { return (domain, domain) };
    let domain = if axis.is_some() { domain } else { [domain.iter().product(), 1, 1] };
    let mut invocations = domain;
    invocations[axis.unwrap_or(0)] = domain[axis.unwrap_or(0)].div_ceil(factor);
    (domain, invocations)
}

/// How many elements to make room for, so that an array of `len` can be loaded and stored as vectors.
pub(crate) fn padded_len(len: usize) -> u128 {
    (len as u128).next_multiple_of(if len < LARGE { 1 } else { 4 })
}

/// The kernel's thread coarsening, if the launch is large and allows it.
fn coarsening(launch: &Launch) -> Option<Coarsening> {
    let coarsening = if launch.threads >= LARGE { launch.kernel.program.coarsening()? } else { return None };
    let fits = |each: Captured| each.matches(launch) && each.storage.is_padded_for(each.buffer.element);
    let is_allowed = match coarsening.axis {
        Some(axis) => launch.domain[axis].is_multiple_of(coarsening.factor),
        None => launch.captured().all(fits),
    };
    is_allowed.then_some(coarsening)
}

/// Only a large array is worth another pipeline, and only that is padded.
fn suits_vectors(each: Captured) -> bool {
    let element = each.buffer.element;
    !each.buffer.written
        && element.device_size == 4
        && each.storage.len() >= LARGE
        && each.storage.is_padded_for(element)
        && each.row_starts().all(|step| step.is_multiple_of(4))
}

/// The shape of a workgroup of `threads` threads, which is a power of 4. Both have `x` first.
///
/// It is square where the domain has room, and follows a thin domain so that few threads idle.
/// Sides are powers of 4, so that domains of many sizes share few pipelines.
fn workgroup([width, height, depth]: [usize; 3], threads: u32) -> [u32; 3] {
    let side =
        |len: usize, most: u32| [1, 4, 16, 64].into_iter().find(|&side| side as usize >= len).unwrap_or(most).min(most);
    let x = side(width, 16);
    let y = side(height, threads / x);
    let z = side(depth, (threads / (x * y)).min(64));
    [threads / (y * z), y, z]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_workgroup_follows_the_domain() {
        assert_eq!(workgroup([1, 1, 1], 256), [256, 1, 1]);
        assert_eq!(workgroup([1 << 24, 1, 1], 256), [256, 1, 1]);
        assert_eq!(workgroup([1920, 1080, 1], 256), [16, 16, 1]);
        assert_eq!(workgroup([3, 100_000, 1], 256), [4, 64, 1]);
        assert_eq!(workgroup([100_000, 2, 1], 256), [64, 4, 1]);
        assert_eq!(workgroup([1, 1, 100_000], 256), [4, 1, 64]);
    }

    #[test]
    fn every_workgroup_is_full_and_within_the_default_limits() {
        let lens = [1, 2, 4, 5, 16, 17, 64, 65, 1000];
        for domain in lens.iter().flat_map(|&x| lens.iter().flat_map(move |&y| lens.map(|z| [x, y, z]))) {
            for threads in [64, 256] {
                let [x, y, z] = workgroup(domain, threads);
                assert!(x * y * z == threads && z <= 64, "{domain:?}");
            }
        }
    }
}
