// What `tensor` and `hopper` multiply: each float operand, rewritten as two planes of halves.
//
// A half has 11 of a float's 24 bits. Two of them hold nearly all (Ootomo and Yokota, 2022):
//
//     x = hi + lo / 2^11      a·b = hi·hi + (hi·lo + lo·hi) / 2^11, and lo·lo is too small to count
//
// A half also has little range. So each line (a row of A, a column of B) is first scaled by a power
// of two that puts its largest value just under 2^15. A value some 2^28 times smaller then
// underflows, and loses bits. underflow.cuh finds the outputs to which that matters.
//
// Both operands come out in one layout, with k along the lines, and padded with zeros, so that the
// product kernels meet no edge and no odd address. A panel is the lines that one block multiplies;
// a chunk is 16 bytes of one line. Any stretch of k in a panel is contiguous:
//
//     |<----------------- chunk 0 ----------------->|<-- chunk 1 ...
//     | hi of line 0, 1, ... | lo of line 0, 1, ... | hi of line 0, 1, ...
#pragma once

#include "product.cuh"

namespace pmpp {

constexpr int CHUNK = 8; // halves
constexpr float LO_SCALE = 2048;

// What the pre-pass has measured of a line.
struct alignas(16) LineScale {
    float root; // the square root of what undoes the scaling, which may itself be out of range
    float norm; // at least the sum of the scaled values' sizes
    float loss; // the most that one of them has lost to underflow; 0 if none has
    int peak;   // in a line with a loss, the k of its largest value
};

struct Planes {
    Operand source;
    int height;         // the lines in a panel
    int panels, chunks; // after padding; `chunks` is for one line
    uint4 *data = nullptr;
    LineScale *scales = nullptr;

    __host__ __device__ int64_t padded_lines() const { return (int64_t)panels * height; }
    __device__ uint4 *at(int64_t panel, int chunk) const {
        return data + (panel * chunks + chunk) * 2 * height;
    }
    __device__ LineScale &scale(int64_t line, int segment = 0) const {
        return scales[segment * padded_lines() + line];
    }
};

// What a block of the pre-pass has found. Each writes a byte, so that none needs clearing first.
enum DataFlag : unsigned {
    LOSSY = 1,     // a value underflows, as one does now and then even in random data
    WIDE = 2,      // more than that do, and a sample must decide whether halves will serve
    NO_HALVES = 4, // they will not, so the block has not written them
    A_SUBNORMAL = 8,
    B_SUBNORMAL = 16,
    A_LARGE = 32,
    B_LARGE = 64
};

// Work that the blocks of a running kernel share out among themselves.
struct SharedWork {
    unsigned claimed, finished;
};

// What the kernels after the pre-pass tell each other. The pre-pass clears it.
struct DeviceState {
    unsigned risk, flags; // the first is a weighted count of the sample's unsafe outputs
    SharedWork sampling, rewriting;
};

constexpr unsigned TOO_RISKY = 32; // for halves to be worth using

struct PackedOperands {
    Planes a, b;
    int k;
    int segments, segment_chunks; // a line is scaled as a whole, or in segments that stay apart
    unsigned char *flags = nullptr;
    int64_t prepass_blocks = 0; // a multiple of 4
    DeviceState *state = nullptr;
};

// The flags of all the pre-pass's blocks together. The whole block calls this.
static inline __device__ unsigned gather_flags(const PackedOperands &s) {
    constexpr int FEW = 2; // blocks with a lossy value; any more, and the data counts as wide
    constexpr unsigned EACH_BYTE = 0x01010101;
    unsigned own = 0;
    int lossy = 0;
    for (int64_t i = threadIdx.x; i < s.prepass_blocks / 4; i += blockDim.x) {
        const unsigned four = ((const unsigned *)s.flags)[i];
        own |= four;
        lossy += __popc(four & LOSSY * EACH_BYTE);
    }
    own |= own >> 16;
    own |= own >> 8;
    if (lossy > 1) own |= WIDE;
    const int threads = __syncthreads_count((int)(own & (LOSSY | NO_HALVES)));
    if (threads == 0) return 0; // the rest then does not matter
    unsigned all = threads > FEW ? LOSSY | WIDE : LOSSY;
    for (unsigned bit = WIDE; bit <= B_LARGE; bit *= 2)
        if (__syncthreads_or((int)(own & bit))) all |= bit;
    if (blockIdx.x == 0 && threadIdx.x == 0) s.state->flags = all; // for the join
    return all;
}

// The way back: from the sum of hi·hi and the sum of cross terms, to an element of C.
static inline __device__ float join_sums(float high, float cross) {
    return high + cross * (1 / LO_SCALE);
}

static inline __device__ float unscale(float sum, LineScale row, LineScale col) {
    const float root = row.root * col.root;
    return sum * root * root;
}

} // namespace pmpp
