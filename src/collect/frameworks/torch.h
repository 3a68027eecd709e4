/* Shared by the models of PyTorch's import. */
#pragma once

#include "collect/frameworks/framework.h"

void torch_load_on_windows(struct dlopen_context *dl, const struct installation *installation);
