/* Cards, each of which describes one group. */
#include "report/canvas.h"

enum { LONGEST_EXAMPLE = 220 };

/* Two bars on one scale from 0; nothing if a value is negative. */
static void put_comparison(buffer *html, const card_line *line, const char *colour)
{
    double most = line->is_share ? 1 : fmax(line->own, line->overall);
    put(html, "<td class=\"bars\">");
    if (line->own >= 0 && line->overall >= 0 && most > 0)
        put_format(html,
                   "<i style=\"width:%.0f%%;background:%s\"></i><i style=\"width:%.0f%%\"></i>",
                   100 * (line->own / most), colour, 100 * (line->overall / most));
    put(html, "</td>");
}

static void put_card(buffer *html, const card *one)
{
    const char *colour = colour_of(one->group);
    put_format(html, "<article style=\"border-top-color:%s\">", colour);
    put_element(html, "h3", "", one->title);
    put_element(html, "p", " class=\"note\"", one->subtitle);
    if (one->text)
        put_element(html, "p", "", one->text);
    put(html, one->line_count ? "<table>" : "");
    for (const card_line *line = one->lines; line < one->lines + one->line_count; line++) {
        put(html, "<tr>");
        put_element(html, "th", "", line->name);
        put_element(html, "td", "", line->text);
        put_comparison(html, line, colour);
        put(html, "</tr>\n");
    }
    put(html, one->line_count ? "</table>" : "");
    if (one->example_count)
        put_element(html, "h4", "", one->examples_title);
    for (int64_t i = 0; i < one->example_count; i++) {
        put(html, "<p class=\"example\">");
        put_element(html, "strong", "", one->examples[i].name);
        put(html, *one->examples[i].text ? " · " : "");
        put_html_text(html, one->examples[i].text, LONGEST_EXAMPLE);
        put(html, "</p>");
    }
    put(html, "</article>\n");
}

void report_cards(command *cmd, const char *title, const char *note, int64_t count,
                  const card *cards)
{
    buffer *html = page_section(cmd, title, true);
    if (!html)
        return;
    put(html, "<div class=\"cards\">");
    for (int64_t i = 0; i < count; i++)
        put_card(html, &cards[i]);
    put(html, "</div>");
    put_element(html, "p", " class=\"note\"", note);
    put(html, "</section>\n");
}
