//! Hygiene: renames each variable or label that would take another's place once the marks are gone.
//!
//! `let kept = 1; swap!(a, kept);` may have become `let kept = 1; let kept__amp1 = a; a = kept; kept = kept__amp1;`.
//! The second variable stands between the first and its uses, so it becomes `kept_1`.
//! If an unmarked macro sees how the second is spelt, the first is renamed instead.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, Item, Pat, Stmt};

use super::arguments::{format_position, visit_arguments};
use super::definition::Marks;
use super::tokens::{self, Mark, split};
use super::written::is_source;
use crate::catalogue::{Errors, MACRO};
use crate::desugar::is_std_macro;
use crate::hygiene::context;
use crate::spelling::is_capitalised;
use crate::syntax::{imported_names, last_name};

/// `walk` applies a visitor to the code.
pub(super) fn separate(marks: &Marks, errors: &mut Errors, mut walk: impl FnMut(&mut dyn VisitMut)) {
    let mut first = Variables::new(marks, HashMap::new());
    walk(&mut first);
    let exposure = |number: &usize| first.exposures.get(number).map(|it| it.0);
    let chosen = first.clashes.into_iter().map(|(hider, hidden, text)| {
        (hidden.filter(|hidden| exposure(hidden) < exposure(&hider)).unwrap_or(hider), text)
    });
    let clashes = BTreeMap::from_iter(chosen);
    for (number, text) in &clashes {
        if let Some((Exposure::Fixed, span)) = first.exposures.get(number) {
            let problem =
                format!("an unmarked macro may take this for the variable `{text}`, which has a namesake here");
            errors.push(MACRO.error(Ident::new("_", *span), problem, "rename one of the two, or mark that macro"));
        }
    }
    let mut counts = HashMap::<String, u32>::new();
    let renamed = clashes.into_iter().filter_map(|(number, text)| {
        // In a pattern, a new name with capitals would be taken for a constant's.
        let text = text.trim_start_matches('\'').to_lowercase();
        let count = counts.entry(text.clone()).or_default();
        let mut names = std::iter::repeat_with(|| {
            *count += 1;
            format!("{text}_{count}")
        });
        Some((number, names.find(|name| !first.spellings.contains(name))?))
    });
    let renamed: HashMap<_, _> = renamed.collect();
    if !renamed.is_empty() {
        walk(&mut Variables::new(marks, renamed));
    }
}

/// How a variable's name stands among the arguments of a macro that is not ours to expand.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exposure {
    /// Most likely as the variable.
    Name,
    /// As in `"{name}"` or `name: 1`. Only that macro knows whether it is the variable, so it can't be respelt.
    Fixed,
}

struct Declaration {
    /// Declarations and definitions are numbered in order.
    number: usize,
    mark: Mark,
    /// None for an item, which every macro sees.
    span: Option<Span>,
}

struct Variables<'a> {
    marks: &'a Marks,
    /// What is in scope for each spelling, outermost first. A label has its `'`.
    scopes: HashMap<String, Vec<Declaration>>,
    order: Vec<String>,
    count: usize,
    /// The number of each macro's definition.
    definitions: HashMap<Mark, usize>,
    /// While in a pattern: whether it may fail, and the number at which its own variables start.
    pattern: Option<(bool, usize)>,
    spellings: HashSet<String>,
    /// A variable, the one that it would hide if the code declares that, and their name.
    clashes: BTreeSet<(usize, Option<usize>, String)>,
    exposures: HashMap<usize, (Exposure, Span)>,
    renamed: HashMap<usize, String>,
}

impl<'a> Variables<'a> {
    fn new(marks: &'a Marks, renamed: HashMap<usize, String>) -> Self {
        let (scopes, order, definitions, spellings, clashes, exposures) = Default::default();
        Self { marks, scopes, order, count: 0, definitions, pattern: None, spellings, clashes, exposures, renamed }
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let (outer, pattern) = (self.order.len(), self.pattern.take());
        inside(self);
        self.pattern = pattern;
        for text in self.order.drain(outer..) {
            self.scopes.get_mut(&text).and_then(Vec::pop);
        }
    }

    fn declare(&mut self, text: String, mark: Mark, span: Option<Span>) -> usize {
        self.count += 1;
        self.scopes.entry(text.clone()).or_default().push(Declaration { number: self.count, mark, span });
        self.order.push(text);
        self.count
    }

    fn rename(&self, name: &mut Ident, number: Option<usize>) {
        if let Some(text) = number.and_then(|number| self.renamed.get(&number)) {
            *name = Ident::new(text, name.span());
        }
    }

    fn bind(&mut self, prefix: &str, name: &mut Ident) {
        let spelling = format!("{prefix}{}", name.unraw());
        let (text, mark) = split(&spelling);
        // Each alternative of a `|` binds the same variables.
        let first = self.pattern.map_or(usize::MAX, |(_, first)| first);
        let mut own = self.scopes.get(text).into_iter().flatten().rev().take_while(|it| it.number >= first);
        let known = own.find(|it| it.mark == mark).map(|it| it.number);
        // Two variables of one pattern, or two parameters, must differ even if nothing uses them.
        let all = self.scopes.get(text).into_iter().flatten().rev().map(|it| it.number);
        let namesakes: Vec<_> = all.take_while(|number| *number >= first && known.is_none()).collect();
        let number = known.unwrap_or_else(|| self.declare(text.into(), mark, Some(name.span())));
        self.clashes.extend(namesakes.into_iter().map(|other| (number, Some(other), text.into())));
        self.rename(name, Some(number));
    }

    /// Finds a declaration as rustc does: a name loses a macro's mark as the search passes that macro's definition.
    fn resolve(&mut self, text: &str, mut mark: Mark, span: Span) -> Option<usize> {
        let all = self.scopes.get(text).filter(|all| !all.is_empty())?;
        let wanted = context(span);
        let (mut hiders, mut found) = (Vec::new(), None);
        for declaration in all.iter().rev() {
            while let (earlier, definition) = self.marks.origin(mark)
                && self.definitions.get(&definition).is_some_and(|number| *number > declaration.number)
            {
                mark = earlier;
            }
            let Some(span) = declaration.span else { break };
            match context(span) == wanted {
                true if declaration.mark == mark => {
                    found = Some(declaration.number);
                    break;
                }
                true => hiders.push(declaration.number),
                false => {}
            }
        }
        self.clashes.extend(hiders.into_iter().map(|hider| (hider, found, text.into())));
        found
    }

    fn mention(&mut self, prefix: &str, name: &mut Ident) -> Option<usize> {
        let spelling = format!("{prefix}{}", name.unraw());
        let (text, mark) = split(&spelling);
        self.spellings.insert(text.trim_start_matches('\'').into());
        let number = self.resolve(text, mark, name.span());
        self.rename(name, number);
        number
    }

    fn expose(&mut self, numbers: impl IntoIterator<Item = usize>, exposure: Exposure, span: Span) {
        for number in numbers {
            if self.exposures.get(&number).is_none_or(|known| known.0 < exposure) {
                self.exposures.insert(number, (exposure, span));
            }
        }
    }

    fn patterns<'p>(&mut self, patterns: impl IntoIterator<Item = &'p mut Pat>, may_fail: bool) {
        let outer = self.pattern.replace((may_fail, self.count + 1));
        patterns.into_iter().for_each(|pattern| self.visit_pat_mut(pattern));
        self.pattern = outer;
    }

    fn function(&mut self, attributes: &[Attribute], signature: &mut syn::Signature, body: Option<&mut Block>) {
        let first = self.count + 1;
        self.scoped(|this| {
            let typed = |input| if let &mut syn::FnArg::Typed(ref mut it) = input { Some(&mut *it.pat) } else { None };
            this.patterns(signature.inputs.iter_mut().filter_map(typed), false);
            body.into_iter().for_each(|body| this.visit_block_mut(body));
        });
        // If it calls an unmarked macro it is host code, and goes back to its source.
        if attributes.iter().any(is_source) {
            self.exposures.retain(|number, _| *number < first);
        }
    }

    /// Renames the variables in a format string, and returns them.
    fn placeholders(&mut self, string: &mut syn::LitStr, named: &[String]) -> Vec<usize> {
        let mut numbers = Vec::new();
        let mark = split(string.suffix()).1;
        let value = string.value();
        let mut changed = String::new();
        let mut is_open = false;
        for piece in value.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
            let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_');
            let is_name =
                is_open && (changed.ends_with('{') || piece.ends_with('$')) && !named.iter().any(|it| it == word);
            let number = is_name.then(|| self.resolve(word, mark, string.span())).flatten();
            changed += number.and_then(|number| self.renamed.get(&number)).map_or(word, String::as_str);
            numbers.extend(number);
            changed += &piece[word.len()..];
            is_open = if piece.ends_with('{') { !is_open } else { is_open && !piece.ends_with('}') };
        }
        if changed != value {
            *string = syn::LitStr::new(&changed, string.span());
        }
        numbers
    }

    /// The arguments of a macro that is not ours to expand, or the rules of any. Any name among them may be a variable.
    ///
    /// `format` says which argument is known to be a format string.
    fn unknown(&mut self, tokens: TokenStream, is_rules: bool, format: Option<usize>) -> TokenStream {
        let mut trees = Vec::from_iter(tokens);
        let mut commas = 0;
        for at in 0..trees.len() {
            let is = |at: usize, mark| matches!(trees.get(at), Some(TokenTree::Punct(it)) if it.as_char() == mark);
            let before = |back, mark| is(at.wrapping_sub(back), mark);
            let is_other = before(1, '.') && !before(2, '.')
                || before(1, '$')
                || is(at + 1, ':')
                || before(1, ':') && before(2, ':');
            let is_label = is(at + 1, ':') && !is(at + 2, ':') && !before(1, '$');
            let prefix = if before(1, '\'') { "'" } else { "" };
            commas += usize::from(is(at, ','));
            let is_format = format == Some(commas) && (at == 0 || before(1, ','));
            let inner_format = match &trees[..at] {
                [.., TokenTree::Ident(name), _] if before(1, '!') => format_position(&tokens::key(name)),
                _ => None,
            };
            let span = trees[at].span();
            match &mut trees[at] {
                TokenTree::Ident(name) if !is_other => {
                    let number = self.mention(prefix, name);
                    self.expose(number.filter(|_| !is_rules), Exposure::Name, span);
                }
                // It may be a variable all the same, so nothing may hide one.
                TokenTree::Ident(name) if is_label => {
                    let number = self.mention(prefix, &mut name.clone());
                    self.expose(number.filter(|_| !is_rules), Exposure::Fixed, span);
                }
                TokenTree::Literal(it) if let syn::Lit::Str(mut string) = syn::Lit::new(it.clone()) => {
                    let numbers = self.placeholders(&mut string, &[]);
                    match is_format {
                        true => *it = string.token(),
                        false => self.expose(numbers, Exposure::Fixed, span),
                    }
                }
                TokenTree::Group(it) => {
                    trees[at] = tokens::group(it.delimiter(), span, self.unknown(it.stream(), is_rules, inner_format));
                }
                _ => {}
            }
        }
        trees.into_iter().collect()
    }
}

impl VisitMut for Variables<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(|this| {
            for statement in &block.stmts {
                let names = match statement {
                    Stmt::Item(Item::Const(item)) => vec![item.ident.clone()],
                    Stmt::Item(Item::Fn(item)) => vec![item.sig.ident.clone()],
                    Stmt::Item(Item::Use(item)) => imported_names(&item.tree).into_iter().map(|it| it.0).collect(),
                    _ => continue,
                };
                names.iter().for_each(|name| _ = this.declare(tokens::key(name), 0, None));
            }
            visit_mut::visit_block_mut(this, block);
        });
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        local.init.iter_mut().for_each(|init| self.visit_local_init_mut(init));
        self.patterns([&mut local.pat], local.init.as_ref().is_some_and(|init| init.diverge.is_some()));
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|this| {
            this.patterns([&mut arm.pat], true);
            this.visit_expr_mut(&mut arm.body);
        });
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        let is_plain = pattern.by_ref.is_none() && pattern.mutability.is_none() && pattern.subpat.is_none();
        // No variable has the name of a constant that is in scope.
        let namesake = self.scopes.get(&tokens::key(&pattern.ident)).and_then(|all| all.last());
        let may_be_constant = is_plain && is_capitalised(&pattern.ident) && namesake.is_none_or(|it| it.span.is_none());
        if !(may_be_constant && self.pattern.is_some_and(|(may_fail, _)| may_fail)) {
            self.spellings.insert(tokens::key(&pattern.ident));
            self.bind("", &mut pattern.ident);
        }
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        self.visit_pat_mut(&mut field.pat);
        if matches!((&field.member, &*field.pat), (syn::Member::Named(name), Pat::Ident(it)) if it.ident != *name) {
            field.colon_token.get_or_insert_default();
        }
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        self.visit_expr_mut(&mut field.expr);
        if matches!((&field.member, &field.expr), (syn::Member::Named(name), Expr::Path(it)) if !it.path.is_ident(name))
        {
            field.colon_token.get_or_insert_default();
        }
    }

    fn visit_label_mut(&mut self, label: &mut syn::Label) {
        self.spellings.insert(tokens::key(&label.name.ident));
        self.bind("'", &mut label.name.ident);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Path(path) if path.qself.is_none() && path.path.get_ident().is_some() => {
                self.mention("", &mut path.path.segments[0].ident);
            }
            Expr::Break(syn::ExprBreak { label: Some(label), .. })
            | Expr::Continue(syn::ExprContinue { label: Some(label), .. }) => {
                self.mention("'", &mut label.ident);
                visit_mut::visit_expr_mut(self, expr);
            }
            Expr::Let(test) => {
                self.visit_expr_mut(&mut test.expr);
                self.patterns([&mut *test.pat], true);
            }
            Expr::If(branch) => {
                self.scoped(|this| {
                    this.visit_expr_mut(&mut branch.cond);
                    this.visit_block_mut(&mut branch.then_branch);
                });
                branch.else_branch.iter_mut().for_each(|(_, otherwise)| self.visit_expr_mut(otherwise));
            }
            Expr::ForLoop(repeat) => {
                self.visit_expr_mut(&mut repeat.expr);
                self.scoped(|this| {
                    repeat.label.iter_mut().for_each(|label| this.visit_label_mut(label));
                    this.patterns([&mut *repeat.pat], false);
                    this.visit_block_mut(&mut repeat.body);
                });
            }
            Expr::Closure(closure) => self.scoped(|this| {
                this.patterns(&mut closure.inputs, false);
                this.visit_expr_mut(&mut closure.body);
            }),
            Expr::Block(_) | Expr::Loop(_) | Expr::While(_) => {
                self.scoped(|this| visit_mut::visit_expr_mut(this, expr))
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_item_fn_mut(&mut self, item: &mut syn::ItemFn) {
        self.function(&item.attrs, &mut item.sig, Some(&mut item.block));
    }

    fn visit_impl_item_fn_mut(&mut self, item: &mut syn::ImplItemFn) {
        self.function(&item.attrs, &mut item.sig, Some(&mut item.block));
    }

    fn visit_trait_item_fn_mut(&mut self, item: &mut syn::TraitItemFn) {
        self.function(&item.attrs, &mut item.sig, item.default.as_mut());
    }

    fn visit_item_foreign_mod_mut(&mut self, _: &mut syn::ItemForeignMod) {}
    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}

    fn visit_item_macro_mut(&mut self, item: &mut syn::ItemMacro) {
        let Some(name) = &item.ident else { return self.visit_macro_mut(&mut item.mac) };
        self.count += 1;
        self.definitions.extend(Some(split(&name.to_string()).1).filter(|mark| *mark != 0).map(|it| (it, self.count)));
        // Host code may still call it. That is no use of a variable unless it does.
        let clashes = std::mem::take(&mut self.clashes);
        item.mac.tokens = self.unknown(item.mac.tokens.clone(), true, None);
        self.clashes = clashes;
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let name = tokens::key(last_name(&call.path));
        let is_known = visit_arguments(call, |arguments| {
            if let Some((string, named)) = arguments.format(&name) {
                self.placeholders(string, &named);
            }
            self.scoped(|this| arguments.visit(this));
        });
        if !is_known && !is_std_macro(&name) {
            call.tokens = self.unknown(call.tokens.clone(), false, None);
        }
    }
}
