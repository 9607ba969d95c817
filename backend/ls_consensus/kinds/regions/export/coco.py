"""Shapes as COCO's instance annotations."""

import json
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import shapely

from ls_consensus.align.outlines import Mask
from ls_consensus.errors import InputError
from ls_consensus.kinds.delivery import Delivery, File
from ls_consensus.kinds.plain import plain_value
from ls_consensus.kinds.regions.export.images import GoldImage, class_names, corners, gold_images, labels_of
from ls_consensus.kinds.regions.region import Region, Size
from ls_consensus.records import Json


def coco_files(delivery: Delivery) -> Iterator[File]:
    images = gold_images(delivery)
    classes = {name: number for number, name in enumerate(class_names(delivery, images), 1)}
    listed: list[Json] = []
    annotations: list[Json] = []
    for number, image in enumerate(images, 1):
        id = image.gold.task.id
        if image.size is None:
            if image.regions:
                raise InputError(f"it counts in pixels, and task {id} does not record its image's size")
            delivery.notes["An image on which nobody drew has no recorded size, so that is given as 0"] += 1
        width, height = size = image.size or (0, 0)
        entry = {"id": number, "file_name": str(image.name), "width": round(width), "height": round(height)}
        listed.append({**entry, "task_id": id, "source": image.address})
        answers = _answers(delivery, image)
        for region in image.regions:
            shape = _shape(region, size) | (
                {"attributes": answers[region.id]} if region.id in answers else {}
            )
            for label in labels_of(region):
                ids = {"id": len(annotations) + 1, "image_id": number, "category_id": classes[label]}
                annotations.append({**ids, "iscrowd": 0, **shape})
    categories = [{"id": number, "name": name} for name, number in classes.items()]
    document = {"info": {}, "licenses": [], "images": listed, "categories": categories}
    yield "gold.json", json.dumps({**document, "annotations": annotations}) + "\n"


def _answers(delivery: Delivery, image: GoldImage) -> dict[str, Json]:
    """What per-region controls hold, by region."""
    answers: dict[str, Json] = defaultdict(dict)
    for control in delivery.beside:
        for entry in plain_value(control, image.gold.items) if control.per_region else ():
            answers[entry["id"]][control.name] = entry["value"]
    return answers


def _shape(region: Region, size: Size) -> Json:
    if isinstance(region.outline.form, Mask):
        return _mask(region.outline.form)
    points = corners(region) * size
    least, most = points.min(axis=0), points.max(axis=0)
    return {
        "bbox": np.concatenate([least, most - least]).round(2).tolist(),
        "area": round(shapely.make_valid(shapely.Polygon(points)).area, 2),
        "segmentation": [points.round(2).ravel().tolist()],
    }


def _mask(mask: Mask) -> Json:
    """Run lengths go down the columns, and begin with a run of background."""
    rows, columns = mask.pixels.shape
    whole = np.zeros((mask.height, mask.width), dtype=bool)
    whole[mask.row : mask.row + rows, mask.column : mask.column + columns] = mask.pixels
    changes = np.flatnonzero(np.diff(whole.ravel(order="F"), prepend=False))
    counts = np.diff(changes, prepend=0, append=whole.size).tolist()
    return {
        "bbox": [mask.column, mask.row, columns, rows],
        "area": int(np.count_nonzero(mask.pixels)),
        "segmentation": {"size": [mask.height, mask.width], "counts": counts},
    }
