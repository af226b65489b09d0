//! Things that share a name, or have one that the compiler might take for a sign.

#![allow(clippy::enum_glob_use, clippy::trivially_copy_pass_by_ref, reason = "the tests need these forms")]

use std::ops::Deref;

use amp::prelude::*;

use self::mirrored::*;
use crate::harness::{assert_says, on_each};

#[restrict(amp)]
#[derive(Clone, Copy, Debug)]
enum Side {
    Left(u32),
    Right(u32),
    Up { by: u32 },
    Down { by: u32 },
    In,
    Out,
}

mod mirrored {
    pub(super) use super::Side::{Down as Up, In as Out, Left as Right, Out as In, Right as Left, Up as Down};
}

const SIDES: [Side; 6] = [Side::Left(1), Side::Right(2), Side::Up { by: 3 }, Side::Down { by: 4 }, Side::In, Side::Out];

same! {
    a_pattern_matches_the_variant_that_it_was_renamed_from(side: Side) -> u32 {
        match side {
            mirrored::Left(n) => n + 100,
            mirrored::Right(n) => n + 200,
            mirrored::Up { by } => by + 300,
            mirrored::Down { by } => by + 400,
            mirrored::In => 500,
            mirrored::Out => 600,
        }
    } for SIDES
}

same! {
    so_does_one_from_a_glob_behind_references(side: Side) -> u32 {
        match (&Some(&side), 1) {
            (Some(Left(n)), _) => *n,
            (Some(Up { by } | Right(by)), k) => by * 10 + k,
            (&Some(&In), _) => 500,
            _ => 0,
        }
    } for SIDES
}

same! {
    a_renamed_variant_is_made_as_itself(n: u32) -> [Side; 4] {
        [mirrored::Left(n), mirrored::Up { by: n }, mirrored::In, Some(n).map_or(Side::In, mirrored::Right)]
    } for [7]
}

same! {
    stds_variants_may_be_renamed(n: u32) -> (u32, Option<u32>) {
        use std::option::Option::{None as Nothing, Some as Just};
        use std::result::Result::{Err as Ok, Ok as Err};
        let outcome: Result<u32, u32> = if n > 1 { Ok(n) } else { Err(n) };
        let tag = match outcome {
            Ok(n) => n + 100,
            Err(n) => n,
        };
        (tag + 10 * outcome.is_ok() as u32, if n > 1 { Just(n) } else { Nothing })
    } for [1, 2]
}

#[restrict(amp)]
struct Inner {
    level: u32,
}

#[restrict(amp)]
struct Outer {
    level: u32,
    inner: Inner,
}

#[restrict(cpu, amp)]
impl Deref for Outer {
    type Target = Inner;

    fn deref(&self) -> &Inner {
        &self.inner
    }
}

#[restrict(cpu, amp)]
fn deref_total(outer: &Outer, k: usize) -> [u32; 6] {
    let plain = Inner { level: 1 };
    let both = [&plain, outer];
    let (chosen, pair): (_, (&Inner, &Outer)) = (both[k], (outer, outer));
    let later = || chosen.level;
    [chosen.level, both[k].level, pair.0.level, pair.1.level, later(), if k == 0 { &plain } else { outer }.level]
}

same! {
    a_field_is_that_of_the_type_that_a_reference_was_coerced_to(k: usize) -> [u32; 6] {
        deref_total(&Outer { level: 100, inner: Inner { level: 5 } }, k)
    } for [0, 1]
}

#[restrict(amp)]
#[derive(Clone, Copy, PartialEq)]
struct Lead<T>(u32, u32, T);

#[restrict(cpu, amp)]
impl<T> Deref for Lead<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.2
    }
}

same! {
    a_pattern_sees_the_type_that_a_reference_was_coerced_to(k: usize) -> [u32; 6] {
        const PAIR: (u32, u32) = (7, 8);
        let (plain, outer) = (Inner { level: 1 }, Outer { level: 100, inner: Inner { level: 5 } });
        let Inner { level } = if k == 0 { &plain } else { &outer };
        let pair = [&(3, 4), &Lead(1, 2, PAIR)][k];
        let (_, second) = pair;
        let [.., last] = [&[5, 6], &Lead(1, 2, [9, 10])][k];
        let option = if let Some(n) = [&None, &Lead(1, 2, Some(11))][k] { *n } else { 0 };
        let wrapped = Lead(1, 2, Lead(13, 0, 0));
        let Lead(own, ..) = [&Lead(12, 0, 0), &wrapped][k];
        [*level, *second, *last, option, *own, matches!(pair, &PAIR).into()]
    } for [0, 1]
}

same! {
    two_types_of_one_name_in_amp_code_are_told_apart(n: u32) -> (u32, u32) {
        struct Same {
            level: u32,
        }
        type First = Same;
        let inner = Same { level: n };
        {
            struct Same {
                level: u32,
                inner: First,
            }
            impl Deref for Same {
                type Target = First;
                fn deref(&self) -> &First {
                    &self.inner
                }
            }
            let outer = Same { level: 2, inner };
            let coerced: &First = &outer;
            (coerced.level, outer.level)
        }
    } for [1]
}

#[restrict(cpu, amp)]
fn scaled<const N: u32>(x: u32) -> u32 {
    x * N
}

#[test]
fn an_unmarked_function_that_hides_a_marked_one_is_refused_with_a_turbofish_too() {
    assert_eq!(scaled::<3>(10), 13);
    fn scaled<const N: u32>(x: u32) -> u32 {
        x + N
    }
    on_each(|| {
        let mut y = Array::from_slice(&[10u32])?;
        assert_says(parallel_for_each(1, amp!(|i| y[i] = scaled::<3>(y[i]))), &["scaled"]);
        Ok(())
    });
}

same! {
    a_marked_function_takes_a_turbofish(x: u32) -> u32 { scaled::<3>(x) } for [10]
}

#[restrict(amp)]
struct Wrap<T>(T);

#[restrict(cpu, amp)]
trait Weight {
    fn weight(&self) -> u32;
}

#[restrict(cpu, amp)]
impl<T> Weight for Wrap<T> {
    fn weight(&self) -> u32 {
        1
    }
}

#[restrict(cpu, amp)]
impl Wrap<i32> {
    fn weight(&self) -> u32 {
        2
    }
}

same! {
    a_marked_method_of_one_instance_hides_the_traits(x: i32) -> [u32; 3] {
        [Wrap(x).weight(), Wrap(x as u32).weight(), Weight::weight(&Wrap(x))]
    } for [0]
}

#[test]
fn two_types_of_one_name_in_one_function_are_told_apart() {
    #[restrict(amp)]
    struct Cell(u32);
    type First = Cell;
    {
        #[restrict(amp)]
        struct Cell(u32, First);

        #[restrict(cpu, amp)]
        impl Deref for Cell {
            type Target = First;

            fn deref(&self) -> &First {
                &self.1
            }
        }

        #[restrict(cpu, amp)]
        fn read(first: &First) -> u32 {
            first.0
        }

        on_each(|| {
            let both = amp::eval(amp!(|| {
                let cell = Cell(1, First { 0: 2 });
                (cell.0, read(&cell))
            }))?;
            assert_eq!(both, (1, 2));
            Ok(())
        });
    }
}

#[restrict(amp)]
struct Output {
    shared: Array<u32>,
}

#[restrict(amp)]
fn store(out: &mut Output, i: usize, value: u32) {
    out.shared[i] = value;
}

#[restrict(amp)]
fn unfinished() -> u32 {
    todo!()
}

#[test]
fn a_field_called_shared_hides_no_fault() {
    on_each(|| {
        let mut out = Output { shared: Array::zeros(4)? };
        let _ = parallel_for_each(4, amp!(|i| store(&mut out, i, unfinished())));
        assert_says(out.shared.to_vec(), &["not yet implemented"]);
        Ok(())
    });
}

same! {
    types_may_have_the_names_of_the_librarys(n: u32) -> u32 {
        #[derive(Clone, Copy)]
        struct Extent(u32, u32);
        struct Array {
            extent: Extent,
            storage: u32,
        }
        enum Option {
            Some(u32),
            None,
        }
        struct Unique;
        let _ = Unique;
        let array = Array { extent: Extent(n, 2), storage: 3 };
        match if n > 0 { Option::None } else { Option::Some(array.storage) } {
            Option::Some(storage) => storage,
            Option::None => array.extent.0 * array.extent.1,
        }
    } for [0, 5]
}

#[restrict(amp)]
enum Either<T> {
    First { value: T },
    Second { value: T },
}

#[restrict(cpu, amp)]
impl<T> Either<T> {
    fn is_first(&self) -> bool {
        matches!(self, Self::First { .. })
    }
}

same! {
    a_variant_after_a_type_is_itself_in_any_enum(n: u32) -> [bool; 3] {
        type Borrowing<'a> = Either<&'a u32>;
        let (first, second) = (Borrowing::First { value: &n }, Either::Second { value: &n });
        [first.is_first(), second.is_first(), matches!(second, Borrowing::Second { value } if *value == 1)]
    } for [1]
}

same! {
    names_of_stds_macros_work(n: u32) -> (u32, bool) {
        fn deref(n: u32) -> u32 {
            n + 1
        }
        (deref(n), cfg!(debug_assertions))
    } for [1]
}

mod stds_traits {
    use super::*;

    #[restrict(amp)]
    struct Index(u32);

    #[restrict(amp)]
    #[derive(std::default::Default)]
    struct Add([u32; 2]);

    #[restrict(cpu, amp)]
    impl std::ops::Index<Index> for Add {
        type Output = u32;
        fn index(&self, at: Index) -> &u32 {
            &self.0[at.0 as usize]
        }
    }

    #[restrict(cpu, amp)]
    impl std::ops::Add<u32> for Add {
        type Output = Self;
        fn add(self, n: u32) -> Self {
            Self([self.0[0], self.0[1] + n])
        }
    }

    #[restrict(cpu, amp)]
    mod cmp {
        pub fn least() -> u32 {
            1
        }
    }

    #[test]
    fn a_full_path_to_std_passes_a_namesake_by() {
        on_each(|| {
            let sum = amp::eval(amp!(|| (Add::default() + 7)[Index(std::cmp::min(cmp::least(), 5))]))?;
            assert_eq!(sum, 7);
            Ok(())
        });
    }
}
