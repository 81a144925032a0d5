/* What depends on the CPU. The rest of core/platform.h is in core/system. */
#include "core/platform.h"

static spectral_vector_path widest_path = SPECTRAL_VECTOR_PORTABLE;

#ifdef __x86_64__
#include <cpuid.h>

typedef struct cpuid_leaf {
    unsigned eax, ebx, ecx, edx;
} cpuid_leaf;

/* All zero if the CPU has no such leaf. */
static cpuid_leaf read_leaf(unsigned number)
{
    cpuid_leaf leaf = {0};
    __get_cpuid_count(number, 0, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
    return leaf;
}

static bool has_all(unsigned bits, unsigned wanted)
{
    return (bits & wanted) == wanted;
}

/* The registers that the system saves between threads. */
static unsigned saved_registers(void)
{
    unsigned low = 0;
    __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
    return low;
}

/* The paths are compiled for x86-64-v3 and v4. __builtin_cpu_supports() would need a part of the
 * compiler's runtime that cross compilers for macOS lack. This runs early, since in a static link
 * the host's own constructors may call the library. */
__attribute__((constructor(101))) static void find_widest_path(void)
{
    enum { AVX_REGISTERS = 0x06, AVX512_REGISTERS = 0xe6 };
    if (!has_all(read_leaf(1).ecx, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C | bit_MOVBE))
        return;
    cpuid_leaf features = read_leaf(7);
    if (has_all(saved_registers(), AVX_REGISTERS) &&
        has_all(features.ebx, bit_AVX2 | bit_BMI | bit_BMI2))
        widest_path = SPECTRAL_VECTOR_AVX2;
    unsigned avx512 = bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL;
    if (widest_path == SPECTRAL_VECTOR_AVX2 && has_all(saved_registers(), AVX512_REGISTERS) &&
        has_all(features.ebx, avx512))
        widest_path = SPECTRAL_VECTOR_AVX512;
}
#endif

spectral_vector_path platform_vector_path(void)
{
    return widest_path;
}
