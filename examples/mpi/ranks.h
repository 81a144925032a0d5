/* The processes of spectral-mpi. Only rank 0 prints, and all end with the same status.
 *
 * A rank that fails calls die(), as any verb does. So each collective step must come after
 * ranks_check(), where the others learn of the failure and exit too. The functions here call it
 * themselves. */
#ifndef EXAMPLES_MPI_RANKS_H
#define EXAMPLES_MPI_RANKS_H

#include <spectral/mpi.h>

#include "frame/frame.h"

int my_rank(void);
int rank_count(void);
void ranks_check(void);

/* The frame's hooks. */
bool ranks_keep_line(const char *line);
int ranks_settle_status(int status);

int64_t ranks_reduce(int64_t value, MPI_Op operation);
/* The sum over the lower ranks. */
int64_t ranks_before(int64_t value);

/* The bytes of all ranks in order, on rank 0 or on every one. They last until the command ends. */
buffer ranks_gather(const void *bytes, int64_t size, bool everywhere);

/* Has rank 0 write the table whose rows the ranks hold in order. */
void write_shared_table(command *cmd, const char *path, const table *rows);

#endif
