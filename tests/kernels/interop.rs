//! An application's own wgpu device, and buffers that it shares with arrays.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use amp::prelude::*;
use amp::wgpu::{self, Buffer, BufferUsages, Device, Limits, Queue};

use crate::harness::{ACCELERATORS, assert_says, on_each_device};

const USAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

/// A device such as an application opens, on the best adapter, if there is one.
fn open(required_limits: Limits) -> Option<(Device, Queue)> {
    let best = ACCELERATORS[0].wgpu().unwrap()?.0.adapter_info();
    let flags = wgpu::InstanceFlags::empty();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        flags,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let adapters = pollster::block_on(instance.enumerate_adapters(best.backend.into()));
    let adapter = adapters.iter().find(|adapter| adapter.get_info() == best).unwrap();
    Some(
        pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }))
            .unwrap(),
    )
}

fn buffer(device: &Device, size: u64, usage: BufferUsages) -> Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

/// Reads two words as the application would.
fn read((device, queue): &(Device, Queue), source: &Buffer) -> [u32; 2] {
    let staging = buffer(device, 8, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(source, 0, &staging, 0, 8);
    encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., Result::unwrap);
    let submission_index = queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::Wait { submission_index, timeout: None }).unwrap();
    bytemuck::pod_read_unaligned(&staging.get_mapped_range(..).unwrap())
}

fn double(values: &mut Array<u32>) -> amp::Result<()> {
    parallel_for_each(values.extent(), amp!(|i| values[i] *= 2))
}

/// The application and the library take turns with one buffer, and neither waits for the other.
fn take_turns(application: &(Device, Queue), buffer: &Buffer, values: &mut Array<u32>) -> amp::Result<()> {
    application.1.write_buffer(buffer, 0, bytemuck::cast_slice(&[1, 2]));
    double(values)?;
    application.1.write_buffer(buffer, 4, bytemuck::cast_slice(&[5]));
    double(values)?;
    assert_eq!(read(application, buffer), [4, 10]);
    values.fill(0)?;
    assert_eq!(read(application, buffer), [0, 0]);
    values.copy_from_slice(&[6, 7])?;
    assert_eq!(read(application, buffer), [6, 7]);
    let copy = values.try_clone()?;
    application.1.write_buffer(buffer, 0, bytemuck::cast_slice(&[8]));
    assert_eq!((values.to_vec()?, copy.to_vec()?), (vec![8, 7], vec![6, 7]));
    Ok(())
}

#[test]
fn an_adopted_device_runs_kernels_on_the_applications_buffer() -> amp::Result<()> {
    let Some(application) = open(Limits::downlevel_defaults()) else { return Ok(()) };
    let errors = Arc::new(AtomicUsize::new(0));
    let counter = errors.clone();
    application.0.on_uncaptured_error(Arc::new(move |_| _ = counter.fetch_add(1, Relaxed)));
    let adopted = Accelerator::from_wgpu(application.0.clone(), application.1.clone())?;
    assert_eq!((adopted.info().max_arrays, adopted.info().has_f64), (2, false));

    let shared = buffer(&application.0, 8, USAGE | BufferUsages::VERTEX);
    let mut values = Array::from_buffer(&adopted, 2, shared.clone())?;
    take_turns(&application, &shared, &mut values)?;

    // The application's own mistake goes to its own handler, and leaves the accelerator alone.
    assert_eq!(errors.load(Relaxed), 0);
    buffer(&application.0, 4, BufferUsages::empty());
    assert_eq!(errors.load(Relaxed), 1);
    let count = adopted.install(|| Array::from_slice(&[1]))?;
    parallel_for_each(values.extent().limited_by(&count), amp!(|i| values[i] += 1))?;
    drop(values);
    assert_eq!(read(&application, &shared), [9, 7]);
    adopted.wait()
}

#[test]
fn an_array_shares_its_buffer_with_all_that_was_done_to_it() {
    on_each_device(|| {
        let (application, mut values) = (amp::accelerator()?.wgpu()?.unwrap(), Array::from_slice(&[1, 2])?);
        double(&mut values)?;
        values[1] = 9;
        let shared = values.share_buffer()?;
        assert_eq!(read(&application, &shared), [2, 9]);
        take_turns(&application, &shared, &mut values)?;
        let indexed = crate::harness::natively(|| values[0]).unwrap_err();
        assert!(indexed.contains("shared with wgpu"), "{indexed}");
        assert_eq!(values.to(&Accelerator::cpu())?[0], 8);
        Ok(())
    });
}

#[test]
fn a_buffer_that_cannot_be_shared_is_an_error_that_harms_nothing() {
    let foreign = open(Limits::default()).map(|(device, _queue)| buffer(&device, 8, USAGE));
    on_each_device(|| {
        let accelerator = amp::accelerator()?;
        let (device, _) = accelerator.wgpu()?.unwrap();
        let adopt = |buffer| Array::<u32>::from_buffer(&accelerator, 2, buffer);
        assert_says(adopt(buffer(&device, 8, BufferUsages::STORAGE)), &["lacks COPY_SRC | COPY_DST"]);
        assert_says(adopt(buffer(&device, 4, USAGE)), &["4 bytes", "needs 8"]);
        assert_says(adopt(foreign.clone().unwrap()), &["another device's"]);
        let mapped = wgpu::BufferDescriptor { label: None, size: 8, usage: USAGE, mapped_at_creation: true };
        assert_says(adopt(device.create_buffer(&mapped)), &["mapped"]);

        let shared = buffer(&device, 8, USAGE);
        assert_says(Array::<char>::from_buffer(&accelerator, 2, shared.clone()), &["`char`"]);
        assert_says(Array::<u32>::from_buffer(&Accelerator::cpu(), 2, shared.clone()), &["CPU"]);
        let first = adopt(shared.clone())?;
        assert_says(adopt(shared.clone()), &["another array"]);
        drop(first);
        let mut second = adopt(shared.clone())?;
        shared.destroy();
        assert_says(double(&mut second), &["cannot share", "destroyed"]);
        assert_says(adopt(shared), &["destroyed"]);

        let mut poisoned = Array::<u32>::zeros(1)?;
        parallel_for_each(1, amp!(|i| poisoned[i] = 1 / poisoned[i]))?;
        assert_says(poisoned.share_buffer(), &["divide by zero"]);
        assert_says(Array::<bool>::zeros(1)?.share_buffer(), &["`bool`"]);
        accelerator.wait()
    });
}

#[test]
fn a_device_that_is_too_small_or_has_another_queue_is_refused() {
    let small = Limits { max_compute_invocations_per_workgroup: 32, ..Limits::default() };
    let Some(((device, queue), (_, other_queue))) = open(small).zip(open(Limits::default())) else { return };
    assert_says(Accelerator::from_wgpu(device.clone(), other_queue), &["another device"]);
    assert_says(Accelerator::from_wgpu(device, queue), &["`max_compute_invocations_per_workgroup` is 32", "need 256"]);
}

#[test]
fn the_application_may_destroy_its_device_between_a_launch_and_the_read() -> amp::Result<()> {
    let Some((device, queue)) = open(Limits::default()) else { return Ok(()) };
    let adopted = Accelerator::from_wgpu(device.clone(), queue)?;
    let mut values = adopted.install(|| Array::from_slice(&[1, 2]))?;
    double(&mut values)?;
    device.destroy();
    assert_says(values.to_vec(), &["was lost"]);
    assert_says(double(&mut values), &["was lost"]);
    assert_says(adopted.wait(), &["was lost"]);
    Ok(())
}
