/* The rows of several files, one file after another. */
#ifndef CLI_VERBS_JOINING_H
#define CLI_VERBS_JOINING_H

#include "command.h"

const spectral_texts *join_texts(command *cmd, const input **files, int count, int64_t rows);

/* `columns` is NULL, or names the dense files' columns. A file may lack some that mark categories.
 */
const spectral_matrix *join_points(command *cmd, const input **files, int count, int64_t rows,
                                   const spectral_texts *columns);

/* Where each of `some` names is among `all`. NULL unless they are there in their order, and the
 * others all mark categories. */
const int64_t *places_among(const spectral_texts *some, const spectral_texts *all);

#endif
