use proc_macro2::TokenStream;

use super::{Answer, Answers, Code, Outcome, Route, expand, fingerprint};
use crate::Restriction;

fn outcome(source: &str, edition: u16, answers: &Answers) -> Outcome {
    expand(Code::Inheriting(Restriction::Dual, syn::parse_file(source).unwrap()), edition, answers)
}

fn spelling(tokens: TokenStream) -> String {
    tokens.to_string().replace(' ', "")
}

/// Checks what a body becomes after these definitions.
#[track_caller]
fn check_in(edition: u16, definitions: &str, body: &str, expected: &str) {
    let Outcome { code, errors, .. } =
        outcome(&format!("{definitions} fn f() {{ {body} }}"), edition, &Answers::default());
    errors.finish().unwrap();
    let expected = spelling(expected.parse().unwrap());
    assert_eq!(spelling(code).rsplit_once("fnf()").unwrap().1, format!("{{{expected}}}"));
}

#[track_caller]
fn check(definitions: &str, body: &str, expected: &str) {
    check_in(2024, definitions, body, expected);
}

fn refusal(source: &str) -> String {
    outcome(source, 2024, &Answers::default()).errors.finish().unwrap_err().to_string()
}

#[test]
fn a_fragment_keeps_its_precedence() {
    let square = "macro_rules! square { ($x:expr) => { $x * $x } }";
    check(square, "1 + square!(a + b)", "1 + ((a + b) * (a + b))");
    check(square, "square!(if a { b } else { c })", "(if a { b } else { c }) * if a { b } else { c }");
    check(
        "macro_rules! m { ($x:literal) => { match y { $x => $x.abs() } } }",
        "m!(-1)",
        "match y { -1 => (-1).abs() }",
    );
    check("macro_rules! m { ($p:pat) => { let x @ $p = y; } }", "m!(1 | 2);", "let x @ (1 | 2) = y;");
}

#[test]
fn the_first_rule_that_matches_is_taken() {
    let kind = "macro_rules! kind { (=>) => { 0 }; ($l:lifetime) => { 1 }; ($i:ident) => { 2 }; ($l:literal) => { 3 }; \
                ($t:tt) => { 4 }; (<$t:ty>) => { 5 }; ($e:expr) => { 6 }; ($($s:stmt);*) => { 7 } }";
    let calls = "[kind!(=>), kind!('a), kind!(fn), kind!(-1), kind!(..=), kind!(<A<B, C>>), kind!(|a, b| a), kind!(let a = 1; b)]";
    check(kind, calls, "[0, 1, 2, 3, 4, 5, 6, 7]");
}

#[test]
fn a_fragment_is_opaque_to_the_next_macro() {
    let both = "macro_rules! inner { (a) => { 0 }; ($i:ident) => { 1 }; ($l:literal) => { 2 }; ($t:ty) => { 3 }; ($e:expr) => { 4 } }
                macro_rules! outer { ($e:expr, $t:tt) => { (inner!($e), inner!($t)) } }";
    check(both, "[outer!(a, a), outer!(1, b)]", "[(4, 0), (2, 1)]");
}

#[test]
fn what_matches_depends_on_the_edition() {
    let kind =
        "macro_rules! kind { ($e:expr) => { 0 }; (_) => { 1 }; (@$p:pat) => { 2 }; (@$p:pat | $q:pat) => { 3 } }";
    for (edition, expected) in [(2018, "(1, 3)"), (2021, "(1, 2)"), (2024, "(0, 2)")] {
        check_in(edition, kind, "(kind!(_), kind!(@1 | 2))", expected);
    }
}

#[test]
fn repetitions_nest_and_may_be_empty() {
    let table = "macro_rules! table { ($k:tt: $([$($x:expr),* $(,)?])*) => { [$(0 $(+ $k * $x)*),*] } }";
    check(table, "table!(9: [1, 2,] [] [3])", "[0 + 9 * 1 + 9 * 2, 0, 0 + 9 * 3]");
    check(
        "macro_rules! m { ($v:vis $n:ident $(= $e:expr)?) => { $v const $n: u8 = 1 $(+ $e)?; } }",
        "m!(A); m!(pub B = 2);",
        "const A: u8 = 1; pub const B: u8 = 1 + 2;",
    );
}

#[test]
fn only_a_variable_that_is_in_the_way_is_renamed() {
    let twice = "macro_rules! twice { ($e:expr) => {{ let t = 2; t * $e }} }";
    check(twice, "twice!(u)", "{ let t = 2; t * u }");
    check(twice, "let t = 1; twice!(t + t_1)", "let t = 1; { let t_2 = 2; t_2 * (t + t_1) }");
    check("macro_rules! m { () => { g(1) } }", "let g = 1; m!() + g", "let g_1 = 1; (g(1)) + g_1");
    check(
        "macro_rules! m { ($e:expr) => { 'a: loop { $e } } }",
        "'a: loop { m!(break 'a) }",
        "'a: loop { 'a_1: loop { (break 'a) } }",
    );
    check(
        "macro_rules! m { ($e:expr) => {{ let S { x } = s; S { x, y: $e } }} }",
        "m!(x)",
        "{ let S { x: x_1 } = s; S { x: x_1, y: x } }",
    );
    check(
        r#"macro_rules! m { ($e:expr) => {{ let x = 1; print!("{x} {{x}} {}", $e) }} }"#,
        "m!(x)",
        r#"{ let x_1 = 1; print!("{x_1} {{x}} {}", x) }"#,
    );
}

#[test]
fn a_macro_sees_the_variables_before_its_definition() {
    let allow = "#[allow(unused_macros, unused_macro_rules)]";
    let body = "let x = 1; macro_rules! m { () => { x } } let x = 2; m!() + x";
    check("", body, &format!("let x = 1; {allow} macro_rules! m {{ () => {{ x }} }} let x_1 = 2; x + x_1"));
}

#[test]
fn a_macro_may_define_another() {
    let define = "macro_rules! define { ($name:ident $k:expr) => { macro_rules! $name { ($x:expr) => { $x * $k } } } } define!(triple 1 + 2);";
    check(define, "triple!(y)", "y * (1 + 2)");
}

#[test]
fn mistakes_and_endless_macros_are_refused() {
    assert!(refusal("macro_rules! m { (a) => {} } m!(b);").contains("no rule of `m!`"));
    assert!(refusal("macro_rules! m { ($($a:tt)*) => { $a } } m!(b);").contains("don't repeat"));
    assert!(refusal("macro_rules! m { () => { m!(); m!(); } } m!();").starts_with("AMP0012"));
    assert!(refusal("macro_rules! m { ($($a:tt)*) => { m!($($a)* $($a)*); } } m!(b);").starts_with("AMP0012"));
}

#[test]
fn conditions_are_asked_once_and_then_applied() {
    let source = "struct S(#[cfg(a)] u8, #[cfg(b)] u16); #[cfg_attr(a, inline, cfg(a))] fn f(#[cfg(b)] x: u8) { #[cfg(b)] x += 1; g(#[cfg(a)] 1, #[cfg(b)] 2); }";
    let asked = outcome(source, 2024, &Answers::default()).questions.conditions;
    assert_eq!(asked.iter().map(ToString::to_string).collect::<Vec<_>>(), ["a", "b"]);
    let answers = Answers { conditions: asked.into_iter().zip([true, false]).collect(), macros: Vec::new() };
    let code = spelling(outcome(source, 2024, &answers).code);
    assert!(code.starts_with("structS(u8,);#[inline]") && code.ends_with("fnf(){g(1,);}"), "{code}");
}

#[test]
fn an_outside_macro_is_asked_for_by_a_path_from_outside() {
    let source = "mod a { use dep::x as y; use super::z; fn f() { y!(); z!(); w!(); crate::v!(); vec![]; } #[test] fn g() { u!(); } }";
    let asked = outcome(source, 2024, &Answers::default()).questions.macros;
    let asked: Vec<_> = asked.iter().map(|(route, path)| (*route, spelling(quote::quote!(#path)))).collect();
    let expected = [
        (Route::Dependency, "::dep::x"),
        (Route::Path, "self::z"),
        (Route::TextualName, "w"),
        (Route::Root, "crate::v"),
    ];
    assert_eq!(asked, expected.map(|(route, path)| (route, path.to_string())));
}

/// What the call in `fn f` gives, with a `?` if rustc is to confirm it. A macro from outside gives the path that was asked for.
fn lookup(source: &str) -> String {
    let mut source = source.to_string();
    for n in 1..=2 {
        source = source.replace(&format!("K{n}"), &format!("macro_rules! k {{ () => {{ {n} }} }}"));
    }
    let asked = outcome(&source, 2024, &Answers::default()).questions.macros.into_iter().map(|(route, path)| {
        let rules = quote::quote!(() => { #path });
        (route, path, Answer::Rules { rules, edition: 2024, dependency: None })
    });
    let code = spelling(outcome(&source, 2024, &Answers { conditions: Vec::new(), macros: asked.collect() }).code);
    let value = code.rsplit_once("fnf(){").unwrap().1.split_once('}').unwrap().0;
    format!("{value}{}", if code.contains("@restrict_amp") { "?" } else { "" })
}

#[test]
fn a_lookup_that_depends_on_unseen_code_is_confirmed() {
    for (source, expected) in [
        ("mod m { use crate::two::*; mod inner { use super::*; fn f() { k!() } } }", "k?"),
        ("mod m { use super::super::*; fn f() { k!() } }", "k?"),
        ("mod m { use crate::lib::*; fn f() { util::k!() } }", "util::k?"),
        ("mod m { use crate::lib::*; pub use util::k; } fn f() { m::k!() }", "util::k?"),
        ("use dep::dep; fn f() { dep!() }", "dep::dep?"),
        ("mod m { fn f() { util::k!() } }", "::util::k"),
        ("mod dep { K1 pub use k; } mod m { use super::*; use ::dep::k; fn f() { k!() } }", "::dep::k"),
        ("mod m { K1 mod inner { use super::*; fn f() { k!() } } }", "1"),
        ("mod m { mod a { K1 pub use k; } use a::*; mod inner { use super::*; fn f() { k!() } } }", "1"),
        ("mod a { K1 pub use k; } use a::*; fn f() { k!() }", "1?"),
        ("mod m { #[macro_export] K1 fn f() { super::super::k!() } }", "1?"),
    ] {
        assert_eq!(lookup(source), expected, "{source}");
    }
}

#[test]
fn a_glob_brings_in_nothing_private() {
    for (first, call, expected) in [
        ("mod util { K1 pub use k; }", "util::k", "2"),
        ("mod a { K1 pub use k; } use a as util;", "util::k", "2"),
        ("mod a { K1 pub(super) use k; } pub use a::*;", "k", "2"),
        ("mod a { K1 pub use k; } pub use a::*; use super::q::k;", "k", "2"),
        ("mod a { K1 pub use k; } pub use a::*; use dep::k;", "k", "1?"),
        ("K1 pub(in crate::m::p) use k;", "k", "1?"),
    ] {
        let second = "pub mod util { K2 pub use k; } pub use util::k;";
        let source =
            format!("mod m {{ mod p {{ {first} }} mod q {{ {second} }} use {{p::*, q::*}}; fn f() {{ {call}!() }} }}");
        assert_eq!(lookup(&source), expected, "{first}");
    }
}

#[test]
fn a_fingerprint_has_brackets_and_semicolons() {
    let all = ["(a + 1) * 2", "a + 1 * 2", "(a + 1 * 2)", "[a + 1 * 2]", "a + 1 * 2;"];
    let numbers = std::collections::HashSet::from(all.map(|rules| fingerprint(rules.parse().unwrap())));
    assert_eq!(numbers.len(), all.len());
}

#[test]
fn what_an_unmarked_macro_is_given_keeps_its_spelling() {
    let rules = |given| {
        format!("mod other {{}} macro_rules! m {{ ($e:expr) => {{{{ let n = 1; other::u!({given}) + $e }}}} }}")
    };
    // A function with a specifier of its own does not go back to its source.
    let marked = |given| rules(given) + "#[restrict(cpu, amp)]";
    for given in [r#""{n}""#, "n", "n: 1", r#"format!("{}", "{n}")"#] {
        let expected = format!("let n_1 = 5; {{ let n = 1; other::u!({given}) + n_1 }}");
        check(&marked(given), "let n = 5; m!(n)", &expected);
    }
    check(&marked(r#"format!("{n}")"#), "m!(n)", r#"{ let n_1 = 1; other::u!(format!("{n_1}")) + n }"#);
    assert!(refusal(&(marked(r#""{n}""#) + "fn f() { m!(n) }")).contains("has a namesake"));
    outcome(&(rules(r#""{n}""#) + "fn f() { m!(n) }"), 2024, &Answers::default()).errors.finish().unwrap();
}
