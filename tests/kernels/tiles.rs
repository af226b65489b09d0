//! Tiled domains, tile memory, and what the threads of a tile work out together.

use amp::prelude::*;

use crate::harness::{assert_says, on_each, on_each_device, random};

#[test]
fn each_thread_knows_its_place() {
    on_each(|| {
        let mut places = Array::<([[usize; 3]; 4], usize), 3>::zeros([4, 6, 10])?;
        let domain = places.extent().tile::<2, 3, 5>();
        parallel_for_each(domain, amp!(|t| places[t] = ([t.global, t.local, t.tile, t.origin], t.flat_local())))?;
        let expected = Array::from_fn(places.extent(), |global @ [z, y, x]| {
            let (local, tile) = ([z % 2, y % 3, x % 5], [z / 2, y / 3, x / 5]);
            ([global, local, tile, [z - z % 2, y - y % 3, x - x % 5]], z % 2 * 15 + y % 3 * 5 + x % 5)
        })?;
        assert_eq!(places.to_vec()?, expected.to_vec()?);
        assert_eq!(domain.tiles(), Extent::from([2, 2, 2]));
        Ok(())
    });
}

#[test]
fn a_tile_must_divide_its_domain_unless_that_is_padded_or_truncated() {
    on_each(|| {
        let mut marks = Array::<u32, 2>::zeros([8, 8])?;
        let mut mark = amp!(|t: TiledIndex<Tile2<4, 2>>| marks[t] += 1);
        let domain = Extent::from([5, 7]).tile::<4, 2>();
        assert_says(parallel_for_each(domain, &mut mark), &["[4, 2]", "[5, 7]", ".pad()", ".truncate()"]);
        assert_says(parallel_for_each(Extent::from([1, usize::MAX]).tile().pad(), &mut mark), &["overflows"]);
        parallel_for_each(Extent::from([3, 7]).tile().truncate(), &mut mark)?;
        parallel_for_each(domain.pad(), &mut mark)?;
        parallel_for_each(domain.truncate(), mark)?;
        assert_eq!(marks.to_vec()?, (0..64).map(|k| 1 + u32::from(k / 8 < 4 && k % 8 < 6)).collect::<Vec<_>>());
        Ok(())
    });
}

#[test]
fn a_tiled_product_has_the_plain_one() {
    const SIDE: usize = 8;
    let numbers: Vec<_> = random(1).map(|word| (word % 9) as f32).take(2 * 32 * 32).collect();
    let (left, right) = numbers.split_at(32 * 32);
    let dot = |at: usize| (0..32).map(|k| left[at / 32 * 32 + k] * right[k * 32 + at % 32]).sum();
    on_each(|| {
        let (a, b) = (Array::from_shape([32, 32], left)?, Array::from_shape([32, 32], right)?);
        let mut c = Array::<f32, 2>::zeros([32, 32])?;
        let domain = c.extent().tile::<SIDE, SIDE>();
        let kernel = amp!(|t: TiledIndex<_>| {
            let ([row, column], [y, x], mut sum): ([usize; 2], [usize; 2], _) = (t.global, t.local, 0.0);
            for start in (0..a.extent()[1]).step_by(SIDE) {
                let (mut near_a, mut near_b) = (t.tile_static::<[[f32; SIDE]; SIDE]>(), t.tile_view([SIDE, SIDE]));
                near_a[y][x] = a[[row, start + x]];
                near_b[t.local] = b[[start + y, column]];
                t.barrier();
                for k in 0..SIDE {
                    sum += near_a[y][k] * near_b[[k, x]];
                }
            }
            c[t] = sum;
        });
        parallel_for_each(domain, kernel)?;
        assert_eq!(c.to_vec()?, (0..32 * 32).map(dot).collect::<Vec<f32>>());
        Ok(())
    });
}

#[restrict(amp)]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Mixed {
    bytes: [u8; 3],
    wide: u64,
    maybe: Option<i16>,
}

#[restrict(amp)]
fn rotate<S: amp::Tile, T: amp::Element>(t: TiledIndex<S>, value: T) -> (T, T) {
    let mut slots = t.tile_view::<T, 1>([S::THREADS + 1]);
    slots[t.flat_local() + 1] = value;
    t.barrier();
    (slots[t.flat_local()], slots[0])
}

#[test]
fn tile_memory_starts_zeroed_in_every_tile_and_call_and_holds_any_element() {
    let mixed = |k: usize| Mixed { bytes: [k as u8, 1, 2], wide: (k as u64) << 33, maybe: Some(-(k as i16)) };
    let zero = Mixed { bytes: [0; 3], wide: 0, maybe: None };
    on_each(|| {
        let (values, mut out) = (Array::from_fn(600, mixed)?, Array::zeros(600)?);
        parallel_for_each(
            values.extent().tile::<6>(),
            amp!(|t| {
                let (mut flags, mut stale) = (t.tile_static::<[u8; 6]>(), 0);
                for _ in 0..3 {
                    let mut fresh = t.tile_static::<[u32; 6]>();
                    stale += fresh[t.local];
                    fresh[t.local] = 7;
                }
                flags[t.local] += t.local as u8;
                let (previous, first) = rotate(t, values[t]);
                out[t] = (previous, first, flags[5 - t.local], stale);
            }),
        )?;
        let expected = (0..600).map(|k| (if k % 6 == 0 { zero } else { mixed(k - 1) }, zero, 5 - (k % 6) as u8, 0));
        assert_eq!(out.to_vec()?, expected.collect::<Vec<_>>());
        Ok(())
    });
}

#[test]
fn a_barrier_orders_arrays_too() {
    on_each(|| {
        let (mut staged, mut out) = (Array::<usize>::zeros(128)?, Array::<usize>::zeros(128)?);
        parallel_for_each(
            out.extent().tile::<64>(),
            amp!(|t| {
                staged[t] = t.global;
                t.barrier();
                out[t] = staged[t.origin + 63 - t.local];
            }),
        )?;
        assert_eq!(out.to_vec()?, (0..128).map(|k| k ^ 63).collect::<Vec<_>>());
        Ok(())
    });
}

/// Composes affine maps: associative, but not commutative.
#[restrict(cpu, amp)]
fn then((a, b): (u32, u32), (c, d): (u32, u32)) -> (u32, u32) {
    (a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d))
}

fn maps(len: usize) -> Vec<(u32, u32)> {
    random(2).map(|word| word | 1).zip(random(3)).take(len).collect()
}

/// What each of `values` gets from a reduction, the two scans and a broadcast of the last, in runs of `len`.
fn collectives(values: &[(u32, u32)], len: usize) -> Vec<[(u32, u32); 4]> {
    let fold = |part: &[(u32, u32)]| part.iter().copied().fold((1, 0), then);
    let each = |run: &[_], k| [fold(run), fold(&run[..=k]), fold(&run[..k]), run[len - 1]];
    values.chunks(len).flat_map(|run| (0..len).map(move |k| each(run, k))).collect()
}

fn check_collectives<const N: usize>() -> amp::Result<()> {
    let values = maps(3 * N);
    let (x, mut out) = (Array::from_slice(&values)?, Array::zeros(3 * N)?);
    parallel_for_each(
        x.extent().tile::<N>(),
        amp!(|t| {
            let scans = (t.inclusive_scan(x[t], then), t.exclusive_scan(x[t], (1, 0), then));
            out[t] = [t.reduce(x[t], then), scans.0, scans.1, t.broadcast(x[t], N - 1)];
        }),
    )?;
    assert_eq!(out.to_vec()?, collectives(&values, N), "in tiles of {N}");
    Ok(())
}

#[test]
fn reductions_and_scans_keep_their_order_in_tiles_of_any_size() {
    on_each(|| {
        check_collectives::<1>()?;
        check_collectives::<8>()?;
        check_collectives::<37>()?;
        check_collectives::<256>()
    });
}

fn check_subgroups<const W: usize>() -> amp::Result<()> {
    let values = maps(128);
    let (x, mut out) = (Array::from_shape([32, 4], &values)?, Array::zeros([32, 4])?);
    let mut mirrored = Array::<(u64, bool), 2>::zeros([32, 4])?;
    parallel_for_each(
        x.extent().tile::<16, 4>(),
        amp!(|t| {
            let lanes = t.subgroup::<W>();
            let scans = (lanes.inclusive_scan(x[t], then), lanes.exclusive_scan(x[t], (1, 0), then));
            out[t] = [lanes.reduce(x[t], then), scans.0, scans.1, lanes.broadcast(x[t], W - 1)];
            mirrored[t] = lanes.shuffle((u64::from(x[t].0) << 20, lanes.lane() == 0), W - 1 - lanes.lane());
        }),
    )?;
    assert_eq!(out.to_vec()?, collectives(&values, W), "in subgroups of {W}");
    let expected = (0..128).map(|k| (u64::from(values[k ^ (W - 1)].0) << 20, k % W == W - 1));
    assert_eq!(mirrored.to_vec()?, expected.collect::<Vec<_>>());
    Ok(())
}

fn check_ballots<const W: usize>() -> amp::Result<()> {
    let votes = Vec::from_iter(maps(128).iter().map(|map| map.0 & 4 == 0));
    let (x, mut out) = (Array::from_slice(&votes)?, Array::zeros(128)?);
    parallel_for_each(x.extent().tile::<64>(), amp!(|t| out[t] = t.subgroup::<W>().ballot(x[t])))?;
    let ballot = |k: usize| votes[k / W * W..][..W].iter().rev().fold(0, |bits, vote| bits << 1 | u32::from(*vote));
    assert_eq!(out.to_vec()?, Vec::from_iter((0..128).map(ballot)), "in subgroups of {W}");
    Ok(())
}

#[test]
fn subgroups_give_the_same_with_and_without_the_hardware() {
    on_each(|| {
        check_subgroups::<4>()?;
        check_subgroups::<64>()?;
        check_ballots::<4>()?;
        check_ballots::<32>()?;
        let mut x = Array::<u32>::zeros(12)?;
        let mismatch = parallel_for_each(x.extent().tile::<12>(), amp!(|t| x[t] = t.subgroup::<8>().shuffle(1, 0)));
        assert_says(mismatch, &["8 lanes", "12 threads"]);
        Ok(())
    });
}

#[test]
fn there_may_be_more_tiles_than_a_dispatch_has() {
    on_each_device(|| {
        let mut x = Array::<usize>::zeros(3 * 70_000)?;
        parallel_for_each(x.extent().tile::<3>(), amp!(|t| x[t] = t.tile))?;
        assert!(x.to_vec()?.into_iter().eq((0..3 * 70_000).map(|k| k / 3)));
        Ok(())
    });
}

#[test]
fn limits_are_errors_with_their_numbers() {
    on_each(|| {
        let (mut x, info) = (Array::<u32>::zeros(4096)?, amp::accelerator()?.info().clone());
        let crowded = parallel_for_each(x.extent().tile::<4096>(), amp!(|t| x[t] = 1));
        assert_says(crowded, &["4096 threads", &info.max_tile_threads.to_string()]);
        let roomy =
            parallel_for_each(x.extent().tile::<256>(), amp!(|t| x[t] = t.tile_static::<[u32; 1 << 15]>()[t.global]));
        match info.is_cpu {
            true => roomy?,
            false => assert_says(roomy, &["131072 bytes", &info.max_tile_bytes.to_string()]),
        }
        let unknown = parallel_for_each(x.extent().tile::<2>(), amp!(|t| x[t] = t.tile_view::<u32, 1>([x.len()])[0]));
        assert_says(unknown, &["must be known when the kernel is compiled"]);
        Ok(())
    });
}

#[restrict(amp)]
struct Counted(u32);

#[restrict(cpu, amp)]
impl Drop for Counted {
    fn drop(&mut self) {
        self.0 += 1;
    }
}

#[test]
fn tile_memory_holds_only_plain_data() {
    on_each(|| {
        let domain = Extent::from(2).tile::<2>();
        assert_says(parallel_for_each(domain, amp!(|t| t.tile_static::<Counted>().0)), &["can't hold", "Counted"]);
        assert_says(
            parallel_for_each(domain, amp!(|t| t.tile_static::<(Array<u32>,)>().0.len())),
            &["can't hold", "Array"],
        );
        Ok(())
    });
}

#[test]
fn a_tiled_index_from_elsewhere_has_no_tile() {
    on_each(|| {
        let indices = Array::<TiledIndex<Tile1<4>>>::zeros(4)?;
        assert_says(parallel_for_each(4, amp!(|i| indices[i].barrier())), &["AMP0017", "needs a tile"]);
        Ok(())
    });
}

#[test]
fn memory_that_a_trip_declares_may_not_outlive_the_next() {
    on_each(|| {
        let mut x = Array::<u32>::zeros(2)?;
        let kernel = amp!(|t: TiledIndex<Tile1<2>>| {
            let mut earlier = t.tile_static::<[u32; 2]>();
            for _ in 0..x.len() {
                let mut later = t.tile_static::<[u32; 2]>();
                later[t.local] = earlier[t.local] + 1;
                earlier = later;
            }
            x[t] = earlier[t.local];
        });
        assert_says(parallel_for_each(Extent::from(2).tile(), kernel), &["every trip of this loop"]);
        Ok(())
    });
}

#[test]
fn only_memory_that_could_be_read_unwritten_is_zeroed() -> amp::Result<()> {
    let (mut x, domain) = (Array::<f32, 2>::zeros([4, 4])?, Extent::from([4, 4]).tile::<4, 4>());
    let clears = |text: amp::Result<String>| text.unwrap().matches("= f32();").count();
    macro_rules! clears {
        (|$t:ident, $s:ident: [$rows:literal]| $fill:expr) => {
            clears(amp::support::wgsl(
                domain,
                amp!(|$t| {
                    let mut $s = $t.tile_view::<f32, 2>([$rows, 4]);
                    $fill;
                    $t.barrier();
                    x[$t] = $s[[$t.local[1], $t.local[0]]];
                }),
            ))
        };
    }
    assert_eq!(clears!(|t, s: [4]| s[t.local] = 1.0), 0);
    assert_eq!(clears!(|t, s: [8]| for k in 0..2 { s[[4 * k + t.local[0], t.local[1]]] = 1.0 }), 0);
    assert_eq!(clears!(|t, s: [4]| if t.global[0] < 3 { s[t.local] = 1.0 } else { s[t.local] = 2.0 }), 0);
    assert_eq!(clears!(|t, s: [5]| s[t.local] = 1.0), 1);
    assert_eq!(clears!(|t, s: [4]| s[t.local] += 1.0), 1);
    assert_eq!(clears!(|t, s: [4]| s[[t.local[0], t.local[1] / 2]] = 1.0), 1);
    assert_eq!(clears!(|t, s: [4]| if t.global[0] < 3 { s[t.local] = 1.0 }), 1);
    Ok(())
}
