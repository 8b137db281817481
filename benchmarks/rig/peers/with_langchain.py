"""The plain recipe, LangChain's structured chat agent with stock tools: with_langchain.py TASK"""

import os
import sys

from langchain_classic.agents import AgentType, initialize_agent
from langchain_community.agent_toolkits.load_tools import load_tools
from langchain_community.tools import WriteFileTool
from langchain_openai import ChatOpenAI
from serpapi import SerpApiClient

SerpApiClient.BACKEND = os.environ["SEARX_URL"]
tools = [*load_tools(["serpapi", "requests_get"], allow_dangerous_tools=True), WriteFileTool(root_dir=".")]
agent = initialize_agent(tools, ChatOpenAI(model="gpt-4o"), AgentType.STRUCTURED_CHAT_ZERO_SHOT_REACT_DESCRIPTION)
print(agent.invoke({"input": sys.argv[1]})["output"])
