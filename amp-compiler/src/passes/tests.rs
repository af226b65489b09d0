//! Each pass, before and after.

use super::*;
use crate::ir::parse::{check_pass, parse};

#[test]
fn the_driver_names_a_pass_that_breaks_the_module() {
    let mut module = parse("fn kernel() { \n %0: u32 = not 1u32 \n %1: u32 = not %0 \n }");
    let passes: [Pass<()>; 2] =
        [("idle", |_, ()| {}), ("careless", |module, ()| drop(module.functions[0].body.remove(0)))];
    let mut stages = Stages::new(true);
    let error = run(&mut module, &passes, (), &mut stages).unwrap_err();
    assert!(error.is_bug && error.to_string().contains("after `careless`"), "{error}");
    assert!(
        stages.text.unwrap().contains("// After `careless`:\nkernel rank 1\nfn kernel() {\n    %0: u32 = not %1\n}")
    );
}

#[test]
fn structure_turns_an_early_return_into_a_branch() {
    let before = "
        word #c: bool
        fn kernel() {
            block 'f {
                if #c {
                    print 0 ()
                    break 'f
                }
                print 1 ()
            }
        }";
    let after = "
        fn kernel() {
            if #c {
                print 0 ()
            } else {
                print 1 ()
            }
        }";
    check_pass(structure, before, after);
}

#[test]
fn structure_keeps_a_jump_out_of_a_loop() {
    let text = "
        fn kernel() {
            block '0 {
                loop '1 {
                    break '0
                }
                print 0 ()
            }
        }";
    check_pass(structure, text, text);
}

#[test]
fn simplify_forwards_folds_and_merges() {
    let before = "
        var $x: usize
        fn kernel() {
            store $x, 2usize
            %0: usize = load $x
            %1: usize = mul %0, 3usize
            %2: bool = lt thread.0, %1
            check 0 %2 ()
            %3: bool = lt thread.0, 6usize
            check 1 %3 ()
        }";
    let after = "
        fn kernel() {
            store $x, 2usize
            %0: bool = lt thread.0, 6usize
            check 0 %0 ()
        }";
    check_pass(simplify, before, after);
}

#[test]
fn simplify_merges_loads_only_from_what_is_never_written() {
    let before = "
        buffer @x read: u8
        buffer @y read written: u8
        fn kernel() {
            %0: u8 = load @x[thread.0, 0usize]
            %1: u8 = load @y[thread.0, 0usize]
            store @y[thread.0, 0usize], %0
            %2: u8 = load @x[thread.0, 0usize]
            %3: u8 = load @y[thread.0, 0usize]
            print 0 (%1, %2, %3)
        }";
    let after = "
        fn kernel() {
            %0: u8 = load @x[thread.0, 0usize]
            %1: u8 = load @y[thread.0, 0usize]
            store @y[thread.0, 0usize], %0
            %2: u8 = load @y[thread.0, 0usize]
            print 0 (%1, %0, %2)
        }";
    check_pass(simplify, before, after);
}

#[test]
fn simplify_unrolls_a_short_loop() {
    let before = "
        fn kernel() {
            for 'a %k: u32 in 1u32 ..= 3u32 {
                %0: u32 = mul %k, %k
                print 0 (%0)
            }
        }";
    let after = "
        fn kernel() {
            print 0 (1u32)
            print 0 (4u32)
            print 0 (9u32)
        }";
    check_pass(simplify, before, after);
}

#[test]
fn simplify_keeps_a_long_loop() {
    let text = "
        fn kernel() {
            for '0 %k: u32 in 0u32 .. 17u32 {
                print 0 (%k)
            }
        }";
    check_pass(simplify, text, text);
}

#[test]
fn passes_move_opaque_values_without_looking_at_them() {
    let before = "
        var $pair: [opaque.texture; 2]
        fn second(%a: opaque.texture, %b: opaque.texture) {
            %0: [opaque.texture; 2] = compose %a, %b
            store $pair, %0
            %1: opaque.texture = load $pair[1usize]
            return %1
        }
        fn kernel() {
        }";
    let after = "
        fn second(%a: opaque.texture, %b: opaque.texture) {
            return %b
        }
        fn kernel() {
        }";
    check_pass(|module| [structure, scalarise, simplify, prune].iter().for_each(|pass| pass(module)), before, after);
}

#[test]
fn scalarise_splits_an_array_that_only_constants_index() {
    let before = "
        word #x: u32
        var $fixed: [u32; 2]
        var $indexed: [u32; 2]
        fn kernel() {
            store $fixed[1usize], #x
            store $indexed[thread.0], #x
            %0: u32 = load $fixed[1usize]
            %1: u32 = load $indexed[1usize]
            print 0 (%0, %1)
        }";
    let after = "
        fn kernel() {
            store $fixed, #x
            store $indexed[thread.0], #x
            %0: u32 = load $indexed[1usize]
            print 0 (#x, %0)
        }";
    check_pass(scalarise, before, after);
}

#[test]
fn prune_keeps_only_what_an_effect_needs() {
    let before = "
        buffer @y read written: u32
        var $unread: u32
        fn kernel() {
            %0: u32 = load @y[thread.0, 0usize]
            %1: bool = eq %0, 0u32
            if %1 {
                store $unread, %0
            }
            %2: u32 = cast thread.0
            store @y[thread.0, 0usize], %2
        }";
    let after = "
        fn kernel() {
            %0: u32 = cast thread.0
            store @y[thread.0, 0usize], %0
        }";
    check_pass(prune, before, after);
}

#[test]
fn drop_checks_keeps_those_that_are_needed() {
    let before = "
        word #c: bool
        fn kernel() {
            check 0 #c ()
            if #c {
                check 0 #c ()
                check 1 #c ()
            }
        }";
    let after = "
        fn kernel() {
            if #c {
                check 1 #c ()
            }
        }";
    check_pass(|module| drop_checks(module, &|check| check == 1), before, after);
}

#[test]
fn choose_subgroups_keeps_the_branch_for_the_device() {
    let before = "
        kernel rank 1 tile 64 1 1
        fn kernel() {
            if has_subgroups.32 {
                print 0 ()
            } else {
                print 1 ()
            }
        }";
    check_pass(|module| choose_subgroups(module, 32), before, "fn kernel() { \n print 0 () \n }");
    check_pass(|module| choose_subgroups(module, 16), before, "fn kernel() { \n print 1 () \n }");
}

#[test]
fn version_loops_runs_the_trips_that_are_in_bounds_unchecked() {
    let before = "
        word #end: usize
        word #len: usize
        fn kernel() {
            for 'a %k: usize in 0usize .. #end {
                %0: bool = lt %k, #len
                check 0 %0 ()
                print 0 (%k)
            }
        }";
    let after = "
        fn kernel() {
            %0: usize = min #end, #len
            for '0 %k: usize in 0usize .. %0 {
                print 0 (%k)
            }
            %1: usize = max 0usize, %0
            for '0 %k.1: usize in %1 .. #end {
                %2: bool = lt %k.1, #len
                check 0 %2 ()
                print 0 (%k.1)
            }
        }";
    check_pass(|module| [version_loops, prune].iter().for_each(|pass| pass(module)), before, after);
}

#[test]
fn erase_points_leaves_nothing_of_the_borrow_check() {
    let before = "
        kernel rank 1 tile 4 1 1
        shared @tile 4 read: f32
        var $since: opaque.point
        fn kernel() {
            %0: opaque.point = program_point
            store $since, %0
            %1: opaque.point = borrowed_since @tile %0
        }";
    let after = "
        fn kernel() {
            store $since, false
        }";
    check_pass(erase_points, before, after);
}

#[test]
fn settle_conditions_knows_what_a_skipped_operand_leaves() {
    let kernel = |first: &str, between: &str| {
        format!(
            "fn kernel() {{
                block '0 {{
                    store $c, {first}
                    if #a {{
                        {between}
                        store $c, #b
                    }}
                }}
            }}"
        )
    };
    let declared = |text: &str| format!("word #a: bool \n word #b: bool \n var $c: bool \n {text}");
    check_pass(settle_conditions, &declared(&kernel("#a", "print 0 ()")), &kernel("false", "print 0 ()"));
    let may_skip_store = kernel("#a", "if #b { \n break '0 \n }");
    check_pass(settle_conditions, &declared(&may_skip_store), &may_skip_store);
}

#[test]
fn relax_widths_keeps_only_the_check_of_an_index() {
    let before = "
        buffer @y written: u32
        word #k: usize
        fn kernel() {
            %0: bool = fits.mul thread.0, #k
            check 0 %0 ()
            %1: usize = mul thread.0, #k
            %2: usize = rem %1, 7usize
            %3: bool = fits.add %2, #k
            check 1 %3 ()
            %4: usize = add %2, #k
            %5: usize = element @y %4, 0usize
            store @y[%5, 0usize], 1u32
        }";
    let after = "
        fn kernel() {
            %0: usize leaves = mul thread.0, #k
            %1: usize = rem %0, 7usize
            %2: bool = fits.add %1, #k
            check 1 %2 ()
            %3: usize = add %1, #k
            %4: usize = element @y %3, 0usize
            store @y[%4, 0usize], 1u32
        }";
    let relax = |module: &mut Module| {
        module.width_checks = Some([(0, None), (1, None)].into());
        relax_widths(module);
        prune(module);
    };
    check_pass(relax, before, after);
}

#[test]
fn simplify_reads_a_table_from_one_variable() {
    let before = "
        word #i: usize
        word #j: usize
        var $first: [u32; 2]
        var $second: [u32; 2]
        fn kernel() {
            %0: [u32; 2] = compose 5u32, 6u32
            store $first, %0
            %1: u32 = load $first[#i]
            store $second, %0
            %2: u32 = load $second[#j]
            print 0 (%1, %2)
        }";
    let after = "
        fn kernel() {
            %0: [u32; 2] = compose 5u32, 6u32
            store $first, %0
            %1: u32 = load $first[#i]
            %2: u32 = load $first[#j]
            print 0 (%1, %2)
        }";
    check_pass(tidy, before, after);
}
