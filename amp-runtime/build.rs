//! Sets `has_coroutines` on the targets where `Cargo.toml` asks for corosensei, and `has_jit` if the compiler has.

use std::env;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(has_coroutines)");
    println!("cargo::rustc-check-cfg=cfg(has_jit)");
    if env::var_os("DEP_AMP_COMPILER_HAS_JIT").is_some() {
        println!("cargo::rustc-cfg=has_jit");
    }
    // Lets any machine build and test what the other targets get.
    println!("cargo::rerun-if-env-changed=AMP_NO_COROUTINES");
    if is_supported() && env::var_os("AMP_NO_COROUTINES").is_none() {
        println!("cargo::rustc-cfg=has_coroutines");
    }
}

fn is_supported() -> bool {
    let cfg = |name: &str| env::var(format!("CARGO_CFG_{name}"));
    let is = |name, value| cfg(name).is_ok_and(|found| found == value);
    let is_unix = cfg("UNIX").is_ok();
    match cfg("TARGET_ARCH").as_deref() {
        Ok("x86" | "x86_64") => is_unix || cfg("WINDOWS").is_ok(),
        Ok("aarch64" | "riscv32" | "riscv64" | "loongarch64") => is_unix,
        Ok("arm") => is_unix && !is("TARGET_VENDOR", "apple"),
        Ok("powerpc64") => is_unix && is("TARGET_ABI", "elfv2"),
        _ => false,
    }
}
