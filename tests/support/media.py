"""Small files for tasks that need real media."""

import io
import wave

import numpy as np

AUDIO = '<Audio name="item" value="$audio"/>'
_RATE = 16_000


def tone(seconds):
    stream = io.BytesIO()
    with wave.open(stream, "wb") as sound:
        sound.setparams((1, 2, _RATE, 0, "NONE", ""))
        sound.writeframes((np.sin(np.arange(seconds * _RATE) / 8) * 3000).astype("<i2").tobytes())
    return stream.getvalue()


def upload(project, name, content):
    """As the Import page does. Gives the id of the new task."""
    project.admin.http.post(f"{project.path}import", files={"file": (name, content)}).raise_for_status()
    return project.tasks()[-1]["id"]
