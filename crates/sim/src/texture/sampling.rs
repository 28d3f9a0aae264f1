//! Which texels a sample blends, and with what weights.

use super::texels::{Storage, Texels};
use crate::error::{Error, Result};

/// The steps between two texels that a linear filter tells apart: its weights have 8 bits.
const STEPS: i64 = 256;
/// From here on, every `f32` is even and outside every texture. So they all give the same sample.
const FAR: f64 = (1 << 26) as f64;

/// The order is that of the driver's `CUfilter_mode`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    /// The texel that the point lies in.
    #[default]
    Point,
    /// A blend of the 2, 4 or 8 texels whose centres are nearest.
    Linear,
}

/// What lies past a texture's edge. The order is that of the driver's `CUaddress_mode`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AddressMode {
    /// The texture, over and over. It needs normalised coordinates.
    Wrap,
    /// The texel at the edge.
    #[default]
    Clamp,
    /// The texture and its mirror image, in turn. It needs normalised coordinates.
    Mirror,
    /// The border's colour.
    Border,
}

impl AddressMode {
    pub fn repeats(self) -> bool {
        matches!(self, Self::Wrap | Self::Mirror)
    }

    /// The texel that stands at `index`; none for the border.
    fn texel(self, index: i64, extent: u64) -> Option<u64> {
        let extent = extent as i64;
        let inside = match self {
            Self::Wrap => index.rem_euclid(extent),
            Self::Clamp => index.clamp(0, extent - 1),
            Self::Mirror => {
                let within = index.rem_euclid(2 * extent);
                within.min(2 * extent - 1 - within)
            }
            Self::Border => (0..extent).contains(&index).then_some(index)?,
        };
        Some(inside as u64)
    }
}

/// How a texture is read. By default it clamps, and its coordinates count texels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sampling {
    pub filter: Filter,
    /// For x, y and z.
    pub address_modes: [AddressMode; 3],
    /// Whether coordinates run from 0 to 1 across the texture.
    pub is_normalized: bool,
    /// Whether integers of 8 and 16 bits are read as they are, and not as floats up to 1.
    pub reads_integers: bool,
    /// The channels past the edge, for [`AddressMode::Border`]. Where a sample is an integer, a
    /// [`Machine`](crate::Machine) takes their bits, and the runtime takes their values.
    pub border: [f32; 4],
}

/// One texel's part in a sample.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tap {
    /// None for the border.
    pub address: Option<u64>,
    /// In 256ths.
    pub weight: u32,
    /// Whether it lies in the second of two slices.
    pub is_behind: bool,
}

impl Sampling {
    /// Takes the texel that a point lies in.
    pub fn point() -> Self {
        Self::default()
    }

    /// Blends the texels around a point.
    pub fn linear() -> Self {
        Self {
            filter: Filter::Linear,
            ..Self::default()
        }
    }

    /// Sets the address mode of every axis.
    pub fn with_edges(self, mode: AddressMode) -> Self {
        Self {
            address_modes: [mode; 3],
            ..self
        }
    }

    /// Makes coordinates run from 0 to 1.
    pub fn normalized(self) -> Self {
        Self {
            is_normalized: true,
            ..self
        }
    }

    /// CUDA does not define what a linear filter makes of integers.
    pub(crate) fn blends_integers(&self, texels: &Texels) -> bool {
        self.filter == Filter::Linear && !texels.format.channel.gives_floats(self.reads_integers)
    }

    /// Refuses a texture that cannot work as it is described, and says why. A driver is less strict.
    pub fn check(&self, texels: &Texels) -> Result<()> {
        texels.check()?;
        let modes = &self.address_modes[..texels.extents.len()];
        let problem = if texels.storage == Storage::Linear {
            return Ok(());
        } else if texels.storage == Storage::Pitched && texels.row_bytes() > texels.pitch {
            "a texture is wider than the rows under it: make it narrower"
        } else if !self.is_normalized && modes.iter().any(|mode| mode.repeats()) {
            "a texture can wrap or mirror only with normalised coordinates: normalise them, or clamp"
        } else if self.blends_integers(texels) {
            "a linear filter cannot give integers: use a point filter, or texels that are read as floats"
        } else {
            return Ok(());
        };
        Err(Error::BadRequest(problem.into()))
    }

    /// The texels of the sample at a point. An axis has only one if the point is at a texel's centre.
    pub(crate) fn taps(&self, texels: &Texels, point: [f32; 3]) -> impl Iterator<Item = Tap> {
        // A line is sampled as an image of one row, so a border above it shows.
        let axes = [0, 1, 2].map(|axis| match axis < texels.extents.len().max(2) {
            true => self.neighbours(texels, axis, point[axis]),
            false => ([Some(0), None], 0),
        });
        let parts = axes.map(|(_, part)| part);
        let corners = (0..8).map(|corner: usize| [0, 1, 2].map(|axis| corner >> axis & 1));
        corners
            .filter(move |sides| (0..3).all(|axis| sides[axis] == 0 || parts[axis] > 0))
            .map(move |sides| Tap {
                address: address_of(texels, [0, 1, 2].map(|axis| axes[axis].0[sides[axis]])),
                weight: weight(parts, sides.map(|side| side == 1)) as u32,
                is_behind: sides[2] == 1,
            })
    }

    /// The two texels around a coordinate, and the second one's share in 256ths.
    fn neighbours(&self, texels: &Texels, axis: usize, coordinate: f32) -> ([Option<u64>; 2], i64) {
        let (mode, extent) = (self.address_modes[axis], texels.extent(axis));
        let mut place = f64::from(coordinate).clamp(-FAR, FAR);
        if self.is_normalized {
            let steps = f64::from(1 << normalized_bits(texels, axis));
            place = (place * steps).floor() / steps * extent as f64;
        }
        let mut steps = match self.filter {
            Filter::Point => place.floor() as i64 * STEPS,
            // A texel's value holds at its centre, half a texel from its start.
            Filter::Linear => (place * STEPS as f64 + 0.5).floor() as i64 - STEPS / 2,
        };
        if mode == AddressMode::Clamp {
            steps = steps.clamp(0, (extent as i64 - 1) * STEPS);
        }
        let first = steps.div_euclid(STEPS);
        let around = [first, first + 1].map(|index| mode.texel(index, extent));
        (around, steps.rem_euclid(STEPS))
    }
}

/// The bits after the point that a normalised coordinate keeps. A longer texture needs more.
fn normalized_bits(texels: &Texels, axis: usize) -> u32 {
    let longest = match axis {
        2 => texels.extent(2),
        _ => texels.extent(0).max(texels.extent(1)),
    };
    match longest {
        ..=8192 if texels.extent(2) <= 2300 => 21,
        ..=65_536 => 22,
        _ => 23,
    }
}

/// The weight of one corner. The whole is shared out along z, then x, then y, and rounded each time.
fn weight([x, y, z]: [i64; 3], [is_right, is_lower, is_behind]: [bool; 3]) -> i64 {
    let share = |whole: i64, part: i64, takes_it: bool| {
        let rounded = (whole * part + STEPS / 2) / STEPS;
        if takes_it { rounded } else { whole - rounded }
    };
    let column = share(share(STEPS, z, is_behind), x, is_right);
    match is_right {
        true => share(column, y, is_lower),
        false => share(column, STEPS - y, !is_lower),
    }
}

impl Tap {
    /// The texel with these indices. Past an edge there is none, whatever the address mode.
    pub fn at(texels: &Texels, indices: [i32; 3]) -> Self {
        let inside =
            |axis: usize| AddressMode::Border.texel(indices[axis].into(), texels.extent(axis));
        Self {
            address: address_of(texels, [0, 1, 2].map(inside)),
            weight: STEPS as u32,
            is_behind: false,
        }
    }
}

fn address_of(texels: &Texels, [x, y, z]: [Option<u64>; 3]) -> Option<u64> {
    Some((texels.address_of_row(y?, z?)).wrapping_add(x? * texels.format.bytes()))
}
