//! The fuzzer's command line.

use std::process::ExitCode;
use std::time::Instant;

use amp_fuzz::{Campaign, FAMILIES, FORMS, Forms};

const USAGE: &str = "\
Usage: cargo run -p amp-fuzz -- [options]

  --seed S         the first program's seed; each later one has the next (0)
  --programs N     how many programs (100)
  --size N         about how many rules of the grammar make up a program (12)
  --forms A,B      make only these forms of program
  --with A,B       put families back, as in `--without all --with drops`
  --without A,B    leave families out, or `all`
  --favour A,B     use these families three times as often
  --jobs N         how many crates to build and run at once (one for each core)
  --per-kernel N   how many functions share a kernel (5)
  --shrink N       how many findings to shrink (5)
  --dry-run        print the programs, checked only as plain Rust

To repeat a finding, give its seed, `--programs 1` and the same size, forms and families.
";

fn main() -> ExitCode {
    let campaign = match parse(std::env::args().skip(1)) {
        Ok(campaign) => campaign,
        Err(problem) => {
            eprintln!("{problem}\n{USAGE}\nThe forms:");
            FORMS.iter().for_each(|form| eprintln!("  {:12} {}", form.name, form.about));
            eprintln!("\nThe families:");
            for (name, about) in FAMILIES {
                eprintln!("  {name:12} {about}");
            }
            return ExitCode::from(2);
        }
    };
    if !campaign.dry_run && amp_fuzz::devices().is_none() {
        eprintln!("there is no usable wgpu adapter; `scripts/with-vulkan` provides one");
        return ExitCode::from(2);
    }
    let start = Instant::now();
    let summary = campaign.run();
    print!("// {} programs in {:.0?}\n{summary}", campaign.programs, start.elapsed());
    ExitCode::from(u8::from(!summary.findings.is_empty()))
}

fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Campaign, String> {
    let mut campaign = Campaign::default();
    while let Some(option) = arguments.next() {
        let mut value = || arguments.next().ok_or(format!("{option} needs a value"));
        let number = |text: String| text.parse::<u64>().map_err(|_| format!("{option} needs a number"));
        match &*option {
            "--seed" => campaign.seed = number(value()?)?,
            "--programs" => campaign.programs = number(value()?)?,
            "--size" => campaign.size = number(value()?)? as usize,
            "--forms" => campaign.forms = Forms::named(&value()?)?,
            "--with" => campaign.families.set(&value()?, 1)?,
            "--without" => campaign.families.set(&value()?, 0)?,
            "--favour" => campaign.families.set(&value()?, 3)?,
            "--jobs" => campaign.jobs = number(value()?)?.max(1) as usize,
            "--per-kernel" => campaign.per_kernel = number(value()?)?.max(1) as usize,
            "--shrink" => campaign.shrink = number(value()?)? as usize,
            "--dry-run" => campaign.dry_run = true,
            "--help" => return Err("Compares rustc with the accelerators on generated programs.".into()),
            _ => return Err(format!("there is no option `{option}`")),
        }
    }
    Ok(campaign)
}
