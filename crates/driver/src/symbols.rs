//! The driver's functions, found at run time, so that the program starts where there is no driver.
//!
//! cust expects the linker to find `cuInit` and the rest in libcuda. We define those symbols here
//! instead, and each one calls the function of the same name in the driver.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use cust::sys::{CUjit_option, CUresult};
use libloading::Library;

const LIBRARY: &str = if cfg!(windows) {
    "nvcuda.dll"
} else {
    "libcuda.so.1"
};

const SUCCESS: u32 = 0;
/// `CUDA_ERROR_NOT_FOUND`, for a function that the driver lacks.
const NOT_FOUND: u32 = 500;
/// `CUDA_ERROR_UNKNOWN`. cust's enum lacks the newer codes, so we give it this one for every
/// failure, and keep the real code in `LAST_ERROR`.
const UNKNOWN: u32 = 999;

thread_local! {
    static LAST_ERROR: Cell<u32> = const { Cell::new(SUCCESS) };
    static JIT_LOG: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Opens the driver, or says why it cannot be opened.
pub(crate) fn library() -> Result<&'static Library, &'static str> {
    static DRIVER: OnceLock<Result<Library, String>> = OnceLock::new();
    // SAFETY: NVIDIA's driver may be loaded at any time.
    let open = || unsafe { Library::new(LIBRARY) }.map_err(|error| error.to_string());
    DRIVER.get_or_init(open).as_ref().map_err(String::as_str)
}

/// The real code of the last call that failed on this thread.
pub(crate) fn take_last_error() -> u32 {
    LAST_ERROR.replace(SUCCESS)
}

/// What the driver's compiler said of the last module that this thread loaded.
pub(crate) fn take_jit_log() -> String {
    JIT_LOG.take()
}

/// The driver's name and description of an error code.
pub(crate) fn describe(code: u32) -> String {
    let text = |look_up: unsafe extern "C" fn(u32, *mut *const c_char) -> u32| {
        let mut text = std::ptr::null();
        // SAFETY: on success the driver has pointed `text` at a static string.
        unsafe {
            (look_up(code, &mut text) == SUCCESS).then(|| CStr::from_ptr(text).to_string_lossy())
        }
    };
    match text(cuGetErrorName).zip(text(cuGetErrorString)) {
        Some((name, meaning)) => format!("{name} ({meaning})"),
        None => format!("CUDA error {code}"),
    }
}

fn noted(code: u32) -> u32 {
    if code == SUCCESS {
        return SUCCESS;
    }
    LAST_ERROR.set(code);
    UNKNOWN
}

/// Calls the driver's function `$name`, with arguments of these types.
macro_rules! call_driver {
    ($name:ident($($argument:expr => $type:ty),*)) => {{
        type Function = unsafe extern "C" fn($($type),*) -> u32;
        static FUNCTION: OnceLock<Option<Function>> = OnceLock::new();
        // SAFETY: the signature is that of cuda.h, and the caller keeps the function's contract.
        noted(unsafe {
            let find = || Some(*library().ok()?.get::<Function>(stringify!($name).as_bytes()).ok()?);
            FUNCTION.get_or_init(find).map_or(NOT_FOUND, |function| function($($argument),*))
        })
    }};
}

macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> u32 {
            call_driver!($name($($argument => $type),*))
        }
    )*};
}

/// A handle, or the address of something that is passed through untouched.
type Ptr = *mut c_void;

forward! {
    cuInit(flags: c_uint);
    cuDriverGetVersion(version: Ptr);
    cuGetErrorName(code: u32, text: *mut *const c_char);
    cuGetErrorString(code: u32, text: *mut *const c_char);
    cuDeviceGet(device: Ptr, ordinal: c_int);
    cuDeviceGetName(name: Ptr, len: c_int, device: c_int);
    cuDeviceGetAttribute(value: Ptr, attribute: c_uint, device: c_int);
    cuDeviceTotalMem_v2(bytes: Ptr, device: c_int);
    cuDevicePrimaryCtxRetain(context: Ptr, device: c_int);
    cuDevicePrimaryCtxRelease_v2(device: c_int);
    cuCtxSetCurrent(context: Ptr);
    cuCtxSynchronize();
    cuCtxGetLimit(value: Ptr, limit: c_uint);
    cuCtxSetLimit(limit: c_uint, value: usize);
    cuMemGetInfo_v2(free: Ptr, total: Ptr);
    cuMemAlloc_v2(address: Ptr, bytes: usize);
    cuMemFree_v2(address: u64);
    cuMemAllocHost_v2(start: Ptr, bytes: usize);
    cuMemFreeHost(start: Ptr);
    cuMemsetD8Async(address: u64, value: u8, bytes: usize, stream: Ptr);
    cuMemcpyHtoD_v2(to: u64, from: Ptr, bytes: usize);
    cuMemcpyHtoDAsync_v2(to: u64, from: Ptr, bytes: usize, stream: Ptr);
    cuMemcpyDtoHAsync_v2(to: Ptr, from: u64, bytes: usize, stream: Ptr);
    cuMemcpyDtoDAsync_v2(to: u64, from: u64, bytes: usize, stream: Ptr);
    cuMemcpy3DAsync_v2(description: Ptr, stream: Ptr);
    cuArray3DCreate_v2(array: Ptr, description: Ptr);
    cuArrayDestroy(array: Ptr);
    cuTexObjectCreate(handle: Ptr, resource: Ptr, texture: Ptr, view: Ptr);
    cuTexObjectDestroy(handle: u64);
    cuSurfObjectCreate(handle: Ptr, resource: Ptr);
    cuSurfObjectDestroy(handle: u64);
    cuModuleUnload(module: Ptr);
    cuModuleGetFunction(function: Ptr, module: Ptr, name: Ptr);
    cuModuleGetGlobal_v2(address: Ptr, bytes: Ptr, module: Ptr, name: Ptr);
    cuFuncGetAttribute(value: Ptr, attribute: c_uint, function: Ptr);
    cuFuncGetModule(module: Ptr, function: Ptr);
    cuFuncSetAttribute(function: Ptr, attribute: c_uint, value: c_int);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks: Ptr, function: Ptr, threads: c_int, shared: usize);
    cuLaunchKernel(
        function: Ptr, grid_x: c_uint, grid_y: c_uint, grid_z: c_uint, block_x: c_uint,
        block_y: c_uint, block_z: c_uint, shared: c_uint, stream: Ptr, arguments: Ptr, extra: Ptr
    );
    cuStreamCreateWithPriority(stream: Ptr, flags: c_uint, priority: c_int);
    cuStreamDestroy_v2(stream: Ptr);
    cuStreamSynchronize(stream: Ptr);
    cuStreamWaitEvent(stream: Ptr, event: Ptr, flags: c_uint);
    cuEventCreate(event: Ptr, flags: c_uint);
    cuEventDestroy_v2(event: Ptr);
    cuEventRecord(event: Ptr, stream: Ptr);
    cuEventSynchronize(event: Ptr);
    cuEventElapsedTime(milliseconds: Ptr, start: Ptr, end: Ptr);
}

/// `cuTensorMapEncodeTiled`, which is newer than cust. It asks for no interleaving and no promotion.
///
/// # Safety
///
/// As in cuda.h.
pub(crate) unsafe fn encode_tiled(
    map: Ptr,
    element: c_uint,
    address: u64,
    [extents, strides]: [&[u64]; 2],
    [tile, steps]: [&[u32]; 2],
    swizzle: c_uint,
    fill: c_uint,
) -> CUresult {
    // `CU_TENSOR_MAP_L2_PROMOTION_L2_128B`. It helps where rows do not start at a line of the cache.
    const FETCH_WHOLE_LINES: c_uint = 2;
    let code = call_driver!(cuTensorMapEncodeTiled(
        map => Ptr, element => c_uint, extents.len() as u32 => u32, address => u64,
        extents.as_ptr() => *const u64, strides.as_ptr() => *const u64,
        tile.as_ptr() => *const u32, steps.as_ptr() => *const u32,
        0 => c_uint, swizzle => c_uint, FETCH_WHOLE_LINES => c_uint, fill => c_uint
    ));
    as_result(code)
}

/// `cuLaunchKernelEx`, which is newer than cust.
///
/// # Safety
///
/// As in cuda.h.
pub(crate) unsafe fn launch_with_attributes(
    config: Ptr,
    function: Ptr,
    arguments: Ptr,
) -> CUresult {
    let no_extra = std::ptr::null_mut();
    as_result(call_driver!(cuLaunchKernelEx(
        config => Ptr, function => Ptr, arguments => Ptr, no_extra => Ptr
    )))
}

fn as_result(code: u32) -> CUresult {
    match code {
        SUCCESS => CUresult::CUDA_SUCCESS,
        _ => CUresult::CUDA_ERROR_UNKNOWN,
    }
}

/// cust cannot ask for the log of the driver's compiler. We give cust no options, so this call can
/// put the options that ask for the log in their place.
#[unsafe(no_mangle)]
unsafe extern "C" fn cuModuleLoadDataEx(module: Ptr, image: Ptr, _: c_uint, _: Ptr, _: Ptr) -> u32 {
    let mut log = vec![0_u8; 16 << 10];
    let mut options = [
        CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
        CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
    ];
    let mut values: [Ptr; 2] = [
        log.as_mut_ptr().cast(),
        std::ptr::without_provenance_mut(log.len()),
    ];
    let code = call_driver!(cuModuleLoadDataEx(
        module => Ptr,
        image => Ptr,
        2 => c_uint,
        options.as_mut_ptr() => *mut CUjit_option,
        values.as_mut_ptr() => *mut Ptr
    ));
    let text = CStr::from_bytes_until_nul(&log).unwrap_or_default();
    JIT_LOG.set(text.to_string_lossy().into_owned());
    code
}
