// What the last rungs need to know of the card, and a launch that overlaps the one before it.
// pmpp_sgemm is built on these, so errors are returned and nothing waits for the device.
#pragma once

#include "../common/basics.h"

constexpr int STATIC_SHARED_BYTES = 1024; // set aside for a kernel's small __shared__ variables

struct Card {
    int sms;
    int shared_bytes; // the most dynamic shared memory that a block can have
    int built_for;    // the architecture whose code runs here, as in 75 or 90
    bool wgmma;       // an H100 or H200, running a build for sm_90a
    bool data_centre; // TF32 is 7 or 8 times as fast as float, and double half as fast
};

// wgmma exists only in sm_90a, and libcu++ has the barriers that go with it from CUDA 12.4 on.
#if defined(__CUDA_ARCH_FEAT_SM90_ALL) && CUDART_VERSION >= 12040
#define HAS_WGMMA
constexpr bool BUILT_WITH_WGMMA = true;
#else
constexpr bool BUILT_WITH_WGMMA = false;
#endif

// An H100 also runs builds that have no wgmma. This kernel is never launched: its launch bound
// tells the host which build the driver has chosen.
constexpr int BOUND_WITH_WGMMA = 64;
#ifdef HAS_WGMMA
static __global__ void __launch_bounds__(BOUND_WITH_WGMMA) probe_kernel() {}
#else
static __global__ void probe_kernel() {}
#endif

static inline cudaError_t describe_card(Card &card) {
    int device = 0, major = 0, minor = 0;
    cudaFuncAttributes probe = {};
    cudaError_t status = cudaGetDevice(&device);
    if (status == cudaSuccess) status = cudaFuncGetAttributes(&probe, probe_kernel);
    const auto ask = [&](int &value, cudaDeviceAttr attribute) {
        if (status == cudaSuccess) status = cudaDeviceGetAttribute(&value, attribute, device);
    };
    ask(card.sms, cudaDevAttrMultiProcessorCount);
    ask(card.shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin);
    ask(major, cudaDevAttrComputeCapabilityMajor);
    ask(minor, cudaDevAttrComputeCapabilityMinor);
    card.shared_bytes -= STATIC_SHARED_BYTES;
    card.built_for = probe.ptxVersion;
    card.wgmma = probe.maxThreadsPerBlock == BOUND_WITH_WGMMA;
    // These are the A100, H100 and B200. By their datasheets, the other cards with TF32 run it at
    // most twice as fast as float, which cannot pay for three products.
    card.data_centre = major >= 8 && major <= 10 && minor == 0 && card.built_for >= 80;
    return status;
}

// Where a product runs: a card, a stream, and a source of scratch memory. A product reserves memory
// once at most, and whoever made the queue frees it.
struct Queue {
    Card card;
    cudaStream_t stream;
    char *(*allocate)(int64_t bytes, cudaStream_t stream); // returns null if there is too little
    char *scratch = nullptr;

    bool reserve(size_t bytes) {
        scratch = allocate((int64_t)bytes, stream);
        return scratch != nullptr;
    }
};

static inline Card this_card() {
    Card card = {};
    CHECK(describe_card(card));
    return card;
}

// Ends a rung's launcher.
static inline void release(const Queue &queue) {
    if (queue.scratch) CHECK(free_scratch(queue.scratch));
}

// What goes between <<< and >>>, and whether the kernel may start early.
//
// A launch leaves the GPU idle for a microsecond or two, which counts in a small product. From
// Hopper on, a kernel may instead start while the one before it still runs, and wait for that one's
// results itself. This is programmatic dependent launch.
struct Launch {
    dim3 grid, block;
    size_t shared_bytes = 0;
    bool early = false;
    int cluster = 1; // on Hopper, how many blocks along y run together
};

constexpr int MOST_IN_CLUSTER = 8;

static inline int power_of_two_from(int64_t least, int most) {
    int power = 1;
    while (power < least && power < most) power *= 2;
    return power;
}

static inline __device__ void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

static inline __device__ void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

// Unlike <<< >>>, this returns the launch's own error.
template <typename... Parameters, typename... Arguments>
static cudaError_t launch(void (*kernel)(Parameters...), const Queue &queue, const Launch &how,
                          Arguments... arguments) {
    constexpr size_t WITHOUT_ASKING = 48 * 1024 - STATIC_SHARED_BYTES;
    if (how.shared_bytes > WITHOUT_ASKING) { // ask for all, so that no host thread undoes another
        const cudaError_t status = cudaFuncSetAttribute(
            kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, queue.card.shared_bytes);
        if (status != cudaSuccess) return status;
    }
    cudaLaunchAttribute attributes[2] = {};
    cudaLaunchConfig_t config = {how.grid,     how.block,  how.shared_bytes,
                                 queue.stream, attributes, 0};
#ifndef NO_GPU
    if (how.cluster > 1) {
        cudaLaunchAttribute &attribute = attributes[config.numAttrs++];
        attribute.id = cudaLaunchAttributeClusterDimension;
        attribute.val.clusterDim = {1, (unsigned)how.cluster, 1};
    }
#endif
    if (how.early && queue.card.built_for >= 90) {
        cudaLaunchAttribute &attribute = attributes[config.numAttrs++];
        attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
        attribute.val.programmaticStreamSerializationAllowed = 1;
    }
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}
