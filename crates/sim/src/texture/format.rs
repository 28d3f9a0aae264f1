//! What a texel holds, and the numbers that a kernel gets from it.

use half::f16;

/// The type of one number in a texel. Each has the value of the driver's `CUarray_format`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    U8 = 1,
    U16 = 2,
    U32 = 3,
    S8 = 8,
    S16 = 9,
    S32 = 10,
    F16 = 16,
    F32 = 32,
}

impl Channel {
    pub const ALL: [Self; 8] = {
        use Channel::*;
        [U8, U16, U32, S8, S16, S32, F16, F32]
    };

    /// The one with this `CUarray_format`.
    pub fn of_format(format: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|own| *own as u32 == format)
    }

    pub fn bytes(self) -> u64 {
        match self {
            Self::U8 | Self::S8 => 1,
            Self::U16 | Self::S16 | Self::F16 => 2,
            Self::U32 | Self::S32 | Self::F32 => 4,
        }
    }

    /// Whether a texture gives it as an `f32`. Integers of 32 bits are never converted.
    pub fn gives_floats(self, reads_integers: bool) -> bool {
        match self {
            Self::F16 | Self::F32 => true,
            Self::U32 | Self::S32 => false,
            _ => !reads_integers,
        }
    }

    fn is_signed(self) -> bool {
        matches!(self, Self::S8 | Self::S16 | Self::S32)
    }

    /// The least and the greatest integer that it holds.
    pub fn range(self) -> (i64, i64) {
        let count = 1 << (8 * self.bytes());
        let least = if self.is_signed() { -count / 2 } else { 0 };
        (least, least + count - 1)
    }

    /// The integer in the low bytes of `bits`.
    pub(super) fn integer(self, bits: u32) -> i64 {
        let (least, greatest) = self.range();
        least + ((i64::from(bits) - least) & (greatest - least))
    }

    /// From 0 to 1, or from -1 to 1 if it is signed.
    pub(super) fn as_fraction(self, integer: i64) -> f32 {
        f32::max(integer as f32 / self.range().1 as f32, -1.0)
    }

    /// The register that a point filter gives for a channel with these bits.
    pub(crate) fn read(self, bits: u32, reads_integers: bool) -> u32 {
        match self {
            Self::F32 => bits,
            Self::F16 => f16::from_bits(bits as u16).to_f32().to_bits(),
            _ if self.gives_floats(reads_integers) => {
                self.as_fraction(self.integer(bits)).to_bits()
            }
            _ => self.integer(bits) as u32,
        }
    }

    /// The bits of the channel that stands for a border's colour, which is given as a register.
    pub(crate) fn of_border(self, colour: f32, reads_integers: bool) -> u32 {
        if self == Self::F32 || !self.gives_floats(reads_integers) {
            return colour.to_bits();
        } else if self == Self::F16 {
            // It is rounded toward zero.
            let nearest = f16::from_f32(colour);
            return u32::from(nearest.to_bits()) - u32::from(nearest.to_f32().abs() > colour.abs());
        }
        // It is cut to four more bits than the channel has, and then rounded with ties toward zero.
        let (least, greatest) = self.range();
        let steps = 16 * (greatest + 1);
        let cut = (colour.clamp(least.max(-1) as f32, 1.0) * steps as f32) as i64;
        (cut.signum() * ((cut.abs() * greatest + steps / 2 - 1) / steps)) as u32
    }
}

/// One element of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TexelFormat {
    pub channel: Channel,
    /// 1, 2 or 4.
    pub channels: u32,
}

impl TexelFormat {
    pub fn bytes(self) -> u64 {
        self.channel.bytes() * u64::from(self.channels)
    }
}
