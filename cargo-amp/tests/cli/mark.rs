use crate::scratch::Package;
use crate::{Outcome, PROGRAM};

fn run(package: &Package, arguments: &[&str]) -> Outcome {
    Outcome::of(&mut package.command(PROGRAM), arguments)
}

#[track_caller]
fn assert_passes(outcome: &Outcome) {
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
}

const SHAPES: &str = "#!/usr/bin/env rust-script
//! Shapes.
#[path = \"../other/shared.rs\"] mod shared;
mod sides;

pub fn area(side: u32) -> u32 { sides::checked(side) * side }

/// Only rustc can see that these are not restrict(amp).
pub fn seeded() -> u32 { crate::seed() }
pub fn name() -> String { seeded().to_string() }
";

const SIDES: &str = "pub fn checked(side: u32) -> u32 { side.min(100) }

macro_rules! getter {
    ($name:ident) => {
        pub fn $name() -> u32 { super::seeded() }
    };
}
getter!(random);
";

#[test]
fn a_module_is_marked_in_place_and_keeps_its_lines() {
    let package = Package::new("mark-module");
    let main = "#![allow(dead_code)] mod shapes; fn seed() -> u32 { 4 } fn main() { amp::amp!(|| shapes::area(2)); }";
    package.write("src/main.rs", main);
    package.write("src/shapes.rs", SHAPES);
    package.write("other/Cargo.toml", "");
    package.write("other/shared.rs", "fn shared() {}");
    package.write("src/shapes/sides.rs", "pub fn checked(side: u32) -> u32 { true }");
    run(&package, &["mark", "src/shapes.rs"]).assert_fails_with("must compile before it is marked");
    assert_eq!(package.read("src/shapes.rs"), SHAPES);

    package.write("src/shapes/sides.rs", SIDES);
    let outcome = run(&package, &["mark", "src/shapes.rs", "--message-format", "json"]);
    assert_passes(&outcome);
    let left: Vec<_> = outcome.records("host-item").iter().map(|it| format!("{}:{}", it["file"], it["line"])).collect();
    assert_eq!(left, [r#""src/shapes.rs":9"#, r#""src/shapes/sides.rs":5"#]);
    assert_eq!(package.read("other/shared.rs"), "fn shared() {}");
    assert_eq!(outcome.records("mark-summary")[0]["host_items"], 2);
    let marked = package.read("src/shapes.rs");
    assert_eq!(marked.lines().count(), SHAPES.lines().count() + 1);
    assert!(marked.lines().zip(SHAPES.lines()).all(|(new, old)| new.ends_with(old)), "{marked}");
    assert_passes(&run(&package, &["check"]));

    assert_passes(&run(&package, &["mark", "src/shapes.rs"]));
    assert_eq!(package.read("src/shapes.rs"), marked);
}

#[test]
fn a_dependency_is_copied_and_patched_in() {
    let package = Package::with_dependencies("mark-dependency", "oorandom = '11'");
    package.write("src/main.rs", "fn main() { amp::amp!(|| oorandom::Rand32::new(7).rand_range(1..7)); }");
    run(&package, &["mark", "rand"]).assert_fails_with("does not depend on `rand`");
    assert_passes(&run(&package, &["mark", "oorandom"]));
    assert!(package.read("Cargo.toml").contains("[patch.crates-io.oorandom]"));
    assert_passes(&run(&package, &["check"]));
    run(&package, &["mark", "oorandom"]).assert_fails_with("mark it in place");
}
