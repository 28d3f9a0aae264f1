use cuda_std::kernel;
use warplab_device::View1Mut;

#[kernel]
pub fn checksum(bytes: &[u8], mut out: View1Mut<u32>) {
    let [first, ..] = *bytes else { return };
    out[0] = adler2::adler32_slice(bytes);
    out[1] = maths::twice(bytes.len() as u32);
    let side = half::f16::from(first).to_f32();
    out[2] = maths::twice(glam::vec2(0.3 * side, 0.4 * side).length() / 2.0).round() as u32;
}
