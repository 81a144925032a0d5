#include "kernels/lanczos.h"

#define REAL_TEMPLATE "kernels/lanczos.inc"
#include "kernels/each_real.h"

KERNEL_TABLE(lanczos_kernels) = {{dots_float, recur_float}, {dots_double, recur_double}};
