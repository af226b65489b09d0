use std::sync::LazyLock;

use serde_json::Value;

use crate::scratch::Package;
use crate::{Outcome, PROGRAM};

const PRELUDE: &str = "#![allow(dead_code)] use amp::prelude::*; fn main() {} #[restrict(amp)] struct P { x: f32 }";

/// Each is one binary, after the prelude's line.
const PROGRAMS: [(&str, &str); 13] = [
    (
        "host",
        "impl P { fn new() -> P { P { x: 1.0 } } }
trait Plain { fn one() -> f32; fn get(&self) -> f32; }
impl Plain for P { fn one() -> f32 { 1.0 } fn get(&self) -> f32 { self.x } }
#[restrict(amp)] fn a() -> f32 { P::new().x }
#[restrict(amp)] fn b<T: Plain>(t: &T) -> f32 { t.get() }
#[restrict(amp)] fn c() -> f32 { <P as Plain>::one() }
#[restrict(amp)] fn d(p: &P) -> f32 { Plain::get(p) }
#[restrict(amp)] fn e(p: &P) -> f32 { p.get() }",
    ),
    (
        "cycles",
        "mod far;
#[restrict(amp)] fn first(n: u32) -> u32 { second(n) }
#[restrict(amp)] fn second(n: u32) -> u32 { far::third(n) }
#[restrict(amp)] fn bystander(n: u32) -> u32 { first(n) }
#[restrict(amp)] impl P { fn half(&self) -> f32 { whole(self) } }
#[restrict(amp)] fn whole(é: &P) -> f32 { é.half() }",
    ),
    (
        "renamed",
        "use self::{ping as tick, pong as tock};
#[restrict(amp)] fn ping() -> u32 { tock() }
#[restrict(amp)] fn pong() -> u32 { tick() }",
    ),
    (
        "impls",
        "#[restrict(cpu, amp)] trait Marked { fn get(&self) -> f32; }
impl Marked for P { fn get(&self) -> f32 { self.x } }
#[restrict(cpu, amp)] impl Marked for f32 {}",
    ),
    (
        "typos",
        "#[restrict(cpu, amp)] impl P { fn new() -> P { P { x: 1.0 } } fn get(&self) -> f32 { self.x } }
fn kernel() { let _ = amp!(|| P::neww().x + P::new().gett()); }",
    ),
    (
        "plain",
        "fn endless(n: u32) -> impl Sized { if n == 0 { panic!() } (endless(n - 1),) }
macro_rules! wrong { () => { let _: u32 = 1.0f32; }; }
fn twice() { wrong!(); wrong!(); }",
    ),
    (
        "hidden",
        "#[restrict(cpu, amp)] impl P { fn get(&self) -> f32 { self.x } }
trait Other: Sized { fn get(self) -> f32 { 0.0 } } impl Other for P {}
#[restrict(amp)] fn f(p: P) -> f32 { p.get() }",
    ),
    ("alone", "impl P { fn make() -> f32 { 1.0 } }\n#[restrict(amp)] fn f() -> f32 { P::make() }"),
    (
        "bounds",
        "trait Plain { fn sqrt(self) -> Self; }
#[restrict(amp)] fn a<T: Plain>(x: T) -> T { x.sqrt() }
#[restrict(amp)] fn b<T: Copy>(x: T) -> T { x.sqrt() }
#[restrict(amp)] fn c<T: std::borrow::Borrow<u32>>(x: T) -> u32 { *x.borrow() }
impl P { fn from_bits(x: u32) -> P { P { x: x as f32 } } }
#[restrict(amp)] fn d() -> P { P::from_bits(1) }",
    ),
    (
        "order",
        "#[restrict(amp)] fn a(x: &[f32]) -> f32 { *x.iter().max().unwrap() }
#[restrict(amp)] #[derive(PartialEq, Eq, PartialOrd)] struct Q(u32);
impl Ord for Q { fn cmp(&self, other: &Q) -> std::cmp::Ordering { self.0.cmp(&other.0) } }
#[restrict(amp)] fn b(x: &[Q]) -> u32 { x.iter().max().unwrap().0 }",
    ),
    (
        "conversions",
        "impl From<f32> for P { fn from(x: f32) -> P { P { x } } }
#[restrict(amp)] fn a(x: f32) -> P { P::from(x) }
#[restrict(amp)] fn b(x: f32) -> P { x.into() }
#[restrict(amp)] fn c(x: u8) -> P { P::from(x) }
#[restrict(amp)] struct Q; #[restrict(amp)] fn d(x: u8) -> Q { Q::from(x) }",
    ),
    ("warns", "fn f() { let _ = amp!(|| { let unused = 1; }); }"),
    ("passes", "#[restrict(amp)] fn f(p: P) -> f32 { p.x }"),
];

static PACKAGE: LazyLock<Package> = LazyLock::new(|| {
    let package = Package::new("check");
    for (name, program) in PROGRAMS {
        package.write(&format!("src/bin/{name}/main.rs"), &format!("{PRELUDE}\n{program}"));
    }
    package.write("src/bin/cycles/far.rs", "#[amp::restrict(amp)] pub fn third(n: u32) -> u32 { crate::first(n) }");
    package
});

static EVERYTHING: LazyLock<Outcome> = LazyLock::new(|| check(&["--bins", "--message-format", "json", "--keep-going"]));

fn check(options: &[&str]) -> Outcome {
    Outcome::of(&mut PACKAGE.command(PROGRAM), &[&["check"], options].concat())
}

/// One binary's errors, in order of place.
fn errors(binary: &str) -> Vec<Value> {
    let records =
        EVERYTHING.records("compiler-message").into_iter().filter(|record| record["target"]["name"] == binary);
    let mut errors: Vec<_> =
        records.map(|record| record["message"].clone()).filter(|each| each["level"] == "error").collect();
    errors.sort_by_key(|error| primary(error)["byte_start"].as_u64());
    errors
}

fn primary(error: &Value) -> &Value {
    error["spans"].as_array().unwrap().iter().find(|span| span["is_primary"] == true).unwrap()
}

/// Each error's line and message.
fn messages(binary: &str) -> Vec<String> {
    let message = |error: &Value| format!("{}: {}", primary(error)["line_start"], error["message"].as_str().unwrap());
    errors(binary).iter().map(message).collect()
}

#[track_caller]
fn assert_starts(messages: Vec<String>, expected: &[&str]) {
    let agree =
        messages.len() == expected.len() && messages.iter().zip(expected).all(|(all, start)| all.starts_with(start));
    assert!(agree, "{messages:#?}");
}

#[test]
fn a_host_function_gets_a_code() {
    let expected = [
        "5: AMP0002: amp code can't call `new` of `P`",
        "6: AMP0002: amp code can't call `get` of `&T`",
        "7: AMP0002: amp code can't call `one` of `Plain`",
        "8: AMP0002: amp code can't call `get` of `Plain`",
        "9: AMP0002: ",
    ];
    assert_starts(messages("host"), &expected);
}

#[test]
fn an_error_with_our_code_and_one_of_rustcs_is_no_echo_of_itself() {
    assert_starts(messages("alone"), &["3: AMP0002: amp code can't call `make` of `P`"]);
}

#[test]
fn a_failed_bound_of_the_librarys_gets_a_code() {
    let expected = [
        "3: AMP0002: amp code can't call `sqrt` of `T`",
        "4: no method named `sqrt`",
        "5: AMP0002: amp code can't call `borrow` of `T`",
        "7: AMP0002: amp code can't call `from_bits` of `P`",
    ];
    assert_starts(messages("bounds"), &expected);
}

#[test]
fn a_missing_impl_is_one_error() {
    assert_starts(messages("order"), &["2: the trait bound `f32: Ord`", "5: AMP0002: the `Ord` of `&Q`"]);
}

#[test]
fn a_conversion_is_blamed_on_a_restriction_only_if_the_host_has_it() {
    let expected = [
        "3: AMP0002: the conversion from `f32` to `P`",
        "4: AMP0002: the conversion from `f32` to `P`",
        "5: the trait bound `P: From<u8>`",
        "6: mismatched types",
    ];
    assert_starts(messages("conversions"), &expected);
}

#[test]
fn a_hidden_method_gets_a_code() {
    assert_starts(messages("hidden"), &["4: AMP0010: an unmarked method hides the marked one"]);
    assert_eq!(errors("hidden")[0]["spans"][1]["line_start"], 3);
}

#[test]
fn a_cycle_is_one_error_that_shows_each_call() {
    let expected = [
        "1: AMP0007: amp code can't recurse: `third` -> `first` -> `second` -> `third`",
        "6: AMP0007: amp code can't recurse: `P::half` -> `whole` -> `P::half`",
    ];
    assert_starts(messages("cycles"), &expected);
    let calls = errors("cycles").into_iter().flat_map(|error| error["spans"].as_array().unwrap().clone()).map(|span| {
        let bytes = span["byte_start"].as_u64().unwrap() as usize..span["byte_end"].as_u64().unwrap() as usize;
        PACKAGE.read(span["file_name"].as_str().unwrap())[bytes].to_owned()
    });
    assert_eq!(calls.collect::<Vec<_>>(), ["first", "second", "third", "whole", "half"]);
}

#[test]
fn a_cycle_that_names_do_not_show_still_gets_the_code() {
    assert_starts(messages("renamed"), &["3: AMP0007: ", "4: AMP0007: "]);
}

#[test]
fn an_impl_is_blamed_only_for_what_the_user_can_write() {
    let expected = ["3: AMP0011: this impl is not marked", "4: not all trait items implemented, missing: `get`"];
    assert_starts(messages("impls"), &expected);
}

#[test]
fn a_misspelling_is_not_blamed_on_a_restriction() {
    assert_starts(messages("typos"), &["3: no function or associated item named `neww`", "3: no method named `gett`"]);
    let text = errors("typos")[1]["rendered"].to_string();
    assert!(text.contains("a method `get` with a similar name") && !text.contains("is available"), "{text}");
}

#[test]
fn other_errors_are_left_as_they_are() {
    assert_starts(messages("plain"), &["2: cannot resolve opaque type", "3: mismatched types", "3: mismatched types"]);
}

#[test]
fn no_error_shows_a_generated_name() {
    for error in PROGRAMS.iter().flat_map(|(name, _)| errors(name)) {
        let text = error["rendered"].as_str().unwrap();
        let names = ["restrict_amp", "RestrictAmp", "support::", "_amp_", "_mkr_", "Mirror", "InAmpCode", "ThisHint"];
        assert!(!names.iter().any(|name| text.contains(name)), "{text}");
    }
}

#[test]
fn json_keeps_cargos_other_records() {
    assert_eq!(EVERYTHING.status, Some(101));
    assert_eq!(EVERYTHING.records("build-finished")[0]["success"], false);
    assert!(EVERYTHING.records("compiler-artifact").iter().any(|record| record["target"]["name"] == "passes"));
}

#[test]
fn text_reads_as_rustcs_does() {
    let outcome = check(&["--quiet", "--bin", "cycles"]);
    let expected = "\
error: AMP0007: amp code can't recurse: `P::half` -> `whole` -> `P::half`
 --> src/bin/cycles/main.rs:6:51
  |
6 | #[restrict(amp)] impl P { fn half(&self) -> f32 { whole(self) } }
  |                                                   ^^^^^ `P::half` calls `whole`
7 | #[restrict(amp)] fn whole(é: &P) -> f32 { é.half() }
  |                                             ---- `whole` calls `P::half`
";
    assert!(outcome.stderr.replace('\\', "/").contains(expected), "{}", outcome.stderr);
    assert!(outcome.stderr.ends_with("error: could not compile `check` (bin \"cycles\")\n"), "{}", outcome.stderr);
    assert_eq!((outcome.status, &*outcome.stdout), (Some(101), ""));
}

#[test]
fn warnings_show_once_and_pass() {
    let outcome = check(&["--bin", "warns", "--color", "always"]);
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    assert_eq!(outcome.stderr.matches("unused variable").count(), 1, "{}", outcome.stderr);
    assert!(outcome.stderr.contains('\u{1b}'));
}

#[test]
fn cargos_own_complaints_come_through() {
    check(&["--bin", "absent"]).assert_fails_with("no bin target named `absent`");
    check(&["--no-such-option"]).assert_fails_with("unexpected argument '--no-such-option'");
    Outcome::of(PACKAGE.command(PROGRAM).env("CARGO", "no-such-cargo"), &["check"])
        .assert_fails_with("can't run cargo");
}
