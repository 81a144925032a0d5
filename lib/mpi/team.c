#include "mpi/team.h"

#include "core/random.h"

const char *spectral_mpi_version(void)
{
    return SPECTRAL_VERSION;
}

spectral_status team_check(team *all, int code)
{
    if (code == MPI_SUCCESS)
        return SPECTRAL_OK;
    char cause[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, cause, &length);
    write_message(all->message, "MPI failed: %s", cause);
    return all->failure = SPECTRAL_ERR_IO;
}

static uint64_t hash_text(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = mix_bits(hash + (unsigned char)*text);
    return hash;
}

spectral_status team_agree(team *all, spectral_status status, int64_t step)
{
    if (all->failure)
        return all->failure;
    spectral_context *ctx = all->ctx;
    status = status ? status : checkpoint(ctx);
    int64_t mark = status ? (int64_t)(hash_text(ctx->error) >> 1) : step;
    int64_t least[] = {status ? all->rank : all->size, mark, -mark};
    if (team_check(all, MPI_Allreduce(MPI_IN_PLACE, least, 3, MPI_INT64_T, MPI_MIN, all->comm)))
        return all->failure;
    int failed_rank = (int)least[0];
    bool alike = least[1] == -least[2];
    if (failed_rank == all->size && alike)
        return SPECTRAL_OK;
    if (failed_rank == all->size) {
        write_message(all->message, "the ranks did not make the same call");
        return all->failure = SPECTRAL_ERR_ARGUMENT;
    }
    if (alike)
        write_message(all->message, "%s", ctx->error);
    else
        write_message(all->message, "rank %d: %s", failed_rank, ctx->error);
    if (!team_check(all, MPI_Bcast(&status, 1, MPI_INT32_T, failed_rank, all->comm)) &&
        !team_check(all, MPI_Bcast(all->message, MESSAGE_SIZE, MPI_CHAR, failed_rank, all->comm)))
        all->failure = status;
    return all->failure;
}

/* This library reads the private fields of contexts and handles, whose layout may change in any
 * release. So it checks the version: spectral_version() resolves to the libspectral that made
 * them. */
static bool can_read(const spectral_context *ctx)
{
    return ctx && !strcmp(spectral_version(), SPECTRAL_VERSION);
}

static const char *unusable(MPI_Comm comm)
{
    int started = 0;
    int ended = 0;
    int joins_two_groups = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended)
        return "MPI is not running: call MPI_Init() first";
    if (comm == MPI_COMM_NULL || MPI_Comm_test_inter(comm, &joins_two_groups) || joins_two_groups)
        return "the communicator is null, or is an inter-communicator";
    return NULL;
}

static spectral_status run_work(team *all, team_work *work, void *job)
{
    SCOPED pool scratch = scratch_open(all->ctx);
    MPI_Comm_rank(all->comm, &all->rank);
    MPI_Comm_size(all->comm, &all->size);
    note_number(all->ctx, "ranks", all->size);
    spectral_status status = team_agree(all, work(all, job), STEP_END);
    return status ? fail(all->ctx, status, "%s", all->message) : SPECTRAL_OK;
}

spectral_status team_run(spectral_context *ctx, MPI_Comm comm, team_work *work, void *job)
{
    const char *fault = unusable(comm);
    if (fault)
        return can_read(ctx) ? fail(ctx, SPECTRAL_ERR_ARGUMENT, "%s", fault)
                             : SPECTRAL_ERR_ARGUMENT;
    team all = {.ctx = ctx};
    int ready = can_read(ctx);
    if (MPI_Comm_dup(comm, &all.comm))
        return ready ? fail(ctx, SPECTRAL_ERR_IO, "MPI cannot duplicate the communicator")
                     : SPECTRAL_ERR_ARGUMENT;
    spectral_status status = SPECTRAL_ERR_ARGUMENT;
    if (!MPI_Allreduce(MPI_IN_PLACE, &ready, 1, MPI_INT, MPI_MIN, all.comm) && ready)
        status = run_work(&all, work, job);
    else if (can_read(ctx))
        set_error(ctx, "a rank has no context, or another libspectral than " SPECTRAL_VERSION);
    MPI_Comm_free(&all.comm);
    return status;
}

spectral_status team_allreduce(team *all, MPI_Op operation, double *values, int64_t count)
{
    spectral_status status = team_agree(all, SPECTRAL_OK, step_of(STEP_REDUCE, count));
    for (int64_t done = 0; !status && done < count; done += INT32_MAX)
        status = team_check(all, MPI_Allreduce(MPI_IN_PLACE, values + done,
                                               (int)MIN(count - done, INT32_MAX), MPI_DOUBLE,
                                               operation, all->comm));
    all->bytes += all->size > 1 ? 8 * (double)count : 0;
    return status;
}

/* Where each rank's items start, and then their total. NULL is SPECTRAL_ERR_MEMORY. */
static int64_t *gather_starts(pool *owner, team *all, int64_t count)
{
    int64_t *starts = pool_array(owner, all->size + 1, sizeof *starts);
    if (!starts || team_agree(all, SPECTRAL_OK, STEP_COUNT) ||
        team_check(all, MPI_Allgather(&count, 1, MPI_INT64_T, starts, 1, MPI_INT64_T, all->comm)))
        return NULL;
    counts_to_starts(starts, all->size);
    return starts;
}

spectral_status team_offset(team *all, int64_t count, int64_t *first, int64_t *total)
{
    SCOPED pool scratch = scratch_open(all->ctx);
    const int64_t *starts = gather_starts(&scratch, all, count);
    if (!starts)
        return SPECTRAL_ERR_MEMORY;
    *first = starts[all->rank];
    *total = starts[all->size];
    return SPECTRAL_OK;
}

void *team_allgather(pool *owner, team *all, const void *items, int64_t *count, int64_t size)
{
    SCOPED pool scratch = scratch_open(all->ctx);
    const int64_t *starts = gather_starts(&scratch, all, *count);
    if (!starts)
        return NULL;
    if (starts[all->size] > INT32_MAX || size > INT32_MAX) {
        team_agree(all, fail(all->ctx, SPECTRAL_ERR_LIMIT, "a message is past MPI's 32-bit counts"),
                   STEP_END);
        return NULL;
    }
    int *counts = pool_array(&scratch, all->size, sizeof *counts);
    int *places = pool_array(&scratch, all->size, sizeof *places);
    void *joined = pool_array(owner, starts[all->size], size);
    if (!counts || !places || !joined ||
        team_agree(all, SPECTRAL_OK, step_of(STEP_ALLGATHER, size)))
        return NULL;
    for (int rank = 0; rank < all->size; rank++) {
        counts[rank] = (int)(starts[rank + 1] - starts[rank]);
        places[rank] = (int)starts[rank];
    }
    MPI_Datatype item = MPI_DATATYPE_NULL;
    MPI_Type_contiguous((int)size, MPI_BYTE, &item);
    MPI_Type_commit(&item);
    int code = MPI_Allgatherv(items, (int)*count, item, joined, counts, places, item, all->comm);
    MPI_Type_free(&item);
    all->bytes += (double)*count * (double)size * (all->size - 1);
    *count = starts[all->size];
    return team_check(all, code) ? NULL : joined;
}

spectral_status team_broadcast(team *all, void *values, int64_t bytes)
{
    spectral_status status = team_agree(all, SPECTRAL_OK, step_of(STEP_BROADCAST, bytes));
    for (int64_t done = 0; !status && done < bytes; done += INT32_MAX)
        status = team_check(all, MPI_Bcast((char *)values + done, (int)MIN(bytes - done, INT32_MAX),
                                           MPI_BYTE, 0, all->comm));
    all->bytes += all->rank > 0 ? (double)bytes : 0;
    return status;
}

spectral_status team_match(team *all, double *value, const char *what)
{
    double most[] = {isnan(*value) ? -INFINITY : *value, isnan(*value) ? -INFINITY : -*value};
    spectral_status status = team_allreduce(all, MPI_MAX, most, 2);
    if (!status && most[0] > -most[1])
        return fail(all->ctx, SPECTRAL_ERR_ARGUMENT, "the ranks differ in %s", what);
    *value = isfinite(most[0]) ? most[0] : NAN;
    return status;
}

spectral_status team_match_options(team *all, const spectral_options *options)
{
    double most[MOST_OPTIONS][2] = {{0}};
    for (int i = 0; i < option_count; i++) {
        bool set = option_is_set(options, option_rows[i].key);
        most[i][0] = !set ? -DBL_MAX : options->value[i].object ? 1 : options->value[i].number;
        most[i][1] = -most[i][0];
    }
    spectral_status status = team_allreduce(all, MPI_MAX, &most[0][0], 2 * (int64_t)option_count);
    for (int i = 0; !status && i < option_count; i++)
        if (most[i][0] > -most[i][1])
            return fail(all->ctx, SPECTRAL_ERR_ARGUMENT, "the ranks differ in the option \"%s\"",
                        option_rows[i].name);
    return status;
}

spectral_status team_finish(team *all, const spectral_options *options, unsigned topics)
{
    spectral_context *ctx = all->ctx;
    double sums[2 + MOST_OPTIONS] = {all->bytes, all->solver_bytes};
    for (int i = 0; i < option_count; i++)
        sums[2 + i] = ctx->option_read[i];
    spectral_status status = team_allreduce(all, MPI_SUM, sums, 2 + option_count);
    if (status)
        return status;
    for (int i = 0; i < option_count; i++)
        ctx->option_read[i] = sums[2 + i] > 0;
    note_number(ctx, "bytes_exchanged", sums[0] + sums[1]);
    if (sums[1] > 0)
        note_number(ctx, "solver_bytes", sums[1]);
    /* options_warn_unused() warns only in a call's outermost scope. */
    int depth = ctx->depth;
    ctx->depth = 1;
    options_warn_unused(ctx, options, topics);
    ctx->depth = depth;
    return SPECTRAL_OK;
}
