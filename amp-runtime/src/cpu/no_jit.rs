//! Stands in for `jit/` without that feature, and on a target that Cranelift lacks.

use std::ops::Range;

use super::closure::Closure;
use crate::backend::Compiled;
use crate::core::Result;

pub(super) struct Cache;

impl Cache {
    pub fn new(_: &Compiled) -> Self {
        Self
    }
}

pub(super) enum Runner {}

impl Runner {
    pub fn new(_: &Cache, _: &Closure, _: bool) -> Result<Option<Self>> {
        Ok(None)
    }

    pub fn is_on_one_thread(&self) -> bool {
        match *self {}
    }

    pub fn granule(&self) -> usize {
        match *self {}
    }

    pub fn run_span(&self, _: Range<usize>, _: bool) -> Result<()> {
        match *self {}
    }
}
