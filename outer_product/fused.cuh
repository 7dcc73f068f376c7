// fused: on a small or thin product, the pre-pass of `tensor` costs more than it saves. TF32 needs
// none, because it has float's range and so needs no scaling. One kernel reads plain floats, splits
// each into hi + lo in registers, and forms hi·hi + hi·lo + lo·hi on the tensor cores.
//
// Read fused_direct.cuh first, then fused_step.cuh and fused_staged.cuh. fused_plan.cuh fits those
// kernels to the shape of C, and this file launches them. C must be at least as tall as it is wide.
#pragma once

#include "fused_direct.cuh"
#include "fused_plan.cuh"
#include "fused_staged.cuh"
#include "thin.cuh"

template <typename T, bool A_ALONG_K, bool B_ALONG_K, typename... Arguments>
static cudaError_t launch_tiling(const Arguments &...arguments) {
    if constexpr (T::ROUTE == DIRECT) return launch_direct<T, A_ALONG_K, B_ALONG_K>(arguments...);
    else return launch_staged<T, A_ALONG_K, B_ALONG_K>(arguments...);
}

// A kernel is compiled for each way that the two operands can lie. Row-major ones give only the
// first two, so the others are left out unless ANY_LAYOUT asks for them.
template <bool ANY_LAYOUT>
static cudaError_t launch_fused(const Product &p, const FusedPlan &plan, bool tensor_cores,
                                Queue &queue) {
    const Slices slices = plan.in_cluster ? plan.slices : with_memory(plan.slices, p, queue);
    cudaError_t status = cudaErrorInvalidValue;
    for_each_tiling(queue.card, [&](auto tiling, TilingCosts) {
        using T = decltype(tiling);
        if (T::ROWS != plan.rows || T::COLS != plan.cols || T::DEPTH != plan.depth) return;
        if (p.a.k_stride == 1 && p.b.line_stride == 1)
            status = launch_tiling<T, true, false>(p, slices, tensor_cores, queue);
        else if (p.a.line_stride == 1 && p.b.k_stride == 1)
            status = launch_tiling<T, false, true>(p, slices, tensor_cores, queue);
        else if constexpr (ANY_LAYOUT)
            status = p.a.k_stride == 1
                         ? launch_tiling<T, true, true>(p, slices, tensor_cores, queue)
                         : launch_tiling<T, false, false>(p, slices, tensor_cores, queue);
    });
    return status == cudaSuccess ? join_slices(p, slices, queue) : status;
}

static inline const char *why_no_fused() {
#ifndef NO_GPU
    if (this_card().built_for < 80) return "needs a card and a build for sm_80 (Ampere) or later";
#endif
    return nullptr;
}

// The rung that does the work on this shape, if it is another. With only a few outputs, a tile
// would be nearly empty, and no other outputs would average out an unlucky one's error.
static inline const char *fused_done_by(int m, int /*k*/, int n) {
    return (int64_t)m * n <= FEW_OUTPUTS ? "tuned" : nullptr;
}

static inline void fused(const float *A, const float *B, float *C, int m, int k, int n) {
    if (const char *why_not = why_no_fused()) errx(EXIT_SYSTEM, "fused %s", why_not);
    Queue queue = {this_card(), nullptr, scratch_memory<char>};
    const Product p = made_tall(row_major_product(A, B, C, m, k, n));
    if (fused_done_by(m, k, n)) CHECK(launch_thin(p, queue));
    else
        CHECK(launch_fused</*ANY_LAYOUT=*/false>(p, plan_fused(p, queue.card),
                                                 /*tensor_cores=*/true, queue));
    release(queue);
}
