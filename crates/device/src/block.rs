//! What the threads of a block do together, built on [`warp`](crate::warp).
//!
//! Every thread must make each call, and the block must be a whole number of warps. Threads are
//! counted with x changing fastest.

use cuda_std::thread;

use crate::{shared, warp, Number, View1Mut};

/// The sum of all threads' values, in every thread.
#[inline(always)]
pub fn sum<T: Number>(value: T) -> T {
    reduce(value, T::ZERO, T::plus)
}

/// All threads' values combined in no fixed order, in every thread. `neutral` changes no value that
/// it is combined with: `reduce(x, f32::NEG_INFINITY, f32::max)`.
#[inline(always)]
pub fn reduce<T: Number>(value: T, neutral: T, combine: impl Fn(T, T) -> T + Copy) -> T {
    warp::reduce(warp_totals(warp::reduce(value, combine), neutral), combine)
}

/// The sum of the values of this thread and of all threads before it.
#[inline(always)]
pub fn scan<T: Number>(value: T) -> T {
    let within_warp = warp::scan(value);
    let total = warp_totals(within_warp, T::ZERO);
    let is_earlier = warp::lane() < warp_index();
    warp::sum(if is_earlier { total } else { T::ZERO }).plus(within_warp)
}

/// Takes `total` from the last lane of each warp. Lane `i` of every warp gets warp `i`'s, or `neutral`.
#[inline(always)]
fn warp_totals<T: Number>(total: T, neutral: T) -> T {
    let size = thread::block_dim();
    let threads = size.x * size.y * size.z;
    assert!(
        threads % warp::SIZE == 0,
        "a block's sum or scan needs a block of whole warps: make it a multiple of 32 threads"
    );
    // SAFETY: no `Number` is larger than a `u64`, and a block has at most 32 warps.
    let mut totals =
        unsafe { View1Mut::from_raw_parts(scratch().as_mut_ptr().cast(), threads / warp::SIZE) };
    if warp::lane() == warp::SIZE - 1 {
        totals[warp_index()] = total;
    }
    // Nobody may read a total before its warp has written it.
    thread::sync_threads();
    let total = totals.get_or(warp::lane(), neutral);
    // The next call may not overwrite a total that another warp is still reading.
    thread::sync_threads();
    total
}

#[inline(always)]
fn scratch() -> View1Mut<'static, u64> {
    shared![u64; 32]
}

#[inline(always)]
fn warp_index() -> u32 {
    let (place, size) = (thread::thread_idx(), thread::block_dim());
    ((place.z * size.y + place.y) * size.x + place.x) / warp::SIZE
}
