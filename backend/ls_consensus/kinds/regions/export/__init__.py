"""Shapes and segments in the formats of vision and speech tools."""

from ls_consensus.kinds.delivery import Exporter
from ls_consensus.kinds.regions.export.coco import coco_files
from ls_consensus.kinds.regions.export.images import draws_areas
from ls_consensus.kinds.regions.export.rttm import is_on_recording, rttm_files
from ls_consensus.kinds.regions.export.yolo import draws_outlines, yolo_files

FORMATS = {
    "coco": Exporter(
        "COCO", "json", "boxes, ellipses, polygons or masks on images", coco_files, draws_areas, combines=True
    ),
    "yolo": Exporter(
        "YOLO",
        "txt",
        "boxes, ellipses or polygons on images",
        yolo_files,
        draws_outlines,
        folder=True,
        combines=True,
    ),
    "rttm": Exporter("RTTM", "rttm", "labelled segments of a recording", rttm_files, is_on_recording),
}
