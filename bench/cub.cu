// CUB's sum, scan and histogram.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "call.cuh"

// The scratch memory only grows, so that the timed calls allocate nothing.
template <typename Algorithm> static const char *with_scratch(Algorithm algorithm) {
    static void *scratch = nullptr;
    static size_t capacity = 0;
    size_t needed = 0;
    if (auto why = failure(algorithm(nullptr, needed))) return why;
    if (needed > capacity) {
        cudaFree(scratch);
        scratch = nullptr;
        capacity = 0;
        if (auto why = failure(cudaMalloc(&scratch, needed))) return why;
        capacity = needed;
    }
    return failure(algorithm(scratch, needed));
}

BASELINE cub_sum(const Call &call) {
    return with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceReduce::Sum(scratch, bytes, call.buffer<float>(0), call.buffer<float>(1),
                                      int(call.size[0]), call.stream);
    });
}

BASELINE cub_scan(const Call &call) {
    return with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, call.buffer<unsigned>(0), call.buffer<unsigned>(1),
                                             int(call.size[0]), call.stream);
    });
}

BASELINE cub_histogram(const Call &call) {
    return with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceHistogram::HistogramEven(scratch, bytes, call.buffer<unsigned char>(0),
                                                   call.buffer<unsigned>(1), 257, 0, 256, int(call.size[0]),
                                                   call.stream);
    });
}
