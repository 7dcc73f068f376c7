// What the plans of `fused` and `hopper` are chosen by: times in microseconds, and a few ratios.
// tools/bench/fit.cu measures every plan on random shapes, and fits these. They are an H100's.
#pragma once

namespace pmpp {

constexpr int TILINGS = 7;

struct FusedCosts {
    // For each tiling, what an SM spends on each stage of a block, and on the rest of the block.
    double stage[TILINGS] = {0.36, 0.12, 0.28, 0.13, 0.53, 0.18, 0.50};
    double block[TILINGS] = {0.34, 0.16, 0.55, 0.28, 0.74, 0.32, 1.35};
    // For a direct kernel, and for a staged one.
    double wait_per_stage[2] = {0.47, 0.54}, times_if_unaligned[2] = {1.77, 1.32};
    double start = 4.07, million_values = 0.89, values_wasted_per_piece = 12;
    double join_in_cluster = 0.91, join = 3.33, million_sums = 1.08;
};

struct HopperCosts {
    // With one consumer, and with two.
    double stage[2] = {0.587, 0.855}, store[2] = {2.03, 2.85};
    double start = 10.8, million_values = 3.18, join = 4.36;
    double times_if_unaligned = 1.38, times_if_read_twice = 1.27;
};

} // namespace pmpp
