/* How the system, its environment and its GPU stack are saved. */
#include "facts/stale_link.h"
#include "snapshot/schema.h"

// clang-format off

static const char *const entry_kinds[] = {[ENTRY_FOLDER] = "folder",
                                          [ENTRY_EMPTY] = "empty",
                                          [ENTRY_ABSENT] = "absent",
                                          [ENTRY_FILE] = "file",
                                          [ENTRY_UNCHECKED] = "unchecked"};
static const char *const module_files[] = {
    [MODULE_FILE_UNKNOWN] = "unknown", [MODULE_FILE_ABSENT] = "absent", [MODULE_FILE_PRESENT] = "present", [MODULE_FILE_KERNEL_GONE] = "kernel-gone"};
static const char *const module_supplies[] = {[SUPPLY_UNKNOWN] = "unknown", [SUPPLY_DKMS] = "dkms", [SUPPLY_AKMODS] = "akmods", [SUPPLY_PACKAGE] = "package", [SUPPLY_RUNFILE] = "runfile"};
static const char *const switchers[] = {[SWITCHER_NONE] = "none", [SWITCHER_PRIME_SELECT] = "prime-select", [SWITCHER_ENVYCONTROL] = "envycontrol"};
static const char *const barriers[] = {[BARRIER_MODE] = "mode", [BARRIER_CGROUP] = "cgroup", [BARRIER_POLICY] = "policy"};
static const char *const fabrics[] = {[FABRIC_NOT_NEEDED] = "not-needed", [FABRIC_READY] = "ready", [FABRIC_UNKNOWN] = "unknown", [FABRIC_NO_MANAGER] = "no-manager", [FABRIC_STOPPED] = "stopped", [FABRIC_WAITING] = "waiting"};
static const char *const driver_kinds[] = {
    [DRIVER_REAL] = "real", [DRIVER_STUB] = "stub", [DRIVER_COMPAT] = "compat", [DRIVER_WSL] = "wsl"};

static const char *const pci_gpu_kinds[] = {[PCI_GPU_OTHER] = "other", [PCI_GPU_INTEGRATED] = "integrated", [PCI_GPU_CARD] = "card"};

const char *const vendor_names[VENDOR_APPLE + 1] = {
    [VENDOR_UNKNOWN] = "unknown", [VENDOR_NVIDIA] = "nvidia", [VENDOR_AMD] = "amd", [VENDOR_INTEL] = "intel", [VENDOR_APPLE] = "apple"};

const char *const installer_names[INSTALLER_COUNT] = {
    [INSTALLER_NONE] = "none", [INSTALLER_PIP] = "pip", [INSTALLER_UV] = "uv", [INSTALLER_CONDA] = "conda",
    [INSTALLER_POETRY] = "poetry", [INSTALLER_PIXI] = "pixi", [INSTALLER_APT] = "apt-get", [INSTALLER_DNF] = "dnf",
    [INSTALLER_YUM] = "yum", [INSTALLER_ZYPPER] = "zypper", [INSTALLER_APK] = "apk", [INSTALLER_PACMAN] = "pacman",
    [INSTALLER_BREW] = "brew", [INSTALLER_WINGET] = "winget"};

static const char *const os_names[] = {[OS_UNKNOWN] = "unknown", [OS_LINUX] = "linux", [OS_WINDOWS] = "windows"};
static const char *const shell_names[] = {[SHELL_POSIX] = "sh", [SHELL_CMD] = "cmd", [SHELL_POWERSHELL] = "powershell"};

#define OWNER struct system
SCHEMA(system,
      CHOICE("os", os, os_names),
      CHOICE("shell", shell, shell_names),
      CHOICE("installer", installer, installer_names),
      TEXT("home", home),
      TEXT("preload", preload),
      FLAG("is_root_user", is_root_user),
      FLAG("lacks_root", lacks_root),
      FLAG("is_administrator", is_administrator),
      FLAG("is_image", is_image),
      FLAG("is_wsl", is_wsl),
      TEXT("container", container),
      TEXT("wsl_linux_driver", wsl_linux_driver));
#undef OWNER

#define OWNER struct path_entry
SCHEMA(path_entry,
      SURE_TEXT("text", text),
      CHOICE("kind", kind, entry_kinds),
      TEXT("stub", stub),
      TEXT("cuda_runtime", cuda_runtime));
#undef OWNER

#define OWNER struct setter
SCHEMA(setter,
      SURE_TEXT("variable", variable),
      SURE_TEXT("file", file),
      NUMBER("line", line),
      TEXTS("added", added),
      FLAG("replaces", replaces),
      FLAG("lacks_export", lacks_export),
      FLAG("is_too_early", is_too_early),
      FLAG("is_unsure", is_unsure),
      FLAG("is_for_terminals", is_for_terminals),
      NUMBER("guard_line", guard_line),
      TEXT("module", module),
      TEXT("unread_since", unread_since));
#undef OWNER

#define OWNER struct lost_variable
SCHEMA(lost_variable,
      SURE_TEXT("name", name),
      TEXT("value", value),
      SURE_TEXT("cure", cure),
      TEXTS("needed", needed),
      FLAG("was_replaced", was_replaced));
#undef OWNER

#define OWNER struct required_variable
SCHEMA(required_variable,
      SURE_TEXT("target", target),
      SURE_TEXT("variable", variable),
      TEXTS("entries", entries),
      TEXTS("lacking", lacking));
#undef OWNER

#define OWNER struct module_offer
SCHEMA(module_offer,
      SURE_TEXT("module", module),
      SURE_TEXT("file", file),
      TEXTS("cured", cured));
#undef OWNER

/* A person's own command line may hold a secret. */
#define OWNER struct launch
SCHEMA(launch,
      TEXT("launcher", launcher),
      TEXT("works_in", works_in),
      MANY("lost", lost, lost_variable),
      TEXTS("cured", cured),
      FLAG("misses_target", misses_target),
      MANY("setters", setters, setter),
      TEXTS("values", values),
      MANY("reliances", required_variables, required_variable),
      MANY("offers", offers, module_offer),
      TEXT("unsure", unsure),
      FLAG("unsure_decides", unsure_decides),
      TEXT("own_python", own_python),
      TEXT("other_python", other_python),
      LEFT_OUT(command));
#undef OWNER

#define OWNER struct environment
SCHEMA(environment,
      MANY("library_path", library_path, path_entry),
      TEXTS("misspelt", misspelt),
      POINTER("launch", launch, launch));
#undef OWNER

#define OWNER struct device
SCHEMA(device,
      TEXT("name", name),
      NUMBER("capability", capability),
      TEXT("kind", kind),
      TEXT("address", address),
      TEXT("uuid", uuid),
      TEXT("bound_to", bound_to),
      FLAG("listed", listed),
      FLAG("out_of_reach", out_of_reach),
      FLAG("shows_mig", shows_mig),
      NUMBER("mig_instances", mig_instances), NUMBER("problem", problem));
#undef OWNER

#define OWNER struct node_group
SCHEMA(node_group,
      NUMBER("id", id),
      TEXT("name", name),
      TEXT("user", user),
      FLAG("has_user", has_user));
#undef OWNER

#define OWNER struct device_node
SCHEMA(device_node,
      SURE_TEXT("path", path),
      FLAG("exists", exists),
      FLAG("denied", denied),
      CHOICE("barrier", barrier, barriers),
      POINTER("group", group, node_group));
#undef OWNER

#define OWNER struct module_block
SCHEMA(module_block,
      SURE_TEXT("file", file),
      NUMBER("line", line),
      SURE_TEXT("text", text),
      CHOICE("switcher", switcher, switchers));
#undef OWNER

#define OWNER struct smi_failure
SCHEMA(smi_failure,
      SURE_TEXT("program", program),
      TEXT("message", message),
      NUMBER("status", status));
#undef OWNER

#define OWNER struct kernel_module
SCHEMA(kernel_module,
      VERSION("version", version),
      TEXT("source", source),
      FLAG("is_proprietary", is_proprietary),
      TEXT("kernel_release", kernel_release),
      CHOICE("file", file, module_files),
      FLAG("is_unnumbered", is_unnumbered),
      FLAG("is_open", is_open),
      CHOICE("supply", supply, module_supplies),
      FLAG("lacks_headers", lacks_headers),
      TEXT("package", package),
      TEXT("other_kernel", other_kernel),
      POINTER("block", block, module_block));
#undef OWNER

#define OWNER struct pci_gpu
SCHEMA(pci_gpu,
      CHOICE("vendor", vendor, vendor_names),
      CHOICE("kind", kind, pci_gpu_kinds),
      SURE_TEXT("address", address),
      TEXT("id", id),
      TEXT("bound_to", bound_to));
#undef OWNER

#define OWNER struct amd_device
SCHEMA(amd_device,
      TEXT("name", name),
      TEXT("target", target),
      FLAG("is_integrated", is_integrated),
      NUMBER("node", node),
      TEXT("address", address),
      TEXT("uuid", uuid),
      POINTER("render", render, device_node));
#undef OWNER

#define OWNER struct hsa_file
SCHEMA(hsa_file,
      TEXTS("targets", targets),
      FLAG("is_before_6_2", is_before_6_2),
      FLAG("lacks_wsl", lacks_wsl));
#undef OWNER

#define OWNER struct amd_gpu
SCHEMA(amd_gpu,
      MANY("devices", devices, amd_device),
      FLAG("assumed_devices", assumed_devices),
      NUMBER("withheld", withheld),
      TEXT("malformed", malformed),
      POINTER("kfd", kfd, device_node),
      FLAG("has_module", has_module),
      TEXT("module_block", module_block),
      TEXT("wsl_driver", wsl_driver),
      TEXTS("variables", variables));
#undef OWNER

#define OWNER struct gpu
SCHEMA(gpu,
      MANY("bus", bus, pci_gpu),
      PART("amd", amd, amd_gpu),
      TEXT("sign", sign),
      FLAG("demanded", demanded),
      VERSION("assumed_driver", assumed_driver),
      FLAG("assumed_devices", assumed_devices),
      FLAG("matters", matters),
      MANY("devices", devices, device),
      PART("module", module, kernel_module),
      MANY("shared_nodes", shared_nodes, device_node),
      MANY("own_nodes", own_nodes, device_node),
      FLAG("can_make_nodes", can_make_nodes),
      FLAG("is_jetson", is_jetson),
      FLAG("lacks_dxg", lacks_dxg),
      CHOICE("fabric", fabric, fabrics),
      POINTER("smi_failure", smi_failure, smi_failure),
      VERSION("reported_driver", reported_driver),
      TEXT("visible", visible),
      FLAG("in_bus_order", in_bus_order),
      FLAG("forces_ptx", forces_ptx),
      FLAG("forbids_ptx", forbids_ptx),
      TEXT("container_devices", container_devices),
      TEXT("container_capabilities", container_capabilities));
#undef OWNER

#define OWNER struct cuda_file
SCHEMA(cuda_file,
      TEXT("soname", soname),
      VERSION("version", version),
      VERSION("cuda", cuda),
      NUMBER("kernels_size", kernels_size),
      CHOICE("driver", driver, driver_kinds),
      FLAG("could_be_compat", could_be_compat),
      FLAG("has_compat_twin", has_compat_twin),
      TEXTS("compat_branches", compat_branches));
#undef OWNER

#define OWNER struct gpu_code
SCHEMA(gpu_code,
      NUMBER("architecture", architecture),
      NUMBER("variant", variant),
      TEXT("ptx", ptx));
#undef OWNER

#define OWNER struct kernel_group
SCHEMA(kernel_group,
      MANY("codes", codes, gpu_code),
      NUMBER("files", files));
#undef OWNER

#define OWNER struct xla_tool
SCHEMA(xla_tool,
      TEXT("path", path),
      VERSION("version", version),
      FLAG("is_sure", is_sure),
      TEXT("refused", refused),
      TEXT("spare", spare));
#undef OWNER

#define OWNER struct xla_tools
SCHEMA(xla_tools,
      PART("libdevice", libdevice, xla_tool),
      PART("ptxas", ptxas, xla_tool),
      TEXTS("roots", roots),
      TEXT("own_root", own_root),
      TEXT("flags", flags),
      FLAG("is_known", is_known));
#undef OWNER

static const char *const stalenesses[] = {
    [STALE_DANGLING] = "dangling", [STALE_UNWANTED] = "unwanted", [STALE_WINNING] = "winning"};

#define OWNER struct stale_link
SCHEMA(stale_link,
      CHOICE("staleness", staleness, stalenesses),
      SURE_TEXT("path", path),
      SURE_TEXT("target", target),
      TEXT("rival", rival),
      FLAG("rival_is_on_variable", rival_is_on_variable));
#undef OWNER

#define OWNER struct stale_repair
SCHEMA(stale_repair,
      SURE_TEXT("label", label),
      NUMBER("number", number),
      SURE_TEXT("host", host),
      SURE_TEXT("time", time),
      FLAG("of_system", of_system),
      MANY("links", links, stale_link));
#undef OWNER

#define OWNER struct stale_repairs
SCHEMA(stale_repairs,
      MANY("all", all, stale_repair));
#undef OWNER
