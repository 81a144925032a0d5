/* The processes of spectral-mpi: they speak through rank 0, and end with one status.
 *
 * A rank that fails just dies, as any verb does. So each collective step comes after ranks_meet(),
 * where the others learn of that and end too. The functions here do so themselves. */
#ifndef EXAMPLES_MPI_RANKS_H
#define EXAMPLES_MPI_RANKS_H

#include <spectral/mpi.h>

#include "frame/frame.h"

int my_rank(void);
int rank_count(void);
void ranks_meet(void);

/* The frame's hooks. */
bool ranks_keep_line(const char *line);
int ranks_settle_status(int status);

int64_t ranks_reduce(int64_t value, MPI_Op operation);
/* The sum over the lower ranks. */
int64_t ranks_before(int64_t value);

/* The bytes of all ranks in order, on rank 0 or on every one. They last until the command ends. */
buffer ranks_join(const void *bytes, int64_t size, bool everywhere);

/* Has rank 0 write the table whose rows the ranks hold in order. */
void write_shared_table(command *cmd, const char *path, const table *rows);

#endif
