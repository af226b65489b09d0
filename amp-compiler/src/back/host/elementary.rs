//! The functions on floats that the host takes from std.

use amp_syntax::Scalar;

macro_rules! elementary {
    ($($name:ident($($operand:ident),*) = $result:expr;)*) => {
        /// The address of std's method of this name, as a C function.
        #[cfg(has_jit)]
        pub fn address(name: &str, scalar: Scalar) -> usize {
            match (name, scalar) {
                $(
                    (stringify!($name), Scalar::F32) => elementary!(@address f32, ($($operand),*) $result),
                    (stringify!($name), _) => elementary!(@address f64, ($($operand),*) $result),
                )*
                _ => unreachable!("floats have no `{name}`"),
            }
        }

        /// The bits that it gives for the bits of its operands.
        pub fn apply(name: &str, scalar: Scalar, bits: [u64; 3]) -> u64 {
            match (name, scalar) {
                $(
                    (stringify!($name), Scalar::F32) => {
                        let [$($operand,)* ..] = bits.map(|bits| f32::from_bits(bits as u32));
                        $result.to_bits().into()
                    }
                    (stringify!($name), _) => {
                        let [$($operand,)* ..] = bits.map(f64::from_bits);
                        $result.to_bits()
                    }
                )*
                _ => unreachable!("floats have no `{name}`"),
            }
        }
    };
    (@address $float:ty, ($($operand:ident),*) $result:expr) => {{
        extern "C" fn call($($operand: $float),*) -> $float {
            $result
        }
        call as *const () as usize
    }};
    ($($unary:ident)*; $($binary:ident)*; $($rest:tt)*) => {
        elementary! { $($unary(x) = x.$unary();)* $($binary(x, y) = x.$binary(y);)* $($rest)* }
    };
}

elementary! {
    exp exp2 exp_m1 sinh cosh tanh ln log2 log10 ln_1p asinh acosh atanh sin cos tan asin acos atan cbrt;
    log atan2 powf hypot;
    rem(x, y) = x % y;
    mul_add(x, y, z) = x.mul_add(y, z);
}
