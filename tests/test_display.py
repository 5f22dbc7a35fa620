import os
import pty
import subprocess
import sys

import pytest

from slantlab.pipeline.display import JobState, time_left
from studies import Study

DONE, WAITING = JobState("train", 600, 1), JobState("train")


@pytest.mark.parametrize(
    ("jobs", "elapsed", "expected"),
    [
        ([DONE, DONE, *[WAITING] * 4], 600, "about 20 min left"),  # two at a time
        ([JobState("train", 900, 0.25), WAITING], 900, "about 1.8 h left"),
        ([JobState("prepare_news", 5, 1), WAITING], 5, "estimating the time left"),
        ([DONE, JobState("copy_model", 1, 1), JobState("draw_news")], 601, "at least 1 s left"),
        ([DONE, JobState("copy_model")], 600, "at least 3 s left"),
    ],
)
def test_the_time_left(jobs, elapsed, expected):
    assert time_left(jobs, elapsed) == expected


def test_a_terminal_shows_the_running_jobs_and_gets_its_cursor_back(tmp_path):
    target, (screen, terminal) = "results/tiny/news/tickets/nrms/0.json", pty.openpty()
    command = [sys.executable, "-m", "slantlab", "run", target, *Study(tmp_path).config()]
    job = subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    shown = b""
    with pytest.raises(OSError, match="Input/output"):  # noqa: PT012
        while True:
            shown += os.read(screen, 4096)
    assert job.wait() == 0
    assert b"  train/nrms/0" in shown
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l")
    assert shown.endswith(b"Results are in results/tiny/\r\n")


def test_verbose_lists_the_jobs_and_still_ends_with_the_cause(tmp_path):
    study = Study(tmp_path)
    (tmp_path / "mind/dev/news.tsv").write_text("one column\n")
    output = study.run("--verbose", ok=False)
    assert "rule prepare_news:" in output
    assert output.splitlines()[-2:] == [
        "Error: mind/dev/news.tsv, line 1: expected 8 tab-separated columns, found 1",
        "Log: results/tiny/logs/prepare_news.log",
    ]
