#include "report/canvas.h"

/* A larger map is shown by the means of blocks. Cells of one shade make one path. */
enum { MOST_CELLS = 100, SHADES = 32, BLANK = SHADES + 1 };

typedef struct grid {
    int64_t rows, columns;
    double *values;
    double largest;
    bool has_negatives;
    double left, top, width, height; /* of the first cell */
} grid;

static grid shrink(const heat_map *map)
{
    grid cells = {.rows = map->rows < MOST_CELLS ? map->rows : MOST_CELLS,
                  .columns = map->columns < MOST_CELLS ? map->columns : MOST_CELLS};
    cells.values = allocate(cells.rows * cells.columns, sizeof *cells.values);
    double *counts = allocate(cells.rows * cells.columns, sizeof *counts);
    for (int64_t row = 0; row < map->rows; row++)
        for (int64_t column = 0; column < map->columns; column++) {
            double value = map->values[row * map->columns + column];
            int64_t cell = row * cells.rows / map->rows * cells.columns +
                           column * cells.columns / map->columns;
            cells.values[cell] += isfinite(value) ? value : 0;
            counts[cell] += isfinite(value) ? 1 : 0;
        }
    for (int64_t cell = 0; cell < cells.rows * cells.columns; cell++) {
        cells.values[cell] = counts[cell] > 0 ? cells.values[cell] / counts[cell] : NAN;
        cells.has_negatives |= cells.values[cell] < 0;
        cells.largest = fmax(cells.largest, fabs(cells.values[cell]));
    }
    return cells;
}

/* From -SHADES to SHADES. Only a zero is white. */
static int shade_of(const grid *cells, int64_t cell)
{
    double value = cells->values[cell];
    if (!isfinite(value))
        return BLANK;
    return value == 0 ? 0 : (int)copysign(ceil(SHADES * (fabs(value) / cells->largest)), value);
}

static void draw_cells(buffer *svg, const grid *cells)
{
    put_format(
        svg,
        "<g transform=\"translate(%.1f %.1f)scale(%.3f %.3f)\" shape-rendering=\"crispEdges\">",
        cells->left, cells->top, cells->width, cells->height);
    put_format(svg, "<path fill=\"#fafbfc\" d=\"M0 0H%" PRId64 "V%" PRId64 "H0z\"/>",
               cells->columns, cells->rows);
    for (int shade = -SHADES; shade <= SHADES; shade++) {
        buffer path = {0};
        for (int64_t cell = 0; shade && cell < cells->rows * cells->columns; cell++)
            if (shade_of(cells, cell) == shade)
                put_format(&path, "M%" PRId64 " %" PRId64 "h1v1h-1z", cell % cells->columns,
                           cell / cells->columns);
        if (path.size)
            put_format(svg, "<path fill=\"%s\" fill-opacity=\"%.2f\" d=\"%s\"/>\n",
                       colour_of(shade > 0 ? 0 : 3), fabs((double)shade) / SHADES, path.bytes);
    }
    put(svg, "</g>");
}

static void draw_values(buffer *svg, const grid *cells)
{
    for (int64_t row = 0, cell = 0; row < cells->rows; row++)
        for (int64_t column = 0; column < cells->columns; column++, cell++) {
            double value = cells->values[cell];
            if (value == 0 || !isfinite(value))
                continue;
            put_format(svg,
                       "<text x=\"%.1f\" y=\"%.1f\" dy=\".35em\" text-anchor=\"middle\" "
                       "style=\"fill:%s;font-size:10px\">%.*g</text>",
                       cells->left + ((double)column + 0.5) * cells->width,
                       cells->top + ((double)row + 0.5) * cells->height,
                       fabs(value) > 0.7 * cells->largest ? "#fff" : "#1d232b",
                       value == floor(value) ? 9 : 2, value);
        }
}

/* Where they would overlap, only every few are named. */
static void draw_names(buffer *svg, const heat_map *map, const grid *cells)
{
    const double line = 11;
    double height = cells->height * (double)cells->rows / (double)map->rows;
    double width = cells->width * (double)cells->columns / (double)map->columns;
    double bottom = cells->top + cells->height * (double)cells->rows;
    for (int64_t i = 0; i < map->rows; i += (int64_t)ceil(line / height))
        draw_label(svg, cells->left - 5, cells->top + ((double)i + 0.5) * height, "end", 0,
                   name_at(map->row_names, i));
    bool turned = map->column_names || width < 2 * line;
    for (int64_t i = 0; i < map->columns; i += (int64_t)ceil(line / width))
        draw_label(svg, cells->left + ((double)i + 0.5) * width, bottom + (turned ? 5 : 10),
                   turned ? "end" : "middle", turned ? -90 : 0, name_at(map->column_names, i));
}

static double room_for(const char *const *names, int64_t count)
{
    double longest = 3;
    for (int64_t i = 0; names && i < count; i++)
        longest = fmax(longest, (double)strlen(names[i]));
    return 24 + 6.2 * fmin(longest, 23);
}

static void put_json_map(buffer *json, const heat_map *map)
{
    put(json, "{\n    \"rows\": ");
    put_json_names(json, map->row_names, map->rows);
    put(json, ",\n    \"columns\": ");
    put_json_names(json, map->column_names, map->columns);
    put(json, ",\n    \"values\": [");
    for (int64_t row = 0; row < map->rows; row++) {
        put(json, row ? ",\n      " : "\n      ");
        put_json_numbers(json, map->values + row * map->columns, map->columns);
    }
    put(json, "]\n  }");
}

void report_heat_map(command *cmd, plot_titles titles, heat_map map)
{
    if (map.rows == 0 || map.columns == 0)
        return;
    buffer *json = json_section(cmd, titles.title);
    if (json)
        put_json_map(json, &map);
    buffer *svg = page_section(cmd, titles.title, false);
    if (!svg)
        return;
    grid cells = shrink(&map);
    cells.left = room_for(map.row_names, map.rows);
    cells.top = 2;
    cells.width = fmin(90, (CANVAS_WIDTH - 4 - cells.left) / (double)cells.columns);
    cells.height = fmin(28, 420.0 / (double)cells.rows);
    double width = cells.width * (double)cells.columns;
    double height = cells.height * (double)cells.rows;
    double total = height + room_for(map.column_names, map.columns);

    open_canvas(svg, titles.title, total);
    draw_cells(svg, &cells);
    bool has_room = cells.width >= 26 && cells.height >= 12;
    if (has_room)
        draw_values(svg, &cells);
    draw_names(svg, &map, &cells);
    draw_label(svg, cells.left + width / 2, total - 8, "middle", 0, titles.x ? titles.x : "");
    draw_label(svg, 7, cells.top + height / 2, "middle", -90, titles.y ? titles.y : "");
    put(svg, "</svg>");
    if (!has_room)
        put_format(svg, "<p class=\"note\">White is 0, and full blue %.4g.%s</p>", cells.largest,
                   cells.has_negatives ? " Red is negative." : "");
    put(svg, "</section>\n");
}
