//! A few fixed seeds, in each edition and profile.

use std::io::Write;

use amp_fuzz::Campaign;

#[test]
fn generated_programs_agree_with_rustc() {
    if amp_fuzz::runner::devices().is_none() {
        assert!(std::env::var_os("AMP_REQUIRE_WGPU").is_none(), "there is no usable wgpu adapter");
        // Past the test runner's capture, so that a passing run shows it.
        let _ = writeln!(std::io::stderr(), "\nNOTE: the fuzzer did NOT run: there is no usable wgpu adapter.");
        return;
    }
    let summary = Campaign { programs: 40, shrink: 1, ..Campaign::default() }.run();
    assert!(summary.findings.is_empty(), "{summary:?}");
    assert!(2 * summary.returned > summary.runs, "most runs fault, so few answers are compared: {summary:?}");
}
