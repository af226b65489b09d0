#!/usr/bin/env python3
"""Derives the constants of the float functions, and rewrites the two `coefficients.rs`. Needs mpmath and rustfmt.

`Coefficients` in amp-core/src/library/math/real.rs and `Sealed` in amp-core/src/math/mod.rs say what each one is.
"""

import pathlib
import struct
import subprocess
from collections.abc import Callable
from typing import TypeAlias

from mpmath import mp, mpf

mp.prec = 300
TYPES = {"f32": 24, "f64": 53}
HEADER = "//! Written by `scripts/coefficients.py`.\n\n"

Function = Callable[[mpf], mpf]
# A number, a pair or more that add up to one, or a polynomial.
Constant: TypeAlias = mpf | tuple[mpf, ...] | list[mpf]


def rounded(value: mpf, bits: int) -> mpf:
    with mp.workprec(bits):
        return +value


def literal(value: Constant, ty: str) -> str:
    """The shortest text for the nearest float."""
    if isinstance(value, (list, tuple)):
        items = ", ".join(literal(item, ty) for item in value)
        return f"&[{items}]" if isinstance(value, list) else f"({items})"
    value = float(rounded(mpf(value), TYPES[ty]))
    if ty == "f32":
        shorter = (float(f"{value:.{digits}e}") for digits in range(9))
        value = next(short for short in shorter if struct.pack("f", short) == struct.pack("f", value))
    return repr(value)


def fit(function: Function, low: mpf, high: mpf, tolerance: mpf, weight: Function = lambda x: 1) -> list[mpf]:
    """The shortest polynomial whose weighted error is within the tolerance, by the Remez exchange."""
    points = [(low + high) / mpf(2) - (high - low) / mpf(2) * mp.cospi(mpf(k + 0.5) / 400) for k in range(400)]
    values, weights = [function(x) for x in points], [abs(weight(x)) for x in points]
    for count in range(1, 40):
        nodes, best = [round(k * 399 / count) for k in range(count + 1)], None
        for _ in range(8):
            powers = range(count - 1, -1, -1)
            rows = [[points[k] ** p for p in powers] + [(-1) ** j / weights[k]] for j, k in enumerate(nodes)]
            *terms, level = mp.lu_solve(mp.matrix(rows), [values[k] for k in nodes])
            if abs(level) > tolerance:
                break
            errors = [(mp.polyval(terms, x) - y) * w for x, y, w in zip(points, values, weights)]
            worst = max(map(abs, errors))
            best = terms if worst <= tolerance else best
            nodes = peaks(errors, count + 1)
            if worst < 1.02 * abs(level) or len(nodes) <= count:
                break
        if best:
            return list(best)
    raise ValueError("no polynomial fits")


def peaks(errors: list[mpf], count: int) -> list[int]:
    """The places of the greatest errors, alternating in sign."""
    found: list[int] = []
    for k, error in enumerate(errors):
        if not found or (error > 0) != (errors[found[-1]] > 0):
            found.append(k)
        elif abs(error) > abs(errors[found[-1]]):
            found[-1] = k
    while len(found) > count:
        found.pop(0 if abs(errors[found[0]]) < abs(errors[found[-1]]) else -1)
    return found


def odd(function: Function, end: float, tolerance: mpf) -> list[mpf]:
    """(f(r) - r) / r³ in r²."""
    return fit(lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z, 0, end**2, tolerance, lambda z: z)


def even(function: Function, end: float, tolerance: mpf) -> list[mpf]:
    """(f(r) - 1) / r² in r²."""
    return fit(lambda z: (function(mp.sqrt(z)) - 1) / z, 0, end**2, tolerance, lambda z: z)


def quarter_turn_pieces(digits: int, exponent: int) -> tuple[mpf, ...]:
    """The first three leave room for a factor below 2^exponent, and the second ends at the last place of π/4."""
    pieces, rest = [], mp.pi / 2
    for place in (digits // 2, digits, 2 * digits - exponent):
        pieces.append(mp.nint(rest * 2**place) / 2**place)
        rest -= pieces[-1]
    return (*pieces, rest)


def two_over_pi(ty: str, exponent: int) -> str:
    digits, (width, greatest) = TYPES[ty], {"f32": (32, 127), "f64": (64, 1023)}[ty]
    count = (greatest - exponent) // width + 4
    with mp.workprec(2000):
        bits = int(mp.ldexp(2 / mp.pi, count * width - (digits + 1 - exponent)))
    words = (bits >> (width * k) & (2**width - 1) for k in reversed(range(count)))
    return f"&[u{width}] = &[" + ", ".join(f"0x{word:0{width // 4}x}" for word in words) + "]"


def elementary(ty: str, exponent: int) -> dict[str, Constant]:
    digits, is_single = TYPES[ty], ty == "f32"
    tolerance, reduced, eighth = mpf(2) ** -digits * 0.3, 0.3467, 0.7858
    low, high = mp.sqrt(0.5) - 1 - 1e-6, mp.sqrt(2) - 1 + 1e-6

    def pair(value: mpf) -> tuple[mpf, mpf]:
        return rounded(value, digits // 2), value - rounded(value, digits // 2)

    def atanh_rest(z: mpf) -> mpf:
        return (3 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 3 - z) / z**2

    return {
        "EXP_LIMIT": 105 if is_single else 750,
        "EXP_OVERFLOW": 89 if is_single else 710,
        "LARGE": 2 ** ((digits + 1) // 2),
        "LN_2_PAIR": pair(+mp.ln2),
        "LOG10_2_PAIR": pair(mp.log10(2)),
        "LOG10_E_PAIR": pair(1 / mp.ln10),
        "LOG2_FACTOR_PAIR": pair(2 / (3 * mp.ln2)),
        "LOG2_E_MINUS_1": 1 / mp.ln2 - 1,
        "FRAC_PI_2_REST": mp.pi / 2 - rounded(mp.pi / 2, digits),
        "FRAC_PI_2_PIECES": quarter_turn_pieces(digits, exponent),
        "EXP": fit(lambda r: (mp.expm1(r) - r) / r**2, -reduced, reduced, tolerance, lambda r: abs(r) + 1e-3),
        "COSH": even(mp.cosh, reduced, tolerance),
        "SINH": odd(mp.sinh, reduced, tolerance),
        "TANH": odd(mp.tanh, 0.625, tolerance),
        "LN": fit(lambda f: (mp.log1p(f) - f) / f**2, low, high, 2 * tolerance, lambda f: abs(f) + 1e-3),
        "ATANH": fit(atanh_rest, 0, 0.1716**2, tolerance / (100 if is_single else 1000), lambda z: z * z / 3),
        "CBRT": fit(lambda f: (1 + f) ** (mpf(-2) / 3), low, high, 6e-5),
        "SIN": odd(mp.sin, eighth, tolerance),
        "COS": even(mp.cos, eighth, tolerance / 2),
        "TAN": odd(mp.tan, eighth, tolerance),
        "ASIN": odd(mp.asin, 0.5, tolerance),
        "ATAN": odd(mp.atan, 1, tolerance),
    }


def special(ty: str) -> dict[str, Constant]:
    digits = TYPES[ty]
    tolerance = mpf(2) ** -digits * 0.3

    def scaled_erfc(t: mpf) -> mpf:
        x = 3 * (1 + t) / (1 - t)
        return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x) - 1

    def erfinv_ratio(w: mpf) -> mpf:
        x = mp.sqrt(-mp.expm1(-w))
        return mp.erfinv(x) / x

    def stirling(z: mpf) -> mpf:
        x = 1 / mp.sqrt(z)
        return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)

    last = mp.sqrt((digits - 1) * mp.ln2) + 0.001
    return {
        "AMP_ERF": fit(lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1, 0, 1, tolerance),
        "AMP_ERFC": fit(scaled_erfc, mpf(-5) / 7, mpf(25) / 31, tolerance),
        "AMP_ERFINV": fit(lambda v: erfinv_ratio(v + 3), -3, 3, tolerance),
        "AMP_ERFINV_TAIL": fit(lambda v: erfinv_ratio((v + 4) ** 2), mp.sqrt(6) - 4, last - 4, 2 * tolerance),
        "AMP_LGAMMA": fit(lambda f: mp.loggamma(2 + f) / f, -0.5, 0.5, tolerance / 4),
        "AMP_STIRLING": fit(stirling, 0, mpf(1) / 400, tolerance, mp.sqrt),
        "AMP_GAMMA_LIMIT": 44 if ty == "f32" else 190,
    }


def implementation(name: str, ty: str, constants: dict[str, Constant], more: str = "") -> str:
    def kind(value: Constant) -> str:
        if isinstance(value, tuple):
            return "(" + ", ".join([ty] * len(value)) + ")"
        return f"&[{ty}]" if isinstance(value, list) else ty

    members = "".join(f"const {key}: {kind(value)} = {literal(value, ty)};\n" for key, value in constants.items())
    return f"impl {name} for {ty} {{\n{more}{members}}}\n\n"


def write(name: str, text: str) -> None:
    path = pathlib.Path(__file__).parent.parent / name
    lint = '#![allow(clippy::approx_constant, reason = "these are cut short on purpose, or alike by chance")]\n\n'
    path.write_text(HEADER + lint + text)
    subprocess.run(["rustfmt", "--edition", "2024", path], check=True)


def main() -> None:
    text = "use super::real::Coefficients;\n\n"
    for ty, name, exponent in [("f32", "SINGLE", 12), ("f64", "DOUBLE", 20)]:
        text += f"pub const {name}_TWO_OVER_PI: {two_over_pi(ty, exponent)};\n\n"
        threshold = f"const LARGE_ANGLE_EXPONENT: u32 = {exponent};\n"
        text += implementation("Coefficients", ty, elementary(ty, exponent), threshold)
    write("amp-core/src/library/math/coefficients.rs", text)
    text = "use super::Sealed;\n\n" + "".join(implementation("Sealed", ty, special(ty)) for ty in TYPES)
    write("amp-core/src/math/coefficients.rs", text)


main()
