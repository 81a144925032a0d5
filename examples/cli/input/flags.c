/* The flags that say how to read a file. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "input.h"

static const char *const kind_names[] = {"auto",   "points",  "text",  "edges",
                                         "matrix", "ratings", "pairs", "table"};

const char *input_kind_name(input_kind kind)
{
    return kind_names[kind];
}

static bool set_kind(void *field, const char *value)
{
    for (input_kind kind = INPUT_AUTO; kind <= INPUT_MATRIX; kind++)
        if (strcmp(value, kind_names[kind]) == 0) {
            *(input_kind *)field = kind;
            return true;
        }
    return false;
}

static bool set_string(void *field, const char *value)
{
    *(const char **)field = value;
    return *value != '\0';
}

static bool set_switch(void *field, const char *value)
{
    (void)value;
    *(bool *)field = true;
    return true;
}

static bool set_count(void *field, const char *value)
{
    char *end = NULL;
    errno = 0;
    long long count = strtoll(value, &end, 10);
    *(int64_t *)field = count;
    return !errno && end != value && !*end && count >= 0;
}

static bool set_header(void *field, const char *value)
{
    *(int *)field = (strcmp(value, "yes") == 0) - (strcmp(value, "no") == 0);
    return *(int *)field != 0;
}

static bool set_empty_rows(void *field, const char *value)
{
    *(int *)field = (strcmp(value, "keep") == 0) - (strcmp(value, "skip") == 0);
    return *(int *)field != 0;
}

/* A mark may be given by its name or as itself. */
static bool set_mark(char *field, const char *value, const char *allowed)
{
    static const struct {
        const char *name;
        char mark;
    } marks[] = {{"comma", ','}, {"semicolon", ';'}, {"tab", '\t'},  {"\\t", '\t'},
                 {"bar", '|'},   {"space", ' '},     {"none", '\n'}, {"point", '.'}};
    *field = strlen(value) == 1 ? *value : '\0';
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (strcmp(value, marks[i].name) == 0)
            *field = marks[i].mark;
    return *field && strchr(allowed, *field);
}

static bool set_separator(void *field, const char *value)
{
    return set_mark(field, value, ",;\t| \n");
}

static bool set_decimal(void *field, const char *value)
{
    return set_mark(field, value, ".,");
}

enum {
    POINTS = 1 << INPUT_POINTS,
    TEXT = 1 << INPUT_TEXT,
    EDGES = 1 << INPUT_EDGES,
    MATRIX = 1 << INPUT_MATRIX,
    RATINGS = 1 << INPUT_RATINGS | 1 << INPUT_PAIRS,
    ROWS = POINTS | TEXT | EDGES | MATRIX,
    ALL = ROWS | RATINGS | 1 << INPUT_TABLE
};

#define FIELD(name) offsetof(input_options, name)

const input_flag input_flags[] = {
    {"as", "points|text|edges|matrix", "What the file holds; inferred where there is no doubt.",
     ROWS, set_kind, FIELD(kind)},
    {"id", "COLUMN", "The column that names each row in the results.", POINTS | TEXT | MATRIX,
     set_string, FIELD(id)},
    {"text", "COLUMN", "The column of texts. With --as points they count beside the other columns.",
     TEXT, set_string, FIELD(text)},
    {"truth", "COLUMN", "Known labels: kept out of the features, and scored in the summary.", ROWS,
     set_string, FIELD(truth)},
    {"label", "COLUMN", "The class of each row.", ROWS, set_string, FIELD(label)},
    {"group", "COLUMN", "The group that each row belongs to.", ROWS, set_string, FIELD(group)},
    {"columns", "COLUMNS", "Use only these columns, beside those that other flags name.", ALL,
     set_string, FIELD(columns)},
    {"ignore", "COLUMNS", "Columns to leave out, by name or by number from 1.", ALL, set_string,
     FIELD(ignore)},
    {"keep", "COLUMNS", "Columns to copy into the results, or \"all\".", ROWS, set_string,
     FIELD(keep)},
    {"categories", "COLUMNS", "Columns to read as categories, whatever they look like.", POINTS,
     set_string, FIELD(categories)},
    {"numbers", "COLUMNS", "Columns to read as numbers, though they look like ids or labels.",
     POINTS, set_string, FIELD(numbers)},
    {"source", "COLUMN", "The column of each edge's first vertex.", EDGES, set_string,
     FIELD(source)},
    {"target", "COLUMN", "The column of each edge's second vertex.", EDGES, set_string,
     FIELD(target)},
    {"weight", "COLUMN|none", "The column of the edges' weights.", EDGES, set_string,
     FIELD(weight)},
    {"vertices", "FILE", "A list of vertices, which adds those that have no edge.", EDGES,
     set_string, FIELD(vertices)},
    {"user", "COLUMN", "The column of users.", RATINGS, set_string, FIELD(user)},
    {"item", "COLUMN", "The column of items.", RATINGS, set_string, FIELD(item)},
    {"rating", "COLUMN", "The column of ratings.", RATINGS, set_string, FIELD(rating)},
    {"transpose", NULL, "Take the file's columns as the rows.", POINTS, set_switch,
     FIELD(transpose)},
    {"row-names", "FILE", "A list of ids, one for each row (after --transpose).",
     POINTS | TEXT | MATRIX, set_string, FIELD(row_names)},
    {"separator", "comma|semicolon|tab|bar|space|none", "What stands between the cells of a row.",
     ALL, set_separator, FIELD(separator)},
    {"decimal", "point|comma", "The decimal mark of the file's numbers.", ALL, set_decimal,
     FIELD(decimal)},
    {"header", "yes|no", "Whether the first row names the columns.", ALL, set_header,
     FIELD(header)},
    {"skip", "N", "Lines to drop from the top of the file.", ALL, set_count, FIELD(skip)},
    {"empty-rows", "keep|skip", "Whether a row without any value counts as a row.", ALL,
     set_empty_rows, FIELD(empty_rows)},
    {"encoding", "NAME", "The file's encoding if not UTF-8, such as windows-1252 or utf-16le.", ALL,
     set_string, FIELD(encoding)},
    {0}};

bool input_flag_set(const input_flag *flag, input_options *options, const char *value)
{
    return flag->setter((char *)options + flag->offset, value);
}
