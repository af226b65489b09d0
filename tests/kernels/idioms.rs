//! Small habits of published code.

use std::marker::PhantomData;

use amp::prelude::*;

#[restrict(amp)]
struct Length<Unit>(u32, PhantomData<fn() -> Unit>);

same!(a_static_in_a_body_is_a_table(x: u32) -> u32 {
    static SQUARES: [u32; 4] = [0, 1, 4, 9];
    static ODD: &[u8] = &[1, 3, 5];
    let length = Length::<u8>(SQUARES[x as usize], PhantomData);
    length.0 + ODD.iter().map(|&odd| odd as u32 * SQUARES[1]).sum::<u32>()
} for [0, 3, 4]);

#[test]
fn a_kernel_may_declare_a_static() {
    crate::harness::on_each(|| {
        let k = 1;
        let element = amp::eval(amp!(|| {
            static TABLE: [u8; 2] = [5, 6];
            TABLE[k]
        }));
        assert_eq!(element?, 6);
        Ok(())
    });
}

#[restrict(cpu, amp)]
mod rows {
    pub struct Rows(pub [[u8; 3]; 2]);

    impl std::ops::Deref for Rows {
        type Target = [[u8; 3]; 2];

        fn deref(&self) -> &Self::Target {
            &self.0
        }
    }

    impl Rows {
        pub fn row(&mut self, k: usize) -> &mut [u8; 3] {
            &mut self.0[k]
        }

        pub fn bumped(&mut self, k: usize) -> &Self {
            bump(self.row(k));
            itself(self)
        }
    }

    pub fn itself<T>(value: &mut T) -> &mut T {
        value
    }

    pub fn bump(bytes: &mut [u8]) {
        bytes[bytes.len() - 1] += 1;
    }
}

same!(the_result_of_a_call_is_coerced(k: usize) -> [u8; 4] {
    let mut rows = rows::Rows([[1, 2, 3], [4, 5, 6]]);
    let all: &[[u8; 3]; 2] = rows.bumped(k);
    let last: &[u8] = all.last().unwrap();
    let twice = [&last[k]];
    let byte: &u8 = twice.first().unwrap();
    // The expected type still reaches the arguments.
    let whole: Option<&[u8]> = (k > 0).then_some(&all[0]);
    [last[2], *byte, all.len() as u8, whole.map_or(0, |it| it[2])]
} for [0, 1, 2]);

same!(a_cast_may_coerce_a_reference(k: usize) -> (u8, usize) {
    let mut bytes = [1u8, 2, 3];
    rows::bump(&mut bytes as &mut [u8]);
    let choices = [&bytes as &[u8], &[9u8] as &[u8], b"ab" as &[u8]];
    (choices[k][choices[k].len() - 1], (&mut bytes as &[u8]).len())
} for [0, 1, 2]);

#[restrict(cpu, amp)]
trait Root: Sized {
    fn sqrt(self) -> Self;
}

#[restrict(cpu, amp)]
impl Root for f32 {
    fn sqrt(self) -> Self {
        Self::sqrt(self) + [self].map(Self::sqrt)[0]
    }
}

same!(self_names_a_numbers_own_method(x: f32) -> f32 { Root::sqrt(x) } for [2.0, 9.0]);

#[restrict(cpu, amp)]
#[allow(non_snake_case, non_camel_case_types)]
mod unusual {
    type real = f32;

    #[derive(Clone, Copy)]
    struct c32 {
        re: real,
    }

    struct Filter(u32);

    impl c32 {
        fn new(re: real) -> c32 {
            c32 { re }
        }
    }

    impl Filter {
        fn K() -> u32 {
            3
        }
    }

    mod u32 {
        pub fn pow(x: u32) -> u32 {
            u32::pow(x, 2)
        }

        pub fn fourth(x: u32) -> u32 {
            super::u32::pow(pow(x))
        }
    }

    fn F<T: Copy>(x: T) -> [T; 2] {
        [x; 2]
    }

    #[restrict(amp)]
    pub fn in_a_kernel(x: u32) -> u32 {
        F(u32::pow(x))[0] + u32::fourth(0)
    }

    pub fn all(x: u32) -> (u32, f32) {
        (F(u32::pow(x))[1] + Filter(Filter::K()).0 + u32::min(x, 1), c32::new(real::sqrt(x as real)).re)
    }
}

#[test]
fn a_module_knows_what_its_unusual_names_are() {
    crate::harness::on_each(|| {
        let x = 4;
        assert_eq!(amp::eval(amp!(|| (unusual::all(x), unusual::in_a_kernel(x))))?, ((20, 2.0), 16));
        Ok(())
    });
}

#[restrict(cpu, amp)]
trait Lane: Copy + 'static {
    const ROUNDS: &[Self];
    const ENDS: [Self; 2];
}

#[restrict(cpu, amp)]
impl Lane for u16 {
    const ROUNDS: &[u16] = &[3, 500, 7];
    const ENDS: [u16; 2] = [0, u16::MAX];
}

#[restrict(cpu, amp)]
fn constants<L: Lane>(k: usize) -> [L; 2] {
    [L::ROUNDS[k], L::ENDS[k % 2]]
}

same!(generic_code_reads_a_table_of_its_own_type(k: usize) -> [u16; 2] { constants(k) } for [0, 1, 2, 3]);
