//! A set of positions, kept as ranges.

use std::ops::Range;

/// The ranges are in order, not empty, and apart.
#[derive(Default)]
pub(super) struct Ranges(Vec<Range<usize>>);

impl Ranges {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn insert(&mut self, new: Range<usize>) {
        if new.is_empty() {
            return;
        }
        let first = self.0.partition_point(|range| range.end < new.start);
        let end = self.0.partition_point(|range| range.start <= new.end);
        if first == end {
            return self.0.insert(first, new);
        }
        self.0[first] = self.0[first].start.min(new.start)..self.0[end - 1].end.max(new.end);
        self.0.drain(first + 1..end);
    }

    pub fn remove(&mut self, gone: Range<usize>) {
        let met = self.meeting(&gone);
        if !met.is_empty() {
            let rest = [self.0[met.start].start..gone.start, gone.end..self.0[met.end - 1].end];
            self.0.splice(met, rest.into_iter().filter(|range| !range.is_empty()));
        }
    }

    /// The parts of `bounds` that are in the set.
    pub fn within(&self, bounds: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.0[self.meeting(&bounds)].iter().map(move |range| range.start.max(bounds.start)..range.end.min(bounds.end))
    }

    /// The parts of `bounds` that are not.
    pub fn outside(&self, bounds: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let Range { mut start, end } = bounds;
        let gaps = self.within(bounds).chain(std::iter::once(end..end));
        gaps.map(move |next| std::mem::replace(&mut start, next.end)..next.start).filter(|gap| !gap.is_empty())
    }

    /// The indices of the ranges that share a position with `bounds`.
    fn meeting(&self, bounds: &Range<usize>) -> Range<usize> {
        if bounds.is_empty() {
            return 0..0;
        }
        self.0.partition_point(|range| range.end <= bounds.start)
            ..self.0.partition_point(|range| range.start < bounds.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_list_of_flags() {
        let mut set = Ranges::default();
        let mut flags = [false; 24];
        let mut seed = 1u32;
        let mut range = || {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let start = (seed >> 8) as usize % 24;
            start..(start + (seed >> 20) as usize % 7).min(24)
        };
        for step in 0..2000 {
            let changed = range();
            let asked = range();
            flags[changed.clone()].fill(step % 2 == 0);
            if step % 2 == 0 {
                set.insert(changed)
            } else {
                set.remove(changed)
            }
            assert!(set.within(asked.clone()).flatten().eq(asked.clone().filter(|&k| flags[k])));
            assert!(set.outside(asked.clone()).flatten().eq(asked.filter(|&k| !flags[k])));
            assert!(set.0.windows(2).all(|pair| pair[0].end < pair[1].start) && set.0.iter().all(|it| !it.is_empty()));
        }
    }
}
