/* Ratings: one a row, or a grid of users by items. Also pairs of a user and an item. */
#include "encoding.h"
#include "headings.h"
#include "kinds.h"

enum { USER, ITEM, RATING, ROLES };

static input_labels number_names(const sheet *s, const sheet_column *c, const char *noun)
{
    const reader *r = s->r;
    lexicon known = {0};
    for (int64_t row = 0; row < s->rows; row++)
        if (!cells_at(&c->cells, row).length)
            reader_refuse(r, "%s names no %s", sheet_place(s, row, c), noun);
    int32_t *codes = reader_keep(reader_array(r, s->rows, sizeof *codes));
    lexicon_add_cells(r, &known, &c->cells, s->rows, codes);
    lexicon_merge(r, &known, key_of_name, false, codes, s->rows);
    lexicon_warn_of_odd_id(r, &known);
    /* These names are matched across files, so each has one spelling. */
    for (int64_t k = 0; k < known.count; k++)
        known.names[k] = key_of_name(r, known.names[k]);
    input_labels labels = {codes, lexicon_texts(r, &known)};
    lexicon_release(r, &known);
    return labels;
}

static void drop_unrated(const reader *r, double *values)
{
    input_ratings *ratings = &r->in->ratings;
    int64_t count = 0;
    for (int64_t row = 0; row < r->in->rows; row++)
        if (!isnan(values[row])) {
            ratings->users.codes[count] = ratings->users.codes[row];
            ratings->items.codes[count] = ratings->items.codes[row];
            values[count++] = values[row];
        }
    if (count < r->in->rows)
        reader_warn(r, "skipped %s without a rating", reader_count(r, r->in->rows - count, "row"));
    r->in->rows = count;
    ratings->values = reader_keep(values);
}

static void read_grid(sheet *s)
{
    const reader *r = s->r;
    sheet_column *users = s->index ? s->index : sheet_first_free(s);
    if (users != s->index && column_is_numeric(users) &&
        !column_is_called(s, users, USER_HEADINGS "|" ID_HEADINGS))
        users = NULL;
    sheet_settle_empty_rows(s, !users);
    if (users) {
        users->treatment = "users";
        column_want_cells(s, users);
    }
    number_block block =
        sheet_load_block(s, memset(reader_array(r, s->width, 1), true, (size_t)s->width));
    text_list items = {0};
    for (sheet_column *c = s->columns; c < s->columns + s->width; c++)
        if (!c->treatment) {
            column_finish_numbers(s, c,
                                  "if each row is one rating, use --user, --item and --rating");
            text_list_add(r, &items, c->name);
            c->treatment = "the ratings of an item each";
        }
    input_labels rows = users ? number_names(s, users, "user")
                              : (input_labels){NULL, counting_texts(r, 0, s->rows)};
    triplets rated = {0};
    for (int64_t row = 0; row < s->rows; row++)
        for (int64_t j = 0; j < block.width; j++)
            if (!isnan(block.values[row * block.width + j]))
                triplets_add(r, &rated, users ? rows.codes[row] : row, j,
                             block.values[row * block.width + j]);
    deliver_ratings(r, &rated, rows.names,
                    s->has_header ? text_list_finish(r, &items)
                                  : counting_texts(r, 0, items.count));
}

void deliver_ratings(const reader *r, const triplets *rated, spectral_texts *users,
                     spectral_texts *items)
{
    if (!rated->count)
        reader_refuse(r, "it has no rating");
    input_ratings *ratings = &r->in->ratings;
    input_labels *sides[] = {&ratings->users, &ratings->items};
    for (int side = 0; side < 2; side++) {
        int32_t *codes = reader_keep(reader_array(r, rated->count, sizeof *codes));
        for (int64_t e = 0; e < rated->count; e++)
            codes[e] = rated->places[2 * e + side];
        *sides[side] = (input_labels){codes, side ? items : users};
    }
    ratings->values = r->in->kind == INPUT_RATINGS ? reader_keep(rated->values) : NULL;
    r->in->rows = rated->count;
}

static bool has_many_gaps(const sheet *s, const sheet_column *c)
{
    for (int64_t row = 0; s->array && row < MIN(s->rows, SAMPLE_ROWS); row++)
        if (isnan(npy_at(s->array, row, c - s->columns)))
            return true;

    return 10 * (c->sample.numbers + c->sample.words) < 9 * s->sampled;
}

/* A list has up to four columns, counting a time, and names a user and an item in each row. */
static bool is_grid(const sheet *s)
{
    const input_options *options = s->r->options;
    int64_t count = sheet_free_count(s);
    if (s->r->in->kind != INPUT_RATINGS || options->user || options->item || options->rating ||
        sheet_find_free(s, RATING_HEADINGS) || sheet_find_free(s, ITEM_HEADINGS) || count < 2)
        return false;
    const sheet_column *first = sheet_first_free(s), *second = first + 1;
    while (second->treatment)
        second++;
    bool items_head_columns = numeral_count(second->name) > 1;
    return count > 4 || items_head_columns || has_many_gaps(s, first) || has_many_gaps(s, second);
}

/* A column's place among those that can have a role. */
static int64_t place_of(const sheet *s, const sheet_column *c)
{
    int64_t place = 0;
    for (const sheet_column *left = s->columns; left < c; left++)
        place += !left->treatment || span_among(span_of(left->treatment), "users|items|ratings");
    return place;
}

/* By flag, by heading, and else by position. With columns to spare, positions count only where all
 * roles are in the usual order. */
static void choose_columns(sheet *s, int count, sheet_column *chosen[ROLES])
{
    static const char *const flags[] = {"user", "item", "rating"};
    static const char *const treatments[] = {"users", "items", "ratings"};
    static const char *const headings[] = {USER_HEADINGS, ITEM_HEADINGS, RATING_HEADINGS};
    const input_options *options = s->r->options;
    const char *given[] = {options->user, options->item, options->rating};
    for (int role = 0; role < count; role++)
        chosen[role] = sheet_claim(s, flags[role], given[role], treatments[role]);
    for (int role = 0; role < count; role++) {
        if (!chosen[role])
            chosen[role] = sheet_find_free(s, headings[role]);
        if (chosen[role])
            chosen[role]->treatment = treatments[role];
    }
    for (sheet_column *c; (c = sheet_find_free(s, TIME_HEADINGS "|when|" RATING_HEADINGS));)
        c->treatment = "not used";

    int guessed = -1;
    bool usual_order = true;
    for (int role = 0; role < count; role++) {
        guessed = chosen[role] || guessed >= 0 ? guessed : role;
        if (!chosen[role])
            chosen[role] = sheet_first_free(s);
        if (!chosen[role])
            reader_refuse(s->r, "it has no column of %s; check --separator and --%s",
                          treatments[role], flags[role]);
        chosen[role]->treatment = treatments[role];
        usual_order &= place_of(s, chosen[role]) == role;
    }
    if (guessed >= 0 && !usual_order && sheet_free_count(s))
        reader_refuse(s->r, "it is not clear which column holds the %s; name it with --%s",
                      treatments[guessed], flags[guessed]);
}

/* Whether there are only columns of users and items, and perhaps of times. */
static bool lacks_ratings(const sheet *s)
{
    int64_t count = 0;
    for (const sheet_column *c = s->columns; c < s->columns + s->width; c++)
        count += !c->treatment && !column_is_called(s, c, TIME_HEADINGS "|when");
    const input_options *options = s->r->options;
    return options->may_lack_ratings && count == 2 && !options->rating &&
           !sheet_find_free(s, RATING_HEADINGS);
}

/* Each listed pair has the rating 1, which makes implicit feedback. */
static void rate_all_alike(const reader *r)
{
    double *values = reader_array(r, r->in->rows, sizeof *values);
    for (int64_t row = 0; row < r->in->rows; row++)
        values[row] = 1;
    r->in->ratings.values = reader_keep(values);
}

void read_ratings(sheet *s)
{
    input *in = s->r->in;
    if (is_grid(s)) {
        read_grid(s);
        return;
    }
    sheet_settle_empty_rows(s, false);
    sheet_column *chosen[ROLES] = {0};
    choose_columns(s, in->kind == INPUT_RATINGS && !lacks_ratings(s) ? ROLES : RATING, chosen);
    column_want_cells(s, chosen[USER]);
    column_want_cells(s, chosen[ITEM]);
    if (chosen[RATING])
        column_want_numbers(s, chosen[RATING]);
    sheet_load(s);
    in->rows = s->rows;
    in->ratings.users = number_names(s, chosen[USER], "user");
    in->ratings.items = number_names(s, chosen[ITEM], "item");
    if (chosen[RATING]) {
        column_finish_numbers(s, chosen[RATING], "mend it, or name another column with --rating");
        drop_unrated(s->r, chosen[RATING]->numbers);
    } else if (in->kind == INPUT_RATINGS) {
        rate_all_alike(s->r);
    }
}
