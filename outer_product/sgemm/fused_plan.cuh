// How `fused` chooses its tile, and how many slices of k: it estimates the time of each choice, and
// takes the least.
#pragma once

#include "costs.cuh"
#include "fused_tiling.cuh"
#include "slices.cuh"

#include <math.h>

namespace pmpp {

// Calls visit(tiling, its number) for each tiling of this card. In most of the narrow ones the
// warps share out k, so that a small C still has work for many.
template <typename Visit>
static void for_each_tiling([[maybe_unused]] const Card &card, Visit visit) {
    visit(Tiling<DIRECT, 16, 8, 256, Warps<1, 1, 8>>(), 0);
    visit(Tiling<DIRECT, 64, 8, 32, Warps<2, 1, 2>, 96>(), 1);
    visit(Tiling<DIRECT, 32, 16, 128, Warps<1, 1, 8>>(), 2);
    visit(Tiling<DIRECT, 32, 16, 64, Warps<1, 1, 4>>(), 3);
    visit(Tiling<DIRECT, 32, 32, 128, Warps<1, 1, 4>, 255>(), 4);
#ifndef NO_GPU
    if (card.wgmma) {
        visit(Tiling<STAGED_WGMMA, 64, 32, 32, Warps<4, 1, 1>, 96>(), 5);
        visit(Tiling<STAGED_WGMMA, 128, 64, 32, Warps<8, 1, 1>>(), 6);
        return;
    }
#endif
    visit(Tiling<STAGED, 64, 32, 32, Warps<2, 2, 1>>(), 5);
    visit(Tiling<STAGED, 128, 64, 32, Warps<2, 2, 1>, 255>(), 6);
}

struct FusedPlan {
    int tiling;
    Slices slices;
    bool in_cluster;
    double microseconds;
};

// The time to move the matrices. Memory is slower at short pieces of many rows.
static inline double memory_time(const Product &p, int depth, const FusedCosts &costs) {
    const double m = p.a.lines, n = p.b.lines, values = m * p.k + p.k * n + m * n;
    return costs.million_values * values / 1e6 *
           (p.a.k_stride == 1 ? 1 + costs.values_wasted_per_piece / depth : 1);
}

// A product ends when its busiest SM does. That SM pays for each of its blocks. It also waits for
// memory at each stage, though blocks that it holds together share that wait. Slices cost a join.
template <typename T>
static FusedPlan estimate(const Product &p, const Card &card, int tiling, int64_t wanted_slices,
                          const FusedCosts &costs) {
    const Slices slices = cut_into_slices(p.k, wanted_slices, T::DEPTH);
    const int64_t blocks =
        ceil_div(p.a.lines, T::ROWS) * ceil_div(p.b.lines, T::COLS) * slices.count;
    const int64_t room = (int64_t)T::BLOCKS_PER_SM * card.sms;

    // Clusters of more than two cannot fill every SM, and are spread less evenly.
    const bool in_cluster = card.wgmma && slices.count > 1 && slices.count <= MOST_IN_CLUSTER &&
                            (slices.count == 2 || 4 * blocks <= 3 * room);
    const double busiest = in_cluster && slices.count > 2
                               ? std::max(1.0, (double)blocks / card.sms + 0.5)
                               : (double)ceil_div(blocks, card.sms);
    const double stages = (double)ceil_div(slices.length, FUSED_STEP) * FUSED_STEP / T::DEPTH;
    const bool staged = T::ROUTE != DIRECT, aligned = p.a.is_aligned(p.k, p.a.k_stride == 1);
    const double per_stage = costs.stage[tiling] * (aligned ? 1 : costs.times_if_unaligned[staged]);
    const double waves = (double)ceil_div(blocks, room);
    const double sm_time = busiest * (stages * per_stage + costs.block[tiling]) +
                           waves * ceil(stages) * costs.wait_per_stage[staged];

    // A direct kernel keeps the memory busy only with many blocks at once. So each empty place in
    // its last wave costs half a block's traffic.
    const double empty = !staged && waves > 1 ? waves * room - blocks : 0;
    const double memory = memory_time(p, T::DEPTH, costs) * (1 + empty / 2 / blocks);

    double time = costs.start + hypot(sm_time, memory); // the two partly overlap
    if (in_cluster) time += costs.join_in_cluster;
    else if (slices.count > 1)
        time += costs.join + costs.million_sums * slices.count * p.a.lines * p.b.lines / 1e6;
    return {tiling, slices, in_cluster, time};
}

// Calls visit(plan) for each tiling with a few slices, and with as many as give every SM a few
// blocks.
template <typename Visit>
static void for_each_plan(const Product &p, const Card &card, const FusedCosts &costs,
                          Visit visit) {
    constexpr int MOST_ADDITIONS = 256; // the rounding error of a sum grows with their number
    constexpr int LONG_SLICE = 1024;
    for_each_tiling(card, [&](auto tiling, int number) {
        using T = decltype(tiling);
        constexpr int PER_ADDITION = T::ROUTE == DIRECT ? FUSED_STEP * T::WARPS_DEEP : T::DEPTH;
        const int64_t tiles = ceil_div(p.a.lines, T::ROWS) * ceil_div(p.b.lines, T::COLS);
        const int64_t fewest = tiles < card.sms ? ceil_div(p.k, MOST_ADDITIONS * PER_ADDITION) : 1;
        const auto consider = [&](int64_t slices) {
            const int waves = p.k >= LONG_SLICE * slices ? 8 : 2; // any more gain nothing by slices
            if (slices > 1 && slices * tiles > waves * T::BLOCKS_PER_SM * card.sms) return;
            visit(estimate<T>(p, card, number, std::max(slices, fewest), costs));
        };
        for (const int slices : {1, 2, 4, 8}) consider(slices);
        for (const int blocks_per_sm : {1, 2, 3, 4, 8}) consider(blocks_per_sm * card.sms / tiles);
    });
}

static inline FusedPlan plan_fused(const Product &p, const Card &card) {
    FusedPlan best = {0, {}, false, INFINITY};
    for_each_plan(p, card, FusedCosts(), [&](const FusedPlan &plan) {
        if (plan.microseconds < best.microseconds) best = plan;
    });
    return best;
}

} // namespace pmpp
