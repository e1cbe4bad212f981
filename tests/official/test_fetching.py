import os
import subprocess
from collections import Counter
from http.server import BaseHTTPRequestHandler

import pytest

from apibank.core.errors import InputError
from apibank.core.progress import CancelledError, silent
from apibank.official.fetching import blob_hash, fetch_files, released_files

from support.needs import shared
from support.servers import serving

CONTENT = b"line\n" * 40_000
FILES = {"tables/big one.json": blob_hash(CONTENT)}


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that a download would have slept."""
    slept = []
    monkeypatch.setattr("time.sleep", slept.append)
    return slept


def server(*script, retry_after="90"):
    """Answers each request with the next step: a status, "cut", "garbage" or "whole". The last step repeats."""
    ranges = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            step = script[min(len(ranges), len(script) - 1)]
            ranges.append(self.headers["Range"])
            start = int(self.headers["Range"][6:-1]) if self.headers["Range"] else 0
            body = b"garbage" if step == "garbage" else CONTENT[start:]
            self.send_response(step if isinstance(step, int) else 206 if start else 200)
            self.send_header("Content-Length", str(len(body)))
            if step == 429:
                self.send_header("Retry-After", retry_after)
            self.end_headers()
            self.wfile.write(body[:1000] if step == "cut" or isinstance(step, int) else body)

        def log_message(self, *_):
            pass

    return serving(Handler), ranges


def test_the_hashes_are_those_of_the_pinned_commit():
    theirs = dict(line.split("\t")[::-1] for line in shared("api-bank/manifest.tsv").read_text().splitlines()[1:])
    assert released_files().items() <= theirs.items()
    assert Counter(path.partition("/")[0] for path in released_files())["lv1-lv2-samples"] == 264


def test_a_download_retries_and_goes_on_from_the_last_byte(tmp_path):
    running, ranges = server(503, "cut", "whole")
    with running as url:
        assert fetch_files(url, FILES, tmp_path, silent) == []
        fetch_files(url, FILES, tmp_path, silent)
    assert (tmp_path / "tables/big one.json").read_bytes() == CONTENT
    assert ranges == [None, None, "bytes=1000-"]


def test_a_second_run_resumes_what_the_first_gave_up(tmp_path):
    running, ranges = server("cut", 500, 500, 408, "whole")
    with running as url:
        with pytest.raises(InputError, match=r"big one\.json could not be downloaded in 4 attempts"):
            fetch_files(url, FILES, tmp_path, silent)
        assert fetch_files(url, FILES, tmp_path, silent) == []
    assert ranges[-1] == "bytes=1000-"


@pytest.mark.parametrize(("script", "expected"), [((500, 503, 408), [0.25, 1, 3]), ((500, 429), [0.25, *[1] * 90])])
def test_a_download_waits_longer_each_time_or_as_the_server_asks(tmp_path, waits, script, expected):
    with server(*script, "whole")[0] as url:
        assert fetch_files(url, FILES, tmp_path, silent) == []
    assert waits == expected


def test_a_file_with_another_hash_is_never_kept(tmp_path):
    with server("garbage")[0] as url, pytest.raises(InputError, match="its hash differs"):
        fetch_files(url, FILES, tmp_path, silent)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_a_file_that_the_server_lacks_is_named(tmp_path):
    with server(404)[0] as url:
        assert fetch_files(url, FILES, tmp_path, silent) == list(FILES)


def test_a_download_can_be_stopped(tmp_path):
    def stop(*_):
        raise CancelledError

    with server("whole")[0] as url, pytest.raises(CancelledError):
        fetch_files(url, FILES, tmp_path, stop)


@pytest.mark.parametrize(
    ("content", "accepted"), [(CONTENT.replace(b"\n", b"\r\n"), True), (CONTENT + b"!", False)], ids=["crlf", "edited"]
)
def test_a_folders_file_may_have_windows_line_ends_but_no_other_change(tmp_path, content, accepted):
    (tmp_path / "source/tables").mkdir(parents=True)
    (tmp_path / "source/tables/big one.json").write_bytes(content)
    if accepted:
        assert fetch_files(str(tmp_path / "source"), FILES, tmp_path / "kept", silent) == []
    else:
        with pytest.raises(InputError, match=r"big one\.json is not the released file"):
            fetch_files(str(tmp_path / "source"), FILES, tmp_path / "kept", silent)


def test_a_limit_is_waited_out_with_its_reason_and_meanwhile_nothing_is_asked(tmp_path, waits):
    files, stages = {f"{number}.json": blob_hash(CONTENT) for number in range(40)}, []
    running, requests = server(*[429] * 6, "whole", retry_after="2")
    with running as url:
        assert fetch_files(url, files, tmp_path, lambda stage, *_: stages.append(stage)) == []
    assert len(requests) == 46 and len(waits) >= 2
    assert "limits how many files" in stages[0] and "--from" in stages[0]


@pytest.mark.parametrize(("retry_after", "when"), [("", "later"), ("Fri, 01 Jan 2100 00:00:00 GMT", r"in \d+ minutes")])
def test_a_limit_that_does_not_lift_ends_with_what_to_do(tmp_path, retry_after, when):
    with server(429, retry_after=retry_after)[0] as url, pytest.raises(InputError, match=f"again {when}.*--from"):
        fetch_files(url, FILES, tmp_path, silent)


def test_git_gets_all_the_files_in_a_few_requests_and_the_host_is_the_fallback(tmp_path):
    repository, requests = tmp_path / "theirs", []
    repository.mkdir()
    for number in range(30):
        (repository / f"{number}.json").write_text(f"[{number}]")
    files = {path.name: blob_hash(path.read_bytes()) for path in repository.iterdir()}
    for command in ("init", "add .", "-c user.name=a -c user.email=a@example.com commit -m files"):
        subprocess.run(["git", *command.split()], cwd=repository, check=True, capture_output=True)

    class Git(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            path, _, query = self.path.partition("?")
            cgi = {"GIT_PROJECT_ROOT": str(tmp_path), "GIT_HTTP_EXPORT_ALL": "1", "REQUEST_METHOD": self.command}
            cgi |= {"PATH_INFO": path, "QUERY_STRING": query, "CONTENT_TYPE": self.headers.get("Content-Type", "")}
            cgi |= {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in self.headers.items()}
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            done = subprocess.run(["git", "http-backend"], input=body, env=os.environ | cgi, capture_output=True)
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + done.stdout)

        def do_POST(self):
            self.do_GET()

    running, one_by_one = server("whole")
    with serving(Git) as git, running as url:
        assert fetch_files(url, files, tmp_path / "kept", silent, repository=f"{git}/theirs") == []
        assert (len(requests) <= 3, one_by_one, (tmp_path / "kept/7.json").read_text()) == (True, [], "[7]")
        assert fetch_files(url, FILES, tmp_path / "kept", silent, repository=f"{git}/theirs") == []
        assert len(one_by_one) == 1
