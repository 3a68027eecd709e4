/* How the work of a loader is saved. */
#include "snapshot/schema.h"

// clang-format off

static const char *const vias[] = {
    [VIA_NONE] = "none",       [VIA_TARGET] = "target",   [VIA_INTERPRETER] = "interpreter",
    [VIA_PRELOAD] = "preload", [VIA_DIRECT] = "direct",   [VIA_RPATH] = "rpath",
    [VIA_ENV] = "env",         [VIA_RUNPATH] = "runpath", [VIA_CACHE] = "cache",
    [VIA_DEFAULT] = "default",
    [VIA_API_SET] = "api_set", [VIA_KNOWN_DLL] = "known_dll",
    [VIA_MANIFEST] = "manifest", [VIA_LOCAL] = "local",
    [VIA_DLL_FOLDER] = "dll_folder", [VIA_PROGRAM_FOLDER] = "program_folder",
    [VIA_ADDED_FOLDER] = "added_folder", [VIA_SYSTEM_FOLDER] = "system_folder",
    [VIA_CURRENT_FOLDER] = "current_folder", [VIA_PATH] = "path",
};
static const char *const outcomes[] = {[OUTCOME_LOADED] = "loaded",
                                       [OUTCOME_ABSENT] = "absent",
                                       [OUTCOME_NO_FOLDER] = "no_folder",
                                       [OUTCOME_BROKEN_LINK] = "broken_link",
                                       [OUTCOME_DENIED] = "denied",
                                       [OUTCOME_NOT_EXECUTABLE] = "not_executable",
                                       [OUTCOME_NOEXEC_MOUNT] = "noexec_mount",
                                       [OUTCOME_OTHER_MACHINE] = "other_machine",
                                       [OUTCOME_CORRUPT] = "corrupt",
                                       [OUTCOME_EXEC_STACK] = "exec_stack",
                                       [OUTCOME_SECURE_MODE] = "secure_mode",
                                       [OUTCOME_PASSED_OVER] = "passed_over",
                                       [OUTCOME_UNSEEN] = "unseen"};
static const char *const askings[] = {[ASKED_TARGET] = "target",
                                      [ASKED_INTERPRETER] = "interpreter",
                                      [ASKED_PRELOAD] = "preload",
                                      [ASKED_NEEDED] = "needed",
                                      [ASKED_DLOPEN] = "dlopen",
                                      [ASKED_DELAYED] = "delayed"};
static const char *const needs[] = {[NEED_START] = "start",
                                    [NEED_GPU] = "gpu",
                                    [NEED_WANTED] = "wanted",
                                    [NEED_SUGGESTED] = "suggested",
                                    [NEED_NONE] = "none"};
static const char *const unbound_kinds[] = {[UNBOUND_VERSION] = "version",
                                            [UNBOUND_SYMBOL] = "symbol",
                                            [UNBOUND_NO_VERSIONS] = "no_versions",
                                            [UNBOUND_NO_VERSION_TABLE] = "no_version_table",
                                            [UNBOUND_OLD_RUNTIME] = "old_runtime"};

static const char *const contents[] = {[CONTENT_OTHER] = "other",
                                       [CONTENT_BAD_SHEBANG] = "bad_shebang",
                                       [CONTENT_MARKED_SCRIPT] = "marked_script",
                                       [CONTENT_LFS_POINTER] = "lfs_pointer",
                                       [CONTENT_LINKER_SCRIPT] = "linker_script"};

#define OWNER struct attempt
SCHEMA(attempt,
      CHOICE("via", via, vias),
      OBJECT("owner", owner),
      TEXT("folder", folder),
      TEXT("path", path),
      TEXT("real_path", real_path),
      CHOICE("outcome", outcome, outcomes),
      CHOICE("content", content, contents),
      TEXT("detail", detail),
      TEXT("barrier", barrier),
      FLAG("barrier_is_file", barrier_is_file),
      FLAG("barrier_is_ours", barrier_is_ours),
      FLAG("fatal", fatal),
      FLAG("ends_list", ends_list));
#undef OWNER

#define OWNER struct request
SCHEMA(request,
      NUMBER("order", order),
      TEXT("name", name),
      OBJECT("requester", requester),
      CHOICE("asked", asked, askings),
      CHOICE("need", need, needs),
      TEXT("purpose", purpose),
      TEXT("stem", stem),
      REQUEST("cause", cause),
      OBJECT("object", object),
      FLAG("reused", reused),
      FLAG("assumed", assumed),
      FLAG("ignores_path", ignores_path),
      MANY("attempts", attempts, attempt));
#undef OWNER

/* Its requests are those of the load that name it. */
#define OWNER struct object
SCHEMA(object,
      TEXT("name", name),
      TEXT("path", path),
      TEXT("tidy_path", tidy_path),
      TEXT("real_path", real_path),
      TEXT("soname", soname),
      TEXT("file_version", file_version),
      CHOICE("via", via, vias),
      SURE_REQUEST("request", request),
      FLAG("is_program", is_program),
      FLAG("is_shim", is_shim),
      FLAG("unloaded", unloaded),
      FLAG("wants_executable_stack", wants_executable_stack),
      FLAG("has_runpath", has_runpath),
      FLAG("is_system", is_system),
      FLAG("is_sole_openmp", is_sole_openmp),
      TEXT("built_for_libc", built_for_libc),
      TEXTS("named_folders", named_folders),
      LEFT_OUT(requests));
#undef OWNER

#define OWNER struct unbound
SCHEMA(unbound,
      NUMBER("order", order),
      CHOICE("kind", kind, unbound_kinds),
      CHOICE("need", need, needs),
      SURE_OBJECT("needer", needer),
      OBJECT("provider", provider),
      TEXT("symbol", symbol),
      TEXT("version", version),
      TEXT("newest_version", newest_version),
      FLAG("lazy", lazy));
#undef OWNER

#define OWNER struct unknown
SCHEMA(unknown,
      SURE_TEXT("what", what),
      TEXTS("command", command),
      FLAG("decides", decides));
#undef OWNER

/* A target that no loader ran for is not among the requests, and is not saved. */
#define OWNER struct load
SCHEMA(load,
      REQUEST("target", target),
      OBJECT("program", program),
      TEXT("machine", machine),
      TEXT("libc", libc),
      TEXT("libc_version", libc_version),
      TEXT("own_loader", own_loader),
      TEXT("secure", secure),
      TEXT("library_path", library_path),
      TEXTS("default_folders", default_folders),
      FLAG("is_static", is_static),
      FLAG("is_windows", is_windows),
      FLAG("dlopen_refuses_executable_stack", dlopen_refuses_executable_stack),
      MANY("objects", objects, object),
      MANY("requests", requests, request),
      MANY("unbound", unbound, unbound),
      MANY("unknowns", unknowns, unknown));
#undef OWNER
