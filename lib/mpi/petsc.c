#include "mpi/petsc.h"

#include "core/platform.h"
#include "graph/rows.h"

/* If all ranks meet the same error, they leave PETSc well within this time. */
static const double TIMEOUT_SECONDS = 10;

static PetscErrorCode keep_error(MPI_Comm comm, int line, const char *function, const char *file,
                                 PetscErrorCode code, PetscErrorType type, const char *message,
                                 void *user)
{
    petsc_session *session = user;
    (void)comm, (void)line, (void)file;
    if (type == PETSC_ERROR_INITIAL)
        write_message(session->message, "%s(): %s", function, message ? message : "");
    return code;
}

static double bytes_sent(void)
{
#ifdef PETSC_USE_LOG
    return petsc_send_len + petsc_isend_len;
#else
    return 0;
#endif
}

/* PETSC_COMM_WORLD is set to this process alone. Starting PETSc is then not collective, and the
 * error handler that it installs touches none of the host's communicators. */
static PetscErrorCode start_petsc(petsc_session *session)
{
    if (MPI_Comm_dup(MPI_COMM_SELF, &session->world))
        return PETSC_ERR_MPI;
    session->earlier_world = PETSC_COMM_WORLD;
    session->was_finalized = PetscFinalizeCalled;
    PETSC_COMM_WORLD = session->world;
    char name[] = "libspectral-mpi";
    char no_signals[] = "-no_signal_handler";
    char no_files[] = "-skip_petscrc";
    return PetscInitializeNoPointers(3, (char *[]){name, no_signals, no_files, NULL}, NULL, NULL);
}

void petsc_open(team *all, petsc_session *session)
{
    *session = (petsc_session){.all = all, .world = MPI_COMM_NULL};
    if (!PetscInitializeCalled)
        TRY(session, start_petsc(session));
    session->catches_errors = !TRY(session, PetscPushErrorHandler(keep_error, session));
    if (!SlepcInitializeCalled)
        session->started_slepc = !TRY(session, SlepcInitializeNoArguments());
    PetscOptions options = NULL;
    TRY(session, PetscOptionsCreate(&options));
    if (!TRY(session, PetscOptionsPush(options)))
        session->options = options;
    session->bytes_before = bytes_sent();
}

void petsc_close(petsc_session *session)
{
    session->all->solver_bytes += bytes_sent() - session->bytes_before;
    if (session->options) {
        PetscOptionsPop();
        PetscOptionsDestroy(&session->options);
    }
    if (session->started_slepc)
        SlepcFinalize();
    if (session->catches_errors)
        PetscPopErrorHandler();
    if (session->world == MPI_COMM_NULL)
        return;
    if (PetscInitializeCalled)
        PetscFinalize();
    /* The host may yet start PETSc, and must find it as it was. */
    PETSC_COMM_WORLD = session->earlier_world;
    PetscFinalizeCalled = session->was_finalized;
    MPI_Comm_free(&session->world);
}

spectral_status petsc_require(spectral_context *ctx, double bytes, int64_t vectors)
{
    spectral_status status =
        memory_require(ctx, bytes, "SLEPc's solve for %" PRId64 " vectors", vectors);
    if (status || bytes < 1)
        return status;
    void *trial = platform_map((int64_t)bytes);
    if (!trial)
        return fail(ctx, SPECTRAL_ERR_MEMORY,
                    "SLEPc's solve for %" PRId64
                    " vectors needs %.0f bytes, which the system refuses",
                    vectors, bytes);
    platform_unmap(trial, (int64_t)bytes);
    return SPECTRAL_OK;
}

void petsc_rejoin(const petsc_session *session, MPI_Comm meeting)
{
    MPI_Request all_here = MPI_REQUEST_NULL;
    int met = !session->code;
    MPI_Ibarrier(meeting, &all_here);
    for (double start = MPI_Wtime(); !met && MPI_Wtime() < start + TIMEOUT_SECONDS;)
        MPI_Test(&all_here, &met, MPI_STATUS_IGNORE);
    if (!met)
        MPI_Comm_call_errhandler(meeting,
                                 session->code == PETSC_ERR_MEM ? MPI_ERR_NO_MEM : MPI_ERR_OTHER);
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Ibarrier */
    MPI_Wait(&all_here, MPI_STATUS_IGNORE);
}

spectral_status petsc_status(const petsc_session *session)
{
    if (!session->code)
        return SPECTRAL_OK;
    return fail(session->all->ctx,
                session->code == PETSC_ERR_MEM ? SPECTRAL_ERR_MEMORY : SPECTRAL_ERR_CONVERGENCE,
                "PETSc failed with the code %d: %s", (int)session->code, session->message);
}

enum { OWN, OTHERS };

typedef struct splitting {
    const halo *map;
    const spectral_laplacian *laplacian;
    const double *scale; /* with the ghosts' */
    double shift;
    split_rows rows;
} splitting;

static void split_range(void *job, int64_t begin, int64_t end, int worker)
{
    const splitting *work = job;
    const spectral_graph *graph = work->laplacian->graph;
    const split_rows *to = &work->rows;
    (void)worker;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        graph_row row = sparse_row(&graph->edges, vertex);
        int64_t next[] = {to->start[OWN][vertex], to->start[OTHERS][vertex]};
        int64_t diagonal = next[OWN];
        for (int64_t e = 0; e < row.count; e++) {
            int32_t other = row.column[e];
            int side = other < graph->n ? OWN : OTHERS;
            bool after_diagonal = side == OWN && other > vertex;
            int64_t at = next[side] + after_diagonal;
            next[side]++;
            diagonal += other < vertex;
            to->column[side][at] = side == OWN ? other : halo_global_index(work->map, other);
            to->values[side][at] =
                -edge_weight(&row, e) * (work->scale[vertex] * work->scale[other]);
        }
        to->column[OWN][diagonal] = (PetscInt)vertex;
        to->values[OWN][diagonal] = work->laplacian->diagonal[vertex] + work->shift;
    }
}

spectral_status split_laplacian(pool *owner, const halo *map, const spectral_laplacian *laplacian,
                                double shift, split_rows *out)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_graph *graph = laplacian->graph;
    int64_t entries = graph->edges.start[graph->n] + graph->n;
    if (entries > PETSC_MAX_INT)
        return fail(ctx, SPECTRAL_ERR_LIMIT,
                    "%" PRId64 " entries on one rank are past the limit of a 32-bit PetscInt: use "
                    "more ranks",
                    entries);
    for (int side = OWN; side <= OTHERS; side++) {
        out->start[side] = pool_zeros(owner, graph->n + 1, sizeof(PetscInt));
        if (!out->start[side])
            return SPECTRAL_ERR_MEMORY;
    }
    for (int64_t vertex = 0; vertex < graph->n; vertex++) {
        graph_row row = sparse_row(&graph->edges, vertex);
        int64_t own = row.count;
        while (own > 0 && row.column[own - 1] >= graph->n)
            own--;
        out->start[OWN][vertex + 1] = out->start[OWN][vertex] + (PetscInt)own + 1;
        out->start[OTHERS][vertex + 1] = out->start[OTHERS][vertex] + (PetscInt)(row.count - own);
    }
    for (int side = OWN; side <= OTHERS; side++) {
        out->column[side] = pool_array(owner, out->start[side][graph->n], sizeof(PetscInt));
        out->values[side] = pool_array(owner, out->start[side][graph->n], sizeof(PetscScalar));
        if (!out->column[side] || !out->values[side])
            return SPECTRAL_ERR_MEMORY;
    }
    splitting work = {map, laplacian, halo_extend(&scratch, map, laplacian->scale, sizeof(double)),
                      shift, *out};
    return work.scale ? parallel_for(ctx, graph->n, 2 * graph->row_nanos, split_range, &work)
                      : SPECTRAL_ERR_MEMORY;
}
