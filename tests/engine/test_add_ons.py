import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from elapse.engine.matching.recognisers import add_ons, sources
from elapse.engine.reports.page import report_html
from elapse.engine.reports.table import report_csv


@pytest.fixture
def hub(monkeypatch, tiny_recogniser):
    """A local stand-in for the model hub. Its `sent` is what a download receives."""
    content = tiny_recogniser.read_bytes()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.agents.append(self.headers["User-Agent"])
            self.send_response(200)
            for header in (
                ("ETag", '"1"'),
                ("X-Repo-Commit", "0" * 40),
                ("Content-Length", len(content)),
            ):
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(server.sent)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.sent, server.agents = content, []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        published = replace(sources.HUB["sface"], sha256=hashlib.sha256(content).hexdigest())
        monkeypatch.setitem(sources.HUB, "sface", published)
        yield server
        server.shutdown()


def test_a_download_is_checked_and_installed(hub, elapse):
    status, listed, _ = elapse("models", "add", "sface")
    assert (status, listed[-1]["name"], listed[-1]["pixels"]) == (0, "sface", "bytes")
    assert not any("torch" in agent for agent in hub.agents)


@pytest.mark.parametrize("fault", ["cut short", "changed"])
def test_a_bad_download_installs_nothing(hub, elapse, fault, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    hub.sent = hub.sent[:50] if fault == "cut short" else hub.sent[::-1]
    status, _, messages = elapse("models", "add", "sface")
    assert (status, "othing was installed" in messages) == (1, True)
    assert not list(add_ons.add_ons_folder().glob("*"))


def test_what_is_not_a_recogniser_is_refused(elapse, photos, tiny_recogniser, tmp_path):
    for arguments, reason in (
        ([photos.collins], "not an ONNX recogniser"),
        ([photos.people], "no .onnx file"),
        (["nothing"], "one of sface"),
        ([tiny_recogniser, "--name", "../out"], "cannot name"),
    ):
        status, _, messages = elapse("models", "add", *arguments)
        assert (status, reason in messages) == (1, True)
    assert not add_ons.add_ons()
    assert elapse("models", "add")[0] == 2


def test_an_add_on_ranks_but_shows_no_rate(elapse, filled_case, photos, tiny_recogniser):
    assert elapse("models", "add", tiny_recogniser.parent)[0] == 0
    using = "--recogniser", "tiny-net"
    status, (result,), _ = elapse("search", filled_case.folder, photos.hopper, *using)
    first = result["candidates"][0]
    assert (status, first["person"], first["false_match_rate"], first["miss_rate"]) == (
        0,
        "Hopper",
        None,
        None,
    )
    assert "not calibrated" in result["summary"]
    assert "not calibrated" in report_html(filled_case)
    assert ",,0,,tiny-net " in report_csv(filled_case).decode()
    (pair,) = elapse("compare", photos.hopper, photos.hopper, *using)[1]
    assert (pair["score"], pair["false_match_rate"]) == (pytest.approx(1, abs=1e-3), None)
    assert elapse("evaluate", filled_case.folder, *using)[1]["genuine_pairs"] == 2
    assert "100 labelled faces" in elapse("models", "calibrate", "tiny-net", photos.people)[2]
    assert elapse("models", "remove", "tiny-net")[0] == 0
    assert "no add-on recogniser" in elapse("search", filled_case.folder, photos.hopper, *using)[2]


def test_a_changed_file_is_never_run(elapse, photos, tiny_recogniser):
    elapse("models", "add", tiny_recogniser)
    (add_ons.add_on("tiny-net").folder / "model.onnx").write_bytes(b"other")
    assert (
        "damaged" in elapse("compare", photos.hopper, photos.probe, "--recogniser", "tiny-net")[2]
    )


def test_the_teacher_is_added_from_a_folder_and_calibrated(elapse, unpacked, photos, tmp_path):
    folder = unpacked("fg-net")
    rows = (folder / "labels.csv").read_text().splitlines()
    (folder / "some.csv").write_text("\n".join([rows[0], *[x for x in rows if ",tune" in x][::3]]))
    assert elapse("models", "add", unpacked("teachers") / "recognition")[0] == 0
    assert elapse("models", "calibrate", "mbf", folder / "some.csv")[1][-1]["calibrated"]
    same, different = (
        elapse("compare", photos.collins, other, "--recogniser", "mbf")[1][0]
        for other in (photos.probe, photos.hopper)
    )
    assert same["score"] > 0.6 > 0.2 > different["score"]
    assert same["rarer_than"]
    assert 1e-3 < same["false_match_rate"] <= different["false_match_rate"]
