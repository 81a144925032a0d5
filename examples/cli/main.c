/* The spectral command: it reads files, calls the public API, and writes the results. */
#include "frame/frame.h"

const verb *const verbs[] = {
#define VERB(name) &name##_verb,
#include "verbs/verbs.inc"
    NULL};

const program this_program = {.name = "spectral"};

int main(int argc, char **argv)
{
    run_program(argc, argv);
}
