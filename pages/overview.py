"""Overview: how accurate each run is, how it fails, and whether one is better than another."""

import streamlit as st

from apibank.core.phrases import plural
from apibank.judge.verdicts import Protocol
from apibank.runs.comparison import agents_caveat, changes_caveat
from apibank.runs.score_text import partial_lines, provenance
from apibank.store.datasets import get_dataset, is_benchmark
from apibank.store.derived.scores import score_run
from apibank.store.queue import corrections_waiting
from apibank.store.runs import PredictionKind
from apibank.ui.kit import frame, text
from apibank.ui.kit.address import Address
from apibank.ui.runs.choosing import choose_runs, judged, rename_menu, runs_or_stop
from apibank.ui.runs.errata import with_and_without_errata
from apibank.ui.runs.importing import import_button
from apibank.ui.runs.overview import accuracy, by_api, errors, f1_scores, nothing_judged, paired_test
from apibank.ui.runs.prompts import prompts

VIEWS = ["Accuracy", "Paired test", "Error types", "By API", "Prompts"]

user = frame.page("Overview", "How often each run gives the right answer, and how it fails.")
db, address = frame.database(), Address("overview")
all_runs = runs_or_stop(db, address, user, *PredictionKind)

with st.container(horizontal=True, gap="xsmall", wrap=False, key="run_choice"):
    runs = choose_runs(address, all_runs, most=8, resets=["protocol"])
    rename_menu(db, address, runs, user)
    import_button(db, address, user)
if not runs:
    text.notice("Choose one or more runs above.")
    st.stop()

ours = "By running the calls" if get_dataset(db, runs[0].dataset).world else "Compared with the gold"
protocols = {Protocol.EXECUTION: ours, Protocol.PAPER: "By the paper's rules"}
with st.container(horizontal=True, horizontal_alignment="distribute"):
    view = address.switch("View", "view", VIEWS, lambda each: each.replace("Paired test", "Which is better"))
    protocol = Protocol.EXECUTION
    if is_benchmark(runs[0].dataset) or address.get("protocol") == Protocol.PAPER:
        protocol = address.switch("Protocol", "protocol", list(protocols), protocols.__getitem__)
address.publish()
if not judged(db, runs, user, [protocol]):
    st.stop()
scores = [score_run(db, run, protocol) for run in runs]

with st.container(key="scores"):
    if scores[0].release:
        text.muted(provenance(scores[0]))
    for line in partial_lines(*scores):
        text.notice(line, "warning")
    if protocol is Protocol.PAPER:
        text.muted("The authors' parser and rules, faults included: only for comparing with published figures.")
    if view != "Paired test" and (caveat := agents_caveat(*runs)):
        text.notice(caveat)
    if caveat := changes_caveat(db, runs):
        text.notice(caveat, "warning")
    if corrections := corrections_waiting(db, runs[0].dataset):
        text.notice(f"Left out of these scores until a correction is verified: {plural(corrections, 'dialogue')}.")
    if view == "Prompts":
        prompts(runs)
    elif obstacle := nothing_judged(scores):
        text.notice(obstacle, "warning", "Nothing could be judged.")
    elif view == "Accuracy":
        f1_scores(db, scores, user)
        accuracy(scores)
        with_and_without_errata(db, scores)
    elif view == "Error types":
        errors(scores)
    elif view == "By API":
        by_api(scores)
    else:
        paired_test(db, address, scores)
