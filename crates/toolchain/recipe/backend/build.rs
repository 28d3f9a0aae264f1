fn main() {
    // The old kind of path also serves the libraries that these programs load.
    println!("cargo:rustc-link-arg=-Wl,--disable-new-dtags,-rpath,$ORIGIN/../lib");
}
