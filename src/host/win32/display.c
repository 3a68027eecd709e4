#include "host/display.h"

#include "base/letter_case.h"
#include "host/registry.h"
#include "host/win32/win32.h"

#include <cfgmgr32.h>
#include <regstr.h>
#include <setupapi.h>
#include <wchar.h>

struct device {
    const struct host *host;
    HDEVINFO set;
    SP_DEVINFO_DATA data;
};

/* A list of texts is joined by spaces. Null if the device lacks the property. */
static const char *text_of(struct device *device, DWORD property)
{
    wchar_t text[2048] = {0};
    if (!SetupDiGetDeviceRegistryPropertyW(device->set, &device->data, property, NULL, (BYTE *)text,
                                           sizeof text - 2 * sizeof *text, NULL))
        return NULL;
    for (size_t end = wcslen(text); text[end + 1]; end += wcslen(text + end))
        text[end] = L' ';
    return win32_narrow(device->host->arena, text);
}

static bool read_number(struct device *device, DWORD property, DWORD *number)
{
    return SetupDiGetDeviceRegistryPropertyW(device->set, &device->data, property, NULL, (BYTE *)number, sizeof *number,
                                             NULL);
}

/* A laptop's GPU is in no class until it has a driver, but its PCI class still shows. */
static bool is_display(struct device *device)
{
    return case_eq(text_of(device, SPDRP_CLASSGUID), "{4d36e968-e325-11ce-bfc1-08002be10318}") ||
           str_has(text_of(device, SPDRP_HARDWAREID), "&CC_03");
}

static unsigned problem_of(struct device *device)
{
    DWORD flags = 0;
    ULONG status = 0;
    ULONG problem = 0;
    if (CM_Get_DevNode_Status(&status, &problem, device->data.DevInst, 0) == CR_SUCCESS && (status & DN_HAS_PROBLEM))
        return problem;
    return read_number(device, SPDRP_CONFIGFLAGS, &flags) && (flags & CONFIGFLAG_DISABLED) ? CM_PROB_DISABLED : 0;
}

static const char *driver_setting(struct device *device, const char *name)
{
    const char *driver = text_of(device, SPDRP_DRIVER);
    if (!driver)
        return NULL;
    const char *key = str_format(device->host->arena, "HKLM\\SYSTEM\\CurrentControlSet\\Control\\Class\\%s", driver);
    return host_registry_text(device->host, REGISTRY_64, key, name);
}

/* Windows names a device as in "PCI\VEN_10DE&DEV_2204&SUBSYS_147D10DE&REV_A1\4&1A2B3C4D&0&0008". */
static const struct display_adapter *read_adapter(struct device *device)
{
    struct arena *arena = device->host->arena;
    wchar_t wide[MAX_DEVICE_ID_LEN + 1] = {0};
    SetupDiGetDeviceInstanceIdW(device->set, &device->data, wide, MAX_DEVICE_ID_LEN, NULL);
    const char *instance = win32_narrow(arena, wide);
    string_list parts = str_words(arena, case_fold(arena, instance), "\\&_");
    if (parts.count < 5 || !str_eq(parts.items[1], "ven") || !is_display(device))
        return NULL;
    DWORD bus = 0;
    DWORD slot = 0;
    bool has_place = read_number(device, SPDRP_BUSNUMBER, &bus) && read_number(device, SPDRP_ADDRESS, &slot);
    return NEW(arena, struct display_adapter, .vendor = parts.items[2], .id = parts.items[4],
               .address = has_place ? str_format(arena, "%02lx:%02lx.%lx", bus, slot >> 16, slot & 0xffff) : instance,
               .name = driver_setting(device, "DriverDesc"), .provider = driver_setting(device, "ProviderName"),
               .driver_version = driver_setting(device, "DriverVersion"), .problem = problem_of(device));
}

adapter_list host_display_adapters(const struct host *host)
{
    adapter_list adapters = {0};
    struct device device = {.host = host, .data.cbSize = sizeof device.data};
    device.set =
        host->root ? INVALID_HANDLE_VALUE : SetupDiGetClassDevsW(NULL, L"PCI", NULL, DIGCF_PRESENT | DIGCF_ALLCLASSES);
    if (device.set == INVALID_HANDLE_VALUE)
        return adapters;
    for (DWORD i = 0; SetupDiEnumDeviceInfo(device.set, i, &device.data); i++) {
        const struct display_adapter *adapter = read_adapter(&device);
        if (adapter)
            list_add(host->arena, &adapters, adapter);
    }
    SetupDiDestroyDeviceInfoList(device.set);
    return adapters;
}
