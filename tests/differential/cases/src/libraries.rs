//! Crates from crates.io. The suite also checks these cases against published values.

use glam::{IVec3, Quat, Vec3A};
use half::{bf16, f16};
use num_complex::Complex;
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::{Xoshiro128PlusPlus, Xoshiro256PlusPlus};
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

fn glam_vector(bits: u32) -> glam::Vec3 {
    vector(bits).into_array().into()
}

fn complex(bits: u16) -> Complex<f32> {
    let [re, im] = bits.to_le_bytes().map(|byte| byte as i8 as f32);
    Complex::new(re, im)
}

fn parts(z: Complex<f32>) -> [f32; 2] {
    [z.re, z.im]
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

    fn xoshiro(low: u128, high: u128) {
        {
            let mut generator = Xoshiro256PlusPlus::from_seed(bytemuck::cast([low, high]));
            [(); 3].map(|()| generator.next_u64())
        },
        {
            let (mut generator, mut bytes) = (Xoshiro128PlusPlus::seed_from_u64(low as u64), [0; 7]);
            generator.jump();
            generator.fill_bytes(&mut bytes);
            bytes
        },
    }

    fn half_conversions(bits: u16, a: f32, b: f64) {
        f16::from_bits(bits).to_f32(), f16::from_bits(bits).to_f64(), bf16::from_bits(bits).to_f32(),
        f16::from_f32(a).to_f32(), bf16::from_f32(a).to_f32(), bf16::from_f64(b).to_f32(),
    }

    fn half_arithmetic(a: u16, b: u16) {
        (f16::from_bits(a) + f16::from_bits(b)).to_f32(), (f16::from_bits(a) / f16::from_bits(b)).to_f32(),
        (bf16::from_bits(a) * bf16::from_bits(b)).to_f32(), f16::from_bits(a) < f16::from_bits(b),
    }

    fn bytemuck_casts(a: u128, n: u8) {
        bytemuck::cast::<u128, [u16; 8]>(a), bytemuck::bytes_of(&a)[n as usize % 16],
        bytemuck::pod_read_unaligned::<u32>(&a.to_le_bytes()[n as usize % 13..][..4]),
        bytemuck::try_cast_slice::<u8, u32>(&bytemuck::bytes_of(&a)[n as usize % 16..]).ok().map(|words| words[0]),
        bytemuck::checked::try_cast::<u32, char>(a as u32).ok(),
    }

    fn complex_numbers(a: u16, b: u16) {
        parts(complex(a) * complex(b)), parts(complex(a) / complex(b)), parts(complex(a).powu(3).conj()),
        complex(a).norm_sqr(), complex(a).norm() => 3, complex(a).arg() => 3,
    }

    /// The CPU's vector instructions add in another order, which shows only in the sign of a zero.
    fn glam_algebra(a: u32, b: u32) {
        glam_vector(a).cross(glam_vector(b)).to_array(), glam_vector(a).dot(glam_vector(b)), glam_vector(a).length(),
        glam_vector(a).normalize_or_zero().to_array(),
        Vec3A::from(glam_vector(a)).dot(glam_vector(b).into()) + 0.0,
        ((glam::Mat4::from_translation(glam_vector(a)) * glam::Mat4::from_scale(glam_vector(b)))
            .transform_point3(glam::Vec3::ONE) + 0.0).to_array(),
        (Quat::from_xyzw(0.5, 0.5, 0.5, 0.5) * glam_vector(a) + 0.0).to_array(),
        glam_vector(a).as_ivec3().clamp(IVec3::splat(-9), IVec3::splat(50)).as_uvec3().to_array(),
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
