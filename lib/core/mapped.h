#ifndef CORE_MAPPED_H
#define CORE_MAPPED_H

#include <stdbool.h>

/* Whether an array of a pool has new pages of its own from the system, which start as zeros. */
bool array_is_mapped(const void *array);

#endif
