//! Runs an ignored test in a process that has the mock for its Vulkan loader.

use std::os::unix::fs::symlink;
use std::{env, iter};

use amp::Accelerator;

use crate::harness::ACCELERATORS;
use crate::process::{expect_pass, rerun};

/// Whether the mock has a driver to forward to. If not, the harness prints a notice, or fails under `scripts/test`.
pub fn has_adapter() -> bool {
    ACCELERATORS.iter().any(|accelerator| *accelerator != Accelerator::cpu())
}

/// Checks that the test passes with these quirks, and returns its standard error.
#[track_caller]
pub fn pass_behind(quirks: &str, test: &str) -> String {
    let (mock, folder) =
        (env::current_exe().unwrap().with_file_name("libamp_mock_vulkan.so"), tempfile::tempdir().unwrap());
    assert!(mock.exists(), "cargo should have built {}", mock.display());
    symlink(mock, folder.path().join("libvulkan.so.1")).unwrap();
    let others = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let path = env::join_paths(iter::once(folder.path().into()).chain(env::split_paths(&others))).unwrap();
    let mut command = rerun(test);
    expect_pass(command.env("LD_LIBRARY_PATH", path).env("MOCK_VULKAN_QUIRKS", quirks).env("AMP_ACCELERATOR", "gpu"))
}

/// The dispatches of each submission, from what the quirk `log` printed.
pub fn submissions(stderr: &str) -> impl Iterator<Item = Vec<&str>> {
    stderr.lines().filter_map(|line| Some(line.strip_prefix("mock-vulkan: submit")?.split_whitespace().collect()))
}
