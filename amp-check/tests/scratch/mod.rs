//! Throwaway packages that depend on restrict-amp. They share one target folder, so it is checked once.

#![allow(dead_code, reason = "each test and benchmark uses a part")]

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The root of the repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("each crate is at the root")
}

/// The files in a folder, at any depth.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn scratch_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("scratch")
}

pub struct Package {
    folder: PathBuf,
}

impl Package {
    /// A package with no sources. Each user needs a name of its own.
    pub fn new(name: &str) -> Self {
        Self::with_dependencies(name, "")
    }

    /// The same, with more lines under `[dependencies]`.
    pub fn with_dependencies(name: &str, dependencies: &str) -> Self {
        let package = Self { folder: scratch_folder().join(name) };
        if package.folder.exists() {
            fs::remove_dir_all(&package.folder).unwrap();
        }
        let manifest = format!(
            "[package]\nname = '{name}'\nedition = '2024'\n\n[workspace]\n\n[profile.dev]\ndebug = false\n\n\
             [dependencies]\nrestrict-amp = {{ path = '{}' }}\n{dependencies}",
            repository().display()
        );
        package.write("Cargo.toml", &manifest);
        // The same versions as the workspace's, which are downloaded already.
        fs::copy(repository().join("Cargo.lock"), package.folder.join("Cargo.lock")).unwrap();
        package
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.folder.join(path)).unwrap()
    }

    /// A command that runs in the package, with the settings for any cargo that it starts.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env("CARGO_TARGET_DIR", scratch_folder().join("target"));
        command.envs([("CARGO_NET_OFFLINE", "true"), ("CARGO_INCREMENTAL", "0"), ("CARGO_TERM_COLOR", "never")]);
        command
    }

    pub fn cargo(&self) -> Command {
        self.command(env!("CARGO"))
    }
}
