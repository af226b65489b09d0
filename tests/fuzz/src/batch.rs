//! Builds many programs into one crate, and gives each its own outcome, whatever happens to the others.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use crate::execute;
use crate::program::Program;
use crate::rustc::Rustc;
use crate::source::{Programs, Source};

/// The library's codes; then rustc's for a name that clashes, and for a function that is spelt like a variant.
const CLEAR_ERRORS: [&str; 5] = ["AMP0", "E0428", "E0659", "E0532", "E0574"];

#[derive(Clone)]
pub enum Outcome {
    /// Of so many `runs`, those that `returned` had their answers compared; the others, their faults.
    Same { returned: usize, runs: usize },
    /// The library refused it, which the program allows.
    Refused,
    /// The `kind` stays the same while a program shrinks.
    Differs { kind: String, details: String },
}

impl Outcome {
    pub fn differs(kind: &str, details: &str) -> Self {
        // Numbers, and the names and types in quotes, vary between the cases of one bug.
        let words = kind.split('`').step_by(2).flat_map(str::chars).filter(|c| !c.is_ascii_digit());
        Self::Differs { kind: words.take(120).collect(), details: format!("{kind}\n{}", details.replace('\t', "\n")) }
    }

    /// Prints a difference, with what repeats it.
    pub fn print(&self, seed: u64, form: &str, mode: impl Display, listing: &str) {
        let Self::Differs { details, .. } = self else { return };
        let details = details.trim_end().replace('\n', "\n// ");
        println!("// FINDING: seed {seed} ({form}), {mode}\n// {details}\n{listing}\n");
    }

    pub fn kind(&self) -> Option<&str> {
        if let Self::Differs { kind, .. } = self { Some(kind) } else { None }
    }
}

/// The programs that plain rustc refuses, by position, with its reason.
pub fn refused(rustc: &Rustc, programs: &[Program]) -> BTreeMap<usize, String> {
    let (mut left, mut refused): (Programs, BTreeMap<_, _>) = (programs.iter().enumerate().collect(), BTreeMap::new());
    while !left.is_empty() {
        let source = Source::plain(&left);
        let Err(errors) = rustc.check(&source.text) else { break };
        let blamed = source.blame(&errors);
        assert!(!blamed.is_empty(), "rustc failed on plain Rust: {errors:?}");
        left.retain(|number, _| !blamed.contains_key(number));
        refused.extend(blamed.into_iter().map(|(number, mut messages)| (number, messages.remove(0))));
    }
    refused
}

/// Judges valid programs. Those that share a kernel share its fixed costs, and also a failure to launch.
pub fn judge(rustc: &Rustc, programs: &[Program], per_kernel: usize) -> Vec<Outcome> {
    let mut outcomes = BTreeMap::new();
    let run = |executable: &Path, numbers: &[usize]| outcomes.extend(execute::both_ways(executable, numbers, None));
    let unbuilt = build(rustc, programs, per_kernel, run);
    outcomes.extend(unbuilt);
    outcomes.into_values().collect()
}

/// Hands over each executable, with the positions of its programs. Returns the outcomes of those that don't compile.
pub fn build(
    rustc: &Rustc,
    programs: &[Program],
    per_kernel: usize,
    mut built: impl FnMut(&Path, &[usize]),
) -> BTreeMap<usize, Outcome> {
    let mut outcomes = BTreeMap::new();
    let mut pending: Vec<Programs> = vec![programs.iter().enumerate().collect()];
    while let Some(mut group) = pending.pop() {
        let numbers: Vec<_> = group.keys().copied().collect();
        if numbers.is_empty() {
            continue;
        }
        let source = Source::executable(&group, per_kernel);
        let errors = match rustc.build(&source.text) {
            Ok(path) => {
                built(&path, &numbers);
                continue;
            }
            Err(errors) => errors,
        };
        let mut blamed = source.blame(&errors);
        if blamed.is_empty() {
            rustc.build(&Source::executable(&Programs::new(), 1).text).expect("the harness compiles by itself");
        }
        if blamed.is_empty() && numbers.len() == 1 {
            blamed.insert(numbers[0], vec![errors[0].1.clone()]);
        } else if blamed.is_empty() {
            pending.push(group.split_off(&numbers[numbers.len() / 2]));
        }
        for (number, messages) in blamed {
            group.remove(&number);
            let is_clear = |message: &String| CLEAR_ERRORS.iter().any(|code| message.contains(code));
            let outcome = if programs[number].may_be_refused() && messages.iter().any(is_clear) {
                Outcome::Refused
            } else {
                Outcome::differs(&format!("compile error: {}", messages[0]), "")
            };
            outcomes.insert(number, outcome);
        }
        pending.push(group);
    }
    outcomes
}
