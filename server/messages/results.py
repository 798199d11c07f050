"""Messages about results: success rates by policy and part."""

from typing import Literal

from server.messages.base import Message
from server.messages.campaigns import Counts

Export = Literal["trials.csv", "results.csv", "results.tex", "report.html"]


class Tally(Counts):
    """The outcome statistics of a set of trials."""

    trials: int
    """The number of finished trials. Stops and faults count against the rate."""
    rate: float
    interval: tuple[float, float]
    """The 95% Wilson interval of `rate`."""
    rate_text: str
    interval_text: str
    seconds: tuple[float, float, float] | None
    """The quartiles of the time to seat, over automatic successes that were not overruled."""
    failure_kinds: dict[str, int]
    """The counts of unsuccessful trials by tag or cause, most frequent first."""
    overruled: int
    """The number of trials whose verdict differs from the automatic outcome."""
    provisional: int
    """The number of hardware trials that await the operator's verdict."""


class Column(Message):
    """One part of a table."""

    part: str
    digest: str | None
    """The content digest of a simulated custom part."""
    label: str
    """The part's name, and a prefix of its digest if another column has the same name."""
    group: str
    dimensions: str | None
    """The size of a simulated built-in part's outline, in millimetres."""
    clearance: float | None
    """Per side, in metres."""


class Row(Message):
    """One policy of a table."""

    policy: str
    digest: str
    label: str
    """The policy's name, and a prefix of its digest if another row has the same name."""
    cells: list[Tally | None]
    """One entry per column. Null if the policy has no trials of that part."""
    overall: Tally


class Comparison(Message):
    """A test of two policies, on the parts that both have trials of."""

    labels: tuple[str, str]
    successes: tuple[int, int]
    trials: tuple[int, int]
    p_value: float
    """The two-sided p-value of Fisher's exact test."""


class Table(Message):
    """The results of trials that share the same conditions."""

    title: str
    simulated: bool
    speed: float
    disturbed: bool
    spread: float | None
    """The largest start offset in x and y, in metres, if it is below the standard trial's."""
    columns: list[Column]
    rows: list[Row]
    comparisons: list[Comparison]


class Results(Message):
    """The tables for a filter, and the counts of matching trials that no table includes."""

    tables: list[Table]
    deleted: int
    blinded: int
    continuations: int
    timing_faults: int
    """Trials that a slow computer or a sensor timeout ended, and that have no verdict."""
    remarks: list[str]
    """Sentences that state the method, and which trials are excluded."""
