//! A compiled kernel, with what each back end keeps between its launches.

use std::any::Any;
use std::path::PathBuf;
use std::sync::OnceLock;

use amp_compiler::{Buffer, Program, Races, Target};
use amp_syntax::Kernel;

use crate::core::{AppendList, Error, Result, profile};

/// A kernel instance. It lives as long as the process, like the code that it came from.
pub(crate) struct Compiled {
    /// For a device. Every accelerator goes by it, so a limit of the language is the same error on all.
    /// Only a kernel that the runtime has made from another may be for the host.
    pub program: Program,
    describe: fn() -> Kernel,
    pub rank: usize,
    /// `AMP_DUMP`, as it was at the first launch.
    pub dump_to: Option<PathBuf>,
    /// Whether `AMP_DUMP_IR` was 1 too.
    keeps_stages: bool,
    /// False if `AMP_PROOFS` was 0 then.
    pub uses_proofs: bool,
    /// With all its code, and with only the user's.
    races: [OnceLock<Result<Races>>; 2],
    uses_own_elements: [OnceLock<bool>; 2],
    for_host: OnceLock<Result<Box<Self>>>,
    caches: AppendList<Box<dyn Any + Send + Sync>>,
}

impl Compiled {
    pub fn new(describe: fn() -> Kernel) -> Result<Self> {
        let kernel = describe();
        let dump_to = std::env::var_os("AMP_DUMP").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let keeps_stages = dump_to.is_some() && std::env::var_os("AMP_DUMP_IR").is_some_and(|setting| setting == "1");
        Ok(Self {
            rank: kernel.rank,
            program: amp_compiler::compile(kernel, Target::Device, keeps_stages).map_err(Error::compile)?,
            describe,
            dump_to,
            keeps_stages,
            uses_proofs: std::env::var_os("AMP_PROOFS").is_none_or(|setting| setting != "0"),
            races: Default::default(),
            uses_own_elements: Default::default(),
            for_host: OnceLock::new(),
            caches: AppendList::new(),
        })
    }

    /// A kernel with the same captures and settings.
    pub fn with_program(&self, program: Program) -> Self {
        let (dump_to, (races, uses_own_elements, for_host)) = (self.dump_to.clone(), Default::default());
        Self {
            rank: program.rank,
            program,
            dump_to,
            races,
            uses_own_elements,
            for_host,
            caches: AppendList::new(),
            ..*self
        }
    }

    /// The kernel, compiled for the host.
    pub fn for_host(&self) -> Result<&Self> {
        if self.program.target == Target::Host {
            return Ok(self);
        }
        let compile = || {
            let program = self.timed(|| amp_compiler::compile((self.describe)(), Target::Host, self.keeps_stages))?;
            Ok(Box::new(self.with_program(program)))
        };
        self.for_host.get_or_init(compile).as_deref().map_err(Error::clone)
    }

    /// Whether its launches ready each array that `other` uses. They ready only those that a device would, and on the host,
    /// code may run where a device's `usize` would have faulted.
    pub fn readies(&self, other: &Program) -> bool {
        let covers =
            |own: &Buffer, it: &Buffer| own.offset == it.offset && own.written >= it.written && own.read >= it.read;
        let mut used = other.buffers.iter().filter(|it| it.read || it.written);
        used.all(|it| self.program.buffers.iter().any(|own| covers(own, it)))
    }

    #[inline]
    pub fn uses_own_elements(&self, trusts_library: bool) -> bool {
        let find = || (self.uses_proofs || trusts_library) && self.program.uses_own_elements(trusts_library);
        *self.uses_own_elements[usize::from(trusts_library)].get_or_init(find)
    }

    pub fn races(&self, trusts_library: bool) -> Result<&Races> {
        let find = || self.timed(|| self.program.races(self.uses_proofs, trusts_library));
        self.races[usize::from(trusts_library)].get_or_init(find).as_ref().map_err(Error::clone)
    }

    /// Runs the compiler, and charges the time to this kernel.
    pub fn timed<T>(&self, compile: impl FnOnce() -> Result<T, amp_compiler::CompileError>) -> Result<T> {
        let since = profile::Stopwatch::start();
        let made = compile().map_err(Error::compile);
        profile::compiled(self.program.location, since);
        made
    }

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
