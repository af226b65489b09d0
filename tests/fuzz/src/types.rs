//! Types, held as their spelling. In a pattern, `$` and a letter stands for any type of that letter's class.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use crate::family::Families;
use crate::harness::random::Random;

pub type Bindings = BTreeMap<char, String>;

/// Each type's weight, the families that it needs, and its pattern.
const TYPES: &[(usize, &str, &str)] = &[
    (8, "", "u32"),
    (6, "", "i32"),
    (1, "", "usize"),
    (2, "", "bool"),
    (4, "floats", "f32"),
    (3, "f64 floats", "f64"),
    (2, "widths", "u8"),
    (2, "widths", "i8"),
    (2, "widths", "u16"),
    (2, "widths", "i16"),
    (4, "widths", "u64"),
    (4, "widths", "i64"),
    (2, "wide", "u128"),
    (2, "wide", "i128"),
    (1, "widths", "isize"),
    (1, "widths", "char"),
    (8, "drops", "D<_>"),
    (1, "drops", "Guard<_, $T>"),
    (4, "aggregates", "($T, $U)"),
    (3, "aggregates", "[$T; 3]"),
    (3, "aggregates", "Pair<$T>"),
    (4, "enums", "Option<$T>"),
    (2, "enums", "Result<$T, u32>"),
    (3, "enums", "Shape<$T>"),
];

pub fn is_copy(ty: &str) -> bool {
    !["D<", "Guard<", "Fn", "&mut"].iter().any(|owner| ty.contains(owner))
}

pub fn may_borrow(ty: &str) -> bool {
    ty.starts_with('&') || is_opaque(ty)
}

/// Whether `ty` stands for many types, as closures and iterators do, so that two branches can't both give one.
pub fn is_opaque(ty: &str) -> bool {
    ty.starts_with("Fn") || ty.starts_with("Iter<") || is_sort(ty)
}

/// Whether it is no type, but a sort of phrase that only its own rules give, such as `<index 0>` or `do step 1`.
pub fn is_sort(result: &str) -> bool {
    result.starts_with('<') || result.starts_with("do ")
}

fn is_in_class(class: char, ty: &str) -> bool {
    let (signed, unsigned, float) = (ty.starts_with('i'), ty.starts_with('u'), ty.starts_with('f'));
    match class {
        'T' | 'U' => !may_borrow(ty),
        'C' | 'D' => !may_borrow(ty) && is_copy(ty),
        'O' => !may_borrow(ty) && !is_copy(ty),
        'I' | 'J' | 'W' => signed || unsigned,
        'S' => signed,
        'N' => unsigned,
        'F' | 'G' => float,
        'P' => signed || unsigned || float || ty == "bool" || ty == "char",
        'A' | 'R' => ty.parse::<usize>().is_ok(),
        _ => panic!("`${class}` is not a class of types"),
    }
}

/// Extends `bindings` so that `pattern` spells `ty`.
pub fn unify(pattern: &str, ty: &str, bindings: &Bindings) -> Option<Bindings> {
    let Some((before, after)) = pattern.split_once('$') else {
        return (pattern == ty).then(|| bindings.clone());
    };
    let (class, ty) = (after.chars().next()?, ty.strip_prefix(before)?);
    let mut depth = 0;
    let end = ty.find(|c| {
        depth += i32::from("([<".contains(c)) - i32::from(")]>".contains(c));
        depth < 0 || depth == 0 && ",;".contains(c)
    });
    let (found, rest) = ty.split_at(end.unwrap_or(ty.len()));
    if !is_in_class(class, found) || bindings.get(&class).is_some_and(|bound| bound != found) {
        return None;
    }
    let mut bindings = unify(&after[1..], rest, bindings)?;
    (bindings.insert(class, found.into()).is_none_or(|later| later == found)).then_some(bindings)
}

/// Spells `pattern`, with random types for the letters that have none yet.
pub fn instantiate(pattern: &str, bindings: &mut Bindings, families: &Families, random: &mut Random) -> Option<String> {
    let mut pieces = pattern.split('$');
    let mut ty = pieces.next()?.to_string();
    for piece in pieces {
        let class = piece.chars().next()?;
        if let Entry::Vacant(unbound) = bindings.entry(class) {
            unbound.insert((0..50).map(|_| any(2, families, random)).find(|ty| is_in_class(class, ty))?);
        }
        ty = ty + &bindings[&class] + &piece[1..];
    }
    Some(ty)
}

fn any(depth: usize, families: &Families, random: &mut Random) -> String {
    let nests = depth == 2 || depth == 1 && random.percent(30);
    let allowed = TYPES.iter().filter(|ty| nests || !ty.2.contains('$'));
    let choices: Vec<_> = allowed.map(|(weight, needs, ty)| (weight * families.weight(needs), *ty)).collect();
    let mut ty = random.weighted(&choices).expect("`u32` needs no family").to_string();
    for letter in ["$T", "$U"] {
        if ty.contains(letter) {
            ty = ty.replace(letter, &any(depth - 1, families, random));
        }
    }
    ty
}

/// The types that `ty` has for `$T` and `$U`, if it has the form of `pattern`.
pub fn arguments(pattern: &str, ty: &str) -> Option<(String, String)> {
    let mut bindings = unify(pattern, ty, &Bindings::new())?;
    Some((bindings.remove(&'T').unwrap_or_default(), bindings.remove(&'U').unwrap_or_default()))
}

/// An expression of the type that uses no variable.
pub fn constant(ty: &str, random: &mut Random) -> String {
    let forms = [
        ("($T, $U)", "(#, %)"),
        ("[$T; 3]", "[#, #, #]"),
        ("Pair<$T>", "(Pair { first: #, second: # })"),
        ("Guard<_, $T>", "Guard(log, #)"),
        ("Option<$T>", "Some(#)"),
        ("Result<$T, u32>", "Ok::<_, u32>(#)"),
        ("Shape<$T>", "Shape::One(#)"),
        ("Iter<$T>", "[#, #].into_iter()"),
    ];
    if let Some((form, (t, u))) = forms.iter().find_map(|(pattern, form)| Some((form, arguments(pattern, ty)?))) {
        let fill = |c| match c {
            '#' => constant(&t, random),
            '%' => constant(&u, random),
            _ => c.to_string(),
        };
        return form.chars().map(fill).collect();
    }
    let mut one_of = |words: &str| random.pick(&words.split(' ').collect::<Vec<_>>()).unwrap_or_default().to_string();
    match ty {
        "bool" => one_of("true false"),
        "char" => one_of(r"'a' 'Z' '7' '\0' 'é' '\u{10ffff}'"),
        "f32" | "f64" => {
            one_of("0.0# (-0.0#) 1.0# 0.5# (-2.5#) 0.1# 3.0# 255.5# 16777216.0# 3e9# (-1e19#)").replace('#', ty)
        }
        "Fn" | "FnMut" | "FnOnce" => "(|p: u32| p)".into(),
        "D<_>" => format!("new(log, {})", 1 + random.below(99)),
        _ => integer(ty, random),
    }
}

fn integer(ty: &str, random: &mut Random) -> String {
    let (signed, bits) = (ty.starts_with('i'), ty[1..].parse().unwrap_or(usize::BITS as usize));
    match (random.below(10), bits) {
        (0, _) => format!("{ty}::{}", if signed && random.percent(50) { "MIN" } else { "MAX" }),
        (1, bits) => {
            format!("{}{ty}", (u128::from(random.word()) << 64 | u128::from(random.word())) >> (129 - bits))
        }
        (2, bits) => format!("{}{ty}", (1u128 << random.below(bits - 1)) - random.below(2) as u128),
        (3 | 4, _) if signed => format!("(-{}{ty})", 1 + random.below(4)),
        _ => format!("{}{ty}", 1 + random.below(7)),
    }
}

/// A `u32` that depends on all of `place`, and doesn't move it.
pub fn digest(place: &str, ty: &str) -> String {
    let mix = |a: String, b: String| format!("({a}.rotate_left(5) ^ {b})");
    let part = |suffix: &str, ty: &str| digest(&format!("{place}{suffix}"), ty);
    if let Some((t, u)) = arguments("($T, $U)", ty) {
        mix(part(".0", &t), part(".1", &u))
    } else if let Some((t, _)) = arguments("[$T; 3]", ty) {
        mix(mix(part("[0]", &t), part("[1]", &t)), part("[2]", &t))
    } else if let Some((t, _)) = arguments("Pair<$T>", ty) {
        mix(part(".first", &t), part(".second", &t))
    } else if let Some((t, _)) = arguments("Guard<_, $T>", ty) {
        part(".1", &t)
    } else if let Some((t, _)) = arguments("Option<$T>", ty) {
        format!("(match &{place} {{ Some(z) => {}, None => 77 }})", digest("(*z)", &t))
    } else if let Some((t, _)) = arguments("Result<$T, u32>", ty) {
        format!("(match &{place} {{ Ok(z) => {}, Err(z) => !*z }})", digest("(*z)", &t))
    } else if let Some((t, _)) = arguments("Shape<$T>", ty) {
        let inner = digest("(*z)", &t);
        let two = format!("Shape::Two {{ left: z, right }} => {inner} ^ !*right");
        format!("(match &{place} {{ Shape::Empty => 78, Shape::One(z) => {inner}, {two} }})")
    } else {
        match ty {
            "u32" => place.into(),
            "D<_>" => format!("{place}.id"),
            "f32" | "f64" => format!("bits_{ty}({place})"),
            "u64" | "i64" | "usize" | "isize" => format!("fold64({place} as u64)"),
            "u128" | "i128" => format!("fold64({place} as u64 ^ (({place} >> 64) as u64).rotate_left(7))"),
            _ => format!("({place} as u32)"),
        }
    }
}
