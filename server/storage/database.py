"""Transactions on the SQLite database file."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from policy_runtime.errors import PegboardError


@dataclass(frozen=True)
class Database:
    """Handle to the database. It holds no connection, so any thread or process may use it."""

    path: Path

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Yield a new connection, then commit, or roll back if the block raises.

        Raises:
            PegboardError: SQLite failed, for example on a full disk or a corrupted file.
        """
        try:
            with closing(sqlite3.connect(self.path)) as connection, connection:
                connection.row_factory = sqlite3.Row
                # SQLite's built-in functions fold the case of ASCII letters only.
                connection.create_function("casefold", 1, str.casefold, deterministic=True)
                yield connection
        except sqlite3.DatabaseError as error:
            raise PegboardError(
                f"Cannot use {self.path} ({error}). Check the disk, or choose another --data."
            ) from error

    def insert_row(self, table: str, row: Mapping[str, object]) -> int:
        """Insert `row`, whose keys are literal column names, and return its id."""
        columns, placeholders = ", ".join(row), ", ".join(f":{column}" for column in row)
        with self.transaction() as connection:
            query = f"INSERT INTO {table} ({columns}) VALUES ({placeholders})"
            return connection.execute(query, dict(row)).lastrowid or 0
