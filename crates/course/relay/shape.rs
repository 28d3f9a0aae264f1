//! The grid and the block of a launch.

/// One, two or three extents, x first. The rest are 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dims(pub [u32; 3]);

macro_rules! dims_from {
    ($($integer:ty),*) => {$(
        impl From<[$integer; 3]> for Dims {
            fn from(extents: [$integer; 3]) -> Self {
                Self(extents.map(|extent| (extent as i128).clamp(0, u32::MAX.into()) as u32))
            }
        }
        impl From<$integer> for Dims {
            fn from(x: $integer) -> Self {
                [x, 1, 1].into()
            }
        }
        impl From<($integer, $integer)> for Dims {
            fn from((x, y): ($integer, $integer)) -> Self {
                [x, y, 1].into()
            }
        }
        impl From<($integer, $integer, $integer)> for Dims {
            fn from((x, y, z): ($integer, $integer, $integer)) -> Self {
                [x, y, z].into()
            }
        }
    )*};
}

dims_from!(i32, u32, usize);

impl Dims {
    pub fn count(self) -> u64 {
        let times = |product: u64, &extent: &u32| product.saturating_mul(extent.into());
        self.0.iter().fold(1, times)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
}

impl Shape {
    pub const MAX_THREADS: u32 = 1024;
    pub const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
    pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];

    pub fn new(grid: impl Into<Dims>, block: impl Into<Dims>) -> Self {
        Self {
            grid: grid.into().0,
            block: block.into().0,
            shared_bytes: 0,
        }
    }

    pub fn covering(threads: impl Into<Dims>, block: impl Into<Dims>) -> Self {
        let (threads, block) = (threads.into().0, block.into().0);
        let blocks = |axis: usize| threads[axis].saturating_sub(1) / block[axis].max(1) + 1;
        Self::new([0, 1, 2].map(blocks), block)
    }

    #[must_use]
    pub fn with_shared_bytes(self, shared_bytes: u32) -> Self {
        Self {
            shared_bytes,
            ..self
        }
    }

    pub fn threads(&self) -> u64 {
        Dims(self.grid)
            .count()
            .saturating_mul(Dims(self.block).count())
    }
}
