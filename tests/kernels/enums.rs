//! Enums with data, `Option`, `Result` and `?`.

use amp::prelude::*;

use crate::harness::{on_each, pairs};

#[restrict(amp)]
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
enum Shape {
    #[default]
    Point,
    Circle(f32),
    Rectangle {
        width: f32,
        height: u8,
    },
}

const SHAPES: [Shape; 4] =
    [Shape::Point, Shape::Circle(2.0), Shape::Circle(-1.0), Shape::Rectangle { width: 1.5, height: 200 }];

#[restrict(cpu, amp)]
impl Shape {
    fn area(&self) -> f32 {
        match self {
            Self::Point => 0.0,
            Self::Circle(radius) => 3.0 * radius * radius,
            &Self::Rectangle { width, height } => width * f32::from(height),
        }
    }

    fn grow(&mut self) {
        match self {
            Self::Point => *self = Self::Circle(1.0),
            Self::Circle(size) | Self::Rectangle { width: size, .. } => *size += 1.0,
        }
    }
}

same!(variants_are_made_matched_and_changed(mut shape: Shape) -> (f32, Shape) {
    let before = shape.area();
    shape.grow();
    (before, shape)
} for SHAPES);

same!(derives_follow_variants_then_fields((a, b): (Shape, Shape)) -> (bool, bool, bool, Option<std::cmp::Ordering>, Shape) {
    (a == b, a < b, a >= b, a.partial_cmp(&b), Shape::default())
} for pairs(&SHAPES, &SHAPES));

#[restrict(amp)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(i64)]
enum Level {
    High = 1 << 40,
    Low = -3,
    Next,
}

same!(discriminants_decide_casts_and_order((a, b): (Level, Level)) -> (i64, u8, f32, Level, bool) {
    (a as i64, a as u8, b as i32 as f32, a.max(b), a < b)
} for pairs(&[Level::High, Level::Low, Level::Next], &[Level::High, Level::Low, Level::Next]));

same!(a_variable_gains_variants_in_a_loop(n: u32) -> (Option<u32>, Option<Option<(u32, bool)>>) {
    let (mut last, mut nested) = (None, None);
    for k in 0..n {
        match (last, nested) {
            (Some(earlier), Some(None)) => nested = Some(Some((earlier, k > 2))),
            (Some(_), None) => nested = Some(None),
            _ => {}
        }
        last = Some(k * 10);
    }
    (last, nested)
} for [0, 1, 2, 3, 5]);

same!(an_array_of_none_is_filled_by_index(k: usize) -> [Option<Shape>; 3] {
    let mut slots = [None; 3];
    slots[k] = Some(Shape::Circle(k as f32));
    slots[0] = [Some(Shape::Point), None, slots[2]][k];
    slots
} for [0, 1, 2, 3]);

same!(an_option_holds_a_reference((a, k): ([i32; 3], usize)) -> [i32; 3] {
    let (mut a, mut spare) = (a, 0);
    let chosen = if k < 3 { Some(&mut a[k]) } else if k == 3 { Some(&mut spare) } else { None };
    if let Some(target) = chosen {
        *target += 100;
    }
    a[0] += spare;
    a
} for pairs(&[[1, 2, 3]], &[0, 2, 3, 4]));

#[restrict(amp)]
#[derive(Clone, Copy, Debug)]
enum Failure {
    Odd(u32),
    Small,
}

#[restrict(cpu, amp)]
impl From<u32> for Failure {
    fn from(odd: u32) -> Self {
        Self::Odd(odd)
    }
}

#[restrict(cpu, amp)]
fn halve(n: u32) -> Result<u32, u32> {
    if n & 1 == 0 { Ok(n / 2) } else { Err(n) }
}

same!(a_question_mark_converts_its_error(n: u32) -> Result<u32, Failure> {
    let quarter = halve(halve(n)?)?;
    let inner = |n: u32| Some(if n > 0 { Some(n) } else { None }? + 1);
    let Some(more) = inner(quarter) else { return Err(Failure::Small) };
    Ok(more)
} for [0, 1, 2, 8]);

same!(constant_tables_hold_enums(k: usize) -> (Shape, Option<u8>) {
    const LONG: [Option<u8>; 40] = {
        let mut table = [None; 40];
        table[3] = Some(7);
        table
    };
    (SHAPES[k], LONG[k])
} for [0, 1, 3, 4]);

#[test]
fn captured_enums_are_data_and_zeros_are_the_first_variant() {
    on_each(|| {
        let mut out = Array::<(Level, Option<bool>, f32)>::zeros(2)?;
        assert_eq!(out.get(1)?, (Level::High, None, 0.0));
        for (shape, flags) in [(SHAPES[3], [Some(true), None]), (SHAPES[1], [None, Some(false)])] {
            parallel_for_each(2, amp!(|i| out[i] = (Level::Low, if i < 2 { flags[i] } else { None }, shape.area())))?;
            assert_eq!(out.to_vec()?, flags.map(|flag| (Level::Low, flag, shape.area())));
        }
        Ok(())
    });
}
