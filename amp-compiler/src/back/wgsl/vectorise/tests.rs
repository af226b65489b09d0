use super::*;
use crate::ir::parse::check_pass;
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
        |module| load_neighbours(module, 1),
        &format!("kernel rank 1 packed \n buffer @x read: u32 {NEIGHBOURS}"),
        after,
    );
}

#[test]
fn an_array_that_is_written_or_not_aligned_keeps_its_words() {
    for (uses, aligned) in [("read", 0), ("read written", 1)] {
        let before = format!("kernel rank 1 packed \n buffer @x {uses}: u32 {NEIGHBOURS}");
        check_pass(|module| load_neighbours(module, aligned), &before, NEIGHBOURS);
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
                %0: usize = mul thread.0, 4usize
                %1: usize = add %0, 1usize
                %2: usize = shr %1, 2u32
                %3: vec4.f32 = load @x[%2]
                %a: f32 = extract.1 %3
                print 0 (%a)
            }
            %4: usize = mul thread.0, 4usize
            %5: usize = add %4, 2usize
            %6: usize = shr %5, 2u32
            %7: vec4.f32 = load @x[%6]
            %b: f32 = extract.2 %7
            if #c {
                %c: f32 = extract.3 %7
                print 0 (%b, %c)
            }
        }";
    check_pass(|module| load_neighbours(module, 0), before, after);
}

fn flat(overwritten: &[usize]) -> impl FnOnce(&mut Module) {
    move |module| {
        coarsen(module, Coarsening { axis: None, factor: 4 });
        keep_own(module, 4, overwritten);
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
