//! Translates WGSL for Vulkan as wgpu would, and adds what WGSL can't say: that float arithmetic is `NoContraction`.
//!
//! A driver then neither fuses nor reorders it, so the shader needs few pins.

use std::error::Error;

use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu::{Backend, Features, ShaderRuntimeChecks};

/// Subgroups came with Vulkan 1.1, and so did this version of SPIR-V.
const FEATURES: Features = Features::PASSTHROUGH_SHADERS.union(Features::SUBGROUP);
const VERSION: (u8, u8) = (1, 3);

const HEADER_WORDS: usize = 5;
const OP_DECORATE: u32 = 71;
const NO_CONTRACTION: u32 = 42;
/// `OpFAdd`, `OpFSub`, `OpFMul` and `OpFDiv`.
const ARITHMETIC: [u32; 4] = [129, 131, 133, 136];

pub(super) fn is_accepted_by(device: &wgpu::Device) -> bool {
    device.adapter_info().backend == Backend::Vulkan && device.features().contains(FEATURES)
}

/// The shader's bindings must count up from 0, as wgpu numbers them for Vulkan.
pub(super) fn without_contraction(wgsl: &str, checks: ShaderRuntimeChecks) -> Result<Vec<u32>, Box<dyn Error>> {
    let module = naga::front::wgsl::parse_str(wgsl).map_err(|error| error.emit_to_string(wgsl))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    let info = validator.validate(&module).map_err(|error| error.emit_to_string(wgsl))?;
    let policy = if checks.bounds_checks { BoundsCheckPolicy::Restrict } else { BoundsCheckPolicy::Unchecked };
    let unchanged = |resource: naga::ResourceBinding| {
        let (descriptor_set, binding) = (resource.group, resource.binding);
        (resource, spv::BindingInfo { descriptor_set, binding, binding_array_size: None, external_texture: false })
    };
    let options = spv::Options {
        lang_version: VERSION,
        flags: spv::WriterFlags::empty(),
        binding_map: module.global_variables.iter().filter_map(|(_, global)| global.binding).map(unchanged).collect(),
        bounds_check_policies: BoundsCheckPolicies { index: policy, buffer: policy, ..Default::default() },
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: checks.force_loop_bounding,
        emit_int_div_checks: checks.int_div_checks,
        ..Default::default()
    };
    let mut words = spv::write_vec(&module, &info, &options, None)?;

    let arithmetic = instructions(&words).filter(|(_, opcode)| ARITHMETIC.contains(opcode));
    // The result's id follows the opcode and the result's type.
    let marks: Vec<_> = arithmetic.flat_map(|(at, _)| [3 << 16 | OP_DECORATE, words[at + 2], NO_CONTRACTION]).collect();
    let (at, _) = instructions(&words).find(|(_, opcode)| *opcode == OP_DECORATE).ok_or("it has no decorations")?;
    words.splice(at..at, marks);
    Ok(words)
}

/// The position and the opcode of each instruction. Its first word has its length in the high half.
fn instructions(words: &[u32]) -> impl Iterator<Item = (usize, u32)> {
    let next = |at: &usize| Some(at + (words[*at] >> 16) as usize).filter(|next| *next < words.len());
    std::iter::successors(Some(HEADER_WORDS), next).map(|at| (at, words[at] & 0xffff))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_float_operation_is_marked_and_nothing_else() {
        let wgsl = "@group(0) @binding(0) var<storage, read_write> x: array<f32>;
            @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
                x[id.x * 2u + 1u] = (x[0] + x[1]) * x[2] - x[3] / x[4];
            }";
        let words = without_contraction(wgsl, ShaderRuntimeChecks::unchecked()).unwrap();
        let is_mark = |&(at, opcode): &(usize, u32)| opcode == OP_DECORATE && words[at + 2] == NO_CONTRACTION;
        let marked: Vec<_> = instructions(&words).filter(is_mark).map(|(at, _)| words[at + 1]).collect();
        let defines_marked = |&(at, _): &(usize, u32)| words[at] >> 16 == 5 && marked.contains(&words[at + 2]);
        let opcodes: Vec<_> = instructions(&words).filter(defines_marked).map(|(_, opcode)| opcode).collect();
        assert_eq!((marked.len(), opcodes), (4, vec![129, 133, 136, 131]));
    }
}
