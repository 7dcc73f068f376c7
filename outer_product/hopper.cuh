// hopper: in `tensor`, every warp also copies, waits at barriers and loads fragments into
// registers. On Hopper, hardware does all three: a copy engine fills shared memory, and wgmma reads
// its operands straight from there. The pre-pass and the arithmetic are those of `tensor`.
//
// Read hopper_kernel.cuh first, then ring.cuh and consumer.cuh. schedule.cuh shares out the tiles,
// and wide.cuh deals with data that halves cannot hold. This file plans and launches it all.
#pragma once

#include "fused.cuh"
#include "hopper_kernel.cuh"
#include "split_k.cuh" // what to call where why_no_hopper() gives a reason

struct HopperPlan {
    Split split;
    Schedule schedule;
};

static inline HopperPlan plan_hopper(const Product &p, const Card &card) {
    // Where tiles of half the height can all have an SM of their own, they use twice as many.
    const int64_t half_tiles = ceil_div(p.a.lines, GROUP_ROWS) * ceil_div(p.b.lines, HOPPER_COLS);
    const int consumers = half_tiles <= card.sms ? 1 : 2;
    Split s = plan_split(p, consumers * GROUP_ROWS, HOPPER_COLS, STAGE_CHUNKS * CHUNK);
    const Schedule schedule = plan_schedule(s, card.sms, STAGE_CHUNKS);
    if (schedule.whole == 0) { // no sum runs across slices, so the pre-pass can take each by itself
        s.segments = schedule.slices;
        s.segment_chunks = schedule.slice_chunks;
    }
    return {s, schedule};
}

// With half a stage of k or less, most of what it multiplied would be zeros.
static inline bool suits_hopper(const Split &s) {
    return s.k > STAGE_CHUNKS * CHUNK / 2 && !mostly_padding(s);
}

// An estimate in microseconds, from times that were measured on an H100.
struct HopperTimes {
    double prepass, multiplying, rest;

    double total() const { return prepass + multiplying + rest; }
    // Writing the planes again takes twice as long as the pre-pass, and TF32 runs at half the rate.
    double on_wide_data() const { return total() + 2 * prepass + multiplying; }
};

static inline HopperTimes estimate(const HopperPlan &plan, const Output &c, const Card &card) {
    constexpr double TO_START = 8.8, PER_MILLION_VALUES = 3.2, TO_JOIN = 3.8;
    constexpr double IF_UNALIGNED = 1.3, IF_READ_TWICE = 1.35;
    const Split &s = plan.split;
    const bool one_consumer = s.a.height == GROUP_ROWS;
    const double per_stage = one_consumer ? 0.52 : 0.77;
    const bool aligned = fits_16_bytes(c.values, c.row_stride, s.b.source.lines);
    const double to_store = (one_consumer ? 1.8 : 3.5) * (aligned ? 1 : IF_UNALIGNED);
    const double values = (double)(s.a.padded_lines() + s.b.padded_lines()) * s.a.chunks * CHUNK;
    const double waves = (double)ceil_div(plan.schedule.whole, card.sms);
    const double chunks = waves * s.a.chunks + (plan.schedule.cut ? plan.schedule.slice_chunks : 0);
    const bool read_twice = s.segment_chunks > 2 * SPLIT_ROUND_CHUNKS;
    return {PER_MILLION_VALUES * (read_twice ? IF_READ_TWICE : 1) * values / 1e6,
            per_stage * chunks / STAGE_CHUNKS,
            TO_START + waves * to_store + (plan.schedule.cut ? to_store + TO_JOIN : 0)};
}

// Gives the plan its parts of scratch memory. The planes need room for TF32, unless it gives up.
static inline void place_plan(HopperPlan &plan, Scratch &scratch) {
    place_split(plan.split, scratch, plan.split.gives_up ? sizeof(half) : sizeof(float));
    const int64_t tile_size = plan.split.a.height * HOPPER_COLS;
    plan.schedule.sums = scratch.take<float>(tile_size * plan.schedule.cut * plan.schedule.slices);
}

// The rows of C must be contiguous.
static inline cudaError_t launch_hopper(const HopperPlan &plan, const Output &c,
                                        const Queue &queue) {
    const int consumers = plan.split.a.height / GROUP_ROWS;
    const Launch how = {std::min(queue.card.sms, plan.schedule.jobs()), (consumers + 1) * WARPGROUP,
                        RING_BYTES, true};
    cudaError_t status = split_operands(plan.split, queue);
    if (status == cudaSuccess)
        status = launch(consumers == 1 ? hopper_kernel<1> : hopper_kernel<2>, queue, how,
                        plan.split, plan.schedule, c);
    return status == cudaSuccess ? join_tiles(plan.split, plan.schedule, c, queue) : status;
}

static inline const char *why_no_hopper() {
    return this_card().wgmma
               ? nullptr
               : "needs a Hopper card (H100, H200) and a build for sm_90a by CUDA 12.4 or later";
}

// The rung that does the work on this shape, if it is another.
static inline const char *hopper_done_by(int m, int k, int n) {
    if (const char *other = fused_done_by(m, k, n)) return other;
    const Product p = row_major_product(nullptr, nullptr, nullptr, m, k, n);
    return suits_hopper(plan_hopper(p, this_card()).split) ? nullptr : "fused";
}

static inline void hopper(const float *A, const float *B, float *C, int m, int k, int n) {
    if (const char *why_not = why_no_hopper()) errx(EXIT_SYSTEM, "hopper %s", why_not);
    if (hopper_done_by(m, k, n)) return fused(A, B, C, m, k, n);
    Queue queue = {this_card(), nullptr, scratch_memory<char>};
    const Product p = row_major_product(A, B, C, m, k, n);
    HopperPlan plan = plan_hopper(p, queue.card);
    reserve_parts(queue, [&](Scratch &scratch) { place_plan(plan, scratch); });
    CHECK(launch_hopper(plan, p.c, queue));
    release(queue);
}
