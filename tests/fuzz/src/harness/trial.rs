//! The launches of a kernel that may race.

use super::input::Sizes;
use super::random::Random;

/// How many domains a kernel gets, each with its own captures.
const DOMAINS: usize = 8;
/// How many launches in a row differ only in what they read, so that the later ones meet a cached verdict.
const REPEATS: usize = 4;

/// A thread's key, which is less than the number of threads; a value to write; and flags.
pub type Given = (u32, u32, u32);

/// One launch.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    /// Rows and columns. Rank 1 has one row.
    pub threads: [usize; 2],
    /// From 0 to 4.
    pub step: usize,
    /// 0, or 1 to put a kernel off by one.
    pub slip: usize,
    /// A thread for the kernel to single out, or the number of threads.
    pub stray: usize,
    margin: usize,
    on_host: bool,
    contents: u64,
}

/// Launches in multiples of `tile`, with at most about `most` rows and columns.
pub fn trials(salt: u64, tile: [usize; 2], most: [usize; 2]) -> Vec<Trial> {
    const SIDES: [usize; 20] = [2, 2, 3, 4, 4, 5, 7, 8, 8, 12, 16, 17, 31, 32, 64, 65, 100, 257, 1024, 3000];
    let random = &mut Random(salt);
    let mut all = Vec::new();
    for _ in 0..DOMAINS {
        let mut threads = [0, 1].map(|axis| random.one_of(&SIDES).min(most[axis]).next_multiple_of(tile[axis]));
        if tile != [1, 1] {
            threads[1] += tile[1] * random.below(3);
        }
        let count = threads[0] * threads[1];
        let stray = if random.percent(65) { random.below(count) } else { count };
        let (step, slip) = (random.below(5), usize::from(random.percent(65)));
        let (margin, on_host) = (random.below(4), random.percent(30));
        all.extend([(); REPEATS].map(|()| Trial {
            threads,
            step,
            slip,
            stray,
            margin,
            on_host,
            contents: random.word(),
        }));
    }
    all
}

impl Trial {
    /// Those of the array that the threads share.
    pub fn sizes<const N: usize>(self, written: [usize; N]) -> Sizes<N> {
        let Self { step, margin, on_host, .. } = self;
        Sizes { threads: written, read: [1; N], written, step, margin: [margin; N], on_host }
    }

    /// What each thread is given. Often just two have the same key, or values that differ by a bit, or flags.
    pub fn given(self) -> Vec<Given> {
        let (random, count) = (&mut Random(self.contents), self.threads[0] * self.threads[1]);
        let first = random.below(count);
        let distance = if random.percent(50) { 1 } else { 1 + random.below(count - 1) };
        let second = (first + distance) % count;

        let mut keys = Vec::from_iter(0..count as u32);
        if random.percent(70) {
            (1..count).for_each(|last| keys.swap(last, random.below(last + 1)));
        }
        match random.below(8) {
            0..2 => {}
            2..7 => keys[first] = keys[second],
            _ => keys.fill_with(|| random.below(count) as u32),
        }

        let word = random.word() as u32;
        let (base, spread) = random.one_of(&[(0, 0), (word, 0), (word, 0), (word, 0x9e37_79b9)]);
        let mut values = Vec::from_iter(keys.iter().map(|key| base ^ key.wrapping_mul(spread)));
        values[first] ^= random.one_of(&[0, 0, 1, 1 << 15, 1 << 31, 1 << 31]);

        let share = random.one_of(&[0, 0, 50, 100]);
        let mut flags =
            Vec::from_iter((0..count).map(|_| if random.percent(share) { random.word() as u32 | 1 } else { 0 }));
        [first, second][..random.below(3)].iter().for_each(|&thread| flags[thread] = word | 1);

        (0..count).map(|thread| (keys[thread], values[thread], flags[thread])).collect()
    }
}
