// Follows `spmv.wgsl`. Several lanes share a row, so that they read neighbouring entries.
@compute @workgroup_size(GROUP)
fn by_lanes(@builtin(global_invocation_id) id: vec3<u32>) {
    let row = thread_number(id, GROUP) / LANES;
    let lane = id.x % LANES;
    var sum = row_sum(min(row, rows - 1u), lane, LANES);
    for (var distance = 1u; distance < LANES; distance *= 2u) {
        sum += subgroupShuffleXor(sum, distance);
    }
    if (lane == 0u) & (row < rows) {
        y[row] = sum;
    }
}
