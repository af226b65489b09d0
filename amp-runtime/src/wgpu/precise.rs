//! Translates WGSL for Vulkan as wgpu would, and adds what WGSL can't say: that float arithmetic is `NoContraction`,
//! and keeps NaNs, infinities, signed zeros and, where the driver can, subnormals.

use std::collections::BTreeSet;
use std::error::Error;

use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use spirv::{Capability, Decoration, ExecutionMode, GlslStd450Op, Op};
use wgpu::{Features, ShaderRuntimeChecks};

use super::float_controls::{self, Control};
use crate::core::Result;

/// The first with float controls built in. Vulkan 1.2 takes it.
const VERSION: (u8, u8) = (1, 4);

const HEADER_WORDS: usize = 5;
const ARITHMETIC: [Op; 4] = [Op::FAdd, Op::FSub, Op::FMul, Op::FDiv];

/// The float controls for the device, if it takes such shaders.
pub(super) fn controls_for(device: &wgpu::Device) -> Option<Vec<Control>> {
    float_controls::offered_by(device).filter(|_| device.features().contains(Features::PASSTHROUGH_SHADERS))
}

/// For tests: the SPIR-V that the device gets for a precise shader with no checks of wgpu's.
pub fn precise_for(device: &wgpu::Device, wgsl: &str) -> Result<Vec<u32>, Box<dyn Error>> {
    precise(wgsl, ShaderRuntimeChecks::unchecked(), &controls_for(device).ok_or("it has no float controls")?)
}

/// The shader's bindings must count up from 0, as wgpu numbers them for Vulkan.
pub(super) fn precise(
    wgsl: &str,
    checks: ShaderRuntimeChecks,
    controls: &[Control],
) -> Result<Vec<u32>, Box<dyn Error>> {
    let module = naga::front::wgsl::parse_str(wgsl).map_err(|error| error.emit_to_string(wgsl))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    let info = validator.validate(&module).map_err(|error| error.emit_to_string(wgsl))?;
    let policy = if checks.bounds_checks { BoundsCheckPolicy::Restrict } else { BoundsCheckPolicy::Unchecked };
    let unchanged = |resource: naga::ResourceBinding| {
        let naga::ResourceBinding { group: descriptor_set, binding } = resource;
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

    // GLSL's are the only extended instructions that naga imports.
    let is_fma = |at: usize, op| op == Op::ExtInst && words[at + 4] == GlslStd450Op::Fma as u32;
    let is_arithmetic = |&(at, op): &(usize, Op)| ARITHMETIC.contains(&op) || is_fma(at, op);
    // The result's id follows the opcode and the result's type.
    let mark = |(at, _): (usize, Op)| instruction(Op::Decorate, &[words[at + 2], Decoration::NoContraction as u32]);
    let marks: Vec<_> = instructions(&words).filter(is_arithmetic).flat_map(mark).collect();
    let first = |wanted| instructions(&words).find(|(_, op)| *op == wanted).ok_or("it lacks a section");
    let (decorations, _) = first(Op::Decorate)?;
    let (modes, _) = first(Op::ExecutionMode)?;
    let entry_point = words[modes + 1];
    let capabilities = BTreeSet::from_iter(controls.iter().map(|&(mode, _)| match mode {
        ExecutionMode::DenormPreserve => Capability::DenormPreserve as u32,
        ExecutionMode::RoundingModeRTE => Capability::RoundingModeRTE as u32,
        _ => Capability::SignedZeroInfNanPreserve as u32,
    }));

    // From the end, so that the earlier positions hold.
    words.splice(decorations..decorations, marks);
    let declare = |&(mode, width): &Control| instruction(Op::ExecutionMode, &[entry_point, mode as u32, width]);
    words.splice(modes..modes, controls.iter().flat_map(declare));
    words
        .splice(HEADER_WORDS..HEADER_WORDS, capabilities.into_iter().flat_map(|it| instruction(Op::Capability, &[it])));
    Ok(words)
}

fn instruction(op: Op, operands: &[u32]) -> Vec<u32> {
    [&[(operands.len() as u32 + 1) << 16 | op as u32], operands].concat()
}

/// The position and the opcode of each instruction. Its first word has its length in the high half.
fn instructions(words: &[u32]) -> impl Iterator<Item = (usize, Op)> {
    let next = |at: &usize| Some(at + (words[*at] >> 16) as usize).filter(|next| *next < words.len());
    std::iter::successors(Some(HEADER_WORDS), next).filter_map(|at| Some((at, Op::from_u32(words[at] & 0xffff)?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_float_operation_is_marked_and_nothing_else() {
        let wgsl = "@group(0) @binding(0) var<storage, read_write> x: array<f32>;
            @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
                x[id.x * 2u + 1u] = (x[0] + x[1]) * x[2] - sqrt(x[3]) / fma(x[4], x[5], x[6]);
            }";
        let words = precise(wgsl, ShaderRuntimeChecks::unchecked(), &[]).unwrap();
        let is_mark =
            |&(at, opcode): &(usize, Op)| opcode == Op::Decorate && words[at + 2] == Decoration::NoContraction as u32;
        let marked: Vec<_> = instructions(&words).filter(is_mark).map(|(at, _)| words[at + 1]).collect();
        let defines_marked = |&(at, _): &(usize, Op)| words[at] >> 16 >= 5 && marked.contains(&words[at + 2]);
        let opcodes: Vec<_> = instructions(&words).filter(defines_marked).map(|(_, opcode)| opcode).collect();
        assert_eq!((marked.len(), opcodes), (5, vec![Op::FAdd, Op::FMul, Op::ExtInst, Op::FDiv, Op::FSub]));
    }
}
