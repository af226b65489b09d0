//! Moving words to the device, from it, and within it. Both sides reuse their arrays.

use amp::prelude::*;
use wgpu::BufferUsages;

use crate::Result;
use crate::contender::{Contender, Variant, batched, on_amp, on_amp_with, on_host};
use crate::gpu::Gpu;
use crate::shader::{self, Shader};
use crate::workload::{Problem, Sizes, Tolerance, Workload, random};

/// From one array to another. The fastest way is the adapter's copy bandwidth.
pub const COPY: Workload = Workload {
    name: "copy",
    sizes: Sizes::STREAM,
    problem: |len| Problem::new(len, vec![random(1).take(len).collect()], len),
    amp: copy_with_amp,
    fast_math: None,
    native: |problem| {
        let source = problem.inputs[0].clone();
        on_host(problem.output.clone(), move |out| out.copy_from_slice(&source))
    },
    tuned_native: &[],
    wgpu: Some(copy_with_wgpu),
    tuned_wgpu: None,
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
};

/// Each upload is waited for, or a batch would measure how much staging memory the host can find.
pub const UPLOAD: Workload = Workload { name: "upload", amp: upload_with_amp, wgpu: Some(upload_with_wgpu), ..COPY };

pub const READ_BACK: Workload = Workload { name: "read_back", amp: read_with_amp, wgpu: Some(read_with_wgpu), ..COPY };

fn copy_with_amp(problem: &Problem) -> amp::Result<Box<dyn Contender>> {
    let source = Array::from_slice(&problem.inputs[0])?;
    on_amp(Array::<u32>::zeros(problem.size)?, move |out| parallel_for_each(out.extent(), amp!(|i| out[i] = source[i])))
}

fn upload_with_amp(problem: &Problem) -> amp::Result<Box<dyn Contender>> {
    let source = problem.inputs[0].clone();
    on_amp(Array::zeros(problem.size)?, move |out| {
        out.copy_from_slice(&source)?;
        out.accelerator().wait()
    })
}

fn read_with_amp(problem: &Problem) -> amp::Result<Box<dyn Contender>> {
    let source = Array::from_slice(&problem.inputs[0])?;
    on_amp_with(problem.output.clone(), move |host| source.copy_to_slice(host), |host| Ok(host.clone()))
}

fn copy_with_wgpu(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let source = gpu.upload(&problem.inputs[0]);
    let by_command = fills_buffer("copy_buffer_to_buffer", gpu, problem, move |gpu, out, times| {
        let mut encoder = gpu.encoder();
        (0..times).for_each(|_| encoder.copy_buffer_to_buffer(&source, 0, out, 0, None));
        gpu.submit_and_wait(encoder)
    });
    let shaders = Shader::lines("vec4", include_str!("copy.wgsl"), problem.size.div_ceil(4));
    shader::variants(gpu, problem, shaders).into_iter().chain([by_command]).collect()
}

fn upload_with_wgpu(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let source = problem.inputs[0].clone();
    let by_queue = fills_buffer("write_buffer", gpu, problem, move |gpu, out, times| {
        (0..times).try_for_each(|_| {
            gpu.queue.write_buffer(out, 0, bytemuck::cast_slice(&source));
            gpu.submit_and_wait(gpu.encoder())
        })
    });

    let source = problem.inputs[0].clone();
    let staging = gpu.buffer(source.len(), BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC);
    // If it fails, so does `get_mapped_range_mut`.
    staging.map_async(wgpu::MapMode::Write, .., |_| {});
    _ = gpu.submit_and_wait(gpu.encoder());
    let by_staging = fills_buffer("kept staging buffer", gpu, problem, move |gpu, out, times| {
        (0..times).try_for_each(|_| {
            staging.get_mapped_range_mut(..)?.copy_from_slice(bytemuck::cast_slice(&source));
            staging.unmap();
            let mut encoder = gpu.encoder();
            encoder.copy_buffer_to_buffer(&staging, 0, out, 0, None);
            encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Write, .., |_| {});
            gpu.submit_and_wait(encoder)
        })
    });
    vec![by_queue, by_staging]
}

fn read_with_wgpu(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let (gpu, source, staging) = (gpu.clone(), gpu.upload(&problem.inputs[0]), gpu.staging(problem.size));
    let run = move |host: &mut Vec<u32>, times| {
        (0..times).try_for_each(|_| gpu.submit_and_read(gpu.encoder(), &source, &staging, host))
    };
    vec![("kept staging buffer".into(), batched(problem.output.clone(), run, |host| Ok(host.clone())))]
}

fn fills_buffer(
    label: &str,
    gpu: &Gpu,
    problem: &Problem,
    run: impl Fn(&Gpu, &wgpu::Buffer, usize) -> Result<()> + 'static,
) -> Variant {
    let (state, len) = ((gpu.clone(), gpu.upload(&problem.output)), problem.size);
    (
        label.into(),
        batched(state, move |(gpu, out), times| run(gpu, out, times), move |(gpu, out)| gpu.download(out, len)),
    )
}
