import shutil
import sqlite3
import stat
from contextlib import closing

import pytest

from elapse.engine.cases import browsing, storing
from elapse.engine.cases.case import Case
from elapse.engine.cases.importing.enrolment import enrol
from elapse.engine.cases.importing.entries import Entry, named_by_folder
from elapse.engine.cases.organising import people, purging
from elapse.engine.cases.organising.suggestions import suggest_groups
from elapse.engine.cases.searching import decisions, encodings, history, searches
from elapse.engine.cases.searching.gallery import Filters, Gallery
from elapse.engine.cases.verifying import verify
from elapse.engine.errors import ElapseError
from elapse.engine.faces.analysis import analyse
from elapse.engine.photos.files import PhotoFile, photo_files
from elapse.engine.progress import Cancelled


def add(case, path, *details, **more):
    return enrol(case, [Entry(PhotoFile(path), *details, **more)])


def faces(case):
    found = browsing.stored_faces(case, browsing.find_faces(case))
    return [found[face] for face in sorted(found)]


def names(case):
    return [face.name for face in faces(case)]


def search(case, path, **options):
    (analysis,) = analyse([PhotoFile(path)])
    return searches.search(Gallery(case), [[(analysis, 1)]], **options)[0]


def on_disk(case):
    return {path: path.read_bytes() for path in case.folder.rglob("*") if path.is_file()}


def tamper(case, statement):
    with closing(sqlite3.connect(case.folder / "case.db")) as database, database:
        database.execute(statement)


def test_originals_are_kept_untouched_and_private(case, photos):
    add(case, photos.collins)
    (face,) = faces(case)
    assert browsing.original(case, face.photo).read() == photos.collins.read_bytes()
    assert face.source == str(photos.collins)
    assert stat.S_IMODE(case.folder.stat().st_mode) == 0o700


def test_adding_a_photo_again_changes_nothing(filled_case, photos):
    before = on_disk(filled_case)
    for person in ("", "collins"):
        (skipped,) = add(filled_case, photos.collins, person).skipped
        assert not skipped.failed
    assert (
        "already in the case as Collins"
        in add(filled_case, photos.collins, "Roe").skipped[0].reason
    )
    assert on_disk(filled_case) == before


def test_a_shared_stem_does_not_make_one_person(case, photos):
    add(case, photos.collins)
    add(case, photos.hopper)
    add(case, photos.probe, "1")
    assert len(set(names(case))) == 3
    assert names(case)[2] == "1"


def test_folders_give_names(photos):
    for opened in ([photos.people], sorted(photos.people.iterdir())):
        assert [entry.person for entry in named_by_folder(opened)] == ["Collins"] * 2 + [
            "Hopper"
        ] * 2
    assert [entry.person for entry in named_by_folder([photos.probe])] == [""]


def test_people_listed_as_unknown_stay_apart(case, photos):
    add(case, photos.collins, "Unknown")
    add(case, photos.hopper, "unknown")
    assert len(set(names(case))) == 2


def test_purging_spares_a_longer_name(case, photos):
    add(case, photos.collins, "Anna")
    add(case, photos.hopper, "Anna Roe", notes="Anna Roe met anna in Savannah")
    purging.purge_person(case, 1)
    assert faces(case)[0].photo_notes == "Anna Roe met [purged] in Savannah"


def test_a_name_is_never_given_by_guess(case, photos):
    result = add(case, photos.group, "Collins", born="1956")
    assert [added.person for added in result.added] == ["group", "group #2"]
    assert result.questions[0].person == faces(case)[0].claimed_name == "Collins"
    add(case, photos.group, "Collins", 2)
    assert [(face.name, face.born, face.claimed_name) for face in faces(case)] == [
        ("group", "", ""),
        ("Collins", "1956", ""),
    ]


def test_namesakes_with_other_birth_dates_are_not_joined(case, photos):
    add(case, photos.collins, "Roe", born="1956")
    assert "two people" in add(case, photos.hopper, "Roe", born="1906").skipped[0].reason
    assert len(list(case.folder.glob("originals/*/*"))) == 1


def test_a_cancelled_import_resumes(case, photos, monkeypatch):
    monkeypatch.setattr("elapse.engine.cases.importing.enrolment._COMMIT_SECONDS", -1)
    entries = [*map(Entry, photo_files([photos.people]))]

    def cancel(done, total):
        raise Cancelled

    first = enrol(case, entries, cancel)
    assert (first.cancelled, len(first.added), len(faces(case))) == (True, 1, 1)
    assert len(enrol(case, entries).added) == 3


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (
            lambda c: people.edit_person(c, 1, "Roe", "c. 1956", "missing", "x"),
            ["Roe", "Roe", "Hopper", "Hopper"],
        ),
        (lambda c: people.move_faces(c, [2], "hopper"), ["Collins", "Hopper", "Hopper", "Hopper"]),
        (lambda c: people.move_faces(c, [2], "Roe"), ["Collins", "Roe", "Hopper", "Hopper"]),
        (lambda c: people.merge_people(c, [1, 2], 2), ["Hopper"] * 4),
        (lambda c: people.split_faces(c, [2]), ["Collins", "2", "Hopper", "Hopper"]),
        (lambda c: people.set_removed(c, [1, 2]), ["Hopper", "Hopper"]),
    ],
)
def test_every_edit_undoes_and_redoes(filled_case, edit, expected):
    before = [
        (face.id, face.person, face.name, face.born, face.notes) for face in faces(filled_case)
    ]
    change = edit(filled_case)
    assert names(filled_case) == expected
    reverse = people.undo(filled_case, change)
    assert [
        (face.id, face.person, face.name, face.born, face.notes) for face in faces(filled_case)
    ] == before
    people.undo(filled_case, reverse)
    assert names(filled_case) == expected
    assert verify(filled_case).problems == []


def test_merging_keeps_both_peoples_details(filled_case):
    people.edit_person(filled_case, 1, "Collins", "1956", "missing", "Pilot")
    people.merge_people(filled_case, [1], 2)
    face = faces(filled_case)[0]
    assert (face.born, face.status, face.notes) == (
        "1956",
        "missing",
        "Pilot\nAlso recorded as Collins.",
    )


def test_undo_refuses_to_overwrite_later_work(filled_case, photos):
    change = people.move_faces(filled_case, [2], "Roe")
    add(filled_case, photos.probe, "Roe")
    with pytest.raises(ElapseError, match="changed since"):
        people.undo(filled_case, change)
    assert names(filled_case).count("Roe") == 2


def test_groups_are_suggested_and_not_applied(case, photos):
    enrol(case, [*map(Entry, photo_files([photos.people]))])
    assert sorted(map(sorted, suggest_groups(Gallery(case)))) == [[1, 2], [3, 4]]
    assert len(set(names(case))) == 4


def test_filters_keep_people_whose_values_are_unknown(filled_case, photos):
    people.edit_person(filled_case, 1, "Collins", "1956", "located", "")
    for filters, expected in (
        (Filters(born="1950/1959"), ["Collins", "Hopper"]),
        (Filters(born="1900/1910"), ["Hopper"]),
        (Filters(status="missing"), ["Hopper"]),
    ):
        assert [
            c.person for c in search(filled_case, photos.probe, filters=filters).candidates
        ] == expected


def test_dates_override_the_apparent_age(case, photos):
    add(case, photos.collins, "Roe", born="1990-01-01", taken="1997-01-01")
    assert Gallery(case).features.ages == pytest.approx([7], abs=0.01)


def test_other_cases_are_searched_and_log_it_without_keeping_the_probe(
    filled_case, photos, tmp_path
):
    ours = Case(tmp_path / "ours", create=True)
    entries = browsing.revision(filled_case)
    best = search(ours, photos.probe, also=[Gallery(filled_case)]).candidates[0]
    assert (best.person, best.case) == ("Collins", filled_case)
    assert (browsing.revision(filled_case), len(browsing.overview(filled_case).photos)) == (
        entries + 1,
        4,
    )


def test_a_saved_search_flags_only_new_credible_candidates(case, photos):
    history.set_saved(case, search(case, photos.probe).id)
    add(case, photos.hopper, "Hopper")
    assert searches.rerun_saved(case) == []
    add(case, photos.collins, "Collins")
    assert [found.person for _, found in searches.rerun_saved(case)] == ["Collins"]
    assert searches.rerun_saved(case) == []
    assert browsing.overview(case).searches[0].flagged == 1


def test_a_second_examiner_decides_before_seeing_the_first_verdict(filled_case, photos):
    result = search(filled_case, photos.probe)
    subject = result.id, result.candidates[0].face
    decisions.decide(filled_case, *subject, "lead", "Same ears", {"Ears": "similar"})
    second = Case(filled_case.folder, examiner="second examiner")
    assert decisions.review(second, *subject) == decisions.Review([], 1)
    decisions.decide(second, *subject, "inconclusive")
    assert [d.verdict for d in decisions.review(second, *subject).visible] == [
        "lead",
        "inconclusive",
    ]


def test_purging_leaves_no_trace_but_keeps_a_shared_photo(filled_case, photos, tmp_path):
    case, named_group = filled_case, tmp_path / "collins_and_friend.jpg"
    shutil.copy(photos.group, named_group)
    add(case, named_group, "Collins")
    add(case, named_group, "Collins", 2)
    result = search(case, photos.collins)
    decisions.decide(case, result.id, result.candidates[0].face, "lead", "Collins has this mole")
    theirs = [face for face in faces(case) if face.name == "Collins"]
    traces = [
        b"ollins",
        photos.collins.read_bytes()[700:800],
        *(face.thumbnail[700:800] for face in theirs),
    ]
    traces += [
        code.tobytes()[:64] for code in Gallery(case).stored_features([f.id for f in theirs]).codes
    ]
    assert all(trace in b"".join(on_disk(case).values()) for trace in traces)

    purge = purging.purge_person(case, theirs[0].person)
    assert (purge.photos_erased, purge.shared_photos) == (2, ["[purged]_and_friend.jpg"])
    assert not any(trace in b"".join(on_disk(case).values()) for trace in traces)
    assert verify(case).problems == []


def test_erasing_a_search_erases_its_probe(filled_case, photos):
    purging.purge_search(filled_case, search(filled_case, photos.probe).id)
    assert photos.probe.read_bytes() not in on_disk(filled_case).values()
    assert (verify(filled_case).photos, verify(filled_case).problems) == (4, [])


def test_the_log_holds_no_names(filled_case):
    people.edit_person(filled_case, 1, "Roe", "", "", "")
    with filled_case.reading() as database:
        log = str([tuple(row) for row in database.execute("SELECT * FROM audit")])
    assert "edit person" in log
    assert not any(name in log for name in ("Collins", "Roe", "first examiner", ".jpg"))


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE audit SET details = '{}' WHERE id = 2",
        "DELETE FROM audit WHERE id = 3",
        "DELETE FROM audit WHERE id = (SELECT max(id) FROM audit)",
        "DELETE FROM audit",
        "UPDATE decisions SET verdict = 'excluded'",
        "DELETE FROM decisions",
    ],
)
def test_verify_finds_an_edited_record(filled_case, photos, statement):
    result = search(filled_case, photos.probe)
    decisions.decide(filled_case, result.id, result.candidates[0].face, "lead")
    assert verify(filled_case).problems == []
    tamper(filled_case, statement)
    assert verify(filled_case).problems


def test_verify_finds_changed_and_missing_originals(filled_case):
    changed, missing, *_ = filled_case.folder.glob("originals/*/*")
    changed.write_bytes(changed.read_bytes() + b"x")
    missing.unlink()
    assert sorted("has changed" in problem for problem in verify(filled_case).problems) == [
        False,
        True,
    ]


def test_a_newer_format_is_refused_untouched(filled_case):
    tamper(filled_case, "PRAGMA user_version = 99")
    before = on_disk(filled_case)
    with pytest.raises(ElapseError, match="newer Elapse"):
        Case(filled_case.folder, create=True)
    assert on_disk(filled_case) == before


def test_a_folder_of_other_files_does_not_become_a_case(photos):
    with pytest.raises(ElapseError, match="holds other files"):
        Case(photos.people, create=True)


def test_a_moved_case_opens_whole(filled_case, tmp_path):
    moved = Case(filled_case.folder.rename(tmp_path / "案件 #1? 100%"))
    assert (names(moved), verify(moved).problems) == (["Collins"] * 2 + ["Hopper"] * 2, [])


@pytest.mark.parametrize("read_only", [False, True])
def test_after_a_model_update_faces_are_encoded_again(filled_case, photos, monkeypatch, read_only):
    past = search(filled_case, photos.probe)
    decisions.decide(filled_case, past.id, past.candidates[0].face, "lead")
    tamper(filled_case, "UPDATE encodings SET code = zeroblob(512)")
    for module in (encodings, storing):
        monkeypatch.setattr(module, "matching_key", lambda: "newer")
    if read_only:
        (filled_case.folder / "case.db").chmod(0o400)
    case, before, steps = Case(filled_case.folder), on_disk(filled_case), []
    Gallery(case, lambda done, total: steps.append(done))
    best = search(case, photos.probe).candidates[0]
    assert steps == [1, 2, 3, 4, 5]
    assert (best.person, best.likeness.score) == (
        "Collins",
        pytest.approx(past.candidates[0].likeness.score, abs=0.05),
    )
    assert decisions.decisions_in(case, past.id)[0].verdict == "lead"
    assert (on_disk(case) == before) == read_only
