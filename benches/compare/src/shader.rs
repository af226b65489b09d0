//! Runs hand-written WGSL as fast as wgpu allows: cached pipelines and bind group, immediates, one pass, no checks.
//!
//! The shaders read their immediates before any branch, and avoid `local_invocation_index`. On lavapipe, either slip
//! can make one take half as long again, which would flatter amp.

use std::fmt::Write;

use crate::contender::{Variant, batched};
use crate::gpu::Gpu;
use crate::workload::Problem;

/// An axis holds only 65,535 groups, so [`line`] folds more than this many into rows.
const GROUPS_IN_A_ROW: usize = 1 << 15;

/// The size of a workgroup that sums or scans. Every adapter allows it.
pub const COLLECTIVE_GROUP: usize = 256;

/// A shader, and the dispatches that solve a problem with it.
///
/// It binds the problem's inputs from 0 up, then the output, then its scratch buffer if it has one.
/// It must stay in bounds, end its loops and never divide by zero.
pub struct Shader {
    label: String,
    source: String,
    scratch_words: usize,
    steps: Vec<Step>,
}

struct Step {
    entry: &'static str,
    groups: [u32; 2],
    /// In place of the problem's.
    params: Option<Vec<u32>>,
}

impl Shader {
    /// Puts `constants`, and the functions `group_number` and `thread_number`, before `source`.
    pub fn new(name: &str, source: &str, constants: &[(&str, usize)]) -> Self {
        let mut label = name.to_owned();
        let mut text = format!(
            "fn group_number(group: vec3<u32>) -> u32 {{ return group.y * {GROUPS_IN_A_ROW}u + group.x; }}\n\
             fn thread_number(id: vec3<u32>, size: u32) -> u32 {{ return id.y * {GROUPS_IN_A_ROW}u * size + id.x; }}\n"
        );
        for (name, value) in constants {
            _ = write!(label, " {}={value}", name.to_lowercase());
            _ = writeln!(text, "const {name} = {value}u;");
        }
        Self { label, source: text + source, scratch_words: 0, steps: Vec::new() }
    }

    /// The usual workgroup shapes, as `X` and `Y`, for a dispatch of `side` by `side` threads for each entry point.
    pub fn squares(name: &str, source: &str, entries: &[&'static str], side: usize) -> [Self; 3] {
        [(8, 8), (16, 16), (64, 4)].map(|(x, y)| {
            let shader = Self::new(name, source, &[("X", x), ("Y", y)]);
            entries.iter().fold(shader, |shader, entry| shader.step(entry, [side.div_ceil(x), side.div_ceil(y)]))
        })
    }

    /// The usual workgroup sizes, as `GROUP`, for one dispatch of `threads`.
    pub fn lines(name: &str, source: &str, threads: usize) -> [Self; 2] {
        [64, 256].map(|group| Self::new(name, source, &[("GROUP", group)]).step("main", line(threads.div_ceil(group))))
    }

    /// Shaders that call the functions in `collective/`: by workgroup memory, and by subgroups if `gpu` has them.
    ///
    /// Those work on values of the type `scalar`, in workgroups of [`COLLECTIVE_GROUP`], which is `GROUP`.
    pub fn collective(gpu: &Gpu, scalar: &str, source: &str, constants: &[(&str, usize)]) -> Vec<Self> {
        let tree = ("tree", include_str!("collective/tree.wgsl"));
        let subgroups = gpu.has_subgroups().then_some(("subgroups", include_str!("collective/subgroups.wgsl")));
        let shader = |(name, functions)| {
            let source = format!("alias T = {scalar};\nconst GROUP = {COLLECTIVE_GROUP}u;\n{functions}{source}");
            Self::new(name, &source, constants)
        };
        [tree].into_iter().chain(subgroups).map(shader).collect()
    }

    pub fn scratch(self, scratch_words: usize) -> Self {
        Self { scratch_words, ..self }
    }

    pub fn step(mut self, entry: &'static str, groups: [usize; 2]) -> Self {
        self.steps.push(Step { entry, groups: groups.map(|count| count as u32), params: None });
        self
    }

    /// Gives the last step immediates of its own.
    pub fn with_params(mut self, params: Vec<u32>) -> Self {
        self.steps.last_mut().expect("there is a step").params = Some(params);
        self
    }
}

/// At least `groups` workgroups, which a shader tells apart by `group_number` or `thread_number`.
pub fn line(groups: usize) -> [usize; 2] {
    [groups.min(GROUPS_IN_A_ROW), groups.div_ceil(GROUPS_IN_A_ROW)]
}

/// Makes a contender of each shader. They share the inputs.
pub fn variants(gpu: &Gpu, problem: &Problem, shaders: impl IntoIterator<Item = Shader>) -> Vec<Variant> {
    let inputs: Vec<_> = problem.inputs.iter().map(|words| gpu.upload(words)).collect();
    let variant = |shader: Shader| {
        let program = Program::new(gpu, problem, &inputs, &shader);
        let (runner, reader, words) = (gpu.clone(), gpu.clone(), problem.output.len());
        let run = move |program: &mut Program, times| runner.submit_and_wait(program.record(&runner, times));
        (shader.label, batched(program, run, move |program| reader.download(&program.output, words)))
    };
    shaders.into_iter().map(variant).collect()
}

/// A shader that is ready to run.
pub struct Program {
    pub output: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
    dispatches: Vec<Dispatch>,
}

struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    groups: [u32; 2],
    params: Vec<u32>,
}

impl Program {
    pub fn new(gpu: &Gpu, problem: &Problem, inputs: &[wgpu::Buffer], shader: &Shader) -> Self {
        let device = &gpu.device;
        let output = gpu.upload(&problem.output);
        let scratch = (shader.scratch_words > 0).then(|| gpu.upload(&vec![0; shader.scratch_words]));
        let entries: Vec<_> = (0..)
            .zip(inputs.iter().chain([&output]).chain(&scratch))
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let bindings = bind_group_layout(device, entries.len(), inputs.len());
        let bind_group =
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &bindings, entries: &entries });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&bindings)],
            immediate_size: 4 * problem.params.len() as u32,
        });
        let source = wgpu::ShaderSource::Wgsl(shader.source.as_str().into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(&shader.label), source };
        // SAFETY: the shaders in `workloads/` keep their indices within the buffers that their problem supplies,
        // count their loops, and divide only by constants.
        let module = unsafe { device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked()) };

        let mut dispatches = Vec::new();
        for steps in shader.steps.chunk_by(|a, b| a.entry == b.entry) {
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&layout),
                module: &module,
                entry_point: Some(steps[0].entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &[],
                    zero_initialize_workgroup_memory: false,
                },
                cache: None,
            });
            dispatches.extend(steps.iter().map(|step| Dispatch {
                pipeline: pipeline.clone(),
                groups: step.groups,
                params: step.params.as_ref().unwrap_or(&problem.params).clone(),
            }));
        }
        Self { output, bind_group, dispatches }
    }

    /// Records all the steps, `times` times over, in one pass.
    pub fn record(&self, gpu: &Gpu, times: usize) -> wgpu::CommandEncoder {
        let mut encoder = gpu.encoder();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &self.bind_group, &[]);
        let mut current = None;
        for Dispatch { pipeline, groups, params } in (0..times).flat_map(|_| &self.dispatches) {
            if current.replace(pipeline) != Some(pipeline) {
                pass.set_pipeline(pipeline);
            }
            pass.set_immediates(0, bytemuck::cast_slice(params));
            pass.dispatch_workgroups(groups[0], groups[1], 1);
        }
        drop(pass);
        encoder
    }
}

fn bind_group_layout(device: &wgpu::Device, bindings: usize, inputs: usize) -> wgpu::BindGroupLayout {
    let entry = |binding: usize| wgpu::BindGroupLayoutEntry {
        binding: binding as u32,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only: binding < inputs },
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        count: None,
    };
    let entries: Vec<_> = (0..bindings).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}
