//! What the runtime sees of a shader: its bindings, its launch data and its entry point.

use std::fmt::Write;

use amp_syntax::{Scalar, Type};

use super::names::Names;
use super::{quads, reinterpret, scalar_name};
use crate::{FaultRecord, Program, Variant};

pub(super) const AXES: [&str; 3] = ["x", "y", "z"];
/// More launch words than this are one array, not a field each.
const MAX_NAMED_WORDS: usize = 64;

pub(super) struct Interface {
    /// Each buffer's name, and the type of its words.
    pub buffers: Vec<(String, Scalar)>,
    /// Whether the kernel works on copies of its own elements, which the entry point loads as vectors.
    pub quads: bool,
    /// Each launch word's field, unless they are one array.
    fields: Option<Vec<String>>,
}

impl Interface {
    pub fn new(program: &Program, quads: bool, names: &mut Names) -> Self {
        let buffers =
            program.buffers.iter().map(|buffer| (names.fresh(&buffer.name), word_type(buffer.element))).collect();
        let mut field_names = Names::default();
        let fields = (!program.indexes_words && program.words.len() <= MAX_NAMED_WORDS)
            .then(|| program.words.iter().map(|word| field_names.fresh(&word.name)).collect());
        Self { buffers, quads, fields }
    }

    /// An expression that reads a launch word.
    pub fn word(&self, index: usize, scalar: Scalar) -> String {
        match &self.fields {
            Some(fields) => reinterpret(format!("launch.{}", fields[index]), storable(scalar), scalar),
            None => reinterpret(format!("launch.words[{index}]"), Scalar::U32, scalar),
        }
    }

    pub fn declarations(&self, program: &Program, variant: Variant<'_>, can_fault: bool) -> String {
        let mut text = String::from(
            "struct Launch {\n    domain_x: u32, domain_y: u32, domain_z: u32,\n    \
             origin_x: u32, origin_y: u32, origin_z: u32,\n    fault_record: u32,\n    zero: u32,\n",
        );
        match &self.fields {
            Some(fields) => fields.iter().zip(&program.words).for_each(|(field, word)| {
                let _ = writeln!(text, "    {field}: {},", scalar_name(storable(word.scalar)));
            }),
            None => drop(writeln!(text, "    words: array<u32, {}>,", program.words.len().max(1))),
        }
        text += "}\n\n";

        let buffers = self.buffers.iter().zip(&program.buffers);
        let unit = |word| if self.quads { format!("vec4<{}>", scalar_name(word)) } else { scalar_name(word).into() };
        let mut bindings: Vec<_> =
            buffers.map(|((name, word), buffer)| (buffer.written, format!("{name}: array<{}>", unit(*word)))).collect();
        bindings.extend(can_fault.then(|| (true, "faults: array<atomic<u32>>".into())));
        bindings.extend((!variant.immediates).then(|| (false, "launch: Launch".into())));
        for (binding, (written, declaration)) in bindings.into_iter().enumerate() {
            let access = if written { "read_write" } else { "read" };
            let _ = writeln!(text, "@group(0) @binding({binding}) var<storage, {access}> {declaration};");
        }
        if variant.immediates {
            text += "var<immediate> launch: Launch;\n";
        }
        if can_fault {
            text += "// One more than the number of the check that failed, and its operands.\nvar<private> fault: vec3<u32>;\n";
        }
        if self.quads {
            text += &quads::declarations(program, self);
        }
        text
    }

    pub fn entry_point(&self, program: &Program, [x, y, z]: [u32; 3], can_fault: bool) -> String {
        let body = if self.quads { quads::body(program, self) } else { one_thread(program.rank, can_fault) };
        format!(
            "\n@compute @workgroup_size({x}, {y}, {z})\nfn main(@builtin(global_invocation_id) id: vec3<u32>) {{\n{body}}}\n"
        )
    }
}

/// The body of an entry point that runs one thread, and reports its fault.
fn one_thread(rank: usize, can_fault: bool) -> String {
    let (axes, mut text) = (&AXES[..rank], String::new());
    for axis in axes {
        let _ = writeln!(text, "    let {axis} = launch.origin_{axis} + id.{axis};");
    }
    let inside: Vec<_> = axes.iter().map(|axis| format!("({axis} < launch.domain_{axis})")).collect();
    let _ = writeln!(text, "    if {} {{\n        kernel({});\n    }}", inside.join(" & "), axes.join(", "));
    if can_fault {
        let _ = writeln!(text, "    let record = launch.fault_record * {}u;", FaultRecord::WORDS);
        text += "    if fault.x != 0u && atomicExchange(&faults[record], 1u) == 0u {\n";
        let thread = (0..3).map(|axis| axes.get(axis).unwrap_or(&"0u"));
        for (word, value) in [&"fault.x - 1u"].into_iter().chain(thread).chain(&["fault.y", "fault.z"]).enumerate() {
            let _ = writeln!(text, "        atomicStore(&faults[record + {}u], {value});", word + 1);
        }
        text += "    }\n";
    }
    text
}

fn storable(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::U32 } else { scalar }
}

/// The one type of all an element's scalars, or else `u32`.
fn word_type(element: &Type) -> Scalar {
    let mut common = None;
    element.for_each_scalar(0, &mut |_, scalar| {
        common = Some(if common.is_none_or(|common| common == scalar) { storable(scalar) } else { Scalar::U32 });
    });
    common.unwrap_or(Scalar::U32)
}
