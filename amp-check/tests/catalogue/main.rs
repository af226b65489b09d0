//! Keeps the catalogue, the compiler's messages and `docs/errors.md` in agreement, and `docs/methods.md` with the library.

mod methods;
#[path = "../scratch/mod.rs"]
mod scratch;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use amp_check::catalogue::{ALL, Code};
use scratch::{Package, files, repository};
use serde_json::Value;

const INTRODUCTION: &str = "\
<!-- Generated from amp-check/src/catalogue. To rewrite it, run
     AMP_UPDATE_DOCS=1 cargo test -p amp-check --test catalogue -->

# Errors

Most mistakes are compile errors, each with [a code](#codes) in its message. The rest are an `amp::Error` at run time, whose `kind()`
is one of these:

| `amp::ErrorKind` | Cause | Returned by |
|---|---|---|
| `Fault` | The kernel [would have panicked](language.md#faults), or has a [data race](races.md) | the launch, or the next read |
| `Compile` | The kernel exceeds [a limit of the language](language.md#limits), or has a mistake that `cargo check` can't see | its first launch, on every accelerator |
| `InvalidInput` | Extents don't match, or a host call such as `get` has a bad index | that call |
| `Unsupported`, `OutOfMemory` | [A limit of the adapter](accelerators.md#limits) is exceeded | a launch, a copy, or making an array |
| `Unavailable` | There is no such accelerator, or it can't be opened | any call |
| `DeviceLost` | The driver has [reset the device](accelerators.md#a-lost-device) | every later use of it |
| `Io` | A file for `AMP_DUMP` can't be written | the launch |
| `Internal` | The library has a bug | any call |

A fault also has `file()`, `line()` and `thread()`, and prints as
`src/main.rs:6: index out of bounds: the len is 4 but the index is 4 (in thread 3)`.

## Codes

`cargo amp explain AMP0007` prints a code's section of this page. A few compile errors come in rustc's own words, and
[`cargo amp check`](cargo-amp.md#check) rewrites those with a code.

| Code | Mistake |
|---|---|
";

#[test]
fn the_index_of_errors_is_current() {
    let mut expected = INTRODUCTION.to_owned();
    for code in ALL {
        writeln!(expected, "| [{code}](#{}) | {} |", code.to_string().to_lowercase(), code.title()).unwrap();
    }
    for code in ALL {
        writeln!(expected, "\n## {code}\n\n**{}.**\n\n{}", code.title(), code.explanation()).unwrap();
    }
    assert_current("docs/errors.md", &expected);
}

/// Fails if a generated page is stale, or rewrites it if `AMP_UPDATE_DOCS` is set.
fn assert_current(page: &str, expected: &str) {
    let path = repository().join(page);
    if std::env::var_os("AMP_UPDATE_DOCS").is_some() {
        fs::write(&path, expected).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap().lines().eq(expected.lines());
    assert!(is_current, "{page} is stale: run this test with AMP_UPDATE_DOCS=1");
}

#[test]
fn codes_are_in_order_and_each_page_is_listed() {
    let names: Vec<_> = ALL.iter().map(Code::to_string).collect();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/catalogue");
    let pages: BTreeSet<_> =
        files(&folder).iter().map(|page| page.file_stem().unwrap().display().to_string()).collect();
    assert_eq!(names, Vec::from_iter(pages));
}

/// The other way round needs no search: each code's rejected example draws it from the compiler.
#[test]
fn every_code_in_the_sources_is_in_the_catalogue() {
    let entries = fs::read_dir(repository()).unwrap().map(|entry| entry.unwrap().path());
    let crates = entries.filter(|path| path.join("Cargo.toml").exists());
    let sources = crates.chain([repository().to_owned()]).flat_map(|package| files(&package.join("src")));
    let mut mentions = 0;
    for path in sources {
        for name in codes_in(&fs::read_to_string(&path).unwrap()) {
            assert!(Code::named(name).is_some(), "{} has {name}, which is not in the catalogue", path.display());
            mentions += 1;
        }
    }
    assert!(mentions > ALL.len(), "the search found no sources");
}

#[test]
fn each_example_fails_with_its_code_and_each_repair_passes() {
    let package = Package::with_dependencies("catalogue", "shaders = { path = 'shaders' }");
    package.write("shaders/Cargo.toml", "[package]\nname = 'shaders'\nedition = '2024'\n[lib]\nproc-macro = true");
    package.write("shaders/src/lib.rs", include_str!("shaders.rs"));
    let target = |code: Code, heading: &str| format!("{code}-{heading}").to_lowercase();
    for &code in ALL {
        for heading in ["Rejected", "Repaired"] {
            package.write(&format!("src/bin/{}.rs", target(code, heading)), program(code, heading));
        }
    }

    let outcomes = check(&package);
    let mut failures = String::new();
    for &code in ALL {
        let (rejected, repaired) = (&outcomes[&target(code, "Rejected")], &outcomes[&target(code, "Repaired")]);
        let has_code = |error: &String| codes_in(error.lines().next().unwrap()).eq([code.to_string()]);
        if rejected.errors.len() != 1 || !rejected.errors.iter().all(has_code) {
            writeln!(failures, "{code} must be its example's one error:\n{}", rejected.text()).unwrap();
        }
        if !repaired.passed || !repaired.warnings.is_empty() {
            writeln!(failures, "the repair of {code} must pass with no warnings:\n{}", repaired.text()).unwrap();
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

/// What rustc said of one program. Cargo shows a repeated text once, and so do these sets.
#[derive(Default)]
struct Outcome {
    passed: bool,
    errors: BTreeSet<String>,
    warnings: BTreeSet<String>,
}

impl Outcome {
    fn text(&self) -> String {
        self.errors.iter().chain(&self.warnings).map(String::as_str).collect()
    }
}

/// The outcome of each binary, by its name.
fn check(package: &Package) -> BTreeMap<String, Outcome> {
    let output = package.cargo().args(["check", "--bins", "--keep-going", "--message-format=json"]).output().unwrap();
    let mut outcomes = BTreeMap::<_, Outcome>::new();
    for line in str::from_utf8(&output.stdout).unwrap().lines() {
        let record: Value = serde_json::from_str(line).unwrap();
        if record["target"]["kind"][0] != "bin" {
            continue;
        }
        let outcome = outcomes.entry(record["target"]["name"].as_str().unwrap().to_owned()).or_default();
        outcome.passed |= record["reason"] == "compiler-artifact";
        let text = record["message"]["rendered"].as_str().map(str::to_owned);
        match record["message"]["level"].as_str() {
            Some("error") => outcome.errors.extend(text),
            Some("warning") => outcome.warnings.extend(text),
            _ => {}
        }
    }
    assert!(!outcomes.is_empty(), "cargo checked nothing:\n{}", String::from_utf8_lossy(&output.stderr));
    outcomes
}

/// The first block of Rust under a heading of a code's page.
fn program(code: Code, heading: &str) -> &'static str {
    let block = code.explanation().split_once(&format!("### {heading}")).and_then(|(_, section)| {
        let (_, rest) = section.split_once("```rust")?;
        Some(rest.split_once("```")?.0)
    });
    block.unwrap_or_else(|| panic!("the page of {code} needs a block of Rust under `### {heading}`"))
}

fn codes_in(text: &str) -> impl Iterator<Item = &str> {
    let candidates = text.match_indices("AMP").filter_map(|(start, _)| text.get(start..start + "AMP0000".len()));
    candidates.filter(|name| name[3..].bytes().all(|byte| byte.is_ascii_digit()))
}
