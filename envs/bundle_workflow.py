"""Puts the workflow inside the wheel, as `crossemo/project`, for `crossemo run`.

It has its own copy of the library, which conda jobs can import without the rest of site-packages.
"""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PARTS = ("Snakefile", "config/*.yaml", "envs/crossemo.yaml", "profiles/*/*", "workflow/**/*")


class BundleWorkflow(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install must go on reading the clone's own files.
        if version == "editable":
            return
        # From a copy, since hatchling packs no file twice and would leave out the package itself.
        self.copy, root = tempfile.TemporaryDirectory(), Path(self.root)
        for file in (file for part in PARTS for file in root.glob(part)):
            # No job needs the ready models, which the package itself has.
            if file.is_file() and {"__pycache__", "ready"}.isdisjoint(file.relative_to(root).parts):
                target = self.copy.name / file.relative_to(root)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, target)
        build_data["force_include"][self.copy.name] = "crossemo/project"
