/* What an export of a survey or an exam holds beside plain scores. */
#include "encode/encoder.h"

/* The most points that a scale has: 0 to 10. */
enum { LONGEST_SCALE = 11, MOST_ANSWERS_COUNTED = 100, ROWS_COUNTED = 2000 };

typedef struct scale_point {
    const char *phrases; /* as heading_spelling() spells them */
    double value;
} scale_point;

static const scale_point SCALE[] = {
    {"stronglydisagree|disagreestrongly|verydissatisfied|veryunlikely|never", 1},
    {"disagree|dissatisfied|unlikely|rarely|seldom", 2},
    {"somewhatdisagree|slightlydisagree|somewhatdissatisfied|somewhatunlikely", 2.5},
    {"neutral|undecided|neitheragreenordisagree|neithersatisfiednordissatisfied|sometimes", 3},
    {"somewhatagree|slightlyagree|somewhatsatisfied|somewhatlikely", 3.5},
    {"agree|satisfied|likely|often", 4},
    {"stronglyagree|agreestrongly|verysatisfied|verylikely|always", 5},
    {"incorrect|wrong", 0},
    {"correct|right", 1},
    {"don'tknow|don’tknow|notapplicable|noanswer|prefernottosay", NAN}};

static const scale_point *point_called(cell answer)
{
    spelling_key room;
    cell key = heading_spelling(answer, &room);
    for (int64_t i = 0; i < COUNT_OF(SCALE); i++)
        if (cell_among(key, SCALE[i].phrases))
            return &SCALE[i];
    return NULL;
}

spectral_status read_scale(encoder *work, int64_t column, bool *is_scale)
{
    column_reading *reading = &work->readings[column];
    const column_levels *levels = &reading->levels;
    int64_t known = 0;
    cell unknown = {0};
    for (int64_t k = 0; k < MIN(reading->category_count, LONGEST_SCALE); k++) {
        cell answer = levels->items[reading->examples[k]].text;
        if (point_called(answer))
            known++;
        else
            unknown = answer;
    }
    if (known > 1 && unknown.at)
        warn(work->ctx, "left out column %s, as its answer %s is on no known scale; write numbers",
             column_title(work, column).text, quote_cell(unknown).text);
    *is_scale = known == reading->category_count;
    if (!*is_scale)
        return SPECTRAL_OK;
    reading->values = pool_array(&work->handle.pool, levels->count, sizeof *reading->values);
    if (!reading->values)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < levels->count; i++) {
        const scale_point *point = point_called(levels->items[i].text);
        reading->values[i] = point ? point->value : NAN;
    }
    return SPECTRAL_OK;
}

/* Up to MOST_ANSWERS_COUNTED, among the first rows. */
static int count_answers(const encoder *work, int64_t column)
{
    double seen[MOST_ANSWERS_COUNTED];
    int count = 0;
    for (int64_t row = 0;
         row < MIN(work->table->rows, ROWS_COUNTED) && count < MOST_ANSWERS_COUNTED; row++) {
        double value = reading_number(work, column, row);
        int i = 0;
        while (i < count && seen[i] != value)
            i++;
        if (i == count && !isnan(value))
            seen[count++] = value;
    }
    return count;
}

spectral_status keep_questions(encoder *work)
{
    const spectral_table *table = work->table;
    const spectral_role *roles = work->result->roles;
    int *answers = pool_zeros(&work->handle.pool, table->count, sizeof *answers);
    spectral_status status = answers ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    int64_t having[MOST_ANSWERS_COUNTED + 1] = {0};
    int64_t features = 0;
    for (int64_t j = 0; !status && j < table->count; j++) {
        if (roles[j] != SPECTRAL_ROLE_NUMBERS && roles[j] != SPECTRAL_ROLE_CATEGORIES)
            continue;
        /* Each category of a column is a yes or a no. */
        bool categories = roles[j] == SPECTRAL_ROLE_CATEGORIES;
        int64_t count = categories ? work->readings[j].category_count : 1;
        answers[j] = categories ? 2 : count_answers(work, j);
        having[answers[j]] += count;
        features += count;
        status = checkpoint(work->ctx);
    }
    int usual = 0; /* the median */
    for (int64_t below = having[0]; 2 * below < features;)
        below += having[++usual];

    for (int64_t j = 0; !status && j < table->count; j++) {
        if (table->columns[j].role || role_is_left_out(roles[j]))
            continue;
        bool too_varied = answers[j] > LONGEST_SCALE && usual && answers[j] > 3 * usual;
        if (!too_varied && !heading_is(&table->columns[j], "total|totalscore|sum|age|gender|sex"))
            continue;
        warn(work->ctx, "left out column %s, which seems to be no question",
             column_title(work, j).text);
        status = assign_role(work, j, SPECTRAL_ROLE_IGNORED, "left out: no question");
    }
    return status;
}
