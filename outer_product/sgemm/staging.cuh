// How `fused` brings a tile of one operand into shared memory, as plain floats, and reads it back.
// The tile keeps the order that it has in global memory, so that it can be copied 16 bytes at once.
#pragma once

#include "fused_tiling.cuh"
#include "product.cuh"

#include <cuda_pipeline.h>

namespace pmpp {

// Starts to copy PIECE floats or, if they lie past the operand's edge, to write zeros. Only a piece
// of four can go round the L1 cache.
template <int PIECE, bool THROUGH_L1 = true>
static __device__ __forceinline__ void copy_async(float *to, const float *from, bool exists) {
#if __CUDA_ARCH__ >= 800 // cuda_pipeline.h would need a branch for the zeros
#define COPY(instruction, bytes)                                                                   \
    asm volatile("{ .reg .pred zeros; setp.eq.b32 zeros, %2, 0;" instruction " [%0], [%1], " bytes \
                 ", zeros; }" ::"r"((unsigned)__cvta_generic_to_shared(to)),                       \
                 "l"(from), "r"((int)exists)                                                       \
                 : "memory")
    // NOLINTNEXTLINE(bugprone-branch-clone): the check does not look inside assembly
    if (PIECE == 1) COPY("cp.async.ca.shared.global.L2::128B", "4");
    else if (THROUGH_L1) COPY("cp.async.ca.shared.global.L2::128B", "16");
    else COPY("cp.async.cg.shared.global.L2::256B", "16");
#undef COPY
#else
    if (exists) __pipeline_memcpy_async(to, from, PIECE * sizeof(float));
    else *(Floats<PIECE> *)to = {};
#endif
}

// A thread's share of the copying: a piece at one place in every few rows of the tile.
struct CopyCursor {
    const float *next; // its first piece of the next tile
    int stride;        // from one row of the tile to the next, in the operand
    int lines, first;  // how many lines there are from that piece on, and its k within the tile
    unsigned offset;   // of that piece in the tile
    bool aligned;      // whether a piece is four floats, or one
};

// LINES x DEPTH values, which THREADS threads copy. ALONG_K says that k is the contiguous
// dimension. A warp reads WARP_LINES of the lines.
template <int LINES, int DEPTH, int WARP_LINES, int THREADS, bool ALONG_K>
struct StagedTile : Groups<WARP_LINES> {
    using Groups<WARP_LINES>::RUN, Groups<WARP_LINES>::line_of;
    static constexpr int WIDTH = ALONG_K ? DEPTH : LINES, HEIGHT = ALONG_K ? LINES : DEPTH;
    static_assert(THREADS % WIDTH == 0 && DEPTH % 32 == 0);

    // Where a row of the tile starts. The gaps put lanes that read together in different banks.
    static __host__ __device__ constexpr unsigned start(unsigned row) {
        return row * WIDTH + (ALONG_K ? row / RUN * 16 + row / RUN / 2 * 4 : row / 4 * 8);
    }
    alignas(16) float values[start(HEIGHT)];

    // For the tiles that start at `line`, from k = `first` on. A line has `k` values in all.
    static __device__ CopyCursor first_copy(const Operand &operand, int line, int first, int k) {
        const int stride = operand.stride(ALONG_K);
        const bool aligned = operand.is_aligned(k, ALONG_K);
        const unsigned own = threadIdx.x * (aligned ? 4 : 1), y = own / WIDTH, x = own % WIDTH;
        const unsigned row = (ALONG_K ? line : first) + y, col = (ALONG_K ? first : line) + x;
        return {operand.values + (uint64_t)row * (unsigned)stride + col,
                stride,
                operand.lines - line - (int)(ALONG_K ? y : x),
                (int)(ALONG_K ? x : y),
                start(y) + x,
                aligned};
    }

    // Starts to copy the next tile. Its lines end after `depth` values.
    template <bool THROUGH_L1>
    __device__ __forceinline__ void fetch(CopyCursor &s, int depth) {
        const int along = depth - s.first;
        const int rows = ALONG_K ? (along > 0 ? s.lines : 0) : (s.lines > 0 ? along : 0);
        const int stride = optimization_barrier(s.stride);
        if (LIKELY(s.aligned)) fetch_pieces<4, THROUGH_L1>(s, stride, rows);
        else fetch_pieces<1, THROUGH_L1>(s, stride, rows);
        s.next += ALONG_K ? DEPTH : (int64_t)DEPTH * stride;
    }

    // Reads 4 values, from k = p on, of each of a group's first COUNT lines.
    template <int COUNT>
    __device__ __forceinline__ void read(float (&x)[COUNT][4], unsigned warp_first, unsigned group,
                                         unsigned p) const {
        const unsigned line = warp_first + line_of(group, 0);
        const float *first = &values[ALONG_K ? start(line) + p : start(p) + line];
        constexpr int AT_ONCE = COUNT < RUN ? COUNT : RUN;
#pragma unroll
        for (int i = 0; i < COUNT; i += ALONG_K ? 1 : AT_ONCE) {
            if constexpr (ALONG_K) {
                const auto run = *(const Floats<4> *)&first[start(line_of(0, i))];
                for (int q = 0; q < 4; ++q) x[i][q] = run.x[q];
            } else {
                for (int q = 0; q < 4; ++q) {
                    const auto run = *(const Floats<AT_ONCE> *)&first[start(q) + line_of(0, i)];
                    for (int j = 0; j < AT_ONCE; ++j) x[i + j][q] = run.x[j];
                }
            }
        }
    }

  private:
    template <int PIECE, bool THROUGH_L1>
    __device__ __forceinline__ void fetch_pieces(const CopyCursor &s, int stride, int rows) {
        constexpr int DOWN =
            PIECE * THREADS / WIDTH; // the rows that a piece from each thread fills
        static_assert(HEIGHT % DOWN == 0);
#pragma unroll
        for (int row = 0; row < HEIGHT; row += DOWN)
            copy_async<PIECE, THROUGH_L1>(&values[s.offset + start(row)],
                                          s.next + (int64_t)stride * row, row < rows);
    }
};

} // namespace pmpp
