//! Rewrites std's macros and destructuring assignments into the forms that they stand for, so that
//! the rest of the macros meet fewer forms.

mod assignment;
mod format;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Item, Macro, Pat, Stmt, Token};

pub use self::format::{Format, Piece};
use crate::catalogue::MACRO;
use crate::hygiene::generated_at;
use crate::restriction::Restriction;
use crate::rustc::edition;
use crate::spelling::is_text;

/// The macros of std that amp code can use.
const MACROS: &str = "assert assert_eq assert_ne cfg column dbg debug_assert debug_assert_eq debug_assert_ne eprint \
                      eprintln line matches panic print println todo unimplemented unreachable";

/// The other macros of std.
const HOST_MACROS: &str = "cfg_select compile_error concat env file format format_args include include_bytes include_str \
                           module_path option_env r#try stringify thread_local try vec write writeln";

/// Whether std's prelude has a macro with this name.
pub(crate) fn is_std_macro(name: &str) -> bool {
    MACROS.split_whitespace().chain(HOST_MACROS.split_whitespace()).any(|known| known == name)
}

/// Desugars the body that `walk` visits. Returns the names that it took for std's macros, which rustc should confirm.
pub(crate) fn desugar(walk: impl FnOnce(&mut dyn VisitMut)) -> Vec<Ident> {
    let mut desugarer = Desugarer(Vec::new());
    walk(&mut desugarer);
    desugarer.0
}

/// Visits the parts of a desugared expression that a kernel evaluates: not a format's text, or the length of an array.
pub(crate) fn visit_operands(visitor: &mut impl VisitMut, expr: &mut Expr) {
    match expr {
        Expr::Call(call) if Format::of_call(call).is_some() => {
            call.args.iter_mut().filter(|it| !is_text(it)).for_each(|it| visitor.visit_expr_mut(it));
        }
        Expr::Repeat(repeat) => visitor.visit_expr_mut(&mut repeat.expr),
        _ => visit_mut::visit_expr_mut(visitor, expr),
    }
}

fn std_name(call: &Macro) -> Option<&Ident> {
    let names: Vec<_> = call.path.segments.iter().map(|segment| &segment.ident).collect();
    let (name, parents) = names.split_last()?;
    let is_std = matches!(parents, []) || matches!(parents, [root] if *root == "std" || *root == "core");
    (is_std && MACROS.split_whitespace().any(|known| *name == known)).then_some(name)
}

/// Why one of std's macros was left as it is.
pub(crate) fn mistake(call: &Macro) -> Option<syn::Error> {
    let problem = expand(std_name(call)?, call.tokens.clone()).err()?;
    let tokens = quote_spanned!(problem.span()=> _);
    let problem = format!("amp code can't read this macro's arguments: {problem}");
    Some(MACRO.error(tokens, problem, "see std's documentation of it"))
}

fn expand(name: &Ident, tokens: TokenStream) -> syn::Result<Expr> {
    let text = name.to_string();
    let span = generated_at(name.span());
    let panic = |opening: &str, rest| Format::join(Format::text(opening), ": ", rest).call("panic", name.span());
    let code = match &*text {
        "cfg" => quote_spanned!(span=> const { #name!(#tokens) }),
        "line" | "column" => quote_spanned!(span=> const { ::core::#name!(#tokens) }),
        "matches" => (|input: ParseStream| pattern_test(input, span)).parse2(tokens)?,
        "panic" => Format::parse_message(tokens, edition())?
            .unwrap_or(Format::text("explicit panic"))
            .call("panic", name.span()),
        "unreachable" => panic("internal error: entered unreachable code", Format::parse_message(tokens, edition())?),
        "todo" => panic("not yet implemented", Format::parse(tokens)?),
        "unimplemented" => panic("not implemented", Format::parse(tokens)?),
        "print" | "eprint" | "println" | "eprintln" => {
            let format = Format::parse(tokens)?.unwrap_or_default();
            let end = text.ends_with("ln").then(|| Format::text("\n"));
            Format::join(format, "", end).call(text.trim_end_matches("ln"), name.span())
        }
        "dbg" => (|input: ParseStream| debug_print(name.span(), input)).parse2(tokens)?,
        _ => {
            let parse = |input: ParseStream| assertion(text.trim_start_matches("debug_"), name.span(), input);
            let check = parse.parse2(tokens)?;
            let is_debug = text.starts_with("debug_");
            if is_debug { quote_spanned!(span=> if const { ::core::cfg!(debug_assertions) } { #check }) } else { check }
        }
    };
    syn::parse2(code)
}

/// Reads the arguments of `matches!`, and gives its `match`.
fn pattern_test(input: ParseStream, span: Span) -> syn::Result<TokenStream> {
    let value: Expr = input.parse()?;
    input.parse::<Token![,]>()?;
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let keyword: Option<Token![if]> = input.parse()?;
    let guard = keyword.map(|_| input.parse::<Expr>()).transpose()?;
    input.parse::<Option<Token![,]>>()?;
    Ok(quote_spanned!(span=> (match #value { #pattern #keyword #guard => true, _ => false })))
}

/// An expression, the tokens that it was written with, and the comma after it.
fn operand(input: ParseStream) -> syn::Result<(Expr, TokenStream)> {
    let mut cursor = input.cursor();
    let value = input.parse()?;
    let written = std::iter::from_fn(|| {
        let (token, next) = cursor.token_tree().filter(|_| cursor < input.cursor())?;
        cursor = next;
        Some(token)
    });
    let written = written.collect();
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    Ok((value, written))
}

fn assertion(name: &str, at: Span, input: ParseStream) -> syn::Result<TokenStream> {
    let span = generated_at(at);
    let (first, written) = operand(input)?;
    let second = (name != "assert").then(|| operand(input)).transpose()?;
    let message = input.parse()?;
    let message = if second.is_none() { Format::parse_message(message, edition())? } else { Format::parse(message)? };
    let Some((second, _)) = second else {
        let panic = message.unwrap_or(Format::text(&format!("assertion failed: {written}"))).call("panic", at);
        return Ok(quote_spanned!(span=> if !(#first) { #panic }));
    };
    let [left, right] = ["restrict_amp_left", "restrict_amp_right"].map(|name| Ident::new(name, span));
    let operator = if name == "assert_eq" { quote_spanned!(span=> ==) } else { quote_spanned!(span=> !=) };
    let opening = Format::join(Format::text(&format!("assertion `left {operator} right` failed")), ": ", message);
    let values = Format::parse(quote!("\n  left: {:?}\n right: {:?}", #left, #right))?;
    let panic = Format::join(opening, "", values).call("panic", at);
    Ok(quote_spanned!(span=> match (&(#first), &(#second)) {
        (#left, #right) => if !(*#left #operator *#right) { #panic }
    }))
}

fn debug_print(at: Span, input: ParseStream) -> syn::Result<TokenStream> {
    let span = generated_at(at);
    let location = quote_spanned!(at=> ::core::file!(), ::core::line!(), ::core::column!());
    let value = Ident::new("restrict_amp_value", span);
    let mut each = Punctuated::<_, Token![,]>::new();
    while !input.is_empty() {
        let (operand, written) = operand(input)?;
        let written = written.to_string();
        let format = Format::parse(quote!("[{}:{}:{}] {} = {:#?}\n", #location, #written, #value))?;
        let print = format.unwrap_or_default().call("eprint", at);
        each.push(quote_spanned!(span=> match #operand { #value => { #print; #value } }));
    }
    if each.is_empty() {
        return Ok(Format::parse(quote!("[{}:{}:{}]\n", #location))?.unwrap_or_default().call("eprint", at));
    }
    Ok(quote_spanned!(span=> (#each)))
}

struct Desugarer(Vec<Ident>);

impl VisitMut for Desugarer {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            _ if Restriction::is_host_code(expr) => return,
            Expr::Macro(call) => {
                let Some(name) = std_name(&call.mac).cloned() else { return };
                let Ok(expanded) = expand(&name, call.mac.tokens.clone()) else { return };
                self.0.extend(call.mac.path.get_ident().filter(|name| !self.0.contains(name)).cloned());
                *expr = expanded;
                return self.visit_expr_mut(expr);
            }
            Expr::Assign(written) if let Some(expanded) = assignment::take_apart(written) => *expr = expanded,
            _ => {}
        }
        visit_operands(self, expr);
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        block.stmts.retain(|statement| !matches!(statement, Stmt::Expr(Expr::Verbatim(it), _) if it.is_empty()));
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        if let Stmt::Macro(call) = statement
            && std_name(&call.mac).is_some()
        {
            let expr = syn::ExprMacro { attrs: call.attrs.clone(), mac: call.mac.clone() };
            *statement = Stmt::Expr(Expr::Macro(expr), call.semi_token);
        }
        visit_mut::visit_stmt_mut(self, statement);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
}
