/* All that the command asks of the operating system beyond what every C library here has. Each
 * system has its own files in this folder. A call that fails sets `errno`. */
#ifndef CLI_SYSTEM_H
#define CLI_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Comes first. After it, all files and streams are binary, and text is UTF-8. */
void system_start(void);

bool system_is_terminal(int descriptor);
/* write(), with EPIPE where the reader has gone. */
int64_t system_write(int descriptor, const void *bytes, int64_t size);

/* Has `handler` called, perhaps on another thread, when the user or the system asks for a stop. */
void system_catch_stops(void (*handler)(int number));
/* Ends the process in the way that tells a shell to stop its script too. */
void system_end_by_stop(int number);
/* A closed pipe then fails the write, and does not end the process. */
void system_survive_closed_pipes(void);

/* How the system spells paths. */
enum { SYSTEM_PATH_SIZE = 4096 };
extern const char system_folder_separators[];
extern const bool system_ignores_case;

typedef enum path_kind { PATH_UNREACHABLE, PATH_FILE, PATH_FOLDER, PATH_DEVICE } path_kind;
/* Follows links. A pipe counts as a device. */
path_kind system_path_kind(const char *path);
/* Whether both exist and are one. NULL for `other` is standard input. */
bool system_same_file(const char *path, const char *other);
bool system_may_write(const char *path);
bool system_real_path(const char *path, char real[SYSTEM_PATH_SIZE]);
bool system_link(const char *path, const char *new_path);
/* Replaces a file that is at `new_path`. */
bool system_rename(const char *path, const char *new_path);

/* A descriptor for reading, or -1. */
int system_open(const char *path);
/* Whether a descriptor stands at the start of a regular file. */
bool system_is_whole_file(int descriptor);
/* A file for writing and reading, which is gone once all its descriptors are closed. */
FILE *system_temporary_file(void);

/* These map a file for reading, or return NULL. Neither sets `errno`. */
const char *system_map(int descriptor, int64_t size);
/* A NUL follows the bytes. */
const char *system_map_text(int descriptor, int64_t size, bool all_at_once);
/* `size` counts that NUL. */
void system_unmap(const char *bytes, int64_t size);
/* Takes the start of a mapped file out of this process's memory, until it is read again. */
void system_forget_pages(const char *bytes, int64_t size);
/* Large pages spare most of the faults of a first write. */
void system_prefer_huge_pages(void *memory, int64_t size);
bool system_limits_address_space(void);

/* Opens, say, "xgboost" in one major version, or in any if that is negative. */
void *system_open_library(const char *name, int version);
const char *system_library_error(void);
/* The environment variable that lists folders of libraries. */
extern const char system_library_variable[];
/* NULL for `library` searches all that are loaded. */
void *system_function(void *library, const char *name);

/* The user's OPENBLAS_NUM_THREADS, or NULL. */
const char *system_blas_threads_setting(void);

#endif
