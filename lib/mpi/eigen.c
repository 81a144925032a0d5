/* A distributed graph's eigenvectors, by Chebyshev filtering (mpi/filter.h) or else by SLEPc's
 * LOBPCG. The stopping rule and the notes are those of lib/eigen. */
#include "mpi/eigen.h"

#include "core/random.h"
#include "eigen/subspace.h"
#include "mpi/filter.h"
#include "mpi/kind.h"
#include "mpi/petsc.h"

enum {
    LEAST_GUARDS = 3,
    /* LOBPCG refuses fewer rows than this for each column, and is fragile not far above. */
    ROWS_A_COLUMN = 20,
    /* What SLEPc 3.18 holds for each column of the block, and GAMG for each entry. */
    VECTORS_A_COLUMN = 13,
    GHOST_VECTORS_A_COLUMN = 5,
    MULTIGRID_BYTES = 60
};
/* Multigrid needs a definite matrix, so SHIFT × norm / n is added to the diagonal. That is below
 * the eigenvalues that matter. */
static const double SHIFT = 1e-3;
/* Weaker links, as between clusters, are kept out of multigrid's aggregates. */
static const double STRONG_LINK = 0.02;

/* If a solve without multigrid takes STALL_ITERATIONS iterations, and all its Ritz values are below
 * SMOOTH_SHARE × norm, it is started again with multigrid. */
enum { STALL_ITERATIONS = 50 };
static const double SMOOTH_SHARE = 0.01;

typedef struct slepc_solve {
    petsc_session petsc;
    const spectral_laplacian *laplacian;
    const shard *part;
    const halo *map;
    int64_t nulls;
    double *null_mass;
    double shift;
    bool mesh_like;
    bool direct;
    bool optional; /* a breakdown is then no failure */
    bool broke_down;
    MPI_Comm comm; /* PETSc's own */
    bool stalled;
    int64_t columns; /* of the block */
    subspace space;  /* its values and residuals, without any vectors */
    int64_t column;  /* that the solver asks about next */
    spectral_status status;
    split_rows rows;
    Mat matrix;
    EPS solver;
} slepc_solve;

static void assess(subspace *space)
{
    space->excess = 0;
    for (int64_t j = 0; j < space->goal.wanted; j++) {
        double target = space->goal.tolerance * subspace_label_gap(space, j);
        space->excess =
            MAX(space->excess, space->residuals[j] / MAX(target, 16 * subspace_floor(space)));
    }
}

/* SLEPc's convergence test. SLEPc calls it for each column in order, stops once all pass, and
 * returns only those that did. Our tolerances depend on the block's largest Ritz value, so the last
 * column answers for the whole block. */
static PetscErrorCode test_convergence(EPS solver, PetscScalar value, PetscScalar imaginary,
                                       PetscReal residual, PetscReal *error, void *user)
{
    slepc_solve *work = user;
    subspace *space = &work->space;
    (void)solver, (void)imaginary;
    space->values[work->column] = value - work->shift;
    space->residuals[work->column] = residual;
    work->column = (work->column + 1) % work->columns;
    *error = 0;
    if (work->column == 0) {
        assess(space);
        bool goes_on = space->excess > 1 && space->iterations < space->goal.most_iterations;
        work->stalled = goes_on && !work->mesh_like && space->iterations >= STALL_ITERATIONS &&
                        subspace_top(space) < SMOOTH_SHARE * space->norm;
        *error = goes_on && !work->stalled;
    }
    return 0;
}

static PetscErrorCode test_stopping(EPS solver, PetscInt iterations, PetscInt most, PetscInt passed,
                                    PetscInt wanted, EPSConvergedReason *reason, void *user)
{
    slepc_solve *work = user;
    team *all = work->map->all;
    (void)solver, (void)iterations, (void)most;
    *reason = passed >= wanted ? EPS_CONVERGED_TOL : EPS_CONVERGED_ITERATING;
    work->space.products += 4;
    spectral_status status = *reason ? SPECTRAL_OK : subspace_advance(all->ctx, &work->space, 1);
    work->status = team_agree(all, status, step_of(STEP_ITERATION, passed));
    if (work->status)
        *reason = EPS_CONVERGED_USER;
    return 0;
}

typedef double entry_source(const slepc_solve *work, int64_t vertex, int64_t column);

static double null_entry(const slepc_solve *work, int64_t vertex, int64_t column)
{
    const spectral_laplacian *laplacian = work->laplacian;
    bool inside = laplacian->graph->component[vertex] == column;
    return inside ? sqrt(laplacian->mass[vertex] / work->null_mass[column]) : 0;
}

/* The near-null vector for multigrid, with length 1. */
static double near_null_entry(const slepc_solve *work, int64_t vertex, int64_t column)
{
    (void)column;
    return sqrt(work->laplacian->mass[vertex] / work->null_mass[work->nulls]);
}

/* The random start does not depend on how the vertices are distributed. */
static double random_entry(const slepc_solve *work, int64_t vertex, int64_t column)
{
    random_stream stream =
        random_open(work->space.goal.seed,
                    (uint64_t)column << 32 | (uint64_t)halo_global_index(work->map, vertex));
    return random_uniform(&stream) - 0.5;
}

static PetscErrorCode make_vectors(const slepc_solve *work, entry_source *source, int64_t count,
                                   Vec **vectors)
{
    Vec model = NULL;
    PetscErrorCode code = MatCreateVecs(work->matrix, &model, NULL);
    code = code ? code : VecDuplicateVecs(model, (PetscInt)count, vectors);
    VecDestroy(&model);
    for (int64_t j = 0; !code && j < count; j++) {
        PetscScalar *entries = NULL;
        code = VecGetArrayWrite((*vectors)[j], &entries);
        if (code)
            break;
        for (int64_t vertex = 0; vertex < work->map->own; vertex++)
            entries[vertex] = source(work, vertex, j);
        code = VecRestoreArrayWrite((*vectors)[j], &entries);
    }
    return code;
}

static void pass_vectors(slepc_solve *work, PetscErrorCode (*take)(EPS, PetscInt, Vec[]),
                         entry_source *source, int64_t count)
{
    Vec *vectors = NULL;
    TRY(&work->petsc, make_vectors(work, source, count, &vectors));
    TRY(&work->petsc, take(work->solver, (PetscInt)count, vectors));
    if (vectors)
        VecDestroyVecs((PetscInt)count, &vectors);
}

static void set_multigrid(slepc_solve *work, PC preconditioner)
{
    petsc_session *petsc = &work->petsc;
    Vec *smooth = NULL;
    MatNullSpace near_null = NULL;
    TRY(petsc, make_vectors(work, near_null_entry, 1, &smooth));
    TRY(petsc, MatNullSpaceCreate(work->comm, PETSC_FALSE, 1, smooth, &near_null));
    TRY(petsc, MatSetNearNullSpace(work->matrix, near_null));
    MatNullSpaceDestroy(&near_null);
    if (smooth)
        VecDestroyVecs(1, &smooth);
    TRY(petsc, PCSetType(preconditioner, PCGAMG));
    TRY(petsc, PCGAMGSetThreshold(preconditioner, &(PetscReal){STRONG_LINK}, 1));
}

static void set_lobpcg(slepc_solve *work)
{
    petsc_session *petsc = &work->petsc;
    EPS solver = work->solver;
    ST transform = NULL;
    KSP linear = NULL;
    PC preconditioner = NULL;
    DS projected = NULL;
    TRY(petsc, EPSSetType(solver, EPSLOBPCG));
    TRY(petsc, EPSSetDimensions(solver, (PetscInt)work->columns, PETSC_DEFAULT, PETSC_DEFAULT));
    TRY(petsc, EPSLOBPCGSetBlockSize(solver, (PetscInt)work->columns));
    /* No locking and no restarts, so that the convergence test sees every column in each
     * iteration. */
    TRY(petsc, EPSLOBPCGSetRestart(solver, 1));
    TRY(petsc, EPSLOBPCGSetLocking(solver, PETSC_FALSE));
    TRY(petsc, EPSSetConvergenceTestFunction(solver, test_convergence, work, NULL));
    TRY(petsc, EPSSetStoppingTestFunction(solver, test_stopping, work, NULL));
    TRY(petsc, EPSGetDS(solver, &projected));
    TRY(petsc, DSSetParallel(projected, DS_PARALLEL_SYNCHRONIZED));
    TRY(petsc, EPSGetST(solver, &transform));
    TRY(petsc, STSetType(transform, STPRECOND));
    TRY(petsc, STGetKSP(transform, &linear));
    TRY(petsc, KSPSetType(linear, KSPPREONLY));
    TRY(petsc, KSPGetPC(linear, &preconditioner));
    if (work->mesh_like)
        set_multigrid(work, preconditioner);
    else
        TRY(petsc, PCSetType(preconditioner, PCJACOBI));
    if (work->nulls > 0)
        pass_vectors(work, EPSSetDeflationSpace, null_entry, work->nulls);
    pass_vectors(work, EPSSetInitialSpace, random_entry, work->columns);
}

static void run_solver(slepc_solve *work)
{
    petsc_session *petsc = &work->petsc;
    const split_rows *rows = &work->rows;
    MPI_Comm comm = work->comm;
    PetscInt own = (PetscInt)work->map->own;
    PetscInt total = (PetscInt)work->map->total;
    TRY(petsc, MatCreateMPIAIJWithSplitArrays(comm, own, own, total, total, rows->start[0],
                                              rows->column[0], rows->values[0], rows->start[1],
                                              rows->column[1], rows->values[1], &work->matrix));
    TRY(petsc, MatSetOption(work->matrix, MAT_SPD, PETSC_TRUE));
    TRY(petsc, EPSCreate(comm, &work->solver));
    TRY(petsc, EPSSetOperators(work->solver, work->matrix, NULL));
    TRY(petsc, EPSSetProblemType(work->solver, EPS_HEP));
    TRY(petsc, EPSSetWhichEigenpairs(work->solver, EPS_SMALLEST_REAL));
    if (work->direct)
        TRY(petsc, EPSSetType(work->solver, EPSLAPACK));
    else
        set_lobpcg(work);
    TRY(petsc, EPSSolve(work->solver));
}

static void write_column(const slepc_solve *work, const spectral_matrix *vectors, int64_t column,
                         const PetscScalar *entries)
{
    const spectral_laplacian *laplacian = work->laplacian;
    for (int64_t vertex = 0; vertex < vectors->rows; vertex++)
        real_put(row_values(vectors, vertex), vectors->type, column,
                 (entries ? entries[vertex] : null_entry(work, vertex, column)) *
                     laplacian->scale[vertex] * laplacian_vector_factor(laplacian, vertex));
}

static void read_pairs(slepc_solve *work, spectral_eigenpairs *pairs)
{
    petsc_session *petsc = &work->petsc;
    Vec vector = NULL;
    TRY(petsc, MatCreateVecs(work->matrix, &vector, NULL));
    for (int64_t j = work->nulls; j < pairs->count; j++) {
        /* The direct solver finds the null vectors too. */
        PetscInt index = (PetscInt)(work->direct ? j : j - work->nulls);
        PetscScalar value = 0;
        const PetscScalar *entries = NULL;
        TRY(petsc, EPSGetEigenpair(work->solver, index, &value, NULL, vector, NULL));
        TRY(petsc, EPSComputeError(work->solver, index, EPS_ERROR_ABSOLUTE, &pairs->residuals[j]));
        if (TRY(petsc, VecGetArrayRead(vector, &entries)))
            break;
        pairs->values[j] = MAX(value - work->shift, 0);
        write_column(work, pairs->vectors, j, entries);
        TRY(petsc, VecRestoreArrayRead(vector, &entries));
    }
    VecDestroy(&vector);
}

/* LOBPCG's basis loses rank if many eigenvalues are nearly zero. An optional solve then gives up
 * without an error. */
static spectral_status detect_breakdown(slepc_solve *work)
{
    double broke_down = work->petsc.code == PETSC_ERR_LIB;
    if (broke_down > 0)
        work->petsc.code = 0;
    spectral_status status = team_allreduce(work->map->all, MPI_MAX, &broke_down, 1);
    work->broke_down = broke_down > 0;
    return status;
}

static spectral_status call_slepc(slepc_solve *work, spectral_eigenpairs *pairs)
{
    team *all = work->map->all;
    petsc_open(all, &work->petsc);
    spectral_status status = team_agree(all, petsc_status(&work->petsc), step_of(STEP_SOLVE, 0));
    MPI_Comm meeting = MPI_COMM_NULL;
    if (!status)
        status = team_check(all, MPI_Comm_dup(all->comm, &meeting));
    work->comm = MPI_COMM_NULL;
    if (!status)
        status = team_check(all, MPI_Comm_dup(all->comm, &work->comm));
    if (!status) {
        run_solver(work);
        status = work->status;
        if (!status)
            read_pairs(work, pairs);
        petsc_rejoin(&work->petsc, meeting);
    }
    if (meeting != MPI_COMM_NULL)
        MPI_Comm_free(&meeting);
    if (!status && work->optional)
        status = detect_breakdown(work);
    status = team_agree(all, status ? status : petsc_status(&work->petsc), step_of(STEP_SOLVE, 1));
    EPSDestroy(&work->solver);
    MatDestroy(&work->matrix);
    /* A solver that failed leaves objects behind, and PETSc then reports an error when the
     * communicator is freed. Ignore that error. */
    if (work->comm != MPI_COMM_NULL) {
        MPI_Comm_set_errhandler(work->comm, MPI_ERRORS_RETURN);
        MPI_Comm_free(&work->comm);
    }
    petsc_close(&work->petsc);
    return status;
}

static spectral_status require_memory(const slepc_solve *work)
{
    const spectral_graph *graph = work->laplacian->graph;
    double total = (double)work->map->total;
    double vectors = VECTORS_A_COLUMN * (double)work->columns + 3 * (double)work->nulls;
    double bytes = work->direct ? 32 * total * total : 8 * vectors * (double)graph->n;
    bytes += 8 * GHOST_VECTORS_A_COLUMN * (double)work->columns * (double)work->map->ghosts;
    if (work->mesh_like)
        bytes += MULTIGRID_BYTES * (double)graph->edges.start[graph->n];
    if (!work->direct && 3 * (double)work->columns * (double)graph->n > PETSC_MAX_INT)
        return fail(work->map->all->ctx, SPECTRAL_ERR_LIMIT,
                    "%" PRId64 " vectors of %" PRId64
                    " rows on one rank are past the limit of a 32-bit PetscInt: use more ranks",
                    3 * work->columns, graph->n);
    return petsc_require(work->map->all->ctx, bytes, work->columns);
}

static spectral_status attempt(slepc_solve *work, spectral_eigenpairs *pairs)
{
    team *all = work->map->all;
    SCOPED pool scratch = scratch_open(all->ctx);
    work->shift = work->mesh_like ? SHIFT * work->space.norm / (double)work->map->total : 0;
    spectral_status status =
        split_laplacian(&scratch, work->map, work->laplacian, work->shift, &work->rows);
    if (!status)
        status = require_memory(work);
    return status ? status : call_slepc(work, pairs);
}

static spectral_status solve(slepc_solve *work, int64_t wanted, int64_t spare,
                             const spectral_options *options, spectral_eigenpairs *pairs)
{
    spectral_context *ctx = work->map->all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t total = work->map->total;
    subspace *space = &work->space;
    work->columns = wanted + MAX(spare, LEAST_GUARDS);
    work->direct = total - work->nulls < ROWS_A_COLUMN * work->columns;
    *space =
        (subspace){.goal = eigen_goal_from(ctx, total, wanted, spare, EIGEN_FOR_LABELS, options),
                   .x = {.width = work->columns + 1, .type = SPECTRAL_FLOAT64},
                   .values = pool_zeros(&scratch, work->columns, sizeof(double)),
                   .residuals = pool_zeros(&scratch, work->columns, sizeof(double)),
                   .norm = work->laplacian->op.upper_bound};
    space->goal.most_iterations = option_int(ctx, options, SPECTRAL_OPT_SOLVER_ITERATIONS);
    if (!space->values || !space->residuals)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = team_allreduce(work->map->all, MPI_MAX, &space->norm, 1);
    if (!status && !work->direct)
        status = shard_is_mesh_like(work->part, &work->mesh_like);
    if (!status)
        status = attempt(work, pairs);
    if (!status && work->stalled && !work->broke_down) {
        work->mesh_like = true;
        status = attempt(work, pairs);
    }
    if (status || work->broke_down)
        return status;
    pairs->converged = space->excess <= 1;
    if (!work->direct)
        note_text(ctx, "preconditioner", work->mesh_like ? "gamg" : "jacobi");
    return eigen_report(ctx, space, work->direct ? SPECTRAL_SOLVER_LAPACK : SPECTRAL_SOLVER_LOBPCG,
                        options);
}

static spectral_status find_pairs(const shard *part, const spectral_laplacian *laplacian,
                                  int64_t count, int64_t spare, bool optional,
                                  const spectral_options *options, spectral_eigenpairs **out)
{
    const spectral_graph *graph = laplacian->graph;
    slepc_solve work = {
        .laplacian = laplacian, .part = part, .map = &part->map, .optional = optional};
    spectral_context *ctx = work.map->all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    stage_begin(ctx, "eigenvectors");
    work.nulls = laplacian->ground ? 0 : MIN(graph->component_count, count);
    spare = work.nulls == count ? 0 : MIN(spare, part->map.total - count);

    OWNED spectral_matrix *vectors = NULL;
    OWNED spectral_eigenpairs *pairs = handle_create(ctx, sizeof *pairs);
    /* Each null vector's mass, and then the whole graph's. */
    work.null_mass = pool_zeros(&scratch, work.nulls + 1, sizeof(double));
    if (!pairs || !work.null_mass)
        return SPECTRAL_ERR_MEMORY;
    pairs->values = pool_zeros(&pairs->handle.pool, count + spare, sizeof(double));
    pairs->residuals = pool_zeros(&pairs->handle.pool, count + spare, sizeof(double));
    if (!pairs->values || !pairs->residuals)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t vertex = 0; vertex < graph->n; vertex++) {
        if (graph->component[vertex] < work.nulls)
            work.null_mass[graph->component[vertex]] += laplacian->mass[vertex];
        work.null_mass[work.nulls] += laplacian->mass[vertex];
    }
    spectral_status status = team_allreduce(work.map->all, MPI_SUM, work.null_mass, work.nulls + 1);
    spectral_type type = laplacian->op.takes_float ? SPECTRAL_FLOAT32 : SPECTRAL_FLOAT64;
    if (!status)
        status = matrix_allocate(ctx, graph->n, count + spare, type, &vectors);
    if (status)
        return status;
    pairs->count = count + spare;
    pairs->converged = true;
    pairs->vectors = handle_hold(&pairs->handle, vectors);
    for (int64_t j = 0; j < work.nulls; j++)
        write_column(&work, vectors, j, NULL);
    if (work.nulls == count)
        note_text(ctx, "solver", "components");
    else
        status = filter_across(part, laplacian, count, options, pairs);
    if (!status && !pairs->converged)
        status = solve(&work, count - work.nulls, spare, options, pairs);
    if (!status && !work.broke_down)
        *out = handle_retain(pairs);
    return status;
}

spectral_status solve_across(const shard *part, const embedding_plan *plan, int64_t k,
                             bool optional, solution **out)
{
    spectral_context *ctx = part->map.all->ctx;
    OWNED spectral_laplacian *laplacian = NULL;
    OWNED spectral_eigenpairs *pairs = NULL;
    OWNED solution *made = handle_create(ctx, sizeof *made);
    if (!made)
        return SPECTRAL_ERR_MEMORY;
    int64_t needed = MIN(needed_vectors(plan, k), part->map.total);
    int64_t spare = MAX(used_vectors(plan, k) - needed, 0);
    spectral_status status = spectral_laplacian_create(ctx, part->own, &plan->options, &laplacian);
    if (!status)
        status = find_pairs(part, laplacian, needed, spare, optional, &plan->options, &pairs);
    if (status || !pairs)
        return status;
    made->laplacian = handle_hold(&made->handle, laplacian);
    made->pairs = handle_hold(&made->handle, pairs);
    *out = handle_retain(made);
    return SPECTRAL_OK;
}
