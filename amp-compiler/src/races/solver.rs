//! Shows that linear constraints have no solution in the integers.
//!
//! Equations are solved exactly, by Euclid's algorithm. Then unknowns leave the inequalities one by one, as in
//! Fourier-Motzkin elimination, with each bound rounded to an integer. So `2x = 2y + 1` is refuted, and so is
//! `0 < 8x < 8`. Where it gives up, the answer is that there may be a solution.

use std::collections::BTreeMap;

/// A constant, and then the coefficient of each unknown. Those that are missing are 0.
pub(super) type Row = Vec<i128>;

/// Elimination can square the number of rows.
const MAX_ROWS: usize = 256;

#[derive(Clone, Debug, Default)]
pub(super) struct System {
    /// The sums that are 0.
    pub zero: Vec<Row>,
    /// Those that are at least 0.
    pub natural: Vec<Row>,
}

/// `a * x + b * y`, unless that overflows.
pub(super) fn combine(a: i128, x: &[i128], b: i128, y: &[i128]) -> Option<Row> {
    let mut sum = vec![0; x.len().max(y.len())];
    for (factor, row) in [(a, x), (b, y)] {
        let mut at = 0;
        while at < row.len() {
            if row[at] != 0 {
                sum[at] = row[at].checked_mul(factor)?.checked_add(sum[at]).filter(|sum| *sum != i128::MIN)?;
            }
            at += 1;
        }
    }
    Some(sum)
}

impl System {
    /// Whether it is shown to have no solution.
    pub fn refute(mut self) -> bool {
        let width = self.zero.iter().chain(&self.natural).map(Vec::len).max().unwrap_or(1);
        self.zero.iter_mut().chain(&mut self.natural).for_each(|row| row.resize(width, 0));
        self.reduce(width).unwrap_or(false)
    }

    fn reduce(&mut self, width: usize) -> Option<bool> {
        loop {
            while let Some(equation) = self.zero.pop() {
                if !self.substitute(equation)? {
                    return Some(true);
                }
            }
            if !self.tighten() {
                return Some(true);
            }
            if self.zero.is_empty() {
                self.eliminate(width)?;
            }
        }
    }

    /// Removes one unknown by an equation. `false` if that has no solution.
    fn substitute(&mut self, mut equation: Row) -> Option<bool> {
        loop {
            let unknowns = (1..equation.len()).filter(|at| equation[*at] != 0);
            let Some(least) = unknowns.clone().min_by_key(|at| equation[*at].abs()) else {
                return Some(equation[0] == 0);
            };
            let is_alone = unknowns.count() == 1;
            // The unknown gives way to a new one, beside which the equation has only remainders.
            let mut quotients = Vec::from_iter(equation.iter().map(|it| it / equation[least]));
            quotients[least] = is_alone.into();
            for row in
                self.zero.iter_mut().chain(&mut self.natural).chain([&mut equation]).filter(|row| row[least] != 0)
            {
                *row = combine(1, row, -row[least], &quotients)?;
            }
        }
    }

    /// Rounds each bound, keeps the best of those that are alike, and makes an equation of two that meet. `false` if two
    /// contradict each other.
    fn tighten(&mut self) -> bool {
        let mut bounds: BTreeMap<Row, i128> = BTreeMap::new();
        for mut row in self.natural.drain(..) {
            match row[1..].iter().fold(0, |divisor, it| gcd(divisor, it.abs())) {
                0 if row[0] < 0 => return false,
                0 => continue,
                1 => {}
                divisor => row.iter_mut().for_each(|it| *it = it.div_euclid(divisor)),
            }
            let constant = std::mem::take(&mut row[0]);
            bounds.entry(row).and_modify(|least| *least = constant.min(*least)).or_insert(constant);
        }
        for (row, &constant) in &bounds {
            let opposite = bounds.get(&Vec::from_iter(row.iter().map(|it| -it)));
            let row = [&[constant], &row[1..]].concat();
            match opposite.map(|other| other.saturating_add(constant)) {
                Some(..0) => return false,
                Some(0) => self.zero.push(row),
                _ => self.natural.push(row),
            }
        }
        true
    }

    /// Replaces the bounds on one unknown by what they say of the others. `None` if none is left, or too many would be.
    fn eliminate(&mut self, width: usize) -> Option<()> {
        let cost = |at: usize| {
            let side = |sign: i128| self.natural.iter().map(move |row| row[at] * sign).filter(|it| *it > 0);
            // No integer solution is gained if one side has only coefficients of 1.
            let is_inexact = [1, -1].iter().all(|sign| side(*sign).any(|it| it > 1));
            let [lower, upper] = [1, -1].map(|sign| side(sign).count());
            (lower + upper > 0).then_some((is_inexact, lower * upper, at))
        };
        let (_, rows, at) = (1..width).filter_map(cost).min()?;
        let bounds = Vec::from_iter(self.natural.extract_if(.., |row| row[at] != 0));
        if self.natural.len() + rows > MAX_ROWS {
            return None;
        }
        for lower in bounds.iter().filter(|row| row[at] > 0) {
            // Leaving out a row that overflows can only admit more solutions.
            let uppers = bounds.iter().filter(|row| row[at] < 0);
            self.natural.extend(uppers.filter_map(|upper| combine(-upper[at], lower, lower[at], upper)));
        }
        Some(())
    }
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_system_with_a_solution_is_refuted_and_most_others_are() {
        let mut state = 1u64;
        let mut number = |most: i128| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            i128::from(state >> 33) % (2 * most + 1) - most
        };
        let (mut impossible, mut refuted) = (0, 0);
        for case in 0..600 {
            let mut rows = |count| Vec::from_iter((0..count).map(|_| vec![number(9), number(4), number(4), number(4)]));
            let mut system = System { zero: rows(case % 3), natural: rows(3) };
            for (at, sign) in (1..4).flat_map(|at| [(at, 1), (at, -1)]) {
                system
                    .natural
                    .push(Vec::from_iter((0..4).map(|k| if k == 0 { 3 } else { sign * i128::from(k == at) })));
            }
            let has_solution = (0..343).map(|k| [1, k % 7 - 3, k / 7 % 7 - 3, k / 49 - 3]).any(|point| {
                let sum = |row: &Row| row.iter().zip(point).map(|(a, b)| a * b).sum::<i128>();
                system.zero.iter().all(|row| sum(row) == 0) && system.natural.iter().all(|row| sum(row) >= 0)
            });
            let is_refuted = system.clone().refute();
            assert!(!(has_solution && is_refuted), "{system:?}");
            impossible += usize::from(!has_solution);
            refuted += usize::from(is_refuted);
        }
        assert!(impossible > 100 && refuted * 10 > impossible * 9, "{refuted} of {impossible}");
    }
}
