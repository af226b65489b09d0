//! Bounds on `num_traits::Float`, whose name is too common for its spelling to prove anything.

use syn::punctuated::Punctuated;
use syn::{Path, Token, TypeParamBound, parse_quote};

use crate::tokens;

/// Whether the path names the crate, so that the bound can have its mirror outright.
pub fn is_spelt_out(path: &Path) -> bool {
    let [first, last] = [path.segments.first(), path.segments.last()];
    cfg!(feature = "num-traits")
        && first.is_some_and(|it| it.ident == "num_traits")
        && last.is_some_and(|it| it.ident == "Float")
}

/// To any other `Float`, adds a bound that implies the mirror if that trait implies `num_traits::Float`.
///
/// rustc resolves such a bound on a parameter, but not on an associated type or an opaque result.
pub fn add_probes(bounds: &mut Punctuated<TypeParamBound, Token![+]>) {
    let probes = bounds.iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(bound) if may_be_float(&bound.path) => Some(probe(&bound.path)),
        _ => None,
    });
    bounds.extend(probes.collect::<Vec<_>>());
}

fn may_be_float(path: &Path) -> bool {
    let is_named = |last: &syn::PathSegment| last.arguments.is_none() && last.ident.to_string().ends_with("Float");
    cfg!(feature = "num-traits") && !is_spelt_out(path) && path.segments.last().is_some_and(is_named)
}

/// Where an inherent constant's bound fails, the path finds `NotFloat`'s.
fn probe(path: &Path) -> TypeParamBound {
    let (support, quiet) = (tokens::support(), tokens::quiet());
    parse_quote!(#support::FloatIf<#support::Mark<{
        #quiet use #support::NotFloat as _;
        #quiet struct RestrictAmpProbe<T>(T);
        #quiet impl<RestrictAmpType: #path> RestrictAmpProbe<RestrictAmpType> {
            const IS_FLOAT: bool = <#support::Has<RestrictAmpType>>::IS_FLOAT;
        }
        <RestrictAmpProbe<f32>>::IS_FLOAT
    }>>)
}
