/* What depends on the CPU. The rest of core/platform.h is in core/system. */
#include "core/platform.h"

spectral_vector_path platform_vector_path(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return SPECTRAL_VECTOR_PORTABLE;
    if (!__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512cd"))
        return SPECTRAL_VECTOR_AVX2;
    return SPECTRAL_VECTOR_AVX512;
#else
    return SPECTRAL_VECTOR_PORTABLE;
#endif
}
