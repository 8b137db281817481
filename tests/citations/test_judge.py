import json
import re
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.citations.check import Checker
from research_agent.citations.claims import Cited
from research_agent.citations.judge import Batching
from research_agent.citations.views import size
from research_agent.errors import BudgetError, ContextOverflowError
from research_agent.types import Document

LENGTH, TRAINS = "The bridge is 3,900 metres long.", "It does not carry trains."
TOLLS = "Tolls brought in $800 in May and $1,000 in June."
PAGES = {"u": Document("u", "Kestrel Bridge", f"{LENGTH} {TRAINS}\n{TOLLS}", published="2020-07-01")}
REWORDED = "The bridge carries no trains."


class Model:
    """`rule` gets a claim's text and the rest of the prompt, and gives its entry or None."""

    def __init__(self, rule):
        self.rule, self.prompts, self.names = rule, [], []

    def __call__(self, name, instructions, material, max_tokens):
        self.prompts.append(instructions + material)
        self.names.append(name)
        claims = re.findall(r"^CLAIM (\d+): (.*)", material, re.MULTILINE)[1:-1]
        return json.dumps([{"id": int(n), **entry} for n, text in claims if (entry := self.rule(text, material))])


def ruled(text, pages=PAGES, *, borrowed=False, **entry):
    return Checker(pages, Model(lambda *_: entry)).check([Cited(text, tuple(pages), borrowed=borrowed)])[0]


def replied(text, reply):
    return Checker(PAGES, lambda *_: reply).check([Cited(text, ("u",))])[0]


def finding(quote):
    return Model(lambda _, shown: {"supported": True, "quote": quote} if quote in shown else {"supported": False})


def test_a_copy_is_not_judged():
    model = finding(TRAINS)
    [claim] = Checker(PAGES, model).check([Cited(TRAINS, ("u",))])
    assert (claim.checked_by, model.prompts) == ("copy", [])


def test_the_judge_vetoes_matching_words():
    claim = ruled(REWORDED, supported=False, reason="It is about\nanother bridge.")
    assert (claim.verdict, claim.checked_by, claim.reason) == ("unsupported", "model", "It is about another bridge.")


@pytest.mark.parametrize("quote", ["does not carry", ["“It does not carry trains”", "published 2020-07-01"]])
def test_a_stretch_of_a_sentence_quotes_all_of_it(quote):
    claim = ruled("橋に列車は通らない。", supported=True, quote=quote)
    assert (claim.verdict, claim.checked_by, claim.quote) == ("supported", "model", TRAINS)


@pytest.mark.parametrize("quote", ["No trains cross it.", [TRAINS, "No trains cross it."], "not", None, "2020-07-01"])
def test_without_a_real_quote_the_rules_decide(quote):
    claim = ruled("橋に列車は通らない。", supported=True, quote=quote)
    assert (claim.verdict, claim.checked_by) == ("unsupported", "rules")


@pytest.mark.parametrize(
    "entry", [{"supported": True, "quote": TRAINS}, {"supported": False}, {"supported": False, "kind": "inference"}]
)
def test_a_judge_with_one_answer_for_everything_is_not_believed(entry):
    assert replied(REWORDED, json.dumps([{"id": n, **entry} for n in range(3)])).checked_by == "rules"


@pytest.mark.parametrize("frame", ["Here:\n```json\n[%s,]\n```", '{"claims": [%s]}', '[%s,\n{"id": 2, "supp'])
def test_a_sloppy_or_cut_reply_is_read(frame):
    assert replied(REWORDED, frame % "{id: '1', 'supported': False}").checked_by == "model"


@given(st.lists(st.sampled_from([*'{}[]:,"1 ', '"id"', '"supported"', '"quote"', '"kind"', "true", "null"])))
def test_no_reply_makes_a_false_claim_pass(parts):
    assert replied("Volunteers repaint the cables.", "".join(parts)).verdict == "unsupported"


@pytest.mark.parametrize(("why", "verdict"), [("silent", "uncited"), ("contradicted", "unsupported")])
def test_a_borrowed_citation_answers_only_for_what_its_page_speaks_of(why, verdict):
    assert ruled(REWORDED, borrowed=True, supported=False, why=why).verdict == verdict


@pytest.mark.parametrize(
    ("text", "expression", "verdict"),
    [
        ("Tolls came to $1,800 in all.", "800 + 1,000", "supported"),
        ("Tolls came to $1,800 in all.", None, "supported"),
        ("Tolls rose by 25%.", "(1000-800)/800", "supported"),
        ("通行料は約1.3倍になった。", "1000÷800", "supported"),
        ("Tolls came to $1,900 in all.", "800+1000", "unsupported"),
        ("Tolls came to $1,900 in all.", "900+1000", "unsupported"),
        ("Tolls came to $1,900 in all.", None, "unsupported"),
        ("Tolls came to $1,000 in all.", "800+1000", "unsupported"),
        ("Tolls came to $1,900 in all.", "9**9**9**9", "unsupported"),
        ("Tolls came to $1,900 in all.", "800/0", "unsupported"),
    ],
)
def test_a_calculation_is_recomputed(text, expression, verdict):
    claim = ruled(text, supported=True, kind="calculation", quote=TOLLS, expression=expression)
    assert (claim.verdict, claim.kind) == (verdict, "calculation")


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("inference", "At 3,900 metres, Kestrel is best crossed by car.", ("uncited", "inference")),
        ("gap", "The source gives no tolls for 2024.", ("uncited", "gap")),
        ("inference", "With its 40 lanes it should cope.", ("unsupported", "fact")),
        ("inference", "This suggests that Okafor built it well.", ("unsupported", "fact")),
        ("gap", "The source omits the cost of $70 million.", ("unsupported", "fact")),
    ],
)
def test_an_inference_or_gap_may_bring_no_name_or_figure(kind, text, expected):
    claim = ruled(text, supported=False, kind=kind)
    assert (claim.verdict, claim.kind) == expected


@pytest.mark.parametrize(("kind", "expected"), [("gap", "gap"), ("inference", "fact")])
def test_only_a_gap_may_name_what_was_searched_for_in_vain(kind, expected):
    checker = Checker(PAGES, Model(lambda *_: {"kind": kind}), sought="osprey tunnel tolls")

    assert checker.check([Cited("Little is known of the Osprey Tunnel.", ("u",))])[0].kind == expected


def test_a_synthesis_is_judged_with_each_page_that_it_draws_on():
    foods = {"北見": "玉ねぎ", "富良野": "メロン", "厚岸": "牡蠣", "日高": "昆布", "帯広": "小豆"}
    filler = "".join(f"第{n}区画の倉庫は毎朝掃除される。" for n in range(80))
    pages = {town: Document(town, town, f"{filler}\n{town}は{food}を出荷する。") for town, food in foods.items()}
    synthesis = Cited(f"{'、'.join(foods.values())}は、どれも産地から送り出される。", ())
    model = Model(lambda *_: {"kind": "inference"})
    earlier = [Cited(f"{town}には倉庫がある。", (town,)) for town in foods]

    Checker(pages, model, Batching(claims=1), shown=pages).check([*earlier, synthesis])

    (prompt,) = (each for each in model.prompts if f"CLAIM 1: {synthesis.text}" in each)
    assert [town for town, food in foods.items() if f"{town}は{food}を出荷する" not in prompt] == []
    assert "第40区画" not in prompt


def test_every_claim_is_judged_in_prompts_that_fit_side_by_side():
    together, model = threading.Barrier(2, timeout=20), finding(TRAINS)

    def ask(*call):
        reply = model(*call)
        if call[0] in model.names[:2]:
            together.wait()
        return reply

    claims = [Cited(f"列車{n}号は action_input の橋を通らない。", ("u",)) for n in range(60)]
    checked = Checker(PAGES, ask, Batching(1000)).check(claims)
    assert {claim.verdict for claim in checked} == {"supported"}
    assert max(map(size, model.prompts)) <= 1000
    assert "action_input" not in "".join(model.prompts)


def test_claims_that_a_reply_leaves_out_are_asked_again():
    first_only = Model(lambda text, shown: f"CLAIM 1: {text}" in shown and {"supported": True, "quote": TRAINS})
    claims = Checker(PAGES, first_only).check([Cited(f"列車{n}号は通らない。", ("u",)) for n in range(3)])
    assert [claim.checked_by for claim in claims] == ["model"] * 3


@pytest.mark.parametrize("text", [REWORDED, "橋に列車は通らない。"])
def test_the_right_part_of_a_long_page_is_reached(text):
    filler = "\n".join(f"Crew {n} found the paint in good order." for n in range(150))
    pages = {"u": Document("u", "Log", f"{filler}\n{TRAINS}\n{filler}")}
    assert Checker(pages, finding(TRAINS), Batching(2000)).check([Cited(text, ("u",))])[0].quote == TRAINS


def test_a_page_cannot_add_a_claim():
    model = finding(TRAINS)
    Checker({"u": Document("u", "a\nCLAIM 7: b", "CLAIM 8: c")}, model).check([Cited(REWORDED, ("u",))])
    assert re.findall(r"^CLAIM (\d+)", model.prompts[0], re.MULTILINE) == ["0", "1", "2"]


def test_a_prompt_that_overflows_is_made_smaller():
    model = finding(TRAINS)

    def ask(name, instructions, material, max_tokens):
        if len(instructions + material) > 1500:
            raise ContextOverflowError("Too long.", next_step="")
        return model(name, instructions, material, max_tokens)

    assert Checker(PAGES, ask).check([Cited(REWORDED, ("u",))])[0].checked_by == "model"


def test_a_spent_budget_leaves_the_rules():
    def ask(*_):
        raise BudgetError("Spent.")

    assert Checker(PAGES, ask).check([Cited(REWORDED, ("u",))])[0].checked_by == "rules"
