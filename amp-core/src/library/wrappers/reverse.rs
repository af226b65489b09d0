//! `Reverse`.

use std::cmp::{Ordering, Reverse};

#[library(foreign)]
#[derive(Clone, Copy, Default, PartialEq)]
struct Reverse<T>(pub T);

macro_rules! reversed {
    ($($method:ident $operator:tt),*) => {
        #[library]
        impl<T: PartialOrd> PartialOrd for Reverse<T> {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                <T as PartialOrd>::partial_cmp(&other.0, &self.0)
            }

            $(fn $method(&self, other: &Self) -> bool {
                other.0 $operator self.0
            })*
        }
    };
}

reversed!(lt <, le <=, gt >, ge >=);

#[library]
impl<T: Ord> Ord for Reverse<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        <T as Ord>::cmp(&other.0, &self.0)
    }
}
