// Which outputs can be trusted, when some values have underflowed in the planes of halves.
//
// Gradients and softmax outputs span far more than a half's range. Yet what their least values lose
// is nearly always too small to show in a sum. The error that it puts into an output is at most
//
//     loss(row) x norm(column) + norm(row) x loss(column)
//
// Any float product may be off by a few roundings of Σ|a||b|. That sum is no less than the output,
// nor than any one term, such as the term with a line's largest value. So an output is safe if the
// error is under four roundings of one of those. The epilogue checks each output, and a warp forms
// any unsafe one again from the original floats. That is slow, so wide data is first sampled
// (sampling.cuh), and takes another way if more than a few outputs would need it.
#pragma once

#include "planes.cuh"

#include <float.h>

namespace pmpp {

constexpr float FOUR_ROUNDINGS = 0x1p-22f;

// The least size that a safe sum has, before it is unscaled.
static inline __device__ float least_safe(LineScale row, LineScale col) {
    return (row.loss * col.norm + row.norm * col.loss) * (1 / FOUR_ROUNDINGS);
}

struct Coord {
    int64_t row, col;
};

// What can be told of an output without adding it up.
struct Doubt {
    float least_safe;   // how large it, or one of its terms, must be
    float largest_term; // of those with the row's and the column's largest values

    __device__ bool remains() const { return largest_term < least_safe; }
    __device__ bool is_unsafe(float output) const {
        return remains() && fabsf(output) < least_safe;
    }
};

// An error below FLT_MIN is allowed too, as in any float product. A line of padding is all zeros,
// so past C's edge all is safe.
static __device__ __forceinline__ Doubt doubt_about(const PackedOperands &s, Coord at) {
    const Operand &a = s.a.source, &b = s.b.source;
    const auto term = [&](int p) {
        return fabsf(__ldg(a.at(min(at.row, (int64_t)a.lines - 1), p)) *
                     __ldg(b.at(min(at.col, (int64_t)b.lines - 1), p)));
    };
    float least = -FLT_MIN / FOUR_ROUNDINGS, largest_term = 0;
    const auto add_segment = [&](int segment) {
        const LineScale row = s.a.scale(at.row, segment), col = s.b.scale(at.col, segment);
        least += unscale(least_safe(row, col), row, col);
        largest_term = fmaxf(largest_term, fmaxf(term(row.peak), term(col.peak)));
    };
    add_segment(0); // outside the loop, so that the loads of several outputs can go out together
#pragma unroll 1
    for (int segment = 1; segment < s.segments; ++segment) add_segment(segment);
    return {least, largest_term};
}

// One output from the original floats, by a whole warp.
static __device__ __forceinline__ float warp_dot(const PackedOperands &s, int64_t row,
                                                 int64_t col) {
    constexpr int IN_FLIGHT = 16;
    const Operand &a = s.a.source, &b = s.b.source;
    const int lane = (int)(threadIdx.x % 32);
    const float *of_a = a.at(row, lane), *of_b = b.at(col, lane);
    double sum = 0;
#pragma unroll 1
    for (int left = s.k - lane; left > 0; left -= 32 * IN_FLIGHT) {
        float x[IN_FLIGHT], y[IN_FLIGHT];
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; ++i, of_a += 32 * a.k_stride, of_b += 32 * b.k_stride) {
            x[i] = 32 * i < left ? __ldg(of_a) : 0;
            y[i] = 32 * i < left ? __ldg(of_b) : 0;
        }
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; ++i) sum += (double)x[i] * y[i];
    }
    for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(0xffffffff, sum, gap);
    return (float)sum;
}

constexpr int CHECKED_TOGETHER = 4;

// Each lane of a warp brings that many outputs, the i-th from place(i). Unsafe ones are replaced.
template <typename PlaceOf>
static __device__ __forceinline__ void
redo_unsafe(const PackedOperands &s, float (&outputs)[CHECKED_TOGETHER], PlaceOf place) {
    unsigned unsafe = 0;
#pragma unroll
    for (int i = 0; i < CHECKED_TOGETHER; ++i)
        unsafe |= doubt_about(s, place(i)).is_unsafe(outputs[i]) << i;
    while (const unsigned lanes = __ballot_sync(0xffffffff, unsafe != 0)) {
        const int lane = __ffs((int)lanes) - 1, first = __ffs((int)unsafe) - 1;
        const float again = warp_dot(s, __shfl_sync(0xffffffff, (int)place(first).row, lane),
                                     __shfl_sync(0xffffffff, (int)place(first).col, lane));
        if (lane != (int)(threadIdx.x % 32)) continue;
#pragma unroll
        for (int i = 0; i < CHECKED_TOGETHER; ++i)
            if (i == first) outputs[i] = again;
        unsafe &= unsafe - 1;
    }
}

} // namespace pmpp
