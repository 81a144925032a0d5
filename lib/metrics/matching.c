/* The assignment problem, by shortest augmenting paths. Each column has a price, and each matched
 * row holds a column of its greatest gain less price. A new row bids along the path that loses the
 * least, which ends at a free column or with a row that gives its column up. A search touches only
 * the entries that it reaches, so a sparse table of very many labels stays cheap. */
#include "core/sort.h"
#include "metrics/labels.h"

typedef struct column_state {
    double price;
    double gain;      /* of the row that holds it */
    double loss;      /* along the best path to it, in this search */
    double bid;       /* the gain of the row on that path */
    int32_t holder;   /* or -1 */
    int32_t bidder;   /* the row on that path */
    int32_t searcher; /* the row whose search last reached it, or -1 */
    bool settled;
} column_state;

typedef struct matching {
    const spectral_matrix *gains;
    int32_t *column_of_row;
    column_state *columns;
    ranked *queue; /* a binary heap of held columns, by loss */
    int64_t queued;
    int32_t *settled;
    int64_t steps;
    /* The best end of a path so far: a free column, or -1 and a row that is left without one. */
    double least_loss;
    int32_t last_column;
    int32_t last_row;
} matching;

static void queue_push(matching *match, ranked item)
{
    int64_t place = match->queued++;
    for (; place > 0 && item.key < match->queue[(place - 1) / 2].key; place = (place - 1) / 2)
        match->queue[place] = match->queue[(place - 1) / 2];
    match->queue[place] = item;
}

static ranked queue_pop(matching *match)
{
    ranked *queue = match->queue;
    ranked top = queue[0];
    ranked item = queue[--match->queued];
    int64_t place = 0;
    for (int64_t child = 1; child < match->queued; place = child, child = 2 * child + 1) {
        child += child + 1 < match->queued && queue[child + 1].key < queue[child].key;
        if (item.key <= queue[child].key)
            break;
        queue[place] = queue[child];
    }
    queue[place] = item;
    return top;
}

/* Extends the paths through `row`; `loss` is what is lost if it ends up with no column. */
static void bid_from(matching *match, int32_t searcher, int32_t row, double loss)
{
    const spectral_matrix *gains = match->gains;
    if (loss < match->least_loss) {
        match->least_loss = loss;
        match->last_column = -1;
        match->last_row = row;
    }
    int64_t first = row_start(gains, row);
    match->steps += row_length(gains, row);
    for (int64_t e = 0; e < row_length(gains, row); e++) {
        int32_t index = gains->start ? gains->column[first + e] : (int32_t)e;
        column_state *column = &match->columns[index];
        double gain = real_at(gains->values, gains->type, first + e);
        double total = loss - (gain - column->price);
        if (gain <= 0 || total >= match->least_loss ||
            (column->searcher == searcher && (column->settled || total >= column->loss)))
            continue;
        column->loss = total;
        column->bid = gain;
        column->bidder = row;
        column->searcher = searcher;
        column->settled = false;
        if (column->holder >= 0) {
            queue_push(match, (ranked){total, index});
        } else {
            match->least_loss = total;
            match->last_column = index;
        }
    }
}

static void augment(matching *match)
{
    int32_t index = match->last_column;
    if (index < 0) {
        index = match->column_of_row[match->last_row];
        match->column_of_row[match->last_row] = -1;
    }
    while (index >= 0) {
        column_state *column = &match->columns[index];
        column->holder = column->bidder;
        column->gain = column->bid;
        SWAP(index, match->column_of_row[column->holder]);
    }
}

static void add_row(matching *match, int32_t row)
{
    int64_t settled = 0;
    match->queued = 0;
    match->least_loss = INFINITY;
    match->column_of_row[row] = -1;
    bid_from(match, row, row, 0);
    while (match->queued > 0 && match->queue[0].key < match->least_loss) {
        int64_t index = queue_pop(match).index;
        column_state *column = &match->columns[index];
        if (column->settled)
            continue;
        column->settled = true;
        match->settled[settled++] = (int32_t)index;
        bid_from(match, row, column->holder, column->loss + column->gain - column->price);
    }
    for (int64_t i = 0; i < settled; i++) {
        column_state *column = &match->columns[match->settled[i]];
        column->price += match->least_loss - column->loss;
    }
    augment(match);
}

enum { STEPS_BETWEEN_CHECKS = 1 << 16 };

spectral_status match_best(spectral_context *ctx, const spectral_matrix *gains,
                           int32_t *column_of_row)
{
    SCOPED pool scratch = scratch_open(ctx);
    matching match = {.gains = gains, .column_of_row = column_of_row};
    match.columns = pool_array(&scratch, gains->columns, sizeof *match.columns);
    match.settled = pool_array(&scratch, gains->columns, sizeof *match.settled);
    match.queue = pool_array(&scratch, spectral_matrix_entries(gains), sizeof *match.queue);
    if (!match.columns || !match.settled || !match.queue)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t column = 0; column < gains->columns; column++)
        match.columns[column] = (column_state){.holder = -1, .searcher = -1};
    for (int32_t row = 0; row < gains->rows; row++) {
        add_row(&match, row);
        if (match.steps < STEPS_BETWEEN_CHECKS)
            continue;
        match.steps = 0;
        if (checkpoint(ctx))
            return SPECTRAL_ERR_CANCELLED;
    }
    return SPECTRAL_OK;
}
