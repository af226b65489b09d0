//! Builds many programs into one crate, and gives each its own verdict, whatever happens to the others.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use crate::prelude;
use crate::rustc::{Errors, Rustc};
use crate::tree::Node;

#[derive(Clone)]
pub enum Verdict {
    /// Of so many `runs`, those that `returned` had their whole logs compared; the others, their faults.
    Same { returned: usize, runs: usize },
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

type Programs<'a> = BTreeMap<usize, &'a Node>;

/// A crate's text, and the programs to blame for an error on each line.
#[derive(Default)]
struct Source {
    text: String,
    owners: Vec<Vec<usize>>,
}

impl Source {
    fn add(&mut self, text: &str, owners: &[usize]) {
        for line in text.lines() {
            self.text.extend([line, "\n"]);
            self.owners.push(owners.to_vec());
        }
    }

    fn add_programs(&mut self, programs: &Programs, marked: bool) {
        let mut items = BTreeMap::<String, Vec<usize>>::new();
        for (&number, program) in programs {
            let function = program.function(&format!("program{number}"));
            for item in prelude::items_for(&function).into_iter().chain([&*function]) {
                items.entry(item.into()).or_default().push(number);
            }
        }
        for (item, owners) in items {
            let plain = |line: &&str| marked || !line.starts_with("#[restrict(");
            item.lines().filter(plain).for_each(|line| self.add(line, &owners));
        }
    }

    /// The first error of each program that has one.
    fn blame(&self, errors: &Errors) -> BTreeMap<usize, String> {
        let located = errors.iter().rev().filter_map(|(line, message)| Some((self.owners.get((*line)? - 1)?, message)));
        located.flat_map(|(owners, message)| owners.iter().map(|owner| (*owner, message.clone()))).collect()
    }
}

/// The programs that plain rustc refuses, by position, with its reason.
pub fn refused(rustc: &Rustc, programs: &[Node]) -> BTreeMap<usize, String> {
    let (mut left, mut refused): (Programs, _) = (programs.iter().enumerate().collect(), BTreeMap::new());
    while !left.is_empty() {
        let mut source = Source::default();
        source.add_programs(&left, false);
        let Err(errors) = rustc.check(&source.text) else { break };
        let blamed = source.blame(&errors);
        assert!(!blamed.is_empty(), "rustc failed on plain Rust: {errors:?}");
        left.retain(|number, _| !blamed.contains_key(number));
        refused.extend(blamed);
    }
    refused
}

/// Judges valid programs. Those that share a kernel share its fixed costs, and also a failure to launch.
pub fn judge(rustc: &Rustc, programs: &[Node], per_kernel: usize) -> Vec<Verdict> {
    let mut verdicts = BTreeMap::new();
    let mut pending: Vec<Programs> = vec![programs.iter().enumerate().collect()];
    while let Some(mut group) = pending.pop() {
        let numbers: Vec<_> = group.keys().copied().collect();
        if numbers.is_empty() {
            continue;
        }
        let source = executable(&group, per_kernel);
        let errors = match rustc.build(&source.text) {
            Ok(path) => {
                run(&path, &numbers, &mut verdicts);
                continue;
            }
            Err(errors) => errors,
        };
        let mut blamed = source.blame(&errors);
        if blamed.is_empty() && numbers.len() == 1 {
            blamed.insert(numbers[0], errors[0].1.clone());
        } else if blamed.is_empty() {
            pending.push(group.split_off(&numbers[numbers.len() / 2]));
        }
        for (number, message) in blamed {
            group.remove(&number);
            verdicts.insert(number, Verdict::differs(&format!("compile error: {message}"), ""));
        }
        pending.push(group);
    }
    verdicts.into_values().collect()
}

const KERNEL: &str = "
fn NAME(events: &mut Array<u32>, input: &Array<(u32, runner::Input)>) -> amp::Result<()> {
    let log = amp!(|event: u32| {
        let count = events[0];
        events[0] = count.wrapping_add(1);
        events[(count & 255) as usize + 1] = event;
    });
    parallel_for_each(1, amp!(|_| {
        let (selector, (a, b, c, x)) = input[0];
        CALLS
    }))
}";

fn executable(programs: &Programs, per_kernel: usize) -> Source {
    let mut source = Source::default();
    source.add(&format!("use amp::prelude::*;\nmod runner {{\n{}}}", include_str!("runner.rs")), &[]);
    source.add_programs(programs, true);
    // The reference is a copy that no macro has touched.
    source.add("mod plain {", &[]);
    source.add_programs(programs, false);
    for number in programs.keys() {
        let call = format!("program{number}(&log, a, b, c, x)");
        source.add(&format!("pub fn run{number}(log: &dyn Fn(u32), (a, b, c, x): crate::runner::Input) {{"), &[]);
        source.add(&format!("{call} }}"), &[]);
    }
    source.add("}", &[]);
    let mut cases = String::new();
    for group in programs.keys().copied().collect::<Vec<_>>().chunks(per_kernel) {
        let (name, mut calls) = (format!("kernel{}", group[0]), String::new());
        let uses_f64 = group.iter().any(|number| programs[number].text(0).contains("f64"));
        for number in group {
            calls += &format!("if selector == {number} {{ program{number}(&log, a, b, c, x); }}\n");
            cases += &format!("runner::Case({number}, {uses_f64}, plain::run{number}, {name}),\n");
        }
        let owners = if group.len() == 1 { group } else { &[] };
        source.add(&KERNEL.replace("NAME", &name).replace("CALLS", &calls), owners);
    }
    source.add(&format!("fn main() {{ runner::main(&[{cases}]) }}"), &[]);
    source
}

fn run(executable: &Path, numbers: &[usize], verdicts: &mut BTreeMap<usize, Verdict>) {
    while let Some(first) = numbers.iter().position(|number| !verdicts.contains_key(number)) {
        // No shader is seen twice, so caching them only costs time and disk.
        let mut command = Command::new(executable);
        let output = command.arg(first.to_string()).env("MESA_SHADER_CACHE_DISABLE", "true").output().expect("it runs");
        let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        assert!(stdout.contains("start "), "the batch did not start: {stderr}");
        verdicts.extend(stdout.lines().filter_map(|line| {
            let mut words = line.splitn(3, ' ');
            let (event, number, rest) = (words.next()?, words.next()?.parse().ok()?, words.next().unwrap_or(""));
            let verdict = match (event, rest.split_once(if event == "same" { ' ' } else { '\t' })) {
                // The program's next line replaces this, if there is one.
                ("start", _) => Verdict::differs("crash", &format!("{}\t{stderr}", output.status)),
                ("same", Some((a, b))) => Verdict::Same { returned: a.parse().ok()?, runs: b.parse().ok()? },
                ("differs", Some((kind, details))) => Verdict::differs(kind, details),
                _ => return None,
            };
            Some((number, verdict))
        }));
    }
}
