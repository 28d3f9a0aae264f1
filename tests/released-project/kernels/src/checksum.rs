use cuda_std::kernel;
use warplab_device::View1Mut;

#[kernel]
pub fn checksum(bytes: &[u8], mut out: View1Mut<u32>) {
    out[0] = adler2::adler32_slice(bytes);
}
