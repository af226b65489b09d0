//! Launches from any of the host's threads, pools and destructors.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

use amp::prelude::*;
use rayon::prelude::*;

use crate::harness::{ACCELERATORS, on_each};

fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

#[test]
fn install_does_not_reach_a_sibling_job() -> amp::Result<()> {
    let installed = ACCELERATORS.iter().find(|it| Some(*it) != amp::accelerator().ok().as_ref());
    let (default, cpu) = (amp::accelerator()?, Accelerator::cpu());
    let launch = || {
        let mut x = Array::<f32>::zeros_on(&cpu, 200_000)?;
        parallel_for_each_on(&cpu, x.extent(), amp!(|i| x[i] = (i as f32).sqrt()))
    };
    pool(4).install(|| {
        (0..256).into_par_iter().with_max_len(1).try_for_each(|job| match installed {
            Some(other) if job % 2 == 0 => other.install(launch),
            _ => amp::accelerator().map(|found| assert_eq!(found, default)),
        })
    })
}

#[test]
fn tasks_of_a_pool_take_turns_at_a_lock() {
    on_each(|| {
        let (accelerator, total) = (amp::accelerator()?, Mutex::new(Array::<u32>::zeros(1 << 17)?));
        let add = || {
            let sums = &mut *total.lock().unwrap();
            parallel_for_each_on(&accelerator, sums.extent(), amp!(|i| sums[i] += 1)).unwrap();
        };
        // Tasks arrive while the pool has idle workers, as in a server.
        pool(8).in_place_scope(|scope| {
            for task in 0..100 {
                scope.spawn(|_| add());
                thread::sleep(Duration::from_micros(task % 20 * 300));
            }
        });
        assert_eq!(total.into_inner().unwrap().get(9)?, 100);
        Ok(())
    });
}

#[test]
fn a_launch_needs_no_free_worker() {
    on_each(|| {
        let (accelerator, pool) = (amp::accelerator()?, pool(2));
        let (release, blocked) = mpsc::channel::<()>();
        pool.spawn(move || _ = blocked.recv());
        let sum = pool.install(|| accelerator.install(|| Array::filled(1 << 18, 1u32)?.amp_iter().sum()))?;
        drop(release);
        assert_eq!(sum, 1 << 18);
        Ok(())
    });
}

#[restrict(amp)]
struct Counter<'a>(&'a mut u32);

#[restrict(amp)]
impl Drop for Counter<'_> {
    fn drop(&mut self) {
        *self.0 += 1;
    }
}

struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

fn while_unwinding(run: impl FnMut()) {
    let unwind = || {
        let _guard = OnDrop(run);
        panic::resume_unwind(Box::new(()))
    };
    assert!(panic::catch_unwind::<_, ()>(AssertUnwindSafe(unwind)).is_err());
}

#[test]
fn a_kernel_runs_its_drops_while_the_host_unwinds() {
    on_each(|| {
        let mut counts = Array::<u32>::zeros(2)?;
        while_unwinding(|| parallel_for_each(2, amp!(|i| drop(Counter(&mut counts[i])))).unwrap());
        while_unwinding(|| {
            let kernel = amp!(|t| {
                let _counter = Counter(&mut counts[t]);
            });
            parallel_for_each(Extent::from(2).tile::<2>(), kernel).unwrap()
        });
        assert_eq!(counts.to_vec()?, [2, 2]);
        Ok(())
    });
}

#[test]
fn a_fault_is_an_error_while_the_host_unwinds() {
    on_each(|| {
        let (mut x, mut outcome) = (Array::<u32>::zeros(1)?, Ok(0));
        while_unwinding(|| outcome = parallel_for_each(1, amp!(|i| x[i] = 1 / x[i])).and_then(|()| x.get(0)));
        assert_eq!(outcome.unwrap_err().kind(), amp::ErrorKind::Fault);
        Ok(())
    });
}

#[test]
fn the_destructor_of_a_thread_local_may_launch() {
    fn work() -> amp::Result<[u32; 2]> {
        let mut x = Array::<u32>::zeros(1 << 17)?;
        parallel_for_each(
            x.extent().tile::<64>(),
            amp!(|t| {
                t.barrier();
                x[t] = 1
            }),
        )?;
        let sum = x.amp_iter().sum()?;
        let fault = parallel_for_each(x.extent(), amp!(|i| x[i] /= x[i] - 1)).and_then(|()| x.get(0));
        Ok([sum, fault.is_err().into()])
    }

    type Last = OnDrop<Box<dyn FnMut()>>;
    thread_local!(static LAST: RefCell<Option<Last>> = const { RefCell::new(None) });
    for accelerator in &*ACCELERATORS {
        let (sender, results) = mpsc::channel();
        thread::spawn(move || {
            let run = move || sender.send(accelerator.install(work).map_err(|error| error.to_string())).unwrap();
            // Set first, so that it is dropped after the library's own.
            LAST.set(Some(OnDrop(Box::new(run.clone()))));
            run();
        });
        assert_eq!(Vec::from_iter(results), [Ok([1 << 17, 1]), Ok([1 << 17, 1])], "on {}", accelerator.name());
    }
}

#[test]
fn a_worker_that_is_unwinding_takes_no_part() -> amp::Result<()> {
    let (pool, is_done) = (pool(2), AtomicBool::new(false));
    let mut counts = Array::<u32>::zeros_on(&Accelerator::cpu(), 1 << 18)?;
    let shared = Mutex::new(&mut counts);
    pool.broadcast(|worker| {
        if worker.index() == 0 {
            return while_unwinding(|| {
                while !is_done.load(Relaxed) {
                    rayon::yield_now();
                }
            });
        }
        let counts = &mut **shared.lock().unwrap();
        let _done = OnDrop(|| is_done.store(true, Relaxed));
        parallel_for_each(counts.extent(), amp!(|i| drop(Counter(&mut counts[i])))).unwrap();
    });
    assert!(counts.to_vec()?.iter().all(|count| *count == 1));
    Ok(())
}
