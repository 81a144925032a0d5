/* Choosing vector kernels at run time.
 *
 * A family of kernels is a struct of function pointers, declared in NAME.h with KERNEL_FAMILY and
 * filled in NAME.simd.c with KERNEL_TABLE. That file is compiled once for each vector path. */
#ifndef KERNELS_DISPATCH_H
#define KERNELS_DISPATCH_H

#include "core/context.h"

/* Declares the tables of the struct type `family`, and family_for(ctx), which returns one. */
#ifdef __x86_64__
#define KERNEL_FAMILY(family)                                                     \
    extern const struct family family##_portable, family##_avx2, family##_avx512; \
    static inline const struct family *family##_for(const spectral_context *ctx)  \
    {                                                                             \
        return ctx->vector_path == SPECTRAL_VECTOR_AVX512 ? &family##_avx512      \
               : ctx->vector_path == SPECTRAL_VECTOR_AVX2 ? &family##_avx2        \
                                                          : &family##_portable;   \
    }
#else
#define KERNEL_FAMILY(family)                                                    \
    extern const struct family family##_portable;                                \
    static inline const struct family *family##_for(const spectral_context *ctx) \
    {                                                                            \
        (void)ctx;                                                               \
        return &family##_portable;                                               \
    }
#endif

#define KERNEL_JOIN(family, path) family##_##path
#define KERNEL_NAME(family, path) KERNEL_JOIN(family, path)
#define KERNEL_TABLE(family) const struct family KERNEL_NAME(family, KERNEL_PATH)

#endif
