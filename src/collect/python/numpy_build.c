#include "collect/python/numpy_build.h"

static bool imports(struct catalog *catalog, struct image *image, const char *symbol)
{
    string_list names = native_imports(catalog, image);
    return strings_have(&names, symbol);
}

/* The first text is from the declarations that `cimport numpy` reads. Those of NumPy 1 do not compile with NumPy 2. */
bool numpy_1_sizes_are_checked(struct catalog *catalog, struct image *image)
{
    return imports(catalog, image, "PyTraceBack_Here") &&
           native_holds_text(catalog, image, "numpy.core.umath failed to import") &&
           native_holds_text(catalog, image, "size changed, may indicate binary incompatibility") &&
           !native_holds_text(catalog, image, "numpy._core._multiarray_umath");
}

/* NumPy's headers compile in the import of its C API. Those of NumPy 2 try the new name and then the old one. A module
 * from Cython 0.29 can use NumPy's types without that import. */
enum numpy_build numpy_build_of(struct catalog *catalog, struct image *image)
{
    if (imports(catalog, image, "PyCapsule_GetPointer") &&
        native_holds_text(catalog, image, "numpy.core._multiarray_umath"))
        return native_holds_text(catalog, image, "numpy._core._multiarray_umath") ? NUMPY_2 : NUMPY_1;
    return numpy_1_sizes_are_checked(catalog, image) ? NUMPY_1 : NUMPY_UNUSED;
}
