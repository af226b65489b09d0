@group(0) @binding(0) var<storage, read_write> tally: u32;

@compute @workgroup_size(1)
fn main() {
    tally = tally * 747796405u + 2891336453u;
}
