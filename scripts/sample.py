#!/usr/bin/env python3
"""Pastes pieces of published crates into a marked module, and compares each with its unmarked copy.

tests/sample/README.md has the method, and the format of a set.
"""

import argparse
import json
import math
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import tomllib

ROOT = Path(__file__).resolve().parent.parent
SETS = ROOT / "tests/sample"
WORK = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve() / "sample"
SECONDS = 600
RAN = "ran"

SEEDS = "(0..1000u32).map(|i| i.wrapping_mul(0x9e37_79b1)).chain([1, u32::MAX])"
PLAIN_MAIN = """
fn main() {
    SEEDS.for_each(|seed| println!("{:?}", m::drive(seed)));
}
"""
MARKED_MAIN = """
fn main() -> Result<(), String> {
    let seeds: Vec<u32> = SEEDS.collect();
    println!("# exact on the host");
    seeds.iter().for_each(|&seed| println!("{:?}", m::drive(seed)));
    let all = amp::Accelerator::all().into_iter().map(|it| it.with_jit(amp::Jit::Always));
    for accelerator in all.chain([amp::Accelerator::cpu().with_jit(amp::Jit::Never)]) {
        let results = accelerator.install(|| {
            let (seeds, mut results) = (amp::Array::from_slice(&seeds)?, amp::Array::zeros(seeds.len())?);
            let kernel = amp::amp!(|i| results[i] = m::drive(seeds[i]));
            amp::parallel_for_each(seeds.extent(), kernel)?;
            results.to_vec()
        });
        let results = results.map_err(|error| format!("{error}, on {}", accelerator.name()))?;
        let kind = if accelerator.info().is_cpu { "exact" } else { "close" };
        println!("# {kind} on {}, with {:?}", accelerator.name(), accelerator.jit());
        results.iter().for_each(|result| println!("{result:?}"));
    }
    Ok(())
}
"""
FLOAT = re.compile(r"(-?\d+(?:\.\d+(?:e-?\d+)?|e-?\d+))")


class Failure(Exception):
    """What became of a piece that did not run, as in `refused: ..`."""


@dataclass
class Piece:
    name: str
    crate: str
    code: str
    features: list[str] = field(default_factory=list)
    tolerance: float = 0.0


def download(crate: str) -> Path:
    """The folder of a crate such as `fnv@1.0.7`."""
    registries = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo")) / "registry/src"
    pattern = "*/" + crate.replace("@", "-")
    if not any(registries.glob(pattern)):
        subprocess.run(["cargo", "info", "--registry", "crates-io", crate], check=True, stdout=subprocess.DEVNULL)
    return next(registries.glob(pattern))


def build_libraries(folder: Path, names: set[str], *arguments: str) -> list[str]:
    """Runs `cargo build`, and gives the arguments with which rustc finds the named libraries."""
    command = ["cargo", "build", "--message-format=json-render-diagnostics", *arguments]
    output = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout
    flags = []
    for message in map(json.loads, output.splitlines()):
        for file in map(Path, message.get("filenames", [])):
            if file.suffix == ".rlib" and message["target"]["name"] in names:
                deps = file.parent if file.parent.name == "deps" else file.parent / "deps"
                flags += [f"--extern={message['target']['name']}={file}", f"-Ldependency={deps}"]
    return flags


def libraries(dependencies: dict[str, str]) -> list[str]:
    """Builds amp, the crates that it has features for, and the set's other dependencies."""
    ours = set(tomllib.loads((ROOT / "Cargo.toml").read_text())["dependencies"])
    others = {name: version for name, version in dependencies.items() if name not in ours}
    folder = WORK / "dependencies"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "lib.rs").touch()
    head = '[workspace]\n[package]\nname = "dependencies"\nedition = "2024"\n[lib]\npath = "lib.rs"\n[dependencies]\n'
    (folder / "Cargo.toml").write_text(head + "".join(f'{name} = "={version}"\n' for name, version in others.items()))
    # With an example, cargo chooses the same features as for `scripts/test`, and so shares its build.
    as_the_tests = ["--locked", "--workspace", "--all-features", "--example=restrictions"]
    flags = build_libraries(ROOT, {"amp"} | {name.replace("-", "_") for name in ours}, *as_the_tests)
    return flags + build_libraries(folder, {name.replace("-", "_") for name in others})


def cut(piece: Piece, crate: Path) -> str:
    """The piece's code, with published lines in place of each `@ src/lib.rs 4 10-20` or `@ gcd@2.3.0 src/lib.rs 4`."""

    def lines_of(directive: re.Match[str]) -> str:
        file, *ranges = directive[1].split()
        folder, root = crate, "crate::"
        if "@" in file:
            folder, root = download(file), f"crate::{file.split('@')[0].replace('-', '_')}::"
            file, *ranges = ranges
        lines = re.sub(r"\bcrate::", root, (folder / file).read_text()).splitlines()
        bounds = [[int(number) for number in text.split("-")] for text in ranges] or [[1, len(lines)]]
        return "\n".join(line for ends in bounds for line in lines[ends[0] - 1 : ends[-1]])

    return re.sub(r"\bcrate::", "crate::m::", re.sub(r"^@ (.*)$", lines_of, piece.code, flags=re.MULTILINE))


def execute(command: list[str], log: Path, verdict: str) -> str:
    """The command's output. Its errors go to the log, and the first is the failure."""
    try:
        done = subprocess.run(command, cwd=log.parent, capture_output=True, text=True, timeout=SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise Failure(f"{verdict}: no end after {SECONDS} s") from None
    log.write_text(done.stderr)
    if done.returncode != 0:
        first = re.search(r"^(error|Error|thread).*", done.stderr, re.MULTILINE)
        raise Failure(f"{verdict}: {first[0] if first else f'exit status {done.returncode}'}")
    return done.stdout


def output_of(piece: Piece, flags: list[str], marked: bool) -> str:
    """Builds and runs one copy of the piece."""
    name, mark, main, verdict = (
        ("marked", "#[amp::restrict(cpu, amp)]\n", MARKED_MAIN, "refused")
        if marked
        else ("plain", "", PLAIN_MAIN, "BROKEN")
    )
    crate = download(piece.crate)
    seeded = (SETS / "seeded.rs").read_text()
    text = f"{mark}mod m {{\nuse crate::seeded;\n{cut(piece, crate)}}}\n\n{mark}mod seeded {{\n{seeded}}}\n"
    text += main.replace("SEEDS", SEEDS)
    source, log, output, program = (WORK / piece.name / (name + end) for end in (".rs", ".log", ".txt", ".exe"))
    if not marked and output.exists() and source.read_text() == text:
        return output.read_text()
    source.parent.mkdir(exist_ok=True)
    output.unlink(missing_ok=True)
    source.write_text(text)
    edition = max("2021", tomllib.loads((crate / "Cargo.toml").read_text())["package"].get("edition", ""))
    features = [f'--cfg=feature="{feature}"' for feature in piece.features]
    rustc = ["rustc", source.name, "-o", program.name, f"--edition={edition}", "--cap-lints=allow", "-Cstrip=symbols"]
    execute(rustc + features + flags, log, verdict)
    try:
        output.write_text(execute([str(program)], log, verdict))
    finally:
        program.unlink()
    return output.read_text()


def agree(actual: str, expected: str, tolerance: float) -> bool:
    """Whether two printed values are the same, but for floats within the tolerance."""
    if actual == expected or not tolerance:
        return actual == expected
    ours, theirs = FLOAT.split(actual), FLOAT.split(expected)
    return ours[::2] == theirs[::2] and all(
        math.isclose(float(a), float(b), rel_tol=tolerance, abs_tol=tolerance)
        for a, b in zip(ours[1::2], theirs[1::2], strict=True)
    )


def compare(piece: Piece, flags: list[str]) -> None:
    expected = output_of(piece, flags, marked=False).splitlines()
    runs = [run.splitlines() for run in output_of(piece, flags, marked=True).split("# ")[1:]]
    if not any(title.startswith("close") for title, *_ in runs):
        sys.exit("There is no usable wgpu adapter. Run this with scripts/with-vulkan.")
    for title, *results in runs:
        kind, place = title.split(" ", 1)
        for number, (actual, wanted) in enumerate(zip(results, expected, strict=True)):
            if not agree(actual, wanted, piece.tolerance if kind == "close" else 0.0):
                raise Failure(f"WRONG: input {number} gives {actual} {place}, and {wanted} unmarked")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=sorted(path.stem for path in SETS.glob("*.toml")))
    parser.add_argument("pieces", nargs="*", help="try only these")
    parser.add_argument("--failed", action="store_true", help="skip the pieces that ran last time")
    parser.add_argument("--plain", action="store_true", help="only check that the unmarked copies run")
    options = parser.parse_args()
    manifest = tomllib.loads((SETS / f"{options.set}.toml").read_text())
    pieces = {name: Piece(name, **fields) for name, fields in manifest["pieces"].items()}
    if unknown := set(options.pieces) - set(pieces):
        parser.error(f"the set has no piece {min(unknown)}")

    flags = libraries(manifest.get("dependencies", {}))
    record = WORK / f"{options.set}{'-plain' if options.plain else ''}.json"
    outcomes: dict[str, str] = json.loads(record.read_text()) if record.exists() else {}
    for name in options.pieces or pieces:
        if options.failed and outcomes.get(name) == RAN:
            continue
        try:
            if options.plain:
                output_of(pieces[name], flags, marked=False)
            else:
                compare(pieces[name], flags)
            outcomes[name] = RAN
        except Failure as failure:
            outcomes[name] = str(failure)
        record.write_text(json.dumps(outcomes, indent=1))
        print(f"{name:14} {outcomes[name]}", flush=True)

    verdicts = [outcomes.get(name, "not tried").split(":")[0] for name in pieces]
    rest = "".join(f", {verdicts.count(verdict)} {verdict}" for verdict in sorted(set(verdicts) - {RAN}))
    print(f"{verdicts.count(RAN)} of {len(pieces)} ran{rest}. Their sources and errors are in {WORK}.")
    sys.exit("WRONG" in verdicts or "BROKEN" in verdicts)


if __name__ == "__main__":
    main()
