// Chapter 13: a stable sort of n keys, with their values.
#include "task.h"

#include <climits>
#include <numeric>

void mine(const unsigned *keys, const unsigned *values, unsigned *sorted_keys,
          unsigned *sorted_values, unsigned N);

// A quarter of the words are at an end of the range, which shows padding that is taken for data.
static unsigned next_word(Task &task) {
    if (random_below(task, 4)) return random_word(task);
    return random_below(task, 2) ? UINT_MAX : 0;
}

// Half of the keys repeat an earlier one, which shows an unstable sort, or differ from it in one
// bit, which shows a missing pass.
static unsigned next_key(Task &task, const std::vector<unsigned> &keys) {
    if (keys.empty() || random_below(task, 2)) return next_word(task);
    const unsigned earlier = keys[random_below(task, keys.size())];
    return random_below(task, 2) ? earlier : earlier ^ 1U << random_below(task, 32);
}

int main(int argc, char **argv) {
    Task task = start_task(argc, argv, "sort", 0, {{"n", 300000}});
    const std::string kind = pattern(task, {"random", "equal", "descending"});
    const int n = size_of(task, "n");
    std::vector<unsigned> keys, values;
    for (int i = 0; i < n; ++i) {
        keys.push_back(next_key(task, keys));
        values.push_back(next_word(task));
    }
    if (kind == "equal") keys.assign(n, UINT_MAX);
    if (kind == "descending") std::sort(keys.rbegin(), keys.rend());

    std::vector<int> order(n);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int i, int j) { return keys[i] < keys[j]; });
    Array<unsigned> sorted_keys = as_vector(keys), sorted_values = as_vector(values);
    for (int i = 0; i < n; ++i) {
        sorted_keys.values[i] = keys[order[i]];
        sorted_values.values[i] = values[order[i]];
    }
    require_parallel();

    const unsigned *d_keys = on_device(made_input(task, "keys", keys));
    const unsigned *d_values = on_device(made_input(task, "values", values));
    unsigned *d_sorted_keys = device_output<unsigned>(n);
    unsigned *d_sorted_values = device_output<unsigned>(n);
    expect(task, "sorted_keys", d_sorted_keys, sorted_keys);
    expect(task, "sorted_values", d_sorted_values, sorted_values);
    return check(task, [&] { mine(d_keys, d_values, d_sorted_keys, d_sorted_values, n); });
}
