//! Explains a use of a texture or a surface that faults, or whose result CUDA does not define.

use warplab_report::Kind;

use super::bad_access::title_of;
use crate::execute::state::{Cause, Diagnosis, Turn};
use crate::texture::{Object, Texels};
use crate::wording::{amount, counted};

#[derive(Clone, Copy)]
pub enum Mistake {
    NoObject,
    /// A texture is taken for a surface, or a surface for a texture.
    OtherKind,
    /// The instruction has so many coordinates.
    Dimensions(usize),
    NeedsIndex,
    BlendsIntegers,
    Type {
        wants_floats: bool,
    },
    /// x counts bytes, here and in `Misaligned`.
    Outside {
        at: [i32; 3],
        writes: bool,
    },
    Misaligned {
        x: i32,
        bytes: u8,
    },
}

#[cold]
pub fn report(turn: &mut Turn, lane: usize, handle: u64, mistake: Mistake) {
    let context = turn.worker.context;
    let object = context.textures.get(handle);
    let region = object.and_then(|object| context.region_near(object.texels.address));
    let cause = match mistake {
        Mistake::Outside { .. } => Cause::Outside,
        Mistake::Misaligned { .. } => Cause::Misaligned,
        _ => Cause::Descriptor,
    };
    turn.fail(lane, cause, region, |turn| {
        let Some(object) = object else {
            return missing(handle, context.textures.was_made(handle));
        };
        let (title, name) = region.map_or(("a freed array".into(), None), |at| title_of(turn, at));
        misused(turn, object, &title, mistake).at(name, None)
    });
}

fn missing(handle: u64, was_made: bool) -> Diagnosis {
    let (what, help) = match was_made {
        true => (
            "that has been destroyed",
            "keep the object until the launch has ended",
        ),
        false => (
            "that does not exist",
            "pass a texture or surface object, and not a pointer or an array",
        ),
    };
    let message = format!("a thread uses a texture or surface {what}");
    let action = format!("uses the handle {handle:#x}");
    Diagnosis::new(Kind::OutOfBounds, message, action).help(help)
}

fn misused(turn: &Turn, object: &Object, title: &str, mistake: Mistake) -> Diagnosis {
    let texels = &object.texels;
    let mismatch =
        |message: String, action: &str| Diagnosis::new(Kind::TypeMismatch, message, action);
    match mistake {
        Mistake::NoObject | Mistake::OtherKind => {
            let [own, other] = match object.sampling {
                Some(_) => ["texture", "surface"],
                None => ["surface", "texture"],
            };
            let message = format!("a thread takes the {own} {title} for a {other}");
            mismatch(message, &format!("uses it as a {other}"))
                .help(format!("pass a {other} object"))
        }
        Mistake::Dimensions(given) => {
            let has = counted(texels.extents.len() as u64, "dimension");
            let given = counted(given as u64, "coordinate");
            let message = format!("{title} has {has}, and a thread gives it {given}");
            mismatch(message, &format!("gives {given}"))
                .note(format!("it is {}", size(texels)))
                .help("give one coordinate for each dimension")
        }
        Mistake::NeedsIndex => mismatch(
            format!("a thread samples {title}, which is a texture on linear memory"),
            "gives a float as its coordinate",
        )
        .help("read it by index, with `tex1Dfetch`, or copy it to a CUDA array"),
        Mistake::BlendsIntegers => mismatch(
            format!("a thread samples {title}, which has a linear filter and gives integers"),
            "blends integers, whose result CUDA does not define",
        )
        .help("use a point filter, or texels that are read as floats"),
        Mistake::Type { wants_floats } => {
            let [wanted, given] = match wants_floats {
                true => ["floats", "integers"],
                false => ["integers", "floats"],
            };
            let message = format!("a thread reads {wanted} from {title}, which gives {given}");
            mismatch(message, &format!("takes the bits of {given} for {wanted}"))
                .note("a texture turns integers of 8 and 16 bits into floats, unless it is made to read integers, and never turns those of 32 bits")
                .help(format!("sample it as {given}, or change how the texture is made"))
        }
        Mistake::Outside { at, writes } => {
            let (verb, unit) = (
                if writes { "writes" } else { "reads" },
                texels.format.bytes(),
            );
            let mut at = at.map(i64::from);
            at[0] = at[0].div_euclid(unit as i64);
            let at = Vec::from_iter(at[..texels.extents.len()].iter().map(|own| own.to_string()));
            let message = format!("a thread {verb} past the edge of the surface {title}");
            let action = format!(
                "{verb} texel ({}), but it is {}",
                at.join(", "),
                size(texels)
            );
            Diagnosis::new(Kind::OutOfBounds, message, action)
                .help("guard the access, and give the column first and then the row")
        }
        Mistake::Misaligned { x, bytes } => {
            let message =
                format!("an access of {bytes} bytes to the surface {title} is misaligned");
            let how = turn
                .worker
                .context
                .language
                .pick("`size_of::<T>()`", "`sizeof(T)`");
            Diagnosis::new(
                Kind::Misaligned,
                message,
                format!("starts at byte {x} of a row"),
            )
            .help(format!(
                "a surface's x counts bytes: multiply the column by {how}"
            ))
        }
    }
}

/// Such as "64 wide, 48 high".
fn size(texels: &Texels) -> String {
    let axes = texels.extents.iter().zip(["wide", "high", "deep"]);
    Vec::from_iter(axes.map(|(&extent, word)| format!("{} {word}", amount(extent)))).join(", ")
}
