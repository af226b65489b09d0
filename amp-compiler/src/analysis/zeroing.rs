//! Finds the tile memory that need not be zeroed, because the tile fills it before any thread reads it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use amp_syntax::tree::BinaryOp;

use crate::ir::{Address, Collective, Expr, Memory, Module, Op, Pointer, Root, Statement, Value};

/// No accelerator runs a larger tile.
const MAX_THREADS: usize = 1 << 11;
/// How many operations back an index is followed. A back end runs on the user's thread, whose stack may be small.
const MAX_DEPTH: usize = 64;

/// A number for each thread of a tile.
type Numbers = Rc<[u32]>;

#[derive(Clone, Default)]
struct State {
    /// The stores that this thread has surely made: the memory, and each thread's word.
    stores: BTreeSet<(usize, Numbers)>,
    /// The memory of which every word had been stored at the last barrier.
    filled: BTreeSet<usize>,
}

struct Analysis<'a> {
    module: &'a Module,
    tile: [usize; 3],
    numbers: HashMap<Value, Option<Numbers>>,
    read_early: HashSet<usize>,
    depth: usize,
}

/// Indices into [`Module::tile_memory`]. The module must be packed.
pub(crate) fn filled_before_use(module: &Module) -> Vec<usize> {
    let Some(tile) = module.tile.filter(|tile| tile.iter().product::<usize>() <= MAX_THREADS) else {
        return Vec::new();
    };
    let mut analysis = Analysis { module, tile, numbers: HashMap::new(), read_early: HashSet::new(), depth: 0 };
    for function in &module.functions {
        analysis.follow(&function.body, &mut State::default());
    }
    (0..module.tile_memory.len()).filter(|memory| !analysis.read_early.contains(memory)).collect()
}

impl Analysis<'_> {
    fn follow(&mut self, block: &[Statement], state: &mut State) {
        for statement in block {
            match (statement, statement.pointer(self.module)) {
                (Statement::Store(_, value), Some(Pointer { root: Root::Buffer(Memory::Tile(memory)), indices })) => {
                    let is_word = self.module.scalar(*value).device_size() >= 4;
                    state.stores.extend(self.words(*memory, indices).filter(|_| is_word).map(|words| (*memory, words)));
                }
                (_, Some(&Pointer { root: Root::Buffer(Memory::Tile(memory)), .. })) => {
                    self.read_early.extend((!state.filled.contains(&memory)).then_some(memory));
                }
                (Statement::Collective(_, Collective::Barrier { .. }), _) => {
                    state.filled = (0..self.module.tile_memory.len()).filter(|it| self.is_filled(state, *it)).collect();
                }
                (Statement::If(_, then, otherwise), _) => {
                    let mut other = state.clone();
                    self.follow(then, state);
                    self.follow(otherwise, &mut other);
                    state.stores.retain(|store| other.stores.contains(store));
                    state.filled.retain(|memory| other.filled.contains(memory));
                }
                // A loop may have no trips, and a jump may skip any of it. Each trip declares its memory before it
                // uses it, so it is enough to follow one trip.
                _ => statement.blocks().for_each(|inner| self.follow(inner, &mut state.clone())),
            }
        }
    }

    fn is_filled(&self, state: &State, memory: usize) -> bool {
        let len = self.module.tile_memory[memory].words();
        let words = state.stores.iter().filter(|(other, _)| *other == memory).flat_map(|(_, words)| words.iter());
        words.filter(|word| (**word as usize) < len).collect::<HashSet<_>>().len() == len
    }

    fn words(&mut self, memory: usize, indices: &[Value]) -> Option<Numbers> {
        let stride = self.module.tile_memory[memory].buffer.element.words() as u32;
        let start = self.of(indices[0])?.iter().map(|it| it.checked_mul(stride)).collect::<Option<_>>()?;
        self.apply(BinaryOp::Add, start, indices[1])
    }

    /// Each thread's value, if only its index in the tile decides that.
    fn of(&mut self, value: Value) -> Option<Numbers> {
        if let Some(known) = self.numbers.get(&value) {
            return known.clone();
        }
        let Self { module, tile, .. } = *self;
        self.depth += 1;
        let each =
            |number: &dyn Fn(usize) -> usize| (0..tile.iter().product()).map(|k| number(k).try_into().ok()).collect();
        let numbers = match &module[value].expr {
            _ if self.depth > MAX_DEPTH || module.scalar(value) != amp_syntax::Scalar::Usize => None,
            Expr::Constant(bits) => each(&|_| *bits as usize),
            Expr::FlatLocal => each(&|k| k),
            Expr::Local(axis) => each(&|k| k / tile[..*axis].iter().product::<usize>() % tile[*axis]),
            Expr::Op(Op::Binary(op), operands) => self.of(operands[0]).and_then(|a| self.apply(*op, a, operands[1])),
            Expr::Op(Op::Element(_), operands) => self.position(Address::of(operands)),
            _ => None,
        };
        self.depth -= 1;
        self.numbers.insert(value, numbers.clone());
        numbers
    }

    fn position(&mut self, address: Address<'_>) -> Option<Numbers> {
        let mut position = self.of(address.indices[0])?;
        for (side, index) in address.steps() {
            let row = self.apply(BinaryOp::Mul, position, side)?;
            position = self.apply(BinaryOp::Add, row, index)?;
        }
        self.apply(BinaryOp::Add, position, address.base)
    }

    /// Each thread's `left op right`, unless that is out of range for some thread.
    fn apply(&mut self, op: BinaryOp, left: Numbers, right: Value) -> Option<Numbers> {
        let op = match op {
            BinaryOp::Add => u32::checked_add,
            BinaryOp::Sub => u32::checked_sub,
            BinaryOp::Mul => u32::checked_mul,
            BinaryOp::Div => u32::checked_div,
            BinaryOp::Rem => u32::checked_rem,
            _ => return None,
        };
        left.iter().zip(self.of(right)?.iter()).map(|(a, b)| op(*a, *b)).collect()
    }
}
