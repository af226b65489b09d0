//! Which comparisons there are, and their targets.

use std::path::Path;
use std::rc::Rc;

use amp::Accelerator;

use crate::Result;
use crate::comparison::{Case, Comparison, Heading, Side};
use crate::contender::{Contender, Variant, batched};
use crate::cubecl::CubeCl;
use crate::gpu::Gpu;
use crate::report::{Machine, Section};
use crate::workload::{OnAmp, Problem, Scale, Workload};
use crate::workloads::*;

/// The kernels that the geometric mean covers.
const KERNELS: &[Workload] = &[
    saxpy::WORKLOAD,
    stencil::WORKLOAD,
    mandelbrot::WORKLOAD,
    nbody::WORKLOAD,
    blur::WORKLOAD,
    spmv::WORKLOAD,
    matmul::LIBRARY,
    reduce::LIBRARY,
    scan::WORKLOAD,
    histogram::WORKLOAD,
];

/// The same algorithm or the same calls on both sides, with the target for each.
const LIKE_FOR_LIKE: &[(Workload, f64)] = &[
    (matmul::NAIVE, 1.1),
    (matmul::TILED, 1.1),
    (reduce::TILED, 1.1),
    (transfer::UPLOAD, 1.1),
    (transfer::READ_BACK, 1.1),
    (launch::ROUND_TRIP, 1.1),
    (launch::MANY, 1.25),
];

/// The algorithms that run other kernels on a GPU than on a software adapter.
const ADAPTIVE: &[Workload] = &[matmul::LIBRARY, reduce::LIBRARY, scan::WORKLOAD, histogram::WORKLOAD];

/// Work that is linear in its input, and the power of its size that the input grows with.
const LINEAR: &[(Workload, i32)] = &[
    (saxpy::WORKLOAD, 1),
    (stencil::WORKLOAD, 2),
    (blur::WORKLOAD, 2),
    (spmv::WORKLOAD, 1),
    (reduce::LIBRARY, 1),
    (scan::WORKLOAD, 1),
    (histogram::WORKLOAD, 1),
    (sort::WORKLOAD, 1),
    (launch::ARRAYS, 1),
];

/// The devices and programs that take part.
pub struct Suite {
    small: bool,
    gpu: Option<Gpu>,
    cubecl: Option<CubeCl>,
}

impl Suite {
    /// Opens the adapter, if there is one, and starts CubeCL's program, if given. `small` sizes only check results.
    pub fn open(small: bool, cubecl: Option<&Path>) -> Result<Self> {
        let gpu = Gpu::open()?;
        let start = |program| CubeCl::start(program, gpu.as_ref().ok_or("CubeCL needs a wgpu adapter")?);
        Ok(Self { small, cubecl: cubecl.map(start).transpose()?, gpu })
    }

    /// Describes where the comparisons run.
    pub fn machine(&self) -> Machine {
        Machine::new(self.gpu.as_ref(), self.cubecl.as_ref().map(|cubecl| cubecl.version.clone()), self.small)
    }

    /// All of them, in the order to run them.
    pub fn comparisons(&self) -> Vec<Comparison<'_>> {
        // First, while the compiler's code is still cold.
        let mut all = vec![self.alone(first_launch::WORKLOAD, &Accelerator::cpu(), Section::FirstLaunch)];
        if let Some(gpu) = &self.gpu {
            let on = &gpu.accelerator;
            all.extend(KERNELS.iter().map(|&it| self.against_wgsl(it, gpu, Section::Wgsl, Some(1.1))));
            all.extend(LIKE_FOR_LIKE.iter().map(|&(it, most)| self.against_wgsl(it, gpu, Section::Wgpu, Some(most))));
            if !gpu.is_hardware {
                all.extend(ADAPTIVE.iter().map(|&it| self.as_on_hardware(it, gpu)));
            }
            all.push(self.against_amp(dot::WORKLOAD, on, ("loop", dot::by_loop), 1.05));
            all.push(self.against_amp(fusion::WORKLOAD, on, ("separate", fusion::separate), 0.5));
            all.extend(LINEAR.iter().map(|&(it, power)| self.scaling(it, power, on)));
            all.push(self.copy_speed(gpu));
            all.push(self.alone(sort::WORKLOAD, on, Section::Throughput));
        }
        if let Some((gpu, cubecl)) = self.gpu.as_ref().zip(self.cubecl.as_ref()) {
            all.extend(KERNELS.iter().map(|&it| self.against_cubecl(it, gpu, cubecl, 1.0)));
            all.push(self.against_cubecl(launch::MANY, gpu, cubecl, 0.5));
        }
        all.push(self.against_amp(fusion::WORKLOAD, &Accelerator::cpu(), ("separate", fusion::separate), 0.5));
        all.extend(
            KERNELS.iter().chain(&[blur::BY_PIXELS, matmul::NAIVE, sort::WORKLOAD]).map(|&it| self.against_rayon(it)),
        );
        all
    }

    fn against_wgsl(&self, it: Workload, gpu: &Gpu, section: Section, target: Option<f64>) -> Comparison<'static> {
        let case = self.case(it, &gpu.accelerator);
        let mut sides = vec![ours(&case, "amp", &gpu.accelerator)];
        sides.extend(it.fast_math.map(|make| case.side("fast_math", it.loose, on(&gpu.accelerator, make))));
        sides.push(by_hand(&case, gpu));
        comparison(&case, "wgpu", section, target, sides)
    }

    /// Makes both sides run what they would on a GPU, without the variants that only suit a software adapter.
    fn as_on_hardware(&self, it: Workload, gpu: &Gpu) -> Comparison<'static> {
        let (case, accelerator) = (self.case(it, &gpu.accelerator), gpu.accelerator.clone());
        let amp = case.side("amp", it.strict, move |problem| {
            let run =
                |inner: &mut Box<dyn Contender>, times| amp::__private::as_on_hardware(|| inner.run(times)).map(drop);
            let contender = accelerator.install(|| (it.amp)(problem))?;
            Ok(vec![(String::new(), batched(contender, run, |inner| inner.output()))])
        });
        let sides = vec![amp, by_hand(&case, &Gpu { is_hardware: true, ..gpu.clone() })];
        comparison(&case, "gpu_kernels", Section::GpuKernels, None, sides)
    }

    fn against_cubecl<'a>(&self, it: Workload, gpu: &Gpu, cubecl: &'a CubeCl, target: f64) -> Comparison<'a> {
        let case = self.case(it, &gpu.accelerator);
        let mut sides = vec![ours(&case, "amp", &gpu.accelerator)];
        sides.extend(it.fast_math.map(|make| case.side("fast_math", it.loose, on(&gpu.accelerator, make))));
        sides.push(case.side("cubecl", it.loose, move |problem| cubecl.load(it.name, problem)));
        comparison(&case, "cubecl", Section::CubeCl, Some(target), sides)
    }

    fn against_rayon(&self, it: Workload) -> Comparison<'static> {
        let cpu = Accelerator::cpu();
        let case = self.case(it, &cpu);
        let rayon = case.side("rayon", it.strict, move |problem| Ok(vec![(String::new(), (it.native)(problem))]));
        comparison(&case, "cpu", Section::Rayon, Some(1.1), vec![ours(&case, "amp", &cpu), rayon])
    }

    /// Compares two ways to write the same work in amp.
    fn against_amp(
        &self,
        it: Workload,
        accelerator: &Accelerator,
        (name, plain): (&'static str, OnAmp),
        target: f64,
    ) -> Comparison<'static> {
        let case = self.case(it, accelerator);
        let sides = vec![ours(&case, "amp", accelerator), case.side(name, it.strict, on(accelerator, plain))];
        comparison(&case, place(accelerator), Section::Chains, Some(target), sides)
    }

    fn scaling(&self, it: Workload, power: i32, accelerator: &Accelerator) -> Comparison<'static> {
        let whole = self.case(it, accelerator);
        let tenth = Case::new(it, (whole.size as f64 * 0.1f64.powf(1.0 / f64::from(power))).round() as usize);
        let sides = vec![ours(&whole, "amp", accelerator), ours(&tenth, "tenth", accelerator)];
        comparison(&whole, "scaling", Section::Scaling, Some(11.0), sides)
    }

    fn copy_speed(&self, gpu: &Gpu) -> Comparison<'static> {
        let case = self.case(transfer::COPY, &gpu.accelerator);
        let sides = vec![ours(&case, "amp", &gpu.accelerator), by_hand(&case, gpu)];
        comparison(&case, "wgpu", Section::Throughput, None, sides)
    }

    fn alone(&self, it: Workload, accelerator: &Accelerator, section: Section) -> Comparison<'static> {
        let case = self.case(it, accelerator);
        comparison(&case, place(accelerator), section, None, vec![ours(&case, "amp", accelerator)])
    }

    fn case(&self, workload: Workload, accelerator: &Accelerator) -> Rc<Case> {
        let scale = match &self.gpu {
            _ if self.small => Scale::Small,
            Some(gpu) if gpu.is_hardware && place(accelerator) == "wgpu" => Scale::Gpu,
            _ => Scale::Cpu,
        };
        Case::new(workload, workload.sizes.at(scale))
    }
}

fn comparison<'a>(
    case: &Case,
    place: &'static str,
    section: Section,
    target: Option<f64>,
    sides: Vec<Side<'a>>,
) -> Comparison<'a> {
    Comparison { heading: Heading { workload: case.workload.name, place, size: case.size, section, target }, sides }
}

/// amp with its default settings.
fn ours(case: &Rc<Case>, name: &'static str, accelerator: &Accelerator) -> Side<'static> {
    case.side(name, case.workload.strict, on(accelerator, case.workload.amp))
}

fn by_hand(case: &Rc<Case>, gpu: &Gpu) -> Side<'static> {
    let make = case.workload.wgpu.expect("a workload that is compared with wgpu has a baseline");
    let gpu = gpu.clone();
    case.side("by_hand", case.workload.loose, move |problem| Ok(make(&gpu, problem)))
}

fn on(accelerator: &Accelerator, make: OnAmp) -> impl Fn(&Problem) -> Result<Vec<Variant>> + use<> {
    let accelerator = accelerator.clone();
    move |problem| Ok(vec![(String::new(), accelerator.install(|| make(problem))?)])
}

fn place(accelerator: &Accelerator) -> &'static str {
    if accelerator.name() == Accelerator::cpu().name() { "cpu" } else { "wgpu" }
}
