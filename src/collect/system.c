#include "collect/system.h"

#include "base/path.h"
#include "base/version.h"
#include "collect/gpu/nvidia/cuda_file.h"
#include "collect/installers.h"
#include "facts/soname.h"
#include "formats/text.h"
#include "host/file.h"
#include "host/folder.h"

const char *system_distribution(struct host *host)
{
    const char *release = host_read_text(host, "/etc/os-release");
    const char *id = text_setting(host->arena, release, "ID");
    const char *like = text_setting(host->arena, release, "ID_LIKE");
    const char *family = str_format(host->arena, "%s %s", id ? id : "", like ? like : "");
    if (str_has(family, "ubuntu") || str_has(family, "debian"))
        return str_has(family, "ubuntu") ? "ubuntu" : "debian";
    if (str_has(family, "rhel") || str_has(family, "fedora") || str_has(family, "centos"))
        return "rhel";
    return str_has(family, "alpine") ? "alpine" : NULL;
}

/* The variable is lost to ssh, cron and `env -i`. The kubelet's files are not. */
static bool is_pod(struct host *host)
{
    return host_getenv(host, "KUBERNETES_SERVICE_HOST") ||
           host_first_match(host, "/var/run/secrets/kubernetes.io/serviceaccount/token /dev/termination-log") ||
           str_starts(host_read_text(host, "/etc/hosts"), "# Kubernetes-managed hosts file");
}

/* enroot locks a file in the root, and keeps the image's entry point in /etc/rc. */
static bool is_enroot(struct host *host)
{
    return host_exists(host, "/.enroot.lock") || (host_exists(host, "/.lock") && host_exists(host, "/etc/rc"));
}

/* NVIDIA's container toolkit mounts its own copy over this file, whatever the runtime. */
static bool has_masked_driver(struct host *host)
{
    const struct node *copy = host_find(host, "/proc/driver/nvidia/params").node;
    const struct node *folder = copy ? host_find(host, "/proc/driver").node : NULL;
    return folder && (copy->device != folder->device || copy->mount != folder->mount);
}

static const char *container_of(struct host *host)
{
    if (host_exists(host, "/.singularity.d"))
        return "Apptainer";
    if (is_enroot(host))
        return "enroot";
    if (is_pod(host))
        return "Kubernetes";
    return host_first_match(host, "/.dockerenv /run/.containerenv") || has_masked_driver(host) ? "Docker" : NULL;
}

const char *system_driver_library(struct host *host)
{
    const char *id = text_setting(host->arena, host_read_text(host, "/etc/os-release"), "ID");
    if (str_eq(id, "nixos"))
        return "/run/opengl-driver/lib/libcuda.so.1";
    return str_eq(id, "guix") ? "/run/current-system/profile/lib/libcuda.so.1" : NULL;
}

struct system system_collect(struct host *host)
{
    if (host_is_windows(host))
        return (struct system){.os = OS_WINDOWS,
                               .shell = host_shell(host),
                               .installer = installer_of_system(host),
                               .home = host_getenv(host, host->os->home_variable),
                               .is_image = host->root != NULL};
    struct system system = {
        .installer = installer_of_system(host),
        .home = host_getenv(host->is_elevated ? host->origin : host, "HOME"),
        .preload = host_getenv(host, "LD_PRELOAD"),
        .is_root_user = host->uid == 0,
        .lacks_root = user_lacks_root(host),
        .is_administrator = host->uid == 0 ? host->root || host_is_administrator() : host->is_elevated,
        .is_image = host->root != NULL,
        .is_wsl = host_exists(host, "/dev/dxg") || host_exists(host, "/usr/lib/wsl/lib"),
        .container = container_of(host),
    };
    string_list drivers =
        system.is_wsl ? host_glob(host, "/usr/lib/*-linux-gnu/libcuda.so.[3-9][0-9][0-9].*") : (string_list){0};
    system.wsl_linux_driver = drivers.count ? drivers.items[0] : NULL;
    return system;
}

string_list system_toolkits(struct catalog *catalog, struct host *host)
{
    struct arena *arena = host->arena;
    string_list folders = str_words(arena, host_getenv(host, "LD_LIBRARY_PATH"), ":;");
    list_add(arena, &folders, "/usr/local/cuda*/lib64");
    list_add(arena, &folders, "/opt/cuda*/lib64");
    if (host_getenv(host, "CUDA_HOME"))
        list_add(arena, &folders, path_join(arena, host_getenv(host, "CUDA_HOME"), "lib64"));
    string_list releases = {0};
    EACH (folder, &folders) {
        string_list runtimes = host_glob(host, path_join(arena, folder, "libcudart.so.*"));
        EACH (runtime, &runtimes) {
            const char *version = cuda_file_read(catalog, host, runtime)->version;
            version = version_prefix(arena, version ? version : soname_version(path_name(runtime)), 2);
            if (version)
                strings_add_once(arena, &releases, version);
        }
    }
    return releases;
}
