//! The reference: launches as loops over plain memory. It shares no code with the library.

use std::cell::{Cell, RefCell};
use std::convert::Infallible;
use std::fmt::Debug;

use super::grid::Point;
pub use super::grid::{Array, Extent, ViewMut};
pub use super::input::{Answer, Numbers, Sizes, numbers, shown, sizes};
use super::input::{LOG_WORDS, Makers, joined, shown_log};
use super::trace::{RACE, RUNNING, TRACE, Trace};
use super::trial::Given;
pub use super::trial::{Trial, trials};
pub use super::{tiled, trace};

pub type Launched = Result<(), Infallible>;

thread_local! {
    /// The one thread to run, when the question is whether that one panics.
    pub static SUSPECT: Cell<Option<[usize; 2]>> = const { Cell::new(None) };
}

/// The indices of an extent, in row-major order.
pub fn indices([rows, columns]: [usize; 2]) -> impl Iterator<Item = [usize; 2]> {
    (0..rows * columns).map(move |position| [position / columns, position % columns])
}

pub fn parallel_for_each<I: Point>(domain: I, mut kernel: impl FnMut(I)) -> Launched {
    let suspect = SUSPECT.get();
    for thread in indices(domain.axes(1)).filter(|thread| suspect.is_none_or(|suspect| suspect == *thread)) {
        RUNNING.set(thread);
        kernel(I::from_axes(thread));
    }
    Ok(())
}

pub fn eval<R>(closure: impl Fn() -> R) -> Result<R, Infallible> {
    Ok(closure())
}

pub fn each<A: Copy, R>(items: &Array<A>, out: &mut Array<R>, f: impl Fn(A) -> R) -> Launched {
    parallel_for_each(items.len(), |i| out[i] = f(items[i]))
}

/// Gives the item at each position.
pub struct Chain<'a, T>(Box<dyn Fn(usize) -> T + 'a>);

impl<T: Copy> Array<T> {
    pub fn amp_iter(&self) -> Chain<'_, T> {
        Chain(Box::new(|i| self[i]))
    }
}

impl<'a, T: 'a> Chain<'a, T> {
    pub fn map<R>(self, f: impl Fn(T) -> R + 'a) -> Chain<'a, R> {
        Chain(Box::new(move |i| f(self.0(i))))
    }

    pub fn zip<U: Copy>(self, other: &'a Array<U>) -> Chain<'a, (T, U)> {
        Chain(Box::new(move |i| (self.0(i), other[i])))
    }

    pub fn collect_into(self, out: &mut Array<T>) -> Launched {
        parallel_for_each(out.extent[0], |i| out[i] = self.0(i))
    }
}

/// Runs a function that logs.
pub fn logged(program: impl Fn(&dyn Fn(u32))) -> Answer {
    let words = RefCell::new([0; LOG_WORDS]);
    program(&|event| {
        let words = &mut *words.borrow_mut();
        words[words[0] as usize % 256 + 1] = event;
        words[0] += 1;
    });
    shown_log(&words.into_inner())
}

/// Where elements live makes no difference here.
pub use self::{arrays as halves, arrays as views, on_array as on_view};

pub fn arrays<A: Copy, B: Copy + Debug, const N: usize>(
    sizes: Sizes<N>,
    makers: Makers<A, B>,
    launch: &dyn Fn(&Array<A, N>, &mut Array<B, N>) -> Launched,
) -> Answer {
    let (src, dst) = sizes.elements(makers);
    let mut dst = Array { extent: sizes.written, elements: dst };
    launch(&Array { extent: sizes.read, elements: src }, &mut dst)?;
    shown(dst.elements)
}

type Racing<'a, T, const N: usize> = &'a dyn Fn(&Array<Given>, &mut Array<T, N>, &mut Array<u32>) -> Launched;

/// The elements of `a` and of `out`, unless the launch has a race.
pub fn on_array<T: Copy + Debug, const N: usize>(
    trial: Trial,
    extent: [usize; N],
    make: fn(u32) -> T,
    launch: Racing<T, N>,
) -> Answer {
    let given = Array::from_slice(&trial.given())?;
    let out = RefCell::new(Array::from_slice(&vec![0; given.len()])?);
    let shared = arrays(trial.sizes(extent), (|n| n, make), &|_, a| {
        trace::watch(&a.elements, extent[N - 1]);
        launch(&given, a, &mut out.borrow_mut())
    });
    if TRACE.with_borrow_mut(Trace::finish) {
        return Err(RACE.into());
    }
    joined([shared, shown(out.into_inner().elements)].into_iter())
}

/// An atomic counter.
pub struct Tickets<'a>(&'a Cell<u32>);

impl Array<u32> {
    pub fn atomic(&mut self) -> Vec<Tickets<'_>> {
        Cell::from_mut(&mut self.elements[..]).as_slice_of_cells().iter().map(Tickets).collect()
    }
}

impl Tickets<'_> {
    pub fn fetch_add(&self, count: u32) -> u32 {
        TRACE.with_borrow_mut(|trace| trace.has_tickets = true);
        self.0.replace(self.0.get() + count)
    }
}
