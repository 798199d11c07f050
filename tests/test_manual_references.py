"""The manual's links, source paths, codes and array shapes agree with the repository."""

import re
from pathlib import Path
from typing import get_args

import pytest
import safetensors.numpy
from google.protobuf.wrappers_pb2 import BytesValue
from mcap.reader import make_reader

from policy_runtime.recording.schema import FORMAT_VERSION
from policy_runtime.telemetry.blockers import BlockerCode
from server.storage.migrations import MIGRATIONS

REPOSITORY_ROOT = Path(__file__).parents[1]
DOCS_DIRECTORY = REPOSITORY_ROOT / "docs"
PAGES = [
    *(REPOSITORY_ROOT / name for name in ("README.md", "CONTRIBUTING.md", "CHANGELOG.md")),
    *sorted(DOCS_DIRECTORY.glob("*.md")),
]
SOURCE_PATH = re.compile(r"\b(?:policy_runtime|sim_trainer|server|tests|frontend)/[\w/.]*\w")


def list_anchors(page):
    """Return the anchors that GitHub derives from the page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def list_table_rows(page_name, start_text):
    """Return the cells of each body row of the first table after `start_text`."""
    text = (DOCS_DIRECTORY / page_name).read_text().partition(start_text)[2]
    lines = re.search(r"(^\|.*\n)+", text, re.MULTILINE)[0].splitlines()[2:]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]


def list_code_spans(text):
    return re.findall(r"`(.*?)`", text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_source_paths_exist(page):
    text = page.read_text()
    for link in re.findall(r"\]\((?!https?:)(.*?)\)", text):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in list_anchors(target), link
    assert [p for p in SOURCE_PATH.findall(text) if not (REPOSITORY_ROOT / p).exists()] == []


def test_module_map_lists_every_subpackage():
    mapped_paths = set(SOURCE_PATH.findall((DOCS_DIRECTORY / "architecture.md").read_text()))
    for package in ("policy_runtime", "sim_trainer", "server"):
        for init_path in (REPOSITORY_ROOT / package).glob("*/__init__.py"):
            assert f"{package}/{init_path.parent.name}" in mapped_paths


def test_blockers_are_listed_in_priority_order():
    rows = list_table_rows("control.md", "### Blockers")
    assert tuple(code for row in rows for code in list_code_spans(row[0])) == get_args(BlockerCode)


def test_format_versions_are_current():
    versions = {row[0]: int(row[2]) for row in list_table_rows("formats.md", "## Format versions")}
    assert versions["The database"] == len(MIGRATIONS)
    assert versions["A recording"] == FORMAT_VERSION


@pytest.mark.parametrize("topic", ["/observation", "/decision", "/memory"])
def test_array_tables_match_a_recording(topic):
    with (REPOSITORY_ROOT / f"tests/samples/recording-{FORMAT_VERSION}.mcap").open("rb") as file:
        _, _, message = next(make_reader(file).iter_messages([topic]))
    arrays = safetensors.numpy.load(BytesValue.FromString(message.data).value)
    documented = {
        key: (shape, dtype)
        for keys, shape, dtype, _ in list_table_rows("formats.md", f"`{topic}` is written")
        for key in list_code_spans(keys)
    }
    assert documented == {key: (str(a.shape), str(a.dtype)) for key, a in arrays.items()}
