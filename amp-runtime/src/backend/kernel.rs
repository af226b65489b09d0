//! A compiled kernel, with what each back end keeps between its launches.

use std::any::Any;
use std::path::PathBuf;

use amp_compiler::Program;
use amp_syntax::Kernel;

use crate::core::AppendList;

/// A kernel instance. It lives as long as the process, like the code that it came from.
pub(crate) struct Compiled {
    /// For a device. Every accelerator goes by it, so a limit of the language is the same error on all.
    pub program: Program,
    /// Lets a back end compile it for another target.
    #[cfg_attr(not(has_jit), expect(dead_code))]
    pub describe: fn() -> Kernel,
    pub rank: usize,
    /// `AMP_DUMP`, as it was at the first launch.
    pub dump_to: Option<PathBuf>,
    /// Whether `AMP_DUMP_IR` was 1 too.
    #[cfg_attr(not(has_jit), expect(dead_code))]
    pub keeps_stages: bool,
    /// False if `AMP_PROOFS` was 0 then.
    pub uses_proofs: bool,
    pub caches: AppendList<Box<dyn Any + Send + Sync>>,
}

impl Compiled {
    /// The kernel's one cache of this type, which its first use makes. Each back end has a type of its own.
    #[inline]
    pub fn cache<T: Any + Send + Sync>(&self, make: impl FnOnce(&Self) -> T) -> &T {
        let find = || self.caches.iter().find_map(|cache| cache.downcast_ref());
        find().unwrap_or_else(|| {
            // If two threads race here, both use the first one's.
            self.caches.push(Box::new(make(self)));
            find().expect("it was just added")
        })
    }
}
