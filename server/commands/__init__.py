"""The `pegboard` subcommands. Each is a dataclass whose field names tyro turns into flags."""
