#include "collect/frameworks/framework.h"

#include "base/path.h"
#include "base/version.h"
#include "facts/framework_descriptor.h"
#include "formats/text.h"

enum { LONGEST_REQUIREMENT = 200 };

static const char *text_or_empty(struct host *host, const char *folder, const char *name)
{
    const char *text = host_read_text(host, path_join(host->arena, folder, name));
    return text ? text : "";
}

const char *framework_file(struct host *host, const struct framework *framework, const char *name)
{
    return text_or_empty(host, framework->folder, name);
}

const struct package *framework_package(const struct framework *framework, const char *start)
{
    EACH (package, &framework->installed)
        if (str_starts(package->name, start))
            return package;
    return NULL;
}

/* "Tag: cp311-cp311-…" gives 3.11. A build for the stable ABI, or for none, suits any. */
static const char *python_of_wheel(struct arena *arena, const char *wheel)
{
    string_list parts = str_split(arena, text_word_after(arena, wheel, "Tag"), "-");
    const char *digits = parts.count > 1 ? version_prefix(arena, str_after(parts.items[1], "cp"), 1) : NULL;
    return digits && digits[1] ? str_format(arena, "%c.%s", digits[0], digits + 1) : NULL;
}

const char *framework_adopt(struct host *host, struct framework *framework, const struct package *package)
{
    struct arena *arena = host->arena;
    if (!package)
        return "";
    string_list words = str_split(arena, package->name, "-");
    const char *record = str_format(arena, "%s/%s-%s.dist-info", path_folder(arena, framework->folder),
                                    strings_join(arena, &words, "_"), package->version);
    framework->package = package;
    framework->version = package->version;
    framework->python = python_of_wheel(arena, text_or_empty(host, record, "WHEEL"));
    framework->from_conda = package->conda_build || str_starts(text_or_empty(host, record, "INSTALLER"), "conda");
    return text_or_empty(host, record, "METADATA");
}

static string_list requirements_in(struct arena *arena, const char *metadata)
{
    static const char key[] = "Requires-Dist: ";
    string_list requirements = {0};
    for (const char *at = strstr(metadata, key); at; at = strstr(at + strcspn(at, "\n"), key))
        list_add(arena, &requirements, str_until(arena, at + strlen(key), ";\n"));
    return requirements;
}

void framework_set_extra(struct arena *arena, struct framework *framework, const char *requirement,
                         const char *metadata)
{
    if (framework->from_conda || !framework->version)
        return;
    framework->cuda_extra = str_format(arena, "%s==%s", requirement, framework->version);
    string_list requirements = requirements_in(arena, str_has(metadata, "Dist: cuda-toolkit") ? "" : metadata);
    EACH (line, &requirements)
        if (str_starts(line, "nvidia-"))
            list_add(arena, &framework->extra_brings, str_until(arena, line, " (<>=~"));
}

static const char *least_in(struct arena *arena, const char *requirement)
{
    const char *sign = requirement ? strchr(requirement, '=') : NULL;
    return sign && sign[-1] != '<' ? version_prefix(arena, sign + strspn(sign, "= "), 2) : NULL;
}

const char *least_version_of_wheel(struct arena *arena, const char *metadata, const char *start)
{
    string_list requirements = requirements_in(arena, metadata);
    EACH (line, &requirements)
        if (str_starts(line, start))
            return least_in(arena, line);
    return NULL;
}

const char *least_cudnn_from_conda(struct host *host, const struct python *python, struct framework *framework,
                                   const char *names)
{
    struct arena *arena = host->arena;
    string_list wanted = str_words(arena, names, " ");
    const char *least = NULL;
    EACH (package, &framework->installed) {
        if (!framework->from_conda || !package->conda_build || !strings_have(&wanted, package->name))
            continue;
        if (str_eq(package->name, wanted.items[0]))
            framework->package = package;
        /* The record lists every file too, in megabytes, so it is mapped and only searched. */
        const char *record = str_format(arena, "%s/conda-meta/%s-%s-%s.json", python->prefix, package->name,
                                        package->version, package->conda_build);
        struct bytes line = least
                                ? (struct bytes){0}
                                : bytes_slice(bytes_find(host_map(host, record), "\"cudnn >"), 1, LONGEST_REQUIREMENT);
        if (line.size)
            least = least_in(arena, str_until(arena, str_copy(arena, (const char *)line.data, line.size), "\""));
    }
    return least;
}

read_installation *framework_reader(const char *module)
{
    static const struct {
        const char *module;
        read_installation *read;
    } readers[] = {
#define FRAMEWORK(name, ...) {.module = #name, .read = name##_read},
#include "facts/framework_list.h"
#undef FRAMEWORK
    };
    for (size_t i = 0; i < COUNT(readers); i++)
        if (str_eq(readers[i].module, module))
            return readers[i].read;
    return NULL;
}
