/* Besides the distance between means, each row votes for its own nearest centroid. The votes tell a
 * mixed group, and how well the rows fit tells one that is unlike every class. */
#include "core/sort.h"
#include "spectrum/centroid.h"
#include "spectrum/term_table.h"

/* The mean of this many rows is as good as that of all, and a task stays short. */
enum { ENOUGH_ROWS = 16384, FEWEST_ROWS = 256 };
static const double TASK_NANOS = 5e7;

typedef struct survey_job {
    const centroids *model;
    const group_source *source;
    sample_list samples;
    int32_t *place;
    term_table *tables;
    ranked *prints; /* for each worker, one for each row */
    int64_t most_rows;
    double *memory;
    int64_t worker_doubles;

    const inquiry *asked;  /* when comparing */
    const sample *classes; /* when observing habits: whose rows the samples are */
    int64_t first_class;
} survey_job;

typedef struct survey {
    int64_t own; /* the class that the rows were part of, or -1 */
    double own_size;
    double rows;     /* without the empty ones */
    double evidence; /* how many independent rows they are worth */
    double *distances;
    double *row_distances;
    double *votes;
    double voters;
    double fit;
    double fit_square;
    /* Of term counts. */
    double familiarity;
    double cohesion;    /* the mean product of two different rows */
    double *affinities; /* the mean product of a row and each centroid */
} survey;

static void count_vote(survey *found, int64_t nearest, double fit)
{
    found->votes[nearest]++;
    found->voters++;
    found->fit += fit;
    found->fit_square += fit * fit;
}

/* Scores the uses from `first` to `end`, which are one row's. Returns its print: its product with
 * itself, and a hash. */
static ranked survey_document(const survey_job *work, const term_table *table, int64_t first,
                              int64_t end, survey *found)
{
    const centroids *model = work->model;
    const spectral_matrix *means = model->means;
    double *restrict score = found->row_distances;
    memset(score, 0, (size_t)model->class_count * sizeof *score);
    double square = 0;
    uint64_t hash = 0;
    for (const term_use *use = table->uses + first; use < table->uses + end; use++) {
        ((double *)table->extra)[use->term] += use->count;
        int32_t term = work->place[table->column[use->term]];
        double weighted = use->count * (term < 0 ? model->unknown_weight : model->weight[term]);
        square += weighted * use->count;
        hash = (hash + (uint64_t)use->term + 1) * 0x9E3779B97F4A7C15U;
        if (term < 0)
            continue;
        const int64_t start = means->start[term], length = means->start[term + 1] - start;
        const double *mean = (const double *)means->values + start;
        if (length == model->class_count) /* as for the common terms, which are most uses */
            for (int64_t c = 0; c < length; c++)
                score[c] -= weighted * mean[c];
        else
            for (int64_t i = 0; i < length; i++)
                score[means->column[start + i]] -= weighted * mean[i];
    }
    if (found->own >= 0)
        score[found->own] = (score[found->own] * found->own_size + square) / (found->own_size - 1);
    for (int64_t c = 0; c < model->class_count; c++)
        found->distances[c] += score[c] /= model->length[c];
    int64_t nearest = least_index(score, model->class_count, -1);
    double fit = -score[nearest] / sqrt(square);
    if (fit > 1e-9)
        count_vote(found, nearest, MIN(fit, 1));
    return (ranked){square, (int64_t)(hash >> 1)};
}

/* Copies of a text, such as retweets, show no more than one of them does. `square` is the sum of
 * the products of all pairs of rows. */
static void discount_copies(ranked *prints, int64_t rows, double square, survey *found)
{
    sort_ranked(prints, rows);
    double equal_pairs = 0;
    for (int64_t i = 0, first = 0; i < rows; i++) {
        if (prints[i].key != prints[first].key || prints[i].index != prints[first].index)
            first = i;
        equal_pairs += (double)(2 * (i - first) + 1);
        square -= (double)(2 * (i - first) + 1) * prints[i].key;
    }
    const double pairs = (double)rows * (double)rows;
    found->cohesion = pairs > equal_pairs ? square / (pairs - equal_pairs) : 0;
    found->evidence = pairs / MAX(equal_pairs, 1);
}

static void survey_terms(const survey_job *work, const sample *part, int worker, survey *found)
{
    const centroids *model = work->model;
    term_table *table = &work->tables[worker];
    term_table_fill(table, work->source->rows, part);
    term_table_normalize(table);
    ranked *prints = work->prints + worker * work->most_rows;
    int64_t printed = 0;
    for (int64_t row = 0; row < table->rows; row++)
        if (table->start[row] < table->start[row + 1])
            prints[printed++] =
                survey_document(work, table, table->start[row], table->start[row + 1], found);

    const double *sum = table->extra;
    double square = 0;
    for (int64_t i = 0; i < table->terms; i++) {
        int32_t term = work->place[table->column[i]];
        square += sum[i] * sum[i] * (term < 0 ? model->unknown_weight : model->weight[term]);
        if (term >= 0)
            found->familiarity += model->familiarity[term] * table->users[i];
    }
    found->familiarity /= (double)MAX(table->use_count, 1);
    double rows = MAX(found->rows, 1);
    discount_copies(prints, printed, square, found);
    for (int64_t c = 0; c < model->class_count; c++) {
        found->affinities[c] = MAX(-found->distances[c] * model->length[c] / rows, 0);
        found->distances[c] = square > 0 ? MAX(1 + found->distances[c] / sqrt(square), 0) : 1;
    }
}

static void square_gaps(const centroids *model, const double *point, double *restrict squares)
{
    memset(squares, 0, (size_t)model->class_count * sizeof *squares);
    for (int64_t j = 0; j < model->means->rows; j++) {
        const double *mean = row_values(model->means, j);
        for (int64_t c = 0; c < model->class_count; c++)
            squares[c] += model->weight[j] * (point[j] - mean[c]) * (point[j] - mean[c]);
    }
}

static void survey_points(const survey_job *work, const sample *part, survey *found)
{
    const centroids *model = work->model;
    int64_t columns = model->means->rows;
    double *point = found->affinities + model->class_count;
    double *mean = point + columns;
    for (int64_t i = 0; i < part->count; i++) {
        read_point(work->source, part->rows[i], point);
        for (int64_t j = 0; j < columns; j++)
            mean[j] += point[j] / (double)part->count;
        square_gaps(model, point, found->row_distances);
        if (found->own >= 0)
            found->row_distances[found->own] *= pow(found->own_size / (found->own_size - 1), 2);
        int64_t nearest = least_index(found->row_distances, model->class_count, -1);
        count_vote(found, nearest, exp(-0.5 * found->row_distances[nearest]));
    }
    square_gaps(model, mean, found->distances);
    for (int64_t c = 0; c < model->class_count; c++)
        found->distances[c] = sqrt(found->distances[c]);
}

/* The shares of the rows that vote for other classes than this one: in all, and for any one. */
static double stray_share(const survey *found, int64_t own)
{
    return (found->voters - found->votes[own]) / MAX(found->rows, 1);
}

static double rival_share(const centroids *model, const survey *found, int64_t own)
{
    double most = 0;
    for (int64_t c = 0; c < model->class_count; c++)
        most = c == own ? most : MAX(most, found->votes[c]);
    return most / MAX(found->rows, 1);
}

static class_habit habit_of(const centroids *model, const survey *found)
{
    double rows = MAX(found->rows, 1);
    double fit = found->fit / rows;
    return (class_habit){fit, sqrt(MAX(found->fit_square / rows - fit * fit, 0)),
                         stray_share(found, found->own), rival_share(model, found, found->own),
                         found->affinities[found->own]};
}

/* Whether the rows fit their classes clearly less well than those classes' own rows do. */
static bool fits_none(const centroids *model, const survey *found, int64_t nearest)
{
    double rows = found->rows;
    const class_habit *usual = &model->habit[nearest];
    double expected = (rows - found->voters) * usual->fit;
    for (int64_t c = 0; c < model->class_count; c++)
        expected += found->votes[c] * MIN(model->habit[c].fit, usual->fit);
    return found->voters == 0 || found->fit < 0.01 * expected ||
           found->fit + 3 * usual->fit_deviation * rows / sqrt(found->evidence) < 0.8 * expected;
}

/* By how much a share of the rows is above the usual one, past three standard errors. */
static double sure_excess(double share, double usual, double rows)
{
    usual = CLAMP(usual, 0.02, 0.98);
    return rows > 2 ? share - usual - 3 * sqrt(usual * (1 - usual) / rows) : -1;
}

/* A real group is no random sample of its class, so its shares get some slack. Where single rows
 * often stray, a second class stands out by its own votes long before it does in their sum. */
static bool is_mixed(const centroids *model, const survey *found, int64_t nearest)
{
    const class_habit *usual = &model->habit[nearest];
    const double rows = found->evidence;
    return sure_excess(stray_share(found, nearest), usual->stray, rows) > 0.1 ||
           sure_excess(rival_share(model, found, nearest), usual->rival, rows) > 0.05 + 0.5 / rows;
}

/* Whether the rows have words in common that no class has. In any mix of the classes, rows are on
 * average no more like each other than like the best of the centroids. Words that all classes use
 * shrink that gap, so a slighter one will do if the rows' true mean also points well away from the
 * class's: products of different rows estimate both means' lengths without the rows' noise. */
static bool coheres_apart(const centroids *model, const survey *found, int64_t nearest)
{
    double best = 0;
    for (int64_t c = 0; c < model->class_count; c++)
        best = MAX(best, found->affinities[c]);
    const bool points_away = found->affinities[nearest] <
                             0.8 * sqrt(MAX(found->cohesion, 0) * model->habit[nearest].affinity);
    return found->rows >= 10 && found->evidence > 5 &&
           best < (points_away ? 0.9 : 0.7) * found->cohesion;
}

/* Words that were shuffled, or are of another language, are on average as rare in the training data
 * as a word picked from its vocabulary, or rarer. Where all words are about as common, only the
 * rows' fit can tell. */
static bool is_foreign(const centroids *model, const survey *found, bool fits_no_class)
{
    double lead = model->usual_familiarity - model->chance_familiarity;
    if (lead < 0.5 * model->chance_familiarity)
        return fits_no_class;
    return found->familiarity < model->chance_familiarity + 0.2 * lead;
}

static void write_verdict(const survey_job *work, int64_t index, const survey *found)
{
    const centroids *model = work->model;
    spectral_verdicts *verdicts = work->asked->verdicts[SPECTRAL_CLASSIFIER_CENTROID];
    int64_t place = inquiry_place(work->asked, index);
    int64_t rows = work->samples.items[index].count;
    memcpy(verdict_distances(verdicts, place), found->distances,
           (size_t)model->class_count * sizeof(double));
    int64_t nearest = least_index(found->distances, model->class_count, -1);
    bool mixed = is_mixed(model, found, nearest);
    /* A narrow part of a class coheres too, but its rows vote for the class and are close to it. */
    const class_habit *usual = &model->habit[nearest];
    bool unusual = mixed || found->affinities[nearest] < 0.6 * usual->affinity ||
                   sure_excess(stray_share(found, nearest), usual->stray, found->evidence) > 0;
    bool none =
        fits_none(model, found, nearest) || (unusual && coheres_apart(model, found, nearest));
    verdicts->flags[place] = none ? SPECTRAL_VERDICT_NONE : mixed ? SPECTRAL_VERDICT_MIXED : 0;
    if (model->users && rows > 1 && is_foreign(model, found, none))
        verdicts->flags[place] |= VERDICT_FOREIGN;
    verdicts->certainties[place] = rows < work->asked->samples.items[index].count
                                       ? SPECTRAL_VERDICT_ESTIMATED
                                       : SPECTRAL_VERDICT_EXACT;
}

static void survey_range(void *job, int64_t begin, int64_t end, int worker)
{
    const survey_job *work = job;
    int64_t classes = work->model->class_count;
    double *memory = work->memory + worker * work->worker_doubles;
    for (int64_t i = begin; i < end; i++) {
        const sample *part = &work->samples.items[i];
        memset(memory, 0, (size_t)work->worker_doubles * sizeof *memory);
        survey found = {.own = -1, .distances = memory, .row_distances = memory + classes};
        found.votes = memory + 2 * classes;
        found.affinities = memory + 3 * classes;
        found.rows = found.evidence = (double)(part->count - source_empty_rows(work->source, part));
        if (work->classes) {
            found.own = work->first_class + i;
            found.own_size = (double)work->classes[i].count;
            if (found.own_size < 2)
                continue;
        }
        if (work->tables)
            survey_terms(work, part, worker, &found);
        else
            survey_points(work, part, &found);
        if (work->classes)
            work->model->habit[found.own] = habit_of(work->model, &found);
        else
            write_verdict(work, i, &found);
    }
}

static double row_nanos(const survey_job *work)
{
    const spectral_matrix *rows = work->source->rows;
    double length = work->model->users ? mean_row_length(rows) : (double)work->model->means->rows;
    return 20 + length * (8 + 0.5 * (double)work->model->class_count);
}

/* Surveys at most `enough` rows of each sample. */
static spectral_status run_survey(spectral_context *ctx, survey_job *work, sample_list samples,
                                  int64_t enough)
{
    SCOPED pool scratch = scratch_open(ctx);
    const group_source *source = work->source;
    work->samples = sample_list_open(&scratch, samples.count);
    spectral_status status = work->samples.items ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    double rows = 0;
    for (int64_t i = 0; i < samples.count && !status; i++) {
        random_stream stream = random_open(source->seed, 0);
        rows += (double)MIN(samples.items[i].count, enough);
        work->most_rows = MAX(work->most_rows, MIN(samples.items[i].count, enough));
        if (samples.items[i].count <= enough)
            work->samples.items[work->samples.count++] = samples.items[i];
        else
            status = samples_draw(&scratch, &samples.items[i], enough, 1, false, &stream,
                                  &work->samples);
    }
    bool terms = source->recipe.term_counts;
    if (!status && terms)
        status = centroids_match(&scratch, work->model, source, &work->place);
    if (status)
        return status;

    int64_t classes = work->model->class_count;
    work->worker_doubles = round_up(4 * classes + (terms ? 0 : 2 * work->model->means->rows), 8);
    work->memory = pool_array(&scratch, parallel_workers(ctx) * work->worker_doubles, 8);
    if (terms) {
        work->most_rows = round_up(work->most_rows, 4); /* a cache line */
        work->prints =
            pool_array(&scratch, parallel_workers(ctx) * work->most_rows, sizeof(ranked));
        work->tables = term_tables_allocate(&scratch, source->rows, work->samples, sizeof(double));
    }
    if (!work->memory || (terms && (!work->prints || !work->tables)))
        return SPECTRAL_ERR_MEMORY;
    return parallel_for(ctx, samples.count, 100 + row_nanos(work) * rows / (double)samples.count,
                        survey_range, work);
}

spectral_status centroids_observe(spectral_context *ctx, const centroids *model, int64_t first,
                                  const group_source *source, sample_list classes)
{
    survey_job work = {
        .model = model, .source = source, .classes = classes.items, .first_class = first};
    return run_survey(ctx, &work, classes, CLAMP(65536 / model->class_count, 64, 2048));
}

spectral_status centroids_compare(spectral_context *ctx, const centroids *model,
                                  const inquiry *asked)
{
    survey_job work = {.model = model, .source = asked->source, .asked = asked};
    bool exact = asked->source->curves == SPECTRAL_CURVES_EXACT;
    double enough = CLAMP(TASK_NANOS / row_nanos(&work), FEWEST_ROWS, ENOUGH_ROWS);
    return run_survey(ctx, &work, asked->samples, exact ? INT64_MAX : (int64_t)enough);
}
