//! Puts questions to rustc, and reads its answers.
//!
//! Each answer ends up in a `macro_rules!` of its own. Each of those adds its question and its answer to the record, and
//! calls the next; the last calls `resume`:
//!
//! ```text
//! answer0! { [answer1] {question 0} [support::resume] {question 1} state }
//! answer1! { [support::resume] {question 1} state {question 0} {answer 0} }
//! ```

pub mod marked_macro;
mod probe;

use amp_check::expand::{Answer, Answers, Questions, Route};
use amp_check::syntax::{last_name, parse_all};
use proc_macro2::{Ident, Punct, Spacing, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{LitInt, Path};

use self::probe::{Prober, Test};
use crate::compilation;

const ROUTES: [Route; 5] = [Route::Name, Route::TextualName, Route::Root, Route::Path, Route::Dependency];

/// A macro that gives this answer. `dollar` stands for a `$`.
pub fn define(name: impl ToTokens, dollar: impl ToTokens, answer: TokenStream) -> TokenStream {
    quote! {
        macro_rules! #name {
            ([#dollar(#dollar next:tt)*] #dollar question:tt #dollar(#dollar rest:tt)*) => {
                #dollar(#dollar next)*! { #dollar(#dollar rest)* #dollar question { #answer } }
            };
        }
    }
}

fn dollar() -> Punct {
    Punct::new('$', Spacing::Alone)
}

/// Items that find the answers, and then a call that resumes with `state`.
pub fn ask(questions: &Questions, support: &TokenStream, state: TokenStream) -> TokenStream {
    let mut prober = Prober::default();
    let mut output = TokenStream::new();
    let mut links = Vec::new();
    if !questions.conditions.is_empty() {
        let Questions { conditions, .. } = questions;
        let (name, numbers) = (prober.fresh_name(), 0..conditions.len());
        // rustc applies every `cfg_attr` of an item before it runs an attribute macro.
        output.extend(
            quote!(#[#support::conditions(#name)] #(#[cfg_attr(all(#conditions), holds(#numbers))])* const _: () = ();),
        );
        links.push((name, quote!(conditions #({#conditions})*)));
    }
    for (route, path) in &questions.macros {
        let name = prober.fresh_name();
        output.extend(fetch(&mut prober, *route, path, &name));
        let route = ROUTES.iter().position(|known| known == route);
        links.push((name, quote!(rules #route #path)));
    }
    let (names, questions): (Vec<_>, Vec<_>) = links.into_iter().unzip();
    let first = names.first();
    let next = names.iter().skip(1).map(ToTokens::to_token_stream).chain([quote!(#support::resume)]);
    quote!(#output #first! { #([#next] {#questions})* #state })
}

/// Items that define `answer`. To ask an unmarked macro for its rules is an error, so it is avoided where it can be.
fn fetch(prober: &mut Prober, route: Route, path: &Path, answer: &Ident) -> TokenStream {
    let name = last_name(path);
    let (marker, export_marker) = (marked_macro::marker_name(name), marked_macro::export_marker_name(name));
    let unmarked = define(answer, dollar(), quote!(unmarked));
    let request = |prober: &mut Prober, path: &dyn ToTokens| {
        let request = marked_macro::request(path, answer, dollar());
        let refusal = prober.define(Test::InScope(answer), quote!(), define(answer, dollar(), quote!(refused)));
        quote!(#request #refusal)
    };
    let (test, otherwise) = match route {
        Route::Path => return request(prober, path),
        Route::Dependency if !compilation::may_be_dependency(&path.segments[0].ident.unraw().to_string()) => {
            return request(prober, path);
        }
        Route::Name => {
            let imported = request(prober, name);
            (Test::Marker(&marker), prober.branch(Test::InScope(name), unmarked, imported))
        }
        Route::TextualName => (Test::Marker(&marker), unmarked),
        Route::Root => (Test::Marker(&export_marker), request(prober, path)),
        Route::Dependency => (Test::ExportedMarker(&path.segments[0].ident, &marker), unmarked),
    };
    let marked = request(prober, if route == Route::Dependency { path } else { name });
    prober.branch(test, marked, otherwise)
}

/// The attribute that defines the answer on conditions, from the `#[holds(..)]` that rustc has left on its item.
pub fn conditions(name: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let item: syn::ItemConst = syn::parse2(item)?;
    let numbers = item.attrs.iter().filter_map(|attribute| attribute.parse_args::<LitInt>().ok());
    Ok(define(name, dollar(), quote!(#(#numbers)*)))
}

pub fn read(record: ParseStream) -> syn::Result<Answers> {
    let mut answers = Answers::default();
    while !record.is_empty() {
        let (question, answer);
        syn::braced!(question in record);
        syn::braced!(answer in record);
        if question.parse::<Ident>()? == "conditions" {
            let holding =
                parse_all::<LitInt>(&answer)?.iter().map(LitInt::base10_parse).collect::<syn::Result<Vec<usize>>>()?;
            for number in (0..).take_while(|_| !question.is_empty()) {
                answers.conditions.push((braced(&question)?, holding.contains(&number)));
            }
            continue;
        }
        let route = ROUTES.get(question.parse::<LitInt>()?.base10_parse::<usize>()?);
        let route = *route.ok_or_else(|| question.error("expected a route"))?;
        let answer = match &*answer.parse::<Ident>()?.to_string() {
            "unmarked" => Answer::Unmarked,
            "refused" => Answer::Refused,
            _ => marked_macro::read(&answer)?,
        };
        answers.macros.push((route, question.parse()?, answer));
    }
    Ok(answers)
}

pub fn braced(input: ParseStream) -> syn::Result<TokenStream> {
    let inside;
    syn::braced!(inside in input);
    inside.parse()
}
