//! What the runtime sees of a shader: its bindings, its launch data and its entry point.

use std::collections::BTreeMap;
use std::fmt::Write;

use amp_syntax::{MAX_RANK, Scalar};

use super::Variant;
use super::memory::Words;
use super::names::Names;
use super::{reinterpret, scalar_name};
use crate::ir::{Buffer, Memory, Module, Statement};

pub(super) const AXES: [&str; MAX_RANK] = ["x", "y", "z", "u", "v", "w"];
/// Whether this thread is the launch's first to report a fault. No later one will be.
pub(super) const CLAIM: &str = "atomicExchange(&faults[launch.fault_record], 1u) == 0u";
/// More launch words than this are one array, not a field each.
const MAX_NAMED_WORDS: usize = 64;

pub(super) struct Interface {
    pub memories: BTreeMap<Memory, Words>,
    /// The most words in a fault's message, if the shader needs the fault buffer.
    pub shown: Option<usize>,
    /// Each launch word's field, unless they are one array.
    fields: Option<Vec<String>>,
}

impl Interface {
    pub fn new(module: &Module, variant: Variant<'_>, names: &mut Names) -> Self {
        let memories = module.memories().map(|memory| (memory, Words::new(module, memory, variant, names))).collect();
        let shown = module.statements().filter_map(|statement| match statement {
            Statement::Check { operands, .. } => Some(operands.len()),
            Statement::Print(..) => Some(0),
            _ => None,
        });
        let mut field_names = Names::default();
        let fields = (!module.indexes_words && module.words.len() <= MAX_NAMED_WORDS)
            .then(|| module.words.iter().map(|word| field_names.fresh(&word.name)).collect());
        Self { memories, shown: shown.max(), fields }
    }

    /// An expression that reads a launch word.
    pub fn word(&self, index: usize, scalar: Scalar) -> String {
        match &self.fields {
            Some(fields) => reinterpret(format!("launch.{}", fields[index]), storable(scalar), scalar),
            None => reinterpret(format!("launch.words[{index}]"), Scalar::U32, scalar),
        }
    }

    pub fn declarations(&self, module: &Module, variant: Variant<'_>) -> String {
        let mut text = String::from(
            "struct Launch {\n    domain_x: u32, domain_y: u32, domain_z: u32,\n    \
             origin_x: u32, origin_y: u32, origin_z: u32,\n    fault_record: u32,\n    zero: u32,\n",
        );
        match &self.fields {
            Some(fields) => fields.iter().zip(&module.words).for_each(|(field, word)| {
                let _ = writeln!(text, "    {field}: {},", scalar_name(storable(word.scalar)));
            }),
            None => drop(writeln!(text, "    words: array<u32, {}>,", module.words.len().max(1))),
        }
        text += "}\n\n";

        let declare = |(buffer, words): (&Buffer, &Words)| {
            (buffer.written || variant.shared, format!("{}: array<{}>", words.name, words.unit()))
        };
        let mut bindings: Vec<_> = module.buffers.iter().zip(self.memories.values()).map(declare).collect();
        bindings.extend(self.shown.map(|_| (true, "faults: array<atomic<u32>>".into())));
        bindings.extend((!variant.immediates).then(|| (false, "launch: Launch".into())));
        for (binding, (written, declaration)) in bindings.into_iter().enumerate() {
            let access = if written { "read_write" } else { "read" };
            let _ = writeln!(text, "@group(0) @binding({binding}) var<storage, {access}> {declaration};");
        }
        if variant.immediates {
            text += "var<immediate> launch: Launch;\n";
        }
        if let Some(shown) = self.shown {
            text += "// One more than the number of the check that failed, and the words for its message.\n";
            let _ = writeln!(text, "var<private> fault: u32;\nvar<private> shown: array<u32, {}>;", shown.max(1));
        }
        text
    }

    /// The entry point of a kernel with no tiles, which runs it and reports its fault.
    pub fn entry_point(&self, module: &Module, variant: Variant<'_>) -> String {
        let [x, y, z] = variant.workgroup;
        let mut text = format!("\n@compute @workgroup_size({x}, {y}, {z})\n");
        text += "fn main(@builtin(global_invocation_id) id: vec3<u32>) {\n";
        let axes = &AXES[..module.rank];
        let mut inside = Vec::new();
        for (k, axis) in axes.iter().enumerate().take(3) {
            let name = if *axis == "z" && module.rank > 3 { "outer" } else { axis };
            let _ = writeln!(text, "    let {name} = launch.origin_{axis} + id.{axis};");
            let factor = variant.coarsening.map(|coarsening| coarsening.factors()[k]).filter(|factor| *factor > 1);
            let factor = factor.map(|factor| format!("{factor}u * ")).unwrap_or_default();
            inside.push(format!("({factor}{name} < launch.domain_{axis})"));
        }
        if module.rank > 3 {
            let mut rest = String::from("outer");
            for (word, axis) in axes[2..].iter().enumerate() {
                let side = self.word(word, Scalar::Usize);
                let _ = writeln!(text, "    let {axis} = {rest} % {side};");
                let _ = write!(rest, " / {side}");
            }
        }
        let call = format!("kernel({});", axes.join(", "));
        let _ = match variant.whole {
            true => writeln!(text, "    {call}"),
            false => writeln!(text, "    if {} {{\n        {call}\n    }}", inside.join(" & ")),
        };
        text + &self.report(module.rank, &format!("fault != 0u && {CLAIM}")) + "}\n"
    }

    /// The statements that record the thread's fault if `condition` holds.
    pub fn report(&self, rank: usize, condition: &str) -> String {
        let Some(shown) = self.shown else { return String::new() };
        let mut text = String::from("    let record = launch.fault_record;\n");
        let _ = writeln!(text, "    if {condition} {{");
        let head = ["fault - 1u"].iter().chain(&AXES[..rank]).map(ToString::to_string);
        let shown = (0..shown).map(|k| format!("shown[{k}]"));
        for (word, value) in (1..).zip(head).chain((2 + MAX_RANK..).zip(shown)) {
            let _ = writeln!(text, "        atomicStore(&faults[record + {word}u], {value});");
        }
        text + "    }\n"
    }
}

pub(super) fn storable(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::U32 } else { scalar }
}
