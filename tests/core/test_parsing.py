import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apibank import Call, parse_calls
from apibank.core.calls.call import format_call, is_well_formed
from apibank.core.calls.parsing import MAX_CALLS, parse_value

ALARM = Call("AddAlarm", {"token": "abc", "time": "2024-05-01 07:00:00"})
PYTHON = "AddAlarm(token='abc', time='2024-05-01 07:00:00')"
ARGUMENTS = json.dumps(ALARM.arguments)
JSON = f'{{"name": "AddAlarm", "arguments": {ARGUMENTS}}}'


@pytest.mark.parametrize(
    "text",
    [
        PYTHON,
        f"[{PYTHON}]",
        f"API-Request: [ {PYTHON} ]->success",
        f"Sure (no trouble), I'll set your alarm(s): {PYTHON}. That's it!",
        f"I will use GetToday() or AddAlarm() for this.\n```python\n{PYTHON}\n```",
        f"```tool_code\nprint({PYTHON})\n```",
        "AddAlarm (\n  token = \"abc\" ,\n  time = '''2024-05-01 07:00:00''',\n)",
        "AddAlarm(token=abc, time=2024-05-01 07:00:00)",
        "AddAlarm(\n  token=abc,\n  time=2024-05-01 07:00:00\n)",
        "AddAlarm(token=“abc”, time=‘2024-05-01 07:00:00’)",
        "AddAlarm(token: 'abc', time: '2024-05-01 07:00:00')",
        "[AddAlarm(token='abc' time='2024-05-01 07:00:00', ...)]",
        f"AddAlarm({ARGUMENTS})",
        f"functions.{PYTHON}",
        f"```tool_code\nprint(default_api.{PYTHON})\n```",
        JSON.replace("AddAlarm", "functions.AddAlarm"),
        f"AddAlarm(**{ARGUMENTS})",
        "AddAlarm(  # wake up\n  token='abc',  # the user's (own)\n  time='2024-05-01 07:00:00'  # 7 am\n)",
        '{"name": "AddAlarm", // it\'s this\n"arguments": {"token": "abc", // given\n"time": "2024-05-01 07:00:00"}}',
        f"Since P(X=1) = 0.5 and f(x=3) is 9, I call {PYTHON}.",
        f"The format is [ApiName(key1='value1', key2='value2', ...)], so:\n[{PYTHON}]",
        f"API-Request: [ApiName(parameter='value')]\nAPI-Request: [{PYTHON}]",
        json.dumps({"name": "AddAlarm", "description": "For the morning.", "arguments": ALARM.arguments}),
        JSON.replace('"name"', r'"tool\_name"'),
        "<start_function_call>call:AddAlarm{token:<escape>abc<escape>,time:<escape>2024-05-01 07:00:00<escape>}",
        '<|tool_call>call:AddAlarm{token:<|"|>abc<|"|>,time:<|"|>2024-05-01 07:00:00<|"|>}<tool_call|>',
        JSON,
        f"Here you go:\n```json\n[{JSON}]\n```",
        str({"api_name": "AddAlarm", "param_dict": ALARM.arguments}),
        json.dumps({"AddAlarm": ALARM.arguments}),
        json.dumps({"action": "AddAlarm", "action_input": ALARM.arguments}),
        json.dumps({"tool_calls": [{"type": "function", "function": {"name": "AddAlarm", "arguments": ARGUMENTS}}]}),
        json.dumps({"name": "AddAlarm", "arguments": json.dumps(ARGUMENTS)}),
        json.dumps(
            {"role": "assistant", "content": [{"type": "tool_use", "name": "AddAlarm", "input": ALARM.arguments}]}
        ),
        f"<tool_call>\n{JSON}\n</tool_call>",
        f"[TOOL_CALLS] [{JSON}]",
        f"[TOOL_CALLS]AddAlarm[ARGS]{ARGUMENTS}",
        f'<|python_tag|>{{"name": "AddAlarm", "parameters": {ARGUMENTS}}}<|eom_id|>',
        f"<function=AddAlarm>{ARGUMENTS}</function>",
        "<tool_call>\n<function=AddAlarm>\n<parameter=token>\nabc\n</parameter>\n"
        "<parameter=time>\n2024-05-01 07:00:00\n</parameter>\n</function>\n</tool_call>",
        '<invoke name="AddAlarm"><parameter name="token">abc</parameter>'
        '<parameter name="time">2024-05-01 07:00:00</parameter></invoke>',
        "<tool_call>AddAlarm\n<arg_key>token</arg_key>\n<arg_value>abc</arg_value>\n"
        "<arg_key>time</arg_key><arg_value>2024-05-01 07:00:00</arg_value></tool_call>",
        f"<｜tool▁call▁begin｜>function<｜tool▁sep｜>AddAlarm\n```json\n{ARGUMENTS}\n```<｜tool▁call▁end｜>",
        f"<｜tool▁call▁begin｜>AddAlarm<｜tool▁sep｜>{ARGUMENTS}<｜tool▁call▁end｜>",
        f"<|tool_call_begin|>functions.AddAlarm:0<|tool_call_argument_begin|>{ARGUMENTS}<|tool_call_end|>",
        "<|channel|>analysis<|message|>Wiki(keyword='x')?<|end|><|start|>assistant<|channel|>commentary "
        f"to=functions.AddAlarm <|constrain|>json<|message|>{ARGUMENTS}<|call|>",
        f"Thought: I need an alarm.\nAction: AddAlarm\nAction Input: {ARGUMENTS}\nObservation:",
        "Action: AddAlarm\nAction Input: token='abc', time='2024-05-01 07:00:00'",
        f"<think>Maybe [Wiki(keyword='alarm')]? No.</think>\n{PYTHON}",
        f"The template opened the block. [Wiki(keyword='alarm')]</think>{PYTHON}",
        f"[THINK]Wiki(keyword='alarm')[/THINK]{PYTHON}",
        f"<|channel>thought\nOr Wiki(keyword='alarm')?<channel|>{PYTHON}",
        f"◁think▷Wiki(keyword='alarm')◁/think▷{PYTHON}",
        f"<think>Not [Wiki(keyword='alarm')].\n\n<tool_call>{JSON}</tool_call>",
        '<｜DSML｜invoke name="AddAlarm"><｜DSML｜parameter name="token" string="true">abc</｜DSML｜parameter>\n'
        '<｜DSML｜parameter name="time" string="false">"2024-05-01 07:00:00"</｜DSML｜parameter></｜DSML｜invoke>',
        "<function=AddAlarm>\n<parameter=token>\nabc\n<parameter=time>\n2024-05-01 07:00:00\n</function>",
        f"analysisNot Wiki(keyword='x').assistantcommentary to=functions.AddAlarm json{ARGUMENTS}",
        f"<|channel|>commentary to=AddAlarm <|constrain|>json<|message|>{ARGUMENTS}<|call|>",
        f"<|tool_call_begin|>functions_AddAlarm_12<|tool_call_argument_begin|>{ARGUMENTS}<|tool_call_end|>",
        f"✿FUNCTION✿: AddAlarm\n✿ARGS✿: {ARGUMENTS}",
        json.dumps({"choices": [{"message": {"tool_calls": [{"function": json.loads(JSON)}]}}]}),
        json.dumps({"candidates": [{"content": {"parts": [{"functionCall": json.loads(JSON)}]}}]}),
        json.dumps({"output": {"message": {"content": [{"toolUse": {"name": "AddAlarm", "input": ALARM.arguments}}]}}}),
        json.dumps({"output": [{"type": "function_call", "name": "AddAlarm", "arguments": ARGUMENTS}]}),
        f"It takes two values (token='abc').\n{PYTHON}",
        f"[Calling {PYTHON}]",
    ],
)
def test_every_common_notation_gives_the_same_call(text):
    assert parse_calls(text) == [ALARM]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("'Don't go'", "Don't go"),
        (r"'Don\'t go'", "Don't go"),
        ("'the boys', girls and more'", "the boys', girls and more"),
        ('"say "hi" (twice)"', 'say "hi" (twice)'),
        ("'a)] b'", "a)] b"),
        ("'<think>'", "<think>"),
        ("'['Mary', 'Peter']'", ["Mary", "Peter"]),
        ("'[{'name': 'pulse', 'value': '80'}]'", [{"name": "pulse", "value": "80"}]),
        ("\"['Mary']\"", "['Mary']"),
        ("[Mary, Peter]", ["Mary", "Peter"]),
        ("('a', 'b')", ["a", "b"]),
        ("Bali, Indonesia", "Bali, Indonesia"),
        ("(5+6)*3", "(5+6)*3"),
        ("-3.5", -3.5),
        ("01234567", "01234567"),
        ("+442079460000", "+442079460000"),
        ("[2,  # rooms\n 3  # adults\n]", [2, 3]),
        ("'Room # 4\n# Agenda\n'", "Room # 4\n# Agenda\n"),
        ("#general", "#general"),
        ("1e999", "1e999"),
        ("true", True),
        ("None", None),
        (r'"\ud83d\ude00 \ud83d"', "😀 \ufffd"),
        ("'明天 😀'", "明天 😀"),
        ("__import__('os')", "__import__('os')"),
    ],
)
def test_values_are_read_as_they_were_meant(written, value):
    assert parse_calls(f"[F(x={written}, y=1)]") == [Call("F", {"x": value, "y": 1})]


def test_positional_values_are_kept_apart():
    assert parse_calls("GetUserToken('ana', password='x')") == [Call("GetUserToken", {"password": "x"}, ("ana",))]


def test_several_calls_come_in_order():
    assert [call.name for call in parse_calls("[A(x=1), B(), C('z')] then [D(y=2)]")] == ["A", "B", "C", "D"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Which alarm(s) do you mean? (I can set several.)",
        "[AddAlarm(token='abc', time='2024-05",
        "[AddAlarm(token='abc', token='xyz')]",
        f"<think>I could call {PYTHON}",
        '{"name": "Ana", "age": 30}',
        '{"name": "AddAlarm", "description": "Sets one.", "parameters": {}}',
    ],
)
def test_text_without_a_call_gives_none(text):
    assert parse_calls(text) == []


def test_a_known_name_tells_a_call_from_prose():
    assert parse_calls("I'd try Wiki(cats) next.") == []
    assert parse_calls("I'd try Wiki(cats) next.", known={"Wiki"}) == [Call("Wiki", {}, ("cats",))]


@pytest.mark.parametrize(
    "text",
    [
        "day = today + timedelta(days=1)\nanswer = api.Wiki(key_word='cats')",
        '{"Wiki": {"key_word": "cats"}}',
        r"[Wiki(key\_word='cats')]",
    ],
)
def test_a_known_name_is_found_among_code_and_markdown(text):
    assert parse_calls(text, known={"Wiki"}) == [Call("Wiki", {"key_word": "cats"})]


@pytest.mark.parametrize("name", ["api.Wiki", "other.Wiki", "search", "f"])
def test_a_name_that_is_on_offer_or_invented_is_kept(name):
    assert parse_calls(f"I call {name}(x=1).", known={"Wiki", "api.Wiki"}) == [Call(name, {"x": 1})]


@pytest.mark.parametrize("name", ["set-alarm", "clock--set-alarm-2", "Alarm Clock API"])
def test_a_name_with_hyphens_or_spaces_is_read_whole(name):
    assert parse_calls(f"[{name}(x=1), {name}(x=2)]") == [Call(name, {"x": 1}), Call(name, {"x": 2})]


@pytest.mark.parametrize("name", ["clock/set", "clock:set", "set the alarm"])
def test_any_name_on_offer_is_read_whole(name):
    assert parse_calls(f"Next I call {name}(x=1).", known={name, "set"}) == [Call(name, {"x": 1})]


def test_a_space_may_come_before_empty_brackets():
    assert parse_calls("[GetToday ()]") == [Call("GetToday")]


@pytest.mark.parametrize(
    "unit",
    ["f(", "f(a='", "f(a=[", '{"a":', "'", "f(a='[", "<function=f><parameter=a>", "Action: f Action Input: ", " ", "a"],
)
def test_hostile_repetition_ends_and_raises_nothing(unit):
    assert len(parse_calls(f"[{PYTHON}] " + unit * 5_000)) >= 1


@pytest.mark.parametrize("unit", ["f(a='x', # c\n", " # c\n", "f(a=<escape>", "f(**{"])
def test_repeated_comments_and_marks_end_too(unit):
    assert parse_calls(f"[{PYTHON}] f(" + unit * 5_000) == [ALARM]


@pytest.mark.parametrize("value", [[[]] * 20_000, [1] * 50_000, "\n" * 50_000, [{"": []}] * 10_000], ids=range(4))
def test_a_long_and_dense_call_is_within_the_allowance(value):
    assert parse_calls(format_call(Call("F", {"x": value})).replace(" ", "")) == [Call("F", {"x": value})]


def test_the_number_of_calls_is_capped():
    assert len(parse_calls("[f(a=1)]" * (MAX_CALLS + 5))) == MAX_CALLS


names = st.from_regex(r"[a-z][a-z_]{0,8}", fullmatch=True)
scalars = st.none() | st.booleans() | st.integers(-(10**30), 10**30) | st.floats(allow_nan=False, allow_infinity=False)
texts = st.text() | st.text("'\"\\()[]{},=: \nab")
values = st.recursive(scalars | texts, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=8)
calls = st.builds(Call, st.just("SomeApi"), st.dictionaries(names, values, max_size=4))


@given(calls)
def test_a_formatted_call_parses_back(call):
    assert parse_calls(format_call(call)) == [call]


@given(calls, st.booleans(), st.sampled_from([None, 2]))
def test_a_call_as_json_parses_back(call, ascii_only, indent):
    text = json.dumps({"name": call.name, "arguments": call.arguments}, ensure_ascii=ascii_only, indent=indent)
    assert parse_calls(f"Calling it now.\n{text}\nDone.") == [call]


@given(
    st.lists(
        st.sampled_from(["f(", ")", "[", "]", "{", "}", "'", '"', ",", "=", ":", "\\", "\n", "a", "<think>", '"name"'])
    )
)
def test_no_text_makes_the_parser_raise(pieces):
    text = "".join(pieces)
    assert all(isinstance(call, Call) for call in parse_calls(text))
    assert parse_value(text) is not None


@pytest.mark.parametrize(
    ("text", "well_formed"),
    [
        ("[F(a='x', b=[1, -2.5], c={'k': None})]", True),
        ("F()", True),
        ("[F(city=New York)]", False),
        ("[F(city=Oslo)]", False),
        ("[F(a=1+2)]", False),
        ("[F(a=1, a=2)]", False),
        ("[F(a=1), G(b=2)]", False),
        ("(" * 500, False),
    ],
)
def test_only_literal_syntax_is_well_formed(text, well_formed):
    assert is_well_formed(text) is well_formed
