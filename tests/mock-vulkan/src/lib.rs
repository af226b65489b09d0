//! A stand-in for `libvulkan.so.1` that forwards to the real loader, and gives its driver the quirks of others.
//!
//! `scripts/with-driver mock:QUIRKS` puts it first in `LD_LIBRARY_PATH`, and sets `MOCK_VULKAN_QUIRKS` to a list with commas:
//!
//! | Quirk | The driver | As on |
//! |---|---|---|
//! | `discrete` | calls itself a discrete GPU, but keeps its name | |
//! | `reciprocal` | takes `a / b` as `a * (1 / b)`, and `sqrt(x)` as `x * inverseSqrt(x)`. For `f64`, the second factor has 23 bits of fraction | AMD |
//! | `split-fma` | rounds the product in an `fma` | AMD's Polaris, DX12 |
//! | `no-float-controls` | reports no control over subnormals, rounding, infinities or NaN | Metal, DX12 |
//! | `scrambled-lanes` | fills a subgroup with threads that are not consecutive | what every API allows |
//! | `drop=N` | skips the process's `N`th dispatch, from 1, and the later ones of that submission, and reports success | Metal |
//! | `drop-copies` | skips the copies and fills that follow a dropped dispatch in its submission too | AMD, after a reset |
//! | `log` | prints a line for each submission, with the size of each dispatch: `mock-vulkan: submit 64x1x1 indirect` | |
#![cfg(target_os = "linux")]

mod adapter;
mod hooks;
mod loader;
mod quirks;
mod shader;
mod work;
