#include "facts/variables.h"

#include "facts/amd_gpu.h"
#include "facts/framework_descriptor.h"

#include <ctype.h>

enum { MOST_TYPOS = 2 };

/* Match whole names, not prefixes: NVIDIA_API_KEY starts like the container runtime's variables, and JAVA_TOOL_OPTIONS
 * may hold passwords. */
static const char lists[] = "LD_LIBRARY_PATH LD_PRELOAD PATH PYTHONPATH CLASSPATH";
static const char others[] =
    "LD_BIND_NOW LD_HWCAP_MASK GLIBC_TUNABLES"
    " CUDA_HOME CUDA_PATH CUDA_ROOT CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER CUDA_MODULE_LOADING CUDA_FORCE_PTX_JIT"
    " CUDA_DISABLE_PTX_JIT CUDNN_HOME CUDNN_PATH CUDNN_ROOT NVIDIA_VISIBLE_DEVICES NVIDIA_DRIVER_CAPABILITIES"
    " XLA_FLAGS PYTHONHOME PYTHONNOUSERSITE PYTHONUSERBASE PYTHONSAFEPATH VIRTUAL_ENV CONDA_PREFIX PYENV_VERSION"
    " JAVA_HOME SYSTEMTAP_DEBUGINFO_PATH";
static const char only_on_linux[] =
    "LD_LIBRARY_PATH LD_PRELOAD LD_BIND_NOW LD_HWCAP_MASK GLIBC_TUNABLES SYSTEMTAP_DEBUGINFO_PATH";
static const char only_on_windows[] = "KMP_DUPLICATE_LIB_OK CONDA_DLL_SEARCH_MODIFICATION_ENABLE PY_PYTHON";

bool variable_is_list(const char *name)
{
    return str_has_word(lists, name);
}

bool variable_bears_on_loading(const char *name)
{
    return str_has_word(lists, name) || str_has_word(others, name) || is_framework_variable(name) ||
           amd_reads_variable(name);
}

/* Names with something before or after the right one, such as DYLD_LIBRARY_PATH, are other variables or saved copies.
 */
bool variable_is_misspelt(struct arena *arena, const char *name)
{
    static const char right[] = "LD_LIBRARY_PATH";
    if (str_has(name, right))
        return str_eq(name, "LD_LIBRARY_PATHS");
    if (strlen(name) > sizeof right + MOST_TYPOS || strlen(name) < sizeof "LD_LIB_PATH" - 1)
        return false;
    bool starts_alike = name[0] == 'L' || name[0] == 'l';
    return str_eq(name, "LD_LIB_PATH") || (starts_alike && str_distance(arena, name, right) <= MOST_TYPOS);
}

string_list variable_entries(struct arena *arena, const char *name, const char *value)
{
    return str_split(arena, value && *value ? value : NULL, variable_is_list(name) ? ":" : "");
}

/* Windows has "Path", and any other case. */
static const char *with_name_in_capitals(struct arena *arena, const char *assignment)
{
    char *copy = str_copy(arena, assignment, strlen(assignment));
    for (char *at = copy; *at && *at != '='; at++)
        *at = (char)toupper((unsigned char)*at);
    return copy;
}

static bool bears_on(const struct os_descriptor *os, const char *name)
{
    if (os->id != OS_WINDOWS)
        return variable_bears_on_loading(name);
    return str_has_word(only_on_windows, name) ||
           (variable_bears_on_loading(name) && !str_has_word(only_on_linux, name));
}

string_list variables_of_no_interest(struct arena *arena, const string_list *environment)
{
    string_list chosen = {0};
    EACH (assignment, environment)
        if (!bears_on(os_descriptor(OS_WINDOWS), str_until(arena, with_name_in_capitals(arena, assignment), "=")))
            list_add(arena, &chosen, assignment);
    return chosen;
}

string_list variables_of_interest(struct arena *arena, const struct os_descriptor *os, const string_list *environment)
{
    string_list names = {0};
    string_list chosen = {0};
    EACH (assignment, environment) {
        assignment = os->ignores_case ? with_name_in_capitals(arena, assignment) : assignment;
        const char *name = str_until(arena, assignment, "=");
        if (!strchr(assignment, '=') || !bears_on(os, name) || strings_have(&names, name))
            continue;
        list_add(arena, &names, name);
        list_add(arena, &chosen, assignment);
    }
    strings_sort(&chosen);
    return chosen;
}
