// The sample's decision on wide data. A wrong one gives a right product, but many times too slowly.
#include "../../outer_product/tensor.cuh"

#include <cstdio>
#include <random>

using namespace pmpp;

constexpr int M = 2728, K = 284, N = 4032;

// An operand's value at place p of a line. z is a standard normal number.
using Formula = double (*)(int line, int p, double z);

static double normal(int /*line*/, int /*p*/, double z) {
    return z;
}

static double lognormal(int /*line*/, int /*p*/, double z) {
    return exp(3 * z);
}

static double bell(double distance) {
    return exp(-distance * distance / 200.0);
}

static float *operand(int lines, Formula formula) {
    std::mt19937 dice(lines);
    std::normal_distribution<double> z;
    std::vector<float> values((size_t)lines * K);
    for (int i = 0; i < lines * K; ++i) values[i] = (float)formula(i / K, i % K, z(dice));
    float *copy = nullptr;
    CHECK(cudaMalloc(&copy, values.size() * sizeof(float)));
    CHECK(cudaMemcpy(copy, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice));
    return copy;
}

static void expect(bool halves, const char *name, Formula of_a, Formula of_b) {
    float *A = operand(M, of_a), *B = operand(N, of_b);
    Queue queue = {this_card(), nullptr, scratch_memory<char>};
    PlanesPlan plan = plan_tensor({{A, K, 1, M}, {B, K, 1, N}, {}, K}, queue.card);
    reserve_plan(plan, queue);
    CHECK(launch_prepass(plan.packed, queue));
    CHECK(launch(sample_kernel, queue, {SAMPLE_PARTS, SAMPLE_MOST_THREADS}, plan.packed));
    DeviceState state = {};
    CHECK(cudaMemcpy(&state, plan.packed.state, sizeof state, cudaMemcpyDeviceToHost));
    const bool sampled = (state.flags & (WIDE | NO_HALVES)) == WIDE;
    printf("%s the sample %s halves for %s\n",
           sampled && (state.risk < TOO_RISKY) == halves ? "ok" : "FAIL",
           halves ? "keeps" : "gives up", name);
    release(queue);
    CHECK(cudaFree(A));
    CHECK(cudaFree(B));
}

int main() {
    const Formula band = [](int line, int p, double) { return bell((line - p) / 4.0); };
    const Formula gradient = [](int, int, double z) { return z * exp(6 * z); };
    expect(true, "a band times normal values", band, normal);
    expect(true, "normal values times a band", normal, band);
    expect(true, "gradients times normal values", gradient, normal);
    expect(true, "two lognormal matrices", lognormal, lognormal);

    expect(false, "two bands in a corner of C", band, band);
    expect(
        false, "a small patch among normal values",
        [](int line, int p, double z) { return line / 16 == 20 ? bell(p - 50) : z; },
        [](int line, int p, double z) { return line / 40 == 7 ? bell(p - 200) : z; });
    expect(
        false, "a small patch among lognormal values",
        [](int line, int p, double z) { return line / 16 == 70 ? bell(p - 50) : exp(3 * z); },
        [](int line, int p, double z) { return line / 40 == 41 ? bell(p - 200) : exp(3 * z); });
    expect(
        false, "every eighth row and column",
        [](int line, int p, double z) { return line % 8 == 3 ? bell(p - 50) : z; },
        [](int line, int p, double z) { return line % 8 == 5 ? bell(p - 200) : z; });
    expect(
        false, "one wide row times sparse columns",
        [](int line, int p, double z) { return line == 1001 ? bell(p - 150) : z; },
        [](int line, int p, double) { return p == line % K ? 1.0 : 0.0; });
    expect(
        false, "wide rows times one sparse column",
        [](int, int p, double z) { return z * bell(p - 50); },
        [](int line, int p, double z) { return line != 777 ? z : p == 170; });
}
