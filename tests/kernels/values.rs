#![allow(clippy::const_is_empty, clippy::needless_range_loop, reason = "kernels loop over ranges")]

use amp::prelude::*;

#[restrict(amp)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Body {
    alive: bool,
    id: usize,
    at: [f32; 3],
    charge: (i32, Unit),
    mass: f32,
}

#[restrict(amp)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Unit;

#[restrict(amp)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Pair<T>(T, T);

const FIRST: Body = Body { alive: true, id: 1, at: [2.0, 3.0, 4.0], charge: (-5, Unit), mass: 6.0 };
const SECOND: Body = Body { alive: false, id: 7, at: [8.0, 9.0, 10.0], charge: (11, Unit), mass: 12.0 };

same! { structs_keep_their_layout(x: [Body; 2]) -> (usize, f32, Body) {
    (x[1].id, x[0].at[2] + x[1].at[0], Body { mass: x[0].mass, alive: !x[1].alive, ..x[1] })
} for [[FIRST, SECOND], [SECOND, FIRST]] }

same! { a_local_array_of_structs_is_indexed_at_run_time((i, j): (usize, usize)) -> [Body; 3] {
    let mut bodies = [FIRST, SECOND, Body::default()];
    bodies[i].at[j] += 100.0;
    bodies[j].charge.0 -= 1;
    bodies.swap(0, i);
    bodies
} for crate::harness::pairs(&[0, 1, 2, 3], &[0, 2, 5]) }

same! { destructuring(x: (Body, Pair<i32>)) -> (f32, f32, i32, i32, usize) {
    let (Body { at: [first, .., last], charge: (charge, _), id, .. }, Pair(a, mut b)) = x;
    b -= a;
    let (.., c) = (1, 2, charge);
    (first, last, b, c, id)
} for [(FIRST, Pair(3, 10))] }

same! { destructuring_assignment(x: (i32, i32)) -> (i32, i32, [i32; 2]) {
    let (mut a, mut b) = x;
    let mut both = [0; 2];
    (a, b) = (b, a + b);
    [both[1], _, both[0]] = [a, 0, b];
    (a, b, both)
} for [(1, 2)] }

same! { copies_are_independent(x: i32) -> (Pair<i32>, Pair<i32>, [i32; 2], [i32; 2]) {
    let (mut pair, mut array) = (Pair(x, 1), [x, 2]);
    let (old_pair, old_array) = (pair, array);
    pair.0 += 100;
    array[0] += 100;
    (old_pair, pair, old_array, array)
} for [5] }

same! { a_struct_comes_from_a_branch(x: (i32, i32)) -> Pair<i32> {
    let span = if x.0 <= x.1 { Pair(x.0, x.1) } else { Pair(x.1, x.0) };
    Pair(span.0, span.1 - span.0)
} for [(2, 9), (9, -2)] }

same! { nested_arrays(x: usize) -> ([[u32; 3]; 2], usize, bool) {
    let mut grid = [[7; 3]; 2];
    for row in 0..grid.len() {
        grid[row][x] = row as u32;
    }
    let none: [u32; 0] = [];
    grid[0] = [grid[1][0], grid[0][2], 1];
    (grid, grid[0].len(), none.is_empty())
} for [0, 2, 3] }

const SQUARES: [u32; 100] = {
    let (mut table, mut k) = ([0; 100], 0);
    while k < 100 {
        table[k] = (k * k) as u32;
        k += 1;
    }
    table
};
static OFFSETS: [(i32, f32); 3] = [(-1, 0.5), (0, 0.25), (1, 2.0)];

same! { constant_tables(x: usize) -> (u32, (i32, f32), f32) {
    const EIGHTH: f32 = 1.0 / 8.0;
    (SQUARES[x] + SQUARES[3], OFFSETS[x % 3], EIGHTH + const { 7.0 / 2.0 } + std::f64::consts::PI as f32)
} for [0, 50, 99, 100] }

#[allow(clippy::clone_on_copy, reason = "that is the subject")]
mod derives {
    use super::*;

    same! { derived_traits_are_amp(x: (Body, Pair<f32>)) -> ([bool; 5], Body, Pair<f32>) {
        let fresh = Body { id: 7, ..Default::default() };
        let same = [x.0 == FIRST, x.0 != SECOND, x.1 == Pair::default(), x.0.at == FIRST.at, (1, x.0.id) == (1, fresh.id)];
        (same, x.0.clone(), x.1.clone())
    } for [(FIRST, Pair(0.0, -0.0)), (SECOND, Pair(f32::NAN, 0.0))] }
}

same! { rustc_types_the_literals(x: u32) -> (u32, i32, f32, u32, usize) {
    let late = 4_000_000_000;
    let all = !0;
    let wrapped = x.wrapping_add(late) & all;
    (wrapped, -2147483648, 16_777_217.0 - 16_777_216.0, -1i32 as u32, 2.9 as usize + (0x10 | 0b1))
} for [1, u32::MAX] }

same! { shadowing(x: i32) -> (f32, i32) {
    let before = x;
    let x = x * 3;
    let x = { let x = x + 1; x * x } - x;
    let x = x as f32 / 2.0;
    (x, before)
} for [1, -2] }
