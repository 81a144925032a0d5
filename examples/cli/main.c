/* The spectral command: it reads files, calls the public API, and writes the results. */
#include "frame/frame.h"

static const verb *const verbs[] = {
#define VERB(name) &name##_verb,
#include "verbs/verbs.inc"
    NULL};

int main(int argc, char **argv)
{
    this_program = (program){.name = "spectral", .verbs = verbs};
    run_program(argc, argv);
}
