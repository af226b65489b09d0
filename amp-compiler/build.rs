//! Sets `has_jit` if the feature `jit` is on, and the target is one where `Cargo.toml` asks for Cranelift.

use std::env;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(has_jit)");
    println!("cargo::rerun-if-changed=build.rs");
    let is = |name: &str, value| env::var(format!("CARGO_CFG_TARGET_{name}")).is_ok_and(|found| found == value);
    let is_supported =
        (is("ARCH", "x86_64") || is("ARCH", "aarch64")) && is("ENDIAN", "little") && is("POINTER_WIDTH", "64");
    if is_supported && env::var_os("CARGO_FEATURE_JIT").is_some() {
        println!("cargo::rustc-cfg=has_jit");
        println!("cargo::metadata=has_jit=1");
    }
}
