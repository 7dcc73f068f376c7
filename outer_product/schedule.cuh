// Which block of `hopper` does what. There is a block for each SM, and they take the tiles of C in
// waves. The last wave is seldom full: 144 tiles on 132 SMs would take as long as 264. So its tiles
// are cut into slices of k, as in `split_k`, and a second kernel adds those up. A small C has only
// that one wave.
#pragma once

#include "card.cuh"
#include "planes.cuh"

#include <algorithm>

struct Schedule {
    int whole, cut;           // how many tiles are done in one piece, and how many in slices
    int slices, slice_chunks; // for each of the latter
    float *sums = nullptr;    // a tile for each of those slices

    __host__ __device__ int jobs() const { return whole + cut * slices; }
};

// A tile, or a slice of one.
struct Job {
    int a_panel, b_panel;
    int first, end; // in chunks of halves
    int slice;
};

// Tiles are numbered down a band of rows, then across, so that those in work at one time form a
// near square and share their panels in L2.
static inline __device__ Job job_of(const Split &s, const Schedule &schedule, int number) {
    constexpr int BAND = 12; // about the square root of the number of SMs
    Job job = {0, 0, 0, s.a.chunks, 0};
    int tile = number;
    if (number >= schedule.whole) {
        job.slice = (number - schedule.whole) / schedule.cut;
        tile -= job.slice * schedule.cut;
        job.first = job.slice * schedule.slice_chunks;
        job.end = min(job.first + schedule.slice_chunks, s.a.chunks);
    }
    const int top = tile / s.b.panels / BAND * BAND, height = min(BAND, s.a.panels - top);
    const int within = tile - top * s.b.panels;
    job.a_panel = top + within % height;
    job.b_panel = within / height;
    return job;
}

// Where a job's tile goes: its corner in C, or its own place in scratch memory.
static inline __device__ Output output_of(const Split &s, const Schedule &schedule, int number,
                                          const Job &job, Output c) {
    const int64_t rows = s.a.height, cols = s.b.height;
    if (number >= schedule.whole)
        return {schedule.sums + (number - schedule.whole) * rows * cols, cols, 1};
    c.values = c.at(job.a_panel * rows, job.b_panel * cols);
    return c;
}

// A warp takes one row of a tile, 128 wide, and a lane four neighbouring columns.
constexpr int JOIN_ROWS = 8;

static __global__ void join_tiles_kernel(Split s, Schedule schedule, Output c) {
    const Job job = job_of(s, schedule, schedule.whole + (int)blockIdx.y);
    const int y = (int)(blockIdx.x * JOIN_ROWS + threadIdx.y);
    const int64_t row = (int64_t)job.a_panel * s.a.height + y;
    const int64_t col = (int64_t)job.b_panel * s.b.height + 4 * threadIdx.x;
    const int64_t tile_size = s.a.height * 32; // in float4
    const float4 *from =
        (const float4 *)schedule.sums + blockIdx.y * tile_size + y * 32 + threadIdx.x;
    let_next_kernel_start();
    wait_for_previous_kernel();
    if (row >= s.a.source.lines || col >= s.b.source.lines || (s.gives_up && s.counters[0])) return;
    float sums[4] = {};
#pragma unroll 8
    for (int slice = 0; slice < schedule.slices; ++slice, from += schedule.cut * tile_size) {
        const float4 more = *from;
        sums[0] += more.x;
        sums[1] += more.y;
        sums[2] += more.z;
        sums[3] += more.w;
    }
    for (int i = 0; i < 4; ++i)
        if (col + i < s.b.source.lines) c.store(c.at(row, col + i), sums[i]);
}

static inline cudaError_t join_tiles(const Split &s, const Schedule &schedule, const Output &c,
                                     const Queue &queue) {
    if (schedule.cut == 0) return cudaSuccess;
    const dim3 grid(s.a.height / JOIN_ROWS, schedule.cut), block(32, JOIN_ROWS);
    return launch(join_tiles_kernel, queue, {grid, block, 0, true}, s, schedule, c);
}

// Cuts the last wave into as many slices as give each SM one, if that saves more than it costs.
static inline Schedule plan_schedule(const Split &s, int sms, int stage_chunks) {
    // Storing slices and adding them up takes about as long as multiplying this much of k.
    constexpr int COST_OF_SLICING = 512, SHORTEST_SLICE = 192;
    const int tiles = (int)((int64_t)s.a.panels * s.b.panels), last_wave = tiles % sms;
    const int wanted = last_wave ? std::min(sms / last_wave, s.k / SHORTEST_SLICE) : 1;
    if (wanted < 2 || s.k - s.k / wanted <= COST_OF_SLICING) return {tiles, 0, 1, s.a.chunks};
    const int slice_chunks = (int)ceil_div(s.a.chunks, wanted * stage_chunks) * stage_chunks;
    return {tiles - last_wave, last_wave, (int)ceil_div(s.a.chunks, slice_chunks), slice_chunks};
}
