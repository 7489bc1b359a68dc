"""Drives the openSMILE library, without the per-clip overhead of `opensmile.Smile`."""

import ctypes
import os
import re
import runpy
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from crossemo.errors import InputError
from crossemo.features.conf_files import OWN_CONFIGS, opensmile_core

HTK_HEADER_BYTES = 12
LOG_ERRORS = 1
LOG_ERROR_LINE = re.compile(r"\(ERR\) \[[1-9]\] (.*)")


class Engine:
    """One openSMILE config and the level that is read from it. `scratch` is an empty folder."""

    def __init__(self, config: Path, level: str, scratch: Path) -> None:
        self.config, self.level, self.scratch = config, level, scratch
        self.names = self._list_names()
        # Freeing one large block stops glibc from handing openSMILE's buffers back to the
        # system after every clip, which costs an eighth of the time.
        np.empty(30 << 20, np.uint8)

    def process(self, signal: np.ndarray) -> np.ndarray:
        """The level's rows for 16 kHz 16-bit samples. A signal that is too short gives none."""
        api, values_file = _library(), self.scratch / "values.htk"
        samples = np.ascontiguousarray(signal, "<i2")
        # An instance serves one clip: after a reset it gives other values.
        with self._instance("values_sink.conf.inc", valuesFile=values_file) as smile:
            self._check(
                api.smile_extaudiosource_write_data(
                    smile, b"samples", samples.ctypes.data, samples.nbytes
                )
            )
            self._check(api.smile_extaudiosource_set_external_eoi(smile, b"samples"))
            self._check(api.smile_run(smile))
        written = values_file.read_bytes()
        values_file.unlink()
        rows = int.from_bytes(written[:4])
        if len(written) != HTK_HEADER_BYTES + 4 * rows * len(self.names):
            raise OSError(f"openSMILE could not write to {self.scratch}; is the disk full?")
        values = np.frombuffer(written, ">f4", offset=HTK_HEADER_BYTES)
        return values.astype(np.float32).reshape(rows, len(self.names))

    def _list_names(self) -> list[str]:
        api, count, name = _library(), ctypes.c_long(), ctypes.c_char_p()
        names = []
        with self._instance("names_sink.conf.inc", log=self.scratch / "log") as smile:
            self._check(api.smile_extsink_get_num_elements(smile, b"names", ctypes.byref(count)))
            for index in range(count.value):
                api.smile_extsink_get_element_name(smile, b"names", index, ctypes.byref(name))
                names.append((name.value or b"").decode())
        return names

    @contextmanager
    def _instance(self, sink: str, log: Path | None = None, **more: Path) -> Iterator[int]:
        shared = opensmile_core() / "config" / "shared"
        options: dict[str, Path | str] = {
            "source": OWN_CONFIGS / "source.conf.inc",
            "sink": OWN_CONFIGS / sink,
            "sinkLevel": self.level,
            "bufferModeRbConf": shared / "BufferModeRb.conf.inc",
            "frameModeFunctionalsConf": shared / "FrameModeFunctionals.conf.inc",
            **more,
        }
        # The package's own call takes ASCII paths only.
        words = [os.fsencode(word) for option in options.items() for word in option]
        api = _library()
        smile = api.smile_new()
        try:
            status = api.smile_initialize(
                smile,
                os.fsencode(self.config),
                len(options),
                (ctypes.c_char_p * (len(words) + 1))(*words),
                LOG_ERRORS,
                False,
                False,
                log and os.fsencode(log),
            )
            self._check(status)
            yield smile
        finally:
            api.smile_free(smile)

    def _check(self, status: int) -> None:
        if status:
            log = self.scratch / "log"
            causes = LOG_ERROR_LINE.findall(log.read_text(errors="replace")) if log.exists() else []
            raise InputError(
                f"openSMILE cannot run {self.config} (status {status}): "
                + "".join(f"{cause.strip()}. " for cause in causes[:2])
                + r"A config includes \{\cm[source{?}:]} and \{\cm[sink{?}:]}, reads the level"
                + f" 'wave' and writes the level {self.level!r}."
            )


@cache
def _library() -> Any:
    """The C library with the package's own declarations, without the package's slow import."""
    return runpy.run_path(str(opensmile_core() / "lib.py"))["smileapi"]
