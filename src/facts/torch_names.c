#include "facts/torch_names.h"

#include "base/letter_case.h"

/* Microsoft's compiler writes the scopes from the inside out, and ends them with "@@". A template's arguments can hold
 * that too, and an operator may stand in any scope, so a name that mentions one of torch's scopes is taken for its own.
 */
static bool mentions_torch_scope(const char *name)
{
    static const char *const scopes[] = {"c10@@", "c10d@@", "at@@", "torch@@", "caffe2@@"};
    for (size_t i = 0; i < COUNT(scopes); i++)
        for (const char *at = strstr(name, scopes[i]); at; at = strstr(at + 1, scopes[i]))
            if (at[-1] == '@' || (at - name <= 4 && name[1] == '?'))
                return true;
    return false;
}

bool torch_has_symbol(const char *name)
{
    if (str_starts(name, "?"))
        return mentions_torch_scope(name);
    if (!str_starts(name, "_Z"))
        return str_starts(name, "aoti_torch_") || str_starts(name, "torch_") || str_starts(name, "THPVariable");
    const char *scope = name + strspn(name, "_ZNKTVIRS");
    return str_starts(scope, "3c10") || str_starts(scope, "4c10d") || str_starts(scope, "2at") ||
           str_starts(scope, "5torch") || str_starts(scope, "6caffe2") ||
           str_starts(scope, "8pybind116detail11type_casterIN2at");
}

bool torch_has_library(const char *soname)
{
    static const char *const dlls[] = {"c10.dll",        "c10_cuda.dll",     "torch.dll",         "torch_cpu.dll",
                                       "torch_cuda.dll", "torch_python.dll", "torch_cuda_cu.dll", "torch_cuda_cpp.dll"};
    for (size_t i = 0; i < COUNT(dlls); i++)
        if (case_eq(soname, dlls[i]))
            return true;
    return str_has_word("libc10.so libc10_cuda.so libtorch.so libtorch_cpu.so libtorch_cuda.so libtorch_python.so "
                        "libtorch_cuda_cu.so libtorch_cuda_cpp.so",
                        soname);
}
