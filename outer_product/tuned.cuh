// tuned: no one kernel is best at every shape, because the limit moves. It may be the time to
// start, reading the operands, writing C, or arithmetic. This rung picks a kernel for that limit.
#pragma once

#include "hopper.cuh"
#include "low_rank.cuh"
#include "shallow.cuh"

// For a product that arithmetic limits. `hopper` does that faster than `fused`, but only enough of
// it repays the pre-pass.
template <bool ANY_LAYOUT>
static cudaError_t launch_hopper_or_fused(const Product &p, Queue &queue) {
    constexpr double LEEWAY = 1.08; // the estimate for `fused` is that much too low on large shapes
    constexpr double WORTH_A_LAUNCH = 1.3;
    const Card &card = queue.card;
    const Product tall = made_tall(p);
    FusedPlan fused = plan_fused(tall, card);
    const auto run_fused = [&] {
        return launch_fused<ANY_LAYOUT>(tall, fused, /*tensor_cores=*/card.data_centre, queue);
    };
    if (!card.wgmma) return run_fused();
    HopperPlan hopper = plan_hopper(p, card);
    const HopperTimes times = estimate(hopper, card);
    if (!suits_hopper(hopper.split) || times.total() > LEEWAY * fused.microseconds)
        return run_fused();

    // Wide data slows `hopper` down, and leaves `fused` as it is. Only the pre-pass will find out.
    // So where it would matter, `fused` is queued too, and runs only if `hopper` gives up.
    const bool with_reserve =
        times.on_wide_data() > WORTH_A_LAUNCH * (times.prepass + fused.microseconds);
    hopper.split.gives_up = with_reserve;
    const bool has_memory = reserve_parts(queue, [&](Scratch &scratch) {
        place_plan(hopper, scratch);
        if (with_reserve && fused.slices.count > 1 && !fused.in_cluster)
            fused.slices.sums =
                scratch.take<float>((int64_t)fused.slices.count * p.a.lines * p.b.lines);
    });
    if (!has_memory) return run_fused();
    const cudaError_t status = launch_hopper(hopper, p.c, queue);
    fused.slices.only_if = &hopper.split.counters[0];
    return status == cudaSuccess && with_reserve ? run_fused() : status;
}

// The rows of C must be contiguous. Without ANY_LAYOUT, so must those of A and B. If there is no
// scratch memory to be had, each way falls back on one that needs none.
template <bool ANY_LAYOUT>
static cudaError_t launch_tuned(const Product &p, Queue &queue) {
    constexpr int VERY_SHORT_K = 8, SHORT_K = 16, LONGEST_SHALLOW_K = 24, NARROW = 8;
    constexpr int FEW_PER_SM = 1500, MANY_PER_SM = 3000; // outputs
    const int m = p.a.lines, n = p.b.lines, k = p.k;
    const int64_t per_sm = (int64_t)m * n / queue.card.sms;

    // A matrix times a vector is limited by reading the matrix.
    if (is_thin(m, n) && k > VERY_SHORT_K) return launch_thin(made_tall(p), queue);

    // With a short k and a small C, all that counts is how soon the first result comes.
    if (k <= SHORT_K && per_sm <= FEW_PER_SM) return launch_low_rank<2, 2, SHORT_K>(p, queue);

    // With a short k and a large C, the limit is writing C. Shared memory repays its cost from a
    // few terms on. It takes more if C is unaligned or narrow, and none if B's columns lie far
    // apart.
    const bool narrow = std::min(m, n) <= NARROW;
    const int few_terms = narrow ? 12 : fits_16_bytes(p.c.values, p.c.row_stride, n) ? 4 : 6;
    if (k <= few_terms && (narrow || p.b.line_stride <= VERY_SHORT_K))
        return launch_low_rank<8, 4, 2>(p, queue);

    // The longer k is, the larger C must be for writing it to be the limit.
    if (!narrow && k <= LONGEST_SHALLOW_K && per_sm > MANY_PER_SM * std::max(1, k + 1 - SHORT_K))
        return launch_shallow(p, queue);

    return launch_hopper_or_fused<ANY_LAYOUT>(p, queue);
}

static inline void tuned(const float *A, const float *B, float *C, int m, int k, int n) {
    Queue queue = {this_card(), nullptr, try_scratch_memory<char>};
    // On the CUDA cores `pipelined` is the best, wherever every SM gets a full tile.
    if (!queue.card.data_centre && std::min({m, k, n}) >= PIPE_COLS &&
        pipelined_tiles(m, n) >= queue.card.sms)
        return pipelined(A, B, C, m, k, n);
    CHECK(launch_tuned</*ANY_LAYOUT=*/false>(row_major_product(A, B, C, m, k, n), queue));
    release(queue);
}
