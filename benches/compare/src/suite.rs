//! Which comparisons there are.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::rc::{Rc, Weak};

use amp::Accelerator;

use crate::Result;
use crate::comparison::{Case, Comparison, FAST_MATH, Heading, Side, TUNED, USUAL};
use crate::contender::Variant;
use crate::cubecl::CubeCl;
use crate::gpu::Gpu;
use crate::report::{Machine, Section};
use crate::workload::{OnAmp, OnHost, OnWgpu, Problem, Scale, Workload};
use crate::workloads::*;

/// Plain kernels, and the library's algorithms.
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

/// Kernels as a GPU course teaches them, for work that the library has an algorithm for.
const TEXTBOOK: &[Workload] = &[matmul::NAIVE, matmul::TILED, reduce::TILED];

/// The same calls on both sides.
const CALLS: &[Workload] = &[transfer::UPLOAD, transfer::READ_BACK, launch::ROUND_TRIP, launch::MANY];

/// Work on 2^12 and 2^16 elements, where a dispatch costs as much as its threads.
const SMALL: &[(Workload, [usize; 2])] = &[
    (saxpy::WORKLOAD, [1 << 12, 1 << 16]),
    (matmul::LIBRARY, [1 << 6, 1 << 8]),
    (reduce::LIBRARY, [1 << 12, 1 << 16]),
    (scan::WORKLOAD, [1 << 12, 1 << 16]),
    (sort::FEW_KEYS, [1 << 12, 1 << 16]),
];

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
    /// By name and size, so that comparisons share data and references. A case ends with the last that needs it.
    cases: RefCell<HashMap<(&'static str, usize), Weak<Case>>>,
}

impl Suite {
    /// Opens the adapter, if there is one, and starts CubeCL's program, if given. `small` sizes only check results.
    pub fn open(small: bool, cubecl: Option<&Path>) -> Result<Self> {
        let gpu = Gpu::open()?;
        let start = |program| CubeCl::start(program, gpu.as_ref().ok_or("CubeCL needs a wgpu adapter")?);
        Ok(Self { small, cubecl: cubecl.map(start).transpose()?, gpu, cases: RefCell::default() })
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
            all.extend(KERNELS.iter().map(|&it| against_wgsl(&self.case(it, on), gpu, Section::Wgsl)));
            all.extend(TEXTBOOK.iter().map(|&it| against_wgsl(&self.case(it, on), gpu, Section::TextbookWgsl)));
            for &(it, sizes) in SMALL {
                let it = Workload { fast_math: None, ..it };
                all.extend(sizes.map(|size| against_wgsl(&Case::new(it, size), gpu, Section::Small)));
            }
            all.extend(CALLS.iter().map(|&it| self.against_wgpu(it, gpu, Section::Wgpu)));
            all.push(self.against_amp(dot::WORKLOAD, on, ("loop", dot::by_loop)));
            all.push(self.against_amp(fusion::WORKLOAD, on, ("separate", fusion::separate)));
            all.extend(LINEAR.iter().map(|&(it, power)| self.scaling(it, power, on)));
            all.push(self.against_wgpu(transfer::COPY, gpu, Section::Throughput));
            all.push(self.alone(sort::WORKLOAD, on, Section::Throughput));
        }
        if let Some((gpu, cubecl)) = self.gpu.as_ref().zip(self.cubecl.as_ref()) {
            all.extend(KERNELS.iter().chain(&[launch::MANY]).map(|&it| self.against_cubecl(it, gpu, cubecl)));
        }
        all.push(self.against_amp(fusion::WORKLOAD, &Accelerator::cpu(), ("separate", fusion::separate)));
        all.extend(KERNELS.iter().chain(&[sort::WORKLOAD]).map(|&it| self.against_rayon(it, Section::Rayon)));
        all.extend(TEXTBOOK.iter().map(|&it| self.against_rayon(it, Section::TextbookRayon)));

        // Those that share a case run in a row, so that few cases are in memory at once.
        let case = |it: &Comparison| (it.heading.workload, it.heading.size);
        let cases: Vec<_> = all.iter().map(case).collect();
        all.sort_by_key(|it| cases.iter().position(|&other| other == case(it)));
        all
    }

    fn against_wgpu(&self, it: Workload, gpu: &Gpu, section: Section) -> Comparison<'static> {
        let case = self.case(it, &gpu.accelerator);
        let raw = by_hand(&case, "wgpu", gpu, it.wgpu.expect("the workload has a baseline"));
        comparison(&case, "wgpu", section, vec![ours(&case, "amp", &gpu.accelerator), raw])
    }

    fn against_cubecl<'a>(&self, it: Workload, gpu: &Gpu, cubecl: &'a CubeCl) -> Comparison<'a> {
        let case = self.case(it, &gpu.accelerator);
        let mut sides = ours_both_ways(&case, &gpu.accelerator);
        sides.push(case.side("cubecl", it.loose, move |problem| cubecl.load(it.name, problem)));
        comparison(&case, "cubecl", Section::CubeCl, sides)
    }

    fn against_rayon(&self, it: Workload, section: Section) -> Comparison<'static> {
        let cpu = Accelerator::cpu();
        let case = self.case(it, &cpu);
        let mut sides = vec![ours(&case, "amp", &cpu), native(&case, USUAL, vec![("", it.native)])];
        if !it.tuned_native.is_empty() {
            sides.push(native(&case, TUNED, it.tuned_native.to_vec()));
        }
        comparison(&case, "cpu", section, sides)
    }

    /// Compares two ways to write the same work in amp.
    fn against_amp(
        &self,
        it: Workload,
        accelerator: &Accelerator,
        (name, plain): (&'static str, OnAmp),
    ) -> Comparison<'static> {
        let case = self.case(it, accelerator);
        let sides = vec![ours(&case, "amp", accelerator), case.side(name, it.strict, on(accelerator, plain))];
        comparison(&case, place(accelerator), Section::Chains, sides)
    }

    fn scaling(&self, it: Workload, power: i32, accelerator: &Accelerator) -> Comparison<'static> {
        let whole = self.case(it, accelerator);
        let tenth = Case::new(it, (whole.size as f64 * 0.1f64.powf(1.0 / f64::from(power))).round() as usize);
        let sides = vec![ours(&whole, "amp", accelerator), ours(&tenth, "tenth", accelerator)];
        comparison(&whole, "scaling", Section::Scaling, sides)
    }

    fn alone(&self, it: Workload, accelerator: &Accelerator, section: Section) -> Comparison<'static> {
        let case = self.case(it, accelerator);
        comparison(&case, place(accelerator), section, vec![ours(&case, "amp", accelerator)])
    }

    fn case(&self, workload: Workload, accelerator: &Accelerator) -> Rc<Case> {
        let scale = match &self.gpu {
            _ if self.small => Scale::Small,
            Some(gpu) if gpu.is_hardware && place(accelerator) == "wgpu" => Scale::Gpu,
            _ => Scale::Cpu,
        };
        let (size, mut cases) = (workload.sizes.at(scale), self.cases.borrow_mut());
        let shared = cases.entry((workload.name, size)).or_default();
        let case = shared.upgrade().unwrap_or_else(|| Case::new(workload, size));
        *shared = Rc::downgrade(&case);
        case
    }
}

fn against_wgsl(case: &Rc<Case>, gpu: &Gpu, section: Section) -> Comparison<'static> {
    let mut sides = ours_both_ways(case, &gpu.accelerator);
    for (name, make) in [(USUAL, case.workload.wgpu), (TUNED, case.workload.tuned_wgpu)] {
        sides.push(by_hand(case, name, gpu, make.expect("a kernel has both baselines")));
    }
    comparison(case, "wgpu", section, sides)
}

fn comparison<'a>(case: &Case, place: &'static str, section: Section, sides: Vec<Side<'a>>) -> Comparison<'a> {
    Comparison { heading: Heading { workload: case.workload.name, place, size: case.size, section }, sides }
}

/// amp with its default settings.
fn ours(case: &Rc<Case>, name: &'static str, accelerator: &Accelerator) -> Side<'static> {
    case.side(name, case.workload.strict, on(accelerator, case.workload.amp))
}

/// That, and amp with `fast_math` if it can make a difference.
fn ours_both_ways(case: &Rc<Case>, accelerator: &Accelerator) -> Vec<Side<'static>> {
    let fast = case.workload.fast_math.map(|make| case.side(FAST_MATH, case.workload.loose, on(accelerator, make)));
    [ours(case, "amp", accelerator)].into_iter().chain(fast).collect()
}

fn by_hand(case: &Rc<Case>, name: &'static str, gpu: &Gpu, make: OnWgpu) -> Side<'static> {
    let gpu = gpu.clone();
    case.side(name, case.workload.loose, move |problem| Ok(make(&gpu, problem)))
}

fn native(case: &Rc<Case>, name: &'static str, ways: Vec<(&'static str, OnHost)>) -> Side<'static> {
    case.side(name, case.workload.strict, move |problem| {
        Ok(ways.iter().map(|&(label, make)| (label.into(), make(problem))).collect())
    })
}

fn on(accelerator: &Accelerator, make: OnAmp) -> impl Fn(&Problem) -> Result<Vec<Variant>> + use<> {
    let accelerator = accelerator.clone();
    move |problem| Ok(vec![(String::new(), accelerator.install(|| make(problem))?)])
}

fn place(accelerator: &Accelerator) -> &'static str {
    if accelerator.name() == Accelerator::cpu().name() { "cpu" } else { "wgpu" }
}
