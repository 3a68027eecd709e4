"use strict";
/* exported EXAMPLES */
// Written for this page, in the programs' formats.

const EXAMPLES = [
    {
        title: "No library",
        text: String.raw`$ docker run --rm photos:latest
Traceback (most recent call last):
  File "/srv/app/main.py", line 3, in <module>
    import cv2
  File "/usr/local/lib/python3.12/site-packages/cv2/__init__.py", line 181, in <module>
    bootstrap()
ImportError: libGL.so.1: cannot open shared object file: No such file or directory`,
    },
    {
        title: "Wrong CUDA",
        text: String.raw`$ nvcc --version
Cuda compilation tools, release 12.4, V12.4.131
$ python train.py
I tensorflow/core/platform/cpu_feature_guard.cc:193] This TensorFlow binary is optimized with oneAPI Deep Neural Network Library (oneDNN) to use the following CPU instructions in performance-critical operations: AVX2 FMA
W tensorflow/stream_executor/platform/default/dso_loader.cc:64] Could not load dynamic library 'libcudart.so.11.0'; dlerror: libcudart.so.11.0: cannot open shared object file: No such file or directory
Skipping registering GPU devices...
Epoch 1/20`,
    },
    {
        title: "GPU too new",
        text: String.raw`$ pip list | grep torch
torch 2.5.1+cu124
$ python generate.py
UserWarning: NVIDIA GeForce RTX 5090 with CUDA capability sm_120 is not compatible with the current PyTorch installation.
The current PyTorch install supports CUDA capabilities sm_50 sm_60 sm_70 sm_75 sm_80 sm_86 sm_90.
Loading checkpoint shards: 100% 4/4
Traceback (most recent call last):
  File "/home/ann/generate.py", line 21, in <module>
    out = model(tokens.cuda())
RuntimeError: CUDA error: no kernel image is available for execution on the device`,
    },
    {
        title: "Windows",
        text: String.raw`PS C:\work> python -c "import torch"
Traceback (most recent call last):
  File "C:\work\venv\Lib\site-packages\torch\__init__.py", line 148, in <module>
    raise err
OSError: [WinError 126] The specified module could not be found. Error loading "C:\work\venv\Lib\site-packages\torch\lib\fbgemm.dll" or one of its dependencies.`,
    },
    {
        title: "macOS",
        text: String.raw`% python3 -c "import psutil"
ImportError: dlopen(/Users/ann/env/lib/python3.11/site-packages/psutil/_psutil_osx.abi3.so, 0x0002): tried: '/Users/ann/env/lib/python3.11/site-packages/psutil/_psutil_osx.abi3.so' (mach-o file, but is an incompatible architecture (have 'x86_64', need 'arm64'))`,
    },
];
