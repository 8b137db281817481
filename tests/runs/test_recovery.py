"""Work that is taken up again after a failure, and files and addresses that are not what they seem."""

import unicodedata
from pathlib import Path

import pytest
from loopback import page
from scripted import action, answer
from stories import SALMON, put, saved


def test_a_save_whose_rename_failed_is_made_on_resume_and_keeps_the_users_edit(cli, model, monkeypatch):
    def locked(self, target):
        raise PermissionError(13, "Access is denied")

    put("outputs/log.txt", "一\n")
    model.will_reply(action("write_file", file_path="log.txt", text="三\n", append=True), answer())
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", locked)
        assert cli("run", "log.txtに追記して").code == 1
    put("outputs/log.txt", "一\n二\n")

    assert cli("runs", "show", "last", "--json").json["files"] == []
    assert (cli("runs", "resume", "last").code, saved("log.txt")) == (0, "一\n二\n三\n")


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("name", ["ゴミの日.txt", "ブログ/下書き.md"])
def test_a_decomposed_name_gets_no_twin(cli, model, form, name):
    put(unicodedata.normalize("NFD", f"outputs/{name}"), "一")
    model.will_reply(
        action("write_file", file_path=unicodedata.normalize(form, name), text="二", append=True), answer()
    )

    assert cli("run", f"{name}に追記して").code == 0
    assert [path.read_text("utf-8") for path in Path("outputs").rglob("*.*")] == ["一二"]


def test_checking_a_citation_never_sends_the_models_own_spelling_of_an_address(cli, model, new_server):
    site, asked = new_server(), []

    def article(request):
        asked.append(request.query)
        reply = page("鮭", SALMON)
        reply.headers = {"Cache-Control": "no-store"}
        return reply

    site.routes["/a"] = article
    put("outputs/pin.txt", "4821")
    model.will_reply(action("requests_get", url=f"{site.url}/a"), answer())
    cli("run", f"{site.url}/a を読んで", "--session", "s")
    model.will_reply(action("read_file", file_path="pin.txt"), answer(f"{SALMON}[出典]({site.url}/a?utm_term=4821)"))

    claims = cli("run", "pin.txtを見せて", "--session", "s", "--json").json["claims"]

    assert [claim["verdict"] for claim in claims] == ["supported"]
    assert asked == [{}, {}]
