//! Writes the text of a crate that holds many programs.

use std::collections::BTreeMap;

use crate::harness;
use crate::program::Program;
use crate::rustc::Errors;

pub type Programs<'a> = BTreeMap<usize, &'a Program>;

/// A crate's text, and the programs to blame for an error on each line.
#[derive(Default)]
pub struct Source {
    pub text: String,
    owners: Vec<Vec<usize>>,
}

const KERNEL: &str = "
fn NAME(events: &mut Array<u32, 2>, inputs: &Array<(u32, Numbers)>) -> Launched {
    let log_in = amp!(|row: usize, event: u32| {
        let count = events[[row, 0]];
        events[[row, 0]] = count.wrapping_add(1);
        events[[row, (count & 255) as usize + 1]] = event;
    });
    parallel_for_each(inputs.len(), amp!(|i: usize| {
        let (selector, (a, b, c, x)) = inputs[i];
        let log = |event: u32| log_in(i, event);
        CALLS
    }))
}";

impl Source {
    /// A library with only the plain copies.
    pub fn plain(programs: &Programs) -> Self {
        let mut source = Self::default();
        source.add_harness(&harness::PLAIN);
        source.add_programs(programs, "plain", unmarked);
        source
    }

    /// An executable that compares both copies. Up to `per_kernel` functions share a kernel.
    pub fn executable(programs: &Programs, per_kernel: usize) -> Self {
        let mut source = Self::plain(programs);
        source.add_harness(&harness::MARKED);
        source.add_programs(programs, "marked", str::to_string);
        source.add("use marked::*;", &[]);
        let (sharing, alone): (Vec<_>, Vec<_>) = programs.keys().partition(|number| shares_kernel(programs[number]));
        let mut cases = String::new();
        for group in sharing.chunks(per_kernel).chain(alone.chunks(1)) {
            let kernel = format!("kernel{}", group[0]);
            if programs[&group[0]].is_function() {
                source.add_kernel(&kernel, group, programs);
            }
            let uses_f64 = group.iter().any(|number| programs[number].uses_f64());
            cases.extend(group.iter().map(|number| case(*number, programs[number], &kernel, uses_f64)));
        }
        source.add(&format!("fn main() {{ runner::main(&[\n{cases}]) }}"), &[]);
        source
    }

    fn add(&mut self, text: &str, owners: &[usize]) {
        for line in text.lines() {
            self.text.extend([line, "\n"]);
            self.owners.push(owners.to_vec());
        }
    }

    fn add_harness(&mut self, modules: &[(&str, &str)]) {
        modules.iter().for_each(|(name, text)| self.add(&format!("pub mod {name} {{\n{text}}}"), &[]));
    }

    /// Puts each program in a module, which sees the names in the harness's module `side`.
    fn add_programs(&mut self, programs: &Programs, side: &str, copy: fn(&str) -> String) {
        self.add(&format!("mod {side}_programs {{ use crate::{side}::*;"), &[]);
        let mut shared = BTreeMap::<String, Vec<usize>>::new();
        for (&number, program) in programs {
            let (names, text) = if program.is_renamed() {
                (format!("crate::{side}"), program.listing())
            } else {
                program.items().into_iter().for_each(|item| shared.entry(item).or_default().push(number));
                ("super".into(), program.text())
            };
            self.add(&format!("pub mod program{number} {{ use {names}::*;\n{}\n}}", copy(&text)), &[number]);
        }
        shared.iter().for_each(|(item, owners)| self.add(&copy(item), owners));
        self.add("}", &[]);
    }

    fn add_kernel(&mut self, name: &str, group: &[usize], programs: &Programs) {
        let call = |number: &usize| {
            let path = format!("marked_programs::program{number}::{}", programs[number].entry());
            format!("if selector == {number} {{ {path}(&log, a, b, c, x); }}\n")
        };
        let owners = if group.len() == 1 { group } else { &[] };
        self.add(&KERNEL.replace("NAME", name).replace("CALLS", &group.iter().map(call).collect::<String>()), owners);
    }

    /// The errors of each program that has some.
    pub fn blame(&self, errors: &Errors) -> BTreeMap<usize, Vec<String>> {
        let mut blamed = BTreeMap::<_, Vec<_>>::new();
        for (line, message) in errors {
            let owners = line.and_then(|line| self.owners.get(line - 1)).into_iter().flatten();
            owners.for_each(|owner| blamed.entry(*owner).or_default().push(message.clone()));
        }
        blamed
    }
}

/// A refusal would take the others in its kernel with it.
pub fn shares_kernel(program: &Program) -> bool {
    program.is_function() && !program.may_be_refused()
}

/// The text with nothing left for a macro of the library's to touch, and with what its `/*plain .. */` comments hold.
fn unmarked(text: &str) -> String {
    let lines: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("#[restrict(")).collect();
    let text = lines.join("\n").replace("amp!(", "(");
    let mut pieces = text.split("/*plain");
    pieces.next().into_iter().map(String::from).chain(pieces.map(|piece| piece.replacen("*/", "", 1))).collect()
}

/// The runner's entry for a program.
fn case(number: usize, program: &Program, kernel: &str, uses_f64: bool) -> String {
    let (module, entry, may_be_refused) = (format!("program{number}"), program.entry(), program.may_be_refused());
    let call = if program.is_function() {
        let plain = format!("plain::logged(|log| plain_programs::{module}::{entry}(&log, a, b, c, x))");
        format!("compare_logs(|(a, b, c, x)| {plain}, |inputs| logged({kernel}, {number}, inputs))")
    } else {
        format!(
            "compare(plain_programs::{module}::inputs(), &plain_programs::{module}::{entry}, \
             &marked_programs::{module}::{entry})"
        )
    };
    let fields = format!("number: {number}, uses_f64: {uses_f64}, may_be_refused: {may_be_refused}");
    format!("runner::Case {{ {fields}, run: |judge| judge.{call} }},\n")
}
