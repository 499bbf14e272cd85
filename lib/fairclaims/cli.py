"""The `fairclaims` command. Each subcommand imports what it needs, so that `--help` answers at once."""

import atexit
import gc
import random
import sys
import time
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fairclaims.errors import InputError
from fairclaims.userfiles import calibrate_command, commands

if TYPE_CHECKING:
    from fairclaims.report.project import Options

app = typer.Typer(
    help="An executable audit of FairLISA and of Denis et al.'s parity calibrator.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


class Device(StrEnum):
    cpu = "cpu"
    cuda = "cuda"


Only = Annotated[
    list[str] | None,
    typer.Option(metavar="CLAIM", help="A chapter, named as its notebook. Repeat it, or list several with commas."),
]
Data = Annotated[
    Path | None,
    typer.Option(metavar="DIR", envvar="FAIRCLAIMS_DATA", file_okay=False, help="The data folder; data/ by default."),
]
Jobs = Annotated[int | None, typer.Option(metavar="N", min=1, help="Cores to use; all by default.")]
OnDevice = Annotated[Device, typer.Option(help="Where networks are trained.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Train on the Dask cluster at this address.")]


@app.command()
def report(
    only: Only = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a parameter for this call. The value is YAML."),
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Reuse nothing from before this call.")] = False,
    published: Annotated[
        bool, typer.Option("--published", help="Use published runs even if the code has changed.")
    ] = False,
    quick: Annotated[bool, typer.Option("--quick", help="Small runs on simulated data, and no verdicts.")] = False,
    no_book: Annotated[
        bool, typer.Option("--no-book", help="Execute the chapters, and leave the book as it is.")
    ] = False,
    data: Data = None,
    jobs: Jobs = None,
    device: OnDevice = Device.cpu,
    scheduler: Scheduler = None,
) -> None:
    """Execute the notebooks and build _build/html/index.html."""
    if published and (fresh or quick):
        raise InputError(f"--published cannot go with --{'fresh' if fresh else 'quick'}, which uses no published run.")
    options = _options(
        data,
        jobs=jobs,
        device=device.value,
        scheduler=scheduler,
        published=published,
        fresh_since=time.time() if fresh else 0.0,
    )
    from fairclaims.report import build
    from fairclaims.report.project import Project

    if page := build.report(Project.find(), options, only or [], settings or [], quick, book=not no_book):
        typer.echo(page)


@app.command()
def verify(
    only: Only = None,
    sample: Annotated[int | None, typer.Option(metavar="N", min=1, help="Retrain N runs, and not all.")] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Repeat a sample; a new one is drawn by default.")
    ] = None,
    data: Data = None,
    jobs: Jobs = None,
    device: OnDevice = Device.cpu,
    scheduler: Scheduler = None,
) -> None:
    """Retrain published runs and compare; exit 1 on a mismatch."""
    from fairclaims.report.project import Project
    from fairclaims.report.verify import verify

    options = _options(data, jobs=jobs, device=device.value, scheduler=scheduler)
    seed = random.randrange(10**6) if seed is None else seed
    if not verify(Project.find(), options, only or [], sample, seed, typer.echo):
        raise typer.Exit(1)


@app.command()
def publish(data: Data = None, jobs: Jobs = None) -> None:
    """Copy the full study's current runs into book/evidence/."""
    from fairclaims.report.project import Project
    from fairclaims.report.publish import publish

    project = Project.find()
    typer.echo(f"Published {publish(project, _options(data, jobs=jobs)):,} runs in {project.evidence}")


@app.command("data")
def fetch(
    names: Annotated[list[str] | None, typer.Argument(help="Data sets; by default, all that the study needs.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Download nothing.")] = False,
    data: Data = None,
) -> None:
    """Download and check the data sets; say what is missing."""
    from fairclaims.data.dataset import DataSet, table_fingerprint
    from fairclaims.report.project import Project

    project = Project.find()
    folder, loader = _options(data).data_folder(project), project.loader
    datasets = {n: DataSet.of(loader.load(loader.reference(n, "datasets"))) for n in names or loader.names["datasets"]}
    failed = []
    for name in names or [name for name, dataset in datasets.items() if dataset.downloads and not dataset.optional]:
        try:
            for download in () if check else datasets[name].downloads:
                download.fetch(folder)
            typer.echo(f"{name}: ready, fingerprint {table_fingerprint(datasets[name].load(folder))}")
        except InputError as error:
            typer.echo(f"{name}: {error}")
            failed.append(name)
    if failed:
        raise InputError(f"Not ready in {folder}: {', '.join(failed)}.")


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False, help="A new or empty folder.")],
) -> None:
    """Write the report's sources out of the installed package."""
    from fairclaims.report.template import init

    init(folder)
    typer.echo(f"Wrote the report's sources to {folder}. Run `fairclaims report` there.")


app.command()(commands.audit)
app.command("filter")(commands.filter_users)
app.command()(calibrate_command.calibrate)
app.command()(commands.sample)


def _options(data: Path | None, **others: object) -> "Options":
    from fairclaims.report.project import Options

    if others.get("device") == "cuda" and not others["scheduler"]:
        import torch

        if not torch.cuda.is_available():
            raise InputError("--device cuda needs a GPU, and PyTorch finds none here. Leave --device out for the CPU.")
    return Options.model_validate({"data": data and data.expanduser().resolve(), **others})


def main() -> None:
    """Runs the command line on ``sys.argv``, and exits with its status."""
    atexit.register(gc.freeze)  # or Python spends up to a second on its last collection
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
