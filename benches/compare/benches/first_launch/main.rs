//! Times the first launch of a shader toy of 200 lines, which is nearly all compiling. A process can do that only once.
//!
//! `AMP_ACCELERATOR=gpu MESA_SHADER_CACHE_DISABLE=true cargo bench -p amp-compare --bench first_launch`

mod toy;

use std::time::Instant;

use amp::prelude::*;

const SIDE: usize = 16;

fn main() -> amp::Result<()> {
    let (mut picture, time) = (Array::<[f32; 3], 2>::zeros([SIDE, SIDE])?, 1.0);
    let start = Instant::now();
    parallel_for_each(picture.extent(), amp!(|at| picture[at] = toy::pixel(at, SIDE, time)))?;
    let (pixels, elapsed) = (picture.to_vec()?, start.elapsed());

    // The hash magnifies the last bit of a sine, so only the mean is close to the host's.
    let mean = |levels: &[[f32; 3]]| levels.as_flattened().iter().sum::<f32>() / (3 * SIDE * SIDE) as f32;
    let expected = Vec::from_iter((0..SIDE * SIDE).map(|k| toy::pixel([k / SIDE, k % SIDE], SIDE, time)));
    assert!((mean(&pixels) - mean(&expected)).abs() < 0.01, "{} and {}", mean(&pixels), mean(&expected));

    println!("{}: {elapsed:.2?} for the first launch", amp::accelerator()?.name());
    #[cfg(target_os = "linux")]
    {
        // SAFETY: zeros are a valid `rusage`, and the call writes only that.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_SELF, &mut usage);
            usage
        };
        let seconds: f64 =
            [usage.ru_utime, usage.ru_stime].iter().map(|it| it.tv_sec as f64 + it.tv_usec as f64 / 1e6).sum();
        println!("the process took {seconds:.1} s of CPU time, and at most {} MB", usage.ru_maxrss / 1000);
    }
    Ok(())
}
