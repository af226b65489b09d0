//! The benchmarks' kernels in CubeCL. `amp-compare --cubecl` starts this program, feeds it and checks its results.
//!
//! It first prints CubeCL's version and the adapter, a line each. Then it answers requests on its standard input:
//!
//! | Request | Reply |
//! |---|---|
//! | `load NAME SIZE LENGTH..`, then the words of the parameters, each input and the output | the variants' labels, between tabs |
//! | `run VARIANT TIMES` | the nanoseconds from the first launch to the end of the wait |
//! | `read VARIANT` | the words of the output |
//!
//! The kernels are the hand-written WGSL's algorithms. They are launched unchecked, which is CubeCL's fastest mode.

mod collective;
mod histogram;
mod matmul;
mod problem;
mod reduce;
mod scan;
mod untiled;

use std::error::Error;
use std::io::{BufRead, Read, Write};
use std::time::Instant;

use cubecl::future::block_on;
use cubecl::wgpu::{AutoGraphicsApi, WgpuDevice, try_init_setup, wgpu};

use crate::problem::{Problem, Variant};

/// `Cargo.toml` asks for exactly this.
const VERSION: &str = "0.11.3";

fn variants(name: &str, problem: &Problem) -> Result<Vec<Variant>, Box<dyn Error>> {
    let make = match name {
        "saxpy" => untiled::saxpy,
        "stencil" => untiled::stencil,
        "mandelbrot" => untiled::mandelbrot,
        "nbody" => untiled::nbody,
        "blur" => untiled::blur,
        "spmv" => untiled::spmv,
        "launches" => untiled::launches,
        "matmul" => matmul::variants,
        "reduce" => reduce::variants,
        "scan" => scan::variants,
        "histogram" => histogram::variants,
        _ => return Err(format!("there is no CubeCL kernel for {name}").into()),
    };
    Ok(make(problem))
}

fn main() -> Result<(), Box<dyn Error>> {
    // CubeCL also probes OpenGL, which loads the system's libxcb. A newer Vulkan driver must load its own first.
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    let _vulkan = wgpu::Instance::new(wgpu::InstanceDescriptor { backends: wgpu::Backends::VULKAN, ..descriptor });
    let device = WgpuDevice::default();
    let info = try_init_setup::<AutoGraphicsApi>(&device, Default::default())?.adapter.get_info();
    let client = cubecl::Device::Wgpu(device).client();
    let (mut requests, mut replies) = (std::io::stdin().lock(), std::io::stdout().lock());
    writeln!(replies, "{VERSION}\n{} ({})", info.name, info.backend)?;

    let mut loaded: Vec<Variant> = Vec::new();
    loop {
        replies.flush()?;
        let mut line = String::new();
        if requests.read_line(&mut line)? == 0 {
            return Ok(());
        }
        let variant =
            |index: &str| index.parse().ok().and_then(|index: usize| loaded.get(index)).ok_or("no such variant");
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["load", name, size, params, ref inputs @ .., output] => {
                loaded.clear();
                client.memory_cleanup()?;
                let mut words = |length: &str| -> Result<Vec<u32>, Box<dyn Error>> {
                    let mut words = vec![0; length.parse()?];
                    requests.read_exact(bytemuck::cast_slice_mut(&mut words))?;
                    Ok(words)
                };
                let problem = Problem {
                    client: client.clone(),
                    size: size.parse()?,
                    params: words(params)?,
                    inputs: inputs
                        .iter()
                        .map(|length| Ok(problem::upload(&client, &words(length)?)))
                        .collect::<Result<_, Box<dyn Error>>>()?,
                    output: words(output)?,
                };
                loaded = variants(name, &problem)?;
                writeln!(replies, "{}", loaded.iter().map(|it| it.label.as_str()).collect::<Vec<_>>().join("\t"))?;
                block_on(client.sync())?;
            }
            ["run", index, times] => {
                let (variant, times) = (variant(index)?, times.parse::<usize>()?);
                let start = Instant::now();
                (0..times).for_each(|_| variant.launch());
                block_on(client.sync())?;
                writeln!(replies, "{}", start.elapsed().as_nanos())?;
            }
            ["read", index] => {
                let output = &variant(index)?.output;
                replies.write_all(&client.read_one(output.handle.clone())?[..4 * output.words])?;
            }
            _ => return Err(format!("can't understand the request {line:?}").into()),
        }
    }
}
