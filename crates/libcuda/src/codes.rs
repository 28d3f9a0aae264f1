//! The driver's error codes.

pub type Code = u32;

pub const SUCCESS: Code = 0;

macro_rules! codes {
    ($($name:ident = $code:literal: $meaning:literal,)* ; $($other:ident $other_code:literal)*) => {
        $(pub const $name: Code = $code;)*

        /// A code's name and its meaning. Each ends in NUL.
        pub fn describe(code: Code) -> Option<[&'static str; 2]> {
            Some(match code {
                SUCCESS => ["CUDA_SUCCESS\0", "no error\0"],
                $($code => [
                    concat!("CUDA_ERROR_", stringify!($name), "\0"),
                    concat!($meaning, "\0"),
                ],)*
                $($other_code => [concat!("CUDA_ERROR_", stringify!($other), "\0"); 2],)*
                _ => return None,
            })
        }
    };
}

codes! {
    INVALID_VALUE = 1: "invalid argument",
    OUT_OF_MEMORY = 2: "out of memory",
    NOT_INITIALIZED = 3: "cuInit has not been called in this process",
    DEINITIALIZED = 4: "the driver has shut down",
    NO_DEVICE = 100: "there is no device outside `warplab check`",
    INVALID_DEVICE = 101: "there is no such device",
    INVALID_IMAGE = 200: "the module is in no known format",
    INVALID_CONTEXT = 201: "no valid context is current",
    UNSUPPORTED_LIMIT = 215: "this card lacks that limit",
    INVALID_PTX = 218: "the PTX is not valid",
    FILE_NOT_FOUND = 301: "the file cannot be read",
    INVALID_HANDLE = 400: "the handle is not valid",
    NOT_FOUND = 500: "nothing has that name",
    ILLEGAL_ADDRESS = 700: "a kernel used an illegal address",
    LAUNCH_TIMEOUT = 702: "a kernel did not end",
    CONTEXT_IS_DESTROYED = 709: "the context has been destroyed",
    ASSERT = 710: "an assertion failed in a kernel",
    HOST_MEMORY_ALREADY_REGISTERED = 712: "that memory is already registered",
    HOST_MEMORY_NOT_REGISTERED = 713: "that memory is not registered",
    MISALIGNED_ADDRESS = 716: "a kernel used a misaligned address",
    LAUNCH_FAILED = 719: "a kernel failed",
    COOPERATIVE_LAUNCH_TOO_LARGE = 720: "the cooperative launch has too many blocks",
    NOT_PERMITTED = 800: "that is not allowed here",
    NOT_SUPPORTED = 801: "the simulator does not support that",
    INVALID_CLUSTER_SIZE = 912: "the size of the clusters is not valid",
    UNKNOWN = 999: "unknown error",
    ;
    // We never return these, but a program may ask for their names.
    PROFILER_DISABLED 5 PROFILER_NOT_INITIALIZED 6 PROFILER_ALREADY_STARTED 7
    PROFILER_ALREADY_STOPPED 8 STUB_LIBRARY 34 CALL_REQUIRES_NEWER_DRIVER 36 DEVICE_UNAVAILABLE 46
    DEVICE_NOT_LICENSED 102 CONTEXT_ALREADY_CURRENT 202 MAP_FAILED 205 UNMAP_FAILED 206
    ARRAY_IS_MAPPED 207 ALREADY_MAPPED 208 NO_BINARY_FOR_GPU 209 ALREADY_ACQUIRED 210 NOT_MAPPED 211
    NOT_MAPPED_AS_ARRAY 212 NOT_MAPPED_AS_POINTER 213 ECC_UNCORRECTABLE 214
    CONTEXT_ALREADY_IN_USE 216 PEER_ACCESS_UNSUPPORTED 217 INVALID_GRAPHICS_CONTEXT 219
    NVLINK_UNCORRECTABLE 220 JIT_COMPILER_NOT_FOUND 221 UNSUPPORTED_PTX_VERSION 222
    JIT_COMPILATION_DISABLED 223 UNSUPPORTED_EXEC_AFFINITY 224 UNSUPPORTED_DEVSIDE_SYNC 225
    CONTAINED 226 INVALID_SOURCE 300 SHARED_OBJECT_SYMBOL_NOT_FOUND 302
    SHARED_OBJECT_INIT_FAILED 303 OPERATING_SYSTEM 304 ILLEGAL_STATE 401 LOSSY_QUERY 402
    NOT_READY 600 LAUNCH_OUT_OF_RESOURCES 701 LAUNCH_INCOMPATIBLE_TEXTURING 703
    PEER_ACCESS_ALREADY_ENABLED 704 PEER_ACCESS_NOT_ENABLED 705 PRIMARY_CONTEXT_ACTIVE 708
    TOO_MANY_PEERS 711 HARDWARE_STACK_ERROR 714 ILLEGAL_INSTRUCTION 715 INVALID_ADDRESS_SPACE 717
    INVALID_PC 718 TENSOR_MEMORY_LEAK 721 SYSTEM_NOT_READY 802 SYSTEM_DRIVER_MISMATCH 803
    COMPAT_NOT_SUPPORTED_ON_DEVICE 804 MPS_CONNECTION_FAILED 805 MPS_RPC_FAILURE 806
    MPS_SERVER_NOT_READY 807 MPS_MAX_CLIENTS_REACHED 808 MPS_MAX_CONNECTIONS_REACHED 809
    MPS_CLIENT_TERMINATED 810 CDP_NOT_SUPPORTED 811 CDP_VERSION_MISMATCH 812
    STREAM_CAPTURE_UNSUPPORTED 900 STREAM_CAPTURE_INVALIDATED 901 STREAM_CAPTURE_MERGE 902
    STREAM_CAPTURE_UNMATCHED 903 STREAM_CAPTURE_UNJOINED 904 STREAM_CAPTURE_ISOLATION 905
    STREAM_CAPTURE_IMPLICIT 906 CAPTURED_EVENT 907 STREAM_CAPTURE_WRONG_THREAD 908 TIMEOUT 909
    GRAPH_EXEC_UPDATE_FAILURE 910 EXTERNAL_DEVICE 911 FUNCTION_NOT_LOADED 913
    INVALID_RESOURCE_TYPE 914 INVALID_RESOURCE_CONFIGURATION 915 KEY_ROTATION 916
}
