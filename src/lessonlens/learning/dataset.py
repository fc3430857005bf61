"""Examples with their extracted inputs: where reading files ends and fitting begins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from lessonlens.errors import DataError
from lessonlens.learning.centring import centre_rooms
from lessonlens.learning.features import Extractor, Inputs
from lessonlens.learning.loop import new_accelerator
from lessonlens.learning.samples import Example
from lessonlens.learning.targets import Targets
from lessonlens.progress import progress_bar


@dataclass(frozen=True)
class Dataset:
    labels: Sequence[str]
    examples: Sequence[Example]
    inputs: Inputs
    offsets: Mapping[str, Inputs] = field(default_factory=dict)  # what centring took from each group

    def centred(self, usual: Inputs | None = None) -> Self:
        """With each group's inputs moved, in place, to the `usual` mean. Examples of no group count as one room."""
        rooms = np.array([example.group or "" for example in self.examples])
        return replace(self, offsets=centre_rooms(self.inputs, rooms, usual))

    @cached_property
    def targets(self) -> Targets:
        return Targets.of(self.examples, self.labels)

    @cached_property
    def unmirrored(self) -> np.ndarray:
        return np.array([not example.sample.mirrored for example in self.examples])


def extract_dataset(
    examples: Sequence[Example],
    labels: Sequence[str],
    extractor: Extractor,
    *,
    mirror: bool = False,
    progress: bool = True,
) -> Dataset:
    if mirror:
        examples = [
            replace(one, sample=replace(one.sample, mirrored=flip)) for one in examples for flip in (False, True)
        ]
    samples, accelerator = [example.sample for example in examples], new_accelerator()
    with progress_bar("Looking at the examples", shown=progress) as advance:
        if accelerator.num_processes > 1 and extractor.encoder:  # each process fills a part of the cache
            with accelerator.split_between_processes(samples) as share:
                extractor.extract_all(share, advance)
            accelerator.wait_for_everyone()
        inputs, kept = extractor.extract_all(samples, advance)
    if not len(kept):
        raise DataError("None of the examples can be read. See the messages above.")
    return Dataset(labels, [examples[row] for row in kept], inputs)
