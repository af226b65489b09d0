//! The parts of Rust that amp code can't use, as far as syntax shows them.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, ExprClosure, Item, Lit, Pat, Signature, Type};

use crate::catalogue::{Errors, HOST_CONSTRUCT, MACRO, SPECIFIER, TOO_DEEP, UNSUPPORTED};
use crate::desugar::{self, Format};
use crate::restriction::{Restriction, is_specifier};
use crate::spelling::{Callee, is_text, overloaded_names, takes_message};
use crate::statics::mutable_static;
use crate::syntax::{last_name, type_name};

/// How deep an expression may nest; each operator of a chain, and each `else if`, counts.
const MAX_EXPRESSION_DEPTH: usize = 400;

const NO_STRINGS: &str = "keep text on the host, and pass a number or an enum";

/// Who wrote a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Author {
    /// A user of restrict-amp.
    #[default]
    User,
    /// restrict-amp, for a user's `#[derive]`.
    Derive,
    /// restrict-amp itself.
    Library,
}

/// Checks the attributes and the fields of a device type.
pub fn check_fields<'a>(
    attributes: impl IntoIterator<Item = &'a Attribute>,
    fields: impl IntoIterator<Item = &'a syn::Field>,
) -> syn::Result<()> {
    check(|rules| {
        for attribute in attributes {
            rules.visit_attribute(attribute);
            if attribute.path().is_ident("repr") && attribute.meta.to_token_stream().to_string().contains("packed") {
                let fix = "remove `packed`: a device's layout has no padding anyway";
                rules.unsupported(attribute, "a packed struct", fix);
            }
        }
        fields.into_iter().for_each(|field| rules.visit_field(field));
    })
}

/// Checks a restricted function that has no body.
pub fn check_signature(signature: &Signature) -> syn::Result<()> {
    check(|rules| rules.visit_signature(signature))
}

pub(crate) fn check_function(signature: &Signature, body: &Block, author: Author) -> syn::Result<()> {
    check(|rules| {
        rules.author = author;
        rules.visit_signature(signature);
        rules.visit_block(body);
    })
}

pub(crate) fn check_closure(closure: &ExprClosure) -> syn::Result<()> {
    check(|rules| {
        closure.attrs.iter().filter(|attribute| is_specifier(attribute)).for_each(|it| rules.visit_attribute(it));
        rules.visit_expr_closure(closure);
    })
}

/// Applies the rules to whatever `visit` visits.
pub(crate) fn check(visit: impl FnOnce(&mut Rules)) -> syn::Result<()> {
    let mut rules = Rules::default();
    visit(&mut rules);
    rules.errors.finish()
}

#[derive(Default)]
pub(crate) struct Rules {
    errors: Errors,
    author: Author,
    depth: usize,
    too_deep: bool,
}

impl Rules {
    fn forbidden(&mut self, tokens: impl ToTokens, what: &str, fix: &str) {
        self.errors.push(HOST_CONSTRUCT.error(tokens, format!("amp code can't use {what}"), fix));
    }

    fn unsupported(&mut self, tokens: impl ToTokens, what: impl Display, fix: &str) {
        self.errors.push(UNSUPPORTED.error(tokens, format!("amp code does not support {what} yet"), fix));
    }

    fn literal(&mut self, literal: &Lit) {
        match literal {
            Lit::Int(_) | Lit::Float(_) | Lit::Bool(_) | Lit::Char(_) | Lit::Byte(_) => {}
            Lit::Str(_) if self.author == Author::Library => {}
            _ => self.forbidden(literal, "strings", NO_STRINGS),
        }
    }

    fn expression(&mut self, expr: &Expr) {
        match expr {
            Expr::Async(block) => self.forbidden(block.async_token, "`async`", "remove it"),
            Expr::Await(wait) => self.forbidden(wait.await_token, "`await`", "wait on the host, before the launch"),
            Expr::Unsafe(block) if let Some(name) = mutable_static(&block.block) => {
                let fix = "capture a copy of its value, or keep it in an `Array`; a constant needs no `unsafe`";
                self.forbidden(name, "a `static mut`", fix)
            }
            Expr::RawAddr(_) => self.forbidden(expr, "raw pointers", "use a reference"),
            Expr::Call(call) if Format::of_call(call).is_some() => {
                call.args.iter().filter(|it| !is_text(it)).for_each(|it| self.visit_expr(it));
            }
            Expr::MethodCall(call) if takes_message(call) => self.visit_expr(&call.receiver),
            // An error may hold a message. Text in any other place is most likely for the host to work on.
            Expr::Call(call) if matches!(&*call.func, Expr::Path(it) if matches!(Callee::of(it), Callee::Constructor)) =>
            {
                self.visit_expr(&call.func);
                call.args.iter().filter(|it| !is_text(it)).for_each(|it| self.visit_expr(it));
            }
            Expr::TryBlock(_) | Expr::Yield(_) | Expr::Verbatim(_) => {
                self.unsupported(expr, "this syntax", "write it in stable Rust")
            }
            Expr::Lit(syn::ExprLit { lit: Lit::ByteStr(_), .. }) => {}
            Expr::Lit(literal) => self.literal(&literal.lit),
            // rustc evaluates these on the host.
            Expr::Const(_) => {}
            Expr::Repeat(repeat) => self.visit_expr(&repeat.expr),
            _ => visit::visit_expr(self, expr),
        }
    }
}

impl Visit<'_> for Rules {
    fn visit_signature(&mut self, signature: &Signature) {
        if let Some(keyword) = &signature.asyncness {
            self.forbidden(keyword, "`async`", "remove it: a launch returns as soon as it is queued");
        }
        if let Some(abi) = &signature.abi {
            self.forbidden(abi, "a foreign ABI", "remove it");
        }
        visit::visit_signature(self, signature);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        if self.depth < MAX_EXPRESSION_DEPTH {
            self.depth += 1;
            self.expression(expr);
            self.depth -= 1;
        } else if !std::mem::replace(&mut self.too_deep, true) {
            let problem = format!("this expression nests more than {MAX_EXPRESSION_DEPTH} deep");
            self.errors.push(TOO_DEEP.error(expr.to_token_stream().into_iter().next(), problem, "split it with `let`"));
        }
    }

    fn visit_expr_closure(&mut self, closure: &ExprClosure) {
        let mut attributes = closure.attrs.clone();
        if self.errors.keep(Restriction::take(&mut attributes)).flatten() == Some(Restriction::Cpu) {
            return;
        }
        if let Some(keyword) = &closure.asyncness {
            self.forbidden(keyword, "`async`", "remove it");
        }
        attributes.iter().for_each(|attribute| self.visit_attribute(attribute));
        closure.inputs.iter().for_each(|parameter| self.visit_pat(parameter));
        self.visit_return_type(&closure.output);
        self.visit_expr(&closure.body);
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        if !is_text(&field.expr) {
            visit::visit_field_value(self, field);
        }
    }

    fn visit_stmt_macro(&mut self, statement: &syn::StmtMacro) {
        if overloaded_names(&statement.mac).is_none() {
            self.visit_macro(&statement.mac);
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if let Some(mistake) = desugar::mistake(call) {
            return self.errors.push(mistake);
        }
        let name = crate::spelling::called_name(last_name(&call.path)).to_string();
        let fix = match &*name {
            "amp" => "write a plain closure: inside amp code it is restricted already",
            "vec" => "use a fixed array, such as `[0.0; 4]`",
            "format" | "write" | "writeln" => "a kernel has no strings, but it can `println!`",
            "asm" => "remove it: a device can't run the host's instructions",
            _ if desugar::is_std_macro(&name) => "use it on the host, or in a `const`",
            _ => "put `#[restrict(cpu, amp)]` on its `macro_rules!`, or write a marked function",
        };
        self.errors.push(MACRO.error(&call.path, format!("amp code can't use the macro `{name}!`"), fix));
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        match pattern {
            Pat::Verbatim(_) => self.unsupported(pattern, "this pattern", "write it in stable Rust"),
            Pat::Lit(literal) => self.literal(&literal.lit),
            _ => visit::visit_pat(self, pattern),
        }
    }

    fn visit_type(&mut self, ty: &Type) {
        match ty {
            Type::Ptr(_) => self.forbidden(ty, "raw pointers", "use a reference"),
            Type::FnPtr(_) => self.forbidden(ty, "function pointers", "take an `impl Fn(..)`"),
            Type::TraitObject(_) => self.forbidden(ty, "`dyn`", "take an `impl Trait`, or a generic parameter"),
            Type::Never(_) => self.unsupported(ty, "the type `!`", "return `()`"),
            Type::Path(path) if last_name(&path.path) == "PhantomData" => {}
            Type::Reference(syn::TypeReference { lifetime: Some(lifetime), elem, .. })
                if lifetime.ident == "static" && type_name(elem).is_some_and(|name| name == "str") => {}
            Type::Path(path) if path.path.is_ident("str") && self.author == Author::Library => {}
            Type::Path(path) if path.path.is_ident("str") => self.forbidden(ty, "strings", NO_STRINGS),
            Type::Array(array) => self.visit_type(&array.elem),
            _ => visit::visit_type(self, ty),
        }
    }

    fn visit_generic_argument(&mut self, argument: &syn::GenericArgument) {
        if !matches!(argument, syn::GenericArgument::Const(_)) {
            visit::visit_generic_argument(self, argument);
        }
    }

    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Const(_) | Item::Type(_) | Item::Use(_) | Item::Macro(syn::ItemMacro { ident: Some(_), .. }) => {}
            // These inherit the restriction, and are checked on their own.
            Item::Fn(_) | Item::Struct(_) | Item::Enum(_) | Item::Impl(_) | Item::Trait(_) | Item::Mod(_) => {}
            // Each copy of the body has its own, which only a change could show.
            Item::Static(item) if matches!(item.mutability, syn::StaticMutability::None) => {}
            Item::Static(item) => self.forbidden(&item.ident, "a `static mut`", "keep the value in an `Array`"),
            _ => {
                let start: TokenStream = item.to_token_stream().into_iter().take(2).collect();
                self.unsupported(start, "this item in a body", "move it outside");
            }
        }
    }

    fn visit_attribute(&mut self, attribute: &Attribute) {
        if is_specifier(attribute) {
            let fix = "remove it: it goes on an item, or on a closure inside marked code";
            self.errors.push(SPECIFIER.error(attribute, "`#[restrict]` can't go here", fix));
        } else if attribute.path().is_ident("cfg") {
            self.unsupported(attribute, "`#[cfg]` here", "put it on a whole statement, arm, field or argument");
        }
    }
}
