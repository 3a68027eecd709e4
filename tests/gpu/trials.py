"""Compares whyload with a real NVIDIA GPU: `sudo python tests/gpu/trials.py WHYLOAD [FOLDER_FOR_OUTPUTS]`.

It needs a Hopper GPU, CUDA 13's nvcc in /usr/local/cuda, and pip's torch, jax and cupy for CUDA 13 in this Python.
Each trial breaks one thing in a private mount namespace, runs a workload, and asks whyload. Nothing else is changed.
"""

import collections
import concurrent.futures
import ctypes
import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

KERNEL = """
__global__ void set(int *p) { *p = 42; }
int main() {
    int *p, value = 0;
    if (cudaMalloc(&p, 4)) return 1;
    set<<<1, 1>>>(p);
    cudaMemcpy(&value, p, 4, cudaMemcpyDeviceToHost);
    return value != 42;
}
"""
PROGRAMS = {
    "sm80": "-gencode arch=compute_80,code=sm_80",
    "ptx80": "-gencode arch=compute_80,code=compute_80",
    "sm90": "-gencode arch=compute_90,code=sm_90",
    "sm90a": "-gencode arch=compute_90a,code=sm_90a",
    "both90": "-arch=sm_90",
    "both100": "-arch=sm_100",
}
SCRIPTS = {
    "torch": """import torch
x = torch.ones(2, 4, 16, 16, device="cuda", requires_grad=True)
y = torch.nn.Conv2d(4, 4, 3).cuda()(x).flatten(1)
(y @ y.T).sum().backward()
print(torch.nn.LSTM(4, 4).cuda()(torch.ones(2, 2, 4, device="cuda"))[0].sum())""",
    "jax": """import jax, jax.numpy as np
assert jax.devices()[0].platform == "gpu"
y = jax.lax.conv(np.ones((2, 4, 16, 16)), np.ones((4, 4, 3, 3)), (1, 1), "SAME").reshape(2, -1)
print(np.sin(y @ y.T).sum())""",
    "cupy": "import cupy; x = cupy.ones((8, 8)); print(cupy.sin(x @ x).sum())",
}
FRAMEWORKS = " ".join(SCRIPTS)

PRIVATE_VIEW = """
set -e
mount -t tmpfs scratch "$HOME"
for folder in "$WHEELS" "$DRIVER" "$TOOLKIT"; do
    layer=$(mktemp -d -p "$HOME") && mkdir "$layer/upper" "$layer/work"
    mount -t overlay view -o "lowerdir=$folder,upperdir=$layer/upper,workdir=$layer/work" "$folder"
done
only_nodes() {
    mkdir -p "$HOME/dev/shm" && (cd /dev && cp -a null zero random urandom $* "$HOME/dev")
    mount --bind "$HOME/dev" /dev
    AS='setpriv --reuid 65534 --regid 65534 --clear-groups'
}
first_on_path() { export LD_LIBRARY_PATH="$1${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"; }
"""
LOST_LIBRARIES = """cudart cublas cublasLt cudnn cudnn_cnn cudnn_engines_runtime_compiled nvrtc nvrtc-builtins nvJitLink
cufft cusparse cupti"""
VISIBLE = ["", "1", "0,1", "1,0", "0,0", "0,00", "+0", "+1", "all", "GPU-"]
STUB = 'ln -s "$TOOLKIT/lib64/stubs/libcuda.so" "$HOME/libcuda.so.1"; first_on_path "$HOME"'

# The workloads, and what is done before them.
TRIALS = [
    (f"{FRAMEWORKS} {' '.join(PROGRAMS)}", ":"),
    (FRAMEWORKS, 'mount -t tmpfs none "$TOOLKIT"'),
    *(
        (FRAMEWORKS, f'rm -f "$WHEELS"/*/lib/lib{name}.so* "$TOOLKIT"/lib64/lib{name}.so*')
        for name in LOST_LIBRARIES.split()
    ),
    ("cupy", 'rm -r "$WHEELS"/*/include'),
    ("cupy", 'rm -r "$WHEELS"/*/include; mount -t tmpfs none "$TOOLKIT"'),
    ("jax", 'rm "$TOOLKIT/bin/ptxas"'),
    ("jax", 'rm -r "$TOOLKIT/nvvm"'),
    ("jax", "export JAX_PLATFORMS=cpu"),
    *(
        (f"{FRAMEWORKS} sm90 ptx80", f'rm "$DRIVER"/lib{name}.so*')
        for name in ("cuda", "nvidia-ml", "nvidia-ptxjitcompiler")
    ),
    (f"{FRAMEWORKS} sm90", STUB),
    ("sm90", ': >"$HOME/libcuda.so.1"; first_on_path "$HOME"'),
    ("sm90", 'first_on_path "$TOOLKIT/compat"'),
    ("sm90", 'first_on_path "$TOOLKIT/lib64/stubs"'),
    *(("sm90", f"export CUDA_VISIBLE_DEVICES={shlex.quote(value)}") for value in VISIBLE),
    (FRAMEWORKS, "export CUDA_VISIBLE_DEVICES=1"),
    (f"{FRAMEWORKS} sm90 both90", "export CUDA_FORCE_PTX_JIT=1"),
    ("sm90", "export CUDA_FORCE_PTX_JIT=0"),
    (f"{FRAMEWORKS} sm90 ptx80", "export CUDA_DISABLE_PTX_JIT=1"),
    ("sm90", "only_nodes nvidiactl nvidia-uvm 'nvidia[0-9]*'"),
    ("sm90", "only_nodes nvidiactl 'nvidia[0-9]*'"),
    ("sm90", "only_nodes nvidia-uvm 'nvidia[0-9]*'"),
    ("sm90", "only_nodes nvidiactl nvidia-uvm"),
    ("sm90", "only_nodes nvidiactl nvidia-uvm 'nvidia[0-9]*'; chmod 660 /dev/nvidia[0-9]*"),
]
OUTCOMES = {
    (True, "ok"): "right",
    (False, "broken"): "right",
    (True, "broken"): "false alarm",
    (False, "ok"): "false ok",
}


def driver_folder() -> str:
    ctypes.CDLL("libcuda.so.1")
    maps = Path("/proc/self/maps").read_text().split()
    return os.path.dirname(next(word for word in maps if "/libcuda.so" in word))


def in_view(scratch: Path, damage: str, command: list[str]) -> subprocess.CompletedProcess[str]:
    script = f'{PRIVATE_VIEW}\n{damage}\nset +e; $AS "$@"; exit $(($? + 100))'
    done = subprocess.run(
        ["unshare", "--mount", "bash", "-c", script, "bash", "timeout", "60", *command],
        env=os.environ | {"HOME": str(scratch / "home")},
        capture_output=True,
        text=True,
    )
    assert done.returncode >= 100, f"{damage}: {done.stderr}"
    done.returncode -= 100
    return done


def trial(whyload: str, scratch: Path, workload: str, damage: str) -> dict[str, object]:
    is_script = workload in SCRIPTS
    command = [sys.executable, "-B", "-c", SCRIPTS[workload]] if is_script else [str(scratch / workload)]
    target = ["-m", workload, "--python", sys.executable] if is_script else command
    real = in_view(scratch, damage, command)
    report = json.loads(in_view(scratch, damage, [whyload, "check", "--json", *target]).stdout)
    errors = [each for each in report["findings"] if each["severity"] == "error"]
    fixes = [fix["commands"] for each in errors[:1] for fix in each["fixes"] if "whyload" not in str(fix["commands"])]
    # Only a change of variables can be tried without a network.
    cure = fixes[0] if fixes and real.returncode else []
    sets_variables = cure and all(line.startswith(("export ", "unset ")) for line in cure)
    return {
        "outcome": OUTCOMES.get((real.returncode == 0, report["verdict"]), "could not tell"),
        "workload": workload,
        "damage": damage,
        "cured": in_view(scratch, "\n".join([damage, *cure]), command).returncode == 0 if sets_variables else None,
        "output": real.stderr[-2000:],
        "report": report,
    }


def main() -> int:
    os.environ.update(
        WHEELS=f"{sysconfig.get_path('purelib')}/nvidia",
        DRIVER=driver_folder(),
        TOOLKIT=os.path.realpath("/usr/local/cuda"),
        XLA_PYTHON_CLIENT_PREALLOCATE="false",
        CUDA_CACHE_DISABLE="1",
    )
    with tempfile.TemporaryDirectory() as folder, concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        scratch = Path(folder)
        scratch.chmod(0o755)
        (scratch / "home").mkdir()
        (scratch / "kernel.cu").write_text(KERNEL)
        whyload = shutil.copy(sys.argv[1], scratch / "whyload")
        builds = [["nvcc", *flags.split(), "kernel.cu", "-o", name] for name, flags in PROGRAMS.items()]
        list(pool.map(lambda build: subprocess.run(build, cwd=scratch, check=True), builds))
        cases = [(workload, damage) for workloads, damage in TRIALS for workload in workloads.split()]
        results = list(pool.map(lambda case: trial(str(whyload), scratch, *case), cases))
    if len(sys.argv) > 2:
        Path(sys.argv[2], "trials.json").write_text(json.dumps(results, indent=1))
    for result in results:
        if result["outcome"] != "right" or result["cured"] is False:
            print(f"{result['outcome']}: {result['workload']} after {result['damage']}; cured: {result['cured']}")
    counts = collections.Counter(result["outcome"] for result in results)
    cures = [result["cured"] for result in results if result["cured"] is not None]
    print(f"{dict(counts)}; {cures.count(True)} of {len(cures)} changes of variables cure")
    return int(bool(counts["false ok"] or counts["false alarm"] or not all(cures)))


if __name__ == "__main__":
    sys.exit(main())
