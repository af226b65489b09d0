//! One implementation of a workload, with its data in place.

use std::time::{Duration, Instant};

use amp::prelude::*;
use bytemuck::Pod;

use crate::Result;

/// Something to check and then time.
pub trait Contender {
    /// Does the work `times` times over, and waits for the end of it. Gives the time that all of that took.
    fn run(&mut self, times: usize) -> Result<Duration>;

    /// Builds the shaders that its first run would.
    fn compile(&mut self) -> Result<()> {
        Ok(())
    }

    /// Reads the result, as words. Never timed.
    fn output(&self) -> Result<Vec<u32>>;
}

/// One of several ways to do the work, with a label that tells it from the others.
pub type Variant = (String, Box<dyn Contender>);

/// A contender that fills a vector on the host.
pub fn on_host<T: Pod>(out: Vec<T>, mut step: impl FnMut(&mut [T]) + 'static) -> Box<dyn Contender> {
    let run = move |out: &mut Vec<T>, times| {
        (0..times).for_each(|_| step(std::hint::black_box(out)));
        Ok(())
    };
    batched(out, run, |out| Ok(words(out)))
}

/// A contender that queues work on an array with `launch`, then waits for the array's accelerator.
pub fn on_amp<T: amp::Element + Pod, const N: usize>(
    out: Array<T, N>,
    launch: impl FnMut(&mut Array<T, N>) -> amp::Result<()> + 'static,
) -> amp::Result<Box<dyn Contender>> {
    on_amp_with(out, launch, |out| Ok(words(&out.to_vec()?)))
}

/// Like [`on_amp`] for any kind of result, on the accelerator that is the default now.
pub fn on_amp_with<T: 'static>(
    out: T,
    launch: impl FnMut(&mut T) -> amp::Result<()> + 'static,
    read: fn(&T) -> amp::Result<Vec<u32>>,
) -> amp::Result<Box<dyn Contender>> {
    Ok(Box::new(Launches { accelerator: amp::accelerator()?, out, launch, read }))
}

/// A contender whose `run` does all the repeats, and the waiting.
pub fn batched<T: 'static>(
    out: T,
    run: impl FnMut(&mut T, usize) -> Result<()> + 'static,
    read: impl Fn(&T) -> Result<Vec<u32>> + 'static,
) -> Box<dyn Contender> {
    Box::new(Closures { out, run, read })
}

/// The bits of `values`, which must fill whole words.
pub fn words<T: Pod>(values: &[T]) -> Vec<u32> {
    let mut words = vec![0; size_of_val(values) / 4];
    bytemuck::cast_slice_mut::<u32, u8>(&mut words).copy_from_slice(bytemuck::cast_slice(values));
    words
}

struct Closures<T, Run, Read> {
    out: T,
    run: Run,
    read: Read,
}

impl<T, Run, Read> Contender for Closures<T, Run, Read>
where
    Run: FnMut(&mut T, usize) -> Result<()>,
    Read: Fn(&T) -> Result<Vec<u32>>,
{
    fn run(&mut self, times: usize) -> Result<Duration> {
        let start = Instant::now();
        (self.run)(&mut self.out, times)?;
        Ok(start.elapsed())
    }

    fn output(&self) -> Result<Vec<u32>> {
        (self.read)(&self.out)
    }
}

struct Launches<T, Launch> {
    accelerator: Accelerator,
    out: T,
    launch: Launch,
    read: fn(&T) -> amp::Result<Vec<u32>>,
}

impl<T, Launch: FnMut(&mut T) -> amp::Result<()>> Launches<T, Launch> {
    fn queue(&mut self, times: usize) -> Result<()> {
        Ok(self.accelerator.install(|| (0..times).try_for_each(|_| (self.launch)(&mut self.out)))?)
    }
}

impl<T, Launch: FnMut(&mut T) -> amp::Result<()>> Contender for Launches<T, Launch> {
    fn run(&mut self, times: usize) -> Result<Duration> {
        let start = Instant::now();
        self.queue(times)?;
        self.accelerator.wait()?;
        Ok(start.elapsed())
    }

    fn compile(&mut self) -> Result<()> {
        self.queue(1)
    }

    fn output(&self) -> Result<Vec<u32>> {
        Ok((self.read)(&self.out)?)
    }
}
