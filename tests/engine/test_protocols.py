"""Each published layout, on a small made-up set of two people."""

import shutil

import pytest

from elapse.app.cli import parser
from elapse.engine.evaluation.protocols.choosing import PROTOCOLS, read_trial
from elapse.engine.evaluation.protocols.labelled import labelled_photos
from elapse.engine.matching.poses.branches import TUPLES

HEADINGS = "TEMPLATE_ID,SUBJECT_ID,{},MEDIA_ID,FACE_X,FACE_Y,FACE_WIDTH,FACE_HEIGHT\n"
# Templates 1 and 3 are Collins, and 2 and 4 Hopper. In the group photo, the box picks Collins.
GALLERY = "1,7,img/c1.jpg,1,NaN,NaN,NaN,NaN\n2,8,img/h1.jpg,2,,,,\n"
PROBES = "3,7,img/c2.jpg,3,,,,\n3,7,img/group.jpg,4,95,210,100,115\n4,8,img/h2.jpg,5,,,,\n"
MATCHES = "1,3\n1,4\n2,3\n2,4\n"


@pytest.fixture
def lay_out(tmp_path, photos):
    """Writes files under a folder. A value that names one of the sample photos is that photo."""
    samples = {
        f"{person[0].lower()}{number}": photos.people / person / f"{number}.jpg"
        for person in ("Collins", "Hopper")
        for number in (1, 2)
    } | {"group": photos.group}

    def write(files):
        for name, content in files.items():
            (path := tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(samples[content], path) if content in samples else path.write_text(content)
        return tmp_path / "set"

    return write


def janus_photos(folder=""):
    return {f"{folder}img/{name}.jpg": name for name in ("c1", "c2", "h1", "h2", "group")}


LAYOUTS = {
    "fg-net": (
        {
            "images/001A02.JPG": "c1",
            "images/001A43a.JPG": "c2",
            "images/002A05.JPG": "h1",
            "images/002A07.JPG": "h2",
            "points/001a02.pts": "version: 1",
        },
        (2, 4, 4),
    ),
    "morph-2": (
        {
            "Album2/01_0F20.JPG": "c1",
            "Album2/01_1F22.JPG": "h1",
            "Album2/01_2F31.JPG": "c2",
            "Album2/02_00F60.JPG": "h1",
            "Album2/02_01F64.JPG": "h2",
            "Album2/03_0M40.JPG": "c1",
        },
        (2, 2, 2),
    ),
    "lfw": (
        {
            "pairs.txt": "2\t1\nA_B\t1\t2\nA_B\t1\tC\t1\nC\t1\t2\nA_B\t2\tC\t2\n",
            "lfw/A_B/A_B_0001.jpg": "c1",
            "lfw/A_B/A_B_0002.jpg": "c2",
            "lfw/C/C_0001.jpg": "h1",
            "lfw/C/C_0002.jpg": "h2",
        },
        (2, 2, 0),
    ),
    "cfp": (
        {
            **{
                f"Data/Images/00{n}/{view}/01.jpg": f"{who}{which}"
                for n, who in ((1, "c"), (2, "h"))
                for view, which in (("frontal", 1), ("profile", 2))
            },
            **{
                f"Protocol/Pair_list_{view[0].upper()}.txt": "".join(
                    f"{n} ../Data/Images/00{n}/{view}/01.jpg\n" for n in (1, 2)
                )
                for view in ("frontal", "profile")
            },
            **{f"Protocol/Split/FP/0{n}/same.txt": f"{n},{n}\n" for n in (1, 2)},
            **{f"Protocol/Split/FP/0{n}/diff.txt": f"{n},{3 - n}\n" for n in (1, 2)},
        },
        (2, 2, 0),
    ),
    "cacd-vs": (
        {
            f"CACD_VS/{number:04d}_{side}.jpg": photo
            for number, pair in ((0, "c1 c2"), (200, "c1 h2"), (599, "h1 h2"), (799, "h1 c2"))
            for side, photo in enumerate(pair.split())
        },
        (2, 2, 0),
    ),
    "ijb-a": (
        janus_photos()
        | {
            f"IJB-A_11_sets/split{n}/verify_metadata_{n}.csv": HEADINGS.format("FILE")
            + GALLERY
            + PROBES
            for n in (1, 2)
        }
        | {f"IJB-A_11_sets/split{n}/verify_comparisons_{n}.csv": MATCHES for n in (1, 2)}
        | {
            "IJB-A_1N_sets/split1/search_gallery_1.csv": HEADINGS.format("FILE") + GALLERY,
            "IJB-A_1N_sets/split1/search_probe_1.csv": HEADINGS.format("FILE") + PROBES,
        },
        (4, 4, 2),
    ),
    "cs2": (
        janus_photos()
        | {
            "protocol/split1/test_1_A_gal.csv": HEADINGS.format("FILE") + GALLERY,
            "protocol/split1/test_1_A_probe.csv": HEADINGS.format("FILE") + PROBES,
        },
        (2, 2, 2),
    ),
    "ijb-c": (
        janus_photos("images/")
        | {
            f"protocols/ijbc_1N_gallery_G{n}.csv": HEADINGS.format("FILENAME") + row
            for n, row in enumerate(GALLERY.splitlines(), 1)
        }
        | {
            "protocols/ijbc_1N_probe_mixed.csv": HEADINGS.format("FILENAME") + PROBES,
            "protocols/ijbc_11_G1_G2_matches.csv": MATCHES,
        },
        (2, 2, 2),
    ),
}


@pytest.mark.parametrize("protocol", LAYOUTS)
def test_a_published_layout_is_read_and_scored(lay_out, elapse, protocol):
    files, counts = LAYOUTS[protocol]
    status, result, messages = elapse("evaluate", lay_out(files), "--protocol", protocol)
    assert status == 0, messages
    assert (result["genuine_pairs"], result["impostor_pairs"], result["probes"]) == counts
    assert (result["auc"], result["eer"]) == (1, 0)
    assert result["rank1"] == (1 if counts[2] else None)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_wrong_folder_gets_a_plain_message(tmp_path, elapse, protocol):
    status, _, messages = elapse("evaluate", tmp_path, "--protocol", protocol)
    assert (status, "Unexpected" in messages) == (1, False)


def test_a_box_picks_the_face(lay_out, elapse, tmp_path):
    files = LAYOUTS["cs2"][0] | {
        "protocol/split1/test_1_A_probe.csv": HEADINGS.format("FILE") + PROBES.split("\n", 1)[1]
    }
    assert elapse("evaluate", lay_out(files), "--protocol", "cs2")[1]["rank1"] == 1


def test_cafrs_folds_share_no_person(lay_out):
    rows = [f"{person}-{age}.jpg,p{person},{age}" for person in range(40) for age in range(4)]
    trial = read_trial(lay_out({"labels.csv": "\n".join(["photo,person,age", *rows])}), "cafr")
    folds = {}
    for a, b, same, fold in trial.pairs:
        people = trial.templates[a].person, trial.templates[b].person
        assert same == (people[0] == people[1])
        assert {folds.setdefault(person, fold) for person in people} == {fold}
    assert (len(set(folds.values())), len(trial.pairs), trial.pairs[:, 2].sum()) == (10, 400, 200)


def test_ages_are_read_as_people_write_them(lay_out):
    rows = 'a,x,7\nb,x,"7,5"\nc,x,\nd,x,n/a\ne,x,seven\nf,x,0\n'
    photos = labelled_photos(lay_out({"labels.csv": "photo,person,age\n" + rows}))
    assert [str(photo.age) for photo in photos] == ["7.0", "7.5", "nan", "nan", "nan", "0.0"]
    assert [bool(photo.pick.file.problem) for photo in photos] == [0, 0, 0, 0, 1, 0]


@pytest.mark.parametrize(
    "method",
    ["--adapt pca --power", "--adapt none --beta 10", "--views quintuple", "--layers code late"],
)
def test_the_papers_alternatives_are_options(photos, elapse, method):
    default, chosen = (elapse("evaluate", photos.people, *x)[1] for x in ((), method.split()))
    assert chosen["rank1"] == 1
    assert chosen["threshold"] != default["threshold"]


def test_an_evaluation_is_exported_and_overwrites_nothing(filled_case, elapse, tmp_path):
    for _ in range(2):
        assert elapse("evaluate", filled_case.folder, "-o", tmp_path / "out")[0] == 0
    names = {path.name for path in (tmp_path / "out").iterdir()}
    assert {"roc.png", "cmc.csv", "open-set.png", "scores.csv", "extremes.png", "2-roc.png"} < names
    assert "rank 1,1.0" in (tmp_path / "out" / "measures.csv").read_text("utf-8-sig")


def test_the_command_offers_what_the_engine_has():
    assert set(parser.PROTOCOLS) == set(PROTOCOLS)
    assert set(parser.VIEWS) == {"fused", *TUPLES}
