//! A view's iterators in a kernel, against the same kernel with indices.

use std::cell::RefCell;
use std::hint::black_box;

use amp::prelude::*;

use crate::small;
use crate::sweep::Sweep;

/// Both kernels write the same array, which has these lengths.
macro_rules! compare {
    ($sweep:ident, $name:literal, [$($len:expr),*], $threads:expr, |$out:ident, $i:ident| $iterating:expr, $indexing:expr) => {{
        const RANK: usize = [$(stringify!($len)),*].len();
        let indexed = RefCell::new(Array::<i32, RANK>::zeros([$($len),*])?);
        let index = |$out: &mut Array<i32, RANK>| parallel_for_each($threads, amp!(|$i: usize| $indexing));
        let iterate = |$out: &mut Array<i32, RANK>| parallel_for_each($threads, amp!(|$i: usize| $iterating));
        let mut iterated = Array::<i32, RANK>::zeros([$($len),*])?;
        iterate(&mut iterated)?;
        index(&mut indexed.borrow_mut())?;
        assert_eq!(iterated.to_vec()?, indexed.borrow().to_vec()?);
        let baseline = |_: &mut Vec<()>| index(&mut indexed.borrow_mut()).unwrap();
        $sweep.case($name, Vec::new(), |_| iterate(&mut indexed.borrow_mut()), &[("indexing", &baseline)])?;
    }};
}

pub fn against_indexing(sweep: &mut Sweep) -> amp::Result<()> {
    if !sweep.wants(&["iter"]) {
        return Ok(());
    }
    let (n, k) = black_box((48usize, 768usize));
    sweep.len = n * k;
    let (w, x) = (Array::from_shape([n, k], &small::<i32>(n * k))?, Array::from_slice(&small::<i32>(k))?);
    let (bytes, factors) = (Array::from_shape([n, k], &small::<i8>(n * k))?, Array::from_slice(&small::<i8>(k))?);
    let gapped = w.view().section([0, 1], [n, k - 1])?;

    compare!(
        sweep,
        "iter, row: sum",
        [n],
        n,
        |y, i| y[i] = w.row(i).iter().sum(),
        y[i] = (0..k).map(|j| w[[i, j]]).sum()
    );
    compare!(
        sweep,
        "iter, row: zip",
        [n],
        n,
        |y, i| y[i] = w.row(i).iter().zip(&x).map(|(a, b)| a * b).sum(),
        y[i] = (0..k).map(|j| w[[i, j]] * x[j]).sum()
    );
    compare!(
        sweep,
        "iter, row: zip of bytes",
        [n],
        n,
        |y, i| y[i] = bytes.row(i).iter().zip(&factors).map(|(&a, &b)| a as i32 * b as i32).sum(),
        y[i] = (0..k).map(|j| bytes[[i, j]] as i32 * factors[j] as i32).sum()
    );
    compare!(
        sweep,
        "iter, row: enumerate",
        [n],
        n,
        |y, i| y[i] = w.row(i).iter().enumerate().map(|(j, a)| a ^ j as i32).sum(),
        y[i] = (0..k).map(|j| w[[i, j]] ^ j as i32).sum()
    );
    compare!(
        sweep,
        "iter, row: rev",
        [n],
        n,
        |y, i| y[i] = w.row(i).iter().rev().sum(),
        y[i] = (0..k).rev().map(|j| w[[i, j]]).sum()
    );
    compare!(
        sweep,
        "iter, row: iter_mut",
        [n, k],
        n,
        |y, i| for (y, a) in y.row_mut(i).iter_mut().zip(&x) {
            *y = a + 1
        },
        for j in 0..k {
            y[[i, j]] = x[j] + 1
        }
    );
    compare!(
        sweep,
        "iter, matrix: sum",
        [1],
        1,
        |y, i| y[i] = w.iter().sum(),
        y[i] = (0..n).map(|r| (0..k).map(|j| w[[r, j]]).sum::<i32>()).sum()
    );
    compare!(
        sweep,
        "iter, matrix: zip",
        [1],
        1,
        |y, i| y[i] = w.iter().zip(&bytes).map(|(&a, &b)| a * b as i32).sum(),
        {
            let mut sum = 0;
            for r in 0..n {
                for j in 0..k {
                    sum += w[[r, j]] * bytes[[r, j]] as i32
                }
            }
            y[i] = sum
        }
    );
    compare!(
        sweep,
        "iter, matrix: enumerate",
        [1],
        1,
        |y, i| y[i] = w.iter().enumerate().map(|(j, a)| a ^ j as i32).sum(),
        y[i] = (0..n).map(|r| (0..k).map(|j| w[[r, j]] ^ (r * k + j) as i32).sum::<i32>()).sum()
    );
    compare!(
        sweep,
        "iter, matrix: rev",
        [1],
        1,
        |y, i| y[i] = w.iter().rev().sum(),
        y[i] = (0..n).rev().map(|r| (0..k).rev().map(|j| w[[r, j]]).sum::<i32>()).sum()
    );
    compare!(
        sweep,
        "iter, matrix: iter_mut",
        [n, k],
        1,
        |y, i| for y in y.iter_mut() {
            *y = i as i32 + 7
        },
        for r in 0..n {
            for j in 0..k {
                y[[r, j]] = i as i32 + 7
            }
        }
    );
    compare!(
        sweep,
        "iter, section: sum",
        [1],
        1,
        |y, i| y[i] = gapped.iter().sum(),
        y[i] = (0..n).map(|r| (0..k - 1).map(|j| gapped[[r, j]]).sum::<i32>()).sum()
    );
    compare!(
        sweep,
        "iter, section: rev",
        [1],
        1,
        |y, i| y[i] = gapped.iter().rev().sum(),
        y[i] = (0..n).rev().map(|r| (0..k - 1).rev().map(|j| gapped[[r, j]]).sum::<i32>()).sum()
    );
    compare!(
        sweep,
        "iter, section: for",
        [1],
        1,
        |y, i| {
            let mut sum = 0;
            for a in &gapped {
                sum += a
            }
            y[i] = sum
        },
        {
            let mut sum = 0;
            for r in 0..n {
                for j in 0..k - 1 {
                    sum += gapped[[r, j]]
                }
            }
            y[i] = sum
        }
    );
    Ok(())
}
