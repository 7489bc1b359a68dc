"""Reads a config's YAML file, and names the line of whatever is wrong with it."""

from pathlib import Path
from typing import Any

import yaml

from crossemo.errors import InputError


def check_spelling(file: Path) -> None:
    """Refuse what YAML reads as something other than what was meant, without a word."""
    root = yaml.compose(file.read_bytes(), yaml.BaseLoader)
    nodes: list[Any] = [root] if root else []
    for node in nodes:
        if isinstance(node, yaml.MappingNode):
            keys: set[str] = set()
            for key, value in node.value:
                if str(key.value) in keys and key.value != "<<":
                    raise InputError(
                        f"{file}, line {key.start_mark.line + 1}: {key.value!r} is given twice,"
                        " so the first would be lost"
                    )
                keys.add(str(key.value))
                nodes += [key, value]
        elif isinstance(node, yaml.SequenceNode):
            nodes += node.value
        elif not node.style and node.value.isdecimal() and node.value != str(int(node.value)):
            raise InputError(
                f"{file}, line {node.start_mark.line + 1}: YAML reads {node.value} as a number"
                f" and not as it is spelled; write '{node.value}' in quotes"
            )
