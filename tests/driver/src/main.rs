//! Makes good and bad calls to whichever CUDA driver it finds, and prints a line for each.
//!
//! It passes no pointer on which NVIDIA's driver would crash, and prints nothing that differs between
//! cards of compute capability 9.0.

use std::ffi::CString;
use std::process::Command;

use warplab_probe::{PTX, Word, cu, download, get, launch, ok, start, text_at, upload, words_at};

/// Prints a call as it is written, its code, and the values that follow it.
macro_rules! show {
    ($name:ident($($argument:expr),*) $(=> $value:expr)?) => {{
        let arguments: &[&str] = &[$(stringify!($argument)),*];
        let code = name_of(cu!($name($($argument),*)));
        print!("{}({}): {code}", stringify!($name), arguments.join(", "));
        $(print!(" {:?}", $value);)?
        println!();
    }};
}

const FAULTS: [&str; 4] = ["null", "misaligned", "assert", "trap"];
const HUGE: u64 = 1 << 60;

fn name_of(code: u32) -> String {
    text_at({
        let mut name = 0_u64;
        ok!(cuGetErrorName(code, &mut name));
        name
    })
}

fn main() {
    if let Some(kind) = std::env::args().nth(1) {
        return fault(&kind);
    }
    contexts();
    let module = start();
    look_ups();
    memory();
    copies();
    modules(module);
    launches(module);
    streams();
    textures();
    // A fault ends a process's use of CUDA.
    for kind in FAULTS {
        let mut again = Command::new(std::env::current_exe().unwrap());
        assert!(again.arg(kind).status().unwrap().success());
    }
}

fn contexts() {
    let (mut out, mut number) = (0_u64, 0_i32);
    println!("# before cuInit");
    show!(cuDeviceGet(&mut number, 0));
    show!(cuMemAlloc_v2(&mut out, 4));
    show!(cuInit(1));
    show!(cuInit(0));
    println!("# the device");
    show!(cuDeviceGet(&mut number, 99));
    show!(cuDeviceGet(0, 0));
    show!(cuDeviceGetAttribute(&mut number, 9999, 0));
    let limits = [1, 2, 4, 5, 6, 8, 9, 10, 39, 75, 76, 81, 97, 106, 111];
    println!(
        "limits: {:?}",
        limits.map(|limit| get!(cuDeviceGetAttribute(limit, 0)))
    );
    println!("# contexts");
    show!(cuCtxGetCurrent(&mut out) => out);
    show!(cuMemAlloc_v2(&mut out, 4));
    show!(cuCtxSynchronize());
    show!(cuCtxPopCurrent_v2(&mut out));
    show!(cuDevicePrimaryCtxRelease_v2(0));
    let primary = get!(cuDevicePrimaryCtxRetain(0));
    show!(cuCtxSetCurrent(primary));
    show!(cuCtxCreate_v2(&mut out, 0x7000, 0));
    let own = get!(cuCtxCreate_v2(0, 0));
    show!(cuCtxGetCurrent(&mut out) => out == own);
    show!(cuCtxDestroy_v2(own));
    show!(cuCtxGetCurrent(&mut out) => out == primary);
    show!(cuCtxGetLimit(&mut out, 0) => out);
    show!(cuCtxSetLimit(0, 4096) => get!(cuCtxGetLimit(0)));
    show!(cuCtxGetLimit(&mut out, 99));
    show!(cuDevicePrimaryCtxRelease_v2(0));
    show!(cuMemAlloc_v2(&mut out, 4));
}

fn look_ups() {
    let (mut out, mut how) = (0_u64, 0_u32);
    let is = |address: u64, symbol| address == warplab_probe::symbol(symbol);
    println!("# look-ups");
    show!(cuGetErrorName(12345, &mut out) => out);
    show!(cuGetProcAddress_v2(c"cuCtxCreate", &mut out, 3020, 0, &mut how) => is(out, "cuCtxCreate_v2"));
    show!(cuGetProcAddress_v2(c"cuCtxCreate", &mut out, 12000, 0, &mut how) => is(out, "cuCtxCreate_v3"));
    show!(cuGetProcAddress_v2(c"cuMemcpy", &mut out, 12000, 2, &mut how) => is(out, "cuMemcpy_ptds"));
    show!(cuGetProcAddress_v2(c"cuAbsent", &mut out, 12000, 0, &mut how) => (out, how));
    show!(cuGetProcAddress_v2(c"cuGetProcAddress", &mut out, 10000, 0, &mut how) => (out, how));
    show!(cuGetProcAddress_v2(c"cuInit", &mut out, 99000, 0, &mut how));
}

fn memory() {
    let (mut out, mut size, mut number) = (0_u64, 0_u64, 0_u32);
    println!("# memory");
    show!(cuMemAlloc_v2(&mut out, 0));
    show!(cuMemAlloc_v2(&mut out, HUGE));
    show!(cuMemAlloc_v2(0, 4));
    show!(cuMemAllocPitch_v2(&mut out, &mut size, 100, 3, 4) => size);
    show!(cuMemAllocPitch_v2(&mut out, &mut size, 100, 3, 3));
    show!(cuMemAllocManaged(&mut out, 0, 1));
    show!(cuMemAllocManaged(&mut out, 4, 0));
    show!(cuMemAllocHost_v2(&mut out, 0) => out);
    show!(cuMemAllocAsync(&mut out, 0, 0) => out);
    show!(cuMemAllocAsync(&mut out, HUGE, 0));
    let (buffer, pinned) = (upload(&[0; 64]), get!(cuMemAllocHost_v2(64)));
    show!(cuMemGetAddressRange_v2(&mut out, &mut size, buffer + 9) => (out == buffer, size));
    show!(cuPointerGetAttribute(&mut number, 2, buffer) => number);
    show!(cuPointerGetAttribute(&mut number, 2, pinned) => number);
    show!(cuPointerGetAttribute(&mut number, 2, &size));
    show!(cuMemHostGetDevicePointer_v2(&mut out, pinned, 0) => out == pinned);
    show!(cuMemFree_v2(0));
    show!(cuMemFree_v2(buffer + 4));
    show!(cuMemFreeHost(buffer));
    show!(cuMemFree_v2(buffer));
    show!(cuMemFree_v2(buffer));
    show!(cuMemcpyDtoH_v2(&mut out, buffer, 4));
    show!(cuMemFreeHost(pinned));
    let mut own = vec![0_u8; 8192];
    show!(cuMemHostRegister_v2(&mut own[..], 8192, 0));
    show!(cuMemHostRegister_v2(&mut own[..], 8192, 0));
    show!(cuMemHostUnregister(&own[..]));
    show!(cuMemHostUnregister(&own[..]));
    let pool = get!(cuDeviceGetDefaultMemPool(0));
    let pooled = get!(cuMemAllocFromPoolAsync(1024, pool, 0));
    show!(cuMemPoolGetAttribute(pool, 7, &mut size) => size);
    show!(cuMemFreeAsync(pooled, 0));
    show!(cuMemPoolDestroy(pool));
}

fn copies() {
    let counting: [u32; 8] = std::array::from_fn(|i| i as u32);
    let (a, b, mut host) = (upload(&counting), upload(&[0; 8]), [0_u32; 4]);
    println!("# copies and fills");
    show!(cuMemcpyHtoD_v2(0, 0, 0));
    show!(cuMemcpyHtoD_v2(0, &host, 4));
    show!(cuMemcpyHtoD_v2(a, 0, 4));
    show!(cuMemcpyHtoD_v2(a + 4, &counting, 32));
    show!(cuMemcpyDtoD_v2(b, a, HUGE));
    show!(cuMemcpyDtoD_v2(b + 4, a + 20, 8) => download(b, 4));
    show!(cuMemcpy(&mut host, a + 8, 16) => host);
    show!(cuMemsetD8_v2(b, 1, 5) => download(b, 2));
    show!(cuMemsetD16_v2(b, 2, 3) => download(b, 2));
    show!(cuMemsetD32_v2(b, 9, 8) => download(b, 8));
    show!(cuMemsetD32_v2(b + 1, 9, 1));
    show!(cuMemsetD32_v2(b, 9, HUGE));
    show!(cuMemsetD2D32_v2(b, 16, 5, 2, 2) => download(b, 8));
    // Columns 1 and 2 of a 2x4 matrix, and then element (1, 1) of both slices of a 2x2x2 cube.
    let to = (&mut host).word();
    let mut flat = [4, 0, 2, 0, a, 0, 16, 0, 0, 1, to, 0, 0, 8, 8, 2];
    show!(cuMemcpy2D_v2(&flat) => words_at(to, 4));
    flat[6] = 4;
    show!(cuMemcpy2D_v2(&flat));
    let (from, into) = (
        [4, 1, 0, 0, 2, 0, a, 0, 0, 8, 2],
        [0, 0, 0, 0, 1, to, 0, 0, 0, 4, 1],
    );
    let solid = [&from[..], &into, &[4, 1, 2]].concat();
    show!(cuMemcpy3D_v2(&solid[..]) => words_at(to, 2));
}

fn modules(module: u64) {
    let (mut out, mut size, mut number) = (0_u64, 0_u64, 0_i32);
    println!("# modules");
    show!(cuModuleLoadData(&mut out, 0));
    show!(cuModuleLoadData(&mut out, c"not a module"));
    show!(cuModuleLoad(&mut out, c"absent.ptx"));
    let broken = CString::new(PTX.replace("trap;", "trap ((")).unwrap();
    let mut log = [0_u8; 512];
    let (options, mut values) = ([5_u32, 6], [(&mut log).word(), 512]);
    show!(cuModuleLoadDataEx(&mut out, &*broken, 2, &options, &mut values) => log[0] != 0);
    show!(cuModuleGetFunction(&mut out, module, c"absent"));
    show!(cuModuleGetFunction(&mut out, 0, c"add"));
    show!(cuModuleGetGlobal_v2(&mut out, &mut size, module, c"absent"));
    show!(cuModuleGetGlobal_v2(&mut out, &mut size, module, c"answer") => (size, download(out, 1)));
    show!(cuMemFree_v2(out));
    show!(cuModuleGetFunctionCount(&mut number, module) => number);
    let [add, small] = [c"add", c"small"].map(|name| get!(cuModuleGetFunction(module, name)));
    show!(cuFuncGetName(&mut out, add) => text_at(out));
    show!(cuFuncGetParamInfo(add, 1, &mut out, &mut size) => (out, size));
    show!(cuFuncGetParamInfo(add, 2, &mut out, &mut size));
    show!(cuFuncGetAttribute(&mut number, 0, small) => number);
    show!(cuFuncGetAttribute(&mut number, 8, add) => number);
    show!(cuFuncSetAttribute(add, 8, 1 << 20));
    show!(cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut number, add, 256, 0) => number);
    show!(cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut number, add, 256, 40000) => number);
    show!(cuOccupancyMaxPotentialBlockSize(&mut size, &mut number, add, 0, 0, 0) => number);
    show!(cuOccupancyAvailableDynamicSMemPerBlock(&mut size, add, 8, 256) => size);
    show!(cuOccupancyAvailableDynamicSMemPerBlock(&mut size, add, 7, 256) => size);
    show!(cuOccupancyAvailableDynamicSMemPerBlock(&mut size, add, 1, 256) => size);

    let (ptx, mut linker) = (CString::new(PTX).unwrap(), 0_u64);
    show!(cuLinkCreate_v2(0, 0, 0, &mut linker));
    show!(cuLinkAddData_v2(
        linker,
        1,
        &*ptx,
        PTX.len() + 1,
        c"probe",
        0,
        0,
        0
    ));
    show!(cuLinkComplete(linker, &mut out, &mut size));
    let linked = get!(cuModuleLoadData(out));
    show!(cuLinkDestroy(linker));
    show!(cuModuleGetFunction(&mut out, linked, c"add"));
    show!(cuModuleUnload(linked));
    let library = get!(cuLibraryLoadData(&*ptx, 0, 0, 0, 0, 0, 0));
    show!(cuLibraryGetKernel(&mut out, library, c"absent"));
    let kernel = get!(cuLibraryGetKernel(library, c"small"));
    show!(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0));
    show!(cuLibraryUnload(library));
}

fn launches(module: u64) {
    let [add, small] = [c"add", c"small"].map(|name| get!(cuModuleGetFunction(module, name)));
    let data = upload(&[0; 2]);
    let both = [(&data).word(), (&1_u32).word()];
    println!("# launches");
    show!(cuLaunchKernel(add, 1, 1, 1, 2, 1, 1, 0, 0, &both, 0) => download(data, 2));
    show!(cuLaunchKernel(0, 1, 1, 1, 1, 1, 1, 0, 0, &both, 0));
    show!(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0));
    show!(cuLaunchKernel(small, 0, 1, 1, 1, 1, 1, 0, 0, 0, 0));
    show!(cuLaunchKernel(small, 1, 65536, 1, 1, 1, 1, 0, 0, 0, 0));
    show!(cuLaunchKernel(small, 1, 1, 1, 2048, 1, 1, 0, 0, 0, 0));
    show!(cuLaunchKernel(small, 1, 1, 1, 128, 1, 1, 0, 0, 0, 0));
    show!(cuLaunchKernel(small, 1, 1, 1, 1, 1, 1, 65536, 0, 0, 0));
    show!(cuFuncSetAttribute(small, 8, 65536));
    show!(cuLaunchKernel(small, 1, 1, 1, 1, 1, 1, 65536, 0, 0, 0));
    let block = [data, 10];
    let extra = [1, (&block).word(), 2, (&12_u64).word(), 0];
    show!(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, 0, 0, &extra) => download(data, 2));
    show!(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, 0, &both, &extra));
    show!(cuLaunchCooperativeKernel(small, 4, 1, 1, 32, 1, 1, 0, 0, 0));
    show!(cuLaunchCooperativeKernel(
        small, 100000, 1, 1, 32, 1, 1, 0, 0, 0
    ));
    // Clusters of two blocks, in a grid of four and in a grid of three.
    let pairs: [u64; 9] = [4, 1 << 32 | 2, 1, 0, 0, 0, 0, 0, 0];
    let config = |blocks: u64| {
        [
            1 << 32 | blocks,
            1 << 32 | 1,
            1 << 32 | 1,
            0,
            0,
            (&pairs).word(),
            1,
        ]
    };
    show!(cuLaunchKernelEx(&config(4), small, 0, 0));
    show!(cuLaunchKernelEx(&config(3), small, 0, 0));

    let (managed, pinned) = (get!(cuMemAllocManaged(8, 1)), get!(cuMemAllocHost_v2(8)));
    for (kind, memory) in [("managed", managed), ("pinned", pinned)] {
        words_at(memory, 2).copy_from_slice(&[5, 6]);
        assert_eq!(launch(module, c"add", 2, 0, memory), 0);
        ok!(cuCtxSynchronize());
        println!("add in {kind} memory: {:?}", words_at(memory, 2));
    }

    #[repr(align(64))]
    struct Map(#[allow(dead_code)] [u8; 128]);
    let (mut map, matrix) = (Map([0; 128]), upload(&[0; 64]));
    let (extents, steps) = ([8_u64, 8], [1_u32, 1]);
    show!(cuTensorMapEncodeTiled(
        &mut map,
        7,
        2,
        matrix,
        &extents,
        &32_u64,
        &[4_u32, 4],
        &steps
    ));
    show!(cuTensorMapEncodeTiled(
        &mut map,
        7,
        2,
        matrix,
        &extents,
        &33_u64,
        &[4_u32, 4],
        &steps
    ));
}

fn streams() {
    extern "C" fn count(calls: &mut u32) {
        *calls += 1;
    }
    let (mut out, mut number, mut calls) = (0_u64, 0_i32, 0_u32);
    println!("# streams and events");
    show!(cuStreamCreate(&mut out, 8));
    let stream = get!(cuStreamCreateWithPriority(1, -100));
    show!(cuStreamGetPriority(stream, &mut number) => number);
    show!(cuStreamGetFlags(stream, &mut number) => number);
    show!(cuStreamQuery(stream));
    show!(cuLaunchHostFunc(
        stream,
        count as *const () as u64,
        &mut calls
    ));
    show!(cuStreamSynchronize(stream) => calls);
    show!(cuEventCreate(&mut out, 4));
    let [timed, untimed] = [0, 2].map(|flags| get!(cuEventCreate(flags)));
    show!(cuEventQuery(timed));
    show!(cuStreamWaitEvent(stream, timed, 0));
    show!(cuEventElapsedTime(&mut number, timed, timed));
    show!(cuEventRecord(timed, stream));
    show!(cuEventRecord(untimed, stream));
    show!(cuEventSynchronize(untimed));
    show!(cuEventElapsedTime(&mut number, timed, timed) => number);
    show!(cuEventElapsedTime(&mut number, timed, untimed));
    show!(cuEventRecord(0, stream));
    show!(cuStreamDestroy_v2(0));
    show!(cuStreamDestroy_v2(stream));
}

fn textures() {
    const FLOATS: u64 = 0x20 | 1 << 32;
    let (mut out, mut described, mut row) = (0_u64, [0_u64; 5], [0_u32; 3]);
    println!("# arrays, textures and surfaces");
    for attribute in [14, 21, 22, 23, 24, 51, 55, 56, 57, 58, 69, 70, 71, 72] {
        let value = get!(cuDeviceGetAttribute(attribute, 0));
        println!("attribute {attribute}: {value}");
    }
    show!(cuArray3DCreate_v2(&mut out, &[0, 0, 0, FLOATS, 0]));
    show!(cuArray3DCreate_v2(&mut out, &[131_073, 0, 0, FLOATS, 0]));
    show!(cuArray3DCreate_v2(&mut out, &[4, 0, 4, FLOATS, 0]));
    show!(cuArray3DCreate_v2(
        &mut out,
        &[4, 4, 0, FLOATS + (2 << 32), 0]
    ));
    show!(cuArray3DCreate_v2(&mut out, &[4, 4, 0, FLOATS + 1, 0]));
    let line = get!(cuArray3DCreate_v2(&[3, 0, 0, FLOATS, 2]));
    show!(cuArray3DGetDescriptor_v2(&mut described, line) => described);
    show!(cuMemcpyHtoA_v2(line, 0, &[1_u32, 2, 3], 12));
    show!(cuMemcpyHtoA_v2(line, 4, &[1_u32, 2, 3], 12));
    show!(cuMemcpyHtoA_v2(line, 2, &[1_u32, 2, 3], 4));
    show!(cuMemcpyAtoH_v2(&mut row, line, 4, 8) => row);

    let resource =
        |start: &[u64]| -> [u64; 18] { std::array::from_fn(|at| *start.get(at).unwrap_or(&0)) };
    let (rows, plain, mut linear) = (upload(&[0; 256]), [0_u32; 26], [0_u32; 26]);
    linear[3] = 1;
    let create = |what: &str, start: &[u64], texture: &[u32; 26]| {
        let code = cu!(cuTexObjectCreate(&mut 0_u64, &resource(start), texture, 0));
        println!("a texture on {what}: {}", name_of(code));
    };
    create("an array", &[0, line], &linear);
    create("no array", &[0, 0], &plain);
    create("rows", &[3, rows, FLOATS, 5, 2, 32], &linear);
    create(
        "integers to blend",
        &[3, rows, 3 | 1 << 32, 5, 2, 32],
        &linear,
    );
    create("an odd pitch", &[3, rows, FLOATS, 5, 2, 20], &plain);
    create("rows that overlap", &[3, rows, FLOATS, 9, 2, 32], &plain);
    create("linear memory", &[2, rows, FLOATS, 1024], &plain);
    create("an odd address", &[2, rows + 4, FLOATS, 64], &plain);
    create("too much memory", &[2, rows, FLOATS, 1 << 29], &plain);
    show!(cuSurfObjectCreate(
        &mut out,
        &resource(&[2, rows, FLOATS, 64])
    ));
    let unflagged = get!(cuArray3DCreate_v2(&[3, 0, 0, FLOATS, 0]));
    show!(cuSurfObjectCreate(&mut out, &resource(&[0, unflagged])));
    let surface = get!(cuSurfObjectCreate(&resource(&[0, line])));
    show!(cuSurfObjectDestroy(surface));
    show!(cuTexObjectDestroy(0));
    show!(cuArrayDestroy(unflagged));
    show!(cuArrayDestroy(0));
}

fn fault(kind: &str) {
    let module = start();
    let (buffer, mut out) = (upload(&[0; 4]), 0_u64);
    let code = match kind {
        "null" => launch(module, c"add", 1, 0, 0),
        "misaligned" => launch(module, c"add", 1, 0, buffer + 1),
        "assert" => launch(module, c"insist", 1, 0, 0),
        _ => launch(module, c"stop", 1, 0, 0),
    };
    println!("# after a fault: {kind}\nthe launch: {}", name_of(code));
    show!(cuCtxSynchronize());
    show!(cuCtxSynchronize());
    show!(cuMemAlloc_v2(&mut out, 4));
    show!(cuMemcpyDtoH_v2(&mut out, buffer, 4));
    show!(cuMemFree_v2(buffer));
    show!(cuDeviceGet(&mut out, 0));
    show!(cuCtxDestroy_v2(get!(cuCtxGetCurrent())));
}
