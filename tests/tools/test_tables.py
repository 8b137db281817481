from loopback import Response
from scripted import action, answer
from stories import put


def test_the_agent_lists_and_queries_the_users_tables(cli, model):
    put("docs/人口.csv", '町,人口\n青葉町,"48,200"\n白浜村,"6,100"\n合計,"54,300"\n')
    calls = [action("query_tables"), action("query_tables", sql="SELECT avg(人口) FROM t1")]
    model.will_reply(*calls, answer("平均は27150人です。"))
    result = cli("run", "人口の平均は？", "--docs", "docs", "--json").json

    assert "t1: 2 rows from 人口" in model.prompts[1]
    assert "| 27150 |" in model.prompts[2]
    assert [source["url"] for source in result["sources"]] == ["docs/人口.csv"]


def test_a_page_can_be_queried_once_it_is_read(cli, model, new_server):
    site = new_server()
    site.routes["/a"] = Response("<table><tr><th>港<th>量<tr><td>網走<td>1,200<tr><td>根室<td>▲350", kind="text/html")
    query = action("query_tables", sql="SELECT sum(量) FROM t1")
    model.will_reply(query, action("requests_get", url=f"{site.url}/a"), query, answer())
    result = cli("run", f"{site.url}/a の量の合計は？", "--json").json

    assert [step["ok"] for step in result["steps"]] == [False, True, True]
    assert "| 850 |" in model.prompts[-1]
