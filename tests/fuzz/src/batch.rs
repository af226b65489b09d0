//! Builds many programs into one crate, and gives each its own verdict, whatever happens to the others.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use crate::program::Program;
use crate::rustc::Rustc;
use crate::source::{Programs, Source};

/// The library's codes; then rustc's for a name that clashes, and for a function that is spelt like a variant.
const CLEAR_ERRORS: [&str; 5] = ["AMP0", "E0428", "E0659", "E0532", "E0574"];

#[derive(Clone)]
pub enum Verdict {
    /// Of so many `runs`, those that `returned` had their answers compared; the others, their faults.
    Same { returned: usize, runs: usize },
    /// The library refused it, which the program allows.
    Refused,
    /// The `kind` stays the same while a program shrinks.
    Differs { kind: String, details: String },
}

impl Verdict {
    fn differs(kind: &str, details: &str) -> Self {
        // Numbers, and the names and types in quotes, vary between the cases of one bug.
        let words = kind.split('`').step_by(2).flat_map(str::chars).filter(|c| !c.is_ascii_digit());
        Self::Differs { kind: words.take(120).collect(), details: format!("{kind}\n{}", details.replace('\t', "\n")) }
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
pub fn judge(rustc: &Rustc, programs: &[Program], per_kernel: usize) -> Vec<Verdict> {
    let mut verdicts = BTreeMap::new();
    let mut pending: Vec<Programs> = vec![programs.iter().enumerate().collect()];
    while let Some(mut group) = pending.pop() {
        let numbers: Vec<_> = group.keys().copied().collect();
        if numbers.is_empty() {
            continue;
        }
        let source = Source::executable(&group, per_kernel);
        let errors = match rustc.build(&source.text) {
            Ok(path) => {
                verdicts.extend(run_both_ways(&path, &numbers));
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
            let verdict = if programs[number].may_be_refused() && messages.iter().any(is_clear) {
                Verdict::Refused
            } else {
                Verdict::differs(&format!("compile error: {}", messages[0]), "")
            };
            verdicts.insert(number, verdict);
        }
        pending.push(group);
    }
    verdicts.into_values().collect()
}

/// Runs the programs with the launch-time proofs, and those that agree again without.
fn run_both_ways(executable: &Path, numbers: &[usize]) -> BTreeMap<usize, Verdict> {
    let mut verdicts = run(executable, numbers, &[("AMP_PROOFS", "1")]);
    let agreed: Vec<_> = numbers.iter().copied().filter(|it| matches!(verdicts[it], Verdict::Same { .. })).collect();
    // With no proof of independence, every launch would be searched for races, which is slow.
    for (number, mut verdict) in run(executable, &agreed, &[("AMP_PROOFS", "0"), ("AMP_CHECK_RACES", "0")]) {
        if let Verdict::Differs { details, .. } = &mut verdict {
            details.push_str("\nonly with AMP_PROOFS=0");
        }
        verdicts.insert(number, verdict);
    }
    verdicts
}

/// After a crash it starts again with the programs that are left.
fn run(executable: &Path, numbers: &[usize], settings: &[(&str, &str)]) -> BTreeMap<usize, Verdict> {
    let mut verdicts = BTreeMap::new();
    while verdicts.len() < numbers.len() {
        let mut command = Command::new(executable);
        command.args(numbers.iter().filter(|number| !verdicts.contains_key(*number)).map(usize::to_string));
        // No shader is seen twice, so caching them only costs time and disk.
        command.env("MESA_SHADER_CACHE_DISABLE", "true").envs(settings.iter().copied());
        let output = command.output().expect("it runs");
        let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        assert!(stdout.contains("start "), "the batch did not start: {stderr}");
        verdicts.extend(stdout.lines().filter_map(|line| {
            let mut words = line.splitn(3, ' ');
            let (event, number, rest) = (words.next()?, words.next()?.parse().ok()?, words.next().unwrap_or(""));
            let verdict = match (event, rest.split_once(if event == "same" { ' ' } else { '\t' })) {
                // The program's next line replaces this, if there is one.
                ("start", _) => Verdict::differs("crash", &format!("{}\t{stderr}", output.status)),
                ("same", Some((a, b))) => Verdict::Same { returned: a.parse().ok()?, runs: b.parse().ok()? },
                ("refused", _) => Verdict::Refused,
                ("differs", Some((kind, details))) => Verdict::differs(kind, details),
                _ => return None,
            };
            Some((number, verdict))
        }));
    }
    verdicts
}
