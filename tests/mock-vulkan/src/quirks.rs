//! Reads which quirks were asked for.

use std::sync::LazyLock;
use std::{env, process};

pub static QUIRKS: LazyLock<Quirks> = LazyLock::new(|| {
    Quirks::parse(&env::var("MOCK_VULKAN_QUIRKS").unwrap_or_default()).unwrap_or_else(|unknown| {
        // A test behind a misspelt quirk would pass and show nothing.
        eprintln!("mock-vulkan: there is no quirk `{unknown}`; tests/mock-vulkan/src/lib.rs lists them");
        process::exit(2)
    })
});

#[derive(Default)]
pub struct Quirks {
    pub discrete: bool,
    pub reciprocal: bool,
    pub split_fma: bool,
    pub no_float_controls: bool,
    pub scrambled_lanes: bool,
    pub drop: Option<u64>,
    pub drop_copies: bool,
    pub log: bool,
}

impl Quirks {
    fn parse(list: &str) -> Result<Self, String> {
        let mut quirks = Self::default();
        for name in list.split_terminator(',') {
            match name {
                "discrete" => quirks.discrete = true,
                "reciprocal" => quirks.reciprocal = true,
                "split-fma" => quirks.split_fma = true,
                "no-float-controls" => quirks.no_float_controls = true,
                "scrambled-lanes" => quirks.scrambled_lanes = true,
                "drop-copies" => quirks.drop_copies = true,
                "log" => quirks.log = true,
                _ => {
                    let ordinal = name.strip_prefix("drop=").and_then(|ordinal| ordinal.parse().ok());
                    quirks.drop = Some(ordinal.filter(|ordinal| *ordinal > 0).ok_or(name)?);
                }
            }
        }
        Ok(quirks)
    }
}
