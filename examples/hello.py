"""Draws text from Python, through ctypes and Tessera's C API.

Usage: hello.py LIBTESSERA OUT.png
"""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_bool, c_char_p, c_float, c_int, c_uint8, c_void_p

CAPABILITY_THREE_D = 0


class Color(ctypes.Structure):
    _fields_ = (("r", c_uint8), ("g", c_uint8), ("b", c_uint8), ("a", c_uint8))


class Vector2(ctypes.Structure):
    _fields_ = (("x", c_float), ("y", c_float))


class DeviceOptions(ctypes.Structure):
    _fields_ = (
        ("width", c_int),
        ("height", c_int),
        ("renderer", c_char_p),
        ("window_title", c_char_p),
        ("samples", c_int),
        ("threads", c_int),
        ("integer_pixel_centers", c_bool),
        ("settings_file", c_char_p),
    )


class TesseraError(RuntimeError):
    """A call failed."""


class Tessera:
    """Calls the C functions by name, without their `tessera_` prefix."""

    def __init__(self, path: str) -> None:
        self._library = ctypes.CDLL(path)
        self._library.tessera_last_error.restype = c_char_p

    def call(self, name: str, *arguments: object) -> None:
        if self._library[f"tessera_{name}"](*arguments) != 0:
            raise TesseraError(self._library.tessera_last_error().decode(errors="replace"))

    @contextmanager
    def make(self, kind: str, verb: str, *arguments: object) -> Iterator[c_void_p]:
        """Makes an object, and destroys it afterwards."""
        handle = c_void_p()
        self.call(f"{kind}_{verb}", *arguments, byref(handle))
        try:
            yield handle
        finally:
            self._library[f"tessera_{kind}_destroy"](handle)


def main(library: str, output: str) -> None:
    tessera = Tessera(library)
    with (
        tessera.make("device", "create", byref(DeviceOptions(width=320, height=180))) as device,
        tessera.make("font", "load", device, None, c_float(20)) as font,
        tessera.make("sprite_batch", "create", device) as batch,
    ):
        three_d = c_bool()
        tessera.call("device_supports", device, CAPABILITY_THREE_D, byref(three_d))
        text = f"Hello from Python\n3D: {three_d.value}".encode()

        tessera.call("device_clear", device, Color(100, 149, 237, 255))
        tessera.call("sprite_batch_begin", batch, None)
        tessera.call("sprite_batch_draw_string", batch, font, text, Vector2(8, 4), Color(255, 255, 255, 255))
        tessera.call("sprite_batch_end", batch)
        tessera.call("device_save_back_buffer", device, output.encode())


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2])
