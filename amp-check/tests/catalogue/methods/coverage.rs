//! Compares the library with `core.txt`, the list of core's stable methods that `scripts/core-methods.py` writes.

use super::groups::Groups;

pub const HEADER: &str = "| Methods of | Amp code has | It lacks | Left out |\n";

/// The share, in percent, below which the library may not fall.
const LEAST_SHARE: usize = 95;

/// Each subject of the list, its name on the page, and the library's groups that serve it.
const SUBJECTS: &[(&str, &str, &str)] = &[
    ("signed", "Signed integers", "IntegerMethods StrictMethods BitMethods SignedMethods"),
    ("unsigned", "Unsigned integers", "IntegerMethods StrictMethods BitMethods UnsignedMethods AsciiMethods"),
    (
        "float",
        "Floats",
        "FloatMethods FloatBitMethods ExponentialMethods LogarithmMethods PowerMethods TrigonometricMethods",
    ),
    ("NonZero", "`NonZero`", "NonZeroConstructors NonZeroMethods NonZeroSignedMethods NonZeroUnsignedMethods"),
    ("Wrapping", "`Wrapping`", "WrappingMethods"),
    ("Saturating", "`Saturating`", "SaturatingMethods SaturatingSignedMethods SaturatingUnsignedMethods"),
    ("bool", "`bool`", "BoolMethods"),
    ("char", "`char`", "AsciiMethods CharMethods"),
    (
        "slice",
        "Slices",
        "SliceMethods ChunkMethods SearchMethods SplitMethods SubarrayMethods NestedSliceMethods SelectMethods \
         SortMethods KeySearchMethods ByteSliceMethods SharedSliceMethods UniqueSliceMethods",
    ),
    ("array", "Fixed arrays", "FixedArrayMethods"),
    ("range", "Ranges", "RangeMethods InclusiveRangeMethods"),
    (
        "Option",
        "`Option`",
        "OptionMethods BorrowedOptionMethods NestedOptionMethods FallibleOptionMethods PairOptionMethods",
    ),
    ("Result", "`Result`", "ResultMethods BorrowedResultMethods NestedResultMethods OptionalResultMethods"),
    ("ControlFlow", "`ControlFlow`", "ControlFlowMethods"),
    ("Ordering", "`Ordering`", "OrderingMethods"),
    ("Iterator", "Iterators", "IteratorMirror DoubleEndedIteratorMirror ExactSizeIteratorMirror"),
    ("Peekable", "`Peekable`", "PeekableMethods"),
];

/// Each method of the list: its subject, what it needs, and its name.
fn listed() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    include_str!("core.txt").lines().filter(|line| !line.starts_with('#')).flat_map(|line| {
        let mut words = line.split(' ');
        let (subject, need) = (words.next().unwrap(), words.next().unwrap());
        words.map(move |name| (subject, need, name))
    })
}

/// The page's table of shares.
pub fn table(groups: &Groups) -> String {
    let unknown = listed().find(|(subject, ..)| SUBJECTS.iter().all(|known| known.0 != *subject));
    assert_eq!(unknown, None, "this subject has no row");
    let quoted = |names: &[&str]| names.iter().map(|name| format!("`{name}` ")).collect::<String>();
    let mut table = format!("{HEADER}|---|---|---|---|\n");
    let (mut all_had, mut all_counted) = (0, 0);
    for (subject, label, own_groups) in SUBJECTS {
        let (mut had, mut lacked, mut left_out) = (0, Vec::new(), Vec::new());
        for (_, need, name) in listed().filter(|method| method.0 == *subject) {
            match need {
                "nothing" if own_groups.split(' ').any(|group| groups[group].contains(name)) => had += 1,
                "nothing" => lacked.push(name),
                _ => left_out.push(name),
            }
        }
        let counted = had + lacked.len();
        table += &format!("| {label} | {had} of {counted} | {}| {}|\n", quoted(&lacked), quoted(&left_out));
        (all_had, all_counted) = (all_had + had, all_counted + counted);
    }
    let share = 100 * all_had / all_counted;
    table += &format!("| **All** | **{all_had} of {all_counted}: {share}%** | | |\n");
    assert!(share >= LEAST_SHARE, "the library has too few of core's methods:\n{table}");
    table
}
