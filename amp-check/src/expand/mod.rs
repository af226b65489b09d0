//! Expands the `macro_rules!` calls and applies the `#[cfg]`s in marked code, which reaches us before rustc has.
//!
//! Only rustc knows whether a condition holds, or the rules of a macro that is defined outside the code. So an expansion
//! may end with [`Questions`], and is then begun again with the [`Answers`]. `amp-macros` does the asking.

mod arguments;
mod calls;
mod conditions;
mod definition;
mod forwarding;
mod fragment;
mod matcher;
mod members;
mod namespaces;
mod scope;
#[cfg(test)]
mod tests;
mod tokens;
mod variables;
pub(crate) mod written;

use std::collections::HashSet;

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit_mut::VisitMut;
use syn::{Expr, Item, Path};

use self::calls::Expander;
use crate::catalogue::Errors;
use crate::desugar::is_std_macro;
use crate::hygiene::context;
use crate::input::KeepPrecedence;
use crate::restriction::Restriction;
use crate::syntax::{glob_paths, imported_names, is_among, markable_attributes};

/// The macros of std that may make any items.
const HIDES_ITEMS: [&str; 2] = ["cfg_select", "include"];

/// How to reach a macro from just outside the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// By its one name, which must be a marked macro's if it is an imported one.
    Name,
    /// By its one name, if the definition is in scope.
    TextualName,
    /// It is `crate::name`. If it is exported, the name alone is tried first, since rustc frowns on that path to a marked macro.
    Root,
    /// By a path, which must be a marked macro's.
    Path,
    /// By a path into another crate, if that has marked it.
    Dependency,
}

/// What only rustc knows.
#[derive(Default)]
pub struct Questions {
    /// Whether each holds.
    pub conditions: Vec<TokenStream>,
    /// The rules of each.
    pub macros: Vec<(Route, Path)>,
}

/// What rustc has said of a macro.
pub enum Answer {
    /// It is marked.
    Rules {
        /// What stands between its braces.
        rules: TokenStream,
        /// That of its crate.
        edition: u16,
        /// Its `$crate`, if it is another crate's.
        dependency: Option<Ident>,
    },
    /// It is not marked.
    Unmarked,
    /// It is not marked, which only asking it could show. So rustc has reported an error that needs explaining.
    Refused,
}

/// The answers to the questions so far.
#[derive(Default)]
pub struct Answers {
    /// Whether each holds.
    pub conditions: Vec<(TokenStream, bool)>,
    /// What each is.
    pub macros: Vec<(Route, Path, Answer)>,
}

/// What an expansion has found. Unless there are no questions, the rest means nothing.
#[derive(Default)]
pub struct Outcome {
    /// What it needs to know.
    pub questions: Questions,
    /// The expanded code.
    pub code: TokenStream,
    /// The definitions of macros that the code needs before it.
    pub relays: Vec<TokenStream>,
    /// The mistakes in calls.
    pub errors: Errors,
    /// The unmarked macros that are called to make items, which so stay host code.
    pub unmarked: Vec<Ident>,
}

/// The code to expand.
pub enum Code {
    /// The closure of an `amp!`.
    Closure(Expr),
    /// Items that have this restriction as their own.
    Marked(Restriction, syn::File),
    /// Items that inherit this restriction, as those of a module do.
    Inheriting(Restriction, syn::File),
}

/// Whether there may be anything to expand. This is all that other code pays.
pub fn is_needed(tokens: TokenStream) -> bool {
    let (mut before, mut last) = (None, None);
    for token in tokens {
        let is = |mark| matches!(&last, Some(TokenTree::Punct(it)) if it.as_char() == mark);
        let is_callee = |name: &Ident| {
            let name = tokens::text(name);
            !tokens::is_keyword(&name) && !is_std_macro(&name) || HIDES_ITEMS.contains(&&*name)
        };
        let is_wanted = match &token {
            TokenTree::Group(_) | TokenTree::Ident(_)
                if is('!') && matches!(&before, Some(TokenTree::Ident(it)) if is_callee(it)) =>
            {
                true
            }
            TokenTree::Group(group) => {
                let is_condition = |first| matches!(first, TokenTree::Ident(it) if is_among(&it, &["cfg", "cfg_attr"]));
                let is_attribute = (is('#') || is('!')) && group.delimiter() == Delimiter::Bracket;
                is_attribute && first_token(group.stream()).is_some_and(is_condition) || is_needed(group.stream())
            }
            _ => false,
        };
        if is_wanted {
            return true;
        }
        before = last.replace(token);
    }
    false
}

fn first_token(tokens: TokenStream) -> Option<TokenTree> {
    match tokens.into_iter().next()? {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => first_token(group.stream()),
        first => Some(first),
    }
}

/// Whether the meaning of code may depend on the macros that are defined above it: it has a call, or a `use` of one name.
pub fn may_name_macros(tokens: TokenStream) -> bool {
    let trees = Vec::from_iter(tokens);
    (0..trees.len()).any(|at| match &trees[at..] {
        [TokenTree::Ident(name), TokenTree::Punct(bang), TokenTree::Group(_), ..] if bang.as_char() == '!' => {
            !tokens::is_keyword(&name.to_string())
        }
        [TokenTree::Ident(word), TokenTree::Ident(_), next, ..] if word == "use" => {
            !matches!(next, TokenTree::Punct(it) if it.as_char() == ':')
        }
        [TokenTree::Group(group), ..] => may_name_macros(group.stream()),
        _ => false,
    })
}

/// Expands code of this edition.
pub fn expand(mut code: Code, edition: u16, answers: &Answers) -> Outcome {
    let mut expander = Expander::new(answers, edition, &code);
    code.visit(&mut KeepPrecedence);
    code.visit(&mut expander.configure());
    match &mut code {
        // What a condition leaves out may be a macro's definition.
        _ if !expander.outcome.questions.conditions.is_empty() => {}
        Code::Closure(closure) => expander.visit_expr_mut(closure),
        Code::Marked(_, file) | Code::Inheriting(_, file) => {
            expander.look_ahead(&file.items);
            expander.items(&mut file.items);
        }
    }
    let has_expanded = expander.has_expanded();
    let Expander { marks, scope, mut outcome, .. } = expander;
    if !outcome.questions.is_empty() {
        return outcome;
    }
    let mut relays = forwarding::Relays::default();
    if has_expanded {
        variables::separate(&marks, &mut outcome.errors, |visitor| code.visit(visitor));
        code.visit(&mut relays);
    }
    code.visit(&mut Unused(&scope.called));
    let code = match code {
        Code::Closure(closure) => closure.into_token_stream(),
        Code::Marked(_, mut file) | Code::Inheriting(_, mut file) => {
            file.items.iter_mut().for_each(allow_expanded);
            file.into_token_stream()
        }
    };
    Outcome { code: tokens::plain(code), relays: relays.0, ..outcome }
}

/// A number that tells one macro's rules from another's.
pub fn fingerprint(rules: TokenStream) -> u64 {
    tokens::fingerprint(&tokens::read(rules))
}

impl Code {
    fn visit(&mut self, visitor: &mut dyn VisitMut) {
        match self {
            Self::Closure(closure) => visitor.visit_expr_mut(closure),
            Self::Marked(_, file) | Self::Inheriting(_, file) => visitor.visit_file_mut(file),
        }
    }
}

impl Questions {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.conditions.is_empty() && self.macros.is_empty()
    }
}

/// Tells paths apart. Each crate's `$crate` has a context of its own.
fn path_key(path: &Path) -> String {
    let root = path.segments.first().filter(|root| root.ident == "$crate");
    root.map(|root| context(root.ident.span())).unwrap_or_default() + &path.to_token_stream().to_string()
}

/// rustc sees no call of the macros with these names, so it must not find them or their imports unused.
struct Unused<'a>(&'a HashSet<String>);

impl VisitMut for Unused<'_> {
    fn visit_item_macro_mut(&mut self, item: &mut syn::ItemMacro) {
        if item.ident.as_ref().is_some_and(|name| self.0.contains(&tokens::key(name))) {
            item.attrs.push(syn::parse_quote!(#[allow(unused_macros, unused_macro_rules)]));
        }
    }

    fn visit_item_use_mut(&mut self, item: &mut syn::ItemUse) {
        if imported_names(&item.tree).iter().any(|(name, _)| self.0.contains(&tokens::key(name)))
            || self.0.contains("*") && !glob_paths(&item.tree).is_empty()
        {
            item.attrs.push(syn::parse_quote!(#[allow(unused_imports)]));
        }
    }
}

/// These lints pass over what a macro writes, but can't tell that from the user's code once we have expanded it.
fn allow_expanded(item: &mut Item) {
    if !matches!(item, Item::Struct(_) | Item::Enum(_))
        && let Some(attributes) = markable_attributes(item)
    {
        attributes.push(syn::parse_quote!(#[allow(unused_braces, clippy::double_parens, clippy::eq_op, clippy::erasing_op, clippy::identity_op)]));
    }
}
