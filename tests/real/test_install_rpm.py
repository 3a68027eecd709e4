"""`fix --install --system` with Debian's builds of dnf and zypper, and a local repository."""

import shutil

import pytest

from support.needs import need_tool
from support.repairs import notes
from support.system_roots import PLAYER, SONAME, System, write_files
from support.wheels import library

LONG_NAME = "codec-with-a-name-that-is-much-too-long-for-one-line-of-the-table-that-dnf-prints"


class RpmSystem(System):
    list_command = ("rpm", "--query", "--all")

    def __init__(self, folder, tool):
        for program, package in ((tool, tool), ("rpmbuild", "rpm"), ("createrepo_c", "createrepo-c")):
            need_tool(f"/usr/bin/{program}", package)
        repository = f"[local]\nname=local\nbaseurl=file://{folder}/archive\ngpgcheck=0\n"
        settings = {
            "dnf": {"os-release": "ID=fedora\n", "dnf/dnf.conf": f"[main]\nplugins=0\nmetadata_expire=0\n{repository}"},
            "zypper": {"os-release": "ID=opensuse\n", "zypp/repos.d/local.repo": f"{repository}autorefresh=1\n"},
        }
        super().__init__(folder, settings[tool])
        (folder / ".rpmmacros").write_text("%_dbpath /var/lib/rpm\n")
        self.publish("base", "1", {"opt/base": ""}, "Provides: system-release(releasever) = 1")
        self.install("base")

    def publish(self, name, version, files, fields=""):
        top = self.folder / "build"
        write_files(top, files)
        listed = [f"/{path}" for path in files] + ["%dir /opt/lib"] * (top / "opt/lib").exists()
        head = f"Name: {name}\nVersion: {version}\nRelease: 1\nSummary: x\nLicense: MIT\nAutoReq: no\n{fields}"
        spec = [head, "%description", "x", "%install", f"cp -a {top}/. %{{buildroot}}", "%files", *listed, ""]
        (self.folder / "spec").write_text("\n".join(spec))
        self.succeed("rpmbuild", "-bb", f"-D_rpmdir {self.archive}", "-D_build_id_links none", self.folder / "spec")
        self.succeed("createrepo_c", self.archive)
        shutil.rmtree(top)

    def publish_library(self, fields=""):
        self.publish("libcdaudio", "1.2", {f"opt/lib/{SONAME}": library(SONAME)}, fields)

    def install(self, name):
        self.succeed("rpm", "--install", *self.archive.glob(f"*/{name}-1-*.rpm"))


@pytest.fixture(params=["dnf", "zypper"])
def system(request, tmp_path):
    return RpmSystem(tmp_path, request.param)


def test_undo_removes_exactly_what_was_added_unless_something_needs_it(system):
    system.publish(LONG_NAME, "1", {"opt/codec": ""})
    system.publish("editor", "1", {"opt/editor": ""}, "Requires: libcdaudio")
    system.publish_library(f"Requires: base, {LONG_NAME}")
    before = system.state()
    added = {(each["name"].partition(".")[0], each["after"]) for each in system.fix()["packages"]}
    assert added == {("libcdaudio", "1.2-1"), (LONG_NAME, "1-1")}
    system.succeed(PLAYER)
    system.install("editor")
    assert "now needed by editor" in notes(system.whyload("undo", status=1), "refused")
    system.succeed("rpm", "--erase", "editor")
    system.whyload("undo")
    assert system.state() == before


@pytest.mark.parametrize(
    ("fields", "why"), [("Requires: base >= 2", "upgrade base"), ("Obsoletes: base", "remove base")]
)
def test_a_plan_that_does_more_than_add_is_left_to_the_user(system, fields, why):
    system.publish("base", "2", {"opt/base": "2"})
    system.publish_library(fields)
    assert f"would also {why}" in system.is_rolled_back()


def test_a_library_that_no_package_has(system):
    assert "ended with status" in system.is_rolled_back()
