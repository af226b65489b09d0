//! The WGSL of typical kernels. `INSTA_UPDATE=always cargo test --test system wgsl` records it anew.
//!
//! A debug build must give the same text as a release build, so no integer arithmetic here can overflow.

use std::fs;

use amp::prelude::*;
use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use crate::environment::empty_folder;
use crate::harness::{ACCELERATORS, on_each};
use crate::process::{expect_pass, rerun};

/// The most `threadgroup` parameters of a Metal kernel. naga writes one for each workgroup variable.
const METAL_WORKGROUP_VARIABLES: usize = 31;

pub fn validate(text: &str) -> (naga::Module, ModuleInfo) {
    // naga has subgroups, but refuses the directive that WebGPU demands.
    let text = &text.replace("enable subgroups;", "");
    let module = naga::front::wgsl::parse_str(text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(text)));
    let optional = Capabilities::SHADER_INT64 | Capabilities::SUBGROUP | Capabilities::SHADER_FLOAT32_ATOMIC;
    let info = Validator::new(ValidationFlags::all(), Capabilities::IMMEDIATES | optional).validate(&module);
    (module, info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(text))))
}

/// Does what wgpu does with a shader on Metal and on DX12, short of calling their compilers.
fn translate(text: &str) {
    let (module, info) = validate(text);
    let options = msl::Options { lang_version: (3, 0), zero_initialize_workgroup_memory: false, ..Default::default() };
    let (_, metal) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    assert!(matches!(metal.entry_point_names[..], [Ok(_)]), "{:?}", metal.entry_point_names);
    assert!(text.matches("var<workgroup>").count() <= METAL_WORKGROUP_VARIABLES, "{text}");

    // DX12 never offers these, so it never gets such a shader.
    if text.contains("atomic<f32>") {
        return;
    }
    let needs_dxc = text.contains("subgroupShuffle") || text.contains("Long = u64");
    let options = hlsl::Options {
        shader_model: if needs_dxc { hlsl::ShaderModel::V6_0 } else { hlsl::ShaderModel::V5_1 },
        immediates_target: Some(Default::default()),
        zero_initialize_workgroup_memory: false,
        ..Default::default()
    };
    let dx12 = hlsl::Writer::new(String::new(), &options, &Default::default()).write(&module, &info, None).unwrap();
    assert!(matches!(dx12.entry_point_names[..], [Ok(_)]), "{:?}", dx12.entry_point_names);
}

fn check<D: amp::Domain>(name: &str, domain: D, kernel: impl amp::Kernel<D::Index>) -> amp::Result<()> {
    // Comments hold paths, which Windows writes with backslashes.
    let text = amp::support::wgsl(domain, kernel)?.replace('\\', "/");
    translate(&text);
    insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!(name, text);
    });
    Ok(())
}

fn zeros<T: amp::Element, const N: usize>(extent: [usize; N]) -> amp::Result<Array<T, N>> {
    Accelerator::cpu().install(|| Array::zeros(extent))
}

#[test]
fn saxpy() -> amp::Result<()> {
    let (a, x, mut y) = (2.0, zeros::<f32, 1>([1024])?, zeros::<f32, 1>([1024])?);
    check("saxpy", y.extent(), amp!(|i| y[i] += a * x[i]))
}

#[test]
fn matmul() -> amp::Result<()> {
    let (a, b, mut c) = (zeros::<f32, 2>([64, 32])?, zeros::<f32, 2>([32, 64])?, zeros::<f32, 2>([64, 64])?);
    let kernel = amp!(|[row, column]| {
        let mut sum = 0.0;
        for k in 0..a.extent()[1] {
            sum += a[[row, k]] * b[[k, column]];
        }
        c[[row, column]] = sum;
    });
    check("matmul", [64, 64], kernel)
}

#[restrict(amp)]
#[derive(Clone, Copy)]
struct Particle {
    alive: bool,
    height: f32,
    speed: f32,
}

#[restrict(amp)]
impl Particle {
    fn advance(&mut self, step: f32, force: impl Fn(f32) -> f32) {
        self.speed += force(self.height) * step;
        self.height += self.speed * step;
        self.alive = self.height >= 0.0;
    }
}

#[test]
fn structs_methods_and_closures() -> amp::Result<()> {
    let (step, stiffness, mut particles) = (0.01, 3.0, zeros::<Particle, 1>([1024])?);
    let kernel = amp!(|i: usize| {
        if particles[i].alive {
            particles[i].advance(step, |height| -stiffness * height);
        }
    });
    check("particles", 1024, kernel)
}

#[test]
fn checks_that_depend_on_data() -> amp::Result<()> {
    let (sources, totals, mut means) = (zeros::<usize, 1>([1024])?, zeros::<(u32, u32), 1>([16])?, zeros([1024])?);
    let kernel = amp!(|i: usize| {
        let (sum, count) = totals[sources[i]];
        means[i] = sum / count;
    });
    check("gather", 1024, kernel)
}

fn collectives_and_atomics() -> amp::Result<()> {
    let (mut out, mut counts, mut sums) = (Array::zeros(64)?, Array::<u32>::zeros(2)?, Array::<f32>::zeros(1)?);
    let (count, sum) = (counts.atomic(), sums.atomic());
    let kernel = amp!(|t: TiledIndex<Tile1<64>>| {
        let (hits, heat) = (t.tile_static::<[Atomic<u32>; 1]>(), t.tile_static::<[Atomic<f32>; 1]>());
        hits[0].fetch_add(1);
        heat[0].fetch_add(0.5);
        t.barrier();
        count[0].fetch_max(hits[0].load());
        let _ = count[1].fetch_update(|old| Some(old.wrapping_add(2)));
        sum[0].fetch_add(heat[0].load());
        let (own, lanes) = (t.local as u32, t.subgroup::<4>());
        out[t] = [t.reduce(own, u32::max), t.inclusive_scan(1, u32::wrapping_add), lanes.shuffle(own, 3)];
    });
    parallel_for_each(Extent::from(64).tile::<64>(), kernel)?;
    assert_eq!(out.to_vec()?, Vec::from_iter((0..64).map(|k| [63, k + 1, k | 3])));
    assert_eq!((counts.to_vec()?, sums.to_vec()?), (vec![64, 128], vec![2048.0]));
    Ok(())
}

#[restrict(cpu, amp)]
fn pass_on(t: TiledIndex<Tile1<8>>, value: u32) -> u32 {
    t.broadcast(value, (t.local + 1) % 8)
}

/// Each call of `pass_on` declares tile memory of its own.
#[restrict(cpu, amp)]
fn pass_on_six(t: TiledIndex<Tile1<8>>, value: u32) -> u32 {
    pass_on(t, pass_on(t, pass_on(t, pass_on(t, pass_on(t, pass_on(t, value))))))
}

fn a_fault_before_many_barriers() -> amp::Result<()> {
    let run = |divisors: [u32; 8]| {
        let mut x = Array::from_slice(&divisors)?;
        let kernel = amp!(|t: TiledIndex<Tile1<8>>| {
            let halfway = pass_on_six(t, pass_on_six(t, pass_on_six(t, 840 / x[t])));
            let mut value = pass_on_six(t, pass_on_six(t, pass_on_six(t, halfway)));
            while t.reduce(value, u32::max) > 500 {
                value /= 2;
            }
            x[t] = value;
        });
        parallel_for_each(Extent::from(8).tile::<8>(), kernel)?;
        x.to_vec()
    };
    assert_eq!(run([1, 2, 3, 4, 5, 6, 7, 8])?, [84, 70, 60, 52, 420, 210, 140, 105]);
    let fault = run([1, 2, 3, 0, 5, 6, 7, 8]).unwrap_err().to_string();
    assert!(fault.contains("attempt to divide by zero"), "{fault}");
    Ok(())
}

#[restrict(cpu, amp)]
fn mix(x: i64) -> i64 {
    (x.wrapping_mul(0x1234_5678_9abc) >> 7) / (x | 1) + i64::from(x.leading_zeros()) + (x as f32) as i64
}

fn long_integers() -> amp::Result<()> {
    let inputs = [3, -5 << 33, 1 << 40];
    let mut x = Array::from_slice(&inputs)?;
    parallel_for_each(3, amp!(|i| x[i] = mix(x[i])))?;
    assert_eq!(x.to_vec()?, inputs.map(mix));
    Ok(())
}

fn repaired_floats() -> amp::Result<()> {
    let x = Array::from_slice(&[9.0f32, 41.0, 41.0])?;
    assert!(amp::eval(amp!(|| x[1] / x[2] + x[0].sqrt() >= 4.0))?);
    Ok(())
}

#[test]
#[ignore = "the next test runs this in a process of its own"]
fn child() {
    for kernels in [collectives_and_atomics, a_fault_before_many_barriers, long_integers, repaired_floats] {
        on_each(kernels);
    }
}

/// The shaders that one of this module's tests makes.
fn dumped_by(test: &str) -> Vec<String> {
    let folder = empty_folder(test);
    expect_pass(rerun(&format!("wgsl::{test}")).env("AMP_DUMP", &folder));
    fs::read_dir(&folder).unwrap().map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()).collect()
}

/// Each accelerator dumps another variant: the CPU a usual GPU's, and wgpu's defaults one that FXC could get.
#[test]
fn tiles_atomics_and_numbers_translate_for_metal_and_dx12() {
    let texts = dumped_by("child");
    texts.iter().for_each(|text| translate(text));

    let usual = ["subgroupShuffle", "atomicCompareExchange", "workgroupUniformLoad", "more: More", "Long = u64"];
    let repairs = ["fused_divide", "exact_sqrt", "is_number"];
    for part in usual.into_iter().chain(repairs).chain((!ACCELERATORS[0].info().is_cpu).then_some("Long = vec2<u32>")) {
        assert!(texts.iter().any(|text| text.contains(part)), "no shader has `{part}`");
    }
}

#[test]
#[ignore = "the next test runs this in a process of its own"]
fn sum_of_products() {
    on_each(|| {
        let x = Array::from_slice(&[1.0f32, 2.0, 3.0])?;
        assert_eq!(amp::eval(amp!(|| x.iter().fold(0.0, |sum, x| sum + x * x)))?, 14.0);
        Ok(())
    });
}

#[test]
fn a_sum_of_products_has_no_pins_on_vulkan() {
    let is_precise = |on: &Accelerator| on.name().contains("(Vulkan)") && on.info().subgroup_size.is_some();
    let texts = dumped_by("sum_of_products");
    assert_eq!(texts.iter().any(|text| text.contains("NoContraction")), ACCELERATORS.iter().any(is_precise));
    for text in texts {
        assert_eq!(text.contains("pin("), !text.contains("NoContraction"), "{text}");
    }
}

#[test]
#[ignore = "the next test runs this in a process of its own"]
fn large_sums_and_scans() {
    on_each(|| {
        let (x, add) = (Array::<f32>::zeros(1 << 18)?, amp!(|a: f32, b: f32| a + b));
        assert_eq!([x.amp_iter().sum()?, x.amp_iter().reduce(0.0, add)?], [0.0; 2]);
        x.amp_iter().inclusive_scan_into(0.0, add, &mut Array::zeros(x.len())?)
    });
}

#[test]
fn sums_and_scans_load_vectors() {
    if ACCELERATORS[0].info().is_cpu {
        return;
    }
    let texts = dumped_by("large_sums_and_scans");
    for (file, least) in [("chunks.rs", 2), ("tiled.rs", 1)] {
        let is_wide = |text: &&String| text.contains(file) && text.contains("read> view_1: array<vec4<f32>>");
        assert!(texts.iter().filter(is_wide).count() >= least, "{file}: {texts:#?}");
    }
}

/// WebGPU would refuse this shader, since no memory is left in which to show that the threads agree.
#[test]
fn a_barrier_may_depend_on_tile_memory_that_is_full() {
    on_each(|| {
        let mut x = Array::from_slice(&[1u32, 2, 3, 4])?;
        let kernel = amp!(|t: TiledIndex<Tile1<2>>| {
            let mut all = t.tile_static::<[u32; 4096]>();
            all[t.local] = x[t];
            t.barrier();
            if all[0] == 1 {
                t.barrier();
                x[t] = all[1];
            }
        });
        parallel_for_each(Extent::from(4).tile::<2>(), kernel)?;
        assert_eq!(x.to_vec()?, [2, 2, 3, 4]);
        Ok(())
    });
}

#[test]
fn the_shaders_of_the_runtime_translate_for_metal_and_dx12() {
    translate(include_str!("../../amp-runtime/src/wgpu/memory/strided_copy.wgsl"));
    translate(include_str!("../../amp-runtime/src/wgpu/launch/indirect.wgsl"));
    translate(include_str!("../../amp-runtime/src/wgpu/pass_counter.wgsl"));
}
