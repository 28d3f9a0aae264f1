// The PTX beside this file comes from nvcc 13:
//
//     nvcc -ptx -arch=sm_80 reverse.cu -o plain.ptx
//     nvcc -ptx -arch=sm_80 -lineinfo reverse.cu -o - | sed "s|$PWD/||" > lines.ptx

extern "C" __global__ void reverse(const float *a, float *out, int waits) {
    __shared__ float tile[64];
    int t = threadIdx.x;
    tile[t] = a[t];
    if (waits) __syncthreads();
    out[t] = tile[63 - t];
}
