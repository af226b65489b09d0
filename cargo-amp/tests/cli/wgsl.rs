use std::process::Command;
use std::sync::LazyLock;

use crate::scratch::{Package, repository};
use crate::{Outcome, PROGRAM};

/// Dumps a kernel for each argument, as the runtime would, and builds in no time.
const STAND_IN: &str = r#"
fn main() {
    let folder = std::path::PathBuf::from(std::env::var_os("AMP_DUMP").unwrap());
    println!("the program's own output");
    for argument in std::env::args().skip(1) {
        match argument.parse::<u32>() {
            Ok(line) => std::fs::write(folder.join(format!("{line}.wgsl")), format!("// a.rs:{line}\n")).unwrap(),
            Err(_) => std::process::exit(3),
        }
    }
}
"#;

static PACKAGE: LazyLock<Package> = LazyLock::new(|| {
    let package = Package::new("wgsl");
    package.write(
        "Cargo.toml",
        "[package]\nname = 'wgsl'\nedition = '2024'\n[workspace]\n[[test]]\nname = 't'\nharness = false",
    );
    package.write("src/main.rs", STAND_IN);
    package.write("tests/t.rs", STAND_IN);
    package
});

fn wgsl(options: &[&str]) -> Outcome {
    Outcome::of(&mut PACKAGE.command(PROGRAM), &[&["wgsl"], options].concat())
}

#[test]
fn shows_the_kernel_of_an_example() {
    // The options of `scripts/test`, which has built the example already.
    let options = ["wgsl", "--example", "smooth", "--all-features", "--message-format", "json"];
    let outcome = Outcome::of(Command::new(PROGRAM).current_dir(repository()).env("AMP_ACCELERATOR", "cpu"), &options);
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    let [kernel] = &outcome.records("kernel")[..] else { panic!("{}", outcome.stdout) };
    assert!(kernel["file"].as_str().unwrap().ends_with("smooth.rs"));
    assert!(kernel["wgsl"].as_str().unwrap().contains("@compute"));
}

#[test]
fn prints_only_kernels_in_the_order_of_the_source() {
    let outcome = wgsl(&["--", "100", "9"]);
    assert_eq!(outcome.stdout, "// a.rs:9\n\n// a.rs:100\n\n");
    assert!(outcome.stderr.contains("the program's own output") && outcome.stderr.contains("amd-statistics"));
}

#[test]
fn a_program_that_fails_keeps_its_kernels_and_its_status() {
    let outcome = wgsl(&["--quiet", "--", "5", "--message-format"]);
    assert_eq!((outcome.status, &*outcome.stdout), (Some(3), "// a.rs:5\n\n"));
}

#[test]
fn runs_a_test_target() {
    assert_eq!(wgsl(&["--test", "t", "--", "7"]).stdout, "// a.rs:7\n\n");
}

#[test]
fn says_when_there_is_nothing_to_show() {
    assert!(wgsl(&[]).stderr.contains("launched no kernel"));
    wgsl(&["--example", "absent"]).assert_fails_with("no example target named `absent`");
}
