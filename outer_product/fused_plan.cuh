// How `fused` chooses its tile, and how many slices of k: it estimates the time of each choice, and
// takes the least. The times are microseconds, fitted to an H100's on some 2000 random shapes.
#pragma once

#include "slices.cuh"
#include "tiling.cuh"

#include <math.h>

// What an SM spends on each stage of a block, and on the rest of the block.
struct TilingCosts {
    double stage, block;
};

// Calls visit(tiling, costs) for each tiling of this card. In most of the narrow ones the warps
// share out k, so that a small C still has work for many.
template <typename Visit>
static void for_each_tiling([[maybe_unused]] const Card &card, Visit visit) {
    visit(Tiling<DIRECT, 16, 8, 256, Warps<1, 1, 8>>(), TilingCosts{0.36, 0.34});
    visit(Tiling<DIRECT, 64, 8, 32, Warps<2, 1, 2>, 96>(), TilingCosts{0.12, 0.16});
    visit(Tiling<DIRECT, 128, 8, 16, Warps<4, 1, 1>, 80>(), TilingCosts{0.12, 0.15});
    visit(Tiling<DIRECT, 32, 16, 128, Warps<1, 1, 8>>(), TilingCosts{0.28, 0.55});
    visit(Tiling<DIRECT, 32, 16, 64, Warps<1, 1, 4>>(), TilingCosts{0.13, 0.28});
    visit(Tiling<DIRECT, 128, 16, 16, Warps<4, 1, 1>>(), TilingCosts{0.12, 0.28});
    visit(Tiling<DIRECT, 32, 32, 128, Warps<1, 1, 4>, 255>(), TilingCosts{0.53, 0.74});
    constexpr TilingCosts SMALL = {0.18, 0.32}, MEDIUM = {0.36, 0.49}, LARGE = {0.50, 1.35};
#ifndef NO_GPU
    if (card.wgmma) {
        visit(Tiling<STAGED_WGMMA, 64, 32, 32, Warps<4, 1, 1>, 96>(), SMALL);
        visit(Tiling<STAGED_WGMMA, 64, 64, 32, Warps<4, 1, 1>>(), MEDIUM);
        visit(Tiling<STAGED_WGMMA, 128, 64, 32, Warps<8, 1, 1>>(), LARGE);
        return;
    }
#endif
    visit(Tiling<STAGED, 64, 32, 32, Warps<2, 2, 1>>(), SMALL);
    visit(Tiling<STAGED, 64, 64, 32, Warps<2, 2, 1>>(), MEDIUM);
    visit(Tiling<STAGED, 128, 64, 32, Warps<2, 2, 1>, 255>(), LARGE);
}

struct FusedPlan {
    int rows, cols, depth; // of the tiling
    Slices slices;
    bool in_cluster;
    double microseconds;
};

// The time to move the matrices. Memory is slower at short pieces of many rows.
static inline double memory_time(const Product &p, int depth) {
    constexpr double PER_MILLION_VALUES = 0.89, WASTED_PER_PIECE = 12;
    const double m = p.a.lines, n = p.b.lines, values = m * p.k + p.k * n + m * n;
    return PER_MILLION_VALUES * values / 1e6 *
           (p.a.k_stride == 1 ? 1 + WASTED_PER_PIECE / depth : 1);
}

// A product ends when its busiest SM does. That SM pays for each of its blocks. It also waits for
// memory at each stage, though blocks that it holds together share that wait. Slices cost a join.
template <typename T>
static FusedPlan estimate(const Product &p, const Card &card, TilingCosts costs,
                          int64_t wanted_slices) {
    constexpr double TO_START = 4.07, WAIT_PER_STAGE = T::ROUTE == DIRECT ? 0.47 : 0.54;
    constexpr double IF_UNALIGNED = T::ROUTE == DIRECT ? 1.77 : 1.32;
    constexpr double TO_JOIN_IN_CLUSTER = 0.91, TO_JOIN = 3.33, PER_MILLION_SUMS = 1.08;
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
    const bool aligned = p.a.is_aligned(p.k, p.a.k_stride == 1);
    const double per_stage = costs.stage * (aligned ? 1 : IF_UNALIGNED);
    const double waves = (double)ceil_div(blocks, room);
    const double sm_time =
        busiest * (stages * per_stage + costs.block) + waves * ceil(stages) * WAIT_PER_STAGE;

    // A direct kernel keeps the memory busy only with many blocks at once. So each empty place in
    // its last wave costs half a block's traffic.
    const double empty = T::ROUTE == DIRECT && waves > 1 ? waves * room - blocks : 0;
    const double memory = memory_time(p, T::DEPTH) * (1 + empty / 2 / blocks);

    double time = TO_START + hypot(sm_time, memory); // the two partly overlap
    if (in_cluster) time += TO_JOIN_IN_CLUSTER;
    else if (slices.count > 1)
        time += TO_JOIN + PER_MILLION_SUMS * slices.count * p.a.lines * p.b.lines / 1e6;
    return {T::ROWS, T::COLS, T::DEPTH, slices, in_cluster, time};
}

// Tries each tiling with a few slices, and with as many as give every SM a few blocks.
static inline FusedPlan plan_fused(const Product &p, const Card &card) {
    constexpr int MOST_ADDITIONS = 256; // the rounding error of a sum grows with their number
    constexpr int LONG_SLICE = 1024;
    FusedPlan best = {0, 0, 0, {}, false, INFINITY};
    for_each_tiling(card, [&](auto tiling, TilingCosts costs) {
        using T = decltype(tiling);
        constexpr int PER_ADDITION = T::ROUTE == DIRECT ? FUSED_STEP * T::WARPS_DEEP : T::DEPTH;
        const int64_t tiles = ceil_div(p.a.lines, T::ROWS) * ceil_div(p.b.lines, T::COLS);
        const int64_t fewest = tiles < card.sms ? ceil_div(p.k, MOST_ADDITIONS * PER_ADDITION) : 1;
        const auto consider = [&](int64_t slices) {
            const int waves = p.k >= LONG_SLICE * slices ? 8 : 2; // any more gain nothing by slices
            if (slices > 1 && slices * tiles > waves * T::BLOCKS_PER_SM * card.sms) return;
            const FusedPlan plan = estimate<T>(p, card, costs, std::max(slices, fewest));
            if (plan.microseconds < best.microseconds) best = plan;
        };
        for (const int slices : {1, 2, 4, 8}) consider(slices);
        for (const int blocks_per_sm : {1, 2, 3, 4, 8}) consider(blocks_per_sm * card.sms / tiles);
    });
    return best;
}
