//! The IR's text form, which `AMP_DUMP_IR` writes and the tests of passes read.
//!
//! ```text
//! kernel rank 1
//! buffer @y read written: f32
//! word #gain: f32
//! word #len: usize
//! fn kernel() {
//!     %0: bool = lt thread.0, #len
//!     check 0 %0 (thread.0)
//!     %1: usize = element @y thread.0, 0usize
//!     %old: f32 = load @y[%1, 0usize]
//!     %2: f32 = mul %old, #gain
//!     store @y[%1, 0usize], %2
//! }
//! ```
//!
//! A sigil tells the kind of a name: `%value`, `$variable`, `@memory`, `#word` and `'label`. Whatever has no name in the
//! user's code is numbered in order of appearance, so equal code has equal text.

use std::collections::HashMap;
use std::fmt::{self, Display, Write};

use amp_syntax::Scalar;

use super::{
    Base, Collective, Expr, Function, Label, Memory, Module, Op, Pointer, Reach, Root, Statement, Ty, Value, Variable,
};

impl Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { module: self, names: HashMap::new(), uses: HashMap::new(), head: String::new() };
        let tile = self.tile.map(|[x, y, z]| format!(" tile {x} {y} {z}")).unwrap_or_default();
        let options = flags([(self.fast_math, "fast_math"), (self.is_packed, "packed")]);
        writeln!(f, "kernel rank {}{tile}{options}", self.rank)?;
        self.memories().for_each(|memory| printer.declare(memory));
        let functions: String = self.functions.iter().enumerate().map(|(k, it)| printer.function(k, it)).collect();
        write!(f, "{}{functions}", printer.head)
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lengths.first(), self.base) {
            (Some(len), _) => write!(f, "[{}; {len}]", self.element(1)),
            (None, Base::Scalar(scalar)) => f.write_str(scalar.name()),
            (None, Base::Vector(scalar)) => write!(f, "vec4.{}", scalar.name()),
            (None, Base::Opaque(name)) => write!(f, "opaque.{name}"),
        }
    }
}

/// A variant as `Debug` shows it, in the IR's spelling: `Fits(BitAnd)` is `fits.bit_and`.
pub(super) fn mnemonic(variant: impl fmt::Debug) -> String {
    let mut text = String::new();
    for c in format!("{variant:?}").trim_start_matches("Binary(").chars().filter(|c| !matches!(c, ')' | '"')) {
        text.extend((c.is_uppercase() && text.ends_with(char::is_alphabetic)).then_some('_'));
        text.push(if c == '(' { '.' } else { c.to_ascii_lowercase() });
    }
    text
}

fn flags<const N: usize>(flags: [(bool, &str); N]) -> String {
    flags.iter().filter(|(is_set, _)| *is_set).flat_map(|(_, name)| [" ", name]).collect()
}

struct Printer<'a> {
    module: &'a Module,
    /// The name of each thing, by its sigil and its index.
    names: HashMap<(&'static str, usize), String>,
    /// How many things have asked for each name.
    uses: HashMap<String, usize>,
    /// The declarations. Words and variables join them at their first use.
    head: String,
}

impl Printer<'_> {
    fn name(&mut self, sigil: &'static str, index: usize, wanted: &str) -> String {
        let fresh = || {
            let stem = format!("{sigil}{wanted}");
            let uses = self.uses.entry(stem.clone()).or_default();
            *uses += 1;
            match *uses - 1 {
                earlier if wanted.is_empty() => format!("{stem}{earlier}"),
                0 => stem,
                earlier => format!("{stem}.{earlier}"),
            }
        };
        self.names.entry((sigil, index)).or_insert_with(fresh).clone()
    }

    /// The name of something that is declared where it is first used.
    fn declared(&mut self, (keyword, sigil): (&str, &'static str), index: usize, wanted: &str, ty: &Ty) -> String {
        let is_new = !self.names.contains_key(&(sigil, index));
        let name = self.name(sigil, index, wanted);
        if is_new {
            let _ = writeln!(self.head, "{keyword} {name}: {ty}");
        }
        name
    }

    fn variable(&mut self, variable: Variable) -> String {
        let data = &self.module.variables[variable.0];
        self.declared((if data.is_result { "result" } else { "var" }, "$"), variable.0, data.name, &data.ty)
    }

    fn label(&mut self, label: Label) -> String {
        self.name("'", label.0, "")
    }

    fn memory(&mut self, memory: Memory) -> String {
        let index = self.module.memories().position(|other| other == memory).unwrap_or(usize::MAX);
        self.name("@", index, &self.module[memory].name)
    }

    fn declare(&mut self, memory: Memory) {
        let name = self.memory(memory);
        let buffer = &self.module[memory];
        let start = match memory {
            Memory::Array(_) => format!("buffer {name}"),
            Memory::Tile(index) => {
                let tile = &self.module.tile_memory[index];
                format!("shared {name} {}{}", tile.len, flags([(tile.zeroed, "zeroed")]))
            }
        };
        let uses = flags([
            (buffer.read, "read"),
            (buffer.written, "written"),
            (buffer.has_bytes, "bytes"),
            (buffer.has_vectors, "vectors"),
        ]);
        let _ = writeln!(self.head, "{start}{uses}: {}", (buffer.element.name)());
    }

    fn value(&mut self, value: Value) -> String {
        let data = &self.module[value];
        match data.expr {
            Expr::Constant(bits) => match data.ty.base {
                Base::Opaque(_) | Base::Vector(_) => data.ty.to_string(),
                Base::Scalar(Scalar::Bool) => (bits != 0).to_string(),
                Base::Scalar(Scalar::F32) => format!("{:?}f32", f32::from_bits(bits as u32)),
                Base::Scalar(Scalar::F64) => format!("{:?}f64", f64::from_bits(bits)),
                Base::Scalar(scalar) => format!("{}{}", scalar.integer(bits), scalar.name()),
            },
            Expr::Word(word) => self.declared(("word", "#"), word, &self.module.words[word].name, &data.ty),
            _ if data.expr.is_global() => mnemonic(&data.expr),
            _ => self.name("%", value.0, data.name.unwrap_or("")),
        }
    }

    fn values(&mut self, values: &[Value]) -> String {
        Vec::from_iter(values.iter().map(|value| self.value(*value))).join(", ")
    }

    fn typed(&mut self, values: &[Value]) -> String {
        Vec::from_iter(values.iter().map(|it| format!("{}: {}", self.value(*it), self.module[*it].ty))).join(", ")
    }

    fn pointer(&mut self, Pointer { root, indices }: &Pointer) -> String {
        let root = match *root {
            Root::Variable(variable) => self.variable(variable),
            Root::Buffer(memory) => self.memory(memory),
            Root::Words => "words".into(),
        };
        if indices.is_empty() { root } else { format!("{root}[{}]", self.values(indices)) }
    }

    /// The variables that a function takes, if it takes any.
    fn lent(&mut self, variables: &[Variable]) -> String {
        variables.iter().map(|variable| format!(" {}", self.variable(*variable))).collect()
    }

    fn function(&mut self, index: usize, function: &Function) -> String {
        let name = self.name("", index, function.name);
        let mut text = format!("fn {name}({}){} {{\n", self.typed(&function.values), self.lent(&function.variables));
        self.block(&function.body, 1, &mut text);
        if !function.results.is_empty() {
            let _ = writeln!(text, "    return {}", self.values(&function.results));
        }
        text + "}\n"
    }

    fn block(&mut self, block: &[Statement], depth: usize, text: &mut String) {
        let indent = "    ".repeat(depth);
        for statement in block {
            let _ = write!(text, "{indent}{}", self.statement(statement).trim_end());
            for (k, inner) in statement.blocks().enumerate().filter(|(k, inner)| *k == 0 || !inner.is_empty()) {
                *text += if k == 0 { " {\n" } else { " else {\n" };
                self.block(inner, depth + 1, text);
                let _ = write!(text, "{indent}}}");
            }
            *text += "\n";
        }
    }

    /// A statement without its blocks.
    fn statement(&mut self, statement: &Statement) -> String {
        match statement {
            Statement::Line(location) => format!("// {}", location.to_string().escape_debug()),
            Statement::Let(value) => {
                let reach = self.module[*value].reach;
                let reach = flags([(reach == Reach::Follows, "follows"), (reach == Reach::Leaves, "leaves")]);
                format!("{}{reach} = {}", self.typed(&[*value]), self.expr(*value))
            }
            Statement::Store(pointer, value) => format!("store {}, {}", self.pointer(pointer), self.value(*value)),
            Statement::Check { check, condition, operands } => {
                format!("check {check} {} ({})", self.value(*condition), self.values(operands))
            }
            Statement::Print(print, words) => format!("print {print} ({})", self.values(words)),
            Statement::Atomic { op, pointer, operands, result } => {
                let result = self.typed(&[*result]);
                format!("{result} = atomic.{} {} ({})", mnemonic(op), self.pointer(pointer), self.values(operands))
            }
            Statement::Collective(_, what) => match *what {
                Collective::Barrier { arrays } => format!("barrier{}", flags([(arrays, "arrays")])),
                Collective::Declare { memory, len } => {
                    format!("declare {} {}", self.memory(Memory::Tile(memory)), self.value(len))
                }
                Collective::Ballot { vote, width, result } => {
                    format!("{} = ballot {width} {}", self.typed(&[result]), self.value(vote))
                }
                Collective::Shuffle { value, lane, width, result } => {
                    format!("{} = shuffle {width} {}", self.typed(&[result]), self.values(&[value, lane]))
                }
            },
            Statement::Unreachable => "unreachable".into(),
            Statement::If(condition, ..) => format!("if {}", self.value(*condition)),
            Statement::Block(label, _) => format!("block {}", self.label(*label)),
            Statement::Loop(label, None, _) => format!("loop {}", self.label(*label)),
            Statement::Loop(label, Some(range), _) => {
                let label = self.label(*label);
                let counter = self.typed(&[range.counter]);
                let dots = if range.inclusive { "..=" } else { ".." };
                format!("for {label} {counter} in {} {dots} {}", self.value(range.start), self.value(range.end))
            }
            Statement::Break(label) => format!("break {}", self.label(*label)),
            Statement::Continue(label) => format!("continue {}", self.label(*label)),
            Statement::Call { function, values, variables, results } => {
                let call =
                    format!("call {}({}){}", self.name("", *function, ""), self.values(values), self.lent(variables));
                if results.is_empty() { call } else { format!("{} = {call}", self.typed(results)) }
            }
        }
    }

    fn expr(&mut self, value: Value) -> String {
        match &self.module[value].expr {
            Expr::Load(pointer) => format!("load {}", self.pointer(pointer)),
            Expr::Op(Op::Lent(memory), operands) => format!("lent {} {}", self.memory(*memory), self.values(operands)),
            Expr::Op(op @ (Op::Element(memory) | Op::BorrowedSince(memory)), operands) => {
                let name = if let Op::Element(_) = op { "element" } else { "borrowed_since" };
                format!("{name} {} {}", self.memory(*memory), self.values(operands))
            }
            Expr::Op(op, operands) => format!("{} {}", mnemonic(op), self.values(operands)),
            other => mnemonic(other),
        }
    }
}
