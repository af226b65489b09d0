// Follows `spmv.wgsl`. Several lanes share a row, so that they read neighbouring entries.
@compute @workgroup_size(GROUP)
fn by_lanes(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let row = (group_number(group) * GROUP + local) / LANES;
    let lane = local % LANES;
    var sum = row_sum(min(row, rows - 1u), lane, LANES);
    for (var distance = 1u; distance < LANES; distance *= 2u) {
        sum += subgroupShuffleXor(sum, distance);
    }
    if (lane == 0u) & (row < rows) {
        y[row] = sum;
    }
}
