/* How Python, its frameworks and the other runtimes are saved. */
#include "snapshot/schema.h"

// clang-format off

#define OWNER struct python_management
SCHEMA(python_management,
      FLAG("prefers_uv", prefers_uv),
      FLAG("lacks_pip", lacks_pip),
      FLAG("lacks_ensurepip", lacks_ensurepip),
      FLAG("is_external", is_external),
      CHOICE("project_tool", project_tool, installer_names),
      TEXT("project", project));
#undef OWNER

/* What is left out serves only to find modules, which is done by now. */
#define OWNER struct python
SCHEMA(python,
      SURE_TEXT("program", program),
      TEXT("version", version),
      TEXT("prefix", prefix),
      TEXT("conda", conda),
      TEXTS("path", path),
      TEXT("standard_library", standard_library),
      TEXT("windows_tag", windows_tag),
      TEXT("base_program", base_program),
      FLAG("base_is_gone", base_is_gone),
      TEXT("path_file", path_file),
      FLAG("lacks_site", lacks_site),
      LEFT_OUT(dll_folders),
      LEFT_OUT(path_start),
      FLAG("conda_runtime_is_new", conda_runtime_is_new),
      PART("management", management, python_management),
      FLAG("is_free_threaded", is_free_threaded),
      FLAG("was_asked", was_asked),
      LEFT_OUT(import_hook),
      LEFT_OUT(finder_files),
      LEFT_OUT(redirected),
      LEFT_OUT(mapped),
      LEFT_OUT(builtins),
      LEFT_OUT(library_path),
      LEFT_OUT(wrapper));
#undef OWNER

#define OWNER struct package
SCHEMA(package,
      SURE_TEXT("name", name),
      SURE_TEXT("version", version),
      TEXT("conda_build", conda_build));
#undef OWNER

#define OWNER struct link_folder
SCHEMA(link_folder,
      SURE_TEXT("path", path),
      FLAG("exists", exists));
#undef OWNER

#define OWNER struct least_version
SCHEMA(least_version,
      SURE_TEXT("library", library),
      SURE_TEXT("version", version));
#undef OWNER

#define OWNER struct missing_headers
SCHEMA(missing_headers,
      TEXTS("searched", searched),
      TEXT("spare", spare));
#undef OWNER

#define OWNER struct framework
SCHEMA(framework,
      SURE_TEXT("module", module),
      POINTER("package", package, package),
      TEXT("version", version),
      SURE_TEXT("folder", folder),
      TEXT("python", python),
      FLAG("gpu_build", gpu_build),
      CHOICE("vendor", vendor, vendor_names),
      TEXT("why_no_gpu", why_no_gpu),
      TEXT("other_gpu_api", other_gpu_api),
      FLAG("from_conda", from_conda),
      VERSION("cuda", cuda),
      VERSION("rocm", rocm),
      TEXT("rocm_packages", rocm_packages),
      FLAG("compares_gpu_lists", compares_gpu_lists),
      TEXT("cudnn", cudnn),
      FLAG("cudnn_exactly", cudnn_exactly),
      TEXT("cuda_extra", cuda_extra),
      TEXTS("extra_brings", extra_brings),
      MANY("least_versions", least_versions, least_version),
      TEXT("mismatch", mismatch),
      TEXT("turned_off", turned_off),
      TEXT("needs_call", needs_call),
      POINTER("missing_headers", missing_headers, missing_headers),
      MANY("link_folders", link_folders, link_folder),
      MANY("installed", installed, package));
#undef OWNER

#define OWNER struct import_fault
SCHEMA(import_fault,
      SURE_TEXT("name", name),
      TEXT("importer", importer),
      NUMBER("line", line),
      TEXT("other_build", other_build),
      TEXT("built_for", built_for),
      TEXTS("elsewhere", elsewhere),
      FLAG("is_standard", is_standard),
      TEXT("lacking_in", lacking_in),
      TEXTS("chain", chain));
#undef OWNER

#define OWNER struct import_route
SCHEMA(import_route,
      NUMBER("first_order", first_order),
      NUMBER("last_order", last_order),
      TEXTS("chain", chain),
      TEXT("file", file),
      NUMBER("line", line));
#undef OWNER

#define OWNER struct import_raise
SCHEMA(import_raise,
      SURE_TEXT("class", class),
      TEXT("message", message),
      TEXT("requirement", requirement),
      TEXTS("chain", chain),
      TEXT("file", file),
      NUMBER("line", line));
#undef OWNER

#define OWNER struct imports
SCHEMA(imports,
      MANY("faults", faults, import_fault),
      TEXT("found", found),
      NUMBER("extensions", extensions),
      TEXTS("frameworks", frameworks),
      TEXTS("reached", reached),
      LEFT_OUT(guarded),
LEFT_OUT(done_without),
      MANY("routes", routes, import_route),
      POINTER("raised", raised, import_raise));
#undef OWNER

#define OWNER struct python_remedy
SCHEMA(python_remedy,
      SURE_TEXT("program", program),
      TEXTS("folders", folders));
#undef OWNER

#define OWNER struct jvm
SCHEMA(jvm,
      SURE_TEXT("home", home),
      SURE_TEXT("library", library),
      SURE_TEXT("machine", machine));
#undef OWNER

#define OWNER struct jvms
SCHEMA(jvms,
      TEXT("java_home", java_home),
      FLAG("home_has_jvm", home_has_jvm),
      TEXT("chosen", chosen),
      FLAG("by_jpype", by_jpype),
      MANY("installed", installed, jvm));
#undef OWNER

#define OWNER struct windows_pair
SCHEMA(windows_pair,
      SURE_TEXT("host", host),
      SURE_TEXT("host_machine", host_machine),
      SURE_TEXT("library_machine", library_machine));
#undef OWNER

#define OWNER struct profiler
SCHEMA(profiler,
      SURE_TEXT("tool", tool),
      TEXT("version", version),
      TEXT("cuda", cuda),
      FLAG("counters_are_restricted", counters_are_restricted));
#undef OWNER

#define OWNER struct kernel_image
SCHEMA(kernel_image,
      SURE_TEXT("path", path),
      TEXT("build_id", build_id),
      FLAG("has_debug_information", has_debug_information));
#undef OWNER

#define OWNER struct kernel
SCHEMA(kernel,
      TEXT("release", release),
      TEXT("build_id", build_id),
      TEXT("package_version", package_version),
      TEXT("distribution", distribution),
      TEXTS("searched", searched),
      MANY("images", images, kernel_image),
      FLAG("has_headers", has_headers),
      TEXT("headers_build_id", headers_build_id),
      FLAG("has_debuginfod", has_debuginfod));
#undef OWNER
