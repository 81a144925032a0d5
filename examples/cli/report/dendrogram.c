#include "report/canvas.h"

enum { MOST_LEAVES = 120 };

typedef struct tree {
    buffer *svg;
    axes frame;
    const spectral_matrix *merges;
    const int32_t *labels;
    int64_t leaves;
    int64_t first_drawn;  /* earlier merges are drawn as one leaf each */
    int64_t first_undone; /* the cut undoes this merge and the later ones */
    int64_t next_place;
} tree;

typedef struct branch {
    double x, y;
    int32_t label; /* -1 above the cut */
} branch;

static int64_t child_of(const tree *all, int64_t merge, int side)
{
    return (int64_t)spectral_matrix_at(all->merges, merge, side);
}

static double height_of(const tree *all, int64_t merge)
{
    return merge < 0 ? 0 : spectral_matrix_at(all->merges, merge, 2);
}

static branch draw_branch(tree *all, int64_t node)
{
    int64_t merge = node - all->leaves;
    bool is_cut = merge >= all->first_undone;
    if (merge < all->first_drawn) {
        while (node >= all->leaves)
            node = child_of(all, node - all->leaves, 0);
        return (branch){place(&all->frame.x, (double)all->next_place++), place(&all->frame.y, 0),
                        is_cut ? -1 : all->labels[node]};
    }
    branch sides[2];
    for (int side = 0; side < 2; side++)
        sides[side] = draw_branch(all, child_of(all, merge, side));
    branch joined = {(sides[0].x + sides[1].x) / 2, place(&all->frame.y, height_of(all, merge)),
                     is_cut ? -1 : sides[0].label};
    put_format(all->svg,
               "<path fill=\"none\" stroke-width=\"1.4\" stroke=\"%s\" d=\"M%.1f "
               "%.1fV%.1fH%.1fV%.1f\"/>\n",
               colour_of(joined.label), sides[0].x, sides[0].y, joined.y, sides[1].x, sides[1].y);
    return joined;
}

void report_dendrogram(command *cmd, const char *title, const spectral_dendrogram *dendrogram,
                       const int32_t *labels, int64_t clusters)
{
    int64_t leaves = spectral_dendrogram_leaves(dendrogram);
    int64_t shown = leaves < MOST_LEAVES ? leaves : MOST_LEAVES;
    tree all = {.svg = leaves > 1 ? page_section(cmd, title, false) : NULL,
                .frame = axes_open(),
                .merges = spectral_dendrogram_merges(dendrogram),
                .labels = labels,
                .leaves = leaves,
                .first_drawn = leaves - shown,
                .first_undone = leaves - clusters};
    if (!all.svg)
        return;
    cover(&all.frame.x, 0);
    cover(&all.frame.x, (double)shown - 1);
    cover(&all.frame.y, 0);
    cover(&all.frame.y, height_of(&all, leaves - 2));
    all.frame.y.from = CANVAS_HEIGHT - 6;
    draw_axes(all.svg, &all.frame, (plot_titles){title, .y = "distance"});
    draw_branch(&all, 2 * leaves - 2);
    if (clusters > 1 && clusters <= leaves) {
        double cut =
            (height_of(&all, all.first_undone - 1) + height_of(&all, all.first_undone)) / 2;
        double y = place(&all.frame.y, cut);
        draw_dashes(all.svg, all.frame.x.from, y, all.frame.x.to, y);
    }
    put(all.svg, "</svg>");
    if (shown < leaves)
        put_format(all.svg, "<p class=\"note\">The last %" PRId64 " of %" PRId64 " merges.</p>",
                   shown - 1, leaves - 1);
    put(all.svg, "</section>\n");
}
