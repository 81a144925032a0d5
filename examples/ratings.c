/* Two tastes in films, learnt from two thirds of the ratings. */
#include <spectral/spectral.h>

#include <stdio.h>

enum { USERS = 60, FILMS = 20, TOP = 3 };

int main(void)
{
    int32_t users[USERS * FILMS], films[USERS * FILMS];
    double stars[USERS * FILMS];
    int64_t count = 0;
    for (int32_t user = 0; user < USERS; user++)
        for (int32_t film = 0; film < FILMS; film++) {
            users[count] = user;
            films[count] = film;
            stars[count] = user % 2 == film % 2 ? 5 : 2;
            count += (user + film) % 3 != 0;
        }

    spectral_context *ctx = NULL;
    spectral_ratings *ratings = NULL;
    spectral_completion *model = NULL;
    const int32_t user = 0;
    int32_t best[TOP];
    double predicted[TOP];
    int failed = spectral_context_create(&ctx) ||
                 spectral_ratings_create(ctx, count, users, films, stars, NULL, NULL, &ratings) ||
                 spectral_completion_fit(ctx, ratings, NULL, &model) ||
                 spectral_completion_recommend(ctx, model, 1, &user, TOP, best, predicted);
    if (failed)
        (void)fprintf(stderr, "%s\n", spectral_context_error(ctx));
    for (int i = 0; !failed && i < TOP; i++)
        printf("user %d would give film %d %.1f stars\n", user, best[i], predicted[i]);

    spectral_completion_free(model);
    spectral_ratings_free(ratings);
    spectral_context_free(ctx);
    return failed;
}
