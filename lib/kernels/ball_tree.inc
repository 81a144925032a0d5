static void TYPED(pack)(const ball_rows *centers, int count, ball_fork *fork)
{
    const real *values = centers->values;
    real *lanes = (real *)(fork + 1);
    for (int64_t j = 0; j < centers->columns; j++)
        for (int lane = 0; lane < BRANCHES; lane++)
            *lanes++ = lane < count ? values[lane * centers->stride + j] * (real)centers->scale : 0;
}

/* The keys of `scale` times the row. */
INLINE void TYPED(measure_fork)(const ball_fork *fork, const real *row, int64_t columns, real scale,
                                int32_t *restrict keys)
{
    enum { PARTS = BRANCHES / LANES, WAYS = PARTS < 4 ? 4 / PARTS : 1 };
    const real *lanes = (const real *)(fork + 1);
    reals sums[WAYS][PARTS] = {{{0}}};
    int64_t j = 0;
    for (; j + WAYS <= columns; j += WAYS) {
        UNROLL
        for (int i = 0; i < WAYS * PARTS; i++) {
            reals gap = VECTOR(load)(lanes + j * BRANCHES + i * LANES) -
                        VECTOR(splat)(row[j + i / PARTS]) * scale;
            sums[i / PARTS][i % PARTS] += gap * gap;
        }
    }
    real squares[BRANCHES];
    UNROLL
    for (int part = 0; part < PARTS; part++) {
        reals total = sums[0][part];
        UNROLL
        for (int way = 1; way < WAYS; way++)
            total += sums[way][part];
        for (int64_t rest = j; rest < columns; rest++) {
            reals gap = VECTOR(load)(lanes + rest * BRANCHES + part * LANES) -
                        VECTOR(splat)(row[rest]) * scale;
            total += gap * gap;
        }
        VECTOR(store)(squares + part * LANES, total);
    }
    float narrow[BRANCHES];
    for (int lane = 0; lane < BRANCHES; lane++)
        narrow[lane] = (float)squares[lane];
    make_keys(fork, narrow, keys);
}

static void TYPED(assign)(const ball_fork *fork, const ball_rows *rows, const int32_t *listed,
                          int64_t count, int32_t *keys)
{
    const ball_rows from = *rows;
    for (int64_t i = 0; i < count; i++) {
        int32_t lanes[BRANCHES];
        const real *row = (const real *)from.values + listed[i] * from.stride;
        TYPED(measure_fork)(fork, row, from.columns, (real)from.scale, lanes);
        keys[i] = least_key(lanes);
    }
}

static void TYPED(accumulate)(const ball_rows *rows, const int32_t *listed, int64_t count,
                              const int32_t *keys, double *sums)
{
    const ball_rows from = *rows;
    for (int64_t i = 0; i < count; i++) {
        const real *row = (const real *)from.values + listed[i] * from.stride;
        double *restrict sum = sums + key_lane(keys[i]) * from.columns;
        for (int64_t j = 0; j < from.columns; j++)
            sum[j] += row[j] * from.scale;
    }
}

/* `fresh` is 1 in the lanes of a row's last LANES values that whole vectors have not covered. */
INLINE real TYPED(measure_row)(const real *row, const real *query, int64_t columns, real scale,
                               reals fresh)
{
    if (columns < LANES) {
        real square = 0;
        for (int64_t j = 0; j < columns; j++)
            square += (row[j] * scale - query[j]) * (row[j] * scale - query[j]);
        return square;
    }
    int64_t last = columns - LANES;
    reals gap = (VECTOR(load)(row + last) * scale - VECTOR(load)(query + last)) * fresh;
    reals sum = gap * gap;
    for (int64_t j = 0; j < last; j += LANES) {
        gap = VECTOR(load)(row + j) * scale - VECTOR(load)(query + j);
        sum += gap * gap;
    }
    return VECTOR(sum)(sum);
}

INLINE void TYPED(scan_rows)(const ball_rows *rows, int64_t columns, int64_t first, int64_t count,
                             const real *query, ranking *best)
{
    enum { RUN = 32 };
    const real scale = (real)rows->scale;
    const uint64_t row_mask = best->row_mask;
    const int64_t stride = rows->stride;
    reals fresh;
    for (int lane = 0; lane < LANES; lane++)
        fresh[lane] = (real)(lane >= (LANES - (int)(columns % LANES)) % LANES);
    for (int64_t begin = first; begin < first + count; begin += RUN) {
        uint64_t entries[RUN];
        int passed = 0;
        const uint64_t bound = best->entry[best->wanted - 1];
        const int64_t end = MIN(begin + RUN, first + count);
        const real *values = (const real *)rows->values + begin * stride;
        for (int64_t row = begin; row < end; row++, values += stride) {
            uint64_t entry =
                entry_of(TYPED(measure_row)(values, query, columns, scale, fresh), row_mask, row);
            entries[passed] = entry;
            passed += entry < bound;
        }
        admit(best, entries, passed);
    }
}

static void TYPED(scan_leaf)(const ball_rows *rows, int64_t first, int64_t count, const real *query,
                             ranking *best)
{
    if (rows->columns == 2)
        TYPED(scan_rows)(rows, 2, first, count, query, best);
    else
        TYPED(scan_rows)(rows, rows->columns, first, count, query, best);
}

/* Measures a fork's centres, and gives the visit to go on with. */
INLINE int TYPED(enter_fork)(const ball_tree *tree, int32_t number, const real *query, walk *state)
{
    if (state->count == MOST_VISITS)
        return -1;
    int index = state->count++;
    visit *at = &state->visits[index];
    at->fork = (const ball_fork *)(tree->forks + number * tree->fork_bytes);
    TYPED(measure_fork)(at->fork, query, tree->rows.columns, 1, at->key);
    close_children(state, index, CLOSED);
    return state->best[index] == CLOSED ? choose_visit(state) : index;
}

/* Priority search (Muja and Lowe, 2009): go down to a leaf by the nearest centres, and start again
 * from the nearest centre that was passed by. It is exact unless its patience ends first. */
INLINE void TYPED(walk_tree)(const ball_tree *tree, const real *query, ranking *best)
{
    walk state;
    state.count = 0;
    state.reach = INFINITY;
    int64_t scanned = 0;
    int64_t limit = tree->patience;
    const bool is_large = tree->count * tree->rows.stride * (int64_t)sizeof(real) > CACHED_BYTES;
    for (int index = TYPED(enter_fork)(tree, 0, query, &state); index >= 0;) {
        const ball_fork *fork = state.visits[index].fork;
        int32_t key = state.best[index];
        int32_t place = fork->place[key_lane(key)];
        int32_t rows = fork->rows[key_lane(key)];
        close_children(&state, index, key);
        if (rows == 0) {
            index = TYPED(enter_fork)(tree, place, query, &state);
            continue;
        }
        if (is_large)
            prefetch_next(tree, &state, sizeof(real));
        uint64_t last = best->entry[best->wanted - 1];
        TYPED(scan_leaf)(&tree->rows, place, rows, query, best);
        scanned += rows;
        int64_t measured = scanned + BRANCHES * (int64_t)state.count;
        if (best->entry[best->wanted - 1] != last)
            limit = MIN(measured + tree->patience, 2 * tree->patience);
        if (measured >= limit)
            return;
        state.reach = (float)sqrt(entry_square(best, best->wanted - 1));
        index = choose_visit(&state);
    }
}

static void TYPED(search)(const ball_tree *tree, const void *query, int wanted, ball_hits *hits)
{
    ranking best;
    ranking_open(&best, tree->count, wanted);
    if (tree->forks)
        TYPED(walk_tree)(tree, query, &best);
    else
        TYPED(scan_leaf)(&tree->rows, 0, tree->count, query, &best);
    ranking_read(&best, hits);
}

static void TYPED(blend)(const ball_rows *rows, const int32_t *listed, const double *weights,
                         int count, double *sums)
{
    typedef real narrow __attribute__((vector_size(DOUBLE_LANES * sizeof(real))));
    const real *values = rows->values;
    int64_t j = 0;
    for (; j + DOUBLE_LANES <= rows->columns; j += DOUBLE_LANES) {
        doubles sum = {0};
        for (int i = 0; i < count; i++) {
            narrow part;
            memcpy(&part, values + listed[i] * rows->stride + j, sizeof part);
            sum += weights[i] * __builtin_convertvector(part, doubles);
        }
        store_doubles(sums + j, sum);
    }
    for (; j < rows->columns; j++) {
        double sum = 0;
        for (int i = 0; i < count; i++)
            sum += weights[i] * values[listed[i] * rows->stride + j];
        sums[j] = sum;
    }
}
