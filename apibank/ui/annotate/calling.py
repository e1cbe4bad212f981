"""The right side of the Write page: finding an API, and filling in its form."""

from markupsafe import Markup

from apibank.annotate.assisting import Place
from apibank.annotate.batches import brief_of
from apibank.annotate.editing import why_not_run
from apibank.core.errors import ConflictError
from apibank.core.records import SEARCHER
from apibank.core.tools import Tool
from apibank.env.services.live import UnconfirmedError
from apibank.render.elements import Note, badge, tag
from apibank.ui.annotate.arguments import ArgumentForm
from apibank.ui.annotate.call_editor import QUERY, THEN
from apibank.ui.annotate.conversation import CALL_ACTIONS, keep_error_note
from apibank.ui.annotate.editor import Editor
from apibank.ui.annotate.real_controls import result_inputs
from apibank.ui.kit import terms
from apibank.ui.kit.surface import button, element, field, group, row, surface, true_or_false

_FEW_APIS = 15


def call_panel(editor: Editor) -> None:
    place = editor.place
    if place is None:
        surface(editor, "calling", Note(why_not_run(editor.environment), "neutral").html())
        return
    query, form = editor.pad.get(QUERY, "").strip(), editor.form
    refused = editor.problem and editor.last_action in CALL_ACTIONS and not isinstance(editor.problem, ConflictError)
    problem = element("div", keep_error_note(editor) if refused else "", role="alert", data_key="problem")
    below = [problem] if query else [_form(editor, form, problem)] if form else [problem, *_choices(editor, place)]
    surface(
        editor,
        "calling",
        tag("div", _editing_note(editor, place), _search(editor, place, query), *below, css="gd-stack"),
    )


def _editing_note(editor: Editor, place: Place) -> Markup:
    if not editor.edited_call:
        return Markup()
    return row(badge(f"Editing turn {place.index + 1}", "info"), button("Stop", "close_form", css="gd-quiet"))


def _search(editor: Editor, place: Place, query: str) -> Markup:
    hint = "Keywords, or a call" if place.must_search else "Find an API, or type a call"
    box = field(
        editor, QUERY, "Find an API", placeholder=hint, title="Ctrl+K", aria_keyshortcuts="Control+K", data_stop=True
    )
    is_call = "(" in query
    hits = [_hit(editor, place, api, query) for api in place.hits(query)] if query and not is_call else []
    nothing = tag("div", "No API fits that.", css="ab-muted") if query and not is_call and not hits else ""
    return group(
        row(box, button("Run it" if is_call else "Pick", "find", keys="Enter"), css="gd-one-line"),
        *hits,
        nothing,
        button("Clear the search", "hide", QUERY, "text", keys="Escape", hidden=True),
        css="ab-body",
        data_stops=True,
        data_key="search",
    )


def _hit(editor: Editor, place: Place, api: Tool, query: str) -> Markup:
    lines = [tag("span", api.name, css="ab-name"), tag("span", api.description, css="ab-muted")]
    if api.toolkit != place.toolkit.name:
        lines.insert(1, badge(f"changes to the {api.toolkit} tool set", "info"))
    elif not editor.edited_call and place.needs_search(api.name):
        keywords = place.search_for(api.name, query).arguments["keywords"]
        lines.insert(1, badge(f"adds a search for “{keywords}”", "info"))
    return button(tag("span", *lines), "pick", api.name, api.toolkit, css="gd-hit", data_stop=True, data_key=api.name)


def _form(editor: Editor, form: ArgumentForm, problem: Markup) -> Markup:
    api, following = form.api, editor.pad.get(THEN)
    first = row(
        tag("span", f"{following} needs a token, so sign in first.", css="ab-muted"),
        button(f"Skip to {following}", "skip_sign_in", css="gd-quiet"),
    )
    is_typed = editor.results_from == "writer"
    first_time, again = ("Add the call", "Save the call") if is_typed else ("Run", "Run again")
    return group(
        tag("div", tag("span", api.name, css="ab-name"), " ", tag("span", api.description, css="ab-muted")),
        first if following else "",
        form.html(),
        result_inputs(editor, form) if is_typed else "",
        problem,
        row(
            button(
                again if editor.edited_call else first_time,
                "run",
                form.prefix,
                keys="Enter",
                css="" if isinstance(editor.problem, UnconfirmedError) else "gd-primary",
                data_focus="run",
            ),
            button("Close", "close_form", keys="Escape", css="gd-quiet"),
            _reach(api) if editor.results_from == "service" else "",
        ),
        css="gd-stack gd-card",
        role="form",
        aria_label=api.name,
        data_key=form.prefix,
    )


def _reach(api: Tool) -> Markup:
    return badge("Reads the live service") if api.read_only else badge("May change the live service", "warning")


def _choices(editor: Editor, place: Place) -> list[Markup]:
    toolkit, brief = place.toolkit, brief_of(editor.db, editor.stored.key)
    wanted = [brief.api] if brief and brief.api in toolkit.tools else []
    likely = dict.fromkeys([*wanted, *place.retrieved, *([SEARCHER] if place.must_search else ())])
    kits = [
        button(name, "toolkit", name, aria_pressed=true_or_false(name == toolkit.name)) for name in place.world.toolkits
    ]
    choice = row(
        tag("span", terms.term("Tool set", terms.TOOL_SET), css="ab-muted"), tag("span", *kits, css="gd-segments")
    )
    apis = [api for api in toolkit if api.name != SEARCHER or place.dialogue.level]
    whose = f"tools of {place.world.name}" if place.world.service else "APIs"
    everything = tag("summary", f"All {whose} ({len(apis)})"), row(*map(_named, apis))
    return [
        row(*(_named(toolkit.tools[name]) for name in likely)),
        choice if place.may_change_toolkit else Markup(),
        element("details", *everything, open=len(apis) <= _FEW_APIS),
    ]


def _named(api: Tool) -> Markup:
    return button(api.name, "pick", api.name, api.toolkit, css="gd-chip", title=api.description)
