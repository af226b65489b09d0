//! Atomic operations on arrays and on tile memory.

use amp::prelude::*;

use crate::harness::{assert_says, natively, on_each, random};

#[test]
fn integers_take_every_update() {
    let words: Vec<_> = random(1).take(5000).collect();
    on_each(|| {
        let x = Array::from_slice(&words)?;
        let (mut unsigned, mut signed) = (Array::from_slice(&[0u32, 0, !0, 0, 0, !0, 0, 0])?, Array::<i32>::zeros(3)?);
        let (u, s) = (unsigned.atomic(), signed.atomic());
        parallel_for_each(
            x.extent(),
            amp!(|i| {
                u[0].fetch_add(x[i]);
                u[1].fetch_sub(x[i]);
                u[2].fetch_and(x[i] | 0xf0);
                u[3].fetch_or(x[i] & 0xf0f);
                u[4].fetch_xor(x[i]);
                u[5].fetch_min(x[i]);
                u[6].fetch_max(x[i]);
                _ = u[7].fetch_update(|old| (old < 300).then_some(old + 3));
                s[0].fetch_min(x[i] as i32);
                s[1].fetch_max(x[i] as i32);
                s[2].fetch_sub(1);
            }),
        )?;
        let (all, sum) = (words.iter().copied(), words.iter().copied().fold(0, u32::wrapping_add));
        let (xor, least, most) = (all.clone().fold(0, |a, b| a ^ b), all.clone().min(), all.clone().max());
        assert_eq!(unsigned.to_vec()?, [sum, sum.wrapping_neg(), 0xf0, 0xf0f, xor, least.unwrap(), most.unwrap(), 300]);
        let all = all.map(|word| word as i32);
        assert_eq!(signed.to_vec()?, [all.clone().min().unwrap(), all.max().unwrap(), -5000]);
        Ok(())
    });
}

#[test]
fn each_thread_gets_the_number_that_was_there() {
    on_each(|| {
        let (mut state, mut tickets) = (Array::<u32>::zeros(3)?, Array::<(u32, u32, bool)>::zeros(1000)?);
        let shared = state.atomic();
        parallel_for_each(
            1000,
            amp!(|i| {
                let id = i as u32 + 1;
                tickets[i] = (shared[0].fetch_add(1), shared[1].swap(id), shared[2].compare_exchange(0, id).is_ok());
            }),
        )?;
        let (tickets, state) = (tickets.to_vec()?, state.to_vec()?);
        let (mut counted, mut swapped): (Vec<_>, Vec<_>) = tickets.iter().map(|(a, b, _)| (*a, *b)).unzip();
        swapped.push(state[1]);
        counted.sort();
        swapped.sort();
        assert!(counted.into_iter().eq(0..1000) && swapped.into_iter().eq(0..=1000));
        assert!((1..).zip(&tickets).all(|(id, (_, _, won))| *won == (id == state[2])));
        Ok(())
    });
}

#[test]
fn floats_add_on_every_adapter_and_on_the_lanes_of_an_element() {
    on_each(|| {
        let (mut sums, mut bounds) = (Array::<[f32; 3], 2>::zeros([2, 2])?, Array::from_slice(&[f32::NAN; 2])?);
        let (lanes, ends) = (sums.atomic(), bounds.atomic());
        parallel_for_each(
            1200,
            amp!(|i| {
                lanes[[1, i % 2]][i % 3].fetch_add(0.5);
                lanes[[0, 0]][1].fetch_sub(0.25);
                let value = if i % 7 == 0 { f32::NAN } else { i as f32 - 100.0 };
                ends[0].fetch_min(value);
                ends[1].fetch_max(value);
            }),
        )?;
        assert_eq!(sums.to_vec()?, [[0.0, -300.0, 0.0], [0.0; 3], [100.0; 3], [100.0; 3]]);
        assert_eq!(bounds.to_vec()?, [-99.0, 1099.0]);
        Ok(())
    });
}

#[restrict(amp)]
struct Tally {
    bins: [Atomic<u32>; 8],
    weight: Atomic<f32>,
}

#[restrict(amp)]
fn count(bins: &[Atomic<u32>], value: u32) {
    bins[value as usize % bins.len()].fetch_add(1);
}

#[test]
fn a_tile_counts_in_its_own_memory_and_adds_to_host_memory() {
    let words: Vec<_> = random(2).take(1024).collect();
    on_each(|| {
        let (x, mut counts, mut weights) = (Array::from_slice(&words)?, [1u32; 10], Array::<f32>::zeros(16)?);
        let mut view = ViewMut::new(10, &mut counts)?;
        let mut middle = view.section(1, 8)?;
        let bins = middle.atomic();
        parallel_for_each(
            x.extent().tile::<64>(),
            amp!(|t| {
                let own = t.tile_static::<Tally>();
                count(&own.bins, x[t]);
                own.weight.fetch_add(0.5);
                t.barrier();
                if t.local < bins.len() {
                    bins[t.local].fetch_add(own.bins[t.local].load());
                }
                if t.local == 63 {
                    weights[t.tile] = own.weight.swap(0.0);
                    own.weight.store(1.0);
                }
            }),
        )?;
        drop(middle);
        drop(view);
        let expected = |k: usize| 1 + words.iter().filter(|word| **word as usize % 8 + 1 == k).count() as u32;
        assert_eq!((counts, weights.to_vec()?), (std::array::from_fn(expected), vec![32.0; 16]));
        Ok(())
    });
}

#[test]
fn a_bad_index_is_a_fault_and_host_code_is_refused() {
    on_each(|| {
        let mut counts = Array::<u32>::zeros(4)?;
        let bins = counts.atomic();
        assert!(natively(|| bins[0].load()).unwrap_err().contains("only a kernel"));
        let launched = parallel_for_each(5, amp!(|i| bins[i].fetch_add(1)));
        assert_says(launched.and_then(|()| counts.to_vec()), &["the len is 4 but the index is 4", "thread 4"]);
        Ok(())
    });
}
