//! The Rust on these pages of the docs is quoted from code that is tested. .ci/new-project runs that
//! of the guides.

const PAGES: [&str; 3] = [
    include_str!("../../../docs/kernels.md"),
    include_str!("../../../docs/testing.md"),
    include_str!("../../../docs/cuda-to-rust.md"),
];

const QUOTED: [&str; 8] = [
    include_str!("../../../tests/device/kernels/src/rust_cuda.rs"),
    include_str!("../../kernels/src/axpy.rs"),
    include_str!("../../kernels/src/nbody.rs"),
    include_str!("../../src/axpy.rs"),
    include_str!("../../../template/tests/kernels.rs"),
    include_str!("../../kernels/src/tour.rs"),
    include_str!("../../src/tour.rs"),
    include_str!("softmax.rs"),
];

#[test]
fn the_docs_quote_tested_code() {
    let without_spaces = |text: &str| String::from_iter(text.split_whitespace());
    let code = without_spaces(&QUOTED.concat());
    for page in PAGES {
        assert!(page.contains("```rust"));
        for rest in page.split("```rust").skip(1) {
            let (quote, _) = rest.split_once("```").unwrap();
            assert!(code.contains(&without_spaces(quote)), "not found: {quote}");
        }
    }
}
