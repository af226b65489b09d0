//! A submission is short enough for a driver's watchdog, and still holds many small launches.
//!
//! Nothing here reads a clock, and each bound holds however busy the machine is.

use amp::prelude::*;

use crate::mock::{has_adapter, pass_behind, submissions};

/// Each launch has this many tiles of one thread, by which the log tells it from the runtime's own dispatches.
const TILES: usize = 3;

/// Each trip needs the last and takes 4 cycles or more, so a launch takes over 5 ms on any processor.
const TRIPS: u32 = 7_000_000;
const SLOW_LAUNCHES: usize = 40;
/// What could fit in 125 ms.
const MOST_SLOW_LAUNCHES: usize = 25;

const TINY_LAUNCHES: usize = 3000;

/// How many launches each submission holds, if it holds any.
fn launches_by_submission(test: &str) -> Vec<usize> {
    let (stderr, size) = (pass_behind("discrete,log", test), format!("{TILES}x1x1"));
    let counts = submissions(&stderr).map(|sizes| sizes.iter().filter(|found| **found == size).count());
    counts.filter(|count| *count > 0).collect()
}

#[test]
fn slow_kernels_go_a_few_at_a_time() {
    if has_adapter() {
        let counts = launches_by_submission("batches::slow");
        assert_eq!((counts[0], counts.iter().sum()), (1, SLOW_LAUNCHES), "an untimed kernel goes alone: {counts:?}");
        assert!(counts.iter().all(|count| *count <= MOST_SLOW_LAUNCHES), "{counts:?}");
    }
}

#[test]
fn so_do_kernels_that_a_captured_count_has_made_slow() {
    if has_adapter() {
        let counts = launches_by_submission("batches::slow_after_quick");
        assert!(counts.iter().all(|count| *count <= MOST_SLOW_LAUNCHES), "{counts:?}");
    }
}

#[test]
fn tiny_kernels_go_many_at_a_time() {
    if has_adapter() {
        let counts = launches_by_submission("batches::tiny");
        assert_eq!(counts.iter().sum::<usize>(), TINY_LAUNCHES);
        // A stall makes some batches small, but not all.
        assert!(counts.iter().any(|count| *count >= 16), "{counts:?}");
    }
}

#[test]
#[ignore = "another test runs this behind the mock"]
fn slow() -> amp::Result<()> {
    hash(SLOW_LAUNCHES, TRIPS)
}

#[test]
#[ignore = "another test runs this behind the mock"]
fn slow_after_quick() -> amp::Result<()> {
    (0..10).try_for_each(|_| hash(1, 1))?;
    slow()
}

fn hash(launches: usize, trips: u32) -> amp::Result<()> {
    let mut hashes = Array::<u32>::zeros(TILES)?;
    for _ in 0..launches {
        parallel_for_each(
            hashes.extent().tile::<1>(),
            amp!(|t| {
                let mut hash = hashes[t];
                for trip in 0..trips {
                    hash = (hash ^ trip).wrapping_mul(16_777_619);
                }
                hashes[t] = hash;
            }),
        )?;
    }
    hashes.accelerator().wait()
}

#[test]
#[ignore = "another test runs this behind the mock"]
fn tiny() -> amp::Result<()> {
    let mut counts = Array::<u32>::zeros(TILES)?;
    for launch in 0..TINY_LAUNCHES {
        parallel_for_each(counts.extent().tile::<1>(), amp!(|t| counts[t] += 1))?;
        // A software driver compiles in the first launches, which makes them look slow.
        if launch < 10 {
            counts.accelerator().wait()?;
        }
    }
    assert_eq!(counts.to_vec()?, [TINY_LAUNCHES as u32; TILES]);
    Ok(())
}
