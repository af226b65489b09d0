//! The environment variables. A process reads them once, so each case runs [`child`] in a new one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use amp::prelude::*;

use crate::harness::ACCELERATORS;
use crate::process::rerun;
use crate::wgsl::validate;

const RAN_ON: &str = "ran on: ";

#[test]
#[ignore = "the other tests run this in a process of its own"]
fn child() -> amp::Result<()> {
    let mut doubled = Array::from_slice(&[1.0f32, 2.0])?;
    for factor in [1.0, 2.0] {
        parallel_for_each(2, amp!(|i| doubled[i] *= factor))?;
    }
    assert_eq!(doubled.to_vec()?, [2.0, 4.0]);
    println!("{RAN_ON}{}", doubled.accelerator().name());
    Ok(())
}

fn command() -> Command {
    let mut command = rerun("environment::child");
    command.env_remove("AMP_ACCELERATOR").env_remove("AMP_DUMP");
    command
}

fn choosing(accelerator: &str) -> Command {
    let mut command = command();
    command.env("AMP_ACCELERATOR", accelerator);
    command
}

/// The name of the accelerator that the child used, or the error that it returned.
fn run(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let after = |text: &str, label| {
        let found = text.lines().find_map(|line| Some(line.split_once(label)?.1.to_owned()));
        found.unwrap_or_else(|| panic!("the child ended with {}\n{stdout}\n{stderr}", output.status))
    };
    if output.status.success() { Ok(after(&stdout, RAN_ON)) } else { Err(after(&stderr, "Error: ")) }
}

fn best_adapter() -> Option<&'static str> {
    ACCELERATORS.first().filter(|best| **best != Accelerator::cpu()).map(Accelerator::name)
}

/// The values of `AMP_ACCELERATOR` that work here, one for each kind of accelerator.
fn kinds() -> impl Iterator<Item = &'static str> {
    best_adapter().map(|_| "gpu").into_iter().chain(["cpu"])
}

pub fn empty_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

#[test]
fn cpu_is_the_cpu() {
    assert_eq!(run(&mut choosing("cpu")).unwrap(), "cpu");
}

#[test]
fn gpu_is_the_best_adapter_and_never_the_cpu() {
    assert_eq!(run(&mut choosing("gpu")).ok().as_deref(), best_adapter());
}

#[test]
fn part_of_a_name_is_enough_in_either_case() {
    let name = ACCELERATORS[0].name();
    let part: String = name.chars().skip(1).take(6).collect();
    assert_eq!(run(&mut choosing(&part.to_uppercase())).unwrap(), name);
}

#[test]
fn an_unknown_name_is_an_error_that_lists_the_choices() {
    let error = run(&mut choosing("abacus")).unwrap_err();
    assert!(error.starts_with("AMP_ACCELERATOR=abacus matches no accelerator"), "{error}");
    assert!(error.contains(ACCELERATORS[0].name()), "{error}");
}

#[test]
fn unset_or_empty_is_hardware_or_else_the_cpu() {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
    let has_hardware = adapters.iter().any(|adapter| adapter.get_info().device_type != wgpu::DeviceType::Cpu);
    let expected = best_adapter().filter(|_| has_hardware).unwrap_or("cpu");
    assert_eq!(run(&mut command()).unwrap(), expected);
    assert_eq!(run(&mut choosing("")).unwrap(), expected);
}

// Elsewhere Metal or DX12 would remain.
#[cfg(target_os = "linux")]
#[test]
fn without_a_driver_the_default_is_the_cpu_and_gpu_is_an_error() {
    let nothing = empty_folder("no-driver").join("missing.json");
    let without_driver =
        |mut command: Command| run(command.env("VK_DRIVER_FILES", &nothing).env("VK_ICD_FILENAMES", &nothing));
    assert_eq!(without_driver(command()).unwrap(), "cpu");
    let error = without_driver(choosing("gpu")).unwrap_err();
    assert!(error.contains("install a driver, or set AMP_ACCELERATOR=cpu"), "{error}");
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_driver_the_tests_pass_and_say_so_unless_wgpu_is_required() {
    let nothing = empty_folder("no-driver-for-tests").join("missing.json");
    let mut tests = Command::new(std::env::current_exe().unwrap());
    tests.arg("cross_crate::").env("VK_DRIVER_FILES", &nothing).env("VK_ICD_FILENAMES", &nothing);

    let lenient = tests.env_remove("AMP_REQUIRE_WGPU").output().unwrap();
    assert!(lenient.status.success(), "{lenient:?}");
    assert!(String::from_utf8_lossy(&lenient.stderr).contains("wgpu was NOT tested"), "{lenient:?}");
    assert!(!tests.env("AMP_REQUIRE_WGPU", "1").output().unwrap().status.success());
}

#[test]
fn a_dump_is_one_valid_file_for_each_kernel() {
    for kind in kinds() {
        let folder = empty_folder("dump").join("not/yet/made");
        run(choosing(kind).env("AMP_DUMP", &folder)).unwrap();
        let files: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        let [file] = &files[..] else { panic!("{kind} wrote {files:?}") };
        let (name, text) = (file.file_name().unwrap().to_string_lossy(), fs::read_to_string(file).unwrap());
        assert!(name.starts_with("environment-") && name.ends_with(".wgsl"), "{name}");
        assert!(text.contains("doubled") && text.contains("factor"), "{text}");
        validate(&text);
    }
}

#[test]
fn a_dump_can_show_each_stage_of_the_compiler() {
    for kind in kinds() {
        let folder = empty_folder("stages");
        run(choosing(kind).env("AMP_DUMP", &folder).env("AMP_DUMP_IR", "1")).unwrap();
        let mut files: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        files.sort();
        if let Some(host) = files.iter().position(|file| file.extension().unwrap() == "cpu") {
            let text = fs::read_to_string(files.remove(host)).unwrap();
            assert!(text.contains("store @doubled"), "{text}");
        }
        let [stages, shader] = &files[..] else { panic!("{kind} wrote {files:?}") };
        assert_eq!(*stages, shader.with_extension("ir"));
        let text = fs::read_to_string(stages).unwrap();
        let after = |stage: &str| text.split("// After ").find(|part| part.starts_with(&format!("`{stage}`"))).unwrap();
        assert!(after("specialise").contains("check 0") && after("specialise").contains("#factor"), "{text}");
        assert!(after("pack").contains(" packed\n"), "{text}");
        assert!(after("drop_checks").contains("store @doubled") && !after("drop_checks").contains("check 0"), "{text}");
    }
}

#[test]
fn a_dump_that_cannot_be_written_is_an_error() {
    // Even root can't make a folder inside a file.
    let file = empty_folder("unwritable-dump").join("file");
    fs::write(&file, "").unwrap();
    let folder = file.join("folder");
    for kind in kinds() {
        let error = run(choosing(kind).env("AMP_DUMP", &folder)).unwrap_err();
        assert!(error.starts_with(&format!("AMP_DUMP: cannot write {}", folder.display())), "{error}");
    }
}
