#include "report.h"

enum { DEFAULT_TOP = 10 };

static const spectral_completion *fit_model(command *cmd, const char *path)
{
    cmd->reading.kind = INPUT_RATINGS;
    cmd->reading.may_lack_ratings = true;
    const input *in = read_input(cmd, path);
    const input_ratings *given = &in->ratings;
    spectral_ratings *ratings = NULL;
    must_for(cmd, in->name,
             spectral_ratings_create(cmd->ctx, in->rows, given->users.codes, given->items.codes,
                                     given->values, given->users.names, given->items.names,
                                     &ratings));
    OWN(ratings, spectral_ratings_free);
    spectral_completion *model = NULL;
    must(cmd, spectral_completion_fit(cmd->ctx, ratings, cmd->options, &model));
    OWN(model, spectral_completion_free);
    return model;
}

static const spectral_completion *load_model(command *cmd, const char *path)
{
    static const char *const fitting[] = {"method", "rank",         "lambda",    "biases",
                                          "sweeps", "bias-penalty", "neighbors", "confidence"};
    for (int i = 0; i < COUNT_OF(fitting); i++)
        if (flag_text(cmd, fitting[i]))
            die_of_usage(cmd, "--%s is for fitting, and --model is already fitted", fitting[i]);
    spectral_completion *model = NULL;
    must_for(cmd, path, spectral_completion_load(cmd->ctx, read_bytes(cmd, path), &model));
    OWN(model, spectral_completion_free);
    return model;
}

static const spectral_texts *ids_of(const spectral_completion *model, spectral_side side)
{
    return spectral_ratings_ids(spectral_completion_ratings(model), side);
}

static int64_t size_of(const spectral_completion *model, spectral_side side)
{
    return spectral_ratings_size(spectral_completion_ratings(model), side);
}

/* The model's number for each row of a column; -1 where it has none. */
static const int32_t *numbers_of(command *cmd, const spectral_completion *model, spectral_side side,
                                 const input_labels *column, int64_t rows)
{
    int32_t *known = allocate(spectral_texts_count(column->names), sizeof *known);
    must(cmd, spectral_ratings_find(cmd->ctx, spectral_completion_ratings(model), side,
                                    column->names, known));
    int32_t *numbers = allocate(rows, sizeof *numbers);
    int64_t unknown = 0;
    for (int64_t row = 0; row < rows; row++) {
        numbers[row] = column->codes[row] < 0 ? -1 : known[column->codes[row]];
        unknown += numbers[row] < 0;
    }
    report_number(cmd, side == SPECTRAL_SIDE_USERS ? "pairs_with_new_user" : "pairs_with_new_item",
                  (double)unknown);
    return numbers;
}

static void report_errors(command *cmd, const input *in, const double *predictions)
{
    double squares = 0, magnitudes = 0;
    for (int64_t row = 0; row < in->rows; row++) {
        double error = predictions[row] - in->ratings.values[row];
        squares += error * error;
        magnitudes += fabs(error);
    }
    report_number(cmd, "test_rmse", sqrt(squares / (double)in->rows));
    report_number(cmd, "test_mae", magnitudes / (double)in->rows);
}

static void predict_pairs(command *cmd, const spectral_completion *model, const char *path,
                          input_kind kind)
{
    input_options reading = cmd->reading;
    reading.kind = kind;
    reading.may_lack_ratings = false;
    reading.rating = kind == INPUT_RATINGS ? reading.rating : NULL;
    const input *in = read_input_as(cmd, path, &reading);
    const input_labels *users = &in->ratings.users;
    const input_labels *items = &in->ratings.items;
    report_number(cmd, "pairs", (double)in->rows);
    const int32_t *user_numbers = numbers_of(cmd, model, SPECTRAL_SIDE_USERS, users, in->rows);
    const int32_t *item_numbers = numbers_of(cmd, model, SPECTRAL_SIDE_ITEMS, items, in->rows);
    double *predictions = allocate(in->rows, sizeof *predictions);
    must(cmd, spectral_completion_predict(cmd->ctx, model, in->rows, user_numbers, item_numbers,
                                          predictions));
    if (kind == INPUT_RATINGS)
        report_errors(cmd, in, predictions);

    table rows = {.rows = in->rows};
    table_add(&rows, (table_column){"user", .int32s = users->codes, .texts = users->names});
    table_add(&rows, (table_column){"item", .int32s = items->codes, .texts = items->names});
    table_add(&rows, (table_column){"rating", .reals = predictions, .in_npy = true});
    write_table(cmd, cmd->output, &rows);
}

/* The one user of --for, whose id is then *ids, or else all. Returns how many. */
static int64_t choose_users(command *cmd, const spectral_completion *model, int32_t *users,
                            const spectral_texts **ids)
{
    const char *id = flag_text(cmd, "for");
    if (!id) {
        *ids = ids_of(model, SPECTRAL_SIDE_USERS);
        for (int32_t user = 0; user < size_of(model, SPECTRAL_SIDE_USERS); user++)
            users[user] = user;
        return size_of(model, SPECTRAL_SIDE_USERS);
    }
    const spectral_texts *one = texts_of(cmd, 1, &id);
    must(cmd, spectral_ratings_find(cmd->ctx, spectral_completion_ratings(model),
                                    SPECTRAL_SIDE_USERS, one, users));
    if (users[0] < 0)
        warn_user(cmd, "the user %s has no ratings, so these are the best items for anyone", id);
    *ids = one;
    return 1;
}

static void recommend(command *cmd, const spectral_completion *model, int64_t top)
{
    const spectral_texts *ids = NULL;
    int32_t *users = allocate(size_of(model, SPECTRAL_SIDE_USERS), sizeof *users);
    const int64_t count = choose_users(cmd, model, users, &ids);
    top = top < size_of(model, SPECTRAL_SIDE_ITEMS) ? top : size_of(model, SPECTRAL_SIDE_ITEMS);
    int32_t *owners = allocate(count * top, sizeof *owners);
    int32_t *items = allocate(count * top, sizeof *items);
    double *ratings = allocate(count * top, sizeof *ratings);
    must(cmd, spectral_completion_recommend(cmd->ctx, model, count, users, top, items, ratings));

    table rows = {0};
    for (int64_t i = 0; i < count * top; i++) {
        owners[rows.rows] = (int32_t)(i / top);
        items[rows.rows] = items[i];
        ratings[rows.rows] = ratings[i];
        rows.rows += items[i] >= 0;
    }
    table_add(&rows, (table_column){"user", .int32s = owners, .texts = ids, .in_npy = true});
    table_add(&rows, (table_column){"item", .int32s = items,
                                    .texts = ids_of(model, SPECTRAL_SIDE_ITEMS), .in_npy = true});
    table_add(&rows, (table_column){"rating", .reals = ratings, .in_npy = true});
    write_table(cmd, cmd->output, &rows);
}

/* Writes the users' or items' factors, or their clusters, as the flag of this name asks. */
static void describe_side(command *cmd, const spectral_completion *model, const char *name)
{
    const spectral_side side =
        flag_is(cmd, name, "users") ? SPECTRAL_SIDE_USERS : SPECTRAL_SIDE_ITEMS;
    const spectral_matrix *factors = spectral_completion_factors(model, side);
    if (!factors)
        die("--%s needs a model with factors: use --method factorization", name);
    table rows = {.rows = size_of(model, side)};
    table_add(&rows, (table_column){side == SPECTRAL_SIDE_USERS ? "user" : "item",
                                    .texts = ids_of(model, side)});
    if (!strcmp(name, "factors")) {
        table_add_matrix(cmd, &rows, "f", factors);
    } else {
        /* The factors share one unit, and their lengths say how much each matters. */
        spectral_options *options = NULL;
        must(cmd, spectral_options_create(cmd->ctx, &options));
        OWN(options, spectral_options_free);
        must(cmd, spectral_options_parse(cmd->ctx, options, "scaling", "none"));
        if (flag_text(cmd, "seed"))
            must(cmd, spectral_options_parse(cmd->ctx, options, "seed", flag_text(cmd, "seed")));
        spectral_clustering *clustering = NULL;
        int64_t k = flag_int(cmd, "clusters", 1, INT32_MAX, SPECTRAL_AUTO);
        must(cmd, spectral_cluster_points(cmd->ctx, factors, k, options, &clustering));
        OWN(clustering, spectral_clustering_free);
        report_number(cmd, "clusters", (double)spectral_clustering_count(clustering));
        table_add(&rows, (table_column){"cluster", .in_npy = true,
                                        .int32s = spectral_clustering_labels(clustering)});
    }
    write_table(cmd, cmd->output, &rows);
}

/* The one flag that says what to write, or NULL. */
static const char *choose_task(const command *cmd)
{
    static const char *const tasks[] = {"pairs", "test", "top", "cluster", "factors"};
    const char *task = flag_text(cmd, "for") && !flag_text(cmd, "top") ? "for" : NULL;
    for (int i = 0; i < COUNT_OF(tasks); i++) {
        if (task && flag_text(cmd, tasks[i]))
            die_of_usage(cmd, "--%s and --%s ask for different results; give one", task, tasks[i]);
        task = flag_text(cmd, tasks[i]) ? tasks[i] : task;
    }
    if (flag_text(cmd, "clusters") && !flag_text(cmd, "cluster"))
        die_of_usage(cmd, "-k needs --cluster users or --cluster items");
    (void)flag_int(cmd, "clusters", 1, INT32_MAX, SPECTRAL_AUTO);
    return task;
}

static void run_complete(command *cmd)
{
    const char *saved = flag_text(cmd, "model");
    if ((saved != NULL) == (cmd->operand_count > 0))
        die_of_usage(cmd, "give either a file of ratings or --model");
    const char *task = choose_task(cmd);
    const int64_t top = flag_int(cmd, "top", 1, INT32_MAX, DEFAULT_TOP);
    const spectral_completion *model =
        saved ? load_model(cmd, saved) : fit_model(cmd, cmd->operands[0]);
    report_notes(cmd);
    if (flag_text(cmd, "save")) {
        spectral_bytes *bytes = NULL;
        must(cmd, spectral_completion_save(cmd->ctx, model, &bytes));
        write_model(cmd, flag_text(cmd, "save"), bytes);
    }

    if (flag_text(cmd, "pairs"))
        predict_pairs(cmd, model, flag_text(cmd, "pairs"), INPUT_PAIRS);
    else if (flag_text(cmd, "test"))
        predict_pairs(cmd, model, flag_text(cmd, "test"), INPUT_RATINGS);
    else if (flag_text(cmd, "cluster") || flag_text(cmd, "factors"))
        describe_side(cmd, model, task);
    else if (task || cmd->output || !flag_text(cmd, "save"))
        recommend(cmd, model, top);
}

const verb complete_verb = {
    .name = "complete",
    .operands = "[FILE]",
    .most_operands = 1,
    .summary = "Predict missing ratings, and recommend items",
    .description =
        "Fits a model to rows of user, item and rating, with any ids, or to a grid of users by "
        "items with gaps. Writes user,item,rating: for the given pairs, or else for each user's "
        "best items among those not yet rated. Rows of just a user and an item, such as purchases, "
        "are implicit feedback, as are ratings that are all equal. They get preferences from 0 to "
        "1. With --save alone it writes just the "
        "model.",
    .examples = "spectral complete ratings.csv --pairs wanted.csv\n"
                "spectral complete ratings.csv --save films.model\n"
                "spectral complete --model films.model --top 5 --for alice\n"
                "spectral complete ratings.csv --cluster users -k 4",
    .flags =
        (const flag[]){
            {"method", .option = "completion"},
            {"pairs", "FILE", .help = "Predict these rows of user and item, in their order."},
            {"test", "FILE", .help = "Predict these known ratings, and report the errors."},
            {"top", "N", .help = "How many items to recommend to each user: 10 by default."},
            {"for", "USER", .help = "Recommend to this user alone."},
            {"cluster", "users|items", .help = "Write spectral clusters of the factors instead."},
            {"clusters", "N", "How many clusters; by default the count is chosen.", .letter = 'k'},
            {"factors", "users|items", .help = "Write the factors instead."},
            {"save", "MODEL", "Save the model. It includes the ratings.", .writes = true},
            {"model", "MODEL", .help = "Use a saved model in place of a file of ratings."},
            {0}},
    .topics = "ratings",
    .options = "neighbors",
    .input_kinds = 1 << INPUT_RATINGS,
    .without = "completion keep",
    .run = run_complete};
