"""The gold's shapes by image, for the formats that list images."""

from collections.abc import Sequence
from itertools import chain
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from ls_consensus.kinds.delivery import Delivery, GoldTask, ignore
from ls_consensus.kinds.file_names import file_names, media_address
from ls_consensus.kinds.regions.codec.decode import decode_regions, shape_of
from ls_consensus.kinds.regions.region import Region, Size, turned
from ls_consensus.records import Control, Task
from ls_consensus.stats.arrays import Floats

AREAS = ("rectangle", "ellipse", "polygon", "brush")
_TURNS = np.linspace(0, 2 * np.pi, 64, endpoint=False)


class GoldImage(NamedTuple):
    name: PurePosixPath
    gold: GoldTask
    address: str | None
    size: Size | None  # only a result item records it
    regions: list[Region]


def shapes_of(control: Control) -> set[str | None]:
    return {shape_of(part.tag) for part in (control, *control.companions)}


def draws_areas(control: Control, beside: Sequence[Control]) -> bool:
    return control.tag != "ocrlabels" and not shapes_of(control).isdisjoint(AREAS)


def gold_images(delivery: Delivery) -> list[GoldImage]:
    """One for each task, or for each image of a task that shows a list. It may have no regions."""
    lead, found = delivery.controls[0], []
    for gold in delivery.tasks:
        task = gold.task
        drawn = [r for each in delivery.controls for r in decode_regions(each, gold.items, task, ignore)]
        regions = [region for region in drawn if region.shape in AREAS]
        delivery.notes["Keypoints and vectors are not in this format; jsonl has them"] += len(drawn) - len(
            regions
        )
        shown = task.data.get(lead.data_key or "")
        indexes = {
            *range(len(shown) if isinstance(shown, list) else 1),
            *(max(r.layer[0], 0) for r in regions),
        }
        for index in sorted(indexes):
            own = [region for region in regions if max(region.layer[0], 0) == index]
            sizes = (region.size for region in own if "original_width" in region.beside)
            size = next(sizes, None) or _recorded_size(task, lead.target, index)
            found.append((gold, media_address(task, lead, index), size, own))
    names = file_names([(str(gold.task.id), address) for gold, address, *_ in found])
    return [GoldImage(name, *rest) for name, rest in zip(names, found, strict=True)]


def class_names(delivery: Delivery, images: Sequence[GoldImage]) -> list[str]:
    """In the config's order, so that a class keeps its number from one export to the next."""
    parts = [part for control in delivery.controls for part in (control, *control.companions)]
    listed = (sorted(part.labels) if part.inferred else part.labels for part in parts)
    used = sorted({label for image in images for region in image.regions for label in labels_of(region)})
    return list(dict.fromkeys(chain(*listed, used)))


def labels_of(region: Region) -> Sequence[str]:
    return region.labels or [region.name]


def is_upright_box(region: Region) -> bool:
    return region.shape == "rectangle" and not region.numbers[4]


def corners(region: Region) -> Floats:
    """The outline of any shape but a mask, as shares of the image's sides, kept inside it."""
    if region.shape == "polygon":
        points = np.reshape(region.numbers, (-1, 2))
    else:
        x, y, across, down, rotation = region.numbers
        if region.shape == "ellipse":
            offsets = across * np.cos(_TURNS), down * np.sin(_TURNS)
        else:
            offsets = np.array([0, across, across, 0]), np.array([0, 0, down, down])
        points = np.column_stack(turned(*offsets, rotation, region.size)) + np.array([x, y])
    return np.asarray(np.clip(points / 100, 0, 1))


def _recorded_size(task: Task, target: str, index: int) -> Size | None:
    for item in chain(*(a.items for a in task.annotations), *(p.items for p in task.predictions)):
        width, height = item.extra.get("original_width"), item.extra.get("original_height")
        here = item.target == target and (item.extra.get("item_index") or 0) == index
        if (
            here
            and isinstance(width, int | float)
            and isinstance(height, int | float)
            and 1 <= width * height < 1e18
        ):
            return width, height
    return None
