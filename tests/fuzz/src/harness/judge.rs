//! Compares the two copies of one program.

use std::fmt::Debug;
use std::panic::{self, AssertUnwindSafe};

use amp::Accelerator;

use super::grid::parse_index;
use super::input::{Answer, Numbers, joined, numbers};
use super::plain::{SUSPECT, parallel_for_each};
use super::trace::{RACE, RUNNING, TRACE};

/// An answer, or the message of an error or a panic.
type Outcome = Result<String, String>;

/// How a program that made no mistake ended.
pub enum Agreement {
    /// Of so many `runs`, those that `returned` had their answers compared; the others, their faults.
    Same {
        returned: usize,
        runs: usize,
    },
    Refused,
}

/// An agreement, or the kind of difference, a tab and the details.
pub type Judgement = Result<Agreement, String>;

pub struct Judge<'a> {
    /// Each with its name. The first is the CPU accelerator's machine code.
    pub accelerators: &'a [(&'a str, Accelerator)],
    pub uses_f64: bool,
    pub may_be_refused: bool,
}

/// Two gangs, and some threads that are left over.
const CROWD: usize = 19;

impl Judge<'_> {
    /// Runs a function on each input alone. Then the CPU's machine code runs them side by side, so that its lanes diverge:
    /// first those on which it returns, and then all.
    pub fn compare_logs(&self, plain: fn(Numbers) -> Answer, marked: fn(&[Numbers]) -> Answer) -> Judgement {
        let alone = self.compare(numbers(), &plain, &|input| marked(&[input]))?;
        let returning =
            Vec::from_iter(numbers().into_iter().filter(|input| reference(None, &|| plain(*input)).is_ok()));
        let crowds = [returning, numbers()].map(|inputs| Vec::from_iter(inputs.into_iter().cycle().take(CROWD)));
        let in_turn = |inputs: &[Numbers]| {
            let mut logs = Vec::new();
            parallel_for_each(inputs.len(), |i| logs.push(plain(inputs[i])))?;
            joined(logs.into_iter())
        };
        if matches!(alone, Agreement::Same { .. }) {
            let on_cpu = Judge { accelerators: &self.accelerators[..1], ..*self };
            on_cpu.compare(crowds.iter().map(Vec::as_slice).collect(), &in_turn, &marked)?;
        }
        Ok(alone)
    }

    pub fn compare<I: Copy + Debug>(
        &self,
        inputs: Vec<I>,
        plain: &dyn Fn(I) -> Answer,
        marked: &dyn Fn(I) -> Answer,
    ) -> Judgement {
        let mut returned = 0;
        for &input in &inputs {
            let expected = reference(None, &|| plain(input));
            returned += usize::from(expected.is_ok());
            for (name, accelerator) in self.accelerators {
                let actual = caught(&|| accelerator.install(|| marked(input)));
                let on_wgpu = !accelerator.info().is_cpu;
                let Some(kind) = self.difference(&expected, &actual, on_wgpu, &|| plain(input)) else { continue };
                if self.may_be_refused && actual.as_ref().is_err_and(|error| is_refusal(error)) {
                    return Ok(Agreement::Refused);
                }
                let [expected, actual] = excerpts(&expected, &actual);
                return Err(format!("{kind}\tfor {input:?}, on {name}\trustc:  {expected}\tlaunch: {actual}"));
            }
        }
        Ok(Agreement::Same { returned, runs: inputs.len() })
    }

    fn difference(
        &self,
        expected: &Outcome,
        actual: &Outcome,
        on_wgpu: bool,
        plain: &dyn Fn() -> Answer,
    ) -> Option<String> {
        let has_race = expected.as_ref().is_err_and(|error| error == RACE);
        let error = match actual {
            Ok(_) if has_race => return Some("missed race".into()),
            Ok(_) if actual == expected => return None,
            Ok(_) => return Some(if expected.is_ok() { "wrong answer" } else { "missed fault" }.into()),
            Err(error) => error,
        };
        if error.contains("data race") {
            let is_true = has_race && TRACE.with_borrow(|trace| trace.bears_out(error));
            return (!is_true).then(|| if has_race { "wrong race" } else { "false race" }.into());
        }
        let Some(thread) = faulting_thread(error) else {
            let lacks_f64 = on_wgpu && self.uses_f64 && error.contains("this kernel uses `f64`");
            return (!lacks_f64).then(|| format!("launch error: {error}"));
        };
        if expected.is_ok() {
            return Some("false fault".into());
        }
        // Any thread's fault will do, if that thread panics so.
        // An index that overflows on its way is stopped there on wgpu, and Rust may get as far as using it.
        let is_early = on_wgpu && error.contains("on the way to an index");
        let panics_so = reference(Some(thread), plain).is_err_and(|panic| is_early || error.contains(gist(&panic)));
        (!panics_so || RUNNING.get() != thread).then(|| "wrong fault".into())
    }
}

fn reference(suspect: Option<[usize; 2]>, plain: &dyn Fn() -> Answer) -> Outcome {
    SUSPECT.set(suspect);
    RUNNING.set([0; 2]);
    caught(plain)
}

/// The row and the column of the thread, if the error is a fault.
pub fn faulting_thread(error: &str) -> Option<[usize; 2]> {
    parse_index(error.split_once("(in thread ")?.1.split_once(')')?.0)
}

/// Whether the error names a line of the program, and is neither its fault nor the library's.
fn is_refusal(error: &str) -> bool {
    error.starts_with("batch.rs:") && faulting_thread(error).is_none() && !error.contains("this is a bug")
}

/// The part of a panic's message that a fault must repeat. Only a bad index must come with its values.
fn gist(message: &str) -> &str {
    if message.starts_with("index out of bounds") {
        return message;
    }
    message.split(['\n', ':']).next().and_then(|line| line.split(". ").next()).unwrap_or(message)
}

/// Both outcomes, with a long answer cut to where the two first differ.
fn excerpts(expected: &Outcome, actual: &Outcome) -> [String; 2] {
    const SHOWN: usize = 24;
    let [left, right] = [expected, actual].map(|outcome| outcome.as_deref().unwrap_or("").split(", "));
    let start = left.zip(right).take_while(|(a, b)| a == b).count().saturating_sub(SHOWN / 2);
    [expected, actual].map(|outcome| match outcome {
        Ok(answer) => {
            let items = answer.split(", ").skip(start).take(SHOWN).collect::<Vec<_>>().join(", ");
            if start == 0 { items } else { format!("after {start} numbers, {items}") }
        }
        Err(error) => format!("{error:?}"),
    })
}

fn caught(run: &dyn Fn() -> Answer) -> Outcome {
    match panic::catch_unwind(AssertUnwindSafe(run)) {
        Ok(answer) => answer.map_err(|error| error.to_string()),
        Err(payload) => {
            let text = payload.downcast_ref::<&str>().map(|text| text.to_string());
            Err(text.or(payload.downcast_ref().cloned()).unwrap_or_default())
        }
    }
}
