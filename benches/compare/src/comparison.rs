//! Sides that are checked against one reference, and then timed together.

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use crate::Result;
use crate::contender::{Contender, Variant};
use crate::report::Section;
use crate::timing::{self, Plan, Times};
use crate::workload::{Problem, Tolerance, Workload};

/// The variants of one side race for this share of the budget, and then the fastest is kept.
const TRIAL_SHARE: f64 = 0.25;

/// The side that is amp's with `fast_math`.
pub const FAST_MATH: &str = "fast_math";
/// The side that is code as people usually write it.
pub const USUAL: &str = "usual";
/// The side that has what an expert would try as well.
pub const TUNED: &str = "tuned";

/// Ways to do one piece of work. Nothing is allocated until a side is prepared.
pub struct Comparison<'a> {
    /// amp's come first, and then those that it is measured against.
    pub sides: Vec<Side<'a>>,
    pub(crate) heading: Heading,
}

/// What a comparison is, and where the report puts it.
#[derive(Clone)]
pub struct Heading {
    pub workload: &'static str,
    pub place: &'static str,
    pub size: usize,
    pub section: Section,
}

impl Heading {
    pub fn name(&self) -> String {
        let Self { workload, place, size, section } = self;
        if *section == Section::Small { format!("{workload}/{place}/{size}") } else { format!("{workload}/{place}") }
    }
}

impl Comparison<'_> {
    /// The workload and the place, as in `saxpy/wgpu`. A small input adds its size.
    pub fn name(&self) -> String {
        self.heading.name()
    }

    /// Checks the sides, then times them in turn. A panic, which is how wgpu reports most errors, is an error too.
    pub fn measure(self, plan: Plan) -> Result<Measured> {
        catch_unwind(AssertUnwindSafe(|| self.check_and_time(plan))).unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            Err(format!("panicked: {}", message.unwrap_or("no message")).into())
        })
    }

    fn check_and_time(self, plan: Plan) -> Result<Measured> {
        let mut entrants = self.sides.iter().map(|side| side.prepare(plan)).collect::<Result<Vec<_>>>()?;
        let mut contenders: Vec<&mut dyn Contender> = entrants.iter_mut().map(|it| &mut *it.contender as _).collect();
        let times = timing::in_turns(&mut contenders, 5, plan)?;
        let sides = self.sides.iter().zip(entrants).zip(times);
        let sides = sides.map(|((side, entrant), times)| Timed { name: side.name, trial: entrant.trial, times });
        Ok(Measured { heading: self.heading, sides: sides.collect() })
    }
}

/// A workload at one size. Its data and its reference are made when a side first needs them.
pub struct Case {
    pub workload: Workload,
    pub size: usize,
    solved: OnceCell<(Problem, Vec<u32>)>,
}

impl Case {
    pub fn new(workload: Workload, size: usize) -> Rc<Self> {
        Rc::new(Self { workload, size, solved: OnceCell::new() })
    }

    pub fn side<'a>(
        self: &Rc<Self>,
        name: &'static str,
        tolerance: Tolerance,
        variants: impl Fn(&Problem) -> Result<Vec<Variant>> + 'a,
    ) -> Side<'a> {
        Side { name, case: self.clone(), tolerance, variants: Box::new(variants) }
    }

    fn solved(&self) -> Result<&(Problem, Vec<u32>)> {
        if let Some(solved) = self.solved.get() {
            return Ok(solved);
        }
        let problem = (self.workload.problem)(self.size);
        let quickest = self.workload.tuned_native.first().map_or(self.workload.native, |&(_, make)| make);
        let mut native = quickest(&problem);
        native.run(1)?;
        let expected = native.output()?;
        Ok(self.solved.get_or_init(|| (problem, expected)))
    }
}

/// One party to a comparison, which may have several ways to do the work.
pub struct Side<'a> {
    /// Such as `amp`, `usual` or `tuned`.
    pub name: &'static str,
    case: Rc<Case>,
    tolerance: Tolerance,
    variants: MakeVariants<'a>,
}

type MakeVariants<'a> = Box<dyn Fn(&Problem) -> Result<Vec<Variant>> + 'a>;

impl Side<'_> {
    /// Builds each variant's shaders, and waits for nothing.
    pub fn compile(&self) -> Result<()> {
        let problem = (self.case.workload.problem)(self.case.size);
        (self.variants)(&problem)?.iter_mut().try_for_each(|(_, contender)| contender.compile())
    }

    /// Runs each variant once and checks its result, then keeps the fastest. It fails if none is right.
    pub fn prepare(&self, plan: Plan) -> Result<Entrant> {
        let (problem, expected) = self.case.solved()?;
        let mut variants = (self.variants)(problem).map_err(|error| format!("{}: {error}", self.name))?;
        let (mut first_runs, mut failures) = (Vec::new(), Vec::new());
        variants.retain_mut(|(label, contender)| {
            let mut check = || -> Result<()> {
                let time = contender.run(1)?;
                self.tolerance.check(&contender.output()?, expected)?;
                first_runs.push(time.as_secs_f64());
                Ok(())
            };
            let name = format!("{} {label}", self.name);
            check().map_err(|error| failures.push(format!("{}: {error}", name.trim_end()))).is_ok()
        });
        if variants.is_empty() {
            return Err(failures.join("; ").into());
        }

        let mut tried = Vec::new();
        if variants.len() > 1 {
            let mut contenders: Vec<&mut dyn Contender> = variants.iter_mut().map(|it| &mut *it.1 as _).collect();
            let times =
                timing::in_turns(&mut contenders, 3, Plan { budget: plan.budget.mul_f64(TRIAL_SHARE), ..plan })?;
            tried = variants.iter().zip(times).map(|((label, _), times)| (label.clone(), times.best)).collect();
        }
        let best = (0..tried.len()).min_by(|&a, &b| tried[a].1.total_cmp(&tried[b].1)).unwrap_or(0);
        let (kept, contender) = variants.swap_remove(best);
        Ok(Entrant { contender, trial: Trial { kept, first_run: first_runs[best], tried, failures } })
    }
}

/// A side whose result is right.
pub struct Entrant {
    /// Its chosen variant.
    pub contender: Box<dyn Contender>,
    trial: Trial,
}

impl Entrant {
    /// What was wrong with the variants that were left out.
    pub fn failures(&self) -> &[String] {
        &self.trial.failures
    }
}

/// How a side's variant was chosen.
pub struct Trial {
    pub kept: String,
    /// Seconds for the run that was checked, which may have compiled something.
    pub first_run: f64,
    /// Each variant's label and best seconds, if there was a choice.
    pub tried: Vec<(String, f64)>,
    pub failures: Vec<String>,
}

/// The times of a comparison.
pub struct Measured {
    pub(crate) heading: Heading,
    pub(crate) sides: Vec<Timed>,
}

impl Measured {
    /// A line for each side, with its best time and the variants that it tried.
    pub fn details(&self) -> String {
        let line = |Timed { name, trial, times }: &Timed| {
            let tried = trial.tried.iter().map(|(label, best)| format!("        {:.4} ms  {label}\n", 1e3 * best));
            let (median, best, samples) = (1e3 * times.median, 1e3 * times.best, times.samples);
            let kept = format!("    {name}: median {median:.4} ms, best {best:.4} ms of {samples}  {}", trial.kept);
            format!("{}\n{}", kept.trim_end(), tried.collect::<String>())
        };
        self.sides.iter().map(line).collect()
    }

    pub(crate) fn ours(&self) -> &Timed {
        &self.sides[0]
    }

    /// The fastest side that is not amp's. Where there are a usual and a tuned one, that is the expert's.
    pub(crate) fn baseline(&self) -> Option<&Timed> {
        let others = self.sides[1..].iter().filter(|side| side.name != FAST_MATH);
        others.min_by(|a, b| a.times.median.total_cmp(&b.times.median))
    }

    pub(crate) fn usual(&self) -> Option<&Timed> {
        self.side(USUAL)
    }

    pub(crate) fn ratio(&self) -> Option<f64> {
        Some(self.ours().times.median / self.baseline()?.times.median)
    }

    pub(crate) fn usual_ratio(&self) -> Option<f64> {
        Some(self.ours().times.median / self.usual()?.times.median)
    }

    pub(crate) fn fast_math_ratio(&self) -> Option<f64> {
        Some(self.side(FAST_MATH)?.times.median / self.baseline()?.times.median)
    }

    fn side(&self, name: &str) -> Option<&Timed> {
        self.sides.iter().find(|side| side.name == name)
    }
}

/// The times of a side.
pub struct Timed {
    pub name: &'static str,
    pub trial: Trial,
    pub times: Times,
}
