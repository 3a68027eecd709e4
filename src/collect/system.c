#include "collect/system.h"

#include "base/path.h"
#include "formats/text.h"
#include "host/file.h"
#include "host/folder.h"

static const char *installer_of(struct host *host)
{
    const char *release = host_read_text(host, "/etc/os-release");
    const char *id = text_setting(host->arena, release, "ID");
    const char *like = text_setting(host->arena, release, "ID_LIKE");
    const char *family = str_format(host->arena, "%s %s", id ? id : "", like ? like : "");
    if (str_has(family, "debian") || str_has(family, "ubuntu"))
        return "apt-get";
    if (str_has(family, "rhel") || str_has(family, "fedora") || str_has(family, "centos"))
        return "dnf";
    return str_has(family, "alpine") ? "apk" : NULL;
}

struct system system_collect(struct host *host)
{
    return (struct system){
        .installer = installer_of(host),
        .home = host_getenv(host, "HOME"),
        .preload = host_getenv(host, "LD_PRELOAD"),
        .is_root_user = host->uid == 0,
        .is_image = host->root != NULL,
        .is_wsl = host_exists(host, "/dev/dxg") || host_exists(host, "/usr/lib/wsl/lib"),
        .is_container = host_exists(host, "/.dockerenv") || host_exists(host, "/run/.containerenv"),
    };
}

static const char *find_on_pci_bus(struct host *host)
{
    static const char devices[] = "/sys/bus/pci/devices";
    EACH (address, &host_list(host, devices)->names) {
        const char *device = path_join(host->arena, devices, address);
        if (str_starts(host_read_text(host, path_join(host->arena, device, "vendor")), "0x10de") &&
            str_starts(host_read_text(host, path_join(host->arena, device, "class")), "0x03"))
            return str_format(host->arena, "an NVIDIA GPU at PCI address %s", address);
    }
    return NULL;
}

const char *system_gpu_sign(struct host *host)
{
    static const char *const files[] = {"/proc/driver/nvidia/version", "/dev/nvidiactl", "/dev/nvidia0", "/dev/nvgpu",
                                        "/usr/lib/wsl/lib/libcuda.so.1"};
    for (size_t i = 0; i < COUNT(files); i++)
        if (host_exists(host, files[i]))
            return files[i];
    return find_on_pci_bus(host);
}
