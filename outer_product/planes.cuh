// What `tensor` and `hopper` multiply: each float operand, rewritten as two planes of halves.
//
// A half has 11 of a float's 24 bits. Two of them hold nearly all (Ootomo and Yokota, 2022):
//
//     x = hi + lo / 2^11      a·b = hi·hi + (hi·lo + lo·hi) / 2^11, and lo·lo is too small to count
//
// A half also has little range. So each line (a row of A, a column of B) is first scaled by a power
// of two that puts its largest value just under 2^15. A value some 2^28 times smaller is then out
// of range: an outlier. Random data has one now and then. A single outlier is left out of its line,
// and its term is added to each output at the end. If any line has more, the data is too wide for
// halves, and the product takes another way.
//
// Both operands come out in one layout, with k along the lines, and padded with zeros, so that the
// product kernels meet no edge and no odd address. A panel is the lines that one block multiplies;
// a chunk is 16 bytes of one line. Any stretch of k in a panel is contiguous:
//
//     |<----------------- chunk 0 ----------------->|<-- chunk 1 ...
//     | hi of line 0, 1, ... | lo of line 0, 1, ... | hi of line 0, 1, ...
#pragma once

#include "product.cuh"

constexpr int CHUNK = 8; // halves
constexpr float LO_SCALE = 2048;
constexpr int NO_OUTLIER = -1;

struct alignas(8) Line {
    float root;  // the square root of what undoes the scaling, which may itself be out of range
    int outlier; // its k
};

struct Planes {
    Operand source;
    int height;         // the lines in a panel
    int panels, chunks; // after padding; `chunks` is for one line
    uint4 *data = nullptr;
    Line *line = nullptr; // for each segment of k, one for each line

    __host__ __device__ int64_t padded_lines() const { return (int64_t)panels * height; }
    __device__ uint4 *at(int64_t panel, int chunk) const {
        return data + (panel * chunks + chunk) * 2 * height;
    }
};

// What a block of the pre-pass has found. Each writes a byte, so that none needs clearing first.
enum Finding : unsigned {
    TOO_WIDE = 1,
    A_SUBNORMAL = 2,
    B_SUBNORMAL = 4,
    A_LARGE = 8,
    B_LARGE = 16
};

struct Split {
    Planes a, b;
    int k;
    int segments, segment_chunks; // a line is scaled as a whole, or in segments that stay apart
    unsigned char *findings = nullptr;
    int64_t finders = 0;          // a multiple of 4
    unsigned *counters = nullptr; // two words for the later kernels, which the pre-pass clears
    bool gives_up = false; // on wide data, `hopper` is to do nothing but set the first of those
};

// All the findings together. The whole block calls this.
static inline __device__ unsigned gather_findings(const Split &s) {
    unsigned found = 0;
    for (int64_t i = threadIdx.x; i < s.finders / 4; i += blockDim.x)
        found |= ((const unsigned *)s.findings)[i];
    found |= found >> 16;
    found |= found >> 8;
    if (!__syncthreads_or((int)(found & TOO_WIDE))) return 0; // the rest then does not matter
    unsigned all = TOO_WIDE;
    for (unsigned bit = A_SUBNORMAL; bit <= B_LARGE; bit *= 2)
        if (__syncthreads_or((int)(found & bit))) all |= bit;
    return all;
}

// The way back: from the sum of hi·hi and the sum of cross terms, to an element of C.
static inline __device__ float join_sums(float high, float cross) {
    return high + cross * (1 / LO_SCALE);
}

static inline __device__ float unscale(float sum, Line row, Line col) {
    const float root = row.root * col.root;
    return sum * root * root;
}

// A term that the planes left out. Past C's edge it is some other term, which is never stored.
static inline __device__ float outlier_term(const Split &s, int64_t row, int64_t col, int p) {
    const Operand &a = s.a.source, &b = s.b.source;
    return __ldg(a.at(min(row, (int64_t)a.lines - 1), p)) *
           __ldg(b.at(min(col, (int64_t)b.lines - 1), p));
}
