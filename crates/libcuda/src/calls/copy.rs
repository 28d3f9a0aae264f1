//! Copies and fills, in one, two and three dimensions.

use bytemuck::Pod;

use crate::call::{Access, Call};
use crate::client::CHUNK;
use crate::failure::{Failure, Result, require};
use crate::races::Site;
use crate::state::{HOST_ADDRESSES, Handle};

/// An address, and where the program says that it is.
#[derive(Clone, Copy)]
pub enum Pointer {
    Host(u64),
    Device(u64),
    Any(u64),
    /// A corner in a CUDA array, whose x counts bytes.
    Array(Handle, [u64; 3]),
}

/// The bytes from one row to the next, and from one slice to the next.
type Pitches = [u64; 2];
/// The bytes in a row, the rows and the slices.
type Extents = [u64; 3];

/// One side of a copy, once it has been checked.
struct Side {
    address: u64,
    pitches: Pitches,
    is_on_host: bool,
    /// Missing for pageable memory, which the driver does not know.
    access: Option<Access>,
}

impl Side {
    fn at(&self, [x, y, z]: [u64; 3]) -> u64 {
        self.address + x + y * self.pitches[0] + z * self.pitches[1]
    }
}

/// The corner and the length of each piece that fits a message.
fn pieces([width, height, depth]: Extents) -> impl Iterator<Item = ([u64; 3], u64)> {
    let rows = (0..depth).flat_map(move |z| (0..height).map(move |y| (y, z)));
    rows.flat_map(move |(y, z)| {
        let starts = (0..width).step_by(CHUNK as usize);
        starts.map(move |x| ([x, y, z], CHUNK.min(width - x)))
    })
}

impl Call<'_> {
    pub fn copy(
        &mut self,
        to: Pointer,
        from: Pointer,
        bytes: u64,
        stream: Option<Handle>,
    ) -> Result {
        self.copy_box((to, [0; 2]), (from, [0; 2]), [bytes, 1, 1], stream)
    }

    pub fn copy_2d(&mut self, description: u64, stream: Option<Handle>) -> Result {
        let words: Vec<u64> = self.client.array(description, 16)?;
        let side = |at: usize| {
            let [x, y, kind, host, device, array, pitch] = std::array::from_fn(|i| words[at + i]);
            corner([kind, host, device, array], [x, y, 0], [pitch, 0])
        };
        self.copy_box(side(7)?, side(0)?, [words[14], words[15], 1], stream)
    }

    pub fn copy_3d(&mut self, description: u64, stream: Option<Handle>) -> Result {
        let words: Vec<u64> = self.client.array(description, 25)?;
        let side = |at: usize| {
            let [x, y, z, _, kind, host, device, array, _, pitch, rows] =
                std::array::from_fn(|i| words[at + i]);
            corner(
                [kind, host, device, array],
                [x, y, z],
                [pitch, pitch.saturating_mul(rows)],
            )
        };
        self.copy_box(
            side(11)?,
            side(0)?,
            [words[22], words[23], words[24]],
            stream,
        )
    }

    fn copy_box(
        &mut self,
        to: (Pointer, Pitches),
        from: (Pointer, Pitches),
        extents: Extents,
        queued: Option<Handle>,
    ) -> Result {
        let stream = self.stream(queued.unwrap_or(0))?;
        if extents.contains(&0) {
            return Ok(());
        }
        let (to, from) = (
            self.side(to, extents, true)?,
            self.side(from, extents, false)?,
        );
        for (corner, length) in pieces(extents) {
            let (target, source) = (to.at(corner), from.at(corner));
            let bytes = if from.is_on_host {
                self.client.read(source, length)?
            } else if to.is_on_host {
                let mut bytes = vec![0; length as usize];
                self.driver.machine.read(source, &mut bytes)?;
                bytes
            } else {
                self.driver.machine.copy(target, source, length)?;
                continue;
            };
            self.store(&to, target, &bytes)?;
        }
        // Even an asynchronous copy into pageable memory has ended when it returns.
        let waits = to.access.is_none() || queued.is_none() && (to.is_on_host || from.is_on_host);
        self.finish(stream, [from, to], queued.is_none(), waits);
        Ok(())
    }

    pub fn fill<T: Pod>(
        &mut self,
        to: u64,
        pitch: u64,
        value: T,
        [width, height]: [u64; 2],
        queued: Option<Handle>,
    ) -> Result {
        let (stream, size) = (self.stream(queued.unwrap_or(0))?, size_of::<T>() as u64);
        let extents = [width.saturating_mul(size), height, 1];
        if extents.contains(&0) {
            return Ok(());
        }
        let is_aligned = to.is_multiple_of(size) && (height == 1 || pitch.is_multiple_of(size));
        require(
            is_aligned,
            "the pointer or the pitch is not a multiple of the value's size",
        )?;
        let to = self.side((Pointer::Device(to), [pitch, 0]), extents, true)?;
        let pattern = bytemuck::bytes_of(&value).repeat((extents[0].min(CHUNK) / size) as usize);
        for (corner, length) in pieces(extents) {
            self.store(&to, to.at(corner), &pattern[..length as usize])?;
        }
        let waits = queued.is_none() && to.is_on_host;
        self.finish(stream, [to], queued.is_none(), waits);
        Ok(())
    }

    fn store(&mut self, side: &Side, address: u64, bytes: &[u8]) -> Result {
        match side.is_on_host {
            true => self.client.write(address, bytes),
            false => Ok(self.driver.machine.write(address, bytes)?),
        }
    }

    fn finish<const N: usize>(
        &mut self,
        stream: Handle,
        sides: [Side; N],
        is_brief: bool,
        waits: bool,
    ) {
        let mut accesses = Vec::from_iter(sides.into_iter().filter_map(|side| side.access));
        accesses
            .iter_mut()
            .for_each(|access| access.site.is_brief = is_brief);
        self.enqueue(stream, &self.name(), &accesses);
        if waits {
            self.wait_for(stream);
        }
    }

    /// The address of a corner in an array, and the array's own pitches.
    fn within_array(
        &mut self,
        array: Handle,
        corner: [u64; 3],
        extents: Extents,
    ) -> Result<(u64, Pitches)> {
        let texels = &self.driver.arrays.get(array)?.texels;
        let whole = [texels.row_bytes(), texels.extent(1), texels.extent(2)];
        let fits = |axis: usize| corner[axis].saturating_add(extents[axis]) <= whole[axis];
        require(
            (0..3).all(fits),
            "the copy reaches past the edge of its array",
        )?;
        let pitches = [texels.pitch, texels.pitch * whole[1]];
        let offset = corner[0] + corner[1] * pitches[0] + corner[2] * pitches[1];
        Ok((texels.address + offset, pitches))
    }

    /// Whether a copy skips only the padding after an array's rows, which nothing else can use.
    fn has_no_gaps(&self, pointer: Pointer, [width, height, depth]: Extents) -> bool {
        let Pointer::Array(array, _) = pointer else {
            return false;
        };
        let texels = &self.driver.arrays[array].texels;
        width == texels.row_bytes() && (depth == 1 || height == texels.extent(1))
    }

    fn side(
        &mut self,
        (pointer, pitches): (Pointer, Pitches),
        extents: Extents,
        writes: bool,
    ) -> Result<Side> {
        let role = if writes { "destination" } else { "source" };
        let refuse = |problem: &str| Err(Failure::invalid(format!("the {role} {problem}")));
        let (address, pitches) = match pointer {
            Pointer::Array(array, corner) => self.within_array(array, corner, extents)?,
            Pointer::Host(address) | Pointer::Device(address) | Pointer::Any(address) => {
                (address, pitches)
            }
        };
        let mut span = extents[0];
        for (count, pitch) in [extents[1], extents[2]].into_iter().zip(pitches) {
            if count > 1 && pitch < span {
                return refuse("has a pitch that is too small for its rows");
            }
            span = span.saturating_add(pitch.saturating_mul(count - 1));
        }
        let Some((allocation, offset)) = self.driver.find(address) else {
            if matches!(pointer, Pointer::Device(_))
                || address >= HOST_ADDRESSES && matches!(pointer, Pointer::Any(_))
            {
                return refuse("is not in device memory; was it freed?");
            } else if address.checked_add(span).is_none() {
                return refuse("is too long");
            }
            return Ok(Side {
                address,
                pitches,
                is_on_host: true,
                access: None,
            });
        };
        let is_on_host = allocation.kind.is_on_host();
        if matches!(pointer, Pointer::Host(_)) && !is_on_host {
            return refuse("is device memory, and must be the host's");
        } else if span > allocation.bytes - offset {
            return refuse(&format!(
                "has {} bytes, and {span} from offset {offset} do not fit",
                allocation.bytes
            ));
        }
        let is_vague =
            span != extents.iter().product::<u64>() && !self.has_no_gaps(pointer, extents);
        Ok(Side {
            address: allocation.start + offset,
            pitches,
            is_on_host,
            access: Some(Access {
                start: allocation.start,
                bytes: offset..offset + span,
                writes,
                name: None,
                site: Site {
                    is_vague,
                    ..Site::default()
                },
            }),
        })
    }
}

/// Where one side of a `CUDA_MEMCPY2D` or a `CUDA_MEMCPY3D` starts.
fn corner(
    [kind, host, device, array]: [u64; 4],
    [x, y, z]: [u64; 3],
    pitches: Pitches,
) -> Result<(Pointer, Pitches)> {
    let parts = [
        x,
        y.saturating_mul(pitches[0]),
        z.saturating_mul(pitches[1]),
    ];
    let moved = |address| parts.into_iter().fold(address, u64::saturating_add);
    let pointer = match kind as u32 {
        1 => Pointer::Host(moved(host)),
        2 => Pointer::Device(moved(device)),
        3 => Pointer::Array(array, [x, y, z]),
        4 => Pointer::Any(moved(device)),
        _ => return Err(Failure::invalid("there is no such type of memory")),
    };
    Ok((pointer, pitches))
}
