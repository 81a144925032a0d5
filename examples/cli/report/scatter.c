/* Scatter plots, on axes or as a map. Each stays small however much it is given. */
#include "report/canvas.h"

enum { MOST_KEYS = 28, MOST_TAGS = 30, MAP_HEIGHT = 470, COATS = 12 };

int64_t plot_sample(int64_t index, int64_t count)
{
    if (count <= PLOT_POINTS)
        return index;
    /* One of each stretch, at an irregular place, so that rows in a cycle are all seen. */
    double offset = fmod((double)index * 0.6180339887498949, 1);
    return (int64_t)(((double)index + offset) * (double)count / PLOT_POINTS);
}

/* On the canvas. */
typedef struct dot {
    double x, y;
    int32_t group;
} dot;

/* Both axes get one scale, so that the picture is not stretched. */
static void open_map(buffer *svg, axes *frame, const char *title)
{
    enum { MARGIN = 14 };
    double unit = fmax((frame->x.high - frame->x.low) / (CANVAS_WIDTH - 2 * MARGIN),
                       (frame->y.high - frame->y.low) / (MAP_HEIGHT - 2 * MARGIN));
    unit = unit > 0 ? unit : 1;
    double x = (frame->x.low + frame->x.high) / 2;
    double y = (frame->y.low + frame->y.high) / 2;
    frame->x = (scale){x, x + unit, CANVAS_WIDTH / 2.0, .to = CANVAS_WIDTH / 2.0 + 1};
    frame->y = (scale){y, y + unit, MAP_HEIGHT / 2.0, .to = MAP_HEIGHT / 2.0 - 1};
    open_canvas(svg, title, MAP_HEIGHT);
}

/* Dots that would hide each other go on a small spiral, so that many rows look like many. */
static void spread_heaps(dot *dots, int64_t count, double size)
{
    const double golden_angle = 2.399963229728653;
    int32_t *heap = allocate(CANVAS_WIDTH * MAP_HEIGHT, sizeof *heap);
    for (dot *one = dots; one < dots + count; one++) {
        int64_t cell = (int64_t)(one->y / 2) * CANVAS_WIDTH + (int64_t)(one->x / 2);
        double below = heap[cell]++;
        one->x += 0.3 * size * sqrt(below) * cos(golden_angle * below);
        one->y += 0.3 * size * sqrt(below) * sin(golden_angle * below);
    }
}

/* A dot is a line of no length with round ends, which takes the fewest bytes. They go on in several
 * coats: were each colour drawn at once, the last would hide the others where they mix. */
static void draw_dots(buffer *svg, const dot *dots, int64_t count, double size)
{
    bool *drawn = allocate(count, sizeof *drawn);
    put_format(svg, "<g stroke-linecap=\"round\" stroke-opacity=\".75\" stroke-width=\"%.1f\">",
               size);
    for (int64_t coat = 0; coat < COATS; coat++)
        for (int64_t first = coat; first < count; first += COATS) {
            if (drawn[first])
                continue;
            const char *colour = colour_of(dots[first].group);
            put_format(svg, "<path stroke=\"%s\" d=\"", colour);
            for (int64_t i = first; i < count; i += COATS)
                if (colour_of(dots[i].group) == colour) {
                    drawn[i] = true;
                    put_format(svg, "M%.1f %.1fh0", dots[i].x, dots[i].y);
                }
            put(svg, "\"/>\n");
        }
    put(svg, "</g>");
}

static double dots_apart(const dot *a, const dot *b)
{
    return sqrt((a->x - b->x) * (a->x - b->x) + (a->y - b->y) * (a->y - b->y));
}

/* The dot with the least distance to the others of its group, among about a hundred. */
static dot middle_of(const dot *members, int64_t count)
{
    int64_t step = count / 100 + 1;
    dot best = members[0];
    double least = INFINITY;
    for (int64_t i = 0; i < count; i += step) {
        double sum = 0;
        for (int64_t j = 0; j < count; j += step)
            sum += dots_apart(&members[i], &members[j]);
        if (sum < least) {
            least = sum;
            best = members[i];
        }
    }
    return best;
}

/* Writes the numbers of the largest groups on them, where they do not collide. */
static void draw_tags(buffer *svg, const dot *dots, int64_t count)
{
    enum { TAG_ROOM = 18 };
    int64_t groups = 0;
    for (int64_t i = 0; i < count; i++)
        groups = dots[i].group < groups ? groups : dots[i].group + 1;
    int64_t *sizes = allocate(groups, sizeof *sizes);
    for (int64_t i = 0; i < count; i++)
        if (dots[i].group >= 0)
            sizes[dots[i].group]++;
    const int32_t *order = largest_first(sizes, groups);
    dot *members = allocate(count, sizeof *members);
    dot tags[MOST_TAGS];
    int64_t tagged = 0;
    put(svg, "<g class=\"tags\">");
    for (int64_t rank = 0; groups > 1 && rank < groups && rank < MOST_TAGS; rank++) {
        int64_t size = 0;
        for (int64_t i = 0; i < count; i++)
            if (dots[i].group == order[rank])
                members[size++] = dots[i];
        if (size == 0)
            break;
        dot tag = middle_of(members, size);
        /* It would hide a small group. */
        tag.y += 40 * size > count ? 0 : tag.y > TAG_ROOM ? -11 : 11;
        bool collides = false;
        for (int64_t i = 0; i < tagged; i++)
            collides |= dots_apart(&tag, &tags[i]) < TAG_ROOM;
        if (collides)
            continue;
        tags[tagged++] = tag;
        draw_label(svg, tag.x, tag.y, "middle", 0, name_at(NULL, tag.group));
    }
    put(svg, "</g>");
}

static void put_legend(buffer *html, const dot *dots, int64_t count, const spectral_texts *names)
{
    bool seen[MOST_KEYS] = {false};
    for (int64_t i = 0; i < count; i++)
        if (dots[i].group >= 0 && dots[i].group < MOST_KEYS)
            seen[dots[i].group] = true;
    put(html, "<p class=\"note\">");
    for (int group = 0; group < MOST_KEYS; group++)
        if (seen[group])
            put_key(html, colour_of(group), spectral_texts_at(names, group));
    put(html, "</p>");
}

void report_scatter(command *cmd, plot_titles titles, scatter plot)
{
    buffer *svg = page_section(cmd, titles.title, false);
    if (!svg)
        return;
    axes frame = axes_open();
    dot *dots = allocate(plot.count, sizeof *dots);
    int64_t count = 0;
    for (int64_t i = 0; i < plot.count; i++) {
        if (!isfinite(plot.x[i]) || !isfinite(plot.y[i]))
            continue;
        cover(&frame.x, plot.x[i]);
        cover(&frame.y, plot.y[i]);
        dots[count++] = (dot){plot.x[i], plot.y[i], plot.groups ? plot.groups[i] : 0};
    }
    bool is_map = !titles.x;
    if (is_map)
        open_map(svg, &frame, titles.title);
    else
        draw_axes(svg, &frame, titles);
    for (dot *one = dots; one < dots + count; one++)
        *one = (dot){place(&frame.x, one->x), place(&frame.y, one->y), one->group};
    double size = fmin(8, 2.5 + 60 / sqrt((double)count + 1));
    if (is_map)
        spread_heaps(dots, count, size);
    draw_dots(svg, dots, count, size);
    if (plot.groups && !plot.group_names)
        draw_tags(svg, dots, count);
    put(svg, "</svg>");
    if (plot.groups && plot.group_names)
        put_legend(svg, dots, count, plot.group_names);

    put(svg, "<p class=\"note\">");
    if (plot.count < plot.population)
        put_format(svg, "A sample of %s of the %s. ", whole_number(plot.count),
                   whole_number(plot.population));
    if (is_map)
        put(svg, "Similar items lie together. The axes and long distances mean little. ");
    put_html_text(svg, plot.note ? plot.note : "", INT64_MAX);
    put(svg, "</p></section>\n");
}
