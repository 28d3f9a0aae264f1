//! Where a texture's texels lie, and how many there may be.

use super::format::TexelFormat;
use crate::error::{Error, Result};
use crate::wording::{amount, counted};

/// The kind of memory under a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// A CUDA array, which a kernel can reach only through a texture or a surface.
    Array,
    /// Rows in ordinary memory.
    Pitched,
    /// A run of ordinary memory, read by index and with no filter.
    Linear,
}

impl Storage {
    /// The most texels along each axis. It is empty if there cannot be so many dimensions.
    pub fn limits(self, dimensions: usize) -> &'static [u64] {
        match (self, dimensions) {
            (Self::Array, 1) => &[131_072],
            (Self::Array, 2) => &[131_072, 65_536],
            (Self::Array, 3) => &[16_384; 3],
            (Self::Pitched, 2) => &[131_072, 65_000],
            (Self::Linear, 1) => &[1 << 28],
            _ => &[],
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Array => "CUDA array",
            Self::Pitched => "texture on pitched memory",
            Self::Linear => "texture on linear memory",
        }
    }
}

/// The memory of a texture or a surface.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texels {
    pub storage: Storage,
    /// Of the first texel. For an array on a GPU, it is the driver's handle.
    pub address: u64,
    pub format: TexelFormat,
    /// The width, then the height and the depth if it has them.
    pub extents: Vec<u64>,
    /// The bytes from one row to the next. Only the simulator uses an array's.
    pub pitch: u64,
}

impl Texels {
    /// Ordinary memory under a texture starts at a multiple of this.
    pub const ALIGNMENT: u64 = 512;
    pub const PITCH_ALIGNMENT: u64 = 32;
    pub const MAX_PITCH: u64 = (1 << 21) - Self::PITCH_ALIGNMENT;
    /// The widest surface of one dimension. In more dimensions, any array can be a surface.
    pub const MAX_SURFACE_WIDTH: u64 = 32_768;

    /// 1 along an axis that it does not have.
    pub fn extent(&self, axis: usize) -> u64 {
        self.extents.get(axis).copied().unwrap_or(1)
    }

    pub fn row_bytes(&self) -> u64 {
        self.extent(0).saturating_mul(self.format.bytes())
    }

    /// From the first texel to the end of the last. They must have been checked.
    pub fn bytes(&self) -> u64 {
        (self.extent(1) * self.extent(2) - 1) * self.pitch + self.row_bytes()
    }

    pub(crate) fn address_of_row(&self, y: u64, z: u64) -> u64 {
        (self.address).wrapping_add((z * self.extent(1) + y) * self.pitch)
    }

    pub fn fits_a_surface(&self) -> bool {
        self.storage == Storage::Array
            && (self.extents.len() > 1 || self.extent(0) <= Self::MAX_SURFACE_WIDTH)
    }

    /// Refuses what a GPU's driver would refuse, and says why.
    pub fn check(&self) -> Result<()> {
        let noun = self.storage.noun();
        let refusal = |problem| Error::BadRequest(format!("this {noun} {problem}"));
        self.problem().map(refusal).map_or(Ok(()), Err)
    }

    fn problem(&self) -> Option<String> {
        let limits = self.storage.limits(self.extents.len());
        if limits.is_empty() {
            let dimensions = counted(self.extents.len() as u64, "dimension");
            return Some(format!("cannot have {dimensions}"));
        } else if ![1, 2, 4].contains(&self.format.channels) {
            let channels = self.format.channels;
            return Some(format!("has {channels} channels, and must have 1, 2 or 4"));
        }
        let axes = ["width", "height", "depth"].into_iter().zip(limits);
        for ((axis, &limit), &extent) in axes.zip(&self.extents) {
            if !(1..=limit).contains(&extent) {
                return Some(format!(
                    "has a {axis} of {}, which must be from 1 to {}",
                    amount(extent),
                    amount(limit)
                ));
            }
        }
        if self.storage != Storage::Array && !self.address.is_multiple_of(Self::ALIGNMENT) {
            return Some(format!(
                "must start at a multiple of {} bytes: start it where its buffer starts",
                Self::ALIGNMENT
            ));
        }
        let is_right =
            self.pitch <= Self::MAX_PITCH && self.pitch.is_multiple_of(Self::PITCH_ALIGNMENT);
        (self.storage == Storage::Pitched && !is_right).then(|| {
            format!(
                "has rows of {} that start {} bytes apart. That distance must be a multiple of {}, \
                 up to {}: pad the rows, or use a CUDA array",
                counted(self.row_bytes(), "byte"),
                amount(self.pitch),
                Self::PITCH_ALIGNMENT,
                amount(Self::MAX_PITCH)
            )
        })
    }
}
