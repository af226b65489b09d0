//! Types and constants that hold references, messages in errors, and enums with no variants.

same_module!(constants_hold_references {
    use core::ops::RangeInclusive;

    #[derive(Clone, Copy)]
    struct Step { gain: u32, shift: u8 }
    #[derive(Clone)]
    struct Plan { steps: &'static [Step], digits: &'static [u8; 4], span: RangeInclusive<u32> }
    struct Named { plan: Plan, spare: Option<&'static Plan> }

    const WITNESSES: &[(u32, &[u32])] = &[(3, &[2]), (6, &[2, 3]), (u32::MAX, &[5, 7, 11])];
    static ROWS: [&[(u8, f32)]; 3] = [&[(1, 2.0)], &[], &[(3, 4.0), (5, 6.0)]];
    const SLOW: Plan = Plan { steps: &[Step { gain: 3, shift: 1 }, Step { gain: 5, shift: 2 }], digits: b"0123", span: 2..=5 };
    const BOTH: Named = Named { plan: Plan { steps: &[], digits: b"abcd", span: 0..=1 }, spare: Some(&SLOW) };

    fn follow(plan: &Plan, k: u32) -> u32 {
        let start = plan.digits[k as usize % 4] as u32 + plan.span.contains(&k) as u32;
        plan.steps.iter().fold(start, |sum, step| (sum * step.gain) >> step.shift)
    }

    pub fn run(k: u32) -> [u32; 5] {
        let witnesses = WITNESSES.iter().find(|(limit, _)| k < *limit).unwrap().1;
        let mut row = ROWS[0];
        for round in 0..k {
            row = ROWS[round as usize % 3];
        }
        let own = Plan { steps: &SLOW.steps[k as usize % 4..], ..SLOW };
        let chosen = if k % 2 == 0 { BOTH.spare.unwrap() } else { &BOTH.plan };
        [witnesses.iter().product(), row.iter().map(|(a, b)| *a as u32 + *b as u32).sum(), follow(&own, k), follow(chosen, k), SLOW.span.sum()]
    }
} for [0, 1, 2, 3, 5, 6, 9]);

same_module!(errors_hold_messages {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Mistake { why: &'static str, at: u32 }
    #[derive(Clone, Debug, PartialEq)]
    enum Failure { Known(Mistake), Other(&'static str) }

    const FIRST: Failure = Failure::Known(Mistake { why: "odd", at: 1 });

    fn halve(k: u32) -> Result<u32, Failure> {
        match k % 4 {
            1 => Err(Failure::Known(Mistake { why: "odd", at: k })),
            2 => Err(Failure::Other("two")),
            _ => k.checked_sub(1).ok_or("zero").map_err(Failure::Other),
        }
    }

    fn small(k: u32) -> Result<u32, &'static str> {
        if k > 200 { Err("far \"too\" large") } else if k > 100 { Err("large") } else { Ok(k) }
    }

    pub fn run(k: u32) -> (bool, bool, u32) {
        if let (Err(Failure::Other(why)), 14) = (halve(k), k) {
            panic!("[{why:>5}] {why:?}");
        }
        (halve(k) == Err(FIRST), halve(k).clone() == Err(Failure::Other("two")), small(k).unwrap())
    }
} for [0, 1, 2, 3, 5, 14, 101, 201]);

same_module!(enums_with_no_variants {
    use core::convert::Infallible;
    use core::marker::PhantomData;

    #[derive(Clone, Copy, PartialEq, PartialOrd)]
    enum Metres {}
    #[derive(Clone)]
    enum Feet {}
    trait Unit { const PER_STEP: u32; }
    impl Unit for Metres { const PER_STEP: u32 = 1; }
    impl Unit for Feet { const PER_STEP: u32 = 3; }

    #[derive(Clone, PartialEq, PartialOrd)]
    struct Length<U>(u32, PhantomData<U>);

    fn walk<U: Unit>(steps: u32) -> Result<Length<U>, Infallible> { Ok(Length(steps * U::PER_STEP, PhantomData)) }

    pub fn run(k: u32) -> (u32, bool, bool, u16) {
        let feet = match walk::<Feet>(k) { Ok(length) => length.clone().0, Err(never) => match never {} };
        let metres = |k| walk::<Metres>(k).unwrap();
        (feet, metres(k) < metres(2), Err::<u32, _>(()) == Ok(k), u16::from_le_bytes([k as u8, 1].try_into().unwrap()))
    }
} for [0, 2, 7]);
