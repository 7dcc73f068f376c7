// hopper: in `tensor`, every warp also copies, waits at barriers and loads fragments into
// registers. On Hopper, hardware does all three: the tensor memory accelerator (TMA) fills shared
// memory, and wgmma reads its operands straight from there. The pre-pass and the arithmetic are
// those of `tensor`.
//
// The warps specialize. One thread, the producer, has TMA fill a ring of stages, and the consumer
// warpgroups multiply what is in it. While one consumer adds up its products, the other keeps the
// tensor cores busy. In sgemm/, read hopper_ring.cuh next, and then hopper_consumer.cuh.
#pragma once

#include "fused.cuh"
#include "sgemm/hopper_consumer.cuh"
#include "sgemm/hopper_plan.cuh"
#include "split_k.cuh" // what to call where why_no_hopper() gives a reason

namespace pmpp {

#ifdef HAS_WGMMA
// A block stays on its SM and takes job after job, so the producer is already fetching the next
// while the consumers store the last.
template <int CONSUMERS>
static __device__ __forceinline__ void produce(Ring<CONSUMERS> &ring, const PackedOperands &s,
                                               const Schedule &schedule, Format format) {
    const int widening = format == HALVES ? 1 : CHUNK / WIDE_CHUNK;
    const Planes a = format == HALVES ? s.a : widened(s.a),
                 b = format == HALVES ? s.b : widened(s.b);
    fence_for_tma();
    RingCursor<CONSUMERS> at = {ring};
    for (int number = (int)blockIdx.x; number < schedule.jobs(); number += (int)gridDim.x) {
        const Job job = job_of(s, schedule, number);
        for (int chunk = job.first * widening; chunk < job.end * widening; chunk += STAGE_CHUNKS)
            fill_stage(at, a.at(job.a_panel, chunk), b.at(job.b_panel, chunk));
    }
}
#endif

// This lets a function that is not inlined refer to a kernel's parameter where it is, with no copy.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define GRID_CONSTANT
#else
#define GRID_CONSTANT __grid_constant__
#endif

template <int CONSUMERS>
static __global__ void __launch_bounds__((CONSUMERS + 1) * WARPGROUP, 1)
    hopper_kernel([[maybe_unused]] const GRID_CONSTANT PackedOperands s,
                  [[maybe_unused]] Schedule schedule, [[maybe_unused]] Output c) {
#ifdef HAS_WGMMA
    extern __shared__ __align__(128) char hopper_memory[];
    auto &ring = *(Ring<CONSUMERS> *)hopper_memory;
    start_ring(ring);
    wait_for_previous_kernel();
    let_next_kernel_start();
    // The shuffles show the compiler that all lanes agree. Otherwise it lets no wgmma overlap.
    const unsigned flags = __shfl_sync(0xffffffff, gather_flags(s), 0);
    const int group = __shfl_sync(0xffffffff, (int)threadIdx.x / WARPGROUP, 0);
    Format format = HALVES;
    if (UNLIKELY(flags != 0)) { // some values have underflowed
        format = (Format)__shfl_sync(0xffffffff, (int)choose_format(s, flags), 0);
        if (format != HALVES) rewrite_planes(s, format);
    }

    // An SM's 64K registers give each of 384 threads 168, and a consumer's three sets of sums alone
    // take 192. So the producer's warpgroup hands over most of its own.
    constexpr int PRODUCER_REGISTERS = 40, CONSUMER_REGISTERS = 232;
    if (group == CONSUMERS) {
        if (CONSUMERS > 1) shrink_registers<PRODUCER_REGISTERS>();
        if (threadIdx.x % WARPGROUP == 0) produce(ring, s, schedule, format);
    } else {
        if (CONSUMERS > 1) grow_registers<CONSUMER_REGISTERS>();
        consume(ring, s, schedule, c, flags, format, group * GROUP_ROWS);
    }
#endif
}

// The rows of C must be contiguous.
static inline cudaError_t launch_hopper(const HopperPlan &plan, const Output &c,
                                        const Queue &queue) {
    const int consumers = plan.packed.a.height / GROUP_ROWS;
    const LaunchConfig how = {std::min(queue.card.sms, plan.schedule.jobs()),
                              (consumers + 1) * WARPGROUP, RING_BYTES, /*early=*/true};
    cudaError_t status = launch_prepass(plan.packed, queue);
    if (status == cudaSuccess)
        status = launch(consumers == 1 ? hopper_kernel<1> : hopper_kernel<2>, queue, how,
                        plan.packed, plan.schedule, c);
    return status == cudaSuccess ? join_tiles(plan.packed, plan.schedule, c, queue) : status;
}

} // namespace pmpp

static inline const char *why_no_hopper() {
    return pmpp::this_card().wgmma
               ? nullptr
               : "needs a Hopper card (H100, H200) and a build for sm_90a by CUDA 12.4 or later";
}

// The rung that does the work on this shape, if it is another.
static inline const char *hopper_done_by(int m, int k, int n) {
    if (const char *other = fused_done_by(m, k, n)) return other;
    const pmpp::Product p = pmpp::row_major_product(nullptr, nullptr, nullptr, m, k, n);
    return suits_hopper(plan_hopper(p, pmpp::this_card())) ? nullptr : "fused";
}

static inline void hopper(const float *A, const float *B, float *C, int m, int k, int n) {
    if (const char *why_not = why_no_hopper()) errx(EXIT_SYSTEM, "hopper %s", why_not);
    if (hopper_done_by(m, k, n)) return fused(A, B, C, m, k, n);
    pmpp::Queue queue = {pmpp::this_card(), nullptr, scratch_memory<char>};
    const pmpp::Product p = pmpp::row_major_product(A, B, C, m, k, n);
    pmpp::HopperPlan plan = plan_hopper(p, queue.card);
    reserve_plan(plan, queue);
    CHECK(launch_hopper(plan, p.c, queue));
    release(queue);
}
