pub fn twice<T: Copy + core::ops::Add<Output = T>>(x: T) -> T {
    x + x
}
