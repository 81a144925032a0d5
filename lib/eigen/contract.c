#include "eigen/aggregate.h"

typedef struct contraction {
    const eigenproblem *fine;
    const grouping *groups;
    spectral_type type;
    int64_t *start;
    int32_t *column;
    void *values;
    double *mass, *ground, *degree;
    int32_t *component;
    int32_t *place;  /* for each worker and group: its place in the row being built */
    double *weights; /* for each worker and place */
    int64_t places;
} contraction;

/* place[g] holds a row's own mark while it is counted, so it needs no clearing between rows. */
static void count_neighbors(void *job, int64_t begin, int64_t end, int worker)
{
    const contraction *work = job;
    const sparse_rows edges = work->fine->edges;
    const sparse_rows members = work->groups->members;
    const int32_t *group = work->groups->group;
    int32_t *mark = work->place + worker * members.rows;
    for (int64_t g = begin; g < end; g++) {
        int32_t own = (int32_t)(-1 - g);
        int64_t count = 0;
        mark[g] = own;
        for (int64_t m = members.start[g]; m < members.start[g + 1]; m++)
            for (int64_t e = edges.start[members.column[m]]; e < edges.start[members.column[m] + 1];
                 e++) {
                count += mark[group[edges.column[e]]] != own;
                mark[group[edges.column[e]]] = own;
            }
        work->start[g] = count;
    }
}

static void sum_vertices(const contraction *work, int64_t g)
{
    const sparse_rows *members = &work->groups->members;
    double mass = 0;
    double ground = 0;
    for (int64_t m = members->start[g]; m < members->start[g + 1]; m++) {
        mass += work->fine->mass[members->column[m]];
        ground += work->ground ? work->fine->ground[members->column[m]] : 0;
    }
    work->mass[g] = mass;
    if (work->ground)
        work->ground[g] = ground;
    else
        work->component[g] = work->fine->component[members->column[members->start[g]]];
}

/* Slot 0 of a row's weights gathers the edges inside the group, which vanish. */
static void sum_neighbors(void *job, int64_t begin, int64_t end, int worker)
{
    const contraction *work = job;
    const sparse_rows edges = work->fine->edges;
    const sparse_rows members = work->groups->members;
    int32_t *place = work->place + worker * members.rows;
    double *weights = work->weights + worker * work->places;
    for (int64_t g = begin; g < end; g++) {
        int32_t *column = work->column + work->start[g];
        int32_t count = 0;
        place[g] = 1;
        weights[0] = 0;
        for (int64_t m = members.start[g]; m < members.start[g + 1]; m++)
            for (int64_t e = edges.start[members.column[m]]; e < edges.start[members.column[m] + 1];
                 e++) {
                int32_t other = work->groups->group[edges.column[e]];
                if (place[other] <= 0) {
                    column[count++] = other;
                    place[other] = count + 1;
                    weights[count] = 0;
                }
                weights[place[other] - 1] += sparse_value(&edges, e);
            }
        place[g] = 0;
        work->degree[g] = 0;
        for (int32_t c = 0; c < count; c++) {
            place[column[c]] = 0;
            work->degree[g] += weights[c + 1];
            real_put(work->values, work->type, work->start[g] + c, weights[c + 1]);
        }
        sum_vertices(work, g);
    }
}

spectral_status contract(pool *owner, const eigenproblem *fine, const grouping *groups,
                         spectral_type type, eigenproblem *coarse)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t n = groups->members.rows;
    contraction work = {fine,
                        groups,
                        type,
                        .start = pool_array(owner, n + 1, sizeof(int64_t)),
                        .mass = pool_array(owner, n, sizeof(double)),
                        .degree = pool_array(owner, n, sizeof(double)),
                        .ground = fine->ground ? pool_array(owner, n, sizeof(double)) : NULL,
                        .component = fine->ground ? NULL : pool_array(owner, n, sizeof(int32_t)),
                        .place = pool_zeros(&scratch, n * parallel_workers(ctx), sizeof(int32_t))};
    if (!work.start || !work.mass || !work.degree || !(work.ground || work.component) ||
        !work.place)
        return SPECTRAL_ERR_MEMORY;
    double group_nanos = 5 + 2 * (double)fine->edges.start[fine->n] / (double)n;
    spectral_status status = parallel_for(ctx, n, group_nanos, count_neighbors, &work);
    if (status)
        return status;

    for (int64_t g = 0; g < n; g++)
        work.places = MAX(work.places, work.start[g]);
    work.places = round_up(work.places + 1, 16);
    work.weights = pool_array(&scratch, work.places * parallel_workers(ctx), sizeof(double));
    int64_t entries = counts_to_starts(work.start, n);
    work.column = pool_array(owner, entries, sizeof *work.column);
    work.values = pool_array(owner, entries, type_size(type));
    if (!work.weights || !work.column || !work.values)
        return SPECTRAL_ERR_MEMORY;
    *coarse = *fine;
    coarse->n = n;
    coarse->edges = (sparse_rows){n, work.start, work.column, work.values, type};
    coarse->mass = work.mass;
    coarse->ground = work.ground;
    coarse->degree = work.degree;
    coarse->component = work.component;
    return parallel_for(ctx, n, 2 * group_nanos, sum_neighbors, &work);
}
