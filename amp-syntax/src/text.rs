//! A tree as text. rustc checks a string at once, where the same tree as a constant would take much of a build.
//!
//! The text is words in prefix order. A variant is its name and then its fields, and a list or an `Option` is its length
//! and then its items. `@k` is the line and `$k` the string with that number, since only rustc can tell those:
//!
//! ```text
//! x * 2.0        Binary Mul Local 0 Number 2.0 0 1 @0
//! ```

use std::any::Any;
use std::fmt;
use std::str::SplitAsciiWhitespace;
use std::sync::OnceLock;

use crate::tree::*;

/// A [`Body`], which is read from its text when it is first used.
pub struct BodyText {
    words: &'static str,
    lines: &'static [Line],
    strings: &'static [&'static str],
    /// The `Body`. Under its own type, rustc would search all of that for each static, to see that it is `Sync`.
    body: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl BodyText {
    /// The text, and the lines and the strings that it refers to.
    pub const fn new(words: &'static str, lines: &'static [Line], strings: &'static [&'static str]) -> Self {
        Self { words, lines, strings, body: OnceLock::new() }
    }
}

impl std::ops::Deref for BodyText {
    type Target = Body;

    fn deref(&self) -> &Body {
        let read = || Box::new(Body::read(&mut Reader { text: self, words: self.words.split_ascii_whitespace() })) as _;
        self.body.get_or_init(read).downcast_ref().expect("it holds a body")
    }
}

impl fmt::Debug for BodyText {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(formatter)
    }
}

struct Reader<'a> {
    text: &'a BodyText,
    words: SplitAsciiWhitespace<'static>,
}

impl Reader<'_> {
    fn word(&mut self) -> &'static str {
        self.words.next().expect("the macros write whole trees")
    }
}

fn parse<T: std::str::FromStr>(word: &str) -> T {
    word.parse().unwrap_or_else(|_| unreachable!("the macros wrote `{word}` in a tree"))
}

/// What the text has. Parts are leaked, since a tree belongs to a static.
trait Read {
    fn read(reader: &mut Reader) -> Self;
}

impl Read for bool {
    fn read(reader: &mut Reader) -> Self {
        parse(reader.word())
    }
}

impl Read for usize {
    fn read(reader: &mut Reader) -> Self {
        parse(reader.word())
    }
}

impl Read for u32 {
    fn read(reader: &mut Reader) -> Self {
        let word = reader.word();
        word.strip_prefix('@').map_or_else(|| parse(word), |number| reader.text.lines[parse::<usize>(number)])
    }
}

impl Read for &'static str {
    fn read(reader: &mut Reader) -> Self {
        let word = reader.word();
        word.strip_prefix('$').map_or(word, |number| reader.text.strings[parse::<usize>(number)])
    }
}

impl<T: Read> Read for &'static T {
    fn read(reader: &mut Reader) -> Self {
        Box::leak(Box::new(T::read(reader)))
    }
}

impl<T: Read> Read for &'static [T] {
    fn read(reader: &mut Reader) -> Self {
        Vec::from_iter((0..usize::read(reader)).map(|_| T::read(reader))).leak()
    }
}

impl<T: Read> Read for Option<T> {
    fn read(reader: &mut Reader) -> Self {
        (usize::read(reader) == 1).then(|| T::read(reader))
    }
}

impl<A: Read, B: Read> Read for (A, B) {
    fn read(reader: &mut Reader) -> Self {
        (A::read(reader), B::read(reader))
    }
}

macro_rules! structs {
    ($($name:ident { $($field:ident)* })*) => {$(
        impl Read for $name {
            fn read(reader: &mut Reader) -> Self {
                Self { $($field: Read::read(reader)),* }
            }
        }
    )*};
}

structs! {
    Body { parameters output value }
    Arm { line pattern guard body }
    Closure { line moves paths body }
    Path { local fields fact }
}

macro_rules! enums {
    ($($name:ident: $($variant:ident $(($($field:tt)*))?)*;)*) => {$(
        impl Read for $name {
            fn read(reader: &mut Reader) -> Self {
                // This fails to compile if the list below lacks a variant.
                let _ = |it: Self| match it { $(Self::$variant { .. })|* => {} };
                // A function for each keeps the frames of a deep tree small.
                let read: fn(&mut Reader) -> Self = match reader.word() {
                    $(stringify!($variant) => |_reader| Self::$variant $(($({ let value: $field = Read::read(_reader); value }),*))?,)*
                    word => unreachable!("the macros wrote `{word}` in a tree"),
                };
                read(reader)
            }
        }
    )*};
}

enums! {
    Expr: Bool(_) Number(_ _) Text(_) Constant(_) Local(_) ConstantOrCapture(_ _) Tuple(_) Array(_) Repeat(_ _)
        Struct(_ _ _ _) Field(_ _ _) Index(_ _ _ _) Deref(_ _ _) Borrow(_) BorrowMut(_) Unary(_ _ _ _) Binary(_ _ _ _ _)
        And(_ _) Or(_ _) Cast(_ _ _) Assign(_ _ _) Update(_ _ _ _ _) Call(_ _ _ _) MethodCall(_ _ _ _ _)
        CallValue(_ _ _ _) Drop(_) Forget(_) Closure(_) HostClosure(_) Let(_ _) LetElse(_ _ _) Is(_ _) Match(_ _)
        Try(_ _ _) Block(_ _) Labelled(_ _) If(_ _ _) Loop(_ _) While(_ _ _) Range(_ _ _) For(_ _ _ _ _) Break(_ _)
        Continue(_) Return(_) Format(_ _ _ _);
    Pattern: Wild Bind(_ _ _) At(_ _) Tuple(_ _) Slice(_ _ _) Fields(_) Named(_ _) Deref(_) Equal(_) Range(_ _ _) Or(_)
        Typed(_ _);
    Constructor: Own(_) Written(_ _ _);
    Sink: Panic Output Error;
    Piece: Text(_) Argument(_ _);
    Bound: Number(_) Constant(_);
    Binding: Value Mutable Reference MutableReference;
    UnaryOp: Neg Not;
    BinaryOp: Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr Eq Ne Lt Le Gt Ge;
}
