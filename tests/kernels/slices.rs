//! Slices and fixed arrays.

#![allow(clippy::unnecessary_operation, clippy::needless_range_loop, reason = "the code under test is spelt so")]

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

same!(parts_are_seen_as_arrays(n: usize) -> ([u32; 8], [Option<[u32; 2]>; 5], [u32; 4]) {
    let mut items = [1u32, 2, 3, 4, 5, 6, 7, 8];
    let part = &mut items[1..n];
    if let (Some((head, _)), true) = (part.split_first_chunk_mut::<2>(), n > 3) {
        *head = [head[1], head[0] + 10];
    }
    for [a, b] in part.as_chunks_mut().0 {
        *a += *b;
    }
    part.as_rchunks_mut::<3>().1.reverse();
    part.split_last_chunk_mut::<1>().into_iter().for_each(|(_, [last])| *last *= 2);
    let whole: Result<&mut [u32; 2], _> = (&mut *part).try_into();
    whole.into_iter().for_each(|whole| whole.swap(0, 1));
    let seen = [
        part.first_chunk().copied(),
        part.last_chunk().copied(),
        part.as_array().copied(),
        <&[u32; 2]>::try_from(&part[part.len() / 2..]).ok().copied(),
        part.array_windows().rev().nth(1).copied(),
    ];
    let (mut rest, mut sum) = (&*part, 0);
    while let Some((&[a, b, c], tail)) = rest.split_first_chunk() {
        (rest, sum) = (tail, sum + a * b + c);
    }
    let mut grid = [[1u32, 2, 3], [4, 5, 6], [7, 8, 9]];
    grid[1..].as_flattened_mut()[n / 2..].rotate_left(1);
    let [first, _, third] = grid[1].each_mut();
    *first += *third;
    let regrouped = grid.as_flattened().as_chunks::<2>().0.as_flattened();
    let sums = [sum, regrouped[n - 1], *grid[2].each_ref()[n % 3], part.as_rchunks::<4>().0.iter().sum()];
    (items, seen, sums)
} for [1, 2, 3, 4, 7, 8]);

same!(chunks_are_taken_from_the_end(size: usize) -> ([u32; 7], [usize; 3], Option<u32>) {
    let mut items = [1u32, 2, 3, 4, 5, 6, 7];
    items.rchunks_mut(size).enumerate().for_each(|(k, chunk)| chunk[0] += 10 * k as u32);
    items.rchunks_exact_mut(size).rev().take(1).for_each(|chunk| chunk.reverse());
    items.rchunks_exact_mut(size).into_remainder().fill_with(|| 30);
    let mut chunks = items.chunks_exact_mut(size);
    chunks.next();
    chunks.into_remainder().iter_mut().into_slice().iter_mut().for_each(|item| *item += 1);
    let mut left = items.iter();
    (left.nth(size), left.next_back());
    let lens = [items.rchunks(size).len(), items.rchunks_exact(size).remainder().len(), left.as_slice().len()];
    (items, lens, items.rchunks(size).next_back().map(|chunk| chunk.iter().sum()))
} for [0, 1, 2, 3, 7, 8]);

same!(slices_are_split_by_a_test((bits, n): (u32, usize)) -> ([u64; 7], u64, [u8; 5]) {
    /// The items and the ends of each part, as digits.
    fn digits<'a>(parts: impl Iterator<Item = &'a [u8]>) -> u64 {
        parts.fold(0, |all, part| part.iter().fold(all, |all, item| all * 7 + *item as u64) * 7 + 6)
    }
    let mut items: [u8; 5] = std::array::from_fn(|k| (bits >> k & 1) as u8 * (k as u8 + 1));
    let (part, mut calls) = (&items[..n], 0u64);
    let mut is_gap = |item: &u8| {
        calls = calls.wrapping_mul(7).wrapping_add(*item as u64 + 1);
        *item == 0
    };
    let mut both = part.split(|item| *item == 0);
    let ends = [both.next_back(), both.next(), both.clone().next_back()].map(|part| part.map_or(9, |it| it.len() as u64));
    let found = [
        digits(part.split(&mut is_gap)) + digits(part.rsplit(&mut is_gap)) * 3,
        digits(part.split_inclusive(&mut is_gap)),
        digits(part.split_inclusive(&mut is_gap).rev()),
        digits(part.splitn(n / 2, &mut is_gap)),
        digits(part.rsplitn(2, &mut is_gap)),
        digits(part.chunk_by(|a, b| a < b)) + digits(part.chunk_by(|a, b| a < b).rev()) * 3,
        ends[0] * 100 + ends[1] * 10 + ends[2] + digits(part.chunk_by(|a, _| is_gap(a)).last().into_iter()) * 1000,
    ];
    items.split_mut(|item| *item == 0).for_each(|part| part.reverse());
    items.chunk_by_mut(|a, b| a > b).for_each(|part| part[0] += 1);
    items.rsplitn_mut(2, |item| *item == 1).for_each(|part| part.rotate_left(part.len().min(1)));
    (found, calls, items)
} for pairs(&Vec::from_iter(0..32), &[0, 1, 4, 5]));

same!(parts_are_taken_off_and_apart((a, b): (usize, usize)) -> ([u8; 6], [Option<usize>; 6], [u8; 3]) {
    let mut items = *b" aB\tc ";
    let mut rest = &items[..];
    let len = |part: Option<&[u8]>| part.map(|part| part.len());
    let lens = [
        len(rest.split_off(..a)),
        len(rest.split_off(b..)),
        len(rest.split_off(..=0)),
        rest.split_off_last().or(rest.split_off_first()).map(|item| *item as usize),
        len(items[a.min(6)..].trim_ascii().strip_prefix(b"a").or(items.strip_suffix(&items[b.min(6)..]))),
        len(items.split_at_checked(a + b).map(|(_, back)| back)),
    ];
    let code = |error| 1 + (error == std::slice::GetDisjointMutError::OverlappingIndices) as u8;
    let outcomes = [
        items.get_disjoint_mut([a, b]).map(|[x, y]| std::mem::swap(x, y)).map_or_else(code, |()| 0),
        items.get_disjoint_mut([a..b, 4..6]).map(|[x, y]| x.iter_mut().for_each(|x| *x ^= y[0] & 1)).map_or_else(code, |()| 0),
        items.get_disjoint_mut([0..=0, a..=b]).map(|[_, y]| y.make_ascii_uppercase()).map_or_else(code, |()| 0),
    ];
    let mut left = &mut items[..];
    if let (Some(first), Some(last)) = (left.split_off_first_mut(), left.split_off_mut(b..)) {
        *first += last.len() as u8 + last.is_ascii() as u8 + last.eq_ignore_ascii_case(b"C ") as u8;
    }
    while let Some((item, rest)) = std::mem::take(&mut left).split_first_mut() {
        (*item, left) = (*item ^ rest.len() as u8, rest);
    }
    let (front, back) = items.split_at_mut(3);
    front[..a % 2].swap_with_slice(&mut back[..a % 2]);
    front[2..].clone_from_slice(&back[..1]);
    (items, lens, outcomes)
} for pairs(&[0, 1, 2, 5, 6, 7], &[0, 1, 3, 4, 6, 7]));

same!(searches_find_what_std_does((seed, n): (u32, usize)) -> ([Result<usize, usize>; 3], usize, [bool; 3], u32) {
    let mut items: [u8; 11] = std::array::from_fn(|k| (seed >> (2 * k) & 7) as u8);
    let (wanted, mut visited) = (seed as u8 % 8, 0u32);
    let unsorted = items[..n].binary_search(&wanted);
    let is_sorted = [items[..n / 3].is_sorted(), items[..n / 2].is_sorted_by(|a, b| a != b), items.is_sorted_by_key(|it| it / 7)];
    items.sort_unstable();
    let by_key = items[..n].binary_search_by_key(&(wanted / 2), |item| {
        visited = visited * 8 + *item as u32;
        item / 2
    });
    ([unsorted, items[..n].binary_search(&wanted), by_key], items[..n].partition_point(|it| *it < wanted), is_sorted, visited)
} for pairs(&crate::harness::random(2).take(40).collect::<Vec<_>>(), &[0, 1, 2, 6, 11]));

same!(ties_are_left_as_std_leaves_them((seed, n): (u32, usize)) -> [u32; 5] {
    let mut items = [(0u16, 0u16); 600];
    let mut state = seed;
    let mut hashes = [0u32; 5];
    for round in 0..4 {
        for k in 0..n {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            items[k] = (((state >> 16) % [3, 40, 60_000][seed as usize % 3]) as u16, k as u16);
        }
        let mut calls = hashes[4];
        let mut key = |item: &(u16, u16)| {
            calls = calls.wrapping_mul(31u32).wrapping_add(item.1 as u32);
            item.0
        };
        match round {
            0 => items[..n.min(20)].sort_unstable_by_key(&mut key),
            1 => items[..n].sort_unstable_by(|a, b| b.0.cmp(&a.0).then(a.1.cmp(&b.1))),
            _ => {
                let index = if round == 2 { (state >> 8) as usize % n } else { (seed as usize % 2) * (n - 1) };
                let (low, middle, _) = items[..n].select_nth_unstable_by_key(index, &mut key);
                middle.1 += low.len() as u16;
            }
        }
        hashes[4] = calls;
        hashes[round] = items[..n].iter().fold(0u32, |hash, item| hash.wrapping_mul(31).wrapping_add(item.1 as u32));
    }
    hashes
} for pairs(&crate::harness::random(3).take(12).collect::<Vec<_>>(), &[1, 2, 16, 17, 20, 21, 25, 63, 64, 100, 600]));

#[test]
fn what_std_leaves_unspecified_is_a_fault_and_unchecked_calls_are_checked() {
    use amp::prelude::*;

    crate::harness::on_each(|| {
        // rustc's closure calls std's own.
        if amp::accelerator()?.jit() == amp::Jit::Never {
            return Ok(());
        }
        let mut out = Array::<f32>::zeros(1)?;
        let mut run = |way: u32, at: usize| {
            let kernel = amp!(|i| {
                let mut items: [(f32, Option<u8>); 21] = std::array::from_fn(|k| ((k % 4) as f32, Some(k as u8 % 4)));
                let mut calls = 0;
                match way {
                    0 => items[at].1 = None,
                    1 => items[at].0 = -0.0,
                    2 => items.sort_unstable_by_key(|_| std::mem::replace(&mut calls, 1)),
                    4 => items.each_mut().sort_unstable_by_key(|item| item.1),
                    _ => {}
                }
                items.sort_unstable_by(|a, b| a.0.partial_cmp(&b.0).unwrap());
                // SAFETY: it is checked.
                out[i] = unsafe { items.get_unchecked(at).0 + items.split_at_unchecked(at).0.len() as f32 };
            });
            parallel_for_each(1, kernel).and_then(|()| out.get(0))
        };
        crate::harness::assert_says(run(0, 5), &["two differ but compare as equal"]);
        crate::harness::assert_says(run(1, 4), &["break the tie"]);
        crate::harness::assert_says(run(4, 0), &["break the tie"]);
        crate::harness::assert_says(run(2, 0), &["a closure that changes nothing"]);
        crate::harness::assert_says(run(3, 21), &["`get_unchecked` was given an index that is out of bounds"]);
        assert_eq!(run(3, 20)?, 23.0);
        Ok(())
    });
}

same!(a_generic_key_borrows_from_its_element(wanted: u8) -> Option<u32> {
    fn find<K: Ord, T: Copy>(items: &[(K, T)], key: &K) -> Option<T> {
        items.binary_search_by_key(&key, |item| &item.0).ok().map(|k| items[k].1)
    }
    find(&[(1, 10), (3, 30), (4, 40)], &wanted)
} for [0, 1, 3, 5]);

same!(slices_are_ordered((a, b): (usize, usize)) -> ([bool; 5], [Option<std::cmp::Ordering>; 2], usize) {
    let (words, floats) = ([1u8, 2, 1, 2, 3], [1.0, f32::NAN, 1.0, 2.0, 0.5f32]);
    let (x, y) = (&words[a..], &words[b..4]);
    let mut parts = [x, y, &words[1..2]];
    parts.sort_unstable();
    let holds = [x < y, words[a..] >= words[..b], floats[a..] <= floats[b..], floats[..a] > floats[b..], x.max(y) == x];
    (holds, [Some(x.cmp(y)), floats[a..].partial_cmp(&floats[b..])], parts[0].len() * 10 + parts[1].len())
} for pairs(&[0, 1, 2, 4, 5], &[0, 1, 2, 4]));
