// Chapter 14: y = Ax for a sparse n x n matrix in CSR form. A quarter of the rows are empty, one
// has `longest` nonzeros, and the others have up to `usual`.
#include "task.h"

void mine(const unsigned *rowPtrs, const unsigned *colIdx, const float *value, const float *x,
          float *y, unsigned rows);

// From -4 to 4 times a power of two, so that the sums are exact.
template <int POWER>
static float scaled(unsigned random) {
    return ldexpf((float)(random % 9) - 4, POWER);
}

int main(int argc, char **argv) {
    Task task = start_task(argc, argv, "spmv", 2, {{"n", 500000}, {"usual", 12}, {"longest", 300}});
    const unsigned n = size_of(task, "n"), usual = size_of(task, "usual");
    const unsigned long_row = random_below(task, n);
    std::vector<unsigned> rowPtrs = {0}, colIdx;
    for (unsigned row = 0; row < n; ++row) {
        unsigned length = random_below(task, 4) ? 1 + random_below(task, usual) : 0;
        if (row == long_row) length = size_of(task, "longest");
        length = std::min(length, n);
        // Steps this short go round the row at most once, so no column comes twice.
        for (unsigned i = 0, col = random_below(task, n); i < length; ++i)
            colIdx.push_back(col = (col + 1 + random_below(task, n / length)) % n);
        rowPtrs.push_back(colIdx.size());
    }
    const unsigned *d_rowPtrs = on_device(made_input(task, "rowPtrs", rowPtrs));
    const unsigned *d_colIdx = on_device(made_input(task, "colIdx", colIdx));
    const std::string scale = pattern(task, {"whole", "large", "small"});
    const auto make = scale == "large" ? scaled<48> : scale == "small" ? scaled<-50> : nullptr;
    const Array<float> value = input<float>(task, "value", colIdx.size(), "", make);
    const Array<float> x = input<float>(task, "x", "n", "", make);

    Sums expected = {zeros<double>(n, 1, VECTOR), 0, zeros<double>(n, 1, VECTOR)};
    for (unsigned row = 0; row < n; ++row) {
        expected.terms = std::max<int>(expected.terms, rowPtrs[row + 1] - rowPtrs[row]);
        for (unsigned i = rowPtrs[row]; i < rowPtrs[row + 1]; ++i) {
            const double term = (double)value.values[i] * x.values[colIdx[i]];
            expected.value.values[row] += term;
            expected.magnitude.values[row] += fabs(term);
        }
    }
    require_parallel();

    const float *d_value = on_device(value), *d_x = on_device(x);
    float *d_y = device_output<float>(n);
    return check(task, d_y, expected, [&] { mine(d_rowPtrs, d_colIdx, d_value, d_x, d_y, n); });
}
