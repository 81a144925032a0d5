#include "spectrum/term_table.h"

/* Up to this many columns, a slot for each is cheap to make, and those in use stay in cache. */
enum { MOST_DIRECT_SLOTS = 1 << 17 };

int64_t sample_entries(const spectral_matrix *counts, const sample *part)
{
    int64_t entries = 0;
    for (int64_t i = 0; i < part->count; i++)
        entries += row_length(counts, part->rows[i]);
    return entries;
}

term_table *term_tables_allocate(pool *owner, const spectral_matrix *counts, sample_list samples,
                                 int64_t extra_size)
{
    int64_t entries = 0, rows = 0;
    for (int64_t i = 0; i < samples.count; i++) {
        const int64_t own = sample_entries(counts, &samples.items[i]);
        entries = MAX(entries, own);
        rows = MAX(rows, samples.items[i].count);
    }
    int64_t terms = MIN(entries, counts->columns);
    int workers = parallel_workers(owner->ctx);
    term_table *tables = pool_zeros(owner, workers, sizeof *tables);
    for (int worker = 0; tables && worker < workers; worker++) {
        term_table *table = &tables[worker];
        table->extra_size = extra_size;
        table->capacity = entries;
        table->direct_slots = counts->columns <= MOST_DIRECT_SLOTS ? counts->columns : 0;
        table->base = 1;
        int64_t slots = table->direct_slots ? counts->columns : INT64_C(1) << hash_slot_bits(terms);
        table->start = pool_array(owner, rows + 1, sizeof *table->start);
        table->uses = pool_array(owner, entries, sizeof *table->uses);
        table->slots = pool_zeros(owner, slots + 2 * terms + 1, sizeof *table->slots);
        table->extra = pool_array(owner, terms, extra_size);
        if (!table->start || !table->uses || !table->slots || !table->extra)
            return NULL;
        table->column = table->slots + slots;
        table->users = table->column + terms + 1;
    }
    return tables;
}

/* Whether a term is new cannot be predicted, so no branch asks: the column is entered as the next
 * term beforehand, and an empty slot stands for that term. */
static inline int32_t number_by_hash(term_table *table, int bits, int32_t column, int32_t *terms)
{
    uint64_t mask = (UINT64_C(1) << bits) - 1;
    int32_t next = *terms;
    table->column[next] = column;
    for (uint64_t slot = hash_slot((uint64_t)column, bits);; slot = (slot + 1) & mask) {
        int32_t term = MIN(table->slots[slot], next);
        if (table->column[term] == column) {
            table->slots[slot] = term;
            *terms = next + (term == next);
            return term;
        }
    }
}

static inline int32_t number_directly(term_table *table, int32_t base, int32_t column,
                                      int32_t *terms)
{
    /* The slot of an earlier sample is below the base, and so wraps around to a large number. */
    const uint32_t known = (uint32_t)(table->slots[column] - base);
    const int32_t term = (int32_t)MIN(known, (uint32_t)*terms);
    table->column[*terms] = column;
    table->slots[column] = base + term;
    *terms += known > INT32_MAX;
    return term;
}

/* Returns the hash table's bits, or 0 if the slots are direct. */
static int clear_slots(term_table *table, int64_t most_terms)
{
    if (table->direct_slots) {
        table->base += (int32_t)table->terms;
        if (table->base > INT32_MAX - 2 * MOST_DIRECT_SLOTS) {
            memset(table->slots, 0, (size_t)table->direct_slots * sizeof *table->slots);
            table->base = 1;
        }
        return 0;
    }
    const int bits = hash_slot_bits(most_terms);
    for (int64_t slot = 0; slot < INT64_C(1) << bits; slot++)
        table->slots[slot] = INT32_MAX;
    return bits;
}

void term_table_fill(term_table *table, const spectral_matrix *counts, const sample *part)
{
    const int64_t most_terms = MIN(sample_entries(counts, part), counts->columns);
    const int bits = table->bits = clear_slots(table, most_terms);
    const int32_t base = table->base;
    memset(table->users, 0, (size_t)most_terms * sizeof *table->users);
    int32_t terms = 0;
    term_use *use = table->uses;
    const spectral_type type = counts->type;
    for (int32_t i = 0; i < part->count; i++) {
        const int64_t later = counts->start[part->rows[MIN(i + 4, part->count - 1)]];
        __builtin_prefetch(counts->column + later);
        __builtin_prefetch((const char *)counts->values + later * type_size(type));
        table->start[i] = use - table->uses;
        int64_t end = counts->start[part->rows[i] + 1];
        for (int64_t entry = counts->start[part->rows[i]]; entry < end; entry++) {
            double count = real_at(counts->values, type, entry);
            if (count < 1e-100) /* its square must not vanish */
                continue;
            int32_t term = bits ? number_by_hash(table, bits, counts->column[entry], &terms)
                                : number_directly(table, base, counts->column[entry], &terms);
            table->users[term]++;
            *use++ = (term_use){term, i, count};
        }
    }
    table->terms = terms;
    table->rows = part->count;
    table->start[part->count] = table->use_count = use - table->uses;
    memset(table->extra, 0, (size_t)(terms * table->extra_size));
}

void term_table_normalize(term_table *table)
{
    for (int64_t row = 0; row < table->rows; row++) {
        const int64_t first = table->start[row], end = table->start[row + 1];
        double square = DBL_MIN;
        for (int64_t i = first; i < end; i++)
            square += table->uses[i].count * table->uses[i].count;
        double scale = 1 / sqrt(square);
        for (int64_t i = first; i < end; i++)
            table->uses[i].count *= scale;
    }
}
