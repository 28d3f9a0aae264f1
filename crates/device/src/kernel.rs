//! What a `#[kernel]` function is on the host.

use core::marker::PhantomData;

/// A kernel's name, with the tuple of its parameters' types. Pass it to a launch.
pub struct Kernel<Parameters> {
    name: &'static str,
    parameters: PhantomData<fn(Parameters)>,
}

impl<Parameters> Kernel<Parameters> {
    /// Names a kernel. `#[kernel]` calls this; call it yourself for PTX from another compiler.
    pub const fn named(name: &'static str) -> Self {
        Self {
            name,
            parameters: PhantomData,
        }
    }

    /// Its name in the PTX.
    pub const fn name(&self) -> &'static str {
        self.name
    }
}

impl<Parameters> Clone for Kernel<Parameters> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Parameters> Copy for Kernel<Parameters> {}
