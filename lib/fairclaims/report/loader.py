"""The one way from a name to an object: ``module:name``, or a short name for that in params/names.yaml."""

import difflib
import pkgutil
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import invalidate_caches
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, ValidationInfo

from fairclaims.errors import InputError
from fairclaims.report.fingerprints import FORWARDED, Sources
from fairclaims.report.runs import digest


@dataclass(frozen=True)
class Loader:
    lib: Path  # the report's own modules
    names: Mapping[str, Mapping[str, str]]  # kind -> short name -> module:name
    _held: dict[frozenset[str], Sources] | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        short = [name for section in self.names.values() for name in section]
        if twice := [name for name in short if short.count(name) > 1]:
            raise InputError(f"params/names.yaml gives {twice[0]} twice, and a run could get the wrong one.")

    def snapshot(self) -> Self:
        """A loader that reads each module once, for making many keys at a time. It does not see later edits."""
        return replace(self, _held={})

    def reference(self, name: str, kind: str | None = None) -> str:
        """``module:name``. Nothing is imported, so that keys cost no PyTorch start-up."""
        kinds = [kind] if kind else self.names
        short = {key: value for section in kinds for key, value in self.names.get(section, {}).items()}
        reference = short.get(name, name)
        if not re.fullmatch(r"\w+(\.\w+)*:\w+", reference):
            raise InputError(f"{name} is neither module:name nor in params/names.yaml.{suggestion(name, short)}")
        module, attribute = reference.split(":")
        module = FORWARDED.get(f"{module}.{attribute}", module)
        sources = self._sources([module])
        if sources.path(module) is None:
            raise InputError(f"{name}: there is no module {module}, in {self.lib} or installed.")
        if not re.search(rf"\b{attribute}\b", sources.text(module)):
            words = re.findall(r"\w+", sources.text(module))
            raise InputError(f"{name}: {sources.path(module)} has no {attribute}.{suggestion(attribute, words)}")
        return f"{module}:{attribute}"

    def load(self, name: str) -> Any:
        reference = self.reference(name)
        self.make_importable()
        try:
            return pkgutil.resolve_name(reference)
        except Exception as error:  # importing runs the module, which may raise anything
            raise InputError(f"{name} cannot be loaded: {type(error).__name__}: {error}") from error

    def make_importable(self) -> None:
        if str(self.lib) not in sys.path:
            sys.path.insert(0, str(self.lib))
        invalidate_caches()

    def fingerprints(self, *names: str) -> dict[str, str]:
        """Of the modules that hold these objects, and of all that they import."""
        homes = [self.reference(name).partition(":")[0] for name in names]
        return self._sources(homes).fingerprints(homes)

    def digest(self, *names: str) -> str:
        """What a key holds of these objects: which they are, and their code."""
        return digest([list(map(self.reference, names)), self.fingerprints(*names)])

    def _sources(self, modules: Iterable[str]) -> Sources:
        packages = frozenset(module.partition(".")[0] for module in modules)
        sources = Sources(self.lib, packages)
        return sources if self._held is None else self._held.setdefault(packages, sources)


def suggestion(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(word, set(known), n=1)
    return f" Did you mean {close[0]}?" if close else ""


def _checked(kind: str, name: str, info: ValidationInfo) -> str:
    if (loader := info.context) and loader.reference(name, kind) == name:
        loader.load(name)  # a newcomer's module may not even import
    return name


#: The type of a parameter that names a data set. A wrong name fails as the file is read.
DataSetName = Annotated[str, AfterValidator(partial(_checked, "datasets"))]
#: The same for a user model or a base classifier.
ModelName = Annotated[str, AfterValidator(partial(_checked, "models"))]
#: The same for a filter, a parity method or a benchmark.
MethodName = Annotated[str, AfterValidator(partial(_checked, "methods"))]
#: The same for a metric.
MetricName = Annotated[str, AfterValidator(partial(_checked, "metrics"))]
