/* What an export of a survey or an exam holds beside plain scores. */
#include "features.h"

/* The most points that a scale has: 0 to 10. */
enum { LONGEST_SCALE = 11, MOST_ANSWERS_COUNTED = 100 };

typedef struct scale_point {
    const char *phrases; /* as key_of_heading() spells them */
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

static const scale_point *point_called(span key)
{
    for (size_t i = 0; i < sizeof SCALE / sizeof *SCALE; i++)
        if (span_among(key, SCALE[i].phrases))
            return &SCALE[i];
    return NULL;
}

bool column_read_scale(sheet *s, sheet_column *c, const lexicon *found, const int32_t *codes)
{
    const scale_point *points[LONGEST_SCALE] = {0};
    int64_t known = 0, stranger = -1;
    for (int64_t k = 0; k < MIN(found->count, LONGEST_SCALE); k++) {
        points[k] = point_called(key_of_heading(s->r, found->names[k]));
        known += points[k] != NULL;
        stranger = points[k] ? stranger : k;
    }
    if (known > 1 && stranger >= 0)
        reader_warn(s->r,
                    "left out column %s, as its answer %s is on no known scale; write numbers",
                    reader_quote(s->r, c->name), reader_quote(s->r, found->names[stranger]));
    if (known < found->count)
        return false;
    column_want_numbers(s, c);
    c->numbers_loaded = true;
    for (int64_t row = 0; row < s->rows; row++)
        c->numbers[row * c->stride] = codes[row] < 0 ? NAN : points[codes[row]]->value;
    return true;
}

/* Up to MOST_ANSWERS_COUNTED, among the first rows. */
static int count_answers(const sheet *s, const sheet_column *c)
{
    double seen[MOST_ANSWERS_COUNTED];
    int count = 0;
    for (int64_t row = 0; row < MIN(s->rows, 10 * SAMPLE_ROWS) && count < MOST_ANSWERS_COUNTED;
         row++) {
        double value = c->numbers[row * c->stride];
        int i = 0;
        while (i < count && seen[i] != value)
            i++;
        if (i == count && !isnan(value))
            seen[count++] = value;
    }
    return count;
}

void features_keep_questions(const sheet *s, feature_list *list, const bool *wanted)
{
    int *answers = reader_array(s->r, list->count, sizeof *answers);
    int64_t having[MOST_ANSWERS_COUNTED + 1] = {0};
    for (int64_t f = 0; f < list->count; f++) {
        /* One category of a column is a yes or a no. */
        answers[f] = list->items[f].codes ? 2 : count_answers(s, list->items[f].column);
        having[answers[f]]++;
    }
    int usual = 0; /* the median */
    for (int64_t below = having[0]; 2 * below < list->count;)
        below += having[++usual];

    int64_t kept = 0;
    for (int64_t f = 0; f < list->count; f++) {
        sheet_column *c = list->items[f].column;
        bool other = (answers[f] > LONGEST_SCALE && usual && answers[f] > 3 * usual) ||
                     column_is_called(s, c, "total|totalscore|sum|age|gender|sex");
        if (!other || wanted[c - s->columns]) {
            list->items[kept++] = list->items[f];
            continue;
        }
        c->fate = "left out: no question (--numbers takes it in)";
        reader_warn(s->r,
                    "left out column %s, which seems to be no question; --numbers takes it in",
                    reader_quote(s->r, c->name));
    }
    list->count = kept;
}
