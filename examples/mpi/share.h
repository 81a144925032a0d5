/* A rank's share of the input file. */
#ifndef EXAMPLES_MPI_SHARE_H
#define EXAMPLES_MPI_SHARE_H

#include "ranks.h"

/* Reads this rank's rows. The result's `rows`, ids and kept columns are those of its part of the
 * output: its own points, or a range of the vertices. The ends of edges are numbers in the whole
 * graph, and the truth has codes in the whole file's names. */
input read_share(command *cmd, const char *path);

/* The names of all ranks, numbered by first appearance. Spellings of one name count as one. */
typedef struct numbering {
    int32_t *number;       /* of each of this rank's names */
    spectral_texts *first; /* those of them that no lower rank has, whose numbers are consecutive */
} numbering;

/* `names`, which all differ, are those of `in`; both may be NULL for none. */
numbering number_names(command *cmd, input *in, const spectral_texts *names);

/* The texts of all ranks in order, on every rank. */
spectral_texts *join_texts(command *cmd, const spectral_texts *texts);

#endif
