"""Generate: have a model write dialogues, and see what became of each attempt."""

import streamlit as st

from apibank.generate.generations import list_generations
from apibank.generate.report import report_on
from apibank.store.jobs import is_running
from apibank.ui import generate
from apibank.ui.generate_forms import job_name, new_dialog, resume_dialog, samples_button
from apibank.ui.kit import frame, terms, text
from apibank.ui.kit.actions import button, job_status
from apibank.ui.kit.address import Address

user = frame.page("Generate", "Have a model write dialogues for training, and see how many are kept.")
db, address = frame.database(), Address("generate")
generations = {each.name: each for each in list_generations(db)}

with (toolbar := st.container(horizontal=True, vertical_alignment="center")):
    if button("Generate dialogues", type="primary", icon=":material/add:"):
        new_dialog(db, address, user)
if not (generations or address.get("generation")):
    with toolbar:
        samples_button(db, user)
    text.notice(
        "Nothing has been generated yet. You need a model on an OpenAI-compatible server, or can add the samples. "
        f"{terms.QUALITY_FILTER} The accepted and the rejected become two datasets that you can audit."
    )
    st.stop()

with toolbar:
    generation = generations[address.pick("Generation", "generation", list(generations), width=260)]
    address.publish()
    running = is_running(db, job_name(generation.name))
    report = report_on(db, generation)
    resume = f"Resume ({report.unfinished:,} to go)" if report.unfinished else "Generate more"
    if not running and button(resume, key="resume", about=generation.key, icon=":material/play_arrow:"):
        resume_dialog(db, generation.name, user)
    generate.next_steps(db, report)
    samples_button(db, user)

with st.container():
    job = job_status(db, job_name(generation.name))
    for warning in job.result.warnings() if job and job.result else ():
        text.notice(warning, "warning")

overview, attempts, recipe = st.tabs(["Overview", "Attempts", "Settings and prompts"], key="view", on_change="rerun")
if attempts.open:
    with attempts:
        generate.attempts(db, report)
elif recipe.open:
    with recipe:
        generate.recipe(generation)
else:
    # A fragment is known by its place, and its timer would go on drawing the generation that was there before.
    with overview, st.container(key=f"generation-{generation.key}"):
        st.fragment(generate.overview, run_every=2 if running else None)(db, generation)
