//! What rustc says about each mistake. `TRYBUILD=overwrite cargo test --test ui` records the messages anew.

// With no passing case among them, trybuild checks all the files in one run of cargo.
#[test]
fn each_mistake_has_its_message() {
    trybuild::TestCases::new().compile_fail("tests/ui/*/*.rs");
}
