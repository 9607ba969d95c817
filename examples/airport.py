"""The demo's second project: boxes by simulated annotators on the sample photo that Label Studio ships."""

from examples.server.client import Admin, Json, LiveProject

CONFIG = """<View>
  <Image name="photo" value="$image"/>
  <RectangleLabels name="boxes" toName="photo">
    <Label value="Airplane"/><Label value="Vehicle"/>
  </RectangleLabels>
</View>"""
_SIZE = {"original_width": 600, "original_height": 403, "image_rotation": 0}
# Label, left, top, width and height, in percent. The second leaves out a wing, and the third sees more.
_BOXES = {
    "simulated-careful": [
        ("Airplane", 6, 13, 32, 44),
        ("Airplane", 29, 45, 30, 45),
        ("Airplane", 68, 19, 28, 46),
        ("Vehicle", 58, 87, 4, 8),
    ],
    "simulated-hasty": [("Airplane", 5, 27, 34, 16), ("Airplane", 30, 46, 29, 45)],
    "simulated-novice": [
        ("Airplane", 5, 12, 34, 45),
        ("Airplane", 28, 44, 32, 47),
        ("Vehicle", 67, 20, 29, 46),
        ("Vehicle", 76, 84, 5, 6),
    ],
}


def annotated_project(admin: Admin) -> LiveProject:
    project = admin.create_project(CONFIG, title="Airport (simulated)", maximum_annotations=len(_BOXES))
    photo = admin.http.get("/static/samples/sample.jpg").content
    admin.http.post(f"{project.path}import", files={"file": ("airport.jpg", photo)}).raise_for_status()
    for name, boxes in _BOXES.items():
        admin.annotator(name).submit(project.tasks()[0]["id"], [_item(*box) for box in boxes])
    return project


def _item(label: str, x: int, y: int, width: int, height: int) -> Json:
    value = {"x": x, "y": y, "width": width, "height": height, "rotation": 0, "rectanglelabels": [label]}
    return {"from_name": "boxes", "to_name": "photo", "type": "rectanglelabels", "value": value, **_SIZE}
