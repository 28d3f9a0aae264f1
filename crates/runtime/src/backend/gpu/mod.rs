//! An NVIDIA GPU, through cust.

mod driver;
mod failure;
mod queue;
mod stack;
#[cfg(not(target_os = "linux"))]
mod uncalled;

use std::collections::HashMap;
use std::ffi::CString;
use std::ptr::{self, NonNull};
use std::sync::{Arc, Mutex};

use cust::context::{Context, CurrentContext};
use cust::memory::{self, DevicePointer};
use cust::sys::{self, CUdevice_attribute as Attribute};
use cust::{CudaApiVersion, CudaFlags};

use self::failure::Explain;
pub(super) use self::queue::Event;
use super::{Backend, Queue, check_variable_size};
use crate::ordering::lock;
use crate::ptx::Module;
use crate::{DeviceInfo, Error, GpuInfo, Result};

const LOWEST_COMPUTE: u32 = 70;

pub(super) struct Gpu {
    info: DeviceInfo,
    // Before the context, so that they are dropped first.
    modules: Mutex<HashMap<String, Arc<cust::module::Module>>>,
    context: Context,
}

impl Gpu {
    /// Opens the first GPU that `CUDA_VISIBLE_DEVICES` leaves.
    pub fn open() -> Result<Self> {
        driver::library().map_err(failure::no_driver)?;
        cust::init(CudaFlags::empty()).or_explain("start the driver")?;
        let device = cust::device::Device::get_device(0).or_explain("find a GPU")?;
        let info = describe(device)?;
        if info.compute < LOWEST_COMPUTE {
            return Err(Error::Unavailable(format!(
                "the {} is older than compute capability 7.0: use the simulator",
                info.name
            )));
        }
        Ok(Self {
            info,
            modules: Mutex::default(),
            context: Context::new(device).or_explain("open the GPU")?,
        })
    }

    /// A context belongs to a thread, and a `Device` may move between threads.
    fn enter(&self) -> Result {
        CurrentContext::set_current(&self.context).or_explain("use the GPU")
    }

    fn load(&self, module: &Module) -> Result<Arc<cust::module::Module>> {
        self.enter()?;
        let mut modules = lock(&self.modules);
        if let Some(loaded) = modules.get(&module.name) {
            return Ok(loaded.clone());
        }
        let text = c_string(&module.text)?;
        stack::make_room_for(&module.text)?;
        let loaded = cust::module::Module::from_ptx_cstr(&text, &[])
            .or_explain(&format!("load {}", module.name))?;
        Ok(modules
            .entry(module.name.clone())
            .or_insert(Arc::new(loaded))
            .clone())
    }

    fn wait_for_all(&self) -> Result {
        self.enter()?;
        CurrentContext::synchronize().or_explain("wait for the GPU")
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // The modules are unloaded next. Nobody is left to hear of a failure.
        let _ = self.wait_for_all();
    }
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text)
        .map_err(|_| Error::BadInput("the PTX holds a NUL byte: it must be text".into()))
}

fn describe(device: cust::device::Device) -> Result<DeviceInfo> {
    let doing = "ask the GPU for its limits";
    // cust's own list of attributes stops before those of Volta.
    let attribute = |attribute: Attribute| {
        let mut value = 0;
        // SAFETY: `value` is there to be written.
        unsafe { sys::cuDeviceGetAttribute(&mut value, attribute, device.as_raw()) }
            .or_explain(doing)
            .map(|()| value as u32)
    };
    let version = CudaApiVersion::get().or_explain(doing)?;
    let gpu = GpuInfo {
        driver_cuda_version: [version.major() as u32, version.minor() as u32],
        memory_bytes: device.total_memory().or_explain(doing)? as u64,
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
        name: device.name().or_explain(doing)?,
        compute: 10 * attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
            + attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
        multiprocessors: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        max_shared_bytes: attribute(
            Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
        )?
        .into(),
        loads_any_target: false,
        gpu: Some(gpu),
    })
}

impl Backend for Gpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn free_bytes(&self) -> Result<u64> {
        self.enter()?;
        let (free, _) = memory::mem_get_info().or_explain("ask for the free memory")?;
        Ok(free as u64)
    }

    fn allocate(&self, size: usize, poison: u8) -> Result<u64> {
        self.enter()?;
        let doing = format!("allocate {size} bytes on the GPU");
        // SAFETY: the memory is filled before anything reads it. The driver refuses a size of zero.
        unsafe {
            let address = memory::cuda_malloc::<u8>(size.max(1))
                .or_explain(&doing)?
                .as_raw();
            // Every stream waits for the null stream.
            sys::cuMemsetD8Async(address, poison, size.max(1), ptr::null_mut())
                .or_explain(&doing)?;
            Ok(address)
        }
    }

    fn free(&self, address: u64) {
        // After a fault nothing can be freed, and nothing needs to be.
        if self.wait_for_all().is_ok() {
            // SAFETY: `allocate` gave the address, and no work is left that uses it.
            let _ = unsafe { memory::cuda_free(DevicePointer::<u8>::from_raw(address)) };
        }
    }

    fn allocate_pinned(&self, size: usize) -> Result<NonNull<u8>> {
        self.enter()?;
        let doing = format!("pin {size} bytes of host memory");
        // SAFETY: the caller fills the memory.
        let start = unsafe { memory::cuda_malloc_locked::<u8>(size.max(1)) }.or_explain(&doing)?;
        NonNull::new(start).ok_or_else(|| Error::Unavailable(format!("cannot {doing}")))
    }

    unsafe fn free_pinned(&self, start: NonNull<u8>, _: usize) {
        if self.wait_for_all().is_ok() {
            // SAFETY: the caller's promise, and no copy is left that uses it.
            let _ = unsafe { memory::cuda_free_locked(start.as_ptr()) };
        }
    }

    fn set_variable(&self, module: &Module, symbol: &str, value: &[u8]) -> Result {
        let doing = format!("set `{symbol}`");
        let loaded = self.load(module)?;
        // cust keeps a module's handle to itself, and panics on a variable of another size.
        let kernel = module
            .parsed()?
            .kernel_names()
            .first()
            .copied()
            .unwrap_or_default();
        let function = loaded.get_function(kernel).or_explain(&doing)?;
        let (mut handle, mut address, mut size) = (ptr::null_mut(), 0, 0);
        self.wait_for_all()?;
        // SAFETY: the results are there to be written, and the copy stays inside the variable.
        unsafe {
            sys::cuFuncGetModule(&mut handle, function.to_raw()).or_explain(&doing)?;
            sys::cuModuleGetGlobal_v2(&mut address, &mut size, handle, c_string(symbol)?.as_ptr())
                .or_explain(&doing)?;
            check_variable_size(symbol, size as u64, value)?;
            memory::memcpy_htod(address, value.as_ptr().cast(), size).or_explain(&doing)
        }
    }

    fn queue(self: Arc<Self>) -> Result<Box<dyn Queue>> {
        Ok(Box::new(queue::GpuQueue::new(self)?))
    }
}
