/* The curves of classes and groups, as lines to plot. */
#include "verbs/grouping.h"

plot_line line_of_curve(const char *name, spectral_curve *curve)
{
    OWN(curve, spectral_curve_free);
    return (plot_line){name, spectral_curve_count(curve), spectral_curve_positions(curve),
                       spectral_curve_values(curve), false};
}

plot_line *class_curves(command *cmd, const spectral_classifier *model, int32_t method)
{
    const spectral_texts *names = spectral_classifier_class_names(model);
    plot_line *lines = allocate(spectral_texts_count(names) + 1, sizeof *lines);
    for (int64_t c = 0; c < spectral_texts_count(names); c++) {
        spectral_curve *curve = NULL;
        must(cmd, spectral_classifier_curve(cmd->ctx, model, c, method, &curve));
        lines[c] = line_of_curve(spectral_texts_at(names, c), curve);
    }
    return lines;
}

void report_curves(command *cmd, const char *title, int64_t count, const plot_line *lines)
{
    report_lines(cmd, (plot_titles){title, "share of the eigenvalues", "scaled eigenvalue"}, count,
                 lines, NAN);
}
