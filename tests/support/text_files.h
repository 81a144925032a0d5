/* Small files, written and read through the library. */
#ifndef TESTS_SUPPORT_TEXT_FILES_H
#define TESTS_SUPPORT_TEXT_FILES_H

#include "support/folder.h"

spectral_status write_text(const char *path, const char *text);
void assert_file_holds(const char *path, const char *text);

#endif
