//! The data that `amp-compare` sends, and ways to launch kernels on it.

use cubecl::prelude::*;
use cubecl::server::Handle;

pub type Vec4<T> = Vector<T, Const<4>>;

pub struct Problem {
    pub client: Client,
    pub size: usize,
    /// The size, then the workload's own scalars.
    pub params: Vec<u32>,
    pub inputs: Vec<Buffer>,
    /// What the output starts as.
    pub output: Vec<u32>,
}

impl Problem {
    /// `launch` gets the inputs, then an output of the variant's own.
    pub fn variant(&self, label: String, launch: impl Fn(&Client, &[Buffer], &Buffer) + 'static) -> Variant {
        let output = upload(&self.client, &self.output);
        let (client, inputs, out) = (self.client.clone(), self.inputs.clone(), output.clone());
        Variant { label, output, launch: Box::new(move || launch(&client, &inputs, &out)) }
    }

    pub fn scratch(&self, words: usize) -> Buffer {
        upload(&self.client, &vec![0; words])
    }

    pub fn float(&self, param: usize) -> f32 {
        f32::from_bits(self.params[param])
    }
}

pub struct Variant {
    pub label: String,
    pub output: Buffer,
    launch: Box<dyn Fn()>,
}

impl Variant {
    pub fn launch(&self) {
        (self.launch)()
    }
}

#[derive(Clone)]
pub struct Buffer {
    pub handle: Handle,
    pub words: usize,
}

impl Buffer {
    pub fn arg(&self) -> BufferArg {
        // SAFETY: `upload` made the buffer with this many words.
        unsafe { BufferArg::from_raw_parts(self.handle.clone(), self.words) }
    }
}

pub fn upload(client: &Client, words: &[u32]) -> Buffer {
    Buffer { handle: client.create_from_slice(bytemuck::cast_slice(words)), words: words.len() }
}

/// At least `threads`, which `ABSOLUTE_POS` tells apart. An axis holds only 65,535 cubes, so more go in rows.
pub fn line(threads: usize, group: usize) -> (CubeCount, CubeDim) {
    const ROW: usize = 1 << 15;
    let cubes = threads.div_ceil(group);
    (CubeCount::Static(cubes.min(ROW) as u32, cubes.div_ceil(ROW) as u32, 1), CubeDim::new_1d(group as u32))
}

/// At least `side` by `side` threads.
pub fn square(side: usize, [x, y]: [u32; 2]) -> (CubeCount, CubeDim) {
    (CubeCount::Static((side as u32).div_ceil(x), (side as u32).div_ceil(y), 1), CubeDim::new_2d(x, y))
}

/// Launches a kernel, unchecked, over a shape from [`line`] or [`square`].
macro_rules! launch {
    ($kernel:ident, $client:expr, $shape:expr, $($argument:expr),+ $(,)?) => {{
        let (count, dim) = $shape;
        // SAFETY: each kernel keeps within the buffers of its own problem, which `amp-compare` makes, and its loops end.
        unsafe { $kernel::launch_unchecked($client, count, dim, $($argument),+) }
    }};
}
pub(crate) use launch;
