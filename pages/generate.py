"""Generate: have a model write dialogues, and see what became of each attempt."""

import streamlit as st

from apibank.generator.generations import list_generations
from apibank.generator.report import report_on
from apibank.ui import frame, text
from apibank.ui.background import job_status
from apibank.ui.generator import results, starting
from apibank.ui.running.server import is_running

user = frame.page("Generate", "Have a model write dialogues, as the paper's five agents did, and test them.")
db = frame.database()
generations = list_generations(db)

with (toolbar := st.container(horizontal=True, vertical_alignment="center")):
    if st.button("Generate dialogues", type="primary", icon=":material/add:"):
        starting.new_dialog(db, user)
if not generations:
    text.notice(
        "Nothing has been generated yet. You need a model on an OpenAI-compatible server. "
        "What its tester accepts, and what it rejects, become two datasets that you can audit."
    )
    st.stop()

with toolbar:
    generation = results.choose_generation(generations)
    running = is_running(db, starting.job_name(generation.name))
    report = report_on(db, generation)
    resume = f"Resume ({report.unfinished:,} to go)" if report.unfinished else "Generate more"
    if not running and st.button(resume, icon=":material/play_arrow:"):
        starting.resume_dialog(db, generation, user)
    if report.accepted:
        results.next_step(generation)

with st.container():
    job = job_status(db, starting.job_name(generation.name))
    for warning in job.result.warnings() if job and job.result else ():
        text.notice(warning, "warning")

overview, attempts, recipe = st.tabs(["Overview", "Attempts", "Settings and prompts"], key="view", on_change="rerun")
if attempts.open:
    with attempts:
        results.attempts(db, report)
elif recipe.open:
    with recipe:
        results.recipe(generation)
else:
    with overview:
        st.fragment(results.overview, run_every=2 if running else None)(db, generation)
