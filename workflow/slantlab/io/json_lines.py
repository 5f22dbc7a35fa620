"""Reads JSON lines, or one JSON array of records. Numbers keep all their digits."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from slantlab.errors import InputError
from slantlab.io.files import CHUNK_BYTES, decode, in_batches, open_bytes, read_whole, text_lines
from slantlab.io.names import Aliases

PARSER = json.JSONDecoder(
    parse_int=str, parse_float=lambda text: text.removesuffix(".0"), parse_constant=lambda _: None
)
Records = tuple[list[dict[str, Any]], np.ndarray]


class JsonLines:
    """A record may leave a key out. The columns are the keys of the first few thousand."""

    def __init__(self, path: Path, encoding: str, aliases: Aliases) -> None:
        self.path, self.aliases = path, aliases
        with open_bytes(path) as (stream, _):
            start = stream.read(CHUNK_BYTES).decode(encoding, "replace").lstrip("\ufeff \t\r\n")
        self.unit = "record" if start.startswith("[") else "line"
        chunks = self._lines(encoding) if self.unit == "line" else self._array(encoding)
        first: Records = next(chunks, ([], np.arange(0)))
        self.chunks, self.keys = chain([first], chunks), _keys(first[0])
        self.names = aliases.rename(self.keys)

    def batches(self, wanted: Sequence[str]) -> Iterator[tuple[pa.Table, np.ndarray]]:
        chosen = {k: name for k, name in zip(self.keys, self.names, strict=True) if name in wanted}
        for records, rows in self.chunks:
            new = [*{*_keys(records)} - {*self.keys}]
            for key, name in zip(new, self.aliases.rename(new), strict=True):
                if name in wanted:
                    row = rows[[key in record for record in records].index(True)]
                    raise self._fault(row, f"has `{key}`, which the first ones all lack")
            yield pa.table([self._column(records, key) for key in chosen], [*chosen.values()]), rows

    def _column(self, records: list[dict[str, Any]], key: str) -> pa.Array:
        try:
            return pa.array([record.get(key) for record in records])
        except (pa.ArrowInvalid, pa.ArrowTypeError, UnicodeError) as error:
            raise InputError(
                f"{self.path}: `{key}` mixes kinds of value, or holds broken text"
            ) from error

    def _lines(self, encoding: str) -> Iterator[Records]:
        first = 1
        for lines in in_batches(text_lines(self.path, encoding), CHUNK_BYTES):
            rows = np.arange(first, first := first + len(lines))
            rows = rows[[not line.isspace() for line in lines]]
            records: list[Any] = []
            try:
                records.extend(PARSER.decode(line) for line in lines if not line.isspace())
            except (ValueError, RecursionError) as error:
                cause = "not valid JSON; each line must hold one whole record"
                raise self._fault(int(rows[len(records)]), cause) from error
            if records:
                yield self._require_records(records, rows)

    def _array(self, encoding: str) -> Iterator[Records]:
        text = decode(read_whole(self.path), encoding, self.path).removeprefix("\ufeff")
        try:
            records = PARSER.decode(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self.path}: not valid JSON ({error})") from error
        yield self._require_records(records, 1 + np.arange(len(records)))

    def _require_records(self, records: list[Any], rows: np.ndarray) -> Records:
        if not all(is_record := [type(record) is dict for record in records]):
            raise self._fault(rows[is_record.index(False)], 'expected a record like {"key": value}')
        return records, rows

    def _fault(self, row: int, cause: str) -> InputError:
        return InputError(f"{self.path}, {self.unit} {row}: {cause}")


def _keys(records: list[dict[str, Any]]) -> list[str]:
    return [*dict.fromkeys(chain.from_iterable(records))]
