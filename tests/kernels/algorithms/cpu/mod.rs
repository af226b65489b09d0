//! The paths that only the CPU accelerator takes, on each side of the sizes that choose between them.

mod chains;
mod iterators;
mod matrices;
mod sorting;

use amp::prelude::*;

fn on_cpu(test: impl FnOnce() -> amp::Result<()>) {
    Accelerator::cpu().install(test).unwrap();
}

/// Runs a test on a worker of a pool with this many.
fn on_cores<R: Send>(cores: usize, test: impl FnOnce() -> amp::Result<R> + Send) -> R {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cores).build().unwrap();
    pool.install(|| Accelerator::cpu().install(test)).unwrap()
}

/// An array whose every read reports a division by zero.
fn poisoned<T: amp::Number, const N: usize>(extent: [usize; N]) -> amp::Result<Array<T, N>> {
    let mut array = Array::zeros(extent)?;
    let len = array.len();
    let items = (0..len).amp_iter().map(amp!(|i: usize| [T::default(); 2][1 / i]));
    assert!(items.collect_into(array.view_mut().reshape(len)?).is_err());
    Ok(array)
}
