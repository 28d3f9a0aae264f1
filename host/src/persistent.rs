//! The grid of a kernel whose blocks each take tile after tile.

/// How long the busiest block works, in halves of a tile's time. The `halves` first fill the gaps that
/// the last round of `whole` tiles leaves.
pub fn duration(blocks: u64, whole: u64, halves: u64) -> u64 {
    (2 * whole.div_ceil(blocks)).max((2 * whole + halves).div_ceil(blocks))
}

/// The fewest blocks that end as soon as `most` would. More would only compete for power and memory.
pub fn fewest_blocks(most: u32, whole: u64, halves: u64) -> u32 {
    let counts = 1..=most.max(1);
    let fewest = counts.min_by_key(|&blocks| duration(blocks.into(), whole, halves));
    fewest.unwrap_or(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_that_would_not_shorten_the_launch_are_left_out() {
        assert_eq!(fewest_blocks(132, 512, 0), 128);
        assert_eq!(fewest_blocks(132, 529, 0), 106);
        assert_eq!(fewest_blocks(132, 7, 0), 7);
        assert_eq!(fewest_blocks(132, 0, 0), 1);
        assert_eq!(fewest_blocks(66, 256, 16), 66);
    }
}
