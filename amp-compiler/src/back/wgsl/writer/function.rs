//! Functions and statements.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use amp_syntax::tree::BinaryOp;
use amp_syntax::{Location, Scalar};

use super::expression::unwrapped;
use super::interface::AXES;
use super::{Context, is_long, names, reinterpret, type_name};
use crate::back::wgsl::nesting;
use crate::ir::{
    Expr, Function, Label, Memory, Module, Op, Pointer, Print, Range, Root, Statement, Value, Variable, walk,
};

/// An unnamed operation that is used once is written where it is used, up to this length.
const MAX_INLINE_TEXT: usize = 72;

/// A break or a continue. WGSL has no labels, so one that leaves several loops sets a flag for each to test.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Jump {
    /// `None` leaves the kernel.
    label: Option<Label>,
    continues: bool,
}

impl Jump {
    fn keyword(self) -> &'static str {
        match self {
            Self { label: None, .. } => "return",
            Self { continues: true, .. } => "continue",
            Self { continues: false, .. } => "break",
        }
    }
}

/// A WGSL loop that is being written.
struct OpenLoop {
    label: Label,
    /// The jumps that pass out of it.
    passing: BTreeSet<Jump>,
    /// The name of each expression that is computed before it.
    hoisted: BTreeMap<String, String>,
}

pub(super) struct FunctionWriter<'a, 'c> {
    pub context: &'c mut Context<'a>,
    pub module: &'a Module,
    /// Declarations for the top of the function.
    pub prologue: Vec<String>,
    pub has_zero: bool,
    pub texts: HashMap<Value, String>,
    /// Floats loaded from memory that this thread has not written, of which a driver knows nothing.
    pub opaque: HashSet<Value>,
    /// The buffers that this thread may have written by now.
    pub written: HashSet<Root>,
    /// Whether it may have touched an array that some thread writes.
    pub has_used_written_array: bool,
    /// Whether it may have failed a check since it last claimed the record.
    pub may_have_halted: bool,
    variables: HashMap<Variable, String>,
    used_once: HashSet<Value>,
    /// The enclosing loops, innermost last.
    loops: Vec<OpenLoop>,
    /// How many loops enclose each value's definition, if any do.
    loop_depths: HashMap<Value, usize>,
    is_kernel: bool,
    /// The jumps on their way out. Each has a flag of its own, since WGSL must see that all threads agree on some.
    flags: BTreeMap<Jump, String>,
    /// The statement that gives up after a fault.
    give_up: String,
    /// The Rust line being written, and the last that a comment has named.
    line: Option<Location>,
    named_line: Option<Location>,
    body: String,
    depth: usize,
}

impl<'a, 'c> FunctionWriter<'a, 'c> {
    pub fn write(context: &'c mut Context<'a>, function: &Function) -> String {
        let is_kernel = context.functions.len() + 1 == context.module.functions.len();
        let name = if is_kernel { "kernel".into() } else { context.names.fresh(function.name) };
        let mut writer = Self {
            module: context.module,
            prologue: Vec::new(),
            has_zero: false,
            texts: HashMap::new(),
            opaque: HashSet::new(),
            written: HashSet::new(),
            has_used_written_array: false,
            variables: HashMap::new(),
            used_once: used_once(context.module, function),
            may_have_halted: false,
            loops: Vec::new(),
            loop_depths: HashMap::new(),
            is_kernel,
            flags: BTreeMap::new(),
            give_up: if function.results.is_empty() { "return;".into() } else { format!("return {name}_result();") },
            line: None,
            named_line: None,
            body: String::new(),
            depth: 1,
            context,
        };
        let header = if is_kernel { writer.kernel_header() } else { writer.header(&name, function) };
        if !is_kernel && writer.context.tile.runs_on {
            writer.emit(format!("if halted {{ {} }}", writer.give_up));
        }
        let wrapped = writer.context.wraps_bodies.then(|| nesting::wrapped_from(&function.body));
        let (head, tail) = function.body.split_at(wrapped.unwrap_or(function.body.len()));
        writer.statements(head);
        let result = |this: &mut Self| format!("return {name}_result({});", this.list(&function.results).join(", "));
        if wrapped.is_some() {
            writer.emit("loop {");
            writer.indented(|this| {
                this.statements(tail);
                let end = if function.results.is_empty() { "break;".into() } else { result(this) };
                let zero = this.zero();
                this.emit(format!("if {zero} == 0u {{ {end} }}"));
            });
            writer.emit("}");
            writer.emit(writer.give_up.clone());
        } else if !function.results.is_empty() {
            let end = result(&mut writer);
            writer.emit(end);
        }
        writer.context.functions.push(name);
        let prologue: String = writer.prologue.iter().map(|line| format!("    {line}\n")).collect();
        format!("\n{header} {{\n{prologue}{}}}\n", writer.body)
    }

    fn kernel_header(&self) -> String {
        let module = self.module;
        let names = AXES[..module.rank].iter().map(ToString::to_string).chain(self.context.tile.parameters(module));
        format!("fn kernel({})", names.map(|name| name + ": u32").collect::<Vec<_>>().join(", "))
    }

    fn header(&mut self, name: &str, function: &Function) -> String {
        self.assume_all_written();
        let module = self.module;
        let typed = |value: &Value| format!("{}: {}", self.name(*value), type_name(&module[*value].ty));
        let mut parameters: Vec<_> = function.values.iter().map(typed).collect();
        for variable in &function.variables {
            let data = &module.variables[variable.0];
            let name = self.context.names.fresh(data.name);
            parameters.push(format!("{name}: ptr<function, {}>", type_name(&data.ty)));
            self.variables.insert(*variable, format!("(*{name})"));
        }
        let signature = format!("fn {name}({})", parameters.join(", "));
        if function.results.is_empty() {
            return signature;
        }
        let field = |(k, value): (usize, &Value)| format!("part{k}: {}", type_name(&module[*value].ty));
        let fields: Vec<_> = function.results.iter().enumerate().map(field).collect();
        format!("struct {name}_result {{ {} }}\n{signature} -> {name}_result", fields.join(", "))
    }

    fn assume_all_written(&mut self) {
        self.written.extend(self.module.memories().filter(|memory| self.module[*memory].written).map(Root::Buffer));
    }

    /// Notes what a statement itself does to shared memory.
    fn note_access(&mut self, statement: &Statement) {
        self.has_used_written_array |= match statement.pointer(self.module).map(|pointer| pointer.root) {
            Some(Root::Buffer(memory @ Memory::Array(_))) => self.module[memory].written,
            _ => matches!(statement, Statement::Call { .. }),
        };
    }

    /// Assumes that any of a block's stores may have happened.
    fn assume_run(&mut self, block: &[Statement]) {
        for statement in walk(block) {
            self.note_access(statement);
            self.written.extend(statement.written_root());
            if let Statement::Call { .. } = statement {
                self.assume_all_written();
            }
        }
    }

    /// Writes a barrier, unless the last line is one.
    pub fn barrier(&mut self) {
        if self.body.lines().next_back().map(str::trim_start) != Some("workgroupBarrier();") {
            self.emit("workgroupBarrier();");
        }
    }

    pub fn name(&mut self, value: Value) -> String {
        let name = self.context.names.fresh(self.module[value].name.unwrap_or("t"));
        self.texts.insert(value, name.clone());
        name
    }

    pub fn variable(&mut self, variable: Variable) -> String {
        let declare = || {
            let data = &self.module.variables[variable.0];
            let name = self.context.names.fresh(data.name);
            self.prologue.push(format!("var {name}: {};", type_name(&data.ty)));
            name
        };
        self.variables.entry(variable).or_insert_with(declare).clone()
    }

    pub fn emit(&mut self, line: impl AsRef<str>) {
        if let Some(source) = self.line.filter(|_| self.line != self.named_line && !line.as_ref().starts_with('}')) {
            self.named_line = self.line;
            self.emit(format!("// {}", names::comment(source)));
        }
        self.body.extend(std::iter::repeat_n("    ", self.depth).chain([line.as_ref(), "\n"]));
    }

    fn indented(&mut self, fill: impl FnOnce(&mut Self)) {
        // A barrier in there may not be reached.
        let written = self.module.has_barriers.then(|| self.written.clone());
        self.depth += 1;
        fill(self);
        self.depth -= 1;
        self.written.extend(written.into_iter().flatten());
    }

    fn statements(&mut self, block: &[Statement]) {
        for statement in block {
            self.note_access(statement);
            if !statement.is_straight() {
                self.claim();
            }
            if !self.loops.is_empty() {
                self.loop_depths.extend(statement.results().iter().map(|value| (*value, self.loops.len())));
            }
            match statement {
                Statement::Line(line) => self.line = Some(*line),
                Statement::Let(value) => self.define(*value),
                Statement::Store(pointer, value) => self.store(pointer, *value),
                Statement::Check { check, condition, operands } => self.check(*check, *condition, operands),
                Statement::Print(print, words) => self.print(*print, words),
                Statement::Atomic { op, pointer, operands, result } => self.atomic(*op, pointer, operands, *result),
                Statement::Collective(_, what) => self.collective(*what),
                Statement::Unreachable => {}
                Statement::If(condition, then, otherwise) => {
                    let condition = self.agreed(statement, *condition);
                    self.branch(&condition, then, otherwise, statement.is_straight())
                }
                Statement::Block(label, body) => {
                    self.enclose(*label, "loop {".into(), |this| {
                        this.statements(body);
                        this.claim();
                        this.emit("break;");
                    });
                    if statement.waits() {
                        self.assume_run(body);
                    }
                }
                Statement::Loop(label, range, body) => self.repeat(statement, *label, *range, body),
                Statement::Break(label) => self.jump(*label, false),
                Statement::Continue(label) => self.jump(*label, true),
                Statement::Call { function, values, variables, results } => {
                    self.invoke(*function, values, variables, results)
                }
            }
        }
    }

    fn define(&mut self, value: Value) {
        let text = self.expression(value);
        let data = &self.module[value];
        let is_alias = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let is_opaque = match &data.expr {
            Expr::Load(Pointer { root, .. }) => !matches!(root, Root::Variable(_)) && !self.written.contains(root),
            Expr::Op(Op::Extract(_), vector) => self.opaque.contains(&vector[0]),
            _ => false,
        };
        self.opaque.extend(is_opaque.then_some(value));
        let is_short = data.name.is_none() && self.used_once.contains(&value) && text.len() <= MAX_INLINE_TEXT;
        if matches!(data.expr, Expr::Op(..)) && (is_alias || is_short) {
            self.texts.insert(value, text);
            return;
        }
        let name = self.name(value);
        let is_load = matches!(data.expr, Expr::Load(_));
        self.emit(format!("let {name} = {};", if is_load { &text } else { unwrapped(&text) }));
    }

    /// The bits of a value of at most 32, as an operand.
    pub fn word(&mut self, value: Value) -> String {
        reinterpret(self.operand(value), self.module.scalar(value), Scalar::U32)
    }

    fn check(&mut self, check: usize, condition: Value, operands: &[Value]) {
        let shown = operands.iter().enumerate().map(|(k, operand)| format!("shown[{k}] = {}; ", self.word(*operand)));
        let shown = shown.collect::<String>();
        let condition = self.operand(condition);
        let note = format!("fault = {}u; {shown}", check + 1);
        let halts = self.context.tile.halting.contains(&check);
        self.may_have_halted |= halts;
        self.emit(match () {
            () if halts => format!("if !{condition} & !halted {{ {note}halted = true; }}"),
            () if self.context.tile.runs_on => format!("if !{condition} {{ if !halted {{ {note}}} {} }}", self.give_up),
            () => format!("if !{condition} {{ {note}{} }}", self.give_up),
        });
    }

    fn print(&mut self, print: usize, words: &[Value]) {
        let at = self.context.names.fresh("entry");
        let len = words.len() + 1;
        let room = Print::BUFFER_WORDS - 1;
        // A full buffer is left alone, so that its count never wraps.
        self.emit(format!("var {at} = atomicLoad(&faults[0]);"));
        if self.context.tile.runs_on {
            self.emit(format!("if halted {{ {at} = {}u; }}", room + 1));
        }
        self.emit(format!("if {at} <= {room}u {{ {at} = atomicAdd(&faults[0], {len}u); }}"));
        self.emit(format!("if {at} + {len}u <= {room}u {{"));
        self.indented(|this| {
            let words: Vec<_> = words.iter().map(|word| this.word(*word)).collect();
            for (k, word) in (1..).zip([format!("{}u", print + 1)].into_iter().chain(words)) {
                this.emit(format!("atomicStore(&faults[{at} + {k}u], {word});"));
            }
        });
        self.emit("}");
    }

    fn branch(&mut self, condition: &str, then: &[Statement], otherwise: &[Statement], is_straight: bool) {
        // A thread on one way may wait at its end for one that loops on the other.
        let way = |this: &mut Self, block| {
            this.statements(block);
            if !is_straight {
                this.claim();
            }
        };
        let (condition, then, otherwise) = match then {
            [] => (format!("!{condition}"), otherwise, then),
            _ => (unwrapped(condition).into(), then, otherwise),
        };
        self.emit(format!("if {condition} {{"));
        self.indented(|this| way(this, then));
        if !otherwise.is_empty() {
            self.emit("} else {");
            self.indented(|this| way(this, otherwise));
        }
        self.emit("}");
    }

    fn repeat(&mut self, statement: &Statement, label: Label, range: Option<Range>, body: &[Statement]) {
        // A later trip reads what an earlier one wrote.
        self.assume_run(body);
        let trip = |this: &mut Self| {
            this.leave_after_fault(statement, range);
            // WGSL refuses a loop with no way out.
            if range.is_none()
                && !statement.exits().any(|exit| !matches!(exit, Statement::Continue(to) if *to == label))
            {
                let zero = this.zero();
                this.emit(format!("if {zero} != 0u {{ break; }}"));
            }
            this.statements(body);
            this.claim();
        };
        let Some(range) = range else { return self.enclose(label, "loop {".into(), trip) };
        let [start, end] = [range.start, range.end].map(|bound| self.agreed(statement, bound));
        let k = self.name(range.counter);
        let scalar = self.module.scalar(range.counter);
        let one = self.integer_literal(1, scalar);
        let mut binary = |op, a: &str, b: &str| unwrapped(&self.binary(op, a.into(), b.into(), scalar)).to_owned();
        let next =
            if is_long(scalar) { format!("{k} = {}", binary(BinaryOp::Add, &k, &one)) } else { format!("{k}++") };
        if !range.inclusive {
            let opening = format!("for (var {k} = {start}; {}; {next}) {{", binary(BinaryOp::Lt, &k, &end));
            return self.enclose(label, opening, trip);
        }
        // The counter may wrap after its last trip, so it is tested before it steps.
        let has_trips = binary(BinaryOp::Le, &start, &end);
        let is_last = binary(BinaryOp::Eq, &k, &end);
        self.emit(format!("if {has_trips} {{"));
        self.indented(|this| {
            this.emit(format!("var {k} = {start};"));
            let step = format!("continuing {{ let last = {is_last}; {next}; break if last; }}");
            this.enclose(label, "loop {".into(), |this| {
                trip(this);
                this.emit(step);
            });
        });
        self.emit("}");
    }

    /// Writes a WGSL loop, then passes on the jumps that are bound further out.
    fn enclose(&mut self, label: Label, opening: String, fill: impl FnOnce(&mut Self)) {
        let start = self.body.len();
        self.emit(opening);
        self.loops.push(OpenLoop { label, passing: BTreeSet::new(), hoisted: BTreeMap::new() });
        self.indented(fill);
        self.emit("}");
        let OpenLoop { passing, hoisted, .. } = self.loops.pop().expect("pushed above");
        let indent = "    ".repeat(self.depth);
        let lets = hoisted.iter().map(|(text, name)| format!("{indent}let {name} = {text};\n"));
        self.body.insert_str(start, &String::from_iter(lets));
        let outer = self.loops.last().map(|outer| outer.label);
        let (arrived, further): (Vec<_>, Vec<_>) = passing.into_iter().partition(|jump| jump.label == outer);
        for jump in arrived {
            let flag = self.flags.remove(&jump).expect("a jump that passes has a flag");
            self.body.insert_str(start, &format!("{indent}var {flag} = false;\n"));
            self.emit(format!("if {flag} {{ {}; }}", jump.keyword()));
        }
        for jump in further {
            self.pass_out(jump);
            self.emit(format!("if {} {{ break; }}", self.flags[&jump]));
        }
    }

    /// An operand for `text`, which depends only on `value`. It is computed before the loops that don't define that.
    pub fn before_loops(&mut self, value: Value, text: String) -> String {
        let Some(outermost) = self.loops.get_mut(self.loop_depths.get(&value).copied().unwrap_or(0)) else {
            return text;
        };
        outermost.hoisted.entry(text).or_insert_with(|| self.context.names.fresh("pinned")).clone()
    }

    fn jump(&mut self, label: Label, continues: bool) {
        let jump = Jump { label: Some(label), continues };
        let is_direct = self.loops.last().is_some_and(|innermost| innermost.label == label);
        let text = if is_direct { format!("{};", jump.keyword()) } else { self.pass_out(jump) };
        self.emit(text);
    }

    /// The statements that return from within a loop. After a loop with a `return` in it, WGSL joins no threads.
    pub fn leave_kernel(&mut self) -> String {
        self.pass_out(Jump { label: None, continues: false })
    }

    /// Notes that a jump passes out of the innermost loop. Returns the statements that start it.
    fn pass_out(&mut self, jump: Jump) -> String {
        self.loops.last_mut().expect("a jump is inside its target").passing.insert(jump);
        let flag = self.flags.entry(jump).or_insert_with(|| self.context.names.fresh(jump.keyword()));
        format!("{flag} = true; break;")
    }

    fn invoke(&mut self, function: usize, values: &[Value], variables: &[Variable], results: &[Value]) {
        self.assume_all_written();
        let mut arguments = self.list(values);
        arguments.extend(variables.iter().map(|variable| format!("&{}", self.variable(*variable))));
        let call = format!("{}({});", self.context.functions[function], arguments.join(", "));
        if results.is_empty() {
            self.emit(call);
        } else {
            let name = self.context.names.fresh("returned");
            self.emit(format!("let {name} = {call}"));
            self.texts.extend(results.iter().enumerate().map(|(k, value)| (*value, format!("{name}.part{k}"))));
        }
        if self.context.faulting[function] {
            self.may_have_halted = self.is_kernel && self.context.tile.runs_on;
            let stop = if self.may_have_halted { "halted = true;" } else { &self.give_up };
            self.emit(format!("if fault != 0u {{ {stop} }}"));
        }
    }
}

/// The values that are written out just once, in the block that defines them.
fn used_once(module: &Module, function: &Function) -> HashSet<Value> {
    fn count(module: &Module, block: &[Statement], uses: &mut HashMap<Value, usize>) {
        let mut defined_here = HashSet::new();
        for statement in block {
            let repeats = match statement {
                Statement::Let(value) => {
                    defined_here.insert(*value);
                    matches!(module[*value].expr, Expr::Op(Op::Splat, _))
                }
                Statement::Store(Pointer { root: Root::Buffer(_), .. }, value) => {
                    module.scalar(*value).device_size() < 4
                }
                _ => matches!(statement, Statement::Loop(..) | Statement::Atomic { .. }),
            };
            for operand in statement.operands(module) {
                *uses.entry(operand).or_default() += if defined_here.contains(&operand) && !repeats { 1 } else { 2 };
            }
            statement.blocks().for_each(|inner| count(module, inner, uses));
        }
    }
    let mut uses = function.results.iter().map(|result| (*result, 2)).collect();
    count(module, &function.body, &mut uses);
    uses.into_iter().filter_map(|(value, uses)| (uses == 1).then_some(value)).collect()
}
