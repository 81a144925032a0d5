/* Hosts that have started PETSc, or will, and one with another libspectral. */
#include "shares.h"

#include <signal.h>
#include <slepceps.h>

static const char *core_version = SPECTRAL_VERSION;

/* Stands in for the core's own. */
const char *spectral_version(void)
{
    return core_version;
}

static void cluster_a_graph(void)
{
    edge_set edges = planted_edges(600, 2, 6000, 0.1);
    set_options("solver=lobpcg");
    assert_near(agreement(cluster_edges(&edges, 2), 600, cyclic_labels(600, 2)), 1, 0);
    assert_string_equal(noted("solver"), "lobpcg");
}

TEST(another_version_of_the_core_is_refused)
{
    edge_set edges = planted_edges(10, 2, 30, 0.1);
    spectral_clustering *result = NULL;
    assert_string_equal(spectral_mpi_version(), SPECTRAL_VERSION);
    core_version = rank == 0 ? "1.0.999" : SPECTRAL_VERSION;
    assert_int_equal(try_edges(&edges, 2, &result), SPECTRAL_ERR_ARGUMENT);
    core_version = SPECTRAL_VERSION;
}

TEST(a_host_without_petsc_is_left_as_it_was)
{
    struct sigaction before;
    struct sigaction after;
    sigaction(SIGTERM, NULL, &before);
    cluster_a_graph();
    sigaction(SIGTERM, NULL, &after);
    assert_true(before.sa_handler == after.sa_handler);
    assert_false(PetscInitializeCalled || PetscFinalizeCalled || SlepcInitializeCalled);
    assert_true(PETSC_COMM_WORLD == MPI_COMM_NULL);
}

static PetscErrorCode count_error(MPI_Comm where, int line, const char *function, const char *file,
                                  PetscErrorCode code, PetscErrorType type, const char *message,
                                  void *count)
{
    (void)where, (void)line, (void)function, (void)file, (void)type, (void)message;
    ++*(int *)count;
    return code;
}

static void cluster_inside_petsc(void)
{
    int errors = 0;
    char *before = NULL;
    char *after = NULL;
    PetscBool used = PETSC_TRUE;
    assert_false(PetscPushErrorHandler(count_error, &errors));
    assert_false(PetscOptionsSetValue(NULL, "-eps_view", NULL));
    assert_false(PetscOptionsGetAll(NULL, &before));
    cluster_a_graph();
    assert_false(PetscOptionsGetAll(NULL, &after));
    assert_string_equal(before, after);
    assert_false(PetscOptionsUsed(NULL, "eps_view", &used) || used);
    assert_true(
        PetscError(PETSC_COMM_SELF, 0, "host", "", PETSC_ERR_USER, PETSC_ERROR_INITIAL, "own"));
    assert_int_equal(errors, 1);
    assert_false(PetscFree(before) || PetscFree(after) || PetscPopErrorHandler());
    assert_false(PetscOptionsClearValue(NULL, "-eps_view"));
}

TEST(a_host_keeps_its_petsc_options_and_handler)
{
    assert_false(PetscInitializeNoArguments());
    cluster_inside_petsc();
    assert_true(PetscInitializeCalled && !SlepcInitializeCalled);
    assert_false(SlepcInitializeNoArguments());
    cluster_inside_petsc();
    assert_true(SlepcInitializeCalled);
    assert_false(SlepcFinalize() || PetscFinalize());
    cluster_a_graph();
}

void check_hosts(void)
{
    RUN_CASES(CASE(another_version_of_the_core_is_refused),
              CASE(a_host_without_petsc_is_left_as_it_was),
              CASE(a_host_keeps_its_petsc_options_and_handler));
}
