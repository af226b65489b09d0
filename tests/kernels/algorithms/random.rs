//! The counter-based generator.

use amp::prelude::*;
use amp::random::{Rng, philox};

use super::assert_holds;
use crate::harness::{assert_says, on_each};

/// Counters, keys and results, from the known-answer tests that are published with Random123.
const KNOWN: [([u32; 4], [u32; 2], [u32; 4]); 3] = [
    ([0; 4], [0; 2], [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]),
    ([u32::MAX; 4], [u32::MAX; 2], [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]),
    (
        [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344],
        [0xa4093822, 0x299f31d0],
        [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
    ),
];

#[test]
fn philox_gives_the_published_answers() {
    on_each(|| {
        for (counter, key, expected) in KNOWN {
            assert_eq!([philox(counter, key), amp::eval(amp!(|| philox(counter, key)))?], [expected; 2]);
        }
        Ok(())
    });
}

#[test]
fn a_stream_is_philox_of_its_blocks_and_resumes_from_an_array() {
    on_each(|| {
        let (mut rng, mut words) = (Array::from_slice(&[Rng::new(2 << 32 | 1, 4 << 32 | 3)])?, Array::zeros(9)?);
        for first in [0, 3, 6] {
            let draw = amp!(|i| for k in first..first + 3 {
                words[k] = rng[i].next_u32();
            });
            parallel_for_each(1, draw)?;
        }
        assert_holds(&words, (0..3).flat_map(|block| philox([block, 0, 3, 4], [1, 2])).take(9));
        assert_eq!(Rng::new(0, 0).next_u64(), 0xe169c58d_6627e8d5);
        Ok(())
    });
}

#[test]
fn variates_have_their_distributions() {
    const DRAWS: usize = 20_000;
    let has_moments = |draws: Vec<f32>, mean: f32, variance: f32| {
        let average = |of: &dyn Fn(f32) -> f32| draws.iter().map(|&x| of(x)).sum::<f32>() / DRAWS as f32;
        assert!((average(&|x| x) - mean).abs() < 0.03 * variance.sqrt());
        assert!((average(&|x| (x - mean).powi(2)) / variance - 1.0).abs() < 0.04);
    };
    on_each(|| {
        // A quarter of the words must be drawn again for this, or some results would be twice as likely.
        let end = 3 << 30;
        let draw = amp!(|stream: u64| {
            let mut rng = Rng::new(7, stream);
            (rng.next_f32(), rng.normal(), rng.below(end))
        });
        let draws = (0..DRAWS as u64).amp_iter().map(draw).collect()?.to_vec()?;
        assert!(draws.iter().all(|draw| (0.0..1.0).contains(&draw.0) && draw.2 < end));
        has_moments(draws.iter().map(|draw| draw.0).collect(), 0.5, 1.0 / 12.0);
        has_moments(draws.iter().map(|draw| draw.1).collect(), 0.0, 1.0);
        has_moments(draws.iter().map(|draw| (draw.2 % 3) as f32).collect(), 1.0, 2.0 / 3.0);
        assert_says(amp::eval(amp!(|| Rng::new(7, 0).below(end - end))), &["no number below 0"]);
        Ok(())
    });
}
