//! Textures, and the CUDA arrays that textures and surfaces lie in.

use std::marker::PhantomData;
use std::sync::Arc;

use warplab_device::{self as device, Texel};
use warplab_sim::{AddressMode, Channel, Sampling, Storage, TexelFormat, Texels};

use crate::allocation::{Allocation, Object, Window};
use crate::arguments::{Argument, PassedAs, Slot, Untyped};
use crate::buffer::Buffer;
use crate::error::{Error, Result};
use crate::ordered_queue::OrderedQueue;

/// Texels on a device, in the order that suits its texture cache. A kernel has no pointer to them.
/// It samples them through a [`Texture`], or takes the array itself as a surface.
///
/// ```
/// # use warplab_runtime::*;
/// # let device = Device::open(Ptx::embedded(&[], &[]))?;
/// let array = device.upload(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0_f32])?.shaped([2, 3])?.to_array()?;
/// let texture = array.texture(Sampling::linear().with_edges(AddressMode::Border))?;
/// assert_eq!(texture.extents(), [2, 3]);
/// assert_eq!(array.to_buffer()?.download()?[5], 5.0);
/// # Ok::<(), Error>(())
/// ```
pub struct CudaArray<T> {
    window: Window,
    texels: Texels,
    /// Missing if it is too wide for one.
    surface: Option<Arc<Object>>,
    element: PhantomData<T>,
}

/// What a kernel samples: an array or a buffer, which it keeps alive, and how to read it.
pub struct Texture<T> {
    window: Window,
    object: Arc<Object>,
    /// If so, its samples are not those of [`Texel::Sample`].
    gives_small_integers: bool,
    element: PhantomData<T>,
}

impl<T: Texel> Buffer<T> {
    /// Copies it to a new CUDA array with its own extents, of which there may be one to three.
    ///
    /// The array of an [output](crate::Device::output) is an output too: the next kernel to write it
    /// must fill it.
    #[track_caller]
    pub fn to_array(&self) -> Result<CudaArray<T>> {
        let context = &self.window.allocation.context;
        let mut texels = self.texels(Storage::Array);
        context.noted(texels.check().map_err(Error::from))?;
        context.charge(self.window.bytes.len())?;
        let allocation = Arc::new(Allocation::of_array(context, &mut texels)?);
        let surface = (texels.fits_a_surface()).then(|| Object::new(&allocation, &texels, None));
        let mut array = CudaArray {
            surface: surface.transpose()?,
            window: Window {
                bytes: 0..allocation.size,
                allocation,
                ..self.window.clone()
            },
            texels,
            element: PhantomData,
        };
        array.copy_from(self)?;
        array.window.awaits_output = self.window.awaits_output;
        Ok(array)
    }

    /// A texture of the first `width` columns of a matrix, with no copy. The matrix's rows must be a
    /// multiple of 32 bytes, so it may need more columns than that.
    #[track_caller]
    pub fn pitched_texture(&self, width: usize, sampling: Sampling) -> Result<Texture<T>> {
        let mut texels = self.texels(Storage::Pitched);
        if !matches!(self.extents(), &[_, cols] if width <= cols) {
            return (self.window.allocation.context).noted(Err(Error::BadInput(format!(
                "a pitched texture {width} wide needs a matrix with at least as many columns, and \
                 this buffer's extents are {:?}: call `.shaped([rows, cols])` on it",
                self.extents()
            ))));
        }
        texels.extents[0] = width as u64;
        Texture::new(&self.window, &texels, sampling)
    }

    fn texels(&self, storage: Storage) -> Texels {
        let channel = Channel::of_format(T::FORMAT);
        let extents = Vec::from_iter(self.extents().iter().rev().map(|&extent| extent as u64));
        Texels {
            storage,
            address: self.address(),
            format: TexelFormat {
                channel: channel.expect("each texel names a format of the driver"),
                channels: T::CHANNELS,
            },
            pitch: extents
                .first()
                .unwrap_or(&0)
                .saturating_mul(size_of::<T>() as u64),
            extents,
        }
    }
}

impl<T: Texel> CudaArray<T> {
    /// Its extents, outermost first.
    pub fn extents(&self) -> &[usize] {
        &self.window.extents
    }

    /// Replaces its texels with a buffer's elements, which must be as many. Its textures see them.
    #[track_caller]
    pub fn copy_from(&mut self, buffer: &Buffer<T>) -> Result {
        let queue = OrderedQueue::main(&self.window.allocation.context);
        queue.copy(&buffer.window, &mut self.window)?;
        queue.synchronize()
    }

    /// Copies it to a new buffer with its own extents.
    #[track_caller]
    pub fn to_buffer(&self) -> Result<Buffer<T>> {
        let context = &self.window.allocation.context;
        let mut buffer = Buffer::allocate(context, self.window.extents.clone())?;
        let queue = OrderedQueue::main(context);
        queue.copy(&self.window, &mut buffer.window)?;
        queue.synchronize().and(Ok(buffer))
    }

    /// A texture of it. Both devices refuse the same ones.
    #[track_caller]
    pub fn texture(&self, sampling: Sampling) -> Result<Texture<T>> {
        Texture::new(&self.window, &self.texels, sampling)
    }

    fn slot(&self, writable: bool) -> Result<Slot> {
        let surface = self.surface.clone().ok_or_else(|| {
            Error::BadInput(format!(
                "a surface of one dimension holds at most {} texels, not {}: use a buffer",
                Texels::MAX_SURFACE_WIDTH,
                self.window.len()
            ))
        })?;
        Ok(Slot::of(&self.window, writable, PassedAs::Object(surface)))
    }
}

impl<T> Texture<T> {
    #[track_caller]
    fn new(window: &Window, texels: &Texels, mut sampling: Sampling) -> Result<Self> {
        let (allocation, channel) = (&window.allocation, texels.format.channel);
        (allocation.context).noted(sampling.check(texels).map_err(Error::from))?;
        if !channel.gives_floats(sampling.reads_integers) {
            // A driver takes the bits of the sample, so an integer travels in a float.
            let (least, greatest) = channel.range();
            let bits = |value: f32| f32::from_bits((value as i64).clamp(least, greatest) as u32);
            sampling.border = sampling.border.map(bits);
        }
        // A line is sampled as an image of one row, which must have no border above it.
        sampling.address_modes[texels.extents.len()..].fill(AddressMode::Clamp);
        Ok(Self {
            window: window.clone(),
            object: Object::new(allocation, texels, Some(sampling))?,
            gives_small_integers: channel.gives_floats(false)
                && !channel.gives_floats(sampling.reads_integers),
            element: PhantomData,
        })
    }

    /// The extents of the array or the buffer under it, outermost first.
    pub fn extents(&self) -> &[usize] {
        &self.window.extents
    }
}

impl Untyped {
    /// Adds a texture object.
    pub fn texture<T>(&mut self, texture: &Texture<T>) {
        let object = PassedAs::Object(texture.object.clone());
        self.0.push(Slot::of(&texture.window, false, object));
    }

    /// Adds a surface object, for an array that the kernel only reads.
    pub fn surface<T: Texel>(&mut self, array: &CudaArray<T>) -> Result {
        self.0.push(array.slot(false)?);
        Ok(())
    }

    /// Adds a surface object, for an array that the kernel may write.
    pub fn surface_mut<T: Texel>(&mut self, array: &mut CudaArray<T>) -> Result {
        self.0.push(array.slot(true)?);
        array.window.awaits_output = false;
        Ok(())
    }
}

fn check_dimensions(parameter: &str, extents: &[usize], dimensions: usize) -> Result {
    (extents.len() == dimensions).then_some(()).ok_or_else(|| {
        Error::BadInput(format!(
            "a `{parameter}` parameter is {dimensions}-D, and this argument's extents are \
             {extents:?}: call `.shaped` on the buffer that it is made from"
        ))
    })
}

macro_rules! texel_arguments {
    ($($dimensions:literal: $texture:ident, $surface:ident, $writable:ident;)*) => {$(
        impl<T: Texel> Argument<device::$texture<T>> for &Texture<T> {
            fn add_to(self, arguments: &mut Untyped) -> Result {
                check_dimensions(stringify!($texture), self.extents(), $dimensions)?;
                if self.gives_small_integers {
                    return Err(Error::BadInput(
                        "a Rust kernel samples small integers as floats: leave `reads_integers` \
                         off, or pass the array as a surface".into(),
                    ));
                }
                arguments.texture(self);
                Ok(())
            }
        }

        impl<T: Texel> Argument<device::$surface<T>> for &CudaArray<T> {
            fn add_to(self, arguments: &mut Untyped) -> Result {
                check_dimensions(stringify!($surface), self.extents(), $dimensions)?;
                arguments.surface(self)
            }
        }

        impl<T: Texel> Argument<device::$writable<T>> for &mut CudaArray<T> {
            fn add_to(self, arguments: &mut Untyped) -> Result {
                check_dimensions(stringify!($writable), self.extents(), $dimensions)?;
                arguments.surface_mut(self)
            }
        }
    )*};
}

texel_arguments! {
    1: Texture1, Surface1, Surface1Mut;
    2: Texture2, Surface2, Surface2Mut;
    3: Texture3, Surface3, Surface3Mut;
}
