/* Reads the files that the command takes: tables, lines of text, edge lists, .npy, Matrix Market
 * and LIBSVM, gzipped or not. docs/file-formats.md gives the rules. Nothing here prints. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include <stdbool.h>
#include <stddef.h>

#include <spectral/spectral.h>

typedef enum input_kind {
    INPUT_AUTO, /* one of the next four, where the file leaves no doubt */
    INPUT_POINTS,
    INPUT_TEXT,
    INPUT_EDGES,
    INPUT_MATRIX,  /* square, of similarities or distances */
    INPUT_RATINGS, /* user, item and rating; or a grid of users by items with gaps */
    INPUT_PAIRS,   /* user and item */
    INPUT_TABLE    /* nothing but the columns that the options name */
} input_kind;

/* Where a piece lies in its file; see pieces.h. */
typedef struct input_piece {
    int64_t lead_lines;      /* of text: these first lines only show the layout, */
    int64_t lines_left_out;  /* and so many lines of the file came after them */
    int64_t first_row, rows; /* of an array; reading moves on to the next piece */
    bool more_follows;
} input_piece;

/* All zero is the default. A column is named by its header or by its number from 1, and a list of
 * columns has commas between them. Strings are borrowed. */
typedef struct input_options {
    input_kind kind;
    int header;     /* 1 if there is one, -1 if there is none */
    int empty_rows; /* 1 to keep the rows that have no value, -1 to skip them */
    const char *id, *text, *truth, *label, *group;
    const char *source, *target, *weight;
    const char *user, *item, *rating;
    const char *columns, *ignore, *keep, *categories, *numbers; /* lists */
    const char *vertices, *row_names; /* files; truth, label and group may be their columns */
    const char *encoding;
    int64_t skip;   /* lines to drop from the top */
    char separator; /* ' ' is any run of blanks, and '\n' is none: a line is one cell */
    char decimal;   /* '.' or ',' */
    bool transpose;
    bool may_lack_ratings; /* two columns alone are users and items, and each rating is 1 */

    /* For the verbs to set; these have no flag. */
    bool fill_gaps;    /* with the column's mean, and warn; otherwise gaps are NaN */
    bool distances;    /* a matrix, or the edges' weights, hold distances: gives a matrix */
    bool numbers_only; /* a table of answers: no categories, and gaps are usual */
    const spectral_options *text_options; /* for a column of texts beside numbers; or NULL */
    bool columns_may_differ;              /* a file that is unlike the model's is read as it is */
    bool describes_rows;                  /* fill in the input's `row_names` and `roles` */
    bool takes_collections;  /* `group`, `label` and `truth` may be columns of an edge list */
    bool gathers_categories; /* one file of several: a lone category stays, and new ones join */
    const spectral_texts *features; /* a model's column names: build just these, in this order */
    int64_t feature_count;          /* how many columns a model has; widens a LIBSVM file */
    int64_t memory_limit; /* bytes that reading may hold; 0 is what the context has left */
    input_piece *piece;   /* NULL for a whole file */
} input_options;

/* A column of names as codes from 0, in the order of first appearance. A gap is -1. Both pointers
 * are NULL if the column was not asked for. */
typedef struct input_labels {
    int32_t *codes;
    spectral_texts *names;
} input_labels;

/* Edge e joins ends[2 e] and ends[2 e + 1]. Repeats and self-loops are as in the file. */
typedef struct input_edges {
    int64_t count;
    spectral_type index_type; /* SPECTRAL_INT32 or SPECTRAL_INT64 */
    const void *ends;
    const double *weights; /* NULL without weights */
} input_edges;

/* One entry for each of the input's rows. */
typedef struct input_ratings {
    input_labels users, items;
    const double *values; /* NULL for INPUT_PAIRS */
} input_ratings;

/* A line of the summary: "x1 to x16" and "numbers"; "city" and "3 categories". */
typedef struct input_treatment {
    const char *columns, *description;
} input_treatment;

/* Everything here lives until input_free(). The matrix may be a view of the file, so free the
 * handles that were made from it first. */
typedef struct input {
    input_kind kind;         /* never INPUT_AUTO */
    const char *name;        /* the path, or "standard input" */
    const char *description; /* "10992 points of 16 columns, from CSV with a header" */
    int64_t rows;            /* points, texts, vertices, ratings, pairs or rows of a table */

    spectral_matrix *matrix; /* INPUT_POINTS, INPUT_MATRIX; named if the file has a header */
    spectral_texts *texts;   /* INPUT_TEXT */
    input_edges edges;       /* INPUT_EDGES */
    input_ratings ratings;   /* INPUT_RATINGS, INPUT_PAIRS */

    spectral_texts *ids; /* NULL where row i is called first_id + i; see input_id() */
    int64_t first_id;
    spectral_texts *row_names; /* without `ids`: a column that was left out as ids, or NULL */
    spectral_role *roles;      /* of the column behind each of the matrix's; may be NULL */
    input_labels truth, label, group;
    /* Many graphs: each is one group, with a run of vertices and one label and truth for them. */
    bool is_collection;

    int64_t kept_count;      /* the columns of --keep: */
    const char **kept_names; /* their headers, */
    spectral_texts **kept;   /* and their cells as the file has them, one a row */
    int32_t *
        *kept_codes; /* of an INPUT_TABLE with `categories` set: each cell's, or -1 for a gap */

    int64_t treatment_count;
    input_treatment *treatments;
    int64_t warning_count;
    const char **warnings;
} input;

typedef struct input_error {
    char text[768]; /* the file, the place, the cause, and the flag that settles it */
} input_error;

/* Reads a file, or standard input for "-", on the context's threads. NULL on failure. */
input *input_read(spectral_context *ctx, const char *path, const input_options *options,
                  input_error *error);

/* The same for a file's bytes, which are copied. `name` stands for its path. */
input *input_parse(spectral_context *ctx, const char *name, const void *bytes, size_t size,
                   const input_options *options, input_error *error);

void input_free(input *in);

/* A row's id: one of in->ids, or its number written into `buffer`. */
enum { INPUT_ID_SIZE = 24 };
const char *input_id(const input *in, int64_t row, char buffer[INPUT_ID_SIZE]);

/* "points", "text", "edges", "matrix", "ratings", "pairs" or "table". */
const char *input_kind_name(input_kind kind);

/* The flags that fill input_options. */
typedef struct input_flag {
    const char *name;     /* without the dashes; NULL ends the table */
    const char *argument; /* "COLUMN", "FILE", or choices as "a|b"; NULL if it takes none */
    const char *help;
    unsigned kinds; /* bit k is set if the flag bears on input_kind k */
    bool (*setter)(void *field, const char *value);
    size_t offset;
} input_flag;
extern const input_flag input_flags[];

/* False if the flag does not take this value. */
bool input_flag_set(const input_flag *flag, input_options *options, const char *value);

#endif
