//! Makes a body's tree and its twin in one walk, so that they agree on every fact.
//!
//! A macro sees no types, so it has rustc infer them in a *twin*: a copy of the body that never runs, with each literal,
//! operand and callee passed through a *slot*. A slot is a value with no size whose type parameters inference fills in.
//! Live code then reads each slot as a *fact*, which the *tree* refers to by its number. For `x * 2.0`, roughly:
//!
//! ```text
//! twin    left(slot0, x) * right(slot0, 2.0)
//! facts   [right_number(slot0), (slot0, Mul).operator()]
//! tree    Binary(Mul, Local(0), Number("2.0", 0), 1)
//! ```
//!
//! Generic code reads the slots, so each instance of a generic function gives its own facts.

mod branch;
mod call;
mod closure;
mod constructor;
mod expr;
mod format;
mod literal;
mod method;
mod operator;
mod pattern;
mod slots;
mod statement;
mod tree;

use std::collections::{BTreeMap, HashMap};

use amp_check::syntax::member_name;
use amp_check::{Ambiguity, Analysis, Author, LocalPath, Restriction, Variable};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens as _, quote, quote_spanned};
use syn::ext::IdentExt;

use self::slots::Slots;
pub use self::tree::Tree;
use self::tree::{Tables, tree};
use crate::nested::LocalItems;
use crate::tokens::{self, Spans};
use crate::{bounds, compilation};

/// One piece of a body, in both forms.
pub struct Lowered {
    pub tree: Tree,
    pub twin: TokenStream,
}

impl Lowered {
    fn map(self, change: impl FnOnce(Tree) -> Tree) -> Self {
        Self { tree: change(self.tree), ..self }
    }
}

/// What the tree records about a whole body.
pub struct Header {
    /// Its span is where the body is defined.
    pub name: Ident,
    /// A token of the body, which has the user's edition.
    pub edition: Span,
    /// Where the closures in it get their restriction, to follow "the closure".
    pub origin: String,
    pub moves: bool,
    pub transparent: bool,
    pub is_inherent: bool,
    /// The type of `self`, or `()`.
    pub receiver: TokenStream,
    /// Statements with which the describer starts.
    pub opening: TokenStream,
    /// For an `amp!` closure, the slot with its native result and the twin's.
    pub results: Option<Ident>,
}

/// All that is made from a body, apart from its native copies.
pub struct Description {
    /// The declarations that the other two need.
    pub slots: TokenStream,
    /// A block.
    pub twin: TokenStream,
    /// A closure that holds only slots, and returns the tree and the facts.
    pub describer: TokenStream,
}

pub struct Lowering<'a> {
    analysis: &'a Analysis,
    author: Author,
    /// That of the code being lowered. Items declared in it inherit this.
    restriction: Restriction,
    /// An expression for each fact.
    facts: Vec<TokenStream>,
    /// The facts that read no slot and that many nodes may share, by a name for each.
    shared_facts: HashMap<String, u32>,
    tables: Tables,
    slots: Slots,
    /// The methods that the twin calls.
    methods: BTreeMap<String, Ident>,
    /// The functions of types that it names by their paths, and whether each may be one that num-traits gives a number.
    functions: BTreeMap<String, (Ident, bool)>,
    receivers: Vec<method::Receiver>,
    /// The `use` items in the body that may bring traits from outside it.
    imports: Vec<syn::ItemUse>,
    /// The slot with the type of each local that needs one.
    local_types: HashMap<usize, Ident>,
    /// The fact with the type of each such local, and of each longer path whose fields are used.
    path_types: HashMap<(usize, Vec<syn::Member>), u32>,
    /// The fact about each path that a closure may capture.
    capturable: Vec<(LocalPath, u32)>,
    /// For each method called on a capture, a slot with the type that it takes by value.
    taken_receivers: Vec<(LocalPath, Ident)>,
    /// The slot for what the pattern that is being lowered is matched against, once that is needed.
    subject: Option<Ident>,
    /// Whether any number is written with no suffix.
    has_untyped_literals: bool,
    has_unsafe: bool,
    local_items: LocalItems,
}

impl<'a> Lowering<'a> {
    pub fn new(analysis: &'a Analysis, author: Author, restriction: Restriction) -> Self {
        Self {
            analysis,
            author,
            subject: None,
            has_untyped_literals: false,
            has_unsafe: false,
            restriction,
            facts: Vec::new(),
            shared_facts: HashMap::new(),
            tables: Tables::default(),
            slots: Slots::default(),
            methods: BTreeMap::new(),
            functions: BTreeMap::new(),
            receivers: Vec::new(),
            imports: Vec::new(),
            local_types: HashMap::new(),
            path_types: HashMap::new(),
            capturable: Vec::new(),
            taken_receivers: Vec::new(),
            local_items: LocalItems::default(),
        }
    }

    /// Adds a fact, given the code that reads it.
    fn add_fact(&mut self, read: TokenStream) -> u32 {
        self.facts.push(read);
        self.facts.len() as u32 - 1
    }

    /// Adds a fact and its slot, given the code that reads one from the other.
    fn fact(&mut self, read: impl FnOnce(&Ident) -> TokenStream) -> (u32, Ident) {
        let slot = self.slots.add();
        (self.add_fact(read(&slot)), slot)
    }

    /// Adds a fact that one function of the support module reads, and that can't be a mistake.
    fn simple_fact(&mut self, reader: &str) -> (u32, Ident) {
        let reader = Ident::new(reader, Span::call_site());
        self.fact(|slot| quote!(__amp::#reader(#slot)))
    }

    /// As [`Self::simple_fact`], where the function's bound is a rule. Its error points at `at`.
    fn checked_fact(&mut self, at: Spans, reader: &str) -> (u32, Ident) {
        self.fact(|slot| at.call(reader, at.locate(slot)))
    }

    fn shared_fact(&mut self, name: &str, read: impl FnOnce() -> TokenStream) -> u32 {
        let fact = self.shared_facts.get(name).copied().unwrap_or_else(|| self.add_fact(read()));
        *self.shared_facts.entry(name.into()).or_insert(fact)
    }

    /// The fact for a node that needs none.
    fn plain_fact(&mut self) -> u32 {
        self.shared_fact("", || quote!(__amp::Fact::Plain))
    }

    fn line(&mut self, at: Span) -> Tree {
        self.tables.line(at)
    }

    /// A variable's number in the tree, where captures come first.
    fn number(&self, variable: Variable) -> u32 {
        match variable {
            Variable::Capture(capture) => capture as u32,
            Variable::Local(local) => (self.analysis.captures.len() + local) as u32,
        }
    }

    /// A function's or a closure's parameters and code. The twin is a list of statements.
    pub fn body(
        &mut self,
        parameters: Vec<Lowered>,
        output: &syn::ReturnType,
        code: impl FnOnce(&mut Self) -> Lowered,
    ) -> Lowered {
        let (parameters, ties) = unzip(parameters);
        let Lowered { tree: output, twin: returned } = self.output(output);
        let Lowered { tree, twin } = code(self);
        Lowered { tree: tree!(_, parameters, output, tree), twin: quote!(#(#ties)* #returned #twin) }
    }

    /// Completes the result of [`Self::body`]. In the twin, `prologue` declares its parameters and captures.
    pub fn finish(self, header: Header, prologue: TokenStream, Lowered { tree, twin }: Lowered) -> Description {
        let mut slots = self.slots.declare().unwrap_or_default();
        let opened = self.slots.open();
        slots.extend(self.analysis.ambiguities.iter().filter(|ambiguity| ambiguity.name != "self").map(confirm));
        let last_resort = self.last_resort().into_iter().chain([self.paths_to_proxies()]).collect::<TokenStream>();
        let std_macros = tokens::confirm_std(&self.analysis.std_macros);
        let barriers = self.analysis.barrier_misuses.iter().map(bounds::barrier);
        // What follows `never()` is type-checked but not borrow-checked.
        let twin = quote!({ use __amp::siblings::*; #last_resort #std_macros __amp::never(); #opened #prologue #(#barriers)* #twin });
        Description { slots, twin, describer: self.describer(header, tree) }
    }

    fn describer(&self, header: Header, body: Tree) -> TokenStream {
        let body = self.tables.body_text(&body);
        let Self { analysis, facts, has_untyped_literals, has_unsafe, .. } = self;
        let Header { name, edition, origin, moves, transparent, is_inherent, receiver, opening, results } = header;
        let file = quote_spanned!(name.span()=> ::core::file!());
        let line = tokens::line(name.span());
        let name = name.to_string();
        let captures =
            analysis.captures.iter().map(|it| it.fields.last().map_or(it.root.unraw().to_string(), member_name));
        let paths = analysis.captures.iter().map(|capture| capture.to_token_stream().to_string().replace(' ', ""));
        let locals = analysis.locals.iter().map(|local| local.unraw().to_string());
        let checks = [Some(self.slots.open_all()), self.by_value_checks(&origin), self.receiver_checks()];
        let in_library = compilation::is_in_library(transparent);
        let checks_overflow = compilation::checks_overflow();
        // Only from edition 2024 is `_` an `expr` to a macro.
        let edition = quote_spanned!(edition=> macro_rules! is_edition_2024 { ($e:expr) => { true }; ($t:tt) => { false }; } is_edition_2024!(_));
        let mut function = quote!(__amp::written::<#receiver, _>(&RESTRICT_AMP_DEFINITION, [#(#facts),*]));
        if let Some(results) = results {
            function = quote!((&&&&&#results).agreement().vet(#function, #has_untyped_literals));
        }
        quote!(move || {
            #opening
            #(#checks)*
            static RESTRICT_AMP_DEFINITION: __amp::Definition = __amp::Definition {
                name: #name,
                location: __amp::Location { file: #file, line: #line, in_library: #in_library },
                module: ::core::module_path!(),
                is_debug: ::core::cfg!(debug_assertions),
                aborts_on_panic: ::core::cfg!(panic = "abort"),
                checks_overflow: #checks_overflow,
                transparent: #transparent,
                has_unsafe: #has_unsafe,
                is_inherent: #is_inherent,
                locals: &[#(#captures,)* #(#locals,)*],
                drops_tail_first: { #edition },
                captures: &[#(#paths),*],
                moves: #moves,
                body: #body,
            };
            #function
        })
    }
}

/// Has rustc confirm which of several variables with one spelling a name refers to. The check declares them all again,
/// each with a type that is its number.
fn confirm(Ambiguity { name, candidates, chosen }: &Ambiguity) -> TokenStream {
    let numbers = 1..=candidates.len();
    let chosen = chosen.map_or(0, |chosen| chosen + 1);
    let check = Spans::of(name).call("confirm", quote!(__amp::Candidate::<#chosen>, #name));
    quote!({
        fn restrict_amp_confirm() {
            fn #name() {}
            let #name = __amp::Candidate::<0>;
            #(let #candidates = __amp::Candidate::<#numbers>;)*
            #check;
        }
    })
}

/// The trees of several pieces, and their twins.
fn unzip(pieces: impl IntoIterator<Item = Lowered>) -> (Vec<Tree>, Vec<TokenStream>) {
    pieces.into_iter().map(|piece| (piece.tree, piece.twin)).unzip()
}
