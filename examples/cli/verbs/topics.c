/* The file of --topics: a column of questions, one of their topics, and perhaps others. */
#include "verbs/topics.h"

#include <strings.h>

#include "report.h"

typedef struct name_list {
    const char *const *names;
    int64_t count;
} name_list;

/* In this very spelling, or else in other letter case; -1 if it is not there. */
static int64_t find_name(name_list list, const char *name)
{
    int64_t found = -1;
    for (int64_t i = 0; i < list.count; i++) {
        if (!strcmp(list.names[i], name))
            return i;
        found = found < 0 && !strcasecmp(list.names[i], name) ? i : found;
    }
    return found;
}

static const spectral_texts *question_column(const input *file, name_list questions)
{
    const spectral_texts *best = NULL;
    for (int64_t j = 0, most = 0; j < file->kept_count; j++) {
        bool *named = allocate(questions.count + 1, sizeof *named);
        int64_t count = 0;
        for (int64_t row = 0; row < file->rows; row++) {
            int64_t q = find_name(questions, spectral_texts_at(file->kept[j], row));
            count += q >= 0 && !named[q + 1];
            named[q + 1] = true;
        }
        best = count > most ? file->kept[j] : best;
        most = count > most ? count : most;
    }
    if (!best)
        die("%s: it names none of the questions, such as \"%s\"", file->name, questions.names[0]);
    return best;
}

/* Each row's topic as a code. */
static const int32_t *topic_column(const input *file, const spectral_texts *questions)
{
    static const char *const headings[] = {"topic", "scale", "domain", "skill", "category"};
    if (file->kept_count == 2)
        return file->kept_codes[file->kept[0] == questions];
    for (int64_t i = 0; i < COUNT_OF(headings); i++)
        for (int64_t j = 0; j < file->kept_count; j++)
            if (!strcasecmp(file->kept_names[j], headings[i]) ||
                !strcasecmp(spectral_texts_at(file->kept[j], 0), headings[i]))
                return file->kept_codes[j];
    die("%s: it is not clear which column holds the topics; head one \"topic\"", file->name);
}

const int32_t *read_topics(command *cmd, const char *const *names, int64_t count)
{
    input_options reading = {INPUT_TABLE, .keep = "all", .categories = "all",
                             .encoding = cmd->reading.encoding};
    const input *file = read_input_as(cmd, flag_text(cmd, "topics"), &reading);
    name_list questions = {names, count};
    const spectral_texts *listed = question_column(file, questions);
    const int32_t *given = topic_column(file, listed);

    int32_t *topics = memset(allocate(count, sizeof *topics), -1, (size_t)count * sizeof *topics);
    /* Topics are numbered anew, since the file may have more of them than there are questions. */
    int32_t *number = allocate(file->rows, sizeof *number);
    int32_t topic_count = 0;
    for (int64_t row = 0; row < file->rows; row++) {
        int64_t q = find_name(questions, spectral_texts_at(listed, row));
        if (q < 0 || given[row] < 0)
            continue;
        if (!number[given[row]])
            number[given[row]] = ++topic_count;
        if (topics[q] >= 0 && topics[q] != number[given[row]] - 1)
            die("%s: question \"%s\" has two topics", file->name, names[q]);
        topics[q] = number[given[row]] - 1;
    }

    int64_t lacking = 0;
    const char *example = NULL;
    for (int64_t q = 0; q < count; q++)
        example = topics[q] < 0 && !lacking++ ? names[q] : example;
    if (lacking == count)
        die("%s: it gives no question a topic", file->name);
    if (lacking)
        warn_user(cmd, "%s gives no topic for %" PRId64 " of the questions, such as \"%s\"",
                  file->name, lacking, example);
    report_number(cmd, "topics", topic_count);
    return topics;
}
