"""The one layer through which Lexloom reads and writes files."""

import os
from pathlib import Path

from lexloom.errors import LexloomError
from lexloom.storage.local import LocalLocation
from lexloom.storage.location import FileInfo, Location

__all__ = ["CURRENT", "MARKER_NAME", "RELEASES", "FileInfo", "Location", "Place", "locate"]

type Place = str | os.PathLike[str] | Location

MARKER_NAME = "_lexloom.json"
CURRENT = "current"
RELEASES = "releases"


def locate(place: Place) -> Location:
    """A local path, `s3://` or `gs://`. A run folder's `current` is followed here, once, so that
    whatever is read through the result belongs to one release."""
    if isinstance(place, Location):
        return place
    scheme, is_url, rest = os.fspath(place).partition("://")
    if not is_url:
        # pathlib's own would raise for Excel's `~$book.xlsx`, and would keep each `..`.
        path = os.path.abspath(os.path.expanduser(place))  # noqa: PTH100, PTH111
        location: Location = LocalLocation(Path(path))
    else:
        from lexloom.storage.objects import SCHEMES, ObjectLocation

        bucket, _, key = rest.partition("/")
        if scheme not in SCHEMES or not bucket:
            raise LexloomError(f"{place}: use a local path, s3://BUCKET/PATH or gs://BUCKET/PATH")
        location = ObjectLocation(scheme, bucket, key.strip("/"))
    return _follow_current(location) if CURRENT in str(location) else location


def _follow_current(location: Location) -> Location:
    if location.parent == location:
        return location
    folder = _follow_current(location.parent)
    if location.name == CURRENT and (folder / MARKER_NAME).info():
        return folder / ((folder / CURRENT).read_link() or CURRENT)
    return folder / location.name
