//! Embeds the mistaken kernels' PTX.

fn main() {
    warplab_toolchain::embed("kernels");
}
