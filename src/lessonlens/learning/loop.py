"""The one training loop. accelerate puts it on a GPU, or in several processes, without any other code."""

import atexit
import copy
import gc
import logging
import math
import pickle
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from lessonlens.errors import ModelError
from lessonlens.lesson.settings import Frozen

log = logging.getLogger(__name__)

CHECKPOINT_EVERY_S = 10.0
FEWEST_STEPS = 4  # per epoch, so that a handful of examples still get enough updates
FIRST_CYCLE_EPOCHS = 10


class Schedule(Frozen):
    epochs: PositiveInt = 30
    batch_size: PositiveInt = 32  # in each process
    optimiser: Literal["adamw", "adam"] = "adamw"
    rate: PositiveFloat = 1e-3
    weight_decay: NonNegativeFloat = 0.05
    epsilon: PositiveFloat = 1e-8
    warm_up: NonNegativeFloat = 1.0  # epochs
    annealing: Literal["cosine", "restarts", "none"] = "cosine"
    patience: PositiveInt | None = 8  # epochs without a better validation loss; none keeps the last epoch
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0

    def rate_at(self, epoch: float) -> float:
        phase = epoch / self.epochs
        if self.annealing == "restarts":  # each cycle is twice as long as the one before
            phase = 2 ** (math.log2(epoch / FIRST_CYCLE_EPOCHS + 1) % 1) - 1
        annealed = 1 if self.annealing == "none" else (1 + math.cos(math.pi * phase)) / 2
        return self.rate * annealed * (min(epoch / self.warm_up, 1) if self.warm_up else 1)

    def optimiser_for(self, module: nn.Module) -> torch.optim.Optimizer:
        kind = torch.optim.AdamW if self.optimiser == "adamw" else torch.optim.Adam
        return kind(module.parameters(), self.rate, eps=self.epsilon, weight_decay=self.weight_decay, fused=True)


def new_accelerator() -> Accelerator:
    # Some parameters sit out a batch, as the phase module does for stills.
    sharing = DistributedDataParallelKwargs(find_unused_parameters=True)
    alone = not torch.distributed.is_initialized()
    accelerator = Accelerator(cpu=not torch.cuda.is_available(), kwargs_handlers=[sharing])
    if alone and accelerator.num_processes > 1:
        atexit.register(_leave_process_group)
    return accelerator


def _leave_process_group() -> None:
    """Its threads abort the program if they are still running while Python shuts down."""
    gc.collect()  # the wrappers of trained networks hold on to the group
    if torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()


@dataclass
class _Standing:
    epoch: int = 0
    best_epoch: int = 0
    best_loss: float = math.inf
    best_weights: dict[str, Tensor] = field(default_factory=dict)


def run_epochs(
    objective: nn.Module,
    count: int,
    schedule: Schedule,
    *,
    validation_loss: Callable[[], float] | None = None,
    stop_after: int | None = None,
    checkpoint: Path | None = None,
    advance: Callable[[float, float], None] = lambda *_: None,
) -> int:
    """Train `objective`, which maps the numbers of some of `count` examples to their loss. Return the epoch kept.

    A run that finds its `checkpoint` goes on from there, and ends with the same weights as an unbroken one.
    """
    accelerator = new_accelerator()
    shared, optimiser = accelerator.prepare(objective, schedule.optimiser_for(objective))
    standing = _resume(checkpoint, objective, optimiser) if checkpoint and checkpoint.exists() else _Standing()
    processes, rank = accelerator.num_processes, accelerator.process_index
    steps = max(math.ceil(count / schedule.batch_size / processes), min(FEWEST_STEPS, count // processes))
    last, saved_at = stop_after or schedule.epochs, time.monotonic()
    while standing.epoch < last and standing.epoch - standing.best_epoch < (schedule.patience or math.inf):
        rng = np.random.default_rng([schedule.seed, standing.epoch])
        order = np.resize(rng.permutation(count), max(count, steps * processes))
        torch.manual_seed(rng.integers(2**31) + rank)
        shared.train()
        for step, rows in enumerate(np.array_split(order, steps)):
            for group in optimiser.param_groups:
                group["lr"] = schedule.rate_at(standing.epoch + (step + 0.5) / steps)
            optimiser.zero_grad()
            loss = shared(rows[rank::processes])
            if not loss.isfinite():
                raise ModelError(f"Training diverged in epoch {standing.epoch + 1}. Lower the rate (--set rate=...).")
            accelerator.backward(loss)
            optimiser.step()
            advance(standing.epoch * steps + step + 1, last * steps)
        standing.epoch += 1
        if validation_loss is None or schedule.patience is None:
            standing.best_epoch = standing.epoch
        else:
            # Averaged, so that every process comes to the same decision.
            measured = float(accelerator.reduce(torch.tensor(validation_loss(), device=accelerator.device), "mean"))
            log.debug("Epoch %d: validation loss %.4f", standing.epoch, measured)
            if measured < standing.best_loss:
                standing = _Standing(standing.epoch, standing.epoch, measured, copy.deepcopy(objective.state_dict()))
        if checkpoint and accelerator.is_main_process and time.monotonic() - saved_at >= CHECKPOINT_EVERY_S:
            _save(checkpoint, objective, optimiser, standing)
            saved_at = time.monotonic()
    if standing.best_weights:
        objective.load_state_dict(standing.best_weights)
    return standing.best_epoch


def _save(path: Path, objective: nn.Module, optimiser: torch.optim.Optimizer, standing: _Standing) -> None:
    draft = path.with_suffix(".draft")
    with draft.open("wb") as file:
        torch.save([objective.state_dict(), optimiser.state_dict(), vars(standing)], file)
    draft.replace(path)


def _resume(path: Path, objective: nn.Module, optimiser: torch.optim.Optimizer) -> _Standing:
    try:
        weights, moments, standing = torch.load(path, map_location="cpu", weights_only=True)
    except RuntimeError, EOFError, OSError, pickle.UnpicklingError:
        log.warning("%s is damaged, so this stage of training starts again.", path)
        return _Standing()
    objective.load_state_dict(weights)
    optimiser.load_state_dict(moments)
    log.info("Resuming after epoch %d.", standing["epoch"])
    return _Standing(**standing)
