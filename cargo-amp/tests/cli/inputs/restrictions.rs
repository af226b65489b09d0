// `restrictions.txt` holds what `cargo amp insight` prints for this.

use amp::prelude::*;

#[restrict(amp)]
struct Foo { z: i32 }

impl Clone for Foo { fn clone(&self) -> Self { Foo { z: self.z } } }

#[restrict(cpu, amp)]
impl Drop for Foo { fn drop(&mut self) {} }

#[restrict(amp)]
fn foo<T: Copy>(ambient: Foo, extra: T) -> i32 {
    let functor = move |y: i32| { let _whole = (&ambient, extra); y + ambient.z };
    let host = #[restrict(cpu)] || { let inner = || 1u32; };
    functor(1)
}

#[restrict(cpu, amp)]
mod shapes {
    trait Scale { fn scale(&self) -> impl Fn(f32) -> f32 { |x| x } }

    #[restrict(amp)]
    impl<const N: usize> Grid<N> { fn cell(k: usize) -> impl Fn() -> usize { move || k } }
}

overload! {
    #[restrict(cpu)]
    fn pick() -> u32 { (|| 1u32)() }
    #[restrict(amp)]
    fn pick() -> u32 { (|| 2u32)() }
}

struct Filter { name: String, scale: f32 }

impl Filter {
    fn apply(&self, elsewhere: other::Settings) -> amp::Result<()> {
        let mut y = Array::<f32, 2>::zeros([2, 2])?;
        parallel_for_each(y.extent(), amp!(|at| y[at] = self.scale * elsewhere.gain))
    }
}
