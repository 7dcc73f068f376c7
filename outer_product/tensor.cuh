// tensor: the CUDA cores have no more to give, but tensor cores multiply halves ten times as fast.
// planes.cuh turns each float into two halves, so one float product becomes three half products.
// The loop is that of `outer`, with a warp in place of a thread and a 16x16 fragment in place of a
// float, and it loads one step ahead. Data that is too wide for halves goes to `pipelined`.
//
// Tensor cores truncate as they add, and over a long sum that bias would dwarf float's rounding.
// So each hi·hi product starts from zero, and is added to the sum by an ordinary, rounding add.
// The cross terms weigh 2^-11 as much, and can be left to accumulate.
#pragma once

#include "prepass.cuh"
#include "split_k.cuh"

#include <mma.h>

constexpr int FRAGMENT = 16;
constexpr int TENSOR_ROWS = 128, TENSOR_COLS = 64; // a block's tile of C
constexpr int WARP_ROWS = 64, WARP_COLS = 32;      // a warp's part of it
constexpr int TENSOR_THREADS = 32 * (TENSOR_ROWS / WARP_ROWS) * (TENSOR_COLS / WARP_COLS);
constexpr int TENSOR_DEPTH = FRAGMENT, TENSOR_CHUNKS = TENSOR_DEPTH / CHUNK;

// wmma wants the 16 halves of a line side by side. Padding spreads the lines over the banks. It
// puts them 80 bytes apart, which the programming guide allows. The PTX manual asks for a multiple
// of 32, but every such distance makes two of each eight lines share their banks.
struct StagedLine {
    half hi[TENSOR_DEPTH], lo[TENSOR_DEPTH], padding[CHUNK];
};
struct TensorStage {
    StagedLine a[TENSOR_ROWS], b[TENSOR_COLS];
};
struct TensorMemory {
    TensorStage stages[2];
    float totals[WARP_ROWS * WARP_COLS / 32][TENSOR_THREADS]; // a column for each thread
};
static_assert(sizeof(TensorMemory) <= 64 * 1024, "a T4 has no more");

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 750
// A thread's share of one step of a panel, on its way to shared memory. It goes through registers:
// neighbouring chunks end up in different lines, and asynchronous copies scatter at half the speed.
template <int LINES>
struct InTransit {
    static constexpr int STEP = 2 * LINES * TENSOR_CHUNKS, COUNT = STEP / TENSOR_THREADS;
    static_assert(STEP % TENSOR_THREADS == 0);
    const uint4 *next;
    uint4 chunks[COUNT] = {};
};

template <int LINES>
static __device__ __forceinline__ void load_lines(InTransit<LINES> &t) {
#pragma unroll
    for (int c = 0; c < t.COUNT; ++c)
        t.chunks[c] = __ldcg(t.next + c * TENSOR_THREADS + threadIdx.x);
    t.next += t.STEP;
}

template <int LINES>
static __device__ __forceinline__ void stage_lines(StagedLine (&to)[LINES],
                                                   const InTransit<LINES> &t) {
#pragma unroll
    for (int c = 0; c < t.COUNT; ++c) {
        const unsigned i = c * TENSOR_THREADS + threadIdx.x, p = i / (2 * LINES) * CHUNK;
        StagedLine &line = to[i % LINES];
        *(uint4 *)(i / LINES % 2 ? &line.lo[p] : &line.hi[p]) = t.chunks[c];
    }
}

namespace wmma = nvcuda::wmma;
using FragmentA =
    wmma::fragment<wmma::matrix_a, FRAGMENT, FRAGMENT, FRAGMENT, half, wmma::row_major>;
using FragmentB =
    wmma::fragment<wmma::matrix_b, FRAGMENT, FRAGMENT, FRAGMENT, half, wmma::col_major>;
using FragmentC = wmma::fragment<wmma::accumulator, FRAGMENT, FRAGMENT, FRAGMENT, float>;
constexpr int FRAGMENTS_DOWN = WARP_ROWS / FRAGMENT, FRAGMENTS_ACROSS = WARP_COLS / FRAGMENT;

struct WarpSums {
    FragmentC high[FRAGMENTS_DOWN][FRAGMENTS_ACROSS], cross[FRAGMENTS_DOWN][FRAGMENTS_ACROSS];
};

// Adds the outer product of a column of fragments of A and a row of fragments of B.
static __device__ __forceinline__ void multiply_lines(WarpSums &sums, const StagedLine *a,
                                                      const StagedLine *b) {
    constexpr int STRIDE = sizeof(StagedLine) / sizeof(half);
    FragmentB b_hi[FRAGMENTS_ACROSS], b_lo[FRAGMENTS_ACROSS];
#pragma unroll
    for (int j = 0; j < FRAGMENTS_ACROSS; ++j) {
        wmma::load_matrix_sync(b_hi[j], b[j * FRAGMENT].hi, STRIDE);
        wmma::load_matrix_sync(b_lo[j], b[j * FRAGMENT].lo, STRIDE);
    }
#pragma unroll
    for (int i = 0; i < FRAGMENTS_DOWN; ++i) {
        FragmentA a_hi, a_lo;
        wmma::load_matrix_sync(a_hi, a[i * FRAGMENT].hi, STRIDE);
        wmma::load_matrix_sync(a_lo, a[i * FRAGMENT].lo, STRIDE);
#pragma unroll
        for (int j = 0; j < FRAGMENTS_ACROSS; ++j) {
            FragmentC product;
            wmma::fill_fragment(product, 0.0f);
            wmma::mma_sync(product, a_hi, b_hi[j], product);
            wmma::mma_sync(sums.cross[i][j], a_hi, b_lo[j], sums.cross[i][j]);
            wmma::mma_sync(sums.cross[i][j], a_lo, b_hi[j], sums.cross[i][j]);
            for (int e = 0; e < product.num_elements; ++e) sums.high[i][j].x[e] += product.x[e];
        }
    }
}

// The larger a float sum grows, the more each addition loses. So after every CARRY_DEPTH of k, the
// sums move into totals. What a total is too coarse to take stays behind (Kahan's summation).
constexpr int CARRY_DEPTH = 512;

static __device__ void carry(float &total, float &sum) {
    const float before = total;
    total += sum;
    sum -= total - before;
}

using Totals = decltype(TensorMemory::totals);

// The total that goes with this thread's element e of fragment (i, j).
static __device__ float &total_of(Totals &totals, int i, int j, int e) {
    return totals[(i * FRAGMENTS_ACROSS + j) * FragmentC::num_elements + e][threadIdx.x];
}

static __device__ __forceinline__ void carry_sums(WarpSums &sums, Totals &totals) {
#pragma unroll
    for (int i = 0; i < FRAGMENTS_DOWN; ++i)
#pragma unroll
        for (int j = 0; j < FRAGMENTS_ACROSS; ++j)
            for (int e = 0; e < FragmentC::num_elements; ++e)
                carry(total_of(totals, i, j, e), sums.high[i][j].x[e]);
}

// Adds the terms that the planes left out to FRAGMENT outputs of one column.
static __device__ void add_outliers(const Split &s, float *C, int64_t top, int64_t col) {
    const int of_col = s.b.line[col].outlier;
#pragma unroll 1
    for (int64_t row = top; row < top + FRAGMENT && row < s.a.source.lines; ++row) {
        const int of_row = s.a.line[row].outlier;
        float &c = C[row * s.b.source.lines + col];
        if (of_row != NO_OUTLIER) c += outlier_term(s, row, col, of_row);
        if (of_col != NO_OUTLIER && of_col != of_row) c += outlier_term(s, row, col, of_col);
    }
}

// Which lane holds which element of a fragment is not documented, so each row of fragments goes by
// way of `buffer`, and comes out with a lane for each column.
static __device__ __forceinline__ void store_sums(WarpSums &sums, Totals &totals, float *buffer,
                                                  const Split &s, float *C, int64_t top,
                                                  int64_t left) {
    static_assert(WARP_COLS == 32);
    const int lane = (int)threadIdx.x % 32;
    const int64_t col = left + lane;
    const Line of_col = s.b.line[col];
    const int m = s.a.source.lines, n = s.b.source.lines;
#pragma unroll
    for (int i = 0; i < FRAGMENTS_DOWN; ++i, top += FRAGMENT) {
#pragma unroll
        for (int j = 0; j < FRAGMENTS_ACROSS; ++j) {
            FragmentC &sum = sums.high[i][j];
            for (int e = 0; e < sum.num_elements; ++e)
                sum.x[e] = total_of(totals, i, j, e) + join_sums(sum.x[e], sums.cross[i][j].x[e]);
            wmma::store_matrix_sync(&buffer[j * FRAGMENT], sum, WARP_COLS, wmma::mem_row_major);
        }
        __syncwarp();
        float c[FRAGMENT];
        int last_outlier = of_col.outlier;
        for (int r = 0; r < FRAGMENT; ++r) {
            const Line of_row = s.a.line[top + r];
            c[r] = unscale(buffer[r * WARP_COLS + lane], of_row, of_col);
            last_outlier = max(last_outlier, of_row.outlier);
        }
        for (int r = 0; r < FRAGMENT; ++r)
            if (top + r < m && col < n) C[(top + r) * n + col] = c[r];
        if (last_outlier != NO_OUTLIER && col < n) add_outliers(s, C, top, col);
        __syncwarp();
    }
}

static __device__ __forceinline__ void tensor_tile(const Split &s, float *C) {
    const Planes &a = s.a, &b = s.b;
    extern __shared__ __align__(32) TensorMemory tensor_memory[];
    auto &[stages, totals] = tensor_memory[0];
    const int a_panel = (int)blockIdx.x / b.panels, b_panel = (int)blockIdx.x % b.panels;
    const int warp = (int)threadIdx.x / 32;
    const int y = warp / (TENSOR_COLS / WARP_COLS) * WARP_ROWS;
    const int x = warp % (TENSOR_COLS / WARP_COLS) * WARP_COLS;

    WarpSums sums;
    for (int i = 0; i < FRAGMENTS_DOWN; ++i)
        for (int j = 0; j < FRAGMENTS_ACROSS; ++j) {
            wmma::fill_fragment(sums.high[i][j], 0.0f);
            wmma::fill_fragment(sums.cross[i][j], 0.0f);
        }
    for (auto &total : totals) total[threadIdx.x] = 0;
    InTransit<TENSOR_ROWS> of_a = {a.at(a_panel, 0)};
    InTransit<TENSOR_COLS> of_b = {b.at(b_panel, 0)};
    load_lines(of_a);
    load_lines(of_b);
    const int steps = a.chunks / TENSOR_CHUNKS;
    for (int step = 0; step < steps; ++step) {
        TensorStage &stage = stages[step % 2]; // slow warps may still be reading the other
        stage_lines(stage.a, of_a);
        stage_lines(stage.b, of_b);
        if (step + 1 < steps) {
            load_lines(of_a);
            load_lines(of_b);
        }
        __syncthreads();
        multiply_lines(sums, stage.a + y, stage.b + x);
        if ((step + 1) % (CARRY_DEPTH / TENSOR_DEPTH) == 0) carry_sums(sums, totals);
    }
    __syncthreads(); // the stages are done with, and serve as the warps' buffers
    static_assert(sizeof stages >= TENSOR_THREADS * FRAGMENT * sizeof(float));
    store_sums(sums, totals, (float *)stages + warp * FRAGMENT * WARP_COLS, s, C,
               (int64_t)a_panel * TENSOR_ROWS + y, (int64_t)b_panel * TENSOR_COLS + x);
}
#else
static __device__ void tensor_tile(const Split &, float *) {} // never launched
#endif

// The host does not wait to learn whether the data suits halves. It launches both products, and
// this kernel leaves a word that tells one of them to do nothing.
static __global__ void decide_kernel(Split s, unsigned *too_wide) {
    const unsigned found = gather_findings(s);
    if (threadIdx.x == 0) *too_wide = found & TOO_WIDE;
}

static __global__ void __launch_bounds__(TENSOR_THREADS, 2)
    tensor_kernel(Split s, float *C, const unsigned *too_wide) {
    if (!*too_wide) tensor_tile(s, C);
}

template <int WIDTH>
static __global__ void __launch_bounds__(PIPE_THREADS, PIPE_BLOCKS_PER_SM)
    fallback_kernel(const float *A, const float *B, float *C, int m, int k, int n,
                    unsigned tiles_across, const unsigned *too_wide) {
    if (*too_wide) pipelined_block<WIDTH>(A, B, C, m, k, n, k, tiles_across);
}

static const char *why_no_tensor() {
    return this_card().built_for >= 75 ? nullptr : "needs a card and a build for sm_75 or later";
}

static Split plan_tensor(const float *A, const float *B, int m, int k, int n) {
    return plan_split(row_major_product(A, B, nullptr, m, k, n), TENSOR_ROWS, TENSOR_COLS,
                      TENSOR_DEPTH);
}

// The rung that does the work on this shape, if it is another. Besides a matrix that is mostly
// padding, that goes for a small C with a very long k, which would leave most SMs without a tile.
static const char *tensor_done_by(int m, int k, int n) {
    constexpr int VERY_LONG_K = 4096;
    const Split s = plan_tensor(nullptr, nullptr, m, k, n);
    const bool few_tiles = 4 * (int64_t)s.a.panels * s.b.panels <= this_card().sms;
    if (!mostly_padding(s) && !(few_tiles && k > VERY_LONG_K)) return nullptr;
    return split_k_done_by(m, k, n) ? "pipelined" : "split_k";
}

static inline void tensor(const float *A, const float *B, float *C, int m, int k, int n) {
    if (const char *why_not = why_no_tensor()) errx(EXIT_SYSTEM, "tensor %s", why_not);
    if (tensor_done_by(m, k, n)) return split_k(A, B, C, m, k, n);

    Queue queue = {this_card(), nullptr, scratch_memory<char>};
    Split s = plan_tensor(A, B, m, k, n);
    reserve_parts(queue, [&](Scratch &scratch) { place_split(s, scratch, sizeof(half)); });

    constexpr int DECIDE_THREADS = 256, SHARED = sizeof(TensorMemory);
    unsigned *too_wide = s.counters;
    CHECK(cudaFuncSetAttribute(tensor_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, SHARED));
    CHECK(split_operands(s, queue));
    decide_kernel<<<1, DECIDE_THREADS>>>(s, too_wide);
    tensor_kernel<<<s.a.panels * s.b.panels, TENSOR_THREADS, SHARED>>>(s, C, too_wide);
    const auto fallback = n % 4 == 0 && aligned16(B) ? fallback_kernel<4> : fallback_kernel<1>;
    fallback<<<pipelined_tiles(m, n), PIPE_THREADS>>>(A, B, C, m, k, n, ceil_div(n, PIPE_COLS),
                                                      too_wide);
    release(queue);
}
