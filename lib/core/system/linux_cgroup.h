/* The limits that Linux's control groups, of version 1 or 2, put on this process. */
#ifndef CORE_SYSTEM_LINUX_CGROUP_H
#define CORE_SYSTEM_LINUX_CGROUP_H

#include <stdint.h>

/* INT64_MAX is no limit. */
typedef struct cgroup_limits {
    int64_t cpus; /* the quota, rounded up */
    int64_t bytes;
} cgroup_limits;

/* The least limits of the process's groups and of all the groups above them. */
cgroup_limits cgroup_read_limits(void);

#endif
