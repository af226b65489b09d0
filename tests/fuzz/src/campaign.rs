//! A run over a range of seeds: generate, judge, shrink, report.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;
use std::{io, thread};

use crate::ahead::Folder;
use crate::batch::{self, Outcome};
use crate::family::Families;
use crate::form::Forms;
use crate::harness::random::Random;
use crate::program::Program;
use crate::rustc::{Mode, Rustc};
use crate::summary::Summary;
use crate::{generate, jobs, shrink, source};

const PROGRAMS_PER_CRATE: usize = 100;

/// What to run.
pub struct Campaign {
    /// The first program's seed. With the size, forms and families, a seed decides a program, edition and profile.
    pub seed: u64,
    /// How many consecutive seeds.
    pub programs: u64,
    /// About how many rules of the grammar make up a program. The cost grows with it.
    pub size: usize,
    /// What the programs are.
    pub forms: Forms,
    /// What they may use.
    pub families: Families,
    /// How many crates are built and run at once.
    pub jobs: usize,
    /// How many functions share a kernel.
    pub per_kernel: usize,
    /// How many findings to shrink. The rest are printed as generated.
    pub shrink: usize,
    /// Only generate the programs, and print them and what plain rustc refused.
    pub dry_run: bool,
}

impl Default for Campaign {
    fn default() -> Self {
        Self {
            seed: 0,
            programs: 100,
            size: 12,
            forms: Forms::default(),
            families: Families::default(),
            jobs: thread::available_parallelism().map_or(1, usize::from),
            per_kernel: 5,
            shrink: 5,
            dry_run: false,
        }
    }
}

impl Campaign {
    /// Prints each finding as it is made.
    pub fn run(&self) -> Summary {
        self.for_each_crate(|rustc, programs, summary| self.judge(rustc, programs, summary))
    }

    /// Only compiles the programs, into a new or empty folder, for [`run_folder`](crate::run_folder).
    /// The summary covers those that don't compile, which the folder leaves out.
    pub fn compile_into(&self, folder: &Path) -> io::Result<Summary> {
        let folder = Folder::create(folder)?;
        Ok(self.for_each_crate(|rustc, programs, summary| {
            let (seeds, programs): (Vec<_>, Vec<_>) = programs.into_iter().unzip();
            let keep = |executable: &Path, numbers: &[usize]| {
                let held: Vec<_> = numbers.iter().map(|&number| (number, seeds[number], &programs[number])).collect();
                folder.add(executable, rustc.mode, &held).expect("the folder is writable");
            };
            // With no rustc, nothing could separate the programs that fail in a shared kernel.
            for (number, outcome) in batch::build(rustc, &programs, 1, keep) {
                self.record(rustc, seeds[number], programs[number].clone(), outcome, summary);
            }
        }))
    }

    fn for_each_crate(&self, work: impl Fn(&Rustc, Vec<(u64, Program)>, &Mutex<Summary>) + Sync) -> Summary {
        let seeds: Vec<_> = (0..self.programs).map(|offset| self.seed.wrapping_add(offset)).collect();
        let crates = seeds.chunks(4 * PROGRAMS_PER_CRATE).flat_map(|seeds| (0..4).map(move |turn| (seeds, turn)));
        let summary = Mutex::default();
        jobs::for_each(self.jobs, crates, |(seeds, turn)| {
            let rustc = Rustc::new(Mode { edition: if turn < 2 { 2024 } else { 2021 }, debug: turn % 2 == 0 });
            let seeds: Vec<_> = seeds.iter().copied().filter(|seed| seed % 4 == turn).collect();
            let programs = seeds.iter().copied().zip(self.generate(&rustc, &seeds, &summary));
            if self.dry_run {
                programs.for_each(|(seed, program)| println!("// seed {seed}\n{}\n", program.text()));
            } else {
                work(&rustc, programs.collect(), &summary);
            }
        });
        summary.into_inner().unwrap()
    }

    fn generate(&self, rustc: &Rustc, seeds: &[u64], summary: &Mutex<Summary>) -> Vec<Program> {
        let mut programs = BTreeMap::new();
        let start = |mut random| (self.forms.draw(&mut random), random);
        let mut pending: Vec<_> = seeds.iter().map(|&seed| start(Random(seed))).enumerate().collect();
        for attempt in 0.. {
            let draft = |(form, random): &mut (&'static _, Random)| {
                generate::program(Random(random.word()), form, &self.families, rustc.mode.edition, self.size)
            };
            let drafts: Vec<_> = pending.iter_mut().map(|(_, slot)| draft(slot)).collect();
            let refused = batch::refused(rustc, &drafts);
            assert!(attempt < 50, "plain rustc refuses every draft: {refused:?}");
            summary.lock().unwrap().redrawn += refused.len();
            for (index, (slot, draft)) in std::mem::take(&mut pending).into_iter().zip(drafts).enumerate() {
                match refused.get(&index) {
                    Some(reason) if self.dry_run => println!("/* redrawn: {reason}\n{}\n*/", draft.text()),
                    _ => {}
                }
                programs.insert(slot.0, draft);
                pending.extend(refused.contains_key(&index).then_some(slot));
            }
            if pending.is_empty() {
                break;
            }
        }
        programs.into_values().collect()
    }

    fn judge(&self, rustc: &Rustc, mut programs: Vec<(u64, Program)>, summary: &Mutex<Summary>) {
        // Together they would hide the others from the device that refuses `f64`.
        programs.sort_by_cached_key(|(_, program)| program.uses_f64());
        let copies: Vec<_> = programs.iter().map(|(_, program)| program.clone()).collect();
        let mut outcomes = batch::judge(rustc, &copies, self.per_kernel);
        if self.per_kernel > 1 {
            self.separate(rustc, &copies, &mut outcomes);
        }
        for ((seed, program), outcome) in programs.into_iter().zip(outcomes) {
            self.record(rustc, seed, program, outcome, summary);
        }
    }

    /// Counts an outcome. If it is a new finding, shrinks and prints it.
    fn record(&self, rustc: &Rustc, seed: u64, program: Program, outcome: Outcome, summary: &Mutex<Summary>) {
        let Some(earlier) = summary.lock().unwrap().add(seed, program.form, &outcome) else { return };
        let shrinks = earlier < self.shrink && outcome.kind().is_some_and(|kind| !kind.starts_with("only"));
        let (program, outcome) = if shrinks { shrink::shrink(rustc, program, outcome) } else { (program, outcome) };
        outcome.print(seed, program.form.name, rustc.mode, &program.listing());
    }

    /// Runs each failure again in a kernel of its own, since the fault may be a neighbour's.
    fn separate(&self, rustc: &Rustc, programs: &[Program], outcomes: &mut [Outcome]) {
        let is_suspect = |outcome: &Outcome| outcome.kind().is_some_and(|kind| !kind.starts_with("compile"));
        let suspects: Vec<_> = (0..programs.len())
            .filter(|&index| source::shares_kernel(&programs[index]) && is_suspect(&outcomes[index]))
            .collect();
        let alone = batch::judge(rustc, &suspects.iter().map(|&index| programs[index].clone()).collect::<Vec<_>>(), 1);
        let explained: Vec<_> = alone.iter().filter_map(|outcome| outcome.kind().map(String::from)).collect();
        for (index, outcome) in suspects.into_iter().zip(alone) {
            if let Outcome::Differs { kind, .. } = &mut outcomes[index] {
                let spreads = kind.starts_with("launch") || kind == "crash";
                if outcome.kind().is_some() || spreads && explained.contains(kind) {
                    outcomes[index] = outcome;
                } else {
                    kind.insert_str(0, "only in a shared kernel: ");
                }
            }
        }
    }
}
