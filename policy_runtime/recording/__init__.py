"""Trial recordings, one MCAP file each. `schema` defines their keys; see also docs/formats.md."""
