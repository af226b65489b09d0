//! What the check for data races costs each kind of kernel, as `AMP_PROFILE` tells it.

use amp::prelude::*;

use crate::process::rerun;

const SIDE: usize = 48;
const LEN: usize = SIDE * SIDE;

#[test]
#[ignore = "another test runs it"]
fn proved_child() -> amp::Result<()> {
    let (mut grid, mut flat) = (Array::<u32, 2>::zeros([SIDE; 2])?, Array::<u32>::zeros(LEN)?);
    let (mut pairs, mut found) = (Array::<(u32, u32)>::zeros(LEN)?, Array::<bool>::zeros(1)?);
    let (side, half) = (SIDE, 16);
    parallel_for_each(LEN - 1, amp!(|i| pairs[i].0 = pairs[i + 1].1))?;
    parallel_for_each(
        LEN,
        amp!(|i| if flat[i] == 0 {
            found[0] = true
        }),
    )?;
    parallel_for_each(side, amp!(|y| (1..side).for_each(|x| grid[[y, x]] += grid[[y, x - 1]])))?;
    parallel_for_each(side, amp!(|y| grid.row_mut(y).iter_mut().for_each(|cell| *cell += 1)))?;
    parallel_for_each(side, amp!(|x| (0..side).for_each(|y| flat[y * side + x] += 1)))?;
    parallel_for_each(100, amp!(|i| (i * 25..LEN.min(i * 25 + 25)).for_each(|k| flat[k] += 1)))?;
    parallel_for_each(100, amp!(|i| (i..LEN).step_by(100).for_each(|k| flat[k] += 1)))?;
    let stride = amp!(|i| {
        let mut k = i;
        while k < flat.len() {
            flat[k] += 1;
            k += side;
        }
    });
    parallel_for_each(side, stride)?;
    let butterfly = amp!(|i| {
        let low = i / half * 2 * half + i % half;
        (flat[low], flat[low + half]) = (flat[low + half], flat[low]);
    });
    parallel_for_each(LEN / 2, butterfly)?;
    parallel_for_each(LEN / 2, amp!(|i| flat[(i & !(half - 1)) << 1 | i & (half - 1)] += 1))?;
    parallel_for_each([side; 2], amp!(|[y, x]| flat[x * side + y] = 1 + y as u32))?;
    parallel_for_each(
        [side; 2],
        amp!(|[y, x]| if x < y {
            (grid[[y, x]], grid[[x, y]]) = (grid[[x, y]], grid[[y, x]])
        }),
    )?;
    for colour in 0..2 {
        let relax = amp!(|[y, x]| {
            if y > 0 && x > 0 && y < side - 1 && x < side - 1 && (x + y) % 2 == colour {
                grid[[y, x]] = grid[[y - 1, x]] ^ grid[[y + 1, x]] ^ grid[[y, x - 1]] ^ grid[[y, x + 1]];
            }
        });
        parallel_for_each([side; 2], relax)?;
        let packed = amp!(|[y, half_x]| {
            let x = 2 * half_x + (y + colour) % 2;
            grid[[y + 1, x + 1]] = grid[[y, x + 1]] ^ grid[[y + 2, x + 1]] ^ grid[[y + 1, x]] ^ grid[[y + 1, x + 2]];
        });
        parallel_for_each([side - 2, side / 2 - 1], packed)?;
    }
    let tree = amp!(|t: TiledIndex<Tile1<256>>| {
        let mut sums = t.tile_static::<[u32; 256]>();
        for _ in 0..half {
            sums[t.local ^ 3] = flat[t] % 2;
            let mut stride = 128;
            while stride > 0 {
                t.barrier();
                if t.local < stride {
                    sums[t.local] += sums[t.local + stride];
                }
                stride /= 2;
            }
            t.barrier();
            flat[t] = sums[0];
            t.barrier();
        }
    });
    parallel_for_each(Extent::from(LEN).tile(), tree)?;
    amp::sort(&mut flat)?;
    amp::accelerator()?.wait()
}

#[test]
#[ignore = "another test runs it"]
fn checked_child() -> amp::Result<()> {
    let (mut x, to) = (Array::from_fn(LEN, |k| k as u32)?, Array::from_fn(LEN, |k| k * 5 % LEN)?);
    for _ in 0..3 {
        let order = amp!(|i| if to[i] < LEN && (i ^ 5) % LEN > i && x[i] < x[i ^ 5] {
            (x[i], x[i ^ 5]) = (x[i ^ 5], x[i])
        });
        parallel_for_each(LEN, order)?;
        parallel_for_each(LEN, amp!(|i| x[to[i]] = i as u32))?;
        parallel_for_each(LEN, amp!(|i| x[to[i]] += 1))?;
    }
    parallel_for_each(LEN, amp!(|i| x[to[i] / 2] += 1))?;
    x.to_vec().map(drop)
}

/// The profile's notes on races, up to their reasons, and whether the child has reported a race.
fn notes(child: &str, accelerator: &Accelerator, setting: &str) -> (Vec<String>, bool) {
    let mut command = rerun(child);
    command.envs([("AMP_ACCELERATOR", accelerator.name()), ("AMP_PROFILE", "1"), ("AMP_CHECK_RACES", setting)]);
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() || text.contains("data race on `x["), "{text}");
    let notes =
        text.lines().filter_map(|line| Some(line.split_once(": two threads might use one element of ")?.0.trim()));
    let mut notes = Vec::from_iter(notes.filter(|note| !note.contains("on one thread")).map(str::to_owned));
    notes.sort();
    (notes, !output.status.success())
}

#[test]
fn kernels_that_are_proved_pay_nothing() {
    for accelerator in Accelerator::all() {
        assert_eq!(notes("races::proved_child", &accelerator, ""), (Vec::new(), false));
    }
}

#[test]
fn the_profile_says_who_pays_and_the_environment_overrides_it() {
    let [once, marked, replayed] = [
        "had their addresses checked for races, once for all like them",
        "were checked for races as they ran",
        "ran twice, to compare what they stored",
    ];
    let expect =
        |notes: &[(u32, &str)]| Vec::from_iter(notes.iter().map(|(count, what)| format!("{count} of them {what}")));
    for accelerator in Accelerator::all() {
        let notes = |setting| notes("races::checked_child", &accelerator, setting);
        assert_eq!(notes(""), (expect(&[(1, once), (1, marked), (3, replayed), (3, marked)]), true));
        assert_eq!(notes("all"), (expect(&[(1, marked), (3, marked), (3, marked), (3, marked)]), true));
        assert_eq!(notes("0"), (Vec::new(), false));
    }
}
