"""Shapes as YOLO's label files."""

import json
from collections.abc import Iterator, Sequence

from ls_consensus.errors import InputError
from ls_consensus.kinds.delivery import Delivery, File
from ls_consensus.kinds.regions.export.images import (
    class_names,
    corners,
    gold_images,
    is_upright_box,
    labels_of,
    shapes_of,
)
from ls_consensus.kinds.regions.region import Region
from ls_consensus.records import Control


def draws_outlines(control: Control, beside: Sequence[Control]) -> bool:
    outlines = "rectangle", "ellipse", "polygon"
    return control.tag != "ocrlabels" and not shapes_of(control).isdisjoint(outlines)


def yolo_files(delivery: Delivery) -> Iterator[File]:
    """A data set has one sort of line: boxes if all are upright, and otherwise outlines."""
    images = gold_images(delivery)
    regions = [region for image in images for region in image.regions]
    if any(region.shape == "brush" for region in regions):
        raise InputError("some regions are masks, which coco can hold")
    boxes = all(map(is_upright_box, regions))
    if not boxes:
        task = "obb" if all(region.shape == "rectangle" for region in regions) else "segment"
        delivery.notes[f"Not all shapes are upright boxes, so each line is an outline, for task={task}"] = 1
    classes = {name: number for number, name in enumerate(class_names(delivery, images))}
    for image in images:
        lines = (f"{classes[label]} {_numbers(r, boxes)}\n" for r in image.regions for label in labels_of(r))
        yield f"labels/{image.name.stem}.txt", "".join(lines)
    names = [" ".join(name.split()) for name in classes]
    yield "classes.txt", "".join(f"{name}\n" for name in names)
    yield "data.yaml", f"train: images\nval: images\nnames: {json.dumps(names, ensure_ascii=False)}\n"
    sources = ({"file_name": str(i.name), "task_id": i.gold.task.id, "source": i.address} for i in images)
    yield "images.jsonl", "".join(f"{json.dumps(source)}\n" for source in sources)


def _numbers(region: Region, as_box: bool) -> str:
    points = corners(region)
    least, most = points.min(axis=0), points.max(axis=0)
    numbers = [*(least + most) / 2, *(most - least)] if as_box else points.ravel().tolist()
    return " ".join(f"{number:.6f}" for number in numbers)
