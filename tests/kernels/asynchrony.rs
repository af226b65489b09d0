//! Completions, under an executor that does nothing for them.

use std::pin::Pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use amp::prelude::*;

use crate::harness::{ACCELERATORS, assert_says, natively, on_each};

const PATIENCE: Duration = Duration::from_secs(120);
const TRIPS: u32 = 2_000_000;
const WAYS_TO_ABANDON: [fn(amp::Completion<()>); 2] = [|it| drop(it), |it| std::mem::forget(it)];

struct Bell(mpsc::Sender<()>);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        _ = self.0.send(());
    }
}

/// Polls again only when woken, with a new waker each time, and fails if no wake comes.
fn run<F: Future + Send + Unpin>(mut future: F) -> F::Output {
    loop {
        let (sender, woken) = mpsc::channel();
        let waker = Waker::from(Arc::new(Bell(sender)));
        match Pin::new(&mut future).poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => woken.recv_timeout(PATIENCE).expect("the task was never woken"),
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
fn poisoned() -> amp::Result<Array<u32>> {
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
        let (accelerator, values) = (amp::accelerator()?, poisoned()?);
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
        let first = poisoned()?;
        drop(accelerator.wait_async());
        let second = poisoned()?;
        std::mem::forget(accelerator.wait_async());
        assert_says(second.to_vec(), &["divide by zero"]);
        assert_says(first.to_vec(), &["divide by zero"]);
        accelerator.flush()?;
        accelerator.wait()
    });
}

#[test]
fn a_wait_takes_its_fault_only_when_it_gives_its_result() {
    // A device of its own is idle, so that a wait has nothing to wait for.
    for device in ACCELERATORS.iter().filter_map(Accelerator::with_default_limits) {
        let with_known_fault = || {
            let (values, other) = (poisoned()?, Array::from_slice(&[1u32])?);
            // The first read brings the fault back, and the second sends the command that clears its record.
            other.to_vec().and(other.to_vec()).map(|_| values)
        };
        let test = || {
            for abandon in WAYS_TO_ABANDON {
                with_known_fault()?;
                abandon(device.wait_async());
                assert_says(device.wait(), &["divide by zero"]);
            }
            let values = with_known_fault()?;
            let wait = device.wait_async();
            assert_says(values.to_vec(), &["divide by zero"]);
            run(wait)
        };
        device.install(test).unwrap();
    }
}

#[test]
fn a_wait_leaves_the_fault_of_a_later_launch() {
    let Some(device) = ACCELERATORS[0].with_default_limits() else { return };
    let test = || {
        let other = Array::from_slice(&[1u32])?;
        let _earlier = poisoned()?;
        let [first, second] = [(); 2].map(|()| device.wait_async());
        let _later = poisoned()?;
        // This brings both faults back, and reports neither.
        other.to_vec()?;
        assert_says(run(first), &["divide by zero"]);
        run(second)?;
        assert_says(device.wait(), &["divide by zero"]);
        device.wait()
    };
    device.install(test).unwrap();
}

#[test]
fn a_lost_device_counts_as_reported_only_when_a_completion_gives_its_result() {
    let taken: fn(amp::Completion<()>) = |it| assert_says(run(it), &["was lost"]);
    for (end, is_reported) in WAYS_TO_ABANDON.map(|abandon| (abandon, false)).into_iter().chain([(taken, true)]) {
        let Some(device) = ACCELERATORS[0].with_default_limits() else { return };
        let (mut data, mut other_data) = ([3u32], [4u32]);
        let (mut view, mut other) = (ViewMut::new(1, &mut data).unwrap(), ViewMut::new(1, &mut other_data).unwrap());
        device.install(|| parallel_for_each(1, amp!(|i| (view[i], other[i]) = (6, 8)))).unwrap();
        device.lose_device();
        // Now the loss is known, so a completion fails as it starts. Each view must still report it.
        assert_says(other.synchronize(), &["was lost"]);
        end(view.synchronize_async());
        assert_eq!(natively(|| drop(view)).is_ok(), is_reported);
    }
}

#[test]
fn faults_keep_to_their_arrays_over_more_launches_than_there_are_records() {
    on_each(|| {
        let (ones, mut sound) = (Array::from_slice(&[1u32])?, Array::<u32>::zeros(1)?);
        let (mut faulty, mut waits) = (Vec::new(), Vec::new());
        for launch in 0..2500 {
            parallel_for_each(1, amp!(|i| sound[i] += 1 / ones[i]))?;
            if launch % 700 == 0 {
                faulty.push(poisoned()?);
                waits.push(amp::accelerator()?.wait_async());
            }
        }
        assert_eq!(sound.get(0)?, 2500);
        faulty.iter().for_each(|values| assert_says(values.get(0), &["divide by zero"]));
        waits.into_iter().rev().try_for_each(run)
    });
}

#[test]
fn reads_and_copies_are_awaited_in_any_order() {
    on_each(|| {
        let (values, mut out, mut host) = (slow_result()?, [0], [0]);
        let mut other = Array::zeros_on(&Accelerator::cpu(), 1)?;
        let (whole, into_slice) = (values.to_vec_async(), values.copy_to_slice_async(&mut out));
        let (across, home) = (values.copy_to_async(&mut other), values.copy_to_async(ViewMut::new(1, &mut host)?));
        [home, across, into_slice].into_iter().try_for_each(run)?;
        assert_eq!([run(whole)?[0], out[0], other[0], host[0]], [churn(TRIPS); 4]);

        assert_says(run(poisoned()?.to_vec_async()), &["divide by zero"]);
        assert_says(run(poisoned()?.copy_to_async(ViewMut::new(1, &mut host)?)), &["divide by zero"]);
        assert_says(run(values.copy_to_slice_async(&mut [0; 2])), &["1", "2"]);
        Ok(())
    });
}

#[test]
fn abandoned_transfers_leave_both_ends_usable() {
    // Long enough for several steps, so that each is abandoned part way.
    let data: Vec<u32> = (1..=6_000_000).collect();
    on_each(|| {
        let (source, mut target) = (Array::from_slice(&data)?, Array::<u32>::zeros(data.len())?);
        for abandon in WAYS_TO_ABANDON {
            let (mut out, mut host) = (vec![0; data.len()], [3]);
            abandon(source.copy_to_slice_async(&mut out));
            abandon(View::new(data.len(), &data)?.copy_to_async(&mut target));
            out.fill(7);

            let mut view = ViewMut::new(1, &mut host)?;
            parallel_for_each(1, amp!(|i| view[i] *= 2))?;
            abandon(view.synchronize_async());
            run(view.synchronize_async())?;
            std::mem::forget(view);
            assert!(host == [6] && out == vec![7; data.len()], "memory changed after its borrow had ended");
        }
        run(View::new(data.len(), &data)?.copy_to_async(&mut target))?;
        assert!(run(target.to_vec_async())? == data);
        Ok(())
    });
}
