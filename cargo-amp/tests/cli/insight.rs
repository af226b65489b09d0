use std::fs;

use serde_json::{Value, json};

use crate::scratch::{files, repository};
use crate::{Outcome, amp};

fn closures(path: &str) -> Vec<Value> {
    let outcome = amp(&["insight", path, "--message-format", "json"]);
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    outcome.records("closure")
}

fn insight(source: impl AsRef<[u8]>) -> Outcome {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, source).unwrap();
    amp(&["insight", file.path().to_str().unwrap()])
}

/// A closure in the notation of `inputs/captures.rs`.
fn summary(closure: &Value) -> String {
    let texts =
        |list: &Value| Vec::from_iter(list.as_array().unwrap().iter().map(|each| each.as_str().unwrap().to_owned()));
    let fields = closure["fields"].as_array().unwrap().iter().map(|field| {
        let ways = texts(&field["by"]).into_iter().map(|by| {
            let prefix = match &*by {
                "reference" => "&",
                "mutable-reference" => "&mut ",
                _ => "",
            };
            format!("{prefix}{}", field["place"].as_str().unwrap())
        });
        format!(", {}", ways.collect::<Vec<_>>().join("|"))
    });
    texts(&closure["kind"]).join("|") + &fields.collect::<String>()
}

#[test]
fn captures_follow_rustc() {
    let found = closures("tests/cli/inputs/captures.rs");
    let mut mismatches = String::new();
    for (index, line) in include_str!("inputs/captures.rs").lines().enumerate() {
        let said: Vec<_> = found.iter().filter(|closure| closure["line"] == index + 1).map(summary).collect();
        if said.join("; ") != line.split_once(" //= ").unwrap_or_default().1 {
            mismatches += &format!("{line}\n    got {said:?}\n");
        }
    }
    assert!(mismatches.is_empty(), "{mismatches}");
}

#[test]
fn whatever_is_left_open_has_a_note() {
    for closure in closures("tests/cli/inputs/captures.rs") {
        assert_eq!(summary(&closure).contains('|'), closure["notes"] != json!([]), "{closure}");
    }
}

#[test]
fn each_restriction_is_shown_with_its_origin() {
    let text = amp(&["insight", "tests/cli/inputs/restrictions.rs"]).stdout;
    assert!(text.lines().eq(include_str!("inputs/restrictions.txt").lines()), "{text}");
}

#[test]
fn json_has_the_same_facts() {
    let functor = &closures("tests/cli/inputs/restrictions.rs")[0];
    assert_eq!(functor["generics"], json!(["T: Copy"]));
    assert_eq!(functor["fields"][0], json!({ "name": "ambient", "place": "ambient", "type": "Foo", "by": ["value"] }));
    assert_eq!(functor["parameters"], json!([{ "pattern": "y", "type": "i32" }]));
    assert_eq!(
        functor["call"],
        json!({ "restriction": ["amp"], "origin": "inherited", "from": "`fn foo`", "line": 13 })
    );
    assert_eq!(functor["clone"]["runs"][0]["function"], "Foo::clone");
    assert_eq!(functor["clone"]["runs"][0]["restriction"], json!(["cpu"]));
}

#[test]
fn reads_real_code() {
    let sources = ["examples", "tests/kernels", "amp-compiler/src"].map(|folder| files(&repository().join(folder)));
    let rust = sources.concat().into_iter().filter(|path| path.extension() == Some("rs".as_ref()));
    let count: usize = rust.map(|path| closures(path.to_str().unwrap()).len()).sum();
    assert!(count > 300, "{count}");
}

#[test]
fn bad_input_is_a_clear_error() {
    amp(&["insight", "missing.rs"]).assert_fails_with("can't read missing.rs");
    amp(&["insight", "src"]).assert_fails_with("can't read src");
    insight([0xff, 0xfe]).assert_fails_with("UTF-8");
    insight("fn f() {\n    let = 1;\n}").assert_fails_with(":2:9: expected");
    insight("fn f() {\n    (\n").assert_fails_with(":2:5: ");
    assert!(insight("").stderr.contains("has no closures"));
}

#[test]
fn deep_code_is_read_or_refused() {
    let shapes = [("(", ")", 90), ("{", "}", 90), ("!", "", 5900), ("x + ", "", 2900), ("return ", "", 5900)];
    for (before, after, deepest) in shapes {
        let program = |depth| format!("fn f(x: i32) {{ || {}x{}; }}", before.repeat(depth), after.repeat(depth));
        assert!(insight(program(deepest)).stdout.contains("`x`, by reference"), "{before}");
        insight(program(100_000)).assert_fails_with("AMP0012");
    }
}
