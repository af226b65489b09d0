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
