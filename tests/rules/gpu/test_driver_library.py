"""Which libcuda loads: the stub, a compat library, or one that the kernel module refuses."""

import pytest

from support import machines, small_cuda
from support.machines import A100, RTX_3090, Card
from support.whyload import advice, commands, evidence, read_report
from support.world import PROGRAM

STUBS = "/usr/local/cuda/lib64/stubs"
COMPAT = "/usr/local/cuda-13.0/compat"


@pytest.fixture
def healthy(world, cuda_program):
    machines.bare_metal(world, "550.54.15", RTX_3090)
    cuda_program("12.4.127", "80")
    return world


def test_a_healthy_machine_raises_nothing_and_names_what_is_used(healthy):
    report = healthy.check()
    assert (report.findings, report.unknowns) == ([], [])
    text = healthy.whyload("check", PROGRAM).stdout
    assert "550.54.15, for CUDA 12.4" in text
    assert "GeForce RTX 3090 (compute capability 8.6)" in text


def test_with_no_target_the_driver_itself_is_judged(healthy):
    assert "550.54.15" in healthy.whyload().stdout
    small_cuda.driver(healthy, "560.35.03")
    assert read_report(healthy.whyload("--json")).only("driver-kernel-mismatch")["title"].startswith("CUDA will not")


@pytest.mark.parametrize("path", [f"{STUBS}/libcuda.so.1", "/opt/copied/libcuda.so.1"])
def test_a_stub_that_wins_is_known_by_its_content(healthy, path):
    small_cuda.stub(healthy, path)
    healthy.env["LD_LIBRARY_PATH"] = path.rsplit("/", 1)[0]
    finding = healthy.check().only("driver-stub-loaded")
    assert healthy.check_after(finding["fixes"][0], PROGRAM).findings == []


@pytest.mark.parametrize("rest", ["", ":/lib", ":/opt/app"])
@pytest.mark.parametrize("cause", ["driver-stub-loaded", "file-corrupt", "driver-kernel-mismatch"])
def test_a_bad_file_that_wins_is_named_although_a_profile_sets_another_path(healthy, cause, rest):
    bad = "/opt/first/libcuda.so.1"
    if cause == "driver-stub-loaded":
        small_cuda.stub(healthy, bad)
    elif cause == "file-corrupt":
        healthy.write(bad, "")
    else:
        small_cuda.driver(healthy, "535.104.05", "/opt/first", branches="470")
    healthy.write("/etc/profile.d/cuda.sh", "export LD_LIBRARY_PATH=/lib:/usr/local/cuda/lib64\n")
    healthy.env["LD_LIBRARY_PATH"] = f"/opt/first{rest}"
    assert "/opt/first/libcuda.so" in evidence(healthy.check().only(cause))


def test_a_stub_that_wins_is_named_although_the_caller_has_another_path(healthy):
    small_cuda.stub(healthy, "/opt/first/libcuda.so.1")
    healthy.write("/job.env", "LD_LIBRARY_PATH=/opt/first:/lib\n")
    healthy.env["LD_LIBRARY_PATH"] = "/lib:/usr/local/cuda/lib64"
    done = healthy.whyload_inside("check", "--json", "--env-file", "/job.env", PROGRAM)
    assert "/opt/first/libcuda.so.1" in evidence(read_report(done).only("driver-stub-loaded"))


@pytest.mark.parametrize("in_container", [False, True])
@pytest.mark.parametrize("name", ["libcuda.so.1", "libnvidia-ml.so.1", "libnvidia-encode.so.1"])
def test_a_broken_link_to_the_driver_gets_the_drivers_advice(world, name, in_container):
    (machines.container if in_container else machines.bare_metal)(world, "550.54.15", RTX_3090)
    world.library(f"/lib/{name}.built", soname=name)
    program = world.program(needs=[name])
    for file in world.outer("/lib").glob(f"{name.removesuffix('.1')}*"):
        file.unlink()
    world.outer(f"/lib/{name}").symlink_to(f"/opt/gone/{name}")
    finding = world.check(program).only("link-broken")
    assert ("container toolkit" if in_container else "NVIDIA's driver") in advice(finding)
    assert not commands(finding)


def test_a_stub_beats_an_assumed_driver_too(world, cuda_program):
    small_cuda.stub(world, f"{STUBS}/libcuda.so.1")
    world.env["LD_LIBRARY_PATH"] = STUBS
    finding = world.check(cuda_program(), "--driver", "550").only("driver-stub-loaded")
    assert commands(finding) == "unset LD_LIBRARY_PATH"


def test_a_stub_does_not_hide_that_there_is_no_driver(world, cuda_program):
    machines.plug_in(world, RTX_3090)
    small_cuda.stub(world, f"{STUBS}/libcuda.so.1")
    world.env["LD_LIBRARY_PATH"] = STUBS
    assert world.check(cuda_program()).ids() == ["driver-stub-loaded", "driver-missing"]


@pytest.mark.parametrize("name", ["libcuda.so", "libcuda.so.1"])
def test_a_stub_that_lies_in_wait_is_a_note(healthy, name):
    small_cuda.stub(healthy, f"{STUBS}/{name}")
    healthy.env["LD_LIBRARY_PATH"] = f"/lib:{STUBS}"
    report = healthy.check()
    assert (report.ids(), report.ids("note")) == ([], ["driver-stub-loaded"])


def test_a_driver_that_was_updated_under_the_running_module(healthy):
    small_cuda.driver(healthy, "550.90.07")
    finding = healthy.check().only("driver-kernel-mismatch")
    assert "550.90.07" in finding["title"]
    assert "550.54.15" in finding["title"]
    assert "reboot" in advice(finding)


def test_a_stray_driver_library_that_beats_the_right_one(healthy):
    small_cuda.driver(healthy, "535.104.05", "/home/me/lib")
    healthy.env["LD_LIBRARY_PATH"] = "/home/me/lib"
    finding = healthy.check().only("driver-kernel-mismatch")
    assert "reboot" not in advice(finding)
    assert healthy.check_after(finding["fixes"][0], PROGRAM).findings == []


@pytest.mark.parametrize(
    ("card", "module", "error"),
    [(A100, "550.54.15", None), (RTX_3090, "550.54.15", "804"), (A100, "545.23.08", "803"), (A100, "590.44.01", "803")],
)
def test_forward_compatibility(world, cuda_program, card, module, error):
    machines.container(world, module, card)
    small_cuda.driver(world, "580.65.06", COMPAT, branches="535,550,570")
    world.env["LD_LIBRARY_PATH"] = COMPAT
    report = world.check(cuda_program("13.0.48", "80"))
    if not error:
        assert (report.ids(), report.unknowns) == ([], [])
        return
    assert f"error {error}" in evidence(report.findings[0])
    assert report.ids() == ["driver-kernel-mismatch", *([] if module > "580" else ["driver-too-old"])]


@pytest.mark.parametrize(
    ("card", "verdict"),
    [
        (Card("2230", "NVIDIA RTX A6000"), "ok"),
        (Card("2e12", "NVIDIA GB10"), "ok"),
        (Card("2bb5", "NVIDIA RTX PRO 6000 Blackwell Server Edition"), "ok"),
        (Card("ffff", "NVIDIA Future"), "unknown"),
    ],
)
def test_forward_compatibility_on_other_cards(world, cuda_program, card, verdict):
    machines.bare_metal(world, "580.95.05", card, is_open=True)
    small_cuda.driver(world, "590.44.01", COMPAT, branches="550,580")
    world.env["LD_LIBRARY_PATH"] = COMPAT
    assert world.check(cuda_program("13.1.80", "80 120")).verdict == verdict


@pytest.mark.parametrize(("card", "is_offered"), [(A100, True), (RTX_3090, False)])
def test_an_installed_compat_library_is_offered_where_it_runs(world, cuda_program, card, is_offered):
    machines.bare_metal(world, "550.54.15", card)
    small_cuda.driver(world, "580.65.06", COMPAT, branches="550")
    finding = world.check(cuda_program("13.0.48", "80")).only("driver-too-old")
    assert (COMPAT in commands(finding)) == is_offered
    if is_offered:
        assert world.check_after(finding["fixes"][0], PROGRAM).ids() == []


@pytest.mark.parametrize("has_note", [True, False])
def test_a_compat_library_that_the_runtime_mounted_among_the_systems(world, cuda_program, has_note):
    machines.container(world, "550.54.15", A100)
    small_cuda.driver(world, "580.65.06", "/lib", branches="550" if has_note else "")
    if not has_note:
        small_cuda.driver(world, "580.65.06", COMPAT)
    report = world.check(cuda_program("13.0.48", "80"))
    assert (report.findings, report.unknowns) == ([], [])


@pytest.mark.parametrize(("has_twin", "ids"), [(True, []), (False, ["driver-kernel-mismatch"])])
def test_a_mounted_compat_library_in_a_container_that_does_not_show(world, cuda_program, has_twin, ids):
    """As under enroot. Without the twin, it is a driver that was updated."""
    machines.bare_metal(world, "550.54.15", A100)
    small_cuda.driver(world, "580.65.06", "/lib", branches="550")
    if has_twin:
        small_cuda.driver(world, "580.65.06", COMPAT, branches="550")
    assert world.check(cuda_program("13.0.48", "80")).ids() == ids


@pytest.mark.parametrize(
    ("folder", "driver", "gpu", "severity"),
    [
        ("/usr/local/cuda/compat", "550.54", "A100", "warning"),
        ("/usr/local/cuda/compat/lib.real", "550", "A100", "warning"),
        ("/usr/local/cuda/compat", "550.54", "RTX 3090", "error"),
        ("/usr/local/cuda/compat", "545.23", "A100", "error"),
        ("/opt/compat", "550.54", "A100", "error"),
    ],
)
def test_an_image_whose_runtime_will_turn_compat_on(world, cuda_program, folder, driver, gpu, severity):
    small_cuda.driver(world, "580.65.06", folder, branches="535,550")
    asked = [cuda_program("13.0.48", "80"), "--driver", driver, "--gpu", gpu]
    finding = world.check(*asked).only("driver-too-old", severity)
    if severity == "warning":
        assert world.check_after(finding["fixes"][0], *asked).ids() == []
