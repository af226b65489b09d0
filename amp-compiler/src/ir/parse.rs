//! Reads the IR's text form, for tests. It panics on what it does not understand.
#![cfg(test)]

use std::collections::HashMap;

use amp_syntax::tree::BinaryOp;
use amp_syntax::{AtomicOp, Kind, Location, Scalar, Type};

use super::print::mnemonic;
use super::validate::validate;
use super::*;

const LOCATION: Location = Location { file: "test.rs", line: 1, in_library: false };

/// The valid module that `text` shows.
pub(crate) fn parse(text: &str) -> Module {
    let module = parse_unchecked(text);
    validate(&module).unwrap_or_else(|cause| panic!("{cause}\n{module}"));
    module
}

/// Asserts that `pass` turns the module `before` into a valid one whose functions are `after`.
///
/// Indentation and the numbers of unnamed values don't matter in `before`. Declarations are left out of `after`.
#[track_caller]
pub(crate) fn check_pass(pass: impl FnOnce(&mut Module), before: &str, after: &str) -> Module {
    let mut module = parse(before);
    pass(&mut module);
    let text = module.to_string();
    validate(&module).unwrap_or_else(|cause| panic!("{cause}\n{text}"));
    let found = &text[text.find("\nfn ").expect("a module has a kernel")..];
    let lines = |text: &str| text.trim().lines().map(|line| line.trim().to_owned()).collect::<Vec<_>>();
    assert!(lines(found) == lines(after), "the pass gave:{found}");
    module
}

pub(crate) fn parse_unchecked(text: &str) -> Module {
    let mut parser = Parser {
        module: Module { location: LOCATION, rank: 1, ..Module::default() },
        lines: text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//")).collect(),
        tokens: Vec::new(),
        names: HashMap::new(),
        memories: HashMap::new(),
    };
    parser.lines.reverse();
    while let Some(line) = parser.next_line() {
        parser.item(line);
    }
    parser.module
}

struct Parser<'a> {
    module: Module,
    /// What is left of the text and of its current line, last first.
    lines: Vec<&'a str>,
    tokens: Vec<&'a str>,
    /// The index of each value, variable, word, label and function.
    names: HashMap<&'a str, usize>,
    memories: HashMap<&'a str, Memory>,
}

/// The user's name in `%sum.2`, if there is one.
fn stem(token: &str) -> &'static str {
    let name = token[1..].split('.').next().unwrap();
    if name.parse::<usize>().is_ok() { "" } else { name.to_owned().leak() }
}

fn scalar_named(name: &str) -> Option<Scalar> {
    Scalar::ALL.iter().copied().find(|scalar| scalar.name() == name)
}

/// A scalar, or one of a few arrays.
fn element_named(name: &str) -> &'static Type {
    macro_rules! arrays {
        ($([$element:ident as $scalar:ident; $len:literal]),*) => {[$(const {
            &Type::of::<[$element; $len]>(Kind::Array(const { &Type::of::<$element>(Kind::Scalar(Scalar::$scalar)) }, $len))
        }),*]};
    }
    let arrays: [&Type; _] =
        arrays!([u8 as U8; 4], [u16 as U16; 2], [u16 as U16; 3], [f32 as F32; 2], [f32 as F32; 4], [u64 as U64; 2]);
    let mut all = Scalar::ALL.iter().map(|scalar| scalar.as_type()).chain(arrays);
    all.find(|ty| (ty.name)() == name).unwrap_or_else(|| panic!("no element type `{name}` is known here"))
}

fn op_named(name: &str) -> Op {
    use BinaryOp::*;
    use Op::*;
    if let Some(k) = name.strip_prefix("extract.") {
        return Extract(k.parse().unwrap());
    }
    if let Some(function) = name.strip_prefix("approximate.") {
        return Approximate(function.to_owned().leak());
    }
    let binary = [Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr, Eq, Ne, Lt, Le, Gt, Ge];
    let binary = binary.into_iter().flat_map(|op| [Binary(op), Fits(op), Loose(op)]);
    let integer = [Not, AndNot, Join, Min, Max, SaturatingSub, CountOnes, LeadingZeros, TrailingZeros, ReverseBits];
    let other = [Neg, Cast, ToBits, FromBits, Floor, Ceil, Trunc, RoundTiesEven, Sqrt, MulAdd, Compose, Splat];
    let mut all = binary.chain(integer).chain(other).chain([Contracted, Select, ProgramPoint]);
    all.find(|op| mnemonic(op) == name).unwrap_or_else(|| panic!("no operation `{name}` is known here"))
}

fn atomic_named(name: &str) -> AtomicOp {
    use AtomicOp::*;
    let all = [Load, Store, Swap, CompareExchange, Add, Sub, Min, Max, And, Or, Xor];
    all.into_iter().find(|op| mnemonic(op) == name).unwrap()
}

/// A constant, or an index of the thread.
fn global(token: &str) -> (Expr, Scalar) {
    let (name, number) = token.split_once('.').unwrap_or((token, ""));
    let number = || number.parse().unwrap();
    match name {
        "true" | "false" => (Expr::Constant((name == "true").into()), Scalar::Bool),
        "thread" => (Expr::Thread(number()), Scalar::Usize),
        "local" => (Expr::Local(number()), Scalar::Usize),
        "tile" => (Expr::Tile(number()), Scalar::Usize),
        "domain" => (Expr::Domain(number()), Scalar::Usize),
        "flat_local" => (Expr::FlatLocal, Scalar::Usize),
        "has_subgroups" => (Expr::HasSubgroups(number()), Scalar::Bool),
        _ => {
            let split = |scalar: &Scalar| Some((token.strip_suffix(scalar.name())?, *scalar));
            let (digits, scalar) = Scalar::ALL.iter().find_map(split).unwrap_or_else(|| panic!("what is `{token}`?"));
            let bits = match scalar {
                Scalar::F32 => digits.parse::<f32>().unwrap().to_bits().into(),
                Scalar::F64 => digits.parse::<f64>().unwrap().to_bits(),
                _ => scalar.wrap(digits.parse().unwrap()),
            };
            (Expr::Constant(bits), scalar)
        }
    }
}

impl<'a> Parser<'a> {
    /// Punctuation means nothing here, since each form of line has its parts in a fixed order.
    fn next_line(&mut self) -> Option<&'a str> {
        let line = self.lines.pop()?;
        self.tokens = line.split(|c| " ,:;()[]{".contains(c)).filter(|token| !token.is_empty()).rev().collect();
        Some(line)
    }

    fn next(&mut self) -> &'a str {
        self.tokens.pop().expect("the line ends too soon")
    }

    fn next_starts(&self, start: char) -> bool {
        self.tokens.last().is_some_and(|token| token.starts_with(start))
    }

    fn eat(&mut self, word: &str) -> bool {
        self.tokens.pop_if(|token| *token == word).is_some()
    }

    fn number(&mut self) -> usize {
        self.next().parse().unwrap()
    }

    fn item(&mut self, line: &'a str) {
        match self.next() {
            "kernel" => {
                assert!(self.eat("rank"));
                self.module.rank = self.number();
                self.module.tile = self.eat("tile").then(|| std::array::from_fn(|_| self.number()));
                self.module.fast_math = self.eat("fast_math");
                self.module.is_packed = self.eat("packed");
            }
            keyword @ ("buffer" | "shared") => self.memory_declaration(keyword == "shared", line),
            "word" => {
                let name = self.next();
                let scalar = self.ty().scalar();
                let index = self.module.words.len();
                self.module.words.push(Word { name: stem(name).into(), scalar, source: Source::Capture(index) });
                self.names.insert(name, self.module.add(Expr::Word(index), scalar).0);
            }
            keyword @ ("var" | "result") => {
                let name = self.next();
                let ty = self.ty();
                self.names.insert(name, self.module.variables.len());
                self.module.variables.push(VariableData { ty, name: stem(name), is_result: keyword == "result" });
            }
            "fn" => self.function(),
            other => panic!("`{other}` starts no declaration"),
        }
    }

    fn memory_declaration(&mut self, is_shared: bool, line: &str) {
        let name = self.next();
        let tile = is_shared.then(|| (self.number(), self.eat("zeroed")));
        let element = element_named(line.split_once(": ").unwrap().1);
        let buffer = Buffer::new(stem(name).into(), self.module.buffers.len(), 0, element);
        let buffer = Buffer {
            read: self.eat("read"),
            written: self.eat("written"),
            has_bytes: self.eat("bytes"),
            has_vectors: self.eat("vectors"),
            ..buffer
        };
        if let Some((len, zeroed)) = tile {
            self.memories.insert(name, Memory::Tile(self.module.tile_memory.len()));
            self.module.tile_memory.push(TileMemory { buffer, zeroed, is_collective: false, len });
        } else {
            self.memories.insert(name, Memory::Array(self.module.buffers.len()));
            self.module.buffers.push(buffer);
        }
    }

    fn function(&mut self) {
        let name = self.next();
        self.names.insert(name, self.module.functions.len());
        let values = self.definitions();
        let variables = self.variables();
        let body = self.block();
        let results = if self.eat("return") { self.values() } else { Vec::new() };
        if !results.is_empty() {
            self.next_line();
        }
        self.module.functions.push(Function { name: name.to_owned().leak(), values, variables, body, results });
    }

    fn ty(&mut self) -> Ty {
        let name = self.next();
        let mut ty = match name.strip_prefix("opaque.") {
            Some(name) => Base::Opaque(name.to_owned().leak()).into(),
            None if let Some(lane) = name.strip_prefix("vec4.").and_then(scalar_named) => Base::Vector(lane).into(),
            None => Ty::from(scalar_named(name).unwrap_or_else(|| panic!("`{name}` is no type"))),
        };
        while self.tokens.last().is_some_and(|token| token.parse::<usize>().is_ok()) {
            ty = ty.array(self.number());
        }
        ty
    }

    /// New values with their types, as in `%a: f32, %b: u32`.
    fn definitions(&mut self) -> Vec<Value> {
        let mut values = Vec::new();
        while self.next_starts('%') {
            let name = self.next();
            let ty = self.ty();
            let value = self.module.add(Expr::Bound, ty);
            self.module.values[value.0].name = Some(stem(name)).filter(|name| !name.is_empty());
            let reaches = [("follows", Reach::Follows), ("leaves", Reach::Leaves)];
            let reach = reaches.into_iter().find(|(word, _)| self.eat(word));
            self.module.values[value.0].reach = reach.map_or(Reach::Within, |(_, reach)| reach);
            self.names.insert(name, value.0);
            values.push(value);
        }
        values
    }

    fn value(&mut self) -> Value {
        let token = self.next();
        if !self.names.contains_key(token) {
            let value = if token == "opaque.point" {
                self.module.add(Expr::Constant(0), Base::POINT)
            } else {
                let (expr, scalar) = global(token);
                self.module.add(expr, scalar)
            };
            self.names.insert(token, value.0);
        }
        Value(self.names[token])
    }

    /// Up to the end of the line, or to a variable.
    fn values(&mut self) -> Vec<Value> {
        std::iter::from_fn(|| (!self.tokens.is_empty() && !self.next_starts('$')).then(|| self.value())).collect()
    }

    fn known(&mut self) -> usize {
        let name = self.next();
        *self.names.get(name).unwrap_or_else(|| panic!("`{name}` is not declared"))
    }

    fn variables(&mut self) -> Vec<Variable> {
        std::iter::from_fn(|| self.next_starts('$').then(|| Variable(self.known()))).collect()
    }

    fn memory(&mut self) -> Memory {
        let name = self.next();
        self.memories[name]
    }

    fn label(&mut self) -> Label {
        let name = self.next();
        let fresh = self.names.len();
        Label(*self.names.entry(name).or_insert(fresh))
    }

    /// A pointer, and the values after it.
    fn pointer(&mut self, values_after: usize) -> (Pointer, Vec<Value>) {
        let root = match () {
            () if self.eat("words") => Root::Words,
            () if self.next_starts('@') => Root::Buffer(self.memory()),
            () => Root::Variable(Variable(self.known())),
        };
        let mut indices = self.values();
        let count = indices.len() - values_after;
        let after = indices.split_off(if let Root::Buffer(_) = root { count.min(2) } else { count });
        (Pointer { root, indices }, after)
    }

    /// The statements up to a line that starts with `}` or `return`, which stays the current one.
    fn block(&mut self) -> Block {
        let mut block = Block::new();
        while !self.next_line().expect("a block is not closed").starts_with('}')
            && self.tokens.last() != Some(&"return")
        {
            block.push(self.statement());
        }
        block
    }

    fn statement(&mut self) -> Statement {
        let results = self.definitions();
        self.eat("=");
        match self.next() {
            "store" => {
                let (pointer, values) = self.pointer(1);
                Statement::Store(pointer, values[0])
            }
            "check" => {
                let check = self.number();
                let count = self.module.checks.len().max(check + 1);
                self.module.checks.resize(count, Check { location: LOCATION, message: Message::default() });
                Statement::Check { check, condition: self.value(), operands: self.values() }
            }
            "print" => {
                let print = self.number();
                let count = self.module.prints.len().max(print + 1);
                self.module.prints.resize(count, Print { is_error: false, message: Message::default() });
                Statement::Print(print, self.values())
            }
            "call" => {
                Statement::Call { function: self.known(), values: self.values(), variables: self.variables(), results }
            }
            keyword @ ("barrier" | "declare" | "shuffle" | "ballot") => {
                Statement::Collective(LOCATION, self.collective(keyword, &results))
            }
            "unreachable" => Statement::Unreachable,
            "if" => {
                let condition = self.value();
                let then = self.block();
                let otherwise = if self.tokens.contains(&"else") { self.block() } else { Block::new() };
                Statement::If(condition, then, otherwise)
            }
            "block" => Statement::Block(self.label(), self.block()),
            "loop" => Statement::Loop(self.label(), None, self.block()),
            "for" => Statement::Loop(self.label(), Some(self.range()), self.block()),
            "break" => Statement::Break(self.label()),
            "continue" => Statement::Continue(self.label()),
            name if let Some(op) = name.strip_prefix("atomic.").map(atomic_named) => {
                let (pointer, operands) = self.pointer(0);
                let Root::Buffer(memory) = pointer.root else { panic!("an atomic lies in shared memory") };
                self.module[memory].atomics.push(op);
                Statement::Atomic { op, pointer, operands, result: results[0] }
            }
            name => {
                self.module.values[results[0].0].expr = match name {
                    "load" => Expr::Load(self.pointer(0).0),
                    "borrowed_since" => Expr::Op(Op::BorrowedSince(self.memory()), self.values()),
                    "lent" => Expr::Op(Op::Lent(self.memory()), self.values()),
                    "element" => Expr::Op(Op::Element(self.memory()), self.values()),
                    _ => Expr::Op(op_named(name), self.values()),
                };
                Statement::Let(results[0])
            }
        }
    }

    fn collective(&mut self, keyword: &str, results: &[Value]) -> Collective {
        self.module.has_barriers |= keyword != "declare";
        match keyword {
            "barrier" => Collective::Barrier { arrays: self.eat("arrays") },
            "ballot" => Collective::Ballot { width: self.number(), vote: self.value(), result: results[0] },
            "shuffle" => Collective::Shuffle {
                width: self.number(),
                value: self.value(),
                lane: self.value(),
                result: results[0],
            },
            _ => {
                let Memory::Tile(memory) = self.memory() else { panic!("only tile memory is declared") };
                Collective::Declare { memory, len: self.value() }
            }
        }
    }

    fn range(&mut self) -> Range {
        let counter = self.definitions()[0];
        assert!(self.eat("in"));
        let start = self.value();
        let inclusive = self.next() == "..=";
        Range { counter, start, end: self.value(), inclusive }
    }
}
