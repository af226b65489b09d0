//! The CPU accelerator's machine code, in which neighbouring threads share vectors.

use std::fmt::Debug;

use amp::prelude::*;
use amp::{Element, Jit};

use crate::harness::{assert_says, on_each, random};

/// Either side of one gang and of several.
const WIDTHS: [usize; 9] = [1, 3, 4, 7, 8, 9, 16, 67, 200];

fn on_cpu(test: impl Fn() -> amp::Result<()>) {
    for jit in [Jit::Always, Jit::WhereFaster, Jit::Never] {
        println!("with {jit:?}");
        Accelerator::cpu().with_jit(jit).install(&test).unwrap();
    }
}

/// Checks a body against plain Rust in each column `x` of `n`. It reads `data`, whose elements `make` gives from words.
macro_rules! along_rows {
    ($run:ident, $make:expr, |$x:ident, $n:ident, $data:ident| $body:expr) => {
        $run(|| {
            for $n in WIDTHS {
                let $data: Vec<_> = random(7).take($n).map($make).collect();
                let expected: Vec<_> = (0..$n).map(|$x: usize| $body).collect();
                let ($data, mut out) = (Array::from_slice(&$data)?, Array::zeros($n)?);
                parallel_for_each($n, amp!(|$x: usize| out[$x] = $body))?;
                assert_same(&out.to_vec()?, &expected);
            }
            Ok(())
        })
    };
}

#[track_caller]
fn assert_same<T: Element + Debug>(actual: &[T], expected: &[T]) {
    assert_eq!(format!("{actual:?}"), format!("{expected:?}"));
}

#[test]
fn a_wrong_guess_at_an_edge_changes_nothing() {
    along_rows!(on_each, |word| word, |x, n, data| [
        data[x.saturating_sub(2)],
        data[(x + 3).min(n - 1)],
        data[(x + n - 1) % n],
        data[if x == 0 { n - 1 } else { x - 1 }],
        data[(x as i32 - 5).clamp(0, n as i32 - 1) as usize],
        data[(n - 1).saturating_sub(2 * x)],
        data[x / n.div_ceil(3)],
        data[x & (n - 1)],
        data[x >> 6],
        data[(x ^ (n / 2)) % n],
        data[(x | (n / 2)) % n],
        if x > 1 && x + 2 < n { data[x + 2] } else { 0 },
    ]);
}

#[test]
fn an_index_may_wrap_within_a_gang() {
    along_rows!(on_each, |word| word, |x, n, data| {
        let (unsigned, signed) = ((x as u32).wrapping_sub(3), (x as i32).wrapping_add(i32::MAX - 11));
        (
            unsigned as u64,
            signed as i64,
            unsigned < n as u32,
            signed.max(5),
            unsigned % 100,
            data[unsigned as usize % n],
        )
    });
}

#[test]
#[allow(clippy::needless_range_loop, reason = "the bounds are what is tested")]
fn lanes_leave_loops_and_blocks_at_their_own_times() {
    along_rows!(on_each, |word| word % 11, |x, n, data| {
        let (mut total, mut trips, mut seen) = (0u32, 0u32, [0u8; 5]);
        'all: for k in x / 2..=x.min(n - 1) {
            let mut left = data[k];
            while left > 0 {
                left -= 1;
                match left % 4 {
                    0 => continue,
                    1 if k % 7 == 3 => continue 'all,
                    2 if total > 40 => break 'all,
                    _ => seen[left as usize % 5] += 1,
                }
                total += left;
            }
            trips += 1;
        }
        (total, trips, seen)
    });
}

#[test]
fn small_integers_keep_their_bits_in_short_lanes() {
    along_rows!(on_each, u32::to_le_bytes, |x, n, data| {
        let ([r, g, b, a], next) = (data[x], data[(x + 1).min(n - 1)]);
        let mean = (77 * r as u32 + 150 * g as u32 + 29 * b as u32) >> 8;
        let wide = r as u32 * 300 + a as u32 * next[1] as u32 * 2;
        ([mean as u8, r.wrapping_mul(g), b.saturating_sub(a) / 5, (a as i8 >> 1) as u8], wide % 7, r < next[0])
    });
    along_rows!(on_each, |word| [word as u8, (word >> 8) as u8, (word >> 16) as u8], |x, n, data| data[x][2] ^ n as u8);
    along_rows!(on_each, |word| word as u16, |x, n, data| data[x].wrapping_mul(n as u16).max(data[x] / 3));
    along_rows!(on_each, |word| (word as i8, word & 256 == 0), |x, n, data| data[x].1
        && data[x].0 as isize > -(n as isize));
}

#[test]
fn a_usize_has_the_hosts_width() {
    along_rows!(on_cpu, |word| (word as usize) << 20, |x, n, data| {
        let big = data[x].wrapping_mul(0x1_0001);
        let signed = (big as isize).wrapping_neg();
        (
            [!x, x.wrapping_sub(n), big.rotate_left(9), big % 1000, big.leading_zeros() as usize, usize::MAX - x],
            (big.checked_mul(big), big.saturating_add(usize::MAX / 2), (big as f64 * 0.5) as usize, signed / 3),
            ((0..big).len(), (signed.min(0)..0).len(), (0..u64::MAX).nth(big / 2), (1..=usize::MAX).take(3).count()),
            (x..).nth(data[x]),
        )
    });
}

#[test]
fn a_count_beyond_a_usize_is_a_fault() -> amp::Result<()> {
    Accelerator::cpu().with_jit(Jit::Always).install(|| {
        let most = usize::MAX;
        assert_says(amp::eval(amp!(|| (0..=most).step_by(most).count())), &["2^64 items"]);
        assert_says(amp::eval(amp!(|| (0..10).skip(most).nth(2))), &["can't skip more"]);
        assert_says(amp::eval(amp!(|| (0..10).step_by(3).nth(most / 3 + 1))), &["can't skip more"]);
        let shifted = amp::eval(amp!(|| 1u32 << (most - u32::MAX as usize + 1)));
        if cfg!(debug_assertions) {
            assert_says(shifted, &["attempt to shift left with overflow"]);
        } else {
            assert_eq!(shifted?, 2);
        }
        Ok(())
    })
}

#[test]
fn a_constant_operand_gives_what_it_does_in_rustc() {
    along_rows!(on_cpu, |word| if word % 3 == 0 { -0.0 } else { word as f32 / 7e6 }, |x, n, data| {
        let (a, b) = (data[x], data[n - 1 - x]);
        [a.max(0.0), a.min(0.0), b.powf(2.0), b.powf(0.5), b.powf(-1.0)]
    });
}

#[test]
fn a_fault_and_a_table_hold_a_whole_usize() {
    on_cpu(|| {
        let (table, mut out) = ([Some(usize::MAX), None, Some(1 << 40)], Array::<Option<usize>>::zeros(16)?);
        parallel_for_each(16, amp!(|i| out[i] = table[i % 3]))?;
        assert_eq!(out.to_vec()?, Vec::from_iter(table.into_iter().cycle().take(16)));
        let launched = parallel_for_each(16, amp!(|i| out[i.wrapping_sub(1)] = None));
        assert_says(launched, &["the len is 16 but the index is 18446744073709551615 (in thread 0)"]);
        Ok(())
    });
}

#[test]
fn elementary_functions_are_stds() {
    along_rows!(on_cpu, |word| word as f32 / 1e8 - 20.0, |x, n, data| {
        let (a, b) = (data[x], f64::from(data[n - 1 - x]));
        (
            [a.sin(), a.exp(), a.tanh(), a.abs().powf(0.3), a % 0.7, a.atan2(1.5)],
            [b.cos(), b.ln_1p(), b.cbrt(), b.hypot(2.0)],
        )
    });
}

#[test]
fn the_first_thread_to_fault_is_reported_whatever_its_line() {
    on_cpu(|| {
        let (data, mut out) = (Array::<u32>::zeros(30)?, Array::<u32>::zeros(32)?);
        let launched = parallel_for_each(32, amp!(|i| out[i] = data[i + 1] + data[i + 3]));
        assert_says(launched, &["the len is 30 but the index is 30 (in thread 27)"]);
        Ok(())
    });
}

#[test]
fn a_fault_after_an_update_names_its_lane_and_updates_nothing_twice() {
    on_cpu(|| {
        let (divisors, mut counts) =
            (Array::from_fn([3, 24], |[y, x]| u32::from((y, x) != (1, 13)))?, Array::<u32, 2>::zeros([3, 24])?);
        let kernel = amp!(|[y, x]: [usize; 2]| {
            counts[[y, x]] += 1u32;
            assert!(counts[[y, x]] == 1, "it ran twice");
            assert!(divisors[[y, x]] > 0, "no divisor at {x} of {}", -0.5 * y as f32);
        });
        assert_says(parallel_for_each([3, 24], kernel), &["no divisor at 13 of -0.5 (in thread [1, 13])"]);
        Ok(())
    });
}

#[test]
fn gangs_run_down_short_rows() {
    on_each(|| {
        for extent @ [_, height, width] in [[1, 8, 1], [2, 301, 3], [3, 17, 7]] {
            let data = Array::from_fn(extent, |[z, y, x]| (1000 * z + 10 * y + x) as u32)?;
            let mut out = Array::filled(extent, 1u32)?;
            let kernel =
                amp!(|[z, y, x]: [usize; 3]| out[[z, y, x]] += data[[z, y.saturating_sub(1), (x + 1) % width]]);
            parallel_for_each(extent, kernel)?;
            let expected =
                Array::from_fn(extent, |[z, y, x]| (1000 * z + 10 * y.saturating_sub(1) + (x + 1) % width) as u32 + 1)?;
            assert_eq!(out.to_vec()?, expected.to_vec()?);

            let kernel = amp!(|at @ [z, y, x]: [usize; 3]| {
                out[at] += 1;
                assert!((z, y, x) != (0, height - 3, width - 1) && out[at] > 0);
            });
            let fault = parallel_for_each(extent, kernel).and_then(|()| out.to_vec()).unwrap_err();
            assert_eq!(fault.thread(), Some(&[0, height - 3, width - 1][..]));
        }
        Ok(())
    });
}

#[test]
fn a_thread_may_wait_for_a_lock_that_its_neighbour_holds() {
    on_cpu(|| {
        let mut words = Array::<u32>::zeros(2)?;
        let atomic = words.atomic();
        let kernel = amp!(|_: usize| {
            while atomic[0].compare_exchange(0, 1).is_err() {}
            atomic[1].fetch_add(1);
            atomic[0].store(0);
        });
        parallel_for_each(64, kernel)?;
        assert_eq!(words.to_vec()?, [0, 64]);
        Ok(())
    });
}

#[test]
fn lanes_that_are_off_touch_no_element() {
    on_each(|| {
        let mut memory = [9u8; 64];
        let (mut view, zero) = (ViewMut::new(21, &mut memory[..21])?, Array::<u8>::zeros(21)?);
        parallel_for_each(
            64,
            amp!(|i| if i < 21 && i % 5 != 0 {
                view[i] = 12 / (zero[i] + i as u8 % 5)
            }),
        )?;
        view.synchronize()?;
        drop(view);
        assert_eq!(memory, std::array::from_fn(|i| if i < 21 && i % 5 != 0 { 12 / (i as u8 % 5) } else { 9 }));
        Ok(())
    });
}

#[test]
fn a_tile_keeps_each_threads_state_across_barriers() {
    on_each(|| {
        let mut out = Array::<(u32, Option<u8>)>::zeros(64)?;
        let kernel = amp!(|t: amp::TiledIndex<amp::Tile1<32>>| {
            let mut shared = t.tile_static::<[Option<u8>; 32]>();
            let (mut own, mut best) = ([0u32; 3], None);
            for round in 0..t.tile + 2 {
                shared[t.local] = Some(round as u8 + t.local as u8).filter(|it| it % 3 == 0);
                t.barrier();
                best = shared[31 - t.local].or(best);
                'step: {
                    if round % 2 == 0 {
                        t.barrier();
                        if t.local.is_multiple_of(4) {
                            break 'step;
                        }
                    }
                    own[t.local % 3] += 1;
                }
                t.barrier();
            }
            out[t] = (own[t.local % 3], best);
        });
        parallel_for_each(amp::Extent::from([64]).tile::<32>(), kernel)?;
        let expected = (0..64u8).map(|i| {
            let (rounds, local) = (0..i / 32 + 2, i % 32);
            let count = rounds.clone().filter(|round| round % 2 == 1 || local % 4 != 0).count();
            (count as u32, rounds.map(|round| round + 31 - local).rfind(|it| it % 3 == 0))
        });
        assert_same(&out.to_vec()?, &Vec::from_iter(expected));
        Ok(())
    });
}

/// It runs long enough for trials, in which every engine takes some of each launch.
#[test]
fn each_thread_runs_once_while_engines_take_turns() -> amp::Result<()> {
    const LAUNCHES: u32 = 300;
    Accelerator::cpu().with_jit(Jit::WhereFaster).install(|| {
        let (ramp, mut sums) = (Array::from_fn([300, 1001], |[_, x]| x as u32)?, Array::<u32, 2>::zeros([300, 1001])?);
        for _ in 0..LAUNCHES {
            parallel_for_each([300, 1001], amp!(|[y, x]: [usize; 2]| sums[[y, x]] += ramp[[y, x.saturating_sub(1)]]))?;
        }
        let expected = (0..300 * 1001).map(|i| LAUNCHES * (i % 1001u32).saturating_sub(1));
        assert!(sums.to_vec()?.into_iter().eq(expected));
        Ok(())
    })
}

mod hiding {
    use amp::prelude::*;

    #[restrict(amp)]
    #[derive(Clone, Copy)]
    pub struct Square(pub u32);

    impl Square {
        /// No macro can see it from the trait's impl.
        fn area(&self) -> u32 {
            0
        }
    }

    #[test]
    fn amp_code_sees_only_the_marked_method() -> amp::Result<()> {
        use super::Shape;
        assert_eq!((Square(3).area(), Shape::area(&Square(3))), (0, 9));
        Accelerator::cpu().with_jit(amp::Jit::WhereFaster).install(|| {
            assert_eq!(amp::eval(amp!(|| Square(3).area()))?, 9);
            Ok(())
        })
    }
}

#[restrict(cpu, amp)]
trait Shape {
    fn area(&self) -> u32;
}

#[restrict(cpu, amp)]
impl Shape for hiding::Square {
    fn area(&self) -> u32 {
        self.0 * self.0
    }
}
