//! One implementation of a workload, with its data in place.

/// Something to check and then time.
pub trait Contender {
    /// Does the work once, and waits for it.
    fn run(&mut self);

    /// Reads the result. Never timed.
    fn output(&self) -> Vec<f32>;
}

/// A contender that updates `out` with `run`.
pub fn contender<T: 'static>(
    out: T,
    run: impl FnMut(&mut T) + 'static,
    read: fn(&T) -> Vec<f32>,
) -> Box<dyn Contender> {
    Box::new(Closures { out, run, read })
}

/// A contender that queues kernels with `launch`, then waits for the accelerator that is the default now.
pub fn on_amp<T: 'static>(
    out: T,
    mut launch: impl FnMut(&mut T) -> amp::Result<()> + 'static,
    read: fn(&T) -> amp::Result<Vec<f32>>,
) -> amp::Result<Box<dyn Contender>> {
    let accelerator = amp::accelerator()?;
    let run = move |out: &mut T| launch(out).and_then(|()| accelerator.wait()).expect("the kernel should run");
    let read = move |out: &T| read(out).expect("the result should be readable");
    Ok(Box::new(Closures { out, run, read }))
}

struct Closures<T, Run, Read> {
    out: T,
    run: Run,
    read: Read,
}

impl<T, Run: FnMut(&mut T), Read: Fn(&T) -> Vec<f32>> Contender for Closures<T, Run, Read> {
    fn run(&mut self) {
        (self.run)(&mut self.out);
    }

    fn output(&self) -> Vec<f32> {
        (self.read)(&self.out)
    }
}
