//! Tiles in plain Rust. Each thread is a future, and a barrier is where it lets the next one run.

use std::any::Any;
use std::cell::RefCell;
use std::future::{Future, poll_fn};
use std::ops::{Deref, DerefMut};
use std::task::{Context, Poll, Waker};
use std::{array, mem};

use super::grid::{Extent, Point};
use super::plain::{Launched, SUSPECT, indices};
use super::trace::{RUNNING, TRACE};

/// A domain, and the sides of its tiles.
pub struct Tiled<I>(I, I);

impl Extent<1> {
    pub fn tile<const SIDE: usize>(self) -> Tiled<usize> {
        Tiled(self.0[0], SIDE)
    }
}

impl Extent<2> {
    pub fn tile<const ROWS: usize, const COLUMNS: usize>(self) -> Tiled<[usize; 2]> {
        Tiled(self.0, [ROWS, COLUMNS])
    }
}

/// What the threads of the running tile have declared.
#[derive(Default)]
struct Memory {
    values: Vec<Box<dyn Any>>,
    /// How many of them each thread has.
    counts: Vec<usize>,
}

thread_local! {
    static MEMORY: RefCell<Memory> = RefCell::default();
}

pub fn parallel_for_each<I: Point, F: Future>(domain: Tiled<I>, kernel: impl Fn(Thread<I>) -> F) -> Launched {
    let (extent, sides, suspect) = (domain.0.axes(1), domain.1.axes(1), SUSPECT.get());
    for tile in indices(array::from_fn(|axis| extent[axis] / sides[axis])) {
        let origin: [usize; 2] = array::from_fn(|axis| tile[axis] * sides[axis]);
        let start = |(flat, local): (usize, [usize; 2])| {
            let index = array::from_fn(|axis| origin[axis] + local[axis]);
            let [global, local, tile, origin] = [index, local, tile, origin].map(I::from_axes);
            (index, Box::pin(kernel(Thread { global, local, tile, origin, flat })))
        };
        let mut threads: Vec<_> = indices(sides).enumerate().map(start).collect();
        // A suspect needs the rest of its tile. It goes first, so that only a panic before an earlier barrier beats it.
        threads.sort_by_key(|thread| Some(thread.0) != suspect);
        if suspect.is_some_and(|suspect| suspect != threads[0].0) {
            continue;
        }
        MEMORY.set(Memory { values: Vec::new(), counts: vec![0; threads.len()] });
        TRACE.with_borrow_mut(|trace| trace.tile += 1);
        while !threads.is_empty() {
            threads.retain_mut(|(index, thread)| {
                RUNNING.set(*index);
                thread.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending()
            });
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
pub struct Thread<I> {
    pub global: I,
    pub local: I,
    pub tile: I,
    pub origin: I,
    flat: usize,
}

impl<I: Copy> Thread<I> {
    pub fn flat_local(self) -> usize {
        self.flat
    }

    pub async fn barrier(self) {
        self.tile_memory_barrier().await;
        TRACE.with_borrow_mut(|trace| trace.array_barriers += usize::from(self.flat == 0));
    }

    pub async fn tile_memory_barrier(self) {
        self.let_others_run().await;
        // The first thread resumes before the others, so it counts for them all.
        TRACE.with_borrow_mut(|trace| trace.tile_barriers += usize::from(self.flat == 0));
    }

    async fn let_others_run(self) {
        let mut has_waited = false;
        poll_fn(|_| if mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending }).await;
    }

    pub fn tile_static<T: Zeroed>(self) -> Shared<T> {
        self.declare(|_| T::zeroed())
    }

    /// The first thread to get here makes the value, from the number of threads.
    fn declare<T: 'static>(self, make: fn(usize) -> T) -> Shared<T> {
        MEMORY.with_borrow_mut(|Memory { values, counts }| {
            if counts[self.flat] == values.len() {
                values.push(Box::new(make(counts.len())));
            }
            counts[self.flat] += 1;
            Shared::new(values[counts[self.flat] - 1].downcast_mut().expect("all threads declare the same"))
        })
    }

    /// Every thread's value, with tile memory ordered.
    async fn gather(self, value: u32) -> Vec<u32> {
        let values = self.exchange(value).await;
        self.tile_memory_barrier().await;
        values
    }

    /// Every thread's value, with nothing ordered.
    async fn exchange(self, value: u32) -> Vec<u32> {
        let mut values = self.declare(|threads| vec![0; threads]);
        values[self.flat] = value;
        self.let_others_run().await;
        values.to_vec()
    }

    pub async fn broadcast(self, value: u32, from: usize) -> u32 {
        self.gather(value).await[from]
    }

    pub async fn reduce(self, value: u32, op: impl Fn(u32, u32) -> u32) -> u32 {
        self.gather(value).await.into_iter().reduce(op).expect("a tile has a thread")
    }

    pub async fn inclusive_scan(self, value: u32, op: impl Fn(u32, u32) -> u32) -> u32 {
        self.gather(value).await.into_iter().take(self.flat + 1).reduce(op).expect("it has its own value")
    }

    pub async fn exclusive_scan(self, value: u32, identity: u32, op: impl Fn(u32, u32) -> u32) -> u32 {
        self.gather(value).await.into_iter().take(self.flat).fold(identity, op)
    }

    pub fn subgroup<const WIDTH: usize>(self) -> Subgroup<I, WIDTH> {
        Subgroup(self)
    }
}

pub struct Subgroup<I, const WIDTH: usize>(Thread<I>);

impl<I: Copy, const WIDTH: usize> Subgroup<I, WIDTH> {
    pub async fn ballot(self, vote: bool) -> u32 {
        let votes = self.0.exchange(vote.into()).await;
        votes[self.0.flat / WIDTH * WIDTH..][..WIDTH].iter().rev().fold(0, |bits, vote| bits << 1 | vote)
    }

    pub async fn shuffle(self, value: u32, lane: usize) -> u32 {
        self.0.exchange(value).await[self.0.flat / WIDTH * WIDTH + lane]
    }
}

pub trait Zeroed: 'static {
    fn zeroed() -> Self;
}

impl<T: Copy + Default + 'static, const N: usize> Zeroed for [T; N] {
    fn zeroed() -> Self {
        [T::default(); N]
    }
}

/// Memory that every thread of a tile may write. It outlives them, and no rule keeps a reference into it at a barrier.
pub struct Shared<T>(*mut T);

impl<T> Shared<T> {
    pub fn new(value: &mut T) -> Self {
        Self(value)
    }
}

impl<T> Copy for Shared<T> {}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: see the type. Threads take turns only at barriers.
        unsafe { &*self.0 }
    }
}

impl<T> DerefMut for Shared<T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as above.
        unsafe { &mut *self.0 }
    }
}
