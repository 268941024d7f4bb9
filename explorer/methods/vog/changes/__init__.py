"""What is different between two periods of a log, or two files. It builds on VoG's search."""

from pydantic import Field

from explorer.methods.spec import Method, MethodOptions, Question


class ChangeOptions(MethodOptions):
    split: str | None = Field(
        None,
        title="Split at",
        description="The time at which the later period begins, such as 2024-03 or 2024-03-15 "
        "12:00. Left open, half of the rows lie on each side.",
        coerce_numbers_to_str=True,
    )


METHODS: tuple[Method, ...] = (
    Method(
        name="changes",
        title="Changes",
        question=Question.TIME,
        purpose="Finds the structures that appeared, vanished, grew or shrank between two periods, "
        "or since an earlier file; it counts rows, and ignores direction and weights.",
        credit="Our own, on VoG's structures",
        options=ChangeOptions,
        function="explorer.methods.vog.changes.method:summarize",
        revision=2,
        needs=("time",),
        sample="laundering",
    ),
)
