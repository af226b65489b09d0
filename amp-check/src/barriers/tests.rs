/// The code and the token of each misuse in a kernel's body.
fn found(body: &str) -> String {
    let closure: syn::ExprClosure = syn::parse_str(&format!("|t| {{ {body} }}")).unwrap();
    let mut errors = crate::Errors::default();
    let misuses = crate::check_closure(&closure, &mut errors).unwrap().analysis.barrier_misuses;
    errors.finish().unwrap();
    misuses.iter().map(|misuse| format!("{} {}", misuse.code, misuse.token)).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_barrier_that_depends_on_the_index_is_a_misuse() {
    for body in [
        "if t.local < 8 { t.barrier(); }",
        "if t.global[0] % 2 == 0 {} else if flag { t.barrier(); }",
        "let [y, x] = t.local; let (n, k) = (3, y + x); if k.min(n) == 0 { t.barrier(); }",
        "let TiledIndex { local, .. } = t; if local == 0 { t.barrier(); }",
        "if x[t].mass > 0.0 { t.barrier(); }",
        "if !x.extent().contains(t) { return; } t.barrier();",
        "let Some(_) = t.local.checked_sub(1) else { return }; t.barrier();",
        "match t.flat_local() { 0 => {} _ => t.barrier() }",
        "match n { 0 if t.local > 1 => {} _ => t.barrier() }",
        "for _ in (t.local..n).step_by(64) { t.barrier(); }",
        "let mut k = t.local; while k < n { t.barrier(); k += 64; }",
        "for k in 0..n { t.barrier(); if k == t.local { break; } }",
        "for k in 0..n { if k == t.local { continue; } t.barrier(); }",
        "'rows: loop { t.barrier(); for k in 0..n { if k == t.local { break 'rows; } } }",
        "let wait = || if t.local == 0 { t.barrier() };",
    ] {
        assert_eq!(found(body), "AMP0017 barrier", "in `{body}`");
    }
    assert_eq!(found("t.local < 4 && t.reduce(true, both);"), "AMP0017 reduce");
    assert_eq!(found("if t.local < 4 { let s = t.tile_static::<u32>(); }"), "AMP0017 tile_static");
    assert_eq!(found("let w = t.subgroup::<4>(); if w.lane() == 0 { w.shuffle(1, 0); }"), "AMP0017 shuffle");
}

#[test]
fn a_reference_that_is_used_after_a_wait_is_a_misuse() {
    for body in [
        "let r = &mut s[t.local]; t.barrier(); *r = 1;",
        "let r = &*s; if flag { t.barrier(); } x[t] = r[0]; s[0] = 1;",
        "let r: &mut [u32] = &mut s; for _ in 0..2 { r[0] += 1; t.barrier(); }",
        "let all = &mut *s; all[0] = 1; let r = &mut all[1]; *r = t.reduce(1, add);",
    ] {
        assert_eq!(found(&format!("let mut s = t.tile_static(); {body}")), "AMP0018 r", "in `{body}`");
    }
}

#[test]
fn what_may_be_right_is_no_misuse() {
    for body in [
        "if t.tile == 0 && t.origin < n { t.barrier(); }",
        "if t.local == 0 { x[t] = 1; } t.barrier(); if t.local > 0 { return; } x[t] = 2;",
        "if t.reduce(t.local, add) > 9 { t.barrier(); }",
        "let pair = (t.local, n); if pair.1 > 0 { t.barrier(); }",
        "let row = x[t]; for _ in 0..row.len() { t.barrier(); }",
        "let k = t.local; let k = n; if k > 0 { t.barrier(); }",
        "let mut k = t.local; k = t.broadcast(k, 0); if k > 0 { t.barrier(); }",
        "let mut k = t.local; agree(t, &mut k); if k > 0 { t.barrier(); }",
        "let mut k = x[t]; k.agree(t); if k > 0 { t.barrier(); }",
        "let mut k = t.local; (k, _) = (0, 1); if k > 0 { t.barrier(); }",
        "for k in 0..n { if k == t.local { break; } } t.barrier();",
        "for k in 0..n { t.barrier(); if k == t.local { continue; } x[t] += 1; }",
        "for k in 0..t.local { if k == n { break; } } t.barrier();",
        "'work: { if t.local > 0 { break 'work; } x[t] = 1; } t.barrier();",
        "if flag { if t.local > 0 { return; } } else { t.barrier(); }",
        "let work = || { if t.local > 0 { return; } }; work(); t.barrier();",
        "if t.local > 0 { panic!() } t.barrier();",
        "if t.local > 0 { (0..n).reduce(add); }",
        "let mut s = t.tile_static(); let handle = &mut s; t.barrier(); handle[0] = 1;",
        "let counts = t.tile_static(); let own = &counts[0]; t.barrier(); own.load();",
        "let mut s = t.tile_static(); loop { let r = &mut s[0]; *r = 1; t.barrier(); }",
        "let mut s = t.tile_static(); let r = &mut s[0]; if flag { t.barrier(); return; } *r = 1;",
        "let mut s = t.tile_static(); let mut r = &mut s[0]; t.barrier(); r = &mut s[1]; *r = 1;",
    ] {
        assert_eq!(found(body), "", "in `{body}`");
    }
}
