//! `tex`, and the parts of the surface instructions that are not a plain load or store.

use warplab_report::{Operation, Space};

use crate::execute::diagnose::texture::{Mistake, report};
use crate::execute::state::Turn;
use crate::program::{AccessForm, Op, SurfaceEdge, TextureOperation};
use crate::registers::{Class, Lanes, Mask, WARP, each_lane, mask_of};
use crate::texture::{Channel, Filter, Sampling, Storage, Tap, Term, Texels, blend};
use crate::undefined::{Slot, Undefined};

pub fn run(turn: &mut Turn, op: &Op, operation: TextureOperation, mut mask: Mask) {
    let context = turn.worker.context;
    let sources = context.program.operands.of(turn.split.pc).sources;
    let (handles, dimensions) = (turn.warp.registers.read(sources[0]), sources.len() - 1);
    while let Some(first) = each_lane(mask & turn.split.lanes).next() {
        let handle = handles[first];
        let lanes = mask & turn.split.lanes & mask_of(|lane| handles[lane] == handle);
        mask &= !lanes;
        let object = context.textures.get(handle);
        let fits = object.ok_or(Mistake::NoObject).and_then(|object| {
            check(operation, dimensions, &object.texels, object.sampling).and(Ok(object))
        });
        let object = match fits {
            Ok(object) => object,
            Err(mistake) => {
                each_lane(lanes).for_each(|lane| report(turn, lane, handle, mistake));
                continue;
            }
        };
        let texels = &object.texels;
        match operation {
            TextureOperation::Sample { by_index, .. } => {
                let mut sampling = object.sampling.unwrap_or_default();
                if by_index {
                    (sampling.filter, sampling.border) = (Filter::Point, [0.0; 4]);
                }
                let taps = taps(turn, texels, &sampling, by_index, lanes);
                sample(turn, op, texels, &sampling, &taps);
            }
            TextureOperation::Locate {
                bytes,
                writes,
                edge,
            } => {
                for lane in each_lane(lanes) {
                    match locate(texels, coordinates(turn, lane), bytes, writes, edge) {
                        Ok(address) => {
                            let file = &mut turn.warp.registers;
                            file.wide[op.slots[0] as usize].0[lane] = address.unwrap_or(0);
                            let is_inside = Mask::from(address.is_some()) << lane;
                            file.set_predicate(op.slots[1], is_inside, 1 << lane);
                        }
                        Err(mistake) => report(turn, lane, handle, mistake),
                    }
                }
            }
            TextureOperation::Extent { axis, .. } => {
                let result = &mut turn.warp.registers.narrow[op.slots[0] as usize].0;
                each_lane(lanes).for_each(|lane| result[lane] = texels.extent(axis.into()) as u32);
            }
        }
    }
}

/// Fails where CUDA does not define what the instruction does with this object.
fn check(
    operation: TextureOperation,
    dimensions: usize,
    texels: &Texels,
    sampling: Option<Sampling>,
) -> Result<(), Mistake> {
    let wants_surface = match operation {
        TextureOperation::Sample { .. } => false,
        TextureOperation::Locate { .. } => true,
        TextureOperation::Extent { of_surface, .. } => of_surface,
    };
    if wants_surface != sampling.is_none() {
        return Err(Mistake::OtherKind);
    } else if matches!(operation, TextureOperation::Extent { .. }) {
        return Ok(());
    }
    // Programs often make an array with one row, and read it in one dimension.
    let is_a_row = dimensions == 1 && matches!(texels.extents[..], [_, 1]);
    if dimensions != texels.extents.len() && !is_a_row {
        return Err(Mistake::Dimensions(dimensions));
    }
    let (
        TextureOperation::Sample {
            by_index,
            wants_floats,
        },
        Some(sampling),
    ) = (operation, sampling)
    else {
        return Ok(());
    };
    let channel = texels.format.channel;
    // Programs move an `f32` as an integer, whose bits are the same.
    let is_moved = channel == Channel::F32;
    if texels.storage == Storage::Linear && !by_index {
        Err(Mistake::NeedsIndex)
    } else if !is_moved && channel.gives_floats(sampling.reads_integers) != wants_floats {
        Err(Mistake::Type { wants_floats })
    } else if !by_index && sampling.blends_integers(texels) {
        Err(Mistake::BlendsIntegers)
    } else {
        Ok(())
    }
}

/// The bits of a lane's x, y and z. Those that the instruction lacks are 0.
fn coordinates(turn: &Turn, lane: usize) -> [i32; 3] {
    let [_, x, y, z] = turn.sources(lane);
    [x, y, z].map(|bits| bits as i32)
}

/// The first tap of each lane, then the second of those that have one, and so on.
type Taps = Vec<(Mask, [Tap; WARP])>;

fn taps(turn: &Turn, texels: &Texels, sampling: &Sampling, by_index: bool, lanes: Mask) -> Taps {
    let mut taps = Taps::new();
    for lane in each_lane(lanes) {
        let mut add = |(index, tap): (usize, Tap)| {
            if taps.len() == index {
                taps.push(Default::default());
            }
            taps[index].0 |= 1 << lane;
            taps[index].1[lane] = tap;
        };
        let bits = coordinates(turn, lane);
        if by_index {
            add((0, Tap::at(texels, bits)));
        } else {
            let point = bits.map(|bits| f32::from_bits(bits as u32));
            sampling.taps(texels, point).enumerate().for_each(add);
        }
    }
    taps
}

/// One channel of one lane's texel as it is stored, and its undefined part.
type Read = (u32, Undefined);

fn sample(turn: &mut Turn, op: &Op, texels: &Texels, sampling: &Sampling, taps: &Taps) {
    let read = |(lanes, taps): &(Mask, [Tap; WARP])| read(turn, texels, sampling, taps, *lanes);
    let (reads, channel) = (Vec::from_iter(taps.iter().map(read)), texels.format.channel);
    let mut terms = Vec::new();
    for lane in each_lane(taps[0].0 & turn.split.lanes) {
        for (index, &slot) in op.slots[..4].iter().enumerate() {
            let mut undefined = Undefined::default();
            terms.clear();
            let own = (taps.iter().zip(&reads)).filter(|((lanes, _), _)| lanes >> lane & 1 == 1);
            for ((_, taps), read) in own {
                let (bits, part) = read[lane][index];
                terms.push(Term {
                    bits,
                    weight: taps[lane].weight,
                    is_behind: taps[lane].is_behind,
                });
                if part.bits != 0 {
                    undefined = part.with(u32::MAX.into());
                }
            }
            turn.warp.registers.narrow[slot as usize].0[lane] = match sampling.filter {
                Filter::Point => channel.read(terms[0].bits, sampling.reads_integers),
                Filter::Linear => blend(channel, &terms),
            };
            (turn.warp.undefined).set(Slot::new(Class::Narrow, slot), lane, undefined);
        }
    }
}

/// Reads one texel for each of the lanes. The channels that it lacks are 0.
fn read(
    turn: &mut Turn,
    texels: &Texels,
    sampling: &Sampling,
    taps: &[Tap; WARP],
    lanes: Mask,
) -> [[Read; 4]; WARP] {
    let (format, mut border) = (texels.format, [Read::default(); 4]);
    for (own, colour) in (border.iter_mut().zip(sampling.border)).take(format.channels as usize) {
        own.0 = format.channel.of_border(colour, sampling.reads_integers);
    }
    let mut values = [border; WARP];
    let form = AccessForm::plain(Some(Space::Global), format.bytes() as u8);
    let addresses = Lanes(taps.map(|tap| tap.address.unwrap_or(0)));
    let mut pending = lanes & mask_of(|lane| taps[lane].address.is_some());
    let (size, mut offsets) = (format.channel.bytes(), Lanes::default());
    let operation = Operation::Read;
    while let Some(target) =
        turn.next_target(&form, operation, &addresses, &mut pending, &mut offsets)
    {
        let is_defined = !turn.is_tracked() || turn.is_all_defined(&target, &offsets, form.bytes());
        for lane in each_lane(target.lanes) {
            for (channel, value) in (0..format.channels.into()).zip(&mut values[lane]) {
                let start: u64 = offsets.0[lane] + size * channel;
                let mut bytes = [0; 4];
                turn.read_span(target.region, start, &mut bytes[..size as usize]);
                value.0 = u32::from_le_bytes(bytes);
                if !is_defined {
                    value.1 = turn.undefined_at(target.region, lane, start..start + size);
                }
            }
        }
        turn.notify_access(&target, &offsets, &form, operation, (0, 0));
    }
    values
}

/// The address of an access to a surface, whose x counts bytes. A dropped access has none.
fn locate(
    texels: &Texels,
    at: [i32; 3],
    bytes: u8,
    writes: bool,
    edge: SurfaceEdge,
) -> Result<Option<u64>, Mistake> {
    let size = i64::from(bytes);
    let last = [
        (texels.row_bytes() as i64 / size - 1) * size,
        texels.extent(1) as i64 - 1,
        texels.extent(2) as i64 - 1,
    ];
    let [x, y, z] = [0, 1, 2].map(|axis| i64::from(at[axis]).min(last[axis]).max(0));
    let is_inside = last[0] >= 0 && [x, y, z] == at.map(i64::from);
    if !is_inside && edge == SurfaceEdge::Zero {
        Ok(None)
    } else if !is_inside && (edge == SurfaceEdge::Trap || last[0] < 0) {
        Err(Mistake::Outside { at, writes })
    } else if x % size != 0 {
        Err(Mistake::Misaligned { x: at[0], bytes })
    } else {
        Ok(Some(texels.address_of_row(y as u64, z as u64) + x as u64))
    }
}
