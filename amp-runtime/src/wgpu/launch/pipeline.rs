//! Chooses the variant of a kernel that a launch needs, and builds its pipeline once.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use amp_compiler::{LaunchHeader, Program, Shader, Variant};
use wgpu::{Features, ShaderRuntimeChecks};

use super::dump;
use super::shape::Shape;
use crate::backend::Compiled;
use crate::core::{Error, ErrorKind, Result, exit, unique_id};
use crate::wgpu::bindings::Group;
use crate::wgpu::context::{Context, CreateError, bytes, max_bindings};
use crate::wgpu::cost::CostModel;
use crate::wgpu::shader::{self, BufferUse, ComputeShader, Pass};

/// The words of a launch's data: the header, the program's, and padding to a shader struct's largest alignment.
fn data_words(program: &Program, checks: &[bool]) -> usize {
    (LaunchHeader::WORDS + (program.words.len() << usize::from(program.sends_high_halves(checks)))).next_multiple_of(4)
}

/// Whether a launch's data can be immediates, given `room` bytes of them.
pub(crate) fn fits_immediates(program: &Program, checks: &[bool], room: u32) -> bool {
    !program.indexes_words && bytes(data_words(program, checks)) <= room.into()
}

/// An index into a kernel's sets of checks, and a shape.
pub(crate) type VariantKey = (usize, Shape);

/// One kernel's pipelines, by device and variant. Failures are kept too, so that they stay cheap.
#[derive(Default)]
pub(crate) struct Pipelines {
    all: Vec<(Weak<()>, VariantKey, Result<Pipeline>)>,
    pub longest_build: Duration,
}

pub(crate) struct Pipeline {
    pub id: u64,
    pub raw: ComputeShader,
    pub shape: Shape,
    pub can_fault: bool,
    pub immediates: bool,
    pub data_words: usize,
    /// See [`Shader::high_halves`].
    pub high_halves: Vec<usize>,
    pub cost: Arc<CostModel>,
}

impl Pipelines {
    /// The pipeline for a variant. `checks` is the set that `key` names.
    pub fn get(&mut self, context: &Context, kernel: &Compiled, key: VariantKey, checks: &[bool]) -> Result<&Pipeline> {
        let (_, shape) = key;
        let is_ours = |device: &Weak<()>| device.as_ptr() == Arc::as_ptr(&context.alive);
        let index = match self.all.iter().position(|(device, known, _)| is_ours(device) && *known == key) {
            Some(index) => index,
            None => {
                let start = Instant::now();
                let variant = Variant {
                    stores_lanes: stores_lanes(context),
                    immediates: !shape.counted
                        && fits_immediates(&kernel.program, checks, context.limits.max_immediate_size),
                    int64: context.features.contains(Features::SHADER_INT64),
                    subgroup: context.driver().subgroup,
                    float_atomics: context.features.contains(Features::SHADER_FLOAT32_ATOMIC),
                    floats: context.driver().floats,
                    max_nesting: context.driver().max_nesting,
                    tile_room: context.limits.max_compute_workgroup_storage_size.into(),
                    ..shape.variant(checks)
                };
                let shader = dump::shader(kernel, variant)?;
                let pipeline = Pipeline::new(context, &kernel.program, shape, variant, &shader);
                self.longest_build = self.longest_build.max(start.elapsed());
                exit::overtake_driver();
                // A pipeline keeps its wgpu device open.
                self.all.retain(|(device, ..)| device.strong_count() > 0);
                self.all.push((Arc::downgrade(&context.alive), key, pipeline));
                self.all.len() - 1
            }
        };
        self.all[index].2.as_ref().map_err(Clone::clone)
    }
}

impl Pipeline {
    fn new(context: &Context, program: &Program, shape: Shape, variant: Variant<'_>, shader: &Shader) -> Result<Self> {
        let Variant { immediates, shared, .. } = variant;
        let buffers = buffer_uses(program, shader, immediates, shared);
        let data_words = data_words(program, variant.checks);
        check_limits(context, program, shader, buffers.len(), bytes(data_words))?;

        let checks = ShaderRuntimeChecks {
            bounds_checks: shader.runs_on,
            int_div_checks: shader.runs_on,
            // The bound adds an exit at the top of each trip, which a driver that loses its last loads needs.
            force_loop_bounding: !shader.loops_end || !context.driver().keeps_last_loads,
            ..ShaderRuntimeChecks::checked()
        };
        let label = &program.location.to_string();
        // SAFETY: the shader checks each index and divisor itself, unless the launch's proof shows it in range or wgpu
        // checks it, and its loops stay bounded unless all are known to end. Its bindings are `buffers`, and the
        // features and limits that it needs are checked above.
        let module = unsafe { shader::create(context, label, &shader.text_for_naga(), checks, shader.is_precise) };
        let module = module.map_err(|error| error.blame(context, program, "WGSL"))?;
        let immediate_size = if immediates { bytes(data_words) as u32 } else { 0 };
        let raw = shader::pipeline(context, label, &module, &buffers, immediate_size)
            .map_err(|error| error.blame(context, program, "pipeline"))?;
        let cost = CostModel::new(shader.has_loops);
        let (can_fault, high_halves) = (shader.can_fault, shader.high_halves.clone());
        Ok(Self { id: unique_id(), raw, shape, can_fault, immediates, data_words, high_halves, cost })
    }

    /// Readies `pass` for a dispatch. `data` goes as immediates, or else is at `offset` in the launch buffer.
    pub fn bind(&self, pass: &mut Pass, group: &Group, data: &[u32], offset: u32) {
        if pass.pipeline.replace(self.id) != Some(self.id) {
            pass.raw.set_pipeline(&self.raw.pipeline);
        }
        let is_bound = pass.group.replace(group.id) == Some(group.id);
        if !self.immediates {
            return pass.raw.set_bind_group(0, &group.raw, &[offset]);
        }
        if !is_bound {
            pass.raw.set_bind_group(0, &group.raw, &[]);
        }
        pass.raw.set_immediates(0, bytemuck::cast_slice(data));
    }
}

/// In SPIR-V a store to a lane writes only its own bytes. On Apple's systems, Vulkan is a translation to Metal.
fn stores_lanes(context: &Context) -> bool {
    context.raw.adapter_info().backend == wgpu::Backend::Vulkan && !cfg!(target_vendor = "apple")
}

/// The arrays and their high halves, then the fault buffer, then the launch data.
fn buffer_uses(program: &Program, shader: &Shader, immediates: bool, shared: bool) -> Vec<BufferUse> {
    let buffers = program.buffers.iter().chain(shader.high_halves.iter().map(|index| &program.buffers[*index]));
    let arrays = buffers.map(|buffer| if buffer.written || shared { BufferUse::WRITE } else { BufferUse::READ });
    let data = BufferUse { read_only: true, has_dynamic_offset: true };
    arrays.chain(shader.can_fault.then_some(BufferUse::WRITE)).chain((!immediates).then_some(data)).collect()
}

/// Refuses a shader that needs more than the device has.
fn check_limits(context: &Context, program: &Program, shader: &Shader, buffers: usize, size: u64) -> Result<()> {
    let accelerator = &context.health.name;
    let max_buffers = max_bindings(&context.limits) as usize;
    let reason = if buffers > max_buffers {
        let arrays = program.buffers.len() + shader.high_halves.len();
        let extra = buffers - arrays;
        format!(
            "the kernel needs {buffers} buffers ({arrays} arrays, and {extra} for faults and captured data) \
             but the limit of {accelerator} is {max_buffers}; merge arrays into an array of structs, or split the kernel"
        )
    } else if size > context.max_binding_bytes() {
        let limit = context.max_binding_bytes();
        format!("the kernel captures {size} bytes of data but the limit is {limit}; put it in arrays")
    } else if shader.tile_bytes > context.info.max_tile_bytes as u64 {
        format!(
            "the kernel needs {} bytes of tile memory but the limit of {accelerator} is {}; \
             use a smaller tile, or keep less in it",
            shader.tile_bytes, context.info.max_tile_bytes
        )
    } else if shader.needs_f64 && !context.info.has_f64 {
        format!(
            "this kernel uses `f64`, which {accelerator} does not have; use `f32`, or another accelerator. \
             An adopted device needs both `SHADER_F64` and `SHADER_INT64`. \
             A float whose type nothing decides is an `f64`, so write `1.0f32`"
        )
    } else if shader.lacks_fma {
        format!(
            "this kernel calls `mul_add` on an `f64`, which {accelerator} would round twice; \
             use another accelerator, or write `a * b + c` if two roundings will do"
        )
    } else {
        return Ok(());
    };
    Err(Error::unsupported(format!("{}: {reason}", program.location)))
}

impl CreateError {
    /// The error for a failure to create a kernel's `part`.
    pub fn blame(self, context: &Context, program: &Program, part: &str) -> Error {
        let kernel = program.location;
        let accelerator = &context.health.name;
        match self {
            Self::OutOfMemory => {
                let message = format!("{kernel}: out of memory: {accelerator} has none left for this kernel");
                Error::new(ErrorKind::OutOfMemory, message)
            }
            // DX12's old compiler refuses valid shaders, such as a barrier that it can't prove all threads reach.
            Self::Rejected(reason) if reason.contains("FXC D3DCompile error") => Error::unsupported(format!(
                "{kernel}: {accelerator} compiles with FXC, which refused this kernel; put DXC's `dxcompiler.dll` \
                 beside the program, or use a Vulkan accelerator: {reason}"
            )),
            Self::Rejected(reason) => Error::bug(
                Some(kernel),
                format!("{accelerator} rejected the kernel's {part} (AMP_DUMP=dir saves the shader): {reason}"),
            ),
        }
    }
}
