//! Makes a body's tree and its twin in one walk, so that they agree on every fact.
//!
//! The twin is the body with each literal, operand and callee tied to a *slot*. Inference fills the
//! slots, and the facts read them back.

mod call;
mod choice;
mod closure;
mod constructor;
mod expr;
mod format;
mod method;
mod operator;
mod pattern;
mod slots;
mod statement;

use std::collections::{BTreeMap, HashMap};

use amp_check::{Analysis, Author, Doubt, LocalPath, Restriction, Variable};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;

pub use self::call::HOST_TYPES;
use self::slots::Slots;
use crate::closure::capture_path;
use crate::compilation;
use crate::nested::LocalItems;
use crate::tokens::{self, Extent};

/// One piece of a body, in both forms.
pub struct Lowered {
    pub tree: TokenStream,
    pub twin: TokenStream,
}

impl Lowered {
    fn map(self, change: impl FnOnce(TokenStream) -> TokenStream) -> Self {
        Self { tree: change(self.tree), ..self }
    }
}

/// What the tree records about a whole body.
pub struct Heading {
    pub name: String,
    pub span: Span,
    /// A token of the body, which has the user's edition.
    pub body: Span,
    /// Where the closures in it get their restriction, to follow "the closure".
    pub origin: String,
    pub moves: bool,
    pub transparent: bool,
    /// The type of `self`, if any.
    pub receiver: TokenStream,
    /// From [`Lowering::output`].
    pub output: TokenStream,
    /// Statements that run before it is described.
    pub opening: TokenStream,
    /// For an `amp!` closure, the slot with its native result and the twin's.
    pub results: Option<Ident>,
}

pub struct Lowering<'a> {
    analysis: &'a Analysis,
    author: Author,
    /// What the code being lowered has, and items declared in it inherit.
    restriction: Restriction,
    /// An expression for each fact. Fact `k` has slot `k`.
    facts: Vec<TokenStream>,
    slots: Slots,
    /// The methods that the twin calls.
    methods: BTreeMap<String, Ident>,
    rivals: Vec<method::RivalCheck>,
    /// The `use` items in the body that may bring traits from outside it.
    imports: Vec<syn::ItemUse>,
    /// The names that were taken for std's macros.
    std_names: Vec<Ident>,
    /// The slot with the type of each local that the analysis says will be asked for.
    local_types: HashMap<u32, Ident>,
    /// The fact with the type of each such local, and of each longer path whose fields are used.
    path_types: HashMap<(usize, Vec<syn::Member>), u32>,
    /// The fact about each path that a closure may capture.
    capturable: Vec<(LocalPath, u32)>,
    /// For each method called on a capture, a slot with the type that it takes by value.
    taken_receivers: Vec<(LocalPath, Ident)>,
    /// The slot for what the pattern that is being lowered is matched against, once that is needed.
    subject: Option<Ident>,
    /// Whether any number is written with no suffix.
    pub has_untyped_literals: bool,
    /// The functions and types declared so far.
    local_items: LocalItems,
}

impl<'a> Lowering<'a> {
    pub fn new(analysis: &'a Analysis, author: Author, restriction: Restriction, std_names: Vec<Ident>) -> Self {
        Self {
            analysis,
            author,
            subject: None,
            has_untyped_literals: false,
            restriction,
            facts: Vec::new(),
            slots: Slots::default(),
            methods: BTreeMap::new(),
            rivals: Vec::new(),
            imports: Vec::new(),
            std_names,
            local_types: HashMap::new(),
            path_types: HashMap::new(),
            capturable: Vec::new(),
            taken_receivers: Vec::new(),
            local_items: LocalItems::default(),
        }
    }

    /// Adds a fact, given the way to read it from its slot. Errors in that point at `extent`.
    fn fact(&mut self, extent: Extent, read: impl FnOnce(TokenStream) -> TokenStream) -> (u32, Ident) {
        let slot = self.slots.add();
        self.facts.push(read(extent.call("itself", quote!(#slot))));
        (self.facts.len() as u32 - 1, slot)
    }

    /// Adds a fact that one function of the support module reads.
    fn simple_fact(&mut self, extent: Extent, reader: &str) -> (u32, Ident) {
        self.fact(extent, |slot| extent.call(reader, slot))
    }

    /// Adds a slot that no node of the tree reads.
    fn spare_slot(&mut self, extent: Extent) -> Ident {
        self.fact(extent, |_| quote!(__amp::Fact::Plain)).1
    }

    /// A variable's number in the tree, where captures come first.
    fn number(&self, variable: Variable) -> u32 {
        match variable {
            Variable::Capture(capture) => capture as u32,
            Variable::Local(local) => (self.analysis.captures.len() + local) as u32,
        }
    }

    /// The declarations that the twin needs before it.
    pub fn preamble(&self) -> TokenStream {
        let slots = self.slots.declare();
        let doubts = self.analysis.doubts.iter().map(confirm);
        quote!(#slots #(#doubts)*)
    }

    /// The start of the twin. What follows `never()` is type-checked but not borrow-checked.
    pub fn twin_start(&self) -> TokenStream {
        let markers = self.methods.values().map(tokens::marker_name);
        let verdicts = self.methods.values().map(crate::mistaken::last_resort);
        let last_resort = (!self.methods.is_empty()).then(|| {
            quote! {
                trait RestrictAmpLastResort {
                    #(fn #markers(&mut self) -> __amp::#verdicts<Self> { __amp::any() })*
                }
                impl<T: ?::core::marker::Sized + __amp::Leaf> RestrictAmpLastResort for T {}
            }
        });
        let std_names = tokens::confirm_std(&self.std_names);
        quote!(use __amp::siblings::*; #last_resort #std_names __amp::never();)
    }

    /// A closure that holds only slots, and describes the function when it is called.
    pub fn describer(&self, heading: Heading, parameters: &[TokenStream], value: &TokenStream) -> TokenStream {
        let Heading { name, span, body, origin, moves, transparent, receiver, output, opening, results } = heading;
        let (file, line, facts) = (quote_spanned!(span=> ::core::file!()), tokens::line(span), &self.facts);
        let captures = self.analysis.captures.iter().map(|capture| {
            capture.fields.last().map_or_else(|| capture.root.unraw().to_string(), amp_check::spelling::member_name)
        });
        let paths = self.analysis.captures.iter().map(|capture| capture_path(capture).to_string().replace(' ', ""));
        let (locals, by_value) =
            (self.analysis.locals.iter().map(|local| local.unraw().to_string()), self.by_value_checks(&origin));
        let (groups, rivals) = (self.slots.open_groups(), self.rival_checks());
        let (in_library, checks_overflow) = (compilation::is_the_library(), compilation::checks_overflow());
        // Only from edition 2024 is `_` an `expr` to a macro.
        let edition = quote_spanned!(body=> macro_rules! is_edition_2024 { ($e:expr) => { true }; ($t:tt) => { false }; } is_edition_2024!(_));
        let mut function = quote!(__amp::written::<#receiver, _>(&RESTRICT_AMP_DEFINITION, [#(#facts),*]));
        if let (Some(results), has_untyped_literals) = (results, self.has_untyped_literals) {
            function = quote!((&&&&&#results).agreement().vet(#function, #has_untyped_literals));
        }
        quote!(move || {
            #opening
            #groups
            #by_value
            #rivals
            static RESTRICT_AMP_DEFINITION: __amp::Definition = {
                use __amp::tree::{Expr as E, Pattern as P, *};
                __amp::Definition {
                    name: #name,
                    location: __amp::Location { file: #file, line: #line, in_library: #in_library },
                    module: ::core::module_path!(),
                    is_debug: ::core::cfg!(debug_assertions),
                    checks_overflow: #checks_overflow,
                    transparent: #transparent,
                    locals: &[#(#captures,)* #(#locals,)*],
                    drops_tail_first: { #edition },
                    captures: &[#(#paths),*],
                    moves: #moves,
                    body: Body { parameters: &[#(#parameters),*], output: #output, value: #value },
                }
            };
            #function
        })
    }
}

/// Has rustc confirm which of several variables with one spelling a name refers to.
fn confirm(doubt: &Doubt) -> TokenStream {
    let Doubt { name, candidates, chosen } = doubt;
    if name == "self" {
        return TokenStream::new();
    }
    let (numbers, chosen) = (1..=candidates.len(), chosen.map_or(0, |chosen| chosen + 1));
    let check = Extent::of(name).call("confirm", quote!(__amp::Candidate::<#chosen>, #name));
    quote!({
        fn restrict_amp_confirm() {
            fn #name() {}
            let #name = __amp::Candidate::<0>;
            #(let #candidates = __amp::Candidate::<#numbers>;)*
            #check;
        }
    })
}

fn optional(value: Option<TokenStream>) -> TokenStream {
    value.map_or_else(|| quote!(::core::option::Option::None), |value| quote!(::core::option::Option::Some(#value)))
}

/// The trees of several pieces, and their twins.
fn unzip(pieces: impl IntoIterator<Item = Lowered>) -> (Vec<TokenStream>, Vec<TokenStream>) {
    pieces.into_iter().map(|piece| (piece.tree, piece.twin)).unzip()
}
