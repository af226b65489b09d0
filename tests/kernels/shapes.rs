//! The ways to lay threads over a device, and the proofs that choose them: none may change an answer.

use amp::prelude::*;
use amp::support::wgsl;

use crate::harness::{assert_says, on_each, random};

/// Long enough to run four threads in each invocation.
const LONG: usize = 1 << 18;

fn has_vectors(text: amp::Result<String>) -> bool {
    text.unwrap().contains("array<vec4<")
}

fn words(len: usize) -> Vec<u32> {
    random(len as u64).take(len).collect()
}

/// Like `assert_eq!`, without printing every element.
#[track_caller]
fn assert_same<T: PartialEq + std::fmt::Debug>(actual: Vec<T>, expected: impl IntoIterator<Item = T>) {
    let expected: Vec<T> = expected.into_iter().collect();
    assert_eq!(actual.len(), expected.len());
    assert_eq!(actual.iter().zip(&expected).enumerate().find(|(_, (a, b))| a != b), None);
}

#[test]
fn only_long_elementwise_launches_run_on_vectors() -> amp::Result<()> {
    let (x, mut y, mut short) = (Array::<u32>::zeros(LONG)?, Array::<u32>::zeros(LONG)?, Array::<u32>::zeros(100)?);
    let (mut grid, mut longer) = (Array::<u32, 2>::zeros([512, 513])?, Array::<u32>::zeros(LONG + 1)?);
    assert!(has_vectors(wgsl(LONG, amp!(|i| y[i] ^= x[i] ^ i as u32))));
    assert!(has_vectors(wgsl(grid.extent(), amp!(|at| grid[at] ^= 1))));

    assert!(!has_vectors(wgsl(100, amp!(|i| short[i] = 1))));
    assert!(!has_vectors(wgsl(LONG, amp!(|i| longer[i] = 1))));
    assert!(!has_vectors(wgsl(LONG, amp!(|i| y[i] = x[i / 2]))));
    assert!(!has_vectors(wgsl(LONG, amp!(|i| y[i] = 1 / x[i]))));
    assert!(!has_vectors(wgsl(
        LONG,
        amp!(|i| for k in 0..x[i] {
            y[i] ^= k
        })
    )));
    assert!(!has_vectors(wgsl(grid.extent(), amp!(|[row, col]| grid[[row, col]] = row as u32))));
    Ok(())
}

#[test]
fn coarsened_threads_cover_ragged_lengths() {
    const TABLE: [u32; 4] = [3, 5, 7, 11];
    for len in LONG - 1..LONG + 5 {
        let host = words(len);
        on_each(|| {
            let (x, mut y, mut z) = (Array::from_slice(&host)?, Array::filled(len, 9u32)?, Array::<f32>::zeros(len)?);
            parallel_for_each(
                len,
                amp!(|i| {
                    // Both would go wrong for an index past the end.
                    y[i] ^= x[i] / (len - i) as u32;
                    z[i] = TABLE[(len - 1 - i).min(3)] as f32;
                }),
            )?;
            assert_same(y.try_clone()?.to_vec()?, (0..len).map(|i| 9 ^ (host[i] / (len - i) as u32)));
            assert_same(z.to_vec()?, (0..len).map(|i| TABLE[(len - 1 - i).min(3)] as f32));
            Ok(())
        });
    }
}

#[test]
fn coarsened_threads_keep_what_they_do_not_write() {
    let host: Vec<_> = words(LONG + 3).into_iter().map(|word| (word as f32, word % 3 == 0, word as i32)).collect();
    on_each(|| {
        let (mut items, mut marks) = (Array::from_slice(&host)?, Array::filled(host.len(), [1u32, 2])?);
        let mut kernel = amp!(|i: usize| {
            if !items[i].1 {
                return;
            }
            items[i].0 *= 0.5;
            items[i].1 = items[i].2 < 0;
            marks[i][1] = 7;
        });
        assert!(has_vectors(wgsl(host.len(), &mut kernel)));
        parallel_for_each(host.len(), kernel)?;
        assert_same(items.to_vec()?, host.iter().map(|&(a, b, c)| if b { (a * 0.5, c < 0, c) } else { (a, b, c) }));
        assert_same(marks.to_vec()?, host.iter().map(|item| [1, if item.1 { 7 } else { 2 }]));
        Ok(())
    });
}

#[test]
fn coarsened_threads_cross_the_ends_of_rows() {
    let host = words(67 * 63 * 65);
    on_each(|| {
        let (x, mut y) = (Array::from_shape([67, 63, 65], &host)?, Array::<u32, 3>::zeros([67, 63, 65])?);
        parallel_for_each(x.extent(), amp!(|at| y[at] = x[at].rotate_left(3)))?;
        assert_same(y.to_vec()?, host.iter().map(|word| word.rotate_left(3)));

        // As many elements, in another shape.
        let mut turned = Array::<u32, 3>::zeros([67, 65, 63])?;
        let outcome = parallel_for_each(x.extent(), amp!(|at| turned[at] = x[at]));
        assert_says(outcome.and_then(|()| turned.get([0, 0, 0])), &["the len is 63"]);
        Ok(())
    });
}

#[test]
fn one_kernel_changes_shape_with_its_launch() {
    fn divide(threads: usize, values: &mut Array<u32>, by: u32) -> amp::Result<Vec<u32>> {
        parallel_for_each(threads, amp!(|i| values[i] /= by))?;
        values.to_vec()
    }
    on_each(|| {
        let len = LONG + 7;
        let mut values = Array::filled(len, 64u32)?;
        assert_same(divide(len, &mut values, 2)?, vec![32; len]);
        assert_same(divide(len - 2, &mut values, 2)?, (0..len).map(|i| if i < len - 2 { 16 } else { 32 }));
        assert_says(divide(len, &mut values, 0), &["divide by zero"]);
        values.fill(8)?;
        // The array's padding is no part of it.
        assert_says(divide(len + 1, &mut values, 2), &["out of bounds", &format!("thread {len}")]);
        values.fill(8)?;
        assert_same(divide(len, &mut values, 4)?, vec![2; len]);
        Ok(())
    });
}

#[test]
fn coarsened_threads_read_one_array_by_two_names() {
    let host = words(LONG + 1);
    on_each(|| {
        let (x, mut y) = (Array::from_slice(&host)?, Array::<u32>::zeros(host.len())?);
        let (a, b) = (&x, &x);
        parallel_for_each(y.extent(), amp!(|i| y[i] = a[i].wrapping_mul(b[i])))?;
        assert_same(y.to_vec()?, host.iter().map(|word| word.wrapping_mul(*word)));
        Ok(())
    });
}

#[test]
fn a_reference_chosen_by_the_index_is_not_the_threads_own_element() {
    on_each(|| {
        let (x, mut y) = (Array::from_fn(LONG, |i| i as u32)?, Array::<u32>::zeros(LONG)?);
        parallel_for_each(
            LONG,
            amp!(|i| {
                let chosen = if i % 2 == 0 { &x[i] } else { &x[0] };
                y[i] = *chosen;
            }),
        )?;
        assert_same(y.to_vec()?, (0..LONG as u32).map(|i| if i % 2 == 0 { i } else { 0 }));
        Ok(())
    });
}

/// Wide and large enough for the CPU accelerator to slide a stencil's interior.
const HEIGHT: usize = 67;
const WIDTH: usize = 301;

/// A test that a cell's rule, as a kernel over a grid, gives what it gives in a plain loop.
macro_rules! stencils {
    ($($name:ident: |$grid:ident, $row:ident, $col:ident| $cell:expr;)*) => {$(
        #[test]
        fn $name() -> amp::Result<()> {
            let host = words(HEIGHT * WIDTH);
            let $grid = Accelerator::cpu().install(|| Array::from_shape([HEIGHT, WIDTH], &host))?;
            let cell = |$row: usize, $col: usize| -> u32 { $cell };
            let expected: Vec<_> = (0..HEIGHT * WIDTH).map(|at| cell(at / WIDTH, at % WIDTH)).collect();
            on_each(|| {
                let $grid = Array::from_shape([HEIGHT, WIDTH], &host)?;
                let mut out = Array::<u32, 2>::zeros([HEIGHT, WIDTH])?;
                parallel_for_each(out.extent(), amp!(|[$row, $col]| out[[$row, $col]] = $cell))?;
                assert_same(out.to_vec()?, expected.iter().copied());
                Ok(())
            });
            Ok(())
        }
    )*};
}

#[restrict(cpu, amp)]
fn west(grid: &Array<u32, 2>, row: usize, col: usize) -> u32 {
    grid[[row, col.saturating_sub(1)]]
}

stencils! {
    clamped_edges: |g, row, col| west(&g, row, col) ^ g[[row.saturating_sub(1), (col + 3).min(WIDTH - 1)]];
    wrapped_edges: |g, row, col| g[[row, (col + WIDTH - 1) % WIDTH]] ^ g[[(row + 1) % HEIGHT, (col + 2) % WIDTH]];
    signed_offsets: |g, row, col| {
        let mut sum = 0u32;
        for step in -5..=5 {
            sum = sum.rotate_left(1) ^ g[[row, (col as i32 + step).clamp(0, WIDTH as i32 - 1) as usize]];
        }
        sum
    };
    guarded_edges: |g, row, col| if col == 0 || col + 1 == WIDTH { 7 } else { g[[row, col - 1]] ^ g[[row, col + 1]] };
    a_chosen_neighbour: |g, row, col| g[[row, if col > 0 { col - 1 } else { WIDTH - 1 }]];
    a_neighbour_chosen_by_data: |g, row, col| g[[row, (col + (g[[row, col]] % 4) as usize).min(WIDTH - 1)]];
    a_window_that_is_a_range: |g, row, col| {
        let mut most = 0;
        for near in col.saturating_sub(2)..(col + 3).min(WIDTH) {
            most = most.max(g[[row, near]]);
        }
        most
    };

    // Each of these looks like a stencil, but treats some columns in the middle unlike the others.
    the_column_as_a_value: |g, row, col| west(&g, row, col) ^ col as u32;
    the_column_as_a_float: |g, row, col| west(&g, row, col) ^ (col as f32 > 100.5) as u32;
    the_column_in_a_local_array: |g, row, col| west(&g, row, col) ^ [1, 2, 3][col % 3] ^ [col, 0][row % 2] as u32;
    a_fixed_column: |g, row, col| west(&g, row, col) ^ g[[row, 0]];
    a_column_that_data_may_fix: |g, row, col| g[[row, if g[[row, col]] % 2 == 0 { col.max(1) } else { 5 }]];
    a_column_that_moves_the_row: |g, row, col| g[[(row + col) % HEIGHT, col.max(1)]];
    a_mirror: |g, row, col| west(&g, row, WIDTH - 1 - col);
    a_stride: |g, row, col| g[[row, (col + col).min(WIDTH - 1)]];
    a_clamp_in_the_middle: |g, row, col| g[[row, col.min(WIDTH / 2)]];
    a_seam_in_the_middle: |g, row, col| g[[row, (col + WIDTH / 2) % WIDTH]];
    a_diagonal: |g, row, col| if col == row + 100 { 0 } else { west(&g, row, col) };
    a_count_that_grows_with_the_column: |g, row, col| {
        let mut sum = west(&g, row, col);
        for _ in 0..col {
            sum = sum.rotate_left(1);
        }
        sum
    };
    a_column_from_an_earlier_trip: |g, row, col| {
        let (mut sum, mut earlier) = (west(&g, row, col), 0);
        for _ in 0..2 {
            sum ^= earlier as u32;
            earlier = col;
        }
        sum
    };
}

#[test]
fn a_fault_inside_a_stencil_names_its_thread_and_poisons_nothing_else() {
    fn ratios(x: &Array<u32>) -> amp::Result<Vec<u32>> {
        let mut y = Array::<u32>::zeros(x.len())?;
        parallel_for_each(x.len(), amp!(|i| y[i] = x[i.saturating_sub(1)] / x[i]))?;
        y.to_vec()
    }
    on_each(|| {
        let mut x = Array::filled(50_000, 3u32)?;
        x[31_234] = 0;
        assert_says(ratios(&x), &["divide by zero", "thread 31234"]);
        assert_same(ratios(&Array::from_slice(&[8, 4, 1])?)?, [1, 2, 4]);
        x[31_234] = 3;
        assert_same(ratios(&x)?, vec![1; 50_000]);
        Ok(())
    });
}

#[test]
fn a_stencil_stops_at_the_end_of_a_short_array() {
    on_each(|| {
        for len in [49_999, 49_990, 25_000] {
            let (x, mut y) = (Array::filled(len, 1u32)?, Array::<u32>::zeros(50_000)?);
            let outcome = parallel_for_each(y.len(), amp!(|i| y[i] = x[i.max(1)]));
            assert_says(outcome.and_then(|()| y.get(0)), &[&format!("the len is {len}")]);
        }
        Ok(())
    });
}

#[test]
fn a_stencil_in_place_keeps_its_order_in_the_closure() -> amp::Result<()> {
    Accelerator::cpu().with_jit(amp::Jit::Never).install(|| {
        let mut a = Array::<u32>::zeros(50_000)?;
        parallel_for_each(a.len(), amp!(|i: usize| a[i] = a[i.saturating_sub(1)] + 1).allow_races())?;
        assert_same(a.to_vec()?, 1..=50_000);
        Ok(())
    })
}

#[test]
fn a_captured_closure_slides_with_its_kernel() {
    let host = words(50_001);
    on_each(|| {
        let (x, mut y, mut z) = (Array::from_slice(&host)?, Array::<u32>::zeros(50_001)?, Array::<u32>::zeros(50_001)?);
        let before = amp!(|i: usize| x[i.saturating_sub(2)]);
        parallel_for_each(
            y.len(),
            amp!(|i| {
                y[i] = before(i);
                z[i] = before(i) ^ x[i];
            }),
        )?;
        assert_same(y.to_vec()?, (0..host.len()).map(|i| host[i.saturating_sub(2)]));
        assert_same(z.to_vec()?, (0..host.len()).map(|i| host[i.saturating_sub(2)] ^ host[i]));
        Ok(())
    });
}

#[test]
fn a_loop_that_counts_up_to_a_wrap_still_ends_where_rust_ends_it() {
    on_each(|| {
        let (starts, mut trips) = (Array::from_slice(&[u32::MAX - 3, u32::MAX, 0])?, Array::<[u32; 2]>::zeros(3)?);
        parallel_for_each(
            3,
            amp!(|i| {
                let (mut up, mut down) = (starts[i], starts[i]);
                while up != 2 {
                    up = up.wrapping_add(1);
                    trips[i][0] += 1;
                }
                while down > 0 {
                    down >>= 1;
                    trips[i][1] += 1;
                }
            }),
        )?;
        assert_eq!(trips.to_vec()?, [[6, 32], [3, 32], [2, 0]]);
        Ok(())
    });
}
