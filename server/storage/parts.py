"""Stored custom parts, and look-up by name among custom and built-in parts."""

import sqlite3
import threading

from policy_runtime.errors import PegboardError
from server.errors import InvalidInputError, NotFoundError
from server.storage.database import Database
from sim_trainer.assemblies.catalog import PART_GROUPS, PARTS
from sim_trainer.assemblies.custom.description import CustomPart
from sim_trainer.assemblies.prism import Part

MAX_PART_COUNT = 200


class PartRepository:
    """Reads and writes the `parts` table. Any thread may call its methods.

    Every status lists the custom parts, so `parts_by_id` caches them, and only `add_part` and
    `delete_part` access the database. They replace the dictionary, so readers need no lock.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        with database.transaction() as connection:
            rows = connection.execute("SELECT id, description FROM parts ORDER BY id")
            self.parts_by_id = {
                part_id: CustomPart.model_validate_json(description)
                for part_id, description in rows
            }

    def find_part(self, name: str) -> Part:
        return self.find_part_and_digest(name)[0]

    def find_part_and_digest(self, name: str) -> tuple[Part, str | None]:
        """Return the part named `name` and its content digest, which is None if it is built in."""
        if custom_part := self._get_custom_part(name):
            return custom_part.to_part(), custom_part.digest
        if name not in PARTS:
            names = ", ".join([*PARTS, *(part.name for part in self.parts_by_id.values())])
            raise InvalidInputError(f"There is no part named {name!r}. Choose from: {names}.")
        return PARTS[name], None

    def get_digest(self, name: str) -> str | None:
        """Return the digest of the custom part named `name`, or None if there is none."""
        custom_part = self._get_custom_part(name)
        return custom_part.digest if custom_part else None

    def select_custom_parts(self, selection: str) -> list[CustomPart]:
        """Return the custom parts among the comma-separated part and group names in `selection`.

        Raises:
            InvalidInputError: A name is that of no part and no group.
        """
        names = [name.strip() for name in selection.split(",")]
        for name in set(names) - set(PART_GROUPS):
            self.find_part(name)
        return [part for part in self.parts_by_id.values() if part.name in names]

    def get_part(self, part_id: int) -> CustomPart:
        if part_id not in self.parts_by_id:
            raise NotFoundError(f"There is no part {part_id}.")
        return self.parts_by_id[part_id]

    def add_part(self, part: CustomPart) -> int:
        """Store `part` and return its id."""
        if part.name in PARTS or part.name in PART_GROUPS or "," in part.name:
            raise InvalidInputError(
                "A part's name cannot contain a comma, or be that of a built-in part or group."
            )
        with self._lock, self._database.transaction() as connection:
            if len(self.parts_by_id) >= MAX_PART_COUNT:
                raise PegboardError(f"At most {MAX_PART_COUNT} parts can be stored. Delete one.")
            unidentified_trial = connection.execute(
                "SELECT 1 FROM trials WHERE part = ? AND part_digest IS NULL AND simulated "
                "AND place != 'erased'",
                [part.name],
            ).fetchone()
            if unidentified_trial:
                raise PegboardError(
                    f"There are trials of a part named {part.name!r} whose shape was not recorded, "
                    "and results would mix the two. Choose another name."
                )
            try:
                cursor = connection.execute(
                    "INSERT INTO parts (name, description) VALUES (?, ?)",
                    [part.name, part.model_dump_json()],
                )
            except sqlite3.IntegrityError:
                raise PegboardError(
                    f"There is a part named {part.name!r}. Choose another name."
                ) from None
            # The cache must change only after a successful commit.
            connection.commit()
            part_id = cursor.lastrowid or 0
            self.parts_by_id = self.parts_by_id | {part_id: part}
        return part_id

    def delete_part(self, part_id: int) -> None:
        with self._lock, self._database.transaction() as connection:
            self.get_part(part_id)
            connection.execute("DELETE FROM parts WHERE id = ?", [part_id])
            connection.commit()
            self.parts_by_id = {
                key: part for key, part in self.parts_by_id.items() if key != part_id
            }

    def _get_custom_part(self, name: str) -> CustomPart | None:
        return next((part for part in self.parts_by_id.values() if part.name == name), None)
