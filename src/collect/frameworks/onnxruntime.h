#pragma once

#include "collect/frameworks/framework.h"

/* What the first session with the CUDA provider loads on Windows. */
void onnxruntime_start_on_windows(struct dlopen_context *dl, const struct installation *installation);
