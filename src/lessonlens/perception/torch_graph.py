"""Run a pretrained model in PyTorch, which is how a GPU is used."""

import numpy as np
import torch
import transformers

from lessonlens.errors import ModelError
from lessonlens.perception.modules import BUILDERS, local_folder

BATCH = 32


class TorchGraph:
    """Takes and gives the same arrays as the graph that was converted from this model."""

    def __init__(self, name: str, model: str, device: str) -> None:
        transformers.logging.set_verbosity_error()
        try:
            self._module = BUILDERS[name](str(local_folder(model))).eval().to(device)
        except OSError as error:
            raise ModelError(
                f"{model} is no longer on this computer. Run `lessonlens cache --clear --models`."
            ) from error
        self._device = device

    @torch.inference_mode()
    def __call__(self, pictures: np.ndarray) -> tuple[np.ndarray, ...]:
        batches = [self._module(batch.to(self._device)) for batch in torch.from_numpy(pictures.copy()).split(BATCH)]
        outputs = zip(*(one if isinstance(one, tuple) else (one,) for one in batches), strict=True)
        return tuple(torch.cat(output).cpu().numpy() for output in outputs)
