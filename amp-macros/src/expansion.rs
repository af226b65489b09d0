//! Expands the macros and applies the `#[cfg]`s in a macro's input, before the rest of this crate sees it.
//!
//! `amp_check::expand` does that, but may have questions for rustc. The output is then code that finds the answers, and
//! calls [`resume`] with them and the input.

use amp_check::catalogue::{Errors, MACRO};
use amp_check::expand::{self, Answers, Code, Outcome};
use amp_check::syntax::parse_all;
use amp_check::{Restriction, input, rustc};
use proc_macro2::{Group, Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Item};

use crate::questions::{self, braced, marked_macro};
use crate::tokens::{self, SUPPORT};
use crate::{closure, file_modules, items};

/// One of our macros, and its arguments apart from the code.
#[derive(Clone)]
pub enum Task {
    /// `#[restrict(..)]`.
    Item(TokenStream),
    /// `restricted!`.
    Items,
    Overload,
    /// `amp!`, with the library's path.
    Closure(TokenStream),
}

impl ToTokens for Task {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::Item(specifier) => quote!(item {#specifier}),
            Self::Items => quote!(items {}),
            Self::Overload => quote!(overload {}),
            Self::Closure(library) => quote!(closure {#library}),
        });
    }
}

pub fn start(task: Task, source: TokenStream) -> TokenStream {
    if !expand::is_needed(source.clone()) {
        return task.finish(source);
    }
    task.run(source, &Answers::default(), TokenStream::new())
}

/// The input is a task, its source, and the record of every question with its answer.
pub fn resume(input: TokenStream) -> syn::Result<TokenStream> {
    let parse = |input: ParseStream| {
        Ok((input.parse::<Ident>()?, braced(input)?, input.parse::<Group>()?.stream(), input.parse()?))
    };
    let (name, arguments, source, record): (_, _, _, TokenStream) = parse.parse2(input)?;
    let task = match &*name.to_string() {
        "item" => Task::Item(arguments),
        "items" => Task::Items,
        "made" => return Ok(mark_made(arguments, source)),
        "overload" => Task::Overload,
        _ => Task::Closure(arguments),
    };
    Ok(task.run(source, &questions::read.parse2(record.clone())?, record))
}

/// Marks what a marked macro has made in unmarked code, unless that turns out to be statements or methods.
fn mark_made(restriction: TokenStream, made: TokenStream) -> TokenStream {
    let is_of_module = |item: &Item| match item {
        Item::Fn(function) => function.sig.receiver().is_none(),
        other => !matches!(other, Item::Verbatim(_)),
    };
    match input::parse(parse_all, made.clone()) {
        Ok(items) if items.iter().all(is_of_module) => start(Task::Items, quote!(#![restrict(#restriction)] #made)),
        _ => made,
    }
}

fn file(items: Vec<Item>) -> syn::File {
    let mut file: syn::File = syn::parse_quote!();
    file.items = items;
    file
}

/// The input of `restricted!`: its restriction, and its items.
fn module_body(input: ParseStream) -> syn::Result<(Restriction, Vec<Item>)> {
    let mut attributes = Attribute::parse_inner(input)?;
    let restriction = Restriction::take(&mut attributes)?.filter(|_| attributes.is_empty()).ok_or_else(|| {
        let fix = "start with `#![restrict(cpu, amp)]`, and put other inner attributes before the macro";
        amp_check::catalogue::SPECIFIER.error(
            attributes.first(),
            "`restricted!` takes one specifier, and then items",
            fix,
        )
    })?;
    Ok((restriction, parse_all(input)?))
}

impl Task {
    fn parse(&self, source: TokenStream) -> syn::Result<Code> {
        Ok(match self {
            Self::Item(specifier) => {
                let restriction = Restriction::parse(specifier.clone(), quote!(restrict))?;
                Code::Marked(restriction, file(input::parse(parse_all, source)?))
            }
            Self::Items => {
                let (restriction, items) = input::parse(module_body, source)?;
                Code::Inheriting(restriction, file(items))
            }
            Self::Overload => Code::Marked(Restriction::Amp, file(input::parse(parse_all, source)?)),
            Self::Closure(_) => {
                let parser = |input: ParseStream| Ok((input.parse()?, input.parse::<Option<syn::Token![,]>>()?).0);
                Code::Closure(input::parse(parser, source)?)
            }
        })
    }

    fn run(self, source: TokenStream, answers: &Answers, record: TokenStream) -> TokenStream {
        // The usual way reports what can't be parsed.
        let Ok(mut code) = self.parse(source.clone()) else { return self.finish(source) };
        let mut header = TokenStream::new();
        match &mut code {
            Code::Marked(restriction, file)
                if let [Item::Macro(item @ syn::ItemMacro { ident: Some(_), .. })] = &file.items[..] =>
            {
                return marked_macro::mark(item, *restriction, true);
            }
            Code::Inheriting(restriction, file) => {
                header = quote!(#![restrict(#restriction)]);
                if let Some(pieces) = file_modules::split(&mut file.items, &header) {
                    return pieces;
                }
            }
            _ => {}
        }
        let is_call = matches!(&code, Code::Marked(_, file) if matches!(file.items[..], [Item::Macro(_)]));
        let Outcome { questions, code, relays, errors, unmarked } = expand::expand(code, rustc::edition(), answers);
        if !questions.is_empty() {
            let support = if let Self::Closure(library) = &self { quote!(#library::support) } else { quote!(#SUPPORT) };
            let asking = questions::ask(&questions, &support, quote!(#self {#source} #record));
            return if matches!(self, Self::Closure(_)) { quote!({ #asking }) } else { asking };
        }
        let warnings = unmarked.iter().map(warn_of_items);
        let errors = errors.into_tokens();
        match self {
            Self::Closure(_) if errors.is_empty() && relays.is_empty() => self.finish(code),
            Self::Closure(_) => {
                let closure = self.finish(code);
                quote!({ #errors #(#relays)* #closure })
            }
            Self::Item(specifier) if is_call => {
                let items = Self::Items.finish(quote!(#![restrict(#specifier)] #code));
                quote!(#(#relays)* #items #errors #(#warnings)*)
            }
            _ => {
                let items = self.finish(quote!(#header #code));
                quote!(#(#relays)* #items #errors #(#warnings)*)
            }
        }
    }

    /// Does the macro's own work.
    fn finish(self, code: TokenStream) -> TokenStream {
        match self {
            Self::Item(specifier) => items::restrict(specifier, code),
            Self::Items => {
                let mut errors = Errors::default();
                let mut output = TokenStream::new();
                if let Some((restriction, mut items)) = errors.keep(input::parse(module_body, code)) {
                    items.iter_mut().for_each(|item| input::KeepPrecedence.visit_item_mut(item));
                    items::module::mark_module(&mut items, None, restriction);
                    output.extend(items.iter().map(ToTokens::to_token_stream));
                }
                output.extend(errors.into_tokens());
                output
            }
            Self::Overload => items::overload::functions(code),
            Self::Closure(library) => {
                closure::expand(quote!(#library, #code)).unwrap_or_else(|errors| tokens::error_expression(&errors))
            }
        }
    }
}

/// A use of something deprecated is the only warning that stable Rust lets a macro give.
fn warn_of_items(name: &Ident) -> TokenStream {
    let note = format!(
        "{MACRO}: the items that `{name}!` makes stay host code, since it is not a marked `macro_rules!`. \
         Mark that with `#[restrict(cpu, amp)]`, or put `#[restrict(cpu)]` on this call"
    );
    quote!(const _: () = {
        #[deprecated(note = #note)]
        #[allow(non_upper_case_globals)]
        const #name: () = ();
        #name
    };)
}
