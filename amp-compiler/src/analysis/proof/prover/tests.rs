//! Random proofs, against every thread of a small domain.

use amp_syntax::tree::BinaryOp::*;
use fastrand::Rng;

use super::*;

const PROOFS: u64 = 4000;
const TYPES: [Scalar; 6] = [Scalar::U8, Scalar::I8, Scalar::U32, Scalar::I64, Scalar::U64, Scalar::Usize];
const ARITHMETIC: [BinaryOp; 10] = [Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr];
const COMPARISONS: [BinaryOp; 6] = [Eq, Ne, Lt, Le, Gt, Ge];

fn pick<T: Copy>(random: &mut Rng, all: &[T]) -> T {
    all[random.usize(..all.len())]
}

/// Nodes whose values are all of one type.
fn random_nodes(random: &mut Rng, scalar: Scalar) -> Vec<Node> {
    let (least, greatest) = scalar.device_range();
    let mut nodes = vec![Node::Thread(0), Node::Thread(1)];
    while nodes.len() < 12 {
        let [a, b] = [(); 2].map(|()| random.usize(..nodes.len()));
        nodes.push(match random.u8(..16) {
            0..3 => Node::Constant(random.i128(least.max(-3)..9)),
            3 => Node::Constant(pick(random, &[least, greatest, greatest / 2, greatest - 3])),
            4..7 => Node::Binary(pick(random, &[Add, Sub, Mul]), a, b, scalar),
            7..9 => Node::Binary(pick(random, &ARITHMETIC), a, b, scalar),
            9 => Node::Binary(pick(random, &COMPARISONS), a, b, scalar),
            10 => pick(random, &[Node::Min(a, b), Node::Max(a, b), Node::Any(scalar), Node::OrAny(a, scalar)]),
            11 if !scalar.is_signed() => Node::SaturatingSub(a, b),
            11 | 12 => {
                pick(random, &[Node::Fits(Add, a, b, scalar), Node::Fits(Sub, a, b, scalar), Node::Cast(a, Scalar::U8)])
            }
            13 => Node::Either(a, b),
            _ => Node::Given(a, pick(random, &COMPARISONS), b),
        });
    }
    nodes
}

/// One value that each node may have in a thread, or `None` where the thread does not get that far.
fn run(nodes: &[Node], thread: [i128; 2], target: Target, random: &mut Rng) -> Vec<Option<i128>> {
    let held = |exact: i128, scalar: Scalar| match (target, scalar) {
        (Target::Device, Scalar::Usize) => (0..1 << 32).contains(&exact).then_some(exact),
        _ => Some(scalar.integer(scalar.wrap(exact))),
    };
    let mut values: Vec<Option<i128>> = Vec::new();
    for node in nodes {
        let mut value = || match *node {
            Node::Constant(value) => Some(value),
            Node::Thread(axis) => Some(thread[axis]),
            Node::Any(scalar) => Some(random.i128(target.interval(scalar).low..=target.interval(scalar).high)),
            Node::Binary(op, a, b, scalar) => held(exactly(op, values[a]?, values[b]?)?, scalar),
            Node::Fits(op, a, b, scalar) => {
                let result = Interval::exactly(exactly(op, values[a]?, values[b]?)?);
                Some(result.within(Target::Device.interval(scalar)).into())
            }
            Node::Cast(a, scalar) => held(values[a]?, scalar),
            Node::Min(a, b) => Some(values[a]?.min(values[b]?)),
            Node::Max(a, b) => Some(values[a]?.max(values[b]?)),
            Node::SaturatingSub(a, b) => Some((values[a]? - values[b]?).max(0)),
            Node::Either(a, b) => {
                if random.bool() {
                    values[a].or(values[b])
                } else {
                    values[b].or(values[a])
                }
            }
            Node::OrAny(a, _) => values[a],
            Node::Given(a, op, b) => {
                values[a].filter(|_| values[b].and_then(|b| exactly(op, values[a]?, b)) == Some(1))
            }
            Node::Word(..) => unreachable!("a constant stands for a word"),
        };
        let value = value();
        values.push(value);
    }
    values
}

/// An operator on whole numbers, unless it faults. A product keeps its low 128 bits.
fn exactly(op: BinaryOp, a: i128, b: i128) -> Option<i128> {
    let count = || u32::try_from(b).ok().filter(|count| *count < 64);
    Some(match op {
        Add => a + b,
        Sub => a - b,
        Mul => a.wrapping_mul(b),
        Div => a.checked_div(b)?,
        Rem => a.checked_rem(b)?,
        BitAnd => a & b,
        BitOr => a | b,
        BitXor => a ^ b,
        Shl => a << count()?,
        Shr => a >> count()?,
        Eq => (a == b).into(),
        Ne => (a != b).into(),
        Lt => (a < b).into(),
        Le => (a <= b).into(),
        Gt => (a > b).into(),
        Ge => (a >= b).into(),
    })
}

#[test]
fn an_estimate_holds_in_every_thread() {
    let mut unreached = 0;
    let mut revealing = 0;
    for seed in 0..PROOFS {
        let random = &mut Rng::with_seed(seed);
        let scalar = pick(random, &TYPES);
        let target = pick(random, &[Target::Device, Target::Host]);
        let nodes = random_nodes(random, scalar);
        let domain = [random.usize(1..6), random.usize(1..5), 1, 1, 1, 1];
        let mut estimates = Vec::new();
        estimate_all(&nodes, &mut estimates, &[], indices(domain), target);

        let threads = (0..domain[0]).flat_map(|x| (0..domain[1]).map(move |y| [x as i128, y as i128]));
        let runs: Vec<_> = threads.map(|thread| (thread, run(&nodes, thread, target, random))).collect();
        for (id, estimate) in estimates.iter().enumerate() {
            let found: Vec<_> = runs.iter().filter_map(|(thread, values)| Some((*thread, values[id]?))).collect();
            let case = || format!("seed {seed}: node {id} of {nodes:?} over {domain:?} is {estimate:?}");
            for &([x, y], value) in &found {
                let rest = value - estimate.steps[0] * x - estimate.steps[1] * y;
                assert!(Interval::exactly(value).within(estimate.range), "{value} in [{y}, {x}]; {}", case());
                assert!(Interval::exactly(rest).within(estimate.rest), "{value} in [{y}, {x}]; {}", case());
            }
            for axis in (0..2).filter(|axis| estimate.reveals(*axis, domain)) {
                let meet = |(a, first): &([i128; 2], i128)| {
                    found.iter().any(|(b, second)| first == second && a[axis] != b[axis])
                };
                assert!(!found.iter().any(meet), "two threads meet on axis {axis}; {}", case());
                revealing += u64::from(id > 1 && !found.is_empty());
            }
            unreached += u64::from(estimate.range.is_empty());
        }
    }
    assert!(unreached > PROOFS / 4 && revealing > PROOFS / 4, "{unreached} unreached, {revealing} revealing");
}
