//! Runs an ignored test in a process of its own, for what a process reads only once.

use std::process::Command;

/// The command that runs the ignored test of this full name.
pub fn rerun(test: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([test, "--exact", "--ignored", "--nocapture"]);
    command
}
