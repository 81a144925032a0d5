/* The page around the plots. It has no script, and loads nothing. */
#include "report/state.h"

enum { PAGE_COLUMNS = 40, LONGEST_CELL = 600 };

static const char STYLE[] =
    "body{margin:0 auto;padding:24px;max-width:1180px;background:#f5f6f8;color:#1d232b;"
    "font:14px/1.45 system-ui,sans-serif}"
    "h1{margin:0;font-size:22px}h2{margin:0 0 10px;font-size:15px}"
    "header p{margin:4px 0 16px;color:#5b6572;font-family:ui-monospace,monospace}"
    "main,aside{display:grid;gap:16px;grid-template-columns:repeat(auto-fit,minmax(min(440px,100%),"
    "1fr));"
    "grid-auto-flow:dense}"
    "section{background:#fff;border:1px solid #e1e4e9;border-radius:8px;padding:16px;overflow:auto}"
    ".wide,.wide+section:last-child{grid-column:1/-1}"
    ".warning{background:#fff6e0;border-left:4px solid #e0a100;padding:8px 12px;margin:0 0 16px}"
    "h1,h2,p{overflow-wrap:anywhere}td{overflow-wrap:break-word}"
    "table{border-collapse:collapse;width:100%}"
    "th,td{padding:4px 12px 4px 0;text-align:left;vertical-align:top;border-top:1px solid #edf0f3}"
    "th{color:#5b6572;font-weight:500}tr:first-child>*{border:0}"
    ".number{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}"
    "svg{display:block;width:100%;font-size:11px}text{fill:#5b6572}"
    ".note{margin:8px 0 0;color:#5b6572;font-size:12px}"
    ".note span{margin-right:12px;display:inline-block}"
    ".titled{margin:0 0 16px;font-size:26px}.part{margin:32px 0 12px;font-size:18px}"
    ".answer p{margin:0 0 9px}.answer>p:first-child{font-size:17px}"
    ".answer .item{margin:0 0 4px;padding-left:18px;text-indent:-18px}"
    ".item i{display:inline-block;width:10px;height:10px;margin-right:8px;border-radius:5px}"
    ".answer .warning{margin:10px 0 0;padding:4px 10px;font-size:12px}"
    ".cards{display:grid;gap:12px;grid-template-columns:repeat(auto-fill,minmax(min(440px,100%),"
    "1fr))}"
    "article{border:1px solid #e1e4e9;border-top:4px solid;border-radius:6px;padding:10px 12px;"
    "break-inside:avoid;min-width:0}"
    "h3{margin:0;font-size:15px}h4{margin:10px 0 2px;font-size:12px;color:#5b6572}"
    "article .note{margin:0 0 6px}article p{margin:0}"
    "article table{font-size:13px}article th{color:inherit;overflow-wrap:anywhere}article "
    "td{white-space:nowrap}"
    ".bars{width:72px;min-width:40px;padding-right:0;vertical-align:middle}"
    ".bars i{display:block;height:5px;margin:1px 0;background:#b9c0ca}"
    ".example{font-size:12px;color:#3d4652}article .example{margin-top:3px}"
    ".tags text{fill:#1d232b;font-size:14px;font-weight:700;stroke:#fff;stroke-width:3px;"
    "paint-order:stroke}"
    ".layers svg{font-size:13px;min-width:700px}.chosen text{fill:#1d232b;font-weight:700}"
    ".inverse text{fill:#fff;font-weight:700}summary{cursor:pointer;font-weight:700}"
    "*{print-color-adjust:exact}";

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

void put_element(buffer *html, const char *tag, const char *attributes, const char *text)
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
    buffer *html = cmd->report->in_details ? &cmd->report->details : &cmd->report->sections;
    open_section(html, title, wide);
    return html;
}

void report_headline(command *cmd, const char *text)
{
    cmd->report->headline = text_of("%s", text);
}

void report_answer(command *cmd, const char *question, const char *text)
{
    buffer *html = &cmd->report->answer;
    put(html, "<p>");
    if (question)
        put_element(html, "strong", "", text_of("%s ", question));
    put_html_text(html, text, LONGEST_CELL);
    put(html, "</p>\n");
}

void report_answer_item(command *cmd, int64_t group, const char *name, const char *text)
{
    buffer *html = &cmd->report->answer;
    put_format(html, "<p class=\"item\"><i style=\"background:%s\"></i>", colour_of(group));
    put_element(html, "strong", "", text_of("%s ", name));
    put_html_text(html, text, LONGEST_CELL);
    put(html, "</p>\n");
}

void report_details(command *cmd)
{
    cmd->report->in_details = true;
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

void report_folded_table(command *cmd, const char *title, const table *rows)
{
    if (!wants_page(cmd))
        return;
    buffer *html = &cmd->report->sections;
    put(html, "<section class=\"wide\"><details>");
    put_element(html, "summary", "", title);
    put_html_table(html, rows);
    put(html, "</details></section>\n");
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

static void put_warnings(buffer *html, const report *all)
{
    for (const fact *entry = all->warnings.first; entry; entry = entry->next)
        put_element(html, "p", " class=\"warning\"", entry->text);
}

static void put_plain_body(buffer *html, const report *all, const char *title)
{
    put(html, "<header>");
    put_element(html, "h1", "", title);
    put_element(html, "p", "", all->command_line);
    put(html, "</header>\n");
    put_warnings(html, all);
    put(html, "<main>\n");
    put_bytes(html, all->sections.bytes, all->sections.size);
    put_bytes(html, all->details.bytes, all->details.size);
    put_facts(html, "Summary", all->facts.first, true);
    put_facts(html, "Columns", all->columns.first, false);
    put_facts(html, "Seconds", all->seconds.first, true);
    put(html, "</main>");
}

static void put_answering_body(buffer *html, const report *all)
{
    put_element(html, "h1", " class=\"titled\"", all->headline);
    put(html, "<main>\n<section class=\"answer\">");
    put_bytes(html, all->answer.bytes, all->answer.size);
    put_warnings(html, all);
    put(html, "</section>\n");
    put_bytes(html, all->sections.bytes, all->sections.size);
    put_facts(html, "Columns", all->columns.first, false);
    put(html, "</main>\n<header><h2 class=\"part\">Technical details</h2>");
    put_element(html, "p", "", all->command_line);
    put(html, "</header>\n<aside>\n");
    put_bytes(html, all->details.bytes, all->details.size);
    put_facts(html, "Summary", all->facts.first, true);
    put_facts(html, "Seconds", all->seconds.first, true);
    put(html, "</aside>");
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
    put_element(&html, "title", "", all->headline ? all->headline : title);
    put_format(&html, "\n<style>%s</style></head>\n<body>", STYLE);
    if (all->headline)
        put_answering_body(&html, all);
    else
        put_plain_body(&html, all, title);
    put_format(&html, "<p class=\"note\">libspectral %s</p></body></html>\n", spectral_version());
    return html;
}
