//! Every type of texel, filter and address mode, sampled at points on and around a texture.

use fastrand::Rng;
use half::f16;
use warplab_runtime::{AddressMode, Sampling};
use xxhash_rust::xxh3::xxh3_64;

use crate::case::{Argument, Case, Image};

const POINTS: usize = 4096;
/// The extents of a texture of each dimension, outermost first. Not all are powers of two.
const EXTENTS: [&[usize]; 3] = [&[13], &[6, 16], &[3, 4, 5]];
/// Here the rounding of a coordinate shows.
const LONG_EXTENTS: [&[usize]; 4] = [&[100_003], &[1080, 3], &[2, 1920], &[3001, 2, 3]];
/// On either side of each length at which a normalised coordinate gains a bit.
const BOUNDARIES: [&[usize]; 7] = [
    &[8192, 3],
    &[8193, 3],
    &[3, 65_536],
    &[3, 65_537],
    &[2300, 3, 3],
    &[2301, 3, 3],
    &[3, 3, 8193],
];
const TEXELS: [&str; 10] = [
    "u8", "s8", "u16", "s16", "u32", "s32", "f16", "f32", "u8x4", "f32x2",
];

pub fn cases() -> Vec<Case> {
    use AddressMode::*;
    let mut cases = Vec::from_iter(BOUNDARIES.map(|extents| {
        let name = format!("tex.{}.linear.places.boundary", size(extents));
        case(name, "places", extents, Sampling::linear().normalized())
    }));
    for (filter, sampling) in [("point", Sampling::point()), ("linear", Sampling::linear())] {
        let blends = |texel: &&str| filter == "point" || !["u32", "s32"].contains(texel);
        for extents in EXTENTS {
            let mut add = |texel, how: &str, sampling| {
                let name = format!("tex.{}d.{filter}.{texel}.{how}", extents.len());
                cases.push(case(name, texel, extents, sampling));
            };
            (TEXELS.into_iter().filter(blends)).for_each(|texel| add(texel, "clamp", sampling));
            let bordered = Sampling {
                border: [0.5, -2.0, 3.0, 4.0],
                ..sampling.with_edges(Border)
            };
            add("f32x2", "border", bordered);
            add("u8", "border", bordered);
            for mode in [Wrap, Clamp, Mirror, Border] {
                let how = format!("normalized.{mode:?}").to_lowercase();
                add("f32", &how, sampling.normalized().with_edges(mode));
            }
            add("weights", "clamp", sampling);
            if extents.len() == 3 {
                add("weights", "odd", sampling);
            }
            for texel in ["f16", "f32"] {
                add(texel, "special", sampling);
                add(texel, "scattered", sampling);
            }
            for texel in ["s8", "u16", "s16", "f16"] {
                add(texel, "border", bordered);
            }
            for texel in ["u8", "s8", "u16", "s16", "f16"] {
                // No channel holds this colour exactly, and the texels are the ends of their range.
                let border = [if texel.starts_with('u') {
                    0.7431
                } else {
                    -0.3102
                }; 4];
                add(texel, "extremes", Sampling { border, ..bordered });
            }
        }
        for extents in EXTENTS.into_iter().chain(LONG_EXTENTS) {
            let normalized = [Wrap, Clamp, Mirror, Border].map(|mode| {
                let how = format!("normalized.{mode:?}").to_lowercase();
                (how, sampling.normalized().with_edges(mode))
            });
            for (how, sampling) in normalized.into_iter().chain([("clamp".into(), sampling)]) {
                let name = format!("tex.{}.{filter}.places.{how}", size(extents));
                cases.push(case(name, "places", extents, sampling));
            }
        }
    }
    cases
}

fn size(extents: &[usize]) -> String {
    Vec::from_iter(extents.iter().map(usize::to_string)).join("x")
}

/// Four channels that are each 1 in a corner of every 2 x 2 square, so a sample shows its own weights.
/// In three dimensions, only the even or the odd slices have them.
fn corners([x, y, z]: [usize; 3], in_odd_slices: bool) -> [f32; 4] {
    let corner = (z % 2 == usize::from(in_odd_slices)).then_some(x % 2 + y % 2 * 2);
    [0, 1, 2, 3].map(|own| f32::from(Some(own) == corner))
}

/// The bytes of four floats for each texel's x, y and z.
fn by_place(extents: &[usize], channels: impl Fn([usize; 3]) -> [f32; 4]) -> Vec<u8> {
    let [width, height] = [0, 1].map(|axis| *extents.iter().rev().nth(axis).unwrap_or(&1));
    let place = |index: usize| {
        [
            index % width,
            index / width % height,
            index / width / height,
        ]
    };
    (0..extents.iter().product())
        .flat_map(|index| channels(place(index)))
        .flat_map(f32::to_le_bytes)
        .collect()
}

/// A random texel, as the end of a case's name asks for it. `least` is the type's least normal number.
fn float(random: &mut Rng, name: &str, least: f32, greatest: f32) -> f32 {
    let fraction = random.f64() as f32 - 0.5;
    if name.ends_with("scattered") {
        fraction * 2_f32.powi(random.i32(-16..16))
    } else if name.ends_with("special") {
        let rare = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, greatest, 1.0];
        match random.u8(..16) {
            0..3 => rare[random.usize(..rare.len())],
            3..7 => 0.0_f32.copysign(fraction),
            _ => fraction * least * 2_f32.powi(random.i32(-4..8)),
        }
    } else {
        fraction * 2_f32.powi(random.i32(-4..4))
    }
}

fn case(name: String, texel: &'static str, extents: &[usize], sampling: Sampling) -> Case {
    let mut random = Rng::with_seed(xxh3_64(name.as_bytes()));
    let count: usize = extents.iter().product();
    let (texel, content) = match texel {
        "weights" => {
            let channels = |place| corners(place, name.ends_with("odd"));
            ("f32x4", by_place(extents, channels))
        }
        "places" => {
            let channels = |[x, y, z]: [usize; 3]| [x, y, z, 1].map(|index| (index % 1021) as f32);
            ("f32x4", by_place(extents, channels))
        }
        "f16" => {
            let (least, greatest) = (f16::MIN_POSITIVE.to_f32(), f16::MAX.to_f32());
            let half = |_| f16::from_f32(float(&mut random, &name, least, greatest)).to_le_bytes();
            (texel, (0..count).flat_map(half).collect())
        }
        "f32" | "f32x2" => {
            let single = |_| float(&mut random, &name, f32::MIN_POSITIVE, f32::MAX).to_le_bytes();
            (texel, (0..2 * count).flat_map(single).collect())
        }
        _ if name.ends_with("extremes") => {
            let byte = |_| [0x00, 0x7f, 0x80, 0xff][random.usize(..4)];
            (texel, (0..4 * count).map(byte).collect())
        }
        _ => (texel, (0..4 * count).map(|_| random.u8(..)).collect()),
    };
    let mut points = Vec::new();
    for _ in 0..POINTS {
        for axis in 0..4 {
            let extent = *extents.iter().rev().nth(axis).unwrap_or(&1) as f32;
            let anywhere = extent * (4.0 * random.f32() - 1.5);
            let at = match random.u8(..64) {
                // Next to a texel's edge, or to the middle between two weights.
                60.. => {
                    let steps = [1.0, 512.0][random.usize(..2)];
                    let edge = (extent * random.f32() * steps).floor() / steps + 1.0;
                    f32::from_bits(edge.to_bits().wrapping_add_signed(random.i32(-3..=3)))
                }
                0 => [f32::NAN, f32::INFINITY, -1e30, 1e9, -0.0][random.usize(..5)],
                // Halfway between two weights, the rounding shows.
                1..16 => (extent * random.f32() * 512.0).floor() / 512.0,
                16..32 => anywhere,
                _ => extent * random.f32(),
            };
            points.extend((at / if sampling.is_normalized { extent } else { 1.0 }).to_le_bytes());
        }
    }
    let coordinates = ["%x", "%x, %y", "%x, %y, %z, %z"][extents.len() - 1];
    let result = if ["u32", "s32"].contains(&texel) {
        texel
    } else {
        "f32"
    };
    let instruction = format!(
        "tex.{}d.v4.{result}.f32 {{%r, %g, %b, %a}}, [%texture, {{{coordinates}}}];",
        extents.len()
    );
    let image = Image {
        texel,
        extents: extents.to_vec(),
        sampling,
        content,
    };
    let case = Case {
        name,
        ptx: include_str!("textures.ptx").replace("// SAMPLE", &instruction),
        kernel: "sample".into(),
        grid: [POINTS as u32 / 256, 1, 1],
        block: [256, 1, 1],
        shared_bytes: 0,
        cluster: None,
        cooperative: false,
        arguments: vec![
            Argument::Texture(image),
            Argument::Input(points.into()),
            Argument::Output(16 * POINTS),
        ],
        probes: Vec::new(),
    };
    case.with_probe(4)
}
