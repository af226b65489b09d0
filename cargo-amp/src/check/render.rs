//! A diagnostic as text, in rustc's style.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};

use super::call_graph::Sources;
use super::restate::user_macro_calls;

pub fn text(diagnostic: &Diagnostic, sources: &Sources, colour: bool) -> String {
    let mut title = Level::ERROR.primary_title(&diagnostic.message);
    if let Some(code) = diagnostic.code.as_ref().filter(|_| !diagnostic.message.starts_with("AMP")) {
        title = title.id(&code.code);
    }
    let level = |note: &Diagnostic| if note.level == DiagnosticLevel::Help { Level::HELP } else { Level::NOTE };
    let (plain, spanned): (Vec<_>, Vec<_>) = diagnostic.children.iter().partition(|note| note.spans.is_empty());
    let main = Group::with_title(title).elements(snippets(&diagnostic.spans, sources));
    let mut groups = vec![main.elements(plain.iter().map(|note| level(note).message(&note.message)))];
    groups.extend(
        spanned.iter().map(|note| level(note).secondary_title(&note.message).elements(snippets(&note.spans, sources))),
    );
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&groups) + "\n\n"
}

/// One snippet for each file, the primary span's first.
fn snippets<'a>(spans: &'a [DiagnosticSpan], sources: &Sources) -> Vec<Snippet<'a, Annotation<'a>>> {
    let label =
        |span: &'a DiagnosticSpan| span.label.as_deref().or(span.suggested_replacement.as_deref().map(str::trim));
    let mut marks: Vec<_> = spans.iter().map(|span| (span, span.is_primary, label(span))).collect();
    let calls = spans.iter().filter(|span| span.is_primary).filter_map(|span| user_macro_calls(span).last());
    marks.extend(calls.map(|call| (call, false, Some("in this macro invocation"))));
    marks.retain(|(span, ..)| !span.text.is_empty());
    marks.sort_by_key(|(_, is_primary, _)| !is_primary);

    let mut snippets = Vec::new();
    while let Some(file) = marks.first().map(|(span, ..)| &span.file_name) {
        let own: Vec<_> = marks.extract_if(.., |(span, ..)| span.file_name == *file).collect();
        // The spans carry their own lines, and the file adds those between them.
        let text = sources.text(file).unwrap_or_default();
        let count = own.iter().map(|(span, ..)| span.line_start + span.text.len()).max().unwrap_or(0);
        let mut lines: Vec<_> = text.lines().chain(std::iter::repeat("")).take(count).collect();
        for (span, ..) in &own {
            let own_lines = lines.iter_mut().skip(span.line_start.saturating_sub(1));
            own_lines.zip(&span.text).for_each(|(line, shown)| *line = &shown.text);
        }
        let offset = |line: usize, column: usize| {
            let line = line.clamp(1, count) - 1;
            let within: usize = lines[line].chars().take(column.saturating_sub(1)).map(char::len_utf8).sum();
            lines[..line].iter().map(|text| text.len() + 1).sum::<usize>() + within
        };
        let annotations = own.iter().map(|(span, is_primary, label)| {
            let kind = if *is_primary { AnnotationKind::Primary } else { AnnotationKind::Context };
            kind.span(offset(span.line_start, span.column_start)..offset(span.line_end, span.column_end)).label(*label)
        });
        snippets.push(Snippet::source(lines.join("\n")).path(file).annotations(annotations));
    }
    snippets
}
