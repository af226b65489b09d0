//! The user's impls of std's traits, and functions passed by name.

#![allow(
    clippy::op_ref,
    clippy::unnecessary_fold,
    clippy::unnecessary_map_on_constructor,
    reason = "the tests need these forms"
)]

use std::cmp::Ordering;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use amp::prelude::*;

use crate::harness::{assert_says, on_each, pairs};

#[restrict(amp)]
#[derive(Clone, Copy, Debug, Default)]
struct Grid {
    cells: [i32; 6],
    writes: u32,
}

#[restrict(cpu, amp)]
impl Index<(usize, usize)> for Grid {
    type Output = i32;

    fn index(&self, (row, column): (usize, usize)) -> &i32 {
        &self.cells[row * 3 + column]
    }
}

#[restrict(cpu, amp)]
impl IndexMut<(usize, usize)> for Grid {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut i32 {
        self.writes += 1;
        &mut self.cells[row * 3 + column]
    }
}

#[restrict(cpu, amp)]
impl Grid {
    fn corner(&self) -> i32 {
        self[(1, 2)]
    }
}

same!(index_mut_runs_only_for_a_write(at: (usize, usize)) -> Grid {
    let mut grid = Grid::default();
    grid[at] = 5;
    let shared = &grid;
    grid[(0, 0)] += shared[at] + 1;
    let mut bump = || grid[at] *= 2;
    bump();
    grid
} for [(0, 1), (1, 2), (2, 0)]);

#[restrict(amp)]
#[derive(Clone, Copy, Debug)]
struct Counted<T> {
    inner: T,
    borrows: u32,
}

#[restrict(cpu, amp)]
impl<T> Deref for Counted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.inner
    }
}

#[restrict(cpu, amp)]
impl<T> DerefMut for Counted<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.borrows += 1;
        &mut self.inner
    }
}

#[restrict(cpu, amp)]
fn clear(grid: &mut Grid) {
    grid.cells[0] = 0;
    grid.cells[1] = 0;
}

#[restrict(cpu, amp)]
fn unwrapped(grid: &Counted<Grid>) -> &Grid {
    grid
}

same!(deref_runs_where_rustc_calls_it(n: i32) -> (Counted<Grid>, i32, f32, i32) {
    let mut grid = Counted { inner: Grid { cells: [n; 6], writes: 0 }, borrows: 0 };
    grid.cells[5] += 1;
    (*grid)[(0, 2)] = 9;
    clear(&mut grid);
    let (size, mut list) = (Counted { inner: 4.0f32, borrows: 0 }, Counted { inner: [1, 2], borrows: 0 });
    list[1] += list.len() as i32;
    (grid, grid.corner() + unwrapped(&grid).cells[2], size.sqrt() + *size, list[1] + list.borrows as i32)
} for [3]);

/// Ordered by its distance from zero.
#[restrict(amp)]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Size(i32);

#[restrict(cpu, amp)]
impl PartialOrd for Size {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        if self.0 == -other.0 && self.0 != 0 { None } else { Some(self.0.abs().cmp(&other.0.abs())) }
    }
}

#[restrict(cpu, amp)]
fn larger<T: PartialOrd>(a: T, b: T) -> T {
    if a >= b { a } else { b }
}

same!(orderings_go_through_partial_cmp((a, b): (i32, i32)) -> (bool, bool, Size, (i32, f32), bool, i32) {
    let (x, y) = (Size(a), Size(b));
    (x < y, &x >= &y, larger(x, y), larger((a, 1.0), (b, 2.0)), [a, b] > [b, a], *(&a).max(&b))
} for pairs(&[-2, 0, 2], &[-2, 1, 2]));

#[restrict(cpu, amp)]
impl From<bool> for Size {
    fn from(flag: bool) -> Self {
        Self(if flag { 10 } else { -10 })
    }
}

#[restrict(cpu, amp)]
fn total(a: impl Into<Size>, b: impl Into<i64>) -> i64 {
    i64::from(a.into().0) + b.into()
}

same!(conversions(flag: bool) -> (i64, i64, f32) {
    (total(flag, 200u8), total(Size::from(!flag), -1i16), flag.into())
} for [false, true]);

#[restrict(cpu, amp)]
trait Monoid: Copy {
    const EMPTY: Self;

    fn join(self, other: Self) -> Self;
}

#[restrict(cpu, amp)]
impl Monoid for Size {
    const EMPTY: Self = Size(1);

    fn join(self, other: Self) -> Self {
        Size(self.0 * other.0)
    }
}

#[restrict(cpu, amp)]
fn joined<T: Monoid, const N: usize>(items: [T; N]) -> T {
    let mut all = T::EMPTY;
    for item in &items {
        all = all.join(*item);
    }
    all
}

same!(generic_code_reads_an_associated_constant(n: i32) -> Size {
    joined([Size(n), Size(3)])
} for [7]);

#[restrict(amp)]
struct Countdown(u32);

#[restrict(cpu, amp)]
impl Iterator for Countdown {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0 = if self.0 > 0 { self.0 - 1 } else { return None };
        Some(self.0)
    }
}

#[restrict(cpu, amp)]
fn squares(n: u32) -> impl Iterator<Item = u32> {
    Countdown(n).map(|k| k * k)
}

same!(the_users_iterator_drives_a_loop(n: u32) -> (u32, usize) {
    let mut digits = 0;
    for square in squares(n) {
        digits = digits * 100 + square;
    }
    (digits, (1..n as usize).map(|k| k * 2).fold(0, |sum, k| sum + k))
} for [0, 4]);

#[restrict(amp)]
fn twice(x: i32) -> i32 {
    2 * x
}

#[restrict(cpu, amp)]
fn first<T: Copy>(pair: &(T, T)) -> T {
    pair.0
}

#[restrict(cpu, amp)]
fn apply<A, R>(function: impl Fn(A) -> R, argument: A) -> R {
    function(argument)
}

#[test]
fn functions_are_passed_by_name() {
    #[allow(non_upper_case_globals)]
    const step: i32 = 3;

    #[restrict(amp)]
    fn all(n: i32) -> (i32, i32, f32, Option<Size>, u8) {
        let (double, wrap) = (twice, Size);
        (apply(twice, double(n)), twice(step), apply(f32::abs, -1.5), apply(Some, wrap(n)), apply(first, &(1, 2)))
    }
    on_each(|| {
        assert_eq!(amp::eval(amp!(|| all(5)))?, (20, 6, 1.5, Some(Size(5)), 1));
        let kernel = amp!(|| (apply(twice, step), apply(first, &(1.5f32, 2.0)), Some(true).map(Size::from)));
        assert_eq!(amp::eval(kernel)?, (6, 1.5, Some(Size(10))));
        assert_eq!(amp::eval(amp!(|| (first(&(1u8, 2)), apply(self::first, &(1.5f32, 2.0)))))?, (1, 1.5));
        let twice = 4;
        assert_eq!(amp::eval(amp!(|| apply(|x| x + 1, twice)))?, 5);
        Ok(())
    });
}

#[test]
fn an_unmarked_function_that_hides_a_marked_one_is_refused() {
    fn first<T: Copy>(pair: &(T, T)) -> T {
        pair.1
    }

    #[restrict(cpu, amp)]
    fn caller() -> u32 {
        first(&(1, 2))
    }
    on_each(|| {
        assert_says(amp::eval(amp!(|| caller())), &["AMP0002", "is_refused::first"]);
        assert_says(amp::eval(amp!(|| first(&(1u32, 2)))), &["AMP0002", "is_refused::first"]);
        Ok(())
    });
}

same!(values_are_swapped_and_replaced(n: u32) -> ([u32; 3], Option<u32>, u32) {
    let (mut a, mut b) = (std::array::from_fn(|k| n + k as u32), Some(n));
    let [x, _, z] = &mut a;
    std::mem::swap(x, z);
    let old = std::mem::take(&mut b);
    (a, old, std::mem::replace(&mut a[0], size_of::<u64>() as u32) + a[0])
} for [5]);

#[restrict(cpu, amp)]
fn nth<'a, const K: usize, T>(items: &'a [T], _unused: &mut Option<&T>) -> &'a T {
    &items[K]
}

same!(a_turbofish_goes_with_references(a: [u8; 3]) -> u8 {
    *nth::<2, _>(&a, &mut None)
} for [[1, 2, 3]]);

/// Its operators disagree with its `partial_cmp`.
#[restrict(amp)]
#[derive(PartialEq)]
struct Interval(u32, u32);

#[restrict(cpu, amp)]
impl PartialOrd for Interval {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.0.partial_cmp(&other.0)
    }

    fn lt(&self, other: &Self) -> bool {
        self.1 < other.0
    }

    fn le(&self, other: &Self) -> bool {
        self.1 <= other.0
    }

    fn gt(&self, other: &Self) -> bool {
        self.0 > other.1
    }

    fn ge(&self, other: &Self) -> bool {
        self.0 >= other.1
    }
}

same!(a_tuple_asks_its_last_field_for_the_operator((a, b): (u32, u32)) -> [[bool; 4]; 4] {
    let operators = |(x, y): ((u32, Interval), (u32, Interval))| [x < y, x <= y, x > y, x >= y];
    let (x, y) = (Interval(a, a + 2), Interval(b, b + 2));
    let (first, second) = (((0, &x), 1.0), ((0, &y), if a == 0 { f32::NAN } else { 1.0 }));
    [
        [(&x,) < (&y,), (&x,) <= (&y,), (0, 0, (0, &x)) > (0, 0, (0, &y)), [&x] >= [&y]],
        [first < second, first <= second, first > second, first >= second],
        operators(((a, Interval(0, 0)), (b, Interval(0, 1)))),
        operators(((1, x), (1, y))),
    ]
} for crate::harness::pairs(&[0, 1, 2, 3], &[0, 1, 2, 3]));

#[restrict(amp)]
#[derive(Clone, Copy, Debug, PartialEq)]
enum Unfit {
    Number(std::num::TryFromIntError),
    Zero,
}

#[restrict(cpu, amp)]
impl From<std::num::TryFromIntError> for Unfit {
    fn from(error: std::num::TryFromIntError) -> Self {
        Self::Number(error)
    }
}

same!(a_failed_conversion_is_a_device_value(n: i32) -> (Result<u8, Unfit>, bool) {
    let narrow = |n: i32| -> Result<u8, Unfit> { if n == 0 { Err(Unfit::Zero) } else { Ok(u8::try_from(n)?) } };
    (narrow(n), narrow(n) == narrow(-1))
} for [-1, 0, 7, 256]);

#[test]
fn clamp_shows_its_limits() {
    let n = 5u8;
    on_each(|| {
        assert_says(amp::eval(amp!(|| 0.clamp(-(n as i64), -7))), &["min > max. min = -5, max = -7"]);
        assert_says(amp::eval(amp!(|| 'a'.clamp((b'a' + n) as char, 'b'))), &["min = 'f', max = 'b'"]);
        assert_says(amp::eval(amp!(|| 0f32.clamp(n as f32, 1.0))), &["NaN. min = 5.0, max = 1.0"]);
        assert_says(amp::eval(amp!(|| (0,).clamp((n,), (1,)))), &["assertion failed: min <= max"]);
        Ok(())
    });
}
