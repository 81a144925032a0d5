/* Drawing in SVG. */
#ifndef CLI_REPORT_CANVAS_H
#define CLI_REPORT_CANVAS_H

#include "report/state.h"

enum { CANVAS_WIDTH = 540, CANVAS_HEIGHT = 340 };

/* Maps [low, high] of the data to [from, to] on the canvas. */
typedef struct scale {
    double low, high;
    double from, to;
    bool whole; /* ticks stand at whole numbers only */
} scale;

typedef struct axes {
    scale x, y;
} axes;

/* Empty axes, which cover() widens. */
axes axes_open(void);
void cover(scale *axis, double value);
double place(const scale *axis, double value);

/* Adds a margin to the ranges, and draws the grid. An axis without a title gets no ticks. */
void draw_axes(buffer *svg, axes *frame, plot_titles titles);

void open_canvas(buffer *svg, const char *title, double height);
void open_sized_canvas(buffer *svg, const char *title, int width, double height);
/* `anchor` is "start", "middle" or "end". */
void draw_label(buffer *svg, double x, double y, const char *anchor, int degrees, const char *text);
void draw_dashes(buffer *svg, double x1, double y1, double x2, double y2);

/* One entry of a legend, which is a paragraph of the class "note". */
void put_key(buffer *html, const char *colour, const char *name);

#endif
