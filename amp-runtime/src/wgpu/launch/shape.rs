//! Chooses how a launch's threads are laid over a device's invocations.

use amp_compiler::{Coarsening, Variant};

use crate::backend::{Binding, Launch};
use crate::wgpu::memory::array::{DeviceArray, LARGE};

/// A workgroup's invocations, on every adapter that meets wgpu's default limits.
const WORKGROUP_THREADS: u32 = 256;

/// Fewer invocations than this go in small workgroups, since each workgroup runs on only one of a device's cores.
const FEW_INVOCATIONS: usize = 1 << 15;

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
    /// The shape on a device whose workgroups have at most `max_threads` invocations.
    pub fn new(launch: &Launch, checks: &[bool], max_threads: usize) -> Self {
        let threads = if max_threads >= WORKGROUP_THREADS as usize { WORKGROUP_THREADS } else { WORKGROUP_THREADS / 4 };
        let counted = launch.count().is_some();
        let coarsening = if checks.contains(&true) || counted { None } else { coarsening(launch) };
        let (_, invocations) = grid(coarsening, launch.domain);
        let workgroup = match launch.kernel.program.tile {
            Some(tile) => tile.map(|side| side as u32),
            None if invocations.iter().product::<usize>() < FEW_INVOCATIONS => workgroup(invocations, 64),
            None => workgroup(invocations, threads),
        };
        let is_flat = coarsening.is_some_and(|coarsening| coarsening.axis.is_none());
        let bit = |(index, each)| u64::from(!is_flat && suits_vectors(each)) << index;
        let aligned = (0..u64::BITS).zip(launch.bindings()).map(bit).sum();
        let divides = |axis: usize| invocations[axis].is_multiple_of(workgroup[axis] as usize);
        let whole = launch.threads >= LARGE && !counted && (0..3).all(divides);
        Self { workgroup, whole, coarsening, aligned, shared: launch.binds_twice(), counted }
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

/// The kernel's thread coarsening, if the launch is large and allows it.
fn coarsening(launch: &Launch) -> Option<Coarsening> {
    let coarsening = if launch.threads >= LARGE { launch.kernel.program.coarsening()? } else { return None };
    let fits = |each: Binding| each.matches(&launch.sides, launch.threads) && is_padded(each);
    let is_allowed = match coarsening.axis {
        Some(axis) => launch.domain[axis].is_multiple_of(coarsening.factor),
        None => launch.bindings().all(fits),
    };
    is_allowed.then_some(coarsening)
}

/// Whether the array has room for a multiple of four of the binding's elements, on each device that has it.
fn is_padded(Binding { array, buffer, .. }: Binding) -> bool {
    buffer.element.device_size == array.element.device_size && DeviceArray::all_of(array).all(|it| it.is_padded)
}

/// Whether it can be loaded four words at a time. Only a large array is worth another pipeline, and only that is padded.
fn suits_vectors(each: Binding) -> bool {
    !each.buffer.written
        && each.buffer.element.device_size == 4
        && each.array.len >= LARGE
        && is_padded(each)
        && each.base_and_stride().all(|step| step.is_multiple_of(4))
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
