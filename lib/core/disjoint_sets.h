/* Lock-free union-find that parallel tasks may share. A set's root is its least member, so the
 * outcome does not depend on the order of the joins. Start with parent[i] = i. */
#ifndef CORE_DISJOINT_SETS_H
#define CORE_DISJOINT_SETS_H

#include <stdbool.h>
#include <stdint.h>

static inline int32_t sets_find(int32_t *parent, int32_t item)
{
    for (;;) {
        int32_t above = __atomic_load_n(&parent[item], __ATOMIC_RELAXED);
        int32_t top = __atomic_load_n(&parent[above], __ATOMIC_RELAXED);
        if (above == top)
            return top;
        __atomic_store_n(&parent[item], top, __ATOMIC_RELAXED);
        item = top;
    }
}

/* Returns whether `a` and `b` were in different sets. */
static inline bool sets_join(int32_t *parent, int32_t a, int32_t b)
{
    for (;;) {
        a = sets_find(parent, a);
        b = sets_find(parent, b);
        if (a == b)
            return false;
        int32_t greater = a > b ? a : b;
        if (__atomic_compare_exchange_n(&parent[greater], &greater, a > b ? b : a, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return true;
    }
}

#endif
