/* Learns two kinds of document, and recognizes a group of each: first by its words, and then in a
 * language that the classifier has never seen, by the similarities inside the group alone. */
#include <spectral/spectral.h>
#include <stdio.h>

enum { MOST_DOCUMENTS = 400 };
static const char *const KINDS[] = {"receipts", "reviews"};

static int pick(int choices)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (int)(state >> 16) % choices;
}

/* One group of each kind. Receipts repeat a few words, and reviews vary. */
static spectral_status write_groups(spectral_context *ctx, const char *language, int size,
                                    spectral_groups **groups)
{
    static char text[MOST_DOCUMENTS][100];
    const char *documents[MOST_DOCUMENTS];
    int32_t membership[MOST_DOCUMENTS];
    for (int i = 0; i < 2 * size; i++) {
        membership[i] = i % 2;
        documents[i] = text[i];
        for (int word = 0, used = 0; word < 8; word++)
            used += snprintf(text[i] + used, 12, "%s%d ", language,
                             i % 2 ? 10 + pick(1 + pick(400)) : pick(1 + pick(40)));
    }
    spectral_texts *texts = NULL;
    spectral_texts *names = NULL;
    spectral_status status = spectral_texts_from_strings(ctx, 2 * size, documents, &texts);
    if (!status)
        status = spectral_texts_from_strings(ctx, 2, KINDS, &names);
    if (!status)
        status = spectral_groups_from_texts(ctx, texts, membership, names, groups);
    spectral_texts_free(texts);
    spectral_texts_free(names);
    return status;
}

static spectral_status recognize(spectral_context *ctx, const spectral_classifier *classifier,
                                 const char *language)
{
    spectral_groups *groups = NULL;
    spectral_verdicts *verdicts = NULL;
    spectral_status status = write_groups(ctx, language, 30, &groups);
    if (!status)
        status = spectral_classify(ctx, classifier, groups, NULL, &verdicts);
    for (int i = 0; !status && i < 2; i++) {
        int32_t found = spectral_verdicts_classes(verdicts)[i];
        int32_t method = spectral_verdicts_methods(verdicts)[i];
        printf("%s in \"%s\": %s, by the %s method\n", KINDS[i], language,
               found < 0 ? "none of these" : KINDS[found],
               spectral_option_choice(SPECTRAL_OPT_CLASSIFIER, method));
    }
    spectral_verdicts_free(verdicts);
    spectral_groups_free(groups);
    return status;
}

int main(void)
{
    spectral_context *ctx = NULL;
    spectral_groups *classes = NULL;
    spectral_classifier *classifier = NULL;
    if (spectral_context_create(&ctx))
        return 1;
    int failed = write_groups(ctx, "en", MOST_DOCUMENTS / 2, &classes) ||
                 spectral_classifier_train(ctx, classes, NULL, &classifier) ||
                 recognize(ctx, classifier, "en") || recognize(ctx, classifier, "pl");
    if (failed)
        (void)fprintf(stderr, "%s\n", spectral_context_error(ctx));
    spectral_classifier_free(classifier);
    spectral_groups_free(classes);
    spectral_context_free(ctx);
    return failed;
}
