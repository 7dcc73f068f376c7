// The epilogue of `hopper`: how a consumer warp turns its sums into 16 rows of a tile of C.
#pragma once

#include "hopper_ring.cuh"
#include "schedule.cuh"

namespace pmpp {

#ifdef HAS_WGMMA
constexpr int GROUP_SUMS = GROUP_ROWS * HOPPER_COLS / WARPGROUP; // for each thread

// wgmma gives a warp 16 rows. Of every 8 columns, a lane has two neighbours, in two rows 8 apart.
// This is where a thread's first sum lies in the tile, and where its i-th lies from there.
static __device__ int2 first_place(int y) {
    const int lane = (int)threadIdx.x % 32, warp = (int)threadIdx.x % WARPGROUP / 32;
    return make_int2(2 * (lane % 4), y + 16 * warp + lane / 4);
}

static __device__ int2 place_of_sum(int i) {
    return make_int2(i / 4 * 8 + i % 2, i / 2 % 2 * 8);
}

// `rows` and `cols` start at the lines of the thread's first sum.
static __device__ __forceinline__ void unscale_sums(float (&sums)[GROUP_SUMS],
                                                    const LineScale *rows, const LineScale *cols) {
#pragma unroll
    for (int i = 0; i < GROUP_SUMS; ++i)
        sums[i] = unscale(sums[i], rows[place_of_sum(i).y], cols[place_of_sum(i).x]);
}

// Checks a warp's unscaled sums (underflow.cuh). The thread's first is the output at `first`.
static __device__ __forceinline__ void check_sums(float (&sums)[GROUP_SUMS],
                                                  const PackedOperands &s, Coord first) {
    unsigned suspect = 0; // a bit for each few sums that are small enough to need a closer look
#pragma unroll
    for (int i = 0; i < GROUP_SUMS; ++i) {
        const LineScale row = s.a.scale(first.row + place_of_sum(i).y);
        const LineScale col = s.b.scale(first.col + place_of_sum(i).x);
        if (fabsf(sums[i]) < unscale(least_safe(row, col), row, col))
            suspect |= 1 << i / CHECKED_TOGETHER;
    }
    suspect = __reduce_or_sync(0xffffffff, suspect);
    if (LIKELY(suspect == 0)) return;

    // A variable can index only an array in local memory. Were it of the same type as the arrays of
    // sums, nvcc would merge it with one of those, and so move that out of its registers too.
    constexpr int FEW = CHECKED_TOGETHER;
    float in_memory[GROUP_SUMS / FEW][FEW];
#pragma unroll
    for (int i = 0; i < GROUP_SUMS; ++i) in_memory[i / FEW][i % FEW] = sums[i];
    for (; suspect != 0; suspect &= suspect - 1) {
        const int few = __ffs((int)suspect) - 1;
        redo_unsafe(s, in_memory[few], [&](int i) -> Coord {
            const int2 place = place_of_sum(few * FEW + i);
            return {first.row + place.y, first.col + place.x};
        });
    }
#pragma unroll
    for (int i = 0; i < GROUP_SUMS; ++i) sums[i] = in_memory[i / FEW][i % FEW];
}

// Where an output lies in a warp's buffer. Columns change places from row to row, to spread the
// banks.
static __device__ float &outgoing(OutgoingRows &buffer, int row, int col) {
    return buffer[row][col ^ (row % 4 * 8)];
}

// Copies the buffer to C, from row `top` on, with WIDTH floats to a lane. All of the old C is read
// before any is written, so that those loads are in flight together.
template <int WIDTH>
static __device__ __forceinline__ void empty_buffer(OutgoingRows &buffer, const Output &c, int top,
                                                    int rows, int cols) {
    using Piece = Floats<WIDTH>;
    constexpr int PIECES = HOPPER_COLS / 32 / WIDTH;
    float *const first = c.values + top * c.row_stride;
    const auto col = [&](int i) { return (i * 32 + (int)threadIdx.x % 32) * WIDTH; };
    const auto exists = [&](int row, int i) { return row < rows - top && col(i) < cols; };
    Piece result[OUTGOING_ROWS][PIECES] = {};
#pragma unroll
    for (int row = 0; row < OUTGOING_ROWS && c.beta != 0; ++row)
        for (int i = 0; i < PIECES; ++i)
            if (exists(row, i)) result[row][i] = *(Piece *)&first[row * c.row_stride + col(i)];
#pragma unroll
    for (int row = 0; row < OUTGOING_ROWS; ++row)
        for (int i = 0; i < PIECES; ++i) {
            const Piece sum = *(const Piece *)&outgoing(buffer, row, col(i));
            for (int e = 0; e < WIDTH; ++e)
                result[row][i].x[e] = c.alpha * sum.x[e] + c.beta * result[row][i].x[e];
        }
#pragma unroll
    for (int row = 0; row < OUTGOING_ROWS; ++row)
        for (int i = 0; i < PIECES; ++i)
            if (exists(row, i)) *(Piece *)&first[row * c.row_stride + col(i)] = result[row][i];
}

// Stores a warp's 16 rows. `c` starts at their corner, and `rows` and `cols` count from there to
// C's edges. As they lie in the lanes, the sums would fill only parts of sectors. So they go by way
// of shared memory, eight rows at a time, and leave with neighbouring columns in neighbouring
// lanes.
static __device__ __forceinline__ void store_sums(const float (&sums)[GROUP_SUMS],
                                                  OutgoingRows &buffer, const Output &c, int rows,
                                                  int cols) {
    const int lane = (int)threadIdx.x % 32;
    const bool aligned = fits_16_bytes(c.values, c.row_stride, min(cols, HOPPER_COLS));
#pragma unroll 1 // so that the second round finds its instructions in the cache
    for (int top = 0; top < 16; top += OUTGOING_ROWS) {
        __syncwarp();
#pragma unroll
        for (int i = 0; i < GROUP_SUMS; i += 4)
            *(float2 *)&outgoing(buffer, lane / 4, 2 * (lane % 4) + place_of_sum(i).x) =
                top == 0 ? make_float2(sums[i], sums[i + 1])
                         : make_float2(sums[i + 2], sums[i + 3]);
        __syncwarp();
        if (LIKELY(aligned)) empty_buffer<4>(buffer, c, top, rows, cols);
        else empty_buffer<1>(buffer, c, top, rows, cols);
    }
}
#endif

} // namespace pmpp
