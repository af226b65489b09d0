//! The WGSL of typical kernels. `INSTA_UPDATE=always cargo test --test system wgsl` records it anew.
//!
//! A debug build must give the same text as a release build, so no integer arithmetic here can overflow.

use amp::prelude::*;
use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

pub fn validate(text: &str) -> (naga::Module, ModuleInfo) {
    let module = naga::front::wgsl::parse_str(text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(text)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::IMMEDIATES).validate(&module);
    (module, info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(text))))
}

/// Does what wgpu does with a shader on Metal and on DX12.
fn translate(module: &naga::Module, info: &ModuleInfo) {
    let options = msl::Options { lang_version: (2, 0), ..Default::default() };
    let (_, metal) = msl::write_string(module, info, &options, &Default::default()).unwrap();
    assert!(matches!(metal.entry_point_names[..], [Ok(_)]), "{:?}", metal.entry_point_names);

    let options = hlsl::Options { immediates_target: Some(Default::default()), ..Default::default() };
    let dx12 = hlsl::Writer::new(String::new(), &options, &Default::default()).write(module, info, None).unwrap();
    assert!(matches!(dx12.entry_point_names[..], [Ok(_)]), "{:?}", dx12.entry_point_names);
}

fn check<D: amp::Domain>(name: &str, domain: D, kernel: impl amp::Kernel<D::Index>) -> amp::Result<()> {
    // Comments hold paths, which Windows writes with backslashes.
    let text = amp::__private::wgsl(domain, kernel)?.replace('\\', "/");
    let (module, info) = validate(&text);
    translate(&module, &info);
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
