//! A transfer needs the memory of its two ends, and a staging area that does not grow with them.

use amp::prelude::*;

use crate::process::rerun;

const SIDES: [usize; 2] = [1 << 12, 1 << 13];
const BYTES: usize = 4 * SIDES[0] * SIDES[1];

/// A line of the process's status, in bytes.
fn status(key: &str) -> usize {
    let text = std::fs::read_to_string("/proc/self/status").unwrap();
    let kibibytes = text.lines().find_map(|line| line.strip_prefix(key)?.split_whitespace().next());
    kibibytes.unwrap().parse::<usize>().unwrap() << 10
}

#[test]
fn no_transfer_holds_a_second_copy_of_its_data() {
    let output = rerun("staging::transfers").output().unwrap();
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && stdout.contains("1 passed"), "{stdout}\n{stderr}");
}

#[test]
#[ignore = "another test runs this in a process of its own"]
fn transfers() -> amp::Result<()> {
    let (mut data, inner) = (vec![7u32; BYTES / 4], [SIDES[0], SIDES[1] - 1]);
    let mut array = Array::<u32, 2>::zeros_on(&Accelerator::all()[0], SIDES)?;
    // Touches every page, and has the driver compile the copy with gaps.
    array.fill(1)?;
    array.view().section([0, 0], [2, 1])?.to_vec()?;
    let before = status("VmRSS:");

    array.copy_from_slice(&data)?;
    array.copy_to_slice(&mut data)?;
    View::new(SIDES, &data)?.section([0, 1], inner)?.copy_to(array.view_mut().section([0, 0], inner)?)?;
    array.view().section([0, 1], inner)?.copy_to(ViewMut::new(SIDES, &mut data)?.section([0, 0], inner)?)?;
    let staged = status("VmHWM:").saturating_sub(before);
    println!("{} MiB beside two ends of {} MiB", staged >> 20, BYTES >> 20);
    assert!(staged < BYTES * 3 / 4 && data[data.len() - 2] == 7);
    Ok(())
}
