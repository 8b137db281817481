"""smolagents' tool-calling agent with its own search and page tools: with_smolagents.py QUESTION PAGES"""

import os
import sys

from smolagents import ApiWebSearchTool, LogLevel, OpenAIModel, ToolCallingAgent, VisitWebpageTool

question, pages = sys.argv[1], int(sys.argv[2])
agent = ToolCallingAgent(
    [ApiWebSearchTool(endpoint=f"{os.environ['SEARX_URL']}/search", api_key="loopback"), VisitWebpageTool()],
    OpenAIModel("gpt-4o"),
    max_steps=pages + 2,
    max_tool_threads=pages,
    verbosity_level=LogLevel.OFF,
)
print(agent.run(question))
