/* Outputs are checked before the work, and written after it. */
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frame/frame.h"

typedef struct output {
    struct output *next;
    const char *path; /* NULL is standard output */
    const void *bytes;
    int64_t size;
    bool is_new;
    const char *real_path, *kept; /* of the file that it replaces; see keep_old_file() */
} output;

bool has_suffix(const char *path, const char *suffix)
{
    return path && strlen(path) >= strlen(suffix) &&
           !strcasecmp(path + strlen(path) - strlen(suffix), suffix);
}

static bool is_standard(const char *path)
{
    return !path || !strcmp(path, "-");
}

void write_bytes(command *cmd, const char *path, const void *bytes, int64_t size)
{
    output *entry = allocate(1, sizeof *entry);
    *entry = (output){cmd->outputs, is_standard(path) ? NULL : path, bytes, .size = size};
    cmd->outputs = entry;
}

void write_model(command *cmd, const char *path, spectral_bytes *model)
{
    OWN(model, spectral_bytes_free);
    if (is_standard(path) && isatty(STDOUT_FILENO))
        die_of_usage(cmd, "a model is not for a terminal: name a file for it");
    write_bytes(cmd, path, spectral_bytes_data(model), spectral_bytes_size(model));
}

static const char *folder_of(const char *path)
{
    return dirname(text_of("%s", path));
}

static bool same_node(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Whether writing `path` would replace `other`, which need not exist yet. */
static bool would_replace(const char *path, const char *other)
{
    struct stat mine;
    struct stat theirs;
    if (!stat(path, &mine))
        return S_ISREG(mine.st_mode) &&
               !(is_standard(other) ? fstat(STDIN_FILENO, &theirs) : stat(other, &theirs)) &&
               same_node(&mine, &theirs);
    return !stat(folder_of(path), &mine) && !stat(folder_of(other), &theirs) &&
           same_node(&mine, &theirs) &&
           !strcmp(basename(text_of("%s", path)), basename(text_of("%s", other)));
}

static void check_writable(const char *path)
{
    struct stat facts;
    bool exists = !stat(path, &facts);
    if (exists && S_ISDIR(facts.st_mode))
        die("cannot write \"%s\": it is a folder", path);
    if ((!exists && (errno != ENOENT || !*path)) || access(exists ? path : folder_of(path), W_OK))
        die("cannot write \"%s\": %s", path, strerror(errno));
}

static bool takes(const flag *entry, const char *argument)
{
    return entry->argument && !strncmp(entry->argument, argument, strlen(argument));
}

static void check_output(const command *cmd, int index)
{
    const flag *mine = &cmd->flags[index];
    const char *path = cmd->values[index];
    check_writable(path);
    if (has_suffix(path, ".gz"))
        die_of_usage(cmd, "--%s writes no gzip: pipe standard output through it", mine->name);
    static const char *const unwritten[] = {".xlsx", ".xls", ".json", ".html", ".parquet",
                                            ".npz",  ".mtx", ".png",  ".svg"};
    for (int i = 0;
         takes(mine, "FILE") && strcmp(mine->name, "report") != 0 && i < COUNT_OF(unwritten); i++)
        if (has_suffix(path, unwritten[i]))
            die_of_usage(cmd, "--%s writes CSV, TSV or .npy, not %s", mine->name, unwritten[i]);
    for (int i = 0; cmd->verb->input_kinds && i < cmd->operand_count; i++)
        if (would_replace(path, cmd->operands[i]))
            die_of_usage(cmd, "--%s would overwrite the input \"%s\"", mine->name, path);
    for (int i = 0; cmd->flags[i].name; i++) {
        const flag *other = &cmd->flags[i];
        /* A model may be replaced by its successor. */
        bool guarded = other->writes || takes(other, "FILE") ||
                       (takes(other, "MODEL") && !takes(mine, "MODEL"));
        if (i != index && cmd->values[i] && guarded && would_replace(path, cmd->values[i]))
            die_of_usage(cmd, "--%s would overwrite \"%s\", the file of --%s", mine->name, path,
                         other->name);
    }
}

void check_outputs(const command *cmd)
{
    int standard = !cmd->output;
    for (int i = 0; cmd->flags[i].name; i++) {
        if (!cmd->flags[i].writes || !cmd->values[i])
            continue;
        if (!is_standard(cmd->values[i]))
            check_output(cmd, i);
        else if (++standard > 1)
            die_of_usage(cmd, "--%s - shares standard output with the results: give them -o FILE",
                         cmd->flags[i].name);
    }
}

/* A second name for the file that an output replaces, by which it can be put back. */
static void keep_old_file(output *entry, int number)
{
    struct stat facts;
    entry->is_new = lstat(entry->path, &facts) != 0;
    char *real = allocate(PATH_MAX, 1);
    if (!realpath(entry->path, real) || stat(real, &facts) || !S_ISREG(facts.st_mode))
        return;
    const char *kept = text_of("%s/.spectral-%d-%d.tmp", folder_of(real), (int)getpid(), number);
    entry->real_path = real;
    entry->kept = link(real, kept) ? NULL : kept;
}

static void settle_file(const output *entry, bool undo)
{
    if (undo && entry->is_new)
        unlink(entry->path);
    if (undo && entry->kept)
        (void)rename(entry->kept, entry->real_path);
    if (entry->kept)
        unlink(entry->kept);
}

/* All or none: a model must not be left beside the labels of another run. */
static void commit_files(command *cmd)
{
    if (!cmd->ctx)
        return;
    spectral_status status = SPECTRAL_OK;
    int number = 0;
    defer_signals(cmd);
    for (output *entry = cmd->outputs; entry && !status; entry = entry->next) {
        if (!entry->path)
            continue;
        if (entry->next)
            keep_old_file(entry, number++);
        spectral_bytes *bytes = NULL;
        if (!(status = spectral_bytes_view(cmd->ctx, entry->bytes, entry->size, &bytes)))
            status = spectral_bytes_write(cmd->ctx, bytes, entry->path);
        spectral_bytes_free(bytes);
    }
    for (const output *entry = cmd->outputs; entry; entry = entry->next)
        if (entry->path)
            settle_file(entry, status != SPECTRAL_OK);
    deliver_signals();
    must(cmd, status);
}

void commit_outputs(command *cmd)
{
    commit_files(cmd);
    /* Last, since a reader such as head(1) may end the process. */
    clear_progress();
    for (const output *entry = cmd->outputs; entry; entry = entry->next)
        if (!entry->path &&
            (fwrite(entry->bytes, 1, (size_t)entry->size, stdout) < (size_t)entry->size ||
             fflush(stdout)))
            die("cannot write to standard output: %s", strerror(errno));
}
