"""Geometry: what overlaps how much, and what the fusion is."""

import math

import numpy as np
import pytest
import shapely

from ls_consensus.align.outlines import mask_outline, rings
from ls_consensus.kinds.regions.codec.masks import decode_mask, encode_mask
from tests.support.regions import BOXES, SEGMENTS, SIZE, analyzed, box, config, gold, region, segment


def figures(config, *answers, **options):
    found = analyzed(config, *answers, **options).controls["answer"].agreement.figures
    return {name: figure.value for name, figure in found.items()}


def drawn_gold(config, shape):
    """What the report draws where two people gave this shape."""
    [slot] = analyzed(config, [shape], [shape]).tasks[0].slots()
    return slot.detail["gold"]


def polygon(*points):
    return region("polygonlabels", {"points": [list(point) for point in points], "closed": True}, **SIZE)


def ellipse(x, y, across, down, rotation=0):
    geometry = {"x": x, "y": y, "radiusX": across, "radiusY": down, "rotation": rotation}
    return region("ellipselabels", geometry, **SIZE)


def keypoint(x, y, label="A"):
    return region("keypointlabels", {"x": x, "y": y, "width": 0.5}, label, **SIZE)


def painted(*blocks, scale=1):
    pixels = np.zeros((20 * scale, 40 * scale), dtype=bool)
    for left, top, right, bottom in np.multiply(blocks, scale).reshape(-1, 4):
        pixels[top:bottom, left:right] = True
    return pixels


def mask(*blocks, scale=1):
    geometry = {"format": "rle", "rle": encode_mask(painted(*blocks, scale=scale))}
    return region("brushlabels", geometry, original_width=40 * scale, original_height=20 * scale)


def frames(start, end):
    return region("timelinelabels", {"ranges": [{"start": start, "end": end}]})


def series(start, end):
    return region("timeserieslabels", {"start": start, "end": end, "instant": start == end})


POLYGONS, ELLIPSES, POINTS, MASKS = (
    config(f"{s}Labels") for s in ("Polygon", "Ellipse", "KeyPoint", "Brush")
)
TIMELINE, SERIES = config("TimelineLabels", "Video"), config("TimeSeriesLabels", "TimeSeries")


@pytest.mark.parametrize(
    ("config", "one", "other", "iou"),
    [
        (BOXES, box(0, 0, 20, 10), box(5, 0, 20, 10), 15 / 25),
        # 80 by 40 pixels, turned a quarter about its corner, is 40 by 80 to the left of that corner.
        (BOXES, box(50, 50, 10, 10, rotation=90), box(45, 50, 5, 20), 1),
        (BOXES, box(10, 10, 20, 10), box(30, 20, -20, -10), 1),
        (ELLIPSES, ellipse(50, 50, 10, 10), ellipse(50, 50, 5, 5), 1 / 4),
        (ELLIPSES, ellipse(50, 50, 10, 10, 90), ellipse(50, 50, 5, 20), 1),
        (POLYGONS, polygon((0, 0), (10, 0), (10, 10), (0, 10)), polygon((0, 0), (0, 10), (10, 0)), 1 / 2),
        (
            POLYGONS,
            polygon((0, 0), (10, 0), (10, 10), (0, 10)),
            polygon((0, 0), (10, 10), (10, 0), (0, 10)),
            1 / 2,
        ),
        (POINTS, keypoint(50, 50), keypoint(50 + 2 * math.hypot(800, 400) / 800, 50), 1 / 2),
        (SEGMENTS, segment(0, 4), segment(1, 5), 3 / 5),
        (TIMELINE, frames(1, 4), frames(2, 4), 3 / 4),
    ],
)
def test_iou(config, one, other, iou):
    assert figures(config, [one], [other])["iou"] == pytest.approx(iou, abs=2e-3)


def test_an_iou_of_exactly_the_threshold_agrees():
    pair = [box(0.1, 0.1, 0.3, 0.7)], [box(0.2, 0.1, 0.3, 0.7)]
    assert (figures(BOXES, *pair)["f1"], figures(BOXES, *pair, iou=0.51)["f1"]) == (1, 0)


@pytest.mark.parametrize(
    ("config", "one", "other"),
    [
        (BOXES, box(0, 0, 9, 9, item_index=0), box(0, 0, 9, 9, item_index=1)),
        (SEGMENTS, segment(0, 4, channel=0), segment(0, 4, channel=1)),
    ],
)
def test_images_of_a_list_and_channels_stay_apart(config, one, other):
    assert figures(config, [one], [other])["f1"] == 0
    items = analyzed(config, [one, other], [other, one]).tasks[0].gold
    assert [item.get("item_index", item["value"].get("channel")) for item in items] == [0, 1]


def test_one_sloppy_box_does_not_move_the_gold():
    [fused] = gold(BOXES, [box(10, 10, 20, 20)], [box(10, 10, 20, 20)], [box(14, 7, 22, 25)])
    assert [fused[key] for key in ("x", "y", "width", "height")] == [10, 10, 20, 20]


def test_angles_are_fused_across_zero_and_quarter_turns():
    drawn = [box(40, 40, 20, 10, rotation=358)], [box(40, 40, 20, 10, rotation=2)]
    [fused] = gold(BOXES, *drawn)
    assert math.cos(math.radians(fused["rotation"])) == pytest.approx(1)
    [fused] = gold(BOXES, [box(50, 50, 10, 10, rotation=90)], [box(45, 50, 5, 20)], [box(45, 50, 5, 20)])
    assert [fused[key] for key in ("x", "y", "width", "height", "rotation")] == pytest.approx(
        [45, 50, 5, 20, 0]
    )


def test_polygons_fuse_whatever_their_first_vertex_and_direction():
    drawn = (
        polygon((9, 10), (30, 11), (30, 30), (10, 31)),
        polygon((31, 29), (29, 10), (10, 9), (11, 30)),
        polygon((9, 29), (11, 11), (31, 9), (29, 31)),
    )
    [fused] = gold(POLYGONS, *([shape] for shape in drawn))
    assert sorted(fused["points"]) == [[10, 10], [10, 30], [30, 10], [30, 30]]


def test_neighbouring_keypoints_are_told_apart_by_label():
    eyes = [keypoint(50, 50, "A"), keypoint(51, 50, "B")]
    fused = gold(POINTS, eyes, [keypoint(50.6, 50, "A"), keypoint(50.4, 50, "B")], eyes)
    assert [(point["x"], point["keypointlabels"]) for point in fused] == [(50, ["A"]), (51, ["B"])]


@pytest.mark.slow
def test_masks_fuse_by_pixel_at_the_commonest_size():
    drawn = [mask((4, 4, 16, 12))], [mask((6, 4, 18, 12), scale=2)], [mask((4, 4, 18, 12), (30, 15, 32, 17))]
    [fused] = gold(MASKS, *drawn)
    assert (decode_mask(fused["rle"], 40, 20) == painted((4, 4, 18, 12))).all()
    assert figures(MASKS, *drawn[:2])["iou"] == pytest.approx(10 / 14)
    assert gold(MASKS, drawn[0], drawn[0]) == [drawn[0][0][0]["value"]]


@pytest.mark.slow
def test_an_empty_or_damaged_mask_is_named():
    cut_short = mask((4, 4, 16, 12))
    del cut_short[0]["value"]["rle"][10:]
    wrong_size = mask((4, 4, 16, 12))
    wrong_size[0].update(original_width=80, original_height=40)
    result = analyzed(MASKS, [mask()], [cut_short], [wrong_size], [mask((4, 4, 16, 12))])
    assert [problem.code for problem in result.problems] == ["degenerate_region", *["bad_annotation"] * 2]


def test_frames_stay_whole_and_a_series_keeps_to_its_samples():
    assert gold(TIMELINE, [frames(10, 20)], [frames(13, 22)])[0]["ranges"] == [{"start": 12, "end": 21}]
    dated = config("TimeSeriesLabels", "TimeSeries", attributes='timeFormat="%d/%m/%Y"')
    spans = (("28/01/2020", "10/02/2020"), ("01/02/2020", "12/02/2020"), ("30/01/2020", "09/02/2020"))
    [fused] = gold(dated, *([series(*span)] for span in spans))
    assert (fused["start"], fused["end"]) == ("30/01/2020", "10/02/2020")


@pytest.mark.parametrize(
    ("pattern", "start", "end", "seconds"),
    [
        ("%-m/%-d/%Y %-H:%M", "3/9/2024 6:00", "3/10/2024 6:00", 86400),
        ("%e %b %Y", " 9 Mar 2024", "10 Mar 2024", 86400),
        ("%_d %B %0Y", " 9 March 2024", "10 March 2024", 86400),
        ("%d/%m/%Y %H:%M%Z", "09/03/2024 06:00+0100", "09/03/2024 06:00+0000", 3600),
        ("%x %X", "3/9/2024 11:00:00 AM", "3/9/2024 1:00:00 PM", 7200),
        ("%c", "3/9/2024, 11:00:00 AM", "3/9/2024, 1:00:00 PM", 7200),
        ("%M:%S.%L", "00:01.500", "00:02.250", 0.75),
    ],
)
def test_a_time_format_is_read_as_d3_writes_it(pattern, start, end, seconds):
    dated = config("TimeSeriesLabels", "TimeSeries", attributes=f'timeFormat="{pattern}"')
    form = drawn_gold(dated, series(start, end))
    assert (form["given"], form["end"] - form["start"]) == ([start, end], seconds)


def test_nearby_instants_are_one_change_point():
    fused = gold(SERIES, *([series(at, at), series(at + 300, at + 300)] for at in (100, 101, 102)))
    assert [(each["start"], each["end"], each["instant"]) for each in fused] == [
        (101, 101, True),
        (401, 401, True),
    ]


@pytest.mark.parametrize(
    ("config", "good", "degenerate"),
    [
        (BOXES, box(0, 0, 9, 9), box(20, 20, 0, 5)),
        (ELLIPSES, ellipse(9, 9, 4, 4), ellipse(50, 50, 0, 0)),
        (POLYGONS, polygon((0, 0), (0, 9), (9, 0)), polygon((20, 20), (30, 30))),
        (POLYGONS, polygon((0, 0), (0, 9), (9, 0)), polygon((20, 20), (30, 30), (40, 40))),
        (SEGMENTS, segment(0, 4), segment(9, 9)),
    ],
)
def test_a_degenerate_shape_is_named_and_the_rest_counts(config, good, degenerate):
    result = analyzed(config, [good, degenerate], [good])
    assert [(problem.code, problem.task) for problem in result.problems] == [("degenerate_region", 1)]
    assert result.tasks[0].agreement == 1


@pytest.mark.parametrize("width", [None, "wide", float("nan"), float("inf"), 10**400, 640, [1]])
def test_a_width_that_is_no_percentage_is_named(width):
    result = analyzed(BOXES, [box(0, 0, width, 9)], [box(0, 0, 9, 9)])
    assert [problem.code for problem in result.problems] == ["bad_annotation"]


def test_another_resolution_is_handled_and_other_proportions_are_named():
    halved = box(10, 10, 20, 20, rotation=30, original_width=400, original_height=200)
    result = analyzed(BOXES, [halved], *[[box(10, 10, 20, 20, rotation=30)]] * 2)
    assert (result.tasks[0].agreement, result.problems) == (1, [])
    assert result.tasks[0].gold[0]["original_width"] == 800
    upright = box(10, 10, 20, 20, original_width=400, original_height=800)
    result = analyzed(BOXES, [upright], [box(10, 10, 20, 20)])
    assert {problem.code for problem in result.problems} == {"image_size_differs"}


def test_a_pile_too_deep_to_match_is_refused():
    result = analyzed(BOXES, [box(n / 1000, 0, 50, 50) for n in range(1200)], [box(0, 0, 50, 50)])
    assert [problem.code for problem in result.problems] == ["over_limit"]


def test_a_shape_in_pieces_is_drawn_in_pieces():
    masked = drawn_gold(MASKS, mask((0, 0, 10, 10), (20, 10, 40, 20)))["rings"]
    assert sorted(shapely.Polygon(ring).bounds for ring in masked) == [(0, 0, 25, 50), (50, 50, 100, 100)]
    crossed = drawn_gold(POLYGONS, polygon((0, 0), (20, 20), (20, 0), (0, 20)))["rings"]
    assert [shapely.Polygon(ring).area for ring in crossed] == [100, 100]


def test_a_speckled_mask_is_drawn_with_few_points():
    specks = np.random.default_rng(0).random((999, 1501)) < 0.001
    points = np.concatenate(rings(mask_outline(specks)))
    assert len(points) <= 2000
    assert 0 <= points.min() < points.max() <= 100 + 1e-9
