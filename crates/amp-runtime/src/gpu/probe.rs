//! Detects a software driver that gives wrong answers.
//!
//! Lavapipe in Mesa 22.3 (Debian 12) silently ends a thread's loops after 65,535 trips in all.

use std::sync::Arc;

use wgpu::BufferUsages;

use super::{Context, Device, State};
use crate::{Result, block};

const TRIPS: u32 = 70_000;

/// The trip count is data and the result has no closed form, so the driver must really loop.
const SHADER: &str = "
@group(0) @binding(0) var<storage, read_write> word: u32;

@compute @workgroup_size(1)
fn main() {
    var hash = 0u;
    for (var trip = word; trip > 0u; trip--) {
        hash = (hash ^ trip) * 16777619u;
    }
    word = hash;
}";

pub(super) fn finishes_long_loops(device: &Arc<Device>) -> Result<bool> {
    let (word, mut answer) = (device.locked(|context, state| context.commit(|| start(context, state))?)?, 0);
    block(device.read(&word, 0..1, None, |words| answer = words[0]))?;
    Ok(answer == (1..=TRIPS).rev().fold(0, |hash: u32, trip| (hash ^ trip).wrapping_mul(16_777_619)))
}

/// Returns the buffer that gets the answer.
fn start(context: &Context, state: &mut State) -> Result<wgpu::Buffer> {
    let word = context.create_buffer(4, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)?;
    let source = wgpu::ShaderSource::Wgsl(SHADER.into());
    let pipeline = context.raw.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &context.raw.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: Some("main"),
        compilation_options: Default::default(),
        cache: None,
    });
    let group = context.raw.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: word.as_entire_binding() }],
    });

    state.batch.write(context, &word, 0, bytemuck::bytes_of(&TRIPS))?;
    let pass = &mut state.batch.pass(context).raw;
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    Ok(word)
}
