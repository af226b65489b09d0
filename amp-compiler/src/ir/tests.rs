//! The text form, and the validator.

use super::parse::{parse, parse_unchecked};
use super::validate::validate;

const EVERYTHING: &str = "\
kernel rank 2 tile 4 2 1 fast_math
buffer @x read: [f32; 2]
buffer @counts read written: u32
shared @tile 8 zeroed read written: f32
var $total: f32
result $0: opaque.texture
word #n: usize
var $table: [[i8; 2]; 3]
fn add(%a: f32, %image: opaque.texture) $total {
    store $total, %a
    return %image
}
fn sample(%image.1: opaque.texture) {
    %same: opaque.texture = call add(-1.5f32, %image.1) $total
    store $0, %same
}
fn kernel() {
    declare @tile 8usize
    %0: usize = element @x thread.1, thread.0, 0usize, #n
    %a.1: f32 = load @x[%0, 4usize]
    %1: u16 = load words[6usize]
    %2: [i8; 2] = splat -3i8
    store $table[local.0], %2
    %3: i8 = extract.1 %2
    %4: bool = fits.add %3, 1i8
    check 0 %4 (%3, %1)
    for '0 %k: usize in flat_local ..= tile.0 {
        block '1 {
            if has_subgroups.4 {
                %5: f32 = shuffle 4 %a.1, %k
                break '1
            } else {
                barrier arrays
                continue '0
            }
            unreachable
        }
    }
    loop '2 {
        %old: u32 = atomic.compare_exchange @counts[0usize, 0usize] (0u32, 1u32)
        %6: f32 = approximate.exp2 %a.1
        print 0 (%old, %6)
        break '2
    }
}
";

#[test]
fn text_survives_parsing_and_printing() {
    assert_eq!(parse(EVERYTHING).to_string(), EVERYTHING);
}

#[test]
fn the_validator_refuses_each_broken_rule() {
    let cases = [
        ("%0: u32 = add 1u32, 1i32", "can't take (u32, i32) and give (u32)"),
        ("%0: u32 = lt 1u32, 1u32", "can't take (u32, u32) and give (u32)"),
        ("%0: u64 = shl 1u64, 1u64", "can't take (u64, u64)"),
        ("%0: f32 = rem 1.0f32, 1.0f32", "can't take (f32, f32)"),
        ("%0: u32 = sqrt 1u32", "can't take (u32)"),
        ("%0: u32 = count_ones 1u8", "can't take (u8)"),
        ("%0: u32 = to_bits 1.0f64", "can't take (f64)"),
        ("%0: [u32; 3] = compose 1u32, 1u32", "give ([u32; 3])"),
        ("%0: [u32; 2] = splat 1u32 \n %1: u32 = extract.2 %0", "Extract(2)"),
        ("%0: opaque.texture = load $image \n %1: u32 = cast %0", "can't take (opaque.texture)"),
        ("%0: opaque.texture = load $image \n store @y[0usize, 0usize], %0", "Store can't take"),
        ("%0: u32 = load @x[0u32, 0usize]", "can't take (u32, usize)"),
        ("%0: u64 = load @y[0usize, 0usize]", "give (u64)"),
        ("%0: u8 = load @y[0usize, 0usize]", "give (u8)"),
        ("store @x[0usize, 0usize], 1u32", "Store can't take"),
        ("store $sum, 1u32", "Store can't take (u32)"),
        ("store $sum[0usize], 1.0f32", "Store can't take (usize, f32)"),
        ("%0: u32 = atomic.add @y[0usize, 0usize] (1i32)", "Atomic can't take"),
        ("check 0 1u32 ()", "Check can't take (u32)"),
        ("print 0 (1u64)", "Print can't take (u64)"),
        ("if 1u32 { \n }", "If can't take (u32)"),
        ("for 'a %k: u32 in 0u32 .. 4usize { \n }", "Loop can't take (u32, usize)"),
        ("%0: f32 = call same(1u32)", "Call can't take (u32) and give (f32)"),
        ("call kernel()", "Call can't take"),
        ("barrier", "can't take"),
        ("if true { \n %0: u32 = not 1u32 \n } \n %1: u32 = not %0", "is used out of scope"),
        ("%0: u32 = not %a", "is used out of scope"),
        ("loop 'a { \n } \n break 'a", "a jump has no target"),
        ("block 'a { \n continue 'a \n }", "a jump has no target"),
    ];
    for (body, expected) in cases {
        let text = format!(
            "kernel rank 1 packed \n buffer @x read: u32 \n buffer @y written: u32 \n var $sum: f32 \n \
             var $image: opaque.texture \n fn same(%a: u32) {{ \n return %a \n }} \n fn kernel() {{ \n {body} \n }}"
        );
        let cause = validate(&parse_unchecked(&text)).expect_err(body);
        assert!(cause.starts_with("in `kernel`, ") && cause.contains(expected), "{body}: {cause}");
    }
}

#[test]
fn the_validator_refuses_a_second_definition() {
    let mut module = parse("fn kernel() { \n %0: u32 = not 1u32 \n }");
    module.functions[0].body.extend_from_within(..);
    assert!(validate(&module).unwrap_err().contains("is defined twice"));
}
