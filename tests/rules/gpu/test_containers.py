"""What a container shows of its host's GPUs, how it is told from a host, and what refuses its device nodes."""

import pytest

from support import machines, small_cuda
from support.machines import A100, GTX_1080, RTX_3090
from support.snapshots import assert_replays
from support.whyload import advice, evidence, read_report
from support.world import NOBODY, PROGRAM


@pytest.fixture(autouse=True)
def program(cuda_program):
    return cuda_program("12.8.90", "80 120")


def hides(world, value):
    world.env["CUDA_VISIBLE_DEVICES"] = value
    return "gpu-hidden" in world.check().ids()


def test_the_hosts_other_gpus_are_not_judged(world):
    machines.container(world, "570.26", GTX_1080, A100, A100)
    machines.mask_driver(world, 1)
    assert world.check().findings == []
    assert (hides(world, "0"), hides(world, "1")) == (False, True)
    assert "GTX 1080" not in world.whyload("match", "torch").stdout


def test_with_cdi_only_the_nodes_tell(world):
    machines.container(world, "570.26", GTX_1080, A100)
    world.outer("/dev/nvidia0").unlink()
    world.env["NVIDIA_VISIBLE_DEVICES"] = "void"
    assert world.check().findings == []
    assert hides(world, "1")


def test_a_privileged_container_reaches_them_all(world):
    machines.container(world, "570.26", GTX_1080, A100)
    machines.mask_driver(world, 1)
    machines.device_nodes(world, 0)
    assert world.check().ids() == ["gpu-arch-unsupported"]


def test_one_more_node_is_one_more_gpu(world):
    machines.container(world, "570.26", A100, A100, A100, A100)
    machines.mask_driver(world, 0)
    machines.device_nodes(world, 2)
    assert (hides(world, "1"), hides(world, "2")) == (False, True)


def test_a_gpu_that_the_driver_excludes(world):
    machines.bare_metal(world, "570.26", GTX_1080, A100)
    with world.outer("/proc/driver/nvidia/gpus/0000:01:00.0/information").open("a") as information:
        information.write("GPU Excluded:\t Yes\n")
    assert world.check().findings == []


@pytest.mark.parametrize(
    ("files", "remedy"),
    [
        ({"/var/run/secrets/kubernetes.io/serviceaccount/token": ""}, "nvidia.com/gpu: 1"),
        ({"/dev/termination-log": ""}, "nvidia.com/gpu: 1"),
        ({"/etc/hosts": "# Kubernetes-managed hosts file.\n", "/.dockerenv": ""}, "nvidia.com/gpu: 1"),
        ({"/.enroot.lock": ""}, "NVIDIA_VISIBLE_DEVICES=all"),
        ({"/.lock": "", "/etc/rc": "", "/.dockerenv": ""}, "NVIDIA_VISIBLE_DEVICES=all"),
    ],
)
def test_a_container_is_known_by_its_files(world, files, remedy):
    machines.kernel_module(world, "570.26", A100)
    for path, text in files.items():
        world.write(path, text)
    assert remedy in advice(world.check().only("container-no-gpu"))


def test_a_host_with_files_like_those(world):
    machines.kernel_module(world, "570.26", A100)
    world.write("/.lock", "")
    world.write("/etc/hosts", "127.0.0.1 localhost\n10.0.0.1 Kubernetes-master\n")
    world.check().only("driver-missing")


def test_any_runtime_is_known_by_the_toolkits_mount(world):
    machines.kernel_module(world, "570.26", A100)
    world.write("/proc/driver/nvidia/params", "ModifyDeviceFiles: 0\n")
    world.has_proc = False
    world.check().only("driver-missing")
    world.mounts["/proc/driver/nvidia"] = 0
    world.check().only("container-no-gpu")


@pytest.mark.parametrize(
    ("mark", "errno", "remedy"),
    [
        ("/.dockerenv", 1, "start the container again"),
        ("/dev/termination-log", 1, "delete the pod"),
        ("/.enroot.lock", 1, "scheduler"),
        ("/etc/hostname", 1, "DeviceAllow"),
        ("/run/.containerenv", 13, "label=disable"),
    ],
)
def test_nodes_that_are_open_to_all_and_still_refused(world, mark, errno, remedy):
    machines.bare_metal(world, "570.26", RTX_3090)
    world.write(mark, "")
    world.has_proc = False
    machines.refuse_nodes(world, errno)
    live = world.execute("/refuse", "/bin/whyload", "check", "--json", PROGRAM)
    finding = read_report(live).only("access-denied")
    assert remedy in advice(finding)
    assert "join the group" not in advice(finding)
    assert_replays(lambda *words: world.execute("/refuse", "/bin/whyload", *words), (PROGRAM,), live)


def test_a_container_gets_a_group_when_it_starts(world):
    machines.container(world, "570.26", RTX_3090)
    world.outer("/dev/nvidiactl").chmod(0o660)
    world.has_proc = False
    world.become(NOBODY)
    assert "--group-add" in advice(world.check().only("access-denied"))


@pytest.mark.parametrize(
    "folder",
    [
        "/usr/lib64-nvidia",
        "/var/lib/nvidia/lib64",
        "/home/kubernetes/bin/nvidia/lib64",
        "/run/nvidia/driver/usr/lib64",
        "/run/nvidia/driver/usr/lib/x86_64-linux-gnu",
    ],
)
def test_a_clouds_driver_folder_is_off_the_path(world, folder):
    machines.container(world, "570.26", A100, passed_in=False)
    machines.device_nodes(world, 0)
    small_cuda.driver(world, "570.26", folder)
    finding = world.check().only("library-off-path")
    assert folder in evidence(finding)
    assert world.check_after(finding["fixes"][0], PROGRAM).ids() == []
