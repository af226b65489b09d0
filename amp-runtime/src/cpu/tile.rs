//! Tiles on the CPU accelerator. One worker runs a whole tile, and its threads take turns between barriers.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ptr;
use std::rc::Rc;

use amp_syntax::Type;

use super::span::unfold;
use super::stacks::{Stacks, Yielder};
use crate::backend::{Span, Tiling};
use crate::core::OnDrop;
use crate::memory::host::HostMemory;

/// Between barriers one thread runs at a time, so all the tile memory that it declares stays alive until the last
/// thread has claimed it too. This bounds that, for a loop that declares some on each trip.
const MAX_WAITING_BYTES: usize = 256 << 20;

thread_local!(static RUNNING: Cell<*const Thread<'static>> = const { Cell::new(ptr::null()) });

/// One thread of a tile.
struct Thread<'a> {
    tile: &'a Tile,
    flat_local: usize,
    /// How many times it has declared tile memory. All threads declare the same, in the same order.
    declared: Cell<usize>,
    yielder: Option<&'a Yielder>,
}

#[derive(Default)]
struct Tile {
    threads: usize,
    /// The memory that some threads have yet to declare, and how many threads those are.
    waiting: RefCell<VecDeque<(TileBlock, usize)>>,
    /// How many blocks every thread has.
    claimed: Cell<usize>,
    waiting_bytes: Cell<usize>,
}

/// Tile memory, which lives until its last thread lets go.
#[derive(Clone)]
pub struct TileBlock(Rc<HostMemory>);

impl TileBlock {
    /// Its first element.
    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.0.start()
    }
}

/// Runs the tiles of `span`. `native` is given a tile's index and an index within it, the last axis first.
pub fn run_tiles(native: &dyn Fn([usize; 3], [usize; 3]), span: &Span) {
    let Tiling { sides, has_barriers } = span.tiling.expect("a tiled kernel has a tiled domain");
    let threads = sides.iter().product();
    let locals: Vec<_> = (0..threads).map(|k| unfold(k, sides)).collect();
    let tile = Tile { threads, ..Tile::default() };
    let mut stacks = has_barriers.then(|| Stacks::take(threads));
    let outside = RUNNING.get();
    let _restore = OnDrop(|| RUNNING.set(outside));
    for number in span.threads.clone() {
        let index = unfold(number, span.domain);
        let blame = |k: usize| span.stopped_at.set([0, 1, 2].map(|axis| index[axis] * sides[axis] + locals[k][axis]));
        let run = |flat_local, yielder: Option<&Yielder>| {
            let thread = Thread { tile: &tile, flat_local, declared: Cell::new(0), yielder };
            RUNNING.set(ptr::from_ref(&thread).cast());
            let blamed = OnDrop(|| blame(flat_local));
            native(index, locals[flat_local]);
            std::mem::forget(blamed);
        };
        tile.claimed.set(0);
        match &mut stacks {
            Some(stacks) => stacks.take_turns(|k, yielder| run(k, Some(yielder)), &span.stopped_at),
            None => (0..threads).for_each(|k| run(k, None)),
        }
    }
}

#[track_caller]
fn with_thread<T>(work: impl FnOnce(&Thread) -> T) -> T {
    // SAFETY: a thread points this at itself whenever it starts or resumes, and `run_tiles` restores it.
    work(unsafe { RUNNING.get().as_ref() }.expect("only a thread of a tiled launch can use its tile"))
}

/// The running thread's index in its tile, in row-major order.
#[track_caller]
pub fn flat_local() -> usize {
    with_thread(|thread| thread.flat_local)
}

/// Lets each other thread of the tile run to this barrier.
#[track_caller]
pub fn barrier() {
    with_thread(|thread| {
        thread.yielder.expect("the compiler has seen every barrier").suspend(());
        RUNNING.set(ptr::from_ref(thread).cast());
    });
}

/// Zeroed memory for `len` elements, which the other threads get from their own matching call.
#[track_caller]
pub fn tile_memory(element: &'static Type, len: usize) -> TileBlock {
    let declared = with_thread(|Thread { tile, declared, .. }| {
        let mut waiting = tile.waiting.borrow_mut();
        let index = declared.replace(declared.get() + 1) - tile.claimed.get();
        // An empty block has a cost too.
        let cost = |block: &TileBlock| block.0.bytes() + size_of::<HostMemory>();
        if index == waiting.len() {
            let block = TileBlock(Rc::new(HostMemory::zeroed(element, len).map_err(|error| error.to_string())?));
            tile.waiting_bytes.update(|bytes| bytes + cost(&block));
            waiting.push_back((block, tile.threads));
        }
        if tile.waiting_bytes.get() > MAX_WAITING_BYTES {
            return Err(format!(
                "a tile declares over {MAX_WAITING_BYTES} bytes between barriers; move this out of its loop"
            ));
        }
        let (block, unclaimed) = &mut waiting[index];
        let block = block.clone();
        assert_eq!(block.0.bytes(), element.size * len, "the threads of a tile declare the same memory");
        *unclaimed -= 1;
        if *unclaimed == 0 {
            tile.waiting_bytes.update(|bytes| bytes - cost(&block));
            tile.claimed.update(|count| count + 1);
            waiting.pop_front();
        }
        Ok(block)
    });
    match declared {
        Ok(block) => block,
        Err(reason) => panic!("{reason}"),
    }
}
