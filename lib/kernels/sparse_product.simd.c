#include "kernels/sparse_product.h"

#include "kernels/simd.h"

#define LINE_VECTORS (64 / VECTOR_BYTES)
/* The cache lines of a row that stay in registers, as sums and as the row's own values. */
#define MOST_LINES (VECTOR_BYTES / 16)
/* Enough lines on their way to cover the latency of main memory. */
#define LINES_AHEAD 160

#define REAL_TEMPLATE "kernels/sparse_product.inc"
#include "kernels/each_real.h"

KERNEL_TABLE(sparse_kernels) = {step_float, step_double};
