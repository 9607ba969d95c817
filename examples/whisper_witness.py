"""From a folder of recordings to a project that Whisper and two people transcribe.

    pip install transformers torch soundfile soxr
    export LABEL_STUDIO_URL=... LABEL_STUDIO_API_KEY=...
    ls-consensus serve &
    python examples/whisper_witness.py recordings/ --model openai/whisper-small

People never see Whisper's transcript, so it is an independent witness. docs/models.md says why that matters.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import httpx
from label_studio_sdk import LabelStudio

CONFIG = """<View>
  <Audio name="audio" value="$audio"/>
  <Header value="Type what you hear. Write [?] for a word that you cannot make out."/>
  <TextArea name="transcript" toName="audio" rows="4" required="true" maxSubmissions="1" editable="true"/>
</View>"""
_SUFFIXES = (".wav", ".flac", ".ogg", ".mp3")
_SAMPLE_RATE = 16_000

Transcribe = Callable[[Path], str]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help=f"with recordings: {', '.join(_SUFFIXES)}")
    parser.add_argument(
        "--model", default="openai/whisper-small", help="a name on the model hub, or a folder"
    )
    parser.add_argument("--language", help="such as en; by default Whisper guesses it")
    arguments, connect_flags = parser.parse_known_args()
    recordings = sorted(path for path in arguments.folder.glob("*") if path.suffix.lower() in _SUFFIXES)
    if not recordings:
        parser.error(f"{arguments.folder} holds no recording")
    url, token = os.environ.get("LABEL_STUDIO_URL"), os.environ.get("LABEL_STUDIO_API_KEY")
    if not (url and token):
        parser.error("set LABEL_STUDIO_URL and LABEL_STUDIO_API_KEY")

    version = Path(arguments.model).name
    client = LabelStudio(base_url=url, api_key=token)
    project = create_project(client, recordings, whisper(arguments.model, arguments.language), version)
    flags = ["--project", str(project), "--overlap", "2", "--requeue", "--models", version, *connect_flags]
    if subprocess.run([sys.executable, "-m", "ls_consensus", "connect", *flags]).returncode:
        sys.exit(f"The project is ready, but not connected. Run: ls-consensus connect {' '.join(flags)}")
    print(f"Send two people to {url.rstrip('/')}/projects/{project}/data, to press Label All Tasks.")


def whisper(model: str, language: str | None) -> Transcribe:
    import soundfile
    import soxr
    from transformers import pipeline

    recognise = pipeline("automatic-speech-recognition", model=model)
    options = {"language": language, "task": "transcribe"} if language else {}

    def transcribe(path: Path) -> str:
        samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
        sound = soxr.resample(samples.mean(axis=1), rate, _SAMPLE_RATE)
        # Past 30 seconds, Whisper finds its way by timestamps.
        is_long = len(sound) > 30 * _SAMPLE_RATE
        return str(recognise(sound, return_timestamps=is_long, generate_kwargs=options)["text"]).strip()

    return transcribe


def create_project(
    client: LabelStudio, recordings: Sequence[Path], transcribe: Transcribe, version: str
) -> int:
    # Pre-fill is off before the first prediction exists, so nobody's form ever starts from it.
    project = client.projects.create(
        title="Whisper plus two people", label_config=CONFIG, show_collab_predictions=False
    )
    predictions = []
    for number, path in enumerate(recordings, 1):
        text = transcribe(path)
        print(f"{number}/{len(recordings)} {path.name}: {text[:80]}")
        item = {"from_name": "transcript", "to_name": "audio", "type": "textarea", "value": {"text": [text]}}
        predictions.append(
            {"task": upload(client, project.id, path), "result": [item], "model_version": version}
        )
    client.projects.import_predictions(project.id, request=predictions)
    return int(project.id)


def upload(client: LabelStudio, project: int, path: Path) -> int:
    """Add a recording as a task. The SDK has no method that sends a file."""
    url, token = os.environ["LABEL_STUDIO_URL"].rstrip("/"), os.environ["LABEL_STUDIO_API_KEY"]
    is_personal = token.count(".") == 2  # such a token only buys a short-lived one
    login = f"Bearer {client.tokens.refresh(refresh=token).access}" if is_personal else f"Token {token}"
    with path.open("rb") as file:
        reply = httpx.post(
            f"{url}/api/projects/{project}/import?return_task_ids=true",
            files={"file": (path.name, file)},
            headers={"Authorization": login},
            timeout=600,
        )
    return int(reply.raise_for_status().json()["task_ids"][0])


if __name__ == "__main__":
    main()
