/* The page around the plots. It has no script, and loads nothing. */
#include "report/state.h"

enum { PAGE_ROWS = 200, PAGE_COLUMNS = 40, LONGEST_CELL = 400 };

static const char STYLE[] =
    "body{margin:0 auto;padding:24px;max-width:1180px;background:#f5f6f8;color:#1d232b;"
    "font:14px/1.45 system-ui,sans-serif}"
    "h1{margin:0;font-size:22px}h2{margin:0 0 10px;font-size:15px}"
    "header p{margin:4px 0 16px;color:#5b6572;font-family:ui-monospace,monospace}"
    "main{display:grid;gap:16px;grid-template-columns:repeat(auto-fit,minmax(min(440px,100%),1fr));"
    "grid-auto-flow:dense}"
    "section{background:#fff;border:1px solid #e1e4e9;border-radius:8px;padding:16px;overflow:auto}"
    ".wide{grid-column:1/-1}"
    ".warning{background:#fff6e0;border-left:4px solid #e0a100;padding:8px 12px;margin:0 0 16px}"
    "h1,h2,p{overflow-wrap:anywhere}td{overflow-wrap:break-word}"
    "table{border-collapse:collapse;width:100%}"
    "th,td{padding:4px 12px 4px 0;text-align:left;vertical-align:top;border-top:1px solid #edf0f3}"
    "th{color:#5b6572;font-weight:500}tr:first-child>*{border:0}"
    ".number{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}"
    "svg{display:block;width:100%;font-size:11px}text{fill:#5b6572}"
    ".note{margin:8px 0 0;color:#5b6572;font-size:12px}"
    ".note span{margin-right:12px;display:inline-block}";

void put_html_text(buffer *html, const char *text, int64_t most)
{
    for (int length = 0; *text && most-- > 0; text += length ? length : 1) {
        length = character_length(text);
        if (length == 0 || strchr("<>&\"'", *text))
            put_format(html, "&#%d;", length ? *text : 0xFFFD);
        else
            put_bytes(html, (unsigned char)*text < ' ' ? " " : text, length);
    }
    put(html, *text ? "…" : "");
}

static void put_element(buffer *html, const char *tag, const char *attributes, const char *text)
{
    put_format(html, "<%s%s>", tag, attributes);
    put_html_text(html, text, LONGEST_CELL);
    put_format(html, "</%s>", tag);
}

static void open_section(buffer *html, const char *title, bool wide)
{
    put(html, wide ? "<section class=\"wide\">" : "<section>");
    put_element(html, "h2", "", title);
}

buffer *page_section(command *cmd, const char *title, bool wide)
{
    if (!wants_page(cmd))
        return NULL;
    open_section(&cmd->report->sections, title, wide);
    return &cmd->report->sections;
}

static void put_cell(buffer *html, const table_column *column, int64_t row)
{
    int64_t length = 0;
    const char *text = cell_text(column, row, &length);
    if (text) {
        put_element(html, "td", "", text);
        return;
    }
    double number = cell_number(column, row);
    put(html, "<td class=\"number\">");
    if (!isnan(number))
        put_format(html, "%.*g", number == floor(number) ? 15 : 4, number);
    put(html, "</td>");
}

void put_html_table(buffer *html, const table *rows)
{
    put(html, "<table><tr>");
    for (int64_t i = 0; i < rows->count && i < PAGE_COLUMNS; i++) {
        const table_column *column = &rows->columns[i];
        put_element(html, "th", column->texts || column->strings ? "" : " class=\"number\"",
                    column->name);
    }
    for (int64_t row = 0; row < rows->rows && row < PAGE_ROWS; row++) {
        put(html, "</tr>\n<tr>");
        for (int64_t i = 0; i < rows->count && i < PAGE_COLUMNS; i++)
            put_cell(html, &rows->columns[i], row);
    }
    put(html, "</tr></table>");
    if (rows->rows > PAGE_ROWS)
        put_format(html, "<p class=\"note\">The first %d of %" PRId64 " rows.</p>", PAGE_ROWS,
                   rows->rows);
    if (rows->count > PAGE_COLUMNS)
        put_format(html, "<p class=\"note\">The first %d of %" PRId64 " columns.</p>", PAGE_COLUMNS,
                   rows->count);
}

static void put_facts(buffer *html, const char *title, const fact *entry, bool own_names)
{
    if (!entry)
        return;
    open_section(html, title, false);
    put(html, "<table>");
    for (int row = 0; entry && row < PAGE_ROWS; entry = entry->next, row++) {
        put(html, "<tr>");
        put_element(html, "th", "", own_names ? spaced(entry->name) : entry->name);
        put_element(html, "td", "", entry->text ? entry->text : text_of("%.3f", entry->number));
        put(html, "</tr>\n");
    }
    put(html, "</table></section>\n");
}

buffer html_report(const command *cmd)
{
    const report *all = cmd->report;
    const char *operand = cmd->operand_count ? cmd->operands[cmd->operand_count - 1] : "";
    const char *slash = strrchr(operand, '/');
    const char *title = text_of("spectral %s %s", cmd->verb->name, slash ? slash + 1 : operand);
    buffer html = {0};
    put(&html, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
               "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
               "<meta http-equiv=\"Content-Security-Policy\" "
               "content=\"default-src 'none';style-src 'unsafe-inline'\">\n");
    put_element(&html, "title", "", title);
    put_format(&html, "\n<style>%s</style></head>\n<body><header>", STYLE);
    put_element(&html, "h1", "", title);
    put_element(&html, "p", "", all->command_line);
    put(&html, "</header>\n");
    for (const fact *entry = all->warnings.first; entry; entry = entry->next)
        put_element(&html, "p", " class=\"warning\"", entry->text);
    put(&html, "<main>\n");
    put_bytes(&html, all->sections.bytes, all->sections.size);
    put_facts(&html, "Summary", all->facts.first, true);
    put_facts(&html, "Columns", all->columns.first, false);
    put_facts(&html, "Seconds", all->seconds.first, true);
    put_format(&html, "</main><p class=\"note\">libspectral %s</p></body></html>\n",
               spectral_version());
    return html;
}
