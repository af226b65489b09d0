//! Reads WGSL files, and tells from their text what they need of a compiler.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::Result;

pub struct Shader {
    pub path: PathBuf,
    pub text: String,
}

/// Adds each `.wgsl` file at or under `path`, in the order of their names.
pub fn collect(path: &Path, shaders: &mut Vec<Shader>) -> Result<()> {
    let unreadable = |cause| format!("cannot read {}: {cause}", path.display());
    if fs::metadata(path).map_err(unreadable)?.is_dir() {
        let entries = fs::read_dir(path).map_err(unreadable)?.map(|entry| Ok(entry?.path()));
        let mut paths = entries.collect::<io::Result<Vec<_>>>().map_err(unreadable)?;
        paths.sort();
        paths.iter().try_for_each(|path| collect(path, shaders))?;
    } else if path.extension().is_some_and(|extension| extension == "wgsl") {
        shaders.push(Shader { path: path.into(), text: fs::read_to_string(path).map_err(unreadable)? });
    }
    Ok(())
}

impl Shader {
    pub fn entry_points(&self) -> impl Iterator<Item = &str> {
        self.text.split("@compute").skip(1).filter_map(|rest| Some(rest.split_once("fn ")?.1.split_once('(')?.0))
    }

    /// Whether it has a type that wgpu offers and WebGPU does not.
    pub fn is_native_only(&self) -> bool {
        self.text.contains("atomic<f32>") || words(&self.text).any(is_wide)
    }

    /// Whether a launch sends it as SPIR-V with float controls, which its head says.
    pub fn is_precise(&self) -> bool {
        self.text.lines().take(3).any(|line| line.contains("`NoContraction`"))
    }

    /// `f64` needs `u64`, so beside an imitation of that it is not even valid.
    pub fn is_for_a_device_without_its_f64(&self) -> bool {
        self.text.contains("alias Long = vec2<u32>;") && words(&self.text).any(|word| word == "f64")
    }

    /// A word for each element of each workgroup array.
    pub fn least_tile_bytes(&self) -> u64 {
        let arrays = self.text.lines().filter(|line| line.starts_with("var<workgroup>"));
        4 * arrays.filter_map(|line| words(line).last()?.parse::<u64>().ok()).sum::<u64>()
    }

    /// Roughly the length of its largest function, with each call replaced by what it calls.
    pub fn inlined_bytes(&self) -> u64 {
        let functions: HashMap<_, _> =
            self.text.split("\nfn ").filter_map(|function| function.split_once('(')).collect();
        let mut sizes = HashMap::new();
        functions.keys().map(|name| inlined_bytes(name, &functions, &mut sizes)).max().unwrap_or(0)
    }
}

fn inlined_bytes<'a>(name: &'a str, functions: &HashMap<&str, &'a str>, sizes: &mut HashMap<&'a str, u64>) -> u64 {
    let Some(text) = functions.get(name) else { return 0 };
    if !sizes.contains_key(name) {
        // This ends the search if a variable has its function's name.
        sizes.insert(name, 0);
        let callees = words(text).map(|word| inlined_bytes(word, functions, sizes));
        let size = callees.fold(text.len() as u64, u64::saturating_add);
        sizes.insert(name, size);
    }
    sizes[name]
}

/// The names and numbers outside comments.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().filter_map(|line| line.split("//").next());
    code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_')).filter(|word| !word.is_empty())
}

/// Whether a word is a 64-bit type, or a literal of one.
fn is_wide(word: &str) -> bool {
    let is_number = word.starts_with(|c: char| c.is_ascii_digit());
    ["f64", "u64", "i64"].contains(&word) || is_number && ["lf", "lu", "li"].iter().any(|end| word.ends_with(end))
}
