//! `cargo amp wgsl`: runs a target with `AMP_DUMP` set, and shows what it dumped.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::{fmt, fs, io};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::{Format, cargo, exit_code};

const AMD_NOTE: &str = "note: AMD's compiler can count a kernel's instructions, registers and spills, with no GPU; \
    run restrict-amp's `scripts/amd-statistics PROGRAM`, which its docs/performance.md explains";

pub fn run(options: &[OsString], format: Format) -> Result<ExitCode> {
    let folder = tempfile::tempdir().context("can't make a folder for the kernels")?;
    let mut command = cargo();
    // Our standard output holds only kernels, so that it can be piped.
    command.arg(subcommand(options)).args(options).env("AMP_DUMP", folder.path()).stdout(io::stderr());
    let status = command.status().context("can't run cargo")?;

    let files = fs::read_dir(folder.path())?.map(|entry| Kernel::read(&entry?.path()));
    let mut kernels = files.collect::<Result<Vec<_>>>()?;
    kernels.sort();
    kernels.iter().try_for_each(|kernel| format.print("kernel", kernel))?;
    if kernels.is_empty() && status.success() {
        eprintln!("warning: the program launched no kernel, and a kernel is compiled at its first launch");
    } else if !kernels.is_empty() {
        eprintln!("{AMD_NOTE}");
    }
    Ok(exit_code(status))
}

fn subcommand(options: &[OsString]) -> &'static str {
    let mut names = options.iter().take_while(|option| *option != "--").filter_map(|option| option.to_str());
    let tests = names.any(|name| matches!(name.split('=').next(), Some("--test" | "--tests" | "--lib")));
    if tests { "test" } else { "run" }
}

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Kernel {
    file: Option<String>,
    line: Option<u32>,
    wgsl: String,
}

impl Kernel {
    /// A dump starts with `// file:line`.
    fn read(path: &Path) -> Result<Self> {
        let wgsl = fs::read_to_string(path).with_context(|| format!("can't read {}", path.display()))?;
        let location = wgsl.lines().next().and_then(|first| first.strip_prefix("// ")?.rsplit_once(':'));
        let file = location.map(|(file, _)| file.to_owned());
        let line = location.and_then(|(_, line)| line.parse().ok());
        Ok(Self { file, line, wgsl })
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.wgsl)
    }
}
