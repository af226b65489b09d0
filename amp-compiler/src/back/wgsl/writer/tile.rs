//! A tiled kernel's entry point, memory and barriers.
//!
//! A thread that faults before a barrier can't return, or its tile would wait for ever. It *halts*: it notes
//! the fault, and runs on with no effects. Its garbage could make others fault, so before any can see that, it *claims*
//! the launch's record. It also raises `tile.fault`, which loops test, since garbage could keep a thread in one. The
//! record is written last, by code that all the checks share.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Write;

use amp_syntax::Scalar;

use super::Variant;
use super::function::FunctionWriter;
use super::interface::{AXES, CLAIM, Interface, storable};
use super::uniform::{Divergence, is_barrier};
use super::{is_long, reinterpret, scalar_name};
use crate::ir::{Collective, Memory, Module, Range, Root, Statement, Value};

/// wgpu's default limit on a workgroup's depth.
const MAX_DEPTH: usize = 64;
/// Metal takes 31 workgroup variables. One is `tile`, and one holds the memory beyond this many.
const MAX_VARIABLES: usize = 29;

#[derive(Default)]
pub(super) struct TilePlan {
    /// Whether a thread may halt.
    pub runs_on: bool,
    /// The checks that halt a thread.
    pub halting: HashSet<usize>,
    divergence: Divergence,
    /// The tile memory that the shader uses.
    used: BTreeSet<usize>,
    /// That which is declared in a loop, and so is cleared there.
    renewed: HashSet<usize>,
    pub has_subgroups: bool,
}

impl TilePlan {
    pub fn new(module: &Module, uniform_checks: &HashSet<usize>, variant: Variant<'_>) -> Self {
        let bare = Self::given(module, uniform_checks, Divergence::default());
        if !module.has_barriers && bare.renewed.is_empty() {
            return bare;
        }
        // Each depends on the other: checks that diverge must halt, and a halt gives loops a way out that diverges.
        let with =
            |runs_on| Self::given(module, uniform_checks, Divergence::find(module, variant, &bare.renewed, runs_on));
        let plan = with(bare.runs_on);
        let plan = if plan.runs_on == bare.runs_on { plan } else { with(true) };
        // The threads do agree, and naga does not ask for proof. So a kernel that fills tile memory can still run.
        if plan.bytes(module) > variant.tile_room && !bare.runs_on { bare } else { plan }
    }

    fn given(module: &Module, uniform_checks: &HashSet<usize>, divergence: Divergence) -> Self {
        let mut plan = Self { divergence, ..Self::default() };
        let (Some(_), [callees @ .., kernel]) = (module.tile, &module.functions[..]) else { return plan };
        for pointer in module.pointers() {
            if let Root::Buffer(Memory::Tile(memory)) = pointer.root {
                plan.used.insert(memory);
            }
        }
        let waits = plan.follow(&kernel.body, false, false);
        // Where all the threads fail as one, they can simply return.
        plan.halting.retain(|check| !uniform_checks.contains(check) || plan.divergence.checks.contains(check));
        plan.runs_on = !plan.halting.is_empty() || waits && module.faulting()[..callees.len()].contains(&true);
        plan
    }

    /// Goes through a block backwards. Returns whether a thread that starts it may have to wait.
    fn follow(&mut self, block: &[Statement], mut awaited: bool, in_loop: bool) -> bool {
        for statement in block.iter().rev() {
            match statement {
                Statement::Collective(_, what) => {
                    match what {
                        Collective::Declare { memory, .. } if in_loop => _ = self.renewed.insert(*memory),
                        _ => {
                            self.has_subgroups |= matches!(what, Collective::Shuffle { .. } | Collective::Ballot { .. })
                        }
                    }
                    awaited |= is_barrier(what, &self.renewed);
                }
                Statement::Check { check, .. } if awaited => _ = self.halting.insert(*check),
                Statement::Loop(_, _, body) => {
                    awaited |= statement.waits();
                    self.follow(body, awaited, true);
                }
                _ => {
                    let after = awaited;
                    statement.blocks().for_each(|inner| awaited |= self.follow(inner, after, in_loop));
                }
            }
        }
        awaited
    }

    /// Whether the shader has the variable `tile`.
    fn has_state(&self) -> bool {
        self.runs_on || !self.divergence.varying.is_empty()
    }

    pub fn bytes(&self, module: &Module) -> u64 {
        let sizes = self.used.iter().map(|memory| 4 * module.tile_memory[*memory].words() as u64);
        sizes.chain(self.has_state().then_some(16)).map(|size| size.next_multiple_of(16)).sum()
    }

    /// Declares the tile's memory, and renames in `interface` any that gets no variable of its own.
    pub fn declarations(&self, module: &Module, interface: &mut Interface) -> String {
        let mut text = String::new();
        let mut fields = String::new();
        for (count, &memory) in self.used.iter().enumerate() {
            let words = interface.memories.get_mut(&Memory::Tile(memory)).expect("it is the module's");
            let len = words.units(module.tile_memory[memory].words());
            let declaration = format!("{}: array<{}, {len}>", words.name, words.unit());
            if count < MAX_VARIABLES {
                let _ = writeln!(text, "var<workgroup> {declaration};");
            } else {
                let _ = writeln!(fields, "    {declaration},");
                words.name.insert_str(0, "more.");
            }
        }
        if !fields.is_empty() {
            let _ = writeln!(text, "struct More {{\n{fields}}}\nvar<workgroup> more: More;");
        }
        if self.has_state() {
            text += "struct Tile { agreed: vec2<u32>, fault: atomic<u32> }\nvar<workgroup> tile: Tile;\n";
        }
        if self.runs_on && interface.shown.is_some() {
            text += "// After a fault the thread runs on with no effects, to meet its tile's barriers.\n";
            text += "var<private> halted: bool;\nvar<private> has_claimed: bool;\nvar<private> is_first: bool;\n\n";
            text += "fn claim() {\n    if (fault != 0u) & !has_claimed {\n        has_claimed = true;\n";
            let _ = writeln!(text, "        is_first = {CLAIM};\n        atomicStore(&tile.fault, 1u);\n    }}\n}}");
        }
        text
    }

    /// What the kernel is told of its thread, after its global index.
    pub fn parameters(&self, module: &Module) -> Vec<String> {
        let axes = AXES[..module.rank].iter().flat_map(|axis| [format!("local_{axis}"), format!("tile_{axis}")]);
        let all = axes.chain(["local".into()]).chain(self.has_subgroups.then(|| "lane".into()));
        all.filter(|_| module.tile.is_some()).collect()
    }

    pub fn entry_point(&self, module: &Module, interface: &Interface, size: [usize; 3]) -> String {
        // Only in a workgroup of one axis do drivers fill each subgroup with consecutive threads. The runtime verifies
        // that, since no API promises it. A run's width divides the tile and the least subgroup, so a run is never cut.
        let axes = &AXES[..module.rank];
        let is_flat = self.has_subgroups || size[2] > MAX_DEPTH;
        let [x, y, z] = if is_flat { [size.iter().product(), 1, 1] } else { size };
        let mut text = format!("\n@compute @workgroup_size({x}, {y}, {z})\nfn main(\n");
        text += "    @builtin(workgroup_id) group: vec3<u32>,\n    @builtin(local_invocation_id) id: vec3<u32>,\n";
        text += if self.has_subgroups { "    @builtin(subgroup_invocation_id) lane: u32,\n) {\n" } else { ") {\n" };
        // lavapipe's `local_invocation_index` is far slower.
        text += &if y * z == 1 {
            "    let local = id.x;\n".into()
        } else {
            format!("    let local = (id.z * {y}u + id.y) * {x}u + id.x;\n")
        };
        for (k, (axis, side)) in axes.iter().zip(size).enumerate() {
            let inner: usize = size[..k].iter().product();
            let local =
                if is_flat && axes.len() > 1 { format!("local / {inner}u % {side}u") } else { format!("id.{axis}") };
            let _ = writeln!(text, "    let local_{axis} = {local};");
            let _ = writeln!(text, "    let tile_{axis} = launch.origin_{axis} / {side}u + group.{axis};");
            let _ = writeln!(text, "    let {axis} = tile_{axis} * {side}u + local_{axis};");
        }
        let first = self.used.iter().filter(|memory| !self.renewed.contains(memory));
        let mut clears: Vec<_> = first.filter_map(|memory| clear(module, interface, *memory)).collect();
        clears.extend(self.runs_on.then(|| "if local == 0u { atomicStore(&tile.fault, 0u); }".into()));
        if !clears.is_empty() {
            let _ = writeln!(text, "    {}\n    workgroupBarrier();", clears.join("\n    "));
        }
        let _ = writeln!(text, "    kernel({}, {});", axes.join(", "), self.parameters(module).join(", "));
        if self.runs_on {
            return text + "    claim();\n" + &interface.report(module.rank, "is_first") + "}\n";
        }
        text + &interface.report(module.rank, &format!("fault != 0u && {CLAIM}")) + "}\n"
    }
}

/// The statement by which a tile's threads share the work of zeroing some memory, if it needs that.
fn clear(module: &Module, interface: &Interface, memory: usize) -> Option<String> {
    let words = &interface.memories[&Memory::Tile(memory)];
    let declared = &module.tile_memory[memory];
    let len = words.units(declared.words());
    let threads = module.tile?.iter().product::<usize>();
    let zero = if words.are_vectors { words.unit() } else { scalar_name(words.word).into() } + "()";
    let store = |index| words.store(&format!("{}[{index}]", words.name), &zero);
    declared.zeroed.then(|| match len {
        _ if len == threads => store("local"),
        _ if len < threads => format!("if local < {len}u {{ {} }}", store("local")),
        _ => format!("for (var k = local; k < {len}u; k += {threads}u) {{ {} }}", store("k")),
    })
}

impl FunctionWriter<'_, '_> {
    pub(super) fn collective(&mut self, what: Collective) {
        match what {
            Collective::Barrier { arrays } => {
                if arrays && self.has_used_written_array {
                    self.emit("storageBarrier();");
                }
                self.barrier();
                // No driver can know what other threads have stored by now.
                self.written.retain(|root| !matches!(root, Root::Buffer(Memory::Tile(_))));
            }
            Collective::Declare { memory, .. } => {
                if self.context.tile.renewed.contains(&memory) && self.context.tile.used.contains(&memory) {
                    self.barrier();
                    if let Some(clear) = clear(self.module, &self.context.interface, memory) {
                        self.emit(clear);
                        self.barrier();
                    }
                }
            }
            Collective::Ballot { vote, width, result } => {
                let vote = self.whole(vote);
                let name = self.name(result);
                let word = format!("subgroupBallot({vote})[lane >> 5u]");
                let own = format!("extractBits({word}, lane & {}u, {width}u)", 32 - width);
                self.emit(format!("let {name} = {};", if width == 32 { word } else { own }));
            }
            Collective::Shuffle { value, lane, width, result } => {
                let scalar = self.module.scalar(value);
                let mask = width - 1;
                let word = if scalar == Scalar::Bool { storable(scalar) } else { scalar };
                let value = reinterpret(self.whole(value), scalar, word);
                let from = self.operand(lane);
                let shuffled = format!("subgroupShuffle({value}, (lane & ~{mask}u) | ({from} & {mask}u))");
                let name = self.name(result);
                self.emit(format!("let {name} = {};", reinterpret(shuffled, word, scalar)));
            }
        }
    }

    /// Writes a statement that a halted thread must skip.
    pub(super) fn emit_effect(&mut self, statement: String) {
        self.emit(if self.context.tile.runs_on { format!("if !halted {{ {statement} }}") } else { statement });
    }

    /// Claims the record, if the thread may have halted since it last did.
    pub(super) fn claim(&mut self) {
        if std::mem::take(&mut self.may_have_halted) {
            self.emit("claim();");
        }
    }

    /// The condition of a branch, or a bound of a loop, in a form that WGSL accepts if a barrier depends on it.
    pub(super) fn agreed(&mut self, statement: &Statement, value: Value) -> String {
        let divergence = &self.context.tile.divergence;
        let scalar = self.module.scalar(value);
        if !(divergence.decides(statement) && divergence.varying.contains(&value)) {
            return self.operand(value);
        }
        let own = self.whole(value);
        let name = self.context.names.fresh("agreed");
        let (words, shared) = if is_long(scalar) {
            let halves = ["long_low", "long_high"].map(|half| self.call(half, std::slice::from_ref(&own)));
            (halves.join(", "), self.call("long_join", &[format!("{name}.x"), format!("{name}.y")]))
        } else {
            (reinterpret(own, scalar, Scalar::U32), reinterpret(format!("{name}.x"), Scalar::U32, scalar))
        };
        self.emit(format!("if local == 0u {{ tile.agreed = vec2<u32>({words}); }}"));
        self.emit(format!("let {name} = workgroupUniformLoad(&tile.agreed);"));
        shared
    }

    /// Starts a trip of the loop `statement` with a way out after a fault in the tile, unless it is short.
    ///
    /// The check that failed may have been all that kept the loop short.
    pub(super) fn leave_after_fault(&mut self, statement: &Statement, range: Option<Range>) {
        let plan = &self.context.tile;
        if !plan.runs_on || self.module.is_short(range) {
            return;
        }
        if !plan.divergence.decides(statement) {
            return self.emit("if atomicLoad(&tile.fault) != 0u { halted = true; break; }");
        }
        // All must see the same, so that all leave or none.
        let leave = self.leave_kernel();
        self.emit(format!("if workgroupUniformLoad(&tile.fault) != 0u {{ {leave} }}"));
    }
}
