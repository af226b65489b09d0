//! Runs the `cargo-amp` program as cargo does.

mod check;
mod explain;
mod insight;
mod mark;
#[path = "../../../amp-check/tests/scratch/mod.rs"]
mod scratch;
mod wgsl;

use std::process::Command;

use serde_json::Value;

const PROGRAM: &str = env!("CARGO_BIN_EXE_cargo-amp");

struct Outcome {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Outcome {
    fn of(command: &mut Command, arguments: &[&str]) -> Self {
        let output = command.arg("amp").args(arguments).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!stderr.contains("panicked at amp-") && !stderr.contains("panicked at cargo-amp"), "{stderr}");
        Self { status: output.status.code(), stdout, stderr }
    }

    /// The JSON objects with this `reason`. Every line must be JSON.
    fn records(&self, reason: &str) -> Vec<Value> {
        let records = self.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        records.filter(|record| record["reason"] == reason).collect()
    }

    #[track_caller]
    fn assert_fails_with(&self, words: &str) {
        assert!(self.status.is_some_and(|status| status != 0), "{}", self.stderr);
        assert!(self.stderr.contains(words), "{}", self.stderr);
    }
}

fn amp(arguments: &[&str]) -> Outcome {
    Outcome::of(&mut Command::new(PROGRAM), arguments)
}

#[test]
fn help_lists_each_task() {
    let help = amp(&["--help"]);
    for task in ["check", "explain", "insight", "mark", "wgsl"] {
        assert!(help.stdout.contains(task));
        assert!(amp(&[task, "--help"]).stdout.contains(&format!("Usage: cargo amp {task}")));
    }
}

#[test]
fn a_bad_command_line_is_explained() {
    amp(&[]).assert_fails_with("Usage: cargo amp");
    amp(&["inspect"]).assert_fails_with("unrecognized subcommand 'inspect'");
    amp(&["insight"]).assert_fails_with("<FILE>");
    amp(&["check", "--message-format", "short"]).assert_fails_with("human, json");
}
