#include "spectrum/term_table.h"

/* Up to this many columns, a slot for each is cheap to make, and those in use stay in cache. */
enum { MOST_DIRECT_SLOTS = 1 << 17 };

static int64_t sample_entries(const spectral_matrix *counts, const sample *part)
{
    int64_t entries = 0;
    for (int64_t i = 0; i < part->count; i++)
        entries += row_length(counts, part->rows[i]);
    return entries;
}

static int64_t most_entries(const spectral_matrix *counts, sample_list samples)
{
    int64_t most = 0;
    for (int64_t i = 0; i < samples.count; i++) {
        int64_t entries = sample_entries(counts, &samples.items[i]);
        most = MAX(most, entries);
    }
    return most;
}

/* A power of two that leaves the slots at most half full. */
static int slot_bits(int64_t terms)
{
    return 65 - __builtin_clzll((uint64_t)terms | 1);
}

term_table *term_tables_allocate(pool *owner, const spectral_matrix *counts, sample_list samples,
                                 int64_t extra_size)
{
    int64_t entries = most_entries(counts, samples);
    int64_t terms = MIN(entries, counts->columns);
    int workers = parallel_workers(owner->ctx);
    term_table *tables = pool_zeros(owner, workers, sizeof *tables);
    for (int worker = 0; tables && worker < workers; worker++) {
        term_table *table = &tables[worker];
        table->extra_size = extra_size;
        table->capacity = entries;
        table->direct = counts->columns <= MOST_DIRECT_SLOTS;
        int64_t slots = table->direct ? counts->columns : INT64_C(1) << slot_bits(terms);
        table->uses = pool_array(owner, entries, sizeof *table->uses);
        table->slots = pool_zeros(owner, slots + 2 * terms + 1, sizeof *table->slots);
        table->extra = pool_array(owner, terms, extra_size);
        if (!table->uses || !table->slots || !table->extra)
            return NULL;
        table->column = table->slots + slots;
        table->users = table->column + terms + 1;
    }
    return tables;
}

/* Whether a term is new cannot be predicted, so no branch asks: the column is entered as the next
 * term beforehand, and an empty slot stands for that term. */
static inline int32_t number_term(term_table *table, int bits, int32_t column, int32_t *terms)
{
    uint64_t mask = (UINT64_C(1) << bits) - 1;
    int32_t next = *terms;
    table->column[next] = column;
    if (table->direct) { /* a slot that an earlier sample left points to another column, or none */
        int32_t term = MIN(table->slots[column], next);
        term += (next - term) & -(table->column[term] != column);
        *terms = next + (term == next);
        return table->slots[column] = term;
    }
    for (uint64_t slot = (uint64_t)column * 0x9E3779B97F4A7C15U >> (64 - bits);;
         slot = (slot + 1) & mask) {
        int32_t term = MIN(table->slots[slot], next);
        if (table->column[term] == column) {
            table->slots[slot] = term;
            *terms = next + (term == next);
            return term;
        }
    }
}

void term_table_fill(term_table *table, const spectral_matrix *counts, const sample *part)
{
    int64_t entries = sample_entries(counts, part);
    int64_t most_terms = MIN(entries, counts->columns);
    int bits = slot_bits(most_terms);
    for (int64_t slot = 0; !table->direct && slot < INT64_C(1) << bits; slot++)
        table->slots[slot] = INT32_MAX;
    memset(table->users, 0, (size_t)most_terms * sizeof *table->users);
    int32_t terms = 0;
    term_use *use = table->uses;
    spectral_type type = counts->type;
    for (int32_t i = 0; i < part->count; i++) {
        int64_t end = counts->start[part->rows[i] + 1];
        for (int64_t entry = counts->start[part->rows[i]]; entry < end; entry++) {
            double count = real_at(counts->values, type, entry);
            if (count < 1e-100) /* its square must not vanish */
                continue;
            int32_t term = number_term(table, bits, counts->column[entry], &terms);
            table->users[term]++;
            *use++ = (term_use){term, i, count};
        }
    }
    table->terms = terms;
    table->use_count = use - table->uses;
    memset(table->extra, 0, (size_t)(terms * table->extra_size));
}

void term_table_normalize(term_table *table)
{
    for (int64_t first = 0, end = 0; first < table->use_count; first = end) {
        end = row_end(table, first);
        double square = 0;
        for (int64_t i = first; i < end; i++)
            square += table->uses[i].count * table->uses[i].count;
        double scale = 1 / sqrt(square);
        for (int64_t i = first; i < end; i++)
            table->uses[i].count *= scale;
    }
}
