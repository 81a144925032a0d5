#include "kernels/block_sums.h"

#define REAL_TEMPLATE "kernels/block_sums.inc"
#include "kernels/each_real.h"

KERNEL_TABLE(block_kernels) = {{add_terms_float, add_columns_float, fill_random_float},
                               {add_terms_double, add_columns_double, fill_random_double}};
