//! The forms that a whole program can take.

use crate::harness::random::Random;

/// A form of program.
pub struct Form {
    /// What `--forms` calls it.
    pub name: &'static str,
    /// What it is.
    pub about: &'static str,
    /// Its share of all programs, in percent.
    pub share: usize,
    pub(crate) root: Root,
    /// The chance, in percent, that a program gets hostile names.
    pub(crate) renamed: usize,
}

impl Form {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        FORMS.iter().find(|form| form.name == name)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Root {
    /// A marked function that logs. It has a statement of this sort, beside the usual ones.
    Function(&'static str),
    /// This sort, which gives host code: `inputs()`, and a `program` that launches once.
    Host(&'static str),
}

const fn form(name: &'static str, share: usize, root: Root, renamed: usize, about: &'static str) -> Form {
    Form { name, about, share, root, renamed }
}

/// Every form.
pub const FORMS: &[Form] = &[
    form("functions", 27, Root::Function("do"), 0, "a function that logs its values, clones and drops"),
    form("names", 18, Root::Function("do hostile"), 90, "the same with hostile names, imports and coercions"),
    form("lambdas", 22, Root::Host("<lambdas>"), 10, "amp! closures: their results, parameters and captures"),
    form("launches", 18, Root::Host("<launches>"), 0, "many threads: indices, loops, stencils, sections and lanes"),
    form("holders", 4, Root::Host("<holders>"), 100, "launches on arrays in structs with hostile names"),
    form("tiles", 7, Root::Host("<tiles>"), 0, "tiled launches, with tile memory and barriers"),
    form("large", 4, Root::Host("<large>"), 0, "launches of 2^18 threads, for the passes that only those reach"),
    form("races", 0, Root::Host("<races>"), 0, "kernels that race in some of their 32 launches; only if named"),
];

/// Some of the forms.
#[derive(Clone)]
pub struct Forms(Vec<(usize, &'static Form)>);

impl Default for Forms {
    fn default() -> Self {
        Self(FORMS.iter().map(|form| (form.share, form)).collect())
    }
}

impl Forms {
    /// Those in a comma-separated list.
    pub fn named(names: &str) -> Result<Self, String> {
        let find = |name| Form::named(name).ok_or(format!("there is no form `{name}`"));
        Ok(Self(
            names.split(',').map(|name| find(name).map(|form| (form.share.max(1), form))).collect::<Result<_, _>>()?,
        ))
    }

    pub(crate) fn draw(&self, random: &mut Random) -> &'static Form {
        random.weighted(&self.0).expect("there is a form")
    }
}
