//! Kernels that are right but slow, and the textbook's counts.

use mistaken_kernels::launches::double;
use mistaken_kernels::matmul::{naive, row_from_x, tiled};
use mistaken_kernels::slow::*;
use warplab_runtime::{Result, Shape};

use crate::support::*;

#[test]
fn tiles_save_fifteen_loads_in_sixteen() {
    const N: u64 = 64;
    let [naive_cost, tiled_cost] = [naive, tiled].map(|kernel| {
        silent(multiply(kernel, [N as usize; 3]))
            .report
            .counters
            .unwrap()
    });
    assert_eq!(naive_cost.global_load_bytes / 4, 2 * N.pow(3));
    assert_eq!(tiled_cost.global_load_bytes / 4, 2 * N.pow(3) / 16);
    assert_eq!([naive_cost.flops, tiled_cost.flops], [2 * N.pow(3); 2]);
    assert_eq!(
        [
            tiled_cost.shared_load_conflicts,
            tiled_cost.shared_store_conflicts
        ],
        [0; 2]
    );
}

#[test]
fn row_from_x_is_not_coalesced() {
    let sectors_a_request = |kernel| {
        let loads = line(&silent(multiply(kernel, [32; 3])), "sum += a[");
        loads.global_load_sectors as f64 / loads.global_load_requests as f64
    };
    // A warp is two rows of 16 threads: 16 sectors of `a` and 1 of `b`, against 2 of each.
    assert_eq!(
        [sectors_a_request(row_from_x), sectors_a_request(naive)],
        [8.5, 2.0]
    );
}

#[test]
fn a_tile_with_no_padding_has_bank_conflicts() -> Result {
    let device = simulator();
    let a = device.upload(&ramp(1024))?.shaped([32, 32])?;
    let expected = Vec::from_iter((0..1024).map(|i| (i % 32 * 32 + i / 32) as f32));
    for (kernel, ways) in [(transpose_unpadded, 32), (transpose_padded, 1)] {
        let mut out = device.output([32, 32])?;
        let read = line(
            &silent(device.launch(kernel, Shape::new(1, (32, 32)), (&a, &mut out))),
            "= tile[(tx, ty)]",
        );
        assert_eq!(
            [read.shared_worst_ways, read.shared_load_conflicts],
            [ways, 32 * (ways - 1)]
        );
        out.check(&expected)?;
    }
    Ok(())
}

#[test]
fn divergence_and_odd_blocks_leave_lanes_inactive() -> Result {
    let device = simulator();
    for (run, lanes, divergent) in [(1, 16, 2), (32, 32, 0)] {
        let arguments = (&mut device.zeroed(64)?, &mut device.zeroed(64)?, run);
        let outcome = silent(device.launch(take_turns, Shape::new(1, 64), arguments));
        let arm = line(&outcome, "even[t] +=");
        assert_eq!(arm.global_load_bytes / 4, lanes * arm.global_load_requests);
        assert_eq!(outcome.counters().unwrap().divergent_branches, divergent);
    }
    for (block, lanes) in [(100, 25), (128, 32)] {
        let (a, mut out) = (device.upload(&ramp(block))?, device.output(block)?);
        let store = line(
            &silent(device.launch(double, Shape::new(1, block), (&a, &mut out))),
            "out[i] =",
        );
        assert_eq!(store.lane_instructions, lanes * store.warp_instructions);
    }
    Ok(())
}

#[test]
fn a_test_can_hold_each_line_to_a_limit() -> Result {
    let refusal = |checked: Result| checked.unwrap_err().to_string();
    let [slow, fast] = [row_from_x, naive].map(|kernel| silent(multiply(kernel, [32; 3])));
    fast.check_sectors_per_request(4.0)?;
    let message = refusal(slow.check_sectors_per_request(4.0));
    assert!(message.contains("loads 8.50 sectors a request\n      sum += a["));
    assert!(message.contains("stores 16.00 sectors"), "{message}");
    let message = refusal(fast.check_each_line("no stores", |line| line.global_store_bytes == 0));
    assert!(message.ends_with("c[(row, col)] = sum;"), "{message}");

    let device = simulator();
    let (a, mut out) = (device.zeroed([32, 32])?, device.zeroed([32, 32])?);
    let mut transpose = |kernel| device.launch(kernel, Shape::new(1, (32, 32)), (&a, &mut out));
    let message = refusal(transpose(transpose_unpadded)?.check_no_bank_conflicts());
    assert!(message.contains("32-way"), "{message}");
    transpose(transpose_padded)?.check_no_bank_conflicts()
}
