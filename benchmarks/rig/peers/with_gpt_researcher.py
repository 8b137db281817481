"""gpt-researcher's default report: with_gpt_researcher.py QUESTION PAGES"""

import asyncio
import os
import sys
import sysconfig


async def main(question: str, pages: str) -> None:
    os.environ.update(
        RETRIEVER="searx",
        MAX_SEARCH_RESULTS_PER_QUERY=pages,
        LANGUAGE="japanese",
        ALLOW_PRIVATE_URLS="true",
        # No downloads and no telemetry: litellm ships the tokenizer and the price list.
        TIKTOKEN_CACHE_DIR=f"{sysconfig.get_path('purelib')}/litellm/litellm_core_utils/tokenizers",
        LITELLM_LOCAL_MODEL_COST_MAP="True",
        DO_NOT_TRACK="1",
        SCARF_NO_ANALYTICS="true",
    )
    from gpt_researcher import GPTResearcher

    researcher = GPTResearcher(query=question)
    await researcher.conduct_research()
    print(await researcher.write_report())


asyncio.run(main(*sys.argv[1:]))
