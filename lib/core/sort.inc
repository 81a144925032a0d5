/* Quicksort and quickselect for one ITEM type, with branch-free partitions. */

static void NAMED(insertion_sort)(ITEM *items, int64_t count)
{
    for (int64_t i = 1; i < count; i++) {
        ITEM item = items[i];
        int64_t place = i;
        for (; place > 0 && LESS(item, items[place - 1]); place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

/* Afterwards the items before *low are less than the pivot, those in [*low, *high) equal it, and
 * the rest are not less. */
static void NAMED(partition)(ITEM *items, int64_t count, int64_t *low, int64_t *high)
{
    random_stream stream = {(uint64_t)count};
    ITEM sample[3];
    for (int i = 0; i < 3; i++)
        sample[i] = items[random_below(&stream, count)];
    NAMED(insertion_sort)(sample, 3);
    ITEM pivot = sample[1];

    int64_t edge = 0;
    for (int64_t i = 0; i < count; i++) {
        ITEM item = items[i];
        items[i] = items[edge];
        items[edge] = item;
        edge += LESS(item, pivot);
    }
    *low = edge;
    /* Few lesser items hint at many equal ones, which must be set aside to make progress. */
    for (int64_t i = edge; *low < count / 8 && i < count; i++) {
        ITEM item = items[i];
        items[i] = items[edge];
        items[edge] = item;
        edge += !LESS(pivot, item);
    }
    *high = edge;
}

void NAMED(sort)(ITEM *items, int64_t count)
{
    while (count > INSERTION_UP_TO) {
        int64_t low, high;
        NAMED(partition)(items, count, &low, &high);
        if (low < count - high) {
            NAMED(sort)(items, low);
            items += high;
            count -= high;
        } else {
            NAMED(sort)(items + high, count - high);
            count = low;
        }
    }
    NAMED(insertion_sort)(items, count);
}

void NAMED(select)(ITEM *items, int64_t count, int64_t nth)
{
    while (count > INSERTION_UP_TO) {
        int64_t low, high;
        NAMED(partition)(items, count, &low, &high);
        if (nth < low) {
            count = low;
        } else if (nth < high) {
            return;
        } else {
            items += high;
            count -= high;
            nth -= high;
        }
    }
    NAMED(insertion_sort)(items, count);
}

static void NAMED(split_spans)(void *job, int64_t begin, int64_t end, int worker)
{
    const sorting *work = job;
    ITEM *items = work->items;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        span whole = work->spans[i];
        span *sides = work->sides + 2 * i;
        int64_t low, high;
        NAMED(partition)(items + whole.first, whole.count, &low, &high);
        sides[0] = (span){whole.first, low};
        sides[1] = (span){whole.first + high, whole.count - high};
        for (int side = 0; side < 2; side++)
            if (sides[side].count <= SHORT_SPAN)
                NAMED(sort)(items + sides[side].first, sides[side].count);
    }
}

spectral_status NAMED(parallel_sort)(spectral_context *ctx, ITEM *items, int64_t count)
{
    if (count > SHORT_SPAN)
        return sort_in_rounds(ctx, items, count, NAMED(split_spans));
    NAMED(sort)(items, count);
    return SPECTRAL_OK;
}

#undef ITEM
#undef NAMED
#undef LESS
