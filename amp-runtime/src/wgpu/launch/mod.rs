//! Records a launch in the open compute pass.

pub(crate) mod dump;
pub(crate) mod indirect;
pub(crate) mod pipeline;
pub(crate) mod print;
pub(crate) mod shape;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use amp_compiler::LaunchHeader;

use self::indirect::{PLAN_WORDS, Suspects};
use self::pipeline::Pipeline;
use self::shape::Shape;
use super::memory::array::DeviceArray;
use super::readback::record_start;
use super::{Context, Device, Refusal, State, bytes, shader};
use crate::core::completion::block;
use crate::core::error::{Cause, Result};
use crate::core::profile::{self, Stopwatch};
use crate::core::sync::lock;
use crate::launch::Launch;
use crate::launch::cache::Cache;

impl Device {
    /// Queues a launch whose domain is not empty. `cache.words` holds its words.
    pub fn launch(self: &Arc<Self>, launch: &Launch<'static>, cache: &mut Cache) -> Result<()> {
        let (kernel, program) = (launch.kernel, &launch.kernel.program);
        let Cache { prover, words, unfit, check_sets, pipelines, .. } = cache;
        if let Some(&len) = launch.domain.iter().find(|&&len| u32::try_from(len).is_err()) {
            return Err(Cause::WideDomain { kernel: program.location, len }.into());
        }
        if let Some((word, value)) = *unfit {
            return Err(
                Cause::WideCapture { kernel: program.location, name: program.words[word].name.clone(), value }.into()
            );
        }
        let checks = check_sets.covering(program.needed_checks(prover, words, launch.domain));
        let shape = Shape::on(&self.context, launch, checks.1);
        // Outside the device's lock, so that other kernels keep running while this one is built.
        let building = Stopwatch::start();
        let pipeline = pipelines.get(&self.context, kernel, checks, shape);
        let building = building.elapsed();
        self.context.health.check()?;
        let pipeline = pipeline?;
        let row = profile::launched(program.location, &self.context.health.name);
        if let Some(row) = row {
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
            let mut taint = state.ledger.inputs(launch.accesses());
            // With a spoiled input the kernel could only add misleading faults.
            if !taint.is_spoiled() {
                // Nor may it loop on, or print, what a fault that only the device knows of has left behind.
                let suspects = taint.suspects().filter(|_| printing.is_some() || state.is_steered_by_suspect(launch));
                let claim = || state.ledger.claim_record((program.location, &program.checks), kernel.rank, &mut taint);
                let record = can_fault.then(claim);
                let data = &mut state.bindings.data;
                data.resize(pipeline::data_words(program), 0);
                let values = program.words.iter().zip(&*words).map(|(word, bits)| word.scalar.integer(*bits) as u32);
                data[LaunchHeader::WORDS..].iter_mut().zip(values).for_each(|(word, value)| *word = value);
                state.batch.timer.iter_mut().zip(row).for_each(|(timer, row)| timer.start_launch(row));
                state.dispatch_all(
                    context,
                    launch,
                    pipeline,
                    record_start(record.unwrap_or(0)) as u32,
                    suspects,
                    program.effort(words),
                )?;
                state.batch.timer.iter_mut().for_each(|timer| timer.end_launch());
            }
            state.ledger.spread(&taint, launch.accesses());
            Ok(true)
        };
        while !self.with_state(record)? {
            block(self.settle())?;
        }
        // Waiting keeps a kernel's output in order with the host's.
        if printing.is_some() {
            print::show(program, &self.take_prints()?)?;
        }
        Ok(())
    }
}

impl State {
    fn is_steered_by_suspect(&self, launch: &Launch) -> bool {
        let steering = launch
            .captured()
            .zip(launch.accesses())
            .filter(|(each, _)| launch.kernel.program.loops_depend_on(each.buffer));
        self.ledger.inputs(steering.map(|(_, access)| access)).suspects().is_some()
    }

    /// Makes the launch's bind group the current one.
    fn select_group(&mut self, context: &Context, launch: &Launch, pipeline: &Pipeline) -> Result<()> {
        let key = || [pipeline.id].into_iter().chain(launch.accesses().map(|access| access.array));
        if self.bindings.current.is_some() && key().eq(self.bindings.key.iter().copied()) {
            return Ok(());
        }
        let data_words = pipeline::data_words(&launch.kernel.program);
        let needed = bytes(context.aligned(PLAN_WORDS) + data_words);
        if needed > self.batch.launch_buffer.size() {
            self.batch.grow_launch_buffer(context, needed)?;
            self.bindings.clear();
        }
        let mut new_key = std::mem::take(&mut self.bindings.key);
        new_key.clear();
        new_key.extend(key());
        let group = self.bindings.cached(&new_key, || {
            device_arrays(context, launch).for_each(|array| array.bound.store(true, Relaxed));
            let size = wgpu::BufferSize::new(bytes(data_words));
            let data = wgpu::BufferBinding { buffer: &self.batch.launch_buffer, offset: 0, size };
            let resources = device_arrays(context, launch)
                .map(|array| array.buffer.as_entire_binding())
                .chain(pipeline.can_fault.then(|| self.faults.as_entire_binding()))
                .chain((!pipeline.immediates).then_some(wgpu::BindingResource::Buffer(data)));
            context.create_group(launch, &pipeline.layout, resources)
        })?;
        (self.bindings.key, self.bindings.current) = (new_key, Some(group));
        Ok(())
    }

    /// Covers the domain with as many dispatches as the limit on groups demands. None runs if a suspect has faulted.
    fn dispatch_all(
        &mut self,
        context: &Context,
        launch: &Launch,
        pipeline: &Pipeline,
        fault_record: u32,
        suspects: Option<Suspects>,
        effort: f64,
    ) -> Result<()> {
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
                    if launch.count().is_some() || suspects.is_some() {
                        self.dispatch_sized(context, launch, pipeline, header, groups, suspects.unwrap_or_default())?;
                    } else {
                        self.dispatch(context, pipeline, groups)?;
                    }
                    device_arrays(context, launch).for_each(|array| array.used_in(&mut self.batch));
                    self.batch.count_kernel(context, &pipeline.pace, launch.threads as u64, effort)?;
                }
            }
        }
        Ok(())
    }

    fn dispatch(&mut self, context: &Context, pipeline: &Pipeline, [x, y, z]: [u32; 3]) -> Result<()> {
        let ((group_id, group), data) = self.bindings.selected();
        let offset = (!pipeline.immediates).then(|| self.batch.push_launch_data(context, &[], data)).transpose()?;
        let pass = self.batch.pass(context);
        if pass.pipeline.replace(pipeline.id) != Some(pipeline.id) {
            pass.raw.set_pipeline(&pipeline.raw);
        }
        if pass.group.replace(*group_id) != Some(*group_id) || offset.is_some() {
            pass.raw.set_bind_group(0, group, offset.as_slice());
        }
        if pipeline.immediates {
            pass.raw.set_immediates(0, bytemuck::cast_slice(data));
        }
        pass.raw.dispatch_workgroups(x, y, z);
        Ok(())
    }
}

impl Context {
    /// Binds `resources` in order, for `launch`.
    pub(crate) fn create_group<'a>(
        &self,
        launch: &Launch,
        layout: &wgpu::BindGroupLayout,
        resources: impl Iterator<Item = wgpu::BindingResource<'a>>,
    ) -> Result<wgpu::BindGroup> {
        let count = launch.count().and_then(|count| count.on(self.id));
        shader::group(self, layout, resources).map_err(|refusal| match refusal {
            Refusal::Rejected(reason) if device_arrays(self, launch).chain(count).any(DeviceArray::is_shared) => {
                Cause::Unshareable(format!("the kernel at {} can't bind it: {reason}", launch.kernel.program.location))
                    .into()
            }
            other => other.blame(self, &launch.kernel.program, "arrays"),
        })
    }
}

fn device_arrays<'a>(context: &Context, launch: &'a Launch) -> impl Iterator<Item = &'a DeviceArray> + use<'a> {
    let device = context.id;
    launch.captured().map(move |each| each.storage.on(device).expect("a launch prepares its storages first"))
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
