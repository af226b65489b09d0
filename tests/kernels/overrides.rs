//! Impls of std's traits that override provided methods. Each override gives another answer than the default would.

same_module!(adaptors_call_the_overrides_that_std_calls {
    use core::cmp::Ordering;

    #[derive(Clone)]
    pub struct Odd(u32, u32);

    impl Iterator for Odd {
        type Item = u32;

        fn next(&mut self) -> Option<u32> {
            (self.0 < self.1).then(|| { self.0 += 1; self.0 })
        }

        fn size_hint(&self) -> (usize, Option<usize>) {
            let len = self.1.saturating_sub(self.0) as usize;
            (len, Some(len))
        }

        fn nth(&mut self, n: usize) -> Option<u32> {
            self.0 += n as u32;
            self.next().map(|item| item + 100 * (n as u32 + 1))
        }

        fn fold<B, F>(self, mut total: B, mut f: F) -> B where Self: Sized, F: FnMut(B, Self::Item) -> B {
            for item in self {
                total = f(total, item + 1000);
            }
            total
        }

        fn count(self) -> usize {
            self.len() + 50
        }

        fn last(mut self) -> Option<u32> {
            self.next_back().map(|item| item + 60)
        }

        fn max(self) -> Option<u32> {
            Some(70)
        }

        fn min_by<F: FnMut(&u32, &u32) -> Ordering>(self, mut compare: F) -> Option<u32> {
            Some(if compare(&self.0, &self.1).is_lt() { 80 } else { 81 })
        }

        fn sum<S: core::iter::Sum<u32>>(self) -> S {
            S::sum([self.1, 90].into_iter())
        }

        fn find<P: FnMut(&u32) -> bool>(&mut self, mut holds: P) -> Option<u32> {
            while let Some(item) = self.next() {
                if holds(&item) {
                    return Some(item + 2000);
                }
            }
            None
        }

        fn find_map<B, F: FnMut(u32) -> Option<B>>(&mut self, mut f: F) -> Option<B> {
            f(self.next()? + 3000)
        }

        fn any<F: FnMut(u32) -> bool>(&mut self, mut f: F) -> bool {
            !f(self.1)
        }
    }

    impl DoubleEndedIterator for Odd {
        fn next_back(&mut self) -> Option<u32> {
            (self.0 < self.1).then(|| { self.1 -= 1; self.1 + 1 })
        }

        fn nth_back(&mut self, n: usize) -> Option<u32> {
            self.1 = self.1.saturating_sub(n as u32 / 2);
            self.next_back().map(|item| item + 300 * (n as u32 + 1))
        }

        fn rfold<B, F: FnMut(B, u32) -> B>(self, total: B, f: F) -> B {
            (self.0 + 4000..self.1 + 4000).rfold(total, f)
        }

        fn rfind<P: FnMut(&u32) -> bool>(&mut self, mut holds: P) -> Option<u32> {
            self.next_back().filter(|item| holds(item)).map(|item| item + 5000)
        }
    }

    impl ExactSizeIterator for Odd {}

    fn mix(total: u32, item: u32) -> u32 {
        total.wrapping_mul(31).wrapping_add(item)
    }

    /// By `next`, by a fold, and by each method that an adaptor may forward.
    fn probe(mut items: impl Iterator<Item = u32> + Clone, n: usize) -> u32 {
        let whole = [
            items.clone().fold(0, mix),
            items.clone().count() as u32,
            items.clone().last().unwrap_or(1),
            items.clone().find(|item| item % 2 == 0).unwrap_or(2),
            items.next().unwrap_or(3),
            items.nth(n).unwrap_or(4),
            items.next().unwrap_or(5),
        ];
        whole.into_iter().fold(0, mix)
    }

    pub fn run((len, n): (u32, u32)) -> [u32; 18] {
        let (odd, n) = (|| Odd(0, len), n as usize);
        let mut visited = 0;
        odd().for_each(|item| visited = mix(visited, item));
        let by_name = [
            visited,
            odd().min().unwrap_or(0),
            odd().max().unwrap_or(0),
            odd().max_by_key(|item| item % 3).unwrap_or(0),
            odd().sum(),
            odd().by_ref().sum(),
            odd().any(|item| item > 2) as u32,
            odd().position(|item| item == 2).unwrap_or(9) as u32,
            odd().rfold(0, mix),
            odd().len() as u32,
        ];
        [
            by_name.into_iter().fold(0, mix),
            probe(odd(), n),
            probe(odd().skip(n), n),
            probe(odd().step_by(n + 1), n),
            probe(odd().take(n + 2), n),
            probe(odd().map(|item| item * 2), n),
            probe(odd().filter(|item| item % 3 != 0), n),
            probe(odd().filter_map(|item| item.checked_sub(2)), n),
            probe(odd().chain(odd()).fuse(), n),
            probe(odd().peekable(), n),
            probe(odd().skip_while(|item| *item < 2), n),
            probe((0..2u32).flat_map(|k| Odd(k, len)), n),
            probe(odd().rev(), n),
            probe(odd().rev().rev().skip(n), n),
            probe(odd().filter(|item| item % 3 != 0).rev(), n),
            probe(odd().step_by(n + 1).rev(), n),
            probe(odd().take(4).chain(odd()).rev(), n),
            odd().enumerate().skip(n).fold(0, |total, (k, item)| mix(total, k as u32 * item)),
        ]
    }
} for crate::harness::pairs(&[0u32, 1, 2, 5, 12], &[0u32, 1, 2, 3]));

/// Folds its items in pairs, and drops the second of each.
#[amp::restrict(amp)]
pub struct Firsts<I>(I);

#[amp::restrict(cpu, amp)]
impl<I: Iterator> Iterator for Firsts<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.0.next()
    }

    fn fold<B, F: FnMut(B, I::Item) -> B>(self, total: B, f: F) -> B {
        self.0.step_by(2).fold(total, f)
    }
}

same_order!(an_overridden_fold_drops_the_iterator_once(|new, log, n| {
    let firsts = || Firsts([new(1), new(2), new(3)].into_iter());
    firsts().map(|item| item.consume()).for_each(|id| log(id + 20));
    log(firsts().skip(n as usize + 1).chain(firsts()).fold(0, |total, item| total + item.get()));
    let owned = new(9);
    firsts().for_each(move |item| log(item.get() + owned.get()));
}));

same_module!(clone_from_is_called_where_std_calls_it {
    use core::cmp::Reverse;

    pub struct Tally(u32);

    impl Clone for Tally {
        fn clone(&self) -> Self {
            Tally(self.0 + 1)
        }

        fn clone_from(&mut self, source: &Self) {
            self.0 = self.0 * 10 + source.0;
        }
    }

    #[derive(Clone)]
    pub struct Derived<T>(T);

    // Amp code has neither of these, so they stay on the host.
    impl Iterator for Tally {
        type Item = u32;

        fn next(&mut self) -> Option<u32> {
            None
        }

        fn collect<B: FromIterator<u32>>(self) -> B {
            B::from_iter([self.0])
        }
    }

    pub unsafe fn pass<T>(value: T) -> T {
        value
    }

    fn assigned<T: Clone>(mut place: T, source: T) -> T {
        place.clone_from(&source);
        place
    }

    pub fn run(x: u32) -> [u32; 8] {
        let (mut row, mut number) = ([Tally(1), Tally(2)], 0u32);
        Clone::clone_from(&mut row[0], &Tally(x));
        row.fill(Tally(3));
        number.clone_from(&x);
        [
            number,
            row[0].0,
            assigned(Derived(Tally(4)), Derived(Tally(x))).0.0,
            assigned([Tally(5)], [Tally(x)])[0].0,
            assigned((x > 1).then_some(Tally(6)), (x % 2 == 0).then_some(Tally(x))).map_or(0, |it| it.0),
            assigned(Err::<(), _>(Tally(7)), Err(Tally(x))).err().map_or(0, |it| it.0),
            assigned(Reverse(Tally(8)), Reverse(Tally(x))).0.0,
            assigned((Tally(9),), (Tally(x),)).0.0,
        ]
    }
} for [0u32, 1, 2, 3]);
