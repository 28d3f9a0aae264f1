//! Embeds the test kernels' PTX.

fn main() {
    warplab_toolchain::embed("kernels");
}
