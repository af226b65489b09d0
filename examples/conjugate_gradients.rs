//! Solves Poisson's equation on a grid: `cargo run --release --example conjugate_gradients`.
//!
//! It shows a struct that holds arrays and has methods for both sides, and reductions that stay on the device.

#[cfg(test)]
mod common;

use amp::prelude::*;
use anyhow::bail;

/// Only one step in this many reads a number back.
const STEPS_PER_CHECK: usize = 16;

/// A square matrix in compressed sparse rows. Row `i` has the entries `starts[i]..starts[i + 1]`.
#[restrict(amp)]
struct Sparse {
    starts: Array<usize>,
    /// A column and a value.
    entries: Array<(usize, f32)>,
}

#[restrict(cpu, amp)]
impl Sparse {
    #[restrict(cpu)]
    fn from_rows(rows: impl Iterator<Item = Vec<(usize, f32)>>) -> amp::Result<Self> {
        let (mut starts, mut entries) = (vec![0], Vec::new());
        for row in rows {
            entries.extend(row);
            starts.push(entries.len());
        }
        Ok(Self { starts: Array::from_slice(&starts)?, entries: Array::from_slice(&entries)? })
    }

    fn row_times(&self, row: usize, x: &Array<f32>) -> f32 {
        let entries = (self.starts[row]..self.starts[row + 1]).map(|k| self.entries[k]);
        entries.map(|(column, value)| value * x[column]).sum()
    }
}

/// Puts the dot product in an array of one element, and does not wait for it.
fn dot(a: &Array<f32>, b: &Array<f32>, out: &mut Array<f32>) -> amp::Result<()> {
    a.amp_iter().zip(b).map(amp!(|(a, b)| a * b)).sum_into(out)
}

/// A quotient that leaves an exact solution as it is.
#[restrict(amp)]
fn ratio(a: f32, b: f32) -> f32 {
    if b == 0.0 { 0.0 } else { a / b }
}

/// Solves `matrix · x = b` for a symmetric, positive definite matrix. Gives `x` and the number of steps.
fn solve(matrix: &Sparse, b: &Array<f32>, tolerance: f32) -> anyhow::Result<(Array<f32>, usize)> {
    let n = b.len();
    let (mut x, mut residual, mut direction) = (Array::<f32>::zeros(n)?, b.try_clone()?, b.try_clone()?);
    let mut product = Array::zeros(n)?;
    let (mut squares, mut new_squares, mut curvature) = (Array::zeros(1)?, Array::zeros(1)?, Array::zeros(1)?);
    dot(b, b, &mut squares)?;
    let goal = tolerance.powi(2) * squares.get(0)?;

    for step in 0..n + STEPS_PER_CHECK {
        if step % STEPS_PER_CHECK == 0 && squares.get(0)? <= goal {
            return Ok((x, step));
        }
        parallel_for_each(n, amp!(|i| product[i] = matrix.row_times(i, &direction)))?;
        dot(&direction, &product, &mut curvature)?;
        parallel_for_each(
            n,
            amp!(|i| {
                let length = ratio(squares[0], curvature[0]);
                x[i] += length * direction[i];
                residual[i] -= length * product[i];
            }),
        )?;
        dot(&residual, &residual, &mut new_squares)?;
        parallel_for_each(n, amp!(|i| direction[i] = residual[i] + ratio(new_squares[0], squares[0]) * direction[i]))?;
        std::mem::swap(&mut squares, &mut new_squares);
    }
    bail!("no convergence in {n} steps: is the matrix symmetric and positive definite?")
}

/// The rows of the negative Laplacian on a square grid, with zero beyond its edges.
fn laplacian(side: usize) -> impl Iterator<Item = Vec<(usize, f32)>> {
    let grid = Extent::from([side, side]);
    (0..grid.size()).map(move |i| {
        let neighbours = [[-1, 0], [0, -1], [0, 1], [1, 0]].map(|offset| grid.offset([i / side, i % side], offset));
        neighbours.into_iter().flatten().map(|[y, x]| (y * side + x, -1.0)).chain([(i, 4.0)]).collect()
    })
}

fn main() -> anyhow::Result<()> {
    let side = 255;
    let load = Array::filled(side * side, 1.0 / (side as f32 + 1.0).powi(2))?;
    let (sag, steps) = solve(&Sparse::from_rows(laplacian(side))?, &load, 1e-5)?;
    println!("Solved for {} unknowns in {steps} steps, on {}", sag.len(), sag.accelerator().name());
    println!("A unit membrane under a unit load sags by {:.5}; theory says 0.07367", sag.get(sag.len() / 2)?);
    Ok(())
}

#[test]
fn recovers_a_known_solution() {
    common::harness::on_each(|| {
        for side in [1, 13] {
            let known: Vec<f32> = (0..side * side).map(|i| (i as f32).cos()).collect();
            let b: Vec<f32> = laplacian(side).map(|row| row.iter().map(|&(j, value)| value * known[j]).sum()).collect();
            let (x, _) = solve(&Sparse::from_rows(laplacian(side))?, &Array::from_slice(&b)?, 1e-6).unwrap();
            assert!(x.to_vec()?.iter().zip(&known).all(|(x, known)| (x - known).abs() < 1e-4), "for side {side}");
        }
        let singular = Sparse::from_rows([vec![]].into_iter())?;
        assert!(solve(&singular, &Array::filled(1, 1.0)?, 1e-6).unwrap_err().to_string().contains("no convergence"));
        Ok(())
    });
}
