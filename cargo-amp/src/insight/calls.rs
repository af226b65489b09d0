//! Calls of functions, methods and macros, whose signatures say how they take their arguments.

use amp_check::spelling::is_capitalised;
use amp_check::std_methods;
use amp_check::syntax::bare;
use proc_macro2::{TokenStream, TokenTree};
use syn::{Expr, FnArg, ReceiverKind};

use super::definitions::Function;
use super::modes::{Mode, Modes};
use super::specifier::Specifier;
use super::types::{Callable, Parameters, Ty};
use super::walker::{Operand, Walker};
use crate::source::{self, last_name};

/// Methods that take `&self` wherever std or restrict-amp has them.
const BORROWING_METHODS: [&str; 9] =
    ["clone", "contains", "extent", "get", "is_empty", "iter", "len", "to_string", "to_vec"];
/// The same for `&mut self`.
const CHANGING_METHODS: [&str; 9] = ["clear", "fill", "get_mut", "insert", "iter_mut", "next", "pop", "push", "swap"];
/// Macros that borrow their arguments, and the variables that their format string names.
const FORMAT_MACROS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne eprint eprintln \
                             format panic print println todo unimplemented unreachable";

impl Walker<'_> {
    pub fn call(&mut self, call: &syn::ExprCall) -> Ty {
        let callee = self.operand(&call.func, &Ty::Unknown);
        let path = match bare(&call.func) {
            Expr::Path(path) if callee.place.is_none() => &path.path,
            _ => return self.call_value(callee, call),
        };
        let name = last_name(path);
        let owner = self.context.parameters.path(path.segments.iter().take(path.segments.len().saturating_sub(1)));
        let is_associated = path.segments.iter().nth_back(1).is_some_and(|parent| is_capitalised(&parent.ident));
        let owner_name = if is_associated { owner.name().unwrap_or("_") } else { "" };
        if let Some(function) = self.definitions.function(owner_name, &name) {
            let (parameters, result) = signature(function, self.definitions.completed(owner));
            self.arguments(call.args.iter(), &parameters);
            return result;
        }
        if let ("parallel_for_each", [domain, kernel]) = (&*name, &Vec::from_iter(&call.args)[..]) {
            let parameters = vec![index(&self.value(domain, &Ty::Unknown))];
            let call = Callable { receiver: Mode::MutableReference.into(), parameters, result: Ty::Unknown };
            self.value(kernel, &Ty::Opaque { name: "_".into(), is_copy: None, call: Some(Box::new(call)) });
            return Ty::Named("Result".into(), vec![Ty::unit()]);
        }
        let arguments = self.arguments(call.args.iter(), &[]);
        match (&*name, &arguments[..]) {
            ("Some", [_]) => Ty::Named("Option".into(), arguments),
            _ => library_constructor(owner, &name, &arguments).unwrap_or(callee.ty),
        }
    }

    fn call_value(&mut self, callee: Operand, call: &syn::ExprCall) -> Ty {
        let unknown = Callable { receiver: Modes::ANY, parameters: Vec::new(), result: Ty::Unknown };
        let Callable { receiver, parameters, result } = callee.ty.callable().cloned().unwrap_or(unknown);
        let note = format!("the source does not show what kind of closure `{}` is", source::text(&call.func));
        self.record(&callee.peeled(), receiver, Some(note));
        self.arguments(call.args.iter(), &parameters);
        result
    }

    pub fn method_call(&mut self, call: &syn::ExprMethodCall) -> Ty {
        let receiver = self.operand(&call.receiver, &Ty::Unknown).peeled();
        let name = call.method.to_string();
        if let Some(function) = receiver.ty.name().and_then(|owner| self.definitions.function(owner, &name)) {
            let mode = match function.signature.receiver().map(|receiver| &receiver.kind) {
                Some(ReceiverKind::Reference(_, _, None)) => Mode::Reference,
                Some(ReceiverKind::Reference(..)) => Mode::MutableReference,
                _ => Mode::Value,
            };
            self.demand(&receiver, mode);
            let (parameters, result) = signature(function, receiver.ty);
            self.arguments(call.args.iter(), parameters.get(1..).unwrap_or_default());
            return result;
        }
        let is_arithmetic = matches!(receiver.ty, Ty::Scalar(_)) && std_methods::exists(&name);
        if is_arithmetic || BORROWING_METHODS.contains(&&*name) {
            self.demand(&receiver, Mode::Reference);
        } else if CHANGING_METHODS.contains(&&*name) {
            self.demand(&receiver, Mode::MutableReference);
        } else {
            self.record(&receiver, Modes::ANY, Some(format!("the source does not show how `{name}` takes `self`")));
        }
        self.arguments(call.args.iter(), &[]);
        match (&*name, receiver.ty) {
            ("clone", ty) => ty,
            ("unwrap" | "expect", ty) => unwrapped(&ty),
            ("len", _) => Ty::scalar("usize"),
            ("extent", Ty::Named(_, arguments)) if !arguments.is_empty() => {
                Ty::Named("Extent".into(), vec![arguments.get(1).cloned().unwrap_or_else(|| constant("1"))])
            }
            _ => Ty::Unknown,
        }
    }

    fn arguments<'e>(&mut self, arguments: impl Iterator<Item = &'e Expr>, parameters: &[Ty]) -> Vec<Ty> {
        let expected = parameters.iter().chain(std::iter::repeat(&Ty::Unknown));
        arguments.zip(expected).map(|(argument, expected)| self.argument(argument, expected)).collect()
    }

    fn argument(&mut self, argument: &Expr, expected: &Ty) -> Ty {
        if !matches!(expected, Ty::Unknown) {
            return self.value(argument, expected);
        }
        let operand = self.operand(argument, expected);
        match &operand.ty {
            // Only a parameter that is a bare generic would move it.
            Ty::Reference { mutable: true, .. } => {
                let note = format!("the source does not show whether `{}` is passed as `&mut`", source::text(argument));
                self.record(&operand.clone().deref(), Modes::BORROW, Some(note));
            }
            Ty::Unknown => {
                let note = format!("the source does not show the type of `{}`", source::text(argument));
                self.record(&operand, Modes::ANY, Some(note));
            }
            _ => self.demand(&operand, Mode::Value),
        }
        operand.ty
    }

    pub fn macro_call(&mut self, call: &syn::Macro, expected: &Ty) -> Ty {
        let name = last_name(&call.path);
        match (&*name, source::arguments(call).as_deref()) {
            ("amp", Some([argument])) if let Expr::Closure(closure) = bare(argument) => {
                return self.closure(closure, Some(Specifier::of_macro(call)), expected);
            }
            ("vec", Some(elements)) => {
                let first = self.arguments(elements.iter(), &[]).into_iter().next();
                return Ty::Named("Vec".into(), vec![first.unwrap_or_default()]);
            }
            (_, Some(arguments)) if FORMAT_MACROS.split(' ').any(|known| known == name) => {
                arguments.iter().for_each(|argument| self.format_argument(argument));
                return if name == "format" { constant("String") } else { Ty::Unknown };
            }
            (_, Some(arguments)) => {
                for argument in arguments {
                    let operand = self.operand(argument, &Ty::Unknown);
                    self.pass_to_macro(&operand, &name);
                }
            }
            (_, None) => self.mentions(call.tokens.clone(), &name),
        }
        Ty::Unknown
    }

    fn format_argument(&mut self, argument: &Expr) {
        match argument {
            Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(format), .. }) => {
                for field in format.value().replace("{{", "").split('{').skip(1) {
                    let variable = field.split(['}', ':']).next().and_then(|name| self.variable(name));
                    variable.iter().for_each(|variable| self.demand(variable, Mode::Reference));
                }
            }
            Expr::Assign(named) => drop(self.used(&named.right, Mode::Reference)),
            _ => drop(self.used(argument, Mode::Reference)),
        }
    }

    /// Takes each name in a macro's input for the variable that is spelt so.
    fn mentions(&mut self, tokens: TokenStream, name: &str) {
        for token in tokens {
            match token {
                TokenTree::Group(group) => self.mentions(group.stream(), name),
                TokenTree::Ident(word) => {
                    self.pass_to_macro(&self.variable(&word.to_string()).unwrap_or_default(), name)
                }
                _ => {}
            }
        }
    }

    fn pass_to_macro(&mut self, operand: &Operand, name: &str) {
        self.record(operand, Modes::ANY, Some(format!("the source does not show what `{name}!` does with its input")));
    }
}

/// A function's parameters, `self` included, and its result.
fn signature(function: &Function, owner: Ty) -> (Vec<Ty>, Ty) {
    let Function { signature, outer_generics } = function;
    let inferred = Parameters([("Self".to_owned(), owner)].into()).without(outer_generics).without(&signature.generics);
    let parameters = signature.inputs.iter().map(|input| match input {
        FnArg::Typed(typed) => {
            inferred.bound(&typed.ty, &signature.generics).unwrap_or_else(|| inferred.read(&typed.ty))
        }
        FnArg::Receiver(_) => Ty::Unknown,
    });
    (parameters.collect(), inferred.result(&signature.output))
}

/// What `?` or `unwrap` gives.
pub fn unwrapped(ty: &Ty) -> Ty {
    ty.argument_of(&["Result", "Option"])
}

fn constant(text: &str) -> Ty {
    Ty::Named(text.to_owned(), Vec::new())
}

/// The rank of a domain or an extent.
fn rank(domain: &Ty) -> Ty {
    match domain {
        Ty::Scalar(_) => constant("1"),
        Ty::Array(_, Some(length)) => constant(length),
        _ => domain.argument_of(&["Extent"]),
    }
}

/// The index of a kernel over a domain.
fn index(domain: &Ty) -> Ty {
    match rank(domain).name() {
        Some("1") => Ty::scalar("usize"),
        Some(rank) => Ty::Array(Box::new(Ty::scalar("usize")), Some(rank.to_owned())),
        None => Ty::Unknown,
    }
}

/// The result of the usual ways to make an `Array`, a `Vec` or a `String`.
fn library_constructor(owner: Ty, function: &str, arguments: &[Ty]) -> Option<Ty> {
    let Ty::Named(name, written) = owner else { return None };
    let element = |data: &Ty| data.peeled().element(&["Vec"]);
    let inferred = match (&*name, function, arguments) {
        ("Array", "from_slice", [data]) => [element(data), constant("1")],
        ("Array", "from_shape", [extent, data]) => [element(data), rank(extent)],
        ("Array", "zeros", [extent]) => [Ty::Unknown, rank(extent)],
        ("String", "new" | "from", _) => return Some(constant("String")),
        ("Vec", "new" | "with_capacity", _) => {
            return Some(Ty::Named(name, vec![written.first().cloned().unwrap_or_default()]));
        }
        _ => return None,
    };
    let arguments = inferred.into_iter().enumerate().map(|(k, ty)| written.get(k).cloned().unwrap_or_default().or(ty));
    Some(Ty::Named("Result".into(), vec![Ty::Named(name, arguments.collect())]))
}
