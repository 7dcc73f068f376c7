// Copy this file anywhere, fill it in, and run:  tools/grade.sh spmv YOUR_COPY.cu
//
// Chapter 14: y = Ax, where A is a sparse rows x rows matrix of floats in compressed sparse row
// (CSR) form. The nonzeros of row r are those from rowPtrs[r] up to, but not including,
// rowPtrs[r + 1]. Nonzero i is value[i], and is in column colIdx[i].
//
//         | 5 0 7 |      rowPtrs  0 2 2 3
//     A = | 0 0 0 |      colIdx   2 0 1
//         | 0 4 0 |      value    7 5 4
//
// Some rows are empty, and one may be full. A row's columns come in no particular order. The
// pointers are device pointers. y starts out holding garbage, and the inputs must not change.
//
// Limits:    rows is from 1 to 500,000, and there are from 1 to 3 million nonzeros. The values have
//            either sign, and are all of one scale, from 1e-15 to 1e15. A stored value may be 0.
// Technique: it is parallel. On a large input, no thread makes more than 1/32 of the loads.
#include <cuda_runtime.h>

__global__ void my_kernel(const unsigned *rowPtrs, const unsigned *colIdx, const float *value,
                          const float *x, float *y, unsigned rows) {
    // Work out which row is this thread's, check that it exists, and add up its products.
}

// The grader calls this, so keep its signature. It may launch any kernels that it likes.
void mine(const unsigned *rowPtrs, const unsigned *colIdx, const float *value, const float *x,
          float *y, unsigned rows) {
    const int threads = 1, blocks = 1; // choose these to cover the rows
    my_kernel<<<blocks, threads>>>(rowPtrs, colIdx, value, x, y, rows);
}
