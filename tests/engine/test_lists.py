from datetime import date, datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from elapse.engine.cases.dates import known_age, overlap, tidy_date
from elapse.engine.cases.importing.lists import read_list, read_pairs
from elapse.engine.errors import ElapseError

CLEAN = 'photo,person,born,notes\nin/a.jpg,Zoë Roe,2009-04-23,"seen, once"\n'


def summary(path):
    return [
        (e.file.path.relative_to(path.parent).as_posix(), e.person, e.born, e.notes)
        for e in read_list(path)
    ]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "photo;person;born;notes\nin\\a.jpg;Zoë Roe;23.04.2009;seen, once\n",
        "Photo\tName\tDate of birth\tNotes\nin/a.jpg\tZoë Roe\t4/23/2009\tseen, once\n",
        "Missing persons, 2024\n\n PHOTO , Person ,BORN,Notes\n,,,\nin/a.jpg , Zoë Roe,23 "
        'Apr 2009, "seen, once"\n\n',
    ],
)
def test_lists_read_the_same_however_they_were_saved(tmp_path, text):
    (tmp_path / "list.csv").write_bytes(text.encode())
    assert summary(tmp_path / "list.csv") == [("in/a.jpg", "Zoë Roe", "2009-04-23", "seen, once")]


def test_a_workbook_reads_like_its_csv(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (
        ["Title"],
        ["Photo", "Person", "Born", "Face"],
        ["a.jpg", "Roe", datetime(2009, 4, 3), 2],
    ):
        workbook.active.append(row)
    workbook.save(tmp_path / "list.xlsx")
    (entry,) = read_list(tmp_path / "list.xlsx")
    assert (entry.person, entry.born, entry.face) == ("Roe", "2009-04-03", 2)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a.jpg,03/04/2009,", "ambiguous"),
        ("a.jpg,,first", "number"),
        (",2009,", "no photo"),
        ("a.jpg,,1,x", "more cells"),
    ],
)
def test_a_bad_row_names_its_cause_and_spares_the_rest(tmp_path, row, cause):
    (tmp_path / "list.csv").write_text(f"photo,born,face\n{row}\nb.jpg,,\n")
    bad, good = read_list(tmp_path / "list.csv")
    assert cause in bad.file.problem
    assert bad.file.problem.startswith("Row 2")
    assert not good.file.problem


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"x,y\n1,2\n", "heading row"),
        ("a,b\né,2\n".encode("cp1252"), "UTF-8"),
        (b"a,b,A\n1,2,3\n", "more than one"),
        (b'a,b\n"1,2\n3,4\n', "quote"),
    ],
)
def test_an_unusable_table_names_its_cause(tmp_path, content, cause):
    (tmp_path / "pairs.csv").write_bytes(content)
    with pytest.raises(ElapseError, match=cause):
        read_pairs(tmp_path / "pairs.csv")


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("2009/04/03", "2009-04-03"),
        ("20090403", "2009-04-03"),
        ("2009-04-03 00:00:00", "2009-04-03"),
        ("2009:04:03", "2009-04-03"),
        ("April 3rd, 2009", "2009-04-03"),
        ("04/04/2009", "2009-04-04"),
        ("Apr 2009", "2009-04"),
        ("04/2009", "2009-04"),
        ("2009", "2009"),
        ("circa 1987", "c. 1987"),
        ("1987?", "c. 1987"),
        ("1985-1990", "1985/1990"),
        ("1980s", "1980/1989"),
        ("unknown", ""),
    ],
)
def test_dates_as_people_type_them(typed, stored):
    assert tidy_date(typed) == stored == tidy_date(stored)


@pytest.mark.parametrize(
    "typed", ["03/04/2009", "3.4.2009", "23/04/09", "39876", "April", "2009-13-01", "soon"]
)
def test_unclear_dates_are_refused(typed):
    with pytest.raises(ElapseError, match="Write it as"):
        tidy_date(typed)


@given(
    st.dates(date(1900, 1, 1), date(2025, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%d/%m/%Y", "%m/%d/%Y"]),
)
def test_a_date_is_read_rightly_or_refused_as_ambiguous(day, spelling):
    if "/" in spelling and day.month != day.day <= 12:
        with pytest.raises(ElapseError, match="ambiguous"):
            tidy_date(day.strftime(spelling))
    else:
        assert tidy_date(day.strftime(spelling)) == day.isoformat()


def test_ages_and_overlaps_allow_for_what_is_unknown():
    assert known_age("2000-01-01", "2010-07-01") == pytest.approx(10.5, abs=0.01)
    assert (
        known_age("1980/1999", "2010") is known_age("", "2010") is known_age("2010", "2000") is None
    )
    assert overlap("", "2000")
    assert overlap("c. 1998", "2000-05")
    assert not overlap("1999", "2000")
