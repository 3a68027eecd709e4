/* How a snapshot, its targets and the replies to their queries are saved. */
#include "snapshot/schema.h"

// clang-format off

static const char *const copy_matches[] = {
    [COPY_EXACT] = "exact", [COPY_UNLINKED] = "unlinked", [COPY_OTHER_VERSION] = "other_version"};
static const char *const copy_states[] = {[COPY_USABLE] = "usable",
                                          [COPY_OTHER_MACHINE] = "other_machine",
                                          [COPY_BROKEN_LINK] = "broken_link",
                                          [COPY_DAMAGED] = "damaged",
                                          [COPY_STUB] = "stub"};
static const char *const calls[] = {
    [CALL_COPIES] = "copies",       [CALL_DEFINES] = "defines", [CALL_LOADS_ALONE] = "loads_alone",
    [CALL_CUDA_FILE] = "cuda_file", [CALL_KERNELS] = "kernels", [CALL_SIMULATION] = "trial",
    [CALL_HIP_CODE] = "hip_code"};
static const char *const severities[] = {
    [SEVERITY_ERROR] = "error", [SEVERITY_WARNING] = "warning", [SEVERITY_NOTE] = "note"};
static const char *const verdicts[] = {[VERDICT_OK] = "ok", [VERDICT_BROKEN] = "broken", [VERDICT_UNKNOWN] = "unknown"};

#define OWNER struct copy
SCHEMA(copy,
      SURE_TEXT("path", path),
      SURE_TEXT("folder", folder),
      TEXT("real_path", real_path),
      TEXT("soname", soname),
      CHOICE("match", match, copy_matches),
      CHOICE("state", state, copy_states),
      TEXT("detail", detail),
      TEXT("release", release),
      FLAG("on_search_path", on_search_path),
      FLAG("in_ld_so_conf", in_ld_so_conf),
      TEXT("misread_since", misread_since),
      FLAG("preferred", preferred),
      FLAG("in_conda", in_conda),
      FLAG("unfit_for_all", unfit_for_all),
      LEFT_OUT(is_presumed),
      LEFT_OUT(from_log));
#undef OWNER

#define OWNER struct simulation
SCHEMA(simulation,
      POINTER("load", load, load),
      FLAG("needs_root", needs_root),
      POINTER("xla", xla, xla_tools));
#undef OWNER

static const char *const store_kinds[] = {
    [STORE_BUNDLES] = "bundles", [STORE_ARCHIVES] = "archives", [STORE_FILES] = "files"};
static const char *const store_doubts[] = {
    [STORE_SURE] = "none", [STORE_MALFORMED] = "malformed", [STORE_NEEDS_ZSTD] = "no_zstd", [STORE_ELSEWHERE] = "elsewhere"};

#define OWNER struct code_store
SCHEMA(code_store,
      CHOICE("kind", kind, store_kinds),
      SURE_TEXT("path", path),
      TEXTS("targets", targets),
      CHOICE("doubt", doubt, store_doubts));
#undef OWNER

#define OWNER struct reply
SCHEMA(reply,
      SURE_CHOICE("call", call, calls),
      TEXTS("about", about),
      MANY("copies", copies, copy),
      FLAG("yes", yes),
      PART("file", file, cuda_file),
      MANY("kernels", kernels, kernel_group),
      MANY("stores", stores, code_store),
      PART("trial", simulation, simulation));
#undef OWNER

#define OWNER struct target
SCHEMA(target,
      SURE_TEXT("label", label),
      SURE_TEXT("title", title),
      FLAG("is_module", is_module),
      FLAG("is_library", is_library),
      FLAG("is_named", is_named),
      FLAG("is_surveyed", is_surveyed),
      FLAG("module_missing", module_missing),
      POINTER("python", python, python),
      POINTER("framework", framework, framework),
      POINTER("xla", xla, xla_tools),
      POINTER("hsa", hsa, hsa_file),
      PART("imports", imports, imports),
      POINTER("packages", packages, packages),
      POINTER("cpu_shortfall", cpu_shortfall, cpu_shortfall),
      POINTER("remedy", remedy, python_remedy),
      TEXT("other_pip", other_pip),
      POINTER("jvms", jvms, jvms),
      POINTER("windows", windows, windows_pair),
      POINTER("profiler", profiler, profiler),
      POINTER("kernel", kernel, kernel),
      MANY("unknowns", unknowns, unknown),
      SURE_POINTER("load", load, load),
      LEFT_OUT(queries));
#undef OWNER

#define OWNER struct build
SCHEMA(build,
      TEXT("id", id),
      TEXT("version", version));
#undef OWNER

#define OWNER struct saved_target
SCHEMA(saved_target,
      PART("facts", facts, target),
      MANY("builds", builds, build),
      MANY("replies", replies, reply),
      NUMBER("folders_searched", folders_searched),
      TEXT("search_stopped_at", search_stopped_at));
#undef OWNER

#define OWNER struct facts
SCHEMA(facts,
      TEXTS("arguments", arguments),
      PART("system", system, system),
      PART("gpu", gpu, gpu),
      POINTER("environment", environment, environment),
      TEXTS("toolkits", toolkits),
      FLAG("found_no_framework", found_no_framework),
      POINTER("survey", survey, survey),
      POINTER("stale_repairs", stale_repairs, stale_repairs),
      LEFT_OUT(targets),
      LEFT_OUT(log_context));
#undef OWNER

#define OWNER struct saved_repair
SCHEMA(saved_repair,
      SURE_TEXT("summary", summary),
      TEXTS("command", command),
      FLAG("needs_root", needs_root));
#undef OWNER

#define OWNER struct saved_finding
SCHEMA(saved_finding,
      SURE_TEXT("id", id),
      SURE_CHOICE("severity", severity, severities),
      SURE_TEXT("title", title),
      TEXTS("libraries", libraries),
      POINTER("repair", repair, saved_repair));
#undef OWNER

#define OWNER struct snapshot
SCHEMA(snapshot,
      TEXT("host", host),
      TEXT("node", node),
      TEXT("step_nodes", step_nodes),
      TEXT("job", job),
      NUMBER("rank", rank),
      NUMBER("ranks", ranks),
      FLAG("redacted", redacted),
      SURE_CHOICE("verdict", verdict, verdicts),
      MANY("findings", findings, saved_finding),
      TEXTS("variables", variables),
      PART("facts", facts, facts),
      MANY("targets", targets, saved_target),
      LEFT_OUT(length),
      LEFT_OUT(is_not_json));
#undef OWNER
