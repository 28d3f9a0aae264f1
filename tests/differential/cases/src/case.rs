//! `cases!`, which makes a CPU function and a kernel of the same expressions.

use crate::value::{Kind, Sink};

/// The CPU's side of one case.
pub struct Case {
    /// Also the name of its kernel.
    pub name: &'static str,
    pub operands: &'static [(&'static str, Kind)],
    pub evaluate: fn(&[u128], &mut dyn Sink),
}

/// Declares a group's cases. Each lists expressions over its operands, and each must have the same
/// value on both devices, or with `=> N` lie within libdevice's error of `N` units in the last place.
///
/// `fn name(a: T) for T in [u8, i8] { .. }` makes a case of each type.
macro_rules! cases {
    ($(
        $(#[$comment:meta])*
        fn $name:ident $operands:tt $(for T in $types:tt)? { $($body:tt)* }
    )*) => {
        $(case!($name $operands $(for $types)? { $($body)* });)*

        #[cfg(not(target_os = "cuda"))]
        pub const CASES: &[&[$crate::case::Case]] = &[$($name::CASES),*];
    };
}

macro_rules! case {
    ($name:ident $operands:tt for [$($type:ident),*] $body:tt) => {
        paste::paste! {
            #[allow(unused_imports)]
            mod $name {
                use super::*;
                $(mod [<of_ $type>] {
                    use super::*;
                    type T = $type;
                    case!(@items [<$name _ $type>] $operands $body);
                })*

                #[cfg(not(target_os = "cuda"))]
                pub const CASES: &[$crate::case::Case] = &[$([<of_ $type>]::CASE),*];
            }
        }
    };
    ($name:ident $operands:tt $body:tt) => {
        mod $name {
            #[allow(unused_imports)]
            use super::*;
            case!(@items $name $operands $body);

            #[cfg(not(target_os = "cuda"))]
            pub const CASES: &[$crate::case::Case] = &[CASE];
        }
    };
    (@items $name:ident ($($operand:ident: $type:ty),*) { $($value:expr $(=> $ulps:literal)?),* $(,)? }) => {
        // A case may do on purpose what Clippy would have written in another way.
        #[allow(clippy::all, unstable_name_collisions)]
        #[inline(always)]
        fn evaluate<S: $crate::value::Sink + ?Sized>(operands: &[u128], sink: &mut S) {
            let mut bits = operands.iter();
            $(let $operand: $type = $crate::value::Operand::of_bits(*bits.next().unwrap());)*
            $(
                sink.begin(stringify!($value), 0 $(+ $ulps)?);
                $crate::value::Value::record($value, sink);
            )*
        }

        #[cfg(not(target_os = "cuda"))]
        pub const CASE: $crate::case::Case = $crate::case::Case {
            name: stringify!($name),
            operands: &[$((stringify!($operand), <$type as $crate::value::Operand>::KIND)),*],
            evaluate: |operands, sink| evaluate(operands, sink),
        };

        // The host gives each thread a row of operands, and room for `words` results.
        #[cfg(target_os = "cuda")]
        mod gpu {
            #[cuda_std::kernel]
            pub unsafe fn $name(rows: *const u128, results: *mut u64, words: usize) {
                const OPERANDS: usize = [$(stringify!($operand)),*].len();
                let row = cuda_std::thread::index_1d() as usize;
                unsafe {
                    let operands = core::slice::from_raw_parts(rows.add(row * OPERANDS), OPERANDS);
                    super::evaluate(operands, &mut $crate::value::Words::at(results.add(row * words)));
                }
            }
        }
    };
}
