//! How the names of types are read.

use std::any::type_name;

use amp::__private::without_arguments;
use amp_syntax::Receiver;

#[test]
fn only_the_last_generic_arguments_are_cut() {
    assert_eq!(without_arguments("a::f"), "a::f");
    assert_eq!(without_arguments("a::f<b::C<u32>, fn(u8) -> u8>"), "a::f");
    assert_eq!(without_arguments("<a::B<_> as a::T>::f::g<f32>"), "<a::B<_> as a::T>::f::g");
}

fn of<T: ?Sized>() -> (usize, bool) {
    let found = Receiver::named(type_name::<T>());
    (found.depth, found.mutable)
}

#[test]
fn references_are_counted_from_the_name() {
    assert_eq!([of::<f32>(), of::<(&f32,)>(), of::<[&f32]>()], [(0, false); 3]);
    assert_eq!([of::<&f32>(), of::<&mut [f32]>()], [(1, false), (1, true)]);
    assert_eq!([of::<&&mut f32>(), of::<&mut &'static mut &u32>()], [(2, false), (3, true)]);
}
