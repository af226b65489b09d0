//! Runs an ignored test in a process of its own, for what a process reads only once.

use std::process::Command;

/// The command that runs the ignored test of this full name.
pub fn rerun(test: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([test, "--exact", "--ignored", "--nocapture"]);
    command
}

/// Runs such a command, checks that its test passed, and returns the standard error.
#[track_caller]
pub fn expect_pass(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && stdout.contains("1 passed"), "{}\n{stdout}\n{stderr}", output.status);
    stderr.into_owned()
}
