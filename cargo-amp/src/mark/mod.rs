//! `cargo amp mark`: marks a module that has its own files, or a copy of a dependency, and keeps every line's number.

mod dependency;
mod files;
mod namesakes;
mod repair;

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use cargo_metadata::{Metadata, MetadataCommand, Package};
use serde::Serialize;

use self::files::Ownership;
use self::repair::Checker;
use crate::Format;

const LIBRARY: &str = "restrict-amp";

/// An item that rustc found not to be amp code.
#[derive(Serialize)]
struct HostItem {
    file: PathBuf,
    line: usize,
    error: String,
}

impl Display for HostItem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}: left on the host: {}", self.file.display(), self.line, self.error)
    }
}

#[derive(Serialize)]
struct Marked {
    files: Vec<PathBuf>,
}

impl Display for Marked {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each = self.files.iter().map(|file| format!("marked {}", file.display()));
        formatter.write_str(&each.collect::<Vec<_>>().join("\n"))
    }
}

#[derive(Serialize)]
struct Summary {
    files: usize,
    host_items: usize,
}

impl Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "files marked: {}; items left on the host for an error: {}", self.files, self.host_items)?;
        formatter.write_str(
            "note: what calls those stays there too, as does what is plainly host code, and a trait's impl stays whole \
             if one method does; to free the rest, mend the first errors and remove their `restrict(cpu)`",
        )
    }
}

/// `target` is a file of Rust, or the name of a dependency.
pub fn run(target: &str, format: Format) -> Result<ExitCode> {
    let metadata = MetadataCommand::new().exec().context("can't read this package's dependencies")?;
    let (files, checker) = if target.ends_with(".rs") {
        let root = Path::new(target).canonicalize().with_context(|| format!("can't read {target}"))?;
        own_module(&metadata, &root)?
    } else {
        let copy = dependency::copy(&metadata, target)?;
        let files = files::of_module(&copy.root, true)?;
        namesakes::rename(&files, &copy.root)?;
        for file in &files {
            files::wrap(file, "::amp", Ownership::Foreign { is_root: *file == copy.root, is_2015: copy.is_2015 })?;
        }
        (files, Checker::new(&metadata, copy.specification, "::amp".into()))
    };
    let shown = files.iter().map(|file| checker.relative(file)).collect();
    format.print("marked", &Marked { files: shown })?;
    let mut summary = Summary { files: files.len(), host_items: 0 };
    checker.repair(&files, |item| {
        summary.host_items += 1;
        format.print("host-item", &item)
    })?;
    format.print("mark-summary", &summary)?;
    Ok(ExitCode::SUCCESS)
}

fn own_module(metadata: &Metadata, root: &Path) -> Result<(Vec<PathBuf>, Checker)> {
    let holds = |package: &&Package| package.manifest_path.parent().is_some_and(|folder| root.starts_with(folder));
    let packages = metadata.packages.iter().filter(|package| package.source.is_none());
    let Some(package) = packages.filter(holds).max_by_key(|package| package.manifest_path.as_str().len()) else {
        bail!("{} is in no package of this workspace; to mark a dependency, give its name", root.display());
    };
    let Some(library) = package.dependencies.iter().find(|dependency| dependency.name == LIBRARY) else {
        bail!("`{}` does not depend on {LIBRARY}; add that first", package.name);
    };
    let library = library.rename.as_deref().unwrap_or("amp").replace('-', "_");
    let files = files::of_module(root, package.targets.iter().any(|target| target.src_path == root))?;
    let checker = Checker::new(metadata, package.id.to_string(), library.clone());
    checker.expect_no_errors(&files)?;
    files.iter().try_for_each(|file| files::wrap(file, &library, Ownership::Own))?;
    Ok((files, checker))
}
