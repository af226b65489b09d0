//! Finds the tile memory that need not be zeroed, because the tile fills it before any thread reads it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use amp_syntax::tree::BinaryOp;

use crate::ir::{Address, Collective, Expr, Memory, Module, Op, Pointer, Root, Statement, Value};

/// No accelerator runs a larger tile.
const MAX_THREADS: usize = 1 << 11;

/// A number for each thread of a tile.
type Numbers = Rc<[u32]>;

#[derive(Clone, Default)]
struct State {
    /// The stores that this thread has surely made: the memory, and each thread's word.
    stores: BTreeSet<(usize, Numbers)>,
    /// How many words of each memory had been stored at the last barrier.
    filled: BTreeMap<usize, usize>,
}

struct Analysis<'a> {
    module: &'a Module,
    tile: [usize; 3],
    numbers: HashMap<Value, Option<Numbers>>,
    read_early: HashSet<usize>,
}

/// Indices into [`Module::tile_memory`]. The module must be packed.
pub(crate) fn filled_before_use(module: &Module) -> Vec<usize> {
    let Some(tile) = module.tile.filter(|tile| tile.iter().product::<usize>() <= MAX_THREADS) else {
        return Vec::new();
    };
    let mut analysis = Analysis { module, tile, numbers: HashMap::new(), read_early: HashSet::new() };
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
                    if state.filled.get(&memory) != Some(&self.module.tile_memory[memory].words()) {
                        self.read_early.insert(memory);
                    }
                }
                (Statement::Collective(_, Collective::Barrier { .. }), _) => self.count_filled(state),
                (Statement::If(_, then, otherwise), _) => {
                    let mut other = state.clone();
                    self.follow(then, state);
                    self.follow(otherwise, &mut other);
                    state.stores.retain(|store| other.stores.contains(store));
                    state.filled.retain(|memory, count| other.filled.get(memory) == Some(count));
                }
                // A loop may have no trips, and a jump may skip any of it. Memory is declared before its uses, so a
                // later trip's new life needs no care.
                _ => statement.blocks().for_each(|inner| self.follow(inner, &mut state.clone())),
            }
        }
    }

    fn count_filled(&self, state: &mut State) {
        let mut words: BTreeMap<usize, HashSet<u32>> = BTreeMap::new();
        for (memory, stored) in &state.stores {
            let len = self.module.tile_memory[*memory].words();
            words.entry(*memory).or_default().extend(stored.iter().filter(|word| (**word as usize) < len));
        }
        state.filled = words.into_iter().map(|(memory, words)| (memory, words.len())).collect();
    }

    fn words(&mut self, memory: usize, indices: &[Value]) -> Option<Numbers> {
        let stride = self.module.tile_memory[memory].buffer.element.words() as u32;
        let (position, word) = (self.of(indices[0])?, self.of(indices[1])?);
        combined(&position, &word, |position, word| position.checked_mul(stride)?.checked_add(word))
    }

    /// Each thread's value, if only its index in the tile decides that.
    fn of(&mut self, value: Value) -> Option<Numbers> {
        if let Some(known) = self.numbers.get(&value) {
            return known.clone();
        }
        let Self { module, tile, .. } = *self;
        let each =
            |number: &dyn Fn(usize) -> usize| (0..tile.iter().product()).map(|k| number(k).try_into().ok()).collect();
        let numbers = match &module[value].expr {
            _ if module.scalar(value) != amp_syntax::Scalar::Usize => None,
            Expr::Constant(bits) => each(&|_| *bits as usize),
            Expr::FlatLocal => each(&|k| k),
            Expr::Local(axis) => each(&|k| k / tile[..*axis].iter().product::<usize>() % tile[*axis]),
            Expr::Op(Op::Binary(op), operands) => self
                .of(operands[0])
                .zip(self.of(operands[1]))
                .and_then(|(a, b)| combined(&a, &b, |a, b| apply(*op, a, b))),
            Expr::Op(Op::Element(_), operands) => self.position(Address::of(operands)),
            _ => None,
        };
        self.numbers.insert(value, numbers.clone());
        numbers
    }

    fn position(&mut self, Address { indices, base, sides }: Address<'_>) -> Option<Numbers> {
        let mut position = self.of(indices[0])?;
        for (index, side) in indices[1..].iter().zip(sides) {
            let row = combined(&position, &self.of(*side)?, u32::checked_mul)?;
            position = combined(&row, &self.of(*index)?, u32::checked_add)?;
        }
        combined(&position, &self.of(base)?, u32::checked_add)
    }
}

fn combined(a: &Numbers, b: &Numbers, op: impl Fn(u32, u32) -> Option<u32>) -> Option<Numbers> {
    a.iter().zip(b.iter()).map(|(a, b)| op(*a, *b)).collect()
}

fn apply(op: BinaryOp, a: u32, b: u32) -> Option<u32> {
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => a.checked_mul(b),
        BinaryOp::Div => a.checked_div(b),
        BinaryOp::Rem => a.checked_rem(b),
        _ => None,
    }
}
