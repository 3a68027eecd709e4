"""Whether a program that links HIP has code for the GPU. The oracles are clang's bundler and the real runtime."""

import struct
import subprocess

import pytest

from setup.fetch_rocm import ROCM
from support import amd_machine, rocm, small_rocm
from support.amd_machine import IGPU_RAPHAEL, MI100, MI250, RX_6700, RX_6800, RX_7600, RX_7900, RX_9070
from support.bundles import bundler, targets_by_clang, targets_by_whyload
from support.small_rocm import HIP, USUAL, bundle, code, compressed, install_rocm
from support.small_tensorflow import PYTHON
from support.whyload import CHECKOUT, WHYLOAD, commands, evidence, parse_report, read_report
from support.world import PROGRAM

NO_CODE = "gpu-arch-unsupported"
OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"
PLAIN = bundle("gfx1100")


@pytest.fixture
def program(world):
    def make(content=USUAL, needs=()):
        install_rocm(world, "/lib")
        return world.program(needs=[HIP, *needs], source=code(content))

    return make


@pytest.mark.parametrize(
    ("targets", "gpu", "verdict"),
    [
        ("gfx1100", "gfx1100", "ok"),
        ("gfx1100", "gfx1102", "broken"),
        ("gfx900", "gfx90a", "broken"),
        ("gfx11-generic", "gfx1151", "ok"),
        ("gfx11-generic", "gfx1201", "broken"),
        ("gfx9-generic", "gfx90a", "broken"),
        ("gfx9-4-generic:xnack-", "gfx942", "ok"),
        ("amdgcnspirv", "gfx1201", "ok"),
        ("gfx90a:xnack-", "gfx90a", "ok"),
        ("gfx90a:xnack+", "gfx90a", "broken"),
        ("gfx90a:sramecc+", "gfx90a", "unknown"),
        ("gfx90a:sramecc+ gfx90a:sramecc-", "gfx90a", "ok"),
    ],
)
def test_which_code_runs(world, program, targets, gpu, verdict):
    assert world.check(program(targets), "--gpu", gpu).verdict == verdict


def test_any_bundle_may_have_the_code(world, program):
    program(bundle("gfx942") + bytes(5000) + compressed(bundle("gfx90a"), 2) + b"\0" + compressed(PLAIN, 3) + b"\0")
    assert targets_by_whyload(world.outer(PROGRAM)) == {"gfx942", "gfx90a", "gfx1100"}
    assert world.check(PROGRAM, "--gpu", "gfx1100").verdict == "ok"


def test_only_the_header_is_unpacked(world, program):
    program(compressed(PLAIN + bytes(1 << 20))[:-4] + b"junk")  # in the place of the checksum at its end
    assert world.check(PROGRAM, "--gpu", "gfx1100").verdict == "ok"


@pytest.mark.parametrize(
    "damage",
    [
        lambda: PLAIN[:-20],
        lambda: PLAIN[:24] + struct.pack("<Q", 1 << 60) + PLAIN[32:],
        lambda: PLAIN.replace(b"gfx1100", b"gfx\x1b[0m"),
        lambda: bundle("gfx942") + b"rubbish",
        lambda: compressed(PLAIN)[:-9],
        lambda: compressed(PLAIN)[:36] + bytes(len(compressed(PLAIN)) - 36),
        lambda: compressed(compressed(PLAIN)),
        lambda: b"CCOB\4" + compressed(PLAIN)[5:],
        lambda: b"CCOB\3\0\0" + compressed(PLAIN)[7:],
    ],
)
def test_a_malformed_bundle_is_no_verdict(world, program, damage):
    report = world.check(program(damage()), "--gpu", "gfx1100")
    assert (report.verdict, report.findings) == ("unknown", [])


def test_a_build_without_libzstd(world, program, tmp_path):
    """The objects of this build, linked with the other file of the pair."""
    build = WHYLOAD.parent
    sources = [path.relative_to(CHECKOUT) for path in CHECKOUT.glob("src/**/*.c") if "unzstd" not in path.name]
    native = [source for source in sources if source.parent.name != "web"]  # `make portable` builds that front end too
    objects = [path for source in native if (path := build / source.with_suffix(".o")).exists()]
    files = [*objects, build / "data.o", "src/formats/unzstd_none.c"]
    subprocess.run([*(build / "compiler").read_text().split(), *files, "-o", tmp_path / "w"], cwd=CHECKOUT, check=True)

    def check(*words):
        command = [tmp_path / "w", "check", "--json", "--root", world.root, *words]
        return read_report(subprocess.run(command, capture_output=True, text=True, check=False))

    report = check(program(compressed(PLAIN)), "--gpu", "gfx1100")
    assert (report.verdict, "without libzstd" in str(report.unknowns)) == ("unknown", True)
    small_rocm.install_python(world)
    small_rocm.install_torch(world, own=compressed(PLAIN))
    torch = ["-m", "torch", "--python", PYTHON, "--gpu"]
    assert [check(*torch, gpu).verdict for gpu in ("gfx1100", "gfx1201")] == ["ok", "broken"]


def test_rocblas_needs_its_files_too(world, program):
    program(needs=["librocblas.so.5"])
    amd_machine.bare_metal(world, RX_7900)
    assert world.check().verdict == "ok"
    world.outer("/lib/rocblas/library/TensileLibrary_lazy_gfx1100.dat").unlink()
    finding = world.check().only(NO_CODE)
    assert evidence(finding) == "found librocblas.so.5's files for gfx1030, gfx90a and gfx942 in /lib/rocblas/library"
    small_rocm.tensile(world, "/mine", "gfx1100")
    world.env["ROCBLAS_TENSILE_LIBPATH"] = "/mine/library"
    assert world.check().verdict == "ok"


def test_the_override_is_advised_only_where_it_works(world, program):
    program()
    amd_machine.bare_metal(world, RX_7600)
    assert OVERRIDE not in str(world.check().only(NO_CODE))
    amd_machine.bare_metal(world, RX_6700)
    assert commands(world.check().only(NO_CODE)) == f"export {OVERRIDE}=10.3.0"
    program("gfx1100")
    assert OVERRIDE not in str(world.check().only(NO_CODE))


def test_an_override_that_is_needless_or_in_the_way(world, program):
    amd_machine.bare_metal(world, RX_6700)
    world.env[OVERRIDE] = "10.3.0"
    assert world.check(program("gfx1030")).findings == []
    assert commands(world.check(program("gfx1030 gfx1031")).only(NO_CODE, "warning")) == f"unset {OVERRIDE}"
    assert commands(world.check(program("gfx1031")).only(NO_CODE)) == f"unset {OVERRIDE}"


def test_an_integrated_gpu_beside_the_card(world, program):
    program()
    amd_machine.bare_metal(world, IGPU_RAPHAEL, RX_7900)
    finding = world.check().only(NO_CODE)
    assert commands(finding) == "export HIP_VISIBLE_DEVICES=1"
    assert world.check_after(finding["fixes"][0], PROGRAM).findings == []
    amd_machine.bare_metal(world, RX_7900, IGPU_RAPHAEL)
    assert commands(world.check().only(NO_CODE, "warning")) == "export HIP_VISIBLE_DEVICES=0"
    amd_machine.bare_metal(world, IGPU_RAPHAEL, RX_9070)
    assert "gfx1201" in world.check().only(NO_CODE)["title"]


def test_xnack(world, program):
    amd_machine.bare_metal(world, MI250)
    finding = world.check(program("gfx90a:xnack+")).only(NO_CODE)
    assert world.check_after(finding["fixes"][0], PROGRAM).findings == []
    world.env["HSA_XNACK"] = "1"
    assert commands(world.check(program("gfx90a:xnack-")).only(NO_CODE)) == "unset HSA_XNACK"


@pytest.mark.parametrize("options", [[], ["--compress"]])
def test_bundles_that_clang_writes(world, program, tmp_path, options):
    targets = ["gfx906:xnack-", "gfx90a:sramecc+:xnack+", "gfx1030", "gfx11-generic"]
    ids = ["host-x86_64-unknown-linux-gnu", *(f"hipv4-amdgcn-amd-amdhsa--{each}" for each in targets)]
    (tmp_path / "in").write_bytes(b"code" * 100)
    files = [f"--input={tmp_path}/in"] * len(ids) + [f"--output={tmp_path}/out"]
    subprocess.run([bundler(), "--type=o", f"--targets={','.join(ids)}", *files, *options], check=True)
    content = (tmp_path / "out").read_bytes()
    assert content.startswith(b"CCOB") == bool(options)
    assert targets_by_whyload(world.outer(program(content))) == set(targets)


@pytest.fixture(scope="module")
def debian(tmp_path_factory):
    return rocm.debian_rocm(tmp_path_factory.mktemp("rocm"))


@pytest.mark.usefixtures("debian")
def test_a_real_library_against_clang(tmp_path):
    library = ROCM / "usr/lib/x86_64-linux-gnu/librocrand.so.1"
    targets = targets_by_clang(library, tmp_path)
    assert "gfx1030" in targets
    assert targets_by_whyload(library) == targets


@pytest.mark.parametrize(
    ("cards", "xnack", "loads"),
    [
        ([RX_6800], "0", True),
        ([MI100, MI250], "0", True),
        ([MI250], "1", True),
        ([MI100], "1", False),
        ([RX_6700], "0", False),
        ([RX_6800, RX_6700], "0", False),
        ([RX_6700, MI100], "0", False),
    ],
)
def test_the_real_runtime_agrees_and_the_fix_makes_it_load(world, debian, cards, xnack, loads):
    world.env |= {"HSA_XNACK": xnack} if xnack == "1" else {}
    debian.install(world)
    amd_machine.bare_metal(world, *cards)
    real = world.execute(rocm.HIP_RAND)
    report = world.check(rocm.HIP_RAND)
    assert (real.returncode == 0, report.verdict) == (loads, "ok" if loads else "broken"), real.stderr
    if not loads:
        assert "hipErrorNoBinaryForGpu" in real.stderr
        done = world.shell("\n".join([*report.only(NO_CODE)["fixes"][0]["commands"], rocm.HIP_RAND]))
        assert (done.returncode, "gfx" in done.stdout) == (0, True), done.stderr


def test_run_names_the_cause_of_the_abort(world, debian):
    debian.install(world)
    amd_machine.bare_metal(world, RX_6700)
    world.whyload_inside("run", "--json", "--output", "/report.json", rocm.HIP_RAND)
    report = parse_report(world.outer("/report.json").read_text())
    assert [each["id"] for each in report["findings"]] == [NO_CODE]
    assert commands(report["findings"][0]) == f"export {OVERRIDE}=10.3.0"
