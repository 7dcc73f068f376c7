// The sample that decides whether wide data stays in halves (underflow.cuh). It affects only the
// speed. Unsafe outputs can crowd into one small patch of C, which a single warp would then have to
// form again. So the sample first screens tens of thousands of outputs, spread evenly over C, by
// the test that needs only two terms of each. A block screens one of 128 bands of rows. It then
// adds up the band's most doubtful output (X) in full, and with it a cross of neighbours:
//
//              . . . x . . . .
//              x x x X x x x x        Each arm is 8 lines of one operand, whose chunks share a
//              . . . x . . . .        line in the planes.
//                    :
#pragma once

#include "prepass.cuh"
#include "underflow.cuh"

namespace pmpp {

constexpr int SAMPLE_PARTS = 128, SAMPLE_ARM = 8, SAMPLE_OUTPUTS = 2 * SAMPLE_ARM;
constexpr int SAMPLE_MOST_THREADS = 384;

// A part's n-th output to screen. Steps by the golden ratio leave no large gap among the columns.
static inline __device__ Coord screened_output(const PackedOperands &s, int part, unsigned n) {
    constexpr unsigned GOLDEN = 0x9e3779b9; // as a fraction of 2^32
    const unsigned i = part * blockDim.x + n;
    return {(int64_t)s.a.source.lines * i / (SAMPLE_PARTS * blockDim.x),
            __umulhi(i * GOLDEN, s.b.source.lines)};
}

// Which of a part's screened outputs is the most doubtful, or -1 if all are safe. The whole block
// calls this.
static __device__ __forceinline__ int most_doubtful(const PackedOperands &s, int part) {
    constexpr unsigned THREAD_BITS = 511; // a key is a float, with a thread in its last bits
    static_assert(SAMPLE_MOST_THREADS <= THREAD_BITS);
    __shared__ unsigned largest_key;
    if (threadIdx.x == 0) largest_key = 0;
    const Doubt doubt = doubt_about(s, screened_output(s, part, threadIdx.x));
    if (!__syncthreads_or(doubt.remains())) return -1;
    const unsigned ratio = __float_as_uint(doubt.least_safe / doubt.largest_term);
    if (doubt.remains()) atomicMax(&largest_key, (ratio & ~THREAD_BITS) | threadIdx.x);
    __syncthreads();
    return (int)(largest_key & THREAD_BITS);
}

// A chunk as the tensor cores see it.
static __device__ __forceinline__ Chunk unpack_chunk(const Planes &p, int line, int chunk,
                                                     int segment) {
    const uint4 *from = p.at(line / p.height, chunk) + line % p.height;
    const uint4 planes[2] = {from[0], from[p.height]};
    half halves[2][CHUNK];
    memcpy((void *)halves, planes, sizeof halves);
    const float root = p.scale(line, segment).root;
    Chunk c;
#pragma unroll
    for (int i = 0; i < CHUNK; ++i)
        c.x[i] = join_sums(__half2float(halves[0][i]), __half2float(halves[1][i])) * root * root;
    return c;
}

// Adds one part's unsafe outputs to the risk. The whole block calls this.
static __device__ __forceinline__ void sample_part(const PackedOperands &s, int part) {
    const int picked = most_doubtful(s, part);
    if (picked < 0) return;
    const Coord centre = screened_output(s, part, picked);
    const int own = (int)threadIdx.x % SAMPLE_OUTPUTS;
    int row = (int)centre.row, col = (int)centre.col;
    if (own < SAMPLE_ARM) row = row / SAMPLE_ARM * SAMPLE_ARM + own;
    else col = col / SAMPLE_ARM * SAMPLE_ARM + own - SAMPLE_ARM;
    const Doubt doubt = doubt_about(s, {row, col});

    float sum = 0;
#pragma unroll 4
    for (unsigned chunk = threadIdx.x / SAMPLE_OUTPUTS; chunk < (unsigned)s.a.chunks;
         chunk += blockDim.x / SAMPLE_OUTPUTS) {
        const int of_chunk = s.segments > 1 ? (int)chunk / s.segment_chunks : 0;
        const Chunk a = unpack_chunk(s.a, row, (int)chunk, of_chunk);
        const Chunk b = unpack_chunk(s.b, col, (int)chunk, of_chunk);
        for (int i = 0; i < CHUNK; ++i) sum += a.x[i] * b.x[i];
    }
    sum += __shfl_xor_sync(0xffffffff, sum, SAMPLE_OUTPUTS);
    __shared__ float of_warp[SAMPLE_MOST_THREADS / 32][SAMPLE_OUTPUTS];
    if (threadIdx.x % 32 < SAMPLE_OUTPUTS) of_warp[threadIdx.x / 32][own] = sum;
    __syncthreads();
    if (threadIdx.x >= SAMPLE_OUTPUTS) return;
    float output = 0, sizes = 0;
    for (unsigned warp = 0; warp < blockDim.x / 32; ++warp) {
        output += of_warp[warp][own];
        sizes += fabsf(of_warp[warp][own]);
    }
    // What is left where terms cancel is rounding error, and the product's own may well be 0.
    constexpr float NOISE = 0x1p-18f;
    if (fabsf(output) < NOISE * sizes) output = 0;
    if (!doubt.is_unsafe(output)) return;

    // The centre was picked from hundreds, so it says less than a neighbour. It is in both arms.
    constexpr unsigned OF_NEIGHBOUR = 8;
    if (row != centre.row || col != centre.col) atomicAdd(&s.state->risk, OF_NEIGHBOUR);
    else if (own < SAMPLE_ARM) atomicAdd(&s.state->risk, 1);
}

// Where the pre-pass has already decided, this takes the place of the sample.
static inline __device__ void give_up_halves(const PackedOperands &s) {
    if (blockIdx.x == 0 && threadIdx.x == 0) s.state->risk = TOO_RISKY;
}

} // namespace pmpp
