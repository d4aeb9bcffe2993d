"""The commands that write aged and turned pictures."""

from argparse import Namespace
from collections.abc import Callable, Iterable
from typing import Any

from elapse.app.cli.output import print_json, print_table
from elapse.app.cli.photos import all_worked, analysed, face_used, given_dates
from elapse.engine.cases.dates import known_age
from elapse.engine.errors import ElapseError, explained
from elapse.engine.faces.face import Analysis
from elapse.engine.photos.files import PhotoFile
from elapse.engine.synthesis import exports
from elapse.engine.synthesis.ages import STRIP_AGES, Aging, age_today
from elapse.engine.synthesis.subject import Subject


def age(options: Namespace) -> bool:
    born, taken = given_dates(options)
    series = options.kind in ("strip", "animation")
    if not (options.to or options.today or options.blend or series):
        options.usage_error("give --to AGE or --today")
    if options.today and not (born or taken):
        options.usage_error("--today needs --born or --taken")
    other = options.blend and _subject(next(analysed([options.blend])), 1)

    def wanted(subject: Subject) -> list[exports.Export]:
        if other:
            return [exports.manifold_export(subject, other)]
        known = (options.source_age, known_age(born, taken), subject.face.age)
        source_age = next(age for age in known if age is not None)
        ages = options.to + ([age_today(source_age, born, taken)] if options.today else [])
        aging = Aging(source_age, source_age, options.sex)
        return exports.age_exports(subject, aging, ages or STRIP_AGES, options.kind)

    return _export(options, analysed(options.photos), wanted)


def pose(options: Namespace) -> bool:
    if options.together and options.age:
        options.usage_error("--age uses one photo, so it does not go with --together")
    analyses: Iterable[Analysis] = analysed(options.photos)
    others = []
    if options.together:
        first, *rest = analyses
        others, analyses = [_subject(analysis, options.face or 1) for analysis in rest], [first]

    def wanted(subject: Subject) -> list[exports.Export]:
        source_age = subject.face.age if options.source_age is None else options.source_age
        aging = options.age and Aging(source_age, options.age, options.sex)
        return exports.pose_exports(
            subject.with_others(others),
            options.yaw,
            options.kind,
            options.pitch,
            options.style,
            aging,
        )

    return _export(options, analyses, wanted)


def _subject(analysis: Analysis, number: int) -> Subject:
    try:
        return Subject.of(analysis, number)
    except ElapseError as error:
        raise ElapseError(f"{analysis.file.label}: {error}") from error


def _export(
    options: Namespace,
    analyses: Iterable[Analysis],
    wanted: Callable[[Subject], list[exports.Export]],
) -> bool:
    results, number = [], options.face or 1
    for analysis in analyses:
        result: dict[str, Any] = face_used(analysis, number) | {"files": [], "error": None}
        try:
            paths = exports.save_all(analysis, wanted(Subject.of(analysis, number)), options.output)
            result["files"] = [PhotoFile(path).label for path in paths]
        except (ElapseError, OSError) as error:
            result["error"] = explained(error)
        results.append(result)
    if options.json:
        print_json(results)
    else:
        rows = [
            (r["photo"], f"{r['face']} of {r['faces_found']}", file)
            for r in results
            for file in r["files"]
        ]
        print_table(("Photo", "Face", "Written"), rows)
    return all_worked(results)
