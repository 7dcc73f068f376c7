// Split-K, as `split_k` explains it: blockIdx.y picks a slice of k, each slice's sums go to scratch
// memory, and a second kernel adds them up in a fixed order.
#pragma once

#include "launch.cuh"
#include "planes.cuh"

#include <algorithm>

namespace pmpp {

struct Slices {
    int count, length;
    float *sums = nullptr; // an m x n matrix for each slice; null if the first kernel finishes C
    const DeviceState *fallback_of = nullptr; // if given, these run only where halves will not do

    LaunchConfig launch(dim3 grid, dim3 block, size_t shared_bytes) const {
        return {grid, block, shared_bytes, fallback_of != nullptr, cluster()};
    }
    // The first kernel starts with this, and ends at once if it returns false.
    __device__ bool begin() const {
        if (sums) let_next_kernel_start();
        if (LIKELY(!fallback_of)) return true;
        wait_for_previous_kernel();
        return are_needed();
    }
    __device__ bool are_needed() const { return !fallback_of || fallback_of->risk >= TOO_RISKY; }
    // How many blocks add up their slices among themselves (fused_epilogue.cuh).
    __host__ __device__ int cluster() const { return sums ? 1 : count; }
    __device__ Output output(const Product &p) const {
        if (!sums) return p.c;
        const int64_t m = p.a.lines, n = p.b.lines;
        float *own = sums + blockIdx.y * m * n;
        return p.c.col_stride == 1 ? Output{own, n, 1} : Output{own, 1, m}; // laid out as C is
    }
};

// At most `wanted` slices, each a whole number of a kernel's steps along k.
static inline Slices cut_into_slices(int k, int64_t wanted, int step) {
    const int64_t length = ceil_div(k, std::clamp<int64_t>(wanted, 1, MAX_GRID_Y) * step) * step;
    return {(int)ceil_div(k, length), (int)std::min<int64_t>(length, k)};
}

// The same slices, with memory for their sums if they need it. Without it, there is one slice.
static inline Slices with_memory(Slices slices, const Product &p, Queue &queue) {
    if (slices.count == 1) return slices;
    if (!queue.reserve(sizeof(float) * slices.count * p.a.lines * p.b.lines))
        return {1, p.k, nullptr, slices.fallback_of};
    slices.sums = (float *)queue.scratch;
    return slices;
}

constexpr int JOIN_THREADS = 256;

// threadIdx.x picks an output, and the threads along y share out its slices. They add in double,
// so that a thousand slices cost no more accuracy than two.
static __global__ void join_slices_kernel(Product p, Slices slices) {
    __shared__ double sums[JOIN_THREADS];
    const int64_t m = p.a.lines, n = p.b.lines, i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    float *to = p.c.col_stride == 1 ? p.c.at(i / n, i % n) : p.c.at(i % m, i / m);
    wait_for_previous_kernel();
    if (!slices.are_needed()) return;
    double sum = 0;
    if (i < m * n)
#pragma unroll 8
        for (int slice = (int)threadIdx.y; slice < slices.count; slice += (int)blockDim.y)
            sum += slices.sums[slice * m * n + i];
    const unsigned own = threadIdx.y * blockDim.x + threadIdx.x;
    for (unsigned gap = blockDim.y / 2; gap > 0; gap /= 2) {
        if (threadIdx.y >= gap && threadIdx.y < 2 * gap) sums[own] = sum;
        __syncthreads();
        if (threadIdx.y < gap) sum += sums[own + gap * blockDim.x];
    }
    if (threadIdx.y == 0 && i < m * n) p.c.store(to, (float)sum);
}

static inline cudaError_t join_slices(const Product &p, const Slices &slices, const Queue &queue) {
    if (!slices.sums) return cudaSuccess;
    constexpr int LOADS_IN_FLIGHT = 8;
    const int64_t outputs = (int64_t)p.a.lines * p.b.lines;
    const int narrowest = outputs < 8 ? 1 : 8; // eight floats are a sector
    dim3 block(JOIN_THREADS, 1);
    while ((int)block.x > narrowest && (int)block.y * LOADS_IN_FLIGHT < slices.count)
        block = dim3(block.x / 2, block.y * 2);
    return launch(join_slices_kernel, queue, {ceil_div(outputs, block.x), block, 0, true}, p,
                  slices);
}

} // namespace pmpp
