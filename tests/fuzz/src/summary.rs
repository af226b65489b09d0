//! What a campaign saw.

use std::collections::BTreeMap;
use std::fmt;

use crate::batch::Outcome;
use crate::form::Form;

/// A campaign's findings and counts.
#[derive(Default)]
pub struct Summary {
    /// The seeds of the programs that differ, by the kind of difference.
    pub findings: BTreeMap<String, Vec<u64>>,
    /// By the name of the form.
    pub counts: BTreeMap<&'static str, Counts>,
    /// The drafts that plain rustc refused.
    pub redrawn: usize,
    /// The programs that a time limit left with no outcome.
    pub unjudged: usize,
}

/// What became of the programs of one form.
#[derive(Default)]
pub struct Counts {
    /// All of them.
    pub programs: usize,
    /// Those that the library refused, as they allow.
    pub refused: usize,
    /// The pairs of a program and an input that agreed.
    pub runs: usize,
    /// Those of them that ended without a fault.
    pub returned: usize,
}

impl Summary {
    /// How many programs have an outcome.
    pub fn judged(&self) -> usize {
        self.counts.values().map(|counts| counts.programs).sum()
    }

    /// If the outcome is a finding that is worth showing, gives the number of such before it.
    pub(crate) fn add(&mut self, seed: u64, form: &Form, outcome: &Outcome) -> Option<usize> {
        let earlier = self.worth_showing();
        let counts = self.counts.entry(form.name).or_default();
        counts.programs += 1;
        match outcome {
            Outcome::Same { returned, runs } => {
                counts.returned += returned;
                counts.runs += runs;
            }
            Outcome::Refused => counts.refused += 1,
            Outcome::Differs { kind, .. } => self.findings.entry(kind.clone()).or_default().push(seed),
        }
        (self.worth_showing() > earlier).then_some(earlier)
    }

    /// An error's words identify its bug, but any two wrong answers may have different causes.
    fn worth_showing(&self) -> usize {
        self.findings.iter().map(|(kind, seeds)| if kind.contains(" error: ") { 1 } else { seeds.len() }).sum()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (count, fate) in [(self.redrawn, "drafts were redrawn"), (self.unjudged, "programs were out of time")] {
            if count > 0 {
                writeln!(f, "// {count} {fate}")?;
            }
        }
        for (form, Counts { programs, refused, runs, returned }) in &self.counts {
            writeln!(
                f,
                "// {form}: {programs} programs, of which amp rightly refused {refused}. \
                 {runs} runs agreed with plain Rust: {returned} in their results, and the rest in a fault"
            )?;
        }
        self.findings.iter().try_for_each(|(kind, seeds)| writeln!(f, "// {kind}: seeds {seeds:?}"))
    }
}
