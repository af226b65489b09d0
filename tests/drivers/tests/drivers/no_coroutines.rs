//! The CPU accelerator's closures on a target that can't switch stacks. A build with `AMP_NO_COROUTINES` set imitates one.

use amp::ErrorKind;
use amp::prelude::*;

use crate::harness::{assert_says, on_each};

fn refuses_barriers() -> amp::Result<bool> {
    Ok(option_env!("AMP_NO_COROUTINES").is_some() && amp::accelerator()?.jit() == amp::Jit::Never)
}

#[test]
fn a_barrier_works_or_is_refused_before_any_thread_runs() {
    on_each(|| {
        let mut values = Array::from_slice(&[1u32, 2, 3, 4])?;
        let launched = parallel_for_each(
            values.extent().tile::<2>(),
            amp!(|t| {
                values[t] += 1;
                values[t] = t.broadcast(values[t], 1);
            }),
        );
        if refuses_barriers()? {
            assert_eq!(launched.as_ref().unwrap_err().kind(), ErrorKind::Unsupported);
            assert_says(launched, &[file!(), "has no barriers", "wgpu accelerator"]);
            assert_eq!(values.to_vec()?, [1, 2, 3, 4]);
        } else {
            launched?;
            assert_eq!(values.to_vec()?, [3, 3, 5, 5]);
        }
        Ok(())
    });
}

#[test]
fn tiles_without_barriers_run() {
    on_each(|| {
        let mut places = Array::<usize>::zeros(6)?;
        parallel_for_each(places.extent().tile::<3>(), amp!(|t| places[t] = t.flat_local()))?;
        assert_eq!(places.to_vec()?, [0, 1, 2, 0, 1, 2]);
        Ok(())
    });
}

#[test]
fn the_algorithms_run() -> amp::Result<()> {
    Accelerator::cpu().install(crate::lanes::algorithms)
}
