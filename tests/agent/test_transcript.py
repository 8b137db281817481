"""Cutting a conversation down to a prompt."""

from hypothesis import given
from hypothesis import strategies as st

from research_agent.agent.transcript import Exchange, Turn, fit, size_of
from research_agent.tools.toolbox import Call

exchanges = st.builds(lambda size: Exchange([Call("read", {"url": "u"})], ["鮭" * size]), st.integers(1, 5000))
turns = st.lists(
    st.builds(Turn, st.just("調べて"), st.lists(exchanges, max_size=12), st.just("はい")), min_size=1, max_size=5
)


@given(turns, st.integers(600, 20_000))
def test_any_conversation_fits_and_keeps_its_task_and_newest_step(conversation, tokens):
    fitted = fit(conversation, tokens)

    assert size_of(fitted) <= tokens and fitted[-1].task == "調べて"
    assert bool(fitted[-1].exchanges) == bool(conversation[-1].exchanges)
    assert (fitted == conversation) == (size_of(conversation) <= tokens)


def test_the_oldest_result_shrinks_first():
    old, new = (Exchange([Call("read", {})], [character * 1000]) for character in "古新")

    (turn,) = fit([Turn("調べて", [old, new])], 2200)

    assert len(turn.exchanges[0].observations[0]) < 300 and turn.exchanges[1] == new
