//! Integers of every width, `char` and `f64`, in variables and in memory.

use amp::prelude::*;

use crate::harness::{ACCELERATORS, agree, assert_says, on_each, pairs, random};

macro_rules! operators {
    ($($name:ident: $ty:ty),*) => {$(
        #[test]
        fn $name() {
            #[restrict(cpu, amp)]
            fn case((op, (a, b)): (u32, ($ty, $ty))) -> $ty {
                match op {
                    0 => a + b,
                    1 => a - b,
                    2 => a * b,
                    3 => a / b,
                    4 => a % b,
                    5 => a << b,
                    6 => a >> b,
                    7 => !a ^ (b & 0x55) | 1,
                    8 => a.min(b) ^ a.max(3),
                    _ => (a < b) as $ty + 2 * (a >= b) as $ty + 4 * (a == b) as $ty,
                }
            }
            let half = (1 as $ty) << (<$ty>::BITS / 2);
            let edges = [0, 1, 7, half - 1, half, <$ty>::MAX / 3, <$ty>::MAX, <$ty>::MIN, !0, !half];
            let inputs = pairs(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9], &pairs(&edges, &edges));
            agree(&inputs, case, |x, y| parallel_for_each(x.extent(), amp!(|i| y[i] = case(x[i]))));
        }
    )*};
}

operators!(operators_of_u8: u8, operators_of_i8: i8, operators_of_u16: u16, operators_of_i16: i16);
operators!(operators_of_u64: u64, operators_of_i64: i64);

fn random_longs() -> Vec<u64> {
    let words: Vec<_> = random(7).take(1200).map(u64::from).collect();
    let mut longs: Vec<_> = words.chunks(3).map(|it| (it[0] << 32 | it[1]) >> (it[2] % 64)).collect();
    longs.extend([0, u64::MAX, 1 << 63, (1 << 53) + 1, 0x8000_0080_0000_0001, 0x8000_0080_0000_0000]);
    longs
}

same!(long_division_is_exact((a, b): (u64, u64)) -> (u64, u64, i64, i64) {
    let (x, y) = (a as i64 ^ -((b & 1) as i64), (b | 1) as i64 ^ -((a & 1) as i64) | 2);
    (a / (b | 1), a % (b | 1), x / y, x % y)
} for random_longs().into_iter().zip(random_longs().into_iter().rev()).collect::<Vec<_>>());

same!(longs_are_cast_exactly(a: u64) -> (f32, f32, i8, u16, i32, i64, u64) {
    (a as f32, a as i64 as f32, a as i8, a as u16, a as i32, a as i16 as i64, a as i32 as u64)
} for random_longs());

const FLOATS: [f32; 14] = [
    0.0,
    -0.9,
    1.5,
    -129.5,
    255.9,
    65_536.0,
    -3e9,
    5e9,
    9.223_372e18,
    -1e19,
    1.9e19,
    f32::MAX,
    f32::NEG_INFINITY,
    f32::NAN,
];

same!(floats_saturate_at_every_width(x: f32) -> (u8, i8, u16, i16, u64, i64) {
    (x as u8, x as i8, x as u16, x as i16, x as u64, x as i64)
} for FLOATS);

same!(narrowing_cast(x: u32) -> (u32, i32, u32, bool) {
    (x as u8 as u32, x as i8 as i32, x as i8 as u32, (x as u8) > 100)
} for [127, 200, 0x1234_5680]);

same!(loops_count_in_any_type(n: u8) -> (u32, u64, u32) {
    let (mut bytes, mut longs, mut letters) = (0, 0, 0);
    for k in n..=255 {
        bytes += u32::from(k);
    }
    for k in (1u64 << 32) - 2..=(1 << 32) + u64::from(n) {
        longs += k;
    }
    for c in '\u{d7fe}'..='\u{e001}' {
        letters += c as u32;
    }
    (bytes, longs, letters)
} for [0, 255]);

same!(an_isize_is_signed((a, b): (isize, i32)) -> (isize, isize, i64, bool) {
    (a * b as isize - 3, a >> 40, -a as i64 / 2, a < 0)
} for pairs(&[-7, 0, 1000], &[-2, 5]));

#[test]
fn doubles_work_where_the_adapter_has_them() {
    #[restrict(cpu, amp)]
    fn case(x: f64, scale: f64) -> (f64, f64, f32, u64, i64, i32, u8, f64, bool) {
        let long = x as i64;
        (
            (x + scale) - scale,
            -x * 0.1,
            x as f32,
            x as u64,
            long,
            x as i32,
            x as u8,
            long as f64 + f64::from(0.1f32),
            x != x,
        )
    }
    let (inputs, scale) = (FLOATS.map(|x| f64::from(x) * 1.000_000_001), 1e17);
    for accelerator in &*ACCELERATORS {
        let outcome = accelerator.install(|| {
            let (x, mut y) = (Array::from_slice(&inputs)?, Array::zeros(inputs.len())?);
            parallel_for_each(x.extent(), amp!(|i| y[i] = case(x[i], scale)))?;
            y.to_vec()
        });
        match outcome {
            Ok(outputs) => assert_eq!(format!("{outputs:?}"), format!("{:?}", inputs.map(|x| case(x, scale)))),
            refusal => assert_says(refusal, &["uses `f64`", accelerator.name()]),
        }
    }
}

#[test]
fn neighbours_in_a_word_are_written_by_different_threads() {
    on_each(|| {
        for len in [1, 3, 4, 1001] {
            let mut bytes = Array::filled(len, 0xaau8)?;
            let mut pixels = Array::from_fn(len, |k| [k as u8, 1, 2])?;
            let mut pairs = Array::filled(len, (-1i8, 7u16, -2i8))?;
            parallel_for_each(
                len,
                amp!(|i| {
                    bytes[i] ^= i as u8;
                    pixels[i][i % 3] = 200;
                    pairs[i] = (pairs[i].2, i as u16, pairs[i].0 - 1);
                }),
            )?;
            let mut expected: Vec<_> = (0..len).map(|k| [k as u8, 1, 2]).collect();
            (0..len).for_each(|k| expected[k][k % 3] = 200);
            assert_eq!(pixels.to_vec()?, expected);
            assert_eq!(pixels.get(len - 1)?, expected[len - 1]);
            assert_eq!(pairs.to_vec()?, (0..len).map(|k| (-2, k as u16, -2)).collect::<Vec<_>>());
            bytes[len / 2] = 9;
            let expected = (0..len).map(|k| if k == len / 2 { 9 } else { 0xaa ^ k as u8 });
            assert_eq!(bytes.try_clone()?.to_vec()?, expected.collect::<Vec<_>>());
        }
        Ok(())
    });
}

#[test]
fn a_pixel_of_four_bytes_is_one_plain_word() -> amp::Result<()> {
    let (image, mut out) = (Array::filled(4, [1u8, 2, 3, 4])?, Array::<[u8; 4]>::zeros(4)?);
    let text = amp::support::wgsl(4, amp!(|i| out[i] = [image[i][2], image[i][1], image[i][0], 255]))?;
    assert_eq!((text.matches("out_1[").count(), text.matches("image_1[").count()), (1, 1), "{text}");
    assert!(!text.contains("atomic"), "{text}");
    Ok(())
}

same!(small_fields_are_packed(mut record: (u8, u64, i16, [i8; 5], char)) -> (u8, u64, i16, [i8; 5], char) {
    record.3[usize::from(record.0)] -= 1;
    (record.0 + 1, record.1 << 1, -record.2, record.3, if record.4 > 'z' { '✓' } else { record.4 })
} for [(4, u64::MAX, -300, [-1, 2, -3, 4, -5], 'é'), (0, 1 << 31, 1, [0; 5], 'a')]);

#[test]
fn captures_and_tables_have_every_width() {
    const TABLE: &[i16] = &[-1, 300, -7];
    on_each(|| {
        let (small, long, letter, table) = (-3i8, -5i64 << 40, 'ß', [(1u8, u64::MAX), (2, 1 << 33), (3, 0)]);
        let mut out = Array::filled(3, ([0u8; 4], 0, 0, ' '))?;
        parallel_for_each(
            3,
            amp!(|i| {
                out[i].0[i] = table[i].0;
                (out[i].1, out[i].2, out[i].3) = (long + i64::from(small) * i64::from(TABLE[i]), table[i].1, letter);
            }),
        )?;
        assert_eq!(out.get(1)?, ([0, 2, 0, 0], long - 900, 1 << 33, letter));
        Ok(())
    });
}

same!(a_cast_to_usize_that_an_operator_bounds_is_no_fault((hash, x): (u64, i32)) -> ([usize; 4], [bool; 8]) {
    let width = 48;
    let compared = [
        (x as usize) < width,
        (x as usize) <= width,
        x as usize > width,
        x as usize >= width,
        x as usize == 4_294_967_295,
        x as usize != width,
        (hash as usize) < width,
        hash as i64 as usize >= width,
    ];
    ([hash as usize & 255, hash as usize % 1000, x as usize & 7, x as i8 as usize % width], compared)
} for pairs(&[7, 1 << 32, 0x9e37_79b9_7f4a_7c15], &[-1, 0, 48, 49, i32::MIN]));

#[test]
fn threads_may_write_different_bytes_of_one_element() {
    #[restrict(amp)]
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Halves {
        low: u16,
        high: u16,
    }

    on_each(|| {
        let mut image = Array::<[u8; 4]>::zeros(64)?;
        parallel_for_each([64, 4], amp!(|[pixel, channel]| image[pixel][channel] = 250 + channel as u8))?;
        assert_eq!(image.to_vec()?, [[250, 251, 252, 253]; 64]);

        let mut words = Array::<Halves>::zeros(64)?;
        parallel_for_each([64, 2], amp!(|[k, half]| if half == 0 { words[k].low = 1 } else { words[k].high = 2 }))?;
        assert_eq!(words.to_vec()?, [Halves { low: 1, high: 2 }; 64]);

        parallel_for_each(
            Extent::from(256).tile::<4>(),
            amp!(|t| {
                let mut pixel = t.tile_static::<[[u8; 4]; 1]>();
                pixel[0][t.local] = t.local as u8;
                t.barrier();
                image[t.global / 4][t.local] = pixel[0][3 - t.local];
            }),
        )?;
        assert_eq!(image.to_vec()?, [[3, 2, 1, 0]; 64]);
        Ok(())
    });
}
