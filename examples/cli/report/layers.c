/* Nested groupings, as an icicle plot: a band for each, in which a group lies below its parent. */
#include <stdlib.h>

#include "report/canvas.h"

enum { WIDTH = 1100, LEFT = 190, BAND = 26, PITCH = 30, LETTER = 7 };

typedef struct block {
    int32_t label;
    int64_t row; /* any one of its rows */
    int64_t size;
    double parent_start; /* this and the next count rows */
    double start;
} block;

static int compare_blocks(const void *a, const void *b)
{
    const block *first = a;
    const block *second = b;
    if (first->parent_start != second->parent_start)
        return first->parent_start < second->parent_start ? -1 : 1;
    if (first->size != second->size)
        return first->size > second->size ? -1 : 1;
    return first->label - second->label;
}

/* By label. Under each parent the largest comes first. */
static block *arrange(const layer *own, int64_t rows, const layer *parent,
                      const block *parent_blocks)
{
    block *blocks = allocate(own->count, sizeof *blocks);
    for (int64_t row = 0; row < rows; row++) {
        blocks[own->labels[row]].row = row;
        blocks[own->labels[row]].size++;
    }
    block *order = allocate(own->count, sizeof *order);
    for (int32_t label = 0; label < own->count; label++) {
        blocks[label].label = label;
        if (parent)
            blocks[label].parent_start = parent_blocks[parent->labels[blocks[label].row]].start;
        order[label] = blocks[label];
    }
    qsort(order, (size_t)own->count, sizeof *order, compare_blocks);
    double start = 0;
    for (int64_t i = 0; i < own->count; i++) {
        blocks[order[i].label].start = start;
        start += (double)order[i].size;
    }
    return blocks;
}

/* The numbers of the main groups that lie within a block, from left to right. */
static const char *members_of(const block *whole, const block *main_blocks, int64_t count)
{
    enum { MOST_LISTED = 12 };
    block listed[MOST_LISTED];
    int64_t found = 0;
    const block *largest = NULL;
    for (const block *part = main_blocks; part < main_blocks + count; part++) {
        double offset = part->start - whole->start;
        if (part->size == 0 || offset < 0 || offset >= (double)whole->size)
            continue;
        if (found < MOST_LISTED)
            listed[found] = (block){part->label, .parent_start = offset};
        found++;
        largest = largest && largest->size >= part->size ? largest : part;
    }
    if (found > MOST_LISTED)
        return text_of("%d and %" PRId64 " more", largest->label, found - 1);
    qsort(listed, (size_t)found, sizeof *listed, compare_blocks);
    const char *text = "";
    for (int64_t i = 0; i < found; i++)
        text = text_of("%s%s%d", text, i ? " + " : "", listed[i].label);
    return text;
}

static void draw_band(buffer *svg, int64_t rows, const layer *layers, block *const *blocks,
                      int64_t index, int64_t main)
{
    const scale across = {.low = 0, .high = (double)rows, .from = LEFT, .to = WIDTH};
    double y = (double)(index * PITCH);
    put_format(svg, "<g class=\"%s\">", index == main ? "chosen" : "other");
    draw_label(svg, LEFT - 10, y + BAND / 2.0, "end", 0, layers[index].name);
    put(svg, "</g>");
    for (const block *one = blocks[index]; one < blocks[index] + layers[index].count; one++) {
        double x = place(&across, one->start);
        double width = place(&across, one->start + (double)one->size) - x;
        if (one->size == 0)
            continue;
        put_format(svg,
                   "<rect x=\"%.1f\" y=\"%.0f\" width=\"%.2f\" height=\"%d\" fill=\"%s\"%s/>\n", x,
                   y, width - fmin(2, width / 3), BAND,
                   index < main ? "#d9dee5" : colour_of(layers[main].labels[one->row]),
                   index > main ? " fill-opacity=\".5\"" : "");
        if (index > main || width < 2 * LETTER)
            continue;
        const char *text = members_of(one, blocks[main], layers[main].count);
        if ((double)(LETTER * strlen(text)) + 4 > width)
            continue;
        put_format(svg, "<g class=\"%s\">", index == main ? "inverse" : "other");
        draw_label(svg, x + width / 2 - 1, y + BAND / 2.0, "middle", 0, text);
        put(svg, "</g>");
    }
}

void report_layers(command *cmd, const char *title, const char *note, int64_t rows, int64_t count,
                   const layer *layers, int64_t main)
{
    buffer *svg = page_section(cmd, title, true);
    if (!svg)
        return;
    block **blocks = allocate(count, sizeof(block *));
    for (int64_t i = 0; i < count; i++)
        blocks[i] = arrange(&layers[i], rows, i ? &layers[i - 1] : NULL, i ? blocks[i - 1] : NULL);
    put(svg, "<div class=\"layers\">");
    open_sized_canvas(svg, title, WIDTH, (double)(count * PITCH));
    for (int64_t i = 0; i < count; i++)
        draw_band(svg, rows, layers, blocks, i, main);
    put(svg, "</svg></div>");
    put_element(svg, "p", " class=\"note\"", note);
    put(svg, "</section>\n");
}
