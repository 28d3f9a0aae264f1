//! Compare-and-swap with an ordering, for each type and scope.

use core::sync::atomic::Ordering::{self, *};

use paste::paste;

use super::intrinsics;

macro_rules! compare_and_swap {
    ($($type:ident),*) => {$(
        compare_and_swap!($type in block);
        compare_and_swap!($type in device);
        compare_and_swap!($type in system);
    )*};
    ($type:ident in $scope:ident) => {
        paste! {
            /// Writes `new` if the value has the bits of `current`, and returns the value before.
            ///
            /// # Safety
            ///
            /// `ptr` must be aligned, and point into global or shared memory.
            #[inline(always)]
            pub unsafe fn [<atomic_compare_and_swap_ $type _ $scope>](
                ptr: *mut $type,
                current: $type,
                new: $type,
                ordering: Ordering,
            ) -> $type {
                if ordering == SeqCst {
                    intrinsics::[<fence_sc_ $scope>]();
                }
                match ordering {
                    Relaxed => intrinsics::[<atomic_fetch_cas_relaxed_ $type _ $scope>](ptr, current, new),
                    Acquire => intrinsics::[<atomic_fetch_cas_acquire_ $type _ $scope>](ptr, current, new),
                    Release => intrinsics::[<atomic_fetch_cas_release_ $type _ $scope>](ptr, current, new),
                    _ => intrinsics::[<atomic_fetch_cas_acqrel_ $type _ $scope>](ptr, current, new),
                }
            }
        }
    };
}

compare_and_swap!(u32, i32, f32, u64, i64, f64);
