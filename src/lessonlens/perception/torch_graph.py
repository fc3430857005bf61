"""Run a pretrained model in PyTorch, which is how a GPU is used."""

import numpy as np
import torch
import transformers

from lessonlens.errors import ModelError
from lessonlens.perception.modules import BUILDERS, local_folder


class TorchGraph:
    """Takes and gives the same arrays as the graph that was converted from this model."""

    def __init__(self, role: str, model: str, device: str) -> None:
        transformers.logging.set_verbosity_error()
        try:
            self._module = BUILDERS[role](str(local_folder(model))).eval().to(device)
        except OSError as error:
            raise ModelError(
                f"{model} is no longer on this computer. Run `lessonlens cache --clear --models`."
            ) from error
        self._device = device

    @torch.inference_mode()
    def __call__(self, pictures: np.ndarray) -> tuple[np.ndarray, ...]:
        outputs = self._module(torch.from_numpy(pictures).to(self._device))
        return tuple(output.cpu().numpy() for output in (outputs if isinstance(outputs, tuple) else [outputs]))
