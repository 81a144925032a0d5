/* A fault on the last rank alone must end the call alike on all. */
#include "shares.h"

#include <petscsys.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

static bool is_last(void)
{
    return rank == ranks - 1;
}

static void assert_same_message(const spectral_context *of)
{
    char first[512] = "";
    (void)snprintf(first, sizeof first, "%s", spectral_context_error(of));
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, comm);
    assert_string_equal(first, spectral_context_error(of));
}

TEST(a_bad_edge_is_everyones_error)
{
    edge_set edges = planted_edges(100, 2, 400, 0.1);
    spectral_clustering *result = NULL;
    edges.ends[399][1] = 100;
    assert_fails(try_edges(&edges, 2, &result), SPECTRAL_ERR_DATA,
                 "to 100, names a vertex outside");
    assert_same_message(ctx);
    assert_true(ranks == 1 || !strncmp(spectral_context_error(ctx), "rank ", 5));
    edges.ends[399][1] = edges.ends[399][0] ^ 1;
    edges.weights = test_array(400, sizeof(double));
    edges.weights[399] = -1;
    assert_fails(try_edges(&edges, 2, &result), SPECTRAL_ERR_DATA, "negative weight");
    set_options("negatives=absolute");
    cluster_edges(&edges, 2);
    edges.weights = is_last() ? edges.weights : NULL;
    if (ranks > 1)
        assert_fails(try_edges(&edges, 2, &result), SPECTRAL_ERR_ARGUMENT, "have weights");
    assert_null(result);
}

TEST(ranks_that_disagree_are_refused)
{
    double *values = make_blobs(30, 3, 1, 0);
    spectral_matrix *points = dense_matrix(30, 2, values);
    spectral_clustering *result = NULL;
    assert_fails(
        spectral_mpi_cluster_points(ctx, comm, points, 2, NULL, is_last() ? NULL : &result),
        SPECTRAL_ERR_ARGUMENT, "\"out\" is NULL");
    assert_int_equal(
        spectral_mpi_cluster_points(is_last() ? NULL : ctx, comm, points, 2, NULL, &result),
        SPECTRAL_ERR_ARGUMENT);
    assert_fails(spectral_mpi_cluster_points(ctx, comm,
                                             is_last() ? sparse_matrix(30, 2, values) : points, 2,
                                             NULL, &result),
                 SPECTRAL_ERR_ARGUMENT, "sparse");
    if (ranks == 1)
        return;
    assert_fails(spectral_mpi_cluster_points(ctx, comm, points, 2 + is_last(), NULL, &result),
                 SPECTRAL_ERR_ARGUMENT, "differ in k");
    assert_fails(spectral_mpi_cluster_points(ctx, comm, dense_matrix(30, 2 + is_last(), values), 2,
                                             NULL, &result),
                 SPECTRAL_ERR_ARGUMENT, "number of columns");
    set_options(is_last() ? "seed=1" : "seed=2");
    assert_fails(spectral_mpi_cluster_points(ctx, comm, points, 2, options, &result),
                 SPECTRAL_ERR_ARGUMENT, "the option \"seed\"");
}

TEST(what_cannot_be_served_is_refused_by_name)
{
    spectral_matrix *points = dense_matrix(30, 2, make_blobs(30, 2, 1, 0));
    spectral_clustering *result = NULL;
    assert_fails(spectral_mpi_cluster_points(ctx, comm, NULL, 2, NULL, &result), SPECTRAL_ERR_DATA,
                 "no rows");
    assert_fails(spectral_mpi_cluster_points(ctx, comm, points, 1000, NULL, &result),
                 SPECTRAL_ERR_ARGUMENT, "k is 1000");
    assert_fails(spectral_mpi_cluster_points(ctx, MPI_COMM_NULL, points, 2, NULL, &result),
                 SPECTRAL_ERR_ARGUMENT, "communicator");
    assert_fails(spectral_mpi_cluster_edges(ctx, comm, INT64_C(1) << (ranks > 1 ? 30 : 31), 0,
                                            SPECTRAL_INT32, NULL, NULL, 1, NULL, 2, NULL, &result),
                 SPECTRAL_ERR_LIMIT, "2147483647");
    set_options("method=ward");
    assert_fails(spectral_mpi_cluster_points(ctx, comm, points, 2, options, &result),
                 SPECTRAL_ERR_ARGUMENT, "the option \"method\"");
}

static int32_t cancel_in_the_solve(void *user)
{
    return *(bool *)user;
}

static void watch_for_the_solve(void *user, const char *stage, double fraction)
{
    *(bool *)user |= is_last() && !strcmp(stage, "eigenvectors") && fraction > 0;
}

TEST(one_rank_can_cancel_the_solve)
{
    edge_set edges = planted_edges(20000, 10, 100000, 0.3);
    spectral_clustering *result = NULL;
    bool solving = false;
    set_options("regularization=0.25");
    spectral_context_set_progress(ctx, watch_for_the_solve, &solving);
    spectral_context_set_cancel(ctx, cancel_in_the_solve, &solving);
    assert_fails(try_edges(&edges, 10, &result), SPECTRAL_ERR_CANCELLED, "eigenvectors");
}

TEST(the_solve_is_refused_before_petsc_allocates)
{
    edge_set edges = planted_edges(20000, 40, 100000, 0.3);
    spectral_clustering *result = NULL;
    set_options("regularization=0.25");
    if (is_last())
        assert_ok(spectral_context_set_memory_limit(ctx, 20 << 20));
    assert_fails(try_edges(&edges, 40, &result), SPECTRAL_ERR_MEMORY, "SLEPc's solve");
}

static rlim_t bytes_mapped(void)
{
    char text[64] = "";
    FILE *sizes = fopen("/proc/self/statm", "r");
    assert_true(sizes && fgets(text, sizeof text, sizes) && !fclose(sizes));
    return strtoul(text, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE);
}

TEST(so_it_is_where_the_system_has_no_room_for_it)
{
    edge_set edges = planted_edges(20000, 400, 100000, 0.3);
    spectral_clustering *result = NULL;
    struct rlimit usual;
    set_options("regularization=0.25");
    assert_false(getrlimit(RLIMIT_AS, &usual));
    if (is_last())
        assert_false(
            setrlimit(RLIMIT_AS, &(struct rlimit){bytes_mapped() + (150 << 20), usual.rlim_max}));
    spectral_status status = try_edges(&edges, 400, &result);
    assert_false(setrlimit(RLIMIT_AS, &usual));
    assert_fails(status, SPECTRAL_ERR_MEMORY, "which the system refuses");
}

static PetscErrorCode allocate_little(size_t bytes, PetscBool clear, int line, const char *function,
                                      const char *file, void **memory)
{
    (void)clear, (void)line, (void)function, (void)file;
    *memory = bytes > 1000000 ? NULL : calloc(1, bytes);
    return *memory || !bytes ? 0 : PETSC_ERR_MEM;
}

static PetscErrorCode free_little(void *memory, int line, const char *function, const char *file)
{
    (void)line, (void)function, (void)file;
    free(memory);
    return 0;
}

static PetscErrorCode resize_little(size_t bytes, int line, const char *function, const char *file,
                                    void **memory)
{
    (void)line, (void)function, (void)file;
    *memory = realloc(*memory, bytes + 1);
    return 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature */
static void end_the_job(MPI_Comm *where, int *code, ...)
{
    (void)fprintf(stderr, "the handler was told of %s\n",
                  *code == MPI_ERR_NO_MEM ? "memory" : "another fault");
    MPI_Abort(*where, 1);
}

/* It ends the job, so it runs only when it is asked for by name. */
TEST(stranded)
{
    edge_set edges = planted_edges(20000, 10, 100000, 0.3);
    spectral_clustering *result = NULL;
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    set_options("regularization=0.25");
    MPI_Comm_create_errhandler(end_the_job, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    if (is_last())
        assert_false(PetscMallocSet(allocate_little, free_little, resize_little));
    (void)try_edges(&edges, 10, &result);
    fail_msg("the call returned: %s", spectral_context_error(ctx));
}

void check_a_stranded_rank(void)
{
    RUN_CASES(CASE(stranded));
}

typedef struct budget {
    int64_t left, living;
} budget;

static void *allocate(void *user, int64_t bytes)
{
    budget *account = user;
    if (account->left-- == 0)
        return NULL;
    account->living++;
    return malloc((size_t)bytes);
}

static void deallocate(void *user, void *memory, int64_t bytes)
{
    (void)bytes;
    ((budget *)user)->living--;
    free(memory);
}

typedef spectral_status failing_job(spectral_context *own, const void *input);

static void fail_allocations(failing_job *job, const void *input)
{
    spectral_status status = SPECTRAL_ERR_MEMORY;
    for (int64_t allowed = 0; status; allowed++) {
        budget account = {-1, 0};
        spectral_context *own = NULL;
        assert_ok(spectral_context_create_with_allocator(allocate, deallocate, &account, &own));
        account.left = is_last() ? allowed : -1;
        status = job(own, input);
        if (status && (status != SPECTRAL_ERR_MEMORY ||
                       !strstr(spectral_context_error(own), "the allocator refused")))
            fail_msg("allocation %ld: %s", (long)allowed, spectral_context_error(own));
        spectral_context_free(own);
        assert_int_equal(account.living, 0);
    }
}

static spectral_status points_job(spectral_context *own, const void *input)
{
    spectral_clustering *result = NULL;
    spectral_status status = spectral_mpi_cluster_points(own, comm, input, 2, NULL, &result);
    spectral_clustering_free(result);
    return status;
}

static spectral_status edges_job(spectral_context *own, const void *input)
{
    spectral_context *usual = ctx;
    spectral_clustering *result = NULL;
    ctx = own;
    spectral_status status = try_edges(input, 2, &result);
    ctx = usual;
    spectral_clustering_free(result);
    return status;
}

static spectral_status training_job(spectral_context *own, const void *input)
{
    spectral_classifier *model = NULL;
    spectral_status status = spectral_mpi_classifier_train(own, comm, input, NULL, &model);
    spectral_classifier_free(model);
    return status;
}

TEST(an_allocation_may_fail_on_one_rank)
{
    double *values = make_blobs(40, 2, 1, 0);
    values[0] = 1000;
    fail_allocations(points_job, share_of_points(40, 2, values));
    edge_set edges = planted_edges(30, 2, 150, 0.1);
    edges.vertices++;
    set_options("regularization=0.2");
    fail_allocations(edges_job, &edges);
    spectral_groups *groups = NULL;
    assert_ok(spectral_groups_from_points(ctx, dense_matrix(6, 2, values + 2 + 12 * rank), NULL,
                                          NULL, &groups));
    fail_allocations(training_job, keep(groups, spectral_groups_free));
}

void check_failures(void)
{
    RUN_CASES(CASE(a_bad_edge_is_everyones_error), CASE(ranks_that_disagree_are_refused),
              CASE(what_cannot_be_served_is_refused_by_name), CASE(one_rank_can_cancel_the_solve),
              CASE(the_solve_is_refused_before_petsc_allocates),
              CASE(so_it_is_where_the_system_has_no_room_for_it),
              CASE(an_allocation_may_fail_on_one_rank));
}
