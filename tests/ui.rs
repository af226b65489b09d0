//! What rustc says about each mistake. `TRYBUILD=overwrite cargo test --test ui` records the messages anew.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// rustc's own wording changes with each release, so only this one is held to every word.
const RECORDED_WITH: &str = "rustc 1.95.";

#[test]
fn each_mistake_has_its_message() {
    let version = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into())).arg("--version").output().unwrap();
    if version.stdout.starts_with(RECORDED_WITH.as_bytes()) {
        // With no passing case among them, trybuild checks all the files in one run of cargo.
        trybuild::TestCases::new().compile_fail("tests/ui/*/*.rs");
    } else {
        // Past the test runner's capture, so that a passing run shows it.
        let _ = writeln!(std::io::stderr(), "\nNOTE: this is not {RECORDED_WITH}x, so only error codes are compared.");
        compare_codes();
    }
}

/// Records this compiler's messages for copies of the cases, and compares the codes in them.
fn compare_codes() {
    let entries = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries("tests/ui".into()).filter(|path| path.is_dir()).flat_map(entries);
    let cases: Vec<_> = files.filter(|path| path.extension() == Some("rs".as_ref())).collect();
    let copy_of = |case: &Path| Path::new(env!("CARGO_TARGET_TMPDIR")).join(case);

    // SAFETY: this is the binary's only test, so no other thread uses the environment.
    unsafe { env::set_var("TRYBUILD", "overwrite") };
    let copies = trybuild::TestCases::new();
    for case in &cases {
        fs::create_dir_all(copy_of(case).parent().unwrap()).unwrap();
        fs::copy(case, copy_of(case)).unwrap();
        copies.compile_fail(copy_of(case));
    }
    // Dropping runs them, and panics if one compiles.
    drop(copies);
    for case in &cases {
        assert_eq!(codes(&copy_of(case)), codes(case), "for {}", case.display());
    }
}

fn codes(case: &Path) -> BTreeSet<String> {
    let messages = fs::read_to_string(case.with_extension("stderr")).unwrap();
    messages.match_indices("AMP0").map(|(start, _)| messages[start..].chars().take("AMP0000".len()).collect()).collect()
}
