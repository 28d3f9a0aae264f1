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

/// Generic arguments that a kernel lists in its `instances`.
///
/// For a generic kernel `scale`, `#[kernel]` defines the type `ScaleKernel`, with the same generic
/// parameters. Generic host code asks for an instance with `where ScaleKernel<T, 64>: Instance`.
#[diagnostic::on_unimplemented(
    message = "the kernel has no instance `{Self}`",
    label = "not compiled for these generic arguments",
    note = "add them to the kernel's list, as in `#[kernel(instances = [<f32, 64>, <f16, 128>])]`",
    note = "in a generic function, add `where {Self}: Instance`"
)]
pub trait Instance {
    /// Its name in the PTX.
    const SYMBOL: &'static str;
}
