"""The fields of a workload file, once its matrix and templates are filled in."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

Side = Literal["off", "on", "floor", "duckdb", "chdb"]
Form = Literal["plain", "aggregate", "index", "script", "command"]

REQUIRED_BY_FORM: dict[Form, list[str]] = {
    "plain": ["select", "order"],
    "aggregate": ["select", "order"],
    "index": ["index"],
    "script": ["sql"],
    "command": ["command", "verify"],
}


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    form: Form = "plain"

    # The data.  The user's own SQL has none of ours.
    data: str = ""
    table: str = ""  # by default, the one named after the data set
    rows: int = 0  # by default, the data set's own figure
    scalable: bool = True
    logged: bool = False
    warm: bool = True  # read into shared buffers before timing

    # Forms "plain" and "aggregate"
    select: list[str] = []
    order: str = ""
    limit: int | None = None
    hashable: bool = True  # if not, the result check hashes the rows as text

    # Form "index"
    index: str = ""
    unique: bool = False

    # Form "script" is SQL throughout, and form "command" is shell.
    sql: str = ""
    command: str = ""
    prepare: str = ""  # once, before the first command
    cleanup: str = ""  # untimed, before each execution and after the last
    verify: str = ""  # untimed; its output is part of the result
    nodes: list[str] | None = None  # what the plan must contain; None skips EXPLAIN
    sorts: bool = True  # whether the engine has to run

    # The server
    memory: str = ""
    peak_divisor: int = 0  # instead of "memory": this part of the previous case's peak
    parallel: bool = False
    settings: dict[str, str] = {}

    # Timing
    sides: list[Side] = ["off", "on"]
    prepared: bool = False
    repeat: int = 1  # executions in one timing
    slices: int = 1  # timings of each side in one round

    # The summary
    family: str = ""  # a part of the suite with geometric means of its own
    means: list[list[str]] = [[]]  # the sets of axes by which to take them
    sweep: str = ""  # the axis to plot
    intervals: bool = False

    @field_validator("select", mode="before")
    @classmethod
    def split_names(cls, value: object) -> object:
        """A template can make a long list of plain names only as one string."""
        return value.split(", ") if isinstance(value, str) else value

    @model_validator(mode="after")
    def has_what_its_form_needs(self) -> Self:
        for field in REQUIRED_BY_FORM[self.form]:
            if not getattr(self, field):
                raise ValueError(f'form "{self.form}" needs "{field}"')
        if self.repeat > 1 and (self.cleanup or self.form in ("index", "command")):
            raise ValueError('"repeat" leaves no room for a clean-up between executions')
        return self
