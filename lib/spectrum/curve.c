#include "core/sort.h"
#include "spectrum/spectrum.h"

struct spectral_curve {
    handle handle;
    spectrum scaled;
    spectral_classifier_method method;
    deviation error;
};

curve_view view_curve(const spectrum_pair *spectra, spectral_classifier_method method)
{
    const spectrum *of = &spectra->of[laplacian_of(method)];
    curve_view view = {method, of, 1 / (double)of->size, of->area};
    if (method == SPECTRAL_CLASSIFIER_NLL) {
        view.scale = 1;
    } else if (method == SPECTRAL_CLASSIFIER_CLMXL) {
        view.error = of->top;
    } else if (method == SPECTRAL_CLASSIFIER_CLRL) {
        view.scale = of->value[0] > 1e-300 ? 1 / of->value[0] : 1;
        /* An error in λ0 stretches the whole curve, whose middle stands for its mean. */
        view.error.likely += of->top.likely * of->value[of->count / 2] * view.scale;
        view.error.bound += of->top.bound;
    }
    view.error.likely *= view.scale;
    view.error.bound *= view.scale;
    return view;
}

spectral_status check_curve_method(spectral_context *ctx, spectral_classifier_method method)
{
    if (has_method(CURVE_METHODS, method))
        return SPECTRAL_OK;
    return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                "only the methods clrl, clssal, clmxl and nll (1 to 4) have curves, not method %d",
                method);
}

spectral_status curve_from_view(spectral_context *ctx, const curve_view *view, spectral_curve **out)
{
    OWNED spectral_curve *curve = handle_create(ctx, sizeof *curve);
    spectral_status status =
        curve ? spectrum_copy(&curve->handle.pool, view->spectrum, &curve->scaled)
              : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    for (int64_t i = 0; i < curve->scaled.count; i++)
        curve->scaled.value[i] *= view->scale;
    curve->method = view->method;
    curve->error = view->error;
    *out = handle_retain(curve);
    return SPECTRAL_OK;
}

spectral_status curve_of_group(spectral_context *ctx, const recipe *rules,
                               const spectral_groups *groups, int64_t group,
                               spectral_classifier_method method, const spectral_options *options,
                               spectral_curve **out)
{
    if (!spectral_groups_size(groups, group))
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "there is no group %" PRId64 " among %" PRId64,
                    group, groups->members.count);
    SCOPED pool scratch = scratch_open(ctx);
    sample_list alone = {&groups->members.items[group], 1};
    OWNED group_source *source = NULL;
    spectral_status status = check_curve_method(ctx, method);
    if (!status)
        status = check_has_spectrum(ctx, groups, alone.items);
    if (!status)
        status = rules ? source_create(ctx, groups, rules, options, &source)
                       : source_choose(ctx, groups, options, &source);
    if (status)
        return status;

    stage_begin(ctx, "curves");
    spectrum_pair spectra;
    status = spectra_find(&scratch, source, alone, 1U << method, &spectra);
    if (status)
        return status;
    source_warn_unused(ctx, source, options);
    curve_view view = view_curve(&spectra, method);
    return curve_from_view(ctx, &view, out);
}

spectral_status spectral_curve_create(spectral_context *ctx, const spectral_groups *groups,
                                      int64_t group, spectral_classifier_method method,
                                      const spectral_options *options, spectral_curve **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, groups);
    return status ? status : curve_of_group(ctx, NULL, groups, group, method, options, out);
}

spectral_status spectral_curve_from_eigenvalues(spectral_context *ctx, int64_t count,
                                                const double *eigenvalues,
                                                spectral_classifier_method method,
                                                spectral_curve **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, eigenvalues);
    if (!status)
        status = check_curve_method(ctx, method);
    if (status)
        return status;
    if (count < 2 || count > INT32_MAX)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "a curve needs from 2 to 2147483647 eigenvalues, not %" PRId64, count);
    double greatest = 0;
    for (int64_t i = 0; i < count; i++)
        greatest = eigenvalues[i] <= 1e120 ? MAX(greatest, eigenvalues[i]) : greatest;
    for (int64_t i = 0; i < count; i++)
        if (!(eigenvalues[i] >= -1e-5 * greatest && eigenvalues[i] <= greatest))
            return fail(ctx, SPECTRAL_ERR_DATA,
                        "eigenvalue %" PRId64 " is %g; a Laplacian's lie between 0 and 1e120", i,
                        eigenvalues[i]);

    SCOPED pool scratch = scratch_open(ctx);
    spectrum given;
    status = spectrum_allocate(&scratch, count, count, &given);
    if (!status)
        status = parallel_copy(ctx, given.value, eigenvalues, count * (int64_t)sizeof(double));
    if (!status)
        status = parallel_sort_double(ctx, given.value, count);
    if (status)
        return status;
    spectrum_finish_exact(&given);
    spectrum_pair spectra = {{given, given}};
    curve_view view = view_curve(&spectra, method);
    return curve_from_view(ctx, &view, out);
}

void spectral_curve_free(spectral_curve *curve)
{
    handle_release(curve);
}

int64_t spectral_curve_count(const spectral_curve *curve)
{
    return curve->scaled.count;
}

const double *spectral_curve_positions(const spectral_curve *curve)
{
    return curve->scaled.position;
}

const double *spectral_curve_values(const spectral_curve *curve)
{
    return curve->scaled.value;
}

double spectral_curve_error(const spectral_curve *curve)
{
    return curve->error.likely;
}

double spectral_curve_bound(const spectral_curve *curve)
{
    return curve->error.bound;
}

spectral_status spectral_curve_distance(spectral_context *ctx, const spectral_curve *a,
                                        const spectral_curve *b, double *distance)
{
    spectral_status status = CHECK_POINTERS(ctx, a, b, distance);
    if (status)
        return status;
    if (a->method != b->method)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "a curve of %s cannot be compared with one of %s",
                    method_name(a->method), method_name(b->method));
    const polyline first = polyline_of(&a->scaled), second = polyline_of(&b->scaled);
    *distance = a->method == SPECTRAL_CLASSIFIER_CLMXL
                    ? fabs(first.value[0] - second.value[0])
                    : area_kernels_for(ctx)->between(&first, &second);
    return SPECTRAL_OK;
}
