"""Lenient readers for packaging files. One that is malformed says nothing."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import Any

from perflint.core.errors import Unreadable
from perflint.project.discovery import ancestors
from perflint.project.disk import is_within
from perflint.project.reader import Reader


def folders_around(near: str, files: Reader) -> Iterator[str]:
    """The folders from a file's own up to the project's root."""
    start = near if files.is_dir(near) else os.path.dirname(near)
    if not is_within(start, files.root):
        start = files.root
    return (folder for folder in ancestors(start) if is_within(folder, files.root))


def text_of(path: str, files: Reader) -> str:
    try:
        return files.text(path) if files.is_file(path) else ""
    except Unreadable:
        return ""


def toml_of(path: str, files: Reader) -> dict[str, Any]:
    def loads(text: str) -> dict[str, Any]:
        import tomllib

        return tomllib.loads(text)

    return _document(path, files, loads)


def ini_of(path: str, files: Reader) -> dict[str, Any]:
    def loads(text: str) -> dict[str, Any]:
        import configparser

        parser = configparser.ConfigParser(interpolation=None, strict=False)
        try:
            parser.read_string(text)
        except configparser.Error as error:
            raise ValueError(error) from error
        return {name: dict(section) for name, section in parser.items()}

    return _document(path, files, loads)


def table(document: object, *keys: str) -> dict[str, Any]:
    """The table under some keys, or an empty one."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def _document(path: str, files: Reader, loads: Callable[[str], dict[str, Any]]) -> dict[str, Any]:
    def read() -> dict[str, Any]:
        text = text_of(path, files)
        try:
            return loads(text) if text else {}
        except (ValueError, RecursionError):
            return {}

    return files.memo(("manifest", path), read)
