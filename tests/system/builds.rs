//! Programs that need a run of rustc of their own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::environment::empty_folder;

/// A program that prints what a closure gives on each accelerator.
fn program(closure: &str) -> String {
    format!(
        "fn main() {{
            for accelerator in amp::Accelerator::all() {{
                let outcome = accelerator.install(|| amp::eval(amp::amp!({closure})));
                println!(\"{{:?}}\", outcome.map_err(|error| error.kind()));
            }}
        }}"
    )
}

fn on_each(line: &str) -> String {
    format!("{line}\n").repeat(amp::Accelerator::all().len())
}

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

fn rustc(folder: &Path, arguments: &[&str]) {
    let test = env::current_exe().unwrap();
    let (mut rustc, dependencies) =
        (Command::new(env::var_os("RUSTC").unwrap_or("rustc".into())), test.parent().unwrap());
    rustc.current_dir(folder).args(["--edition=2024", "-Cincremental=cache", "-Cstrip=debuginfo", "-L"]);
    rustc.arg(dependencies).arg(format!("--extern=amp={}", library(dependencies).display()));
    run(rustc.args(arguments));
}

#[test]
fn an_edited_helper_in_another_crate_gives_the_new_result() {
    let folder = empty_folder("rebuild");
    fs::write(folder.join("program.rs"), program("|| helper::scale(7)")).unwrap();
    for factor in [2, 3] {
        let helper = format!("#[amp::restrict(amp)] pub fn scale(x: u32) -> u32 {{ x * {factor} }}");
        fs::write(folder.join("helper.rs"), helper).unwrap();
        rustc(&folder, &["helper.rs", "--crate-type=lib"]);
        rustc(&folder, &["program.rs", "--extern=helper=libhelper.rlib"]);
        assert_eq!(run(&mut Command::new(folder.join("program"))), on_each(&format!("Ok({})", 7 * factor)));
    }
}

#[test]
fn a_fault_is_an_error_where_a_panic_aborts() {
    let folder = empty_folder("abort");
    fs::write(folder.join("program.rs"), program("|| [0u32].map(|x| 6 / x)")).unwrap();
    for optimisation in ["-Copt-level=0", "-Copt-level=2"] {
        rustc(&folder, &["program.rs", "-Cpanic=abort", optimisation]);
        assert_eq!(run(&mut Command::new(folder.join("program"))), on_each("Err(Fault)"));
    }
}

#[test]
fn overflow_follows_its_own_flag() {
    let folder = empty_folder("overflow");
    fs::write(folder.join("program.rs"), program("|| [u32::MAX].map(|x| x + 2)")).unwrap();
    for (assertions, checks, expected) in [("off", "on", "Err(Fault)"), ("on", "off", "Ok([1])")] {
        let flags = [format!("-Cdebug-assertions={assertions}"), format!("-Coverflow-checks={checks}")];
        rustc(&folder, &["program.rs", &flags[0], &flags[1]]);
        assert_eq!(run(&mut Command::new(folder.join("program"))), on_each(expected));
    }
}
