use cuda_std::{kernel, thread};
use warplab_device::{View1, View1Mut};

/// Both images are `height` rows of `width` pixels. The grid covers them, with x along a row.
#[kernel]
pub fn mirror(image: View1<u8>, mut mirrored: View1Mut<u8>, width: u32, height: u32) {
    // TODO: find this thread's row and column, and copy one pixel.
}
