//! A lost device gives errors, and neither panics nor hangs.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use amp::prelude::*;

use crate::harness::{ACCELERATORS, assert_says, natively};
use crate::process::{expect_pass, rerun};

const PATIENCE: Duration = Duration::from_secs(120);

/// Runs `test` on a device of its own, if there is an adapter, and fails if it hangs.
fn on_a_spare_device(test: fn(&Accelerator) -> amp::Result<()>) {
    let Some(spare) = ACCELERATORS.iter().find_map(Accelerator::with_default_limits) else { return };
    let (sender, receiver) = mpsc::channel();
    // Joined in turn, since a thread waits for its devices as it ends.
    thread::spawn(move || sender.send(thread::spawn(move || spare.install(|| test(&spare))).join()));
    receiver.recv_timeout(PATIENCE).expect("the test hung").expect("the test panicked").unwrap();
}

fn increment(values: &mut Array<u32>) -> amp::Result<()> {
    parallel_for_each(values.extent(), amp!(|i| values[i] += 1))
}

#[test]
fn every_use_after_the_loss_is_an_error() {
    on_a_spare_device(|device| {
        let mut values = Array::from_slice(&[1, 2])?;
        increment(&mut values)?;
        device.wait()?;
        device.lose_device();

        let lost = ["was lost", device.name()];
        assert_says(values.to_vec(), &lost);
        assert_eq!(values.get(0).unwrap_err().kind(), amp::ErrorKind::DeviceLost);
        assert_says(increment(&mut values), &lost);
        assert_says(parallel_for_each(2, amp!(|i| values[i] = 7)), &lost);
        assert_says(values.fill(0), &lost);
        assert_says(values.copy_from_slice(&[3, 4]), &lost);
        assert_says(values.try_clone(), &lost);
        assert_says(Array::<u32>::zeros(2), &lost);
        assert_says(values.share_buffer(), &lost);
        assert_says(device.wait_async().wait(), &lost);
        assert_says(device.wait(), &lost);
        Ok(())
    });
}

#[test]
fn work_that_was_queued_is_not_taken_for_done() {
    on_a_spare_device(|device| {
        let mut values = Array::zeros(1000)?;
        // Some batches are submitted by now, and one is still open.
        (0..100).try_for_each(|_| increment(&mut values))?;
        device.lose_device();
        assert_says(device.wait(), &["was lost"]);
        assert_says(values.to_vec(), &["was lost"]);
        Ok(())
    });
}

#[test]
fn other_accelerators_carry_on() {
    on_a_spare_device(|device| {
        increment(&mut Array::zeros(2)?)?;
        device.lose_device();
        for other in &*ACCELERATORS {
            let mut values = other.install(|| Array::from_slice(&[1, 2]))?;
            increment(&mut values)?;
            assert_eq!(values.to_vec()?, [2, 3]);
        }
        Ok(())
    });
}

#[test]
fn a_reported_loss_hides_no_failure_of_another_device() {
    for (divisor, message) in [(0, "divide by zero"), (1, "was lost")] {
        let [Some(first), Some(second)] = [(); 2].map(|()| ACCELERATORS[0].with_default_limits()) else { return };
        first.lose_device();
        assert_says(first.wait(), &["was lost"]);
        let mut data = [divisor];
        let mut view = ViewMut::<u32>::new(1, &mut data).unwrap();
        let mut divide = || parallel_for_each(1, amp!(|i| view[i] = 6 / view[i]));
        assert_says(first.install(&mut divide), &["was lost"]);
        second.install(&mut divide).unwrap();
        if divisor != 0 {
            second.lose_device();
        }
        let panic = natively(|| drop(view)).unwrap_err();
        assert!(panic.contains(message), "{panic}");
    }
}

#[test]
fn a_copy_into_an_owned_view_returns_a_known_loss() {
    on_a_spare_device(|device| {
        let (source, mut data) = (Array::<u32>::zeros(1)?, [3u32]);
        let mut view = ViewMut::new(1, &mut data)?;
        parallel_for_each(1, amp!(|i| view[i] = 6))?;
        device.lose_device();
        assert_says(source.to_vec(), &["was lost"]);
        assert_says(source.copy_to(view), &["was lost"]);
        Ok(())
    });
}

#[test]
fn a_process_may_end_while_a_dropped_accelerator_has_work() {
    expect_pass(&mut rerun("lost_device::drop_and_end"));
}

#[test]
#[ignore = "another test runs this in a process of its own"]
fn drop_and_end() -> amp::Result<()> {
    let Some((device, queue)) = ACCELERATORS[0].wgpu()? else { return Ok(()) };
    let adopted = Accelerator::from_wgpu(device, queue)?;
    increment(&mut Array::zeros_on(&adopted, 2)?)?;
    adopted.flush()
}
