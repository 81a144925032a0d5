/* Reads a file's bytes as the command would, and spells the result as one line to compare. */
#ifndef TESTS_INPUT_READING_H
#define TESTS_INPUT_READING_H

#include "input/input.h"
#include "support/support.h"
#include "system/libc.h"

/* Options for the next reading only, for those that have no flag. */
extern input_options preset;
/* The last result, which is freed after the test; NULL after a refusal. */
extern input *last;

/* `command` is a file's name and flags, such as "a.csv --as points". The result is its rows with
 * "; " between them, each as "id: values [label] <kept>", or else "refused: " and the message.
 * Ids are shown where the file gives them, and an edge is "a-b" or "a-b=weight". */
const char *read_bytes(const char *command, const void *bytes, size_t size);
/* The same for a file on disk. */
const char *read_path(const char *command);
/* The names of the last matrix's columns, with commas between them. */
const char *last_names(void);
/* The last summary and warnings. */
const char *last_remarks(void);
/* The path of a file with these bytes, which is removed after the test. */
const char *temporary_file(const void *bytes, size_t size);
/* A string that is freed after the test. */
char *printed(const char *format, ...) FORMAT_CHECKED(1, 2);

#define assert_reads(command, text, wanted) \
    assert_string_equal(read_bytes(command, text, strlen(text)), wanted)
#define assert_holds(text, words) check_holds(text, words, __FILE__, __LINE__)
#define assert_refused(command, text, words) \
    check_refused(read_bytes(command, text, strlen(text)), words, __FILE__, __LINE__)
void check_holds(const char *text, const char *words, const char *file, int line);
void check_refused(const char *result, const char *words, const char *file, int line);

#endif
