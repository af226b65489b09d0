//! Runs hand-written WGSL as fast as wgpu allows: cached pipelines and bind group, immediates, one pass, no checks.
//!
//! The shaders read their immediates before any branch, and avoid `local_invocation_index`. On lavapipe, either slip
//! can make one take half as long again, which would flatter amp.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;

use rayon::prelude::*;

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
    name: &'static str,
    /// As the label shows them.
    constants: String,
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
    pub fn new(name: &'static str, source: &str, constants: &[(&str, usize)]) -> Self {
        let mut label = String::new();
        let mut text = format!(
            "fn group_number(group: vec3<u32>) -> u32 {{ return group.y * {GROUPS_IN_A_ROW}u + group.x; }}\n\
             fn thread_number(id: vec3<u32>, size: u32) -> u32 {{ return id.y * {GROUPS_IN_A_ROW}u * size + id.x; }}\n"
        );
        for (name, value) in constants {
            _ = write!(label, " {}={value}", name.to_lowercase());
            _ = writeln!(text, "const {name} = {value}u;");
        }
        Self { name, constants: label, source: text + source, scratch_words: 0, steps: Vec::new() }
    }

    /// The usual workgroup shapes, as `X` and `Y`, for a dispatch of `side` by `side` threads for each entry point.
    pub fn squares(name: &'static str, source: &str, entries: &[&'static str], side: usize) -> [Self; 3] {
        [(8, 8), (16, 16), (64, 4)].map(|(x, y)| {
            let shader = Self::new(name, source, &[("X", x), ("Y", y)]);
            entries.iter().fold(shader, |shader, entry| shader.step(entry, [side.div_ceil(x), side.div_ceil(y)]))
        })
    }

    /// The usual workgroup sizes, as `GROUP`, for one dispatch of `threads`.
    pub fn lines(name: &'static str, source: &str, threads: usize) -> [Self; 2] {
        [64, 256].map(|group| Self::new(name, source, &[("GROUP", group)]).step("main", line(threads.div_ceil(group))))
    }

    /// Shaders that call the functions in `collective/`: by workgroup memory, and by subgroups if `gpu` has them.
    ///
    /// Those work on values of the type `scalar`, in workgroups of [`COLLECTIVE_GROUP`], which is `GROUP`.
    pub fn collective(gpu: &Gpu, scalar: &str, source: &str, constants: &[(&str, usize)]) -> Vec<Self> {
        let by_subgroups = gpu.has_subgroups().then(|| Self::by_subgroups(scalar, source, constants));
        [Self::by_tree(scalar, source, constants)].into_iter().chain(by_subgroups).collect()
    }

    pub fn by_tree(scalar: &str, source: &str, constants: &[(&str, usize)]) -> Self {
        Self::new("tree", &(collective_header(scalar) + include_str!("collective/tree.wgsl") + source), constants)
    }

    pub fn by_subgroups(scalar: &str, source: &str, constants: &[(&str, usize)]) -> Self {
        let source = collective_header(scalar) + include_str!("collective/subgroups.wgsl") + source;
        Self::new("subgroups", &source, constants)
    }

    pub fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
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

    /// Adds a step with a thread for each value of `level`, which is its immediates.
    pub fn level(self, entry: &'static str, level: &Level) -> Self {
        let params = [level.len, level.start, level.next].map(|it| it as u32);
        self.step(entry, line(level.len.div_ceil(COLLECTIVE_GROUP))).with_params(params.to_vec())
    }

    fn label(&self) -> String {
        format!("{}{}", self.name, self.constants)
    }

    /// Saves the text beside amp's shaders, if those are saved. It leaves out the entry points that don't run.
    fn dump(&self) -> std::io::Result<()> {
        let Some(folder) = std::env::var_os("AMP_DUMP").filter(|folder| !folder.is_empty()) else { return Ok(()) };
        let is_run = |function: &str| self.steps.iter().any(|step| function.contains(&format!("fn {}(", step.entry)));
        let kept = self.source.split_inclusive("\n}\n").map(|part| match part.split_once("@compute") {
            Some((before, function)) if !is_run(function) => before,
            _ => part,
        });
        std::fs::create_dir_all(&folder)?;
        std::fs::write(Path::new(&folder).join(format!("{}.wgsl", self.label())), String::from_iter(kept))
    }
}

fn collective_header(scalar: &str) -> String {
    format!("alias T = {scalar};\nconst GROUP = {COLLECTIVE_GROUP}u;\n")
}

/// The input, or in the scratch buffer a value for each workgroup of the level before.
pub struct Level {
    len: usize,
    start: usize,
    /// Where the next level starts.
    next: usize,
}

impl Level {
    /// From an input of `len` values, to the level that fits one workgroup.
    pub fn all(len: usize) -> Vec<Self> {
        let above = |below: &Self| {
            let len = below.len.div_ceil(COLLECTIVE_GROUP);
            (len > 1).then_some(Self { len, start: below.next, next: below.next + len })
        };
        std::iter::successors(Some(Self { len, start: 0, next: 0 }), above).collect()
    }

    /// The size of a scratch buffer that holds `levels`, and the last one's total.
    pub fn words(levels: &[Self]) -> usize {
        levels.last().map_or(0, |last| last.next + 1)
    }
}

/// At least `groups` workgroups, which a shader tells apart by `group_number` or `thread_number`.
pub fn line(groups: usize) -> [usize; 2] {
    [groups.min(GROUPS_IN_A_ROW), groups.div_ceil(GROUPS_IN_A_ROW)]
}

/// Makes a contender of each shader. They share the inputs, and are compiled in parallel.
pub fn variants(gpu: &Gpu, problem: &Problem, shaders: impl IntoIterator<Item = Shader>) -> Vec<Variant> {
    let inputs: Vec<_> = problem.inputs.iter().map(|words| gpu.upload(words)).collect();
    let shaders: Vec<_> = shaders.into_iter().collect();
    shaders.iter().try_for_each(Shader::dump).expect("AMP_DUMP names a folder that can be written");
    let programs: Vec<_> = shaders.par_iter().map(|shader| Program::new(gpu, problem, &inputs, shader)).collect();
    let variant = |(shader, program): (&Shader, Program)| {
        let (runner, reader, words) = (gpu.clone(), gpu.clone(), problem.output.len());
        let run = move |program: &mut Program, times| runner.submit_and_wait(program.record(&runner, times));
        (shader.label(), batched(program, run, move |program| reader.download(&program.output, words)))
    };
    shaders.iter().zip(programs).map(variant).collect()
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
        let scratch = (shader.scratch_words > 0).then(|| gpu.zeros(shader.scratch_words));
        let entries: Vec<_> = (0..)
            .zip(inputs.iter().chain([&output]).chain(&scratch))
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let bindings = bind_group_layout(device, entries.len(), inputs.len());
        let bind_group =
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &bindings, entries: &entries });
        let params = |step: &Step| step.params.as_ref().unwrap_or(&problem.params).clone();
        let immediates = shader.steps.iter().map(|step| params(step).len()).max().unwrap_or(0);
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&bindings)],
            immediate_size: 4 * immediates as u32,
        });
        let source = wgpu::ShaderSource::Wgsl(shader.source.as_str().into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(shader.name), source };
        // SAFETY: the shaders in `workloads/` keep their indices within the buffers that their problem supplies,
        // end their loops, and divide only by constants.
        let module = unsafe { device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked()) };

        let compile = |entry| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&layout),
                module: &module,
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &[],
                    zero_initialize_workgroup_memory: false,
                },
                cache: None,
            })
        };
        let mut pipelines = HashMap::new();
        let dispatch = |step: &Step| Dispatch {
            pipeline: pipelines.entry(step.entry).or_insert_with(|| compile(step.entry)).clone(),
            groups: step.groups,
            params: params(step),
        };
        Self { output, bind_group, dispatches: shader.steps.iter().map(dispatch).collect() }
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
