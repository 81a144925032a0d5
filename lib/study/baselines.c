/* The paper's three baselines under its ten variants. Variants of one matrix differ only in which
 * of its eigenvectors they take, so each matrix is solved once. */
#include "cluster/graphs.h"
#include "cluster/records.h"
#include "embed/labels.h"
#include "metrics/labels.h"
#include "neighbors/neighbors.h"
#include "spectrum/groups.h"
#include "study/tree.h"

#include <spectral/baselines.h>

enum {
    PRESET_LIMIT = SPECTRAL_PRESET_NSC_URSVDDP + 1,
    BASELINE_LIMIT = SPECTRAL_BASELINE_TREE + 1,
    MOST_CLUSTERS_A_CLASS = 8,
    USUAL_LEAST_CLASS = 15,
    USUAL_ROWS = 3000,
    USUAL_ROWS_A_CLASS = 40
};

/* Most of the vectors for eight clusters a class are noise, on which k-means turns an error of a
 * thousandth into other clusters. The scores would then depend on the solver. */
static const double TOLERANCE = 1e-6;

/* The presets from one of these up to the next have one matrix. Kamvar's is I - L / dmax, which has
 * the eigenvectors of L. */
static const int32_t FAMILIES[] = {SPECTRAL_PRESET_CSC_B, SPECTRAL_PRESET_NSC_B,
                                   SPECTRAL_PRESET_NSC_URSVD, PRESET_LIMIT};

typedef struct baseline_scores {
    handle handle;
    double error[BASELINE_LIMIT];
    double f1[BASELINE_LIMIT];
    const spectral_matrix *confusion[BASELINE_LIMIT];
} baseline_scores;

struct spectral_baselines {
    handle handle;
    const baseline_scores *of[PRESET_LIMIT]; /* NULL where a preset was not run */
};
_Static_assert(PRESET_LIMIT - 1 <= HANDLE_HOLDS, "the result holds each preset's scores");

typedef struct study {
    spectral_options options;
    const records *rows;
    int64_t groups;  /* the bound of `truth` */
    int64_t classes; /* the groups that take part */
    int32_t *truth;
    row_list train;
    row_list test;
    int32_t *labels; /* room for each row's cluster or class */
} study;

/* Marks in `group_of_row`, from 1, a sample of each class that is large enough. */
static spectral_status sample_classes(pool *scratch, const spectral_groups *classes, study *work,
                                      int32_t *group_of_row)
{
    spectral_context *ctx = scratch->ctx;
    int64_t least = option_int(ctx, &work->options, SPECTRAL_OPT_MIN_CLASS_SIZE);
    int64_t total = 0;
    for (int64_t c = 0; c < work->groups; c++) {
        int64_t size = classes->members.items[c].count;
        work->classes += size >= least;
        total += size >= least ? size : 0;
    }
    if (work->classes < 2 || total == 0)
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "the baselines need 2 classes of %" PRId64 " or more %s, but there are %" PRId64
                    "; see the option \"min-class-size\"",
                    least, member_noun(classes, 2), work->classes);
    if (work->classes < work->groups)
        warn(ctx, "%" PRId64 " classes of fewer than %" PRId64 " %s are left out",
             work->groups - work->classes, least, member_noun(classes, 2));
    int64_t most = option_int(ctx, &work->options, SPECTRAL_OPT_BASELINE_ROWS);
    most = MIN(most ? most : MAX(USUAL_ROWS, USUAL_ROWS_A_CLASS * work->classes), total);
    if (most < total)
        note_text(ctx, "sample", "about %" PRId64 " of %" PRId64 " %s, each class in proportion",
                  most, total, member_noun(classes, 2));
    for (int32_t c = 0; c < work->groups; c++) {
        const sample *members = &classes->members.items[c];
        int64_t count = members->count < least ? 0 : divide_up(members->count * most, total);
        const int32_t *chosen = spread_sample(scratch, members->count, count,
                                              option_seed(ctx, &work->options) + (uint64_t)c);
        if (!chosen)
            return SPECTRAL_ERR_MEMORY;
        for (int64_t i = 0; i < count; i++)
            group_of_row[members->rows[chosen[i]]] = c + 1;
    }
    return SPECTRAL_OK;
}

static spectral_status take_rows(pool *scratch, const spectral_groups *classes, study *work,
                                 records **out)
{
    OWNED records *all = NULL;
    spectral_status status =
        records_create(scratch->ctx, classes->documents, classes->points, &all);
    if (status)
        return status;
    int32_t *rows = pool_array(scratch, all->count, sizeof *rows);
    work->truth = pool_zeros(scratch, all->count, sizeof *work->truth);
    work->labels = pool_array(scratch, all->count, sizeof *work->labels);
    if (!rows || !work->truth || !work->labels)
        return SPECTRAL_ERR_MEMORY;
    if ((status = sample_classes(scratch, classes, work, work->truth)))
        return status;
    int64_t count = 0;
    for (int32_t row = 0; row < all->count; row++)
        if (work->truth[row]) {
            rows[count] = row;
            work->truth[count++] = work->truth[row] - 1;
        }
    return records_select(scratch->ctx, all, rows, count, out);
}

/* Holds out a share of the distinct rows, each with its copies. */
static spectral_status hold_out(pool *scratch, const spectral_matrix *rows, study *work)
{
    spectral_context *ctx = scratch->ctx;
    duplicate_rows equal = {0};
    spectral_status status = find_duplicate_rows(ctx, rows, scratch, &equal);
    if (status)
        return status;
    int64_t distinct = equal.group ? equal.distinct : rows->rows;
    if (distinct < 2)
        return fail(ctx, SPECTRAL_ERR_DATA, "all rows are equal, so none can be held out");
    int32_t *rank = pool_array(scratch, distinct, sizeof *rank);
    work->train.rows = pool_array(scratch, rows->rows, sizeof(int32_t));
    work->test.rows = pool_array(scratch, rows->rows, sizeof(int32_t));
    if (!rank || !work->train.rows || !work->test.rows)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t i = 0; i < distinct; i++)
        rank[i] = i;
    random_stream stream = random_open(~option_seed(ctx, &work->options), 0);
    random_shuffle(&stream, rank, distinct, distinct);
    double share = option_real(ctx, &work->options, SPECTRAL_OPT_TEST_SHARE);
    int64_t held = CLAMP(llround(share * (double)distinct), 1, distinct - 1);
    for (int32_t row = 0; row < rows->rows; row++) {
        row_list *side =
            rank[equal.group ? equal.group[row] : row] < held ? &work->test : &work->train;
        side->rows[side->count++] = row;
    }
    return SPECTRAL_OK;
}

static spectral_status record_scores(spectral_context *ctx, const study *work, int64_t count,
                                     const int32_t *truth, const int32_t *given,
                                     spectral_baseline baseline, baseline_scores *scores)
{
    OWNED spectral_matrix *confusion = NULL;
    spectral_status status =
        labels_tabulate(ctx, count, truth, work->groups, given, work->groups, &confusion);
    scores->confusion[baseline] = handle_hold(&scores->handle, confusion);
    if (!status)
        status = spectral_labels_score(ctx, count, truth, given, SPECTRAL_SCORE_ERROR_RATE,
                                       &scores->error[baseline]);
    if (status)
        return status;
    return spectral_labels_score(ctx, count, truth, given, SPECTRAL_SCORE_MACRO_F1,
                                 &scores->f1[baseline]);
}

static spectral_status score_clusters(spectral_context *ctx, const study *work,
                                      const solution *solved, const embedding_plan *plan,
                                      spectral_baseline baseline, baseline_scores *scores)
{
    OWNED spectral_matrix *votes = NULL;
    int64_t n = work->rows->count;
    int64_t k = MIN(work->classes << (baseline - SPECTRAL_BASELINE_NATURAL), n);
    OWNED spectral_matrix *embedding = NULL;
    spectral_status status = embed_for_labels(ctx, solved, plan, k, &embedding);
    if (!status)
        status = label_embedding(ctx, embedding, plan, k, work->labels, &(double){0});
    if (!status)
        status = labels_tabulate(ctx, n, work->labels, k, work->truth, work->groups, &votes);
    if (status)
        return status;
    const double *count = votes->values;
    for (int64_t row = 0; row < n; row++) {
        int64_t best = votes->start[work->labels[row]];
        for (int64_t e = best; e < votes->start[work->labels[row] + 1]; e++)
            best = count[e] > count[best] ? e : best;
        work->labels[row] = votes->column[best];
    }
    return record_scores(ctx, work, n, work->truth, work->labels, baseline, scores);
}

static spectral_status score_tree(spectral_context *ctx, const study *work, const solution *solved,
                                  const embedding_plan *plan, baseline_scores *scores)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *embedding = NULL;
    int64_t count = work->test.count;
    int32_t *truth = pool_array(&scratch, 2 * count, sizeof *truth);
    if (!truth)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = embed_for_labels(ctx, solved, plan, work->classes, &embedding);
    tree_request request = {embedding, work->truth, work->groups,
                            option_real(ctx, &work->options, SPECTRAL_OPT_TREE_COMPLEXITY),
                            work->labels};
    if (!status)
        status = tree_classify(ctx, &request, work->train, work->test);
    if (status)
        return status;
    for (int64_t i = 0; i < count; i++) {
        truth[i] = work->truth[work->test.rows[i]];
        truth[count + i] = work->labels[work->test.rows[i]];
    }
    return record_scores(ctx, work, count, truth, truth + count, SPECTRAL_BASELINE_TREE, scores);
}

static spectral_options options_for(spectral_context *ctx, const study *work, int32_t preset)
{
    spectral_options derived = options_derive(&work->options);
    option_force(&derived, SPECTRAL_OPT_PRESET, preset);
    /* Where the presets are compared, the rank is for those that have an SVD. */
    if (preset < SPECTRAL_PRESET_NSC_URSVD)
        option_unset(&derived, SPECTRAL_OPT_SVD);
    return options_under_preset(ctx, &derived);
}

static spectral_status score_preset(spectral_context *ctx, const study *work,
                                    const solution *solved, int32_t preset,
                                    spectral_baselines *result)
{
    int32_t twin = preset - SPECTRAL_PRESET_CSC_KA + SPECTRAL_PRESET_CSC_UR;
    if ((preset == SPECTRAL_PRESET_CSC_KA || preset == SPECTRAL_PRESET_CSC_KADP) &&
        result->of[twin]) {
        result->of[preset] = result->of[twin];
        return SPECTRAL_OK;
    }
    OWNED baseline_scores *scores = handle_create(ctx, sizeof *scores);
    if (!scores)
        return SPECTRAL_ERR_MEMORY;
    result->of[preset] = handle_hold(&result->handle, scores);
    embedding_plan plan;
    spectral_options options = options_for(ctx, work, preset);
    spectral_status status = plan_embedding(ctx, KIND_MESH, true, &options, &plan);
    for (int32_t b = SPECTRAL_BASELINE_NATURAL; !status && b < SPECTRAL_BASELINE_TREE; b++)
        status = score_clusters(ctx, work, solved, &plan, b, scores);
    return status ? status : score_tree(ctx, work, solved, &plan, scores);
}

/* Scores the presets from `first` up to `end`, which have one matrix. */
static spectral_status score_family(pool *scratch, study *work, int32_t first, int32_t end,
                                    spectral_baselines *result)
{
    spectral_context *ctx = scratch->ctx;
    OWNED features *data = NULL;
    OWNED spectral_graph *graph = NULL;
    OWNED solution *solved = NULL;
    const records *rows = work->rows;
    spectral_options options = options_for(ctx, work, first);
    embedding_plan plan;
    spectral_status status = rows->texts ? features_of_texts(ctx, rows->texts, &options, &data)
                                         : features_of_points(ctx, rows->points, &options, &data);
    if (!status && !work->test.rows)
        status = hold_out(scratch, data->rows, work);
    if (!status)
        status = graph_of_features(ctx, data, &options, &graph);
    if (!status)
        status = plan_embedding(ctx, KIND_MESH, true, &options, &plan);
    /* Some presets take one more vector than there are clusters. */
    int64_t most = MIN(MOST_CLUSTERS_A_CLASS * work->classes, rows->count) + 1;
    if (!status)
        status = solve_for_labels(ctx, graph, &plan, most, &solved);
    for (int32_t preset = first; !status && preset < end; preset++)
        status = score_preset(ctx, work, solved, preset, result);
    return status;
}

static spectral_status score_presets(pool *scratch, study *work, spectral_baselines *result)
{
    spectral_context *ctx = scratch->ctx;
    int32_t only = (int32_t)option_int(ctx, &work->options, SPECTRAL_OPT_PRESET);
    spectral_status status = SPECTRAL_OK;
    stage_begin(ctx, "baselines");
    mute_begin(ctx);
    if (only)
        status = score_family(scratch, work, only, only + 1, result);
    for (int i = 0; !only && !status && i + 1 < COUNT_OF(FAMILIES); i++)
        status = score_family(scratch, work, FAMILIES[i], FAMILIES[i + 1], result);
    mute_end(ctx);
    return status;
}

spectral_status spectral_baselines_evaluate(spectral_context *ctx, const spectral_groups *classes,
                                            const spectral_options *options,
                                            spectral_baselines **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, classes);
    if (status)
        return status;
    if (classes->graphs)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the baselines need documents or points: separate graphs have no embedding in "
                    "common");
    SCOPED pool scratch = scratch_open(ctx);
    OWNED records *rows = NULL;
    OWNED spectral_baselines *result = handle_create(ctx, sizeof *result);
    if (!result)
        return SPECTRAL_ERR_MEMORY;
    study work = {.options = options_derive(options), .groups = classes->members.count};
    option_suggest(&work.options, SPECTRAL_OPT_MIN_CLASS_SIZE, USUAL_LEAST_CLASS);
    option_suggest(&work.options, SPECTRAL_OPT_TEST_SHARE, 1.0 / 3);
    option_suggest(&work.options, SPECTRAL_OPT_TOLERANCE, TOLERANCE);
    status = take_rows(&scratch, classes, &work, &rows);
    work.rows = rows;
    if (!status)
        status = score_presets(&scratch, &work, result);
    if (status)
        return status;

    note_number(ctx, "classes", (double)work.classes);
    note_number(ctx, "rows", (double)rows->count);
    note_number(ctx, "tree_test_rows", (double)work.test.count);
    note_number(ctx, "tree_complexity", option_real(ctx, options, SPECTRAL_OPT_TREE_COMPLEXITY));
    note_number(ctx, "seed", (double)option_seed(ctx, options));
    options_warn_unused(ctx, options, EVERY_TOPIC);
    *out = handle_retain(result);
    return SPECTRAL_OK;
}

const char *spectral_baseline_name(spectral_baseline baseline)
{
    static const char *const names[BASELINE_LIMIT] = {NULL,         "natural",    "clusters-2",
                                                      "clusters-4", "clusters-8", "tree"};
    return baseline > 0 && baseline < BASELINE_LIMIT ? names[baseline] : NULL;
}

void spectral_baselines_free(spectral_baselines *baselines)
{
    handle_release(baselines);
}

static bool was_run(const spectral_baselines *baselines, int32_t preset, spectral_baseline baseline)
{
    return preset > 0 && preset < PRESET_LIMIT && baselines->of[preset] &&
           spectral_baseline_name(baseline);
}

double spectral_baselines_error(const spectral_baselines *baselines, int32_t preset,
                                spectral_baseline baseline)
{
    return was_run(baselines, preset, baseline) ? baselines->of[preset]->error[baseline] : NAN;
}

double spectral_baselines_f1(const spectral_baselines *baselines, int32_t preset,
                             spectral_baseline baseline)
{
    return was_run(baselines, preset, baseline) ? baselines->of[preset]->f1[baseline] : NAN;
}

const spectral_matrix *spectral_baselines_confusion(const spectral_baselines *baselines,
                                                    int32_t preset, spectral_baseline baseline)
{
    return was_run(baselines, preset, baseline) ? baselines->of[preset]->confusion[baseline] : NULL;
}
