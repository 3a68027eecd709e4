"""The GPU and its driver on Windows. The devices are keys in Wine's registry, and the driver is a version resource."""

import struct

import pytest

from support.pe_files import Pe
from support.small_cuda import fat_binary
from support.whyload import advice, whyload
from support.wine import PYTHON, private_prefix

DISPLAY = "{4d36e968-e325-11ce-bfc1-08002be10318}"
CONTROL = r"HKEY_LOCAL_MACHINE\System\CurrentControlSet"
SECTION_COUNT, SECOND_SECTION = 70, 368  # in the headers that Pe writes
RTX_3090, GTX_1080, RADEON = "10DE&DEV_2204", "10DE&DEV_1B80", "1002&DEV_73DF"
DRIVER_560, DRIVER_472 = "32.0.15.6094", "30.0.14.7242"


def dll(version="1.0", code=""):
    """With GPU code, the file gets a second section."""
    file = bytearray(bytes(Pe(version=version)))
    if code:
        kernels = fat_binary(code)
        struct.pack_into("<H", file, SECTION_COUNT, 2)
        struct.pack_into("<8s4I", file, SECOND_SECTION, b".nv_fatb", len(kernels), 0x10000, len(kernels), len(file))
        file += kernels
    return bytes(file)


@pytest.fixture(scope="module")
def machine(wine):
    with private_prefix() as own:
        own.start()
        own.write(own.system32 / "nvcuda.dll", dll(DRIVER_560))
        own.write(own.drive / "app/cudart64_12.dll", dll("6.14.11.12040", "80"))
        own.write(own.drive / "app/kernels.dll", dll(code="80"))
        yield own


def plug_in(machine, card, version=DRIVER_560, provider="NVIDIA", flags=0):
    device = {"ClassGUID": DISPLAY, "Driver": rf"{DISPLAY}\0007", "ConfigFlags": flags}
    machine.register(
        {
            rf"{CONTROL}\Enum\PCI": None,
            rf"{CONTROL}\Enum\PCI\VEN_{card}&SUBSYS_00000000&REV_A1\0008": device,
            rf"{CONTROL}\Control\Class\{DISPLAY}\0007": {"DriverVersion": version, "ProviderName": provider},
        }
    )


def test_a_healthy_machine_shows_its_gpu_and_driver(machine):
    plug_in(machine, RTX_3090)
    done = machine.run_whyload(r"C:\app\cudart64_12.dll")
    assert done.returncode == 0, done.stdout
    assert all(part in done.stdout for part in ("560.94", "RTX 3090", "CUDA 12.4"))


def test_the_least_driver_is_that_of_windows(machine):
    plug_in(machine, RTX_3090, DRIVER_472)
    finding = machine.whyload("check", r"C:\app\cudart64_12.dll").only("driver-too-old")
    assert "driver 472.42 is too old for CUDA 12.4" in finding["title"]
    assert "install driver 527.41 or newer from" in advice(finding)


def test_a_dll_has_no_code_for_the_gpu(machine):
    plug_in(machine, GTX_1080)
    assert "GTX 1080" in machine.whyload("check", r"C:\app\kernels.dll").only("gpu-arch-unsupported")["title"]


@pytest.mark.parametrize(
    ("state", "finding", "words"),
    [
        ({"flags": 1}, "gpu-hidden", "Device Manager"),
        ({"provider": "Microsoft", "version": "10.0.17763.1"}, "driver-missing", "nvidia.com"),
    ],
)
def test_the_driver_does_not_run_the_gpu(machine, state, finding, words):
    plug_in(machine, RTX_3090, **state)
    assert words in advice(machine.whyload("check", r"C:\app\kernels.dll").only(finding))


def test_a_build_for_cuda_beside_a_radeon(machine):
    plug_in(machine, RADEON, provider="Advanced Micro Devices, Inc.")
    assert machine.whyload("check", r"C:\app\kernels.dll").ids() == ["wrong-gpu-vendor"]


def test_a_torch_for_the_cpu_beside_a_gpu(machine):
    plug_in(machine, RTX_3090)
    machine.write(machine.site / "torch/__init__.py", "")
    machine.write(machine.site / "torch/version.py", "__version__ = '2.4.0+cpu'\ncuda = None\n")
    machine.write(machine.site / "torch/_C.cp311-win_amd64.pyd", dll())
    report = machine.whyload("check", "-m", "torch", "--python", PYTHON)
    assert report.ids() == ["cpu-only-build"]
    assert "download.pytorch.org/whl/cu" in str(report.findings[0]["fixes"])


def test_on_a_drive_the_library_tells_the_version_of_the_driver(still_wine):
    still_wine.write(still_wine.system32 / "nvcuda.dll", dll(DRIVER_472))
    still_wine.write(still_wine.drive / "cudart64_12.dll", dll("6.14.11.12040", "80"))
    report = whyload("check", "--root", still_wine.drive, r"C:\cudart64_12.dll")
    assert "driver 472.42" in report.only("driver-too-old")["title"]
    assert whyload("check", "--root", still_wine.drive, "--driver", "560.94", r"C:\cudart64_12.dll").ids() == []
