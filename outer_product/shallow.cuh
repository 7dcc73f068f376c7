// The part of `tuned` for a short k. There is then little to multiply, and writing C is the limit.
// So this is `outer` with a smaller patch, which lets an SM hold more threads, and with a tile that
// takes the shape of C. The rows of C must be contiguous.
#pragma once

#include "card.cuh"
#include "staging.cuh"

#include <algorithm>

constexpr int SHALLOW_THREADS = 256, SHALLOW_STEP = 16; // the k that a round of copies covers
constexpr int SHALLOW_ROWS = 8, SHALLOW_COLS = 4;       // a thread's patch

// An operand's values at one k. Padding spreads the values of one line over the banks.
template <int LINES>
using AtOneK = float[LINES + 4];

// Neighbouring threads copy neighbouring floats, whichever way the operand lies.
template <int LINES>
static __device__ __forceinline__ void stage_shallow(AtOneK<LINES> *tile, const Operand &from,
                                                     int64_t first_line, int first, int depth) {
    const int lines = (int)(from.lines - first_line), own = (int)threadIdx.x;
    if (from.line_stride != 1) {
        const int y = own / SHALLOW_STEP, p = own % SHALLOW_STEP,
                  stride = hidden((int)from.line_stride);
        const float *source = from.at(first_line + y, first + p);
        if (p >= depth) return;
#pragma unroll
        for (int line = 0; line < LINES; line += SHALLOW_THREADS / SHALLOW_STEP)
            copy_async<1>(&tile[p][y + line], source + (int64_t)stride * line, line < lines - y);
    } else {
        const int y = own / LINES, x = own % LINES, stride = hidden((int)from.k_stride);
        const float *source = from.at(first_line + x, first + y);
#pragma unroll
        for (int p = 0; p < SHALLOW_STEP; p += SHALLOW_THREADS / LINES)
            if (p < depth - y)
                copy_async<1>(&tile[y + p][x], source + (int64_t)stride * p, x < lines);
    }
}

template <int ROWS, int COLS>
static __global__ void __launch_bounds__(SHALLOW_THREADS, 4)
    shallow_kernel(Product p, unsigned tiles_across) {
    constexpr int ACROSS = COLS / SHALLOW_COLS;
    static_assert(ROWS * COLS == SHALLOW_THREADS * SHALLOW_ROWS * SHALLOW_COLS);
    extern __shared__ __align__(16) float shallow_memory[];
    auto *a = (AtOneK<ROWS> *)shallow_memory;
    auto *b = (AtOneK<COLS> *)(a + p.k);
    const int y = (int)threadIdx.x / ACROSS * SHALLOW_ROWS,
              x = (int)threadIdx.x % ACROSS * SHALLOW_COLS;
    const int64_t top = (int64_t)(blockIdx.x / tiles_across) * ROWS;
    const int64_t left = (int64_t)(blockIdx.x % tiles_across) * COLS;
    const int rows = (int)(p.a.lines - top), cols = (int)(p.b.lines - left);

#pragma unroll 1
    for (int first = 0; first < p.k; first += SHALLOW_STEP) {
        stage_shallow<ROWS>(a + first, p.a, top, first, p.k - first);
        stage_shallow<COLS>(b + first, p.b, left, first, p.k - first);
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();

    Floats<SHALLOW_COLS> sums[SHALLOW_ROWS] = {};
    const int depth = y < rows && x < cols ? p.k : 0;
#pragma unroll 2
    for (int q = 0; q < depth; ++q) {
        const auto *of_a = (const Floats<4> *)&a[q][y];
        const Floats<4> column[] = {of_a[0], of_a[1]}, row = *(const Floats<4> *)&b[q][x];
#pragma unroll
        for (int i = 0; i < SHALLOW_ROWS; ++i)
            for (int j = 0; j < SHALLOW_COLS; ++j)
                sums[i].x[j] += column[i / 4].x[i % 4] * row.x[j];
    }

    float *corner = p.c.at(top, left);
    if (fits_16_bytes(corner, p.c.row_stride, cols)) {
        float *to = corner + y * p.c.row_stride + x;
#pragma unroll
        for (int i = 0; i < SHALLOW_ROWS; ++i, to += p.c.row_stride)
            if (y + i < rows && x < cols) p.c.store(to, sums[i]);
        return;
    }
    // Otherwise the sums go by way of shared memory, so that 4-byte stores coalesce.
    auto c = (float (*)[COLS])shallow_memory;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < SHALLOW_ROWS; ++i) *(Floats<SHALLOW_COLS> *)&c[y + i][x] = sums[i];
    __syncthreads();
    store_unaligned<COLS, ROWS, SHALLOW_THREADS>(p.c, corner, p.c.row_stride, cols, rows,
                                                 [&](int row, int col) { return c[row][col]; });
}

template <int ROWS, int COLS>
static cudaError_t launch_shallow_with(const Product &p, const Queue &queue) {
    const unsigned down = ceil_div(p.a.lines, ROWS), across = ceil_div(p.b.lines, COLS);
    const size_t operands = p.k * (sizeof(AtOneK<ROWS>) + sizeof(AtOneK<COLS>));
    const size_t sums =
        fits_16_bytes(p.c.values, p.c.row_stride, p.b.lines) ? 0 : sizeof(float[ROWS][COLS]);
    return launch(shallow_kernel<ROWS, COLS>, queue,
                  {down * across, SHALLOW_THREADS, std::max(operands, sums)}, p, across);
}

// Takes the wide tile, unless that would leave much of it empty.
static inline cudaError_t launch_shallow(const Product &p, const Queue &queue) {
    const int n = p.b.lines;
    return 3 * ceil_div(n, 32) * 32 < 2 * ceil_div(n, 128) * 128
               ? launch_shallow_with<256, 32>(p, queue)
               : launch_shallow_with<64, 128>(p, queue);
}
