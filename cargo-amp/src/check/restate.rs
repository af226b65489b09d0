//! Says in restrict-amp's words what rustc says of the code that the macros generate.

use std::path::Path;

use amp_check::catalogue::{Code, HIDDEN_METHOD, HOST_CALL, TRAIT_MISMATCH};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan, DiagnosticSpanMacroExpansion};

use super::call_graph::Sources;
use super::cycles;

/// What a function's sibling is called, before the function's own name.
const SIBLING_PREFIX: &str = "_amp_";
/// The same for a method's marker.
const MARKER_PREFIX: &str = "_mkr_";
/// rustc's codes for a name that is not found.
const NOT_FOUND: [&str; 2] = ["E0576", "E0599"];
/// The file that declares the mirror of `From`.
const FROM_MIRROR: &str = "src/library/access.rs";
/// The macros' trait that has each method which a body calls, and so is offered for a misspelt one.
const HINT: &str = "IgnoreThisHint";
/// Parts of the names that only the library and its macros use.
const INNER_NAMES: [&str; 8] =
    [SIBLING_PREFIX, MARKER_PREFIX, "amp::support::", "amp_core::", "RestrictAmp", "InAmpCode", "AmpFunctionOf", HINT];

/// What to show for one target: each diagnostic's position, and what replaces it if anything does.
pub fn all(diagnostics: &[Diagnostic], sources: &mut Sources) -> Vec<(usize, Option<Diagnostic>)> {
    let mut shown = Vec::new();
    for (position, diagnostic) in diagnostics.iter().enumerate() {
        if cycles::is_recursion(diagnostic) {
            shown.extend(
                cycles::restate(diagnostic, diagnostics, sources).into_iter().map(|error| (position, Some(error))),
            );
            continue;
        }
        let restated = host_function(diagnostic)
            .or_else(|| host_trait(diagnostic, sources))
            .or_else(|| host_conversion(diagnostic, diagnostics))
            .or_else(|| unmarked_impl(diagnostic))
            .or_else(|| hidden_method(diagnostic))
            .or_else(|| without_internals(diagnostic));
        let is_echo = is_rusts_own_mistake(restated.as_ref().unwrap_or(diagnostic), diagnostics)
            || lacks_same_impl(diagnostic, &diagnostics[..position]);
        if !is_echo {
            shown.push((position, restated));
        }
    }
    // Whatever the rules above make of a failed check, it must say why it failed.
    if !shown.iter().any(|(position, _)| is_error(&diagnostics[*position])) && diagnostics.iter().any(is_error) {
        return (0..diagnostics.len()).map(|position| (position, None)).collect();
    }
    // These name rustc's codes, which may be gone.
    if shown.iter().any(|(_, restated)| restated.is_some()) {
        shown.retain(|(position, _)| diagnostics[*position].level != DiagnosticLevel::FailureNote);
    }
    shown
}

/// The name of the function that this is the sibling or the marker of.
fn function_behind(name: &str) -> Option<&str> {
    name.strip_prefix(SIBLING_PREFIX).or(name.strip_prefix(MARKER_PREFIX))
}

/// A function that has no sibling, since it is not marked.
fn host_function(diagnostic: &Diagnostic) -> Option<Diagnostic> {
    let mut quoted = quoted(&diagnostic.message);
    let name = quoted.next().filter(|_| has_code(diagnostic, &NOT_FOUND)).and_then(function_behind)?;
    let owner = quoted.next().map(|owner| format!(" of `{}`", unwrapped(owner))).unwrap_or_default();
    let problem = format!("amp code can't call `{name}`{owner}: it is not restrict(amp)");
    let fix = "if it is yours, mark its impl `#[restrict(cpu, amp)]`, and its trait if it has one; \
               docs/methods.md lists what amp code has of std and of other crates";
    Some(error(diagnostic, HOST_CALL, &problem, vec![labelled(primary(diagnostic)?, "host code")], fix))
}

/// A receiver's type, without the wrapper in which the twin looks for its methods.
fn unwrapped(owner: &str) -> &str {
    owner.split_once("InherentFirst<").and_then(|(_, rest)| rest.strip_suffix('>')).unwrap_or(owner)
}

/// `Trait::function(..)` with no sibling, which rustc takes for a function of `dyn Trait`.
fn host_trait(diagnostic: &Diagnostic, sources: &mut Sources) -> Option<Diagnostic> {
    let span = primary(diagnostic).filter(|_| has_code(diagnostic, &["E0782"]))?;
    let graph = sources.graph(&span.file_name)?;
    let call =
        graph.calls.iter().find(|call| call.in_amp_code && call.parent_at.is_some_and(|at| at.ends_like(span)))?;
    let parent = call.parent.as_deref()?;
    let problem =
        format!("amp code can't call `{}` of `{parent}`: the trait has no such restrict(amp) function", call.name);
    let fix = "if the trait is yours, mark it and its impls `#[restrict(cpu, amp)]`";
    Some(error(diagnostic, HOST_CALL, &problem, vec![labelled(&graph.span(call.at, span), "host code")], fix))
}

/// `P::from(value)` where no `From` of `P` is marked. rustc takes it for the conversion of a `P` to itself.
fn host_conversion(diagnostic: &Diagnostic, all: &[Diagnostic]) -> Option<Diagnostic> {
    let is_of_mirror = |diagnostic: &Diagnostic| {
        let mut declarations = diagnostic.children.iter().flat_map(|note| &note.spans);
        declarations.any(|span| {
            Path::new(&span.file_name).ends_with(FROM_MIRROR) && name_at(span).is_some_and(|it| it == "from")
        })
    };
    let argument = primary(diagnostic).filter(|_| has_code(diagnostic, &["E0308"]) && is_of_mirror(diagnostic))?;
    let host_agrees = all.iter().any(|other| !is_of_mirror(other) && primary(other) == Some(argument));
    let callee = diagnostic.spans.iter().find(|span| !span.is_primary).filter(|_| !host_agrees)?;
    let mut types = quoted(argument.label.as_deref()?);
    let (to, from) = (types.next()?, types.next().map(|from| format!(" from `{from}`")).unwrap_or_default());
    let problem = format!("the conversion{from} to `{to}` is not restrict(amp)");
    let mut span = labelled(callee, "not restrict(amp)");
    span.is_primary = true;
    Some(error(diagnostic, HOST_CALL, &problem, vec![span], "mark the `From` impl `#[restrict(cpu, amp)]`"))
}

/// An impl that lacks what `#[restrict]` adds.
fn unmarked_impl(diagnostic: &Diagnostic) -> Option<Diagnostic> {
    let missing: Vec<_> = quoted(&diagnostic.message).collect();
    let span = primary(diagnostic).filter(|_| has_code(diagnostic, &["E0046"]))?;
    let is_ours = |name: &str| {
        ["RestrictAmp", "restrict_amp_", "AMP0011_", SIBLING_PREFIX].iter().any(|start| name.starts_with(start))
    };
    let (ours, users): (Vec<_>, Vec<_>) = missing.into_iter().partition(|name| is_ours(name));
    let users = users.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    if ours.is_empty() {
        return None;
    }
    if !ours.iter().any(|name| name.starts_with("RestrictAmp")) {
        // The impl is marked, and lacks a method together with its sibling.
        let mut plain = diagnostic.clone();
        plain.message = format!("not all trait items implemented, missing: {users}");
        plain.spans = vec![labelled(span, &format!("missing {users} in implementation"))];
        plain.children.clear();
        return Some(plain);
    }
    let label = if users.is_empty() { "not marked".to_owned() } else { format!("not marked, and missing {users}") };
    let fix = "mark it `#[restrict(cpu, amp)]`, or `#[restrict(cpu)]` if it is for the host alone";
    let problem = "this impl is not marked, but its trait is";
    Some(error(diagnostic, TRAIT_MISMATCH, problem, vec![labelled(span, &label)], fix))
}

/// A method that rustc finds before the marked one, which the macros' probe turns into an ambiguity.
fn hidden_method(diagnostic: &Diagnostic) -> Option<Diagnostic> {
    let is_probe = |note: &Diagnostic| note.message.contains("AMP0010_");
    let span =
        primary(diagnostic).filter(|_| has_code(diagnostic, &["E0034"]) && diagnostic.children.iter().any(is_probe))?;
    let others = diagnostic.children.iter().filter(|note| note.level == DiagnosticLevel::Note && !is_probe(note));
    let mut spans = vec![labelled(span, "the host would call the other")];
    spans.extend(others.filter_map(primary).map(|span| {
        let mut span = labelled(span, "this is found first");
        span.is_primary = false;
        span
    }));
    let fix = "rename one of the two, or call by path, as in `Type::method(&value)`";
    Some(error(diagnostic, HIDDEN_METHOD, "an unmarked method hides the marked one of this name", spans, fix))
}

/// An error without what rustc adds about generated code. One of ours also loses the notes on the bound that raised it.
fn without_internals(diagnostic: &Diagnostic) -> Option<Diagnostic> {
    let is_on_bound = |note: &Diagnostic| {
        [
            "required by a bound",
            "is not implemented for",
            "other types implement",
            "items from traits",
            "to build a new",
            "support::closure",
        ]
        .iter()
        .any(|words| note.message.contains(words))
            || note.spans.iter().any(|span| span.suggested_replacement.is_some())
    };
    let is_ours = is_coded(diagnostic);
    let mut plain = diagnostic.clone();
    plain.children.retain_mut(|note| {
        let had_spans = !note.spans.is_empty();
        note.spans.retain(|span| !span.suggested_replacement.as_deref().is_some_and(has_inner_name));
        !(has_inner_name(&note.message) || had_spans && note.spans.is_empty() || is_ours && is_on_bound(note))
    });
    // This leads up to an import, which may be gone.
    if !plain.children.iter().any(|note| note.message.contains("perhaps you")) {
        plain.children.retain(|note| !note.message.starts_with("items from traits"));
    }
    // rustc says that a misspelt method "is available", from the trait that has our hint.
    let has_hint = diagnostic.children.iter().any(|note| note.message.contains(HINT));
    let is_internal = |label: &str| {
        has_inner_name(label)
            || is_ours && label.starts_with("required by a bound")
            || has_hint && label.starts_with("the method is available")
    };
    plain.spans.retain(|span| span.is_primary || !span.label.as_deref().is_some_and(is_internal));
    plain.spans.iter_mut().for_each(|span| drop(span.label.take_if(|label| is_internal(label))));
    // A bound's message can't name the function.
    if let Some(name) = primary(diagnostic).filter(|_| is_ours).and_then(name_at) {
        plain.message = plain.message.replacen("call this function of", &format!("call `{name}` of"), 1);
    }
    (is_error(diagnostic) && plain != *diagnostic).then_some(plain)
}

/// The text of a span, if that is one name.
fn name_at(span: &DiagnosticSpan) -> Option<String> {
    let [line] = &span.text[..] else { return None };
    let text: String = line
        .text
        .chars()
        .take(line.highlight_end.saturating_sub(1))
        .skip(line.highlight_start.saturating_sub(1))
        .collect();
    syn::parse_str::<syn::Ident>(&text).is_ok().then_some(text)
}

/// Whether this blames a restriction for a function or an impl that, as rustc says too, does not exist at all.
fn is_rusts_own_mistake(diagnostic: &Diagnostic, all: &[Diagnostic]) -> bool {
    let Some(own) = primary(diagnostic) else { return false };
    let ends_within = |span: &DiagnosticSpan| {
        span.file_name == own.file_name && (own.byte_start + 1..=own.byte_end).contains(&span.byte_end)
    };
    let says_so = |other: &Diagnostic| {
        let is_about_users_trait = || !other.children.iter().any(|note| has_inner_name(&note.message));
        !is_coded(other)
            && !has_inner_name(&other.message)
            && (has_code(other, &NOT_FOUND) || has_code(other, &["E0277"]) && is_about_users_trait())
    };
    diagnostic.message.starts_with(&HOST_CALL.to_string())
        && all.iter().any(|other| says_so(other) && primary(other).is_some_and(ends_within))
}

/// Whether an earlier error on this line is about the same missing mirror. rustc checks a sibling's bounds several times.
fn lacks_same_impl(diagnostic: &Diagnostic, earlier: &[Diagnostic]) -> bool {
    let line = |diagnostic| primary(diagnostic).map(|span| (&span.file_name, span.line_start));
    is_coded(diagnostic)
        && has_code(diagnostic, &["E0277"])
        && diagnostic.children.iter().any(|note| note.message.contains("Mirror"))
        && earlier.iter().any(|other| other.message == diagnostic.message && line(other) == line(diagnostic))
}

fn is_error(diagnostic: &Diagnostic) -> bool {
    diagnostic.level == DiagnosticLevel::Error
}

fn is_coded(diagnostic: &Diagnostic) -> bool {
    diagnostic.message.split_once(':').is_some_and(|(code, _)| Code::named(code).is_some())
}

/// Whether one of [`INNER_NAMES`] starts a word of the text. The user's own `low_amp_limit` is none of them.
fn has_inner_name(text: &str) -> bool {
    let starts_word = |at: usize| !text[..at].ends_with(char::is_alphanumeric);
    INNER_NAMES.iter().any(|name| text.match_indices(name).any(|(at, _)| starts_word(at)))
}

/// A coded error, in the form of the macros' own. Cargo's types can't be built, so `model` is copied.
pub fn error(model: &Diagnostic, code: Code, problem: &str, spans: Vec<DiagnosticSpan>, fix: &str) -> Diagnostic {
    let mut help = model.clone();
    help.level = DiagnosticLevel::Help;
    help.message = fix.to_owned();
    help.code = None;
    help.rendered = None;
    help.spans.clear();
    help.children.clear();
    let mut error = help.clone();
    error.level = DiagnosticLevel::Error;
    error.message = format!("{code}: {problem}");
    error.spans = spans;
    error.children = vec![help];
    error
}

pub fn labelled(span: &DiagnosticSpan, label: &str) -> DiagnosticSpan {
    let mut span = span.clone();
    span.label = Some(label.to_owned());
    span
}

pub fn primary(diagnostic: &Diagnostic) -> Option<&DiagnosticSpan> {
    diagnostic.spans.iter().find(|span| span.is_primary)
}

pub fn has_code(diagnostic: &Diagnostic, codes: &[&str]) -> bool {
    diagnostic.code.as_ref().is_some_and(|code| codes.contains(&&*code.code))
}

/// The calls of macros that produced a span, innermost first.
pub fn expansions(span: &DiagnosticSpan) -> impl Iterator<Item = &DiagnosticSpanMacroExpansion> {
    std::iter::successors(span.expansion.as_deref(), |call| call.span.expansion.as_deref())
}

/// Where the user's own `macro_rules!` were called to produce a span, innermost first.
pub fn user_macro_calls(span: &DiagnosticSpan) -> impl Iterator<Item = &DiagnosticSpan> {
    expansions(span).filter(|call| !is_our_macro(call) && call.macro_decl_name.ends_with('!')).map(|call| &call.span)
}

pub fn is_our_macro(call: &DiagnosticSpanMacroExpansion) -> bool {
    let name = call.macro_decl_name.trim_matches(['#', '[', ']', '!']);
    name.contains("::support::")
        || name.contains("restrict_amp_")
        || matches!(name.rsplit("::").next(), Some("restrict" | "amp" | "overload"))
}

/// What a message has between backticks.
fn quoted(message: &str) -> impl Iterator<Item = &str> {
    message.split('`').skip(1).step_by(2)
}
