/* Which NumPy's headers a file was compiled with. */
#pragma once

#include "collect/python/native_file.h"

enum numpy_build { NUMPY_UNUSED, NUMPY_1, NUMPY_2 };

enum numpy_build numpy_build_of(struct catalog *catalog, struct image *image);
/* Cython compares the size of each of NumPy's types with that in the headers, and raises ValueError if it has shrunk.
 */
bool numpy_1_sizes_are_checked(struct catalog *catalog, struct image *image);
