//! Chooses how a launch's threads are laid over a device's invocations.

use amp_compiler::{Coarsening, Variant};

use crate::backend::{Binding, Launch};
use crate::wgpu::memory::array::{DeviceArray, LARGE};

/// A workgroup's invocations, on every adapter that meets wgpu's default limits.
const WORKGROUP_THREADS: u32 = 256;

/// Fewer invocations than this go in small workgroups, since each workgroup runs on only one of a device's cores.
const FEW_INVOCATIONS: usize = 1 << 15;

/// A tuner may coarsen a launch down to this many invocations.
const MIN_TUNED_INVOCATIONS: usize = 1 << 13;

/// The part of a shader's variant that depends on the domain and the adapter.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shape {
    pub workgroup: [u32; 3],
    /// Whether the workgroups cover the domain exactly. It is worth another pipeline only for a large one.
    pub whole: bool,
    /// Which threads each invocation runs, if more than one.
    pub coarsening: Option<Coarsening>,
    /// See [`Variant::rolled`].
    pub rolled: bool,
    /// See [`Variant::aligned`].
    pub aligned: u64,
    /// Whether one buffer is bound twice and written.
    pub shared: bool,
    /// Whether the device writes the domain's size into the launch data, which then can't be immediates.
    pub counted: bool,
}

/// A part of a shape that a tuner may replace.
#[derive(Clone, Copy)]
pub(super) enum Change {
    Coarsening(Option<Coarsening>),
    Rolled,
    Workgroup([u32; 3]),
}

impl Change {
    /// Those that may pay for an untiled launch, with the likeliest first.
    pub fn all(launch: &Launch, checks: &[bool], coarsenings: &mut Coarsenings, max_threads: usize) -> Vec<Self> {
        let mut all = Vec::new();
        let program = &launch.kernel.program;
        // With other code around them, the driver may fuse other operations.
        if !program.fast_math {
            let allowed = coarsenings.allowed(launch, checks, MIN_TUNED_INVOCATIONS);
            all.extend(allowed.take(4).map(Some).chain([None]).map(Self::Coarsening));
            all.extend(program.has_loops().then_some(Self::Rolled));
        }
        let [width, height, _] = launch.domain;
        let sides: &[[u32; 2]] = if height == 1 { &[[64, 1], [128, 1]] } else { &[[32, 8], [64, 4], [8, 8], [32, 4]] };
        let fits =
            |[x, y]: &&[u32; 2]| *x as usize <= width && *y as usize <= height && (x * y) as usize <= max_threads;
        all.extend(sides.iter().filter(fits).map(|&[x, y]| Self::Workgroup([x, y, 1])));
        all
    }
}

impl Shape {
    /// The usual shape, on a device whose workgroups have at most `max_threads` invocations.
    pub fn new(launch: &Launch, checks: &[bool], coarsenings: &mut Coarsenings, max_threads: usize) -> Self {
        Self::coarsened(launch, coarsenings.allowed(launch, checks, LARGE / 4).next(), max_threads)
    }

    fn coarsened(launch: &Launch, coarsening: Option<Coarsening>, max_threads: usize) -> Self {
        let threads = if max_threads >= WORKGROUP_THREADS as usize { WORKGROUP_THREADS } else { WORKGROUP_THREADS / 4 };
        let (_, invocations) = grid(coarsening, launch.domain);
        let workgroup = match launch.kernel.program.tile {
            Some(tile) => tile.map(|side| side as u32),
            None if invocations.iter().product::<usize>() < FEW_INVOCATIONS => workgroup(invocations, 64),
            None => workgroup(invocations, threads),
        };
        let aligned = if coarsening == Some(Coarsening::Flat) { 0 } else { aligned(launch) };
        let (shared, counted) = (launch.binds_twice(), launch.count().is_some());
        Self { workgroup, whole: false, coarsening, rolled: false, aligned, shared, counted }
            .with_workgroup(workgroup, launch)
    }

    fn with_workgroup(self, workgroup: [u32; 3], launch: &Launch) -> Self {
        let (_, invocations) = grid(self.coarsening, launch.domain);
        let divides = |axis: usize| invocations[axis].is_multiple_of(workgroup[axis] as usize);
        Self { workgroup, whole: launch.threads >= LARGE && !self.counted && (0..3).all(divides), ..self }
    }

    pub(super) fn changed(self, change: Change, launch: &Launch, max_threads: usize) -> Self {
        match change {
            Change::Coarsening(coarsening) => Self::coarsened(launch, coarsening, max_threads),
            Change::Rolled => Self { rolled: true, ..self },
            // In row-major order the invocations have one axis.
            Change::Workgroup([x, y, _]) if self.coarsening == Some(Coarsening::Flat) => {
                self.with_workgroup([x * y, 1, 1], launch)
            }
            Change::Workgroup(workgroup) => self.with_workgroup(workgroup, launch),
        }
    }

    /// The variant of this shape for a device with no optional features.
    pub fn variant(self, checks: &[bool]) -> Variant<'_> {
        let Self { workgroup, whole, coarsening, rolled, aligned, shared, counted: _ } = self;
        Variant { checks, workgroup, whole, coarsening, rolled, aligned, shared, ..Variant::default() }
    }
}

/// The domain as the shader is told it, and the number of invocations on each axis.
pub(super) fn grid(coarsening: Option<Coarsening>, domain: [usize; 3]) -> ([usize; 3], [usize; 3]) {
    let Some(coarsening) = coarsening else { return (domain, domain) };
    let domain = if coarsening == Coarsening::Flat { [domain.iter().product(), 1, 1] } else { domain };
    (domain, std::array::from_fn(|axis| domain[axis].div_ceil(coarsening.factors()[axis])))
}

/// The coarsenings that pay for a kernel, for each [`Variant::aligned`] that has been asked for.
#[derive(Default)]
pub(crate) struct Coarsenings(Vec<(u64, Vec<Coarsening>)>);

impl Coarsenings {
    /// Those that fit the launch and leave it `min_invocations`, with the most promising first.
    fn allowed(
        &mut self,
        launch: &Launch,
        checks: &[bool],
        min_invocations: usize,
    ) -> impl Iterator<Item = Coarsening> {
        let may_coarsen = launch.threads >= 4 * min_invocations
            && launch.kernel.program.may_coarsen(checks)
            && launch.count().is_none();
        let all = if may_coarsen { self.of(launch) } else { &[] };
        let fits = |each: Binding| each.matches(&launch.sides, launch.threads) && is_padded(each);
        all.iter().copied().filter(move |coarsening| match coarsening {
            Coarsening::Flat => launch.threads >= LARGE && launch.bindings().all(fits),
            Coarsening::Block(factors) => {
                launch.domain.iter().zip(factors).all(|(len, factor)| len.is_multiple_of(*factor))
                    && launch.threads >= min_invocations * factors.iter().product::<usize>()
            }
        })
    }

    fn of(&mut self, launch: &Launch) -> &[Coarsening] {
        let aligned = aligned(launch);
        let index = self.0.iter().position(|(known, _)| *known == aligned).unwrap_or_else(|| {
            self.0.push((aligned, launch.kernel.program.coarsenings(aligned)));
            self.0.len() - 1
        });
        &self.0[index].1
    }
}

/// See [`Variant::aligned`].
fn aligned(launch: &Launch) -> u64 {
    let bits: u64 =
        (0..u64::BITS).zip(launch.bindings()).map(|(index, each)| u64::from(suits_vectors(each)) << index).sum();
    if bits != 0 && launch.binds_twice() { 0 } else { bits }
}

/// Whether the array has room for a multiple of four of the binding's elements, on each device that has it.
fn is_padded(Binding { array, buffer, .. }: Binding) -> bool {
    buffer.element.device_size == array.element.device_size && DeviceArray::all_of(array).all(|it| it.is_padded)
}

/// Whether it can be loaded four words at a time. Only a large array is worth another pipeline, and only that is padded.
fn suits_vectors(each: Binding) -> bool {
    each.array.len >= LARGE
        && matches!(each.buffer.element.device_size, 4 | 8 | 12)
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
