//! An edit to a helper in another crate reaches the kernel in an incremental rebuild.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const PROGRAM: &str = "
use amp::prelude::*;

fn main() {
    for accelerator in Accelerator::all() {
        println!(\"{}\", accelerator.install(|| amp::eval(amp!(|| helper::scale(7)))).unwrap());
    }
}";

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The library as cargo built it last. A package of its own would build wgpu again.
fn library(dependencies: &Path) -> PathBuf {
    let is_library = |path: &PathBuf| {
        path.file_name().unwrap().to_string_lossy().starts_with("libamp-") && path.extension() == Some("rlib".as_ref())
    };
    let files = fs::read_dir(dependencies).unwrap().map(|entry| entry.unwrap().path());
    files.filter(is_library).max_by_key(|path| path.metadata().unwrap().modified().unwrap()).unwrap()
}

#[test]
fn an_edited_helper_gives_the_new_result() {
    let (folder, test) = (Path::new(env!("CARGO_TARGET_TMPDIR")).join("rebuild"), env::current_exe().unwrap());
    let dependencies = test.parent().unwrap();
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("program.rs"), PROGRAM).unwrap();
    let rustc = |arguments: &[&str]| {
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
        rustc.current_dir(&folder).args(["--edition=2024", "-Cincremental=cache", "-Cstrip=debuginfo", "-L"]);
        rustc.arg(dependencies).arg(format!("--extern=amp={}", library(dependencies).display()));
        run(rustc.args(arguments))
    };
    for factor in [2, 3] {
        let helper = format!("#[amp::restrict(amp)] pub fn scale(x: u32) -> u32 {{ x * {factor} }}");
        fs::write(folder.join("helper.rs"), helper).unwrap();
        rustc(&["helper.rs", "--crate-type=lib"]);
        rustc(&["program.rs", "--extern=helper=libhelper.rlib"]);
        let results = run(&mut Command::new(folder.join("program")));
        assert_eq!(results, format!("{}\n", 7 * factor).repeat(amp::Accelerator::all().len()));
    }
}
