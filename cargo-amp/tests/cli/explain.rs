use amp_check::catalogue::{ALL, RECURSION};

use crate::amp;

#[test]
fn prints_a_page_however_its_code_is_spelt() {
    let page = format!("AMP0007: {}\n\n{}\n", RECURSION.title(), RECURSION.explanation());
    for spelling in ["AMP0007", "amp0007", "AMP0007:", "7"] {
        assert_eq!(amp(&["explain", spelling]).stdout, page);
    }
    let records = amp(&["explain", "7", "--message-format=json"]).records("code");
    assert_eq!(records[0]["code"], "AMP0007");
    assert_eq!(records[0]["explanation"], RECURSION.explanation());
}

#[test]
fn lists_every_code() {
    let expected: String = ALL.iter().map(|code| format!("{code}: {}\n", code.title())).collect();
    assert_eq!(amp(&["explain"]).stdout, expected);
}

#[test]
fn refuses_an_unknown_code() {
    for name in ["AMP9999", "AMP", "", "é"] {
        amp(&["explain", name]).assert_fails_with("is not one of restrict-amp's error codes");
    }
    amp(&["explain", "E0599"]).assert_fails_with("rustc --explain E0599");
    assert_eq!(amp(&["--message-format", "json", "explain", "0"]).records("error").len(), 1);
}
