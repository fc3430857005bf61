"""The whole method on arrays: learn, embed, estimate K and cluster."""

from dataclasses import dataclass

import numpy as np
import torch
from sklearn.metrics import normalized_mutual_info_score

from lessonlens.discovery.clustering import Tree, chosen_k, closeness, matched
from lessonlens.discovery.fitting import fit_head
from lessonlens.discovery.method import Method
from lessonlens.discovery.origins import NOWHERE, Origins
from lessonlens.discovery.refining import moved_by_other_sources, moved_to_nearest, with_oversized_split
from lessonlens.discovery.result import Cut
from lessonlens.networks.stna import UNLABELLED, Bank, ResidualHead

SAMPLES_PER_NEIGHBOUR = 25  # in a small set, many neighbours would reach into other classes
SMALLEST_K_MAX = 20
ROOM_NMI_LIMIT = 0.3
BLOCK = 1024


@dataclass(frozen=True)
class Sorting:
    vectors: np.ndarray  # that were clustered
    clusters: np.ndarray  # for each sample, numbered from 0 without gaps
    classes: np.ndarray  # for each cluster: its known class, or UNLABELLED
    curve: list[Cut]
    epoch: int
    room_nmi: float | None
    warnings: list[str]


def sort_samples(
    features: np.ndarray,
    labels: np.ndarray,
    origins: Origins,
    method: Method,
    k: int | None = None,
    *,
    progress: bool = True,
) -> Sorting:
    """`features` are unit vectors (samples, views, width), and `labels` are class numbers or `UNLABELLED`."""
    core = _core(labels, max(method.most_samples, k or 0), method.seed)
    sources = origins.sources if method.neighbours_from == "elsewhere" else np.arange(len(labels))
    neighbours = min(method.neighbours, max(len(core) // SAMPLES_PER_NEIGHBOUR, 1))
    method = method.model_copy(update={"neighbours": neighbours})
    head, epoch = fit_head(
        features[core], labels[core], sources[core], origins.recordings[core], method, progress=progress
    )
    vectors = _embedded(head, features[:, 0], labels, sources, core, method)
    tree, known = Tree(vectors[core]), int(labels.max()) + 1
    fewest = max(2, known)
    most = max(min(method.k_max or max(3 * known, SMALLEST_K_MAX), len(core) // 2), fewest)
    curve = [] if k else tree.curve(range(fewest, most + 1), labels[core], sources[core])
    cut = tree.cut(k or chosen_k(curve))
    if method.refine:  # where K is given, a halved category takes the place of the tree's last split
        halved = with_oversized_split(vectors[core], tree.cut(k - 1) if k else cut, labels[core])
        cut = halved if k in (None, halved.max() + 1) else cut
    clusters = closeness(vectors, vectors[core], cut).argmax(axis=1)
    clusters[core] = cut
    if method.refine:
        clusters = moved_to_nearest(vectors, clusters, labels)
        clusters = moved_by_other_sources(features[:, 0], clusters, labels, sources)
    clusters = np.unique(clusters, return_inverse=True)[1]
    count, in_rooms = clusters.max() + 1, origins.rooms != NOWHERE
    rooms = origins.rooms[in_rooms]
    room_nmi = float(normalized_mutual_info_score(rooms, clusters[in_rooms])) if len(np.unique(rooms)) > 1 else None
    cautions = {
        f"The categories follow the room or recording (NMI {room_nmi or 0:.2f}), so they may not be behaviours. "
        "Add known examples from each room, or look at one room at a time.": (room_nmi or 0) > ROOM_NMI_LIMIT,
        f"{most} categories is the most that was tried, so there may be more. Give --k, or --set k_max=N.": not k
        and count >= most > fewest,
        "No new category stands out from the known ones. To look for some anyway, give a larger --k.": not k
        and count == known,
        f"The samples are too alike to make {k} categories, so there are {count}.": k and count < k,
    }
    warnings = [text for text, applies in cautions.items() if applies]
    return Sorting(vectors, clusters, matched(clusters, labels), curve, epoch, room_nmi, warnings)


def _core(labels: np.ndarray, most: int, seed: int) -> np.ndarray:
    """The rows that train the head and build the tree, whose memory grows with the square of their number.

    They are drawn at random, but for a few of each known class, however rare it is.
    """
    order = np.random.default_rng(seed).permutation(len(labels))
    is_reserved = np.zeros(len(labels), bool)
    for label in np.unique(labels[labels != UNLABELLED]):
        is_reserved[np.flatnonzero(labels[order] == label)[: max(most // 200, 2)]] = True
    return np.sort(order[np.argsort(~is_reserved, kind="stable")[:most]])


@torch.no_grad()
def _embedded(
    head: ResidualHead, features: np.ndarray, labels: np.ndarray, sources: np.ndarray, core: np.ndarray, method: Method
) -> np.ndarray:
    frozen, own_labels, own_sources = map(torch.as_tensor, (features, labels, sources))
    vectors = head(frozen)
    if share := method.frozen_share:
        vectors = torch.hstack([(1 - share) ** 0.5 * vectors, share**0.5 * frozen])
    if method.cluster_on == "prototypes":
        bank = Bank(vectors[core], own_labels[core], own_sources[core])
        blocks = zip(vectors.split(BLOCK), own_labels.split(BLOCK), own_sources.split(BLOCK), strict=True)
        vectors = torch.cat([bank.prototypes_of(*block, method) for block in blocks])
    return np.asarray(vectors.numpy())
