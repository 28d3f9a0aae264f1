//! Loops that are always written out.

use core::ops::Range;

/// Repeats a loop's body once for each value, so that the counter is a constant in each copy.
///
/// An array stays in registers only if all its indices are constants; else it goes to slow local
/// memory. The bounds must be constants at most 32 apart. The body cannot `break`, `continue` or
/// `return`.
///
/// ```
/// let mut squares = [0; 4];
/// warplab_device::unroll!(for i in 0..4 {
///     squares[i] = i * i;
/// });
/// assert_eq!(squares, [0, 1, 4, 9]);
/// ```
#[macro_export]
macro_rules! unroll {
    (for $counter:pat in $($rest:tt)+) => {
        $crate::unroll!(@start $counter, [] $($rest)+)
    };
    (@start $counter:pat, [$($start:tt)+] .. $($rest:tt)+) => {
        $crate::unroll!(@end $counter, [$($start)+] [] $($rest)+)
    };
    (@start $counter:pat, [$($start:tt)*] $next:tt $($rest:tt)+) => {
        $crate::unroll!(@start $counter, [$($start)* $next] $($rest)+)
    };
    (@end $counter:pat, [$($start:tt)+] [$($end:tt)+] $body:block) => {
        $crate::unrolled::<_, _, { ($($start)+) as i64 }, { ($($end)+) as i64 }>(
            $($start)+..$($end)+,
            #[inline(always)]
            |$counter| {
                $body
                $crate::NoEarlyExit
            },
        )
    };
    (@end $counter:pat, $start:tt [$($end:tt)*] $next:tt $($rest:tt)+) => {
        $crate::unroll!(@end $counter, $start [$($end)* $next] $($rest)+)
    };
}

/// What an unrolled body gives back. A `return` would only leave that body, so it must not compile.
pub struct NoEarlyExit;

/// The types that an unrolled loop can count in.
pub trait Counter: Copy {
    fn of(value: i64) -> Self;
}

macro_rules! counters {
    ($($counter:ty),*) => {$(
        impl Counter for $counter {
            #[inline(always)]
            fn of(value: i64) -> Self {
                value as $counter
            }
        }
    )*};
}

counters!(u32, i32, usize);

struct Steps<const START: i64, const END: i64>;

impl<const START: i64, const END: i64> Steps<START, END> {
    const COUNT: i64 = {
        assert!(
            END - START <= 32,
            "`unroll!` repeats a body at most 32 times: nest two"
        );
        END - START
    };
}

/// What `unroll!` expands to.
///
/// The range only gives the counter its type. With the bounds as constants, the copies that are not
/// needed are dropped before they are inlined, which keeps compiling quick.
#[inline(always)]
pub fn unrolled<C: Counter, F: FnMut(C) -> NoEarlyExit, const START: i64, const END: i64>(
    _: Range<C>,
    mut body: F,
) {
    macro_rules! steps {
        ($($step:literal)*) => {$(
            if $step >= Steps::<START, END>::COUNT {
                return;
            }
            body(C::of(START + $step));
        )*};
    }
    steps!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
}
