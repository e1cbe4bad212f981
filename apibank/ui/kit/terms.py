"""What the terms on screen mean, in one wording for every page. Use each as a `help`, as a caption, or with `term`."""

from markupsafe import Markup

GOLD = "Gold dialogues are the right answers that models are scored against."
CASE = "A case is one point in a dialogue at which a model is tested: it has to call, ask, decline or answer."
API = "An API is a tool that a model can call, and arguments are the values that it gives the tool."
RUN = "A run is one model's answers to a dataset's cases."
SHOTS = "“3-shot” means that each prompt showed the model 3 worked examples, and “0-shot” that it showed none."
FINGERPRINT = "A code of letters and digits is a prompt's fingerprint: it changes whenever the prompt's words do."
REVISION = "Each saved edit makes a new revision of the dialogue. The earlier ones are kept."
CANDIDATE = "A candidate is a dialogue from a log. It is not scored until a person approves it."
FINDING = "A finding is a fault that an automatic check reports. An error blocks approval, and a warning does not."
ENVIRONMENT = "An environment is where calls get their results: simulated tools with their tables, or your real tools."
TOOL_SET = "A tool set is a named group of APIs. Each dialogue uses one."
EXTRA_TOOLS = "Extra tools are shown to a model although the dialogue does not need them, so that it has to choose."
LEVEL = (
    "How much a model has to work out. At level 1 it is given the tools. At level 2 it has to search for them. "
    "At level 3 it also has to plan several calls."
)
BATCH = (
    "A batch is a lead's order for new dialogues. It gives each writer one task at a time, which says what to write."
)
ERRATUM = "An erratum is one of our corrections to API-Bank's official answers."
VARIANTS = (
    "Harder variants are two new drafts made from a call. In one the request lacks a value, so the assistant has to "
    "ask. In the other the tools cannot meet it, so the assistant has to decline."
)
QUALITY_FILTER = (
    "The quality filter is the generator's last step. It accepts or rejects each new dialogue, with no person involved."
)


def term(words: object, meaning: str) -> Markup:
    """Words with a dotted line under them. Pointing at them shows the meaning."""
    return Markup('<span class="ab-term" title="{}">{}</span>').format(meaning, words)
