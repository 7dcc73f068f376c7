// The kernel of `hopper`. Its warps specialize: one thread, the producer, has the copy engine fill
// the ring (ring.cuh), and the consumer warpgroups multiply what is in it (consumer.cuh). While one
// consumer adds up its products, the other keeps the tensor cores busy.
#pragma once

#include "consumer.cuh"

#ifdef HAS_WGMMA
// A block stays on its SM and takes job after job, so the producer is already fetching the next
// while the consumers store the last.
template <int CONSUMERS>
static __device__ __forceinline__ void produce(Ring<CONSUMERS> &ring, const Split &s,
                                               const Schedule &schedule, Format format) {
    const int widening = format == HALVES ? 1 : CHUNK / WIDE_CHUNK;
    const Planes a = format == HALVES ? s.a : widened(s.a),
                 b = format == HALVES ? s.b : widened(s.b);
    fence_for_copy_engine();
    Cursor<CONSUMERS> at = {ring};
    for (int number = (int)blockIdx.x; number < schedule.jobs(); number += (int)gridDim.x) {
        const Job job = job_of(s, schedule, number);
        for (int chunk = job.first * widening; chunk < job.end * widening; chunk += STAGE_CHUNKS)
            fill_stage(at, a.at(job.a_panel, chunk), b.at(job.b_panel, chunk));
    }
}
#endif

template <int CONSUMERS>
static __global__ void __launch_bounds__((CONSUMERS + 1) * WARPGROUP, 1)
    hopper_kernel([[maybe_unused]] Split s, [[maybe_unused]] Schedule schedule,
                  [[maybe_unused]] Output c) {
#ifdef HAS_WGMMA
    extern __shared__ __align__(128) char hopper_memory[];
    auto &ring = *(Ring<CONSUMERS> *)hopper_memory;
    start_ring(ring);
    wait_for_previous_kernel();
    let_next_kernel_start();
    // The shuffles show the compiler that all lanes agree: it can then use uniform registers.
    const auto format = (Format)__shfl_sync(0xffffffff, (int)choose_format(gather_findings(s)), 0);
    const int group = __shfl_sync(0xffffffff, (int)threadIdx.x / WARPGROUP, 0);
    if (format != HALVES && s.gives_up) {
        if (blockIdx.x == 0 && threadIdx.x == 0) s.counters[0] = 1;
        return;
    }
    if (format != HALVES) rewrite_planes(s, format);

    // An SM's 64K registers give each of 384 threads 168, and a consumer's three sets of sums alone
    // take 192. So the producer's warpgroup hands over most of its own.
    constexpr int PRODUCER_REGISTERS = 40, CONSUMER_REGISTERS = 232;
    if (group == CONSUMERS) {
        if (CONSUMERS > 1) shrink_registers<PRODUCER_REGISTERS>();
        if (threadIdx.x % WARPGROUP == 0) produce(ring, s, schedule, format);
    } else {
        if (CONSUMERS > 1) grow_registers<CONSUMER_REGISTERS>();
        consume(ring, s, schedule, c, format, group * GROUP_ROWS);
    }
#endif
}
