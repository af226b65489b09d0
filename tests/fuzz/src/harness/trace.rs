//! The oracle for data races: it records each access of a plain launch, and compares those to one scalar in pairs.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use super::grid::parse_index;

/// The error of a plain launch that has a race.
pub const RACE: &str = "a data race";

thread_local! {
    /// The thread that ran last.
    pub static RUNNING: Cell<[usize; 2]> = const { Cell::new([0; 2]) };
    pub static TRACE: RefCell<Trace> = RefCell::default();
}

/// What the latest launch did to one array, and to tile memory.
#[derive(Default)]
pub struct Trace {
    /// The array's addresses.
    array: Range<usize>,
    /// The bytes from one row to the next, and from one column to the next.
    strides: [usize; 2],
    /// A number for the running tile.
    pub tile: usize,
    /// How many barriers have ordered the array.
    pub array_barriers: usize,
    /// How many have ordered tile memory.
    pub tile_barriers: usize,
    /// Whether a value from shared memory has decided an address or a branch.
    pub is_steered: bool,
    /// Whether the schedule decides which thread makes an access.
    pub has_tickets: bool,
    accesses: Vec<Access>,
}

struct Access {
    /// The tile that owns the scalar, if one does, and its address.
    scalar: (Option<usize>, usize),
    thread: [usize; 2],
    tile: usize,
    /// How many barriers that order this scalar came before.
    barriers: usize,
    /// The bits, unless it is a read.
    written: Option<u64>,
}

/// Starts a trace, of an array with rows of this width.
pub fn watch<T>(elements: &[T], width: usize) {
    let Range { start, end } = elements.as_ptr_range();
    let strides = [width * size_of::<T>(), size_of::<T>()];
    TRACE.set(Trace { array: start.addr()..end.addr(), strides, ..Trace::default() });
}

/// Records a read of a scalar, or a write of these bits.
pub fn record<T>(scalar: &T, written: Option<u64>) {
    let address = std::ptr::from_ref(scalar).addr();
    TRACE.with_borrow_mut(|trace| {
        let (tile, in_array) = (trace.tile, trace.array.contains(&address));
        let (owner, barriers) = if in_array { (None, trace.array_barriers) } else { (Some(tile), trace.tile_barriers) };
        trace.accesses.push(Access { scalar: (owner, address), thread: RUNNING.get(), tile, barriers, written });
    });
}

impl Trace {
    /// Ends the trace, and says whether it has a race.
    pub fn finish(&mut self) -> bool {
        self.accesses.sort_unstable_by_key(|access| access.scalar);
        self.scalars().any(has_race)
    }

    /// Whether the element and the accesses that an error names, if it names any, are those of a race.
    pub fn bears_out(&self, error: &str) -> bool {
        // A read of a scalar with a race may give another value under another schedule, and so may all that follows.
        let values_vary = self.scalars().any(|all| all.iter().any(|it| it.written.is_none()) && has_race(all));
        if self.has_tickets || self.is_steered && values_vary {
            return true;
        }
        let is_named = |(owner, address): (Option<usize>, usize)| match named_element(error) {
            Some([row, column]) => {
                let start = self.array.start + row * self.strides[0] + column * self.strides[1];
                column * self.strides[1] < self.strides[0] && (start..start + self.strides[1]).contains(&address)
            }
            None => owner.is_some() || !error.contains("data race on the tile memory"),
        };
        let named = named_accesses(error);
        let is_made = |all: &[Access], access| all.iter().any(|it| (it.thread, it.written.is_some()) == access);
        let is_one_thread = matches!(named[..], [(first, _), (second, _)] if first == second);
        !is_one_thread
            && self.scalars().filter(|all| is_named(all[0].scalar)).any(|all| {
                named.iter().all(|&access| is_made(all, access))
                    && if values_vary { has_unordered_write(all, |_, _| true) } else { has_race(all) }
            })
    }

    /// The accesses to each scalar.
    fn scalars(&self) -> impl Iterator<Item = &[Access]> {
        self.accesses.chunk_by(|a, b| a.scalar == b.scalar)
    }
}

fn has_race(accesses: &[Access]) -> bool {
    // The first test only spares the pairs of thousands of equal writes.
    accesses.iter().any(|access| access.written != accesses[0].written)
        && has_unordered_write(accesses, |write, other| write.written != other.written)
}

fn has_unordered_write(accesses: &[Access], clash: fn(&Access, &Access) -> bool) -> bool {
    let are_unordered = |a: &Access, b: &Access| a.thread != b.thread && (a.tile != b.tile || a.barriers == b.barriers);
    let mut writes = accesses.iter().filter(|access| access.written.is_some());
    writes.any(|write| accesses.iter().any(|other| are_unordered(write, other) && clash(write, other)))
}

/// The index in "data race on `a[7]`".
fn named_element(error: &str) -> Option<[usize; 2]> {
    let place = error.split_once("data race on `")?.1.split('`').next()?;
    parse_index(&place[place.find('[')?..])
}

/// The thread in each "thread 7 reads" and "thread [1, 0] writes", and whether it writes.
fn named_accesses(error: &str) -> Vec<([usize; 2], bool)> {
    let access = |text: &str| {
        let (index, verb) = text.split_at(text.find(char::is_alphabetic)?);
        let writes = verb.starts_with("writes");
        (writes || verb.starts_with("reads")).then_some((parse_index(index.trim_end())?, writes))
    };
    error.split("thread ").skip(1).filter_map(access).collect()
}
