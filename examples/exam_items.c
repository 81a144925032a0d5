/* Twelve questions on three skills, whose official topics lump two of the skills together. */
#include <spectral/spectral.h>

#include <stdio.h>

enum { STUDENTS = 2000, QUESTIONS = 12, SKILLS = 3 };

static float uniform(void)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (float)(state >> 8) / (1 << 24);
}

int main(void)
{
    static float right[STUDENTS][QUESTIONS];
    for (int student = 0; student < STUDENTS; student++) {
        float skill[SKILLS] = {uniform(), uniform(), uniform()};
        for (int question = 0; question < QUESTIONS; question++)
            right[student][question] = skill[question % SKILLS] + 0.5F * uniform() > 0.75F;
    }
    const int32_t topics[QUESTIONS] = {0, 1, 1, 0, 1, 1, 0, 1, 1, 0, 1, 1};

    spectral_context *ctx = NULL;
    spectral_matrix *answers = NULL;
    spectral_items *items = NULL;
    int failed =
        spectral_context_create(&ctx) ||
        spectral_matrix_create(ctx, STUDENTS, QUESTIONS, SPECTRAL_FLOAT32, right, &answers) ||
        spectral_items_cluster(ctx, answers, topics, SPECTRAL_AUTO, NULL, NULL, NULL, &items);
    if (failed) {
        (void)fprintf(stderr, "%s\n", spectral_context_error(ctx));
    } else {
        for (int question = 0; question < QUESTIONS; question++)
            printf("%d ", spectral_items_labels(items)[question]);
        printf("\n%s\n", spectral_items_verdict(items));
    }

    spectral_items_free(items);
    spectral_matrix_free(answers);
    spectral_context_free(ctx);
    return failed;
}
