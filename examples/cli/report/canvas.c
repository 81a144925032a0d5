#include "report/canvas.h"

enum { LONGEST_LABEL = 22, LONGEST_TITLE = 80 };

axes axes_open(void)
{
    return (axes){.x = {INFINITY, -INFINITY, 62, CANVAS_WIDTH - 10, true},
                  .y = {INFINITY, -INFINITY, CANVAS_HEIGHT - 38, 6, true}};
}

void cover(scale *axis, double value)
{
    if (!isfinite(value))
        return;
    axis->low = fmin(axis->low, value);
    axis->high = fmax(axis->high, value);
    axis->whole &= value == floor(value);
}

double place(const scale *axis, double value)
{
    return axis->from + (value - axis->low) / (axis->high - axis->low) * (axis->to - axis->from);
}

void open_sized_canvas(buffer *svg, const char *title, int width, double height)
{
    put_format(svg, "<svg viewBox=\"0 0 %d %.0f\" role=\"img\" aria-label=\"", width, height);
    put_html_text(svg, title, LONGEST_TITLE);
    put(svg, "\">\n");
}

void open_canvas(buffer *svg, const char *title, double height)
{
    open_sized_canvas(svg, title, CANVAS_WIDTH, height);
}

static void draw_text(buffer *svg, double x, double y, const char *anchor, int degrees,
                      const char *text, int most)
{
    put_format(
        svg, "<text transform=\"translate(%.1f %.1f)rotate(%d)\" dy=\".35em\" text-anchor=\"%s\">",
        x, y, degrees, anchor);
    put_html_text(svg, text, most);
    put(svg, "</text>\n");
}

void draw_label(buffer *svg, double x, double y, const char *anchor, int degrees, const char *text)
{
    draw_text(svg, x, y, anchor, degrees, text, *anchor == 'm' ? LONGEST_TITLE : LONGEST_LABEL);
}

void draw_dashes(buffer *svg, double x1, double y1, double x2, double y2)
{
    put_format(svg,
               "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"#c0392b\" stroke-dasharray=\"5 4\"/>\n",
               x1, y1, x2, y2);
}

static void add_margin(scale *axis)
{
    if (axis->low > axis->high)
        axis->low = axis->high = 0;
    double size = fmax(fabs(axis->low), fabs(axis->high));
    double span = axis->high - axis->low;
    double margin = span > 1e-9 * size && span > 1e-300 ? 0.04 * span : fmax(0.5, 0.1 * size);
    axis->low -= margin;
    axis->high += margin;
}

/* Ticks stand 1, 2 or 5 times a power of ten apart. */
static void draw_ticks(buffer *svg, const scale *axis, const scale *other, bool upright)
{
    enum { MOST_TICKS = 8 };
    double rough = (axis->high - axis->low) / MOST_TICKS;
    double power = pow(10, floor(log10(rough)));
    double step = power * (rough <= power       ? 1
                           : rough <= 2 * power ? 2
                           : rough <= 5 * power ? 5
                                                : 10);
    step = axis->whole ? fmax(step, 1) : step;
    for (int i = 0; i <= MOST_TICKS; i++) {
        double value = (ceil(axis->low / step) + i) * step;
        if (!(value <= axis->high))
            break;
        double at = place(axis, value);
        put_format(svg, "<path d=\"M%.1f %.1f%c%.0f\" stroke=\"#edf0f3\"/>",
                   upright ? at : other->from, upright ? other->from : at, upright ? 'V' : 'H',
                   other->to);
        const char *label = text_of("%.7g", value);
        if (upright)
            draw_label(svg, at, other->from + 11, "middle", 0, label);
        else
            draw_label(svg, other->from - 5, at, "end", 0, label);
    }
}

void draw_axes(buffer *svg, axes *frame, plot_titles titles)
{
    add_margin(&frame->x);
    add_margin(&frame->y);
    open_canvas(svg, titles.title, CANVAS_HEIGHT);
    if (titles.x) {
        draw_ticks(svg, &frame->x, &frame->y, true);
        draw_label(svg, (frame->x.from + frame->x.to) / 2, CANVAS_HEIGHT - 8, "middle", 0,
                   titles.x);
    }
    if (titles.y) {
        draw_ticks(svg, &frame->y, &frame->x, false);
        draw_label(svg, 7, (frame->y.from + frame->y.to) / 2, "middle", -90, titles.y);
    }
}

void put_key(buffer *html, const char *colour, const char *name)
{
    put_format(html, "<span><b style=\"color:%s\">●</b> ", colour);
    put_html_text(html, name, 2 * LONGEST_LABEL);
    put(html, "</span>");
}
