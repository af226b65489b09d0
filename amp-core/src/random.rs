//! Random numbers for kernels.
//!
//! They are *counter-based*: a number is a function of a seed, a stream and a position, so threads share no state,
//! and every accelerator and the host give the same integers. They are not for cryptography.
//!
//! ```
//! use amp::prelude::*;
//! use amp::random::Rng;
//!
//! let seed = 2026;
//! let inside = amp!(|stream: u64| {
//!     let mut rng = Rng::new(seed, stream);
//!     rng.next_f32().hypot(rng.next_f32()) < 1.0
//! });
//! let pi = 4.0 * (0..40_000).amp_iter().filter(inside).count()? as f32 / 40_000.0;
//! assert!((pi - std::f32::consts::PI).abs() < 0.05);
//! # Ok::<(), amp::Error>(())
//! ```

/// The Philox4x32-10 function of Salmon, Moraes, Dror and Shaw: four random words for each counter and key.
#[restrict(cpu, amp)]
#[inline]
pub fn philox(counter: [u32; 4], key: [u32; 2]) -> [u32; 4] {
    let [mut a, mut b, mut c, mut d] = counter;
    let [mut first, mut second] = key;
    for _ in 0..10 {
        let ((high_a, low_a), (high_c, low_c)) = (wide_product(0xD251_1F53, a), wide_product(0xCD9E_8D57, c));
        (a, b, c, d) = (high_c ^ b ^ first, low_c, high_a ^ d ^ second, low_a);
        (first, second) = (first.wrapping_add(0x9E37_79B9), second.wrapping_add(0xBB67_AE85));
    }
    [a, b, c, d]
}

/// The high word and the low word.
#[restrict(cpu, amp)]
#[inline]
fn wide_product(a: u32, b: u32) -> (u32, u32) {
    let product = (a as u64).wrapping_mul(b as u64);
    ((product >> 32) as u32, product as u32)
}

/// One stream of random numbers. Making one costs nothing, so make it in the kernel, from the thread's index.
///
/// Its words are those of [`philox`], whose key is the seed and whose counter is a block's number and then the
/// stream, low words first. It is an [`Element`](crate::Element), so an array can keep it between launches.
#[restrict(amp)]
#[derive(Clone, Copy, Debug)]
pub struct Rng {
    seed: u64,
    stream: u64,
    block: u64,
    /// The first `left` of these are yet to be used.
    words: [u32; 3],
    left: u32,
}

#[restrict(cpu, amp)]
impl Rng {
    /// The start of a stream. Streams are independent if their seeds or their numbers differ.
    #[inline]
    pub fn new(seed: u64, stream: u64) -> Self {
        Self { seed, stream, block: 0, words: [0; 3], left: 0 }
    }

    /// Any `u32`, each as likely.
    #[inline]
    pub fn next_u32(&mut self) -> u32 {
        // Shifting keeps the words in a device's registers, where indexing would not.
        let [word, a, b, c] = if self.left == 0 {
            let Self { seed, stream, block, .. } = *self;
            self.block = block.wrapping_add(1);
            let counter = [block as u32, (block >> 32) as u32, stream as u32, (stream >> 32) as u32];
            philox(counter, [seed as u32, (seed >> 32) as u32])
        } else {
            [self.words[0], self.words[1], self.words[2], 0]
        };
        self.words = [a, b, c];
        self.left = self.left.wrapping_sub(1) & 3;
        word
    }

    /// Any `u64`, each as likely.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        self.next_u32() as u64 | (self.next_u32() as u64) << 32
    }

    /// A multiple of 2⁻²⁴ in `0.0..1.0`, each as likely.
    #[inline]
    pub fn next_f32(&mut self) -> f32 {
        (self.next_u32() >> 8) as f32 * (1.0 / 16_777_216.0)
    }

    /// A number in `0..end`, each exactly as likely.
    ///
    /// # Panics
    /// If `end` is 0.
    #[inline]
    pub fn below(&mut self, end: u32) -> u32 {
        assert!(end > 0, "there is no number below 0");
        loop {
            // Lemire's method: the few products with the least low words would favour some results.
            let (high, low) = wide_product(self.next_u32(), end);
            if low >= end || low >= end.wrapping_neg() % end {
                return high;
            }
        }
    }

    /// A normal variate with mean 0 and variance 1, from two words. Its last bits depend on the accelerator.
    #[inline]
    pub fn normal(&mut self) -> f32 {
        let radius = (-2.0 * (1.0 - self.next_f32()).ln()).sqrt();
        radius * (std::f32::consts::TAU * self.next_f32()).cos()
    }
}
