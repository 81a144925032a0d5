/* Outputs are checked before the work, and written after it. */
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "frame/frame.h"
#include "system/system.h"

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
    if (is_standard(path) && system_is_terminal(STDOUT_FILENO))
        die_of_usage(cmd, "a model is not for a terminal: name a file for it");
    write_bytes(cmd, path, spectral_bytes_data(model), spectral_bytes_size(model));
}

/* The last part of a path. */
static const char *name_of(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && !strchr(system_folder_separators, name[-1]))
        name--;
    return name;
}

/* The path of `name` in the folder that holds `path`. */
static const char *beside(const char *path, const char *name)
{
    return text_of("%.*s%s", (int)(name_of(path) - path), path, name);
}

/* Whether writing `path` would replace `other`, which need not exist yet. */
static bool would_replace(const char *path, const char *other)
{
    path_kind kind = system_path_kind(path);
    if (kind != PATH_UNREACHABLE)
        return kind == PATH_FILE && system_same_file(path, is_standard(other) ? NULL : other);
    return system_same_file(beside(path, "."), beside(other, ".")) &&
           !(system_ignores_case ? strcasecmp : strcmp)(name_of(path), name_of(other));
}

static void check_writable(const char *path)
{
    path_kind kind = system_path_kind(path);
    if (kind == PATH_FOLDER)
        die("cannot write \"%s\": it is a folder", path);
    bool exists = kind != PATH_UNREACHABLE;
    if ((!exists && (errno != ENOENT || !*path)) ||
        !system_may_write(exists ? path : beside(path, ".")))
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
        /* A model or a stream may be replaced by its successor. */
        bool guarded = other->writes || takes(other, "FILE") ||
                       (takes(other, "MODEL") && !takes(mine, "MODEL")) ||
                       (takes(other, "STREAM") && !takes(mine, "STREAM"));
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

/* NULL unless `path` leads to a regular file. */
static const char *regular_file_at(const char *path)
{
    char *real = allocate(SYSTEM_PATH_SIZE, 1);
    return system_real_path(path, real) && system_path_kind(real) == PATH_FILE ? real : NULL;
}

/* Gives the file that an output replaces a second name, so that it can be restored. If the file
 * system has no hard links, the file is renamed instead. */
static void keep_old_file(output *entry, int number)
{
    entry->is_new = system_path_kind(entry->path) == PATH_UNREACHABLE;
    entry->real_path = regular_file_at(entry->path);
    if (!entry->real_path)
        return;
    const char *kept =
        beside(entry->real_path, text_of(".spectral-%d-%d.tmp", (int)getpid(), number));
    if (system_link(entry->real_path, kept) || system_rename(entry->real_path, kept))
        entry->kept = kept;
}

static void commit_or_restore(const output *entry, bool undo)
{
    const char *made = undo && entry->is_new ? regular_file_at(entry->path) : NULL;
    if (made)
        unlink(made);
    if (!entry->kept)
        return;
    /* A path such as /dev/stdout is written in place, so no new file takes the old one's name. */
    bool restore = undo || system_path_kind(entry->real_path) == PATH_UNREACHABLE;
    if (!restore || system_rename(entry->kept, entry->real_path))
        unlink(entry->kept);
}

/* This and the next return why they failed, or NULL. */
static const char *write_files(command *cmd)
{
    int number = 0;
    for (output *entry = cmd->outputs; entry; entry = entry->next) {
        if (!entry->path)
            continue;
        keep_old_file(entry, number++);
        spectral_bytes *bytes = NULL;
        spectral_status status = spectral_bytes_view(cmd->ctx, entry->bytes, entry->size, &bytes);
        if (!status)
            status = spectral_bytes_write(cmd->ctx, bytes, entry->path);
        spectral_bytes_free(bytes);
        if (status)
            return spectral_context_error(cmd->ctx);
    }
    return NULL;
}

/* A reader that closes the pipe, as head(1) does, has all that it wants: that is no failure. */
static const char *write_standard_output(const command *cmd)
{
    clear_progress();
    for (const output *entry = cmd->outputs; entry; entry = entry->next) {
        for (int64_t done = 0; !entry->path && done < entry->size;) {
            if (signal_is_pending())
                return "interrupted";
            int64_t count =
                system_write(STDOUT_FILENO, (const char *)entry->bytes + done, entry->size - done);
            if (count >= 0)
                done += count;
            else if (errno == EPIPE)
                return NULL;
            else if (errno != EINTR)
                return text_of("cannot write to standard output: %s", strerror(errno));
        }
    }
    return NULL;
}

/* All or none: a model must not be left beside the labels of another run. Standard output comes
 * last, since it alone cannot be taken back. */
void commit_outputs(command *cmd)
{
    defer_signals(cmd);
    const char *failure = write_files(cmd);
    if (!failure)
        failure = write_standard_output(cmd);
    for (const output *entry = cmd->outputs; entry; entry = entry->next)
        if (entry->path)
            commit_or_restore(entry, failure != NULL);
    if (failure) {
        deliver_signals();
        die("%s", failure);
    }
}
