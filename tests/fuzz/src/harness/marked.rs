//! The library's side: it puts a launch's elements in arrays and views, and checks that nothing around those changes.

use std::cell::RefCell;
use std::error::Error;
use std::fmt::Debug;
use std::ops::Range;

pub use amp::eval;
pub use amp::prelude::*;
use amp::{Element, ErrorKind, Fn1};

pub use super::input::{Answer, Numbers, Sizes, numbers, shown, sizes};
use super::input::{LOG_WORDS, Makers, joined, shown_log};
use super::trial::Given;
pub use super::trial::{Trial, trials};

pub type Launched = amp::Result<()>;

/// What lies around a view.
const PADDING: u32 = 0x5a5a_5a5a;
/// How many elements lie on either side of a host slice.
const GUARD: usize = 64;

/// Generic host code, which knows a closure only by its bound.
pub fn each<A: Element, R: Element>(items: &Array<A>, out: &mut Array<R>, f: impl Fn1<A, R>) -> Launched {
    parallel_for_each(items.len(), amp!(|i| out[i] = f(items[i])))
}

/// A kernel that several functions share. The second array selects one, and the first gets each thread's log.
type Selecting = fn(&mut Array<u32, 2>, &Array<(u32, Numbers)>) -> Launched;

/// Launches the function with this number, in a thread for each input.
pub fn logged(kernel: Selecting, number: u32, inputs: &[Numbers]) -> Answer {
    let mut words = Array::zeros([inputs.len(), LOG_WORDS])?;
    let launched = kernel(&mut words, &Array::from_fn(inputs.len(), |i| (number, inputs[i]))?);
    joined(settled(launched, words.to_vec())?.chunks(LOG_WORDS).map(shown_log))
}

/// `src` and `dst` are whole arrays.
pub fn arrays<A: Element, B: Element + Debug, const N: usize>(
    sizes: Sizes<N>,
    makers: Makers<A, B>,
    launch: &dyn Fn(&Array<A, N>, &mut Array<B, N>) -> Launched,
) -> Answer {
    let (src, dst) = sizes.elements(makers);
    let (src, mut dst) = (Array::from_shape(sizes.read, &src)?, Array::from_shape(sizes.written, &dst)?);
    let launched = launch(&src, &mut dst);
    shown(settled(launched, dst.to_vec())?)
}

type OnViews<'a, A, B, const N: usize> = &'a dyn Fn(&View<A, N>, &mut ViewMut<B, N>) -> Launched;

/// They are sections of two arrays, or of two host slices.
pub fn views<A: Element, B: Element + Debug + PartialEq, const N: usize>(
    sizes: Sizes<N>,
    makers: Makers<A, B>,
    launch: OnViews<A, B, N>,
) -> Answer {
    let (src, dst) = sizes.elements(makers);
    let frame = Frame { extent: sizes.read, margin: sizes.margin };
    let memory = frame.around(&src, makers.0(PADDING));
    let array = Array::from_shape(frame.outer(), &memory)?;
    let whole = if sizes.on_host { View::new(frame.outer(), &memory)? } else { array.view() };
    let src = whole.section(sizes.margin, sizes.read)?;
    let frame = Frame { extent: sizes.written, margin: sizes.margin };
    shown(frame.lend(&dst, makers.1(PADDING), sizes.on_host, &|dst| launch(&src, dst))?)
}

/// They are sections of one array or host slice, with `src` first.
pub fn halves<A: Element + Debug + PartialEq, const N: usize>(
    sizes: Sizes<N>,
    makers: Makers<A, A>,
    launch: OnViews<A, A, N>,
) -> Answer {
    let (src, dst) = sizes.elements(makers);
    let both = Frame { extent: [src.len() + dst.len()], margin: [sizes.margin[0]] };
    let after = both.lend(&[&src[..], &dst].concat(), makers.0(PADDING), sizes.on_host, &|both| {
        let (first, mut second) = both.split_at(src.len());
        let (src, mut dst) = (first.view().reshape(sizes.read)?, second.reshape(sizes.written)?);
        launch(&src, &mut dst)
    })?;
    if after[..src.len()] != src { Err("the kernel changed `src`".into()) } else { shown(&after[src.len()..]) }
}

type Racing<'a, A> = &'a dyn Fn(&Array<Given>, &mut A, &mut Array<u32>) -> Launched;

/// The threads of a kernel that may race share a whole array.
pub fn on_array<T: Element + Debug, const N: usize>(
    trial: Trial,
    extent: [usize; N],
    make: fn(u32) -> T,
    launch: Racing<Array<T, N>>,
) -> Answer {
    tried(trial, &|given, out| {
        arrays(trial.sizes(extent), (|n| n, make), &|_, a| launch(given, a, &mut out.borrow_mut()))
    })
}

type RacingOnView<'a, T, const N: usize> = &'a dyn Fn(&Array<Given>, &mut ViewMut<T, N>, &mut Array<u32>) -> Launched;

/// They share a section of an array or of a host slice.
pub fn on_view<T: Element + Debug + PartialEq, const N: usize>(
    trial: Trial,
    extent: [usize; N],
    make: fn(u32) -> T,
    launch: RacingOnView<T, N>,
) -> Answer {
    tried(trial, &|given, out| {
        views(trial.sizes(extent), (|n| n, make), &|_, a| launch(given, a, &mut out.borrow_mut()))
    })
}

type Trying<'a> = &'a dyn Fn(&Array<Given>, &RefCell<Array<u32>>) -> Answer;

/// Adds `out` to the answer about the shared array. A race must be a fault, and reach each array that was written.
fn tried(trial: Trial, run: Trying) -> Answer {
    let given = Array::from_slice(&trial.given())?;
    let out = RefCell::new(Array::zeros(given.len())?);
    match (run(&given, &out), out.into_inner().to_vec()) {
        (Ok(shared), Ok(out)) => joined([Ok(shared), shown(out)].into_iter()),
        (Ok(_), Err(_)) => Err("a read of `a` hides the fault of the launch".into()),
        (Err(error), out) => match error.downcast_ref::<amp::Error>().map(amp::Error::kind) {
            Some(ErrorKind::Fault) if out.is_ok_and(|out| out.iter().any(|&word| word != 0)) => {
                Err("a read of `out` hides the fault of the launch".into())
            }
            Some(kind) if kind != ErrorKind::Fault => {
                Err(error.to_string().replace("data race", "race that is no fault").into())
            }
            _ => Err(error),
        },
    }
}

/// What a read gives after a launch. A fault of the launch must reach the read too.
fn settled<T>(launched: Launched, read: amp::Result<T>) -> Result<T, Box<dyn Error>> {
    match (launched, read) {
        (Err(error), Ok(_)) if super::judge::faulting_thread(&error.to_string()).is_some() => {
            Err("a read hides the fault of the launch".into())
        }
        (launched, read) => Ok(launched.and(read)?),
    }
}

/// A section of rank 1 or 2, with a margin on every side.
struct Frame<const N: usize> {
    extent: [usize; N],
    margin: [usize; N],
}

impl<const N: usize> Frame<N> {
    fn outer(&self) -> [usize; N] {
        std::array::from_fn(|axis| self.extent[axis] + 2 * self.margin[axis])
    }

    /// Where each row of the section lies.
    fn rows(&self) -> Vec<Range<usize>> {
        let rows = if N == 1 { 0..1 } else { self.margin[0]..self.margin[0] + self.extent[0] };
        let starts = rows.map(|row| row * self.outer()[N - 1] + self.margin[N - 1]);
        starts.map(|start| start..start + self.extent[N - 1]).collect()
    }

    fn around<T: Copy>(&self, elements: &[T], padding: T) -> Vec<T> {
        let mut memory = [padding].repeat(self.outer().iter().product());
        self.rows()
            .into_iter()
            .zip(elements.chunks(self.extent[N - 1]))
            .for_each(|(row, part)| memory[row].copy_from_slice(part));
        memory
    }

    /// The section's elements once `launch` has had it.
    fn lend<T: Element + PartialEq>(
        &self,
        elements: &[T],
        padding: T,
        on_host: bool,
        launch: &dyn Fn(&mut ViewMut<T, N>) -> Launched,
    ) -> Result<Vec<T>, Box<dyn Error>> {
        let guarded =
            |elements: &[T]| [&[padding; GUARD], &self.around(elements, padding)[..], &[padding; GUARD]].concat();
        let mut memory = guarded(elements);
        let (_, rest) = memory.split_at_mut(GUARD);
        let slice = &mut rest[..self.outer().iter().product()];
        let outcome = if on_host {
            let mut whole = ViewMut::new(self.outer(), slice)?;
            let launched = launch(&mut whole.section(self.margin, self.extent)?);
            settled(launched, whole.synchronize())
        } else {
            let mut whole = Array::from_shape(self.outer(), slice)?;
            let launched = launch(&mut whole.view_mut().section(self.margin, self.extent)?);
            settled(launched, whole.copy_to_slice(slice))
        };
        let after = self.rows().into_iter().map(|row| &slice[row]).collect::<Vec<_>>().concat();
        if memory != guarded(&after) {
            return Err("the kernel changed an element outside its view".into());
        }
        outcome.map(|()| after)
    }
}
