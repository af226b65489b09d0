//! Every thread of a tile reaches the same barriers, whatever happens to the others.

use amp::prelude::*;

use crate::harness::{assert_says, on_each};

type Thread = TiledIndex<Tile1<64>>;

fn run(kernel: impl amp::Kernel<Thread>) -> amp::Result<()> {
    parallel_for_each(Extent::from(256).tile(), kernel)
}

#[restrict(amp)]
fn wait_if(t: Thread, condition: bool) {
    if condition {
        t.barrier();
    }
}

#[restrict(amp)]
fn wait_often(t: Thread, trips: usize) {
    for trip in 0..4 {
        if trip == trips {
            return;
        }
        t.barrier();
    }
}

#[test]
fn a_barrier_that_some_threads_could_miss_is_refused() {
    on_each(|| {
        let mut x = Array::<usize>::zeros(256)?;
        let refused = &["AMP0017", "barriers.rs:16", "barriers.rs:15"];
        assert_says(run(amp!(|t| wait_if(t, t.local < 8))), refused);
        assert_says(run(amp!(|t| wait_often(t, t.global))), &["AMP0017", "barriers.rs:26", "barriers.rs:23"]);
        // Another tile could change it between two threads' reads.
        let written = amp!(|t: Thread| {
            x[t] = 1;
            wait_if(t, x[0] == 0);
        });
        assert_says(run(written), refused);
        let racing = amp!(|t: Thread| {
            let mut flag = t.tile_static::<bool>();
            wait_if(t, *flag);
            t.barrier();
            let seen = *flag;
            *flag = true;
            wait_if(t, seen);
        });
        assert_says(run(racing), refused);
        Ok(())
    });
}

#[test]
fn threads_may_part_and_rejoin() {
    on_each(|| {
        let (trips, mut sums) = (Array::from_slice(&[0usize, 1, 2, 3])?, Array::<usize>::zeros(4)?);
        run(amp!(|t| {
            let (mut slots, mut id) = (t.tile_static::<[usize; 64]>(), 0);
            while id != t.local {
                id += if t.local % 2 == 0 { 2 } else { 1 };
            }
            slots[id] = id + 1;
            wait_often(t, trips[t.tile]);
            wait_if(t, t.tile < sums.len());
            if t.local == 0 {
                sums[t.tile] = slots.iter().sum();
            }
        }))?;
        assert_eq!(sums.to_vec()?, [2080; 4]);
        Ok(())
    });
}

#[test]
fn what_a_tile_has_agreed_on_may_lead_to_a_barrier() {
    on_each(|| {
        let mut x = Array::from_fn(256, |k| k as u32)?;
        run(amp!(|t| {
            let mut value = x[t];
            while t.reduce(value, u32::max) >= 16 {
                value /= 2;
            }
            x[t] = value;
        }))?;
        assert_eq!(x.to_vec()?, (0..256).map(|k| k >> [2, 3, 4, 4][k as usize / 64]).collect::<Vec<u32>>());
        Ok(())
    });
}

#[test]
fn threads_may_skip_the_rest_of_a_trip_after_its_barrier() {
    on_each(|| {
        let mut x = Array::from_fn(256, |k| k as u32)?;
        run(amp!(|t| {
            let mut value = x[t];
            'trips: for trip in 0..t.reduce(u64::from(value), u64::max) / 64 + 2 {
                if t.broadcast(value, 0) == 130 {
                    break;
                }
                value += 1;
                for _ in 0..t.local % 3 {
                    if trip % 2 == 0 {
                        continue 'trips;
                    }
                }
                value += 1000 * u32::from(t.local > 0);
            }
            x[t] = value;
        }))?;
        let expected = (0..256).map(|k| {
            let (trips, local) = ([2, 3, 2, 5][k as usize / 64], k % 64);
            k + trips + 1000 * u32::from(local > 0) * if local % 3 == 0 { trips } else { trips / 2 }
        });
        assert_eq!(x.to_vec()?, Vec::from_iter(expected));
        Ok(())
    });
}

#[test]
fn threads_may_skip_the_rest_of_a_trip_that_declares_memory() {
    on_each(|| {
        let (mut x, trips) = (Array::<u32>::zeros(256)?, 3);
        run(amp!(|t| for _ in 0..trips {
            let mut slots = t.tile_static::<[u32; 64]>();
            slots[t.local] += 1;
            if t.local % 2 == 0 {
                continue;
            }
            x[t] += slots[t.local];
        }))?;
        assert_eq!(x.to_vec()?, [0, 3].repeat(128));
        Ok(())
    });
}

#[test]
fn one_jump_may_be_taken_by_all_before_a_barrier_and_by_some_after_it() {
    on_each(|| {
        let (mut x, trips) = (Array::<usize>::zeros(256)?, 3);
        run(amp!(|t| 'trips: for trip in 0..trips {
            for k in 0..trips {
                if trip + k == 4 {
                    continue 'trips;
                }
            }
            x[t] += t.broadcast(t.local, 10);
            for k in 0..trips {
                if t.local % 4 == k {
                    continue 'trips;
                }
            }
            x[t] += 1;
        }))?;
        assert_eq!(x.to_vec()?, [20, 20, 20, 22].repeat(64));
        Ok(())
    });
}

#[test]
fn a_thread_may_fault_between_its_last_barrier_and_a_declaration() {
    on_each(|| {
        let mut x = Array::from_fn(256, |k| k as u32)?;
        let launched = run(amp!(|t| {
            let (top, quotient) = (t.reduce(x[t], u32::max), 100 / x[t]);
            if top > 3 {
                let mut slots = t.tile_static::<[u32; 64]>();
                slots[t.local] += quotient;
                x[t] = slots[t.local];
            }
        }));
        assert_says(launched.and_then(|()| x.to_vec()), &["divide by zero", "thread 0"]);
        Ok(())
    });
}

#[test]
fn a_fault_ends_the_loops_that_its_check_would_have_kept_short() {
    on_each(|| {
        let (mut x, trips) = (Array::<u64>::zeros(256)?, u64::MAX);
        let before = run(amp!(|t| {
            assert!(t.local > 0 || trips < 100, "too many");
            t.barrier();
            x[t] = (0..trips).fold(x[t], |hash, k| hash.wrapping_mul(31) ^ k);
        }));
        assert_says(before.and_then(|()| x.to_vec()), &["too many"]);
        x.fill(0)?;
        let within = run(amp!(|t| for trip in 0..trips {
            assert!(trip < 3 + t.local as u64, "too many");
            x[t] = t.broadcast(trip, 1);
        }));
        assert_says(within.and_then(|()| x.to_vec()), &["too many"]);
        Ok(())
    });
}

#[test]
fn each_thread_keeps_its_own_checks_in_a_loop_that_may_skip_a_barrier() {
    on_each(|| {
        let (stops, trips) = (Array::<u32>::zeros(8)?, 8);
        let lens = Array::from_fn(256, |k| if k == 66 { 3 } else { 8 })?;
        let mut x = Array::<u32>::zeros(256)?;
        let reads = run(amp!(|t| {
            let (row, mut sum) = (&[1u32, 2, 3, 4, 5, 6, 7, 8][..lens[t]], 0u32);
            for k in 0..trips {
                if stops[k] != 0 {
                    return;
                }
                sum = sum.wrapping_add(row[k]);
            }
            t.barrier();
            x[t] = sum;
        }));
        assert_says(reads.and_then(|()| x.to_vec()), &["the len is 3 but the index is 3", "thread 66"]);
        let mut rows = Array::<u32, 2>::zeros([256, 8])?;
        let writes = run(amp!(|t| 'rounds: for _ in 0..trips {
            let len = lens[t];
            for k in 0..trips {
                if stops[k] != 0 {
                    continue 'rounds;
                }
                assert!(k < len, "too long");
                rows[[t.global, k]] = 1;
            }
            t.barrier();
        }));
        assert_says(writes.and_then(|()| rows.to_vec()), &["too long", "thread 66"]);
        Ok(())
    });
}

#[restrict(amp)]
fn fill_and_wait(t: Thread, slots: &mut [u32; 64]) {
    slots[t.local] = 1;
    t.barrier();
}

#[restrict(amp)]
fn fill_and_sum(t: Thread, slots: &mut TileStatic<[u32; 64]>) -> u32 {
    slots[t.local] = 1;
    t.barrier();
    slots.iter().sum()
}

#[test]
fn a_reference_into_shared_memory_may_not_live_across_a_barrier() {
    on_each(|| {
        let mut x = Array::<u32>::zeros(256)?;
        assert_says(run(amp!(|t| fill_and_wait(t, &mut t.tile_static()))), &["AMP0018", "tile memory", "handle"]);
        let held = amp!(|t: Thread| {
            let own = x.iter_mut().nth(t.global).unwrap();
            t.barrier();
            *own = 1;
        });
        assert_says(run(held), &["AMP0018", "`x`"]);
        run(amp!(|t| x[t] = fill_and_sum(t, &mut t.tile_static())))?;
        assert_eq!(x.to_vec()?, [64; 256]);
        Ok(())
    });
}

#[test]
fn a_fault_strands_no_tile_and_names_its_thread() {
    on_each(|| {
        let divisors = Array::from_fn(256, |k| u32::from(k != 133))?;
        let (mut x, mut other) = (Array::<u32>::zeros(256)?, Array::<u32>::zeros(256)?);
        let launched = run(amp!(|t| {
            // Had the faulting thread's 1 been lost, the loop would never end.
            let mut count = t.reduce(1 / divisors[t], |a, b| a + b);
            while count != 0 {
                count = t.broadcast(count.wrapping_sub(2), 0);
            }
            x[t] = 1;
        }));
        assert_says(launched.and_then(|()| x.to_vec()), &["divide by zero", "barriers.rs:", "thread 133"]);
        run(amp!(|t| other[t] = fill_and_sum(t, &mut t.tile_static())))?;
        assert_eq!(other.to_vec()?, [64; 256]);
        Ok(())
    });
}

#[test]
fn tile_memory_is_checked_like_any_other() {
    on_each(|| {
        let mut x = Array::<u32>::zeros(256)?;
        let launched = run(amp!(|t| {
            let mut slots = t.tile_view::<u32, 1>([63]);
            slots[t.local] = 1;
            t.barrier();
            x[t] = slots[0];
        }));
        assert_says(launched.and_then(|()| x.to_vec()), &["the len is 63 but the index is 63"]);
        Ok(())
    });
}

#[test]
fn threads_that_leave_nested_blocks_by_different_ways_meet_again() {
    on_each(|| {
        let mut x = Array::from_slice(&[0u32, 1, 2, 3])?;
        let kernel = amp!(|t: TiledIndex<Tile1<4>>| {
            let mut value = x[t];
            'outer: {
                'inner: {
                    if value == 0 {
                        break 'inner;
                    }
                    value += 10;
                    if value == 12 {
                        break 'outer;
                    }
                }
                value += 100;
            }
            x[t] = t.broadcast(value, 3 - t.local);
        });
        parallel_for_each(Extent::from(4).tile::<4>(), kernel)?;
        assert_eq!(x.to_vec()?, [113, 12, 111, 100]);
        Ok(())
    });
}

#[restrict(amp)]
struct Farewell(Thread);

#[restrict(amp)]
impl Drop for Farewell {
    fn drop(&mut self) {
        let count = self.0.reduce(1, |a, b| a + b);
        assert!(self.0.global != 70, "{count} threads met");
    }
}

#[test]
fn what_a_kernel_returns_is_dropped_and_may_wait() {
    on_each(|| {
        assert_says(run(amp!(|t| Farewell(t))).and_then(|()| amp::accelerator()?.wait()), &["64 threads met"]);
        Ok(())
    });
}

#[restrict(amp)]
struct Queue {
    local: usize,
}

#[restrict(amp)]
impl Queue {
    fn barrier(&self) -> usize {
        self.local + 1
    }
}

#[test]
fn the_rules_hold_only_for_a_tiled_index() {
    #[restrict(amp)]
    fn next(t: Queue) -> usize {
        if t.local > 0 { t.barrier() } else { 0 }
    }

    on_each(|| {
        let mut x = Array::zeros(3)?;
        parallel_for_each(3, amp!(|i| x[i] = next(Queue { local: i })))?;
        assert_eq!(x.to_vec()?, [0, 2, 3]);
        Ok(())
    });
}

#[test]
fn threads_meet_again_after_a_loop_that_they_leave_at_different_times() {
    on_each(|| {
        let mut x = Array::from_slice(&[10u32, 4, 21, 2])?;
        parallel_for_each(
            x.extent().tile::<4>(),
            amp!(|t| {
                let mut near = t.tile_static::<[u32; 4]>();
                let mut rest = x[t];
                while let Some(less) = rest.checked_sub(3) {
                    rest = less;
                }
                near[t.local] = rest;
                t.barrier();
                let mut other = near[3 - t.local];
                loop {
                    other += 1;
                    if other % 4 != 0 {
                        continue;
                    }
                    break;
                }
                t.barrier();
                x[t] = 10 * other + near[3 - t.local];
            }),
        )?;
        assert_eq!(x.to_vec()?, [42, 40, 41, 41]);
        Ok(())
    });
}
