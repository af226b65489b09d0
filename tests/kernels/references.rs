#![allow(clippy::needless_range_loop, reason = "kernels loop over ranges")]

use amp::prelude::*;

use crate::harness::{assert_says, on_each};

#[restrict(amp)]
#[derive(Clone, Copy, Debug)]
struct Account {
    balance: i32,
    history: [i32; 3],
}

#[restrict(cpu, amp)]
impl Account {
    fn entry(&mut self, k: usize) -> &mut i32 {
        if k < 3 { &mut self.history[k] } else { &mut self.balance }
    }

    fn latest(&self) -> &i32 {
        &self.history[2]
    }
}

#[restrict(cpu, amp)]
fn exchange(a: &mut i32, b: &mut i32) {
    (*a, *b) = (*b, *a);
}

#[restrict(cpu, amp)]
fn total(values: &[i32]) -> i32 {
    let mut sum = 0;
    for k in 0..values.len() {
        sum += values[k];
    }
    sum
}

const ACCOUNT: Account = Account { balance: 1, history: [2, 3, 4] };

same! { to_fields_and_elements(k: usize) -> (Account, i32) {
    let mut account = ACCOUNT;
    exchange(&mut account.balance, &mut account.history[k % 3]);
    *account.entry(k) += 10;
    (account, account.latest() + 1)
} for [0, 2, 3] }

same! { chosen_at_run_time(x: u32) -> (i32, i32, i32) {
    let (mut a, mut b) = (1, 2);
    let chosen = if x > 0 { &mut a } else { &mut b };
    *chosen *= 10;
    let (short, long) = ([a, b], [5, 6, 7]);
    let slice: &[i32] = if x > 1 { &short } else { &long };
    (a, b, total(slice) + slice[x as usize])
} for [0, 1, 2] }

same! { exchanged_in_a_loop(trips: u32) -> ([i32; 2], [i32; 2]) {
    let (mut a, mut b) = ([1, 2], [0; 2]);
    let (mut from, mut to) = (&mut a, &mut b);
    for _ in 0..trips {
        *to = [from[1], from[0] + from[1]];
        (from, to) = (to, from);
    }
    (a, b)
} for [0, 1, 2, 5] }

same! { to_the_largest_so_far(x: [i32; 4]) -> i32 {
    let mut best = &-100;
    for k in 0..4 {
        if &x[k] > best { best = &x[k]; }
    }
    *best
} for [[3, 9, 2, 1], [-200; 4], [1, 2, 3, 4]] }

#[restrict(cpu, amp)]
fn read_then_clear(place: &mut i32) -> i32 {
    let &mut old = place;
    let copy = *place;
    *place = 0;
    old + copy
}

#[allow(clippy::needless_borrow, clippy::toplevel_ref_arg, reason = "those are the subjects")]
mod coerced {
    use super::*;

    same! { references_to_references(x: i32) -> (i32, i32, i32, i32) {
        let (mut a, b) = (x, 7);
        let mut inner = &mut a;
        let doubled = read_then_clear(&mut &mut inner);
        let mut current = &x;
        let first: &i32 = &current;
        current = &b;
        (doubled, a, *first, *current)
    } for [3] }

    same! { patterns_borrow(x: (i32, i32)) -> (i32, i32, i32) {
        let mut pair = x;
        let (first, second) = &mut pair;
        *first += *second;
        let (ref mut again, copy) = pair;
        *again *= 2;
        let &(a, b) = &pair;
        (a, b, copy)
    } for [(1, 2)] }
}

#[restrict(amp)]
struct Cursor<'a> {
    values: &'a mut [i32; 3],
    at: usize,
}

#[restrict(cpu, amp)]
impl Cursor<'_> {
    fn push(&mut self, value: i32) {
        self.values[self.at] = value;
        self.at += 1;
    }
}

same! { kept_in_a_struct(count: i32) -> [i32; 3] {
    let mut values = [0; 3];
    let mut cursor = Cursor { values: &mut values, at: 0 };
    for k in 0..count { cursor.push(k + 10); }
    values
} for [0, 3, 4] }

#[test]
fn into_arrays() {
    on_each(|| {
        let (near, far) = (Array::from_slice(&[1, 2])?, Array::from_slice(&[10, 20, 30, 40])?);
        let mut accounts = Array::<Account>::filled(4, ACCOUNT)?;
        parallel_for_each(
            4,
            amp!(|i| {
                let source = if i < near.len() { &near } else { &far };
                let account = &mut accounts[i];
                *account.entry(i) = source[i] + total(&account.history);
            }),
        )?;
        let entries: Vec<_> = accounts.to_vec()?.iter_mut().enumerate().map(|(k, account)| *account.entry(k)).collect();
        assert_eq!(entries, [10, 11, 39, 49]);
        Ok(())
    });
}

same!(an_array_holds_references((a, k): ([i32; 3], usize)) -> ([i32; 3], i32, i32, i32) {
    let (mut a, mut b, mut c) = (a, 10, 20);
    let picked = *[&a[k], &b, &c][k];
    let mut targets = [&mut a[2 - k], &mut b, &mut c];
    *targets[k] += 100;
    if k == 1 {
        let [first, second, third] = targets;
        targets = [third, first, second];
    }
    *targets[0] *= 2;
    *targets[1] -= 1;
    (a, b, c, picked)
} for [([1, 2, 3], 0), ([1, 2, 3], 1), ([1, 2, 3], 2), ([1, 2, 3], 3)]);

same!(references_are_stored_by_index((row, column): (usize, usize)) -> (u32, u32, [u32; 3]) {
    let table = [1, 2, 3, 4];
    let mut grid = [[&table[0]; 2], [&table[1], &table[row]]];
    grid[row][column] = &table[3];
    let line = grid[column];
    let mut found: [Option<&u32>; 3] = [None; 3];
    found[row] = Some(&table[column]);
    found[2] = Some(&table[row + 2]);
    let value = |k: usize| if let Some(value) = found[k] { *value } else { 0 };
    (*line[0] * 10 + *line[1], *grid[1][row], [value(0), value(1), value(2)])
} for [(0, 0), (0, 1), (1, 0), (1, 1)]);

#[test]
fn an_array_holds_references_to_arrays() {
    on_each(|| {
        let (a, b, mut out) = (Array::from_slice(&[1, 2])?, Array::from_slice(&[3, 4, 5])?, Array::<i32>::zeros(3)?);
        parallel_for_each(3, amp!(|i| out[i] = [&a, &b, &b][i][i]))?;
        assert_eq!(out.to_vec()?, [1, 4, 5]);
        Ok(())
    });
}

#[test]
fn a_long_array_holds_only_one_reference() {
    on_each(|| {
        assert_eq!(
            amp::eval(amp!(|| {
                let x = 7;
                let all = [&x; 100];
                *all[*all[0]]
            }))?,
            7
        );
        let mixed = amp!(|i| {
            let (x, y) = (1, 2);
            let mut all = [&x; 100];
            all[i] = &y;
            *all[1]
        });
        assert_says(parallel_for_each(1, mixed), &["more than 64 elements"]);
        Ok(())
    });
}

const PALETTE: [(u8, f32); 4] = [(3, 0.5), (9, -1.0), (1, 2.0), (9, 4.0)];
const DIGITS: &[u8; 3] = b"135";

same!(a_reference_into_a_constant_table_outlives_a_loop(floor: u8) -> ((u8, f32), Option<u8>, f32) {
    let mut best = &PALETTE[0];
    for entry in &PALETTE {
        for other in &PALETTE {
            if entry.0 > floor && other.1 < entry.1 {
                best = other;
            }
        }
    }
    let highest = PALETTE.iter().max_by(|a, b| a.0.cmp(&b.0)).unwrap();
    (*best, DIGITS.iter().find(|digit| **digit - b'0' > floor).copied(), highest.1)
} for [0, 2, 4, 9]);

same!(byte_strings_are_constant_arrays(n: usize) -> (u8, usize, bool) {
    let digits: &[u8] = DIGITS;
    (b"0123456789abcdef"[n], digits[n % 3..].len(), digits == b"135")
} for [0, 11, 16]);

#[restrict(cpu, amp)]
#[derive(Clone, Copy, Debug)]
struct Offset(i32);

#[restrict(cpu, amp)]
impl std::ops::Neg for &Offset {
    type Output = Offset;

    fn neg(self) -> Offset {
        Offset(-self.0)
    }
}

same!(an_operator_takes_a_reference(offset: Offset) -> Offset { -&offset } for [Offset(3)]);
