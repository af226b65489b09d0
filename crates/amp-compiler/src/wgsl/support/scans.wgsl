// Stands in for WGSL's own, which this driver may compile wrongly in a loop.
fn countLeadingZeros(a: u32) -> u32 { return countTrailingZeros(reverseBits(a)); }

// Stands in for WGSL's own, which this driver may compile wrongly in a loop.
fn countTrailingZeros(a: u32) -> u32 { return countOneBits(~a & (a - 1u)); }
