//! Marks this crate as a library of algorithms, so that a fault in its kernels names the line that called it.

fn main() {
    println!("cargo::rustc-env=AMP_LIBRARY=amp_algorithms");
    println!("cargo::rerun-if-changed=build.rs");
}
