//! The functions on floats that the host takes from std, and from the crate `libm` for kernels that call that.

use amp_syntax::Scalar;

/// In a result, `F` is the type of the operands.
macro_rules! elementary {
    ($($name:expr => ($($operand:ident),*) $result:expr $(, with $feature:literal)?;)*) => {
        /// The address of the function of this name, as a C function.
        #[cfg(has_jit)]
        pub fn address(name: &str, scalar: Scalar) -> usize {
            match (name, scalar) {
                $(
                    $(#[cfg(feature = $feature)])?
                    ($name, Scalar::F32) => elementary!(@address f32, ($($operand),*) $result),
                    $(#[cfg(feature = $feature)])?
                    ($name, _) => elementary!(@address f64, ($($operand),*) $result),
                )*
                _ => unreachable!("floats have no `{name}`"),
            }
        }

        /// The bits that it gives for the bits of its operands.
        pub fn apply(name: &str, scalar: Scalar, bits: [u64; 3]) -> u64 {
            match (name, scalar) {
                $(
                    $(#[cfg(feature = $feature)])?
                    ($name, Scalar::F32) => {
                        type F = f32;
                        let [$($operand,)* ..] = bits.map(|bits| F::from_bits(bits as u32));
                        $result.to_bits().into()
                    }
                    $(#[cfg(feature = $feature)])?
                    ($name, _) => {
                        type F = f64;
                        let [$($operand,)* ..] = bits.map(F::from_bits);
                        $result.to_bits()
                    }
                )*
                _ => unreachable!("floats have no `{name}`"),
            }
        }
    };
    (@address $float:ty, ($($operand:ident),*) $result:expr) => {{
        type F = $float;
        extern "C" fn call($($operand: F),*) -> F {
            $result
        }
        call as *const () as usize
    }};
}

macro_rules! by_name {
    ($($unary:ident)*; $($binary:ident)*; libm $($their_unary:ident)*; $($their_binary:ident)*; $($rest:tt)*) => {
        elementary! {
            $(stringify!($unary) => (x) x.$unary();)*
            $(stringify!($binary) => (x, y) x.$binary(y);)*
            $(concat!("libm_", stringify!($their_unary)) => (x) libm::Libm::<F>::$their_unary(x), with "libm";)*
            $(concat!("libm_", stringify!($their_binary)) => (x, y) libm::Libm::<F>::$their_binary(x, y), with "libm";)*
            $($rest)*
        }
    };
}

by_name! {
    exp exp2 exp_m1 sinh cosh tanh ln log2 log10 ln_1p asinh acosh atanh sin cos tan asin acos atan cbrt;
    log atan2 powf hypot;
    libm exp exp2 exp10 expm1 sinh cosh tanh log log2 log10 log1p asinh acosh atanh sin cos tan asin acos atan cbrt
    erf erfc lgamma tgamma;
    atan2 pow hypot;
    "rem" => (x, y) x % y;
    "mul_add" => (x, y, z) x.mul_add(y, z);
    "libm_sincos_sin" => (x) libm::Libm::<F>::sincos(x).0, with "libm";
    "libm_sincos_cos" => (x) libm::Libm::<F>::sincos(x).1, with "libm";
}
