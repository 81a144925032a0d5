static void TYPED(pack)(const ball_rows *centers, int count, ball_fork *fork)
{
    const real *values = centers->values;
    real *lanes = (real *)(fork + 1);
    for (int64_t j = 0; j < centers->columns; j++)
        for (int lane = 0; lane < BRANCHES; lane++)
            *lanes++ = lane < count ? values[lane * centers->stride + j] * (real)centers->scale : 0;
}

/* The keys of `scale` times the row, with CLOSED in the lanes that are not in use. */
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
#pragma GCC unroll 1
    for (int lane = 0; lane < BRANCHES; lane++) {
        float square = (float)squares[lane];
        int32_t bits;
        memcpy(&bits, &square, sizeof bits);
        keys[lane] = (bits & -BRANCHES) | lane | (fork->radius[lane] < 0 ? CLOSED : 0);
    }
}

static void TYPED(assign)(const ball_fork *fork, const ball_rows *rows, const int32_t *listed,
                          int64_t count, int32_t *keys)
{
    const ball_rows from = *rows;
    for (int64_t i = 0; i < count; i++) {
        int32_t lanes[BRANCHES];
        const real *row = (const real *)from.values + listed[i] * from.stride;
        TYPED(measure_fork)(fork, row, from.columns, (real)from.scale, lanes);
        int32_t least = CLOSED;
#pragma GCC unroll 1
        for (int lane = 0; lane < BRANCHES; lane++)
            least = MIN(least, lanes[lane]);
        keys[i] = least;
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

/* Rows are measured in runs before any is admitted, so that no branch holds up their loads. */
INLINE void TYPED(scan_rows)(const ball_rows *rows, int64_t columns, int64_t first, int64_t count,
                             const real *query, int wanted, ball_hits *hits)
{
    enum { RUN = 32 };
    reals fresh;
    for (int lane = 0; lane < LANES; lane++)
        fresh[lane] = (real)(lane >= (LANES - (int)(columns % LANES)) % LANES);
    for (int64_t begin = first; begin < first + count; begin += RUN) {
        real squares[RUN];
        int length = (int)MIN(RUN, first + count - begin);
        const real *row = (const real *)rows->values + begin * rows->stride;
        for (int i = 0; i < length; i++, row += rows->stride)
            squares[i] = TYPED(measure_row)(row, query, columns, (real)rows->scale, fresh);
        for (int i = 0; i < length; i++)
            if (hits->count < wanted || squares[i] < hits->square[wanted - 1])
                admit(hits, wanted, (int32_t)begin + i, squares[i]);
    }
}

static void TYPED(scan_leaf)(const ball_rows *rows, int64_t first, int64_t count, const real *query,
                             int wanted, ball_hits *hits)
{
    if (rows->columns == 2)
        TYPED(scan_rows)(rows, 2, first, count, query, wanted, hits);
    else
        TYPED(scan_rows)(rows, rows->columns, first, count, query, wanted, hits);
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
 * from the nearest centre that was passed by. It is exact if it ends within its budget. */
static void TYPED(search)(const ball_tree *tree, const void *query, int wanted, ball_hits *hits)
{
    hits->count = 0;
    if (!tree->forks) {
        TYPED(scan_leaf)(&tree->rows, 0, tree->count, query, wanted, hits);
        return;
    }
    walk state;
    state.count = 0;
    state.reach = INFINITY;
    int64_t scanned = 0;
    for (int index = TYPED(enter_fork)(tree, 0, query, &state); index >= 0;) {
        const ball_fork *fork = state.visits[index].fork;
        int32_t key = state.best[index];
        int32_t place = fork->place[key_lane(key)];
        int32_t rows = fork->rows[key_lane(key)];
        if (rows == 0) {
            close_children(&state, index, key);
            index = TYPED(enter_fork)(tree, place, query, &state);
            continue;
        }
        TYPED(scan_leaf)(&tree->rows, place, rows, query, wanted, hits);
        scanned += rows;
        if (scanned + BRANCHES * (int64_t)state.count >= tree->budget)
            return;
        if (hits->count == wanted)
            state.reach = (float)sqrt(hits->square[wanted - 1]);
        close_children(&state, index, key);
        index = choose_visit(&state);
    }
}
