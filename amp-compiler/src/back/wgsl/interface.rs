//! What the runtime sees of a shader: its bindings, its launch data and its entry point.

use std::fmt::Write;

use amp_syntax::{MAX_RANK, Scalar};

use super::Variant;
use super::memory::Words;
use super::names::Names;
use super::vectors::Vectors;
use super::{quads, reinterpret, scalar_name};
use crate::ir::{Buffer, Memory, Module};

pub(super) const AXES: [&str; MAX_RANK] = ["x", "y", "z", "u", "v", "w"];
/// More launch words than this are one array, not a field each.
const MAX_NAMED_WORDS: usize = 64;

pub(super) struct Interface {
    pub buffers: Vec<Words>,
    pub tile_memory: Vec<Words>,
    pub vectors: Vectors,
    /// Whether the kernel works on copies of its own elements, which the entry point loads as vectors.
    pub quads: bool,
    pub overwritten: Vec<usize>,
    /// Each launch word's field, unless they are one array.
    fields: Option<Vec<String>>,
}

impl Interface {
    pub fn new(module: &Module, variant: Variant<'_>, names: &mut Names) -> Self {
        let vectors = Vectors::find(module, variant);
        let mut words = |memory| Words::new(module, &vectors, memory, variant, names);
        let buffers = (0..module.buffers.len()).map(Memory::Array).map(&mut words).collect();
        let tile_memory = (0..module.tile_memory.len()).map(Memory::Tile).map(words).collect();
        let mut field_names = Names::default();
        let fields = (!module.indexes_words && module.words.len() <= MAX_NAMED_WORDS)
            .then(|| module.words.iter().map(|word| field_names.fresh(&word.name)).collect());
        Self { buffers, tile_memory, vectors, quads: variant.quads, overwritten: Vec::new(), fields }
    }

    pub fn memory(&self, memory: Memory) -> &Words {
        match memory {
            Memory::Array(place) => &self.buffers[place],
            Memory::Tile(place) => &self.tile_memory[place],
        }
    }

    /// An expression that reads a launch word.
    pub fn word(&self, index: usize, scalar: Scalar) -> String {
        match &self.fields {
            Some(fields) => reinterpret(format!("launch.{}", fields[index]), storable(scalar), scalar),
            None => reinterpret(format!("launch.words[{index}]"), Scalar::U32, scalar),
        }
    }

    /// `shown` is the most words in a fault's message, if the shader has the fault buffer.
    pub fn declarations(&self, module: &Module, variant: Variant<'_>, shown: Option<usize>) -> String {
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

        let buffers = self.buffers.iter().zip(&module.buffers);
        let declare = |(words, buffer): (&Words, &Buffer)| {
            (buffer.written || variant.shared, format!("{}: array<{}>", words.name, words.unit()))
        };
        let mut bindings: Vec<_> = buffers.map(declare).collect();
        bindings.extend(shown.map(|_| (true, "faults: array<atomic<u32>>".into())));
        bindings.extend((!variant.immediates).then(|| (false, "launch: Launch".into())));
        for (binding, (written, declaration)) in bindings.into_iter().enumerate() {
            let access = if written { "read_write" } else { "read" };
            let _ = writeln!(text, "@group(0) @binding({binding}) var<storage, {access}> {declaration};");
        }
        if variant.immediates {
            text += "var<immediate> launch: Launch;\n";
        }
        if let Some(shown) = shown {
            text += "// One more than the number of the check that failed, and the words for its message.\n";
            let _ = writeln!(text, "var<private> fault: u32;\nvar<private> shown: array<u32, {}>;", shown.max(1));
        }
        if self.quads {
            text += &quads::declarations(module, self);
        }
        text
    }

    pub fn entry_point(&self, module: &Module, variant: Variant<'_>, shown: Option<usize>) -> String {
        let [x, y, z] = variant.workgroup;
        let body = if self.quads {
            quads::body(module, self, variant.whole)
        } else {
            self.one_thread(module.rank, variant.whole, shown)
        };
        format!(
            "\n@compute @workgroup_size({x}, {y}, {z})\nfn main(@builtin(global_invocation_id) id: vec3<u32>) {{\n{body}}}\n"
        )
    }

    /// The body of an entry point that runs one thread, and reports its fault.
    fn one_thread(&self, rank: usize, whole: bool, shown: Option<usize>) -> String {
        let (axes, mut text, mut inside) = (&AXES[..rank], String::new(), Vec::new());
        for axis in &axes[..rank.min(3)] {
            let name = if *axis == "z" && rank > 3 { "outer" } else { axis };
            let _ = writeln!(text, "    let {name} = launch.origin_{axis} + id.{axis};");
            inside.push(format!("({name} < launch.domain_{axis})"));
        }
        if rank > 3 {
            let mut rest = String::from("outer");
            for (word, axis) in axes[2..].iter().enumerate() {
                let side = self.word(word, Scalar::Usize);
                let _ = writeln!(text, "    let {axis} = {rest} % {side};");
                let _ = write!(rest, " / {side}");
            }
        }
        text += &guarded(whole, &inside.join(" & "), &[format!("kernel({});", axes.join(", "))]);
        text + &shown.map(|shown| report(rank, shown, "fault != 0u")).unwrap_or_default()
    }
}

/// Statements for the invocations that are `inside` the domain, as all are if the workgroups are `whole`.
pub(super) fn guarded(whole: bool, inside: &str, lines: &[String]) -> String {
    match whole {
        true => format!("    {}\n", lines.join("\n    ")),
        false => format!("    if {inside} {{\n        {}\n    }}\n", lines.join("\n        ")),
    }
}

/// The statements that record the thread's fault if `condition` holds, unless another thread has been first.
pub(super) fn report(rank: usize, shown: usize, condition: &str) -> String {
    let mut text = String::from("    let record = launch.fault_record;\n");
    let _ = writeln!(text, "    if {condition} && atomicExchange(&faults[record], 1u) == 0u {{");
    let head = ["fault - 1u"].iter().chain(&AXES[..rank]).map(ToString::to_string);
    let shown = (0..shown).map(|k| format!("shown[{k}]"));
    for (word, value) in (1..).zip(head).chain((2 + MAX_RANK..).zip(shown)) {
        let _ = writeln!(text, "        atomicStore(&faults[record + {word}u], {value});");
    }
    text + "    }\n"
}

pub(super) fn storable(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::U32 } else { scalar }
}
