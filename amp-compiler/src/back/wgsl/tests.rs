//! The back end's own passes, before and after.

use super::pack::pack;
use super::rejoin::rejoin;
use super::skip_zeroing;
use crate::ir::parse::{check_pass, parse};

#[test]
fn pack_counts_words_and_splits_64_bits() {
    let before = "
        buffer @x read: [f32; 4]
        buffer @y read written: [u64; 2]
        word #k: usize
        fn kernel() {
            %0: usize = mul #k, 4usize
            %1: f32 = load @x[thread.0, %0]
            print 0 (%1)
            %2: u64 = load @y[thread.0, 8usize]
            store @y[thread.0, 0usize], %2
        }";
    let after = "
        fn kernel() {
            %0: f32 = load @x[thread.0, #k]
            print 0 (%0)
            %1: u32 = load @y[thread.0, 2usize]
            %2: u32 = load @y[thread.0, 3usize]
            %3: u64 = join %1, %2
            %4: u64 = shr %3, 32u32
            %5: u32 = cast %3
            %6: u32 = cast %4
            store @y[thread.0, 0usize], %5
            store @y[thread.0, 1usize], %6
        }";
    check_pass(pack, before, after);
}

#[test]
fn pack_stores_a_whole_word_once() {
    let before = "
        buffer @y written: [u16; 2]
        fn kernel() {
            store @y[7usize, 0usize], 1u16
            store @y[7usize, 2usize], 2u16
        }";
    let module = check_pass(pack, before, "fn kernel() { \n store @y[7usize, 0usize], 131073u32 \n }");
    assert!(!module.buffers[0].read);
}

#[test]
fn pack_rewrites_a_word_that_only_this_thread_uses() {
    let before = "
        buffer @y written: [u16; 2]
        fn kernel() {
            %own: usize = element @y thread.0, 0usize
            store @y[%own, 2usize], 1u16
        }";
    let after = "
        fn kernel() {
            %own: usize = element @y thread.0, 0usize
            %0: u32 = load @y[%own, 0usize]
            %1: u32 = bit_and %0, 65535u32
            %2: u32 = bit_or %1, 65536u32
            store @y[%own, 0usize], %2
        }";
    check_pass(pack, before, after);
}

/// Another thread may be using the rest of the word in each.
#[test]
fn pack_keeps_the_bytes_of_a_word_that_is_not_stored_at_once() {
    let interruptions = [
        "store @y[8usize, 2usize], 2u16",
        "store @y[7usize, 0usize], 2u16",
        "check 0 false () \n store @y[7usize, 2usize], 2u16",
        "%0: u16 = load @y[thread.0, 0usize] \n store @y[7usize, 2usize], %0",
    ];
    for rest in interruptions {
        let kernel = format!("fn kernel() {{ \n store @y[7usize, 0usize], 1u16 \n {rest} \n }}");
        let module = check_pass(pack, &format!("buffer @y read written: [u16; 2] \n {kernel}"), &kernel);
        assert!(module.buffers[0].has_bytes, "{rest}");
    }
}

#[test]
fn skip_zeroing_needs_every_word_filled_before_a_barrier() {
    let mut module = parse(
        "kernel rank 1 tile 4 1 1 packed
        shared @filled 4 zeroed read written: u32
        shared @longer 5 zeroed read written: u32
        shared @late 4 zeroed read written: u32
        fn kernel() {
            store @filled[local.0, 0usize], 1u32
            store @longer[local.0, 0usize], 1u32
            barrier
            store @late[local.0, 0usize], 1u32
            %0: u32 = load @filled[0usize, 0usize]
            %1: u32 = load @longer[0usize, 0usize]
            %2: u32 = load @late[0usize, 0usize]
        }",
    );
    skip_zeroing(&mut module);
    assert_eq!(Vec::from_iter(module.tile_memory.iter().map(|memory| memory.zeroed)), [false, true, true]);
}

#[test]
fn skip_zeroing_follows_a_long_index_on_a_small_stack() {
    let chain: String = (1..=5000).map(|k| format!("%{k}: usize = rem %{}, 97usize \n", k - 1)).collect();
    let mut module = parse(&format!(
        "kernel rank 1 tile 4 1 1 packed
        shared @s 4 zeroed read written: u32
        fn kernel() {{
            %0: usize = rem local.0, 97usize
            {chain}
            store @s[%5000, 0usize], 1u32
        }}"
    ));
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(move || skip_zeroing(&mut module));
    thread.unwrap().join().unwrap();
}

#[test]
fn pack_unrolls_no_loop() {
    let before = "
        buffer @x read: u8
        fn kernel() {
            for '0 %k: usize in 0usize .. 2usize {
                %0: u8 = load @x[%k, 0usize]
                print 0 (%0)
            }
        }";
    check_pass(pack, before, &before[before.find("fn ").unwrap()..]);
}

#[test]
fn rejoin_ends_each_trip_in_a_block() {
    let before = "
        kernel rank 1 tile 4 1 1
        fn kernel() {
            %first: bool = eq local.0, 0usize
            loop 'a {
                barrier
                if %first {
                    continue 'a
                }
                print 0 ()
            }
        }";
    let after = "
        fn kernel() {
            %first: bool = eq local.0, 0usize
            loop '0 {
                block '1 {
                    barrier
                    if %first {
                        break '1
                    }
                    print 0 ()
                }
            }
        }";
    check_pass(rejoin, before, after);
}
