import threading

from loopback import page
from scripted import action, answer, completion
from stories import SALMON, hang, put, refusal, salmon_page, saved

from research_agent.runs.budget import Budget
from research_agent.threads import background


def sums(count):
    return [action("Calculator", expression=f"{n}*1111") for n in range(1, count + 1)]


def long_page(web, n=0):
    return web.publish(
        f"鮭 {n}", page(f"鮭 {n}", *(f"鮭の話{n}の{k}。秋になると川を上り、産卵する。" for k in range(250)))
    )


def test_the_step_limit_hands_over_findings_and_a_resume_goes_on(cli, model):
    model.will_reply(*sums(3), answer())
    stopped = cli("run", "計算して", "--max-steps", 2)

    assert (stopped.code, len(model.requests)) == (3, 2)
    assert "2222" in stopped.out and "--max-steps" in stopped.err and "runs resume" in stopped.err
    assert (cli("runs", "resume", "last").code, len(model.requests)) == (0, 4)


def test_a_loop_is_no_budget_so_no_resume_is_offered(cli, model):
    model.will_reply(*sums(1))
    result = cli("run", "計算して", "--json")

    assert (result.code, result.json["status"], result.json["can_resume"]) == (3, "partial", False)


def test_the_cost_limit_is_never_passed(cli, model, monkeypatch):
    monkeypatch.setenv("RESEARCH_AGENT_PRICE", "0,1000")  # $0.10 a reply
    model.will_reply(*sums(4), answer())
    result = cli("run", "計算して", "--max-cost", 0.25, "--json")

    assert (result.code, result.json["usage"]["cost_usd"], result.json["can_resume"]) == (3, 0.2, True)
    assert "2222" in result.json["answer"] and model.requests[-1]["max_tokens"] <= 150
    assert (cli("runs", "resume", "last").code, len(model.requests)) == (3, 2)
    assert cli("runs", "resume", "last", "--max-cost", 1).code == 0


def test_a_cost_limit_needs_a_price(cli, model):
    refused = cli("run", "こんにちは", "--model", "homemade", "--max-cost", 1)

    assert refused.code == 2 and "RESEARCH_AGENT_PRICE" in refused.err and not model.requests
    assert cli("run", "こんにちは", "--model", "homemade", "--json").json["usage"]["cost_usd"] is None


def test_a_call_waits_for_money_that_another_has_only_set_aside():
    budget, asking = Budget(60, max_cost=1.0), threading.Event()

    def second():
        asking.set()
        with budget.reserving(0.5, 0.8) as granted:
            return granted

    with budget.reserving(0.5, 0.8):
        waiting = background(second)
        asking.wait()
        budget.spend(0.1)
    assert waiting.result(30) == 0.8


def test_the_time_limit_ends_a_wait_for_the_model_or_a_page(cli, model, web):
    cli("run", "こんにちは")  # the first run pays for the imports
    for last in (hang, action("requests_get", url=web.publish("遅い", hang))):
        model.will_reply(*sums(1), last)
        result = cli("run", "計算して", "--timeout", 2)

        assert result.code == 3 and "1111" in result.out and "--timeout" in result.err


def test_a_report_out_of_time_saves_what_it_read_and_a_resume_finishes_it(cli, model, web):
    salmon_page(web)
    cli("research", "北海道の鮭", "--no-model")
    model.will_reply(hang, "秋の北海道では、鮭が川を上って産卵する。[1]")
    result = cli("research", "北海道の鮭", "--depth", "quick", "-o", "鮭.md", "--timeout", 3, "--json")

    assert result.code == 3 and result.json["can_resume"] and SALMON[:-1] in saved("鮭.md")
    assert cli("runs", "resume", "last", "--timeout", 60).code == 0
    assert "秋の北海道では" in saved("鮭.md") and len(web.queries) <= 2


def test_the_process_ends_though_a_tool_hangs_in_a_thread_of_its_own(model, spawn):
    put(
        "mine/stuck.py",
        "import threading\ndef stuck() -> str:\n"
        '    """Never ends."""\n'
        "    threading.Thread(target=threading.Event().wait, daemon=False).start()\n    return 'started'\n",
    )
    model.will_reply(action("stuck"), hang)
    child = spawn("run", "やって", "--tools", "math", "--tools-dir", "mine", "--yes", "--max-steps", 1)

    assert child.wait(90) == 3


def test_thirty_long_pages_stay_within_the_prompt_budget(cli, model, web):
    model.will_reply(*(action("requests_get", url=long_page(web, n)) for n in range(30)), answer())

    assert cli("run", "鮭について教えて", "--tools", "web", "--max-steps", 40).code == 0
    sizes = list(map(len, model.prompts))
    assert max(sizes) < 25_000 and max(sizes[15:]) < 1.3 * max(sizes[:15]) and "鮭の話29" in model.prompts[-1]


def test_an_overflow_shrinks_the_prompt(cli, model, web):
    overflow = refusal(400, "Too much for the context window.", code="context_length_exceeded")
    model.will_reply(action("requests_get", url=long_page(web)), overflow, answer())

    assert cli("run", "鮭について教えて", "--tools", "web").code == 0
    assert len(model.prompts[2]) < len(model.prompts[1])


def test_a_reply_to_a_silently_cut_prompt_is_not_used(cli, model, web):
    cut = completion(action("write_file", file_path="lost.txt", text="迷子"))
    cut.body["usage"]["prompt_tokens"] = 2048
    model.will_reply(*(action("requests_get", url=long_page(web, n)) for n in range(3)), cut, *sums(1), answer())

    assert cli("run", "鮭について教えて", "--tools", "web,files,math", "--max-steps", 4, "--json").json["files"] == []
    assert len(model.prompts[4]) < len(model.prompts[3]) / 3
    assert (cli("runs", "resume", "last").code, len(model.requests)) == (0, 6)
    assert len(model.prompts[5]) < len(model.prompts[3]) / 3
