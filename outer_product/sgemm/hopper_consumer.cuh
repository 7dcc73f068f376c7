// What a consumer warpgroup of `hopper` does with a job: 64 x 128 of C, from the ring to memory.
#pragma once

#include "hopper_epilogue.cuh"
#include "hopper_wide.cuh"

namespace pmpp {

#ifdef HAS_WGMMA
constexpr int HI = 0, LO = 1;

// Adds COUNT chunks of a stage to the sums, for the consumer whose rows start at y. As in `tensor`,
// hi·hi starts afresh and is added to `high` by the CUDA cores, here while the cross terms still
// run.
template <Format FORMAT, int COUNT, int CONSUMERS>
static __device__ __forceinline__ void
multiply_chunks(float (&high)[GROUP_SUMS], float (&cross)[GROUP_SUMS],
                const HopperStage<CONSUMERS> &stage, int first, int y) {
    constexpr bool OF_HALVES = FORMAT == HALVES;
    constexpr int ROWS = CONSUMERS * GROUP_ROWS;
    const uint64_t first_a = describe_operand(&stage.a[first][HI][y], 2 * ROWS);
    const uint64_t first_b = describe_operand(stage.b[first][HI], 2 * HOPPER_COLS);
    const auto a = [&](int chunk, int plane) { return first_a + (2 * chunk + plane) * ROWS; };
    const auto b = [&](int chunk, int plane) {
        return first_b + (2 * chunk + plane) * HOPPER_COLS;
    };
    float product[GROUP_SUMS];
    wgmma_begin();
#pragma unroll
    for (int c = 0; c < COUNT; c += 2) wgmma_64x128<OF_HALVES>(product, a(c, HI), b(c, HI), c > 0);
    wgmma_commit();
#pragma unroll
    for (int c = 0; c < COUNT; c += 2) {
        wgmma_64x128<OF_HALVES>(cross, a(c, HI), b(c, LO), true);
        wgmma_64x128<OF_HALVES>(cross, a(c, LO), b(c, HI), true);
    }
    wgmma_commit();
    wgmma_wait<1>();
    wgmma_hand_over(product);
#pragma unroll
    for (int i = 0; i < GROUP_SUMS; ++i) high[i] += product[i];
    wgmma_wait<0>();
    wgmma_hand_over(cross);
}

template <int CONSUMERS>
static __device__ __forceinline__ void
multiply_halves(float (&sums)[GROUP_SUMS], RingCursor<CONSUMERS> &at, int stages, int y) {
    float cross[GROUP_SUMS] = {};
    for (int stage = 0; stage < stages; ++stage) {
        multiply_chunks<HALVES, STAGE_CHUNKS>(sums, cross, take_stage(at), 0, y);
        release_stage(at);
    }
#pragma unroll
    for (int i = 0; i < GROUP_SUMS; ++i) sums[i] = join_sums(sums[i], cross[i]);
}

// In wide data a few terms dwarf the others, and a long sum would round those away. So the tensor
// cores add only 32 terms at a time, and after 32 such sums the result moves into totals. No
// registers are left for these: `volatile` puts them in local memory.
template <Format FORMAT, int CONSUMERS>
static __device__ __forceinline__ void multiply_wide(float (&sums)[GROUP_SUMS],
                                                     RingCursor<CONSUMERS> &at, int stages, int y) {
    constexpr int CHUNKS = 32 / (FORMAT == HALVES ? CHUNK : WIDE_CHUNK);
    constexpr int STAGES_PER_SUM = 32 * CHUNKS / STAGE_CHUNKS;
    float cross[GROUP_SUMS] = {};
    volatile float totals[GROUP_SUMS];
    for (int first = 0; first < stages; first += STAGES_PER_SUM) {
        const int end = min(first + STAGES_PER_SUM, stages);
        for (int stage = first; stage < end; ++stage) {
            const HopperStage<CONSUMERS> &taken = take_stage(at);
#pragma unroll
            for (int chunk = 0; chunk < STAGE_CHUNKS; chunk += CHUNKS)
                multiply_chunks<FORMAT, CHUNKS>(sums, cross, taken, chunk, y);
            release_stage(at);
        }
#pragma unroll
        for (int i = 0; i < GROUP_SUMS && first > 0; ++i) sums[i] += totals[i];
#pragma unroll
        for (int i = 0; i < GROUP_SUMS && end < stages; ++i) {
            totals[i] = sums[i];
            sums[i] = 0;
        }
    }
#pragma unroll
    for (int i = 0; i < GROUP_SUMS; ++i)
        sums[i] =
            FORMAT == HALVES ? join_sums(sums[i], cross[i]) : sums[i] + unscaled_cross(cross[i]);
}

// The job on the CUDA cores, for planes of plain floats. As in `outer`, a thread has 8 x 8 outputs.
template <int CONSUMERS>
static __device__ __forceinline__ void multiply_floats(RingCursor<CONSUMERS> &at, int stages, int y,
                                                       const Output &c, int rows, int cols) {
    constexpr int PATCH = 8, DOWN = GROUP_ROWS / PATCH, ACROSS = HOPPER_COLS / PATCH;
    const int top = y + (int)threadIdx.x % WARPGROUP / ACROSS, left = (int)threadIdx.x % ACROSS;
    float totals[PATCH][PATCH] = {};
    for (int step = 0; step < stages; ++step) {
        const HopperStage<CONSUMERS> &stage = take_stage(at);
        float sums[PATCH][PATCH] = {};
#pragma unroll 2
        for (int chunk = 0; chunk < STAGE_CHUNKS; ++chunk) {
            float4 a[PATCH], b[PATCH];
#pragma unroll
            for (int i = 0; i < PATCH; ++i) {
                a[i] = *(const float4 *)&stage.a[chunk][HI][top + i * DOWN];
                b[i] = *(const float4 *)&stage.b[chunk][HI][left + i * ACROSS];
            }
#pragma unroll
            for (int i = 0; i < PATCH; ++i)
                for (int j = 0; j < PATCH; ++j)
                    sums[i][j] = sums[i][j] + a[i].x * b[j].x + a[i].y * b[j].y + a[i].z * b[j].z +
                                 a[i].w * b[j].w;
        }
        __syncwarp();
        release_stage(at);
#pragma unroll
        for (int i = 0; i < PATCH; ++i)
            for (int j = 0; j < PATCH; ++j) totals[i][j] += sums[i][j];
    }
#pragma unroll
    for (int i = 0; i < PATCH; ++i)
#pragma unroll
        for (int j = 0; j < PATCH; ++j)
            if (top + i * DOWN < rows && left + j * ACROSS < cols)
                c.store(c.at(top + i * DOWN, left + j * ACROSS), totals[i][j]);
}

// Whether any line of a job has a loss, by the flags of the pre-pass blocks that wrote its panels.
static __device__ __forceinline__ bool is_lossy(const PackedOperands &s, const Job &job,
                                                int segment) {
    const int lane = (int)threadIdx.x % 32, half_warp = 16;
    static_assert(HOPPER_COLS == 16 * PACK_LINES);
    const int64_t line = lane < half_warp
                             ? (int64_t)job.a_panel * s.a.height + lane * PACK_LINES % s.a.height
                             : s.a.padded_lines() + (int64_t)job.b_panel * HOPPER_COLS +
                                   (lane - half_warp) * PACK_LINES;
    const int64_t lines = s.a.padded_lines() + s.b.padded_lines();
    return __any_sync(0xffffffff, s.flags[(segment * lines + line) / PACK_LINES] & LOSSY);
}

template <int CONSUMERS>
static __device__ __forceinline__ void consume(Ring<CONSUMERS> &ring, const PackedOperands &s,
                                               const Schedule &schedule, const Output &whole_c,
                                               unsigned flags, Format format, int y) {
    RingCursor<CONSUMERS> at = {ring};
    for (int number = (int)blockIdx.x; number < schedule.jobs(); number += (int)gridDim.x) {
        const Job job = job_of(s, schedule, number);
        const int stages = (job.end - job.first) / STAGE_CHUNKS;
        const int64_t top = (int64_t)job.a_panel * s.a.height,
                      left = (int64_t)job.b_panel * HOPPER_COLS;
        const bool whole = number < schedule.whole; // a slice stores all its columns, for the join
        const int rows = (int)(s.a.source.lines - top);
        const int cols = whole ? (int)(s.b.source.lines - left) : HOPPER_COLS;
        if (format == FLOATS) {
            multiply_floats(at, 2 * stages, y, output_of(s, schedule, number, job, whole_c), rows,
                            cols);
            continue;
        }
        const int segment = s.segments > 1 ? job.slice : 0;
        const bool lossy = flags != 0 && __shfl_sync(0xffffffff, is_lossy(s, job, segment), 0);
        float sums[GROUP_SUMS] = {};
        if (format == TF32) multiply_wide<TF32>(sums, at, 2 * stages, y);
        else if (lossy && flags & WIDE) multiply_wide<HALVES>(sums, at, stages, y);
        else multiply_halves(sums, at, stages, y);
        if (format == HALVES) {
            const Coord first = {top + first_place(y).y, left + first_place(y).x};
            unscale_sums(sums, &s.a.scale(first.row, segment), &s.b.scale(first.col, segment));
            if (UNLIKELY(lossy && whole)) check_sums(sums, s, first); // or once joined
        }
        const int warp = (int)threadIdx.x / 32;
        Output c = output_of(s, schedule, number, job, whole_c);
        c.values = c.at(16 * warp, 0);
        store_sums(sums, ring.outgoing[warp], c, rows - 16 * warp, cols);
    }
}
#endif

} // namespace pmpp
