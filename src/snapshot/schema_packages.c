/* How installed packages are saved. */
#include "snapshot/schema.h"

// clang-format off

static const char *const changes[] = {
    [FILE_LOST] = "lost", [FILE_CUT_SHORT] = "cut_short", [FILE_OVERWRITTEN] = "overwritten"};
static const char *const misfits[] = {[MISFIT_NUMPY_1] = "numpy_1",
                                      [MISFIT_TORCH_SYMBOLS] = "torch_symbols",
                                      [MISFIT_TORCH_CUDA] = "torch_cuda",
                                      [MISFIT_JAXLIB] = "jaxlib",
                                      [MISFIT_JAX_PLUGIN] = "jax_plugin",
                                      [MISFIT_NO_BINARY] = "no_binary",
                                      [MISFIT_CUDNN] = "cudnn"};
static const char *const sources[] = {[SOURCE_INDEX] = "index", [SOURCE_DIRECT] = "direct", [SOURCE_SYSTEM] = "system"};
static const char *const costs[] = {
    [NEED_START] = "start", [NEED_GPU] = "gpu", [NEED_WANTED] = "wanted", [NEED_SUGGESTED] = "suggested"};

#define OWNER struct changed_file
SCHEMA(changed_file,
      SURE_TEXT("path", path),
      CHOICE("change", change, changes),
      NUMBER("size", size),
      NUMBER("recorded_size", recorded_size),
      POINTER("winner", winner, package),
      TEXTS("wanted_as", wanted_as),
      FLAG("is_module", is_module),
      FLAG("fails_silently", fails_silently),
      FLAG("is_target", is_target));
#undef OWNER

#define OWNER struct pin
SCHEMA(pin,
      SURE_TEXT("name", name),
      SURE_TEXT("specifiers", specifiers),
      SURE_TEXT("installed", installed));
#undef OWNER

#define OWNER struct misfit
SCHEMA(misfit,
      SURE_CHOICE("kind", kind, misfits),
      SURE_TEXT("file", file),
      SURE_TEXT("wanted", wanted),
      SURE_TEXT("found", found),
      FLAG("is_survivable", is_survivable));
#undef OWNER

#define OWNER struct distribution
SCHEMA(distribution,
      PART("package", package, package),
      POINTER("conda", conda, package),
      CHOICE("source", source, sources),
      TEXT("unreadable", unreadable),
      FLAG("is_target", is_target),
      FLAG("raises", raises),
      FLAG("is_for_other_machine", is_for_other_machine),
      FLAG("is_loaded", is_loaded),
      TEXTS("objects", objects),
      TEXTS("failed_imports", failed_imports),
      TEXTS("lacked_modules", lacked_modules),
      MANY("changes", changes, changed_file),
      NUMBER("lost_count", lost_count),
      NUMBER("cut_count", cut_count),
      TEXT("cut_copy", cut_copy),
      MANY("pins", pins, pin),
      TEXTS("lacked_wheels", lacked_wheels),
      MANY("misfits", misfits, misfit));
#undef OWNER

#define OWNER struct unbuilt
SCHEMA(unbuilt,
      SURE_TEXT("folder", folder),
      TEXTS("wanted_as", wanted_as),
      TEXT("source", source),
      TEXT("project", project),
      POINTER("shadowed", shadowed, package),
      FLAG("is_in_current_folder", is_in_current_folder));
#undef OWNER

#define OWNER struct toolchain
SCHEMA(toolchain,
      TEXT("missing_compiler", missing_compiler),
      TEXT("missing_header", missing_header));
#undef OWNER

#define OWNER struct packages
SCHEMA(packages,
      MANY("used", used, package),
      MANY("distributions", distributions, distribution),
      MANY("unbuilt", unbuilt, unbuilt),
      POINTER("torch", torch, package),
      VERSION("torch_cuda", torch_cuda),
      POINTER("toolchain", toolchain, toolchain));
#undef OWNER

#define OWNER struct survey
SCHEMA(survey,
      TEXT("prefix", prefix),
      MANY("fine", fine, package),
      TEXT("stranded", stranded),
      TEXT("dead_python", dead_python),
      TEXT("dead_link_to", dead_link_to),
      TEXT("python", python));
#undef OWNER

#define OWNER struct cpu_shortfall
SCHEMA(cpu_shortfall,
      SURE_TEXT("path", path),
      CHOICE("need", need, costs),
      NUMBER("level", level),
      NUMBER("own_level", own_level));
#undef OWNER
