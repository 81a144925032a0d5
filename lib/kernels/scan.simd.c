#include "kernels/scan.h"

#define ELEMENT_TEMPLATE "kernels/scan.inc"
#include "kernels/each_element.h"

#define LARGEST(stored, working) largest_##stored

KERNEL_TABLE(scan_kernels) = {FOR_EACH_ELEMENT(LARGEST)};
