//! A run over a range of seeds: generate, judge, shrink, report.

use std::collections::BTreeMap;

use crate::batch::{self, Verdict};
use crate::family::Families;
use crate::random::Random;
use crate::rustc::{Mode, Rustc};
use crate::tree::Node;
use crate::{generate, prelude, shrink};

const PROGRAMS_PER_CRATE: usize = 100;

/// What to run.
pub struct Campaign {
    /// The first program's seed. A seed, the size and the families decide the program, its edition and its profile.
    pub seed: u64,
    /// How many consecutive seeds.
    pub programs: u64,
    /// About how many rules of the grammar make up a program. The cost grows with it.
    pub size: usize,
    /// What the programs may use.
    pub families: Families,
    /// How many programs share a kernel.
    pub per_kernel: usize,
    /// How many findings to shrink. The rest are printed as generated.
    pub shrink: usize,
    /// Only generate the programs, and print them and what plain rustc refused.
    pub dry_run: bool,
}

/// What a campaign saw.
#[derive(Debug, Default)]
pub struct Summary {
    /// The seeds of the programs that differ, by the kind of difference.
    pub findings: BTreeMap<String, Vec<u64>>,
    /// The drafts that plain rustc refused.
    pub redrawn: usize,
    /// The pairs of a program and an input that agreed.
    pub runs: usize,
    /// Those of them that ended without a fault.
    pub returned: usize,
}

impl Default for Campaign {
    fn default() -> Self {
        Self {
            seed: 0,
            programs: 100,
            size: 12,
            families: Families::default(),
            per_kernel: 5,
            shrink: 5,
            dry_run: false,
        }
    }
}

impl Campaign {
    /// Prints each finding as it is made.
    pub fn run(&self) -> Summary {
        let mut summary = Summary::default();
        let seeds: Vec<_> = (0..self.programs).map(|offset| self.seed.wrapping_add(offset)).collect();
        for seeds in seeds.chunks(4 * PROGRAMS_PER_CRATE) {
            for turn in 0..4 {
                let rustc = Rustc::new(Mode { edition: if turn < 2 { 2024 } else { 2021 }, debug: turn % 2 == 0 });
                let seeds: Vec<_> = seeds.iter().copied().filter(|seed| seed % 4 == turn).collect();
                let programs = self.generate(&rustc, &seeds, &mut summary);
                if self.dry_run {
                    seeds.iter().zip(programs).for_each(|(seed, p)| println!("{}", p.function(&format!("seed{seed}"))));
                } else {
                    self.judge(&rustc, seeds.into_iter().zip(programs).collect(), &mut summary);
                }
            }
        }
        summary
    }

    fn generate(&self, rustc: &Rustc, seeds: &[u64], summary: &mut Summary) -> Vec<Node> {
        let mut programs = BTreeMap::new();
        let mut pending: Vec<_> = seeds.iter().map(|&seed| Random(seed)).enumerate().collect();
        for attempt in 0.. {
            let draft = |random: &mut Random| {
                generate::program(Random(random.word()), &self.families, rustc.mode.edition, self.size)
            };
            let drafts: Vec<_> = pending.iter_mut().map(|(_, random)| draft(random)).collect();
            let refused = batch::refused(rustc, &drafts);
            assert!(attempt < 50, "plain rustc refuses every draft: {refused:?}");
            summary.redrawn += refused.len();
            for (index, (slot, draft)) in std::mem::take(&mut pending).into_iter().zip(drafts).enumerate() {
                match refused.get(&index) {
                    Some(reason) if self.dry_run => println!("/* redrawn: {reason}{}\n*/", draft.text(0)),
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

    fn judge(&self, rustc: &Rustc, mut programs: Vec<(u64, Node)>, summary: &mut Summary) {
        // Together they would hide the others from the device that refuses `f64`.
        programs.sort_by_cached_key(|(_, program)| program.text(0).contains("f64"));
        let nodes: Vec<_> = programs.iter().map(|(_, program)| program.clone()).collect();
        let mut verdicts = batch::judge(rustc, &nodes, self.per_kernel);
        if self.per_kernel > 1 {
            self.separate(rustc, &nodes, &mut verdicts);
        }
        for ((seed, program), verdict) in programs.into_iter().zip(verdicts) {
            match &verdict {
                Verdict::Same { returned, runs } => {
                    (summary.returned, summary.runs) = (summary.returned + returned, summary.runs + runs);
                }
                Verdict::Differs { .. } => self.report(rustc, seed, program, verdict, summary),
            }
        }
    }

    /// Runs each failure again in a kernel of its own, since the fault may be a neighbour's.
    fn separate(&self, rustc: &Rustc, programs: &[Node], verdicts: &mut [Verdict]) {
        let is_suspect = |verdict: &Verdict| verdict.kind().is_some_and(|kind| !kind.starts_with("compile"));
        let suspects: Vec<_> = (0..programs.len()).filter(|&index| is_suspect(&verdicts[index])).collect();
        let alone = batch::judge(rustc, &suspects.iter().map(|&index| programs[index].clone()).collect::<Vec<_>>(), 1);
        let explained: Vec<_> = alone.iter().filter_map(|verdict| verdict.kind().map(String::from)).collect();
        for (index, verdict) in suspects.into_iter().zip(alone) {
            if let Verdict::Differs { kind, .. } = &mut verdicts[index] {
                let spreads = kind.starts_with("launch") || kind == "crash";
                if verdict.kind().is_some() || spreads && explained.contains(kind) {
                    verdicts[index] = verdict;
                } else {
                    kind.insert_str(0, "only in a shared kernel: ");
                }
            }
        }
    }

    fn report(&self, rustc: &Rustc, seed: u64, program: Node, verdict: Verdict, summary: &mut Summary) {
        let kind = verdict.kind().unwrap_or_default().to_string();
        // An error's words identify its bug, but any two wrong answers may have different causes.
        let shown = |kind: &str, count: usize| if kind.contains(" error: ") { count.min(1) } else { count };
        let earlier: usize = summary.findings.iter().map(|(kind, seeds)| shown(kind, seeds.len())).sum();
        let seeds = summary.findings.entry(kind.clone()).or_default();
        seeds.push(seed);
        if shown(&kind, seeds.len()) < seeds.len() {
            return;
        }
        let shrinks = earlier < self.shrink && !kind.starts_with("only");
        let (program, verdict) = if shrinks { shrink::shrink(rustc, program, verdict) } else { (program, verdict) };
        println!("// FINDING: seed {seed}, {}", rustc.mode);
        if let Verdict::Differs { details, .. } = verdict {
            details.lines().for_each(|line| println!("// {line}"));
        }
        let function = program.function("program");
        println!("{function}");
        prelude::items_for(&function).iter().for_each(|item| println!("{item}\n"));
    }
}
