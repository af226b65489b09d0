//! A few fixed seeds, in each form, edition and profile.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use amp_fuzz::{Campaign, Counts, FORMS, Forms, Summary, run_folder};

fn agreed(programs: u64, forms: Forms) -> Summary {
    if amp_fuzz::devices().is_none() {
        assert!(std::env::var_os("AMP_REQUIRE_WGPU").is_none(), "there is no usable wgpu adapter");
        // Past the test runner's capture, so that a passing run shows it.
        let _ = writeln!(std::io::stderr(), "\nNOTE: the fuzzer did NOT test wgpu: there is no usable adapter.");
    }
    let summary = Campaign { programs, forms, shrink: 1, ..Campaign::default() }.run();
    assert!(summary.findings.is_empty(), "{summary}");
    // Fewer programs than this may well fault by chance.
    for (form, counts) in summary.counts.iter().filter(|(_, counts)| counts.programs >= 12) {
        assert!(4 * counts.returned > counts.runs, "few answers of the form `{form}` are compared:\n{summary}");
    }
    summary
}

#[test]
fn generated_programs_agree_with_rustc() {
    let summary = agreed(160, Forms::default());
    for form in FORMS.iter().filter(|form| form.share > 0) {
        let compares_answers = summary.counts.get(form.name).is_some_and(|counts| counts.returned > 0);
        assert!(compares_answers, "no answers of the form `{}` are compared:\n{summary}", form.name);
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

#[test]
fn races_are_reported_exactly() {
    let summary = agreed(16, Forms::named("races").unwrap());
    let Counts { runs, returned, .. } = summary.counts["races"];
    assert!((runs / 4..runs * 3 / 4).contains(&returned), "about half of the launches should race:\n{summary}");
}

#[test]
fn programs_compiled_ahead_are_judged_later() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ahead");
    _ = fs::remove_dir_all(&folder);
    let campaign = Campaign { seed: 1, programs: 1, ..Campaign::default() };
    assert_eq!(campaign.compile_into(&folder).unwrap().judged(), 0);
    assert!(campaign.compile_into(&folder).is_err(), "two campaigns must not mix");

    let outcome = |limit| {
        let summary = run_folder(&folder, 2, limit).unwrap();
        (summary.judged(), summary.unjudged, summary.findings.into_keys().collect::<String>())
    };
    assert_eq!(outcome(None), (1, 0, "".into()));
    assert_eq!(outcome(Some(Duration::ZERO)), (0, 1, "".into()));
    if cfg!(unix) {
        // Another test's child could inherit a file that this process wrote, and the system then refuses to run it.
        let replace = |script: &str| {
            let write = ["-c", r#"printf '#!/bin/sh\n%s\n' "$0" >from-1"#, script];
            assert!(std::process::Command::new("sh").args(write).current_dir(&folder).status().unwrap().success());
        };
        replace("echo start 0; exec sleep 100");
        assert_eq!(outcome(Some(Duration::from_millis(300))), (0, 1, "".into()));
        replace("echo start 0; exit 1");
        assert_eq!(outcome(None), (1, 0, "crash".into()));
        replace("exit 1");
        assert_eq!(outcome(None), (1, 0, "start error: the batch did not start".into()));
    }
}
