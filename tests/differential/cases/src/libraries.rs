//! Crates from crates.io. The suite also checks these cases against published values.

use rand_core::RngCore;
use sha2::{Digest, Sha256};
use vek::{Mat4, Vec3, Vec4};

fn sha256_of(parts: [u128; 4], len: usize) -> [u128; 2] {
    let mut message = [0; 64];
    for (chunk, part) in message.chunks_mut(16).zip(parts) {
        chunk.copy_from_slice(&part.to_be_bytes());
    }
    let hash = Sha256::digest(&message[..len]);
    [0, 16].map(|start| u128::from_be_bytes(hash[start..start + 16].try_into().unwrap()))
}

/// Small integers, whose products are exact whether or not they are fused into a sum.
fn vector(bits: u32) -> Vec3<f32> {
    let [x, y, z, _] = bits.to_le_bytes().map(|byte| byte as i8 as f32);
    Vec3::new(x, y, z)
}

cases! {
    fn sha256(len: u8, a: u128, b: u128, c: u128, d: u128) {
        sha256_of([a, b, c, d], len as usize % 65),
    }

    fn pcg64(state: u128, stream: u128) {
        {
            let mut generator = rand_pcg::Pcg64::new(state, stream);
            [(); 3].map(|()| generator.next_u64())
        },
    }

    /// No tolerance: libm is chosen for giving the same bits everywhere.
    fn libm_f64(a: f64, b: f64) {
        libm::sin(a), libm::exp(a), libm::log(a), libm::pow(a, b), libm::sqrt(a), libm::floor(a),
        libm::fma(a, b, 1.0), libm::fmod(a, b),
    }

    fn libm_f32(a: f32, b: f32) {
        libm::expf(a), libm::atan2f(a, b), libm::roundf(a), libm::frexpf(a).0, libm::fmodf(a, b),
        libm::Libm::<f32>::sqrt(a), libm::Libm::<f32>::tanh(a),
    }

    fn vector_algebra(a: u32, b: u32) {
        vector(a).cross(vector(b)).into_array(), vector(a).dot(vector(b)), vector(a).magnitude(),
        vector(a).normalized().into_array(),
        (Mat4::<f32>::translation_3d(vector(a)) * Mat4::<f32>::scaling_3d(vector(b)) * Vec4::<f32>::one()).into_array(),
    }
}
