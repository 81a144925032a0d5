/* Reads a file of points or texts a piece at a time, so that memory does not grow with the file.
 *
 * Each piece of a table is parsed below a copy of the file's first lines, which gives it the same
 * header, separator and roles as the first piece. */
#ifndef CLI_INPUT_PIECES_H
#define CLI_INPUT_PIECES_H

#include "input.h"

typedef struct input_pieces input_pieces;

/* The options are copied, but not their strings. What cannot be read twice, such as a pipe, is
 * first copied to a temporary file, which takes the place of standard input. NULL on failure. */
input_pieces *pieces_open(spectral_context *ctx, const char *path, const input_options *options,
                          int64_t rows, input_error *error);

/* Whether the file's format and the options allow pieces. If not, read pieces_path() whole. */
bool pieces_are_possible(const input_pieces *file);
const char *pieces_path(const input_pieces *file);

/* What settled the columns: about a piece's worth of rows from all over a table, or the first piece
 * of an array. It lives until the file is closed. */
const input *pieces_sample(const input_pieces *file);

/* The next piece, which lives until the next call; its `first_id` is 0. NULL at the end, where the
 * error's text is empty, and on failure. The call after the end starts again from the top. */
const input *pieces_next(input_pieces *file, input_error *error);

void pieces_close(input_pieces *file);

#endif
