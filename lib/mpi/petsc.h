/* Using PETSc inside a host that may be using it too. */
#ifndef MPI_PETSC_H
#define MPI_PETSC_H

#include "laplacian/laplacian.h"
#include "mpi/halo.h"

#include <slepceps.h>

typedef struct petsc_session {
    team *all;
    PetscErrorCode code; /* of the first failure; TRY() does nothing after one */
    char message[MESSAGE_SIZE];

    MPI_Comm world; /* if PETSc was started here */
    MPI_Comm earlier_world;
    PetscBool was_finalized;
    bool started_slepc;
    bool catches_errors;
    PetscOptions options;
    double bytes_before;
} petsc_session;

#define TRY(session, call) ((session)->code = (session)->code ? (session)->code : (call))

/* Starts PETSc and SLEPc if they are not running. Until the session closes, PETSc's errors print
 * nothing, and the host's PETSc options are hidden. A failure is left in `code`; close the session
 * even then. */
void petsc_open(team *all, petsc_session *session);
void petsc_close(petsc_session *session);

/* Checks that the system can provide `bytes` now. PETSc allocates for itself, and a rank whose
 * allocation fails there leaves the others waiting. */
spectral_status petsc_require(spectral_context *ctx, double bytes, int64_t vectors);

/* Waits on `meeting`, a communicator that serves nothing else, until all ranks are out of PETSc. A
 * rank that failed there alone would wait for ever, so it calls the communicator's error handler.
 */
void petsc_rejoin(const petsc_session *session, MPI_Comm meeting);

spectral_status petsc_status(const petsc_session *session);

/* A rank's rows of a matrix, as PETSc keeps them: the owned columns, and the others. */
typedef struct split_rows {
    PetscInt *start[2];
    PetscInt *column[2];
    PetscScalar *values[2];
} split_rows;

/* The symmetric form of a shard's Laplacian, plus `shift` on its diagonal. */
spectral_status split_laplacian(pool *owner, const halo *map, const spectral_laplacian *laplacian,
                                double shift, split_rows *out);

#endif
