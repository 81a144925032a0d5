#include "eigen/dense.h"
#include "eigen/multigrid.h"

enum { DIRECT_UP_TO = 48 };
/* A loner is tied with less than this share of its level's stiffness. */
static const double LONER_SHARE = 0.2;

static int64_t level_work(const level *grid)
{
    return grid->problem.edges.start[grid->problem.n] + 4 * grid->problem.n;
}

static void sum_linked(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const eigenproblem *problem = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        sums[0] += problem->degree[i] > 0;
        sums[1] += problem->degree[i];
        sums[2] += problem->degree[i] > 0 ? problem->mass[i] : 0;
    }
}

static spectral_status prepare_direct_solve(pool *owner, level *grid, int64_t width)
{
    const eigenproblem *problem = &grid->problem;
    int64_t n = problem->n;
    grid->values = pool_array(owner, n, sizeof *grid->values);
    grid->vectors = small_allocate(owner, n, n);
    grid->room = small_allocate(owner, 2 * n, block_width(width, SPECTRAL_FLOAT32));
    if (!grid->values || !grid->vectors.at || !grid->room.at)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < n; i++) {
        double ground = problem->ground ? problem->ground[i] : 0;
        *small_entry(grid->vectors, i, i) = (problem->degree[i] + ground) / problem->mass[i];
        for (int64_t e = problem->edges.start[i]; e < problem->edges.start[i + 1]; e++) {
            int32_t j = problem->edges.column[e];
            *small_entry(grid->vectors, i, j) =
                -sparse_value(&problem->edges, e) / sqrt(problem->mass[i]) / sqrt(problem->mass[j]);
        }
    }
    spectral_status status =
        dense_eigenpairs(owner->ctx, grid->vectors.at, n, n, n, grid->values, grid->vectors.at, n);
    for (int64_t e = 0; e < n * n; e++)
        grid->vectors.at[e] /= sqrt(problem->mass[e / n]);
    return status;
}

static spectral_status allocate_workspace(pool *owner, level *grid, const block *shape)
{
    block *blocks[] = {&grid->right_side, &grid->first, &grid->spare, &grid->second};
    for (int i = 0; i < (grid->accelerated ? 4 : 3); i++) {
        *blocks[i] = block_allocate(owner, grid->problem.n, shape->width, shape->type);
        if (!blocks[i]->values)
            return SPECTRAL_ERR_MEMORY;
    }
    grid->dots = pool_array(owner, DOT_ROWS * block_width(shape->width, SPECTRAL_FLOAT32),
                            sizeof *grid->dots);
    return grid->dots ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

/* Sets grid->groups, or marks the level as the last. */
static spectral_status choose_groups(pool *owner, hierarchy *levels, level *grid)
{
    const eigenproblem *problem = &grid->problem;
    double sums[3];
    spectral_status status =
        parallel_sum(owner->ctx, problem->n, 2, sum_linked, &grid->problem, 3, sums);
    if (status)
        return status;
    grid->linked = (int64_t)sums[0];
    grid->stiffness = grid->linked ? sums[1] / sums[2] : 0;
    grid->is_last = problem->n <= DIRECT_UP_TO || grid->linked == 0 || levels->count == MOST_LEVELS;
    if (grid->is_last)
        return SPECTRAL_OK;
    if (levels->faithful == levels->count) {
        status = aggregate(owner, problem, LONER_SHARE * grid->stiffness, &grid->groups);
        if (status || problem->n - grid->groups.members.rows >= grid->linked / 4 + 1) {
            levels->faithful++;
            return status;
        }
    }
    return aggregate(owner, problem, 0, &grid->groups);
}

spectral_status hierarchy_build(pool *owner, const eigenproblem *problem, const block *shape,
                                hierarchy *levels)
{
    *levels = (hierarchy){.count = 1, .faithful = 1, .level[0].problem = *problem};
    int64_t last_visited_twice = level_work(levels->level);
    for (level *grid = levels->level;; grid++, levels->count++) {
        grid->relaxation = pool_array(owner, grid->problem.n, sizeof *grid->relaxation);
        if (!grid->relaxation)
            return SPECTRAL_ERR_MEMORY;
        spectral_status status = choose_groups(owner, levels, grid);
        /* Two visits to a quarter of the work keep the whole cycle linear in the graph's size. */
        grid->accelerated = !grid->is_last && 4 * level_work(grid) <= last_visited_twice;
        if (grid->accelerated)
            last_visited_twice = level_work(grid);
        if (!status && grid > levels->level)
            status = allocate_workspace(owner, grid, shape);
        if (status)
            return status;
        if (grid->is_last)
            return grid->problem.n <= DIRECT_UP_TO ? prepare_direct_solve(owner, grid, shape->width)
                                                   : SPECTRAL_OK;
        if ((status =
                 contract(owner, &grid->problem, &grid->groups, shape->type, &grid[1].problem)))
            return status;
    }
}
