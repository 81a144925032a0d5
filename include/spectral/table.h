/** @file
 * Tables as a host holds them: named columns of numbers, booleans, dates and strings, with nulls.
 * Since 1.1.
 *
 * A table is filled from plain columns or through the Arrow C data interface. It copies the names
 * and borrows the values. Like options, it may be changed until a call uses it, and threads may
 * share it while none changes it. It has at most 2³¹ - 1 rows.
 *
 * The library decides what each column is: numbers, dates, categories, or ids to leave out. A model
 * keeps those decisions, and finds its columns in a new table by their names.
 */
#ifndef SPECTRAL_TABLE_H
#define SPECTRAL_TABLE_H

#include <spectral/classifier.h>
#include <spectral/cluster.h>

SPECTRAL_BEGIN_DECLS

/** @cond */
struct ArrowSchema;
struct ArrowArray;
struct ArrowArrayStream;
/** @endcond */

/** Named columns of equal length. */
typedef struct spectral_table spectral_table;

/** A table as points, and what became of each of its columns. */
typedef struct spectral_encoding spectral_encoding;

/** The types of plain columns, beside those of #spectral_type other than bfloat16. Among floats,
 * NaN is a null. */
enum {
    SPECTRAL_COLUMN_BOOLEAN = 16,   /**< uint8_t, of which 0 is false. */
    SPECTRAL_COLUMN_DATE = 17,      /**< int32_t days since 1970. */
    SPECTRAL_COLUMN_TIMESTAMP = 18, /**< int64_t microseconds since 1970. */
    SPECTRAL_COLUMN_STRING = 19     /**< `const char *` to UTF-8 with a NUL after it, or NULL. */
};

/** What a column is for. */
typedef int32_t spectral_role;
/** Values of #spectral_role. */
enum {
    SPECTRAL_ROLE_AUTO = 0,       /**< The library decides. */
    SPECTRAL_ROLE_IGNORED = 1,    /**< Left out. */
    SPECTRAL_ROLE_ID = 2,         /**< Left out, since it names the rows. */
    SPECTRAL_ROLE_LABEL = 3,      /**< Left out, since it holds known classes. */
    SPECTRAL_ROLE_NUMBERS = 4,    /**< One feature. Strings must be numbers, or yes and no. */
    SPECTRAL_ROLE_DATES = 5,      /**< One feature, of days since 1970. */
    SPECTRAL_ROLE_CATEGORIES = 6, /**< A feature of 1 and 0 for each value, "column=value". */
    SPECTRAL_ROLE_TEXT = 7        /**< Free text: up to 50 features, the terms' components. */
};

/** @name Making a table
 * @{ */

/** A table of `rows` rows, and no columns yet. */
SPECTRAL_API spectral_status spectral_table_create(spectral_context *ctx, int64_t rows,
                                                   spectral_table **out);

/** Adds a column whose row i is `values[i * stride]`, or null where `nulls[i]` is not 0. `nulls`
 * may be NULL. Without a name, the third column is called "column 3".
 *
 * Both arrays are borrowed, and are read only by the calls that use the table. So a host can
 * label row after row with one table, by changing them between calls. */
SPECTRAL_API spectral_status spectral_table_add_column(spectral_context *ctx, spectral_table *table,
                                                       const char *name, spectral_type type,
                                                       const void *values, int64_t stride,
                                                       const uint8_t *nulls);

/** Adds a column of strings whose row i is text `codes[i]`, or null where that is -1. The codes are
 * borrowed, and must stay unchanged. With `codes` NULL, row i is text i. */
SPECTRAL_API spectral_status spectral_table_add_texts(spectral_context *ctx, spectral_table *table,
                                                      const char *name, const spectral_texts *texts,
                                                      const int32_t *codes);

/** Views an Arrow record batch, which is an array of structs; any other array is one column. The
 * caller still releases both structs, the array only after the table is freed.
 *
 * Columns may hold integers, floats, decimals, booleans, dates, timestamps, times, durations,
 * strings in any of the three layouts, and dictionaries of those. One of another type is refused
 * only if a call needs it. Offsets and indices are checked here. */
SPECTRAL_API spectral_status spectral_table_from_arrow(spectral_context *ctx,
                                                       const struct ArrowSchema *schema,
                                                       const struct ArrowArray *batch,
                                                       spectral_table **out);

/** The same for all batches of a stream. The table copies none, and releases them when it is
 * freed. The caller still releases the stream, at any time. An error of the stream's own is
 * #SPECTRAL_ERR_CALLBACK. */
SPECTRAL_API spectral_status spectral_table_from_arrow_stream(spectral_context *ctx,
                                                              struct ArrowArrayStream *stream,
                                                              spectral_table **out);

/** Says what a column is for. A model's own columns keep the roles that they had in training. */
SPECTRAL_API spectral_status spectral_table_set_role(spectral_context *ctx, spectral_table *table,
                                                     int64_t column, spectral_role role);

/** Frees a table. */
SPECTRAL_API void spectral_table_free(spectral_table *table);

/** The number of rows. */
SPECTRAL_API int64_t spectral_table_rows(const spectral_table *table);

/** The number of columns. */
SPECTRAL_API int64_t spectral_table_columns(const spectral_table *table);

/** A column's name; NULL if there is no such column. */
SPECTRAL_API const char *spectral_table_column_name(const spectral_table *table, int64_t column);

/** The first column of this name, or else of this name in another letter case or with other
 * blanks, underscores, hyphens and periods; -1 if there is none. */
SPECTRAL_API int64_t spectral_table_find(const spectral_table *table, const char *name);

/** @}
 * @name Using a table
 * Each of these is spectral_table_encode(), and then the call for points. A table whose one column
 * in use has #SPECTRAL_ROLE_TEXT goes to the call for texts instead. The notes
 * "left_out_columns", "category_columns", "date_columns" and "text_columns" list those columns.
 * @{ */

/** Clusters a table's rows. */
SPECTRAL_API spectral_status spectral_cluster_table(spectral_context *ctx,
                                                    const spectral_table *table, int64_t k,
                                                    const spectral_options *options,
                                                    spectral_clustering **out);

/** Embeds a table's rows. */
SPECTRAL_API spectral_status spectral_embed_table(spectral_context *ctx,
                                                  const spectral_table *table, int64_t dimensions,
                                                  const spectral_options *options,
                                                  spectral_eigenpairs **out);

/** Lays out a table's rows, as in layout.h. */
SPECTRAL_API spectral_status spectral_layout_table(spectral_context *ctx,
                                                   const spectral_table *table,
                                                   const spectral_options *options,
                                                   spectral_matrix **out);

/** Describes clusters of a table's rows. The centres have the features' names, and are in the
 * columns' own units: a category's is its share of the cluster, and a date's is days since 1970. */
SPECTRAL_API spectral_status spectral_profile_table(spectral_context *ctx,
                                                    const spectral_table *table,
                                                    const int32_t *labels, int64_t count,
                                                    const spectral_options *options,
                                                    spectral_profile **out);

/** Labels new rows. Other columns than the model's are ignored, and a missing one is an error. A
 * category that the model has not seen counts as none of the known ones, with a warning. */
SPECTRAL_API spectral_status spectral_predict_table(spectral_context *ctx,
                                                    const spectral_cluster_model *model,
                                                    const spectral_table *table,
                                                    spectral_prediction **out);

/** Groups of a table's rows, as in groups.h. `classifier` is NULL for classes to train on, and
 * otherwise the one that the groups are for. A gap gets its column's mean in training, with a
 * warning. Plain columns stay borrowed until the groups are freed.
 *
 * If `classifier`, `membership` and `names` are all NULL, the first column that was given
 * #SPECTRAL_ROLE_LABEL, if any, names each row's class. Classes are numbered by first appearance,
 * and a row with a gap there is in none. */
SPECTRAL_API spectral_status spectral_groups_from_table(
    spectral_context *ctx, const spectral_table *table, const spectral_classifier *classifier,
    const int32_t *membership, const spectral_texts *names, spectral_groups **out);

/** @}
 * @name Tables as points
 * @{ */

/** Bits for spectral_table_encode(). */
enum {
    /** A gap gets its column's mean, with a warning, and is not left as NaN. */
    SPECTRAL_ENCODE_FILL_GAPS = 1,
    /** Words and dates make no features unless their role says so. */
    SPECTRAL_ENCODE_NUMBERS_ONLY = 2,
    /** The same, for a survey or an exam: answers such as "Agree" become numbers, and an empty
     * column stays. Without #SPECTRAL_ENCODE_NUMBERS_ONLY, columns that are not questions, such as
     * totals, are left out. */
    SPECTRAL_ENCODE_ANSWERS = 4,
    /** The table is one chunk of several: a column with a single category is kept, and new
     * categories are added to those of `like`. */
    SPECTRAL_ENCODE_GROWING = 8,
    /** The table is a sample, which leaves rows out after the first 200. */
    SPECTRAL_ENCODE_SAMPLE = 16
};

/** Turns a table into points. With `like` NULL it decides what each column is, under the text
 * options. Otherwise it makes the features of those names: the column names of earlier points, of
 * a model or of a classifier.
 *
 * The points' names carry the decisions, and so does any model that is fitted on the points.
 * Other names are read as "column" for numbers and "column=value" for a category.
 *
 * After an error in a cell, the context's notes "fault_row", "fault_column" and "fault" hold its
 * place and its cause. "fault_kind" is then "decimal mark", "word" or "value", and
 * "fault_other_row" the row that the cause ends by comparing with, if any. */
SPECTRAL_API spectral_status spectral_table_encode(spectral_context *ctx,
                                                   const spectral_table *table,
                                                   const spectral_texts *like, int32_t flags,
                                                   const spectral_options *options,
                                                   spectral_encoding **out);

/** Writes the role that each column would have under `like`, without reading a value. Columns go
 * by their names, as in spectral_table_find(). They go by position if either side had no names,
 * and the table has just as many that are not left out. A missing one is #SPECTRAL_ERR_DATA. */
SPECTRAL_API spectral_status spectral_table_match(spectral_context *ctx,
                                                  const spectral_table *table,
                                                  const spectral_texts *like, spectral_role *roles);

/** Frees an encoding. */
SPECTRAL_API void spectral_encoding_free(spectral_encoding *encoding);

/** The points: dense, and not scaled. They have names unless the table had only nameless numbers.
 * Plain columns that lie side by side as the rows of a matrix are borrowed, not copied. */
SPECTRAL_API const spectral_matrix *spectral_encoding_points(const spectral_encoding *encoding);

/** The role that a column of the table got; #SPECTRAL_ROLE_AUTO if there is no such column. */
SPECTRAL_API spectral_role spectral_encoding_role(const spectral_encoding *encoding,
                                                  int64_t column);

/** What became of it, in words: "3 categories, with 1 gap". NULL if there is no such column. */
SPECTRAL_API const char *spectral_encoding_report(const spectral_encoding *encoding,
                                                  int64_t column);

/** The table's column that a column of the points came from; -1 if there is no such feature. */
SPECTRAL_API int64_t spectral_encoding_source(const spectral_encoding *encoding, int64_t feature);

/** @}
 * @name For readers of text files
 * How the library reads a string, for a program that must first find a file's header or separator.
 * @{ */

/** Bits that describe a number in a string, or a column of them. */
enum {
    SPECTRAL_CELL_POINT = 1,  /**< Its decimal mark may be the point. */
    SPECTRAL_CELL_COMMA = 2,  /**< Its decimal mark may be the comma. */
    SPECTRAL_CELL_MARKED = 4, /**< It has a point or a comma. */
    SPECTRAL_CELL_WORDED = 8, /**< It is yes or no, or has a unit that is no currency or "%". */
    SPECTRAL_CELL_STRICT = 16 /**< For a column: the other decimal mark is an error. */
};

/** Those bits for a number such as "12%", "€1.234,50", "(7)" or "3 kg"; 0 for anything else. */
SPECTRAL_API int32_t spectral_cell_number(const char *bytes, int64_t length);

/** 2 if a string means a missing value in any column, as "" and "NA" do; 1 if it does so only among
 * numbers and dates, as "?" and "none" do; otherwise 0. */
SPECTRAL_API int32_t spectral_cell_gap(const char *bytes, int64_t length);

/** Says which decimal marks a column of strings may have, for when its cells leave that open. With
 * both, such a column is refused. By default "1.234" has a decimal point, while "$1.234" and
 * "1,234" are refused. */
SPECTRAL_API spectral_status spectral_table_set_decimal(spectral_context *ctx,
                                                        spectral_table *table, int64_t column,
                                                        int32_t marks);

/** @} */

SPECTRAL_END_DECLS
#endif
