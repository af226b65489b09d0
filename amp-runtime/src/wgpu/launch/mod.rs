//! Records a launch in the open compute pass.

mod cache;
mod dump;
mod indirect;
mod pipeline;
pub(crate) mod preview;
mod print;
mod rivals;
mod shape;
mod tuner;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use amp_compiler::LaunchHeader;

use self::cache::Cache;
use self::indirect::{PLAN_WORDS, RecordBits};
use self::pipeline::Pipeline;
use self::rivals::LaunchRivals;
use self::shape::Shape;
use self::tuner::Choice;
use super::context::{Context, CreateError, bytes};
use super::device::{Device, State};
use super::memory::array::DeviceArray;
use super::memory::sharing::cannot_share;
use super::readback::record_start;
use super::shader;
use crate::backend::{Arguments, DeviceMemory, Launch};
use crate::core::profile::Stopwatch;
use crate::core::{Access, Error, Result, block, lock, profile};

impl Device {
    /// Queues a launch whose domain is not empty.
    pub fn launch(self: &Arc<Self>, launch: &Launch<'static>) -> Result<()> {
        let kernel = launch.kernel;
        let program = &kernel.program;
        let Cache { arguments, check_sets, coarsenings, pipelines, tuners, .. } = &mut *Cache::of(kernel);
        if let Some(len) = launch.domain.iter().find(|&&len| u32::try_from(len).is_err()) {
            let rule = "an axis has at most 32 bits on a wgpu device";
            return Err(Error::unsupported(format!(
                "{}: the domain has an axis of length {len}, but {rule}",
                program.location
            )));
        }
        arguments.read(launch);
        let Arguments { words, prover } = arguments;
        let context = &self.context;
        let has_high_halves = |buffer: &_| DeviceArray::on(context, launch.binding(buffer).array).highs().is_some();
        let (set, checks) = check_sets.covering(program.needed_checks(prover, words, launch.domain, &has_high_halves));
        let usual = Shape::new(launch, checks, coarsenings, context.info.max_tile_threads);
        // Outside the device's lock, so that other kernels keep running while this one is built.
        let building = Stopwatch::start();
        let key = (context.id, set, usual, launch.domain);
        let Choice { shape, sample } = match rivals::may_tune(context, launch).then(|| tuners.of(key)).flatten() {
            Some(tuner) => {
                tuner.choose(&mut LaunchRivals { context, launch, checks: (set, checks), coarsenings, pipelines })
            }
            None => Choice { shape: usual, sample: None },
        };
        let pipeline = pipelines.get(&self.context, kernel, (set, shape), checks);
        let building = building.elapsed();
        self.context.health.check()?;
        let pipeline = pipeline?;
        for buffer in &pipeline.high_halves {
            DeviceArray::on(context, launch.binding(&program.buffers[*buffer]).array).make_highs()?;
        }
        let row = profile::row(program.location, &self.context.health.name);
        if let Some(row) = row {
            if !launch.is_extra {
                row.launched();
            }
            row.compiled(building);
            row.used(launch.accesses());
        }

        let printing = (!program.prints.is_empty()).then(|| lock(&self.printing));
        let can_fault = pipeline.can_fault || shape.counted;
        let record = |context: &Context, state: &mut State| {
            if can_fault && !state.ledger.has_free_record() {
                return Ok(false);
            }
            state.select_group(context, launch, pipeline)?;
            let mut poison = state.ledger.inputs(launch.accesses());
            // A replay would meet the faults of the launch that it follows.
            let outputs = launch.accesses().take_while(|_| launch.is_extra).filter(|access| access.written);
            let repeated = state.ledger.inputs(outputs.map(|access| Access::reading(access.array)));
            // With a poisoned input the kernel could only add misleading faults.
            if !poison.has_fault() && !repeated.has_fault() {
                // An input may also be poisoned by a fault that only the device knows of yet. A kernel that would loop
                // on that garbage, or print it, must be cancelled there.
                let guard = poison.unresolved().filter(|_| printing.is_some() || state.may_loop_on_poison(launch));
                let claim = || {
                    state.ledger.claim_record(program.location, &program.checks, kernel.rank, &mut poison, &repeated)
                };
                let record = record_start(can_fault.then(claim).unwrap_or(0)) as u32;
                let data = &mut state.bindings.data;
                data.resize(pipeline.data_words, 0);
                let values = program.words.iter().zip(&*words).map(|(word, bits)| word.scalar.integer(*bits) as u32);
                let highs = program.words.iter().zip(&*words).map(|(word, bits)| word.high_half(*bits));
                data[LaunchHeader::WORDS..].iter_mut().zip(values.chain(highs)).for_each(|(word, value)| *word = value);
                state.batch.timer.iter_mut().for_each(|timer| timer.charge_to(row, sample.clone()));
                state.dispatch_all(&Job { context, launch, pipeline, guard }, record, program.effort(words))?;
                state.batch.timer.iter_mut().for_each(|timer| timer.charge_to(None, None));
            }
            state.ledger.propagate(&poison, launch.accesses());
            Ok(true)
        };
        while !self.with_state(record)? {
            block(self.resolve())?;
        }
        // Waiting keeps a kernel's output in order with the host's.
        if printing.is_some() {
            print::show(program, &self.take_prints()?)?;
        }
        Ok(())
    }
}

/// A launch that is being recorded.
pub(crate) struct Job<'a> {
    context: &'a Context,
    launch: &'a Launch<'a>,
    pipeline: &'a Pipeline,
    /// None of its dispatches runs if one of these records holds a fault.
    guard: Option<RecordBits>,
}

impl State {
    /// Whether an array that decides how long the kernel loops depends on an unresolved record.
    fn may_loop_on_poison(&self, launch: &Launch) -> bool {
        let bounds = launch.bindings().filter(|binding| launch.kernel.program.loops_depend_on(binding.buffer));
        self.ledger.inputs(bounds.map(|binding| Access::reading(binding.array.id))).unresolved().is_some()
    }

    /// Makes the launch's bind group the current one.
    fn select_group(&mut self, context: &Context, launch: &Launch, pipeline: &Pipeline) -> Result<()> {
        let highs = || high_halves(context, launch, pipeline).map(|array| array.id);
        let key = || [pipeline.id].into_iter().chain(launch.accesses().map(|access| access.array)).chain(highs());
        if self.bindings.current.is_some() && key().eq(self.bindings.key.iter().copied()) {
            return Ok(());
        }
        let data_words = pipeline.data_words;
        let needed = bytes(context.aligned(PLAN_WORDS) + data_words);
        if needed > self.batch.launch_buffer.size() {
            self.batch.grow_launch_buffer(context, needed)?;
            self.bindings.clear();
        }
        let mut new_key = std::mem::take(&mut self.bindings.key);
        new_key.clear();
        new_key.extend(key());
        let group = self.bindings.cached(&new_key, || {
            bound_arrays(context, launch, pipeline).for_each(|array| array.bound.store(true, Relaxed));
            let size = wgpu::BufferSize::new(bytes(data_words));
            let data = wgpu::BufferBinding { buffer: &self.batch.launch_buffer, offset: 0, size };
            let resources = bound_arrays(context, launch, pipeline)
                .map(|array| array.buffer.as_entire_binding())
                .chain(pipeline.can_fault.then(|| self.faults.as_entire_binding()))
                .chain((!pipeline.immediates).then_some(wgpu::BindingResource::Buffer(data)));
            shader::group(context, &pipeline.raw.layout, resources).map_err(|error| cannot_bind(context, launch, error))
        })?;
        self.bindings.key = new_key;
        self.bindings.current = Some(group);
        Ok(())
    }

    /// Covers the domain with as many dispatches as the limit on groups demands.
    fn dispatch_all(&mut self, job: &Job, fault_record: u32, effort: f64) -> Result<()> {
        let Job { context, launch, pipeline, guard } = *job;
        let (domain, grid) = shape::grid(pipeline.shape.coarsening, launch.domain);
        // Where the axes become one, an array has that many elements, so the length still fits.
        let [domain, grid] = [domain, grid].map(|lens| lens.map(|len| len as u32));
        let max_groups = context.limits.max_compute_workgroups_per_dimension;
        let pieces = |axis: usize| pieces(grid[axis], pipeline.shape.workgroup[axis], max_groups);
        for (z, depth) in pieces(2) {
            for (y, height) in pieces(1) {
                for (x, width) in pieces(0) {
                    let header = LaunchHeader { domain, origin: [x, y, z], fault_record };
                    self.bindings.data[..LaunchHeader::WORDS].copy_from_slice(&header.words());
                    let groups = [width, height, depth];
                    if launch.count().is_some() || guard.is_some() || launch.loan().is_some_and(|it| it.gate.is_some())
                    {
                        self.dispatch_indirect(job, header, groups)?;
                    } else {
                        self.dispatch(context, pipeline, groups)?;
                    }
                    bound_arrays(context, launch, pipeline).for_each(|array| array.used_in(&mut self.batch));
                    self.batch.count_kernel(context, &pipeline.cost, launch.threads as u64, effort)?;
                }
            }
        }
        Ok(())
    }

    fn dispatch(&mut self, context: &Context, pipeline: &Pipeline, [x, y, z]: [u32; 3]) -> Result<()> {
        let (group, data) = self.bindings.selected();
        let offset = if pipeline.immediates { 0 } else { self.batch.push_launch_data(context, &[], data)? };
        let pass = self.batch.pass(context);
        pipeline.bind(pass, group, data, offset);
        pass.raw.dispatch_workgroups(x, y, z);
        Ok(())
    }
}

/// The error for a bind group of `launch` that wgpu did not create.
fn cannot_bind(context: &Context, launch: &Launch, error: CreateError) -> Error {
    let count = launch.count().map(|count| DeviceArray::on(context, count));
    match error {
        CreateError::Rejected(reason) if device_arrays(context, launch).chain(count).any(DeviceMemory::is_shared) => {
            cannot_share(format!("the kernel at {} can't bind it: {reason}", launch.kernel.program.location))
        }
        other => other.blame(context, &launch.kernel.program, "arrays"),
    }
}

fn device_arrays<'a>(context: &'a Context, launch: &'a Launch) -> impl Iterator<Item = &'a DeviceArray> {
    launch.bindings().map(|binding| DeviceArray::on(context, binding.array))
}

fn high_halves<'a>(
    context: &'a Context,
    launch: &'a Launch,
    pipeline: &'a Pipeline,
) -> impl Iterator<Item = &'a DeviceArray> {
    let array = |index: &usize| DeviceArray::on(context, launch.binding(&launch.kernel.program.buffers[*index]).array);
    pipeline.high_halves.iter().map(move |index| array(index).highs().expect("a launch makes them first"))
}

/// In the order of the shader's bindings.
fn bound_arrays<'a>(
    context: &'a Context,
    launch: &'a Launch,
    pipeline: &'a Pipeline,
) -> impl Iterator<Item = &'a DeviceArray> {
    device_arrays(context, launch).chain(high_halves(context, launch, pipeline))
}

/// Cuts an axis into dispatches: the first thread of each, and its number of groups.
///
/// `side` is a power of 2 or divides `len`, so even the idle threads of the last group have an index that fits a word.
fn pieces(len: u32, side: u32, max_groups: u32) -> impl Iterator<Item = (u32, u32)> {
    let groups = len.div_ceil(side);
    (0..groups).step_by(max_groups as usize).map(move |first| (first * side, max_groups.min(groups - first)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_cover_an_axis_exactly_once() {
        for (len, side) in [(1, 256), (65_535 * 256, 256), (65_535 * 256 + 1, 256), (u32::MAX, 256), (u32::MAX, 1)] {
            let mut covered = 0;
            for (origin, groups) in pieces(len, side, 65_535) {
                assert!(u64::from(origin) == covered && (1..=65_535).contains(&groups));
                covered += u64::from(groups * side);
            }
            assert_eq!(covered, u64::from(len).next_multiple_of(side.into()));
        }
    }
}
