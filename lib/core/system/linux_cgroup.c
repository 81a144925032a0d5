/* /proc/self/cgroup names the process's group in each hierarchy, and /proc/self/mountinfo says
 * where each hierarchy is mounted. See cgroups(7) and proc(5). */
#include "core/system/linux_cgroup.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINE_SIZE = 2 * PATH_MAX, BLOCK_SIZE = 1024 };

typedef void line_reader(char *line, void *user);

/* A file that cannot be read has no lines. A line of LINE_SIZE bytes or more is skipped. */
static void read_lines(const char *path, line_reader *read_line, void *user)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    char line[LINE_SIZE];
    char block[BLOCK_SIZE];
    size_t length = 0;
    ssize_t count = 0;
    do {
        count = read(file, block, sizeof block);
        for (ssize_t i = 0; i < count; i++) {
            if (length < LINE_SIZE)
                line[length] = block[i] == '\n' ? (char)0 : block[i];
            if (length < LINE_SIZE && block[i] == '\n')
                read_line(line, user);
            length = block[i] == '\n' ? 0 : length + 1;
        }
    } while (count > 0);
    close(file);
}

/* Ends the field that starts at `*rest`, and moves `*rest` to the next one. */
static char *take_field(char **rest, const char *separator)
{
    char *field = *rest;
    *rest += strcspn(field, separator);
    if (**rest)
        *(*rest)++ = '\0';
    return field;
}

static bool lists(const char *names, const char *name)
{
    for (;;) {
        size_t length = strcspn(names, ",");
        if (length == strlen(name) && !strncmp(names, name, length))
            return true;
        if (!names[length])
            return false;
        names += length + 1;
    }
}

/* In mountinfo a blank or a backslash is written as a backslash and three octal digits. */
static char *unescape(char *path)
{
    char *to = path;
    for (const char *from = path; *from; from++) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to++ = (char)(64 * (from[1] - '0') + 8 * (from[2] - '0') + (from[3] - '0'));
            from += 3;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return path;
}

static bool join(char path[PATH_MAX], const char *start, const char *end)
{
    size_t length = strlen(start);
    if (length + strlen(end) >= PATH_MAX)
        return false;
    memcpy(path, start, length + 1);
    memcpy(path + length, end, strlen(end) + 1);
    return true;
}

/* The two numbers after `key` on a line. "max" and what is missing read as 0. */
typedef struct setting {
    const char *key;
    int64_t first, second;
} setting;

static void parse_setting(char *line, void *user)
{
    setting *found = user;
    if (strncmp(line, found->key, strlen(found->key)) != 0)
        return;
    char *rest = NULL;
    found->first = strtoll(line + strlen(found->key), &rest, 10);
    found->second = strtoll(rest, NULL, 10);
}

static setting read_setting(const char *folder, const char *name, const char *key)
{
    setting found = {.key = key};
    char path[PATH_MAX];
    if (join(path, folder, name))
        read_lines(path, parse_setting, &found);
    return found;
}

/* An amount that is not positive is no limit. */
static void lower_limit(int64_t *limit, int64_t amount, int64_t unit)
{
    if (amount > 0 && unit > 0 && (amount - 1) / unit < *limit)
        *limit = (amount - 1) / unit + 1;
}

static void read_version_2(const char *folder, cgroup_limits *limits)
{
    setting quota = read_setting(folder, "/cpu.max", "");
    lower_limit(&limits->cpus, quota.first, quota.second);
    setting memory = read_setting(folder, "/memory.max", "");
    lower_limit(&limits->bytes, memory.first, 1);
}

static void read_version_1_cpu(const char *folder, cgroup_limits *limits)
{
    setting quota = read_setting(folder, "/cpu.cfs_quota_us", "");
    setting period = read_setting(folder, "/cpu.cfs_period_us", "");
    lower_limit(&limits->cpus, quota.first, period.first);
}

static void read_version_1_memory(const char *folder, cgroup_limits *limits)
{
    setting own = read_setting(folder, "/memory.limit_in_bytes", "");
    lower_limit(&limits->bytes, own.first, 1);
    /* This also covers the groups above a container's, which it cannot see. */
    setting inherited = read_setting(folder, "/memory.stat", "hierarchical_memory_limit ");
    lower_limit(&limits->bytes, inherited.first, 1);
}

typedef struct hierarchy {
    const char *file_system;
    const char *controller; /* empty in version 2, which has one hierarchy for all */
    void (*read_group)(const char *folder, cgroup_limits *limits);
} hierarchy;

enum { HIERARCHIES = 3 };
static const hierarchy hierarchies[HIERARCHIES] = {{"cgroup2", "", read_version_2},
                                                   {"cgroup", "cpu", read_version_1_cpu},
                                                   {"cgroup", "memory", read_version_1_memory}};

typedef struct membership {
    char group[HIERARCHIES][PATH_MAX];
    cgroup_limits limits;
} membership;

/* "4:cpu,cpuacct:/slurm/job_7" */
static void parse_membership(char *line, void *user)
{
    membership *process = user;
    take_field(&line, ":");
    const char *controllers = take_field(&line, ":");
    for (int i = 0; i < HIERARCHIES; i++)
        if (lists(controllers, hierarchies[i].controller))
            join(process->group[i], line, "");
}

/* A mount shows the groups from `root` down. Reads `group`, and those above it that are shown. */
static void read_ancestors(const hierarchy *kind, const char *mount_point, const char *root,
                           const char *group, cgroup_limits *limits)
{
    size_t hidden = strcmp(root, "/") != 0 ? strlen(root) : 0;
    if (strncmp(group, root, hidden) != 0 || (group[hidden] && group[hidden] != '/'))
        return;
    char folder[PATH_MAX];
    if (!join(folder, mount_point, group + hidden))
        return;
    for (char *end = strchr(folder, '\0'); end; end = strrchr(folder + strlen(mount_point), '/')) {
        *end = '\0';
        kind->read_group(folder, limits);
    }
}

/* "40 36 0:36 / /sys/fs/cgroup/memory rw shared:9 - cgroup cgroup rw,memory" */
static void parse_mount(char *line, void *user)
{
    membership *process = user;
    char *rest = strstr(line, " - ");
    if (!rest)
        return;
    rest += strlen(" - ");
    const char *file_system = take_field(&rest, " ");
    take_field(&rest, " ");
    const char *options = rest;
    for (int skipped = 0; skipped < 3; skipped++)
        take_field(&line, " ");
    const char *root = unescape(take_field(&line, " "));
    const char *mount_point = unescape(take_field(&line, " "));
    for (int i = 0; i < HIERARCHIES; i++) {
        const hierarchy *kind = &hierarchies[i];
        if (!strcmp(file_system, kind->file_system) &&
            (!*kind->controller || lists(options, kind->controller)))
            read_ancestors(kind, mount_point, root, process->group[i], &process->limits);
    }
}

cgroup_limits cgroup_read_limits(void)
{
    membership process = {.limits = {INT64_MAX, INT64_MAX}};
    read_lines("/proc/self/cgroup", parse_membership, &process);
    read_lines("/proc/self/mountinfo", parse_mount, &process);
    return process.limits;
}
