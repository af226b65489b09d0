//! Tests a driver as its device opens, to learn what shaders must repair or do without.
//!
//! Names and versions would not tell. One shader runs some hundred cases, and the host compares them with Rust.

mod floats;

use std::sync::Arc;

use amp_compiler::Floats;
use bytemuck::{Pod, Zeroable};
use wgpu::ShaderRuntimeChecks;

use self::floats::{Float, RESULTS, scrambled};
use super::context::{ARRAY_USAGE, Context, Driver};
use super::device::Device;
use super::shader::{self, BufferUse};
use crate::core::{Error, ErrorKind, Result, block};

const CASES: usize = 512;
/// A whole number of any device's subgroups.
const WORKGROUP_THREADS: usize = 128;

/// Lavapipe in Mesa 22.3 (Debian 12) silently ends a thread's loops after 65,535 trips in all.
const TRIPS: u32 = 70_000;

/// Past 80 levels (`LP_MAX_TGSI_NESTING`), lavapipe silently runs both sides of a branch. The entry point and the support
/// functions need a few. It is known by its name, since another driver might refuse so deep a probe.
const LAVAPIPE_NESTING: usize = 72;

/// One thread's operands, which it replaces by its results.
#[derive(Clone, Copy)]
#[repr(C)]
struct Case {
    doubles: [f64; RESULTS],
    singles: [f32; RESULTS],
    /// An integer, and then its conversions as a `u32` and as an `i32`.
    converted: [u32; 2],
    /// A number of trips, and then their hash.
    looped: u32,
    misplaced_lanes: u32,
    /// A constant that those trips count down with `max`. Under float controls an old `spirv-opt`, as in SwiftShader,
    /// takes it for unchanged.
    counted: u32,
    /// The sum of the integer over one to four trips, each of which loads it.
    loaded: u32,
}

// SAFETY: it has only numbers, with no gap.
unsafe impl Zeroable for Case {}
// SAFETY: as above.
unsafe impl Pod for Case {}

impl Case {
    fn new(number: usize) -> Self {
        fn padded<F: Float>(operands: [F; 3]) -> [F; RESULTS] {
            std::array::from_fn(|k| operands[k % 3])
        }
        Self {
            doubles: padded(floats::operands(number)),
            singles: padded(floats::operands(number)),
            converted: [scrambled(number) as u32, 0],
            looped: if number == 0 { TRIPS } else { 0 },
            ..Self::zeroed()
        }
    }
}

pub(super) fn examine(device: &Arc<Device>) -> Result<Driver> {
    // A driver that offers float controls may yet refuse them, or ignore them.
    if device.context.float_controls.is_some()
        && let Ok(driver) = run(device, true).and_then(|cases| evaluate(&device.context, &cases))
        && driver.floats.is_precise
    {
        return Ok(driver);
    }
    let driver = evaluate(&device.context, &run(device, false)?)?;
    Ok(Driver { floats: Floats { is_precise: false, ..driver.floats }, ..driver })
}

fn evaluate(context: &Context, cases: &[Case]) -> Result<Driver> {
    // A device that runs nothing can still compile kernels, as on the GPUs that Mesa can fake for offline compilation.
    // It gets the shaders that a real one would.
    let Some(first) = cases.first() else {
        let floats = Floats { is_precise: true, ..Floats::USUAL };
        let subgroup = context.info.subgroup_size.unwrap_or(0);
        return Ok(Driver { floats, subgroup, keeps_last_loads: true, max_nesting: None });
    };
    if first.looped != (1..=TRIPS).rev().fold(0, |hash: u32, trip| (hash ^ trip).wrapping_mul(16_777_619)) {
        let message = format!(
            "refusing {}: its driver, {}, silently ends loops after 65,535 trips; \
             install Mesa 25 or later, or set AMP_ACCELERATOR=cpu",
            context.health.name, context.info.driver
        );
        return Err(Error::new(ErrorKind::Unavailable, message));
    }
    let (single, keeps_singles) = floats::evaluate(cases.iter().map(|case| case.singles));
    let (double, keeps_doubles) = floats::evaluate(cases.iter().map(|case| case.doubles));
    let is_precise = first.counted == 0 && keeps_singles && (keeps_doubles || !context.info.has_f64);
    let converts = cases.iter().enumerate().all(|(number, case)| {
        let word = scrambled(number) as u32;
        case.converted == [word as f32, word as i32 as f32].map(f32::to_bits)
    });
    let subgroup = context.info.subgroup_size.filter(|_| cases.iter().all(|case| case.misplaced_lanes == 0));
    let sum = |number: usize| (scrambled(number) as u32).wrapping_mul(number as u32 % 4 + 1);
    let keeps_last_loads = cases.iter().enumerate().all(|(number, case)| case.loaded == sum(number));
    let floats = Floats { is_precise, converts, single, double };
    let max_nesting = context.info.driver.starts_with("llvmpipe").then_some(LAVAPIPE_NESTING);
    Ok(Driver { floats, subgroup: subgroup.unwrap_or(0), keeps_last_loads, max_nesting })
}

fn run(device: &Arc<Device>, is_precise: bool) -> Result<Vec<Case>> {
    let context = &device.context;
    let cases = Vec::from_iter((0..CASES).map(Case::new));
    let given: &[u8] = bytemuck::cast_slice(&cases);
    // A bound on loops would hide `keeps_last_loads`.
    let checks = ShaderRuntimeChecks { force_loop_bounding: false, ..ShaderRuntimeChecks::checked() };
    // SAFETY: its loops end. It has wgpu's other checks, one binding, and only the features that the device has.
    let module = unsafe { shader::create(context, "probe", &text(context), checks, is_precise) };
    let shader = module.and_then(|module| shader::pipeline(context, "probe", &module, &[BufferUse::WRITE], 0));
    let shader = shader.map_err(|error| shader::refused(context, error))?;
    let buffer = context.create_buffer(given.len() as u64, ARRAY_USAGE)?;
    let group = shader.group(context, [&buffer])?;
    device.locked(|context, state| {
        state.batch.write(context, &buffer, 0, given)?;
        shader.dispatch(state.batch.pass(context), &group, &[], [(CASES / WORKGROUP_THREADS) as u32, 1]);
        Ok(())
    })?;
    let mut words = Vec::new();
    block(device.read(&buffer, 0..given.len() / 4, None, |chunk| words.extend_from_slice(chunk)))?;
    Ok(words
        .chunks(size_of::<Case>() / 4)
        .map(|case| bytemuck::pod_read_unaligned(bytemuck::cast_slice(case)))
        .collect())
}

fn text(context: &Context) -> String {
    let (head, double, doubles) = match context.info.has_f64 {
        true => {
            (format!("enable wgpu_f64; {}", floats::function::<f64>("on_doubles")), "f64", "on_doubles(given.doubles)")
        }
        false => (String::new(), "vec2<u32>", "given.doubles"),
    };
    let (lane, count_misplaced) = match context.info.subgroup_size {
        Some(width) => (
            "@builtin(subgroup_invocation_id) lane: u32",
            format!(
                "for (var k = 0u; k < {width}u; k++) {{
                    misplaced += u32(subgroupShuffle(id.x, lane / {width}u * {width}u + k) != id.x / {width}u * {width}u + k);
                }}"
            ),
        ),
        None => Default::default(),
    };
    let on_singles = floats::function::<f32>("on_singles");
    format!(
        "{head}
        struct Case {{
            doubles: array<{double}, {RESULTS}>, singles: array<f32, {RESULTS}>,
            converted: array<u32, 2>, looped: u32, misplaced_lanes: u32, counted: u32, loaded: u32,
        }}
        @group(0) @binding(0) var<storage, read_write> cases: array<Case>;
        {on_singles}

        @compute @workgroup_size({WORKGROUP_THREADS})
        fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) id: vec3<u32>, {lane}) {{
            var misplaced = 0u;
            {count_misplaced}
            let at = group.x * {WORKGROUP_THREADS}u + id.x;
            let given = cases[at];
            // The trip count is data and the result has no closed form, so the driver must really loop.
            var hash = 0u;
            var counted = 9u;
            for (var trip = given.looped; trip > 0u; trip--) {{
                hash = (hash ^ trip) * 16777619u;
                counted = max(counted, 1u) - 1u;
            }}
            var loaded = 0u;
            for (var trip = 0u; ; trip++) {{
                loaded += cases[at].converted[trip / 4u];
                if trip == at % 4u {{ break; }}
            }}
            let word = given.converted[0];
            let converted = array(bitcast<u32>(f32(word)), bitcast<u32>(f32(bitcast<i32>(word))));
            cases[at] = Case({doubles}, on_singles(given.singles), converted, hash, misplaced, counted, loaded);
        }}"
    )
}
