//! Run ordinary Rust closures on the GPU.
