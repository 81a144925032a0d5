/* Lines and bars. Each stays small however much it is given. */
#include "report/canvas.h"

enum { MOST_LINES = 40, LINE_POINTS = 300, DOTTED_POINTS = 60, MOST_BARS = 40 };

static double line_x(const plot_line *line, int64_t index)
{
    return line->x ? line->x[index] : (double)(index + 1);
}

static const char *line_colour(const plot_line *lines, int64_t index)
{
    return lines[index].bold ? "#111" : colour_of(index);
}

static void draw_line(buffer *svg, const axes *frame, const plot_line *line, const char *colour)
{
    put_format(svg, "<path fill=\"none\" stroke=\"%s\" stroke-width=\"%s\" d=\"", colour,
               line->bold ? "2.5" : "1.5");
    buffer dots = {0};
    double last_x = INFINITY;
    double last_y = INFINITY;
    for (int64_t i = 0, drawn = 0; i < line->count; i++) {
        double x = place(&frame->x, line_x(line, i));
        double y = place(&frame->y, line->y[i]);
        /* A long line keeps the points at which it has moved visibly. */
        bool moved = fabs(x - last_x) >= 2 || (fabs(y - last_y) >= 2 && drawn < 4 * LINE_POINTS);
        if (!isfinite(x + y) || (line->count > LINE_POINTS && !moved && i + 1 < line->count))
            continue;
        put_format(svg, "%c%.1f %.1f", drawn++ ? 'L' : 'M', last_x = x, last_y = y);
        if (line->count <= DOTTED_POINTS)
            put_format(&dots, "M%.1f %.1fh0", x, y);
    }
    put(svg, "\"/>\n");
    if (dots.size)
        put_format(svg,
                   "<path stroke=\"%s\" stroke-width=\"6\" stroke-linecap=\"round\" d=\"%s\"/>\n",
                   colour, dots.bytes);
}

static void put_json_lines(buffer *json, int64_t count, const plot_line *lines)
{
    put(json, "[");
    for (int64_t i = 0; i < count; i++) {
        put(json, i ? ",\n    {\"name\": " : "\n    {\"name\": ");
        put_json_text(json, lines[i].name);
        if (lines[i].x) {
            put(json, ", \"x\": ");
            put_json_numbers(json, lines[i].x, lines[i].count);
        }
        put(json, ", \"y\": ");
        put_json_numbers(json, lines[i].y, lines[i].count);
        put(json, "}");
    }
    put(json, "\n  ]");
}

void report_lines(command *cmd, plot_titles titles, int64_t count, const plot_line *lines,
                  double mark)
{
    buffer *json = json_section(cmd, titles.title);
    if (json)
        put_json_lines(json, count, lines);
    buffer *svg = page_section(cmd, titles.title, false);
    if (!svg)
        return;
    axes frame = axes_open();
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < lines[i].count; j++) {
            cover(&frame.x, line_x(&lines[i], j));
            cover(&frame.y, lines[i].y[j]);
        }
    frame.y.whole = false;
    draw_axes(svg, &frame, titles);
    if (mark >= frame.x.low && mark <= frame.x.high)
        draw_dashes(svg, place(&frame.x, mark), frame.y.from, place(&frame.x, mark), frame.y.to);
    buffer legend = {0};
    put(&legend, "");
    for (int64_t i = 0; i < count; i++)
        if (i < MOST_LINES || (lines[i].bold && i >= count - MOST_LINES)) {
            draw_line(svg, &frame, &lines[i], line_colour(lines, i));
            put_key(&legend, line_colour(lines, i), lines[i].name);
        }
    put_format(svg, "</svg><p class=\"note\">%s</p></section>\n", count > 1 ? legend.bytes : "");
}

void report_bars(command *cmd, const char *title, int64_t count, const char *const *names,
                 const double *values)
{
    enum { BAR_PITCH = 20 };
    buffer *json = json_section(cmd, title);
    if (json) {
        put(json, "{\"names\": ");
        put_json_names(json, names, count);
        put(json, ", \"values\": ");
        put_json_numbers(json, values, count);
        put(json, "}");
    }
    buffer *svg = page_section(cmd, title, false);
    if (!svg)
        return;
    int64_t shown = count < MOST_BARS ? count : MOST_BARS;
    scale length = {.low = 0, .high = 1e-300, .from = names ? 150 : 30, .to = CANVAS_WIDTH - 60};
    for (int64_t i = 0; i < shown; i++)
        cover(&length, values[i]);
    open_canvas(svg, title, (double)(shown * BAR_PITCH));
    for (int64_t i = 0; i < shown; i++) {
        double y = ((double)i + 0.5) * BAR_PITCH;
        double end = place(&length, isfinite(values[i]) ? values[i] : 0);
        put_format(svg, "<path d=\"M%.1f %.0fH%.1f\" stroke=\"%s\" stroke-width=\"%d\"/>",
                   place(&length, 0), y, end, colour_of(i), BAR_PITCH - 6);
        draw_label(svg, length.from - 6, y, "end", 0, name_at(names, i));
        draw_label(svg, fmax(end, place(&length, 0)) + 6, y, "start", 0,
                   text_of("%.*g", values[i] == floor(values[i]) ? 15 : 4, values[i]));
    }
    put(svg, "</svg>");
    if (shown < count)
        put_format(svg, "<p class=\"note\">The first %" PRId64 " of %" PRId64 ".</p>", shown,
                   count);
    put(svg, "</section>\n");
}
