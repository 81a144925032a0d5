/* The flags that rerun the paper's study. Each is called from its verb. */
#ifndef CLI_VERBS_STUDY_H
#define CLI_VERBS_STUDY_H

#include "report.h"

/* evaluate --baselines. `names` are the classes'. */
void evaluate_baselines(command *cmd, const spectral_groups *classes, const spectral_texts *names,
                        const char *file);

/* spectrum --mass: the `count` lowest eigenvalues, each with its vector's diagnostics. */
void write_masses(command *cmd, const spectral_laplacian *laplacian, int64_t count,
                  const char *file);

/* cluster --method chunked, without holding the file. False if the format or the flags need all
 * rows at once; nothing has then been done. */
bool cluster_in_pieces(command *cmd, int64_t k);
/* Whether a flag saves or resumes a stream, which implies that method. */
bool keeps_stream(const command *cmd);

#endif
