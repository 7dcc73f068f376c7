// The pre-pass of `tensor` and `hopper`. It measures each line, scales it, and writes the planes of
// halves that planes.cuh describes.
#pragma once

#include "card.cuh"
#include "planes.cuh"
#include "tf32.cuh"

#include <algorithm>
#include <cuda_fp16.h>
#include <float.h>
#include <limits.h>
#include <math.h>

struct alignas(16) Chunk {
    float x[CHUNK];
};

static __device__ __forceinline__ Chunk load_chunk(const Operand &source, int64_t line, int chunk,
                                                   int k) {
    const int64_t first = (int64_t)chunk * CHUNK;
    const float *from = source.at(line, first);
    const int count = line < source.lines ? (int)(k - first) : 0;
    if (source.k_stride == 1 && count >= CHUNK && (uintptr_t)from % 16 == 0) {
        const float4 u = __ldg((const float4 *)from), v = __ldg((const float4 *)from + 1);
        return {{u.x, u.y, u.z, u.w, v.x, v.y, v.z, v.w}};
    }
    Chunk c;
#pragma unroll
    for (int i = 0; i < CHUNK; ++i) c.x[i] = i < count ? __ldg(from + i * source.k_stride) : 0;
    return c;
}

// The square root of the power of 4 that puts a line's largest value between 2^13 and 2^15.
static inline __device__ float root_of_scale(float largest) {
    constexpr int TOP = 14, BIAS = 127, MANTISSA_BITS = 23;
    if (largest == 0 || largest > FLT_MAX) return 1;
    return __int_as_float((((TOP - ilogbf(largest)) >> 1) + BIAS) << MANTISSA_BITS);
}

// How many outliers a thread or a line has, and the k of the last.
struct Outliers {
    int count, last;
};

static __device__ __forceinline__ void take_out(Outliers &outliers, Chunk &c, int chunk,
                                                float limit) {
#pragma unroll
    for (int i = 0; i < CHUNK; ++i)
        if (c.x[i] != 0 && fabsf(c.x[i]) < limit) {
            outliers = {outliers.count + 1, chunk * CHUNK + i};
            c.x[i] = 0;
        }
}

static __device__ __forceinline__ void store_halves(const Planes &p, unsigned line, int chunk,
                                                    const Chunk &c, float root) {
    unsigned hi[CHUNK / 2], lo[CHUNK / 2]; // two halves each
#pragma unroll
    for (int i = 0; i < CHUNK; i += 2) {
        const float u = c.x[i] * root * root, v = c.x[i + 1] * root * root;
        const half2 high = __floats2half2_rn(u, v);
        const float2 taken = __half22float2(high);
        const half2 low = __floats2half2_rn((u - taken.x) * LO_SCALE, (v - taken.y) * LO_SCALE);
        memcpy(&hi[i / 2], (const void *)&high, sizeof high);
        memcpy(&lo[i / 2], (const void *)&low, sizeof low);
    }
    uint4 *to = p.at(line / p.height, chunk) + line % p.height;
    to[0] = make_uint4(hi[0], hi[1], hi[2], hi[3]);
    to[p.height] = make_uint4(lo[0], lo[1], lo[2], lo[3]);
}

// wide.cuh explains why subnormal and large values matter.
static inline __device__ unsigned findings_of(Extremes extremes, Outliers outliers, bool in_a) {
    constexpr float LARGE = 0x1p18f;
    unsigned found = 0;
    if (outliers.count > 1 || extremes.largest > FLT_MAX) found |= TOO_WIDE;
    if (extremes.any_below(FLT_MIN)) found |= in_a ? A_SUBNORMAL : B_SUBNORMAL;
    if (extremes.largest > LARGE) found |= in_a ? A_LARGE : B_LARGE;
    return found;
}

// A block takes 8 lines (threadIdx.x), because eight columns of B are one sector of each row.
// A line must be measured before it can be scaled, so the block goes over it twice, in rounds of up
// to 4096 values. The second pass runs backwards. It starts with the last round, which is still in
// registers. If the card has the room, the round before that has waited in shared memory.
constexpr int SPLIT_LINES = 8, SPLIT_HELD = 4, SPLIT_MAX_THREADS = 1024;
constexpr int SPLIT_ROUND_CHUNKS = SPLIT_MAX_THREADS / SPLIT_LINES * SPLIT_HELD;

static __global__ void __launch_bounds__(SPLIT_MAX_THREADS) split_kernel(Split s, bool keep_round) {
    let_next_kernel_start();
    const unsigned a_blocks = s.a.padded_lines() / SPLIT_LINES;
    const bool in_a = blockIdx.x < a_blocks; // one launch serves both operands
    const Planes p = in_a ? s.a : s.b;
    const unsigned line = (blockIdx.x - (in_a ? 0 : a_blocks)) * SPLIT_LINES + threadIdx.x;
    const int first = (int)blockIdx.y * s.segment_chunks;
    const int end = min(first + s.segment_chunks, p.chunks);
    const int k = (int)min((int64_t)s.k, (int64_t)end * CHUNK);

    __shared__ unsigned largest[SPLIT_LINES], smallest[SPLIT_LINES], found;
    __shared__ Outliers of_line[SPLIT_LINES];
    if (threadIdx.y == 0) {
        largest[threadIdx.x] = 0;
        smallest[threadIdx.x] = UINT_MAX;
        of_line[threadIdx.x] = {0, NO_OUTLIER};
        if (threadIdx.x == 0) found = 0;
    }
    __syncthreads();

    extern __shared__ __align__(16) Chunk kept_round[];
    Chunk held[SPLIT_HELD] = {}, *kept = &kept_round[threadIdx.y * SPLIT_LINES + threadIdx.x];
    const int rounds = (end - first - 1) / (SPLIT_HELD * (int)blockDim.y) + 1;
    const auto chunk = [&](int round, int i) {
        return first + (round * SPLIT_HELD + i) * (int)blockDim.y + (int)threadIdx.y;
    };
    Extremes extremes;
    for (int round = 0; round < rounds; ++round) {
#pragma unroll
        for (int i = 0; i < SPLIT_HELD; ++i)
            held[i] = load_chunk(p.source, line, chunk(round, i), k);
#pragma unroll
        for (const Chunk &c : held)
            for (const float x : c.x) extremes.include(x);
        if (keep_round && round == rounds - 2)
            for (int i = 0; i < SPLIT_HELD; ++i) kept[i * SPLIT_MAX_THREADS] = held[i];
    }
    atomicMax(&largest[threadIdx.x], __float_as_uint(extremes.largest)); // they sort as their bits
    atomicMin(&smallest[threadIdx.x], extremes.smallest);
    __syncthreads();

    constexpr float SMALLEST_NORMAL_HALF = 0x1p-14f;
    const float root = root_of_scale(__uint_as_float(largest[threadIdx.x])), undo = 1 / root;
    const float limit = SMALLEST_NORMAL_HALF * undo * undo;
    const bool has_outliers = limit > 0 && extremes.any_below(limit);
    const bool has_inf = __uint_as_float(largest[threadIdx.x]) > FLT_MAX;
    Outliers outliers = {0, NO_OUTLIER};
    // With more such threads than lines, some line has two outliers or Inf, and halves will not do.
    const bool worth_writing = __syncthreads_count(has_outliers || has_inf) <= SPLIT_LINES;
    for (int round = rounds - 1; worth_writing; --round) {
#pragma unroll
        for (int i = 0; i < SPLIT_HELD; ++i) {
            if (has_outliers) take_out(outliers, held[i], chunk(round, i), limit);
            if (chunk(round, i) < end) store_halves(p, line, chunk(round, i), held[i], root);
        }
        if (round == 0) break;
#pragma unroll
        for (int i = 0; i < SPLIT_HELD; ++i)
            held[i] = keep_round && round == rounds - 1
                          ? kept[i * SPLIT_MAX_THREADS]
                          : load_chunk(p.source, line, chunk(round - 1, i), k);
    }
    if (has_outliers) { // at least one, though a skipped pass has not counted it
        atomicAdd(&of_line[threadIdx.x].count, outliers.count > 1 ? 2 : 1);
        atomicMax(&of_line[threadIdx.x].last, outliers.last);
    }
    __syncthreads();

    if (threadIdx.y == 0) {
        p.line[blockIdx.y * p.padded_lines() + line] = {undo, of_line[threadIdx.x].last};
        extremes = {__uint_as_float(largest[threadIdx.x]), smallest[threadIdx.x]};
        atomicOr(&found, findings_of(extremes, of_line[threadIdx.x], in_a));
    }
    __syncthreads();
    if (threadIdx.x != 0 || threadIdx.y != 0) return;
    const int64_t finder = (int64_t)blockIdx.y * gridDim.x + blockIdx.x;
    s.findings[finder] = (unsigned char)found;
    if (finder == 0) s.counters[0] = s.counters[1] = 0;
}

// The layout for a kernel whose blocks take `rows` x `cols` of C, and `depth` of k at a time.
static inline Split plan_split(const Product &p, int rows, int cols, int depth) {
    const int chunks = (int)(ceil_div(p.k, depth) * depth / CHUNK);
    return {{p.a, rows, (int)ceil_div(p.a.lines, rows), chunks},
            {p.b, cols, (int)ceil_div(p.b.lines, cols), chunks},
            p.k,
            1,
            chunks};
}

// A matrix that is long and only a few values thick would be nearly all padding. Its planes would
// dwarf the operands, and the tensor cores would multiply zeros.
static inline bool mostly_padding(const Split &s) {
    constexpr double NEGLIGIBLE = 1 << 20; // values
    const double padded = (double)(s.a.padded_lines() + s.b.padded_lines()) * s.a.chunks * CHUNK;
    return padded > 1.5 * ((double)s.a.source.lines + s.b.source.lines) * s.k + NEGLIGIBLE;
}

// Hands out one allocation in parts. Without an allocation, it only adds up their sizes.
struct Scratch {
    char *memory = nullptr;
    size_t used = 0;

    template <typename T>
    T *take(int64_t count) {
        constexpr size_t ALIGNMENT = 128;
        T *part = memory ? (T *)(memory + used) : nullptr;
        used += ceil_div(count * sizeof(T), ALIGNMENT) * ALIGNMENT;
        return part;
    }
};

// Calls place(scratch) to learn how much memory it takes, and again to give it that memory.
template <typename Place>
static bool reserve_parts(Queue &queue, Place place) {
    Scratch needed;
    place(needed);
    if (!queue.reserve(needed.used)) return false;
    Scratch scratch = {queue.scratch};
    place(scratch);
    return true;
}

// `value_bytes` is the room that a value gets in each plane.
static inline void place_split(Split &s, Scratch &scratch, int value_bytes) {
    for (Planes *p : {&s.a, &s.b}) {
        p->data =
            (uint4 *)scratch.take<char>(p->padded_lines() * p->chunks * CHUNK * 2 * value_bytes);
        p->line = scratch.take<Line>(p->padded_lines() * s.segments);
    }
    s.finders = (s.a.padded_lines() + s.b.padded_lines()) / SPLIT_LINES * s.segments;
    s.findings = scratch.take<unsigned char>(s.finders);
    s.counters = scratch.take<unsigned>(2);
}

static inline cudaError_t split_operands(const Split &s, const Queue &queue) {
    constexpr int WIDEST = SPLIT_MAX_THREADS / SPLIT_LINES;
    constexpr int ROUND_BYTES = SPLIT_MAX_THREADS * SPLIT_HELD * sizeof(Chunk);
    const int64_t wanted = ceil_div(s.segment_chunks, SPLIT_HELD); // threads, for a single round
    const bool keep_round = wanted > WIDEST && queue.card.shared_bytes >= ROUND_BYTES;
    const dim3 grid(s.finders / s.segments, s.segments);
    const dim3 block(SPLIT_LINES, std::min<int64_t>(wanted, WIDEST));
    const size_t shared_bytes = keep_round ? ROUND_BYTES : 0;
    return launch(split_kernel, queue, {grid, block, shared_bytes}, s, keep_round);
}
