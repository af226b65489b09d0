//! A handle to tile memory may live across a barrier. A reference that rustc has coerced it to may not.
#![expect(clippy::unnecessary_literal_unwrap, clippy::needless_late_init, reason = "they are what is tested")]
#![expect(clippy::explicit_auto_deref, clippy::needless_borrow, reason = "so are these")]

use std::mem;
use std::ops::{Deref, DerefMut};

use amp::prelude::*;

use crate::harness::{assert_says, on_each};

type Thread = TiledIndex<Tile1<64>>;
type Slots = [u32; 64];
type Shared<'a> = &'a Slots;
type Borrowed<'a> = &'a mut Slots;

fn run(kernel: impl amp::Kernel<Thread>) -> amp::Result<()> {
    parallel_for_each(Extent::from(64).tile(), kernel)
}

/// Each body gets a thread and a `&mut TileStatic`, and must be refused.
macro_rules! refused {
    (|$t:ident, $handle:ident: $ty:ty| $({ $($body:tt)* })*) => {{
        // The compiler is the same on every accelerator.
        let outcomes = Accelerator::cpu().install(|| [$((stringify!($($body)*), run(amp!(|$t| {
            let $handle = &mut $t.tile_static::<$ty>();
            $($body)*
        })))),*]);
        let is_refused = |outcome: &amp::Result<()>| outcome.as_ref().is_err_and(|it| it.to_string().contains("AMP0018"));
        let missed: Vec<_> = outcomes.iter().filter(|(_, outcome)| !is_refused(outcome)).collect();
        assert!(missed.is_empty(), "{missed:#?}");
    }};
}

/// Each body gets a thread and two handles, whose slots hold 1 and 2. It must give this number in every thread.
macro_rules! accepted {
    (|$t:ident, $a:ident, $b:ident| $({ $($body:tt)* } => $expected:expr;)*) => {
        on_each(|| {
            let mut x = Array::<u32>::zeros(64)?;
            $(
                run(amp!(|$t| {
                    let (mut $a, mut $b) = ($t.tile_static::<Slots>(), $t.tile_static::<Slots>());
                    ($a[$t.local], $b[$t.local]) = (1, 2);
                    $t.barrier();
                    x[$t] = { $($body)* };
                }))
                .unwrap_or_else(|error| panic!("{}: {error}", stringify!($($body)*)));
                assert_eq!(x.to_vec()?, [$expected; 64], "{}", stringify!($($body)*));
            )*
            Ok(())
        })
    };
}

#[restrict(amp)]
struct Holder<'a, T> {
    held: &'a mut T,
}

#[restrict(amp)]
struct Wrapped<'a>(&'a mut Slots);

#[restrict(amp)]
struct Owner<'a> {
    handle: &'a mut TileStatic<Slots>,
}

#[restrict(amp)]
impl Deref for Owner<'_> {
    type Target = TileStatic<Slots>;

    fn deref(&self) -> &TileStatic<Slots> {
        self.handle
    }
}

#[restrict(amp)]
impl DerefMut for Owner<'_> {
    fn deref_mut(&mut self) -> &mut TileStatic<Slots> {
        self.handle
    }
}

#[restrict(amp)]
#[derive(Clone, Copy)]
struct Totals {
    count: u32,
}

#[restrict(amp)]
fn contents(slots: &mut TileStatic<Slots>) -> &mut Slots {
    slots
}

#[restrict(amp)]
#[track_caller]
fn aliased_contents(slots: &mut TileStatic<Slots>) -> Borrowed<'_> {
    slots
}

#[restrict(amp)]
fn sum(slots: &Slots) -> u32 {
    slots.iter().sum()
}

#[restrict(amp)]
fn wait_and_sum(t: Thread, slots: &TileStatic<Slots>) -> u32 {
    t.barrier();
    sum(slots)
}

#[test]
fn a_coercion_to_a_written_type_makes_a_reference() {
    refused! { |t, s: Slots|
        { let it = Holder::<Slots> { held: s }; t.barrier(); it.held[t.local] = 1; }
        { let it: Option<&mut Slots> = Some(s); t.barrier(); it.unwrap()[t.local] = 1; }
        { let it: (u32, &mut Slots) = (0, s); t.barrier(); it.1[t.local] = 1; }
        { let (it, _): (&mut Slots, u32) = (s, 0); t.barrier(); it[t.local] = 1; }
        { let it: Borrowed<'_> = s; t.barrier(); it[t.local] = 1; }
        { let it: Borrowed<'_>; it = s; t.barrier(); it[t.local] = 1; }
        { let it @ [..]: &mut Slots = s; t.barrier(); it[t.local] = 1; }
        { let it = contents(s); t.barrier(); it[t.local] = 1; }
        { let it = aliased_contents(s); t.barrier(); it[t.local] = 1; }
    }
}

#[test]
fn a_coercion_to_an_inferred_type_makes_a_reference() {
    refused! { |t, s: Slots|
        { let mut it = &mut [0; 64]; it[0] = 1; it = s; t.barrier(); it[t.local] = 1; }
        { let mut own = [0; 64]; let it = [&mut own, s]; t.barrier(); it[1][t.local] = 1; }
        { let mut own = [0; 64]; for it in [&mut own, s] { it[t.local] = 1; t.barrier(); } }
        { let mut own = [0; 64]; let it = if true { s } else { &mut own }; t.barrier(); it[t.local] = 1; }
        { let make = self::Wrapped; let it = make(s); t.barrier(); it.0[t.local] = 1; }
        { let mut own = [0; 64]; let pass = |it| it; pass(&mut own); let it = pass(s); t.barrier(); it[t.local] = 1; }
    }
}

#[test]
fn a_coerced_reference_is_refused_however_it_is_used() {
    refused! { |t, s: Slots|
        { let it: Borrowed<'_> = s; it[t.local] = 1; t.barrier(); sum(it); }
        { let it: Borrowed<'_> = s; t.barrier(); it.fill(1); }
        { let it: Borrowed<'_> = s; t.barrier(); *it = [1; 64]; }
        { let it: Borrowed<'_> = s; t.barrier(); let [first, ..] = it; *first = 1; }
        { let it: Borrowed<'_> = s; for _ in 0..2 { it[t.local] += 1; t.barrier(); } }
        { let it: Borrowed<'_> = s; let mut set = || it[t.local] = 1; t.barrier(); set(); }
        { let mut own = s; let it: Borrowed<'_> = &mut own; t.barrier(); it[t.local] = 1; }
        { s[t.local] = 1; let mut own = &*s; let it: Shared<'_> = &mut own; t.barrier(); assert!(own.len() as u32 > it[0]); }
        { let mut owner = Owner { handle: s }; let it: Borrowed<'_> = &mut owner; t.barrier(); it[t.local] = 1; }
    }
    refused! { |t, s: Totals|
        { let (it,): (&mut Totals,) = (s,); t.barrier(); it.count = 1; }
    }
}

#[test]
fn a_function_that_waits_holds_its_arguments_to_its_end() {
    #[restrict(amp)]
    fn fill_and_wait(t: Thread, slots: Borrowed<'_>) {
        slots[t.local] = 1;
        t.barrier();
    }

    #[restrict(amp)]
    fn fill_first_and_wait(t: Thread, (slots, value): (&mut Slots, u32)) {
        slots[t.local] = value;
        t.barrier();
    }

    #[restrict(amp)]
    fn count_and_wait(t: Thread, count: &mut Atomic<u32>) {
        count.fetch_add(1);
        t.barrier();
    }

    refused! { |t, s: Slots|
        { fill_and_wait(t, s); }
        { fill_first_and_wait(t, (s, 1)); }
    }
    refused! { |t, s: Atomic<u32>|
        { count_and_wait(t, s); }
        { let (it,): (&mut Atomic<u32>,) = (s,); t.barrier(); it.fetch_add(1); }
    }
}

#[test]
fn a_reference_is_followed_through_calls_that_are_not_inlined() {
    macro_rules! twice {
        ($($name:ident $inner:ident,)*) => {$(
            #[restrict(amp)]
            fn $name(x: u32) -> u32 {
                $inner($inner(x))
            }
        )*};
    }

    #[restrict(amp)]
    fn mix1(x: u32) -> u32 {
        (x ^ x >> 7).wrapping_mul(0x9e37_79b9)
    }

    twice!(mix2 mix1, mix4 mix2, mix8 mix4, mix16 mix8, mix32 mix16, mix64 mix32, mix128 mix64, mix256 mix128,);

    #[restrict(amp)]
    fn pick(slots: &mut Slots, seed: u32) -> &mut u32 {
        &mut slots[mix32(seed) as usize % 64]
    }

    #[restrict(amp)]
    fn set(slot: &mut u32, seed: u32) {
        *slot = mix32(seed);
    }

    /// Spends the budget for inlining.
    #[restrict(amp)]
    fn spend(t: Thread) -> u32 {
        let mut own = [0; 64];
        set(pick(&mut own, t.local as u32), t.local as u32);
        let seed = own[0];
        mix256(mix256(mix256(mix256(mix256(mix256(mix256(mix256(seed))))))))
    }

    refused! { |t, s: Slots|
        { let seed = spend(t); let it = pick(&mut **s, seed); t.barrier(); *it = 1; }
        { let seed = spend(t); let it: Borrowed<'_> = s; t.barrier(); *pick(it, seed) = 1; }
        { let seed = spend(t); let mut it = &mut 0; *it = 1; it = &mut s[0]; t.barrier(); set(it, seed); }
    }
}

#[test]
fn a_handle_is_passed_around_freely() {
    accepted! { |t, a, b|
        { let it = &a; t.barrier(); sum(it) + wait_and_sum(t, it) + wait_and_sum(t, &b) } => 256;
        { let it = Some(Holder { held: &mut a }); t.barrier(); sum(it.unwrap().held) } => 64;
        { let it = Owner { handle: &mut b }; t.barrier(); sum(&it) + it[0] } => 130;
        { let it = [&a, &b]; t.barrier(); it[t.local % 2][0] + it[1 - t.local % 2].iter().max().unwrap() } => 3;
        { let it = if t.tile == 0 { &a } else { &b }; t.barrier(); it[0] + sum(&**it) + wait_and_sum(t, it) } => 129;
        { let it: &TileStatic<Slots> = if t.tile == 0 { &a } else { &b }; t.barrier(); sum(it) } => 64;
        { let mut it = &a; if t.tile == 0 { it = &b; } t.barrier(); sum(it) } => 128;
        { let mut n = 0; for k in 0..3 { n += sum(if k == t.tile { &a } else { &b }); t.barrier(); } n } => 320;
        { let n = t.tile_static::<Atomic<u32>>(); let it: Option<&Atomic<u32>> = Some(&n); it.unwrap().fetch_add(1); t.barrier(); it.unwrap().load() } => 64;
        { let first = { let it: Borrowed<'_> = &mut a; it[0] }; t.barrier(); first + sum(&a) } => 65;
        {
            let (mut from, mut to) = (&mut a, &mut b);
            for _ in 0..2 {
                to[t.local] = sum(from);
                t.barrier();
                mem::swap(&mut from, &mut to);
            }
            (from, to) = (to, from);
            t.barrier();
            sum(from) + to[0]
        } => 8192;
    }
}

#[test]
fn a_handle_from_an_earlier_trip_is_refused_with_the_repair() {
    let kept = amp!(|t: amp::TiledIndex<amp::Tile1<64>>| {
        let mut old = t.tile_view::<u32, 1>([64]);
        for _ in 0..t.tile + 3 {
            let mut new = t.tile_view::<u32, 1>([64]);
            new[t.local] = old[(t.local + 1) % old.len()];
            t.barrier();
            old = new;
        }
    });
    assert_says(parallel_for_each(Extent::from(64).tile::<64>(), kept), &["every trip", "`mem::swap`"]);
}
