//! Completions, under an executor that does nothing for them.

use std::pin::Pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use amp::prelude::*;

use crate::harness::{assert_says, on_each};

const PATIENCE: Duration = Duration::from_secs(120);
const TRIPS: u32 = 2_000_000;

struct Bell(mpsc::Sender<()>);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        _ = self.0.send(());
    }
}

/// Polls again only when woken, with a new waker each time, and fails if no wake comes.
fn run<F: Future + Send + Unpin>(mut future: F) -> F::Output {
    loop {
        let (sender, rung) = mpsc::channel();
        let waker = Waker::from(Arc::new(Bell(sender)));
        match Pin::new(&mut future).poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => rung.recv_timeout(PATIENCE).expect("the task was never woken"),
        }
    }
}

#[restrict(cpu, amp)]
fn churn(trips: u32) -> u32 {
    (0..trips).fold(1, |hash: u32, trip| (hash ^ trip).wrapping_mul(16_777_619))
}

/// An array that a slow kernel is still computing.
fn slow_result() -> amp::Result<Array<u32>> {
    let mut values = Array::from_slice(&[TRIPS])?;
    parallel_for_each(1, amp!(|i| values[i] = churn(values[i])))?;
    Ok(values)
}

/// An array that depends on a fault, which a device has not reported yet.
fn spoiled() -> amp::Result<Array<u32>> {
    let mut values = Array::from_slice(&[0])?;
    _ = parallel_for_each(1, amp!(|i| values[i] = 7 / values[i]));
    Ok(values)
}

#[test]
fn a_wait_wakes_its_task_even_after_another_has_polled_it() {
    on_each(|| {
        let values = slow_result()?;
        let mut wait = amp::accelerator()?.wait_async();
        match Pin::new(&mut wait).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => outcome?,
            Poll::Pending => run(wait)?,
        }
        assert_eq!(values.get(0)?, churn(TRIPS));
        Ok(())
    });
}

#[test]
fn a_wait_reports_its_makers_fault_on_any_thread() {
    on_each(|| {
        let (accelerator, values) = (amp::accelerator()?, spoiled()?);
        let wait = accelerator.wait_async();
        let outcome = std::thread::spawn(|| run(wait)).join().unwrap();
        // The CPU has reported it from the launch.
        if !accelerator.info().is_cpu {
            assert_says(outcome, &["divide by zero"]);
        }
        assert_says(values.to_vec(), &["divide by zero"]);
        accelerator.wait_async().wait()
    });
}

#[test]
fn an_abandoned_wait_loses_no_fault() {
    on_each(|| {
        let accelerator = amp::accelerator()?;
        let first = spoiled()?;
        drop(accelerator.wait_async());
        let second = spoiled()?;
        std::mem::forget(accelerator.wait_async());
        assert_says(second.to_vec(), &["divide by zero"]);
        assert_says(first.to_vec(), &["divide by zero"]);
        accelerator.flush()?;
        accelerator.wait()
    });
}

#[test]
fn faults_keep_to_their_arrays_over_more_launches_than_there_are_records() {
    on_each(|| {
        let (ones, mut sound) = (Array::from_slice(&[1u32])?, Array::<u32>::zeros(1)?);
        let (mut faulty, mut waits) = (Vec::new(), Vec::new());
        for launch in 0..2500 {
            parallel_for_each(1, amp!(|i| sound[i] += 1 / ones[i]))?;
            if launch % 700 == 0 {
                faulty.push(spoiled()?);
                waits.push(amp::accelerator()?.wait_async());
            }
        }
        assert_eq!(sound.get(0)?, 2500);
        faulty.iter().for_each(|values| assert_says(values.get(0), &["divide by zero"]));
        waits.into_iter().rev().try_for_each(run)
    });
}
