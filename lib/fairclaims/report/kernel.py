"""Executes a jupytext notebook with papermill, on the kernel of the running interpreter."""

import logging
import os
import re
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jupytext
import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from fairclaims.errors import InputError
from fairclaims.report.nursery import ForkingProvisioner, Nursery

_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*m")
_QUIET = (
    "--HistoryManager.enabled=False",
    "--IPKernelApp.log_level=CRITICAL",
    # As it shuts down, a kernel now and then complains of its own pending tasks.
    "--IPKernelApp.exec_lines=__import__('logging').getLogger('asyncio').setLevel('CRITICAL')",
)


class NotebookError(InputError):
    """A short message, and the traceback for whoever wants it."""

    def __init__(self, message: str, traceback: str = "") -> None:
        super().__init__(message)
        self.traceback = traceback


def execute_notebook(
    source: Path, parameters: Mapping[str, Any], environment: Mapping[str, str], nursery: Nursery | None
) -> nbformat.NotebookNode:
    """The executed notebook. What it writes to standard error, such as its progress, goes on to the terminal."""
    notebook = jupytext.reads(source.read_text(encoding="utf-8-sig"), fmt="py:percent")
    notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3", "language": "python"}
    logging.getLogger("papermill").setLevel(logging.ERROR)

    # A socket's path holds about 100 bytes, which the user's own temporary folder may exceed.
    with tempfile.TemporaryDirectory(dir="/tmp" if os.name == "posix" else None) as scratch:

        class OwnKernel(AsyncKernelManager):
            """Ignores installed kernel specifications, which may name another Python."""

            @property
            def kernel_spec(self) -> KernelSpec:
                launch = ["-P", "-m", "ipykernel_launcher", "-f", "{connection_file}", *_QUIET]
                return KernelSpec(argv=[sys.executable, *launch], language="python")

            async def start_kernel(self, **arguments: Any) -> None:  # type: ignore[override]
                self.shutdown_wait_time = 1.5  # now and then a finished kernel hangs, until half of this has passed
                if os.name == "posix":  # private sockets, and no race for ports between kernels
                    self.transport, self.ip = "ipc", f"{scratch}/kernel"
                if nursery:
                    self.provisioner = ForkingProvisioner(kernel_spec=self.kernel_spec, parent=self)
                    self.provisioner.nursery = nursery
                await super().start_kernel(**arguments, env={**os.environ, **environment})

        path = Path(scratch, "input.ipynb")
        nbformat.write(notebook, path)
        try:
            return papermill.execute_notebook(
                path, None, dict(parameters), progress_bar=False, stderr_file=sys.stderr, kernel_manager_class=OwnKernel
            )
        except papermill.PapermillExecutionError as error:
            if error.ename in (InputError.__name__, OSError.__name__):
                raise NotebookError(error.evalue) from error
            traceback = _COLOUR_CODES.sub("", "\n".join(error.traceback))
            cause = f"{error.ename}: {error.evalue[:500]}"
            raise NotebookError(f"{source.name} failed in code cell {error.exec_count}: {cause}", traceback) from error
        except DeadKernelError as error:
            raise NotebookError(f"The kernel of {source.name} died. If memory ran out, lower --jobs.") from error
