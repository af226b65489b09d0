use super::*;
use crate::ir::parse::{check_pass, parse};
use crate::passes::{Coarsening, coarsen};

const NEIGHBOURS: &str = "
    fn kernel() {
        %0: usize = mul thread.0, 4usize
        %1: usize = add %0, 3usize
        %2: usize = element @x %0, 0usize
        %3: usize = element @x %1, 0usize
        %a: u32 = load @x[%2, 0usize]
        %b: u32 = load @x[%3, 0usize]
        print 0 (%a, %b)
    }";

#[test]
fn aligned_neighbours_load_as_one_vector() {
    let after = "
        fn kernel() {
            %0: usize = mul thread.0, 4usize
            %1: usize = element @x %0, 0usize
            %2: usize = shr %1, 2u32
            %3: vec4.u32 = load @x[%2]
            %a: u32 = extract.0 %3
            %b: u32 = extract.3 %3
            print 0 (%a, %b)
        }";
    check_pass(
        |module| vectorise(module, 1, true),
        &format!("kernel rank 1 packed \n buffer @x read: u32 {NEIGHBOURS}"),
        after,
    );
}

#[test]
fn some_lanes_of_a_written_array_or_of_one_that_is_not_aligned_stay_words() {
    for (uses, aligned) in [("read", 0), ("read written", 1)] {
        let before = format!("kernel rank 1 packed \n buffer @x {uses}: u32 {NEIGHBOURS}");
        check_pass(|module| vectorise(module, aligned, true), &before, NEIGHBOURS);
    }
}

#[test]
fn a_vector_is_not_loaded_before_the_branch_that_guards_it() {
    let before = "
        kernel rank 1 packed
        buffer @x read: [f32; 4]
        word #c: bool
        fn kernel() {
            if #c {
                %a: f32 = load @x[thread.0, 1usize]
                print 0 (%a)
            }
            %b: f32 = load @x[thread.0, 2usize]
            if #c {
                %c: f32 = load @x[thread.0, 3usize]
                print 0 (%b, %c)
            }
        }";
    let after = "
        fn kernel() {
            if #c {
                %0: vec4.f32 = load @x[thread.0]
                %a: f32 = extract.1 %0
                print 0 (%a)
            }
            %1: vec4.f32 = load @x[thread.0]
            %b: f32 = extract.2 %1
            if #c {
                %c: f32 = extract.3 %1
                print 0 (%b, %c)
            }
        }";
    check_pass(|module| vectorise(module, 0, true), before, after);
}

/// The accesses that are left of these, with a capital for a vector. `l2` loads the word 2 of the thread's own element,
/// `s2` stores it, `o` stores to another element, and `c` is a check.
fn joined(accesses: &str, stores_lanes: bool) -> String {
    let statement = |(at, access): (usize, &str)| match access.split_at(1) {
        ("l", word) => format!("%v{at}: f32 = load @y[thread.0, {word}usize] \n print 0 (%v{at}) \n"),
        ("s", word) => format!("store @y[thread.0, {word}usize], 1.0f32 \n"),
        ("o", _) => "store @y[#other, 0usize], 1.0f32 \n".into(),
        _ => "check 0 #c () \n".into(),
    };
    let body = String::from_iter(accesses.split(' ').enumerate().map(statement));
    // The prints come last, since no access passes one.
    let (prints, rest): (Vec<_>, Vec<_>) = body.lines().partition(|line| line.contains("print"));
    let head = "kernel rank 1 packed \n buffer @y read written: [f32; 4] \n word #other: usize \n word #c: bool";
    let mut module = parse(&format!("{head} \n fn kernel() {{ \n {} \n }}", [rest, prints].concat().join("\n")));
    vectorise(&mut module, 0, stores_lanes);
    let letter = |statement: &Statement| {
        let is_vector = statement.pointer(&module)?.indices.len() == 1;
        Some([['l', 'L'], ['s', 'S']][usize::from(statement.written_root().is_some())][usize::from(is_vector)])
    };
    module.statements().filter_map(letter).collect()
}

#[test]
fn quads_join_unless_an_access_between_may_use_their_words() {
    assert_eq!(joined("l0 s0 l1 s1 l2 s2 l3 s3", false), "LS");
    assert_eq!(joined("s3 s2 s1 s0 l0 l1 l2 l3", false), "SL");
    assert_eq!(joined("l0 l1 s3 l2 l3", true), "llsll");
    assert_eq!(joined("s0 s1 l0 s2 s3", true), "sslss");
    assert_eq!(joined("s0 s1 o s2 s3", true), "sssss");
    assert_eq!(joined("s0 s1 c s2 s3", true), "ssss");
    // The store of word 0 moves down to the last, so its load must not move up.
    assert_eq!(joined("s0 l1 l2 l3 s1 s2 s3 l0", true), "lllSl");
}

#[test]
fn a_lone_store_keeps_its_memory_as_words_where_it_might_write_the_whole_vector() {
    assert_eq!(joined("s0 s1 s2 s3 o", true), "Ss");
    assert_eq!(joined("s0 s1 s2 s3 o", false), "sssss");
}

fn flat(overwritten: &[usize]) -> impl FnOnce(&mut Module) {
    move |module| {
        coarsen(module, Coarsening::Flat);
        keep_own(module, overwritten);
    }
}

#[test]
fn an_array_that_is_overwritten_is_not_loaded() {
    let before = "
        kernel rank 1 packed
        buffer @y written: u32
        buffer @x read: u32
        fn kernel() {
            %0: usize = element @x thread.0, 0usize
            %1: u32 = load @x[%0, 0usize]
            %2: usize = element @y thread.0, 0usize
            store @y[%2, 0usize], %1
        }";
    let after = "
        fn kernel() {
            %0: vec4.u32 = load @x[thread.0]
            %1: u32 = extract.0 %0
            %2: u32 = extract.1 %0
            %3: u32 = extract.2 %0
            %4: u32 = extract.3 %0
            %5: vec4.u32 = compose %1, %2, %3, %4
            store @y[thread.0], %5
        }";
    check_pass(flat(&[0]), before, after);
}

#[test]
fn words_that_no_thread_stores_are_put_back() {
    let before = "
        kernel rank 1 packed
        buffer @y written: [f32; 2]
        fn kernel() {
            %0: usize = element @y thread.0, 0usize
            store @y[%0, 1usize], 1.0f32
        }";
    let after = "
        fn kernel() {
            %0: usize = mul thread.0, 2usize
            %1: vec4.f32 = load @y[%0]
            %2: f32 = extract.0 %1
            %3: f32 = extract.2 %1
            %4: usize = add %0, 1usize
            %5: vec4.f32 = load @y[%4]
            %6: f32 = extract.0 %5
            %7: f32 = extract.2 %5
            %8: vec4.f32 = compose %2, 1.0f32, %3, 1.0f32
            store @y[%0], %8
            %9: vec4.f32 = compose %6, 1.0f32, %7, 1.0f32
            store @y[%4], %9
        }";
    check_pass(flat(&[]), before, after);
}
