// Which block of `tensor` or `hopper` does what. The SMs take the tiles of C in waves, and the last
// wave is seldom full: 144 tiles on 132 SMs would take as long as 264. So its tiles are cut into
// slices of k, as in `split_k`, and a second kernel adds those up. A small C has only that one
// wave.
#pragma once

#include "sampling.cuh"

#include <algorithm>

namespace pmpp {

struct Schedule {
    int whole, cut;            // how many tiles are done in one piece, and how many in slices
    int slices, slice_chunks;  // for each of the latter
    float *sums = nullptr;     // a tile for each of those slices
    bool has_fallback = false; // if halves will not do, the next kernel in the stream takes over

    __host__ __device__ int jobs() const { return whole + cut * slices; }
};

// A tile, or a slice of one.
struct Job {
    int a_panel, b_panel;
    int first, end; // in chunks of halves
    int slice;
};

// Tiles are numbered in bands, so that those in work at one time form a near square and share their
// panels in L2. Neighbours lie below or beside each other, whichever shares the larger panel.
static inline __device__ Job job_of(const PackedOperands &s, const Schedule &schedule, int number) {
    constexpr int BAND = 12; // about the square root of the number of SMs
    Job job = {0, 0, 0, s.a.chunks, 0};
    int tile = number;
    if (number >= schedule.whole) {
        job.slice = (number - schedule.whole) / schedule.cut;
        tile -= job.slice * schedule.cut;
        job.first = job.slice * schedule.slice_chunks;
        job.end = min(job.first + schedule.slice_chunks, s.a.chunks);
    }
    const bool down = s.a.height <= s.b.height;
    const int banded = down ? s.a.panels : s.b.panels, length = down ? s.b.panels : s.a.panels;
    const int start = tile / length / BAND * BAND, width = min(BAND, banded - start);
    const int within = tile - start * length;
    job.a_panel = down ? start + within % width : within / width;
    job.b_panel = down ? within / width : start + within % width;
    return job;
}

// Where a job's tile goes: its corner in C, or its own place in scratch memory.
static inline __device__ Output output_of(const PackedOperands &s, const Schedule &schedule,
                                          int number, const Job &job, Output c) {
    const int64_t rows = s.a.height, cols = s.b.height;
    if (number >= schedule.whole)
        return {schedule.sums + (number - schedule.whole) * rows * cols, cols, 1};
    c.values = c.at(job.a_panel * rows, job.b_panel * cols);
    return c;
}

// A thread takes four neighbouring outputs of a tile.
constexpr int JOIN_TILE_THREADS = 256;

static __global__ void __launch_bounds__(JOIN_TILE_THREADS, 4)
    join_tiles_kernel(PackedOperands s, Schedule schedule, Output c) {
    const Job job = job_of(s, schedule, schedule.whole + (int)blockIdx.y);
    const int first = 4 * (int)(blockIdx.x * JOIN_TILE_THREADS + threadIdx.x);
    const int64_t row = (int64_t)job.a_panel * s.a.height + first / s.b.height;
    const int64_t col = (int64_t)job.b_panel * s.b.height + first % s.b.height;
    const int64_t tile_size = s.a.height * s.b.height;
    const float *from = schedule.sums + blockIdx.y * tile_size + first;
    const int cols = row < s.a.source.lines ? (int)(s.b.source.lines - col) : 0; // to C's edge
    let_next_kernel_start();
    wait_for_previous_kernel();
    const DeviceState state = *s.state;
    const bool in_halves = state.risk < TOO_RISKY;
    if (schedule.has_fallback && !in_halves) return;
    Floats<4> sums = {};
    if (cols > 0)
#pragma unroll 8
        for (int slice = 0; slice < schedule.slices; ++slice, from += schedule.cut * tile_size) {
            const Floats<4> more = *(const Floats<4> *)from;
            for (int i = 0; i < 4; ++i) sums.x[i] += more.x[i];
        }
    if (UNLIKELY(in_halves && state.flags != 0))
        redo_unsafe(s, sums.x, [&](int i) -> Coord { return {row, col + i}; });
    for (int i = 0; i < 4; ++i)
        if (i < cols) c.store(c.at(row, col + i), sums.x[i]);
}

static inline cudaError_t join_tiles(const PackedOperands &s, const Schedule &schedule,
                                     const Output &c, const Queue &queue) {
    if (schedule.cut == 0) return cudaSuccess;
    const dim3 grid(s.a.height * s.b.height / (4 * JOIN_TILE_THREADS), schedule.cut);
    return launch(join_tiles_kernel, queue, {grid, JOIN_TILE_THREADS, 0, /*early=*/true}, s,
                  schedule, c);
}

// Cuts the last wave into as many slices as fill it, if that saves more than it costs.
static inline Schedule plan_schedule(const PackedOperands &s, int wave, int stage_chunks) {
    // Storing slices and adding them up takes about as long as multiplying this much of k.
    constexpr int COST_OF_SLICING = 512, SHORTEST_SLICE = 192;
    const int tiles = (int)((int64_t)s.a.panels * s.b.panels), last_wave = tiles % wave;
    const int wanted = last_wave ? std::min(wave / last_wave, s.k / SHORTEST_SLICE) : 1;
    if (wanted < 2 || s.k - s.k / wanted <= COST_OF_SLICING) return {tiles, 0, 1, s.a.chunks};
    const int slice_chunks = (int)ceil_div(s.a.chunks, wanted * stage_chunks) * stage_chunks;
    return {tiles - last_wave, last_wave, (int)ceil_div(s.a.chunks, slice_chunks), slice_chunks};
}

// A rung that multiplies planes: their layout, and the schedule.
struct PlanesPlan {
    PackedOperands packed;
    Schedule schedule;
};

// Gives the plan its parts of scratch memory. With no fallback, the planes need room for TF32.
static inline void place_plan(PlanesPlan &plan, Arena &arena) {
    place_planes(plan.packed, arena, plan.schedule.has_fallback ? sizeof(half) : sizeof(float));
    const int64_t tile_size = plan.packed.a.height * plan.packed.b.height;
    plan.schedule.sums = arena.take<float>(tile_size * plan.schedule.cut * plan.schedule.slices);
}

static inline bool reserve_plan(PlanesPlan &plan, Queue &queue) {
    return reserve_parts(queue, [&](Arena &arena) { place_plan(plan, arena); });
}

} // namespace pmpp
