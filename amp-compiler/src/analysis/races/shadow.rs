//! A copy of the elements that a search has used, and who used each scalar of them.

use std::collections::BTreeMap;

use amp_syntax::Scalar;

use crate::ir::Buffer;

/// How many consecutive positions share an entry of the directory.
const PAGE: usize = 64;
/// How many pages are remembered, to spare most searches of the directory.
const RECENT: usize = 64;

/// A read or a write that is not atomic.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub tile: usize,
    pub local: usize,
    /// An index into the code's lines.
    pub line: usize,
    pub stored: Option<u64>,
}

/// Enough of some touches to tell whether another races with any: the first read and the first write, and the
/// first of each that is unlike that. Writes that don't race are all by one party or all of one value, so two show which.
#[derive(Clone, Copy)]
struct Witnesses([Option<Touch>; 4]);

impl Witnesses {
    /// Adds a touch, or returns one that it races with. The parties are tiles if `by_tile`, and else threads of one.
    fn add(&mut self, touch: Touch, by_tile: bool) -> Option<Touch> {
        let is_other = |it: &Touch| if by_tile { it.tile != touch.tile } else { it.local != touch.local };
        let mut seen = &self.0[..];
        while let [witness, rest @ ..] = seen {
            match witness {
                Some(witness) if is_other(witness) && witness.stored != touch.stored => return Some(*witness),
                _ => seen = rest,
            }
        }
        match (&mut self.0, touch.stored) {
            ([first @ None, ..], Some(_)) | ([_, _, first @ None, _], None) => *first = Some(touch),
            ([Some(first), second @ None, ..], Some(_)) | ([_, _, Some(first), second @ None], None)
                if is_other(first) || first.stored != touch.stored =>
            {
                *second = Some(touch);
            }
            _ => {}
        }
        None
    }
}

#[derive(Clone, Copy)]
struct History {
    /// Over the whole launch.
    of_tiles: Witnesses,
    /// In the period between barriers with this number.
    of_threads: (u64, Witnesses),
}

/// One buffer, or one declaration of tile memory. It has a cell for each word of an element, or for each byte if
/// it has smaller scalars. A scalar lies whole in its first cell.
#[derive(Default)]
pub(super) struct Shadow {
    pub is_written: bool,
    pub values: Vec<u64>,
    is_tile: bool,
    cell_bytes: usize,
    /// An element's cells, zeroed.
    zeros: Vec<u64>,
    /// Where each page starts in `elements`.
    directory: BTreeMap<usize, usize>,
    /// Some entries of `directory`, each at its page modulo [`RECENT`].
    recent: Box<[(usize, usize)]>,
    /// For each position, one more than its first cell; 0 until it is used.
    elements: Vec<usize>,
    /// For each cell, one more than its index into `histories`; 0 until it is touched.
    history_indices: Vec<u64>,
    histories: Vec<History>,
    period: u64,
}

impl Shadow {
    pub fn new(buffer: &Buffer, is_tile: bool) -> Self {
        let cell_bytes = if buffer.has_small_scalars() { 1 } else { 4 };
        let zeros = vec![0; buffer.element.device_size / cell_bytes];
        let recent = [(usize::MAX, 0); RECENT].into();
        Self { is_written: buffer.written, is_tile, cell_bytes, zeros, recent, ..Self::default() }
    }

    pub fn start_tile(&mut self) {
        self.period += 1;
        if self.is_tile {
            self.values.clear();
            self.history_indices.clear();
            self.histories.clear();
            self.elements.clear();
            self.directory.clear();
            self.recent.copy_from_slice(&[(usize::MAX, 0); RECENT]);
        }
    }

    pub fn pass_barrier(&mut self, orders_arrays: bool) {
        self.period += u64::from(self.is_tile || orders_arrays);
    }

    /// The cell at a byte of an element. At the element's first use `read` gives the scalars that are not zero, or
    /// says that there is none, and that work is added to `steps`.
    pub fn cell(
        &mut self,
        position: usize,
        byte: usize,
        steps: &mut u64,
        read: impl FnOnce(&mut dyn FnMut(usize, Scalar, u64)) -> bool,
    ) -> Option<usize> {
        let (page, within) = (position / PAGE, byte / self.cell_bytes);
        if self.recent[page % RECENT].0 != page {
            let start = *self.directory.entry(page).or_insert_with(|| {
                self.elements.extend_from_slice(&[0; PAGE]);
                self.elements.len() - PAGE
            });
            (self.recent[page % RECENT], *steps) = ((page, start), *steps + 8);
        }
        let first = &mut self.elements[self.recent[page % RECENT].1 + position % PAGE];
        if *first == 0 {
            let start = self.values.len();
            let cell_bytes = self.cell_bytes;
            self.values.extend_from_slice(&self.zeros);
            self.history_indices.extend_from_slice(&self.zeros);
            *steps += 4 + self.zeros.len() as u64 / 16;
            let cells = &mut self.values[start..];
            let exists = read(&mut |byte, _, bits| {
                *steps += 1;
                cells[byte / cell_bytes] = bits;
            });
            *first = exists.then_some(start + 1)?;
        }
        if within < self.zeros.len() { Some(*first - 1 + within) } else { None }
    }

    /// Records a touch, or returns an earlier one that it races with.
    pub fn touch(&mut self, cell: usize, touch: Touch) -> Option<Touch> {
        let index = &mut self.history_indices[cell];
        let nobody = Witnesses([None; 4]);
        if *index == 0 {
            self.histories.push(History { of_tiles: nobody, of_threads: (self.period, nobody) });
            *index = self.histories.len() as u64;
        }
        let History { of_tiles, of_threads } = &mut self.histories[*index as usize - 1];
        if of_threads.0 != self.period {
            *of_threads = (self.period, nobody);
        }
        match of_threads.1.add(touch, false) {
            None if !self.is_tile => of_tiles.add(touch, true),
            conflict => conflict,
        }
    }
}
