"""The `evaluate` command."""

from argparse import Namespace

from elapse.app.cli.output import ProgressLine, print_json, print_table, say
from elapse.engine.cases import audit
from elapse.engine.cases.case import Case, is_case
from elapse.engine.cases.searching.gallery import Gallery
from elapse.engine.evaluation.galleries import evaluate_gallery
from elapse.engine.evaluation.protocols.choosing import read_trial
from elapse.engine.evaluation.results import BREAKDOWN_COLUMNS
from elapse.engine.matching.method import Method
from elapse.engine.matching.ranking import BETA
from elapse.engine.matching.recognisers.add_ons import recogniser
from elapse.engine.reports.plot import export_evaluation


def evaluate(options: Namespace) -> bool:
    method, progress = _method(options), ProgressLine("Evaluating")
    case = Case(options.folder) if is_case(options.folder) else None
    if case and options.protocol:
        options.usage_error("--protocol reads a folder of photos, not a case")
    if case:
        evaluation = evaluate_gallery(Gallery(case, progress, method.recogniser), progress, method)
    else:
        trial = read_trial(options.folder, options.protocol)
        from elapse.engine.evaluation.trials import run_trial  # Loads torch, unlike a case.

        evaluation = run_trial(trial, method, progress)
    if options.output:
        paths = export_evaluation(evaluation, options.output)
        if case:
            audit.record_export(case, "evaluation", paths[0].read_bytes())
        say(f"Wrote {len(paths)} files to {options.output}")
    if options.json:
        print_json(evaluation.measures())
    else:
        print_table((evaluation.title, "", "95% range"), evaluation.figures())
        print(f"\n{evaluation.at_threshold(evaluation.usual_step)}")
        print_table(BREAKDOWN_COLUMNS, evaluation.breakdown_text(evaluation.usual_step))
    for failure in evaluation.failures:
        say(failure)
    return not evaluation.failures


def _method(options: Namespace) -> Method:
    if options.layers and options.recogniser:
        options.usage_error("--layers goes only with the built-in recogniser")
    chosen = recogniser(options.recogniser)
    if options.layers:
        from elapse.engine.matching.recognisers.layers import layers_of_aim

        chosen = layers_of_aim(options.layers)
    beta = BETA if options.beta is None else options.beta
    return Method(chosen, options.adapt, options.power, beta, options.views)
