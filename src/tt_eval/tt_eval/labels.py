"""Cases: videos or detection files, each with a `.json` of labels beside it."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from tt_analysis import inputs
from tt_analysis.analysis import Job
from tt_analysis.parameters import PipelineParameters
from tt_core.errors import InputError, explain
from tt_core.table import Side


class LabelledPoint(BaseModel):
    serve_s: float
    winner: Side


class Labels(BaseModel):
    corners: list[tuple[float, float]] = []  # with none, the table has to be found
    launcher_side: Side = "right"
    size: tuple[int, int] | None = None
    view: str = ""
    fps: float = 0.0
    bounce_times_s: list[float] = []
    bounces: list[tuple[float, float, float]] = []
    flights: list[list[tuple[float, float, float, float]]] = []
    point: dict[str, str] | None = None
    points: list[LabelledPoint] | None = None  # all that are played

    def job(self, parameters: PipelineParameters) -> Job:
        """The mode is given only with the corners."""
        if self.corners:
            corners = ",".join(str(value) for corner in self.corners for value in corner)
            parameters = parameters.changed(table={"corners": corners, "launcher_side": self.launcher_side})
        return Job(parameters, {"mode": "match"} if self.corners else {}, self.size)


def cases_in(folder: Path) -> list[tuple[Path, Labels]]:
    cases = []
    for path in sorted(folder.rglob("*")):
        if (
            path.suffix.lower() in inputs.VIDEO_SUFFIXES + inputs.TABLE_SUFFIXES
            and (labels := path.with_suffix(".json")).exists()
        ):
            try:
                cases.append((path, Labels.model_validate_json(labels.read_text("utf-8-sig"))))
            except ValidationError as error:
                raise InputError(f"{labels}: {explain(error):.200}") from None
    if not cases:
        raise InputError(f"{folder} holds no video or CSV with a .json of labels beside it")
    return cases
