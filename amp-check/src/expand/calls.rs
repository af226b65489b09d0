//! Walks the code, and replaces each call of a marked macro.

use std::rc::Rc;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, Item, Macro, Pat, Stmt, Type};

use super::arguments::visit_arguments;
use super::conditions::{Configure, OwnAttributes};
use super::definition::{Definition, Failure, Home, MAX_TOKENS, Marks};
use super::members::{Member, Specify};
use super::scope::{Found, Scope};
use super::tokens::{self, Form};
use super::{Answer, Answers, Code, HIDES_ITEMS, Outcome, path_key, written};
use crate::catalogue::{MACRO, TOO_DEEP};
use crate::hygiene::generated_at;
use crate::input;
use crate::recovery::stand_in;
use crate::restriction::{Restriction, is_specifier, is_test};
use crate::spelling::{called_name, is_text};
use crate::syntax::{has_attribute, is_among, last_name, markable_attributes, mentions, parse_all};

/// How deep calls may nest. rustc's own limit is 128, unless a crate raises it.
const MAX_CALL_DEPTH: usize = 256;
/// How deep the expanded code may nest, so that this walk has room on the stack.
const MAX_NESTING: usize = 500;

/// What the code around a call needs of it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    /// It is host code, whose macros rustc can expand.
    Nothing,
    /// It inherits from a module, and stays host code if a macro is not marked.
    Lazy,
    Marked,
}

pub(super) struct Expander<'a> {
    answers: &'a Answers,
    edition: u16,
    need: Need,
    /// Whether the code is an item with a specifier of its own.
    is_one_item: bool,
    /// Whether it is the items of a module, which may have more.
    is_list: bool,
    pub marks: Marks,
    pub scope: Scope,
    pub outcome: Outcome,
    /// The rules that rustc has found, in the order of its answers.
    outside: Vec<Option<Rc<Definition>>>,
    /// The names in the calls that are being expanded, outermost first.
    open_calls: Vec<Span>,
    nesting: usize,
    budget: usize,
    /// The call that first went over a limit.
    first_overflow: Option<Span>,
}

impl<'a> Expander<'a> {
    pub fn new(answers: &'a Answers, edition: u16, code: &Code) -> Self {
        let need = match code {
            Code::Marked(Restriction::Cpu, _) | Code::Inheriting(Restriction::Cpu, _) => Need::Nothing,
            Code::Inheriting(..) => Need::Lazy,
            _ => Need::Marked,
        };
        let (is_one_item, sees_variables) = (matches!(code, Code::Marked(..)), matches!(code, Code::Closure(_)));
        let mut marks = Marks::new();
        let outside = answers.macros.iter().map(|(_, _, answer)| {
            let Answer::Rules { rules, edition, dependency } = answer else { return None };
            let home = dependency.clone().map_or(Home::Outside { sees_variables }, Home::Dependency);
            Definition::parse(rules.clone(), *edition, home, &mut marks).map(Rc::new)
        });
        let outside = outside.collect();
        let (scope, outcome, open_calls, first_overflow) = Default::default();
        Self {
            answers,
            edition,
            need,
            is_one_item,
            is_list: matches!(code, Code::Inheriting(..)),
            marks,
            scope,
            outcome,
            outside,
            open_calls,
            nesting: 0,
            budget: MAX_TOKENS,
            first_overflow,
        }
    }

    pub fn has_expanded(&self) -> bool {
        self.budget < MAX_TOKENS
    }

    pub fn configure(&mut self) -> Configure<'_> {
        Configure { answers: self.answers, questions: &mut self.outcome.questions }
    }

    /// Notes the imports, modules and macros that a path may name before the walk reaches them.
    pub fn look_ahead<'i>(&mut self, items: impl IntoIterator<Item = &'i Item>) {
        let outer = self.scope.textual.len();
        items.into_iter().for_each(|item| self.declare(item));
        self.scope.textual.truncate(outer);
    }

    fn declare(&mut self, item: &Item) {
        match item {
            Item::Use(import) => self.scope.import(import),
            Item::Macro(rules) => _ = self.define(rules),
            Item::Mod(module @ syn::ItemMod { content: Some((_, items)), .. }) => {
                self.in_module(module, |this| items.iter().for_each(|item| this.declare(item)));
            }
            Item::Mod(module) => self.scope.spaces.add_file(self.scope.at, module),
            _ => {}
        }
    }

    fn define(&mut self, item: &syn::ItemMacro) -> Option<Rc<Definition>> {
        let name = tokens::key(item.ident.as_ref()?);
        let definition =
            Rc::new(Definition::parse(item.mac.tokens.clone(), self.edition, Home::Here, &mut self.marks)?);
        if has_attribute(&item.attrs, "macro_export") {
            self.scope.spaces.exported.insert(name.clone(), definition.clone());
        }
        self.scope.textual.push((name, definition.clone()));
        Some(definition)
    }

    fn in_module(&mut self, module: &syn::ItemMod, inside: impl FnOnce(&mut Self)) {
        let (parent, outer) = (self.scope.at, self.scope.textual.len());
        self.scope.at = self.scope.spaces.module(parent, module);
        inside(self);
        self.scope.at = parent;
        if !has_attribute(&module.attrs, "macro_use") {
            self.scope.textual.truncate(outer);
        }
    }

    /// `visit` expands a function. Returns its source as an attribute, if it may turn out to be host code.
    fn function(&mut self, source: Option<TokenStream>, visit: impl FnOnce(&mut Self)) -> Option<Attribute> {
        let (budget, rooted_calls) = (self.budget, self.scope.rooted_calls);
        visit(self);
        // rustc would not hand the rules of a macro in the body to a kernel there.
        let has_own_kernels =
            |source: &TokenStream| ["macro_rules", "amp"].iter().all(|it| mentions(source.clone(), &[*it]));
        let source = source
            .filter(|it| self.budget != budget && self.scope.rooted_calls == rooted_calls && !has_own_kernels(it));
        source.map(written::attribute)
    }

    /// A function's tokens, if the user wrote it in a module that is to judge it.
    fn source(&self, signature: &syn::Signature, body: &impl ToTokens) -> Option<TokenStream> {
        let is_judged = self.need == Need::Lazy && self.open_calls.is_empty() && !self.scope.is_in_block();
        is_judged.then(|| quote!(#signature #body))
    }

    fn definition(&mut self, call: &Macro, makes_items: bool) -> Option<Rc<Definition>> {
        // A macro's variables must all be in sight to be told apart, and an impl of a marked trait must be marked.
        if self.need == Need::Nothing && self.open_calls.is_empty() && !makes_items {
            return None;
        }
        let (found, is_guess) = self.scope.find(&call.path, self.need == Need::Marked);
        let definition = self.rules(found, call, makes_items)?;
        if is_guess {
            self.scope.confirm(&call.path, &definition, self.is_list);
        }
        Some(definition)
    }

    fn rules(&mut self, found: Found, call: &Macro, makes_items: bool) -> Option<Rc<Definition>> {
        let name = last_name(&call.path);
        let answer = match found {
            Found::Here(definition) => return Some(definition),
            _ if self.need == Need::Nothing => return None,
            Found::Known if !is_among(name, &HIDES_ITEMS) => return None,
            Found::Known | Found::Unmarked => &Answer::Unmarked,
            Found::Outside(route, path) => {
                let key = path_key(&path);
                let is_same = |known, other: &syn::Path| known == route && path_key(other) == key;
                let Some(number) = self.answers.macros.iter().position(|it| is_same(it.0, &it.1)) else {
                    let asked = &mut self.outcome.questions.macros;
                    asked.extend((!asked.iter().any(|it| is_same(it.0, &it.1))).then_some((route, path)));
                    return None;
                };
                if let Some(definition) = &self.outside[number] {
                    return Some(definition.clone());
                }
                &self.answers.macros[number].2
            }
        };
        if matches!(answer, Answer::Refused) && (makes_items || self.need == Need::Lazy) {
            let problem = format!("the macro `{}!` is not marked", tokens::text(name));
            let fix =
                "put `#[restrict(cpu, amp)]` on its `macro_rules!`, or `#[restrict(cpu)]` on the item that calls it";
            self.outcome.errors.push(MACRO.error(&call.path, problem, fix));
        } else if makes_items {
            self.outcome.unmarked.push(called_name(&tokens::unmarked(name)));
        }
        None
    }

    /// If a call is ours to expand, parses its expansion and has `then` expand the calls in that. Err if it fails.
    fn expand<T>(
        &mut self,
        call: &Macro,
        makes_items: bool,
        parse: impl FnOnce(ParseStream) -> syn::Result<T>,
        then: impl FnOnce(&mut Self, T) -> T,
    ) -> Option<Result<T, syn::Error>> {
        let definition = self.definition(call, makes_items)?;
        let name = last_name(&call.path);
        self.open_calls.push(name.span());
        let expansion = self.transcribe(&definition, call).and_then(|tokens| input::parse(parse, tokens));
        let expansion = expansion.map(|it| then(self, it));
        self.open_calls.pop();
        // What an endless macro has made so far would only add errors.
        let expansion =
            expansion.and_then(|made| if self.budget == 0 { Err(self.overflow(name.span())) } else { Ok(made) });
        Some(expansion.inspect_err(|error| self.outcome.errors.push(error.clone())))
    }

    fn transcribe(&mut self, definition: &Definition, call: &Macro) -> syn::Result<TokenStream> {
        let name = tokens::text(last_name(&call.path));
        let outermost = self.open_calls[0];
        let input = tokens::read(call.tokens.clone());
        let is_too_deep = self.open_calls.len() > MAX_CALL_DEPTH || self.nesting > MAX_NESTING;
        let expansion = match is_too_deep {
            true => Err(Failure::TooLong),
            false => definition.expand(&input, outermost, &mut self.marks, &mut self.budget),
        };
        let failure = match expansion {
            Ok(tokens) => return Ok(tokens::write(&tokens, Form::Code)),
            Err(failure) => failure,
        };
        let (problem, fix) = match failure {
            Failure::NoRule => (format!("no rule of `{name}!` matches this call"), "compare it with the definition"),
            Failure::Repetition => {
                (format!("the variables of `{name}!` don't repeat as its rule does"), "give its lists one length")
            }
            Failure::Ambiguous => (
                format!(
                    "`{name}!` has rules for several kinds of fragment, and marked code can't see which kind it is given"
                ),
                "have the macro round this code take that argument as an `ident` or a `tt`",
            ),
            Failure::TooLong => return Err(self.overflow(outermost)),
        };
        Err(MACRO.error(&call.path, problem, fix))
    }

    /// Every later call fails at once, with the same error, which rustc shows only once.
    fn overflow(&mut self, at: Span) -> syn::Error {
        self.budget = 0;
        let problem = format!("this macro nests over {MAX_CALL_DEPTH} calls deep, or writes over {MAX_TOKENS} tokens");
        let at = Ident::new("_", *self.first_overflow.get_or_insert(at));
        TOO_DEEP.error(at, problem, "end its recursion sooner, or write a loop")
    }

    fn with_need<T>(&mut self, need: Need, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.need, need);
        let result = inside(self);
        self.need = outer;
        result
    }

    fn need_of(&self, attributes: &[Attribute], is_module: bool) -> Need {
        match Restriction::written(attributes) {
            Some(Restriction::Cpu) => Need::Nothing,
            Some(_) if is_module => Need::Lazy,
            Some(_) => Need::Marked,
            None if self.need == Need::Lazy && is_test(attributes) => Need::Nothing,
            None if is_module && self.need == Need::Marked => Need::Lazy,
            None => self.need,
        }
    }

    pub fn items(&mut self, items: &mut Vec<Item>) {
        *items = self.members(std::mem::take(items));
        items.splice(..0, self.scope.confirmations());
    }

    fn members<T: Member>(&mut self, members: Vec<T>) -> Vec<T> {
        let mut output = Vec::new();
        for mut member in members {
            let Some((attributes, call)) = member.call() else {
                let mut need = self.need;
                member.visit(&mut OwnAttributes(Some(&mut |attributes| need = self.need_of(attributes, false))));
                self.with_need(need, |this| member.visit(this));
                output.push(member);
                continue;
            };
            let then = |this: &mut Self, made| {
                let made = T::configure(made, &mut this.configure());
                this.look_ahead(made.iter().filter_map(T::as_item));
                this.members(made)
            };
            let need = self.need_of(attributes, false);
            let specifiers: Vec<_> = attributes.iter().filter(|it| is_specifier(it)).cloned().collect();
            let Some(made) = self.with_need(need, |this| this.expand(call, true, parse_all, then)) else {
                // An impl that inherits gets a `#[restrict]` of its own, which must see the specifier too.
                if !T::IS_ASSOCIATED || self.is_one_item && self.scope.is_outermost() {
                    member.visit(&mut OwnAttributes(Some(&mut |attributes| attributes.retain(|it| !is_specifier(it)))));
                }
                output.push(member);
                continue;
            };
            for mut member in made.unwrap_or_default() {
                member.visit(&mut Specify(&specifiers));
                output.push(member);
            }
        }
        output
    }

    fn statements(&mut self, statements: Vec<Stmt>, has_value: bool) -> Vec<Stmt> {
        let mut output = Vec::new();
        let count = statements.len();
        for (at, mut statement) in statements.into_iter().enumerate() {
            let (call, semicolon) = match &statement {
                Stmt::Macro(it) => (&it.mac, it.semi_token),
                Stmt::Expr(Expr::Macro(it), semicolon) => (&it.mac, *semicolon),
                _ => {
                    self.visit_stmt_mut(&mut statement);
                    output.push(statement);
                    continue;
                }
            };
            let is_value = has_value && semicolon.is_none() && at + 1 == count;
            let parse = |input: ParseStream| {
                let ahead = input.fork();
                if is_value && ahead.parse::<Expr>().is_ok() && ahead.is_empty() {
                    return Ok(vec![Stmt::Expr(input.parse()?, None)]);
                }
                Block::parse_within(input)
            };
            let then = |this: &mut Self, stmts| {
                let mut block = Block { brace_token: Default::default(), stmts };
                this.configure().visit_block_mut(&mut block);
                this.look_ahead(block.stmts.iter().filter_map(as_item));
                this.statements(block.stmts, is_value)
            };
            match self.expand(call, false, parse, then) {
                Some(Ok(mut made)) => {
                    if let Some(
                        Stmt::Expr(_, end @ None) | Stmt::Macro(syn::StmtMacro { semi_token: end @ None, .. }),
                    ) = made.last_mut().filter(|_| !is_value)
                    {
                        *end = semicolon.or(Some(Default::default()));
                    }
                    output.extend(made);
                }
                Some(Err(error)) => output.push(Stmt::Expr(stand_in(error), semicolon)),
                None => {
                    if let Stmt::Macro(syn::StmtMacro { mac, .. })
                    | Stmt::Expr(Expr::Macro(syn::ExprMacro { mac, .. }), _) = &mut statement
                    {
                        self.visit_macro_mut(mac);
                    }
                    output.push(statement);
                }
            }
        }
        output
    }
}

fn as_item(statement: &Stmt) -> Option<&Item> {
    if let Stmt::Item(item) = statement { Some(item) } else { None }
}

impl VisitMut for Expander<'_> {
    fn visit_item_mut(&mut self, item: &mut Item) {
        let is_module = matches!(item, Item::Mod(_));
        let need = match markable_attributes(item) {
            Some(attributes) => self.need_of(attributes, is_module),
            None => Need::Nothing,
        };
        self.with_need(need, |this| visit_mut::visit_item_mut(this, item));
    }

    fn visit_item_macro_mut(&mut self, item: &mut syn::ItemMacro) {
        if let (Some(definition), Some(name)) = (self.define(item), &mut item.ident) {
            *name = tokens::spell(&tokens::text(name), definition.mark, name.span());
        }
    }

    fn visit_item_use_mut(&mut self, item: &mut syn::ItemUse) {
        self.scope.import(item);
    }

    fn visit_item_mod_mut(&mut self, module: &mut syn::ItemMod) {
        if let Some((braces, mut items)) = module.content.take() {
            self.in_module(module, |this| this.items(&mut items));
            module.content = Some((braces, items));
        }
    }

    fn visit_item_fn_mut(&mut self, item: &mut syn::ItemFn) {
        let source = self.source(&item.sig, &item.block);
        let written = self.function(source, |this| visit_mut::visit_item_fn_mut(this, item));
        item.attrs.extend(written);
    }

    fn visit_impl_item_fn_mut(&mut self, item: &mut syn::ImplItemFn) {
        let source = self.source(&item.sig, &item.block);
        let written = self.function(source, |this| visit_mut::visit_impl_item_fn_mut(this, item));
        item.attrs.extend(written);
    }

    fn visit_trait_item_fn_mut(&mut self, item: &mut syn::TraitItemFn) {
        let source = self.source(&item.sig, &item.default);
        let written = self.function(source, |this| visit_mut::visit_trait_item_fn_mut(this, item));
        item.attrs.extend(written);
    }

    fn visit_item_impl_mut(&mut self, item: &mut syn::ItemImpl) {
        let members = std::mem::take(&mut item.items);
        visit_mut::visit_item_impl_mut(self, item);
        item.items = self.members(members);
    }

    fn visit_item_trait_mut(&mut self, item: &mut syn::ItemTrait) {
        let members = std::mem::take(&mut item.items);
        visit_mut::visit_item_trait_mut(self, item);
        item.items = self.members(members);
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        let (parent, outer) = (self.scope.at, self.scope.textual.len());
        self.scope.at = self.scope.spaces.add(parent, true);
        self.look_ahead(block.stmts.iter().filter_map(as_item));
        block.stmts = self.statements(std::mem::take(&mut block.stmts), true);
        block.stmts.splice(..0, self.scope.confirmations().map(Stmt::Item));
        self.scope.at = parent;
        self.scope.textual.truncate(outer);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let parse = |input: ParseStream| Ok((input.parse()?, input.parse::<Option<syn::Token![;]>>()?).0);
        let then = |this: &mut Self, mut made: Expr| {
            this.configure().visit_expr_mut(&mut made);
            this.visit_expr_mut(&mut made);
            made
        };
        self.nesting += 1;
        match expr {
            Expr::Macro(call) if let Some(made) = self.expand(&call.mac, false, parse, then) => {
                let span = last_name(&call.mac.path).span();
                *expr = match made.unwrap_or_else(stand_in) {
                    made @ (Expr::Lit(_) | Expr::Path(_) | Expr::Paren(_) | Expr::Tuple(_) | Expr::Array(_)) => made,
                    // It may be a format string.
                    made @ Expr::Macro(_) if is_text(&made) => made,
                    made => input::parenthesised(made, Vec::new(), span),
                };
            }
            // rustc evaluates these.
            _ if Restriction::is_host_code(expr) => {
                self.with_need(Need::Nothing, |this| visit_mut::visit_expr_mut(this, expr))
            }
            Expr::Repeat(repeat) => {
                self.visit_expr_mut(&mut repeat.expr);
                self.with_need(Need::Nothing, |this| this.visit_expr_mut(&mut repeat.len));
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        self.nesting -= 1;
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        let then = |this: &mut Self, mut made: Pat| {
            this.configure().visit_pat_mut(&mut made);
            this.visit_pat_mut(&mut made);
            made
        };
        let Pat::Macro(call) = pattern else { return visit_mut::visit_pat_mut(self, pattern) };
        let span = generated_at(last_name(&call.mac.path).span());
        match self.expand(&call.mac, false, Pat::parse_multi_with_leading_vert, then) {
            Some(Ok(made @ (Pat::Or(_) | Pat::Range(_)))) => {
                *pattern = Pat::Paren(syn::PatParen {
                    attrs: Vec::new(),
                    paren_token: syn::token::Paren(span),
                    pat: made.into(),
                });
            }
            Some(made) => *pattern = made.unwrap_or_else(|_| syn::parse_quote!(_)),
            None => {}
        }
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        let then = |this: &mut Self, mut made: Type| {
            this.visit_type_mut(&mut made);
            made
        };
        match ty {
            Type::Macro(call) if let Some(Ok(made)) = self.expand(&call.mac, false, Type::parse, then) => *ty = made,
            Type::Array(array) => {
                self.visit_type_mut(&mut array.elem);
                self.with_need(Need::Nothing, |this| this.visit_expr_mut(&mut array.len));
            }
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        // Arguments that call no macro stay as they are written, for the message of an `assert!`.
        if super::is_needed(call.tokens.clone())
            || self.scope.textual.iter().any(|it| crate::desugar::is_std_macro(&it.0))
        {
            let written = call.tokens.clone();
            let is_assertion = ["assert", "debug_assert"].iter().any(|name| last_name(&call.path) == name);
            let mut is_bare = false;
            visit_arguments(call, |arguments| {
                is_bare = matches!(arguments, super::arguments::Arguments::List(list) if list.len() == 1 && !list.trailing_punct());
                arguments.visit(&mut self.configure());
                arguments.visit(self);
            });
            if is_assertion && is_bare {
                let text = format!("assertion failed: {}", tokens::write(&tokens::read(written), Form::Text));
                let text = text.replace('{', "{{").replace('}', "}}").replace("! (", "!(");
                call.tokens.extend(quote!(, #text));
            }
        }
    }

    fn visit_generic_argument_mut(&mut self, argument: &mut syn::GenericArgument) {
        let is_constant = !matches!(argument, syn::GenericArgument::Type(_) | syn::GenericArgument::AssocType(_));
        let need = if is_constant { Need::Nothing } else { self.need };
        self.with_need(need, |this| visit_mut::visit_generic_argument_mut(this, argument));
    }

    fn visit_variant_mut(&mut self, variant: &mut syn::Variant) {
        self.visit_fields_mut(&mut variant.fields);
        self.with_need(Need::Nothing, |this| {
            variant.discriminant.iter_mut().for_each(|it| this.visit_expr_mut(&mut it.1))
        });
    }

    fn visit_impl_item_const_mut(&mut self, item: &mut syn::ImplItemConst) {
        self.with_need(Need::Nothing, |this| visit_mut::visit_impl_item_const_mut(this, item));
    }

    fn visit_trait_item_const_mut(&mut self, item: &mut syn::TraitItemConst) {
        self.with_need(Need::Nothing, |this| visit_mut::visit_trait_item_const_mut(this, item));
    }

    fn visit_impl_item_type_mut(&mut self, item: &mut syn::ImplItemType) {
        self.with_need(Need::Nothing, |this| visit_mut::visit_impl_item_type_mut(this, item));
    }

    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}
}
