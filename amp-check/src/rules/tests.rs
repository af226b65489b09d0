//! Long code is refused only where it is also deep.

fn refusal(source: &str) -> Option<String> {
    super::check_nesting(source.parse().unwrap()).err().map(|error| error.to_string())
}

#[test]
fn a_chain_too_long_to_parse_is_refused() {
    for link in ["x + ", "x.abs().", "if a { b } else ", "{ x } + "] {
        assert!(refusal(&format!("{}x", link.repeat(10_000))).unwrap().starts_with("AMP0012"), "{link}");
        assert_eq!(refusal(&format!("{}x", link.repeat(400))), None, "{link}");
    }
}

#[test]
fn a_long_list_is_not_a_chain() {
    for item in ["x += 1; ", "x + 1, ", "if a { b } ", "{ b } ", "fn f() {} ", "#[inline] fn f() {} "] {
        assert_eq!(refusal(&item.repeat(10_000)), None, "{item}");
    }
}
