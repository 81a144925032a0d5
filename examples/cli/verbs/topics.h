#ifndef CLI_VERBS_TOPICS_H
#define CLI_VERBS_TOPICS_H

#include "command.h"

/* Each question's topic by the file of --topics, from 0; -1 where it gives none. */
const int32_t *read_topics(command *cmd, const char *const *names, int64_t count);

#endif
