"""The names of columns, as a table and a config may spell them."""

import re


def plain_name(name: str) -> str:
    """Case and spacing make no difference."""
    return re.sub(r"[\s_-]+", "_", name.strip().strip('"').lower())
