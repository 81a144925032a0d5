#include "kernels/mirror.h"

#include "kernels/transpose.h"

#define REAL_TEMPLATE "kernels/mirror.inc"
#include "kernels/each_real.h"

KERNEL_TABLE(mirror_kernels) = {survey_float, survey_double};
