"""Drives the openSMILE library, without the per-clip overhead of `opensmile.Smile`."""

import ctypes
import os
import re
import runpy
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
        self._smile: int | None = None
        # A reset is quicker than a new instance, but only our own configs are known to give the
        # same bits after one.
        self._reusable = config.parent == OWN_CONFIGS
        # Freeing one large block stops glibc from handing openSMILE's buffers back to the
        # system after every clip, which costs an eighth of the time.
        np.empty(30 << 20, np.uint8)

    def process(self, signal: np.ndarray) -> np.ndarray:
        """The level's rows for 16 kHz 16-bit samples. A signal that is too short gives none."""
        api, values_file = _library(), self.scratch / "values.htk"
        samples = np.ascontiguousarray(signal, "<i2")
        if not self._smile:
            self._smile = self._open("values_sink.conf.inc", valuesFile=values_file)
        self._check(
            api.smile_extaudiosource_write_data(
                self._smile, b"samples", samples.ctypes.data, samples.nbytes
            )
        )
        self._check(api.smile_extaudiosource_set_external_eoi(self._smile, b"samples"))
        self._check(api.smile_run(self._smile))
        # The sink finishes its file when it is destroyed, and a reset then starts the next one.
        finished = values_file.replace(self.scratch / "finished.htk")
        if self._reusable:
            self._check(api.smile_reset(self._smile))
        else:
            self.close()
        written = finished.read_bytes()
        finished.unlink()
        rows = int.from_bytes(written[:4])
        if len(written) != HTK_HEADER_BYTES + 4 * rows * len(self.names):
            raise OSError(f"openSMILE could not write to {self.scratch}; is the disk full?")
        values = np.frombuffer(written, ">f4", offset=HTK_HEADER_BYTES)
        return values.astype(np.float32).reshape(rows, len(self.names))

    def close(self) -> None:
        if self._smile:
            _library().smile_free(self._smile)
            self._smile = None

    def _list_names(self) -> list[str]:
        api, count, name = _library(), ctypes.c_long(), ctypes.c_char_p()
        smile = self._open("names_sink.conf.inc", log=self.scratch / "log")
        self._check(api.smile_extsink_get_num_elements(smile, b"names", ctypes.byref(count)))
        names = []
        for index in range(count.value):
            api.smile_extsink_get_element_name(smile, b"names", index, ctypes.byref(name))
            names.append((name.value or b"").decode())
        api.smile_free(smile)
        return names

    def _open(self, sink: str, log: Path | None = None, **more: Path) -> int:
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
        smile: int = api.smile_new()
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
        if status:
            api.smile_free(smile)
        self._check(status)
        return smile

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
