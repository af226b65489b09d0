//! Runs `amp-compare` as a user does. Its quick mode checks every side of every comparison.

use std::path::Path;
use std::process::{Command, Output};

use amp_compare::{Tolerance, page_with};
use serde_json::Value;

fn compare(args: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_amp-compare")).args(args).output().expect("the binary should start")
}

#[test]
fn every_side_gives_the_right_result() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("amp-compare");
    let output = compare(&["--quick", "--out", folder.to_str().unwrap()]);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let read = |file| std::fs::read_to_string(folder.join(file)).unwrap();
    let (markdown, chart) = (String::from_utf8(output.stdout).unwrap(), read("chart.svg"));
    let json: Value = serde_json::from_str(&read("results.json")).unwrap();
    assert_eq!(json["check_only"], true);
    assert!(markdown.contains("| saxpy | 20004 |") && chart.contains(">saxpy<"), "{markdown}");
    assert_eq!(read("results.md"), markdown);
    assert!(page_with("", &markdown).unwrap_err().to_string().contains("--quick"));
    if json["adapter"].is_null() {
        assert!(std::env::var_os("AMP_REQUIRE_WGPU").is_none(), "there is no wgpu adapter");
        return;
    }
    for name in [&json["adapter"]["name"], &json["adapter"]["driver"]].map(|name| name.as_str().unwrap()) {
        assert!(markdown.contains(name) && chart.contains(name), "{name} is not named");
    }
    let mean = |baseline| json["geometric_means"]["wgpu"][baseline].as_f64().unwrap();
    assert!(0.0 < mean("usual") && mean("usual") <= mean("expert"));
}

#[test]
fn publishing_replaces_one_machine() {
    let publish = |page: String, results| page_with(&page, results).unwrap();
    let page = ["## A\n\nold\n", "## B\n\n### Table\n", "## A\n\nnew\n"].into_iter().fold(String::new(), publish);
    assert!(page.ends_with(".\n\n## A\n\nnew\n\n## B\n\n### Table\n"), "{page}");
    assert!(page_with(&page, "{}").is_err());
    assert!(page_with("# Another page\n", "## A\n").is_err());
}

#[test]
fn names_choose_comparisons() {
    assert_eq!(compare(&["--list", "saxpy/cpu", "first_launch"]).stdout, b"first_launch/cpu\nsaxpy/cpu\n");
    let output = compare(&["saxp"]);
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("no comparison here is named `saxp`"));
}

#[test]
fn a_wrong_result_is_refused() {
    let expected = [1.0f32, 100.0].map(f32::to_bits);
    for tolerance in [Tolerance::Exact, Tolerance::Relative(1e-3), Tolerance::OfLargest(1e-3), Tolerance::Outliers(0.1)]
    {
        assert_eq!(tolerance.check(&expected, &expected), Ok(()));
        assert!(tolerance.check(&expected[..1], &expected).is_err());
        for wrong in [101.0, f32::NAN] {
            let error = tolerance.check(&[1.0, wrong].map(f32::to_bits), &expected).unwrap_err();
            assert!(error.starts_with("word 1 "), "{error}");
        }
    }
}
