//! Keeps the catalogue, the compiler's messages and `docs/errors.md` in agreement.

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

| When | What | Comes as |
|---|---|---|
| `cargo check` | a broken restriction, or Rust that no device has | a compile error with one of the codes below |
| A kernel's first launch | the few such mistakes that need the whole kernel, and the [language's limits](language.md#limits) | `Compile`, on every accelerator |
| Any launch, array or copy | extents that don't match, or a bad index in a host call such as `get` | `InvalidInput` |
| | an [adapter's limits](accelerators.md#limits) | `Unsupported`, `OutOfMemory` |
| | no such accelerator; a [lost device](accelerators.md#a-lost-device); a dump that can't be written; a bug of ours | `Unavailable`; `DeviceLost`; `Io`; `Internal` |
| While a kernel runs | a [fault](language.md#semantics), which is what would panic in Rust, or a [data race](debugging.md#data-races) that is found | `Fault`, from the launch or the next read |

All but the first are an `amp::Error`, and the last column has its `kind()`, an `amp::ErrorKind`. A fault also has `file()`, `line()`
and `thread()`, and reads as `src/main.rs:6: index out of bounds: the len is 4 but the index is 4 (in thread 3)`.

Each compile error has a code in its message. `cargo amp explain AMP0007` prints a code's section of this page.
A few errors come in rustc's own words, and [`cargo amp check`](cargo-amp.md#check) restates them with a code.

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
    let path = repository().join("docs/errors.md");
    if std::env::var_os("AMP_UPDATE_DOCS").is_some() {
        fs::write(&path, &expected).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap().lines().eq(expected.lines());
    assert!(is_current, "docs/errors.md is stale: run this test with AMP_UPDATE_DOCS=1");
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
