/* A plug-in host: loads the library, has it start threads, and unloads it while they still spin. */
#include <spectral/spectral.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef _WIN32
#include <windows.h>
#define dlopen(path, flags) LoadLibraryA(path)
#define dlclose(library) !FreeLibrary(library)
#define FIND(name) (void *)GetProcAddress(library, name)
#else
#include <dlfcn.h>
#ifdef __GLIBC__
#define FIND(name) dlvsym(library, name, "SPECTRAL_1")
#else
#define FIND(name) dlsym(library, name)
#endif
#endif
#define LOADED(function) ((__typeof__(function) *)FIND(#function))

static int use_once(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    spectral_context *ctx = NULL;
    spectral_matrix *points = NULL;
    if (!library || LOADED(spectral_context_create)(&ctx))
        return 1;
    int failed =
        LOADED(spectral_context_set_threads)(ctx, 2) ||
        LOADED(spectral_generate_points)(ctx, SPECTRAL_SHAPE_MOONS, 400000, 2, 2, NULL, &points);
    LOADED(spectral_matrix_free)(points);
    LOADED(spectral_context_free)(ctx);
    return dlclose(library) || failed;
}

int main(int count, char **words)
{
    if (count != 2 || setenv("OMP_WAIT_POLICY", "active", 1))
        return 1;
    for (int round = 0; round < 3; round++)
        if (use_once(words[1]) || usleep(20000))
            return 1;
    return 0;
}
