"""Fingerprints of code. Code is read, never imported, so keys cost no PyTorch start-up."""

import ast
import os
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

import fairclaims
from fairclaims.errors import InputError
from fairclaims.report.runs import digest

PACKAGE = Path(fairclaims.__file__).parent
FORWARDED = {f"fairclaims.{name}": f"fairclaims.{home}" for name, home in fairclaims._HOME.items()}


def source_fingerprint(source: str) -> str:
    """Blind to comments, docstrings and layout, and equal on every supported Python."""
    return _read(source)[0]


class Sources:
    """The modules of the library, of the report's `lib`, and of the installed packages that hold `named` ones.

    Each is found and read once, so only new `Sources` see an edit.
    """

    def __init__(self, lib: Path, named: Iterable[str] = ()) -> None:
        self.lib, self._packages = lib, {module.partition(".")[0] for module in named}
        self.path, self.text, self.fingerprint = cache(self._path), cache(self._text), cache(self._fingerprint)
        self._files_in = cache(_files_in)

    def _path(self, module: str) -> Path | None:
        """None for any other module, and for the library's root, which only forwards names."""
        package, *inner = module.split(".")
        if package == "fairclaims":
            return self._file(PACKAGE, inner) if inner else None
        found = self._file(self.lib, [package, *inner])
        if not found and package in self._packages and (spec := PathFinder.find_spec(package)) and spec.origin:
            origin = Path(spec.origin)
            return self._file(origin.parents[origin.stem == "__init__"], [package, *inner])
        return found

    def _file(self, folder: Path, parts: list[str]) -> Path | None:
        base = folder.joinpath(*parts)
        for home, name in ((base, "__init__.py"), (base.parent, f"{base.name}.py")):
            # By its exact name: a file system blind to case would take the class `Task` for a module task.py.
            if parts[-1] and name in self._files_in(home):
                return home / name
        return None

    def _text(self, module: str) -> str:
        path = self.path(module)
        return path.read_text(encoding="utf-8-sig") if path else ""

    def _fingerprint(self, module: str) -> str:
        """Of its code, and of the files beside it that it names, such as a template."""
        path, text = self.path(module), self.text(module)
        beside = [path.parent / name for name in self._files_in(path.parent) if name in text] if path else []
        named = [file.read_text("latin-1") for file in beside if "." in file.name and file.suffix != ".py"]
        return digest([source_fingerprint(text), named])

    def everything(self) -> dict[str, str]:
        """The text of every module of the library and of `lib`."""
        files = [path.relative_to(PACKAGE.parent) for path in PACKAGE.rglob("*.py")]
        files += [path.relative_to(self.lib) for path in self.lib.rglob("*.py")]
        modules = {".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in files}
        return {module: self.text(module) for module in sorted(modules)}

    def fingerprints(self, modules: Iterable[str]) -> dict[str, str]:
        """For these modules, and for all that they import at any depth."""
        waiting, found = list(modules), {}
        while waiting:
            module = waiting.pop()
            if module in found or (path := self.path(module)) is None:
                continue
            try:
                found[module], imports = self.fingerprint(module), _read(self.text(module))[1]
            except SyntaxError as error:
                raise InputError(f"{path}, line {error.lineno}: {error.msg}") from error
            parent = module.rpartition(".")[0]
            waiting += [parent, *_absolute(imports, module if path.stem == "__init__" else parent)]
        return found

    def imported_by(self, script: str) -> list[str]:
        paths = {name: self.path(name) for name in _absolute(_read(script)[1], "")}
        return sorted(name for name, path in paths.items() if path and path.stem != "__init__")


def _files_in(folder: Path) -> list[str]:
    return sorted(entry.name for entry in os.scandir(folder) if entry.is_file()) if folder.is_dir() else []


def _absolute(imports: Iterable[tuple[int, str]], package: str) -> Iterator[str]:
    for level, name in imports:
        if level:
            name = f"{package.rsplit('.', level - 1)[0]}.{name}"
        yield FORWARDED.get(name, name)


@cache
def _read(source: str) -> tuple[str, list[tuple[int, str]]]:
    """The fingerprint, and every name imported (in functions too) with its number of leading dots."""
    tree = ast.parse(source)
    imports: list[tuple[int, str]] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            home = [node.module] if node.module else []
            names = [*home, *(".".join([*home, alias.name]) for alias in node.names)]
            imports += [(node.level, name) for name in names]
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "fairclaims":
            imports.append((0, f"fairclaims.{node.attr}"))  # the root imports a name when it is first used
    return digest(_plain(tree)), imports


def _plain(node: Any) -> Any:
    """A syntax tree as nested lists. `ast.dump` will not do: each Python adds fields and prints them anew."""
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, list):
        return [_plain(item) for item in node if not _is_docstring(item)]
    if not isinstance(node, ast.AST):
        return node
    fields = {name: _plain(value) for name, value in ast.iter_fields(node)}
    if isinstance(node, ast.JoinedStr):  # Python 3.12 pads format specifications with empty strings
        fields["values"] = [part for part in fields["values"] if part != "''"]
    return [type(node).__name__, {name: value for name, value in fields.items() if value not in (None, [])}]


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
