//! Slices and fixed arrays.

use crate::harness::pairs;

same!(ranges_select_or_fault((form, (a, b)): (u32, (usize, usize))) -> (usize, Option<u32>, Option<usize>) {
    let items = [1u32, 2, 3];
    let part = match form {
        0 => &items[a..b],
        1 => &items[a..=b],
        2 => &items[a..][..b],
        _ => &items[..][..=b],
    };
    (part.len(), part.last().copied(), items.get(b..=a).map(|part| part.len()))
} for pairs(&[0, 1, 2, 3], &pairs(&[0, 2, 4], &[0, 3, 4])));

same!(parts_are_written_in_place(n: usize) -> ([u32; 6], [bool; 4]) {
    let mut items = [1, 2, 3, 4, 5, 6];
    let (left, right) = items.split_at_mut(n);
    left.reverse();
    right[..1].fill(9);
    right[1..].copy_from_slice(&[7, 8, 7, 8, 7][n..]);
    items.chunks_exact_mut(4).for_each(|chunk| chunk.swap(0, 3));
    if let Some(item) = items.get_mut(n * 2) {
        *item += 10;
    }
    for item in items.iter_mut().skip(4) {
        *item *= 2;
    }
    (items, [items.contains(&9), items[1..3] == [7, 8], items[..n] == items[n..], items.as_slice() == items])
} for [0, 1, 3, 6, 7]);

same!(windows_and_chunks(size: usize) -> (u32, Option<usize>, usize, Option<u32>) {
    let items = [1u32, 2, 3, 4, 5].map(|item| item * item);
    let last = items.chunks(size).next_back().map(|chunk| chunk.len());
    let split = items.split_first().map(|(first, rest)| first + rest[0]);
    (items.windows(size).map(|window| window[size - 1]).sum(), last, items.chunks_exact(size).remainder().len(), split)
} for [0, 1, 2, 5, 6]);

same_order!(elements_are_moved_and_not_copied(|new, log, n| {
    let mut items = [new(1), new(2), new(3)];
    items.swap(1, n as usize % 3);
    items.reverse();
    items[n as usize..].fill(new(4));
    items.map(|item| item.consume());
}));
