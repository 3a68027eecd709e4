/* --ask-python: the interpreter tells its own path. Its start-up code runs, but no module that is being checked. */
#include "base/json.h"
#include "base/path.h"
#include "collect/installers.h"

#include "collect/python/find.h"
#include "collect/python/interpreter.h"
#include "host/child.h"

enum { LIMIT_IN_SECONDS = 60 };

/* For Python 2.7 and 3. A wrapper may print lines of its own, so the answer is marked. */
static const char request[] =
    "import sys\n"
    "path = list(sys.path)\n"
    "sys.path[:] = [entry for entry in path if entry]\n"
    "import json, os\n"
    "sys.path[:] = path\n"
    "def place(name):\n"
    "    try:\n"
    "        if sys.version_info[0] < 3:\n"
    "            import pkgutil\n"
    "            file = pkgutil.find_loader(name).get_filename(name)\n"
    "        else:\n"
    "            import importlib.util\n"
    "            file = importlib.util.find_spec(name).origin\n"
    "    except Exception:\n"
    "        return '' if name in sys.modules else None\n"
    "    if not file or not os.path.exists(file):\n"
    "        return ''\n"
    "    return os.path.abspath(os.path.dirname(file) if '__init__.' in os.path.basename(file) else file)\n"
    "tag = image = None\n"
    "if os.name == 'nt':\n"
    "    import sysconfig\n"
    "    tag = sysconfig.get_platform().replace('-', '_')\n"
    "    image = __import__('_winapi' if sys.version_info[0] > 2 else '_subprocess').GetModuleFileName(0)\n"
    "print('\\nwhyload:' + json.dumps({'tag': tag, 'image': image, "
    "'version': '%d.%d' % sys.version_info[:2], 'prefix': sys.prefix,\n"
    "    'program': sys.executable, 'library': os.path.dirname(os.__file__), 'path': [os.path.abspath(p) for p in "
    "path],\n"
    "    'builtins': list(sys.builtin_module_names), 'places': dict((n, place(n)) for n in sys.argv[1:]),\n"
    "    'library_path': os.environ.get('LD_LIBRARY_PATH', ''), 'flags': getattr(sys, 'abiflags', '')}))\n";

static string_list strings_of(struct arena *arena, const struct json *answer, const char *key)
{
    string_list strings = {0};
    const struct json *array = json_member(answer, key, JSON_ARRAY);
    if (array)
        EACH (member, &array->members)
            if (member->type == JSON_STRING)
                list_add(arena, &strings, member->text);
    return strings;
}

bool python_ask(struct host *host, struct python *python, const string_list *names)
{
    struct arena *arena = host->arena;
    string_list command = {0};
    list_add(arena, &command, python->program);
    list_add(arena, &command, "-c");
    list_add(arena, &command, request);
    EACH (name, names)
        list_add(arena, &command, name);
    const char *output = host_ask(host, &command, &host->environment, LIMIT_IN_SECONDS);
    const char *line = output ? strstr(output, "\nwhyload:") : NULL;
    const struct json *answer = line ? json_parse(arena, str_until(arena, line + strlen("\nwhyload:"), "\n")) : NULL;
    const struct json *places = answer ? json_member(answer, "places", JSON_OBJECT) : NULL;
    if (!places || !json_member_string(answer, "version") || !json_member_string(answer, "prefix") ||
        !json_member_string(answer, "library") || !json_member_string(answer, "program") ||
        !path_is_absolute(json_member_string(answer, "program")))
        return false;
    *python = (struct python){.program = json_member_string(answer, "program"),
                              .version = json_member_string(answer, "version"),
                              .prefix = json_member_string(answer, "prefix"),
                              .conda = python->conda,
                              .conda_runtime_is_new = python->conda_runtime_is_new,
                              .path = strings_of(arena, answer, "path"),
                              .standard_library = json_member_string(answer, "library"),
                              .windows_tag = json_member_string(answer, "tag"),
                              .base_program = json_member_string(answer, "image"),
                              .path_file = python->path_file,
                              .lacks_site = python->lacks_site,
                              .dll_folders = python->dll_folders,
                              .path_start = python->path_start,
                              .builtins = strings_of(arena, answer, "builtins"),
                              .was_asked = true,
                              .library_path = json_member_string(answer, "library_path"),
                              .is_free_threaded = str_has(json_member_string(answer, "flags"), "t"),
                              .wrapper = python->version ? NULL : python->program};
    python->management = management_of_python(host, python);
    EACH (place, &places->members) {
        bool is_here = place->type == JSON_STRING &&
                       path_equal(path_folder(arena, place->text), host->cwd); /* not so for a script */
        if (is_here)
            continue;
        if (place->type == JSON_STRING && *place->text)
            map_put(arena, &python->mapped, place->key, (void *)place->text);
        else if (place->type == JSON_STRING && !python_locate_top(host, python, place->key).kind) /* a hook makes it */
            list_add(arena, &python->builtins, place->key);
    }
    return true;
}
