// What `hopper` does with data that is too wide for halves. Its blocks see that in the findings of
// the pre-pass, with no help from the host, and write the planes again before they multiply.
//
// TF32 has float's range, so the wide split (tf32.cuh) needs no scale for each line, and has no
// outliers. It runs at half the rate of halves.
//
// One case is left. A subnormal value has too few bits in hi for lo·lo to be left out. The error is
// below FLT_MIN unless a large value multiplies it. So where one operand has subnormals and the
// other has large values, the planes hold plain floats, for the CUDA cores.
#pragma once

#include "prepass.cuh"
#include "tf32.cuh"

enum Format { HALVES, TF32, FLOATS };

constexpr int WIDE_CHUNK = 4; // the values in 16 bytes

static inline __device__ Format choose_format(unsigned found) {
    if (!(found & TOO_WIDE)) return HALVES;
    const auto both = [&](unsigned one, unsigned other) { return found & one && found & other; };
    return both(A_SUBNORMAL, B_LARGE) || both(B_SUBNORMAL, A_LARGE) ? FLOATS : TF32;
}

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

// Returns when all of both operands is rewritten. Blocks claim the parts from a counter. So a block
// waits only for blocks that are already running, and cannot hang if other work holds some SMs.
static __device__ __forceinline__ void rewrite_planes(const Split &s, Format format) {
    unsigned *claimed = &s.counters[0], *finished = &s.counters[1];
    __shared__ unsigned part;
    for (;;) {
        if (threadIdx.x == 0) part = atomicAdd(claimed, 1);
        __syncthreads();
        if (part >= gridDim.x) break;
        rewrite_part(s.a, s.k, part, format);
        rewrite_part(s.b, s.k, part, format);
        __threadfence();
        __syncthreads();
        if (threadIdx.x == 0) atomicAdd(finished, 1);
    }
    if (threadIdx.x == 0) {
        while (atomicAdd(finished, 0) < gridDim.x) __nanosleep(200);
        __threadfence();
    }
    __syncthreads();
}
