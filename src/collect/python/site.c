#include "collect/python/site.h"

#include "base/letter_case.h"
#include "base/path.h"
#include "base/version.h"
#include "collect/python/find.h"
#include "formats/python/pth.h"
#include "formats/text.h"
#include "host/file.h"
#include "host/folder.h"
#include "host/registry.h"

#include <errno.h>

struct builder {
    struct host *host;
    struct arena *arena;
    struct python *python;
    const char *versioned; /* "python3.11" */
    struct map on_path;
};

/* A venv is identified by the location of the interpreter's link, not of its real file. */
const char *python_read_venv(struct host *host, const char *program, struct python_layout *layout)
{
    const char *folder = path_folder(host->arena, path_fold(host->arena, path_join(host->arena, host->cwd, program)));
    const char *prefix = path_folder(host->arena, folder);
    const char *config = host_read_text(host, path_join(host->arena, folder, "pyvenv.cfg"));
    if (!config)
        config = host_read_text(host, path_join(host->arena, prefix, "pyvenv.cfg"));
    if (!config)
        return NULL;
    const char *shares = text_setting(host->arena, config, "include-system-site-packages");
    layout->venv = prefix;
    layout->isolated = shares && !case_eq(shares, "true");
    return config;
}

static const char *add_folder(struct builder *builder, const char *folder)
{
    folder = path_fold(builder->arena, path_join(builder->arena, builder->host->cwd, folder));
    bool is_archive = host_is_file(builder->host, folder) || (host_find(builder->host, folder).error == ENOTDIR);
    if (!host_is_folder(builder->host, folder) && !is_archive)
        return NULL;
    if (map_add(builder->arena, &builder->on_path, path_key(builder->arena, folder)))
        list_add(builder->arena, &builder->python->path, folder);
    return folder;
}

/* These are in most environments, and supply no module beyond distutils. */
static bool is_known_hook(const struct python *python, const char *name)
{
    if (str_ends(name, "-nspkg.pth")) /* Python 3 finds those packages by itself */
        return version_at_least(python->version, "3");
    return str_eq(name, "distutils-precedence.pth") || str_eq(name, "_virtualenv.pth") || str_eq(name, "pywin32.pth") ||
           str_has(name, "coverage");
}

/* As coloredlogs' is: `... if os.environ.get("NAME") else None`, with that variable not set. */
static bool is_switched_off(const struct builder *builder, const char *line)
{
    static const char *const tests[] = {"if os.environ.get(", "if os.getenv("};
    for (size_t i = 0; i < COUNT(tests); i++) {
        const char *quote = str_after(strstr(line, tests[i]), tests[i]);
        if (!quote || (*quote != '"' && *quote != '\''))
            continue;
        const char *name = str_until(builder->arena, quote + 1, "\"'");
        const char *rest = quote + 1 + strlen(name);
        if (*rest && (str_starts(rest + 1, ") else None") || str_starts(rest + 1, "):")) &&
            !host_getenv(builder->host, name))
            return !str_has(line, "path") && !str_has(line, "else:");
    }
    return false;
}

/* setuptools writes an editable install as a finder with one table of names and folders. Returns whether it is one. */
static bool read_editable(struct builder *builder, const char *site, const char *line)
{
    struct arena *arena = builder->arena;
    const char *finder =
        str_starts(line, "import __editable__") ? str_until(arena, line + strlen("import "), "; ") : NULL;
    const char *source = finder ? host_read_text(builder->host, str_format(arena, "%s/%s.py", site, finder)) : NULL;
    const char *mapping = source ? strstr(source, "\nMAPPING") : NULL;
    string_list words = text_quoted_words(arena, mapping, mapping ? strchr(mapping, '}') : NULL);
    bool is_plain = mapping != NULL;
    for (size_t i = 0; i + 1 < words.count; i += 2) {
        const char *place = words.items[i + 1]; /* with its backslashes doubled */
        map_put(arena, &builder->python->mapped, words.items[i],
                (void *)(path_is_windows(place) ? path_fold(arena, place) : place));
        is_plain &= !strchr(words.items[i], '.');
    }
    return is_plain;
}

/* Before setuptools 60, only on request. */
static bool replaces_distutils(const struct host *host, const char *line)
{
    const char *choice = host_getenv(host, "SETUPTOOLS_USE_DISTUTILS");
    return choice ? str_eq(choice, "local") : !str_has(line, "'stdlib'");
}

/* pywin32's line imports a module that adds its DLLs' folder. Others name a folder outright. Returns whether that is
 * all that the line does. */
static bool read_dll_folders(struct builder *builder, const char *site, const char *line)
{
    struct arena *arena = builder->arena;
    struct python *python = builder->python;
    if (str_starts(line, "import pywin32_bootstrap"))
        list_add(arena, &python->dll_folders, path_join(arena, site, "pywin32_system32"));
    struct pth_line read = pth_line_read(arena, line);
    EACH (folder, &read.dll_folders)
        if (path_is_windows(folder))
            list_add(arena, &python->dll_folders, path_fold(arena, folder));
    if (read.path_start)
        python->path_start = str_format(arena, "%s;%s", read.path_start, python->path_start ? python->path_start : "");
    return read.does_no_more;
}

/* numba-cuda's finder puts its own tree in the place of Numba's. Returns whether the line installs that one. */
static bool read_redirector(struct builder *builder, const char *site, const char *line)
{
    if (!str_eq(str_trim(builder->arena, line), "import _numba_cuda_redirector"))
        return false;
    map_put(builder->arena, &builder->python->redirected, "numba.cuda",
            (void *)path_join(builder->arena, site, "numba_cuda/numba"));
    return true;
}

static void note_finder(struct builder *builder, const char *file)
{
    const char *source = file ? host_read_text(builder->host, file) : NULL;
    if (str_has(source, "meta_path") || str_has(source, "path_hooks"))
        strings_add_once(builder->arena, &builder->python->finder_files, file);
}

/* The finder is added by the line itself, or by a module beside the file that the line names. */
static void note_hook(struct builder *builder, const char *site, const char *name, const char *line)
{
    enum { MOST_WORDS = 16 };
    builder->python->import_hook = path_join(builder->arena, site, name);
    note_finder(builder, builder->python->import_hook);
    string_list words = str_words(builder->arena, line, " \t\r;,()'\"");
    for (size_t i = 1; i < words.count && i < MOST_WORDS; i++) {
        string_list parts = str_words(builder->arena, words.items[i], "./\\");
        struct spot spot = {.folders = {.items = &site, .count = 1}};
        EACH (part, &parts) {
            string_list folders = spot.folders;
            spot = python_locate(builder->host, builder->python, &folders, part);
            note_finder(builder, spot.kind == SPOT_SOURCE ? spot.file : NULL);
        }
    }
}

static void read_pth_file(struct builder *builder, const char *site, const char *name)
{
    const char *text =
        text_decode(builder->arena, host_read_bytes(builder->host, path_join(builder->arena, site, name)));
    string_list lines = str_words(builder->arena, text, "\n");
    EACH (line, &lines) {
        bool is_code = str_starts(line, "import ") || str_starts(line, "import\t");
        if (str_eq(name, "distutils-precedence.pth") && replaces_distutils(builder->host, line))
            map_put(builder->arena, &builder->python->mapped, "distutils",
                    (void *)path_join(builder->arena, site, "setuptools/_distutils"));
        if (is_code && builder->python->windows_tag && read_dll_folders(builder, site, line))
            continue;
        if (is_code && !is_known_hook(builder->python, name) && !is_switched_off(builder, line) &&
            !read_editable(builder, site, line) && !read_redirector(builder, site, line))
            note_hook(builder, site, name, line);
        else if (!is_code && line[0] != '#' && *str_trim(builder->arena, line))
            add_folder(builder, path_join(builder->arena, site, str_trim(builder->arena, line)));
    }
}

static void add_site_folder(struct builder *builder, const char *folder)
{
    const char *site = folder ? add_folder(builder, folder) : NULL;
    if (!site)
        return;
    EACH (name, &host_list(builder->host, site)->names)
        if (str_ends(name, ".pth") && name[0] != '.')
            read_pth_file(builder, site, name);
}

static void add_site(struct builder *builder, const char *prefix, const char *lib, const char *versioned,
                     const char *packages)
{
    const char *below = str_format(builder->arena, "%s/%s/%s", lib, versioned, packages);
    add_site_folder(builder, path_join(builder->arena, prefix, below));
}

static void add_sites(struct builder *builder, const struct python_layout *layout, const char *prefix)
{
    if (builder->python->windows_tag) {
        add_site_folder(builder, prefix);
        add_site_folder(builder, path_join(builder->arena, prefix, "Lib/site-packages"));
        return;
    }
    if (str_ends(path_folder(builder->arena, layout->standard_library), "/lib64"))
        add_site(builder, prefix, "lib64", builder->versioned, "site-packages");
    add_site(builder, prefix, "lib", builder->versioned, "site-packages");
}

const char *python_user_base(struct host *host)
{
    const char *base = host_getenv(host, "PYTHONUSERBASE");
    if (base && *base)
        return host_absolute(host, base);
    const char *data = host_is_windows(host) ? host_getenv(host, "APPDATA") : NULL;
    const char *home = data && *data ? data : host_getenv(host, host->os->home_variable);
    return home ? path_join(host->arena, home, host_is_windows(host) ? "Python" : ".local") : NULL;
}

static const char *digits_of(struct arena *arena, const struct python *python)
{
    string_list digits = str_split(arena, python->version, ".");
    return str_format(arena, "%s%s", strings_join(arena, &digits, ""), python->is_free_threaded ? "t" : "");
}

/* What tells the builds of one release apart, in the registry. */
static const char *variant_of(const struct python *python)
{
    return str_eq(python->windows_tag, "win32") ? "-32" : str_eq(python->windows_tag, "win_arm64") ? "-arm64" : "";
}

const char *python_user_site(struct host *host, const struct python *python)
{
    struct arena *arena = host->arena;
    const char *base = python_user_base(host);
    if (!base || !python->standard_library)
        return NULL;
    const char *below = python->windows_tag
                            ? str_format(arena, "Python%s%s", digits_of(arena, python),
                                         version_at_least(python->version, "3.10") ? variant_of(python) : "")
                            : str_format(arena, "lib/%s", path_name(python->standard_library));
    return path_join(arena, path_join(arena, base, below), "site-packages");
}

static void add_user_site(struct builder *builder)
{
    const char *disabled = host_getenv(builder->host, "PYTHONNOUSERSITE");
    if (!(disabled && *disabled))
        add_site_folder(builder, python_user_site(builder->host, builder->python));
}

/* Debian and Red Hat each patch site.py to use folders of their own. */
static void add_system_sites(struct builder *builder, const struct python_layout *layout)
{
    const char *site_py =
        builder->python->windows_tag
            ? NULL
            : host_read_text(builder->host, path_join(builder->arena, layout->standard_library, "site.py"));
    if (str_has(site_py, "dist-packages")) {
        if (layout->venv)
            add_sites(builder, layout, layout->base);
        add_site(builder, layout->base, "local/lib", builder->versioned, "dist-packages");
        if (version_at_least(builder->python->version, "3"))
            add_site(builder, layout->base, "lib", "python3", "dist-packages");
        add_site(builder, layout->base, "lib", builder->versioned, "dist-packages");
        return;
    }
    if (str_has(site_py, "RPM_BUILD_ROOT"))
        add_sites(builder, layout, "/usr/local");
    add_sites(builder, layout, layout->base);
}

static void find_customisation(struct builder *builder, const char *name)
{
    const char *file = python_locate(builder->host, builder->python, &builder->python->path, name).file;
    const char *source = file ? host_read_text(builder->host, file) : NULL;
    if (str_has(source, "sys.path") || str_has(source, "meta_path") || str_has(source, "addsitedir"))
        builder->python->import_hook = file;
    note_finder(builder, file);
}

static void add_list(struct builder *builder, const char *list)
{
    string_list entries = str_split(builder->arena, list && *list ? list : NULL, builder->host->os->list_separator);
    EACH (entry, &entries)
        add_folder(builder, entry);
}

static void add_linux_library(struct builder *builder, const struct python_layout *layout)
{
    struct arena *arena = builder->arena;
    add_folder(builder, layout->standard_library);
    if (!version_at_least(builder->python->version, "3")) {
        string_list platforms = host_glob(builder->host, path_join(arena, layout->standard_library, "plat-*linux*"));
        EACH (platform, &platforms)
            add_folder(builder, platform);
        add_folder(builder, path_join(arena, layout->standard_library, "lib-tk"));
    }
    add_folder(builder, path_join(arena, layout->standard_library, "lib-dynload"));
}

/* An application can register folders for every Python of one release. conda's Python ignores them. */
static void add_registered(struct builder *builder, const char *hive)
{
    const struct python *python = builder->python;
    enum registry_view view = str_eq(python->windows_tag, "win32") ? REGISTRY_32 : REGISTRY_64;
    const char *key = str_format(builder->arena, "%s\\Software\\Python\\PythonCore\\%s%s%s\\PythonPath", hive,
                                 python->version, python->is_free_threaded ? "t" : "", variant_of(python));
    string_list names = python->conda ? (string_list){0} : host_registry_key(builder->host, view, key).subkeys;
    EACH (name, &names)
        add_list(builder, host_registry_text(builder->host, view, str_format(builder->arena, "%s\\%s", key, name), ""));
}

static void add_windows_library(struct builder *builder, const struct python_layout *layout)
{
    add_registered(builder, "HKCU");
    add_registered(builder, "HKLM");
    add_folder(builder, path_join(builder->arena, layout->base, "DLLs"));
    add_folder(builder, layout->standard_library);
    add_folder(builder, layout->program_folder);
}

/* An embedded Python has only what its ._pth file lists, unless that says `import site`. */
static void read_path_file(struct builder *builder, const struct python_layout *layout)
{
    struct arena *arena = builder->arena;
    string_list lines = str_words(arena, text_decode(arena, host_read_bytes(builder->host, layout->path_file)), "\n");
    bool has_site = false;
    EACH (line, &lines) {
        const char *entry = str_trim(arena, str_until(arena, line, "#"));
        has_site |= str_eq(entry, "import site");
        if (*entry && !str_starts(entry, "import "))
            add_folder(builder, path_join(arena, path_folder(arena, layout->path_file), entry));
    }
    builder->python->path_file = layout->path_file;
    builder->python->lacks_site = !has_site;
    if (!has_site)
        return;
    add_site_folder(builder, python_user_site(builder->host, builder->python));
    add_sites(builder, layout, layout->base);
}

void python_build_path(struct host *host, const struct python_layout *layout, struct python *python)
{
    struct builder builder = {
        .host = host, .arena = host->arena, .python = python, .versioned = path_name(layout->standard_library)};
    if (layout->path_file) {
        read_path_file(&builder, layout);
        return;
    }
    add_list(&builder, host_getenv(host, "PYTHONPATH"));
    add_folder(&builder, str_format(host->arena, "%s/python%s.zip", path_folder(host->arena, layout->standard_library),
                                    digits_of(host->arena, python)));
    (python->windows_tag ? add_windows_library : add_linux_library)(&builder, layout);
    if (layout->venv)
        add_sites(&builder, layout, layout->venv);
    if (!layout->isolated) {
        add_user_site(&builder);
        add_system_sites(&builder, layout);
    }
    find_customisation(&builder, "sitecustomize");
    find_customisation(&builder, "usercustomize");
    const char *safe_path = host_getenv(host, "PYTHONSAFEPATH");
    if (safe_path && *safe_path && version_at_least(python->version, "3.11"))
        return;
    /* The current folder is added last, at the front, and is kept separate because a script replaces it with its own
     * folder. */
    string_list rest = python->path;
    python->path = (string_list){0};
    list_add(host->arena, &python->path, host->cwd);
    EACH (entry, &rest)
        list_add(host->arena, &python->path, entry);
}
