#!/usr/bin/env python3
"""Lists core's stable methods, and rewrites the list against which docs/methods.md measures the library.

It reads the pages that rustdoc made from core's source, which `rustup component add rust-docs` installs. Run it when
`rust-version` rises. Floats are read from std's page, since core lacks their elementary functions.
"""

import html
import pathlib
import re
import subprocess
from collections.abc import Iterator

LIST = pathlib.Path(__file__).parent.parent / "amp-check/tests/catalogue/methods/core.txt"

SUBJECTS = {
    "signed": [f"core/primitive.i{width}" for width in (8, 16, 32, 64, 128, "size")],
    "unsigned": [f"core/primitive.u{width}" for width in (8, 16, 32, 64, 128, "size")],
    "float": ["std/primitive.f32", "std/primitive.f64"],
    "NonZero": ["core/num/struct.NonZero"],
    "Wrapping": ["core/num/struct.Wrapping"],
    "Saturating": ["core/num/struct.Saturating"],
    "bool": ["core/primitive.bool"],
    "char": ["core/primitive.char"],
    "slice": ["core/primitive.slice"],
    "array": ["core/primitive.array"],
    "range": [f"core/ops/struct.Range{kind}" for kind in ("", "From", "Inclusive", "To", "ToInclusive")],
    "Option": ["core/option/enum.Option"],
    "Result": ["core/result/enum.Result"],
    "ControlFlow": ["core/ops/enum.ControlFlow"],
    "Ordering": ["core/cmp/enum.Ordering"],
    "Iterator": [f"core/iter/trait.{kind}Iterator" for kind in ("", "DoubleEnded", "ExactSize")],
    "Peekable": ["core/iter/struct.Peekable"],
}

# What a method needs, if its signature has one of these. The message of `expect` is a literal, which amp code has.
NEEDS = {
    "heap": r"\b(FromIterator|Extend)\b",
    "pointer": r"\*(const|mut) |\b(Pin|MaybeUninit)<",
    "string": r"(?<!msg: &)\bstr\b|\b(Utf8Chunks|Escape[A-Z]\w+|ParseIntError)\b",
}


def rustc(*arguments: str) -> str:
    return subprocess.run(["rustc", *arguments], check=True, capture_output=True, text=True).stdout.strip()


def text_of(markup: str) -> str:
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def stable_methods(page: str) -> Iterator[tuple[str, str]]:
    """The name and the signature of each stable method that a type or a trait declares, with its impl's header."""
    own = re.split(r'<h2 id="(?:trait-implementations|deref-methods|implementors|foreign-impls)', page)[0]
    header = ""
    for name, section in re.findall(r'<section id="(?:(?:ty)?method\.(\w+)|impl)[^>]*>(.*?)</section>', own, re.DOTALL):
        signature = text_of(section.partition('class="code-header">')[2])
        if not name:
            header = signature
        elif "Stable since" in section:
            yield name, f"{header} {signature}"


def main() -> None:
    docs = pathlib.Path(rustc("--print", "sysroot")) / "share/doc/rust/html"
    lines = [f"# Written by scripts/core-methods.py for Rust {rustc('-V').split()[1]}: a subject, a need, and methods."]
    for subject, pages in SUBJECTS.items():
        by_need: dict[str, set[str]] = {need: set() for need in ["nothing", *NEEDS]}
        for page in pages:
            for name, signature in stable_methods((docs / f"{page}.html").read_text()):
                by_need[next((it for it in NEEDS if re.search(NEEDS[it], signature)), "nothing")].add(name)
        lines += [" ".join([subject, need, *sorted(names)]) for need, names in by_need.items() if names]
    LIST.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
