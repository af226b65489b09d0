//! `str`, which a kernel has only as the message in an error.

use super::slices::intrinsics::are_identical;

#[library]
impl PartialEq for str {
    fn eq(&self, other: &Self) -> bool {
        are_identical(&self, &other)
    }
}
