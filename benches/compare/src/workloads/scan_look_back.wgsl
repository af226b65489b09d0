// Reads the input once: a group publishes its block's sum, and adds up what the blocks before it have published.
// A thread keeps `ITEMS` vectors in registers. Groups wait for each other, so one that has started must keep running.

// What a block has published: its own sum, and later the sum up to its end.
const NOTHING = 0u;
const OWN = 1u;
const PREFIX = 2u;

// A block has two words, each with the kind of sum and half of its bits, since no fence orders two stores.
struct Board { started: atomic<u32>, words: array<atomic<u32>> }

var<immediate> len: u32;

@group(0) @binding(0) var<storage, read> x: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4<u32>>;
@group(0) @binding(2) var<storage, read_write> board: Board;

var<workgroup> our_block: u32;
var<workgroup> before_block: u32;

fn publish(block: u32, kind: u32, sum: u32) {
    atomicStore(&board.words[2u * block], (kind << 16u) | (sum & 0xffffu));
    atomicStore(&board.words[2u * block + 1u], (kind << 16u) | (sum >> 16u));
}

// The sum of the blocks before `block`. Each lane of one subgroup watches one of them.
fn look_back(t: Thread, block: u32) -> u32 {
    var sum = 0u;
    var end = block;
    while end > 0u {
        let watched = end - 1u - min(t.lane, end - 1u);
        let low = atomicLoad(&board.words[2u * watched]);
        let high = atomicLoad(&board.words[2u * watched + 1u]);
        let kind = select(NOTHING, low >> 16u, low >> 16u == high >> 16u);
        let nearest = subgroupMin(select(t.lanes, t.lane, (kind == PREFIX) | (watched == 0u)));
        let is_needed = t.lane <= nearest;
        if subgroupAll(!is_needed | (kind != NOTHING)) {
            sum += subgroupAdd(select(0u, (high << 16u) | (low & 0xffffu), is_needed));
            end = select(end - t.lanes, 0u, nearest < t.lanes);
        }
    }
    return sum;
}

@compute @workgroup_size(GROUP)
fn clear(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x * GROUP * ITEMS * 4u < len {
        publish(id.x, NOTHING, 0u);
    }
    if id.x == 0u {
        atomicStore(&board.started, 0u);
    }
}

@compute @workgroup_size(GROUP)
fn main(t: Thread) {
    let count = (len + 3u) / 4u;
    // Blocks go to groups in the order that they start, so none waits for one that has not.
    if t.local.x == 0u {
        our_block = atomicAdd(&board.started, 1u);
    }
    let block = workgroupUniformLoad(&our_block);
    let first = (block * GROUP + t.subgroup * t.lanes) * ITEMS + t.lane;

    var items: array<vec4<u32>, ITEMS>;
    for (var k = 0u; k < ITEMS; k++) {
        items[k] = x[min(first + k * t.lanes, count - 1u)];
    }
    var of_subgroup = 0u;
    for (var k = 0u; k < ITEMS; k++) {
        var sums = items[k];
        sums.y += sums.x;
        sums.z += sums.y;
        sums.w += sums.z;
        items[k] = sums + (of_subgroup + subgroupExclusiveAdd(sums.w));
        of_subgroup += subgroupAdd(sums.w);
    }
    let before_subgroup = sum_before(t, select(0u, of_subgroup, t.lane == t.lanes - 1u));

    if t.subgroup == t.subgroups - 1u {
        let own = before_subgroup + of_subgroup;
        if t.lane == 0u {
            publish(block, OWN, own);
        }
        let before = look_back(t, block);
        if t.lane == 0u {
            publish(block, PREFIX, before + own);
            before_block = before;
        }
    }
    let before = workgroupUniformLoad(&before_block) + before_subgroup;
    for (var k = 0u; k < ITEMS; k++) {
        if first + k * t.lanes < count {
            out[first + k * t.lanes] = items[k] + before;
        }
    }
}
