//! Copies a dependency into the workspace, and has cargo use the copy.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{DependencyKind, Edition, Metadata, Package};

use super::{LIBRARY, files};
use crate::cargo;

/// Where the copies go, in the workspace's root.
const FOLDER: &str = "marked";

pub struct Copy {
    /// The first file of its library.
    pub root: PathBuf,
    pub is_2015: bool,
    /// What names it to cargo.
    pub specification: String,
}

pub fn copy(metadata: &Metadata, wanted: &str) -> Result<Copy> {
    let package = find(metadata, wanted)?;
    let (name, source) = (&package.name, package.manifest_path.parent().context("a manifest is in a folder")?);
    let target = package.targets.iter().find(|target| target.is_lib() || target.is_rlib());
    let target = target.with_context(|| format!("`{name}` has no library that a kernel could call"))?;
    match &package.source {
        None => bail!("`{name}` is a local package, so mark it in place: `cargo amp mark {}`", target.src_path),
        Some(source) if source.repr.starts_with("git+") => {
            bail!("`{name}` comes from git: depend on a clone of it by its path, and mark that one's src/lib.rs")
        }
        Some(_) => {}
    }
    let library = find(metadata, LIBRARY)?;
    let relative = format!("{FOLDER}/{name}");
    let folder = metadata.workspace_root.join(&relative).into_std_path_buf();
    ensure!(!folder.exists(), "{relative} exists already; remove it to mark `{name}` afresh");
    copy_folder(source.as_std_path(), &folder)?;
    append(&folder.join("Cargo.toml"), &library_table(metadata, library)?)?;
    if depends_on(metadata, library, package) {
        // A patch would make the two depend on each other.
        for user in
            metadata.workspace_packages().into_iter().filter(|it| it.dependencies.iter().any(|it| it.name == **name))
        {
            let mut command = cargo();
            command
                .args(["add", "--quiet", "--manifest-path", user.manifest_path.as_str(), name, "--path"])
                .arg(&folder);
            ensure!(command.status()?.success(), "can't make `{}` depend on {relative}", user.name);
        }
    } else {
        let registry = package.source.as_ref().filter(|source| !source.is_crates_io());
        let registry =
            registry.map_or("crates-io".into(), |source| format!("{:?}", source.repr.trim_start_matches("registry+")));
        let table = format!("\n[patch.{registry}.{name}]\npath = {relative:?}\n");
        append(metadata.workspace_root.join("Cargo.toml").as_std_path(), &table)?;
    }
    Ok(Copy {
        root: folder.join(target.src_path.strip_prefix(source)?).canonicalize()?,
        is_2015: target.edition == Edition::E2015,
        specification: format!("path+file://{}#{name}@{}", folder.display(), package.version),
    })
}

fn find<'a>(metadata: &'a Metadata, wanted: &str) -> Result<&'a Package> {
    let (name, version) = wanted.split_once('@').unwrap_or((wanted, ""));
    let is_wanted = |package: &&Package| *package.name == name && is_of(&package.version.to_string(), version);
    match &metadata.packages.iter().filter(is_wanted).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        [] => bail!("this workspace does not depend on `{wanted}`; add it first, or give a file that ends in .rs"),
        [first, ..] => {
            bail!("this workspace has several versions of `{name}`; choose one, as in `{name}@{}`", first.version)
        }
    }
}

/// Whether a version starts with these numbers.
fn is_of(version: &str, start: &str) -> bool {
    start.is_empty() || version.strip_prefix(start).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}

/// The lines by which the copy depends on the same restrict-amp as the workspace.
fn library_table(metadata: &Metadata, library: &Package) -> Result<String> {
    let source = match library.source.as_ref().map(|source| source.repr.strip_prefix("git+")) {
        None => {
            let folder = library.manifest_path.parent().context("a manifest is in a folder")?;
            let inside = folder.strip_prefix(&metadata.workspace_root).map(|inside| format!("../../{inside}"));
            format!("path = {:?}", inside.unwrap_or(folder.to_string()))
        }
        Some(Some(address)) => {
            let address = address.split('#').next().unwrap_or(address);
            let (address, choice) = address.split_once('?').unwrap_or((address, ""));
            let choice =
                choice.split_once('=').map(|(key, value)| format!("\n{key} = {:?}", value.replace("%2F", "/")));
            format!("git = {address:?}{}", choice.unwrap_or_default())
        }
        Some(None) => format!("version = \"{}\"", library.version),
    };
    Ok(format!("\n[dependencies.{LIBRARY}]\n{source}\ndefault-features = false\n"))
}

fn depends_on(metadata: &Metadata, user: &Package, package: &Package) -> bool {
    let nodes = metadata.resolve.iter().flat_map(|resolve| &resolve.nodes);
    let (mut seen, mut open) = (HashSet::new(), vec![&user.id]);
    while let Some(id) = open.pop() {
        let edges = nodes.clone().filter(|node| node.id == *id).flat_map(|node| &node.deps);
        let edges = edges.filter(|edge| edge.dep_kinds.iter().any(|it| it.kind != DependencyKind::Development));
        open.extend(edges.map(|edge| &edge.pkg).filter(|id| seen.insert(*id)));
    }
    seen.contains(&package.id)
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to).with_context(|| format!("can't create {}", to.display()))?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let copy = to.join(entry.file_name());
        // Written afresh, since cargo's own copies may be read-only.
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &copy)?
        } else {
            fs::write(copy, fs::read(entry.path())?)?
        }
    }
    Ok(())
}

fn append(file: &Path, text: &str) -> Result<()> {
    let old = fs::read_to_string(file).with_context(|| format!("can't read {}", file.display()))?;
    files::replace(file, &(old + text))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_version_matches_by_whole_numbers() {
        let matching =
            ["", "0", "0.1", "0.10", "0.10.2", "0.10.25", "0.10.25-rc.1"].map(|it| super::is_of("0.10.25-rc.1", it));
        assert_eq!(matching, [true, true, false, true, false, true, true]);
    }
}
