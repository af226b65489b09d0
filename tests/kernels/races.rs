//! Every accelerator reports data races, and nothing else.

use amp::prelude::*;

use crate::harness::{assert_says, on_each};

fn at(line: u32) -> String {
    format!("at {}:{line}", file!())
}

#[test]
fn a_race_names_both_threads_and_poisons_what_the_kernel_writes() {
    on_each(|| {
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
    on_each(|| {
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
fn a_race_that_needs_no_data_is_refused_before_the_launch() {
    on_each(|| {
        let (x, mut total) = (Array::filled(1000, 1u32)?, Array::<u32>::zeros(1)?);
        let launched = parallel_for_each(1000, amp!(|i| total[0] += x[i]));
        assert_says(
            launched,
            &["data race on `total[0]`", "thread 0 writes", "thread 1 reads", "`sum()`", "`.atomic()`"],
        );
        assert_says(total.to_vec(), &["data race"]);
        let mut empty = Array::<u32>::zeros(0)?;
        assert_says(parallel_for_each(1000, amp!(|i| empty[0] += x[i])).and_then(|()| empty.to_vec()), &["index is 0"]);
        Ok(())
    });
}

#[test]
fn one_collision_is_found_wherever_it_is() {
    on_each(|| {
        let len = 70_000;
        for [first, second] in [[3, len - 2], [len / 2 + 5, len / 2 - 5], [len, 0]] {
            let to = Array::from_fn(len, |i| if i == first { second } else { i })?;
            let [mut added, mut aimed, mut stored] = [(); 3].map(|()| Array::<u32>::zeros(len).unwrap());
            let outcomes = [
                parallel_for_each(len, amp!(|i| added[to[i]] += 1)).and_then(|()| added.get(7)),
                parallel_for_each(len, amp!(|i| aimed[if i == first { second } else { i }] += 1))
                    .and_then(|()| aimed.get(7)),
                amp::scatter((0..len as u32).amp_iter().map(amp!(|i: u32| i / 7)), &to, &mut stored)
                    .and_then(|()| stored.get(7)),
            ];
            for outcome in outcomes {
                if first == len {
                    assert_eq!(outcome?, 1);
                } else {
                    assert_says(outcome, &["data race", &format!("[{second}]`"), "thread "]);
                }
            }
        }
        Ok(())
    });
}

#[test]
fn a_large_scatter_may_leave_gaps_and_repeat_a_value() {
    on_each(|| {
        let len = 70_000;
        for (room, repeats, slip) in [(0, 0, 0), (999, 0, 0), (999, 1, 0), (999, 1, 1), (0, 1, 1), (0, 0, 0)] {
            let at = |i: usize| (if i == 500 { i - repeats } else { i } * 11) % len + room / 2;
            let pairs =
                Array::from_fn([len / 100, 100], |[y, x]| (at(y * 100 + x), u8::from([y, x] == [5, 0]) * slip))?;
            let mut out = Array::<(u8, f32)>::zeros(len + room)?;
            let launched = parallel_for_each(pairs.extent(), amp!(|i| out[pairs[i].0] = (pairs[i].1, 1.5)));
            match launched.and_then(|()| out.get(at(7))) {
                found if slip == 0 => assert_eq!(found?, (0, 1.5)),
                found => assert_says(found, &[&format!("`out[{}]`", at(499)), "thread [5, 0] w", "thread [4, 99] w"]),
            }
        }
        Ok(())
    });
}

#[test]
fn stores_may_agree_unless_a_thread_reads_them_or_changes_its_mind() {
    on_each(|| {
        let flag = |values: &[[u64; 2]], reader: usize| {
            let (values, mut flag, mut seen) = (Array::from_slice(values)?, Array::<u64>::zeros(1)?, Array::zeros(1)?);
            let kernel = amp!(|i| {
                flag[0] = values[i][0];
                flag[0] = values[i][1];
                if i == reader {
                    seen[0] = flag[0];
                }
            });
            parallel_for_each(values.extent(), kernel).and_then(|()| flag.get(0))
        };
        for value in [0, 7, u64::MAX] {
            assert_eq!(flag(&[[value; 2]; 300], 300)?, value);
            assert_says(flag(&[[value; 2]; 300], 17), &["data race on `flag[0]`"]);
            for bit in [0, 17, 40, 63] {
                let mut values = [[value; 2]; 300];
                values[299][0] ^= 1 << bit;
                assert_says(flag(&values, 300), &["data race on `flag[0]`"]);
            }
        }
        Ok(())
    });
}

#[test]
fn a_verdict_holds_only_for_its_domain_and_captures() {
    on_each(|| {
        let exchange = |len: usize, mask: usize, skips: usize| {
            let mut x = Array::from_fn(64, |k| 64 - k as u32)?;
            let kernel = amp!(|i| {
                let j = i ^ mask;
                if (j > i || i == skips) && x[i] != x[j] {
                    (x[i], x[j]) = (x[j], x[i]);
                }
            });
            parallel_for_each(len, kernel).and_then(|()| x.get(0))
        };
        for _ in 0..3 {
            assert_eq!(exchange(64, 5, 64)?, 59);
            assert_eq!(exchange(40, 5, 45)?, 59);
            assert_says(exchange(64, 5, 45), &["data race on `x[4"]);
        }
        Ok(())
    });
}

#[test]
fn sizes_that_differ_in_their_high_halves_race() {
    on_each(|| {
        let (to, mut out) = (Array::from_slice(&[3usize, 0, 1, 3])?, Array::<usize>::zeros(4)?);
        let outcome = parallel_for_each(4, amp!(|i| out[to[i]] = i << 40)).and_then(|()| out.to_vec());
        assert_says(outcome, &["data race on `out[3]`"]);
        let mut out = Array::<usize>::zeros(4)?;
        let looped = amp!(|i| (0..=to[1]).for_each(|k| out[to[i] + k] = i << 40));
        assert_says(parallel_for_each(4, looped).and_then(|()| out.to_vec()), &["data race on `out[3]`"]);
        Ok(())
    });
}

#[test]
fn the_waiver_lets_a_race_run() {
    on_each(|| {
        let (mut last, mut sum) = (Array::<usize>::zeros(1)?, Array::<f32>::zeros(1)?);
        parallel_for_each(100, amp!(|i| last[0] = i + 1).allow_races())?;
        assert!((1..=100).contains(&last.get(0)?));
        parallel_for_each(100, amp!(|_| sum[0] += 1.0).allow_races().fast_math())?;
        parallel_for_each(100, amp!(|_| sum[0] += 1.0).fast_math().allow_races())?;
        (0..100).amp_iter().for_each(amp!(|_: usize| sum[0] += 1.0).allow_races())?;
        let counted = (0..100u32).amp_iter().map(
            amp!(|k: u32| {
                sum[0] += 1.0;
                k
            })
            .allow_races(),
        );
        assert_eq!(counted.sum()?, 4950);
        assert!((4.0..=400.0).contains(&sum.get(0)?));
        assert_says((0..100).amp_iter().for_each(amp!(|_: usize| sum[0] += 1.0)), &["data race on `sum[0]`"]);
        Ok(())
    });
}

#[test]
fn a_kernel_that_fills_tile_memory_is_still_checked() {
    on_each(|| {
        let shuffle = |repeats: bool| {
            let to = Array::from_fn(128, |k| if repeats && k == 100 { 99 * 31 } else { k * 31 })?;
            let mut out = Array::<u32>::zeros(128)?;
            let kernel = amp!(|t: TiledIndex<Tile1<64>>| {
                let mut all = t.tile_static::<[u32; 4000]>();
                all[to[t]] = t.global as u32;
                t.barrier();
                out[t] = all[(t.global ^ 1) * 31];
            });
            parallel_for_each(Extent::from(128).tile(), kernel).and_then(|()| out.get(70))
        };
        assert_eq!(shuffle(false)?, 71);
        assert_says(shuffle(true), &["data race on the tile memory", "at index 3069", "thread 99", "thread 100"]);
        Ok(())
    });
}

#[test]
fn tickets_are_drawn_once_where_the_marks_do_not_fit() {
    on_each(|| {
        let draw = |sharers: usize| {
            let (mut next, mut out) = (Array::<u32>::zeros(1)?, Array::filled(130, 9u32)?);
            let tickets = next.atomic();
            let kernel = amp!(|t: TiledIndex<Tile1<64>>| {
                let mut all = t.tile_static::<[u32; 4000]>();
                let at = tickets[0].fetch_add(1) as usize / sharers;
                all[at] += 1;
                t.barrier();
                out[t] = all[at];
            });
            parallel_for_each(Extent::from(128).tile(), kernel)?;
            Ok((out.to_vec()?, next.get(0)?))
        };
        assert_eq!(draw(1)?, ([[1; 128].as_slice(), &[9; 2]].concat(), 128));
        assert_says(draw(1000), &["data race on the tile memory"]);
        Ok(())
    });
}

#[test]
fn a_tile_may_pass_any_number_of_barriers() {
    on_each(|| {
        let pass_round = |rounds: u32, slip: u32| {
            let (to, mut x) = (Array::from_slice(&[1usize, 0, 3, 2])?, Array::<u32>::zeros(4)?);
            let kernel = amp!(|t: TiledIndex<Tile1<2>>| {
                let mut shared = t.tile_static::<[u32; 2]>();
                for round in 0..rounds {
                    let at = if round % 2 == 0 { t.global } else { to[t] };
                    shared[at % 2] += 1;
                    x[if round == slip { t.origin } else { at }] += 1;
                    t.barrier();
                }
                x[t] += shared[t.local];
            });
            parallel_for_each(Extent::from(4).tile(), kernel).and_then(|()| x.get(3))
        };
        assert_eq!(pass_round(33_000, u32::MAX)?, 66_000);
        assert_says(pass_round(33_000, 32_900), &["data race on `x[", "no barrier between"]);
        Ok(())
    });
}

#[test]
fn a_thread_that_races_still_frees_its_lock() {
    on_each(|| {
        let (mut locks, mut total) = (Array::<u32>::zeros(1)?, Array::<u64>::zeros(1)?);
        let lock = locks.atomic();
        let add = amp!(|i| {
            let mut is_done = false;
            while !is_done {
                if lock[0].compare_exchange(0, 1).is_ok() {
                    total[0] += i as u64;
                    lock[0].store(0);
                    is_done = true;
                }
            }
        });
        assert_says(parallel_for_each(40, add).and_then(|()| total.get(0)), &["data race on `total[0]`: thread "]);
        Ok(())
    });
}

#[test]
fn a_proof_assumes_only_what_holds() {
    on_each(|| {
        let (x, mut total) = (Array::from_slice(&[-1, 2])?, Array::<u32>::zeros(1)?);
        let two_trips = amp!(|_| {
            let (mut has_negative, mut has_positive) = (false, false);
            for k in 0..x.len() {
                let value = x[k];
                if value < 0 {
                    has_negative = true;
                } else if value > 0 {
                    has_positive = true;
                }
            }
            if has_negative & has_positive {
                total[0] += 1;
            }
        });
        assert_says(parallel_for_each(100, two_trips).and_then(|()| total.get(0)), &["data race"]);

        // A device would fault on the cast.
        let mut lanes = Array::<[u32; 4]>::zeros_on(&Accelerator::cpu(), 1)?;
        let wrapped = parallel_for_each(100, amp!(|i| lanes[0][(0 - i as i64) as usize % 4] += 1));
        assert_says(wrapped, &["data race on `lanes[0]`, in its `[0]`"]);
        Ok(())
    });
}

#[test]
fn a_thread_may_store_twice_beside_a_race() {
    on_each(|| {
        let (step, mut out) = (Array::from_fn(4096, |i| u8::from(i == 3000))?, Array::<u32>::zeros(4400)?);
        let kernel = amp!(|i| {
            out[i + step[i] as usize] = i as u32 + 1;
            if i == 0 {
                out[0] = 99;
            }
        });
        assert_says(parallel_for_each(4096, kernel).and_then(|()| out.get(0)), &["data race on `out[3001]`"]);
        Ok(())
    });
}

#[test]
fn equal_enums_and_any_nans_are_the_same_value() {
    on_each(|| {
        for len in [100, 3000] {
            let (x, mut found) = (Array::from_fn(len, |i| i as u32)?, Array::<Option<(u32, f32)>>::zeros(1)?);
            let mut find = |least: u32| {
                let kernel = amp!(|i| found[0] = if x[i] >= least { Some((x[i], x[i] as f32)) } else { None });
                parallel_for_each(len, kernel).and_then(|()| found.get(0))
            };
            assert_eq!(find(5000)?, None);
            assert_says(find(99), &["data race on `found[0]`"]);

            let (nans, mut out) = (Array::from_fn(len, |i| f32::from_bits(!(i as u32)))?, Array::<f32>::zeros(1)?);
            parallel_for_each(len, amp!(|i| out[0] = nans[i]))?;
            assert!(out.get(0)?.is_nan());
        }
        Ok(())
    });
}

#[test]
fn a_check_of_addresses_ends_if_the_kernel_does() {
    on_each(|| {
        let (x, mut out) = (Array::filled(8, 1u32)?, Array::<u32>::zeros(2)?);
        let nested = amp!(|i| {
            for a in 0..1000 {
                for b in 0..1000 {
                    for c in 0..1000 {
                        out[i ^ 1] += 1;
                        if x[(a + b + c) % 8] == 1 {
                            return;
                        }
                    }
                }
            }
        });
        parallel_for_each(2, nested)?;
        let end = u32::MAX as usize;
        let overrun = parallel_for_each(2, amp!(|i| (0..end).for_each(|k| out[i ^ 1] += x[k])));
        assert_says(overrun.and_then(|()| out.get(0)), &["index is 8"]);
        Ok(())
    });
}

#[test]
fn a_race_names_its_field() {
    on_each(|| {
        let (to, mut cells) = (Array::from_slice(&[1usize, 0, 1])?, Array::<Cell>::zeros(2)?);
        let outcome = parallel_for_each(3, amp!(|i| cells[to[i]].marks[to[i] + 1] += 1)).and_then(|()| cells.get(0));
        assert_says(outcome, &["data race on `cells[1]`, in its `.marks[2]`"]);
        Ok(())
    });
}

#[test]
fn a_shuffle_orders_nothing() {
    on_each(|| {
        let (to, mut out) = (Array::from_fn(8, |k| k ^ 1)?, Array::<u32>::zeros(8)?);
        let kernel = amp!(|t: TiledIndex<Tile1<8>>| {
            let mut shared = t.tile_scratch::<u32, 1>([8]);
            shared[t.local] = 1;
            let other = t.subgroup::<4>().shuffle(t.local as u32, 0);
            out[t] = shared[to[t]] + other;
        });
        let outcome = parallel_for_each(Extent::from(8).tile(), kernel).and_then(|()| out.to_vec());
        assert_says(outcome, &["data race on the tile memory"]);
        Ok(())
    });
}

#[restrict(cpu, amp)]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Cell {
    lanes: [u64; 2],
    owner: Option<i64>,
    marks: [u8; 4],
}

#[test]
fn threads_may_share_an_element_by_its_parts_or_by_atomics() {
    on_each(|| {
        let start = Cell { lanes: [1, 2], owner: Some(-2 << 32), marks: [0, 0, 0, 3] };
        let (mut cells, mut next) = (Array::from_slice(&[start])?, Array::<u32>::zeros(1)?);
        let (mut queue, tickets) = (Array::<usize>::zeros(3)?, next.atomic());
        parallel_for_each(
            3,
            amp!(|i| {
                match cells[0].owner {
                    Some(owner) if i < (-owner >> 32) as usize => cells[0].lanes[i] *= 2,
                    _ => {}
                }
                cells[0].marks[1] = 9;
                queue[tickets[0].fetch_add(1) as usize] = i;
            }),
        )?;
        assert_eq!(cells.to_vec()?, [Cell { lanes: [2, 4], marks: [0, 9, 0, 3], ..start }]);
        let mut queue = queue.to_vec()?;
        queue.sort_unstable();
        assert_eq!(queue, [0, 1, 2]);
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
    on_each(|| {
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
        // Which of its races is found first depends on the driver.
        let (memory, read) = (format!("tile memory from {}:{}", file!(), line + 4), format!("reads {}", at(line + 13)));
        for barriers in [[false, true], [true, false]] {
            assert_says(transpose(barriers), &[&memory, &read, &format!("writes at {}", file!()), "no barrier"]);
        }
        Ok(())
    });
}

#[test]
fn a_barrier_orders_the_arrays_of_one_tile_only() {
    on_each(|| {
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
fn the_check_computes_what_rustc_does() {
    on_each(|| {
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
            parallel_for_each(40, kernel).and_then(|()| count.get(0))
        };
        compare(&expected)?;
        expected[39] += 1;
        assert_says(compare(&expected), &["data race on `count[0]`"]);
        Ok(())
    });
}

#[restrict(amp)]
fn stirred(x: &Array<u64>, at: usize) -> u64 {
    stir_1(&mut [[x[at] as i16; 3]; 2], &[1, 2, 3])
}

#[test]
fn a_function_that_stays_a_call_is_checked_too() {
    on_each(|| {
        let pass_on = |waits: bool| {
            let [mut x, mut out] = [(); 2].map(|()| Array::<u64>::zeros(8).unwrap());
            let kernel = amp!(|t: TiledIndex<Tile1<8>>| {
                x[t] = stir_5(&mut [[t.global as i16; 3]; 2], &[4, 5, 6]);
                if waits {
                    t.barrier();
                }
                out[t] = stirred(&x, t.global ^ 1) ^ stirred(&x, t.global ^ 2);
            });
            parallel_for_each(Extent::from(8).tile(), kernel).and_then(|()| out.get(0))
        };
        pass_on(true)?;
        assert_says(pass_on(false), &["data race on `x[", "no barrier between"]);
        Ok(())
    });
}
