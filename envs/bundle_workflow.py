"""Puts the workflow inside the wheel, as `crossemo/project`, for `crossemo run`."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PARTS = ("Snakefile", "config/*.yaml", "envs/crossemo.yaml", "profiles/*/*", "workflow/**/*")


class BundleWorkflow(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install must go on reading the clone's own files.
        if version != "editable":
            root = Path(self.root)
            for file in (file for part in PARTS for file in root.glob(part)):
                if file.is_file() and "__pycache__" not in file.parts:
                    inside = f"crossemo/project/{file.relative_to(root).as_posix()}"
                    build_data["force_include"][str(file)] = inside
