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
    constexpr double MUCH_SLOWER = 1.3, FOR_THE_BACKUP = 5; // the latter in microseconds
    constexpr double FOR_THE_RISK = 1.15; // a slight gain is not worth a pre-pass in vain
    const Card &card = queue.card;
    const Product tall = made_tall(p);
    FusedPlan fused = plan_fused(tall, card);
    const auto run_fused = [&] {
        return launch_fused<ANY_LAYOUT>(tall, fused, /*tensor_cores=*/card.data_centre, queue);
    };
    if (!card.wgmma) return run_fused();
    HopperPlan hopper = plan_hopper(p, card);
    const HopperTimes times = estimate(hopper, p.c, card);

    // Wide data slows `hopper` down, and leaves `fused` as it is. Only the pre-pass will find out.
    // So where it would matter, `fused` is queued too, and runs only if `hopper` gives up.
    const bool with_backup =
        times.on_wide_data() > MUCH_SLOWER * (times.prepass + fused.microseconds);
    const double cost =
        with_backup ? FOR_THE_RISK * (times.total() + FOR_THE_BACKUP) : times.total();
    if (!suits_hopper(hopper.split) || cost > LEEWAY * fused.microseconds) return run_fused();
    hopper.split.gives_up = with_backup;
    const bool has_memory = reserve_parts(queue, [&](Scratch &scratch) {
        place_plan(hopper, scratch);
        if (with_backup && fused.slices.count > 1 && !fused.in_cluster)
            fused.slices.sums =
                scratch.take<float>((int64_t)fused.slices.count * p.a.lines * p.b.lines);
    });
    if (!has_memory) return run_fused();
    const cudaError_t status = launch_hopper(hopper, p.c, queue);
    fused.slices.only_if = &hopper.split.counters[0];
    return status == cudaSuccess && with_backup ? run_fused() : status;
}

// The rows of C must be contiguous. Without ANY_LAYOUT, so must those of A and B. If there is no
// scratch memory to be had, each way falls back on one that needs none.
template <bool ANY_LAYOUT>
static cudaError_t launch_tuned(const Product &p, Queue &queue) {
    constexpr int VERY_SHORT_K = 8, SHORT_K = 16;
    const int m = p.a.lines, n = p.b.lines, k = p.k, sms = queue.card.sms;
    const int64_t per_sm = (int64_t)m * n / sms; // outputs

    // A matrix times a vector is limited by reading the matrix.
    if (is_thin(m, n) && k > VERY_SHORT_K) return launch_thin(made_tall(p), queue);

    // With a short k and a small C, all that counts is how soon the first result comes.
    constexpr int VERY_FEW_PER_SM = 1000, FEW_PER_SM = 3000;
    if (k <= SHORT_K && per_sm <= FEW_PER_SM)
        return k > VERY_SHORT_K && per_sm <= VERY_FEW_PER_SM
                   ? launch_low_rank<2, 2, SHORT_K>(p, queue)
                   : launch_low_rank<4, 2, VERY_SHORT_K>(p, queue);

    // With a short k and a large C, the limit is writing C. Tiles in shared memory repay their cost
    // from the third term on, if C fills them. The longer k is, the larger C must be.
    constexpr int NARROW = 12, FREE_TERMS = 10, PER_FURTHER_TERM = 900;
    const bool narrow = std::min(m, n) <= NARROW;
    if (k <= (narrow ? NARROW : 2)) return launch_low_rank<8, 4, 2>(p, queue);
    if (!narrow && k <= 2 * SHORT_K && per_sm > PER_FURTHER_TERM * (k - FREE_TERMS))
        return launch_shallow(p, queue);

    // A few long rows of C would leave every tile nearly empty. A thread for each two columns keeps
    // the memory just as busy, if its sums take only a few rounds of loads.
    constexpr int FEW_ROWS = 4, COLUMNS_PER_SM = 192;
    if (m <= FEW_ROWS && p.b.line_stride == 1 && n >= COLUMNS_PER_SM * sms && k <= 4 * SHORT_K)
        return launch_low_rank<2, 2, SHORT_K>(p, queue);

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
