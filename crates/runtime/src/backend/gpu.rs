//! An NVIDIA GPU as a device.

use std::collections::HashMap;
use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use warplab_driver::{self as driver, Attribute, Kernel, KernelAttribute};

use warplab_sim::{Filter, Sampling, Storage, TensorMap, Texels};

use super::interface::{Backend, Call, Mark, Queue, Ran, check_variable_size};
use crate::error::{Error, Result};
use crate::info::{DeviceInfo, GpuInfo};
use crate::occupancy::Occupancy;
use crate::ordering::lock;
use crate::ptx::Module;
use crate::shape::Dims;
use crate::stack;

pub(super) struct Gpu {
    info: DeviceInfo,
    modules: Mutex<HashMap<String, Arc<driver::Module>>>,
    card: Arc<driver::Gpu>,
}

impl Gpu {
    pub fn open() -> Result<Self> {
        let card = driver::Gpu::open()?;
        Ok(Self {
            info: describe(&card)?,
            modules: Mutex::default(),
            card: Arc::new(card),
        })
    }

    fn load(&self, module: &Module) -> Result<Arc<driver::Module>> {
        let mut modules = lock(&self.modules);
        if let Some(loaded) = modules.get(&module.name) {
            return Ok(loaded.clone());
        }
        // The driver sizes the stack itself if it can see how deep the calls go. If not, it gives 1 KiB.
        if stack::may_be_unbounded(&module.text) {
            self.card.reserve_stack(stack::BYTES)?;
        }
        let loaded = Arc::new(driver::Module::load(
            self.card.clone(),
            &module.name,
            &module.text,
        )?);
        modules.insert(module.name.clone(), loaded.clone());
        Ok(loaded)
    }

    /// Refuses a block that needs too many registers, and allows shared memory past 48 KiB.
    fn prepare(&self, kernel: &Kernel, call: &Call) -> Result {
        let most = kernel.attribute(KernelAttribute::MaxThreadsPerBlock)?;
        let block = Dims(call.launch.block);
        if block.count() > most.into() {
            return Err(Error::BadInput(format!(
                "`{}` uses {} registers a thread, so this GPU's limit is {most} threads in a \
                 block, not {block}: use a smaller block",
                call.launch.signature().name,
                kernel.attribute(KernelAttribute::NumRegisters)?
            )));
        }
        if call.launch.dynamic_shared_bytes == 0 {
            return Ok(());
        }
        // The limit belongs to the kernel, which another thread may be launching with another size.
        // So every launch sets the same one: all that the GPU allows.
        let fixed = kernel.attribute(KernelAttribute::SharedMemorySizeBytes)?;
        Ok(kernel.allow_dynamic_shared_bytes(self.info.max_shared_bytes as i32 - fixed as i32)?)
    }

    fn check_together(&self, kernel: &Kernel, Call { launch, .. }: &Call) -> Result {
        let in_each = match launch.cooperative {
            true => kernel.resident_blocks(launch.block, launch.dynamic_shared_bytes)?,
            false => 0,
        };
        let resident = u64::from(in_each) * u64::from(self.info.multiprocessors);
        Ok(launch.check_together(self.info.compute, resident)?)
    }

    fn occupancy(&self, kernel: &Kernel, call: &Call) -> Result<Option<Occupancy>> {
        let (block, dynamic) = (call.launch.block, call.launch.dynamic_shared_bytes);
        let blocks = kernel.resident_blocks(block, dynamic)?;
        let resources = [
            kernel.attribute(KernelAttribute::NumRegisters)?,
            kernel.attribute(KernelAttribute::SharedMemorySizeBytes)? + dynamic,
            kernel.attribute(KernelAttribute::LocalSizeBytes)?,
        ];
        let gpu = self.info.gpu.as_ref();
        Ok(gpu.map(|gpu| Occupancy::new(gpu, block.iter().product(), resources, blocks)))
    }
}

fn describe(card: &driver::Gpu) -> Result<DeviceInfo> {
    let attribute = |which| card.attribute(which);
    let gpu = GpuInfo {
        driver_cuda_version: card.driver_cuda_version()?,
        memory_bytes: card.memory_bytes()?,
        l2_bytes: attribute(Attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?.into(),
        threads_per_multiprocessor: attribute(
            Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
        )?,
        blocks_per_multiprocessor: attribute(
            Attribute::CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR,
        )?,
        registers_per_multiprocessor: attribute(
            Attribute::CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR,
        )?,
        shared_bytes_per_multiprocessor: attribute(
            Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
        )?,
    };
    Ok(DeviceInfo {
        name: card.name()?,
        compute: card.compute()?,
        multiprocessors: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        max_shared_bytes: attribute(
            Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
        )?
        .into(),
        loads_any_target: false,
        gpu: Some(gpu),
    })
}

fn resource(texels: &Texels) -> driver::Resource {
    driver::Resource {
        address: texels.address,
        format: texels.format.channel as u32,
        channels: texels.format.channels,
        extents: [0, 1, 2].map(|axis| *texels.extents.get(axis).unwrap_or(&0) as usize),
        pitch: texels.pitch as usize,
        is_array: texels.storage == Storage::Array,
    }
}

impl Backend for Gpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn free_bytes(&self) -> Result<u64> {
        Ok(self.card.free_bytes()?)
    }

    fn allocate(&self, size: usize, poison: u8) -> Result<u64> {
        Ok(self.card.allocate(size, poison)?)
    }

    fn free(&self, address: u64) {
        self.card.free(address);
    }

    fn allocate_pinned(&self, size: usize) -> Result<NonNull<u8>> {
        Ok(self.card.allocate_pinned(size)?)
    }

    unsafe fn free_pinned(&self, start: NonNull<u8>, _: usize) {
        // SAFETY: the caller's promise.
        unsafe { self.card.free_pinned(start) }
    }

    fn set_variable(&self, module: &Module, symbol: &str, value: &[u8]) -> Result {
        let loaded = self.load(module)?;
        let any_kernel = module.parsed()?.kernel_names().first().copied();
        let variable = loaded.variable(symbol, any_kernel.unwrap_or_default())?;
        check_variable_size(symbol, variable.size() as u64, value)?;
        Ok(variable.set(value)?)
    }

    fn encode_tensor_map(&self, map: &TensorMap) -> Result<[u8; TensorMap::BYTES]> {
        let (extents, strides): (Vec<_>, Vec<_>) = map
            .axes
            .iter()
            .map(|axis| (axis.extent, axis.stride))
            .unzip();
        let (tile, steps): (Vec<_>, Vec<_>) =
            map.axes.iter().map(|axis| (axis.tile, axis.step)).unzip();
        Ok(self.card.encode_tensor_map(&driver::Tiled {
            address: map.address,
            element: map.element as u32,
            extents: &extents,
            strides: &strides,
            tile: &tile,
            steps: &steps,
            swizzle: map.swizzle as u32,
            fills_with_nan: map.fills_with_nan,
        })?)
    }

    fn allocate_array(&self, texels: &Texels) -> Result<u64> {
        Ok((self.card).allocate_array(&resource(texels), texels.fits_a_surface())?)
    }

    fn free_array(&self, array: u64) {
        self.card.free_array(array);
    }

    fn create_object(&self, texels: &Texels, sampling: Option<Sampling>) -> Result<u64> {
        let sampler = sampling.map(|sampling| driver::Sampler {
            address_modes: sampling.address_modes.map(|mode| mode as u32),
            is_linear: sampling.filter == Filter::Linear,
            is_normalized: sampling.is_normalized,
            reads_integers: !texels.format.channel.gives_floats(sampling.reads_integers),
            border: sampling.border,
        });
        Ok((self.card).create_object(&resource(texels), sampler.as_ref())?)
    }

    fn destroy_object(&self, handle: u64, is_surface: bool) {
        self.card.destroy_object(handle, is_surface);
    }

    fn queue(self: Arc<Self>) -> Result<Box<dyn Queue>> {
        let stream = driver::Stream::new(self.card.clone())?;
        Ok(Box::new(GpuQueue { stream, gpu: self }))
    }
}

struct GpuQueue {
    stream: driver::Stream,
    gpu: Arc<Gpu>,
}

impl Queue for GpuQueue {
    unsafe fn upload(&self, from: *const u8, to: u64, size: usize) -> Result {
        // SAFETY: the caller's promise.
        Ok(unsafe { self.stream.upload(from, to, size) }?)
    }

    unsafe fn download(&self, from: u64, to: *mut u8, size: usize) -> Result {
        // SAFETY: the caller's promise.
        Ok(unsafe { self.stream.download(from, to, size) }?)
    }

    fn copy(&self, from: u64, to: u64, size: usize) -> Result {
        Ok(self.stream.copy(from, to, size)?)
    }

    fn copy_array(&self, array: &Texels, address: u64, fills_array: bool) -> Result {
        Ok((self.stream).copy_array(&resource(array), address, fills_array)?)
    }

    fn zero(&self, address: u64, size: usize) -> Result {
        Ok(self.stream.zero(address, size)?)
    }

    fn launch(&self, call: &Call) -> Result<Ran> {
        let module = self.gpu.load(call.module)?;
        let kernel = module.kernel(&call.launch.signature().symbol)?;
        self.gpu.prepare(&kernel, call)?;
        self.gpu.check_together(&kernel, call)?;

        let (launch, stream) = (call.launch, &self.stream);
        let start = call.wait.then(|| stream.record()).transpose()?;
        // SAFETY: the arguments of a `Call` have been checked against the kernel's parameters.
        unsafe {
            stream.launch(
                &kernel,
                launch.grid,
                launch.block,
                launch.dynamic_shared_bytes,
                driver::Together {
                    cluster: launch.cluster,
                    cooperative: launch.cooperative,
                },
                &launch.arguments,
            )?;
        }
        let Some(start) = start else {
            return Ok(Ran::default());
        };
        let end = stream.record()?;
        stream.synchronize()?;
        Ok(Ran {
            time: end.since(&start)?,
            occupancy: self.gpu.occupancy(&kernel, call)?,
            ..Ran::default()
        })
    }

    fn mark(&self) -> Result<Mark> {
        Ok(Mark(Some(self.stream.record()?)))
    }

    fn wait(&self, mark: &Mark) -> Result {
        Ok((mark.0.as_ref()).map_or(Ok(()), |event| self.stream.wait(event))?)
    }

    fn synchronize(&self) -> Result {
        Ok(self.stream.synchronize()?)
    }

    fn raw(&self) -> Option<*mut c_void> {
        Some(self.stream.raw())
    }
}
