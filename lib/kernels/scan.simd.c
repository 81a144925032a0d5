#include "kernels/scan.h"

#define REAL_TEMPLATE "kernels/scan.inc"
#include "kernels/each_real.h"

KERNEL_TABLE(scan_kernels) = {largest_float, largest_double};
