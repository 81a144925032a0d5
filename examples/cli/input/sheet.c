/* A sheet's columns, and the counts of what their cells hold. */
#include "sheet.h"

enum { LONGEST_NAME = 40 };

void profile_add(column_profile *profile, span cell)
{
    bool is_count = numeral_count(cell) >= 0;
    unsigned form = is_count ? 0 : numeral_form(cell);
    profile->filled += cell.length > 0;
    if (is_count) {
        profile->numbers++;
        profile->counts++;
    } else if (form) {
        profile->numbers++;
        profile->fractions += (form & SPECTRAL_CELL_MARKED) != 0;
    } else if (!cell_is_gap(cell)) {
        span rest = cell;
        span_take_word(&rest);
        span_take_word(&rest);
        profile->words++;
        profile->phrases += rest.length > 0 || cell.length > LONGEST_NAME;
    }
}

/* A heading with a line break or a control character in it gets a blank there. */
static span clean_heading(const reader *r, span heading)
{
    char *name = reader_keep(reader_array(r, heading.length + 1, 1));
    for (int64_t i = 0; i < heading.length; i++)
        name[i] = is_blank(heading.at[i]) || heading.at[i] == INNER_NEWLINE ? ' ' : heading.at[i];
    return (span){name, heading.length};
}

void sheet_make_columns(sheet *s, const span *headings)
{
    s->has_header = headings != NULL;
    s->columns = reader_array(s->r, s->width, sizeof *s->columns);
    for (int64_t j = 0; j < s->width; j++) {
        sheet_column *c = &s->columns[j];
        c->unnamed = !headings || !headings[j].length;
        c->name = c->unnamed ? span_of(reader_print(s->r, "column %" PRId64, j + 1))
                             : clean_heading(s->r, headings[j]);
    }
}
