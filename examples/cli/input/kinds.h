/* The readers that fill the result, each for one format or one kind of content. */
#ifndef CLI_INPUT_KINDS_H
#define CLI_INPUT_KINDS_H

#include "sheet.h"

/* INPUT_AUTO stands for points, or a matrix if the values turn out to be symmetric. */
input_kind sheet_infer_kind(const sheet *s);
/* Whether headings name the two ends of edges. */
bool sheet_names_ends(const sheet *s);
/* The free column that holds the texts, or NULL if that is not clear. */
sheet_column *sheet_text_column(const sheet *s);
/* What the first two of a table's two to four free columns are. */
typedef enum pair_verdict { PAIRS_ARE_VALUES, PAIRS_ARE_EDGES, PAIRS_IN_DOUBT } pair_verdict;
pair_verdict sheet_judge_pairs(const sheet *s);
/* Settles INPUT_AUTO for the matrix that was read, and checks INPUT_MATRIX. */
void settle_matrix_kind(const reader *r);

/* dialects.c */
/* If the text says that it is an edge list, sets the kind and the layout, and may rewrite it.
 * Returns the name of its format, or NULL if it needs none. */
const char *recognize_edge_list(reader *r, span *text, input_options *options);
/* Looks up a key in a Python dictionary such as "{'weight': 4}". */
bool dictionary_find(span dictionary, span key, span *value);

/* weights.c */
typedef struct edge_weights {
    sheet_column *column; /* NULL without weights */
    bool in_attributes;   /* its cells are dictionaries */
    bool by_position;     /* no flag, heading or format says that they are weights */
} edge_weights;
/* These three come before the ends are settled, after that, and after loading. */
edge_weights claim_weights(sheet *s);
void settle_weights(sheet *s, edge_weights *weights, bool ends_are_named);
const double *finish_weights(sheet *s, const edge_weights *weights);
/* Whether the first row's last cell is a Unix time. */
bool sheet_ends_in_times(const sheet *s);

/* collection.c */
/* Whether the column of --group says which graph an edge belongs to. */
static inline bool reads_collection(const input_options *options)
{
    return options->takes_collections && options->group && !options->vertices;
}
/* After sheet_deliver(): gives each graph vertices of its own in place of the `names` that its
 * edges' ends share, and moves the groups, labels and truth from the edges to the vertices. */
void separate_graphs(const sheet *s, int32_t *ends, int64_t names);

void read_points(sheet *s);
void read_edges(sheet *s);
void read_array_edges(sheet *s);
void read_ratings(sheet *s);
void read_array_matrix(reader *r, const npy_array *array);

bool is_matrix_market(span text);
void read_matrix_market(reader *r, span text);
bool is_libsvm(const reader *r, span text);
void read_libsvm(reader *r, span text);

/* The table of --vertices or --row-names: ids from its first column, and the columns of --truth,
 * --label, --group and --keep. `header` is as in the options. */
input *read_side_table(const reader *r, const char *path, int header);
void read_row_names(const reader *r);
/* Takes those columns over. Row i of the side table is row rows[i], none for -1, or row i if
 * `rows` is NULL. */
void adopt_roles(const reader *r, const input *side, const int32_t *rows);

/* matrices.c */
/* Makes the result's matrix of an array from reader_array(), and deals with its gaps. */
void deliver_dense(const reader *r, int64_t rows, int64_t columns, spectral_type type,
                   void *values);
void name_matrix(const reader *r, const spectral_texts *names);
/* Entries in any order. Repeats are summed. */
typedef struct triplets {
    int64_t rows, columns, count;
    int32_t *places; /* the row and the column of each */
    double *values;  /* NULL for ones */
    int mirror;      /* if not 0, an entry off the diagonal has an image, with this factor */
} triplets;
static inline double triplets_value(const triplets *entries, int64_t e)
{
    return entries->values ? entries->values[e] : 1;
}
void triplets_add(const reader *r, triplets *entries, int64_t row, int64_t column, double value);
void deliver_sparse(const reader *r, triplets *entries);
/* Turns the result's edges into a sparse matrix of distances. */
void deliver_edge_distances(const reader *r);
/* ratings.c: rows are users, and columns are items. */
void deliver_ratings(const reader *r, const triplets *rated, spectral_texts *users,
                     spectral_texts *items);
/* The whole numbers from `first` on, as texts. */
spectral_texts *counting_texts(const reader *r, int64_t first, int64_t count);

#endif
