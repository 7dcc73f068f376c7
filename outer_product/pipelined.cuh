// pipelined: `outer` waits twice, for global memory at every tile and for shared memory at every k.
// Fetch ahead at both levels. Shared memory is a ring of stages, which asynchronous copies fill
// without passing through registers; and a thread reads the values for the next k before it
// multiplies those of this one. One barrier a step is then enough.
//
//     global --async copy--> [ stage | stage | stage ] --> [ next | now ] --> 8x8 sums
//                            two steps ahead               one k ahead
//
// From this rung on, the kernels also serve pmpp_sgemm. So they take a Product, whose operands have
// strides and may be transposed. In the sample, k is contiguous in A and not in B.
#pragma once

#include "sgemm/slices.cuh"

#include <cuda_pipeline.h>

namespace pmpp {

// The tile is smaller than `outer`'s, so that a 1024 x 1024 C has one for each SM of an H100.
constexpr int PIPE_ROWS = 64, PIPE_COLS = 128, PIPE_DEPTH = 16, PIPE_BLOCKS_PER_SM = 3;
constexpr int PATCH = 8, PIPE_THREADS = (PIPE_ROWS / PATCH) * (PIPE_COLS / PATCH);
constexpr int LANES_DOWN = 4, LANES_ACROSS = 8; // how a warp's patches are laid out
static_assert(PIPE_THREADS % PIPE_COLS == 0 && PIPE_DEPTH % 8 == 0);

// Before Ampere a copy is an ordinary load and store, and only another block can fill the wait.
// A third stage would leave a T4's SM no room for one.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
constexpr int PIPE_STAGES = 2;
#else
constexpr int PIPE_STAGES = 3;
#endif

// As in `outer`, the values of one k lie side by side. Where k is contiguous in the operand, the
// tile is transposed on its way in, and padding spreads the banks.
template <int LINES, bool ALONG_K>
using PipeTile = float[PIPE_DEPTH][ALONG_K ? LINES + 4 : LINES];

template <bool A_ALONG_K, bool B_ALONG_K>
struct PipeStage {
    PipeTile<PIPE_ROWS, A_ALONG_K> a;
    PipeTile<PIPE_COLS, B_ALONG_K> b;
};

// What a block has still to fetch of an operand's lines, which are rows of A or columns of B.
struct Unfetched {
    const float *corner;
    int stride, lines; // `lines` counts to the operand's edge
};

template <bool AT_EDGE>
static __device__ __forceinline__ void fetch_word(float *to, const float *from, bool exists) {
    if (!AT_EDGE || exists) __pipeline_memcpy_async(to, from, sizeof(float));
    else *to = 0;
}

// Where k is contiguous, going word by word transposes the tile. 8 lanes take a 32-byte sector.
template <int LINES, bool AT_EDGE>
static __device__ __forceinline__ void fetch_transposed(PipeTile<LINES, true> &tile,
                                                        const Unfetched &u, int depth) {
    const int line = (int)threadIdx.x / 8, p = (int)threadIdx.x % 8;
    const float *from = u.corner + (int64_t)line * u.stride + p;
#pragma unroll
    for (int i = 0; i < LINES; i += PIPE_THREADS / 8)
#pragma unroll
        for (int q = 0; q < PIPE_DEPTH; q += 8)
            fetch_word<AT_EDGE>(&tile[p + q][line + i], from + (int64_t)i * u.stride + q,
                                line + i < u.lines && p + q < depth);
}

// Otherwise it goes WIDTH words at a time: 4 if the operand is aligned and the tile is whole.
template <int LINES, bool AT_EDGE, int WIDTH>
static __device__ __forceinline__ void fetch_straight(PipeTile<LINES, false> &tile,
                                                      const Unfetched &u, int depth) {
    constexpr int ACROSS = LINES / WIDTH;
    const int p = (int)threadIdx.x / ACROSS, line = (int)threadIdx.x % ACROSS * WIDTH;
    const float *from = u.corner + (int64_t)p * u.stride + line;
#pragma unroll
    for (int q = 0; q < PIPE_DEPTH; q += PIPE_THREADS / ACROSS) {
        float *to = &tile[p + q][line];
        const float *next = from + (int64_t)q * u.stride;
        if (WIDTH == 4) __pipeline_memcpy_async(to, next, sizeof(float4));
        else fetch_word<AT_EDGE>(to, next, p + q < depth && line < u.lines);
    }
}

template <int LINES, bool ALONG_K, bool AT_EDGE, bool ALIGNED>
static __device__ __forceinline__ void fetch_tile(PipeTile<LINES, ALONG_K> &tile, Unfetched &u,
                                                  int depth) {
    if constexpr (ALONG_K) fetch_transposed<LINES, AT_EDGE>(tile, u, depth);
    else fetch_straight<LINES, AT_EDGE, ALIGNED && !AT_EDGE ? 4 : 1>(tile, u, depth);
    u.corner += ALONG_K ? PIPE_DEPTH : (int64_t)PIPE_DEPTH * u.stride;
}

// As in `outer`, a patch comes in runs of 4, with the runs of the other `lanes` in between.
static __device__ int spread(int i, int lanes) {
    return i / 4 * (4 * lanes) + i % 4;
}

struct Factors {
    float column[PATCH], row[PATCH];
};

template <typename Stage>
static __device__ __forceinline__ Factors read_factors(const Stage &stage, int p, int y, int x) {
    const float4 *a = (const float4 *)&stage.a[p][y], *b = (const float4 *)&stage.b[p][x];
    const float4 a0 = a[0], a1 = a[LANES_DOWN], b0 = b[0], b1 = b[LANES_ACROSS];
    return {{a0.x, a0.y, a0.z, a0.w, a1.x, a1.y, a1.z, a1.w},
            {b0.x, b0.y, b0.z, b0.w, b1.x, b1.y, b1.z, b1.w}};
}

// Even rows go left to right and odd rows back, so that each multiply-add shares a factor with the
// one before. The SM can then reuse that factor, and has one register fewer to read.
static __device__ __forceinline__ void add_outer_product(float (&sum)[PATCH][PATCH],
                                                         const Factors &f) {
#pragma unroll
    for (int i = 0; i < PATCH; ++i)
#pragma unroll
        for (int step = 0; step < PATCH; ++step) {
            const int j = i % 2 ? PATCH - 1 - step : step;
            sum[i][j] += f.column[i] * f.row[j];
        }
}

// blockIdx.y picks a slice of k, and a C of its own. `pipelined` has one slice; `split_k` has many.
template <bool A_ALONG_K, bool B_ALONG_K, bool ALIGNED>
static __global__ void __launch_bounds__(PIPE_THREADS, PIPE_BLOCKS_PER_SM)
    pipelined_kernel(Product product, Slices slices, unsigned tiles_across) {
    __shared__ __align__(16) PipeStage<A_ALONG_K, B_ALONG_K> stages[PIPE_STAGES];
    if (!slices.begin()) return;
    const int top = (int)(blockIdx.x / tiles_across) * PIPE_ROWS;
    const int left = (int)(blockIdx.x % tiles_across) * PIPE_COLS;
    const int first = (int)blockIdx.y * slices.length;
    Unfetched a = {product.a.at(top, first), product.a.stride(A_ALONG_K), product.a.lines - top};
    Unfetched b = {product.b.at(left, first), product.b.stride(B_ALONG_K), product.b.lines - left};
    int depth = min(slices.length, product.k - first); // the k that is still to fetch
    const auto fetch = [&](auto &stage) {
        if (a.lines >= PIPE_ROWS && b.lines >= PIPE_COLS && depth >= PIPE_DEPTH) {
            fetch_tile<PIPE_ROWS, A_ALONG_K, /*AT_EDGE=*/false, ALIGNED>(stage.a, a, depth);
            fetch_tile<PIPE_COLS, B_ALONG_K, /*AT_EDGE=*/false, ALIGNED>(stage.b, b, depth);
        } else {
            fetch_tile<PIPE_ROWS, A_ALONG_K, /*AT_EDGE=*/true, ALIGNED>(stage.a, a, depth);
            fetch_tile<PIPE_COLS, B_ALONG_K, /*AT_EDGE=*/true, ALIGNED>(stage.b, b, depth);
        }
        __pipeline_commit();
        depth -= PIPE_DEPTH;
    };

    constexpr int WARPS_ACROSS = PIPE_COLS / (LANES_ACROSS * PATCH);
    const int warp = (int)threadIdx.x / 32, lane = (int)threadIdx.x % 32;
    const int y = warp / WARPS_ACROSS * (LANES_DOWN * PATCH) + lane / LANES_ACROSS * 4;
    const int x = warp % WARPS_ACROSS * (LANES_ACROSS * PATCH) + lane % LANES_ACROSS * 4;

    for (int s = 0; s < PIPE_STAGES - 1; ++s) fetch(stages[s]);
    __pipeline_wait_prior(PIPE_STAGES - 2);
    __syncthreads();

    float sum[PATCH][PATCH] = {};
    int reading = 0, filling = PIPE_STAGES - 1;
    Factors next = read_factors(stages[reading], 0, y, x);
    while (depth > -(PIPE_STAGES - 1) * PIPE_DEPTH) { // fetching runs that far ahead
        fetch(stages[filling]);
#pragma unroll
        for (int p = 1; p <= PIPE_DEPTH; ++p) {
            if (p == PIPE_DEPTH) {
                __pipeline_wait_prior(PIPE_STAGES - 2);
                __syncthreads(); // the next stage is whole, and everyone has read all of this one
                filling = reading;
                reading = reading + 1 < PIPE_STAGES ? reading + 1 : 0;
            }
            const Factors now = next;
            next = read_factors(stages[reading], p % PIPE_DEPTH, y, x);
            add_outer_product(sum, now);
        }
    }

    // The patch lies in C as four squares of 4 x 4. They are stored word by word: 16-byte stores
    // would tie the sums to registers in fours, and slow the loop.
    const Output c = slices.output(product);
#pragma unroll
    for (int i = 0; i < PATCH; i += 4)
#pragma unroll
        for (int j = 0; j < PATCH; j += 4) {
            const int row = y + spread(i, LANES_DOWN), col = x + spread(j, LANES_ACROSS);
            float square[4][4];
            for (int e = 0; e < 16; ++e) square[e / 4][e % 4] = sum[i + e / 4][j + e % 4];
            c.store_patch(c.at(top + row, left + col), square, 1, 1, a.lines - row, b.lines - col);
        }
}

static inline int64_t pipelined_tiles(int m, int n) {
    return ceil_div(m, PIPE_ROWS) * ceil_div(n, PIPE_COLS);
}

// The rows of C must be contiguous.
static inline cudaError_t launch_pipelined(const Product &p, const Slices &slices,
                                           const Queue &queue) {
    const dim3 grid(pipelined_tiles(p.a.lines, p.b.lines), slices.count);
    const unsigned across = ceil_div(p.b.lines, PIPE_COLS);
    return with_layouts(p, [&](auto a_along_k, auto b_along_k) {
        constexpr bool A = decltype(a_along_k)::value, B = decltype(b_along_k)::value;
        const bool aligned = (A || fits_16_bytes(p.a.values, p.a.k_stride, PIPE_ROWS)) &&
                             (B || fits_16_bytes(p.b.values, p.b.k_stride, PIPE_COLS));
        constexpr bool BOTH = A && B; // then `aligned` always holds, and one kernel is enough
        return launch(aligned ? pipelined_kernel<A, B, true> : pipelined_kernel<A, B, BOTH>, queue,
                      slices.launch(grid, PIPE_THREADS, 0), p, slices, across);
    });
}

} // namespace pmpp

static inline void pipelined(const float *A, const float *B, float *C, int m, int k, int n) {
    const pmpp::Queue queue = {pmpp::this_card(), nullptr, nullptr};
    CHECK(launch_pipelined(pmpp::row_major_product(A, B, C, m, k, n), {1, k}, queue));
}
