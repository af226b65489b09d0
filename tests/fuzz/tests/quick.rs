//! A few fixed seeds, in each form, edition and profile.

use std::io::Write;

use amp_fuzz::{Campaign, FORMS};

#[test]
fn generated_programs_agree_with_rustc() {
    if amp_fuzz::devices().is_none() {
        assert!(std::env::var_os("AMP_REQUIRE_WGPU").is_none(), "there is no usable wgpu adapter");
        // Past the test runner's capture, so that a passing run shows it.
        let _ = writeln!(std::io::stderr(), "\nNOTE: the fuzzer did NOT test wgpu: there is no usable adapter.");
    }
    let summary = Campaign { programs: 160, shrink: 1, ..Campaign::default() }.run();
    assert!(summary.findings.is_empty(), "{summary}");
    for form in FORMS {
        let compares_answers = summary.counts.get(form.name).is_some_and(|counts| 3 * counts.returned > counts.runs);
        assert!(compares_answers, "few answers of the form `{}` are compared:\n{summary}", form.name);
    }
}
