"""Each table has one module that writes it, and SQL that names it stands only in that module's package."""

import ast
import re

import pytest

from support.needs import ROOT

# Views are listed too. An import also copies rows in bulk, which their owners wrote in a scratch database.
OWNERS = {
    "store/people": "people",
    "store/accounts": "accounts invitations sessions",
    "store/identity_provider": "sign_outs allowed_domains",
    "store/worlds": "worlds world_tables world_services",
    "store/datasets": "datasets",
    "store/frozen_worlds": "frozen_worlds",
    "store/releases/catalogue": "releases released_dialogues",
    "store/dialogues": "dialogues revisions",
    "store/indexes": "dialogue_texts dialogue_trigrams dialogue_bands dialogue_facets called_apis",
    "store/stand_in_key": "stand_in_key",
    "store/reviews": "authors reviews comments waivers guesses corrections active_time briefs",
    "store/tags": "tags",
    "store/queue": "claims",
    "store/old_versions": "old_versions old_rows",
    "store/authors_prompts": "authors_prompts",
    "store/runs": "runs predictions run_problems",
    "store/completions": "completions",
    "store/case_reviews": "case_reviews",
    "store/causes": "failure_tags former_tags cause_blames",
    "store/opinions": "opinions",
    "store/receipts": "receipts",
    "store/earmarks": "earmarks",
    "store/derived/findings": "finding_counts",
    "store/derived/cases": "cases",
    "store/derived/tallies": "tallies verdicts tally_facts tallied_dialogues",
    "store/derived/listing": "reviewed_cases scored_answers answers",
    "annotate/approvals": "solo_datasets",
    "annotate/batches": "batches hourly_rates",
    "annotate/guidelines": "guidelines",
    "annotate/saving": "edit_trails pads",
    "audit/audits": "audits audit_items audit_members",
    "audit/spot_checks": "audit_spot_checks",
    "audit/votes": "audit_ratings audit_leases",
    "audit/sealing": "audit_looks",
    "audit/events": "audit_events",
    "audit/imported_sheets": "audit_sheets",
    "audit/practice": "practice_answers",
    "demo/catalogue": "stories",
    "demo/playlists": "playlists playlist_stories",
    "generate/generations": "generations",
    "generate/attempt": "generator_claims",
    "generate/endings": "generator_attempts",
}
OWNER_OF = {table: module for module, tables in OWNERS.items() for table in tables.split()}

_NAME = r"(?:\w+\.)?(\w+|\{\})"
_WRITTEN = re.compile(rf"\b(?:INTO|UPDATE(?: OR \w+)?|DELETE FROM)\s+{_NAME}")
_READ = re.compile(rf"\b(?:FROM|JOIN)\s+{_NAME}((?:(?: \w+)?,\s+\w+)*)")


def texts(source):
    """Its strings, with `{}` for what an f-string fills in, and each `db.insert` as the SQL that it makes."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Constant(str(text)):
                yield text
            case ast.JoinedStr(parts):
                yield "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in parts)
            case ast.Call(ast.Attribute(attr="insert"), [ast.Constant(str(table))]):
                yield f"INSERT INTO {table}"


def trespasses(module, source):
    package, found = module.partition("/")[0], set()
    for text in texts(source):
        written = _WRITTEN.findall(text)
        read = [name for first, rest in _READ.findall(text) for name in (first, *re.findall(r",\s+(\w+)", rest))]
        found |= {f"writes {table}" for table in written if OWNER_OF.get(table, module) != module}
        found |= {f"reads {table}" for table in read if OWNER_OF.get(table, module).partition("/")[0] != package}
        if "{}" in (*written, *read) and package != "store":
            found.add("hides a table's name")
    return found


def test_every_table_has_an_owner(db):
    sql = "SELECT name FROM pragma_table_list WHERE type != 'shadow' AND NOT name GLOB '*sqlite_*'"
    assert sorted(db.column(sql)) == sorted(" ".join(OWNERS.values()).split())
    assert [module for module in OWNERS if not (ROOT / f"apibank/{module}.py").is_file()] == []


def test_sql_names_a_table_only_where_it_is_owned():
    found = {}
    for path in (*ROOT.glob("apibank/**/*.py"), *ROOT.glob("pages/*.py"), ROOT / "app.py"):
        module = path.relative_to(ROOT).with_suffix("").as_posix().removeprefix("apibank/")
        if faults := trespasses(module, path.read_text(encoding="utf-8")):
            found[module] = sorted(faults)
    assert found == {}, "Call a function of the table's owner, or add one there."


@pytest.mark.parametrize(
    ("module", "source", "expected"),
    [
        ("audit/report", "db.rows('SELECT 1 FROM audits a, dialogues d')", {"reads dialogues"}),
        ("audit/report", "db.rows(f'SELECT {x} FROM audits JOIN main.revisions')", {"reads revisions"}),
        ("audit/report", "db.rows(f'SELECT 1 FROM {table}')", {"hides a table's name"}),
        ("audit/report", "db.execute('DELETE FROM audits')", {"writes audits"}),
        ("store/queue", "db.execute('UPDATE dialogues SET status = 1')", {"writes dialogues"}),
        ("store/queue", "db.insert('runs', name='x')", {"writes runs"}),
        ("store/queue", "db.rows('SELECT 1 FROM claims JOIN dialogues')", set()),
    ],
)
def test_the_rule_sees_each_way_to_name_a_table(module, source, expected):
    assert trespasses(module, source) == expected
