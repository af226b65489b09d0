//! Feeds the macros mutated Rust. They may accept it or refuse it, but never panic.
//!
//! The seeds are the marked items, `amp!` closures and overloads of the repository's tests.
//! `AMP_MUTANTS=100000 cargo test -p amp-macros mutation` searches further.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::{env, fs};

use fastrand::Rng;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Item, Pat, Stmt, Type};

const MUTANTS: u64 = 2000;
/// Longer seeds would cost time and add no forms.
const MAX_SEED_BYTES: usize = 700;

/// Parts to splice in, which the tests seldom have.
const ODDITIES: &str = r#"
    unsafe extern "C" fn odd<'a, const N: usize, T: ?Sized>(self: Box<Self>, _: *const T, (a, ..): &'a dyn Fn(u8)) -> ! {
        let (x @ 1..=2 | x, ref mut r#type, [first, rest @ ..], &&y, S { z, .. }, -1, None, m!()): (fn(), [T], _, m!());
        let Some(x): impl Fn() -> impl Sized = <[T]>::f::<{ N }>(1e400, 1u128 << 200, 0x_ffff_ffff_ffff_ffff_f) else { return };
        'a: { break 'a 1; continue 'b; break; (_, ..) = (.., ..=1, 1..); S { x, 0: y, ..z } = [_; _]; }
        f(1, "text", b'a', 'é', c"c"); <T>::f(); <T as U>::V(); ::f(); Self(); self(); crate::f(); r#fn.r#in.0.0(); (f)()();
        match x { _ if y => {} } if let A = b && c {} while let _ = x {} for _ in loop {} {} x?.await; &raw const x;
        async move || {}; for<'a> |#[a] x: &'a T| -> T { x }; || || move || x; const { 1 }; unsafe {}; async {}; - -1 as _;
        #[cfg(any())] let x; #[restrict] || 1; #[restrict(cpu)] || 1; #[restrict(amp)] { 1 }; amp!(|| 1); m! {} ;
        use a::{self, b as _, *}; static S: u8 = 0; const _: () = (); type A = B; enum E { A(u8) } union U { a: u8 }
        mod m {} trait T { fn f(); } impl !T for S {} impl Drop for () {} impl Clone for S { fn other() {} } struct S;
        macro_rules! m { () => {} } extern crate a; #[restrict(cpu)] fn f() {} overload! { fn f() {} fn f() {} }
    }
"#;

#[derive(Default)]
struct Corpus {
    seeds: Vec<Seed>,
    expressions: Vec<Expr>,
    patterns: Vec<Pat>,
    types: Vec<Type>,
    statements: Vec<Stmt>,
}

#[derive(Clone)]
enum Seed {
    Item(Box<Item>),
    Closure(Box<Expr>),
    Overload(syn::File),
}

#[test]
fn no_mutant_makes_a_macro_panic() {
    let mut usual = Corpus::default();
    let mut odd = Corpus::default();
    usual.read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests"));
    odd.visit_file(&syn::parse_file(ODDITIES).unwrap());

    let count = env::var("AMP_MUTANTS").map_or(MUTANTS, |count| count.parse().unwrap());
    let mut accepted = 0;
    let mut failures = Vec::new();
    for number in 0..count {
        let mut random = Rng::with_seed(number);
        let seed = &usual.seeds[random.usize(..usual.seeds.len())];
        let parts = if random.bool() { &usual } else { &odd };
        let input = mutate(seed.clone(), parts, &mut random);
        match catch_unwind(AssertUnwindSafe(|| expand(seed, input.clone(), &mut random))) {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(_) => failures.push(input.to_string()),
        }
    }
    failures.sort_by_key(String::len);
    assert!(failures.is_empty(), "{} panics; the shortest: {:#?}", failures.len(), &failures[..failures.len().min(5)]);
    // Mutants that fail to parse, or break a rule, never reach the code that emits.
    assert!(accepted > count / 5 && accepted < count, "{accepted} of {count} were accepted");
}

/// Runs the macro that the seed is for, and says whether that accepted the input.
fn expand(seed: &Seed, input: TokenStream, random: &mut Rng) -> bool {
    let output = match seed {
        Seed::Item(_) => {
            let restriction = [quote!(amp), quote!(cpu, amp), quote!(cpu)][random.usize(..3)].clone();
            // A marked trait calls back with its methods, and a marked impl of it.
            let _ = crate::items::trait_impl::siblings(quote!([area get] [map] [get] (#restriction) #input));
            crate::items::restrict(restriction, input)
        }
        Seed::Overload(_) => crate::items::overload::functions(input),
        Seed::Closure(_) => crate::closure::expand(quote!(amp, #input)).unwrap_or_else(syn::Error::into_compile_error),
    };
    !flatten(output).iter().any(|token| matches!(token, TokenTree::Ident(name) if name == "compile_error"))
}

fn mutate(mut seed: Seed, parts: &Corpus, random: &mut Rng) -> TokenStream {
    let mut splicer = Splicer { parts, rarity: random.u32(4..40), random };
    let tokens = match &mut seed {
        Seed::Item(item) => {
            splicer.visit_item_mut(item);
            item.to_token_stream()
        }
        Seed::Overload(functions) => {
            splicer.visit_file_mut(functions);
            functions.to_token_stream()
        }
        Seed::Closure(closure) => {
            visit_mut::visit_expr_mut(&mut splicer, closure);
            closure.to_token_stream()
        }
    };
    if random.u8(..3) == 0 { scramble(tokens.clone(), &flatten(tokens), random) } else { tokens }
}

/// Replaces some parts of a tree with others of their kind, so that the result mostly parses.
struct Splicer<'a> {
    parts: &'a Corpus,
    rarity: u32,
    random: &'a mut Rng,
}

impl Splicer<'_> {
    fn maybe_replace<T: Clone>(&mut self, part: &mut T, pool: &[T]) {
        if self.random.u32(..self.rarity) == 0 {
            *part = pool[self.random.usize(..pool.len())].clone();
        }
    }
}

impl VisitMut for Splicer<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        self.maybe_replace(expr, &self.parts.expressions);
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        visit_mut::visit_pat_mut(self, pattern);
        self.maybe_replace(pattern, &self.parts.patterns);
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        self.maybe_replace(ty, &self.parts.types);
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        visit_mut::visit_stmt_mut(self, statement);
        self.maybe_replace(statement, &self.parts.statements);
    }
}

/// Drops, repeats or replaces about one token, or wraps it as `macro_rules!` wraps what it passes on.
fn scramble(tokens: TokenStream, pool: &[TokenTree], random: &mut Rng) -> TokenStream {
    let each = tokens.into_iter().flat_map(|token| match (random.usize(..4 * pool.len()), token) {
        (0, _) => vec![],
        (1, token) => vec![token.clone(), token],
        (2, _) => vec![pool[random.usize(..pool.len())].clone()],
        (3, token) => vec![Group::new(Delimiter::None, token.into()).into()],
        (_, TokenTree::Group(group)) => {
            vec![Group::new(group.delimiter(), scramble(group.stream(), pool, random)).into()]
        }
        (_, token) => vec![token],
    });
    each.collect()
}

/// Every token, and after each group those inside it.
fn flatten(tokens: TokenStream) -> Vec<TokenTree> {
    let inside =
        |token: &TokenTree| if let TokenTree::Group(group) = token { flatten(group.stream()) } else { Vec::new() };
    tokens.into_iter().flat_map(|token| [vec![token.clone()], inside(&token)].concat()).collect()
}

impl Corpus {
    fn read(&mut self, folder: &Path) {
        let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        for path in paths {
            if path.is_dir() {
                self.read(&path);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let text = fs::read_to_string(path).unwrap();
                // Some cases are there because they nest too deep, or don't parse.
                if amp_check::input::check_nesting(text.parse().unwrap_or_default()).is_ok() {
                    syn::parse_file(&text).iter().for_each(|file| self.visit_file(file));
                }
            }
        }
    }
}

fn is_short(syntax: &impl ToTokens) -> bool {
    syntax.to_token_stream().to_string().len() <= MAX_SEED_BYTES
}

impl Visit<'_> for Corpus {
    fn visit_item(&mut self, item: &Item) {
        if is_short(item) && item.to_token_stream().to_string().contains("[restrict") {
            self.seeds.push(Seed::Item(Box::new(item.clone())));
        }
        visit::visit_item(self, item);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if call.path.is_ident("overload") {
            self.seeds.extend(call.parse_body().map(Seed::Overload));
        }
        if let Some(closure) =
            call.parse_body::<Expr>().ok().filter(|closure| call.path.is_ident("amp") && is_short(closure))
        {
            self.visit_expr(&closure);
            self.seeds.push(Seed::Closure(Box::new(closure)));
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        self.expressions.extend(is_short(expr).then(|| expr.clone()));
        visit::visit_expr(self, expr);
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        self.patterns.push(pattern.clone());
        visit::visit_pat(self, pattern);
    }

    fn visit_type(&mut self, ty: &Type) {
        self.types.push(ty.clone());
        visit::visit_type(self, ty);
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        self.statements.extend(is_short(statement).then(|| statement.clone()));
        visit::visit_stmt(self, statement);
    }
}
