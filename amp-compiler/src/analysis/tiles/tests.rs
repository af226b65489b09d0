use super::*;
use crate::ir::parse::parse;

fn checked(body: &str) -> Result<HashSet<usize>, String> {
    let head = "kernel rank 1 tile 64 1 1 \n shared @s 64 read written: bool \n word #c: bool \n var $r: usize";
    let module = parse(&format!("{head} \n var $since: opaque.point \n fn kernel() {{ \n {body} \n }}"));
    check(&module, &Loans::default()).map_err(|error| error.to_string())
}

#[test]
fn a_check_is_uniform_if_its_condition_and_its_control_are() {
    let body = "
        %own: bool = lt local.0, 8usize
        check 0 #c ()
        check 1 %own ()
        if %own {
            check 2 #c ()
        }";
    assert_eq!(checked(body), Ok([0].into()));
}

#[test]
fn tile_memory_decides_a_barrier_only_while_nothing_writes_it() {
    let write = "store @s[local.0, 0usize], true";
    let kernel = |before: &str, after: &str| {
        checked(&format!("{before} \n %0: bool = load @s[0usize, 0usize] \n {after} \n if %0 {{ \n barrier \n }}"))
    };
    assert!(kernel(&format!("{write} \n barrier"), &format!("barrier \n {write}")).is_ok());
    assert!(kernel(write, "").unwrap_err().contains("AMP0017"));
    assert!(kernel("", write).unwrap_err().contains("AMP0017"));
}

#[test]
fn a_reference_may_not_wait_in_a_variable_for_the_next_trip() {
    let take = "%new: usize = element @s local.0, 0usize \n store $r, %new";
    let write = "%old: usize = load $r \n store @s[%old, 0usize], true";
    let kernel = |steps: [&str; 3]| checked(&format!("loop '0 {{ \n {} \n }}", steps.join("\n")));
    assert!(kernel([take, write, "barrier"]).is_ok());
    assert!(kernel([write, "barrier", take]).is_ok());
    assert!(kernel([write, take, "barrier"]).unwrap_err().contains("AMP0018"));
}

/// Checks a kernel that writes its tile memory, and then runs these lines.
fn after_a_write(lines: &[&str]) -> Result<HashSet<usize>, String> {
    checked(&format!("store @s[local.0, 0usize], true \n {}", lines.join("\n")))
}

#[test]
fn a_borrow_may_not_date_from_before_a_barrier() {
    let point = "%0: opaque.point = program_point";
    let borrow = "%1: opaque.point = borrowed_since @s %0";
    assert!(after_a_write(&["barrier", point, borrow, "barrier"]).is_ok());
    assert!(after_a_write(&[point, "barrier", borrow]).unwrap_err().starts_with("test.rs:1: AMP0018: this may be"));
}

#[test]
fn a_point_keeps_its_age_through_variables_and_later_points() {
    let keep = "%0: opaque.point = program_point \n store $since, %0";
    let borrow = "%1: opaque.point = load $since \n %2: opaque.point = program_point %1 \n %3: opaque.point = borrowed_since @s %2";
    assert!(after_a_write(&[keep, "barrier", borrow]).unwrap_err().contains("AMP0018"));
    assert!(after_a_write(&[keep, "barrier", "store $since, opaque.point", borrow]).is_ok());
}
