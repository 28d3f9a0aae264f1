//! Other people's crates, against values that neither of our compilers computed.

use differential_cases::case::Case;
use differential_cases::libraries::CASES;

pub fn find(group: &[&'static [Case]], name: &str) -> &'static Case {
    let mut cases = group.iter().copied().flatten();
    cases.find(|case| case.name == name).unwrap()
}

/// Each row of operands must give results that start with its words.
fn expect(name: &str, rows: &[(Vec<u128>, Vec<u64>)]) {
    warplab_runtime::test(crate::ptx(), |device| {
        for (operands, expected) in rows {
            let found =
                differential::run(device, find(CASES, name), std::slice::from_ref(operands))?;
            assert_eq!(found[0][..expected.len()], *expected, "for {operands:x?}");
        }
        Ok(())
    });
}

/// The examples of FIPS 180-2, of one block and of two.
#[test]
#[ignore = "needs the kernel toolchain"]
fn sha256() {
    let row = |message: &str, hash: [u128; 2]| {
        let mut bytes = message.as_bytes().to_vec();
        bytes.resize(64, 0);
        let parts = bytes.as_chunks().0.iter().copied().map(u128::from_be_bytes);
        let words = hash.map(|half| [half as u64, (half >> 64) as u64]);
        (
            [message.len() as u128].into_iter().chain(parts).collect(),
            words.concat(),
        )
    };
    let long = "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq";
    expect(
        "sha256",
        &[
            row(
                "abc",
                [
                    0xba7816bf8f01cfea414140de5dae2223,
                    0xb00361a396177a9cb410ff61f20015ad,
                ],
            ),
            row(
                long,
                [
                    0x248d6a61d20638b8e5c026930c3e6039,
                    0xa33ce45964ff2167f6ecedd419db06c1,
                ],
            ),
        ],
    );
}

/// From the PCG reference implementation's tests.
#[test]
#[ignore = "needs the kernel toolchain"]
fn pcg64() {
    let outputs = vec![0x86b1da1d72062b68, 0x1304aa46c9853d39, 0xa3670e9e0dd50358];
    expect("pcg64", &[(vec![42, 54], outputs)]);
}

/// From the reference implementation of xoshiro256++, with the state 1, 2, 3, 4.
#[test]
#[ignore = "needs the kernel toolchain"]
fn xoshiro() {
    let outputs = vec![41943041, 58720359, 3588806011781223];
    expect("xoshiro", &[(vec![2 << 64 | 1, 4 << 64 | 3], outputs)]);
}

/// The sine near pi, from libm's own tests.
#[test]
#[ignore = "needs the kernel toolchain"]
fn libm() {
    expect(
        "libm_f64",
        &[(vec![0x400921fb000fd5dd, 0], vec![0x3ea50d15ced1a4a2])],
    );
}

/// (1, 2, 3) and (4, 5, 6) have the cross product (-3, 6, -3) and the dot product 32.
#[test]
#[ignore = "needs the kernel toolchain"]
fn vek_and_glam() {
    let products = [-3f32, 6.0, -3.0, 32.0].map(|x| x.to_bits().into());
    for name in ["vector_algebra", "glam_algebra"] {
        expect(name, &[(vec![0x030201, 0x060504], products.into())]);
    }
}
