"""What is remembered of finished work, so that a later run can list it without doing it again."""

from pydantic import BaseModel, ConfigDict

from explorer.batches.periods import Period
from explorer.summaries.contract import Headline


class Finding(BaseModel):
    order: str
    """The title of the order in which it comes first."""
    rank: int
    type: str
    title: str
    sentence: str


class Record(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    key: str = ""
    """A hash of all that the work depends on."""


class PeriodList(Record):
    periods: list[Period]
    remark: str


class Row(Record):
    """One summary, as the index tells of it."""

    size: tuple[int, int] | None
    """Nodes and edges; none if the summary is meant to keep nothing of its graph."""
    metrics: dict[str, int | float]
    headlines: list[Headline]
    remarks: list[str]
    skipped: list[str]
    """On what was left out in reading."""
    finding: Finding | None
    picture: str
    """SVG."""
    endings: list[str] = []
    """Of the files that were written."""
