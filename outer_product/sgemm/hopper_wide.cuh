// What `hopper` does with data that is too wide for halves. Its blocks find that out from a sample,
// with no help from the host, and write the planes again before they multiply.
//
// TF32 has float's range, so the wide split (tf32.cuh) needs no scale for each line, and loses
// nothing to underflow. It runs at half the rate of halves.
//
// One case is left. A subnormal value has too few bits in hi for lo·lo to be left out. The error is
// below FLT_MIN unless a large value multiplies it. So where one operand has subnormals and the
// other has large values, the planes hold plain floats, for the CUDA cores.
#pragma once

#include "sampling.cuh"
#include "tf32.cuh"

namespace pmpp {

#ifdef HAS_WGMMA
enum Format { HALVES, TF32, FLOATS };

constexpr int WIDE_CHUNK = 4; // the values in 16 bytes

// The same planes, with values of 4 bytes.
static inline __device__ Planes widened(Planes p) {
    p.chunks *= CHUNK / WIDE_CHUNK;
    return p;
}

static __device__ __forceinline__ void store_wide(const Planes &p, unsigned line, int chunk,
                                                  const Chunk &c, Format format) {
#pragma unroll
    for (int i = 0; i < CHUNK; i += WIDE_CHUNK) {
        float hi[WIDE_CHUNK], lo[WIDE_CHUNK];
        for (int q = 0; q < WIDE_CHUNK; ++q) {
            const Parts parts = split_wide(c.x[i + q]);
            hi[q] = format == FLOATS ? c.x[i + q] : parts.hi;
            lo[q] = parts.lo;
        }
        float4 *to = (float4 *)widened(p).at(line / p.height, 2 * chunk + i / WIDE_CHUNK);
        to[line % p.height] = make_float4(hi[0], hi[1], hi[2], hi[3]);
        to[line % p.height + p.height] = make_float4(lo[0], lo[1], lo[2], lo[3]);
    }
}

// One of gridDim.x parts of an operand. A warp takes 32 lines by 4 chunks at a time.
static __device__ __forceinline__ void rewrite_part(const Planes &p, int k, unsigned part,
                                                    Format format) {
    constexpr int HELD = 4;
    const unsigned warps = blockDim.x / 32, lane = threadIdx.x % 32, along = p.chunks / HELD;
    const bool along_k = p.source.k_stride == 1; // neighbouring lanes load neighbouring values
    const int next_line = along_k ? 32 / HELD : 0, next_chunk = along_k ? 0 : 1;
    const int64_t pieces = p.padded_lines() / 32 * along;
    for (int64_t i = part * warps + threadIdx.x / 32; i < pieces; i += gridDim.x * warps) {
        const unsigned line = i / along * 32 + (along_k ? lane / HELD : lane);
        const int first = (int)(i % along * HELD + (along_k ? lane % HELD : 0));
        Chunk held[HELD];
#pragma unroll
        for (int c = 0; c < HELD; ++c)
            held[c] = load_chunk(p.source, line + c * next_line, first + c * next_chunk, k);
#pragma unroll
        for (int c = 0; c < HELD; ++c)
            store_wide(p, line + c * next_line, first + c * next_chunk, held[c], format);
    }
}

// Returns when work(part) has been done for every part. Blocks claim the parts from a counter. So a
// block waits only for blocks that are already running, and cannot hang if other work holds some
// SMs.
template <typename Work>
static __device__ __forceinline__ void share_out(SharedWork &shared, unsigned parts, Work work) {
    __shared__ unsigned part;
    for (;;) {
        if (threadIdx.x == 0) part = atomicAdd(&shared.claimed, 1);
        __syncthreads();
        if (part >= parts) break;
        work(part);
        __threadfence();
        __syncthreads();
        if (threadIdx.x == 0) atomicAdd(&shared.finished, 1);
    }
    if (threadIdx.x == 0) {
        while (atomicAdd(&shared.finished, 0) < parts) __nanosleep(100);
        __threadfence();
    }
    __syncthreads();
}

// A small product waits for its instructions too. Inlined, this would put many that seldom run
// ahead of those that always do, which costs every product a microsecond or two.
static __device__ __noinline__ bool sample_is_safe(const PackedOperands &s) {
    share_out(s.state->sampling, SAMPLE_PARTS, [&](int part) { sample_part(s, part); });
    return __ldcg(&s.state->risk) < TOO_RISKY;
}

// Every block of the grid calls these two, and gets the same answer.
static __device__ __forceinline__ Format choose_format(const PackedOperands &s, unsigned flags) {
    if (flags & NO_HALVES) give_up_halves(s);
    else if (!(flags & WIDE) || sample_is_safe(s)) return HALVES;
    const auto both = [&](unsigned one, unsigned other) { return flags & one && flags & other; };
    return both(A_SUBNORMAL, B_LARGE) || both(B_SUBNORMAL, A_LARGE) ? FLOATS : TF32;
}

static __device__ __forceinline__ void rewrite_planes(const PackedOperands &s, Format format) {
    share_out(s.state->rewriting, gridDim.x, [&](unsigned part) {
#pragma unroll 1 // a second copy of this code would slow a small product too
        for (int operand = 0; operand < 2; ++operand)
            rewrite_part(operand == 0 ? s.a : s.b, s.k, part, format);
    });
}
#endif

} // namespace pmpp
