"""A scratch root with one of every kind of file that whyload reads, and the commands that read them."""

import io
import json
import zipfile

from support import machines, small_frameworks
from support.small_tensorflow import PYTHON, SITE, TOOLKIT, SmallTensorFlow, install_cuda
from support.world import PROGRAM, World

HOME = "/root"
KERNEL = "6.1.0-18-amd64"

SHELL_FILES = {
    "/etc/profile": 'for f in /etc/profile.d/*.sh; do [ -r "$f" ] && . "$f"; done\n',
    "/etc/profile.d/modules.sh": "",
    "/etc/bash.bashrc": ". /etc/profile.d/modules.sh\nmodule load cuda gcc/12\n",
    f"{HOME}/.bashrc": (
        'add() { case ":$PATH:" in *:"$1":*) ;; *) export PATH=$1${PATH:+:$PATH} ;; esac; }\nadd ~/bin\n'
        "if [[ -d /opt && ! $A == b* ]] || test 1 -eq `id -u`; then set -a; CUDA_HOME=$(pwd); else unset A; fi\n"
        "cat <<-'END' >/dev/null\n\tEND\n[[ $- != *i* ]] && return\n"
        'export LD_LIBRARY_PATH="/opt/lib:${LD_LIBRARY_PATH:-/b}"\n'
    ),
    "/etc/environment": 'JAVA_HOME="/usr/lib/jvm/java-17"\n',
    "/etc/environment-modules/modulespath": "/opt/modules\n",
    "/opt/modules/cuda/.version": '#%Module\nset ModulesVersion "11.8"\n',
    "/opt/modules/cuda/11.8": (
        "#%Module1.0\nset root /usr/local/cuda-11.8\nsetenv CUDA_HOME $root\nmodule load gcc/12\n"
        'prepend-path LD_LIBRARY_PATH "${root}/lib64"\nappend-path PATH $env(HOME)/bin\n'
    ),
    "/opt/modules/gcc/12.lua": (
        'local root = pathJoin("/opt", myModuleName(), myModuleVersion())\n-- GCC\n'
        'prepend_path("LD_LIBRARY_PATH", root .. "/lib")\nsetenv("CC", os.getenv("HOME"))\ndepends_on("cuda")\n'
    ),
    "/etc/passwd": f"root:x:0:0::{HOME}:/bin/bash\n",
    "/etc/sudoers": 'Defaults env_reset, secure_path="/usr/bin"\nDefaults:root env_keep += "CUDA_*"\n',
    "/etc/pam.d/sshd": "session required pam_env.so envfile=/etc/environment\n@include common\n",
    "/etc/systemd/system.conf": '[Manager]\nDefaultEnvironment="CUDA_HOME=/a b" \\\n JAVA_HOME=/j\n',
    "/var/spool/cron/crontabs/root": 'LD_LIBRARY_PATH = "/a"\n@reboot true\n',
}

OTHER_FILES = {
    "/etc/os-release": 'ID=debian\nVERSION_ID="12"\n',
    "/etc/ld.so.preload": "# none\n",
    "/proc/sys/kernel/osrelease": f"{KERNEL}\n",
    "/proc/version": f"Linux version {KERNEL} (gcc-12 (Debian 12.2.0-14)) #1 SMP Debian 6.1.76-1 (2024-02-01)\n",
    "/proc/driver/nvidia/params": "RmProfilingAdminOnly: 1\n",
    "/sys/kernel/notes": "\4\0\0\0\4\0\0\0\3\0\0\0GNU\0abcd",
    "/env/pyvenv.cfg": "home = /env/bin\ninclude-system-site-packages = true\n",
    "/env/lib/python3.11/site.py": "",
    "/env/conda-meta/state": json.dumps({"env_vars": {"CUDA_HOME": "/c"}}),
    "/env/conda-meta/cudatoolkit-11.8.0-h4ba93d1_13.json": "{}",
    "/env/etc/conda/activate.d/cuda.sh": "export LD_LIBRARY_PATH=$CONDA_PREFIX/lib\n",
    f"{HOME}/.conda/environments.txt": "/env\n",
    f"{SITE}/ours.pth": "# ours\n/app\nimport __editable___ours; __editable___ours.install()\n",
    f"{SITE}/__editable___ours.py": "import sys\nMAPPING = {'ours': '/app/ours'}\n",
    f"{SITE}/jpype/__init__.py": "",
    "/app/ours/__init__.py": 'from . import part\n"""text"""\ntry:\n    import zipped\nexcept Exception:\n    raise\n',
    "/app/ours/part.py": "import os, sys as s\nfrom os import (path,\n  sep)\nif s: import never\n",
    "/app/train.py": "#!/usr/bin/env -S A=1 python3 -u\nimport ours\nimport absent\n",
    "/app/start": "#!/usr/bin/env -S -u B A=1 /app/bin/prog\n",
    "/pyenv/shims/python3": '#!/usr/bin/env bash\nexport PYENV_ROOT="/pyenv"\nexec pyenv exec python3\n',
    "/pyenv/version": "3.11\n",
    "/usr/lib/jvm/java-17/bin/java": "",
}

LAUNCHER_COMMANDS = [["env", "--as", launcher] for launcher in ("ssh", "sudo", "cron", "systemd")]
CHECK_COMMANDS = [
    ["check", PROGRAM],
    ["check", "/app/start"],
    ["check", "/app/train.py", "--python", PYTHON],
    ["check", "-m", "os", "--python", "/pyenv/shims/python3"],
    *(["check", "-m", name, "--python", PYTHON] for name in ("torch", "jax", "cupy", "onnxruntime", "tensorflow")),
    ["check", "-m", "jpype", "--python", PYTHON],
    ["check", "/usr/bin/stap"],
    ["check", "/usr/local/cuda-11.8/bin/ncu"],
]


def _zipped_module() -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        writer.writestr(zipfile.ZipInfo("zipped.py"), "")
    return archive.getvalue()


def furnish(world: World) -> World:
    """PROGRAM and TensorFlow each lack a library that lies off the path, so that the search for remedies runs too."""
    small_frameworks.install_python(world)
    small_frameworks.install_torch(world)
    small_frameworks.install_jax(world)
    small_frameworks.install_cupy(world)
    small_frameworks.install_onnxruntime(world)
    SmallTensorFlow(code="70 80 ptx80:7.8").install(world)
    install_cuda(world, TOOLKIT)
    machines.bare_metal(world, "570.26", machines.A100)
    world.program(needs=["libcached.so.1", "libx.so.1"], imports=["f@V1@libcached.so.1"])
    world.library("/a/libcached.so.1", versions={"V1": ["f"]}, notes=[{"soname": ["libmaybe.so"]}])
    world.library("/opt/lib/libx.so.1")
    world.library("/usr/lib/jvm/java-17/lib/server/libjvm.so")
    world.program("/usr/bin/stap")
    world.program("/usr/local/cuda-11.8/bin/ncu")
    world.link("/pyenv/versions/3.11.9/bin/python3", PYTHON)
    world.write("/env/lib/python311.zip", _zipped_module())
    world.ldconfig(folders=["/a"])
    for path, text in (SHELL_FILES | OTHER_FILES).items():
        world.write(path, text)
    return world
