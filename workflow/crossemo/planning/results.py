"""The results folder. Only the driver writes its public files, noting what each was made from.

So a job that outlives its driver can add a folder under work/, and change nothing that users read.
"""

import json
import logging
import shutil
import threading
import time
from contextlib import suppress
from pathlib import Path

from crossemo.atomic import filling, remove, replacing, write_text
from crossemo.digests import FileFacts
from crossemo.planning.plan import Output, Plan

STATE = Path(".snakemake/crossemo")
STAMPS, PLANS, RETRACTED = STATE / "stamps.json", STATE / "plans", str(STATE / "retracted")
MANIFEST, REPORT, SUMMARY, AUDIT_SUMMARY = (
    "manifest.json",
    "report.html",
    "summary.txt",
    "audit.txt",
)
CONFIG, LATEX = "resolved_config.yaml", "tables/latex"
# In the folder of an audit that stops the run.
REFUSAL = "refusal.txt"
# Feature matrices are moved and not copied, since no job reads this form of them.
MOVED = "features"
OLD_PLAN_SECONDS = 30 * 86_400
# Only format 1 wrote this file. It kept no record of what its results were made from.
FORMAT_1_MARK = "specs/inspect.json"
FORMAT_1 = (
    *("features", "labels", "predictions", "models", "tables", "figures"),
    *(REPORT, SUMMARY, AUDIT_SUMMARY, "specs"),
)

logger = logging.getLogger(__name__)


def features_path(features: str, corpus: str) -> str:
    return f"{MOVED}/{features}/{corpus}.parquet"


def checksums_path(corpus: str) -> str:
    return f"checksums/{corpus}.sha256"


def format_1_folder(root: Path) -> Path:
    """Where the results of format 1 are kept once a run has replaced them."""
    return root.absolute().with_name(f"{root.absolute().name}-format-1")


class Results:
    def __init__(self, root: Path, files: FileFacts) -> None:
        self.root, self._files, self._lock = root, files, threading.Lock()
        self._manifest: dict[str, dict[str, str]] = {}
        with suppress(OSError, ValueError):
            self._manifest = json.loads((root / MANIFEST).read_bytes())

    def is_current(self, name: str, content: str) -> bool:
        return self._manifest.get(name, {}).get("made_from") == content and self.is_ours(name)

    def is_ours(self, name: str) -> bool:
        """Whether the file is still the one that was published."""
        entry = self._manifest.get(name)
        return entry is not None and entry["digest"] == self._files.digest(self.root / name)

    def publish(self, path: str, output: Output) -> None:
        target, source = Path(path), output.source
        name = target.relative_to(self.root).as_posix()
        entry = {"made_from": output.content, "digest": self._files.digest(source)}
        # Noted first, so that a run that is killed leaves no file that the next does not know of.
        with self._lock:
            self._manifest[name] = entry
            self._save()
        if source.is_dir():
            with filling(target) as partial:
                shutil.copytree(source, partial, dirs_exist_ok=True)
        else:
            with replacing(target) as partial:
                (shutil.move if name.startswith(MOVED) else shutil.copyfile)(source, partial)

    def publish_audit(self, plan: Plan) -> None:
        """It leaves a study's other results alone, and also that study's own, fuller audit."""
        if not all(path in plan.outputs and plan.outputs[path].current for path in plan.audit):
            for path, output in plan.audit.items():
                if path.endswith(".csv"):
                    remove(Path(path).with_suffix(".tex"))
                self.publish(path, output)

    def retract(self, plan: Plan) -> None:
        """Remove all that was made from anything else. A file that no run made is the user's."""
        if (self.root / FORMAT_1_MARK).exists():
            self._set_format_1_aside(plan)
        current = {path for path, output in plan.outputs.items() if output.current}
        for path in {*map(Path, plan.outputs), *(self.root / name for name in self._manifest)}:
            # The manifest may be somebody else's, and is not trusted to lead out of the folder.
            if str(path) not in current and ".." not in path.relative_to(self.root).parts:
                remove(path)
                with suppress(OSError):
                    for folder in path.relative_to(self.root).parents[:-1]:
                        (self.root / folder).rmdir()
        self._manifest = {
            n: one for n, one in self._manifest.items() if str(self.root / n) in current
        }
        self._save()
        self._sweep(plan)

    def _sweep(self, plan: Plan) -> None:
        """A hidden folder or a log has its job's name within its own."""
        names = {Path(folder).name.rpartition(".")[2] for folder in plan.jobs}
        for rule in plan.rules:
            for path in [*self.root.glob(f"work/{rule}/*"), *self.root.glob(f"logs/{rule}/*")]:
                if names.isdisjoint(path.name.split(".")):
                    remove(path)
        for path in PLANS.glob("*.json"):
            if path.stat().st_mtime < time.time() - OLD_PLAN_SECONDS:
                remove(path)

    def _set_format_1_aside(self, plan: Plan) -> None:
        kept = format_1_folder(self.root)
        found = [*self.root.glob("work/*"), *self.root.glob("logs/*")]
        work = [path for path in found if path.name not in plan.rules]
        for path in [*work, *(self.root / name for name in FORMAT_1)]:
            if path.exists():
                (target := kept / path.relative_to(self.root)).parent.mkdir(
                    parents=True, exist_ok=True
                )
                shutil.move(path, target)
        logger.warning("crossemo: the results of the earlier release are now in %s", kept)

    def _save(self) -> None:
        write_text(
            self.root / MANIFEST, json.dumps(self._manifest, indent=1, sort_keys=True) + "\n"
        )
