// tensor: the CUDA cores have no more to give, but tensor cores multiply halves ten times as fast.
// sgemm/planes.cuh turns each float into two halves, and one product into three of halves.
// The loop is that of `outer`, with a warp in place of a thread and a 16x16 fragment in place of a
// float, and it loads one step ahead. Data that is too wide for halves goes to `pipelined`.
//
// Tensor cores truncate as they add, and over a long sum that bias would dwarf float's rounding.
// So each hi·hi product starts from zero, and is added to the sum by an ordinary, rounding add.
// The cross terms weigh 2^-11 as much, and can be left to accumulate.
#pragma once

#include "sgemm/schedule.cuh"
#include "split_k.cuh"

#include <mma.h>

namespace pmpp {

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
static_assert(sizeof(TensorMemory) + STATIC_SHARED_BYTES <= 64 * 1024, "a T4 has no more");

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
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

// Which lane holds which element of a fragment is not documented. So the finished sums take the
// place of the totals, laid out so that each lane has one column of the warp's part of C.
static __device__ __forceinline__ void finish_sums(WarpSums &sums, Totals &totals) {
    static_assert(WARP_COLS == 32);
#pragma unroll
    for (int i = 0; i < FRAGMENTS_DOWN; ++i) {
#pragma unroll
        for (int j = 0; j < FRAGMENTS_ACROSS; ++j) {
            FragmentC &sum = sums.high[i][j];
            for (int e = 0; e < sum.num_elements; ++e)
                sum.x[e] = total_of(totals, i, j, e) + join_sums(sum.x[e], sums.cross[i][j].x[e]);
        }
        __syncwarp();
#pragma unroll
        for (int j = 0; j < FRAGMENTS_ACROSS; ++j)
            wmma::store_matrix_sync(&totals[i * FRAGMENT][threadIdx.x / 32 * 32 + j * FRAGMENT],
                                    sums.high[i][j], TENSOR_THREADS, wmma::mem_row_major);
    }
    __syncwarp();
}

// A closer look at a fragment's rows of a lane's column, which starts at `top` in C.
static __device__ __forceinline__ void check_rows(Totals &sums, const PackedOperands &s, int first,
                                                  Coord top) {
#pragma unroll 1
    for (int r = first; r < first + FRAGMENT; r += CHECKED_TOGETHER) {
        float few[CHECKED_TOGETHER];
        for (int i = 0; i < CHECKED_TOGETHER; ++i) few[i] = sums[r + i][threadIdx.x];
        redo_unsafe(s, few, [&](int i) -> Coord { return {top.row + r + i, top.col}; });
        for (int i = 0; i < CHECKED_TOGETHER; ++i) sums[r + i][threadIdx.x] = few[i];
    }
}

// The scales of a tile's lines.
struct TileScales {
    LineScale rows[TENSOR_ROWS], cols[TENSOR_COLS];
};

// The epilogue. It unscales a lane's column, checks it (sgemm/underflow.cuh), and stores it. The
// column starts at (y, x) in a tile, and `c` at the tile's corner. Slices are checked once joined.
static __device__ __forceinline__ void store_column(Totals &sums, const TileScales &scales,
                                                    const PackedOperands &s, const Output &c,
                                                    Coord corner, int y, int x, bool whole) {
    const int64_t top = corner.row + y, col = corner.col + x;
    const LineScale of_col = scales.cols[x];
    const int rows = (int)(s.a.source.lines - top);
    const int cols = whole ? (int)(s.b.source.lines - col) : 1; // the join reads four at a time
#pragma unroll 1
    for (int first = 0; first < WARP_ROWS && first < rows; first += FRAGMENT) {
        bool suspect = false;
#pragma unroll
        for (int r = first; r < first + FRAGMENT; ++r) {
            const LineScale of_row = scales.rows[y + r];
            float &sum = sums[r][threadIdx.x];
            suspect |= fabsf(sum) < least_safe(of_row, of_col);
            sum = unscale(sum, of_row, of_col);
        }
        if (UNLIKELY(whole && __any_sync(0xffffffff, suspect)))
            check_rows(sums, s, first, {top, col});
        float outputs[FRAGMENT][1];
        for (int r = 0; r < FRAGMENT; ++r) outputs[r][0] = sums[first + r][threadIdx.x];
        c.store_patch(c.at(y + first, x), outputs, 1, 1, rows - first, cols);
    }
}

static __device__ __forceinline__ void tensor_tile(const PackedOperands &s,
                                                   const Schedule &schedule, const Output &c) {
    const Planes &a = s.a, &b = s.b;
    extern __shared__ __align__(32) TensorMemory tensor_memory[];
    auto &[stages, totals] = tensor_memory[0];
    const int number = (int)blockIdx.x;
    const Job job = job_of(s, schedule, number);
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
    InTransit<TENSOR_ROWS> of_a = {a.at(job.a_panel, job.first)};
    InTransit<TENSOR_COLS> of_b = {b.at(job.b_panel, job.first)};
    load_lines(of_a);
    load_lines(of_b);
    const int steps = (job.end - job.first) / TENSOR_CHUNKS;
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

    // The scales are loaded while the sums are finished, and go to the stage that is free.
    static_assert(TENSOR_THREADS == TENSOR_ROWS && sizeof(TileScales) <= sizeof(TensorStage));
    const Coord corner = {(int64_t)job.a_panel * TENSOR_ROWS, (int64_t)job.b_panel * TENSOR_COLS};
    const LineScale of_row = a.scale(corner.row + threadIdx.x);
    const LineScale of_col = b.scale(corner.col + threadIdx.x % TENSOR_COLS);
    finish_sums(sums, totals);
    auto &scales = (TileScales &)stages[steps % 2];
    scales.rows[threadIdx.x] = of_row;
    if (threadIdx.x < TENSOR_COLS) scales.cols[threadIdx.x] = of_col;
    __syncthreads();
    store_column(totals, scales, s, output_of(s, schedule, number, job, c), corner, y,
                 x + (int)threadIdx.x % 32, /*whole=*/number < schedule.whole);
}
#else
static __device__ void tensor_tile(const PackedOperands &, const Schedule &, const Output &) {
} // never launched
#endif

// The host does not wait to learn whether the data suits halves. It launches this product and a
// fallback, and the risk that this kernel finds tells one of the two to do nothing.
static __global__ void __launch_bounds__(SAMPLE_MOST_THREADS) sample_kernel(PackedOperands s) {
    const unsigned flags = gather_flags(s);
    if (flags & NO_HALVES) give_up_halves(s);
    else if (flags & WIDE) sample_part(s, (int)blockIdx.x);
}

static __global__ void __launch_bounds__(TENSOR_THREADS, 2)
    tensor_kernel(PackedOperands s, Schedule schedule, Output c) {
    if (s.state->risk < TOO_RISKY) tensor_tile(s, schedule, c);
}

static inline PlanesPlan plan_tensor(const Product &p, const Card &card) {
    const PackedOperands s = plan_planes(p, TENSOR_ROWS, TENSOR_COLS, TENSOR_DEPTH);
    const int blocks_per_sm = card.shared_bytes >= 2 * (int)sizeof(TensorMemory) ? 2 : 1;
    Schedule schedule = plan_schedule(s, blocks_per_sm * card.sms, TENSOR_CHUNKS);
    schedule.has_fallback = true;
    return {s, schedule};
}

// The rows of C must be contiguous, and the caller must then launch the fallback.
static inline cudaError_t launch_tensor(const PlanesPlan &plan, const Output &c,
                                        const Queue &queue) {
    const auto &[s, schedule] = plan;
    const LaunchConfig how = {schedule.jobs(), TENSOR_THREADS, sizeof(TensorMemory)};
    cudaError_t status = launch_prepass(s, queue);
    if (status == cudaSuccess)
        status = launch(sample_kernel, queue, {SAMPLE_PARTS, SAMPLE_MOST_THREADS}, s);
    if (status == cudaSuccess) status = launch(tensor_kernel, queue, how, s, schedule, c);
    return status == cudaSuccess ? join_tiles(s, schedule, c, queue) : status;
}

} // namespace pmpp

static inline const char *why_no_tensor() {
    return pmpp::this_card().has_tensor_cores() ? nullptr
                                                : "needs a card and a build for sm_70 or later";
}

// The rung that does the work on this shape, if it is another.
static inline const char *tensor_done_by(int m, int k, int n) {
    const pmpp::Product p = pmpp::row_major_product(nullptr, nullptr, nullptr, m, k, n);
    if (!mostly_padding(plan_tensor(p, pmpp::this_card()).packed)) return nullptr;
    return split_k_done_by(m, k, n) ? "pipelined" : "split_k";
}

static inline void tensor(const float *A, const float *B, float *C, int m, int k, int n) {
    if (const char *why_not = why_no_tensor()) errx(EXIT_SYSTEM, "tensor %s", why_not);
    if (tensor_done_by(m, k, n)) return split_k(A, B, C, m, k, n);
    pmpp::Queue queue = {pmpp::this_card(), nullptr, scratch_memory<char>};
    const pmpp::Product p = pmpp::row_major_product(A, B, C, m, k, n);
    pmpp::PlanesPlan plan = plan_tensor(p, queue.card);
    reserve_plan(plan, queue);
    CHECK(launch_tensor(plan, p.c, queue));
    CHECK(launch_pipelined(p, {1, k, nullptr, plan.packed.state}, queue));
    release(queue);
}
