//! What one unit uses: host code that can be seen to be so, and other units.

use std::collections::HashSet;

use syn::visit::{self, Visit};
use syn::{Block, Expr, Ident, Item, Path, Signature, Type};

use super::Unit;
use super::names::{Space, Target, defined, segments};
use super::units::Units;
use crate::catalogue::{HOST_CONSTRUCT, MACRO, UNSUPPORTED};
use crate::restriction::Restriction;
use crate::rules::{self, Author};
use crate::syntax::{attributes_of, bare, imported_names, is_among, last_name, lone_name};
use crate::{desugar, std_methods};

/// The modules of std that have nothing for amp code.
const HOST_MODULES: &str = "alloc any arch boxed cell collections env error fmt fs io net path process ptr rc str \
                            string sync thread time vec";

pub(super) struct Needs<'a> {
    units: &'a Units<'a>,
    module: usize,
    /// What `Self` is.
    owner: Option<Target>,
    pub uses_self: bool,
    /// The names that it declares for itself, in any scope.
    own_names: HashSet<String>,
    has_glob: bool,
    paths: Vec<(Vec<String>, Space, bool)>,
    /// The methods that it calls, and whether on `self`.
    methods: Vec<(String, bool)>,
    found: Unit,
}

impl<'a> Needs<'a> {
    pub fn new(units: &'a Units<'a>, module: usize, owner: Option<Target>) -> Self {
        let (own_names, paths, methods, found) = Default::default();
        Self { units, module, owner, uses_self: false, own_names, has_glob: false, paths, methods, found }
    }

    pub fn refuse(&mut self, reason: String) {
        self.found.reason.get_or_insert(reason);
    }

    /// Takes a broken rule as a reason. Any other mistake is left to be reported.
    pub fn obeys(&mut self, outcome: syn::Result<()>) {
        for error in outcome.err().into_iter().flatten().map(|error| error.to_string()) {
            if [HOST_CONSTRUCT, MACRO, UNSUPPORTED].iter().any(|code| error.starts_with(&code.to_string())) {
                let problem = error.lines().next().and_then(|line| line.split_once(": ")).unwrap_or_default().1;
                let what = ["amp code can't use ", "amp code does not support "]
                    .iter()
                    .find_map(|it| problem.strip_prefix(it));
                self.refuse(
                    what.map_or(format!("breaks a rule: {problem}"), |it| {
                        format!("uses {}", it.trim_end_matches(" yet"))
                    }),
                );
            }
        }
    }

    pub fn function(&mut self, signature: &Signature, body: Option<&Block>) {
        self.uses_self |= signature.receiver().is_some();
        self.visit_signature(signature);
        let Some(mut body) = body.cloned() else { return self.obeys(rules::check_signature(signature)) };
        desugar::desugar(|visitor| visitor.visit_block_mut(&mut body));
        self.obeys(rules::check_function(signature, &body, Author::User));
        self.visit_block(&body);
    }

    pub fn ty(&mut self, ty: &Type) {
        self.obeys(rules::check(|rules| rules.visit_type(ty)));
        self.visit_type(ty);
    }

    pub fn arguments(&mut self, path: &Path) {
        path.segments.iter().for_each(|segment| self.visit_path_arguments(&segment.arguments));
    }

    fn path(&mut self, path: &Path, space: Space, is_called: bool) {
        self.uses_self |= path.segments.first().is_some_and(|first| first.ident == "Self");
        self.paths.push((segments(path), space, is_called));
    }

    pub fn finish(mut self) -> Unit {
        let mut seen = HashSet::new();
        for (path, space, is_called) in std::mem::take(&mut self.paths) {
            if !self.own_names.contains(&path[0]) && seen.insert((path.clone(), space, is_called)) {
                self.settle_path(&path, space, is_called);
            }
        }
        for (name, is_on_self) in std::mem::take(&mut self.methods) {
            if !self.own_names.contains(&format!(".{name}")) {
                self.settle_method(&name, is_on_self);
            }
        }
        self.found
    }

    fn settle_path(&mut self, path: &[String], space: Space, is_called: bool) {
        let last = &path[path.len() - 1];
        // rustc evaluates a constant, even one of a host type.
        let is_constant = space == Space::Values && !last.contains(char::is_lowercase) && path.len() > 1;
        let (target, rest) = match (&self.owner, &*path[0]) {
            (Some(owner), "Self") => (owner.clone(), path.len() - 1),
            _ => self.units.names.resolve(self.module, path, space),
        };
        match target {
            Target::Unit(_) if rest == 0 && self.has_glob && path.len() == 1 => {}
            Target::Unit(unit) if rest == 0 && is_called => self.call(unit),
            Target::Unit(unit) if rest == 0 || last.starts_with(char::is_uppercase) && !is_constant => {
                self.need(vec![unit])
            }
            Target::Unit(_) if rest == 1 => _ = self.own_method(&target, last, is_called),
            Target::Outside(full) if !is_constant => {
                let is_host = match &full[..] {
                    [root, ..] if root == "alloc" && full.len() > 1 => true,
                    [root, module, ..] if root == "std" || root == "core" => {
                        HOST_MODULES.split_whitespace().any(|it| it == module) || full.iter().any(|it| it == "Cow")
                    }
                    // A `Box` may be a shape.
                    [name, _] if name == "Box" => !self.units.names.is_open(self.module),
                    [name, ..] => matches!(&**name, "Vec" | "String" | "Box"),
                    [] => false,
                };
                if is_host {
                    self.refuse(format!("uses `{}`", path.join("::")));
                }
            }
            _ => {}
        }
    }

    fn need(&mut self, units: Vec<usize>) {
        self.found.needs.push(units);
    }

    fn call(&mut self, unit: usize) {
        self.need(vec![unit]);
        self.found.calls.push(unit);
    }

    /// Says whether the type has such a method.
    fn own_method(&mut self, owner: &Target, name: &str, is_called: bool) -> bool {
        let all = self.units.methods.get(name).into_iter().flatten().filter(|it| it.owner.as_ref() == Some(owner));
        let (inherent, others): (Vec<_>, Vec<_>) = all.partition(|it| it.is_inherent);
        match (&inherent[..], &others[..]) {
            ([], []) => return false,
            ([only], _) if is_called => self.call(only.unit),
            // A derive or a blanket impl may have it too.
            ([], _) if matches!(name, "from" | "into" | "try_from") => {}
            ([], all) | (all, _) => self.need(all.iter().map(|it| it.unit).collect()),
        }
        true
    }

    fn settle_method(&mut self, name: &str, is_on_self: bool) {
        if is_on_self
            && let Some(owner @ Target::Unit(_)) = self.owner.clone()
            && self.own_method(&owner, name, true)
        {
            return;
        }
        let Some(namesakes) = self.units.methods.get(name) else {
            return if std_methods::is_host_code(name) {
                self.refuse(format!("calls `{name}`"))
            };
        };
        // The receiver's type can't be seen, and may be from outside. So the code must name one that has the method.
        let names_owner = namesakes.iter().any(|method| match method.owner {
            Some(Target::Unit(owner)) => self.owner == method.owner || self.found.needs.iter().any(|it| it == &[owner]),
            _ => false,
        });
        if names_owner && !std_methods::exists(name) && !is_common(name) {
            self.need(namesakes.iter().map(|it| it.unit).collect());
        }
    }
}

/// Whether slices, iterators or `Option` have a method that a type might name its own after.
fn is_common(name: &str) -> bool {
    let names = "as_mut as_ref as_slice chain clone cmp contains copy_from_slice count eq fill filter find first fold get \
                 get_mut insert into into_iter is_empty iter iter_mut last len map max min next partial_cmp replace reverse \
                 sort split_at sum swap take try_into unwrap zip";
    names.split_whitespace().any(|known| known == name)
}

impl Visit<'_> for Needs<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            _ if Restriction::is_host_code(expr) => {}
            Expr::Call(call) if let Expr::Path(callee @ syn::ExprPath { qself: None, .. }) = bare(&call.func) => {
                self.path(&callee.path, Space::Values, true);
                call.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            Expr::Path(path) if path.qself.is_none() => self.path(&path.path, Space::Values, false),
            Expr::MethodCall(call) => {
                self.methods
                    .push((call.method.to_string(), lone_name(bare(&call.receiver)).is_some_and(|it| it == "self")));
                visit::visit_expr(self, expr);
            }
            Expr::Struct(literal) => {
                self.path(&literal.path, Space::Types, false);
                visit::visit_expr(self, expr);
            }
            Expr::Repeat(repeat) => self.visit_expr(&repeat.expr),
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_type(&mut self, ty: &Type) {
        match ty {
            Type::Path(path) if last_name(&path.path) == "PhantomData" => {}
            // Without arguments these are not std's.
            Type::Path(path) if path.path.get_ident().is_some_and(|it| is_among(it, &["Vec", "Box"])) => {}
            Type::Path(syn::TypePath { qself: None, path, .. }) => {
                self.path(path, Space::Types, false);
                self.arguments(path);
            }
            Type::Array(array) => self.visit_type(&array.elem),
            _ => visit::visit_type(self, ty),
        }
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.own_names.insert(pattern.ident.to_string());
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_generics(&mut self, generics: &syn::Generics) {
        let constants = generics.const_params().map(|it| &it.ident);
        self.own_names.extend(generics.type_params().map(|it| &it.ident).chain(constants).map(Ident::to_string));
    }

    fn visit_item(&mut self, item: &Item) {
        self.own_names.extend(defined(item).into_iter().map(|(_, name)| name.to_string()));
        match item {
            _ if Restriction::written(attributes_of(item)).is_some() => {}
            Item::Use(item) => {
                self.has_glob |= !crate::syntax::glob_paths(&item.tree).is_empty();
                for (name, path) in imported_names(&item.tree) {
                    self.own_names.insert(name.to_string());
                    let path = segments(&path);
                    // What is imported from a host module is surely used.
                    if matches!(&*path[0], "std" | "core" | "alloc") && !path.ends_with(&["Debug".into()]) {
                        self.paths.push((path, Space::Types, false));
                    }
                }
            }
            Item::Fn(item) => self.function(&item.sig, Some(&item.block)),
            Item::Struct(_) | Item::Enum(_) | Item::Impl(_) | Item::Trait(_) => {
                // Its `Self` is another.
                let before = (self.paths.len(), self.methods.len());
                visit::visit_item(self, item);
                let inner = self.paths.split_off(before.0);
                self.paths.extend(inner.into_iter().filter(|(path, ..)| path[0] != "Self"));
                self.methods[before.1..].iter_mut().for_each(|method| method.1 = false);
            }
            _ => {}
        }
    }

    fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
        self.own_names.insert(format!(".{}", method.sig.ident));
        if Restriction::written(&method.attrs).is_none() {
            self.function(&method.sig, Some(&method.block));
        }
    }

    fn visit_trait_item_fn(&mut self, method: &syn::TraitItemFn) {
        self.own_names.insert(format!(".{}", method.sig.ident));
    }

    fn visit_impl_item_const(&mut self, _: &syn::ImplItemConst) {}
    fn visit_attribute(&mut self, _: &syn::Attribute) {}
    fn visit_macro(&mut self, _: &syn::Macro) {}
}
