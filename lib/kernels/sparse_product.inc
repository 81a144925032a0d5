/* The result is of_product K x + of_x x + of_y y, with K x = Σ w (centre - xj) + own x. */
typedef struct TYPED(row_plan) {
    int64_t row;
    int64_t ahead;
    real centred, own, of_product, of_x, of_y;
    real *out;
} TYPED(row_plan);

INLINE TYPED(row_plan) TYPED(plan_row)(const sparse_step *step, int64_t row)
{
    TYPED(row_plan)
    plan = {.row = row, .of_product = -1, .out = (real *)step->y + row * step->width};
    if (step->kind == SPARSE_MULTIPLY)
        return plan;
    double own = (step->ground ? step->ground[row] : 0) + step->sigma * step->mass[row];
    plan.centred = 1;
    plan.own = (real)own;
    if (step->kind == SPARSE_RECURRENCE) {
        plan.of_product = (real)(step->alpha / step->mass[row]);
        plan.of_x = (real)step->beta;
        plan.of_y = (real)step->gamma;
    } else if (step->kind == SPARSE_RESTRICT) {
        plan.of_y = 1;
        plan.out = (real *)step->coarse + step->group[row] * step->width;
    } else {
        double diagonal = step->degree[row] + own;
        plan.of_product = diagonal > 0 ? (real)(-step->alpha / diagonal) : 0;
        plan.of_x = 1;
        plan.of_y = step->kind == SPARSE_RELAX ? -plan.of_product : 0;
    }
    return plan;
}

INLINE void TYPED(run_lines)(const sparse_step *step, const TYPED(row_plan) * plan, int64_t offset,
                             int lines, int value_bytes)
{
    const int vectors = lines * LINE_VECTORS;
    const int64_t width = step->width;
    const real *x = (const real *)step->x + offset;
    const real *y = (const real *)step->y + plan->row * width + offset;
    reals centre[MOST_LINES * LINE_VECTORS];
    reals sum[MOST_LINES * LINE_VECTORS];
    UNROLL
    for (int v = 0; v < vectors; v++) {
        centre[v] =
            plan->centred != 0 ? VECTOR(load)(x + plan->row * width + v * LANES) : (reals){0};
        sum[v] = plan->own * centre[v];
    }

    for (int64_t e = step->start[plan->row], end = step->start[plan->row + 1]; e < end; e++) {
        if (plan->ahead) {
            UNROLL
            for (int line = 0; line < lines; line++)
                __builtin_prefetch(
                    (const char *)(x + step->column[e + plan->ahead] * width) + 64 * line, 0, 2);
        }
        const real *other = x + step->column[e] * width;
        real weight = value_bytes == 0   ? 1
                      : value_bytes == 4 ? (real)((const float *)step->values)[e]
                                         : (real)((const double *)step->values)[e];
        UNROLL
        for (int v = 0; v < vectors; v++)
            sum[v] += weight * (centre[v] - VECTOR(load)(other + v * LANES));
    }

    UNROLL
    for (int v = 0; v < vectors; v++) {
        reals result = plan->of_product * sum[v] + plan->of_x * centre[v];
        if (plan->of_y != 0)
            result += plan->of_y * VECTOR(load)(y + v * LANES);
        if (step->source)
            result +=
                VECTOR(load)((const real *)step->source_factors + offset + v * LANES) *
                VECTOR(load)((const real *)step->source + plan->row * width + offset + v * LANES);
        if (step->kind == SPARSE_RESTRICT)
            result += VECTOR(load)(plan->out + offset + v * LANES);
        VECTOR(store)(plan->out + offset + v * LANES, result);
    }
}

INLINE void TYPED(run_rows)(const sparse_step *shared, int64_t begin, int64_t end, int value_bytes)
{
    const sparse_step step = *shared; /* a copy, which no store can alias */
    const int64_t line = LINE_VECTORS * LANES;
    const int64_t ahead = step.prefetch && !step.members ? 1 + LINES_AHEAD * line / step.width : 0;
    const int64_t last_prefetch = step.start[step.rows] - ahead;
    for (int64_t i = begin; i < end; i++) {
        TYPED(row_plan) plan = TYPED(plan_row)(&step, step.members ? step.members[i] : i);
        plan.ahead = step.start[plan.row + 1] <= last_prefetch ? ahead : 0;
        if (step.width == line) {
            TYPED(run_lines)(&step, &plan, 0, 1, value_bytes);
            continue;
        }
        int64_t offset = 0;
        for (; offset + MOST_LINES * line <= step.width; offset += MOST_LINES * line)
            TYPED(run_lines)(&step, &plan, offset, MOST_LINES, value_bytes);
        int64_t left = (step.width - offset) / line;
        if (MOST_LINES > 3 && left == 3)
            TYPED(run_lines)(&step, &plan, offset, 3, value_bytes);
        else if (MOST_LINES > 2 && left == 2)
            TYPED(run_lines)(&step, &plan, offset, 2, value_bytes);
        else if (MOST_LINES > 1 && left == 1)
            TYPED(run_lines)(&step, &plan, offset, 1, value_bytes);
    }
}

static void TYPED(step)(const sparse_step *step, int64_t begin, int64_t end)
{
    if (!step->values)
        TYPED(run_rows)(step, begin, end, 0);
    else if (step->value_type == SPECTRAL_FLOAT32)
        TYPED(run_rows)(step, begin, end, 4);
    else
        TYPED(run_rows)(step, begin, end, 8);
}
