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

same!(slices_are_rotated_and_matched(n: usize) -> ([u8; 5], [bool; 4]) {
    let mut items = [1, 2, 3, 1, 2];
    let (head, long) = (&items[..n.min(5)], [1; 6]);
    let found = [items.starts_with(head), items.ends_with(head), head.starts_with(&[1, 2]), head.ends_with(&long)];
    items.rotate_left(n);
    items[1..].rotate_right(n);
    (items, found)
} for [0, 1, 2, 4, 5, 6]);

same!(overlapping_parts_are_copied((form, (a, b)): (u32, (usize, usize))) -> [u32; 4] {
    let mut items = [1, 2, 3, 4];
    match form {
        0 => items.copy_within(a..b, 1),
        1 => items.copy_within(a..=b, 0),
        2 => items.copy_within(a.., b),
        _ => {
            let mut range = a..=b;
            range.by_ref().count();
            items.copy_within(range, 2);
        }
    }
    items
} for pairs(&[0, 1, 2, 3], &pairs(&[0, 2, 5], &[0, 3, 4, 5])));

same!(slices_become_arrays_and_floats_bytes(n: usize) -> (u32, bool, [[u8; 4]; 3], [f32; 3]) {
    let mut bytes = [1u8, 2, 3, 64, 65, 66];
    let fits = <[u8; 2]>::try_from(&mut bytes[n..]).is_ok();
    let word: [u8; 4] = bytes[n / 2..][..4].try_into().unwrap();
    let (x, slice) = (n as f32 - 1.5, bytes.as_slice());
    (
        u32::from_le_bytes(slice[..4].try_into().unwrap()),
        fits,
        [x.to_le_bytes(), x.to_be_bytes(), x.to_ne_bytes()],
        [f32::from_le_bytes(word), f32::from_be_bytes(word), f32::from_ne_bytes(word)],
    )
} for [0, 2, 4, 6]);

same!(slices_are_sorted((n, seed): (usize, u32)) -> ([i8; 11], [(bool, u32); 5]) {
    let mut items: [i8; 11] = std::array::from_fn(|k| (seed >> (2 * k) & 15) as i8 - 8);
    let mut tuples: [_; 5] = std::array::from_fn(|k| (items[k] < 0, seed >> k & 3));
    items[..n].sort_unstable();
    tuples.sort_unstable();
    (items, tuples)
} for pairs(&[0, 1, 2, 3, 6, 10, 11], &crate::harness::random(1).take(20).collect::<Vec<_>>()));
