//! Calls rustc directly, on the library that cargo built for this executable.

use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, fmt, fs};

#[derive(Clone, Copy, PartialEq)]
pub struct Mode {
    pub edition: u32,
    /// Debug assertions and overflow checks.
    pub debug: bool,
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "edition {}, {}", self.edition, if self.debug { "debug" } else { "release" })
    }
}

/// An error's line in the source, if it has one, and its message.
pub type Errors = Vec<(Option<usize>, String)>;

pub struct Rustc {
    pub mode: Mode,
    dependencies: PathBuf,
    library: PathBuf,
    folder: PathBuf,
}

impl Rustc {
    pub fn new(mode: Mode) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let executable = env::current_exe().expect("this executable has a path");
        let profile = executable.ancestors().find(|folder| folder.join("deps").is_dir()).expect("cargo built this");
        let dependencies = profile.join("deps");
        // Cargo has just made sure that one is up to date, so the newest is.
        let files = fs::read_dir(&dependencies).expect("`deps` is readable").flatten();
        let library = files
            .filter(|file| file.file_name().to_str().is_some_and(|n| n.starts_with("libamp-") && n.ends_with(".rlib")))
            .max_by_key(|file| file.metadata().and_then(|metadata| metadata.modified()).ok())
            .expect("cargo built restrict-amp")
            .path();
        let folder = profile.join(format!("fuzz/{}-{}", std::process::id(), COUNT.fetch_add(1, Relaxed)));
        fs::create_dir_all(&folder).expect("the target folder is writable");
        Self { mode, dependencies, library, folder }
    }

    /// Checks plain Rust.
    pub fn check(&self, source: &str) -> Result<(), Errors> {
        self.run(source, &["--crate-type=lib", "--emit=metadata"])
    }

    /// Builds a program that uses restrict-amp, and returns its path.
    pub fn build(&self, source: &str) -> Result<PathBuf, Errors> {
        let library = format!("--extern=amp={}", self.library.display());
        let dependencies = format!("-Ldependency={}", self.dependencies.display());
        self.run(source, &[&library, &dependencies, "-Cstrip=symbols", "-Ccodegen-units=1"])?;
        Ok(self.folder.join("batch").with_extension(env::consts::EXE_EXTENSION))
    }

    fn run(&self, source: &str, arguments: &[&str]) -> Result<(), Errors> {
        fs::write(self.folder.join("batch.rs"), source).expect("the target folder is writable");
        let output = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
            .current_dir(&self.folder)
            // Or the macros would read this package's manifest, to learn the library's name.
            .env_remove("CARGO_MANIFEST_DIR")
            .args(["batch.rs", "--error-format=short", "--cap-lints=allow"])
            .arg(format!("--edition={}", self.mode.edition))
            .args(["debug-assertions", "overflow-checks"].map(|flag| format!("-C{flag}={}", self.mode.debug)))
            .args(arguments)
            .output()
            .expect("rustc is installed");
        if output.status.success() {
            return Ok(());
        }
        let text = String::from_utf8_lossy(&output.stderr);
        let located = |line: &str| {
            let (number, rest) = line.strip_prefix("batch.rs:")?.split_once(':')?;
            Some((number.parse().ok(), rest.split_once(": ")?.1.to_string()))
        };
        Err(text.lines().filter_map(located).chain([(None, text.to_string())]).collect())
    }
}

impl Drop for Rustc {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}
