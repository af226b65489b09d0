//! The code among the arguments of std's macros, which may call other macros and use their variables.

use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Arm, Expr, Lit, LitStr, Macro, Token};

use super::tokens::{self, Form};
use crate::input;
use crate::syntax::{last_name, lone_name};

/// The macros that take expressions, and where the format string is among them.
const WITH_EXPRESSIONS: [(&str, usize); 3] = [
    ("eprint eprintln format format_args panic print println todo unimplemented unreachable", 0),
    ("assert debug_assert write writeln", 1),
    ("assert_eq assert_ne debug_assert_eq debug_assert_ne", 2),
];

pub(super) enum Arguments {
    List(Punctuated<Expr, Token![,]>),
    /// Those of `vec![x; n]`.
    Repeat(Expr, Expr),
    /// Those of `matches!`.
    Match(Expr, Arm),
}

pub(super) fn format_position(name: &str) -> Option<usize> {
    WITH_EXPRESSIONS
        .iter()
        .find(|(names, _)| names.split(' ').any(|known| known == name))
        .map(|(_, position)| *position)
}

/// Lets `change` change a call's arguments, and says whether they could be read.
pub(super) fn visit_arguments(call: &mut Macro, change: impl FnOnce(&mut Arguments)) -> bool {
    let name = tokens::text(last_name(&call.path));
    let parse = |input: ParseStream| match &*name {
        "matches" => {
            let (value, _, rest): (_, Token![,], proc_macro2::TokenStream) =
                (input.parse()?, input.parse()?, input.parse()?);
            let mut rest = Vec::from_iter(rest);
            rest.pop_if(|last| last.to_string() == ",");
            Ok(Arguments::Match(value, syn::parse2(quote!(#(#rest)* => {}))?))
        }
        "vec" if is_repeat(input) => {
            let (value, _, len): (_, Token![;], _) = (input.parse()?, input.parse()?, input.parse()?);
            Ok(Arguments::Repeat(value, len))
        }
        _ => Punctuated::parse_terminated(input).map(Arguments::List),
    };
    if format_position(&name).is_none() && !matches!(&*name, "matches" | "vec" | "dbg" | "amp") {
        return false;
    }
    let code = tokens::write(&tokens::read(call.tokens.clone()), Form::Code);
    let Ok(mut arguments) = input::parse(parse, code) else { return false };
    change(&mut arguments);
    call.tokens = match arguments {
        Arguments::List(list) => list.into_token_stream(),
        Arguments::Repeat(value, len) => quote!(#value; #len),
        Arguments::Match(value, Arm { pat, .. }) => quote!(#value, #pat),
    };
    true
}

fn is_repeat(input: ParseStream) -> bool {
    let ahead = input.fork();
    ahead.parse::<Expr>().is_ok() && ahead.peek(Token![;])
}

impl Arguments {
    pub fn visit(&mut self, visitor: &mut impl VisitMut) {
        match self {
            Self::List(list) => {
                let mut follows_text = false;
                for argument in list {
                    match argument {
                        // The name of a format's argument.
                        Expr::Assign(named) if follows_text => visitor.visit_expr_mut(&mut named.right),
                        _ => visitor.visit_expr_mut(argument),
                    }
                    follows_text |= matches!(argument, Expr::Lit(syn::ExprLit { lit: Lit::Str(_), .. }));
                }
            }
            Self::Repeat(value, len) => [value, len].into_iter().for_each(|it| visitor.visit_expr_mut(it)),
            Self::Match(value, arm) => {
                visitor.visit_expr_mut(value);
                visitor.visit_arm_mut(arm);
            }
        }
    }

    /// The format string of the macro with this name, and the names of its arguments.
    pub fn format(&mut self, name: &str) -> Option<(&mut LitStr, Vec<String>)> {
        let Self::List(list) = self else { return None };
        let named = list.iter().filter_map(|it| if let Expr::Assign(it) = it { lone_name(&it.left) } else { None });
        let named = named.map(tokens::key).collect();
        match list.iter_mut().nth(format_position(name)?)? {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(string), .. }) => Some((string, named)),
            _ => None,
        }
    }
}
