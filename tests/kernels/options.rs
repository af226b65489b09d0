//! The methods of `Option` and `Result`.

#![allow(clippy::map_flatten, clippy::undocumented_unsafe_blocks, reason = "the code under test is spelt so")]

use crate::harness::pairs;

same!(options_combine((a, b): (Option<i32>, Option<i32>)) -> ([Option<i32>; 6], i32, bool) {
    let mut kept = a;
    *kept.get_or_insert(7) += 1;
    let sum = a.zip(b).map(|(a, b)| a + b);
    let all = [a.xor(b), a.and(b).or(sum), a.filter(|v| *v > 1), kept.take(), kept, Some(b).flatten()];
    (all, a.unwrap_or_default() + b.iter().sum::<i32>(), a.is_none_or(|v| v > 1))
} for pairs(&[None, Some(1), Some(2)], &[None, Some(5)]));

same!(results_combine(n: i32) -> (Result<i32, u32>, Option<u32>, i32) {
    let result = (n > 0).then_some(n).ok_or(3u32).and_then(|n| if n > 5 { Err(4) } else { Ok(n * 2) });
    (result.map_err(|error| error + 1), result.err(), result.or_else(|e| if e == 3 { Ok(0) } else { Err(e) }).unwrap())
} for [0, 1, 6]);

same_order!(unused_values_are_dropped_as_in_std(|new, log, n| {
    let some = |id: u32| (n & id != 0).then(|| new(id));
    let kept = (some(1).xor(some(2)), some(1).and(some(2)), some(1).or(some(2)), some(1).zip(some(2)));
    log(50);
    some(1).ok_or(new(3)).unwrap_or(new(4));
    some(2).filter(|_| n > 2).map_or(new(5), |item| item);
}));

same!(options_and_results_are_rearranged((a, b): (Option<i32>, Result<i32, u8>)) -> ([Option<i32>; 7], [Result<i32, u8>; 4]) {
    let (mut kept, mut other, mut seen) = (a, b, 0);
    let taken = kept.take_if(|value| { *value += 1; *value > 2 });
    *kept.get_or_insert_default() += b.iter().sum::<i32>();
    other.iter_mut().for_each(|value| *value *= 2);
    kept.as_mut_slice()[0] += a.as_slice().iter().sum::<i32>() + a.as_slice().len() as i32;
    let mut borrowed = kept.as_mut();
    *borrowed.as_deref_mut().unwrap() += 100;
    let (first, second) = a.zip(b.ok()).unzip();
    let nested = a.inspect(|value| seen += value).map(|_| b).transpose();
    let inspected = b.inspect(|value| seen += value).inspect_err(|error| seen -= *error as i32);
    let sure = if a.is_some() { unsafe { a.unwrap_unchecked() } } else { seen };
    (
        [taken, borrowed.as_deref().copied(), first, second, kept.as_mut().cloned(), sure.into(), Some(seen)],
        [nested.transpose().unwrap_or(Err(9)), other.as_ref().copied().map_err(|e| *e), inspected, a.ok_or(1).map(|_| b).flatten()],
    )
} for pairs(&[None, Some(1), Some(2)], &[Ok(5), Err(3)]));
