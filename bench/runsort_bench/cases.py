"""A case is one cell of a workload's matrix.  This module writes its SQL and settings."""

from dataclasses import dataclass

from .datasets import Dataset
from .results import case_name
from .scripts import Script
from .spec import Spec

SERIAL = {"max_parallel_workers_per_gather": "0", "max_parallel_maintenance_workers": "0"}


@dataclass
class Case:
    workload: str
    params: dict[str, str]
    spec: Spec
    script: Script | None = None  # the user's own SQL, which runs on the user's database

    @property
    def name(self) -> str:
        return case_name(self.workload, self.params)

    @property
    def dataset(self) -> Dataset | None:
        spec = self.spec
        return Dataset(spec.data, spec.rows, spec.logged) if spec.data else None

    @property
    def table(self) -> str:
        return self.spec.table or self.spec.data

    @property
    def is_query(self) -> bool:
        return self.spec.form in ("plain", "aggregate")

    def settings(self, enabled: bool) -> dict[str, str]:
        """Both sides get the same, apart from the switch and its guard."""
        settings = {}
        if self.dataset:
            # A synchronized scan would start mid-table, and change the input's order.
            settings = {"search_path": self.dataset.schema, "synchronize_seqscans": "off"}
            settings |= {"jit": "off"} | ({} if self.spec.parallel else SERIAL)
            settings["pg_runsort.require"] = "on" if enabled else "off"
        if self.spec.memory:
            settings["work_mem"] = self.spec.memory
            if not self.is_query:
                settings["maintenance_work_mem"] = self.spec.memory
        return settings | self.spec.settings | {"pg_runsort.enabled": "on" if enabled else "off"}

    def query(self, order: str) -> str:
        text = f"SELECT {', '.join(self.spec.select)} FROM {self.table}"
        if order:
            text += f" ORDER BY {order}"
        return text if self.spec.limit is None else f"{text} LIMIT {self.spec.limit}"

    @property
    def columns(self) -> list[str]:
        return [f"c{n}" for n in range(len(self.spec.select))]

    def subquery(self, order: str) -> str:
        return f"({self.query(order)} OFFSET 0) AS sorted ({', '.join(self.columns)})"

    def timed(self, sort: bool = True) -> str:
        """What is timed.  Without its sort, a query gives the floor."""
        spec = self.spec
        order = spec.order if sort else ""
        match spec.form:
            case "plain" if spec.limit is not None:
                return f"SELECT * FROM {self.subquery(order)} OFFSET {spec.limit}"
            case "plain":
                return f"{self.query(order)} OFFSET {spec.rows * 2}"
            case "aggregate":
                counts = ", ".join(f"count({column})" for column in self.columns)
                return f"SELECT {counts} FROM {self.subquery(order)}"
            case "index":
                kind = "UNIQUE INDEX" if spec.unique else "INDEX"
                return f"CREATE {kind} bench_index ON {self.table} {spec.index}"
            case "script":
                return spec.sql
            case "command":
                return spec.command

    @property
    def cleanup(self) -> str:
        if self.spec.form == "index":
            return "DROP INDEX IF EXISTS bench_index; CHECKPOINT"
        return self.spec.cleanup

    def check_statements(self, enabled: bool) -> list[str]:
        """SQL whose rows must be the same on both sides."""
        spec = self.spec
        if spec.form == "index":
            return [self.timed(), "SELECT public.index_digest('bench_index')"]
        if not self.is_query:
            return [statement for statement in (spec.sql, spec.verify) if statement]

        # The engine is stable, so stock is an exact oracle once position breaks its ties.
        order = spec.order if enabled else f"{spec.order}, ctid"
        row = f"ROW({', '.join(self.columns)})"
        hashed = f"hash_record_extended({row}" if spec.hashable else f"hashtextextended({row}::text"
        numbered = f"SELECT *, row_number() OVER () AS place FROM {self.subquery(order)}"
        return [f"SELECT count(*), sum({hashed}, place)) FROM ({numbered}) AS numbered"]
