//! A few fixed seeds, in each form, edition and profile.

use std::io::Write;

use amp_fuzz::{Campaign, FORMS, Forms, Summary};

fn agreed(programs: u64, forms: Forms) -> Summary {
    if amp_fuzz::devices().is_none() {
        assert!(std::env::var_os("AMP_REQUIRE_WGPU").is_none(), "there is no usable wgpu adapter");
        // Past the test runner's capture, so that a passing run shows it.
        let _ = writeln!(std::io::stderr(), "\nNOTE: the fuzzer did NOT test wgpu: there is no usable adapter.");
    }
    let summary = Campaign { programs, forms, shrink: 1, ..Campaign::default() }.run();
    assert!(summary.findings.is_empty(), "{summary}");
    summary
}

#[test]
fn generated_programs_agree_with_rustc() {
    let summary = agreed(160, Forms::default());
    for form in FORMS {
        let compares_answers = summary.counts.get(form.name).is_some_and(|counts| 4 * counts.returned > counts.runs);
        assert!(compares_answers, "few answers of the form `{}` are compared:\n{summary}", form.name);
    }
}

/// Their usual share is too small to reach each pass.
#[test]
fn large_launches_agree_with_rustc() {
    agreed(16, Forms::named("large").unwrap());
}

/// It takes about this many for one name to meet one kind of fault.
#[test]
fn hostile_fields_hide_no_fault() {
    agreed(40, Forms::named("holders").unwrap());
}
