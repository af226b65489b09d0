//! What back ends share.

pub(crate) mod codec;
pub(crate) mod region;
