/* The frameworks that whyload knows, in the order in which reports list them.
 *
 * Each entry is the module's name, then the members of its `struct framework_descriptor`. The name also selects the
 * reader: `torch` is read by torch_read, in collect/frameworks. This file is included once for the descriptors and
 * again for the readers, each time with another definition of FRAMEWORK, so that `explain` links without the readers.
 */
// clang-format off
FRAMEWORK(tensorflow,  .title = "TensorFlow", .gpu_package = "tensorflow-gpu", .last_windows_gpu = "2.10")
FRAMEWORK(torch,       .title = "PyTorch", .nvrtc_feature = "operations that are compiled at run time (jiterator)", .addons = "torchvision torchaudio", .pins_cuda = true,
                       .cuda_index = "pytorch-cu", .xpu_index = "pytorch-xpu")
FRAMEWORK(jax,         .title = "JAX", .nvrtc_feature = "cuDNN's kernels that are compiled at run time", .native_package = "jaxlib", .cuda_plugins = "jax-cuda", .rocm_plugins = "jax-rocm",
                       .lacks_windows_gpu = true,
                       .variables = "JAX_PLATFORMS JAX_SKIP_CUDA_CONSTRAINTS_CHECK")
FRAMEWORK(cupy,        .title = "CuPy", .gpu_package = "cupy-cuda", .takes_newer_cuda = true)
FRAMEWORK(onnxruntime, .title = "ONNX Runtime", .gpu_package = "onnxruntime-gpu")
