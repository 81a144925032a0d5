/* Row-major matrix products. They are our own because a BLAS brings threads of its own, and sums
 * in an order that depends on their count. */
#ifndef KERNELS_GEMM_H
#define KERNELS_GEMM_H

#include "core/parallel.h"
#include "kernels/dispatch.h"

typedef enum gemm_form {
    GEMM_NN, /* A B:  A is rows x depth, B is depth x columns */
    GEMM_NT, /* A Bᵀ: A is rows x depth, B is columns x depth */
    GEMM_TN  /* Aᵀ B: A is depth x rows, B is depth x columns */
} gemm_form;

/* C = alpha op(A) op(B) + beta C, with C of rows x columns. Strides count elements. C is not read
 * if beta is 0, and overlaps neither factor. Nothing need be aligned or padded. */
typedef struct gemm {
    spectral_type type;
    gemm_form form;
    int64_t rows;
    int64_t columns;
    int64_t depth;
    double alpha;
    const void *a;
    int64_t a_stride;
    const void *b;
    int64_t b_stride;
    double beta;
    void *c;
    int64_t c_stride;
} gemm;

typedef struct gemm_kernels {
    void (*multiply_float)(const gemm *product);
    void (*multiply_double)(const gemm *product);
} gemm_kernels;
KERNEL_FAMILY(gemm_kernels)

/* For tasks: it reads nothing of the context but the vector path, and takes 32 KB of stack. NT
 * transposes B on each call, so give it 100 rows or more at a time, or keep Bᵀ and use NN. */
static inline void gemm_serial(const spectral_context *ctx, const gemm *product)
{
    const gemm_kernels *kernels = gemm_kernels_for(ctx);
    (product->type == SPECTRAL_FLOAT32 ? kernels->multiply_float
                                       : kernels->multiply_double)(product);
}

/* Shares out tiles of C. */
MUST_CHECK spectral_status gemm_parallel(spectral_context *ctx, const gemm *product);

/* Shares out the depth, for a small C such as the inner products of two tall blocks. Here C is
 * double whatever the factors' type: floats are summed as such in short runs only. */
MUST_CHECK spectral_status gemm_parallel_deep(spectral_context *ctx, const gemm *product);

#endif
