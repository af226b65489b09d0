//! In a debug build the CPU accelerator reports data races, and nothing else.

#![cfg(debug_assertions)]

use amp::prelude::*;

use crate::harness::assert_says;

fn on_cpu(test: impl Fn() -> amp::Result<()>) {
    Accelerator::cpu().install(test).unwrap();
}

fn at(line: u32) -> String {
    format!("at {}:{line}", file!())
}

#[test]
fn a_race_names_both_threads_and_poisons_what_the_kernel_writes() {
    on_cpu(|| {
        let (mut grid, other) = (Array::<u32, 2>::zeros([4, 3])?, Array::from_slice(&[7])?);
        let line = line!();
        let shift = amp!(|[y, x]| {
            let above = grid[[(y + 3) % 4, x]];
            grid[[y, x]] = above + other[0];
        });
        let (read, write) =
            (format!("thread [1, 0] reads {}", at(line + 2)), format!("[0, 0] writes {}", at(line + 3)));
        assert_says(parallel_for_each([4, 3], shift), &["data race on `grid[[0, 0]]`", &read, &write]);
        assert_says(grid.to_vec(), &["data race"]);
        assert_eq!(other.to_vec()?, [7]);
        Ok(())
    });
}

#[test]
fn a_scatter_races_only_if_two_values_meet() {
    on_cpu(|| {
        let scatter = |pairs: &[(usize, u8)]| {
            let (pairs, mut out) = (Array::from_slice(pairs)?, Array::<u8>::zeros(9)?);
            let mut whole = out.view_mut();
            let mut part = whole.section(1, 8)?;
            parallel_for_each(pairs.extent(), amp!(|i| part[pairs[i].0] = pairs[i].1))?;
            drop(part);
            drop(whole);
            out.to_vec()
        };
        assert_eq!(scatter(&[(1, 5), (0, 6), (1, 5), (2, 7)])?, [0, 6, 5, 7, 0, 0, 0, 0, 0]);
        assert_says(scatter(&[(1, 5), (0, 6), (2, 7), (1, 4)]), &["`part[1]`", "thread 0 writes", "thread 3 writes"]);
        assert_says(scatter(&[(1, 5), (8, 6)]), &["index is 8"]);
        Ok(())
    });
}

#[test]
fn a_large_launch_is_searched_at_its_ends_and_its_middle() {
    on_cpu(|| {
        let len = 1 << 22;
        for [first, second] in [[3, len - 2], [len / 2 + 5, len / 2 - 5]] {
            let mut x = Array::<u32>::zeros(len)?;
            let launched = parallel_for_each(len, amp!(|i| x[if i == first { second } else { i }] += 1));
            assert_says(launched, &["data race", &format!("thread {first} "), &format!("thread {second} ")]);
        }
        Ok(())
    });
}

#[restrict(cpu, amp)]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Cell {
    lanes: [f64; 2],
    owner: Option<i64>,
    marks: [u8; 4],
}

#[test]
fn threads_may_share_an_element_by_its_parts_or_by_atomics() {
    on_cpu(|| {
        let start = Cell { lanes: [1.0, 2.0], owner: Some(-2 << 32), marks: [0, 0, 0, 3] };
        let (mut cells, mut next) = (Array::from_slice(&[start])?, Array::<u32>::zeros(1)?);
        let (mut queue, tickets) = (Array::<usize>::zeros(3)?, next.atomic());
        parallel_for_each(
            3,
            amp!(|i| {
                match cells[0].owner {
                    Some(owner) if i < (-owner >> 32) as usize => cells[0].lanes[i] *= 2.0,
                    _ => {}
                }
                cells[0].marks[1] = 9;
                queue[tickets[0].fetch_add(1) as usize] = i;
            }),
        )?;
        assert_eq!(cells.to_vec()?, [Cell { lanes: [2.0, 4.0], marks: [0, 9, 0, 3], ..start }]);
        assert_eq!(queue.to_vec()?, [0, 1, 2]);
        Ok(())
    });
}

#[restrict(amp)]
#[derive(Clone, Copy)]
struct Block {
    rows: [[u16; 4]; 4],
    total: u32,
}

#[test]
fn each_missing_barrier_is_found() {
    on_cpu(|| {
        let line = line!();
        let transpose = |[first, second]: [bool; 2]| {
            let mut out = Array::<u32, 2>::zeros([8, 8])?;
            let kernel = amp!(|t: TiledIndex<Tile2<4, 4>>| {
                let (mut block, [y, x]) = (t.tile_static::<Block>(), t.local);
                for round in 1..=2 {
                    block.rows[y][x] = (round * y) as u16;
                    if t.flat_local() == 5 {
                        block.total = 10;
                    }
                    if first {
                        t.barrier();
                    }
                    out[t] += u32::from(block.rows[x][y]) + block.total;
                    if second {
                        t.barrier();
                    }
                }
            });
            parallel_for_each(Extent::from([8, 8]).tile(), kernel).and_then(|()| out.to_vec())
        };
        assert_eq!(transpose([true, true])?[..8], [20, 23, 26, 29, 20, 23, 26, 29]);
        let (memory, write, read) = (format!("tile memory from {}:{}", file!(), line + 4), at(line + 6), at(line + 13));
        let (write, read) = (format!("writes {write}"), format!("reads {read}"));
        assert_says(
            transpose([false, true]),
            &[&memory, &write, &read, "thread [0, 1]", "thread [1, 0]", "no barrier"],
        );
        assert_says(transpose([true, false]), &[&memory, &write, &read, "no barrier"]);
        Ok(())
    });
}

#[test]
fn a_barrier_orders_the_arrays_of_one_tile_only() {
    on_cpu(|| {
        let mirror = |span: usize, waits: bool| {
            let mut x = Array::from_fn(16, |k| k as u32)?;
            let kernel = amp!(|t: TiledIndex<Tile1<8>>| {
                let mut seen = x[t.global ^ (span - 1)];
                for _ in 0..2 {
                    // Each trip has other memory.
                    let mut passed = t.tile_static::<[u32; 8]>();
                    passed[t.local] += seen;
                    seen = t.reduce(0, u32::max) + passed[t.local ^ 1];
                }
                if waits {
                    t.barrier();
                }
                x[t] = seen;
            });
            parallel_for_each(Extent::from(16).tile(), kernel).and_then(|()| x.to_vec())
        };
        assert_eq!(mirror(8, true)?[..8], [7, 6, 5, 4, 3, 2, 1, 0]);
        assert_says(mirror(8, false), &["data race on `x[", "no barrier between"]);
        assert_says(mirror(16, true), &["data race on `x[", "two tiles"]);
        Ok(())
    });
}

#[restrict(cpu, amp)]
fn stir_0(state: &mut [[i16; 3]; 2], table: &[isize; 3]) -> u64 {
    'rows: for y in 0..=1 {
        for x in (0..3).rev() {
            if state[y][x] % 7 == 0 {
                continue 'rows;
            }
            state[y][x] = state[1 - y][(x + 1) % 3].wrapping_mul(-31) ^ (table[x] / 2) as i16;
        }
    }
    state[0] = [state[1][2].wrapping_add(1); 3];
    (f32::from(state[1][0]) * 1.5).abs().sqrt().to_bits().into()
}

/// Enough paths that some calls are not inlined.
macro_rules! stirs {
    ($last:ident) => {};
    ($below:ident $level:ident $($above:ident)*) => {
        #[restrict(cpu, amp)]
        fn $level(state: &mut [[i16; 3]; 2], table: &[isize; 3]) -> u64 {
            if state[1][1] < 0 { $below(state, table).rotate_left(37) } else { !$below(state, table) ^ state[0][0] as u64 }
        }
        stirs!($level $($above)*);
    };
}

stirs!(stir_0 stir_1 stir_2 stir_3 stir_4 stir_5 stir_6 stir_7);

#[test]
fn the_search_computes_what_rustc_does() {
    on_cpu(|| {
        let table = [-77, 1001, -4000];
        let start = |k: usize| [[k as i16 * 251, -5, 9], [3, 100 - 7 * k as i16, 11]];
        let (starts, mut count) = (Array::from_fn(40, start)?, Array::<u32>::zeros(1)?);
        let mut expected: Vec<_> = (0..40).map(|k| stir_7(&mut start(k), &table)).collect();
        // A thread that gets another result races with the first.
        let mut compare = |expected: &[u64]| {
            let expected = Array::from_slice(expected)?;
            let kernel = amp!(|i| {
                let mut state = starts[i];
                if i == 0 || stir_7(&mut state, &table) != expected[i] {
                    count[0] += 1;
                }
            });
            parallel_for_each(40, kernel)
        };
        compare(&expected)?;
        expected[39] += 1;
        assert_says(compare(&expected), &["data race", "thread 39"]);
        Ok(())
    });
}
