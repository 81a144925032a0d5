/* For tests that make files. */
#ifndef TESTS_SUPPORT_FOLDER_H
#define TESTS_SUPPORT_FOLDER_H

#include "support/support.h"

/* Makes a new folder the current one. It is removed after the test. */
void enter_empty_folder(void);

/* How many entries the current folder has, hidden ones too. */
int files_in_folder(void);

#endif
