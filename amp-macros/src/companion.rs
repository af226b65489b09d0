//! Finds a free function's companion, which `items/function.rs` defines, from the path that the user wrote.

use amp_check::spelling::StdFunction;
use amp_check::syntax::{is_among, last_name};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use crate::num_traits;
use crate::tokens::{QUIET, Spans, private_names, without_arguments};

/// An expression for the companion of the free function at `path`, or else for a stand-in that reports host code.
///
/// A companion is an enum with the function's name and the one variant `RestrictAmp`. An unmarked function has none,
/// and naming it must not be an error. So the stand-in is imported under an alias, and the path under the same alias in
/// an inner scope. That hides the stand-in only if the path names a type too.
fn of(path: &syn::Path, arity: usize) -> TokenStream {
    let path = without_arguments(path);
    let stand_in = of_glam(last_name(&path)).unwrap_or_else(|| stand_in(arity).into_token_stream());
    // This hides a variable of the name, which `use` would refuse.
    let dummy = path.get_ident().map(|name| quote!(fn #name() {}));
    // `use` would also import the prelude's macro of this name, which is unstable.
    let stable = path.is_ident("deref").then(|| quote!(macro_rules! #path { () => {} }));
    private_names!(companion);
    quote!({
        #QUIET let #companion = {
            #stable
            use __amp::{#stand_in as __amp_companion, #stand_in::RestrictAmp};
            { #dummy { #dummy use #path as __amp_companion; { use __amp_companion::*; RestrictAmp } } }
        };
        #companion
    })
}

/// As `of`, but the library's companion if the path is to one of its [`namesakes`], however that was imported.
///
/// `mention` is a slot with the path's type. For `min`, that is compared with the type of `cmp::min`:
///
/// ```text
/// candidate(mention, cmp::min, cmp::min::<()>).either(std_functions::cmp::min::RestrictAmp, /* of(min) */)
/// ```
pub fn of_mention(path: &syn::Path, arity: usize, mention: impl ToTokens) -> TokenStream {
    namesakes(path).into_iter().fold(of(path, arity), |other, (ours, instance)| {
        quote!(__amp::candidate(#mention, #ours, #ours #instance).either(#ours::RestrictAmp, #other))
    })
}

/// The library's names for the functions of std, `libm` and num-traits that a path may be to, each with some generic arguments.
fn namesakes(path: &syn::Path) -> Vec<(TokenStream, TokenStream)> {
    // The library's own module needs no test.
    if path.segments[0].ident == "__amp" {
        return Vec::new();
    }
    let of_std = StdFunction::named(last_name(path)).map(|StdFunction { module, name, instance }| {
        let [module, name] = [module, name].map(|it| format_ident!("{it}"));
        (quote!(__amp::std_functions::#module::#name), instance.parse().unwrap_or_default())
    });
    of_std
        .chain(of_libm(last_name(path)).map(|ours| (ours, quote!())))
        .chain(num_traits::function(last_name(path)))
        .collect()
}

/// The library's name for the function of `libm` that is called this.
fn of_libm(written: &Ident) -> Option<TokenStream> {
    const DOUBLES: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 \
        expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma log log10 log1p log2 modf nextafter pow \
        remainder remquo rint round roundeven scalbn sin sincos sinh sqrt tan tanh tgamma trunc";
    let text = cfg!(feature = "libm").then(|| written.to_string())?;
    let is_known = matches!(&*text, "lgamma_r" | "lgammaf_r")
        || DOUBLES.split(' ').any(|double| matches!(text.strip_prefix(double), Some("" | "f")));
    let name = is_known.then(|| format_ident!("{text}"))?;
    Some(quote!(__amp::libm_functions::#name))
}

/// The stand-in for a companion that takes this many arguments.
pub fn stand_in(arity: usize) -> Ident {
    const MOST: usize = 12;
    format_ident!("HostFunction{}", arity.min(MOST))
}

/// The library's companion for a function that is named as one of glam's. Its sibling checks that it is glam's.
fn of_glam(written: &Ident) -> Option<TokenStream> {
    const LANES: [&str; 12] = ["", "b", "i8", "u8", "i16", "u16", "i", "u", "i64", "u64", "isize", "usize"];
    const OTHERS: [&str; 8] = ["vec3a", "bvec3a", "bvec4a", "quat", "mat2", "mat3", "mat3a", "mat4"];
    let text = written.to_string();
    let is_vector = matches!(text.split_once("vec"), Some((lane, "2" | "3" | "4")) if LANES.contains(&lane));
    let is_glam = cfg!(feature = "glam") && (is_vector || is_among(written, &OTHERS));
    let name = is_glam.then(|| format_ident!("{text}"))?;
    Some(quote!(glam_functions::#name))
}

/// A call of the function that runs natively. It fails to compile if the function is not marked.
pub fn native_call(path: &syn::Path, arguments: &[TokenStream]) -> TokenStream {
    if has_namesake(path) {
        // This is `native`, with a bound that settles the generic arguments of the mention.
        return call(named(path, arguments.len()), path, "guard", arguments);
    }
    call(checked(path, of(path, arguments.len())), path, "native", arguments)
}

/// A call of the sibling.
pub fn sibling_call(path: &syn::Path, arguments: &[TokenStream]) -> TokenStream {
    call(named(path, arguments.len()), path, "restrict_amp", arguments)
}

/// The companion, which is told what the path names, since an unmarked function could hide the marked one.
fn named(path: &syn::Path, arity: usize) -> TokenStream {
    private_names!(mention);
    let companion = checked(path, of_mention(path, arity, &mention));
    let slot = quote!(__amp::slot_of(&#path));
    if has_namesake(path) {
        quote!(({ let #mention = #slot; #companion.named(#mention) }))
    } else {
        quote!(#companion.named(#slot))
    }
}

fn has_namesake(path: &syn::Path) -> bool {
    !namesakes(path).is_empty()
}

/// `pointer` or `by_name`, for a function that is named but not called. The path may be a constant's after all.
pub fn value(path: &syn::Path, method: &str) -> TokenStream {
    private_names!(reader);
    let companion = of_mention(path, 0, quote!(__amp::read(#reader)));
    let named = quote!({
        #QUIET use __amp::NamedFunction as _;
        let #reader = || __amp::bits(&#path);
        (#companion).named(__amp::read(#reader)).or_constant(#reader)
    });
    call(Spans::of(path).locate(named), path, method, &[])
}

fn checked(path: &syn::Path, companion: TokenStream) -> TokenStream {
    let at = Spans::of(path);
    at.call("callee", at.locate(companion))
}

fn call(callee: TokenStream, path: &syn::Path, method: &str, arguments: &[TokenStream]) -> TokenStream {
    let span = Spans::of(path).last;
    let method = Ident::new(method, span);
    let generics = path.segments.last().map(|last| &last.arguments);
    quote_spanned!(span=> #callee.#method #generics(#(#arguments),*))
}
