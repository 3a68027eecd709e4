"""The frameworks' real wheels for ROCm. PyPI has none of PyTorch, and no ROCm: see support/standin_rocm.py."""

from setup.real_builds import Build

JAX = Build("rocm/jax", "", pip=("jax==0.10.2", "jax-rocm7-plugin==0.10.2"), module="jax")
JAX_6 = Build("rocm/jax-6", "", pip=("jax==0.5.0", "jax-rocm60-plugin==0.5.0", "jax-rocm60-pjrt==0.5.0"), module="jax")
CUPY = Build("rocm/cupy", "", pip=("cupy-rocm-7-0==14.2.0",), module="cupy")
ONNXRUNTIME = Build("rocm/onnxruntime", "", pip=("onnxruntime-rocm==1.22.2.post3", "numpy"), module="onnxruntime")
MIGRAPHX = Build("rocm/migraphx", "", pip=("onnxruntime-migraphx==1.27.1",), module="onnxruntime")
TENSORFLOW = Build("rocm/tensorflow", "", pip=("tensorflow-rocm==2.14.0.600", "numpy<2"))
BUILDS = [JAX, JAX_6, CUPY, ONNXRUNTIME, MIGRAPHX, TENSORFLOW]
